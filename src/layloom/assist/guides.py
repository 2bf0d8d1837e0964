"""Infer what a rough layout means to have equal: edges, centres, sizes and gaps.

Each box is taken to be the intended one plus Gaussian noise on its position and size. Every near equality is a
hypothesis, with odds that depend on how alike the two boxes are. The likeliest is accepted, which moves the boxes to
their best estimate and makes that estimate more certain; then the rest are judged again. So a column of five pulls
harder than a pair, and a guide that contradicts better ones is refused.
"""

from typing import NamedTuple

import numpy as np

from layloom.assist.clues import find_hypotheses
from layloom.constraints import Rules
from layloom.constraints.meaning import Bools, Ints
from layloom.constraints.rows import Rows, join
from layloom.document import Page
from layloom.document.geometry import Floats

_LIKELY, _SOLIDARITY = 2.0, 2.0  # The log odds of a likely pair, and the weight of their number.
_MOST_HYPOTHESES = 12_000
_SURE = 1e-9
_FEW = 64  # Up to so many, picking out the rows that matter costs more than working on them all.
_MOST_BOXES = 300  # The work is cubic, so a larger page is read in bands of this many.


class Guides(NamedTuple):
    """Equalities between edges, and the layout that they suggest."""

    rows: Rows  # Its `cost` is the log odds of each.
    layout: Floats  # The best estimate of the intended layout, in which they all hold.

    def wishes(self, cost: float) -> Rows:
        """A sure guide is worth `cost`, and a doubtful one half of that."""
        return self.rows._replace(cost=cost * np.minimum(0.5 + self.rows.cost / 6, 1)).both_ways()


def find_guides(layout: Floats, rules: Rules, noise: float, *, caution: float = 0, reach: float = np.inf) -> Guides:
    """`caution` is taken off the log odds of every hypothesis, and no edge's estimate moves further than `reach`."""
    types, domain = number_types(rules.page), rules.page.effective_domain
    intended, accepted = layout.copy(), []
    by_height = np.argsort(layout[:-1, 1], kind="stable")
    for first in range(0, len(by_height), _MOST_BOXES):
        boxes = np.append(by_height[first : first + _MOST_BOXES], len(by_height))
        for axis in (0, 1):
            rows = find_hypotheses(layout[boxes], types[boxes], domain, axis, noise).rows()
            rows.cost[:] -= caution
            estimate = _Estimate(layout[boxes, axis::2], ~rules.given[boxes, axis::2], noise)
            chosen = estimate.accept(rows, reach)
            estimate.round_to(rules.unit / rules.scale[axis])
            intended[boxes, axis::2] = estimate.spans()
            accepted.append(chosen._replace(edges=4 * boxes[chosen.edges // 2] + axis + 2 * (chosen.edges % 2)))
    return Guides(join(accepted), intended)


def number_types(page: Page) -> Ints:
    """[elements + canvas]: equal where the types are."""
    numbers: dict[str, int] = {}
    return np.array([*(numbers.setdefault(element.kind, len(numbers)) for element in page.elements), -1])


def _solidarity(miss: Floats, variance: Floats, prior: Floats) -> Floats:
    """Extra log odds for merging two groups, which grants every likely pair between them at once.

    Without it, a column that noise happens to split in two would stay as two columns.
    """
    live = variance > _SURE
    # Pairs across the same two groups have become one question, with the same miss and variance.
    _, question = np.unique((np.abs(miss[live]) + variance[live]).round(7), return_inverse=True)
    extra = np.zeros(len(miss))
    extra[live] = _SOLIDARITY * np.log(np.maximum(np.bincount(question, prior[live] > _LIKELY), 1))[question]
    return extra


class _Estimate:
    """Where the boxes are thought to be along one axis, and what is still unsure about that.

    The state is each box's error in position and size, in units of the noise. An equality fixes one direction in that
    space, so what is left uncertain about anything is its part outside the directions fixed so far.
    """

    def __init__(self, spans: Floats, free: Bools, noise: float) -> None:
        self._seen, self._free, self._noise = spans, free, noise
        self._error = np.zeros(spans.size)
        self._unsure = np.diag(free.ravel().astype(float))  # Projects onto the directions that are not fixed.

    def spans(self) -> Floats:
        return np.subtract(self._seen, self._noise * self._error.reshape(-1, 2).cumsum(axis=1))

    def accept(self, rows: Rows, reach: float) -> Rows:
        """Take one hypothesis after another, for as long as the best is likelier true than false."""
        boxes, is_end = np.divmod(rows.edges, 2)
        columns = np.hstack([2 * boxes, 2 * boxes + 1])
        weights = np.hstack([rows.weights, rows.weights * is_end]) * self._free.ravel()[columns]
        variance = np.einsum("ri,rj,rij->r", weights, weights, columns[:, :, None] == columns[:, None])
        miss, prior = rows.excess(self._seen) / self._noise, rows.cost - np.log(self._noise)
        if len(miss) > _MOST_HYPOTHESES:  # Among hundreds of like boxes, most pairs follow from a few likelier ones.
            likeliest = np.argsort(miss * miss / np.maximum(variance, _SURE) / 2 - prior, kind="stable")
            return self.accept(rows.only(likeliest[:_MOST_HYPOTHESES]), reach)
        chosen, odds, numbers = [], [], np.arange(len(miss))
        while remaining := np.count_nonzero(live := variance > _SURE):
            if len(live) - remaining > max(len(live) // 8, _FEW):  # Each guide settles many hypotheses.
                numbers, columns, weights = numbers[live], columns[live], weights[live]
                miss, variance, prior, live = miss[live], variance[live], prior[live], live[live]
            unsure = np.maximum(variance, _SURE)
            scores = np.where(live, prior - (miss * miss / unsure + np.log(unsure)) / 2, -1)
            if scores[best := scores.argmax()] < 0:
                scores += _solidarity(miss, variance, prior)
                if scores[best := scores.argmax()] < 0:
                    break
            spread = variance[best] ** 0.5
            direction, step = weights[best] @ self._unsure[columns[best]] / spread, miss[best] / spread
            if reach < np.inf and self._furthest(step * direction) > reach:
                variance[best] = 0
                continue
            self._fix(direction, step)
            share = np.einsum("rt,rt->r", direction.take(columns), weights)
            miss, variance = miss - step * share, variance - share * share
            chosen.append(numbers[best])
            odds.append(scores[best])
        return rows.only(np.array(chosen, dtype=np.intp))._replace(cost=np.array(odds))

    def round_to(self, unit: float) -> None:
        """Spend the freedom that is left on whole units, sizes first, so that equalities hold in tidy numbers."""
        seen = np.diff(self._seen, prepend=0).ravel()
        moved = np.flatnonzero(np.abs(self._error) > _SURE)
        for part in sorted(moved.tolist(), key=lambda part: part % 2 == 0):
            if self._unsure[part, part] > _SURE:
                value, spread = seen[part] - self._noise * self._error[part], self._unsure[part, part] ** 0.5
                self._fix(self._unsure[part] / spread, (value - round(value / unit) * unit) / self._noise / spread)

    def _fix(self, direction: Floats, step: float) -> None:
        self._error += step * direction
        touched = np.flatnonzero(np.abs(direction) > 1e-12) if len(direction) > _FEW else slice(None)
        self._unsure[touched] -= direction[touched, None] * direction

    def _furthest(self, change: Floats) -> float:
        return float(self._noise * np.abs((self._error + change).reshape(-1, 2).cumsum(axis=1)).max())
