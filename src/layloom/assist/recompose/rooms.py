"""The blocks of a page, and how far they can go among the things that stay."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from layloom.assist.recompose.mirroring import clusters, is_large
from layloom.assist.recompose.moves import RIM, padded
from layloom.assist.resize.blocks import Block
from layloom.assist.resize.brief import Brief
from layloom.assist.resize.cutting import Cutter
from layloom.assist.resize.grouping import Grouping
from layloom.assist.resize.parts import Part, bounds_of, clipped, from_edges, grown
from layloom.document import Rect

_MARGIN, _CLEAR = 0.12, 0.03  # Of the canvas's shorter side: the most that is kept free at its rim, and at an obstacle.
_ON = 0.9  # The share of a block that lies on its ground.


class Reading(NamedTuple):
    """One way to see a page."""

    rooms: Sequence[tuple[Block, Rect]]
    mirrors: Sequence[Sequence[Part]]  # The groups that a mirror moves whole, and not as rows and columns.
    is_layered: bool = False  # Those are all of its content.
    hangs: bool = False  # Its rooms start under a title, which their blocks must not drop away from.


def readings(brief: Brief, content: Sequence[Part]) -> Iterator[Reading]:
    """As rows and columns, with more or less of its art left out as scenery; and a poster also as layers."""
    page, cutter, known = brief.page, Cutter(brief.change), []
    fixed = [part for part in brief.backdrops if not part.is_idle and not all(part.bleeds)]
    for loose in (False, True):
        grouping = Grouping(page, content, brief.change, cutter, loose=loose)
        if set(grouping.scenery) not in known:
            known.append(set(grouping.scenery))
            yield Reading(list(_rooms(grouping.blocks, fixed, brief)), clusters(grouping.scenery, page))
    if page.effective_domain == "slide":  # Its arrows and callouts point one way, and its title mostly stays.
        titles = [part for part in content if part.element.kind == "title" and not part.element.parent]
        grouping = Grouping(page, [part for part in content if part not in titles], brief.change, cutter, loose=False)
        rooms = _rooms(grouping.blocks, [*fixed, *titles], brief)
        below = [(own, from_edges(room.x, own.bounds.y, room.right, room.bottom)) for own, room in rooms]
        yield from [Reading(below, [], hangs=True)] * 2 * bool(titles)
        return
    groups = clusters(content, page, stairs=True)
    large = [part for group in groups if any(is_large(part, page) for part in group) for part in group]
    small = (group for group in groups if group[0] not in large)
    blocks = [cutter(own, page.canvas) for group in small if (own := _blocks(group, brief))]
    yield Reading(list(_rooms(blocks, [*fixed, *large], brief)), clusters(content, page), is_layered=True)


def _blocks(parts: Sequence[Part], brief: Brief) -> list[Block]:
    grouping = Grouping(brief.page, parts, brief.change, Cutter(brief.change), loose=False)
    return [] if grouping.scenery else grouping.blocks


def _rooms(blocks: Sequence[Block], fixed: Sequence[Part], brief: Brief) -> Iterator[tuple[Block, Rect]]:
    """What lies on one fixed surface moves as one, unless it is spread round something else that is fixed."""
    grounds: dict[Rect, list[Block]] = {}
    solid = [part for part in fixed if part.layer.opacity > 0.3]
    photos = [part.seen for part in solid if part.role == "photo" and not all(part.bleeds)]
    for block in blocks:
        if block.is_surface and any(clipped(photo, block.core).area for photo in photos):  # It could hide the subject.
            continue
        under = [p.seen for p in solid if p.stretches and clipped(p.seen, block.core).area > _ON * block.core.area]
        grounds.setdefault(min(under, key=lambda box: box.area, default=brief.change.old), []).append(block)
    for ground, own in grounds.items():
        whole, obstacles = bounds_of(block.core for block in own), [part.core for part in solid]
        if any(0.2 * min(box.area, whole.area) < clipped(box, whole).area < _ON * whole.area for box in obstacles):
            for block in (block for block in own if block.has_words):
                others = [other.core for other in blocks if other is not block]
                yield block, _room(block, ground, obstacles + others, brief)
        else:
            block = Cutter(brief.change)(own, ground)
            yield block, _room(block, ground, obstacles, brief)


def _room(block: Block, ground: Rect, obstacles: Sequence[Rect], brief: Brief) -> Rect:
    """On its ground, and clear of what it was clear of."""
    bounds, core, side = block.bounds, block.core, brief.change.side
    room = padded(clipped(ground, brief.change.old), bounds, _MARGIN * side)
    if not any(any(part.bleeds) for part in block.parts()):
        room = clipped(room, grown(brief.change.old, -RIM * side))
    for obstacle in obstacles:
        near = grown(obstacle, _CLEAR * side)
        if not clipped(near, room).area:
            continue
        left, top, right, bottom = room.edges
        cuts = [
            (obstacle.right <= core.x, from_edges(min(near.right, bounds.x), top, right, bottom)),
            (obstacle.bottom <= core.y, from_edges(left, min(near.bottom, bounds.y), right, bottom)),
            (obstacle.x >= core.right, from_edges(left, top, max(near.x, bounds.right), bottom)),
            (obstacle.y >= core.bottom, from_edges(left, top, right, max(near.y, bounds.bottom))),
        ]
        room = max((cut for is_clear, cut in cuts if is_clear), key=lambda cut: cut.area, default=room)
    return room
