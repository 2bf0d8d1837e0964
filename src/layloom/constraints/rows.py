"""Linear inequalities over the edges of a page's boxes: the one form in which the solver hears anything."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from layloom.constraints.meaning import Bools, Ints
from layloom.document.geometry import Floats

HARD = np.inf
_TERMS = 4  # Enough for a shared centre, an even gap or a rotated corner.


class Rows(NamedTuple):
    """Each row asks that a weighted sum of edges be at most its limit. Box `i` has edges `4 * i` to `4 * i + 3`."""

    edges: Ints  # [rows, terms]
    weights: Floats  # [rows, terms]
    limit: Floats  # [rows]
    cost: Floats  # [rows]: the price of each unit over the limit, where moving one edge by a unit costs 1.

    def excess(self, layout: Floats) -> Floats:
        """How far each row is over its limit, for a layout [boxes, 4]."""
        over: Floats = np.einsum("rt,rt->r", layout.ravel()[self.edges], self.weights) - self.limit
        return over

    def only(self, which: Bools | Ints) -> Rows:
        return Rows(self.edges[which], self.weights[which], self.limit[which], self.cost[which])

    def both_ways(self) -> Rows:
        """These rows as equalities."""
        return join([self, Rows(self.edges, -self.weights, -self.limit, self.cost)])


NO_ROWS = Rows(np.empty((0, _TERMS), np.intp), np.empty((0, _TERMS)), np.empty(0), np.empty(0))


def join(parts: Iterable[Rows]) -> Rows:
    return Rows(*map(np.concatenate, zip(NO_ROWS, *parts, strict=True)))


def at_most(terms: Iterable[tuple[ArrayLike, ArrayLike]], limit: ArrayLike = 0, cost: ArrayLike = HARD) -> Rows:
    """Rows from up to four terms of (edge, weight). The first edge is an array, and the rest broadcast to it."""
    terms = list(terms)
    count = np.size(terms[0][0])
    rows = Rows(np.zeros((count, _TERMS), np.intp), np.zeros((count, _TERMS)), np.empty(count), np.empty(count))
    for position, (edge, weight) in enumerate(terms):
        rows.edges[:, position], rows.weights[:, position] = edge, weight
    rows.limit[:], rows.cost[:] = limit, cost
    return rows


def at_least_long(starts: Ints, length: ArrayLike, cost: ArrayLike = HARD) -> Rows:
    """Least widths and heights, for the left and top edges in `starts`."""
    return at_most([(starts, 1), (starts + 2, -1)], np.negative(length), cost)


def between(a: Ints, b: Ints, weights: Floats, limit: ArrayLike = 0, cost: ArrayLike = HARD) -> Rows:
    """A row for each pair of boxes, from eight weights on a's edges and b's."""
    terms = [(4 * (a if edge < 4 else b) + edge % 4, weight) for edge, weight in enumerate(weights.tolist()) if weight]
    return at_most(terms, limit, cost)


def start_edges(count: int) -> Ints:
    """[boxes, 2]: the number of each box's left and top edge."""
    return 4 * np.arange(count)[:, None] + np.arange(2)
