"""What each relation means, as inequalities between the edges of two boxes. Checking and solving both read this."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from layloom.document import CANVAS, Page, Relation
from layloom.document.geometry import Floats
from layloom.document.relations import RelationKind

Bools = NDArray[np.bool_]
Ints = NDArray[np.intp]

TOLERANCE = 1e-3  # Of the canvas side.
ROUNDOFF = 1e-9

# The lines and lengths of a box, as weights on its left, top, right and bottom edges.
LEFT, TOP, RIGHT, BOTTOM = np.eye(4)
CENTER_X, CENTER_Y = (LEFT + RIGHT) / 2, (TOP + BOTTOM) / 2
WIDTH, HEIGHT = RIGHT - LEFT, BOTTOM - TOP


class Way(NamedTuple):
    """One way for a relation to hold: no row of `weights @ [a's edges, b's edges]` is above zero."""

    weights: Floats  # [rows, 8]
    strict: bool = False  # A denial: the rows must be below zero by more than the tolerance.

    def swapped(self) -> Way:
        return Way(np.roll(self.weights, 4, axis=1), self.strict)

    def denials(self) -> tuple[Way, ...]:
        return tuple(Way(-row[None], strict=True) for row in self.weights)

    def excess(self, a: Floats, b: Floats) -> Floats:
        """The worst row, for boxes [..., 4] that broadcast against each other."""
        worst: Floats = (a @ self.weights[:, :4].T + b @ self.weights[:, 4:].T).max(axis=-1)
        return worst

    def holds(self, a: Floats, b: Floats, tolerance: float) -> Bools:
        worst = self.excess(a, b)
        met: Bools = worst < -tolerance - ROUNDOFF if self.strict else worst <= tolerance + ROUNDOFF
        return met


def _at_most(*pairs: tuple[Floats, Floats]) -> Way:
    return Way(np.array([[*of_a, *-of_b] for of_a, of_b in pairs]))


def _equal(line: Floats) -> Way:
    return _at_most((line, line), (-line, -line))


_ABOVE, _LEFT_OF = _at_most((BOTTOM, TOP)), _at_most((RIGHT, LEFT))
_CONTAINS = _at_most((LEFT, LEFT), (TOP, TOP), (-RIGHT, -RIGHT), (-BOTTOM, -BOTTOM))

SHARED: dict[RelationKind, Floats] = {
    "align_left": LEFT,
    "align_right": RIGHT,
    "align_top": TOP,
    "align_bottom": BOTTOM,
    "align_center_x": CENTER_X,
    "align_center_y": CENTER_Y,
    "same_width": WIDTH,
    "same_height": HEIGHT,
}

# A relation holds when each of its clauses holds in at least one of that clause's ways.
# `parallel` also needs a shared parent, and `not_parallel` holds whenever the parents differ.
CLAUSES: dict[RelationKind, list[tuple[Way, ...]]] = {
    "above": [(_ABOVE,)],
    "below": [(_ABOVE.swapped(),)],
    "left_of": [(_LEFT_OF,)],
    "right_of": [(_LEFT_OF.swapped(),)],
    "contains": [(_CONTAINS,)],
    "inside": [(_CONTAINS.swapped(),)],
    "apart": [(_ABOVE, _ABOVE.swapped(), _LEFT_OF, _LEFT_OF.swapped())],
    "parallel": [_CONTAINS.denials(), _CONTAINS.swapped().denials()],
    "not_above": [_ABOVE.denials()],
    "not_left_of": [_LEFT_OF.denials()],
    "not_contains": [_CONTAINS.denials()],
    "not_parallel": [(_CONTAINS, _CONTAINS.swapped())],
    **{kind: [(_equal(line),)] for kind, line in SHARED.items()},
}


def numbering(page: Page) -> dict[str, int]:
    """Each id's row in the arrays of this package. The canvas comes last."""
    return {name: index for index, name in enumerate([*page.ids, CANVAS])}


def with_canvas(page: Page) -> Floats:
    """[elements + 1, 4]: the page's edges, then the canvas's."""
    return np.vstack([page.edges(), [0, 0, 1, 1]])


def parent_rows(page: Page, index: Mapping[str, int]) -> Ints:
    """[elements + 1]: the row of each one's parent. That is the canvas where there is none, and -1 for the canvas."""
    return np.array([*(index[element.parent or CANVAS] for element in page.elements), -1])


def holds(kind: RelationKind, edges: Floats, parents: Ints, a: Ints, b: Ints, tolerance: float = TOLERANCE) -> Bools:
    """Whether the relation holds between rows `a` and `b`, which broadcast against each other."""
    of_a, of_b = edges[a], edges[b]
    met: Bools = np.all([np.any([way.holds(of_a, of_b, tolerance) for way in ways], 0) for ways in CLAUSES[kind]], 0)
    if kind == "parallel":
        met &= parents[a] == parents[b]
    elif kind == "not_parallel":
        met |= parents[a] != parents[b]
    return met


def broken(page: Page) -> list[Relation]:
    """The stated relations that do not hold to within 0.1% of the canvas side. Those on open boxes are skipped."""
    if not page.stated:
        return []
    index = numbering(page)
    edges, parents = with_canvas(page), parent_rows(page, index)
    placed = np.isfinite(edges.sum(axis=1))
    a, b = np.array([(index[relation.a], index[relation.b]) for relation in page.stated]).T
    kinds = np.array([relation.kind for relation in page.stated])
    failed = placed[a] & placed[b]
    for kind in {relation.kind for relation in page.stated}:
        these = kinds == kind
        failed[these] &= ~holds(kind, edges, parents, a[these], b[these])
    return [page.stated[position] for position in np.flatnonzero(failed)]
