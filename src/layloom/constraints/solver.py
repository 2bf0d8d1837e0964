"""The layout nearest to a draft that obeys the rules, and grants what wishes it can."""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from layloom.constraints.conflict import any_layout
from layloom.constraints.meaning import CLAUSES, ROUNDOFF, TOLERANCE, Bools, Ints, Way
from layloom.constraints.needs import DENIAL, LEEWAY, NO_CHOICE, Fact, Needs
from layloom.constraints.program import Patience, out_of_time
from layloom.constraints.rows import HARD, NO_ROWS, Rows, at_least_long, at_most, between, join, start_edges
from layloom.constraints.rules import Rules
from layloom.constraints.search import Clash, Search
from layloom.document import Relation
from layloom.document.geometry import Floats

# Moving a box costs 2 a unit, one for each edge. Resizing costs more, and ever more as the box is squeezed.
_RESIZE_COST = 1.5
_SQUEEZE_COSTS = ((0.85, 3.0), (0.6, 30.0), (0.3, 300.0))  # Below this share of the draft's size, add this cost.
_GIVE_COST = 1000.0
_ROOMY_SHARES = (
    0.9,
    0.5,
    0.2,
)  # A side is sought that leaves each box this share of its size, before any side will do.
_ROOMY_STEPS = 30
_APART = CLAUSES["apart"][0]
_LAYERED = Way(-np.vstack([way.weights for way in _APART]), strict=True)


class Solution(NamedTuple):
    layout: Floats  # [boxes, 4]
    held: Rows  # What the layout satisfies, hard and soft.
    leeway: Floats  # [rows]: how far over its limit each may go when the numbers are rounded.


def solve(
    rules: Rules, draft: Floats, wishes: Rows = NO_ROWS, aims: Rows = NO_ROWS, *, runs: float = math.inf
) -> Solution:
    """Find the layout nearest to `draft` [elements + canvas, 4].

    A wish is granted or dropped, since half an alignment is worth nothing. An aim, such as a size, is approached.
    It gives up after `runs` linear programs.
    """
    patience = Patience(runs=runs)
    draft = rules.honour(draft)
    needs, aims = rules.needs, join([aims, rules.bleed_wishes])
    solution = _solve(rules, needs, draft, wishes, aims, patience)
    if not rules.gap:
        return solution
    # The gap is a choice of side for every pair, so only the pairs that come too close are put to the search.
    layered = _overlapping(solution.layout)
    watched = rules.decided | rules.decided[:, None]
    watched[tuple(rules.nesting.T)] = watched[tuple(rules.nesting.T[::-1])] = watched[:, -1] = False
    while True:
        near = (separation(solution.layout) < rules.gap / rules.scale - 10 * ROUNDOFF).all(axis=-1)
        crowded = np.triu(watched & near & ~(layered & _overlapping(solution.layout)), 1)
        if not crowded.any():
            return _with_narrow_gaps(solution, rules, np.triu(watched & ~near, 1))
        watched &= ~crowded
        more = rules.need_list()
        for pairs, ways in ((crowded & ~layered, _APART), (crowded & layered, (*_APART, _LAYERED))):
            a, b = np.nonzero(pairs)
            more.relate([(Fact("gap"),)] * len(a), a, b, ways, rules.gap / rules.scale)
        needs += more.finish()
        solution = _solve(rules, needs, draft, wishes, aims, patience)


def wishes_for(relations: Iterable[Relation], rules: Rules, draft: Floats, cost: float) -> Rows:
    """Relations as wishes. One that has several ways asks for the way nearest to the draft."""
    relations = list(relations)
    parts = []
    for kind in dict.fromkeys(relation.kind for relation in relations):
        a, b = np.array([(rules.index[r.a], rules.index[r.b]) for r in relations if r.kind == kind]).T
        for ways in CLAUSES[kind]:
            nearest = np.argmin([way.excess(draft[a], draft[b]) for way in ways], axis=0)
            for number, way in enumerate(ways):
                these, limit = nearest == number, -DENIAL * way.strict
                parts += [between(a[these], b[these], weights, limit, cost) for weights in way.weights]
    return join(parts)


def separation(layout: Floats) -> Floats:
    """[boxes, boxes, 2]: the clear distance across and down between each pair; negative where they overlap."""
    after = layout[None, :, :2] - layout[:, None, 2:]
    apart: Floats = np.maximum(after, after.transpose(1, 0, 2))
    return apart


