"""Solving for the hard rules, and naming conflicts."""

import itertools
import random
import subprocess
import sys

import numpy as np
import pytest

from layloom.constraints import Rules, broken, extract, place, require_feasible, solve, wishes_for
from layloom.constraints.meaning import with_canvas
from layloom.document import ConflictError, InputError, Relation, SolverTimeoutError, page_from_dict
from layloom.document.relations import RELATION_KINDS


def page(elements, *relations):
    """Each element is its box, or a dict of its keys."""
    items = [{"id": name, **(keys if isinstance(keys, dict) else {"box": keys})} for name, keys in elements.items()]
    return page_from_dict({"width": 1000, "height": 1000, "elements": items, "relations": list(relations)})


def solved(task, drafts=None, **distances):
    draft = task.with_elements(e.replace(box=(drafts or {}).get(e.id, (300, 300, 300, 300))) for e in task.elements)
    rules = Rules(task, **distances)
    require_feasible(rules)
    result = place(draft, rules, solve(rules, with_canvas(draft)))
    assert broken(result) == []
    return result


def conflict(task, **distances):
    with pytest.raises(ConflictError) as raised:
        require_feasible(Rules(task, **distances))
    return raised.value.causes


def texts(causes):
    return [cause.text for cause in causes]


def open_boxes(names):
    return dict.fromkeys(names)


def test_a_draft_that_obeys_is_left_alone():
    drafts = {"a": (10, 10, 200, 100), "b": (50, 400, 300, 100)}
    result = solved(page(open_boxes("ab"), "a above b"), drafts)
    assert {e.id: e.box for e in result.elements} == drafts


def test_boxes_move_rather_than_shrink():
    result = solved(page(open_boxes("ab"), "a above b"), {"a": (0, 700, 300, 200), "b": (0, 100, 300, 200)})
    assert [e.rect[2:] for e in result.elements] == [(300, 200), (300, 200)]


def test_a_crowded_stack_shares_the_squeeze():
    names = "abcdef"
    result = solved(page(open_boxes(names), *(f"{a} above {b}" for a, b in itertools.pairwise(names))))
    assert min(e.rect.height for e in result.elements) >= 89


def test_apart_avoids_a_side_that_leaves_only_a_sliver():
    result = solved(page({"a": None, "wall": [20, 0, 500, 1000]}, "a apart wall"), {"a": (0, 400, 200, 200)})
    assert result["a"].box == (520, 400, 200, 200)


