"""Where drafts come from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from layloom.document import Assets, Page, Relation
from layloom.document.geometry import Floats
from layloom.fields.pairs import stated_planes
from layloom.fields.schema import Flags


@dataclass(frozen=True)
class Task:
    """A page whose open fields are `None`, and what is wished of the result beyond its stated relations."""

    page: Page
    order: Sequence[int]  # The elements' indices, in the order that like ones are to be read.
    keep: tuple[Relation, ...] = ()  # Inferred from the layout that the page had.
    aspects: Mapping[str, float] = field(default_factory=dict)  # Width over height, by id.
    assets: Assets = field(default_factory=Assets)
    tones: Mapping[str, str] = field(default_factory=dict)  # By id, a colour whose lightness a new one keeps.

    @cached_property
    def planes(self) -> Flags:
        """The stated and kept relations and the parents, as the network sees them."""
        parents = [Relation(element.parent, "contains", element.id) for element in self.page.elements if element.parent]
        return stated_planes(self.page.ids, [*self.page.stated, *parents, *self.keep])

    @cached_property
    def apart(self) -> Flags:
        """[elements, elements]"""
        index = {name: i for i, name in enumerate(self.page.ids)}
        apart = np.zeros((len(index), len(index)), bool)
        for a, kind, b in (*self.page.stated, *self.keep):
            if kind == "apart" and a in index and b in index:
                apart[index[a], index[b]] = apart[index[b], index[a]] = True
        return apart

    def keeping(self, more: Iterable[Relation]) -> Self:
        added = tuple(more)
        return replace(self, keep=self.keep + added) if added else self


class Draft(NamedTuple):
    page: Page
    score: float  # Higher is better, in units of IoU.
    sure: frozenset[str] = frozenset()  # The ids of boxes that follow a house style, and are not to be improved on.


# An element's index and a field's name -> the values that it could take, and their logits.
Odds = Callable[[int, str], tuple[Sequence[Any], Floats]]


class Proposer(Protocol):
    def arrange(self, task: Task, count: int, rng: np.random.Generator) -> list[Draft]:
        """Drafts with every type and box decided. Other fields stay open."""

    def odds(self, page: Page) -> Odds:
        """What is likely for the open attributes of a page that is laid out."""
