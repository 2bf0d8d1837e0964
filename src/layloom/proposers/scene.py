"""From a task to the arrays that the sampler works on."""

import heapq
from collections.abc import Sequence

import numpy as np

from layloom.document import Element, Page
from layloom.document.page import OPEN_BOX
from layloom.fields import pairs
from layloom.fields.encoding import geometry, type_scale
from layloom.fields.order import Ints, likeness, precedes, write_ranks
from layloom.fields.schema import MASK, Flags, Schema, Tokens
from layloom.inference.costs import Scene
from layloom.proposers import Task
from layloom.proposers.layering import button_labels, layering

_LETTER_AREA = 0.6  # Square ems, with the leading.
_BUTTON_AREA = 0.05  # Of the canvas.
_SMALL_TYPE = 0.02  # Of the canvas.


class Staging:
    """What holds for all the drafts of a task, whichever types they choose."""

    def __init__(self, task: Task, schema: Schema) -> None:
        self.task, self.schema, page = task, schema, task.page
        self.shapes = geometry(page)
        self.relations = task.planes
        self.by_columns = page.effective_domain == "document"
        index = {name: i for i, name in enumerate(page.ids)}
        self.parents = np.array([index.get(element.parent or "", -1) for element in page.elements])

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
        tables = zip(*(layering(typed, self.task) for typed in pages), strict=True)
        may_hold, may_cross = (np.broadcast_to(table, like.shape) for table in tables)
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
            most_area=np.where(np.isin(page.ids, list(button_labels(page))), _BUTTON_AREA, np.inf),
            log_aspect=aspects,
        )

    def _peers(self) -> Flags:
        """Open siblings of any type. A graphic's list is its order of paint, so only words and buttons count."""
        page = self.task.page
        buttons = button_labels(page)
        layered = page.effective_domain not in ("ui", "document")
        counted = np.array(
            [
                e.type is not None and not e.is_placed and (e.is_text or e.id in buttons or not layered)
                for e in page.elements
            ]
        )
        peers: Flags = (self.parents[:, None] == self.parents) & counted[:, None] & counted
        return peers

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
