"""Elements that have no place of their own: the parts of a rigid group, and lines that join other elements.

They are set aside while a page is laid out, and then go where the things that they ride on went.
"""

from collections.abc import Collection
from math import dist

from msgspec import structs

from layloom.document import Element, Page, Rect

Point = tuple[float, float]


def riders(page: Page, held: Collection[str] = ()) -> set[str]:
    """Their ids. A group comes apart if a part is related, has an open box, or is `held` and the group is not."""
    placed = {element.id for element in page.elements if element.is_placed}
    own_place = {name for relation in page.stated for name in (relation.a, relation.b)} | (set(page.ids) - placed)
    groups = rigid_groups(page)
    apart = {group.id for name, group in groups.items() if name in own_place or (name in held) != (group.id in held)}
    lines = {e.id for e in page.elements if e.drawn.connects and not e.locked and placed.issuperset(e.drawn.connects)}
    lines -= own_place | {element.parent for element in page.elements} | groups.keys()
    return lines | {name for name, group in groups.items() if group.id not in apart}


def without(page: Page, ids: Collection[str]) -> Page:
    return page.with_elements(element for element in page.elements if element.id not in ids) if ids else page


def rejoined(result: Page, page: Page) -> Page:
    """`result`, which was made from `page` without its riders, with each back at its place in the list."""
    if not (ids := set(page.ids) - set(result.ids)):
        return result
    old, new = ({element.id: element for element in each.elements} for each in (page, result))
    for name, group in rigid_groups(page).items():
        if name in ids:
            new[name] = _carried(old[name], group.rect, new[group.id].rect)
    new |= {name: _attached(old[name], old, new) for name in ids if name not in new}
    return result.with_elements([*(new[name] for name in old), *(e for e in result.elements if e.id not in old)])


def rigid_groups(page: Page) -> dict[str, Element]:
    """For each element within a group that keeps its aspect, the outermost such group."""
    by_id: dict[object, Element] = {element.id: element for element in page.elements}
    groups: dict[str, Element] = {}
    if not any(element.keep_aspect for element in page.elements):
        return groups
    for element in page.elements:
        above = element
        while above.parent in by_id:
            above = by_id[above.parent]
            if above.kind == "group" and above.keep_aspect and above.is_placed and above.rect.area:
                groups[element.id] = above
    return groups


def _carried(element: Element, before: Rect, after: Rect) -> Element:
    if before == after:
        return element
    scale = min(after.width / before.width, after.height / before.height)
    x, y, width, height = element.rect
    corner = after.center_x + (x - before.center_x) * scale, after.center_y + (y - before.center_y) * scale
    box = Rect(*(round(value, 3) for value in (*corner, width * scale, height * scale)))
    return element.replace(box=tuple(box), font_size=element.font_size and element.font_size * scale)


def _attached(line: Element, old: dict[str, Element], new: dict[str, Element]) -> Element:
    """Each end keeps its place on the nearest of the elements that the line joins."""
    moves = [(old[name].rect, new.get(name, old[name]).rect) for name in line.drawn.connects]
    if line.rotation or all(before == after for before, after in moves):
        return line
    left, top, right, bottom = line.rect.edges
    ends = [(left, bottom), (right, top)] if line.drawn.rising else [(left, top), (right, bottom)]
    first, second = moves[0], moves[1] if len(moves) > 1 else None
    pairings: list[list[tuple[Rect, Rect] | None]] = [[first, second], [second, first]]
    pairing = min(pairings, key=lambda own: sum(_away(end, m[0]) for end, m in zip(ends, own, strict=True) if m))
    (x0, y0), (x1, y1) = sorted(_moved(end, *m) if m else end for end, m in zip(ends, pairing, strict=True))
    box = tuple(round(value, 3) for value in (x0, min(y0, y1), x1 - x0, abs(y1 - y0)))
    return line.replace(box=box, drawing=structs.replace(line.drawn, rising=y1 < y0))


def _away(point: Point, box: Rect) -> float:
    x, y = point
    return dist(point, (min(max(x, box.x), box.right), min(max(y, box.y), box.bottom)))


def _moved(point: Point, before: Rect, after: Rect) -> Point:
    across, down = (point[0] - before.x) / (before.width or 1), (point[1] - before.y) / (before.height or 1)
    return after.x + across * after.width, after.y + down * after.height
