"""Blocks that hold others: rows, columns, and frames such as a card or the page."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from layloom.assist.resize.blocks import Block, Piece, Setting, Surface
from layloom.assist.resize.canvases import Insets
from layloom.assist.resize.parts import Part, Placement, X, Y, along, end, from_edges
from layloom.assist.resize.springs import Spring, fixed, in_series, share, side_by_side
from layloom.document import Rect

_CLOSE, _FAR = 0.03, 0.12  # Of the old shorter side: a gap within a group, and one between groups.
_MARGIN = 0.065  # Of the new shorter side: what a wide margin may be narrowed to.
_FLOAT = 0.06  # Of a block's height: what each pad claims at least, so that a block that filled its frame is centred.
_LEVEL = 0.012  # Of the old shorter side: lines this near are one.


@dataclass(eq=False)
class Stack(Block):
    """Blocks one after another along an axis."""

    axis: int
    blocks: Sequence[Block]
    bounds: Rect
    gaps: Sequence[float]
    tiled: bool = False  # Its blocks share out all of its room, edge to edge.
    is_new: bool = False  # Made by a reflow, so that the blocks' old places say nothing about their new ones.

    def __post_init__(self) -> None:
        anchors = {block.anchor for block in self.blocks} - {None}
        self.anchor = anchors.pop() if len(anchors) == 1 else None
        if self.axis == X and self.anchor and not self.is_new:
            self.anchor = None
        self.is_surface = self.tiled or all(block.is_surface for block in self.blocks)

    def parts(self) -> Iterator[Part]:
        for block in self.blocks:
            yield from block.parts()

    def across(self, setting: Setting) -> Spring:
        if self.axis == X:
            row = in_series(self._springs(setting, [setting.across(block) for block in self.blocks]))
            if not self.is_surface or self.bounds.width < setting.change.old.width / 2:
                return row
            return row._replace(
                most=max(row.most, self.bounds.width * setting.change.stretch[X]), weight=self.bounds.width
            )
        springs = [setting.across(block) for block in self.blocks]
        widest = side_by_side(springs)
        natural = widest.natural
        if not self.is_new:
            beside = ((self.bounds.width - block.bounds.width) * setting.scale for block in self.blocks)
            natural = max(spring.natural + rest for spring, rest in zip(springs, beside, strict=True))
        elif self.bounds.width > natural / setting.scale:
            natural = max(natural, min(self.bounds.width * setting.scale, self.widest(setting)))
        is_loose = self.anchor is None and max(self.gaps) > _FAR * setting.change.side and not self.is_new
        least = max(s.least + sum(self._rims(setting, b)) for s, b in zip(springs, self.blocks, strict=True))
        most = math.inf if is_loose or self.tiled else max(widest.most, natural)
        return Spring(least, max(natural, least), max(most, least), self.bounds.width * (most > 1.05 * natural))

    def widest(self, setting: Setting) -> float:
        if self.axis == Y and self.is_new:
            return max(block.widest(setting) for block in self.blocks)
        return super().widest(setting)

    def down(self, setting: Setting, width: float) -> Spring:
        heights = self._heights(setting, self._columns(setting, width))
        return in_series(self._springs(setting, heights)) if self.axis == Y else side_by_side(heights)

    def place(self, setting: Setting, room: Rect, anchor: float, into: Placement) -> None:
        columns = self._columns(setting, room.width)
        heights = self._heights(setting, columns)
        if self.axis == Y:
            rows = self._run(setting, heights, room.height)
        else:
            rows = [self._level(setting, *pair, room.height) for pair in zip(self.blocks, heights, strict=True)]
        for block, (x, width), (y, height) in zip(self.blocks, columns, rows, strict=True):
            spot = Rect(room.x + x, room.y + y, width, height)
            block.place(setting, spot, self._anchor(setting, block) if self.axis == Y else 0.5, into)

    def _heights(self, setting: Setting, columns: Sequence[tuple[float, float]]) -> list[Spring]:
        return [setting.down(block, width) for block, (_, width) in zip(self.blocks, columns, strict=True)]

    def _columns(self, setting: Setting, width: float) -> list[tuple[float, float]]:
        """Each block's start and width."""
        if self.axis == X:
            return self._run(setting, [setting.across(block) for block in self.blocks], width)
        return [self._column(setting, block, width) for block in self.blocks]

    def _column(self, setting: Setting, block: Block, width: float) -> tuple[float, float]:
        if self.tiled:
            return 0, width
        anchor, spring, (left, right) = self._anchor(setting, block), setting.across(block), self._rims(setting, block)
        if self.is_new:
            length = max(min(width, block.widest(setting)), spring.least)
            return (width - length) * anchor, length
        share_of = block.bounds.width / self.bounds.width if self.bounds.width else 1
        if block.is_surface and share_of > 0.97:
            return 0, width
        line = _place_of(block.bounds, self.bounds, X, anchor) * width
        free = min((line - left) / max(anchor, 1e-9), (width - right - line) / max(1 - anchor, 1e-9), key=abs)
        if anchor in (0, 1):
            free = line - left if anchor else width - right - line
        length = spring.nearest(min(max(spring.natural, share_of * width), free))
        return max(min(line - anchor * length, width - right - length), left), length

    def _rims(self, setting: Setting, block: Block) -> tuple[float, float]:
        """Where one block took the column to the edge of the page, the others still keep off it."""
        old, margin = setting.change.old, _MARGIN * min(setting.change.new[:2])
        if self.tiled or self.is_new:
            return 0, 0
        sides = ((self.bounds.x, block.bounds.x), (old.width - self.bounds.right, old.width - block.bounds.right))
        left, right = (max(min(own * setting.change.fit, margin) - all * setting.change.fit, 0) for all, own in sides)
        return left, right

    def _anchor(self, setting: Setting, block: Block) -> float:
        if self.is_new:
            own = block.anchor if block.anchor is not None else None if _is_broad(setting, block) else self.anchor
            return 0.5 if own is None else own
        return anchor_in(block, self.bounds, X, _LEVEL * setting.change.side, self.anchor)

    def _level(self, setting: Setting, block: Block, spring: Spring, height: float) -> tuple[float, float]:
        """A block's start and height in a row."""
        share_of = block.bounds.height / self.bounds.height if self.bounds.height and not self.is_new else 1
        if self.tiled or (block.is_surface and share_of > 0.97 and not self.is_new):
            return 0, height
        length = spring.nearest(min(max(spring.natural, share_of * height), height))
        tops = [other.bounds.y - self.bounds.y for other in self.blocks]
        near = _LEVEL * setting.change.side
        anchor = 0.5 if self.is_new else 0 if max(tops) < near else anchor_in(block, self.bounds, Y, near)
        return (height - length) * anchor, length

    def _springs(self, setting: Setting, blocks: Sequence[Spring]) -> list[Spring]:
        """The blocks' springs with those of the gaps between them."""
        springs = [blocks[0]]
        for gap, block, pair in zip(self.gaps, blocks[1:], pairwise(self.blocks), strict=True):
            near = _end_length(pair[0], -1) + _end_length(pair[1], 0) if self.axis == Y and not self.is_new else 0
            # What nested in a hollow of a stack is set clear of it, as the hollow moves.
            is_nested = gap < 0 and any(isinstance(one, Stack) for one in pair)
            between = _gap(setting, _CLOSE / 2 * setting.change.side if is_nested else gap, self.axis, near / 2)
            springs += [fixed(0) if self.tiled else between, block]
        return springs

    def _run(self, setting: Setting, blocks: Sequence[Spring], total: float) -> list[tuple[float, float]]:
        lengths = share(self._springs(setting, blocks), total)
        spare = total - sum(lengths)
        if self.tiled:
            lengths, spare = [length * total / max(total - spare, 1e-9) for length in lengths], 0
        elif self.axis == X and self.is_surface:  # Cards share what is left, so that their row keeps its edges.
            growth = 1 + spare / max(sum(lengths[::2]), 1e-9)
            lengths[::2], spare = [length * growth for length in lengths[::2]], 0
        at, run = spare * (0.5 if self.axis == Y or self.anchor is None or self.is_new else self.anchor), []
        for length in lengths:
            run.append((at, length))
            at += length
        return run[::2]


