"""From a placement to a page: boxes as a person would have drawn them, and the hard rules obeyed."""

from collections.abc import Collection

import numpy as np

from layloom.assist.resize.brief import Brief
from layloom.assist.resize.canvases import tidy_number
from layloom.assist.resize.parts import Part, Placement, Spot, Words, X, Y, along, end, from_edges
from layloom.assist.resize.scaling import fitting_scale
from layloom.assist.settle import aspect_rows
from layloom.assist.spacing import text_aims, text_sizes
from layloom.assist.textboxes import balanced_width
from layloom.constraints import Rules, place, require_feasible, solve
from layloom.constraints.meaning import with_canvas
from layloom.constraints.rows import join
from layloom.document import ConflictError, Element, Page, Rect
from layloom.typography import measure

_SCALED_KEYS = ("letter_spacing", "radius")
_ASPECT_COST = 400.0


def unflowed(part: Part, spot: Spot, brief: Brief) -> Spot:
    """A flow trims bleed, and wraps a heading to all the width that there is."""
    if part.stretches and any(part.bleeds):
        return _bleeding(part, spot, brief)
    return spot._replace(box=_balanced(part, part.words, spot, brief)) if part.role == "text" and part.words else spot


def loosened(placement: Placement, brief: Brief) -> Placement:
    """Each text's frame grows back to its share of the canvas, as far as there is room. Its words stay put."""
    edges = np.array([spot.box.rotated(part.rotation).edges for part, spot in placement.items()], float)
    result, content = dict(placement), set(brief.content)
    for row, (part, (box, scale)) in enumerate(placement.items()):
        if part in content and part.role == "text" and part.words:
            is_wrapped = part.words.height_at(box.width / scale) > part.words.height_at(part.words.unwrapped)
            for axis in (Y,) if is_wrapped else (X, Y):
                length = part.box[axis + 2] * max(scale, brief.change.stretch[axis])
                box = _extended(box, axis, length, part.anchor(axis), np.delete(edges, row, 0), brief)
            edges[row], result[part] = box.edges, Spot(box, scale)
    return result


def as_page(placement: Placement, brief: Brief) -> Page:
    canvas = brief.change.new
    elements = (_element(part, placement[part], min(canvas[:2])) for part in brief.parts)
    if brief.held:
        elements = (new.replace(locked=old.locked) for new, old in zip(elements, brief.page.elements, strict=True))
    return brief.page.replace(width=canvas.width, height=canvas.height, elements=tuple(elements))


def obeying(page: Page, brief: Brief) -> Page:
    """The nearest page that holds the stated relations, the margin and the gap. Raises `ConflictError` if none does."""
    limits = brief.limits
    if not (page.stated or limits.margin or limits.gap):
        return page
    named = {name for relation in page.stated for name in (relation.a, relation.b)}
    held = {
        p.element.id for p in brief.parts if p.element.locked or (_is_ground(p, brief) and p.element.id not in named)
    }
    rigid = {part.element.id for part in brief.parts if part.role == "art"} - held
    try:
        require_feasible(rules := _rules(page, held, rigid, brief))
    except ConflictError:  # Art must then change size as well as place, and bleeding things may have to move.
        held = {part.element.id for part in brief.parts if part.element.locked}
        held |= {part.element.id for part in brief.backdrops} - named
        require_feasible(rules := _rules(page, held, (), brief))
    shapes = aspect_rows({name: page[name].rect.width / (page[name].rect.height or np.inf) for name in rigid}, rules)
    shapes.cost[:] = _ASPECT_COST
    needed = text_sizes(page, brief.fonts, [element.rect.width for element in page.elements])
    needed = np.minimum(needed, [element.rect[2:] for element in page.elements])
    solution = solve(rules, with_canvas(page), aims=join([shapes.both_ways(), text_aims(needed, rules)]))
    solved = place(page, rules, solution, keep_unmoved=True)
    return solved.with_elements(map(_refitted, brief.parts, page.elements, solved.elements, strict=False))


def _is_ground(part: Part, brief: Brief) -> bool:
    return part in brief.backdrops or (any(part.bleeds) and not part.is_read)


