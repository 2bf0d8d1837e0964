"""Drafts for crowded pages, made from their structure.

The model learnt from pages of tens of elements. Given hundreds, it draws each as if it had a page to itself, and no
solver can make a layout of that pile. So the page is cut up instead: by what holds what, and then by what is above or
beside what.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache, partial

import numpy as np

from layloom.constraints import Rules
from layloom.constraints.meaning import Ints
from layloom.document import Element, Page, Rect
from layloom.document.geometry import Floats
from layloom.document.kinds import BACKGROUND_KINDS
from layloom.fields import pairs
from layloom.fields.schema import Flags
from layloom.proposers import Draft, Proposer, Task
from layloom.proposers.flexdm import FlexDMProposer
from layloom.proposers.layering import collisions
from layloom.proposers.tiles import Scale, Size, Tile, Tiler

_CROWD = 64  # Open boxes, up to which the model is asked.
MANY = 30  # From so many, its drafts are dropped if they are a pile:
_COVERED, _PILED = 0.5, 0.3  # pairs of containers share this much of the smaller, and there are so many for each.
_DEEPEST = 60  # Of nesting, and of rows within columns.
_PINNED = 0.1  # The share of boxes that may be tied to a spot, which tiles take no notice of.
_CELLS = 32  # Along each side, in the search for free room.
_COMFORTABLE = 22  # Canvas units: the least unit,
_LEAST_UNIT = (0.016, 0.052)  # within these shares of the canvas's shorter side.
_MOST_UNIT = 0.1
_SQUARE_KINDS = frozenset({"icon", "checkbox", "radio_button"})
_BAR_KINDS = frozenset({"title", "toolbar", "multi_tab", "list_item", "button_bar", "bottom_navigation"})
_EM, _LETTER, _LINE = 0.75, 0.55, 24  # In units; in ems; and the longest line, in ems.
_IN_COLUMN = [pairs.PLANES.index(kind) for kind in ("align_left", "align_right", "align_center_x")]
_IN_ROW = [pairs.PLANES.index(kind) for kind in ("align_top", "align_bottom", "align_center_y")]


@dataclass(frozen=True, kw_only=True)
class Tiling(FlexDMProposer):
    """Tiles crowded pages, and leaves all else to the model."""

    margin: float = 0
    gap: float = 0

    def arrange(self, task: Task, count: int, rng: np.random.Generator) -> list[Draft]:
        page = task.page
        crowd = sum(not element.is_placed for element in page.elements)
        modelled = cache(partial(super().arrange, task, count, rng))
        needs_tiles = crowd > _CROWD or (crowd >= MANY and _is_pile(modelled(), task))
        if not needs_tiles or not (plan := _Plan(task)).is_free:
            return modelled()
        if any(element.type is None for element in page.elements):
            typed = zip(super().arrange(task, 1, rng)[0].page.elements, page.elements, strict=True)
            page = page.with_elements(new.replace(box=old.box) for new, old in typed)
        sure = frozenset(element.id for element in page.elements if not element.is_placed)
        drafts = []
        for rank in range(count):
            # The first has the usual proportions, and each alternative its own.
            breadth, elongation = (2 ** rng.uniform(-1, 1, 2)).tolist() if rank else (1, 1)
            tiler = Tiler(partial(_size, page, task, elongation), 1.5 * breadth, self.gap)
            if tiled := plan.tiled(page, tiler, self.margin):
                drafts.append(Draft(tiled, -rank, sure))
        return drafts or modelled()


def _is_pile(drafts: Sequence[Draft], task: Task) -> bool:
    """Whether even the best has its containers on top of each other."""
    holders = {name for name, holds in zip(task.page.ids, task.planes[pairs.CONTAINS], strict=True) if holds.any()}
    best = max(drafts, key=lambda draft: draft.score)
    return sum(map(holders.issuperset, collisions(best.page, task, _COVERED))) > _PILED * len(holders)


def with_tiling(proposer: Proposer, margin: float, gap: float) -> Proposer:
    """A house style and ASR were chosen for their own layouts, and are left as they are."""
    if not isinstance(proposer, FlexDMProposer):
        return proposer
    return Tiling(**{each.name: getattr(proposer, each.name) for each in fields(proposer)}, margin=margin, gap=gap)


class _Plan:
    """Who lies directly in whom, and who comes before whom down and across."""

    def __init__(self, task: Task) -> None:
        elements, planes = task.page.elements, task.planes
        holds = planes[pairs.CONTAINS] & ~planes[pairs.CONTAINS].T
        depth = holds.sum(0)
        self._parents = np.where(depth > 0, (holds * (depth[:, None] + 1) * (depth[:, None] < _DEEPEST)).argmax(0), -1)
        self._is_sleeve = holds.any(1) & (depth >= _DEEPEST)  # It shares its holder's box.
        self._order = np.array(task.order, dtype=np.intp)
        placed = np.array([element.is_placed for element in elements])
        self._fixed = placed & ~holds[~placed].any(0)
        pinned = ~self._fixed & [element.parts[:2] != (None, None) for element in elements]
        self.is_free = pinned.sum() <= _PINNED * (~self._fixed).sum()

        # What is said of two boxes sets the order of those that hold them.
        within = (holds | np.eye(len(holds), dtype=bool)).astype(np.float32)
        down, across = (within @ planes[side].astype(np.float32) @ within.T > 0 for side in range(2))
        places = np.argsort(self._order)
        listed = places[:, None] < places
        unrelated = ~(down | down.T | across | across.T) & listed
        # Two that each hold something above part of the other can only stand side by side, and the reverse.
        abreast, stacked = (
            one & one.T & ~(other | other.T) & listed for one, other in ((down, across), (across, down))
        )
        self._down = (down & ~down.T) | stacked | (unrelated & planes[_IN_COLUMN].any(0))
        self._across = (across & ~across.T) | abreast | (unrelated & planes[_IN_ROW].any(0))

    def tiled(self, page: Page, tiler: Tiler, margin: float) -> Page | None:
        """None if the boxes that are given leave too little room in one piece."""
        side = min(page.width, page.height)
        least = float(np.clip(_COMFORTABLE, *np.multiply(_LEAST_UNIT, side)))
        boxes: dict[int, Rect] = {}
        for holder in (-1, *np.flatnonzero(self._fixed).tolist()):
            inside = self._inside(holder)
            if self._fixed[inside].all():
                continue
            frame = page.canvas if holder < 0 else page.elements[holder].rect
            backdrops = [i for i in inside.tolist() if page.elements[i].kind in BACKGROUND_KINDS]
            backdrops = [i for i in backdrops if i not in self._parents]
            boxes |= dict.fromkeys(backdrops, frame)
            inside = inside[~np.isin(inside, backdrops)]
            loose, fixed = inside[~self._fixed[inside]], inside[self._fixed[inside]]
            if len(loose):
                rim = margin * (holder < 0)
                usable = Rect(frame.x + rim, frame.y + rim, frame.width - 2 * rim, frame.height - 2 * rim)
                room = _free_room(usable, [page.elements[i].rect for i in fixed])
                own, fits = tiler.fit(self._tile(None, loose, 0), room, least, _MOST_UNIT * side)
                if not fits and room.area < usable.area / 2:
                    return None
                boxes |= own
        for sleeve in np.flatnonzero(self._is_sleeve).tolist():
            holder = self._parents[sleeve]
            boxes[sleeve] = boxes.get(holder) or page.elements[holder].rect
        step = Rules(page).unit
        return page.with_elements(_in_box(e, boxes.get(i), step) for i, e in enumerate(page.elements))

    def _inside(self, holder: int) -> Ints:
        return self._order[((self._parents == holder) & ~self._is_sleeve)[self._order]]

    def _tile(self, element: int | None, members: Ints, depth: int) -> Tile:
        """The element's tile, with its members in a column or a row of groups, or in lines if nothing orders them."""

        def part(group: Ints) -> Tile:
            if len(group) > 1:
                return self._tile(None, group, depth + 1)
            return self._tile(int(group[0]), self._inside(group[0]), depth + 1)

        if len(members) > 1 and depth < _DEEPEST:
            down, across = self._down[np.ix_(members, members)], self._across[np.ix_(members, members)]
            if (groups := _components(down | across)).any():
                return Tile(element, "wrap", [part(members[groups == group]) for group in np.unique(groups)])
            abreast, stacked = across & ~(down | down.T), down & ~(across | across.T)
            # Where neither cut is clean, as in a pinwheel, the solver has to mend one of them.
            for before, ties in ((down, abreast), (across, stacked), (down, np.zeros_like(down))):
                if (levels := _levels(before, _components(ties))).any():
                    parts = [part(members[levels == level]) for level in np.unique(levels)]
                    return Tile(element, "column" if before is down else "row", parts)
        return Tile(element, "wrap", [part(member) for member in members[:, None]])


