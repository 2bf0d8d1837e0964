import numpy as np
import pytest

import layloom
from layloom.constraints import Rules, broken, extract, require_feasible
from layloom.document import CANVAS, page_from_dict
from layloom.proposers.asr_room import Room

KINDS = ("toolbar", "icon", "text", "image", "input", "input", "text_button")
SCREEN = {"width": 360, "height": 640, "elements": [{"id": f"{k}{i}", "type": k} for i, k in enumerate(KINDS)]}


def test_a_relation_that_clashes_with_earlier_ones_is_dropped():
    shapes = np.full((4, 6), np.nan)
    shapes[3] = [0, 0, 1, 0.1, 1, 0.1]
    room = Room(shapes)
    assert room.admit(0, "above", 1) and room.admit(1, "above", 2) and room.admit(0, "left_of", 2)
    assert not room.admit(2, "above", 0) and not room.admit(0, "not_above", 2) and not room.admit(0, "contains", 2)
    assert not room.admit(0, "above", 3)  # There is no room over a box at the top.
    assert room.admit(3, "not_contains", 0) and not room.admit(3, "contains", 0)


@pytest.mark.parametrize("seed", range(10))
def test_any_boxes_within_the_ranges_obey_the_relations(seed):
    rng = np.random.default_rng(seed)
    boxes = np.hstack([rng.integers(0, 6, (9, 2)), rng.integers(1, 5, (9, 2))]).tolist()
    page = page_from_dict({"width": 10, "height": 10, "elements": [{"box": box} for box in boxes]})
    relations, room, placed = tuple(extract(page)), Room(np.full((9, 6), np.nan)), []
    room.state([*page.ids, CANVAS], relations)
    for index, element in enumerate(page.elements):
        ranges = room.ranges(index)
        start = rng.uniform(ranges[:2, 0], ranges[:2, 1] + 1e-12)
        least, most = (
            np.maximum(ranges[2:4, 0], start + ranges[4:, 0]),
            np.minimum(ranges[2:4, 1], start + ranges[4:, 1]),
        )
        end = rng.uniform(least, most + 1e-12)
        room.place(index, [*start, *end])
        placed.append(element.replace(box=(*(10 * start), *(10 * (end - start)))))
    assert relations and not broken(page.with_elements(placed).replace(relations=relations))


def test_suggestions_are_sensible_and_vary_by_seed():
    likeliest = layloom.relations(SCREEN, suggest=True, full=True)
    assert {("toolbar0", "above", "input4"), ("input4", "above", "input5")} <= set(likeliest)
    assert set(layloom.relations(SCREEN, suggest=True)) < set(likeliest)
    samples = [layloom.relations(SCREEN, suggest=True, seed=seed) for seed in (1, 1, 2, 3)]
    assert samples[0] == samples[1] and len(set(map(tuple, samples))) > 1


@pytest.mark.parametrize("seed", [None, 0, 1])
def test_edits_win_over_suggestions(seed):
    edits = [
        ("text_button6", "above", "toolbar0"),
        ("toolbar0", "apart", "icon1"),
        ("input4", "align_center_y", "input5"),
    ]
    page = page_from_dict(SCREEN | {"relations": edits})
    suggested = layloom.relations(page, suggest=True, full=True, seed=seed)
    assert suggested[:3] == edits and len(suggested) > 3
    require_feasible(Rules(page.replace(relations=tuple(suggested))))
