"""Hard requirements as rows, each traced to what the person said."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from layloom.constraints.meaning import TOLERANCE, Bools, Ints, Way
from layloom.constraints.rows import Rows, between, join
from layloom.document import Relation
from layloom.document.geometry import Floats

DENIAL = 2 * TOLERANCE  # How far a denied relation is kept from holding.
LEEWAY = TOLERANCE / 5  # What rounding may take from a relation or a wish.
NO_CHOICE = -1


class Fact(NamedTuple):
    """Something other than a relation that the person can change."""

    what: Literal["x", "y", "width", "height", "box", "parent", "canvas", "margin", "gap"]
    element: str = ""


Reason = Relation | Fact


@dataclass(frozen=True)
class Needs:
    """A need is in force while all its reasons are. It is met when all the rows of one of its ways hold."""

    reasons: Sequence[tuple[Reason, ...]]  # [needs]
    rows: Rows
    need: Ints  # [rows]
    way: Ints  # [rows]: NO_CHOICE where the need has only one.
    give: Floats  # [rows]: how far the limit may yield, because a given number is itself rounded.
    leeway: Floats  # [rows]: how far over the limit the result may be rounded.

    def only(self, needs: Sequence[int]) -> Needs:
        kept = np.isin(self.need, needs)
        columns = self.need[kept], self.way[kept], self.give[kept], self.leeway[kept]
        return Needs(self.reasons, self.rows.only(kept), *columns)

    def loosened(self) -> Needs:
        rows = self.rows._replace(limit=self.rows.limit + self.give)
        return Needs(self.reasons, rows, self.need, self.way, np.zeros_like(self.give), self.leeway * (self.give == 0))

    def __add__(self, other: Needs) -> Needs:
        return Needs(
            [*self.reasons, *other.reasons],
            join([self.rows, other.rows]),
            np.append(self.need, other.need + len(self.reasons)),
            np.append(self.way, other.way),
            np.append(self.give, other.give),
            np.append(self.leeway, other.leeway),
        )

    @cached_property
    def optional(self) -> Ints:
        """The rows that belong to a choice."""
        return np.flatnonzero(self.way != NO_CHOICE)

    def shortfalls(self, layout: Floats) -> Floats:
        """[needs, ways]: how far a layout is from each way of each choice. Infinite where there is no such way."""
        table = np.full((len(self.reasons), self.way.max(initial=0) + 1), -np.inf)
        np.maximum.at(table, (self.need[self.optional], self.way[self.optional]), self._optional_rows.excess(layout))
        return np.where(table == -np.inf, np.inf, table)

    def rows_of(self, needs: ArrayLike, ways: ArrayLike) -> Ints:
        """The rows of the chosen way of each of these needs."""
        chosen = np.full(len(self.reasons), NO_CHOICE)
        chosen[np.asarray(needs)] = ways
        return np.extract(chosen[self.need[self.optional]] == self.way[self.optional], self.optional)

    @cached_property
    def _optional_rows(self) -> Rows:
        return self.rows.only(self.optional)


@dataclass
class NeedList:
    """Collects needs, many of a kind at a time."""

    fixed: Bools  # [boxes, 4]: edges that given numbers decide.
    rounded: Bools  # [boxes, 4]: edges on an axis that has a given number.
    reasons: list[tuple[Reason, ...]] = field(default_factory=list)
    parts: list[tuple[Rows, Ints, int, bool]] = field(default_factory=list)

    def add(self, reasons: Sequence[tuple[Reason, ...]], *rows: Rows) -> None:
        """One need for each entry of `reasons`, made of its row in each of `rows`."""
        needs = self._number(reasons)
        self.parts += [(part, needs, NO_CHOICE, False) for part in rows]

    def relate(
        self, reasons: Sequence[tuple[Reason, ...]], a: Ints, b: Ints, ways: Sequence[Way], clear: ArrayLike = (0, 0)
    ) -> None:
        """One need for each pair of boxes, met in any of `ways`, with `clear` room across and down."""
        needs, clear = self._number(reasons), np.asarray(clear)
        for number, way in enumerate(ways):
            for weights in way.weights:
                axis = int(weights[1::2].any())
                rows = between(a, b, weights, -DENIAL if way.strict else -clear[axis])
                self.parts.append((rows, needs, number if len(ways) > 1 else NO_CHOICE, not clear.any()))

    def finish(self) -> Needs:
        """Relations get their tolerance here, but only where a given number takes part.

        Between decided edges it would add up along a chain, until slivers passed off a cycle as met.
        """
        parts, needs, ways, tolerant = zip(*self.parts, strict=True)
        rows, counts = join(parts), [len(part) for part in needs]
        relation, used = np.repeat(tolerant, counts), rows.weights != 0
        settled = relation & (self.fixed.ravel()[rows.edges] | ~used).all(axis=1)
        rows.limit[settled] += TOLERANCE
        loose = relation & ~settled
        give = 0.95 * TOLERANCE * (loose & (self.rounded.ravel()[rows.edges] & used).any(axis=1))
        return Needs(self.reasons, rows, np.concatenate(needs), np.repeat(ways, counts), give, LEEWAY * loose)

    def _number(self, reasons: Sequence[tuple[Reason, ...]]) -> Ints:
        self.reasons += reasons
        return np.arange(len(self.reasons) - len(reasons), len(self.reasons))
