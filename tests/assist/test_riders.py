import pytest

import layloom

SLIDE = {
    "domain": "slide",
    "width": 1280,
    "height": 720,
    "elements": [
        {"id": "title", "type": "title", "box": [60, 40, 900, 80], "text": "How it flows", "font_size": 44},
        {"id": "chart", "type": "group", "box": [60, 200, 400, 300], "keep_aspect": True},
        {"id": "bar", "type": "shape", "box": [100, 260, 80, 240], "color": "#36c", "parent": "chart"},
        {"id": "tag", "type": "text", "box": [100, 200, 200, 40], "text": "2024", "font_size": 20, "parent": "chart"},
        {"id": "from", "type": "shape", "box": [600, 200, 200, 100], "color": "#c63"},
        {"id": "to", "type": "shape", "box": [1000, 400, 200, 100], "color": "#6c3"},
        {
            "id": "arrow",
            "type": "shape",
            "box": [800, 250, 200, 200],
            "drawing": {"form": "line", "connects": ["to", "from"]},
        },
    ],
}


@pytest.mark.parametrize("options", [{"mask": "layout"}, {"mask": "position"}, {"mask": "layout", "only": "chart,to"}])
@pytest.mark.parametrize("seed", range(3))
def test_a_rigid_group_moves_as_one_and_a_line_stays_attached(options, seed):
    page = layloom.fill(SLIDE, seed=seed, **options)[0].page
    assert page.ids == [element["id"] for element in SLIDE["elements"]]
    chart, bar, tag = page["chart"].rect, page["bar"].rect, page["tag"].rect
    scale = bar.height / 240
    assert chart != (60, 200, 400, 300) and scale == pytest.approx(min(chart.width / 400, chart.height / 300), 1e-3)
    assert (tag.x, bar.y - tag.y, page["tag"].font_size) == pytest.approx((bar.x, 60 * scale, 20 * scale), abs=0.01)

    left, top, right, bottom = page["arrow"].rect.edges
    ends = [left, bottom, right, top] if page["arrow"].drawn.rising else [left, top, right, bottom]
    start, end = page["from"].rect, page["to"].rect
    first, second = sorted([(start.right, start.center_y), (end.x, end.center_y)])
    assert ends == pytest.approx([*first, *second], abs=0.01)


def test_a_part_that_is_locked_or_related_has_a_place_of_its_own():
    assert layloom.fill(SLIDE, mask="layout", lock="bar")[0].page["bar"].box == (100, 260, 80, 240)
    page = layloom.fill(SLIDE, mask="layout", relations="bar above tag")[0].page
    assert page["bar"].rect.bottom <= page["tag"].rect.y


def test_the_nulls_of_a_groups_parts_are_decided_too():
    elements = [element | {"color": None} if element["id"] == "tag" else element for element in SLIDE["elements"]]
    assert layloom.fill(SLIDE | {"elements": elements}, mask="layout")[0].page["tag"].color


def test_tidy_takes_the_parts_along():
    page = layloom.tidy(SLIDE, relations="chart align_bottom canvas", only="chart")[0].page
    chart, bar = page["chart"].rect, page["bar"].rect
    assert chart.bottom == 720 and bar.bottom > 600 and bar.width / bar.height == pytest.approx(1 / 3, 1e-3)