@dataclass(eq=False)
class Frame(Block):
    """Padding around a block: a card with its skin, a band of the page, or the page itself."""

    bounds: Rect
    block: Block
    skin: Part | None = None
    is_tile: bool = False  # It shares out the page with its neighbours, and so takes any shape.
    reserved: Insets = field(default_factory=Insets)  # What the block must keep out of, in the new canvas's units.
    was_reserved: Insets = field(default_factory=Insets)  # The same on the old canvas.
    sinks: float = 0.0  # Weight added to the space under the block, as a share of the block's height.

    def __post_init__(self) -> None:
        self.is_surface = True
        self._pads = Insets.between(self.was_reserved.within(self.bounds), self.block.bounds)

    def parts(self) -> Iterator[Part]:
        yield from [self.skin] if self.skin else []
        yield from self.block.parts()

    def across(self, setting: Setting) -> Spring:
        inner = setting.across(self.block)
        return self._whole(setting, X, in_series([self._pad(setting, X), inner, self._pad(setting, X + 2)]))

    def down(self, setting: Setting, width: float) -> Spring:
        return self._whole(setting, Y, in_series(self._downward(setting, self._column(setting, width)[1])))

    def place(self, setting: Setting, room: Rect, anchor: float, into: Placement) -> None:
        if self.skin:
            into[self.skin] = self.skin.filling(room, setting.scale)
        x, width = self._column(setting, room.width)
        above, height, below = share(self._downward(setting, width), room.height)
        above += (room.height - above - height - below) / 2
        if _is_tiled(self.block):
            above, height = 0, room.height
        self.block.place(setting, Rect(room.x + x, room.y + above, width, height), self._anchor(setting), into)

    def _whole(self, setting: Setting, axis: int, spring: Spring) -> Spring:
        length, change = self.bounds[axis + 2], setting.change
        if self.is_tile:
            is_band = length < change.old[axis + 2] / 4
            return spring._replace(most=math.inf, weight=length * (0.3 if is_band else 1))
        if self.bounds.height < 0.2 * change.side and (axis == Y or length < change.old.width / 2):  # A button.
            return Spring(spring.least, spring.natural, spring.natural)
        return spring._replace(most=max(spring.natural, length * change.stretch[axis]))

    def _downward(self, setting: Setting, width: float) -> list[Spring]:
        above, below, height = self._pad(setting, Y), self._pad(setting, Y + 2), self.block.bounds.height
        bleeds = [any(part.bleeds[side] for part in self.block.parts()) for side in (1, 3)]
        if not _is_tiled(self.block) and (all(bleeds) or not any(bleeds)):
            ends = [_end_length(self.block, which) / 2 + _FLOAT * height for which in (0, -1)]
            more = (0, self.sinks * height) if self.sinks > _FLOAT else (ends[0], ends[1] + self.sinks * height)
            above, below = (
                pad._replace(most=math.inf, weight=pad.weight + extra)
                for pad, extra in zip((above, below), more, strict=True)
            )
        if self._is_card_of_text and self._pads.top < 1.3 * self._pads.bottom:
            above = above._replace(weight=above.weight / 8)  # So that the cards of a row start their words level.
        if self.sinks > _FLOAT:  # Under a title, words start where they did.
            above = above._replace(
                natural=min(above.natural, above.least + _FAR * setting.change.side * setting.scale / 2)
            )
            above = above._replace(weight=above.weight / 4)
        return [above, setting.down(self.block, width), below]

    def _pad(self, setting: Setting, side: int) -> Spring:
        if _is_tiled(self.block):
            return fixed(0)
        pad, change = self._pads[side], setting.change
        if pad <= 0.002 * change.side and not self.reserved[side] and not self.was_reserved[side]:
            return fixed(min(pad, 0) * change.fit)
        pad, margin = max(pad, 0), _MARGIN * min(change.new[:2])
        least = min(pad * min(setting.scale, max(change.stretch[side % 2], 0.75 * setting.scale)), margin)
        least = max(least - self.reserved[side], 0)
        natural = max(pad * setting.scale - self.reserved[side] * (not self.was_reserved[side]), least)
        return Spring(self.reserved[side] + least, self.reserved[side] + natural, math.inf, pad)

    def _anchor(self, setting: Setting) -> float:
        left, right, near = self._pads.left, self._pads.right, _LEVEL * setting.change.side
        if self.block.anchor is None or not (self.skin or self.sinks):
            if abs(left - right) < 2 * near:
                return 0.5
            if 2.5 * min(left, right) > max(left, right) and self.block.anchor != 0.5:
                return left / (left + right)
        return anchor_in(self.block, self.was_reserved.within(self.bounds), X, near)

    def _column(self, setting: Setting, width: float) -> tuple[float, float]:
        if _is_tiled(self.block):
            return 0, width
        inner, left, right = setting.across(self.block), self._pad(setting, X).least, self._pad(setting, X + 2).least
        before = self.was_reserved.within(self.bounds)
        start, span = self.reserved.left, width - self.reserved.left - self.reserved.right
        wanted = max(inner.natural, span * self.block.bounds.width / max(before.width, 1e-9))
        length, anchor = inner.nearest(min(wanted, width - left - right)), self._anchor(setting)
        line = start + span * _place_of(self.block.bounds, before, X, anchor)
        if self._is_card_of_text and self._pads.left < self.bounds.width / 5:
            line = self._pad(setting, X).natural
        return max(min(line - anchor * length, width - right - length), left), length

    @property
    def _is_card_of_text(self) -> bool:
        return bool(self.skin) and not self.is_tile and self.block.anchor == 0 and isinstance(self.block, Stack)


