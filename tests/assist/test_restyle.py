import pytest

import layloom
from layloom.api.models import proposer_for
from layloom.assist.fill import fill_page
from layloom.assist.opening import Request
from layloom.document import Assets, Brand, parse_color
from layloom.typography import font_book

CARD = {
    "width": 800,
    "height": 600,
    "elements": [
        {"id": "paper", "type": "background", "box": [0, 0, 800, 600], "color": "#eeeeee"},
        {"id": "logo", "type": "shape", "box": [700, 20, 80, 80], "color": "#00ff00", "locked": True},
        {"id": "band", "type": "shape", "box": [0, 400, 800, 200], "color": "#333333"},
        {"id": "head", "type": "title", "box": [60, 120, 680, 120], "text": "Open day"},
        {"id": "when", "type": "text", "box": [60, 470, 680, 60], "text": "Saturday from ten"},
    ],
}
COLORS = ("#14213d", "#fca311", "#ffffff", "#e5e5e5")


def restyled(brand, seed=0):
    request = Request(masks=["style"], seed=seed, brand=brand)
    return fill_page(layloom.load(CARD).page, request, proposer_for("default"), font_book(), Assets())[0]


@pytest.mark.parametrize("seed", range(5))
def test_restyling_stays_inside_the_brand_and_legible(seed):
    page = restyled(Brand(COLORS, ("Oswald", "Raleway", "Montserrat")), seed)
    assert {e.color for e in page.elements if not e.locked} <= set(COLORS)
    assert {page["head"].font, page["when"].font} <= {"Oswald", "Raleway", "Montserrat"}
    assert not layloom.check(page)


@pytest.mark.parametrize("seed", range(5))
def test_the_surface_under_a_logo_stays_dark(seed):
    logo = {"id": "mark", "type": "shape", "box": [700, 520, 60, 60], "image": "white.png", "keep_aspect": True}
    page = layloom.fill(CARD | {"elements": [*CARD["elements"], logo]}, mask="color", seed=seed)[0].page
    assert parse_color(page["band"].color).contrast(parse_color("white")) > 7


def test_a_pair_of_fonts_is_for_headings_and_body_even_if_not_at_hand():
    page = restyled(Brand(fonts=("Brand Display", "Roboto")))
    assert (page["head"].font, page["when"].font) == ("Brand Display", "Roboto")


def test_a_colour_that_is_none_is_refused():
    with pytest.raises(layloom.InputError, match="teal-ish"):
        restyled(Brand(("teal-ish",)))


def test_a_mask_does_not_paint_a_colourless_shape_over_words():
    shapes = [
        {"id": "sticker", "type": "shape", "box": [40, 100, 200, 200]},
        {"id": "aside", "type": "shape", "box": [300, 300, 80, 80]},
    ]
    page = layloom.fill(CARD | {"elements": [*CARD["elements"], *shapes]}, mask="color")[0].page
    assert not page["sticker"].color and page["aside"].color
