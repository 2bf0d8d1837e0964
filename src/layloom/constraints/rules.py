"""The hard requirements of a page."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from layloom.constraints.family import Family, find_family
from layloom.constraints.meaning import CLAUSES, ROUNDOFF, TOLERANCE, Bools, Ints, numbering, with_canvas
from layloom.constraints.needs import Fact, NeedList, Needs, Reason
from layloom.constraints.rows import HARD, Rows, at_least_long, at_most, join, start_edges
from layloom.document import CANVAS, InputError, Page, Relation
from layloom.document.geometry import Floats
from layloom.document.kinds import BACKGROUND_KINDS
from layloom.document.relations import RelationKind

LEAST_SIZE = 2.5 * TOLERANCE  # Over twice the tolerance, so that no box is both inside another and above it.
_SPACED = ("above", "below", "left_of", "right_of", "apart")
_PARTS = ("x", "y", "width", "height")
_OUTWARD = np.array([-1, -1, 1, 1])
_CANVAS_EDGES = np.array([0, 0, 1, 1])
_BLEED_COST = 500


@dataclass(frozen=True)
class Rules:
    """What a result must satisfy. Each `None` in a box of `page` is to be decided, and every other part is given.

    Arrays here have a row for each element and a last one for the canvas, in shares of the canvas.
    """

    page: Page
    margin: float = 0.0  # The least distance from a decided box, unless it is a background, to the canvas edge.
    gap: float = 0.0  # The least distance from a decided box to any that it is not layered with.

    def __post_init__(self) -> None:
        for name, value in (("margin", self.margin), ("gap", self.gap)):
            if not 0 <= value < np.inf:
                raise InputError(f"the {name} must be a distance of 0 or more, not {value}")

    @cached_property
    def index(self) -> dict[str, int]:
        return numbering(self.page)

    @cached_property
    def scale(self) -> Floats:
        """[2]: the width and height of the canvas."""
        return np.array([self.page.width, self.page.height], dtype=float)

    @cached_property
    def unit(self) -> float:
        """The step of a tidy number: 1, unless the canvas is under 300 units long."""
        return 10.0 ** min(math.floor(math.log10(self.scale.max() / 300)), 0)

    @cached_property
    def parts(self) -> Floats:
        """[boxes, 4]: x, y, width and height; NaN where open."""
        boxes = np.array([*(element.parts for element in self.page.elements), self.page.canvas], dtype=float)
        boxes /= np.tile(self.scale, 2)
        return boxes

    @cached_property
    def given(self) -> Bools:
        """[boxes, 4]: which of x, y, width and height are given."""
        return ~np.isnan(self.parts)

    @cached_property
    def fixed(self) -> Bools:
        """[boxes, 4]: which edges follow from given parts."""
        return np.hstack([self.given[:, :2], self.given[:, :2] & self.given[:, 2:]])

    @cached_property
    def decided(self) -> Bools:
        """[boxes]: whether any part is open."""
        return np.asarray(~self.given.all(axis=1))

    @cached_property
    def family(self) -> Family:
        return find_family(self.page)

    @cached_property
    def nesting(self) -> Ints:
        """[pairs, 2]: each box that must hold another, and that other."""
        pairs = [(parent, child) for child, parent in self.family.parents.items()]
        pairs += [(r.a, r.b) for r in map(Relation.forward, self.page.stated) if r.kind == "contains"]
        return np.array([(self.index[a], self.index[b]) for a, b in pairs], dtype=np.intp).reshape(-1, 2)

    @cached_property
    def needs(self) -> Needs:
        """Everything but the gap between unrelated boxes, which depends on how a draft layers them."""
        needs = self.need_list()
        self._add_given(needs)
        self._add_canvas(needs)
        self._add_parents(needs)
        self._add_relations(needs)
        return needs.finish()

    @cached_property
    def bleed_wishes(self) -> Rows:
        """A box that may have to bleed does so no more than it must."""
        may_bleed = (self._bleeds | self._pinned_askew) & ~self.fixed
        return self._within(may_bleed, np.zeros(2), _BLEED_COST) if may_bleed.any() else join([])

    def need_list(self) -> NeedList:
        rounded = np.tile(self.given[:, :2] | self.given[:, 2:], 2)
        rounded[-1] = False
        return NeedList(self.fixed, rounded)

    def honour(self, layout: Floats) -> Floats:
        """A layout with the given parts written over it."""
        parts = np.where(self.given, self.parts, np.hstack([layout[:, :2], layout[:, 2:] - layout[:, :2]]))
        parts[:, 2:] += parts[:, :2]
        return parts

    def _add_given(self, needs: NeedList) -> None:
        boxes, parts = np.nonzero(self.given)
        names, decided = list(self.index), self.decided.tolist()
        reasons: list[tuple[Reason, ...]] = [
            () if names[box] == CANVAS else (Fact(_PARTS[part] if decided[box] else "box", names[box]),)  # type: ignore[arg-type]
            for box, part in zip(boxes.tolist(), parts.tolist(), strict=True)
        ]
        edges, is_size = 4 * boxes + parts, parts >= 2
        rows = at_most([(edges, 1), (edges - 2 * is_size, -1.0 * is_size)], self.parts[self.given])
        needs.add(reasons, rows, rows._replace(weights=-rows.weights, limit=-rows.limit))
        # A given size that is dropped in the search for a conflict becomes a decided one, so it has its floor too.
        least = np.fmin(self.parts[:, 2:], min(LEAST_SIZE, 0.5 / len(names))).ravel()
        needs.add([()] * len(least), at_least_long(start_edges(len(names)).ravel(), least))

    def _add_canvas(self, needs: NeedList) -> None:
        # Fixed edges that comply are held too, or dropping a given number would hide a clash with the canvas.
        held = ~self._bleeds & ~self._pinned_askew
        held[-1] = False
        needs.add([(Fact("canvas"),)] * held.sum(), self._within(held, np.zeros(2)))
        if self.margin:
            held[:-1][[element.kind in BACKGROUND_KINDS for element in self.page.elements]] = False
            held[self.nesting[self.nesting[:, 1] == self.index[CANVAS], 0]] = False
            inset = self.margin / self.scale
            held &= ~self.fixed | (with_canvas(self.page) * _OUTWARD <= _CANVAS_EDGES - np.tile(inset, 2))
            needs.add([(Fact("margin"),)] * held.sum(), self._within(held, inset))

    def _within(self, sides: Bools, inset: Floats, cost: float = HARD) -> Rows:
        """Keep these sides [boxes, 4] of what is seen of each box, once it is rotated, inside the canvas."""
        boxes, side = np.nonzero(sides)
        axis, outward = side % 2, _OUTWARD[side]
        cos, sin = self._turn[boxes].T
        sin = sin * self.scale[1 - axis] / self.scale[axis]
        along, across = 4 * boxes + axis, 4 * boxes + 1 - axis
        terms = [(along, outward - cos), (along + 2, outward + cos), (across, -sin), (across + 2, sin)]
        return at_most([(edge, weight / 2) for edge, weight in terms], (side >= 2) - inset[axis], cost)

    @cached_property
    def _turn(self) -> Floats:
        """[boxes, 2]: the cosine and sine of each rotation, without their signs."""
        angles = np.radians([*(element.rotation or 0 for element in self.page.elements), 0])
        return np.column_stack([np.abs(np.cos(angles)), np.abs(np.sin(angles))]).round(8)

    @cached_property
    def _pinned_askew(self) -> Bools:
        """[boxes, 4]: sides of a turned box that cannot be slid onto the canvas, since its position is given."""
        return np.tile(self.given[:, :2] & (self._turn[:, 1:] > 0), 2)

    @cached_property
    def _bleeds(self) -> Bools:
        """[boxes, 4]: sides that given numbers may force off the canvas."""
        sizes = np.nan_to_num(self.parts[:, 2:])
        seen = sizes * self._turn[:, :1] + (sizes * self.scale)[:, ::-1] * self._turn[:, 1:] / self.scale
        known = with_canvas(self.page)
        bleeds: Bools = np.tile(seen > 1 + ROUNDOFF, 2) | (known * _OUTWARD > _CANVAS_EDGES + ROUNDOFF)
        if not bleeds.any() or not len(self.nesting):
            return bleeds
        outer, inner = self.nesting[self.nesting[:, 0] != self.index[CANVAS]].T
        reach = np.where(self.fixed, known * _OUTWARD, np.inf)  # How far out each side can lie, given its holders.
        for _ in range(len(bleeds)):
            before = bleeds.copy(), reach.copy()
            np.minimum.at(reach, inner, reach[outer])
            visible = np.minimum(reach, _CANVAS_EDGES)
            cramped = visible[:, :2] + visible[:, 2:] < np.maximum(sizes, LEAST_SIZE) - ROUNDOFF
            bleeds |= np.tile(cramped, 2) & (reach > visible + ROUNDOFF) & np.isfinite(reach)
            open_holder = ~self.fixed[outer]
            np.logical_or.at(bleeds, outer, bleeds[inner] & open_holder)
            if (bleeds == before[0]).all() and (reach == before[1]).all():
                break
        return bleeds

    def _add_parents(self, needs: NeedList) -> None:
        family, index = self.family, self.index
        if family.clashes:
            needs.add(family.clashes, at_most([(np.full(len(family.clashes), 4 * index[CANVAS]), 1)], -1))  # 0 <= -1
        children = [
            child
            for child, parent in family.parents.items()
            if parent != CANVAS and (self.decided[index[child]] or self.decided[index[parent]])
        ]
        if children:
            outer, inner = np.array([(index[family.parents[child]], index[child]) for child in children]).T
            needs.relate([family.reasons[child] for child in children], outer, inner, CLAUSES["contains"][0])

    def _add_relations(self, needs: NeedList) -> None:
        by_kind: dict[RelationKind, list[Relation]] = defaultdict(list)
        for relation in self.page.stated:
            if relation.kind != "not_parallel" or self._are_siblings(relation.a, relation.b):
                by_kind[relation.kind].append(relation)
        for kind, relations in by_kind.items():
            a, b = np.array([(self.index[relation.a], self.index[relation.b]) for relation in relations]).T
            reasons: list[tuple[Reason, ...]] = [(relation,) for relation in relations]
            if kind == "not_parallel":
                why = self.family.reasons
                reasons = [(r, *why.get(r.a, ()), *why.get(r.b, ())) for r in relations]
            for ways in CLAUSES[kind]:
                needs.relate(reasons, a, b, ways)
            if self.gap and kind in _SPACED:
                spaced = (self.decided[a] | self.decided[b]) & (np.maximum(a, b) != self.index[CANVAS])
                reasons = [(relations[position], Fact("gap")) for position in np.flatnonzero(spaced)]
                needs.relate(reasons, a[spaced], b[spaced], CLAUSES[kind][0], self.gap / self.scale)

    def _are_siblings(self, a: str, b: str) -> bool:
        parents = self.family.parents
        return CANVAS not in (a, b) and parents.get(a, CANVAS) == parents.get(b, CANVAS)
