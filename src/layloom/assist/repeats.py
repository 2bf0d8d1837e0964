"""Runs of like items, such as the rows of a list or a bar of icons, which should be one size and evenly spaced.

Guides mend what is a step or two off. A model's rows can be further off than that and still plainly be a set.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from layloom.constraints import Rules
from layloom.constraints.rows import Rows, at_most, join
from layloom.document.geometry import Floats, area, intersection
from layloom.proposers.layering import cards

_SIZED_BY_CONTENT = frozenset({"text", "title", "list", "shape", "table", "figure"})
_SIZE_RATIO = 1.5  # Between two items of one run, along it.
_ABREAST = 0.75  # The least that they share across it.
_FLUSH = 0.02  # Of the canvas.
_UNEVEN = 0.6  # Two gaps that differ by less than this share of an item were meant to be equal.


def repeat_wishes(layout: Floats, rules: Rules, cost: float) -> Rows:
    kinds = defaultdict(list)
    carriers = cards(rules.page)
    for index, element in enumerate(rules.page.elements):
        if element.kind not in _SIZED_BY_CONTENT or element.id in carriers:
            kinds[element.kind].append(index)
    rows = []
    for kind, members in kinds.items():
        for axis in (0, 1) if len(members) > 1 and rules.decided[members].any() else ():
            for run in _runs(layout, members, axis, is_form=kind == "input" and axis == 1):
                start, end, across = 4 * run + axis, 4 * run + axis + 2, 4 * run + 1 - axis
                rows += [at_most([(side[1:], 1), (side[:-1], -1)], 0, cost) for side in (across, across + 2)]
                rows.append(at_most([(end[1:], 1), (start[1:], -1), (end[:-1], -1), (start[:-1], 1)], 0, cost))
                even = _evenly_meant(layout, run, axis) | (kind == "shape")
                terms = [(start[2:], 1), (end[1:-1], -1), (start[1:-1], -1), (end[:-2], 1)]
                rows.append(at_most(terms, 0, cost).only(even))
    return join(rows).both_ways()


def _runs(layout: Floats, members: Sequence[int], axis: int, *, is_form: bool) -> Iterator[np.ndarray]:
    """Members that follow one another along the axis, at about one size."""
    boxes = layout.tolist()
    runs: list[list[int]] = []
    for index in sorted(members, key=lambda member: boxes[member][axis]):
        run = next((run for run in runs if _follows(boxes[run[-1]], boxes[index], axis, is_form)), None)
        if run is None:
            runs.append([index])
        else:
            run.append(index)
    return (np.array(run) for run in runs if len(run) > 1)


def _follows(a: list[float], b: list[float], axis: int, is_form: bool) -> bool:
    low, high = 1 - axis, 3 - axis
    shorter, longer = sorted((a[axis + 2] - a[axis], b[axis + 2] - b[axis]))
    breadth = max(a[high], b[high]) - min(a[low], b[low])
    # A short field is meant if it shares a side with the one above. Otherwise the form is just ragged.
    if is_form and min(abs(a[low] - b[low]), abs(a[high] - b[high])) > _FLUSH:
        breadth = min(a[high] - a[low], b[high] - b[low])
    return (
        min(a[high], b[high]) - max(a[low], b[low]) > _ABREAST * breadth
        and longer < _SIZE_RATIO * shorter
        and b[axis] > a[axis + 2] - shorter / (2 if is_form else 4)  # Fields that collide will be parted.
    )


def _evenly_meant(layout: Floats, run: np.ndarray, axis: int) -> np.ndarray:
    """[items - 2]: whether the gaps on both sides of an item are alike, and alike in being empty or not."""
    gaps = layout[run[1:]].copy()
    gaps[:, axis], gaps[:, axis + 2] = layout[run[:-1], axis + 2], layout[run[1:], axis]
    holds = (intersection(gaps[:, None], layout[:-1]) > area(layout[:-1]) / 2).sum(1)
    lengths, item = gaps[:, axis + 2] - gaps[:, axis], np.diff(layout[run, axis::2]).mean()
    return np.array([abs(a - b) < _UNEVEN * item for a, b in pairwise(lengths)], bool) & (np.diff(holds) == 0)
