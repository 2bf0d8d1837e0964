"""Choosing attribute values from the model's odds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from layloom.document import Brand, Page
from layloom.document.geometry import Floats
from layloom.inference.chance import choose
from layloom.proposers import Proposer


class Chooser:
    """A page whose open attributes are being decided, a few between each look that the model takes at it."""

    def __init__(
        self, page: Page, proposer: Proposer, brand: Brand, temperature: float, rng: np.random.Generator
    ) -> None:
        self.elements, self.brand = list(page.elements), brand
        self._page, self._proposer, self._temperature, self._rng = page, proposer, temperature, rng
        self.look()

    @property
    def page(self) -> Page:
        return self._page.with_elements(self.elements)

    def look(self) -> None:
        """Let the model see what has been decided so far. It runs only if it is then asked something."""
        self.odds = self._proposer.odds(self.page)

    def open(self, name: str) -> list[int]:
        return [index for index, element in enumerate(self.elements) if getattr(element, name) is None]

    def set(self, index: int, **values: Any) -> None:
        self.elements[index] = self.elements[index].replace(**values)

    def draw[T](self, values: Sequence[T], logits: Floats, daring: float = 1.0) -> T:
        return values[int(choose(logits, daring * self._temperature, self._rng))]

    def pick(
        self, index: int, name: str, default: Any, bonus: Mapping[Any, float] | None = None, daring: float = 1.0
    ) -> Any:
        """One of the model's values for a field, or `default` if it knows none."""
        values, logits = self.odds(index, name)
        if not len(values):
            return default
        return self.draw(values, logits + [(bonus or {}).get(value, 0.0) for value in values], daring)
