"""The change from one canvas to another, and where it takes a box that is considered alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from layloom.assist.resize.canvases import Canvas
from layloom.assist.resize.parts import Part, Placement, X, Y, bounds_of, end, from_edges
from layloom.document import Rect

_ON_EDGE = 0.008
_NEAR, _CENTRED = 0.2, 0.02


@dataclass(frozen=True)
class Change:
    old: Rect
    new: Canvas
    rim: float = 0.03  # Of the old shorter side. Distances from an edge up to this are scaled, and never stretched.

    @cached_property
    def safe(self) -> Rect:
        return self.new.safe.within(self.new.rect)

    @cached_property
    def stretch(self) -> tuple[float, float]:
        return self.new.width / self.old.width, self.new.height / self.old.height

    @cached_property
    def fit(self) -> float:
        """The scale of scale-to-fit."""
        return min(self.stretch)

    @cached_property
    def safe_fit(self) -> float:
        return min(self.safe.width / self.old.width, self.safe.height / self.old.height)

    @cached_property
    def even(self) -> float:
        """The scale at which things take the share of the canvas's area that they had."""
        return math.sqrt(self.stretch[X] * self.stretch[Y])

    @cached_property
    def side(self) -> float:
        """The shorter side of the old canvas, by which its distances are judged."""
        return min(self.old[2:])

    def line(self, at: float, axis: int) -> float:
        """Where an upright or level line goes. Order is kept, and what was on or past an edge still is."""
        length, new_length = self.old[axis + 2], self.new.rect[axis + 2]
        if at <= _ON_EDGE * self.side:
            return min(at, 0) * self.stretch[axis]
        if at >= length - _ON_EDGE * self.side:
            return new_length + max(at - length, 0) * self.stretch[axis]
        return self._inner(at, axis)

    def stretched(self, box: Rect) -> Rect:
        left, top, right, bottom = (self.line(edge, k % 2) for k, edge in enumerate(box.edges))
        return from_edges(left, top, right, bottom)

    def anchored(self, box: Rect, scale: float) -> Rect:
        """Scaled, and in the same place against the nearest edges."""
        x, y = (self._start(box, scale, axis) for axis in (X, Y))
        return Rect(x, y, box.width * scale, box.height * scale)

    def pinned(self, members: Sequence[Part], *, may_stretch: bool = True, scale: float | None = None) -> Placement:
        """One drawing's place, by its own bounds and the two canvases alone: the same on every page that shows it."""
        scale, bounds = scale or self.safe_fit, bounds_of(part.box.rotated(part.rotation) for part in members)
        if may_stretch and len(members) == 1 and self.is_field(members[0]):
            return {members[0]: members[0].filling(self._ruled(bounds), self.safe_fit)}
        bleeds = [any(part.bleeds[side] for part in members) for side in range(4)]
        spanned = [self.stretch[axis] for axis in (X, Y) if bleeds[axis] and bleeds[axis + 2]]
        if len(spanned) == 2 or (spanned and may_stretch):
            scale = max(spanned)
            corner = self._covering(bleeds, bounds, scale)
        else:
            corner = list(self.anchored(bounds, scale)[:2])
        return {part: part.scaled(scale, bounds, *corner) for part in members}

    def is_field(self, part: Part) -> bool:
        """A surface large enough to be part of the page, and not of a drawing."""
        return part.stretches and (max(part.seen[2:]) > _NEAR * self.side or sum(part.bleeds) > 1)

    def _covering(self, bleeds: Sequence[bool], bounds: Rect, scale: float) -> list[float]:
        """Art that ran from edge to edge still does. Along another edge, it slides out so as to show no more."""
        corner = []
        for axis in (X, Y):
            length, spare = bounds[axis + 2] * scale, self.new.rect[axis + 2] - self.old[axis + 2] * scale
            if bleeds[axis] and bleeds[axis + 2]:
                corner.append(bounds[axis] * scale + spare / 2)
            elif bleeds[axis] and spare < 0:
                corner.append(self.line(end(bounds, axis), axis) - length)
            elif bleeds[axis + 2] and spare < 0:
                corner.append(self.line(bounds[axis], axis))
            else:
                corner.append(self._start(bounds, scale, axis))
        return corner

    def _ruled(self, box: Rect) -> Rect:
        """Stretched, except that a rule keeps its weight."""
        stretched, anchored = list(self.stretched(box)), self.anchored(box, self.safe_fit)
        for axis in (X, Y):
            if box[axis + 2] < 0.02 * self.side:
                stretched[axis::2] = anchored[axis::2]
        return Rect(*stretched)

    def _inner(self, at: float, axis: int) -> float:
        length, rim = self.old[axis + 2], self.rim * self.side
        start, stop, scaled = self.safe[axis], end(self.safe, axis), rim * self.safe_fit
        return float(np.interp(at, (0, rim, length - rim, length), (start, start + scaled, stop - scaled, stop)))

    def _start(self, box: Rect, scale: float, axis: int) -> float:
        before, after, length = box[axis], self.old[axis + 2] - end(box, axis), box[axis + 2] * scale
        edge = _ON_EDGE * self.side
        if abs(before - after) < _CENTRED * self.side or min(before, after) > _NEAR * self.side:
            return self._inner(box[axis] + box[axis + 2] / 2, axis) - length / 2
        if before < after:
            return before * scale if before <= edge else self.safe[axis] + before * self.safe_fit
        if after <= edge:
            return self.new.rect[axis + 2] - after * scale - length
        return end(self.safe, axis) - after * self.safe_fit - length
