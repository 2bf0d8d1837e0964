import base64
import io

import pytest
from PIL import Image

from layloom.document import Assets, page_from_dict
from layloom.render import to_png

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 10"><rect width="30" height="10" fill="#00f"/>{}</svg>'


def stripes(format="PNG", **options):
    """Three squares side by side: red, green, blue."""
    picture = Image.new("RGB", (300, 100))
    for place, color in enumerate((RED, GREEN, BLUE)):
        picture.paste(color, (100 * place, 0, 100 * place + 100, 100))
    stream = io.BytesIO()
    picture.save(stream, format, **options)
    return stream.getvalue()


def draw(assets, name="p", box=(0, 0, 90, 90)):
    page = page_from_dict({"width": 90, "height": 90, "elements": [{"type": "image", "box": box, "image": name}]})
    return Image.open(io.BytesIO(to_png(page, assets, longest_side=90))).convert("RGB")


def test_a_picture_is_cropped_to_cover_its_box():
    drawn = draw(Assets(embedded={"p": stripes()}))
    assert [drawn.getpixel(point) for point in [(5, 5), (84, 84)]] == [GREEN, GREEN]


def test_a_photo_is_turned_as_its_exif_says():
    exif = Image.Exif()
    exif[0x0112] = 6
    drawn = draw(Assets(embedded={"p": stripes("JPEG", exif=exif)}), box=(0, 0, 30, 90))
    assert drawn.getpixel((15, 10)) == pytest.approx(RED, abs=8)
    assert drawn.getpixel((15, 80)) == pytest.approx(BLUE, abs=8)


def test_a_sixteen_bit_picture_keeps_its_tones():
    stream = io.BytesIO()
    Image.new("I;16", (9, 9), 100 * 257).save(stream, "PNG")
    assert draw(Assets(embedded={"p": stream.getvalue()})).getpixel((45, 45)) == (100, 100, 100)


@pytest.mark.parametrize(
    "data",
    [b"", b"junk", stripes()[:90], b"<svg", b"<html/>", SVG.format("<g>" * 5000 + "</g>" * 5000).encode()],
    ids=["empty", "junk", "cut short", "broken svg", "not svg", "deep svg"],
)
def test_a_corrupt_picture_is_drawn_as_a_missing_one(data):
    assert draw(Assets(embedded={"p": data})).tobytes() == draw(Assets()).tobytes()


def test_a_picture_outside_the_folder_is_not_read(tmp_path):
    (tmp_path / "design").mkdir()
    (tmp_path / "private.png").write_bytes(stripes())
    assert draw(Assets(tmp_path), "private.png").getpixel((45, 45)) == GREEN
    assert draw(Assets(tmp_path / "design"), "../private.png").tobytes() == draw(Assets()).tobytes()


def test_an_svg_picture_shows_what_it_holds_but_no_file_that_it_names(tmp_path):
    def middle(reference):
        svg = SVG.format(f'<image width="30" height="10" href="{reference}"/>')
        return draw(Assets(tmp_path, {"p": svg.encode()})).getpixel((45, 45))

    (private := tmp_path / "private.png").write_bytes(stripes())
    nested = SVG.format(f'<image width="30" height="10" href="{private}"/>').encode()
    assert middle("data:image/png;base64," + base64.b64encode(stripes()).decode()) == GREEN
    assert middle(private) == BLUE
    assert middle("data:image/svg+xml;base64," + base64.b64encode(nested).decode()) == BLUE
