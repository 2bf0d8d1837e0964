import math

import numpy as np
import pytest

from layloom.document import page_from_dict
from layloom.evaluation import metrics
from layloom.evaluation.nearest import NearestLayout
from layloom.evaluation.tasks import TASKS, shuffled


def page(*boxes, kinds="aaaa"):
    elements = [{"type": kind, "box": box} for kind, box in zip(kinds, boxes, strict=False)]
    return page_from_dict({"width": 100, "height": 100, "elements": elements})


def test_iou_matches_boxes_of_one_type_in_any_order():
    left, right = [0, 0, 20, 20], [50, 50, 20, 20]
    assert metrics.matched_iou(page(right, [0, 0, 10, 20]), page(left, right)) == pytest.approx(0.75)
    assert metrics.matched_iou(page(right, left, kinds="ab"), page(left, right, kinds="ab")) == 0


def test_alignment_counts_shared_lines_and_not_the_canvas_edge():
    layout = page([10, 10, 20, 10], [10.1, 40, 50, 10], [0, 77, 7, 7])
    assert metrics.aligned(layout) == pytest.approx(2 / 3)
    assert metrics.alignment(layout) == pytest.approx(-100 * (2 * math.log(0.999) + math.log(0.9)) / 3)


def test_overlap_is_relative_to_each_box():
    assert metrics.overlap(page([0, 0, 40, 40], [0, 0, 20, 20])) == pytest.approx((0.25 + 1) / 2)


def test_a_question_gives_away_no_box_and_the_stated_share_of_relations(menus):
    rng = np.random.default_rng(0)
    source = shuffled(max(menus, key=lambda page: len(page.elements)), rng)
    asked = [TASKS[task].ask(source, rng) for task in ("layout", "some-relations", "all-relations")]
    assert [len(page.stated) for page in asked] == [0, 1, 10]
    assert all(element.box is None for page in asked for element in page.elements)


def test_the_nearest_layout_borrows_missing_boxes_from_the_next_nearest():
    near, far = page([1, 1, 5, 5], [2, 2, 5, 5]), page([3, 3, 5, 5], [4, 4, 5, 5], [6, 6, 5, 5], kinds="bcc")
    result = NearestLayout([far, near]).lay_out(page(None, None, None, kinds="aba"), np.random.default_rng(0))
    assert [element.box for element in result.elements] == [(1, 1, 5, 5), (3, 3, 5, 5), (2, 2, 5, 5)]
