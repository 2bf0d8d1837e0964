"""Finishing a draft."""

import itertools
import random

import numpy as np
import pytest

from layloom.assist.settle import settle
from layloom.assist.textboxes import text_columns
from layloom.constraints import Rules, broken, extract
from layloom.document import Relation, page_from_dict
from layloom.typography import font_book, longest_word, measure

WORDS = "A sentence that is long enough to need several lines when it is set in a narrow box."


def draft_of(*elements, relations=(), side=1000):
    """Each element is an id, a type, a box and perhaps a dict of other keys."""
    items = [{"id": name, "type": kind, "box": box, **(keys[0] if keys else {})} for name, kind, box, *keys in elements]
    return page_from_dict(
        {"domain": "ui", "width": side, "height": side, "elements": items, "relations": list(relations)}
    )


def settled(draft, given=(), margin=0, gap=0, **wishes):
    task = draft.with_elements(e if e.id in given else e.replace(box=None) for e in draft.elements)
    return settle(draft, Rules(task, margin, gap), font_book(), **wishes)


def test_repeated_rows_get_equal_sizes_and_even_gaps():
    spans = [(101.6, 93.8), (226.6, 101.5), (343.8, 101.5), (476.6, 93.7), (593.8, 101.5)]
    draft = draft_of(*((f"r{i}", "list_item", [47 + i % 2 * 7.8, y, 900, h]) for i, (y, h) in enumerate(spans)))
    rows = [element.rect for element in settled(draft).elements]
    assert len({(row.x, row.width, row.height) for row in rows}) == 1
    assert np.ptp([after.y - before.bottom for before, after in itertools.pairwise(rows)]) <= 0.2


@pytest.mark.parametrize(("x", "y", "is_evened"), [(350, 420, True), (350, 350, True), (100, 420, False)])
def test_a_ragged_form_is_evened_but_a_short_field_stays(x, y, is_evened):
    draft = draft_of(("email", "input", [100, 300, 800, 80]), ("code", "input", [x, y, 400, 80]))
    email, code = (element.rect for element in settled(draft).elements)
    assert (email[::2] == code[::2]) == is_evened


@pytest.mark.parametrize(("y", "joins"), [(360, True), (700, False)])
def test_a_posters_next_line_joins_the_text_above_from_further_off(y, joins):
    words = {"text": "Saturday", "font_size": 30}
    draft = draft_of(("pitch", "text", [200, 300, 600, 40], words), ("when", "text", [340, y, 300, 40], words))
    draft = draft.replace(domain="graphic")
    asked = draft.with_elements(element.replace(box=None) for element in draft.elements)
    assert text_columns(draft, asked) == [("when", "align_left", "pitch")] * joins


def test_near_lines_snap_to_the_canvas_and_to_given_boxes_but_an_indent_stays():
    draft = draft_of(
        ("bar", "toolbar", [4, 3, 993, 120]),
        ("given", "text", [103.5, 300, 400, 50]),
        ("near", "text", [109, 400, 398, 50]),
        ("indented", "text", [160, 500, 250, 50]),
    )
    result = settled(draft, given=["given"])
    assert result["bar"].rect[::2] == (0, 1000)
    assert result["given"].box == (103.5, 300, 400, 50)
    assert result["near"].rect.x == 103.5
    assert result["indented"].rect.x == pytest.approx(160, abs=6)


@pytest.mark.parametrize(("side", "places"), [(1000, 0), (1, 3)])
def test_decided_numbers_are_rounded_to_suit_the_canvas(side, places):
    box = [side * share for share in (0.12345, 0.23456, 0.31111, 0.17777)]
    assert settled(draft_of(("a", "image", box), side=side))["a"].box == tuple(round(part, places) for part in box)


def test_text_on_text_is_parted_and_layers_stay():
    draft = draft_of(
        ("photo", "image", [100, 100, 800, 400]),
        ("caption", "text", [150, 450, 300, 100]),
        ("button", "text_button", [300, 800, 400, 100]),
        ("label", "text", [350, 830, 300, 40]),
        ("one", "text", [500, 600, 300, 80]),
        ("two", "text", [520, 630, 350, 80]),
    )
    result = settled(draft)
    assert {Relation("one", "above", "two"), Relation("button", "contains", "label")} <= set(extract(result))
    assert result["caption"].box == draft["caption"].box


