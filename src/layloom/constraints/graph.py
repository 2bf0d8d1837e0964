"""A layout's relations as a short list that a person can read and edit."""

from functools import cache

import numpy as np

from layloom.constraints.extraction import consistent, true_relations
from layloom.constraints.meaning import CLAUSES, SHARED, holds, numbering, parent_rows, with_canvas
from layloom.document import CANVAS, Page, Relation
from layloom.document.geometry import Floats, area
from layloom.document.relations import RelationKind

_ORDERS: tuple[RelationKind, ...] = ("contains", "above", "left_of")
_KINDS: tuple[RelationKind, ...] = (*_ORDERS, "parallel", *SHARED)  # In the order that they are printed.


def graph(page: Page, full: bool = False) -> list[Relation]:
    """The stated relations, then the true ones that neither those nor each other imply; with `full`, all true ones.

    A true relation that contradicts a stated one is left out, so the list can be passed back as it is.
    """
    index, edges = numbering(page), with_canvas(page)
    found = _canvas_alignments(page) + true_relations(page, (kind for kind in _KINDS if full or kind != "parallel"))
    said = {relation.forward() for relation in page.stated}
    said |= {Relation(b, kind, a) for a, kind, b in said if kind not in _ORDERS}
    found = [relation for relation in found if relation not in said]
    if not full:
        known = _Knowledge(len(index))
        for a, kind, b in map(Relation.forward, page.stated):
            if kind in SHARED or kind in _ORDERS:
                known.learn(index[a], kind, index[b])
        found = [r for r in _closest_first(found, index, edges) if known.learn(index[r.a], r.kind, index[r.b])]
    found.sort(key=lambda relation: (_KINDS.index(relation.kind), index[relation.a], index[relation.b]))
    return [*page.stated, *consistent(page, page.stated, found)]


def _canvas_alignments(page: Page) -> list[Relation]:
    index, edges = numbering(page), with_canvas(page)
    names, parents, boxes = list(index), parent_rows(page, index), np.arange(len(page.elements))
    return [
        Relation(names[box], kind, CANVAS)
        for kind in SHARED
        for box in boxes[holds(kind, edges, parents, boxes, np.array([index[CANVAS]]))]
    ]


def _closest_first(relations: list[Relation], index: dict[str, int], edges: Floats) -> list[Relation]:
    """Put each relation after those that would imply it: edges before centres, near before far, outer before inner."""
    boxes, areas = edges.round(9).tolist(), area(edges).tolist()
    stage = {kind: place for place, kind in enumerate([*SHARED, *_ORDERS])}

    def key(relation: Relation) -> tuple[float, ...]:
        a, b = index[relation.a], index[relation.b]
        across, down = boxes[b][0] - boxes[a][2], boxes[b][1] - boxes[a][3]
        if relation.kind == "contains":
            distance = areas[a] - areas[b]
        elif relation.kind in SHARED:
            distance = -1 if relation.b == CANVAS else abs(boxes[a][0] - boxes[b][0]) + abs(boxes[a][1] - boxes[b][1])
        else:
            distance = down if relation.kind == "above" else across
        return stage[relation.kind], round(distance, 6), -areas[a] - areas[b]

    return sorted(relations, key=key)


@cache
def _inequalities(kind: RelationKind) -> list[tuple[int, Floats, tuple[int, int] | None]]:
    """Each row's axis and weights along it, and if it only puts one edge before another, those two."""
    rows = [(axis := int(row[1::2].any()), row[axis::2]) for row in CLAUSES[kind][0][0].weights]
    return [
        (axis, weights, (int(weights.argmax()), int(weights.argmin())) if np.count_nonzero(weights) == 2 else None)
        for axis, weights in rows
    ]


class _Knowledge:
    """What the relations learnt so far imply about the edges of some boxes."""

    def __init__(self, count: int) -> None:
        # For each axis, where box `i` has edges `2 * i` and `2 * i + 1`.
        self.ahead = np.stack([np.eye(2 * count, dtype=bool)] * 2)  # [axis, x, y]: x is at or before y.
        self.ahead[:, np.arange(0, 2 * count, 2), np.arange(1, 2 * count, 2)] = True
        self.freedom = np.stack([np.eye(2 * count)] * 2)  # Projects onto the moves that keep every equality.

    def learn(self, a: int, kind: RelationKind, b: int) -> bool:
        """Take in a relation, and return whether it was news."""
        edges, news = (2 * a, 2 * a + 1, 2 * b, 2 * b + 1), False
        for number, (axis, weights, order) in enumerate(_inequalities(kind)):
            if kind in SHARED and not number:  # Its second row is the first, turned round.
                news |= self._equate(self.freedom[axis], np.array(edges), weights)
            if order:
                news |= self._order(self.ahead[axis], edges[order[0]], edges[order[1]])
        return news

    @staticmethod
    def _order(ahead: np.ndarray, first: int, second: int) -> bool:
        if ahead[first, second]:
            return False
        ahead[ahead[:, first].copy()] |= ahead[second]
        return True

    @staticmethod
    def _equate(freedom: Floats, edges: np.ndarray, weights: Floats) -> bool:
        move = weights @ freedom[edges]
        length = float(move[edges] @ weights)
        if length < 1e-7:
            return False
        moved = np.flatnonzero(np.abs(move) > 1e-12)
        freedom[np.ix_(moved, moved)] -= np.outer(move[moved], move[moved] / length)
        return True
