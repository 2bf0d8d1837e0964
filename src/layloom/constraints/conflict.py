"""Decide whether hard requirements can hold, and if not, name a smallest set that clashes."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np

from layloom.constraints.needs import Fact, Needs, Reason
from layloom.constraints.program import TIME_LIMIT, Patience
from layloom.constraints.rows import NO_ROWS
from layloom.constraints.rules import Rules
from layloom.constraints.search import Clash, Search
from layloom.document import CANVAS, Cause, ConflictError, Relation, SolverTimeoutError
from layloom.document.geometry import Floats


def require_feasible(rules: Rules, *, time_limit: float = TIME_LIMIT) -> None:
    """Raise ConflictError if no layout obeys the rules, or SolverTimeoutError if that is still unknown in time."""
    any_layout(rules, rules.needs, Patience(time_limit))


def any_layout(rules: Rules, needs: Needs, patience: Patience) -> Floats:
    """Some layout that meets the needs, using their give if it must."""
    loose, guess = needs.loosened(), _guess(rules, spread=len(needs.optional) > 0)

    def attempt(some: Needs) -> Floats:
        search = Search(some, guess, NO_ROWS, patience)
        search.finish()
        return search.program.layout

    try:
        return attempt(loose)
    except Clash as clash:
        reasons = _narrow(loose, clash.needs, attempt)
    order = {relation: position for position, relation in enumerate(rules.page.stated)}
    reasons.sort(key=lambda r: order[r] if isinstance(r, Relation) else len(order) + rules.index[r.element or CANVAS])
    involved = tuple(dict.fromkeys(name for reason in reasons for name in _elements(reason)))
    raise ConflictError([_describe(reason, rules, involved) for reason in reasons])


def _guess(rules: Rules, spread: bool) -> Floats:
    """Small boxes in one pile, which suits any nesting, or on a grid, which suits `apart`."""
    count = len(rules.parts)
    side = math.ceil(math.sqrt(count)) if spread else 1
    centres = (np.column_stack(np.divmod(np.arange(count), side))[:, ::-1] % side + 0.5) / side
    half = np.where(rules.given[:, 2:], rules.parts[:, 2:], 0.2 / side) / 2
    return rules.honour(np.hstack([centres - half, centres + half]))


def _narrow(needs: Needs, clashing: set[int], attempt: Callable[[Needs], object]) -> list[Reason]:
    """Drop whole elements, then single reasons, for as long as the rest still clash.

    Elements go first because the first proof may take a long way round where the person also stated a short cut.
    """

    def reasons_of(some: Iterable[int]) -> dict[Reason, None]:
        return dict.fromkeys(reason for need in sorted(some) for reason in needs.reasons[need])

    def elements_of(reasons: Iterable[Reason]) -> dict[str, None]:
        return dict.fromkeys(name for reason in reasons for name in _elements(reason))

    def still_clash(some: list[int]) -> bool:
        nonlocal clashing
        try:
            attempt(needs.only(some))
        except Clash as clash:
            clashing = clash.needs
            return True
        return False

    def among(names: Iterable[str], some: Iterable[int]) -> list[int]:
        kept = set(names)
        return [need for need in some if elements_of(needs.reasons[need]).keys() <= kept]

    with suppress(SolverTimeoutError):  # The clash is proven by now; with no time left it is only named less tightly.
        names = elements_of(reasons_of(clashing))
        near = among(names, range(len(needs.reasons)))
        for name in list(names):
            if name in names and still_clash(among(names.keys() - {name}, near)):
                names = elements_of(reasons_of(clashing))
        # The canvas is always in force, so a margin is blamed only if the clash needs more than the canvas.
        suspects = reasons_of(clashing) | {Fact("canvas"): None}
        for reason in sorted(suspects, key=lambda reason: (reason != Fact("margin"), reason == Fact("canvas"))):
            rest = suspects.keys() - {reason}
            if reason in suspects and still_clash([need for need in near if rest.issuperset(needs.reasons[need])]):
                suspects = reasons_of(clashing) | {Fact("canvas"): None}
    return list(reasons_of(clashing))


def _elements(reason: Reason) -> tuple[str, ...]:
    names = (reason.a, reason.b) if isinstance(reason, Relation) else (reason.element,)
    return tuple(name for name in names if name not in ("", CANVAS))


def _describe(reason: Reason, rules: Rules, involved: tuple[str, ...]) -> Cause:
    if isinstance(reason, Relation):
        return Cause("relation", _elements(reason), str(reason))
    page, (what, name) = rules.page, reason
    if what == "canvas":
        return Cause("canvas", involved, f"the canvas is {page.width:g} x {page.height:g}")
    if what == "margin":
        return Cause("margin", involved, f"the margin is {rules.margin:g} on a {page.width:g} x {page.height:g} canvas")
    if what == "gap":
        return Cause("gap", involved, f"the gap is {rules.gap:g}")
    element = page[name]
    if what == "parent":
        return Cause("parent", (name, str(element.parent)), f"the parent of {name} is {element.parent}")
    if what == "box":
        box = ", ".join(f"{part:g}" for part in element.rect)
        if element.locked:
            return Cause("lock", (name,), f"{name} is locked at [{box}]")
        return Cause("given", (name,), f"the box of {name} is given as [{box}]")
    value = element.parts[("x", "y", "width", "height").index(what)]
    return Cause("given", (name,), f"the {what} of {name} is given as {value:g}")
