"""Drafts that lay the page out afresh as rows and columns, at the largest scale that has room."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from layloom.assist.resize.blocks import Block, Setting
from layloom.assist.resize.brief import Brief
from layloom.assist.resize.canvases import Insets
from layloom.assist.resize.cutting import Cutter
from layloom.assist.resize.grouping import Grouping
from layloom.assist.resize.parts import Part, Placement, Y, bounds_of, clipped, from_edges, grown
from layloom.assist.resize.reflow import reflows
from layloom.assist.resize.stacks import Frame, Ridden, Stack
from layloom.document import Rect
from layloom.document.geometry import intersection

_STEP = 0.95  # Between the scales that are tried. Slides that need about the same one get exactly the same.
_SMALLEST = 0.75  # Of scale-to-fit.
_CLEAR = 0.025  # Of the new canvas's shorter side: the space kept around an obstacle.
_FLATTEN = 0.25
_SCENERY = 1.3  # Times scale-to-fit.


def flowed(brief: Brief, base: Setting, fixed: Placement) -> Iterator[tuple[Placement, int]]:
    """Each draft's placement, and how many stacks it turned. `fixed` is what has its place already."""
    change, cutter, readings = brief.change, Cutter(brief.change), set()
    for loose in (False, True):
        grouping = Grouping(brief.page, brief.content, change, cutter, loose=loose)
        if not grouping.blocks or (reading := frozenset(grouping.scenery)) in readings:
            continue
        readings.add(reading)
        scale = min(change.even, _SCENERY * change.safe_fit)
        scenery = grouping.placed_scenery(scale)
        content = cutter(grouping.blocks, change.old)
        before, after = _rooms(brief, fixed | scenery, [part for block in grouping.blocks for part in block.parts()])
        is_titled = any(part.element.kind == "title" for part in brief.furniture)
        for block, turns in reflows(content, change):
            frame = Frame(change.old, block, is_tile=True, sinks=is_titled * (1.0 if block.has_words else 0.05))
            page = _reserving(frame, Insets.between(change.old, before), Insets.between(change.new.rect, after))
            for setting in _settings(page, brief, base):
                placement = dict(scenery)
                page.place(setting, change.new.rect, 0.5, placement)
                yield placement, turns


def _settings(page: Block, brief: Brief, base: Setting) -> Iterator[Setting]:
    """The largest that fits; the largest that breaks no line anew; and one with smaller headlines, if that helps."""
    best = _largest(page, replace(base, rewraps=True)) or _largest(page, replace(base, floor=0))
    if best is None:
        return
    yield best
    sizes = [part.words.size for part in page.parts() if part.words]
    if best.scale < base.scale and max(sizes, default=0) > 1.4 * brief.body_size:
        flatter = _largest(page, replace(best, scale=base.scale, body=brief.body_size, flatten=_FLATTEN))
        if flatter and flatter.scale > best.scale:
            yield flatter
    if sizes and not brief.in_deck and (unbroken := _largest(page, replace(best, rewraps=False))):
        yield unbroken
    if best.scale > 1.2 * brief.change.fit and not brief.in_deck:
        modest = _largest(page, replace(best, scale=math.sqrt(best.scale * brief.change.fit)))
        yield from [modest] if modest else []


def _largest(page: Block, setting: Setting) -> Setting | None:
    canvas, least = setting.change.new, _SMALLEST * setting.change.safe_fit
    count = max(math.ceil(math.log(least / setting.scale, _STEP)), 0) + 1
    scales = [setting.scale * _STEP**step for step in range(count)]
    ladder = [replace(setting, scale=s) for s in sorted({*scales, min(setting.change.fit, setting.scale)})[::-1]]

    def fits(tried: Setting) -> bool:
        spare = 1 + 1e-6
        return (
            tried.across(page).least <= canvas.width * spare
            and tried.down(page, canvas.width).least <= canvas.height * spare
        )

    if fits(ladder[0]):
        return ladder[0]
    step = bisect_left(ladder, True, 1, key=fits)
    return ladder[step] if step < len(ladder) and fits(ladder[step]) else None