def test_a_slip_goes_in_or_out_whichever_is_nearer():
    draft = draft_of(
        ("card", "card", [100, 100, 500, 300]),
        ("in", "icon", [530, 150, 79, 80]),
        ("out", "image", [250, 391, 90, 200]),
    )
    assert {Relation("card", "contains", "in"), Relation("card", "above", "out")} <= set(extract(settled(draft)))


def test_text_grows_and_its_container_and_neighbour_make_room():
    draft = draft_of(
        ("card", "card", [100, 100, 400, 120]),
        ("body", "text", [120, 120, 360, 80], {"text": WORDS, "font_size": 40}),
        ("next", "image", [100, 240, 400, 200]),
    )
    result = settled(draft)
    assert result["body"].font_size == 40
    assert result["body"].rect.height >= measure(result["body"], font_book()).height > 80
    assert result["card"].rect.bottom >= result["body"].rect.bottom + 15
    assert result["next"].rect.y >= result["card"].rect.bottom + 15


def test_a_box_widens_for_its_longest_word():
    word = settled(draft_of(("t", "title", [400, 100, 100, 90], {"text": "Unbreakable", "font_size": 60})))["t"]
    assert word.rect.width >= longest_word(word, font_book()) > 100


def test_a_picture_takes_its_aspect_and_a_speck_a_usable_size():
    result = settled(
        draft_of(("p", "image", [100, 100, 600, 600]), ("i", "icon", [800, 850, 4, 0])), aspects={"p": 1.5}
    )
    assert result["p"].rect.width / result["p"].rect.height == pytest.approx(1.5, rel=0.01)
    assert min(result["i"].rect[2:]) >= 16


def test_a_kept_relation_holds_unless_a_stated_one_says_otherwise():
    elements = ("a", "image", [100, 500, 200, 150]), ("b", "shape", [600, 300, 250, 100])
    keep = [Relation("a", "above", "b")]
    assert keep[0] in extract(settled(draft_of(*elements), keep=keep))
    overruled = draft_of(*elements, relations=["b above a"])
    assert settled(overruled, keep=keep) == settled(overruled)


def test_a_page_with_nothing_open_comes_back_as_it_is():
    for draft in (draft_of(), draft_of(("a", "text", [0.1, -5, 0, 2000]))):
        assert settled(draft, given=["a"]) == draft


@pytest.mark.parametrize("seed", range(40))
def test_the_hard_rules_outlast_every_wish(seed):
    pick = random.Random(seed)
    kinds = [pick.choice(["text", "image", "card"]) for _ in range(pick.randint(2, 9))]
    cells = pick.sample(list(itertools.product([50, 280, 510, 740], repeat=2)), len(kinds))
    words = {"text": WORDS, "font_size": 30}
    source = draft_of(*((f"e{i}", k, [*cells[i], 200, 200], words if k == "text" else {}) for i, k in enumerate(kinds)))
    true = extract(source, ["above", "left_of", "apart", "align_left", "align_center_y", "same_width"])
    draft = source.replace(relations=tuple(pick.sample(true, len(true) // 3))).with_elements(
        [
            source.elements[0],
            *(e.replace(box=tuple(pick.uniform(0, 500) for _ in range(4))) for e in source.elements[1:]),
        ]
    )
    result = settled(draft, ["e0"], 24.5, 12.25, keep=extract(draft), aspects={"e1": 2})
    assert broken(result) == []
    assert result["e0"] == source["e0"]
    assert 0.0245 - 1e-7 <= result.edges().min() <= result.edges().max() <= 0.9755 + 1e-7
    for a, b in itertools.combinations([element.rect for element in result.elements], 2):
        distance = max(a.x - b.right, b.x - a.right, a.y - b.bottom, b.y - a.bottom)
        assert distance >= 12.25 - 1e-4 or distance < 0
