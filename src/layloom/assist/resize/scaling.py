"""The two drafts that keep everything where it was: scaled to fit, and spread over the new canvas."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from layloom.assist.resize.blocks import Block, Piece, Setting, Surface, Text
from layloom.assist.resize.brief import Brief
from layloom.assist.resize.grouping import Grouping, as_piece
from layloom.assist.resize.parts import Part, Placement, Spot, Words, X, Y, bounds_of, clipped, end, from_edges, grown
from layloom.assist.resize.springs import Spring, fixed
from layloom.assist.resize.stacks import Frame, Ridden
from layloom.document import Rect

_STEP = 0.97
_MARGIN = 0.05  # Of the new shorter side.


def scaled_to_fit(brief: Brief, *, bleeding: bool = True) -> Placement:
    """One scale for all. If `bleeding`, a panel or photo reaches the new edge on each side that it bled from."""
    change, parts = brief.change, [*brief.furniture, *brief.content]
    inner = [part.seen for part in parts if not (part.stretches and any(part.bleeds))]
    bounds = clipped(bounds_of(inner), change.old) if inner else change.old
    scale = min(change.fit, *(brief.room[side] / bounds[side] for side in (2, 3) if bounds[side] > 0), change.fit)
    corner = []
    for axis in (X, Y):
        start = (change.new.rect[axis + 2] - change.old[axis + 2] * scale) / 2
        start = min(start, end(brief.room, axis) - end(bounds, axis) * scale)
        corner.append(max(start, brief.room[axis] - bounds[axis] * scale))
    placement = {part: part.scaled(scale, change.old, *corner) for part in parts}
    for part in parts:
        if bleeding and part.stretches and any(part.bleeds):
            edges = zip(placement[part].box.rotated(part.rotation).edges, change.new.rect.edges, strict=True)
            reached = (
                (min, max)[side // 2](own, edge) if part.bleeds[side] else own for side, (own, edge) in enumerate(edges)
            )
            placement[part] = part.filling(bounds := from_edges(*reached), scale)
            if not clipped(bounds, change.new.rect).area:  # A sliver on the edge, which the shift took off it.
                placement |= change.pinned([part])
    return placement


def spread(brief: Brief, setting: Setting, *, loose: bool) -> Placement:
    """Every place is stretched with the canvas, and each thing is made as large as its new place allows."""
    grouping = Grouping(brief.page, brief.content, brief.change, lambda blocks, _: _Scattered(blocks), loose=loose)
    placement = grouping.placed_scenery(setting.scale if setting.melts else brief.change.safe_fit)
    for block in grouping.blocks:
        room = brief.change.stretched(_frame(block))
        bleeds = any(any(part.bleeds) for part in block.parts())
        _put(block, setting, room if bleeds else _pushed(room, brief.room), placement)
    return _evened(placement)


def placed_furniture(brief: Brief, setting: Setting, parts: Sequence[Part]) -> Placement:
    """Each box goes by the canvases alone. Its type is as large as the draft's, or as large as fits."""
    placement: Placement = {}
    for part in parts:
        if part.role == "art":
            placement |= brief.change.pinned([part])
            continue
        box = brief.change.stretched(part.box)
        box = box if any(part.bleeds) else _pushed(box, brief.room)
        is_title = part.element.kind == "title" or part.box.height > 0.15 * brief.page.height
        scale = setting.scale if is_title else max(setting.change.safe_fit, setting.scale * 0.85)
        placement[part] = Spot(box, fitting_scale(part.words, box, scale) if part.words else scale)
    return placement


def fitting_scale(words: Words, box: Rect, most: float) -> float:
    """The largest scale up to `most` at which the words fit the box, or spill from it no more than they did."""
    old = words.element.rect
    least = min(box.width / old.width, box.height / old.height, most) if old.area else most
    spill, scale = max(words.height / old.height, 1) if old.area else 1, most
    while scale > least:
        room = box.width / scale / 1.02
        if room >= words.longest_word and words.height_at(room) * scale <= box.height * spill:
            return scale
        scale *= _STEP
    return least


@dataclass(eq=False)
class _Scattered(Block):
    """Blocks with no rows or columns, which `_put` places one by one."""

    blocks: Sequence[Block]

    def __post_init__(self) -> None:
        self.bounds = bounds_of(block.bounds for block in self.blocks)

    def parts(self) -> Iterator[Part]:
        return (part for block in self.blocks for part in block.parts())

    def across(self, setting: Setting) -> Spring:
        return fixed(self.bounds.width * setting.scale)

    def down(self, setting: Setting, width: float) -> Spring:
        return fixed(self.bounds.height * setting.scale)

    def place(self, setting: Setting, room: Rect, anchor: float, into: Placement) -> None:
        for block in self.blocks:
            _put(block, setting, _mapped(clipped(_frame(block), self.bounds), self.bounds, room), into)


def _frame(block: Block) -> Rect:
    return bounds_of([block.part.box, block.bounds]) if isinstance(block, Text) else block.bounds


