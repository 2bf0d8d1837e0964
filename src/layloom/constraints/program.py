"""The linear program: the layout nearest to a target under some rows."""

import math
import time
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from layloom.constraints.meaning import ROUNDOFF, Bools, Ints
from layloom.constraints.rows import HARD, Rows, join
from layloom.document import SolverTimeoutError
from layloom.document.geometry import Floats

if TYPE_CHECKING:
    from highspy import Highs

_CLOSE = 0.004  # Rows with less room than this will probably bind, and loading them early saves a round.
_ROWS_PER_EDGE = 2  # In one round. Most rows of a large page follow from a few, which are among the worst broken.
TIME_LIMIT = 10.0  # Seconds.


class Patience:
    """When a search gives up. Unlike seconds, a count of HiGHS's runs ends at the same point on a busy machine."""

    def __init__(self, seconds: float = TIME_LIMIT, runs: float = math.inf) -> None:
        self._deadline, self._runs = time.monotonic() + seconds, runs

    def spend_run(self) -> float:
        """Returns the seconds that are left."""
        self._runs -= 1
        if (left := self._deadline - time.monotonic()) <= 0 or self._runs < 0:
            raise out_of_time()
        return left


class Program:
    """Minimises the total movement of edges plus the cost of the soft rows that are exceeded.

    HiGHS is shown a row only once a solution breaks it or comes close, and each solve starts from the one before.
    A target that breaks nothing never loads HiGHS at all.
    """

    def __init__(self, target: Floats, rows: Rows, active: Bools, patience: Patience) -> None:
        self.target, self.layout, self.patience = target, target, patience
        self.rows, self.active = rows, active
        self._slots = np.full(len(active), -1)  # Each row's number in HiGHS.
        self._highs: Highs | None = None
        self._stale = False

    def add(self, rows: Rows) -> Ints:
        """Append rows, switched off, and return their numbers."""
        first, count = len(self.active), len(rows.limit)
        self.rows = join([self.rows, rows])
        self.active = np.append(self.active, np.zeros(count, bool))
        self._slots = np.append(self._slots, np.full(count, -1))
        return np.arange(first, first + count)

    def switch(self, which: Ints, on: bool) -> None:
        self.active[which] = on
        if self._highs is not None:
            loaded = which[self._slots[which] >= 0]
            for slot, room in zip(self._slots[loaded].tolist(), self._room(self.rows.only(loaded)), strict=True):
                self._highs.changeRowBounds(slot, -np.inf, room if on else np.inf)
                self._stale = True

    def solve(self) -> bool:
        """Update `layout`, or return False if the hard rows contradict each other."""
        while True:
            if self._stale and not self._run():
                return False
            excess = np.where(self.active & (self._slots < 0), self.rows.excess(self.layout), -np.inf)
            if not (excess > ROUNDOFF).any():
                return True
            due = np.flatnonzero(excess > -_CLOSE)
            if len(due) > (most := _ROWS_PER_EDGE * self.target.size + 200):
                due = due[np.argsort(-excess[due], kind="stable")[:most]]
            self._load(due)

    def contradiction(self) -> Ints:
        """After a failed solve, rows that cannot hold together."""
        assert self._highs is not None
        loaded = np.flatnonzero((self._slots >= 0) & self.active & (self.rows.cost == HARD))
        _, found, ray = self._highs.getDualRay()  # type: ignore[attr-defined]  # Missing from highspy's stubs.
        return loaded[np.abs(ray[self._slots[loaded]]) > ROUNDOFF] if found else loaded

    def _room(self, rows: Rows) -> NDArray[np.float64]:
        return np.asarray(-rows.excess(self.target), dtype=float)

    def _load(self, which: Ints) -> None:
        """Each edge has two columns, its moves forward and back; a soft row has one more, its excess."""
        if self._highs is None:
            self._highs = _start_highs()
            self._add_columns(np.ones(2 * self.target.size))
        rows = self.rows.only(which)
        soft = rows.cost < HARD
        excess_columns = self._highs.getNumCol() + np.cumsum(soft) - 1
        self._add_columns(rows.cost[soft].astype(float))
        columns = np.column_stack([rows.edges, rows.edges + self.target.size, excess_columns]).astype(np.int32)
        values = np.column_stack([rows.weights, -rows.weights, -1.0 * soft])
        used = values != 0
        counts = used.sum(axis=1)
        starts = (np.cumsum(counts) - counts).astype(np.int32)
        self._slots[which] = self._highs.getNumRow() + np.arange(len(which))
        lower = np.full(len(which), -np.inf)
        self._highs.addRows(len(which), lower, self._room(rows), counts.sum(), starts, columns[used], values[used])
        self._stale = True

    def _add_columns(self, costs: NDArray[np.float64]) -> None:
        assert self._highs is not None
        count, none = len(costs), np.empty(0, np.int32)
        self._highs.addCols(count, costs, np.zeros(count), np.full(count, np.inf), 0, none, none, np.empty(0))

    def _run(self) -> bool:
        from highspy import HighsModelStatus

        assert self._highs is not None
        left = self.patience.spend_run()
        self._highs.setOptionValue("time_limit", self._highs.getRunTime() + left)  # Its clock spans all its runs.
        self._highs.run()
        status = self._highs.getModelStatus()
        if status == HighsModelStatus.kInfeasible:
            return False
        if status != HighsModelStatus.kOptimal:
            raise out_of_time()
        forward, back = np.reshape(self._highs.getSolution().col_value[: 2 * self.target.size], (2, -1, 4))
        self.layout, self._stale = self.target + forward - back, False
        return True


def out_of_time() -> SolverTimeoutError:
    return SolverTimeoutError(
        "the search ended before it found a layout or showed that there is none; "
        "say which side each element is on (such as 'above' in place of 'apart'), or state fewer relations"
    )


def _start_highs() -> Highs:
    from highspy import Highs

    highs = Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("presolve", "off")  # It costs more than these solves, and hides the proof of a contradiction.
    highs.setOptionValue("simplex_scale_strategy", 0)  # Every weight is near 1 already.
    highs.setOptionValue("primal_feasibility_tolerance", ROUNDOFF)
    return highs
