"""Ending the collisions that settling leaves. Each pair is held apart by force, on whichever side has the room."""

from collections.abc import Collection

import numpy as np

from layloom.assist.guides import find_guides
from layloom.assist.spacing import control_sizes, find_spacing, least_sizes
from layloom.constraints import Rules, place, solve
from layloom.constraints.meaning import with_canvas
from layloom.constraints.rows import at_least_long, join
from layloom.document import ConflictError, Page, Relation, SolverTimeoutError
from layloom.proposers import Task
from layloom.proposers.layering import collisions

_ROUNDS = 8  # Parting two boxes can push one into a third.
_MOST = 16  # Collisions. More are a pile, which no small change will mend.
_RUNS = 250  # For one solve. Parting nearly always takes a few steps, or else is hopeless.
_EXACT, _GUIDE_COST, _TEXT_COST = 0.0005, 4.0, 50.0


def parted(page: Page, task: Task, rules: Rules, meant: Collection[str] = ()) -> Page:
    """The page with the fewest that was found. Those that are `meant` may lie on each other, and on given ones."""
    steady = {*meant, *(element.id for element in task.page.elements if element.is_placed)}
    if steady.issuperset(page.ids):
        return page

    def left(page: Page) -> list[Relation]:
        return [Relation(a, "apart", b) for a, b in collisions(page, task) if not steady.issuperset((a, b))]

    if not 0 < len(apart := left(page)) <= _MOST:
        return page
    layout, best, fewest = with_canvas(page), page, len(apart)
    spacing = find_spacing(layout, rules, 0).wishes()
    wishes = join(
        [spacing.only(spacing.excess(layout) <= 1e-9), find_guides(layout, rules, _EXACT).wishes(_GUIDE_COST)]
    )
    boxes, axis = np.nonzero(~rules.given[:-1, 2:] & np.array([bool(e.text) for e in page.elements])[:, None])
    words = at_least_long(4 * boxes + axis, layout[boxes, axis + 2] - layout[boxes, axis], _TEXT_COST)
    aims = join([least_sizes(page, rules), control_sizes(page, rules), words])
    for _ in range(_ROUNDS):
        strict = Rules(rules.page.replace(relations=(*rules.page.stated, *apart)), rules.margin, rules.gap)
        try:
            result = place(page, strict, solve(strict, layout, wishes, aims, runs=_RUNS))
        except ConflictError, SolverTimeoutError:
            break
        more = left(result := result.replace(relations=page.relations))
        if len(more) < fewest:
            best, fewest = result, len(more)
        if not more:
            break
        apart += more
    return best
