"""Choose a way for each need that has several, such as the side for `apart`."""

from dataclasses import dataclass, field
from itertools import count

import numpy as np

from layloom.constraints.meaning import ROUNDOFF, Ints
from layloom.constraints.needs import NO_CHOICE, Needs
from layloom.constraints.program import Patience, Program
from layloom.constraints.rows import Rows, join
from layloom.document.geometry import Floats

_FIRST_STEPS = 200


class Clash(Exception):
    """These needs cannot be met together."""

    def __init__(self, needs: set[int]) -> None:
        self.needs = needs


@dataclass
class _Branch:
    need: int
    untried: list[int]
    rows: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    blame: set[int] = field(default_factory=set)


class Search:
    """A program whose first rows are those of `needs`, and the choices made in it so far."""

    def __init__(self, needs: Needs, target: Floats, wishes: Rows, patience: Patience) -> None:
        self.needs = needs
        active = np.append(needs.way == NO_CHOICE, np.ones(len(wishes.limit), bool))
        self.program = Program(target, join([needs.rows, wishes]), active, patience)

    def start(self) -> bool:
        """Solve with no choice made, and return whether that happens to meet them all."""
        self.program.switch(self.needs.optional, on=False)
        if not self.program.solve():
            raise Clash(self._blame())
        return not len(self._unmet()[0])

    def finish(self) -> None:
        """Meet every need, or raise Clash. One bad early choice can cost ages, so it restarts with growing patience."""
        if self.start() or self.take_nearest():
            return
        for attempt in count():
            self.start()
            if self.backtrack(int(_FIRST_STEPS * 1.3**attempt), np.random.default_rng(attempt) if attempt else None):
                return

    def take_nearest(self) -> bool:
        """Give every unmet need its nearest way at once. That nearly always works, in a few solves."""
        while True:
            unmet, shortfalls = self._unmet()
            if not len(unmet):
                return True
            self.program.switch(self.needs.rows_of(unmet, shortfalls.argmin(axis=1)), on=True)
            if not self.program.solve():
                return False

    def follow(self, layout: Floats) -> bool:
        """Make the choices that another layout made."""
        self.program.switch(self.needs.optional, on=False)
        shortfalls = self.needs.shortfalls(layout)
        self.program.switch(self.needs.rows_of(np.arange(len(shortfalls)), shortfalls.argmin(axis=1)), on=True)
        return self.program.solve()

    def backtrack(self, steps: int, shuffle: np.random.Generator | None = None) -> bool:
        """Depth first, nearest way first, jumping back to the last choice that had a part in each failure.

        Returns False after `steps` failures, and raises Clash once every way is ruled out.
        """
        branches: list[_Branch] = []
        while steps:
            if self.program.solve():
                unmet, shortfalls = self._unmet()
                if not len(unmet):
                    return True
                if shuffle:
                    shortfalls = shortfalls * shuffle.uniform(0.5, 1.5, shortfalls.shape)
                worst = shortfalls.min(axis=1).argmax()
                ways = [way for way in np.argsort(shortfalls[worst], kind="stable") if shortfalls[worst, way] < np.inf]
                branches.append(_Branch(int(unmet[worst]), ways))
            else:
                steps -= 1
                self._jump_back(branches, self._blame())
            branch = branches[-1]
            branch.rows = self.needs.rows_of(branch.need, branch.untried.pop(0))
            self.program.switch(branch.rows, on=True)
        return False

    def _jump_back(self, branches: list[_Branch], blame: set[int]) -> None:
        while branches:
            branch = branches[-1]
            self.program.switch(branch.rows, on=False)
            if branch.need in blame:
                branch.blame |= blame
                if branch.untried:
                    return
                blame = branch.blame
            branches.pop()
        raise Clash(blame)

    def _unmet(self) -> tuple[Ints, Floats]:
        """The needs with a choice that the layout does not meet, and their shortfalls [unmet, ways]."""
        if not len(self.needs.optional):
            return np.empty(0, np.intp), np.empty((0, 1))
        shortfalls = self.needs.shortfalls(self.program.layout)
        least = shortfalls.min(axis=1)
        unmet = np.flatnonzero((least > 10 * ROUNDOFF) & (least < np.inf))
        return unmet, shortfalls[unmet]

    def _blame(self) -> set[int]:
        rows = self.program.contradiction()
        return set(self.needs.need[rows[rows < len(self.needs.need)]].tolist())
