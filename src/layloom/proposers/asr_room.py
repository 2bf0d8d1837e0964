"""The room that given values and relations leave to every edge.

Most relations say that one edge is at or before another. Along each axis this keeps the least distance from every
edge to every other. That shows a clash at once, and a box placed within its ranges leaves room for all the rest.
"""

from collections.abc import Iterable

import numpy as np

from layloom.constraints.meaning import CLAUSES, TOLERANCE
from layloom.document import Relation
from layloom.document.geometry import Floats
from layloom.document.relations import RelationKind
from layloom.fields.schema import Flags
from layloom.inference.asr import BINS

_LEAST_SIZE = 1 / BINS
_CLEARLY = 4 * TOLERANCE  # By how much a denial holds.

# An axis; then two edges of the pair, from 0 to 3 for the first box's near and far and the second's; and their gap.
_Order = tuple[int, int, int, float]


def _orders(kind: RelationKind) -> list[_Order]:
    """Nothing for a relation that offers a choice, or that is about centres or sizes. Those are the solver's."""
    (way, *choices), *clauses = CLAUSES[kind]
    if choices or clauses or (np.count_nonzero(way.weights, axis=1) != 2).any():
        return []
    return [
        (int(row.argmax() % 2), int(row.argmax() // 2), int(row.argmin() // 2), _CLEARLY * way.strict)
        for row in way.weights
    ]


_ORDERS = {kind: _orders(kind) for kind in CLAUSES}


class Room:
    """Box `i` has the edges `2 * i` and `2 * i + 1`, and the canvas is the last box."""

    def __init__(self, shapes: Floats) -> None:
        """shapes [boxes, 6]: edges, width and height; NaN where open."""
        self.canvas = len(shapes)
        self._least = np.full((2, 2 * self.canvas + 2, 2 * self.canvas + 2), -np.inf)
        self._outside = np.zeros((self.canvas + 1, self.canvas + 1), bool)  # The first must not contain the second.
        for axis, least in enumerate(self._least):
            start, size = np.vstack([shapes, [0, 0, 1, 1, 1, 1]])[:, [axis, axis + 4]].T
            shortest = np.where(np.isnan(size), _LEAST_SIZE, size)
            spare = 1 - shortest
            first, last = np.where(np.isnan(start), [np.minimum(spare, 0), np.maximum(spare, 0)], start)
            end = np.where(np.isnan(size), np.maximum(1, last + shortest), last + shortest)
            low, high = np.ravel([first, first + shortest], "F"), np.ravel([last, end], "F")
            least[:] = low - high[:, None]
            near = 2 * np.arange(len(start))
            least[near, near + 1], least[near + 1, near] = shortest, np.where(np.isnan(size), first - end, -size)
            np.fill_diagonal(least, 0)

    def state(self, ids: Iterable[str], relations: Iterable[Relation]) -> None:
        """Admit each in turn. `ids` ends with the canvas's."""
        index = {name: i for i, name in enumerate(ids)}
        ordered = sorted(map(Relation.forward, relations), key=lambda relation: not _ORDERS[relation.kind])
        for a, kind, b in ordered:
            if kind in ("apart", "parallel"):
                self.admit(index[a], "not_contains", index[b])
                self.admit(index[b], "not_contains", index[a])
            else:
                self.admit(index[a], kind, index[b])

    def admit(self, a: int, kind: RelationKind, b: int) -> bool:
        """Take the relation in, unless it clashes with what is there."""
        if kind == "not_contains":
            self._outside[a, b] = not all(self._holds(order, a, b) for order in _ORDERS["contains"])
            return bool(self._outside[a, b])
        news = [order for order in _ORDERS[kind] if not self._holds(order, a, b)]
        before = self._least.copy() if len(news) > 1 or (news and kind == "contains") else None
        admitted = all(self._order(axis, *_edges(a, b, first, second), gap) for axis, first, second, gap in news)
        if admitted and news and kind == "contains":
            admitted = not (self._containing() & self._outside).any()
        if not admitted and before is not None:
            self._least = before
        return admitted

    def place(self, box: int, edges: Iterable[float]) -> None:
        for edge, value in enumerate(edges):
            origin, own = 2 * self.canvas, 2 * box + edge // 2
            self._order(edge % 2, origin, own, value)
            self._order(edge % 2, own, origin, -value)

    def ranges(self, box: int) -> Floats:
        """[6, 2]: the least and the most of the box's edges, width and height."""
        origin, near, far = 2 * self.canvas, 2 * box, 2 * box + 1
        first, second = [origin, origin, near], [near, far, far]
        return np.stack([self._least[:, first, second].T, -self._least[:, second, first].T], -1).reshape(6, 2)

    def _holds(self, order: _Order, a: int, b: int) -> bool:
        axis, first, second, gap = order
        return bool(self._least[axis, *_edges(a, b, first, second)] >= gap - 1e-9)

    def _order(self, axis: int, first: int, second: int, gap: float) -> bool:
        least = self._least[axis]
        most = -least[second, first]
        if gap > most + TOLERANCE:
            return False
        np.maximum(least, least[:, first, None] + min(gap, most) + least[second], out=least)
        return True

    def _containing(self) -> Flags:
        near, far = self._least[:, ::2, ::2], self._least[:, 1::2, 1::2]
        return ((near >= -1e-9) & (far.swapaxes(1, 2) >= -1e-9)).all(0)


def _edges(a: int, b: int, first: int, second: int) -> tuple[int, int]:
    edges = (2 * a, 2 * a + 1, 2 * b, 2 * b + 1)
    return edges[first], edges[second]
