import io

import numpy as np
import pypdfium2
from PIL import Image

import layloom
from layloom.render import to_png


def poster(text, width=400, **style):
    words = {"id": "words", "type": "text", "box": [10, 10, 380, 180], "text": text, "font_size": 40, "color": "#000"}
    return layloom.load({"width": width, "height": 200, "elements": [words | style]}).page


def opened(pages, tmp_path):
    layloom.save(layloom.Design(tuple(pages)), tmp_path / "out.pdf")
    return pypdfium2.PdfDocument((tmp_path / "out.pdf").read_bytes())


def test_a_pdf_has_each_page_at_its_size_with_its_words_as_text(tmp_path):
    words = ['#panic("no") <b>', "Second"]
    pdf = opened([poster(words[0]), poster(words[1], width=800)], tmp_path)
    assert [page.get_size() for page in pdf] == [(300, 150), (600, 150)]
    assert [page.get_textpage().get_text_range() for page in pdf] == words
    assert not [item for page in pdf for item in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])]


def test_type_is_as_heavy_in_a_pdf_as_in_a_png(tmp_path):
    def ink(picture):
        return (255 - np.asarray(picture.convert("L"), float)).mean()

    fonts = [(family, weight) for family in ("Montserrat", "Raleway", "Roboto") for weight in (200, 400, 700)]
    pages = [poster("Winter citrus", font=family, font_weight=weight) for family, weight in fonts]
    for page, printed in zip(pages, opened(pages, tmp_path), strict=True):
        drawn = Image.open(io.BytesIO(to_png(page, longest_side=1200)))
        assert 0.85 < ink(printed.render(4).to_pil()) / ink(drawn) < 1.2
