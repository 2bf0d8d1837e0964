import base64
import io
import random
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from fontTools.ttLib import TTFont
from PIL import Image

import layloom
from layloom.document import Design, InputError, page_from_dict
from layloom.document.kinds import KNOWN_KINDS
from layloom.render import Tile, contact_sheet, flow, substitutions, to_png, to_svg, undrawable
from layloom.typography import font_book, measure, set_lines

RED, WHITE = [255, 0, 0], [255, 255, 255]


def page(*elements, **fields):
    return page_from_dict({"width": 600, "height": 600, "elements": list(elements)} | fields)


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def words(text, **fields):
    return {"id": "t", "type": "text", "text": text, "box": [50, 50, 500, 200], "font_size": 40} | fields


def test_shapes_paint_in_order_with_rotation_opacity_and_radius():
    drawn = pixels(
        to_png(
            page(
                {"type": "shape", "box": [0, 0, 200, 200], "color": "red", "radius": 100},
                {"type": "shape", "box": [90, 90, 20, 20], "color": "#0000ff", "opacity": 0.5},
                {"type": "shape", "box": [300, 390, 200, 20], "color": "red", "rotation": 45},
                {"type": "shape", "box": [None, None, 600, 600], "color": "black"},
            )
        )
    )
    assert [drawn[y, x].tolist() for x, y in [(100, 20), (5, 5), (450, 450), (450, 350)]] == [RED, WHITE, RED, WHITE]
    assert drawn[100, 100] == pytest.approx([127, 0, 127], abs=2)


@pytest.mark.parametrize("align", ["left", "center", "right"])
@pytest.mark.parametrize(
    "style",
    [
        {"font": "Montserrat", "font_weight": 800},
        {"font": "Raleway", "font_weight": 300, "letter_spacing": 6},
        {"font": "Playfair Display", "italic": True},
        {"font": "Bebas Neue", "text": "HOME \u0416\u0416\u0416 HOME"},  # The middle word needs another font.
    ],
)
def test_letters_are_drawn_where_they_were_measured(align, style):
    design = page(words("HOME AND HEARTH") | style | {"align": align})
    rows, columns = np.nonzero(pixels(to_png(design)).min(axis=2) < 160)
    letters = np.array([line.letters.edges for line in set_lines(design["t"], font_book())])
    measured = [*letters.min(axis=0)[:2], *letters.max(axis=0)[2:]]
    assert [columns.min(), rows.min(), columns.max(), rows.max()] == pytest.approx(measured, abs=5)


def test_text_without_a_colour_stands_out_from_what_is_under_it():
    dark = {"type": "background", "box": [0, 0, 600, 600], "color": "#101010"}
    assert pixels(to_png(page(dark, words("Sale")))).max() == 255
    assert pixels(to_png(page(words("Sale")))).min() < 40


def test_a_button_takes_its_fill_or_one_that_suits_its_label():
    def fill(**fields):
        return pixels(to_png(page(words("Go", type="text_button", **fields))))[150, 70]

    assert fill(fill="red").tolist() == RED
    assert fill(color="white").mean() < 140 < fill(color="black").mean()
    assert fill(fill="no such colour").tolist() == fill().tolist()


def test_text_and_ids_stay_text():
    hostile = '</text><script>"&'
    design = page(words(hostile + "\x01\ufffe", id=hostile, font=hostile, box=[0, 0, 600, 90]), {"alt": hostile})
    root = ElementTree.fromstring(to_svg(design, marks=[([hostile], hostile)]))
    assert not [node for node in root.iter() if "script" in node.tag]
    assert ["".join(node.itertext()) for node in root if node.get("id") == hostile] == [hostile]


def test_a_saved_svg_carries_only_the_glyphs_it_uses():
    (data,) = re.findall(r"font/ttf;base64,([^)]+)", to_svg(page(words("abba", font="Oswald", font_weight=600))))
    font = TTFont(io.BytesIO(base64.b64decode(data)))
    assert set(font.getBestCmap()) == set(b"ab")
    assert font["OS/2"].usWeightClass == 600


def test_missing_fonts_and_characters_are_reported():
    design = page(words("a日", font="Garamond"), words("b", id="u", font="oswald"))
    assert substitutions(design) == {"Garamond": "Playfair Display"}
    assert undrawable(design) == "日"


def test_only_a_substitute_is_made_smaller_to_keep_its_lines():
    width = 0.975 * measure(page(words("Summer sale"))["t"], font_book()).width

    def lines(font):
        return to_svg(page(words("Summer sale", font=font, box=[0, 0, width, 48]))).count("<tspan")

    assert (lines("Roboto"), lines("Missing")) == (2, 1)


