"""Pages of hundreds of open boxes."""

import runpy
from pathlib import Path

import pytest

import layloom
from layloom.constraints import broken
from layloom.document.geometry import iou

LARGE = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "large.py"))
large_page, faults = LARGE["large_page"], LARGE["faults"]


def assert_whole(page, gap=0):
    assert {name: count for name, count in faults(page, gap).items() if count} == {}


@pytest.mark.parametrize(
    ("shape", "domain", "by"),
    [
        ("tree", "ui", "parent"),
        ("bare tree", "graphic", "parent"),
        ("ragged tree", "graphic", "contains"),
        ("cards", "ui", "contains"),
        ("list", "graphic", "parent"),
        ("flat", "ui", "parent"),
    ],
)
def test_three_hundred_elements_are_laid_out_whole(shape, domain, by):
    assert_whole(layloom.fill(large_page(shape, 300, domain, by))[0].page)


def test_they_fit_on_a_phone():
    assert_whole(layloom.fill(large_page("bare tree", 300) | {"width": 390, "height": 844})[0].page)


def test_a_crowd_keeps_the_margin_and_the_gap():
    page = layloom.fill(large_page("flat", 150), margin=60, gap=24)[0].page
    assert_whole(page, gap=24)
    assert min(min(element.rect[:2]) for element in page.elements) >= 60


def test_a_crowd_keeps_clear_of_given_boxes_and_fills_a_given_container():
    asked = large_page("cards", 100)
    asked["elements"][0]["box"] = [0, 0, 1440, 400]
    asked["elements"][-1]["box"] = [None, None, 90, 70]
    page = layloom.fill(asked | {"relations": []})[0].page
    assert_whole(page)
    assert page.elements[0].box == (0, 0, 1440, 400) and page.elements[-1].box[2:] == (90, 70)


def test_cards_that_are_related_as_a_grid_come_out_as_one():
    cards = layloom.fill(large_page("cards", 125))[0].elements[:25]
    assert len({card.rect.x for card in cards}) == len({card.rect.y for card in cards}) == 5


def test_nesting_may_be_hundreds_deep():
    elements = [{"id": f"e{i}", "type": "card", "parent": f"e{i - 1}" if i else None} for i in range(200)]
    page = layloom.fill({"width": 1000, "height": 1000, "elements": elements})[0].page
    assert min(page.elements[-1].rect[2:]) >= 16
    assert not broken(
        page.replace(relations=tuple(layloom.Relation(e.parent, "contains", e.id) for e in page.elements[1:]))
    )


def test_alternatives_for_a_crowd_differ():
    first, second = (design.page for design in layloom.fill(large_page("flat", 100), n=2))
    assert_whole(second)
    assert iou(first.edges(), second.edges()).mean() < 0.8
