"""Which elements may lie on which."""

from typing import NamedTuple

import numpy as np

from layloom.document import Page, Relation
from layloom.document.geometry import Floats, area, intersection
from layloom.document.kinds import BACKGROUND_KINDS, CONTAINER_KINDS, PICTURE_KINDS
from layloom.document.relations import RelationKind
from layloom.fields.pairs import CONTAINS
from layloom.fields.schema import Flags
from layloom.proposers import Task

_HOLDERS = CONTAINER_KINDS | PICTURE_KINDS | BACKGROUND_KINDS | {"shape", "video"}
_SIDES: tuple[RelationKind, ...] = ("left_of", "above")
_TOUCHING, _MOSTLY = 0.01, 0.6  # Shares of the smaller box.
_HAIR = 0.001  # Of the canvas.
_LABEL_LENGTH = 20


def button_labels(page: Page) -> dict[str, str]:
    """Each shape that is said to hold one short text and nothing else, and that text: a button or a badge."""
    held: dict[str, set[str]] = {element.id: set() for element in page.elements if element.kind == "shape"}
    stated = ((a, b) for a, kind, b in map(Relation.forward, page.stated) if kind == "contains")
    for outer, inner in (*((e.parent, e.id) for e in page.elements), *stated) if held else ():
        if outer in held:
            held[outer].add(inner)
    short = {e.id for e in page.elements if e.is_text and e.text and len(e.text) <= _LABEL_LENGTH}
    return {shape: min(inner) for shape, inner in held.items() if len(inner) == 1 and inner <= short}


def cards(page: Page) -> set[str]:
    """The shapes that are the parent of a text."""
    parents = {element.parent for element in page.elements if element.is_text}
    return {element.id for element in page.elements if element.kind == "shape" and element.id in parents}


def layering(page: Page, task: Task) -> tuple[Flags, Flags]:
    """Two tables [elements, elements]: the second may lie wholly within the first; the two may overlap in any way.

    `page` has the types that the task left open.
    """
    kinds = np.array([element.kind for element in page.elements])
    is_text = np.array([element.is_text for element in page.elements])
    holder = np.array([element.kind in _HOLDERS and not element.keep_aspect for element in page.elements])
    backdrop = np.array([element.kind in BACKGROUND_KINDS for element in page.elements])
    may_hold = holder[:, None] & (kinds[:, None] != kinds)
    may_cross = backdrop[:, None] | backdrop
    if page.effective_domain == "document":
        may_hold = np.zeros_like(may_hold)
    elif page.effective_domain != "ui":
        # Artwork is layered freely, but text lies only on what is painted before it. New elements can trade places.
        new = np.array([element.type is None for element in task.page.elements])
        may_hold &= np.tri(len(kinds), k=-1, dtype=bool).T | (new[:, None] & new)
        # A logo or a diagram must be seen whole, and on a slide even a plain shape is content.
        free = ~is_text & [not e.keep_aspect for e in page.elements]
        if page.effective_domain == "graphic":
            may_cross |= free[:, None] & free & ((kinds == "shape")[:, None] | (kinds == "shape"))
    # What is said to hold things is a container. It neither crosses another branch nor lies in one, or takes one in.
    contains, apart = task.planes[CONTAINS], task.apart
    is_open = np.array([not element.is_placed for element in task.page.elements])
    is_parent, is_child = is_open & contains.any(1), is_open & contains.any(0)
    may_hold &= ~(is_parent[:, None] & (is_parent | is_child))
    may_cross &= ~(is_parent[:, None] & is_parent)
    return (may_hold & ~apart) | contains, may_cross & ~apart & ~contains & ~contains.T


class _Tangle(NamedTuple):
    edges: Floats
    inside: Floats  # [outer, inner]: the share of the second that is in the first.
    pairs: Flags  # Those that may not cross and can move, the larger first.
    may_hold: Flags

    @property
    def entering(self) -> Flags:
        return self.pairs & self.may_hold & (self.inside > _MOSTLY)

    def parting(self, least: float) -> Flags:
        return self.pairs & (self.inside > least) & ~self.entering


def _tangle(draft: Page, task: Task) -> _Tangle:
    may_hold, may_cross = layering(draft, task)
    decided = np.array([not element.is_placed for element in task.page.elements])
    edges = draft.edges()
    # A fixed rule has no area, yet words must not run across it.
    edges = edges + np.tile((edges[:, 2:] - edges[:, :2] < _HAIR) & ~decided[:, None], 2) * [0, 0, _HAIR, _HAIR]
    areas = np.maximum(area(edges), 1e-12)
    rank = np.argsort(np.argsort(-areas, kind="stable"))
    upright = np.array([not element.is_turned for element in draft.elements])
    pairs = (rank[:, None] < rank) & (decided[:, None] | decided) & upright[:, None] & upright & ~may_cross
    return _Tangle(edges, intersection(edges[:, None], edges) / areas, pairs, may_hold)


def collisions(page: Page, task: Task, least: float = _TOUCHING) -> list[tuple[str, str]]:
    """The siblings that overlap, by over `least` of the smaller, and may not. What they hold comes apart with them."""
    if len(page.elements) < 2:
        return []
    ids, holders = page.ids, task.planes[CONTAINS].T
    pairs = np.argwhere(_tangle(page, task).parting(least)).tolist()
    return [(ids[a], ids[b]) for a, b in pairs if (holders[a] == holders[b]).all()]


def untangling(draft: Page, task: Task) -> tuple[Relation, ...]:
    """For each collision that is left in a draft, the relation that would end it: go inside, or go to one side."""
    if len(draft.elements) < 2:
        return ()
    edges, inside, pairs, may_hold = tangle = _tangle(draft, task)
    entering, parting, ids = tangle.entering, tangle.parting(_TOUCHING), draft.ids
    # Items of a kind that push each other keep their places among the rest, and do not leap over them.
    kinds = np.array([element.kind for element in draft.elements])
    kin = kinds[:, None] == kinds
    parting |= pairs & kin & ~may_hold & np.isin(kinds, kinds[(parting & kin).any(1)]) & _near(edges)
    a, b = np.nonzero(parting)
    axes = (np.minimum(edges[a, 2:], edges[b, 2:]) - np.maximum(edges[a, :2], edges[b, :2])).argmin(1)
    # One order along each axis, so that no three are asked to go round in a circle.
    places = np.argsort(task.order)
    turns = np.array([np.lexsort((places, edges[:, axis] + edges[:, axis + 2])).argsort() for axis in (0, 1)])
    first, second = np.where(turns[axes, a] < turns[axes, b], (a, b), (b, a)).tolist()
    return (
        *(Relation(ids[i], "contains", ids[j]) for i, j in np.argwhere(entering & (inside < 1 - _TOUCHING)).tolist()),
        *(Relation(ids[i], _SIDES[axis], ids[j]) for i, axis, j in zip(first, axes.tolist(), second, strict=True)),
    )


def _near(edges: Floats) -> Flags:
    """Pairs that could come to meet. A page of hundreds has too many for all to be related."""
    apart = np.maximum(edges[:, None, :2] - edges[:, 2:], edges[:, :2] - edges[:, None, 2:]).max(-1)
    return apart < 1.5 / np.sqrt(len(edges))
