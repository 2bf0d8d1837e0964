"""The baseline to beat: copy the training layout whose types are most like the request's."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from layloom.document import Element, Page
from layloom.evaluation.metrics import best_matches

_SHORTLIST = 64  # Of the nearest by type, which are then compared by box.


class NearestLayout:
    def __init__(self, training: Sequence[Page]) -> None:
        self._pages = training
        self._kinds = sorted({element.kind for page in training for element in page.elements})
        self._counts = np.array([self._count(page) for page in training])
        self._totals = self._counts.sum(1)
        self._aspects = np.log([page.width / page.height for page in training])

    def lay_out(self, page: Page, rng: np.random.Generator) -> Page:
        """Given values are kept and relations ignored. What the nearest layout has no box for comes from the next."""
        given = page.with_elements(element for element in page.elements if element.is_placed)
        elements = list(page.elements)
        waiting = [i for i, e in enumerate(elements) if not e.is_placed and (e.type is None or e.kind in self._kinds)]
        waiting.sort(key=lambda i: elements[i].type is None)  # A box goes first to an element of its own type.
        for index in self._nearest_first(page, given, rng):
            source = self._pages[index]
            scale = np.array([page.width / source.width, page.height / source.height] * 2)
            spoken_for = best_matches(given, source)[0] if given.elements else ()
            for lender in (e for number, e in enumerate(source.elements) if number not in spoken_for):
                takers = (i for i in waiting if elements[i].type is None or elements[i].kind == lender.kind)
                if (taker := next(takers, None)) is not None:
                    elements[taker] = _borrowing(elements[taker], lender.kind, (scale * lender.rect).tolist())
                    waiting.remove(taker)
            if not waiting:
                break
        return page.with_elements(e if e.is_placed else _borrowing(e, e.kind, page.canvas) for e in elements)

    def _nearest_first(self, page: Page, given: Page, rng: np.random.Generator) -> np.ndarray:
        wanted = self._count(page)
        shared = np.minimum(self._counts, wanted).sum(1)
        spare = self._totals - shared - sum(element.type is None for element in page.elements)
        distance = sum(wanted) - shared + abs(spare) + abs(self._aspects - np.log(page.width / page.height))
        order = np.argsort(distance + 1e-3 * rng.random(len(distance)))
        if given.elements:
            shortlist = order[:_SHORTLIST].copy()
            likeness = [best_matches(given, self._pages[index])[1] for index in shortlist]
            order[:_SHORTLIST] = shortlist[np.argsort(distance[shortlist] - likeness, kind="stable")]
        return order

    def _count(self, page: Page) -> list[int]:
        counts = Counter(element.kind for element in page.elements if element.type is not None)
        return [counts[kind] for kind in self._kinds]


def _borrowing(element: Element, kind: str, box: Sequence[float]) -> Element:
    parts = tuple(lent if own is None else own for own, lent in zip(element.parts, box, strict=True))
    return element.replace(type=element.type or kind, box=parts)
