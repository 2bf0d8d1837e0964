"""What a designer tries on a page's rows and columns: the figure elsewhere, another alignment, another measure.

Type keeps its size, words keep their order, and what is close together stays so.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from layloom.assist.resize.blocks import Block, Setting, Surface, Text
from layloom.assist.resize.parts import Part, Placement, Spot, X, Y, along, bounds_of, clipped, end
from layloom.assist.resize.stacks import Frame, Stack
from layloom.document import Rect

FIGURE = 0.035  # Of the canvas's area. Anything smaller is a logo, an icon or an ornament.
_FIELD = 0.15  # Of the canvas's area. On anything smaller, such as a card or a button, things stay as they are.
_BAND = 0.16  # Of the canvas's height. Anything lower is a header, a footer or a divider, and keeps its turn.
_LEVEL, _GUTTER, _IN_LINE = 0.012, 0.06, 0.05  # Of the canvas's shorter side.
RIM = 0.035  # Of the canvas's shorter side: the least margin that words are given.
_PARAGRAPH = 14  # Ems. Shorter lines are wrapped anew only for want of room.
SMALLEST, _LARGEST = 0.45, 1.35  # The scales of a figure.


class Moves(NamedTuple):
    """The choices that one draft applies throughout. Anchors run from 0 to 1, and `None` leaves a thing as it was."""

    mirror: bool = False
    turn: bool = False  # What was side by side is stacked, or the reverse.
    slot: int | None = None  # Where a column's figure goes: first, second or, with -1, last.
    align: float | None = None  # Of the things in a column.
    across: float | None = None  # Of the whole in its room.
    down: float | None = None
    measure: float = 1.0  # Times the width of paragraphs.
    zoom: float = 1.0  # Times the size of figures.
    air: float = 1.0  # Times the gaps between the groups of a column.


class Laid(NamedTuple):
    """A block whose inner arrangement is settled."""

    bounds: Rect
    spots: Placement

    def at(self, axis: int, start: float) -> Laid:
        shift = start - self.bounds[axis]

        def moved(box: Rect) -> Rect:
            return along(axis, box[axis] + shift, box[axis + 2], box)

        return Laid(moved(self.bounds), {part: Spot(moved(box), scale) for part, (box, scale) in self.spots.items()})

    def anchored(self, axis: int, room: Rect, anchor: float) -> Laid:
        return self.at(axis, room[axis] + anchor * (room[axis + 2] - self.bounds[axis + 2]))


@dataclass(frozen=True)
class Mover:
    moves: Moves
    setting: Setting
    sized: Collection[Part]  # These keep their width and height.

    def seated(self, block: Block, room: Rect) -> Laid:
        """The block, rearranged and at its new place in the room."""
        moves, old = self.moves, block.bounds
        if turned := moves.turn and self._turned(block, room):
            return turned
        laid = self._laid(block, room.width, room.height)
        bleeds = any(any(part.bleeds) for part in block.parts())  # Its room then has no margin for its words.
        for axis, anchor in ((X, moves.across), (Y, moves.down)):
            spare = room[axis + 2] - old[axis + 2]
            if anchor is None or (bleeds and anchor != 0.5):
                anchor = min(max((old[axis] - room[axis]) / spare, 0), 1) if spare > 1e-6 else 0.5
                anchor = 1 - anchor if axis == X and moves.mirror else anchor
            laid = laid.anchored(axis, room, anchor)
        return laid

    @property
    def _side(self) -> float:
        return self.setting.change.side

    def _laid(self, block: Block, width: float, height: float) -> Laid:
        """`width` and `height` are the most that it should take."""
        if isinstance(block, Text):
            words = block.words
            is_paragraph = words.width > _PARAGRAPH * words.size and words.lines > words.paragraphs
            return self._wrapped(block, min(block.bounds.width * self.moves.measure**is_paragraph, width))
        if isinstance(block, Frame):
            return self._framed(block)
        if isinstance(block, Stack):
            return self._column(block, width, height) if block.axis == Y else self._row(block, width, height)
        return self._scaled(block, self.moves.zoom, width, height)

    def _wrapped(self, text: Text, width: float) -> Laid:
        words, natural = text.words, self.setting.across(text).natural
        is_broken_by_hand = 1 < words.paragraphs == words.lines and not text.part.element.text_frame
        if text.part in self.sized or text.is_surface:
            return as_it_was(text)
        if is_broken_by_hand or abs(width - text.bounds.width) < _LEVEL * self._side:
            width = natural
        width = self.setting.across(text).nearest(width)
        box = text.bounds._replace(width=width, height=self.setting.down(text, width).natural)
        return Laid(box, {text.part: Spot(box, 1)})

    def _is_figure(self, block: Block) -> bool:
        return not block.has_words and block.bounds.area > FIGURE * self.setting.change.old.area

    def _may_leap(self, figure: Block) -> bool:
        """Many wordless pieces may be words that were turned into outlines, and so have their turn to be read."""
        roles = [part.role for part in figure.parts()]
        return figure.bounds.height > _BAND * self.setting.change.old.height and (len(roles) < 4 or "photo" in roles)

    def _scaled(self, block: Block, zoom: float, width: float, height: float) -> Laid:
        old = block.bounds
        if not self._is_figure(block) or any(part in self.sized or any(part.bleeds) for part in block.parts()):
            return as_it_was(block)
        scale = max(min(zoom, width / old.width, height / old.height, _LARGEST), SMALLEST)
        spots = {part: part.scaled(scale, old, old.x, old.y) for part in block.parts()}
        return Laid(old._replace(width=old.width * scale, height=old.height * scale), spots)

    def _framed(self, frame: Frame) -> Laid:
        laid, outer, inner = as_it_was(frame), frame.bounds, frame.block.bounds
        if outer.area < _FIELD * self.setting.change.old.area and outer.width < 0.9 * self.setting.change.old.width:
            return laid
        # The middle of a photo is its subject.
        mover = replace(self, moves=Moves(self.moves.mirror)) if frame.skin and frame.skin.role == "photo" else self
        seated = mover.seated(frame.block, padded(outer, inner, 2 * _GUTTER * self._side))
        fits = clipped(seated.bounds, outer).area >= 0.999 * seated.bounds.area
        return Laid(outer, laid.spots | seated.spots) if fits else laid

    def _row(self, row: Stack, width: float, height: float) -> Laid:
        laid = [self._laid(block, block.bounds.width, height) for block in row.blocks]
        order, gaps = list(range(len(laid))), list(row.gaps)
        is_list = not row.tiled and row.bounds.width < 0.4 * self.setting.change.old.width  # An icon and its label.
        if self.moves.mirror and not is_list:
            worded = iter([k for k in order if row.blocks[k].has_words])
            if (mirrored := [next(worded) if row.blocks[k].has_words else k for k in order[::-1]]) != order:
                order, gaps = mirrored, [max(gap, _LEVEL * self._side * (not row.tiled)) for gap in gaps[::-1]]
        for k, block in enumerate(row.blocks):
            if abs(block.bounds.y - row.bounds.y) > _LEVEL * self._side:
                laid[k] = laid[k].anchored(Y, block.bounds, 0.5)
        return _in_series(X, [laid[k] for k in order], gaps, row.bounds.x)

    def _column(self, column: Stack, width: float, height: float) -> Laid:
        blocks, gaps = list(column.blocks), list(column.gaps)
        figure = max(filter(self._is_figure, blocks), key=lambda block: block.bounds.area, default=None)
        spare = height - column.bounds.height
        laid = {block: self._laid(block, width, block.bounds.height + spare) for block in blocks if block is not figure}
        if figure:
            spare -= sum(own.bounds.height - block.bounds.height for block, own in laid.items())
            laid[figure] = self._laid(figure, width, figure.bounds.height + spare)
        spare = height - sum(gaps) - sum(own.bounds.height for own in laid.values())
        if loose := sum(max(gap - RIM * self._side, 0) for gap in gaps):
            air = max(min(self.moves.air - 1, spare / loose), -0.6)
            gaps = [gap + air * max(gap - RIM * self._side, 0) for gap in gaps]
        if figure and self.moves.slot is not None and self._may_leap(figure):
            old, new = blocks.index(figure), self.moves.slot % len(blocks)
            new = max(new, any(part.element.kind == "title" for part in blocks[0].parts()) * (old > 0))
            if new != old:
                gap = gaps.pop(min(old, len(gaps) - 1))
                blocks.insert(new, blocks.pop(old))
                gaps.insert(min(new, len(gaps)), gap)
                for k in {max(new - 1, 0), min(new, len(gaps) - 1)} if not column.tiled else ():
                    gaps[k] = max(gaps[k], _GUTTER / 2 * self._side)
        return _in_series(Y, [self._aligned(block, laid[block], column) for block in blocks], gaps, column.bounds.y)

    def _aligned(self, block: Block, laid: Laid, column: Stack) -> Laid:
        """Across its column. In a mirror, texts that start from one line go over together, and still do."""
        if self.moves.align is not None and not column.tiled:
            return laid.anchored(X, column.bounds, self.moves.align)
        anchor = 0.5 if block.anchor is None else block.anchor
        if block.anchor is None and abs(block.bounds.x - column.bounds.x) < _LEVEL * self._side:
            anchor = 0
        laid = laid.anchored(X, block.bounds, anchor)
        if not self.moves.mirror:
            return laid

        def line(other: Block) -> float:
            return other.bounds.x + anchor * other.bounds.width

        mates = [other for other in column.blocks if abs(line(other) - line(block)) < _IN_LINE * self._side]
        is_set = any(other.anchor == anchor for other in mates) and not self._is_figure(block)
        extent = bounds_of(other.bounds for other in mates) if is_set else laid.bounds
        return laid.at(X, laid.bounds.x + 2 * (column.bounds.center_x - extent.center_x))

    def _turned(self, block: Block, room: Rect) -> Laid | None:
        """A figure and its words, or a heading and the rest, the other way round. None if that has no room."""
        if not isinstance(block, Stack) or block.tiled or not block.has_words:
            return None
        figures = [own for own in block.blocks if self._is_figure(own)]
        lead = max(figures, key=lambda own: own.bounds.area, default=block.blocks[0])
        if not (figures or isinstance(lead, Text)) or (isinstance(lead, Surface) and lead.part is None):
            return None
        rest = [own for own in block.blocks if own is not lead]
        gutter, axis = _GUTTER * self._side, 1 - block.axis
        if axis == Y:
            words = _in_series(X, [self._flowed(own, room.width / len(rest)) for own in rest], [gutter] * len(rest), 0)
            first = self._fitted(lead, room.width, room.height - words.bounds.height - gutter)
            is_first = not figures or self.moves.slot == 0
            anchor = self.moves.align if self.moves.align is not None else rest[0].anchor or 0
        else:
            width = (room.width - gutter) * (0.42 if figures else 0.62) * min(self.moves.measure, 1.2)
            gaps = [gap for own, gap in zip(block.blocks[1:], block.gaps, strict=True) if own is not lead]
            column = [self._flowed(own, width) for own in rest]
            column = [own.anchored(X, room, rest[0].anchor or 0) for own in column]
            words = _in_series(Y, column, gaps[len(gaps) - len(rest) + 1 :], 0)
            taken = max(words.bounds.width, width * (not figures))
            first = self._fitted(lead, room.width - gutter - taken, room.height)
            if not figures:  # A heading keeps a column of its own, so that the rest starts at the same place each time.
                first = first._replace(bounds=first.bounds._replace(width=room.width - gutter - width))
            is_first, anchor = not figures or self.moves.mirror, 0.5 * bool(figures and self.moves.down)
        pair = [own.anchored(block.axis, room, anchor) for own in ((first, words) if is_first else (words, first))]
        laid = _in_series(axis, pair, [gutter], 0)
        if laid.bounds.width > 1.001 * room.width or laid.bounds.height > 1.001 * room.height:
            return None
        if axis == X and figures:  # The pair spans the room, so that both keep to its margins.
            laid = _in_series(X, pair, [gutter + min(room.width - laid.bounds.width, 2 * gutter)], 0)
        return laid.anchored(X, room, anchor * (axis == Y)).anchored(Y, room, 0.0 if self.moves.down == 0 else 0.5)

    def _fitted(self, block: Block, width: float, height: float) -> Laid:
        return self._scaled(block, _LARGEST, width, height) if self._is_figure(block) else self._flowed(block, width)

    def _flowed(self, block: Block, width: float) -> Laid:
        """With its lines as long as this width allows."""
        if isinstance(block, Text):
            return self._wrapped(block, width)
        if not isinstance(block, Stack) or block.axis == X or block.anchor is None:
            return as_it_was(block)
        laid = [self._flowed(own, width).anchored(X, block.bounds, block.anchor) for own in block.blocks]
        return _in_series(Y, laid, block.gaps, block.bounds.y)


def as_it_was(block: Block) -> Laid:
    return Laid(block.bounds, unmoved(block.parts()))


def unmoved(parts: Iterable[Part]) -> Placement:
    return {part: Spot(part.box, 1) for part in parts}


def padded(outer: Rect, inner: Rect, most: float) -> Rect:
    """`outer` less the padding that `inner` has on its nearer side, up to `most`, on both sides."""
    for axis in (X, Y):
        pad = max(min(inner[axis] - outer[axis], end(outer, axis) - end(inner, axis), most), 0)
        outer = along(axis, outer[axis] + pad, outer[axis + 2] - 2 * pad, outer)
    return outer


def _in_series(axis: int, blocks: Sequence[Laid], gaps: Sequence[float], start: float) -> Laid:
    placed = []
    for block, gap in zip(blocks, (0, *gaps), strict=False):
        placed.append(block.at(axis, start + gap))
        start = end(placed[-1].bounds, axis)
    return Laid(bounds_of(own.bounds for own in placed), {p: spot for own in placed for p, spot in own.spots.items()})