def _with_narrow_gaps(solution: Solution, rules: Rules, pairs: Bools) -> Solution:
    """A gap that was kept by luck must survive rounding too."""
    layout, gap = solution.layout, rules.gap / rules.scale
    spare = (separation(layout) - gap) * rules.scale
    a, b = np.nonzero(pairs & (spare.max(axis=-1) < 2 * rules.unit))
    axis = spare[a, b].argmax(axis=-1)
    first, second = np.where(layout[a, axis] < layout[b, axis], (a, b), (b, a))
    rows = at_most([(4 * first + axis + 2, 1), (4 * second + axis, -1)], -gap[axis])
    return Solution(layout, join([solution.held, rows]), np.append(solution.leeway, np.zeros(len(a))))


def _solve(rules: Rules, needs: Needs, draft: Floats, wishes: Rows, aims: Rows, patience: Patience) -> Solution:
    soft = join([wishes, aims, _keep_sizes(rules, draft)])
    try:
        search = Search(needs, draft, soft, patience)
        met = _choose_roomily(search, rules)
    except Clash:
        met = False
    if not met:
        # Either the given numbers need their tolerance, or the choices are hard, or this raises the conflict.
        some_layout = any_layout(rules, needs, patience)
        exact = needs.rows.only((needs.give > 0) & (needs.way == NO_CHOICE))
        exact.cost[:] = _GIVE_COST
        search = Search(needs.loosened(), draft, join([soft, exact]), patience)
        if not _choose_roomily(search, rules) and not search.follow(some_layout):
            raise out_of_time()
    _drop_failed(search, len(needs.need) + np.arange(len(wishes.limit)))
    return _solution(search, len(wishes.limit) + len(aims.limit))


def _choose_roomily(search: Search, rules: Rules) -> bool:
    """Make the choices without squeezing any box to a sliver, if a short search can."""
    if search.start():
        return True
    program = search.program
    starts = start_edges(len(rules.given))[~rules.given[:, 2:]]
    sizes = program.layout.ravel()[starts + 2] - program.layout.ravel()[starts]
    for share in _ROOMY_SHARES if len(starts) else (1,):
        floors = program.add(at_least_long(starts, share * sizes))
        program.switch(floors, on=True)
        met = False
        with suppress(Clash):
            met = search.take_nearest() or search.start() or search.backtrack(_ROOMY_STEPS)
        program.switch(floors, on=False)
        if met:
            return True
        search.start()
    return False


def _drop_failed(search: Search, wishes: Ints) -> None:
    """A wish that fails still pulls at its boxes, and would squeeze them for nothing."""
    program = search.program
    while len(failed := wishes[program.active[wishes] & (program.rows.excess(program.layout)[wishes] > TOLERANCE)]):
        if len(search.needs.optional):
            search.follow(program.layout)  # Choices that were met by luck must stay met.
        program.switch(failed, on=False)
        program.solve()


def _solution(search: Search, asked: int) -> Solution:
    """`asked` counts the soft rows that came from the caller. The solver's own need not survive rounding."""
    program, needs = search.program, search.needs
    layout, in_force = program.layout, program.active.copy()
    in_force[len(needs.need) + asked :] = False
    if len(needs.optional):
        shortfalls = needs.shortfalls(layout)
        in_force[needs.rows_of(np.arange(len(shortfalls)), shortfalls.argmin(axis=1))] = True
    held = in_force & (program.rows.excess(layout) <= 10 * ROUNDOFF)
    leeway = np.where(program.rows.cost < HARD, LEEWAY, 0)
    leeway[: len(needs.need)] = needs.leeway
    return Solution(layout, program.rows.only(held), leeway[held])


def _keep_sizes(rules: Rules, draft: Floats) -> Rows:
    starts = start_edges(len(draft))[~rules.given[:, 2:]]
    sizes = draft.ravel()[starts + 2] - draft.ravel()[starts]
    # The same change shows more on a small box, so large ones take it first.
    steady = at_least_long(starts, sizes, _RESIZE_COST + 0.02 / np.maximum(sizes, 0.01)).both_ways()
    return join([steady, *(at_least_long(starts, share * sizes, cost) for share, cost in _SQUEEZE_COSTS)])


def _overlapping(layout: Floats) -> Bools:
    return np.asarray((separation(layout) < -TOLERANCE).all(axis=-1))