@dataclass(eq=False)
class Ridden(Block):
    """A surface with things that lie across its edge, such as a badge or a shadow. They follow it."""

    block: Block
    riders: Sequence[Block]

    def __post_init__(self) -> None:
        self.bounds, self.anchor, self.is_surface = self.block.bounds, self.block.anchor, True

    def parts(self) -> Iterator[Part]:
        for block in (self.block, *self.riders):
            yield from block.parts()

    def across(self, setting: Setting) -> Spring:
        return setting.across(self.block)

    def down(self, setting: Setting, width: float) -> Spring:
        return setting.down(self.block, width)

    def place(self, setting: Setting, room: Rect, anchor: float, into: Placement) -> None:
        self.block.place(setting, room, anchor, into)
        self.carry(setting, room, into)

    def carry(self, setting: Setting, room: Rect, into: Placement) -> None:
        scale = min(setting.scale, math.sqrt(room.area / max(self.bounds.area, 1e-9)))
        for rider in self.riders:
            if isinstance(rider, Surface) and rider.bounds.area > self.bounds.area / 2:
                edges = zip(room.edges, rider.bounds.edges, self.bounds.edges, strict=True)
                rider.place(setting, from_edges(*(new + (own - old) * scale for new, own, old in edges)), 0, into)
                continue
            spot = rider.bounds
            for axis in (X, Y):
                at = min(max(_place_of(rider.bounds, self.bounds, axis, 0.5), 0), 1)
                offset = rider.bounds[axis] - self.bounds[axis] - at * self.bounds[axis + 2]
                start = room[axis] + at * room[axis + 2] + offset * scale
                spot = along(axis, start, rider.bounds[axis + 2] * scale, spot)
            Piece(list(rider.parts())).put(scale, spot, (0, 0), into)


