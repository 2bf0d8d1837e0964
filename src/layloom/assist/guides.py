"""Infer what a rough layout means to have equal: edges, centres, sizes and gaps.

Each box is taken to be the intended one plus Gaussian noise on its position and size. Every near equality is a
hypothesis, with odds that depend on how alike the two boxes are. The likeliest is accepted, which moves the boxes to
their best estimate and makes that estimate more certain; then the rest are judged again. So a column of five pulls
harder than a pair, and a guide that contradicts better ones is refused.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from layloom.constraints.meaning import Bools, Ints
from layloom.constraints.rows import Rows, at_most, join
from layloom.document.geometry import Floats

_REACH = 3.0  # Standard deviations, beyond which nothing is a hypothesis.
_MOST_BOXES = 300  # The work is cubic, so a larger page is read in bands of this many.

# What can be equal, as weights on the start and end of one box and of another, along one axis.
_MEASURES = np.array(
    [
        [1, 0, -1, 0],
        [0, 1, 0, -1],
        [0.5, 0.5, -0.5, -0.5],
        [-1, 1, 1, -1],
        [0, 1, -1, 0],
        [1, 0, 0, -1],
    ]
)
_SPREAD = np.sqrt([2, 4, 2.5, 2, 3, 3])  # Of each measure, for a noise of 1.
_START, _END, _CENTER, _SIZE = range(4)
_SORT = np.array([0, 0, 1, 2, 3, 3])
CLUES = "base canvas same_type same_span same_row same_breadth twin nested far crowd".split()
_ODDS = np.array(
    [
        [-4.2, 0.6, 0.7, 2.1, -0.2, 1.0, 0.2, -0.9, -0.4, 0.0],
        [-2.4, -0.2, -0.5, 2.3, -1.2, 0.2, 1.3, -0.4, 0.1, -0.3],
        [-6.5, 1.8, 1.2, 3.0, 0.9, 1.0, -0.1, -0.5, -0.5, 0.3],
        [-5.9, -0.8, 0.0, -1.7, 1.2, 0.7, 0.2, 0.0, -1.1, 0.3],
    ]
)
_GAP_ODDS = np.array([-2.2, 0.3, 0.4])


class Guides(NamedTuple):
    """Equalities between edges: each row, with a limit of zero, is meant to hold both ways."""

    rows: Rows  # Its `cost` is the log odds of each.
    layout: Floats  # The best estimate of the intended layout, in which they all hold.

    def wishes(self, cost: float) -> Rows:
        """A sure guide is worth `cost`, and a doubtful one half of that."""
        return self.rows._replace(cost=cost * np.minimum(0.5 + self.rows.cost / 6, 1)).both_ways()


def find_guides(layout: Floats, kinds: Sequence[str], given: Bools, noise: float, eagerness: float = 0.0) -> Guides:
    """`layout` and `given` are [elements + canvas, 4]. `eagerness` is added to the log odds of every hypothesis."""
    types = np.append(np.unique(kinds, return_inverse=True)[1], -1)
    estimate, accepted = layout.copy(), []
    by_height = np.argsort(layout[:-1, 1], kind="stable")
    for first in range(0, len(by_height), _MOST_BOXES):
        boxes = np.append(by_height[first : first + _MOST_BOXES], len(by_height))
        for axis in (0, 1):
            rows = hypotheses(layout[boxes], types[boxes], axis, noise)
            spans, free = layout[boxes, axis::2], ~given[boxes, axis::2]
            chosen, estimate[boxes, axis::2] = _accept(rows._replace(cost=rows.cost + eagerness), spans, free, noise)
            accepted.append(chosen._replace(edges=4 * boxes[chosen.edges // 2] + axis + 2 * (chosen.edges % 2)))
    return Guides(join(accepted), estimate)


def hypotheses(layout: Floats, types: Ints, axis: int, noise: float, debug=None) -> Rows:
    """Near equalities along one axis, where box `i` has edges `2 * i` and `2 * i + 1`. The cost is the prior."""
    spans, across = layout[:, axis::2], layout[:, 1 - axis :: 2]
    count = len(spans)
    off = _differences(spans) / (noise * _SPREAD)  # [boxes, boxes, measures]
    order = np.arange(count)
    a, b, measure = np.nonzero((np.abs(off) < _REACH) & (order[:, None] < order)[..., None])
    close = np.exp(-(off[..., :4] ** 2) / 4)
    close_across = np.exp(-((_differences(across)[..., :4] / (noise * _SPREAD[:4])) ** 2) / 4)
    same_type = types[:, None] == types
    twin = same_type * close[..., _SIZE] * close_across[..., _SIZE]
    apart = across[:, None, 0] - across[None, :, 1]
    apart = np.maximum(apart, apart.T)
    holds = ((layout[:, None, :2] < layout[:, :2] + 2 * noise) & (layout[:, None, 2:] > layout[:, 2:] - 3 * noise)).all(
        -1
    )
    canvas = b == count - 1
    clues = np.column_stack(
        [
            np.ones(len(a)),
            canvas,
            same_type[a, b],
            close[a, b, _START] * close[a, b, _SIZE],
            close_across[a, b, _START] * close_across[a, b, _SIZE],
            close_across[a, b, _SIZE],
            twin[a, b],
            (holds[a, b] | holds[b, a]) & ~canvas,
            np.sqrt(np.maximum(apart[a, b], 0)),
            np.full(len(a), np.log(count)),
        ]
    )
    edges = np.column_stack([2 * a, 2 * a + 1, 2 * b, 2 * b + 1])
    pairs = Rows(edges, _MEASURES[measure], np.zeros(len(a)), (clues * _ODDS[_SORT[measure]]).sum(axis=1))
    gaps, gap_clues = _even_gaps(spans, twin, close_across[..., :3].max(axis=-1), noise)
    if debug is not None:
        debug += [(pairs, clues, _SORT[measure]), (gaps, gap_clues, np.full(len(gap_clues), 4))]
    return join([pairs, gaps])


def _differences(spans: Floats) -> Floats:
    """[boxes, boxes, measures]"""
    return (spans @ _MEASURES[:, :2].T)[:, None] + (spans @ _MEASURES[:, 2:].T)[None]


def _even_gaps(spans: Floats, twin: Floats, in_line: Floats, noise: float):
    """For each box, that the gap to the like box before it equals the gap to the like box after it."""
    centres = spans.mean(axis=1)
    ahead = centres - centres[:, None]
    likeness = twin * in_line
    lengths = spans[:, 1] - spans[:, 0]
    distance = np.where((likeness > 0.1) & (ahead > np.maximum(0.6 * lengths, noise)), ahead, np.inf)
    middle = np.flatnonzero(np.isfinite(distance.min(axis=0)) & np.isfinite(distance.min(axis=1)))
    before, after = distance.argmin(axis=0)[middle], distance.argmin(axis=1)[middle]
    clues = np.column_stack([np.ones(len(middle)), likeness[before, middle], likeness[middle, after]])
    terms = [(2 * middle, 1), (2 * before + 1, -1), (2 * after, -1), (2 * middle + 1, 1)]
    return at_most(terms, 0, clues @ _GAP_ODDS), clues


def _accept(rows: Rows, spans: Floats, free: Bools, noise: float) -> tuple[Rows, Floats]:
    """Condition on one hypothesis after another, for as long as the best is likelier true than false.

    The state is each box's error in position and size, in units of the noise. An accepted hypothesis fixes one
    direction in that space, so what is left uncertain about another is its part outside the directions fixed so far.
    """
    boxes, is_end = np.divmod(rows.edges, 2)
    on_position, on_size = rows.weights * free[boxes, 0], rows.weights * is_end * free[boxes, 1]
    columns, weights = np.hstack([2 * boxes, 2 * boxes + 1]), np.hstack([on_position, on_size])
    variance = np.einsum("ri,rj,rij->r", weights, weights, columns[:, :, None] == columns[:, None])
    miss = rows.excess(spans) / noise
    prior = rows.cost - np.log(noise)
    directions, error = np.zeros((spans.size, spans.size)), np.zeros(spans.size)
    chosen, odds = [], []
    while len(miss):
        live = np.maximum(variance, 1e-9)
        scores = np.where(variance > 1e-9, prior - (miss * miss / live + np.log(live)) / 2, -1)
        best = scores.argmax()
        if scores[best] < 0:
            break
        direction = np.bincount(columns[best], weights[best], spans.size)
        known = directions[: len(chosen)]
        direction -= known @ direction @ known
        direction /= np.sqrt(variance[best])
        step = miss[best] / np.sqrt(variance[best])
        share = np.einsum("rt,rt->r", direction[columns], weights)
        error += step * direction
        miss, variance = miss - step * share, variance - share * share
        directions[len(chosen)] = direction
        chosen.append(best)
        odds.append(scores[best])
    accepted = rows.only(np.array(chosen, dtype=np.intp))._replace(cost=np.array(odds))
    return accepted, spans - noise * error.reshape(-1, 2).cumsum(axis=1)
