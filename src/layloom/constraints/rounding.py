"""Write a solution into a page, in numbers that a person would type."""

import numpy as np

from layloom.constraints.meaning import ROUNDOFF, TOLERANCE
from layloom.constraints.rules import Rules
from layloom.constraints.solver import Solution
from layloom.document import Page

_FINER = 8  # Decimal places beyond the canvas's unit.
UNMOVED = 0.3 * TOLERANCE


def place(page: Page, rules: Rules, solution: Solution, *, keep_unmoved: bool = False) -> Page:
    """`page` with the solution's boxes and the parents that the rules call for.

    A box gets more decimal places only if rounding it would break something that holds. Given parts come back as
    they were, and with `keep_unmoved` so do the parts of `page` that the solution all but agrees with.
    """
    scale = np.tile(rules.scale, 2)
    exact = np.hstack([solution.layout[:, :2], solution.layout[:, 2:] - solution.layout[:, :2]]) * scale
    before = np.array([*(element.parts for element in page.elements), page.canvas], dtype=float)
    moved = np.abs(exact - before) / scale if keep_unmoved else np.full_like(exact, np.inf)
    extra = np.zeros((len(exact), 2), int)  # For each box and axis.
    while True:
        finer = np.tile(extra, 2)
        steps = round(1 / rules.unit) * 10.0**finer
        kept = moved <= np.maximum(UNMOVED / 10.0**finer, ROUNDOFF / 10)
        rounded = np.floor(exact * steps + 0.5 + 1e-6) / steps  # Equal numbers must round alike, even at a half.
        parts = np.where(rules.given, rules.parts, np.where(kept, before, rounded) / scale)
        parts[:, 2:] += parts[:, :2]
        spoiled = solution.held.only(solution.held.excess(parts) > solution.leeway + 20 * ROUNDOFF)
        culprits = spoiled.edges[spoiled.weights != 0]
        refine = np.zeros_like(extra, bool)
        refine[culprits // 4, culprits % 2] = True
        refine &= extra < _FINER
        if not refine.any():
            break
        extra += refine
    elements = []
    for element, rule, numbers, keeps in zip(page.elements, rules.page.elements, rounded.tolist(), kept, strict=False):
        box = tuple(
            given if given is not None else old if keep else int(new) if new.is_integer() else new
            for given, old, new, keep in zip(rule.parts, element.parts, numbers, keeps, strict=True)
        )
        elements.append(element.replace(box=box, parent=rules.family.parents.get(element.id, element.parent)))
    return page.with_elements(elements)
