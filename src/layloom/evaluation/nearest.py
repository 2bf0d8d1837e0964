"""The baseline to beat: copy the training layout whose types are most like the request's."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from layloom.document import Page


class NearestLayout:
    def __init__(self, training: Sequence[Page]) -> None:
        self._pages = training
        self._kinds = sorted({element.kind for page in training for element in page.elements})
        self._counts = np.array([self._count(page) for page in training])
        self._aspects = np.log([page.width / page.height for page in training])

    def lay_out(self, page: Page, rng: np.random.Generator) -> Page:
        """Elements that the nearest layout has no box for take theirs from the next nearest."""
        distance = abs(self._counts - self._count(page)).sum(1) + abs(self._aspects - np.log(page.width / page.height))
        elements = list(page.elements)
        waiting = [i for i, element in enumerate(elements) if element.kind in self._kinds]
        for index in np.argsort(distance + 1e-3 * rng.random(len(distance))):
            source = self._pages[index]
            scale = np.array([page.width / source.width, page.height / source.height] * 2)
            for lender in source.elements:
                if (taker := next((i for i in waiting if elements[i].kind == lender.kind), None)) is not None:
                    elements[taker] = elements[taker].replace(box=tuple((scale * lender.rect).tolist()))
                    waiting.remove(taker)
            if not waiting:
                break
        return page.with_elements(e if e.is_placed else e.replace(box=tuple(page.canvas)) for e in elements)

    def _count(self, page: Page) -> list[int]:
        counts = Counter(element.kind for element in page.elements)
        return [counts[kind] for kind in self._kinds]
