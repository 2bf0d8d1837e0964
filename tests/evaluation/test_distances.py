import numpy as np
import pytest
from scipy.linalg import sqrtm

from layloom.document import Relation, page_from_dict
from layloom.evaluation import metrics
from layloom.evaluation.distances import frechet, max_iou
from layloom.evaluation.relations import paired_matrices
from layloom.evaluation.variants import VARIANTS

TOP, LOW, SIDE = [10, 10, 20, 20], [10, 60, 20, 20], [60, 10, 20, 20]


def page(*boxes, kinds="aaaa"):
    elements = [{"type": kind, "box": box} for kind, box in zip(kinds, boxes, strict=False)]
    return page_from_dict({"width": 100, "height": 100, "elements": elements})


def test_max_iou_pairs_layouts_with_the_same_types_one_to_one_and_ignores_the_rest():
    results = [page(TOP, LOW, kinds="ab"), page(TOP), page(TOP), page(TOP, kinds="c")]
    real = [page(LOW), page(TOP), page(LOW, [10, 10, 10, 20], kinds="ba")]
    assert np.allclose(sorted(max_iou(results, real)), [(1, 0), (1, 1), (2, 0.75)])


def test_the_scrambled_max_iou_differs_only_where_the_groups_differ_in_size():
    two, three = [page(TOP), page(TOP)], [page(LOW), page(TOP), page(SIDE)]
    assert [sum(score for _, score in max_iou(two, three, bug)) for bug in (False, True)] == [1, 2]
    assert max_iou(three, three[::-1], True) == max_iou(three, three[::-1])


def test_padding_makes_the_canvas_edge_a_neighbour_and_containers_can_be_left_out():
    layout = page([0, 10, 50, 50], [20, 20, 20, 20], kinds=["card", "text"])
    assert metrics.alignment(layout, padded_to=20) == pytest.approx(metrics.alignment(layout) / 2)
    assert metrics.alignment(layout, padded_to=2) == metrics.alignment(layout)
    assert [VARIANTS[name].overlap(layout) for name in ("correct", "max-9", "max-20")] == pytest.approx([0.58, 58, 0])


def test_the_grid_rounds_corners_down_and_leaves_a_gridded_page_alone():
    once = VARIANTS["correct-127"].seen(page([10, 50, 40, 50]))
    assert once.elements[0].box == (12, 63, 51, 64) and VARIANTS["correct-127"].seen(once) == once


@pytest.mark.parametrize("seed", range(3))
def test_frechet_is_the_textbook_formula_and_copes_with_few_samples(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(50, 6)) @ rng.normal(size=(6, 6)), rng.normal(1, 2, size=(80, 6))
    first, second = np.cov(a.T), np.cov(b.T)
    textbook = np.square(a.mean(0) - b.mean(0)).sum() + np.trace(first + second - 2 * sqrtm(first @ second).real)
    assert frechet(a, b) == pytest.approx(textbook)
    assert frechet(a[:3], a[:3] + 1) == pytest.approx(6)


def test_like_elements_may_trade_places_unless_the_question_tells_them_apart():
    source, swapped, asked = page(TOP, LOW), page(LOW, TOP), page(None, None)
    found, true = paired_matrices(swapped, source, asked)
    assert true.tolist() == found.tolist() == [[1, 0], [0, 0], [0, 0], [1, 1]]
    found, true = paired_matrices(swapped, source, asked.replace(relations=(Relation("e0", "above", "e1"),)))
    assert (found != true).mean() == 2 / 8


def test_a_missing_or_extra_node_costs_its_relations():
    two, three = page(TOP, LOW), page(SIDE, TOP, LOW)
    for result, source in ((two, three), (three, two)):
        found, true = paired_matrices(result, source, page())
        assert (found != true).sum() == 7  # SIDE is above one, right of two, and a sibling of both, both ways.
