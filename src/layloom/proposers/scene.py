"""From a task to the arrays that the sampler works on."""

import heapq
from collections.abc import Sequence

import numpy as np

from layloom.document import Element, Page, Relation
from layloom.document.kinds import BACKGROUND_KINDS, CONTAINER_KINDS, PICTURE_KINDS
from layloom.document.page import OPEN_BOX
from layloom.fields import pairs
from layloom.fields.encoding import geometry, type_scale
from layloom.fields.order import Ints, likeness, precedes, write_ranks
from layloom.fields.schema import MASK, Flags, Schema, Tokens
from layloom.inference.costs import Scene
from layloom.proposers import Task

_HOLDERS = CONTAINER_KINDS | PICTURE_KINDS | BACKGROUND_KINDS | {"shape", "video"}
_LETTER_AREA = 0.6  # Square ems, with the leading.
_SMALL_TYPE = 0.016  # Of the canvas.


def page_planes(page: Page, keep: Sequence[Relation] = ()) -> Flags:
    parents = [Relation(element.parent, "contains", element.id) for element in page.elements if element.parent]
    return pairs.stated_planes(page.ids, [*page.stated, *parents, *keep])


class Staging:
    """What holds for all the drafts of a task, whichever types they choose."""

    def __init__(self, task: Task, schema: Schema) -> None:
        self.task, self.schema, page = task, schema, task.page
        self.shapes = geometry(page)
        self.relations = page_planes(page, task.keep)
        self.by_columns = page.effective_domain == "document"
        index = {name: i for i, name in enumerate(page.ids)}
        self.parents = np.array([index.get(element.parent or "", -1) for element in page.elements])
        self.apart = np.zeros((len(index), len(index)), bool)
        for a, kind, b in (*page.stated, *task.keep):
            if kind == "apart" and a in index and b in index:
                self.apart[index[a], index[b]] = self.apart[index[b], index[a]] = True

    def number(self, tokens: Tokens) -> tuple[Flags, Ints]:
        """Write reading order into `tokens` [drafts, elements, columns]. Returns who is like whom, and the order."""
        like = likeness(self.schema, tokens, self.parents)
        places = self._places(np.logical_and.reduce(like))
        ranked = (tokens[..., self.schema.column["type"]] != MASK) | [
            e.type is not None for e in self.task.page.elements
        ]
        # Placed boxes that are not listed in the order they are read in say nothing of where the open ones go.
        fixed = np.array([element.is_placed for element in self.task.page.elements])
        reads_first = precedes(self.shapes[:, None, :4], self.shapes[:, :4], self.by_columns)
        muddled = (like & fixed & fixed[:, None] & reads_first & (places[:, None] > places)).sum(-1) > 0
        ranked &= ~(fixed & (like & muddled[:, None]).any(-1))
        write_ranks(self.schema, tokens, like, places, ranked)
        return like & ranked[:, None] & ranked[:, :, None], places

    def scene(self, tokens: Tokens, pages: Sequence[Page]) -> Scene:
        """`pages` has each draft's types, or is one page where they all have the same."""
        page = self.task.page
        like, places = self.number(tokens)
        may_hold, may_cross = (
            np.broadcast_to(table, like.shape) for table in zip(*map(self._layering, pages), strict=True)
        )
        tied = {name for relation in (*page.stated, *self.task.keep) for name in (relation.a, relation.b)}
        tied |= {element.parent for element in page.elements if element.parent} | self.task.aspects.keys()
        movable = np.array([element.parts == OPEN_BOX and element.id not in tied for element in page.elements])
        least_area = np.array([_text_area(element, page) for element in page.elements])
        aspects = np.log([self.task.aspects.get(name, np.nan) * page.height / page.width for name in page.ids])
        return Scene(
            shapes=self.shapes,
            relations=self.relations,
            like=like,
            peers=self._peers(),
            places=places,
            by_columns=self.by_columns,
            may_hold=may_hold,
            may_cross=may_cross,
            movable=movable,
            least_area=least_area,
            log_aspect=aspects,
        )

    def _peers(self) -> Flags:
        """Open siblings of any type. In a graphic the list gives the order of paint, so only its words count."""
        page = self.task.page
        layered = page.effective_domain not in ("ui", "document")
        counted = np.array(
            [e.type is not None and not e.is_placed and (e.is_text or not layered) for e in page.elements]
        )
        peers: Flags = (self.parents[:, None] == self.parents) & counted[:, None] & counted
        return peers

    def _layering(self, page: Page) -> tuple[Flags, Flags]:
        kinds = np.array([element.kind for element in page.elements])
        is_text = np.array([element.is_text for element in page.elements])
        holder = np.array([element.kind in _HOLDERS for element in page.elements])
        backdrop = np.array([element.kind in BACKGROUND_KINDS for element in page.elements])
        may_hold = holder[:, None] & (kinds[:, None] != kinds)
        may_cross = backdrop[:, None] | backdrop
        if page.effective_domain == "document":
            may_hold = np.zeros_like(may_hold)
        elif page.effective_domain != "ui":
            # Artwork is layered freely, but text lies only on what is painted before it.
            may_hold &= np.tri(len(kinds), k=-1, dtype=bool).T | [
                element.type is None for element in self.task.page.elements
            ]
            may_cross |= ~is_text[:, None] & ~is_text & ((kinds == "shape")[:, None] | (kinds == "shape"))
        contains = self.relations[pairs.CONTAINS]
        return (may_hold & ~self.apart) | contains, may_cross & ~self.apart & ~contains & ~contains.T

    def _places(self, like: Flags) -> Ints:
        """The task's order, changed as little as the relations between like elements demand."""
        wished = np.argsort(self.task.order)
        above, left_of = self.relations[pairs.ABOVE], self.relations[pairs.LEFT_OF]
        first, second = (left_of, above) if self.by_columns else (above, left_of)
        leads = like & (first | (second & ~first.T))
        if not (leads & (wished[:, None] > wished)).any():
            return wished
        waits_for = leads.sum(0)
        places = np.full(len(wished), -1)
        ready = sorted((wished[i], i) for i in np.flatnonzero(waits_for == 0))
        for place in range(len(places)):
            # Rows and columns can lead in a circle; then whoever waits for the fewest goes.
            i = heapq.heappop(ready)[1] if ready else np.where(places < 0, waits_for, len(places)).argmin()
            places[i] = place
            waits_for -= leads[i]
            for follower in np.flatnonzero(leads[i] & (waits_for == 0) & (places < 0)):
                heapq.heappush(ready, (wished[follower], follower))
        return places


def _text_area(element: Element, page: Page) -> float:
    size = element.font_size or _SMALL_TYPE * type_scale(page)
    return len(element.text or "") * _LETTER_AREA * size**2 / page.canvas.area