@pytest.mark.parametrize(("across", "down"), [(2, 2), (3, 3), (4, 3)])
def test_apart_searches_for_a_tight_packing(across, down):
    tiles = {f"t{i}": [None, None, 1000 // across, 1000 // down] for i in range(across * down)}
    solved(page(tiles, *((a, "apart", b) for a, b in itertools.combinations(tiles, 2))))


def test_running_out_of_time_is_not_a_conflict():
    tiles = {f"t{i}": [None, None, 240 + i, 240 - i] for i in range(22)}
    with pytest.raises(SolverTimeoutError):
        require_feasible(
            Rules(page(tiles, *((a, "apart", b) for a, b in itertools.combinations(tiles, 2)))), time_limit=0.1
        )


def test_a_search_can_be_bounded_by_its_runs_and_not_the_clock():
    tiles = {f"t{i}": [None, None, 300, 300] for i in range(9)}
    task = page(tiles, *((a, "apart", b) for a, b in itertools.combinations(tiles, 2)))
    rules, pile = Rules(task), task.with_elements(e.replace(box=(300, 300, 300, 300)) for e in task.elements)
    with pytest.raises(SolverTimeoutError):
        solve(rules, with_canvas(pile), runs=2)
    assert broken(place(pile, rules, solve(rules, with_canvas(pile), runs=5000))) == []


def test_given_parts_come_back_exactly():
    result = solved(page({"a": [None, 10.123456789, 250, None], "b": [1, 2.0, 3, 4]}, "a align_right canvas"))
    assert repr(result["a"].box) == "(750, 10.123456789, 250, 300)"
    assert repr(result["b"].box) == "(1, 2.0, 3, 4)"


def test_given_numbers_a_hair_apart_are_no_conflict():
    solved(page({"a": None, "b": [100, 0, 50, 50], "c": [101.2, 900, 50, 50]}, "a align_left b", "a align_left c"))


def test_a_box_too_large_bleeds_and_so_does_its_holder():
    result = solved(page({"photo": [None, None, 1200, 300], "frame": None}, "frame contains photo"))
    assert result["photo"].rect.x <= 0 and result["photo"].rect.right >= 1000
    assert result["frame"].rect.width == 1200 and result["frame"].rect.y >= 0


def test_a_box_inside_a_bleeding_one_stays_on_the_canvas_if_it_can():
    elements = {"half": [-300, 0, 600, 500], "gone": [1100, 0, 400, 500], "a": None, "b": None}
    result = solved(page(elements, "a inside half", "b inside gone"))
    assert result["a"].rect.x >= 0
    assert result["b"].rect.x >= 1100


def test_a_turned_box_is_kept_on_the_canvas_as_it_is_seen():
    result = solved(page({"a": {"box": [None, None, 400, 100], "rotation": 60}}), {"a": (0, 0, 400, 100)})
    assert min(result["a"].rect.rotated(60).edges) >= -1e-4


def test_the_margin_spares_backgrounds_and_given_boxes():
    task = page({"bg": {"type": "background"}, "a": None, "logo": [0, 0, 50, 50]})
    result = solved(task, {"bg": (0, 0, 1000, 1000), "a": (0, 800, 300, 200)}, margin=40)
    assert [e.box for e in result.elements] == [(0, 0, 1000, 1000), (40, 760, 300, 200), (0, 0, 50, 50)]


def test_rounding_does_not_narrow_a_gap_that_the_draft_already_kept():
    drafts = {"a": (10.5, 10, 100.5, 100), "b": (131.2, 10, 100, 100)}
    result = solved(page(open_boxes("ab")), drafts, gap=20)
    assert result["b"].rect.x - result["a"].rect.right >= 20


def test_the_gap_parts_neighbours_but_not_layers():
    drafts = {"card": (100, 100, 400, 400), "label": (105, 105, 100, 50), "next": (505, 100, 300, 400)}
    result = solved(page(open_boxes(drafts)), drafts, gap=30.5)
    assert result["next"].rect.x - result["card"].rect.right >= 30.5 - 1e-4
    assert result["label"].box == drafts["label"]


def test_a_negative_distance_is_bad_input():
    with pytest.raises(InputError, match="gap"):
        Rules(page({}), gap=-1)


def test_parallel_writes_the_parent_and_so_moves_the_box_inside_it():
    task = page({"card": [0, 0, 400, 400], "a": {"parent": "card"}, "b": None}, "b parallel a")
    result = solved(task, {"b": (700, 700, 100, 100)})
    assert result["b"].parent == "card"
    assert Relation("card", "contains", "b") in extract(result)


def test_cousins_take_the_parents_that_hold_them():
    result = solved(page(open_boxes("ABab"), "A contains a", "B contains b", "A above B", "a not_parallel b"))
    assert (result["a"].parent, result["b"].parent) == ("A", "B")


def test_a_wish_gives_way_to_a_rule_and_leaves_no_mark():
    rules = Rules(page(open_boxes("ab"), "a above b"))
    draft = with_canvas(page({"a": [0, 0, 300, 300], "b": [0, 600, 300, 300]}))
    wishes = wishes_for([Relation("b", "above", "a")], rules, draft, cost=20)
    assert np.allclose(solve(rules, draft, wishes).layout, draft)


def test_a_cycle_is_named_in_the_words_that_were_used():
    task = page(open_boxes("abcd"), "a above b", "a left_of d", "c below b", "d above c", "c above a")
    assert texts(conflict(task)) == ["a above b", "c below b", "c above a"]


def test_the_short_way_round_a_cycle_is_the_one_named():
    names = "abcdefgh"
    task = page(open_boxes(names), *(f"{a} above {b}" for a, b in itertools.combinations(names, 2)), "a below h")
    assert texts(conflict(task)) == ["a above h", "a below h"]


def test_a_false_relation_between_fixed_boxes_is_a_conflict():
    causes = conflict(page({"a": {"box": [0, 500, 9, 9], "locked": True}, "b": [0, 100, 9, 9]}, "a above b"))
    assert [(cause.kind, cause.elements) for cause in causes] == [
        ("relation", ("a", "b")),
        ("lock", ("a",)),
        ("given", ("b",)),
    ]


@pytest.mark.parametrize(
    ("height", "distances", "culprit"),
    [
        (600, {"margin": 10, "gap": 10}, ["canvas"]),
        (480, {"margin": 30}, ["margin"]),
        (480, {"gap": 50}, ["canvas", "gap"]),
    ],
)
def test_sizes_that_do_not_fit_blame_only_the_distance_that_matters(height, distances, culprit):
    causes = conflict(page({name: [None, None, 100, height] for name in "abc"}, "a above b"), **distances)
    assert sorted(cause.kind for cause in causes) == sorted(["relation", "given", "given", *culprit])
    assert f"the height of a is given as {height}" in texts(causes)


def test_siblings_of_different_parents_clash():
    task = page({"A": None, "B": None, "a": {"parent": "A"}, "b": {"parent": "B"}, "c": None}, "a parallel b")
    assert set(texts(conflict(task))) == {"a parallel b", "the parent of a is A", "the parent of b is B"}


def test_apart_is_a_conflict_once_every_side_is_ruled_out():
    task = page(open_boxes("abc"), "a apart b", "a above c", "a align_center_x b", "a align_top b")
    assert texts(conflict(task)) == ["a apart b", "a align_center_x b", "a align_top b"]


def random_page(pick, count):
    def span():
        return sorted(pick.sample(range(0, 1001, 125), 2))

    spans = {f"e{i}": (span(), span()) for i in range(count)}
    return page({name: [x, y, right - x, bottom - y] for name, ((x, right), (y, bottom)) in spans.items()})


def half_opened(source, pick):
    return source.with_elements(
        e.replace(box=tuple(part if pick.random() < 0.25 else None for part in e.parts)) for e in source.elements
    )


@pytest.mark.parametrize("seed", range(60))
def test_any_set_that_some_layout_satisfies_is_solved(seed):
    pick = random.Random(seed)
    source = random_page(pick, pick.randint(2, 10))
    every = [
        Relation(a, kind, b) for a, b in itertools.permutations([*source.ids, "canvas"], 2) for kind in RELATION_KINDS
    ]
    true = sorted(set(every) - set(broken(source.replace(relations=tuple(every)))))
    task = half_opened(source, pick).replace(relations=tuple(pick.sample(true, int(len(true) * pick.random() ** 2))))
    drafts = {e.id: e.box for e in random_page(pick, len(source.elements)).elements}
    result = solved(task, drafts)
    assert result == solved(task, drafts)
    edges = result.edges()
    assert (edges > -1e-6).all() and (edges < 1 + 1e-6).all() and (edges[:, 2:] > edges[:, :2]).all()


@pytest.mark.parametrize("seed", range(60))
def test_a_conflict_clashes_alone_and_is_resolved_by_dropping_any_cause(seed):
    pick = random.Random(seed)
    source = half_opened(random_page(pick, 6), pick)
    kinds = [kind for kind in RELATION_KINDS if kind != "not_parallel"]
    stated = {Relation(a, pick.choice(kinds), b) for a, b in (pick.sample(source.ids, 2) for _ in range(30))}
    causes = conflict(source.replace(relations=tuple(sorted(stated))))

    def task(some):
        def box(element):
            names = [f"the {part} of {element.id} " for part in ("x", "y", "width", "height")]
            named = [any(c.text.startswith((name, f"the box of {element.id} ")) for c in some) for name in names]
            return [part if keep else None for part, keep in zip(element.parts, named, strict=True)]

        return page({e.id: box(e) for e in source.elements}, *(c.text for c in some if c.kind == "relation"))

    assert conflict(task(causes))
    # Without its canvas cause a page still has a canvas, so that one is dropped by making the canvas far larger.
    for dropped in causes:
        rest = task([cause for cause in causes if cause != dropped])
        if dropped.kind == "canvas":
            shifted = [
                [None if v is None else v + 2000 * (i < 2) for i, v in enumerate(e.parts)] for e in rest.elements
            ]
            rest = rest.with_elements(e.replace(box=tuple(b)) for e, b in zip(rest.elements, shifted, strict=True))
            rest = rest.replace(width=5000, height=5000)
        require_feasible(Rules(rest))


def test_highs_is_not_loaded_when_nothing_is_stated():
    program = """
import sys
from layloom.constraints import Rules, require_feasible
from layloom.document import page_from_dict
require_feasible(Rules(page_from_dict({"width": 9, "height": 9, "elements": [{"id": "a"}, {"parent": "a"}]})))
sys.exit("highspy" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