def _components(links: Flags) -> Ints:
    """For each, the first of those that it is linked to by any path."""
    a, b = np.nonzero(links | links.T)
    first = np.arange(len(links))
    while (first[a] != first[b]).any():
        np.minimum.at(first, a, first[b])
        first = first[first]
    return first


def _levels(before: Flags, groups: Ints) -> Ints:
    """For each, how many groups in a row come before its own. Groups that go round in a circle share the last level."""
    a, b = np.nonzero(before)
    leads = np.zeros_like(before)
    leads[groups[a], groups[b]] = groups[a] != groups[b]
    levels, waiting, awaited = np.zeros(len(before), np.intp), np.ones(len(before), bool), leads.sum(0)
    while (ready := waiting & (awaited == 0)).any():
        waiting &= ~ready
        awaited -= leads[ready].sum(0)
        levels += waiting
    return np.asarray(levels[groups] - levels[groups].min())


def _free_room(frame: Rect, others: Sequence[Rect]) -> Rect:
    """The largest part of the frame that is clear of the others. One that covers nearly all of it is a backdrop."""
    others = [other for other in others if other.area < 0.9 * frame.area]
    if not others or not frame.area:
        return frame
    step = np.array(frame[2:] * 2) / _CELLS
    spans: Floats = (np.array([other.edges for other in others]) - frame[:2] * 2) / step
    taken = np.zeros((_CELLS, _CELLS), np.int32)
    for left, top, right, bottom in np.hstack([np.floor(spans[:, :2]), np.ceil(spans[:, 2:])]).clip(0).astype(int):
        taken[top:bottom, left:right] = 1
    sums = np.pad(taken.cumsum(0).cumsum(1), (1, 0))
    start, end = np.triu_indices(_CELLS + 1, 1)
    bands = sums[end] - sums[start]
    areas = np.outer(end - start, end - start) * (bands[:, end] == bands[:, start])
    down, across = np.unravel_index(areas.argmax(), areas.shape)
    cells = (start[across], start[down], end[across] - start[across], end[down] - start[down])
    return Rect(*(step * cells + (frame.x, frame.y, 0, 0)).tolist())


