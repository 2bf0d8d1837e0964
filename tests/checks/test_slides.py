import pytest

from layloom.checks import check_page
from layloom.document import page_from_dict
from layloom.typography import font_book

WORDS = {"type": "text", "text": "Some words to read", "font_size": 32, "color": "#111111", "text_frame": {}}


def kinds(*elements):
    page = page_from_dict({"domain": "slide", "width": 1280, "height": 720, "elements": list(elements)})
    return [finding.kind for finding in check_page(page, font_book())]


@pytest.mark.parametrize(
    ("drawing", "found"),
    [({}, ["overlap"]), ({"hollow": True}, []), ({"form": "free"}, []), ({"animated": True}, [])],
)
def test_only_a_solid_shape_that_stays_hides_words(drawing, found):
    shape = {"type": "shape", "box": [50, 250, 600, 200], "color": "#cc0000", "drawing": drawing}
    assert kinds(WORDS | {"box": [100, 300, 400, 50]}, shape) == found


def test_a_quiet_footer_passes_and_pale_body_text_does_not():
    pale = WORDS | {"color": "#bbbbbb", "locked": True}
    assert kinds(pale | {"box": [100, 660, 400, 50]}) == []
    assert kinds(pale | {"box": [100, 300, 400, 50]}) == ["contrast"]


@pytest.mark.parametrize(("color", "found"), [("#00b4c2", []), ("#a3a3a3", ["contrast"]), ("#ffed00", ["contrast"])])
def test_a_vivid_colour_may_fall_a_little_short(color, found):
    assert kinds(WORDS | {"box": [100, 300, 400, 50], "color": color}) == found


def test_what_lies_beside_the_slide_is_told_once():
    parked = WORDS | {"box": [1400, 300, 400, 50], "color": "#ffffff"}
    assert kinds(parked, parked) == ["off_canvas", "off_canvas"]


def test_a_break_in_a_column_of_text_is_a_slip():
    column = [WORDS | {"box": [x, y, 400, 50]} for x, y in ((100, 100), (110, 200), (100, 300))]
    assert kinds(*column) == ["misaligned"]
    nodes = [{"type": "shape", "box": [600 + 80 * (k % 8), 80 + 80 * (k // 8), 50, 50]} for k in range(48)]
    assert kinds(*column, *nodes) == []


@pytest.mark.parametrize(("kind", "found"), [("image", ["overlap"]), ("figure", [])])
def test_a_label_may_reach_into_the_box_of_a_chart(kind, found):
    assert kinds({"type": kind, "box": [240, 100, 600, 500]}, WORDS | {"box": [100, 300, 400, 50]}) == found
