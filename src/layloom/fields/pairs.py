"""Relations as the network sees them: a plane of pairs for each kind. The diagonal stands for the canvas."""

from collections.abc import Iterable, Sequence

import numpy as np

from layloom.document import CANVAS, Relation
from layloom.document.geometry import Floats
from layloom.fields.schema import Flags

DIRECTED = ("above", "left_of", "contains")
SHARED = (
    *("align_left", "align_top", "align_right", "align_bottom"),
    *("same_width", "same_height", "align_center_x", "align_center_y"),
)
PLANES = DIRECTED + SHARED
ABOVE, LEFT_OF, CONTAINS = range(3)
_TOLERANCE = 1e-3


def shared_measures(edges: Floats) -> Floats:
    """[..., 4] -> [..., 8]: what each of SHARED makes equal."""
    start, end = edges[..., :2], edges[..., 2:]
    return np.concatenate([edges, end - start, (start + end) / 2], axis=-1)


def true_planes(edges: Floats) -> Flags:
    """[pages, elements, 4] -> [pages, planes, elements, elements]"""
    measures = shared_measures(edges).transpose(0, 2, 1)
    a, b = measures[..., :, None], measures[..., None, :]
    planes = np.empty((len(edges), len(PLANES), edges.shape[1], edges.shape[1]), bool)
    planes[:, ABOVE] = a[:, 3] <= b[:, 1] + _TOLERANCE
    planes[:, LEFT_OF] = a[:, 2] <= b[:, 0] + _TOLERANCE
    planes[:, CONTAINS] = (a[:, :2] <= b[:, :2] + _TOLERANCE).all(1) & (a[:, 2:4] >= b[:, 2:4] - _TOLERANCE).all(1)
    planes[:, len(DIRECTED) :] = np.abs(a - b) <= _TOLERANCE
    diagonal = np.arange(edges.shape[1])
    planes[:, : len(DIRECTED), diagonal, diagonal] = False
    canvas = shared_measures(np.array([0.0, 0, 1, 1]))[:, None]
    planes[:, len(DIRECTED) :, diagonal, diagonal] = np.abs(measures - canvas) <= _TOLERANCE
    return planes


def stated_planes(ids: Sequence[str], relations: Iterable[Relation]) -> Flags:
    """[planes, elements, elements], with what the relations imply. Kinds that have no plane are left to the solver."""
    planes = np.zeros((len(PLANES), len(ids), len(ids)), bool)
    index = {name: i for i, name in enumerate(ids)}
    plane = {kind: i for i, kind in enumerate(PLANES)}
    for relation in relations:
        a, kind, b = relation.forward()
        if kind in SHARED:
            i, j = index[b if a == CANVAS else a], index[a if b == CANVAS else b]
            planes[plane[kind], i, j] = planes[plane[kind], j, i] = True
        elif kind in DIRECTED and CANVAS not in (a, b):
            planes[plane[kind], index[a], index[b]] = True
    if planes[: len(DIRECTED)].any():
        add_implied(planes)
    return planes


def add_implied(planes: Flags) -> None:
    """Complete the directed planes [..., planes, elements, elements], so that any wording of a graph looks alike."""
    same = np.eye(planes.shape[-1], dtype=bool)
    planes[..., CONTAINS, :, :] = _chains(planes[..., CONTAINS, :, :]) & ~same
    holds = (planes[..., CONTAINS, :, :] | same).astype(np.float32)
    for plane in (ABOVE, LEFT_OF):
        # What lies inside a box is on the same side of everything as that box.
        inherited = holds.swapaxes(-1, -2) @ planes[..., plane, :, :].astype(np.float32) @ holds
        planes[..., plane, :, :] = _chains(inherited > 0) & ~same


def _chains(links: Flags) -> Flags:
    """The transitive closure, by squaring."""
    while True:
        steps = links.astype(np.float32)
        longer = links | (steps @ steps > 0)
        if np.array_equal(longer, links):
            return links
        links = longer