def _size(page: Page, task: Task, elongation: float, index: int, scale: Scale) -> Size:
    element, (unit, air, bars, _) = page.elements[index], scale
    aspect = task.aspects.get(element.id, 1.0 if element.kind in _SQUARE_KINDS else None)
    most_width = most_height = math.inf
    if element.is_text:
        em = element.font_size or _EM * unit
        length = len(element.text or "") * _LETTER * em or 3 * unit * elongation
        width = min(length + em, _LINE * em * elongation, 0.9 * page.width)
        height = math.ceil(length / width) * em / _EM
        most_height = 2 * max(height, unit)
    elif aspect:
        aspect = min(max(aspect, 0.25), 4)  # Any thinner would be too small to see.
        width, height = 1.2 * unit * max(aspect, 1), 1.2 * unit / min(aspect, 1)
    else:
        width, height = 2 * unit * elongation, 1.5 * unit
    width, height = (unit + air * max(natural - unit, 0) for natural in (width, height))
    given_width, given_height = element.parts[2:]
    if given_width is not None:
        width = most_width = given_width
    if given_height is not None:
        height = most_height = given_height
    aspect = aspect if element.parts[2:] == (None, None) else None
    return Size(width, height, most_width, most_height, aspect, bars and element.kind in _BAR_KINDS)


def _in_box(element: Element, box: Rect | None, step: float) -> Element:
    """Edges are rounded, and not sizes, so that lines stay shared and gaps stay equal."""
    if box is None:
        return element
    left, top, right, bottom = (math.floor(edge / step + 0.501) * step for edge in box.edges)
    box = Rect(left, top, right - left, bottom - top)
    x, y, width, height = (new if given is None else given for given, new in zip(element.parts, box, strict=True))
    return element.replace(box=(x, y, width, height))