def _rooms(brief: Brief, fixed: Placement, content: Sequence[Part]) -> tuple[Rect, Rect]:
    """The content's room on the old canvas and on the new: on what it lay on, and clear of what it was clear of."""
    change, cores = brief.change, [part.core for part in content if not part.is_idle]
    before, after = change.old, brief.room
    if not cores:
        return before, after
    bounds, edges = bounds_of(cores), np.array([core.edges for core in cores])
    if titles := [part.box for part in brief.furniture if part.element.kind == "title"]:
        left = max(min(titles[0].x, *(part.seen.x for part in content)), 0)  # So that both keep one margin.
        right = max(change.old.width - left, *(part.seen.right for part in content))
        if left > 0 and right < change.old.width:
            before = from_edges(left, 0, right, change.old.height)
            after = clipped(after, change.stretched(before))
    clear = _CLEAR * min(change.new[:2])
    for part, spot in fixed.items():
        if part.is_idle or all(part.bleeds):
            continue
        is_title = part in brief.furniture
        old, new = part.box.rotated(part.rotation), spot.box.rotated(part.rotation)
        if clipped(bounds, old).area >= 0.97 * bounds.area and not is_title:
            before, after = clipped(before, old), clipped(after, new)
        elif not intersection(np.array(part.core.edges), edges).any():
            old, new = _obstacle(part, old, new, spot.scale, bounds) if is_title else (old, new)
            before, after = _beside(before, after, old, grown(new, clear * (not is_title)), bounds)
    is_usable = after.width > brief.room.width / 4 and after.height > brief.room.height / 4
    return (before, after) if is_usable else (change.old, brief.room)


def _obstacle(part: Part, old: Rect, new: Rect, scale: float, content: Rect) -> tuple[Rect, Rect]:
    """A title's whole frame, unless the content was let into its empty part."""
    if not part.words or clipped(content, old).height < 0.15 * old.height:
        return old, new
    height = min(part.words.height_at(new.width / scale) * scale, new.height)
    return part.seen, new._replace(y=new.y + (new.height - height) * part.anchor(Y), height=height)


def _beside(before: Rect, after: Rect, old: Rect, new: Rect, content: Rect) -> tuple[Rect, Rect]:
    """Both rooms, cut back on the side of the obstacle that costs the least."""
    if new.x >= after.right or new.right <= after.x or new.y >= after.bottom or new.bottom <= after.y:
        return before, after

    def cut(room: Rect, obstacle: Rect, side: int) -> Rect:
        depths = [0.0] * 4
        depths[side] = max((obstacle.edges[(side + 2) % 4] - room.edges[side]) * (1 if side < 2 else -1), 0)
        return clipped(room, Insets(*depths).within(room))

    sides = [side for side in range(4) if clipped(content, cut(before, old, side)).area >= 0.9 * content.area]
    side = max(sides or range(4), key=lambda side: cut(after, new, side).area)
    if not sides and cut(after, new, side).area < 0.75 * after.area:
        return before, after
    return cut(before, old, side) if sides else before, cut(after, new, side)


def _reserving(block: Block, before: Insets, after: Insets) -> Block:
    """Hand each inset down to the frames along that edge. Their skins, and photos, still bleed into it."""
    if isinstance(block, Ridden):
        return replace(block, block=_reserving(block.block, before, after))
    if isinstance(block, Frame) and isinstance(block.block, Stack) and block.block.tiled:
        return replace(block, block=_reserving(block.block, before, after))
    if isinstance(block, Frame):
        if not block.block.has_words and any(any(part.bleeds) for part in block.block.parts()):
            return block
        fitting = Insets(
            *map(min, before, (max(pad, 0) for pad in Insets.between(block.bounds, block.block.bounds)), strict=True)
        )
        return replace(block, reserved=after, was_reserved=fitting)
    if not isinstance(block, Stack) or not block.tiled:
        return block

    def own(insets: Insets, number: int) -> Insets:
        inner = {block.axis: number > 0, block.axis + 2: number < len(block.blocks) - 1}
        return Insets(*(0 if inner.get(side) else inset for side, inset in enumerate(insets)))

    return replace(block, blocks=[_reserving(b, own(before, k), own(after, k)) for k, b in enumerate(block.blocks)])
