"""Read the relations that a layout has."""

from collections.abc import Iterable, Sequence

import numpy as np

from layloom.constraints.conflict import require_feasible
from layloom.constraints.meaning import SHARED, TOLERANCE, Ints, holds, numbering, parent_rows, with_canvas
from layloom.constraints.rules import Rules
from layloom.document import CANVAS, ConflictError, Page, Relation
from layloom.document.geometry import Floats
from layloom.document.relations import RelationKind

_SYMMETRIC = {*SHARED, "apart", "parallel", "not_parallel"}
_MEASURED = {"align_center_x", "align_center_y", "same_width", "same_height"}  # The order of edges does not show these.


def extract(page: Page, kinds: Iterable[RelationKind] = ("above", "left_of", "contains")) -> list[Relation]:
    """The true relations of these kinds among the placed elements. One that reads the same both ways comes once.

    They can always be stated together. For that, a few are left out: those that are true only thanks to the tolerance
    or to a box with no area while contradicting others, and those that keep a parent from holding its child.
    """
    found = true_relations(page, kinds)
    return consistent(page, (), found) if any(relation.kind in _MEASURED for relation in found) else found


def true_relations(page: Page, kinds: Iterable[RelationKind]) -> list[Relation]:
    """As `extract`, but equal centres and sizes are not checked against the rest."""
    index = numbering(page)
    names, edges, parents = list(index), with_canvas(page), parent_rows(page, index)
    placed = np.flatnonzero(~np.isnan(edges[:-1]).any(axis=1))
    order = _edge_order(edges, placed, parents)
    a, b = placed[:, None], placed[None, :]
    found = []
    for kind in kinds:
        true = holds(kind, edges, parents, a, b) & (a < b if kind in _SYMMETRIC else a != b)
        if kind not in _MEASURED:
            true &= holds(kind, order, parents, a, b)
        found += [Relation(names[i], kind, names[j]) for i, j in placed[np.argwhere(true)].tolist()]
    return found


def consistent(page: Page, stated: Sequence[Relation], found: Sequence[Relation]) -> list[Relation]:
    """`found`, less one relation from each clash that it has with itself or with `stated` once the boxes are open."""
    blank = page.with_elements(element.replace(box=None) for element in page.elements)
    kept = {str(relation): relation for relation in found}
    while True:
        try:
            require_feasible(Rules(blank.replace(relations=(*stated, *kept.values()))))
        except ConflictError as conflict:
            blamed = [kept[cause.text] for cause in conflict.causes if cause.text in kept]
            if blamed:
                del kept[str(max(blamed, key=lambda relation: (relation.b == CANVAS, relation.kind in _MEASURED)))]
                continue
        return list(kept.values())


def _edge_order(edges: Floats, placed: Ints, parents: Ints) -> Floats:
    """The same arrangement with whole numbers for edges, where every box has an area and holds its children.

    Scaled to the canvas it is a valid layout, which proves that whatever is true of it can be stated together.
    """
    order = np.full_like(edges, np.nan)
    for axis in (0, 1):
        start, end = 2 * _ranks(edges[placed, axis::2]).T
        flat = start == end
        # Each line is opened into a strip, which a flat box fills and its neighbours only touch.
        order[placed, axis], order[placed, axis + 2] = start + ~flat, end + flat
    for child in placed[parents[placed] != len(edges) - 1]:
        holder = child
        while (holder := parents[holder]) != len(edges) - 1:
            order[holder, :2] = np.minimum(order[holder, :2], order[child, :2])
            order[holder, 2:] = np.maximum(order[holder, 2:], order[child, 2:])
    return order


def _ranks(values: Floats) -> Ints:
    """Number the values in rising order; those within the tolerance of a run's first value share its number."""
    firsts: list[float] = []
    for value in np.unique(values).tolist():
        if not firsts or value > firsts[-1] + TOLERANCE:
            firsts.append(value)
    return np.searchsorted(firsts, values, side="right")