def _rules(page: Page, held: Collection[str], sized: Collection[str], brief: Brief) -> Rules:
    def opened(element: Element) -> Element:
        if element.id in held:
            return element
        return element.replace(box=(None, None, *element.parts[2:]) if element.id in sized else None)

    return Rules(page.with_elements(map(opened, page.elements)), brief.limits.margin, brief.limits.gap)


def _refitted(part: Part, drafted: Element, solved: Element) -> Element:
    """Type shrinks where the solver had to make its box smaller."""
    if not part.words or not drafted.font_size or solved.rect[2:] == drafted.rect[2:]:
        return solved
    scale = drafted.font_size / part.words.size
    if (fitting := fitting_scale(part.words, solved.rect, scale)) >= scale:
        return solved
    return _typed(part.element, fitting).replace(box=solved.box, parent=solved.parent, locked=solved.locked)


def _element(part: Part, spot: Spot, side: float) -> Element:
    # Whole numbers would bend the aspect of small art, open hairlines between panels, and re-wrap tight text.
    places = 2 if part.role == "art" or min(spot.box[2:]) < side / 50 else 1
    places += 2 * (part.role == "art" and min(spot.box[2:]) < side / 200)
    left, top, right, bottom = (tidy_number(edge, side, places) for edge in spot.box.edges)
    box = left, top, tidy_number(right - left, side, places), tidy_number(bottom - top, side, places)
    return _typed(part.element, spot.scale).replace(box=box)


def _typed(element: Element, scale: float) -> Element:
    if element.font_size and abs(scale - 1) > 1e-9:
        step = 10.0 ** (np.floor(np.log10(element.font_size * scale)) - 2)
        size = round(float(np.floor(element.font_size * scale / step + 1e-6) * step), 9)
        element = element.replace(font_size=int(size) if size.is_integer() else size)
    lengths = {key: element.extra[key] for key in _SCALED_KEYS if type(element.extra.get(key)) in (int, float)}
    if not lengths or abs(scale - 1) <= 1e-9:
        return element
    return element.replace(extra=element.extra | {key: round(value * scale, 3) for key, value in lengths.items()})


def _bleeding(part: Part, spot: Spot, brief: Brief) -> Spot:
    canvas, before = brief.change.new.rect.edges, part.box.rotated(part.rotation).edges
    edges = list(spot.box.rotated(part.rotation).edges)
    if abs(spot.box.area - part.box.area * spot.scale**2) < 1e-6 * spot.box.area:
        return spot
    for side in range(4):
        if abs(edges[side] - canvas[side]) < 1e-6 * brief.change.side:
            edges[side] += (before[side] - part.seen.edges[side]) * brief.change.stretch[side % 2]
    return part.filling(from_edges(*edges), spot.scale)


def _balanced(part: Part, words: Words, spot: Spot, brief: Brief) -> Rect:
    """A heading that wraps anew leaves no word alone on its last line."""
    box, scale = spot
    is_body = brief.in_deck and not part.anchor(X)  # It keeps the full width that it has on other slides.
    if words.paragraphs > 1 or box.width >= words.width * scale or is_body:
        return box
    element = words.element.replace(box=(0, 0, box.width / scale, box.height / scale))
    width = balanced_width(element, measure(element, brief.fonts), brief.fonts) * scale
    return box._replace(x=box.x + (box.width - width) * part.anchor(X), width=width)


def _extended(box: Rect, axis: int, length: float, anchor: float, others: np.ndarray, brief: Brief) -> Rect:
    """Up to `length` along the axis, away from the anchor, stopping at any box that it would enter or leave."""
    cross, start, stop = 1 - axis, box[axis], end(box, axis)
    level = others[(others[:, cross] < end(box, cross)) & (others[:, cross + 2] > box[cross])]
    lines = np.append(level[:, axis::2].ravel(), (brief.room[axis], end(brief.room, axis)))
    clear = max(brief.limits.gap, 0.015 * min(brief.change.new[:2]))
    before = start - lines[lines <= start + 1e-6].max(initial=start if start < lines.min() else -np.inf) - clear
    after = lines[lines >= stop - 1e-6].min(initial=stop if stop > lines.max() else np.inf) - stop - clear
    rooms = [room / share for room, share in ((before, anchor), (after, 1 - anchor)) if share]
    more = max(min(length - box[axis + 2], *rooms), 0)
    return along(axis, start - more * anchor, box[axis + 2] + more, box)
