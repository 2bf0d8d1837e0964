"""The smallest move that makes a page's stated relations hold. `tidy` would also mend what nobody asked about."""

from collections.abc import Collection, Sequence

import numpy as np

from layloom.assist.riders import rejoined, riders, without
from layloom.constraints import Rules, broken, place, require_feasible, solve, wishes_for
from layloom.constraints.meaning import TOLERANCE, Ints, with_canvas
from layloom.constraints.rows import Rows, at_most, join
from layloom.constraints.solver import separation
from layloom.document import CANVAS, ConflictError, Element, Page, Relation
from layloom.document.geometry import Floats, area, intersection

_AIR = 0.015  # Between boxes that have just been put side by side.
_RIM = 0.05  # What a box keeps of its distance from the canvas's edge, if it had as much.
_ROUNDS = 6  # Making way for one box can run another into a third.
_BACKDROP = 0.9  # Of the canvas.
_STAY_COST, _AIR_COST, _APART_COST, _RIDE_COST = 0.2, 12.0, 30.0, 80.0


def obey(page: Page, held: Collection[str] = (), more: Sequence[Relation] = ()) -> Page:
    """Sizes stay if they can, what lies on a card goes with it, and others make way. `more` holds just this once."""
    asked = page.replace(relations=(*page.stated, *more))
    unplaced = {element.id for element in page.elements if not element.is_placed}
    if unplaced:  # Their relations wait for `fill`.
        placed = (e for e in page.elements if e.id not in unplaced)
        asked = asked.with_elements(e.replace(parent=None) if e.parent in unplaced else e for e in placed)
        asked = asked.replace(relations=tuple(r for r in asked.stated if not {r.a, r.b} & unplaced))
    if not (wrong := broken(asked)):
        return page
    fixed = {*held, *(element.id for element in asked.elements if element.locked)}
    loose = without(asked, riders(asked, fixed))
    rules, before = _rules(loose, fixed), with_canvas(loose)
    pairs = [(rules.index[r.a], r.kind, rules.index[r.b]) for r in map(Relation.forward, wrong) if CANVAS not in r]
    orders = [(a, int(kind == "above"), b) for a, kind, b in pairs if kind in ("above", "left_of")]
    # Where either of two could move as cheaply, it is the subject of the sentence that does.
    others = np.flatnonzero(np.repeat([name not in {r.a for r in wrong} for name in loose.ids], 4))
    stay = at_most([(others, 1)], before.ravel()[others], _STAY_COST).both_ways()
    aims = join([stay, _riding(before, pairs), _rim(before), _air(np.array(orders, np.intp).reshape(-1, 3))])

    were_apart = np.triu((separation(before) > -TOLERANCE).any(axis=-1), 1)
    for a, kind, b in pairs:
        if kind == "contains":
            were_apart[a, b] = were_apart[b, a] = False
    wishes = join([])
    for _ in range(_ROUNDS):
        solution = solve(rules, before, wishes, aims)
        collide = were_apart & (separation(solution.layout) < -TOLERANCE).all(axis=-1)
        collide[:, -1] = False
        if not collide.any():
            break
        were_apart &= ~collide
        parted = [Relation(loose.ids[a], "apart", loose.ids[b]) for a, b in np.argwhere(collide).tolist()]
        sides = wishes_for(parted, rules, solution.layout, _APART_COST)
        spaced = sides._replace(limit=sides.limit - _AIR, cost=np.full_like(sides.cost, _AIR_COST))
        wishes, aims = join([wishes, sides]), join([aims, spaced])
    moved = {e.id: e for e in rejoined(place(loose, rules, solution, keep_unmoved=True), asked).elements}
    return page.with_elements(_merged(element, moved.get(element.id, element)) for element in page.elements)


def _merged(old: Element, new: Element) -> Element:
    return new.replace(parent=new.parent or old.parent)


def _rules(page: Page, locked: Collection[str]) -> Rules:
    """Open each position. What bleeds stays, and sizes do, until a clash shows that they cannot."""
    edges = page.edges()
    is_anchored = (edges.min(1) < -TOLERANCE) | (edges.max(1) > 1 + TOLERANCE) | (area(edges) > _BACKDROP)
    anchored, sized = {name for name, flag in zip(page.ids, is_anchored, strict=True) if flag}, set(page.ids)

    def opened(element: Element) -> Element:
        if element.id in locked or element.id in anchored:
            return element.replace(locked=element.id in locked)
        return element.replace(box=(None, None, *element.parts[2:]) if element.id in sized else None)

    while True:
        try:
            require_feasible(rules := Rules(page.with_elements(map(opened, page.elements))))
        except ConflictError as conflict:
            if not (ours := [cause.elements[0] for cause in conflict.causes if cause.kind == "given"]):
                raise
            # A picture or a panel takes a new size better than text does.
            name = min(ours, key=lambda name: (name not in anchored, page[name].is_text))
            (anchored if name in anchored else sized).remove(name)
        else:
            return rules


def _riding(layout: Floats, pairs: Sequence[tuple[int, str, int]]) -> Rows:
    """Each box keeps its offset from the smallest one that it lies on."""
    boxes = layout[:-1]
    areas = area(boxes)
    holds = np.triu(intersection(boxes[:, None], boxes) > 0.9 * areas, 1) & (areas < _BACKDROP)[:, None]
    for a, _, b in pairs:
        holds[a, b] = holds[b, a] = False
    inner = np.flatnonzero(holds.any(axis=0))
    outer = np.where(holds, areas[:, None], np.inf).argmin(axis=0)[inner]
    rows = join(at_most([(4 * inner + axis, 1), (4 * outer + axis, -1)], 0, _RIDE_COST) for axis in (0, 1))
    return rows._replace(limit=rows.excess(layout)).both_ways()


def _rim(layout: Floats) -> Rows:
    edges = np.arange(layout[:-1].size)
    is_end = edges % 4 >= 2
    outward = np.where(is_end, 1, -1)
    return at_most([(edges, outward)], np.maximum(outward * layout.ravel()[edges], is_end - _RIM), _AIR_COST)


def _air(orders: Ints) -> Rows:
    first, axis, second = orders.T
    return at_most([(4 * first + 2 + axis, 1), (4 * second + axis, -1)], -_AIR, _AIR_COST)
