"""Ids from the names that another tool gave its layers."""

from collections import Counter

from layloom.document.kinds import snake_case
from layloom.document.limits import require_at_most
from layloom.document.page import MAX_ELEMENTS
from layloom.document.relations import CANVAS


class Names:
    """Gives each name once, as a word that a relation can use. A repeat gets a number."""

    def __init__(self) -> None:
        self._uses = Counter([CANVAS])
        self._taken = 0

    def take(self, name: str, otherwise: str) -> str:
        self._taken += 1
        require_at_most(self._taken, MAX_ELEMENTS, "elements")
        stem = snake_case(name[:32]) or otherwise
        self._uses[stem] += 1
        # No stem has a hyphen, so these never meet a name that the file has.
        return stem if self._uses[stem] == 1 else f"{stem}-{self._uses[stem]}"