def _put(block: Block, setting: Setting, room: Rect, into: Placement) -> None:
    if isinstance(block, Text) and setting.melts and not block.is_surface:
        into[block.part] = _melted(block, setting, room)
    elif isinstance(block, Text):
        most = setting.type_scale(block.words.size)
        if block.is_surface and block.words.paragraphs == 1 and block.bounds.height < 0.15 * setting.change.side:
            room = _trimmed(room, Y, max(block.bounds.height, block.words.height_at(room.width / most)) * most)
        into[block.part] = Spot(room, fitting_scale(block.words, room, most))
    elif isinstance(block, Frame) and block.skin:
        into[block.skin] = block.skin.filling(room, setting.scale)
        block.block.place(setting, _mapped(block.block.bounds, block.bounds, room), 0.5, into)
    elif isinstance(block, Surface):
        for axis in (X, Y):
            if block.is_thin(setting.change, axis):
                room = _trimmed(room, axis, block.bounds[axis + 2] * setting.scale)
        block.place(setting, room, 0.5, into)
    elif isinstance(block, Ridden):
        _put(block.block, setting, room, into)
        block.carry(setting, room, into)
    elif setting.melts and _is_collage(block):
        for part in block.parts():
            single = Text(part, part.words) if part.words and part.role != "art" else Piece([part])
            own = Surface(part, part.seen) if part.stretches else single
            _put(own, setting, _mapped(_frame(own), block.bounds, room), into)
    else:
        piece = block if isinstance(block, Piece) else as_piece([block])
        bleeds = [any(part.bleeds[side] for part in piece.members) for side in range(4)]
        limit = _within_margins(room, setting) if setting.melts else room
        scale = min([setting.scale, *(limit[side] / piece.bounds[side] for side in (2, 3) if piece.bounds[side])])
        if setting.melts and any(bleeds):
            scale = setting.scale
        elif setting.melts:
            room = _slid(_sized(room, piece.bounds.width * scale, piece.bounds.height * scale, piece.anchor), limit)
        anchor = [0.5 + (bleeds[axis + 2] - bleeds[axis]) / 2 for axis in (X, Y)]
        piece.put(scale, room, (anchor[X] if piece.anchor is None else piece.anchor, anchor[Y]), into)


def _melted(text: Text, setting: Setting, room: Rect) -> Spot:
    """At the draft's scale about the middle of its room, and wrapped anew only if the canvas is too narrow."""
    words, box, most = text.words, text.part.box, _within_margins(room, setting)
    scale = min(setting.type_scale(words.size), most.width / max(1.02 * words.longest_word, 1e-9))
    width = min(max(box.width * scale, 0 if words.lines > words.paragraphs else room.width), most.width)
    height = max(box.height, words.height_at(width / scale / (1.02 if width < box.width * scale else 1))) * scale
    return Spot(_slid(_sized(room, width, height, text.anchor), most), scale)


def _within_margins(room: Rect, setting: Setting) -> Rect:
    """The most that a thing may take once it outgrows its room."""
    return bounds_of([room, grown(setting.change.safe, -_MARGIN * min(setting.change.new[:2]))])


def _sized(room: Rect, width: float, height: float, anchor: float | None) -> Rect:
    x = room.x + (room.width - width) * (0.5 if anchor is None else anchor)
    return Rect(x, room.center_y - height / 2, width, height)


def _is_collage(block: Block) -> bool:
    """Things that merely overlap, one of them a surface, and none drawn as a piece of a figure."""
    parts = list(block.parts())
    is_drawn = any(part.element.keep_aspect or part.element.drawn.form == "line" for part in parts)
    return len(parts) > 1 and not is_drawn and any(part.stretches for part in parts)


def _mapped(box: Rect, before: Rect, after: Rect) -> Rect:
    across, down = (after[side] / before[side] if before[side] else 1 for side in (2, 3))
    corner = after.x + (box.x - before.x) * across, after.y + (box.y - before.y) * down
    return Rect(*corner, box.width * across, box.height * down)


def _trimmed(box: Rect, axis: int, most: float) -> Rect:
    sides, length = list(box), min(box[axis + 2], most)
    sides[axis::2] = box[axis] + (box[axis + 2] - length) / 2, length
    return Rect(*sides)


def _pushed(box: Rect, room: Rect) -> Rect:
    """Cut to the room, or moved into it if little would be left."""
    if (inside := clipped(box, room)).area >= 0.6 * box.area > 0:
        return inside
    return _slid(box, room)


def _slid(box: Rect, room: Rect) -> Rect:
    width, height = min(box.width, room.width), min(box.height, room.height)
    x, y = max(min(box.x, room.right - width), room.x), max(min(box.y, room.bottom - height), room.y)
    return Rect(x, y, width, height)


def _evened(placement: Placement) -> Placement:
    """Texts that were set alike shrink together."""

    def style(part: Part) -> object:
        element = part.element
        return element.kind, element.font, element.font_size, element.weight

    texts = [part for part in placement if part.role in ("text", "label")]
    least: dict[object, float] = {}
    for part in texts:
        least[style(part)] = min(least.get(style(part), placement[part].scale), placement[part].scale)
    return placement | {part: placement[part]._replace(scale=least[style(part)]) for part in texts}