def gaps_between(blocks: Sequence[Block], axis: int) -> list[float]:
    return [b.bounds[axis] - end(a.bounds, axis) for a, b in pairwise(blocks)]


def anchor_in(block: Block, outer: Rect, axis: int, near: float, usual: float | None = None) -> float:
    """The point of a block, from 0 to 1, that is tied to its place in `outer`."""
    before, after = block.bounds[axis] - outer[axis], end(outer, axis) - end(block.bounds, axis)
    own = block.anchor if axis == X and not block.is_surface else None
    if before < near and after < near:
        return own if own is not None else 0.5 if usual is None else usual
    if abs(before - after) < 2 * near and not (own is not None and own == usual):
        return 0.5
    if own is not None:
        return own
    if axis == X and min(before, after) < near and usual is not None and block.bounds.width > 0.55 * outer.width:
        return usual if (before < near) == (usual == 0) else 0.5
    return 0 if before < near else 1 if after < near else before / (before + after)


def _place_of(box: Rect, outer: Rect, axis: int, anchor: float) -> float:
    """How far through `outer` a point of the box lies."""
    return (box[axis] + anchor * box[axis + 2] - outer[axis]) / outer[axis + 2] if outer[axis + 2] > 0 else 0.5


def _gap(setting: Setting, gap: float, axis: int, near: float) -> Spring:
    """A small gap says that things belong together, and is kept. A large one is the page's spare room.

    It also takes the stretch that the `near` halves of its neighbours refuse: designers move things by their centres.
    """
    side, natural = setting.change.side, max(gap * setting.scale, setting.gap or -math.inf)
    if gap <= 0:
        return fixed(natural)
    looseness = min(max((gap / side - _CLOSE) / (_FAR - _CLOSE), 0), 1)
    least = max(min(0.75 * natural, 0.045 * min(setting.change.new[:2])), setting.gap)
    most = math.inf if looseness == 1 else natural * (1 + (0.4 if axis == Y else 0.1) + 1.5 * looseness)
    return Spring(least, natural, most + min(0.15 * near * setting.scale, natural), gap + near)


def _end_length(block: Block, which: int) -> float:
    """The height of the first or last thing in a block, if that does not stretch."""
    while isinstance(block, Stack) and block.axis == Y:
        block = block.blocks[which]
    return 0 if block.is_surface else block.bounds.height


def _is_tiled(block: Block) -> bool:
    return isinstance(block, Stack) and block.tiled


def _is_broad(setting: Setting, block: Block) -> bool:
    return block.bounds.width > 0.2 * setting.change.old.width