@pytest.mark.parametrize(
    ("canvas", "side", "size"),
    [
        ((127, 127), None, (1024, 1024)),
        ((1080, 700), None, (1080, 700)),
        ((9e6, 9e4), None, (4096, 41)),
        ((1, 1e5), 50, (1, 50)),
    ],
)
def test_any_canvas_comes_out_at_a_usable_size(canvas, side, size):
    picture = Image.open(io.BytesIO(to_png(page(width=canvas[0], height=canvas[1]), longest_side=side)))
    assert picture.size == size
    assert picture.convert("RGBA").getextrema()[3] == (255, 255)


@pytest.mark.parametrize("side", [0, 8193])
def test_the_pixel_limit_is_stated(side):
    with pytest.raises(InputError, match="8,192"):
        to_png(page(), longest_side=side)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Go " * 3400, "10,000 characters"), (("Go " * 3000 + "\n") * 56, "500,000 characters")],
    ids=["line", "page"],
)
@pytest.mark.parametrize("suffix", ["png", "pdf"])
def test_more_text_than_can_be_drawn_is_refused(tmp_path, text, cause, suffix):
    design = page({"type": "text", "box": [0, 0, 1e6, 600], "text": text, "font_size": 1})
    with pytest.raises(InputError, match=cause):
        layloom.save(design, tmp_path / f"out.{suffix}")


def test_lines_that_do_not_show_count_for_nothing():
    text = {"type": "text", "box": [0, 0, 1e6, 1e6], "font_size": 20, "line_height": 40}
    assert to_png(page(text | {"text": "Go\n" + "Go " * 3400})) == to_png(page(text | {"text": "Go"}))


@pytest.mark.parametrize("kind", sorted(KNOWN_KINDS - {"group", "background"}))
def test_every_type_shows_something_without_content(kind):
    design = page({"type": kind, "box": [100, 200, 400, 100]}, domain="ui")
    drawn = pixels(to_png(design, longest_side=120))
    assert (drawn[38:62, 18:102] != drawn[0, 0]).any()


@pytest.mark.parametrize("seed", range(25))
def test_odd_pages_still_draw(seed):
    rng = random.Random(seed)
    lengths = [0, 1e-7, 0.5, 30, 400, 1e9]
    elements = [
        {
            "type": rng.choice([*sorted(KNOWN_KINDS), "sticker", None]),
            "box": [rng.choice([-1e9, -20, 0, 50]), rng.choice([0, 70]), rng.choice(lengths), rng.choice(lengths)],
            "text": rng.choice([None, "", "Hello there", "\u05e9\u05dc\u05d5\u05dd a 日本"]),
            "font_size": rng.choice([None, *lengths[1:]]),
            "rotation": rng.choice([None, 33, -1e9]),
            "opacity": rng.choice([None, 0, 0.5]),
            "color": rng.choice([None, "transparent", "teal"]),
            "radius": rng.choice([None, -3, "round", 10**400, 8]),
        }
        for _ in range(12)
    ]
    design = page(*elements, width=rng.choice([0.01, 300, 1e9]), height=rng.choice([0.01, 300, 1e9]))
    ids = {node.get("id") for node in ElementTree.fromstring(to_svg(design))}
    assert ids >= set(design.ids)
    picture = to_png(design, wireframe=seed % 3 == 0, marks=[(design.ids[:2], "overlap")], longest_side=64)
    assert max(pixels(picture).shape) == 64


def test_wireframes_show_boxes_and_marks_outline_them():
    design = page({"id": "s", "type": "shape", "box": [100, 100, 300, 300], "color": "black"})
    assert 180 < pixels(to_png(design, wireframe=True))[300, 300].mean() < 255
    red, green, _ = pixels(to_png(design, marks=[(["s", "canvas"], "overlap")]))[250, 100]
    assert red > 200 > green


def test_a_sheet_holds_each_page_in_reading_order():
    colors = ["#ff0000", "#00ff00", "#0000ff"]
    pages = [page({"type": "background", "box": [0, 0, 600, 600], "color": color}) for color in colors]
    drawn = pixels(contact_sheet(flow([Tile(p, caption="A long caption " * 9) for p in pages], 2), tile_side=100))
    red, green, blue = (np.argwhere((drawn == 255 * row).all(axis=2)) for row in np.eye(3))
    assert len(red) == len(green) == len(blue) == 100 * 100
    assert (red[0, 0], red[0, 1]) == (green[0, 0], blue[0, 1])
    assert green[0, 1] > red[-1, 1]
    assert blue[0, 0] > red[-1, 0]
    with pytest.raises(InputError, match="not 0"):
        contact_sheet(flow([]))


def test_a_design_shows_in_a_notebook():
    one, several = (pixels(Design((page(),) * count)._repr_png_()) for count in (1, 3))
    assert one.shape[:2] == (640, 640)
    assert several.shape[1] > 2 * several.shape[0]


def test_importing_loads_no_pixel_library():
    code = "import sys, layloom.render; assert not {'PIL', 'resvg_py'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
