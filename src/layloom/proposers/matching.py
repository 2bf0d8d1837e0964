"""Finding the designs that are most like a page, and which of their elements stands for which of its own."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from layloom.document import Element, Page
from layloom.document.geometry import Floats
from layloom.document.kinds import BACKGROUND_KINDS, PICTURE_KINDS
from layloom.fields.encoding import type_scale, wording

_SHORTLIST = 48  # Of the nearest by their types, which are then compared element by element.
_PAIRS = 200_000  # Of elements that one search compares: very large pages get a shorter list.
# Costs. Those of a pair's differences add up to less than that of having no partner.
_UNMATCHED, _SPARE, _UNTYPED = 3.0, 0.5, 2.5
_LABELS = np.array([0.8, 0.25, 0.3, 0.15, 0.15, 0.15, 0.3, 0.3])  # In the order of `_Traits.labels`.
_NUMBERS = np.array([0.2, 0.8, 0.3, 1.5, 1.5, 1.5, 1.5])  # For each unit, in the order of `_Traits.numbers`.
_SHAPE, _DOMAIN = 3.0, 1.0


class Match(NamedTuple):
    example: Page
    partners: dict[int, int]  # The example's element for each of the page's that has one.
    distance: float
    stretch: float  # The log of the ratio between the canvases' shapes.


class _Traits(NamedTuple):
    families: np.ndarray  # [elements]: only members of one can stand for each other; "" where the type is open.
    labels: Floats  # [elements, labels]: hashes; NaN where unknown.
    numbers: Floats  # [elements, numbers]; NaN where unknown.


class Examples:
    def __init__(self, pages: Sequence[Page]) -> None:
        self.pages = pages
        self._traits = [_traits(page, range(len(page.elements))) for page in pages]
        self._families = sorted({family for traits in self._traits for family in traits.families})
        self._counts = np.array([self._count(traits) for traits in self._traits])
        self._shapes = np.log([page.width / page.height for page in pages])
        self._domains = np.array([page.effective_domain for page in pages])

    def nearest(self, page: Page, order: Sequence[int]) -> list[Match]:
        """Those that have a partner for any element, nearest first. `order` is that in which the page is read."""
        traits = _traits(page, order)
        stretch = abs(self._shapes - np.log(page.width / page.height))
        canvas = _SHAPE * stretch + _DOMAIN * (self._domains != page.effective_domain)
        sizes, count = self._counts.sum(1), len(page.elements)
        shared = np.minimum(self._counts, self._count(traits)).sum(1)
        shared = np.minimum(shared + (traits.families == "").sum(), sizes)
        rough = canvas + _UNMATCHED * (count - shared) + _SPARE * (sizes - shared)
        matches = []
        for index in np.argsort(rough, kind="stable")[: min(_SHORTLIST, 1 + _PAIRS // max(count, 1) ** 2)]:
            costs = _costs(traits, self._traits[index])
            if partners := _paired(costs):
                distance = rough[index] + sum(costs[pair] for pair in partners.items())
                matches.append(Match(self.pages[index], partners, float(distance), float(stretch[index])))
        return sorted(matches, key=lambda match: match.distance)

    def _count(self, traits: _Traits) -> list[int]:
        counts = Counter(traits.families.tolist())
        return [counts[family] for family in self._families]


def _family(element: Element) -> str:
    if element.type is None:
        return "text" if element.text else "image" if element.image else ""
    if element.kind in BACKGROUND_KINDS:
        return "background"
    return "text" if element.is_text else "image" if element.kind in PICTURE_KINDS else element.kind


def _traits(page: Page, order: Sequence[int]) -> _Traits:
    kinds = [element.kind for element in page.elements]
    totals, seen = Counter(kinds), Counter[str]()
    labels, numbers = np.zeros((len(kinds), len(_LABELS))), np.zeros((len(kinds), len(_NUMBERS)))
    for i in order:
        e, kind = page.elements[i], kinds[i]
        said = (e.type and kind, e.id, e.text and wording(e.text), e.text, e.font, e.color, e.icon, e.image)
        labels[i] = [hash(value) % 2**48 if value else np.nan for value in said]
        sizes = np.log([len(e.text or "") or np.nan, (e.font_size or np.nan) / type_scale(page)])
        box = np.array(e.parts, float) / ([page.width, page.height] * 2)
        numbers[i] = *sizes, (seen[kind] + 0.5) / totals[kind], *box
        seen[kind] += 1
    return _Traits(np.array([_family(element) for element in page.elements], str), labels, numbers)


def _costs(own: _Traits, other: _Traits) -> Floats:
    """[own elements, the other's]. What either does not know costs nothing."""
    costs = (abs(own.labels[:, None] - other.labels) > 0) @ _LABELS
    costs += np.nan_to_num(abs(own.numbers[:, None] - other.numbers)) @ _NUMBERS
    costs = np.where(own.families[:, None] == other.families, _UNTYPED * np.tanh(costs / _UNTYPED), np.inf)
    # A new element takes what is left over. Only the first can be a background, which would hide those before it.
    untyped = own.families == ""
    costs[untyped] = _UNTYPED
    costs[np.ix_(untyped & (np.arange(len(untyped)) > 0), other.families == "background")] = np.inf
    return costs


def _paired(costs: Floats) -> dict[int, int]:
    """One to one, the cheapest first."""
    partners: dict[int, int] = {}
    taken = set()
    for place in np.argsort(costs, axis=None, kind="stable")[: np.isfinite(costs).sum()].tolist():
        row, column = divmod(place, costs.shape[1])
        if row not in partners and column not in taken:
            partners[row] = column
            taken.add(column)
            if len(partners) == min(costs.shape):
                break
    return partners
