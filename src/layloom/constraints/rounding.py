"""Write a solution into a page, in numbers that a person would type."""

import numpy as np

from layloom.constraints.meaning import ROUNDOFF, Bools
from layloom.constraints.rules import Rules
from layloom.constraints.solver import Solution
from layloom.document import Page
from layloom.document.geometry import Floats

_MOST_PLACES = 8  # Beyond the canvas's unit.


def place(page: Page, rules: Rules, solution: Solution, *, keep_unmoved: bool = False) -> Page:
    """`page` with the solution's boxes and the parents that the rules call for.

    Given parts come back as they were, and with `keep_unmoved` so do the parts of `page` that the solution agrees with.
    """
    scale = np.tile(rules.scale, 2)
    exact = np.hstack([solution.layout[:, :2], solution.layout[:, 2:] - solution.layout[:, :2]]) * scale
    before = np.array([*(element.parts for element in page.elements), page.canvas], dtype=float)
    kept = (np.abs(exact - before) <= ROUNDOFF * scale) & keep_unmoved
    rounded = _round(exact, kept | rules.given, rules, solution)
    kept |= (rounded == before) & keep_unmoved
    elements = []
    for element, rule, numbers, keeps in zip(page.elements, rules.page.elements, rounded.tolist(), kept, strict=False):
        box = tuple(
            given if given is not None else old if keep else int(new) if new.is_integer() else new
            for given, old, new, keep in zip(rule.parts, element.parts, numbers, keeps, strict=True)
        )
        elements.append(element.replace(box=box, parent=rules.family.parents.get(element.id, element.parent)))
    return page.with_elements(elements)


def _round(exact: Floats, as_is: Bools, rules: Rules, solution: Solution) -> Floats:
    """Round x, y, width and height. A number gets more decimal places only if it would break something that holds."""
    # Equal numbers get equal places, so that they stay equal.
    distinct, number = np.unique((exact / rules.unit).round(5), return_inverse=True)
    places = np.zeros(len(distinct), int)
    while True:
        steps = round(1 / rules.unit) * 10.0 ** places[number]
        rounded: Floats = np.where(as_is, exact, np.floor(exact * steps + 0.5 + 1e-5) / steps)
        layout = rounded / np.tile(rules.scale, 2)
        layout[:, 2:] += layout[:, :2]
        spoiled = solution.held.only(solution.held.excess(layout) > solution.leeway + 20 * ROUNDOFF)
        boxes, edges = np.divmod(spoiled.edges[spoiled.weights != 0], 4)
        culprits = np.append(number[boxes, edges], number[boxes, edges % 2])
        culprits = culprits[places[culprits] < _MOST_PLACES]
        if not len(culprits):
            return rounded
        places[culprits] += 1
