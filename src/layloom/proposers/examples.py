"""Drafts that follow a person's own designs. The model decides only what those have no counterpart for."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from layloom.document import UNSET, Element, Page
from layloom.document.geometry import Floats, iou
from layloom.document.kinds import TYPE_FIELDS, UI_FIELDS
from layloom.fields.encoding import geometry, type_scale
from layloom.proposers import Draft, Odds, Task
from layloom.proposers.flexdm import laid_out
from layloom.proposers.house import House, unadvised
from layloom.proposers.matching import Examples, Match

_SPREAD = 0.5  # The distance over which an example's say falls to a third.
_DISTANCE_COST = 0.15  # In units of a draft's score.
_FOLLOWING = 2.0  # The score that following gains over the model's own drafts, which are there as alternatives.
_SAME_SHAPE = 0.25  # Of canvases, as a log. Past it, an example's boxes are only a start.
_STYLE = (*TYPE_FIELDS, "color", "opacity", *UI_FIELDS)
_FOR_ONE_RESULT = 8


@dataclass(frozen=True)
class ExamplesProposer(House):
    examples: Examples

    def arrange(self, task: Task, count: int, rng: np.random.Generator) -> list[Draft]:
        unplaced = [i for i, element in enumerate(task.page.elements) if not element.is_placed]
        matches = self.examples.nearest(task.page, task.order)
        wanting = {*unplaced, *(i for i, element in enumerate(task.page.elements) if element.type is None)}
        matches = [match for match in matches if wanting & match.partners.keys()]
        if not matches:
            return self.base.arrange(task, count, rng)
        # Of the near examples, the best is the one whose boxes are most usual among them.
        boxes = np.array([_lent_boxes(match, len(task.page.elements)) for match in matches])
        says = _says(matches)
        usual = np.nan_to_num(iou(boxes[:, None], boxes))[..., sorted(wanting)].mean(-1) @ says
        scores = _FOLLOWING + usual + _DISTANCE_COST * _SPREAD * np.log(says / says[0] + 1e-300)
        best = np.argsort(-scores, kind="stable")[: (count + 1) // 2]
        drafts = [self._followed(task, matches[i], boxes[i], float(scores[i]), rng) for i in best]
        return drafts + (self.base.arrange(task, count - len(drafts), rng) if count > _FOR_ONE_RESULT else [])

    def odds(self, page: Page) -> Odds:
        """Each example votes with its value for the element's counterpart, and the nearest count most."""
        base = self.base.odds(page)
        matches = cache(lambda: self.examples.nearest(page, range(len(page.elements))))

        def of(index: int, name: str) -> tuple[Sequence[Any], Floats]:
            votes: dict[Any, float] = defaultdict(float)
            for match, say in zip(matches(), _says(matches()), strict=True):
                if index in match.partners and (value := _value(match, index, name, page)) not in (None, UNSET):
                    votes[value] += say + 1e-300
            return (list(votes), np.log(list(votes.values()))) if votes else base(index, name)

        return of

    def _followed(self, task: Task, match: Match, boxes: Floats, score: float, rng: np.random.Generator) -> Draft:
        page, elements = task.page, list(task.page.elements)
        lent = laid_out(page, np.nan_to_num(boxes)).elements
        for index, partner in match.partners.items():
            elements[index] = _typed(lent[index], match.example.elements[partner])
        draft = Draft(page.with_elements(elements), 0.0)
        if not all(element.is_placed and element.type is not None for element in elements):
            rest = replace(unadvised(task), page=draft.page)
            draft = max(self.base.arrange(rest, _FOR_ONE_RESULT // 2, rng), key=lambda own: own.score)
        moved = frozenset(elements[index].id for index in match.partners if not page.elements[index].is_placed)
        return Draft(draft.page, score, moved if match.stretch <= _SAME_SHAPE else frozenset())


def _says(matches: Sequence[Match]) -> Floats:
    """How much each example counts. They add up to 1."""
    weights = np.exp([(matches[0].distance - match.distance) / _SPREAD for match in matches])
    return weights / weights.sum() if matches else weights


def _lent_boxes(match: Match, count: int) -> Floats:
    """[elements, 4]: each one's counterpart, as shares of the canvas; NaN where it has none."""
    boxes = np.full((count, 4), np.nan)
    boxes[list(match.partners)] = geometry(match.example)[list(match.partners.values()), :4]
    return boxes


def _typed(element: Element, partner: Element) -> Element:
    """A new element takes its counterpart's type, and the fields that that has are opened."""
    if element.type is not None:
        return element
    opened = [name for name in ("text", *_STYLE) if getattr(partner, name) is not UNSET]
    return element.replace(type=partner.kind, **{name: None for name in opened if getattr(element, name) is UNSET})


def _value(match: Match, index: int, name: str, page: Page) -> Any:
    """As the model gives it."""
    partner = match.example.elements[match.partners[index]]
    if name == "length":
        return len(partner.text) if partner.text else None
    value = getattr(partner, name)
    if value is None or value is UNSET:
        return {"align": "left", "font_weight": 400, "opacity": 1}.get(name)
    if name == "font_size":
        return value * (type_scale(page) / type_scale(match.example))
    return partner.weight if name == "font_weight" else str(value) if name == "clickable" else value
