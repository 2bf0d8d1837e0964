"""Where drafts come from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from layloom.document import Page, Relation
from layloom.document.geometry import Floats


@dataclass(frozen=True)
class Task:
    """A page whose open fields are `None`, and what is wished of the result beyond its stated relations."""

    page: Page
    order: Sequence[int]  # The elements' indices, in the order that like ones are to be read.
    keep: tuple[Relation, ...] = ()  # Inferred from the layout that the page had.
    aspects: Mapping[str, float] = field(default_factory=dict)  # Width over height, by id.


class Draft(NamedTuple):
    page: Page
    score: float  # Higher is better, in units of IoU.


# An element's index and a field's name -> the values that it could take, and their logits.
Odds = Callable[[int, str], tuple[Sequence[Any], Floats]]


class Proposer(Protocol):
    def arrange(self, task: Task, count: int, rng: np.random.Generator) -> list[Draft]:
        """Drafts with every type and box decided. Other fields stay open."""

    def odds(self, page: Page) -> Odds:
        """What is likely for the open attributes of a page that is laid out."""
