"""Checking relations, and reading them from a layout."""

import itertools
import random

import pytest

from layloom.constraints import Rules, broken, extract, graph, require_feasible
from layloom.document import ConflictError, Relation, page_from_dict, parse_relations
from layloom.document.relations import RELATION_KINDS


def page(boxes, *relations, parents=None):
    elements = [{"id": name, "box": box} for name, box in boxes.items()]
    for element in elements:
        if element["id"] in (parents or {}):
            element["parent"] = parents[element["id"]]
    return page_from_dict({"width": 1000, "height": 2000, "elements": elements, "relations": list(relations)})


def opened(source, relations):
    return Rules(source.replace(relations=tuple(relations)).with_elements(e.replace(box=None) for e in source.elements))


BOXES = {
    "card": [100, 100, 800, 600],
    "icon": [100, 300, 200, 200],
    "label": [400, 300, 500, 200],
    "footer": [300, 1800, 400, 200],
}


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("card above footer", "footer above card"),
        ("footer below icon", "label below icon"),
        ("icon left_of label", "card left_of label"),
        ("label right_of icon", "label right_of footer"),
        ("canvas contains card", "card contains canvas"),
        ("icon inside card", "footer inside card"),
        ("icon parallel label", "icon parallel card"),
        ("card parallel footer", "icon parallel footer"),
        ("icon apart label", "icon apart card"),
        ("icon align_left card", "icon align_left canvas"),
        ("label align_right card", "icon align_right card"),
        ("icon align_top label", "icon align_top card"),
        ("canvas align_bottom footer", "card align_bottom footer"),
        ("footer align_center_x canvas", "label align_center_x canvas"),
        ("icon align_center_y card", "footer align_center_y card"),
        ("icon same_height footer", "icon same_width footer"),
        ("icon not_above label", "icon not_above footer"),
        ("card not_left_of label", "icon not_left_of label"),
        ("icon not_contains card", "card not_contains icon"),
        ("icon not_parallel footer", "icon not_parallel label"),
    ],
)
def test_only_the_false_relation_is_broken(true, false):
    checked = page(BOXES, true, false, parents={"icon": "card", "label": "card"})
    assert [str(relation) for relation in broken(checked)] == [false]


@pytest.mark.parametrize(("x", "y", "count"), [(101, 102, 0), (101.1, 102, 1), (101.1, 102.1, 2)])
def test_the_tolerance_is_a_thousandth_of_each_side(x, y, count):
    assert len(broken(page({"a": [100, 100, 9, 9], "b": [x, y, 9, 9]}, "a align_left b", "a align_top b"))) == count


def test_relations_on_open_boxes_are_skipped():
    assert broken(page({"a": [0, 500, None, 10], "b": [0, 0, 10, 10]}, "a above b")) == []


def test_extract_finds_every_true_relation():
    assert set(map(str, extract(page(BOXES)))) == {
        *("card above footer", "icon above footer", "label above footer"),
        *("icon left_of label", "icon left_of footer", "card contains icon", "card contains label"),
    }


def awkward_page(seed):
    """Equal boxes, boxes with no area, boxes off the canvas, edges a hair apart and children that stick out."""
    pick = random.Random(seed)

    def number(*values):
        return pick.choice(values) + pick.choice([0, 0, 0, 0.6, 1.2, 1.9])

    boxes = {
        f"e{i}": [number(-200, 0, 200, 400, 1000), number(-50, 0, 400, 800), number(0, 200, 400), number(0, 400, 2400)]
        for i in range(pick.randint(2, 9))
    }
    return page(boxes, parents={f"e{i}": f"e{pick.randrange(i)}" for i in range(1, len(boxes)) if pick.random() < 0.3})


@pytest.mark.parametrize("seed", range(40))
def test_whatever_is_extracted_is_true_and_can_be_stated(seed):
    source = awkward_page(seed)
    for relations in (extract(source), extract(source, RELATION_KINDS), graph(source), graph(source, full=True)):
        assert broken(source.replace(relations=tuple(relations))) == []
        require_feasible(opened(source, relations))


def test_the_graph_leaves_out_what_the_rest_implies():
    rows = {name: [100, 100 + 300 * row, 500, 100 + 50 * row] for row, name in enumerate("abc")}
    assert [str(relation) for relation in graph(page(rows))] == [
        *("a above b", "b above c"),
        *("a align_left b", "b align_left c", "a align_right b", "b align_right c"),
    ]


def test_the_short_graph_implies_the_full_one():
    source = page(BOXES)
    short, full = graph(source), graph(source, full=True)
    assert set(short) < set(full)
    for a, kind, b in full:
        if f"not_{kind}" in RELATION_KINDS and kind != "parallel":
            with pytest.raises(ConflictError):
                require_feasible(opened(source, [*short, Relation(a, f"not_{kind}", b)]))


def test_the_graph_puts_stated_relations_first_and_drops_what_contradicts_them():
    source = page({"a": [0, 10, 70, 50], "b": [10, 100, 20, 40]}, "a below b")
    assert graph(source)[0] == Relation("a", "below", "b")
    assert Relation("a", "above", "b") not in graph(source)


def test_the_graph_reads_back_from_its_printed_form():
    source = page(dict(zip(["main title", "it's", "above", "x"], BOXES.values(), strict=True)))
    assert list(parse_relations(map(str, graph(source)), source.ids)) == graph(source)


def test_equal_boxes_contain_each_other():
    both = {Relation(a, "contains", b) for a, b in itertools.permutations("ab")}
    assert set(extract(page({"a": [5, 5, 50, 50], "b": [5, 5, 50, 50]}))) == both
