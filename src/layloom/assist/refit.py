"""Mend text that overflows, without moving anything else."""

import math
from collections.abc import Collection

import numpy as np

from layloom.assist.spacing import find_spacing, is_set, text_aims
from layloom.constraints import Rules, place, solve
from layloom.constraints.meaning import TOLERANCE, with_canvas
from layloom.constraints.rows import at_most, join
from layloom.document import Element, Page
from layloom.render.lettering import side_of
from layloom.typography import FontBook, fit_size, longest_word, measure
from layloom.typography.wrapping import LABEL_KINDS

_AIR = 0.01  # Of the canvas: what a growing box leaves between itself and a neighbour.
_WIDER = (1, 1.05, 1.1, 1.2, 1.3)
_GROW_COST, _AIR_COST, _ANCHOR_COST = 12.0, 20.0, 1.0
_SMALLEST_TYPE = 0.008  # Of the canvas's shorter side. Past this, shrinking would only hide the fault.


def grow_text(page: Page, names: Collection[str], fonts: FontBook, margin: float, gap: float) -> Page:
    """Let these boxes take what they need of the free room around them: downwards, and away from their anchor."""
    rules = Rules(page.with_elements(e.replace(box=None) if e.id in names else e for e in page.elements), margin, gap)
    layout = with_canvas(page)
    spacing = find_spacing(layout, rules, TOLERANCE, part_text=0)
    needed = np.zeros((len(page.elements), 2))
    for name in names:
        needed[rules.index[name]] = _fitting_box(page[name], fonts)
    boxes = np.array([rules.index[name] for name in names])
    anchor = np.array([side_of(page[name].align) for name in names])
    anchors = join([at_most([(4 * boxes + 1, 1)]), at_most([(4 * boxes, 1 - anchor), (4 * boxes + 2, anchor)])])
    anchors = anchors._replace(limit=anchors.excess(layout), cost=np.full(2 * len(names), _ANCHOR_COST)).both_ways()
    aims = join([text_aims(needed, rules, _GROW_COST), spacing.air(layout, _AIR, _AIR_COST), anchors])
    return place(page, rules, solve(rules, layout, spacing.wishes(), aims), keep_unmoved=True)


def snug_heights(page: Page, fonts: FontBook, noise: float, locked: Collection[str]) -> Page:
    """In a rough page, a text box that is about as tall as its text was most likely made exactly so."""

    def snug(element: Element) -> Element:
        if element.id in locked or element.kind in LABEL_KINDS or not is_set(element):
            return element
        x, y, width, height = element.rect
        blocks = (measure(element, fonts, width=width + spare * noise * page.width) for spare in (0, 3))
        needed = min((block.height for block in blocks), key=lambda needed: abs(needed - height))
        fits = abs(needed - height) < 3 * noise * page.height
        return element.replace(box=(x, y, width, needed)) if fits else element

    return page.with_elements(map(snug, page.elements))


def _fitting_box(element: Element, fonts: FontBook) -> tuple[float, float]:
    """A width and height that hold the text. A little more width, where that is enough, beats another line."""
    width = max(element.rect.width, longest_word(element, fonts))
    for share in _WIDER:
        block = measure(element, fonts, width=share * width)
        if block.height <= element.rect.height:
            return block.width, block.height
    return width, measure(element, fonts, width=width).height


def shrink_type(page: Page, names: Collection[str], fonts: FontBook, locked: Collection[str]) -> Page:
    """Set these texts smaller until they fit, along with their like siblings so that a set stays a set."""
    sizes = {element.id: element.font_size or 0 for element in page.elements}
    for name in names:
        element = page[name]
        size = fit_size(element, fonts, element.rect.width, element.rect.height)
        step = 10.0 ** min(math.floor(math.log10(size)) - 1, 0)
        size = round(math.floor(size / step) * step, 9)
        if size >= _SMALLEST_TYPE * min(page.width, page.height):
            for other in page.elements:
                if other.id not in locked and _are_alike(element, other, page):
                    sizes[other.id] = min(sizes[other.id], int(size) if size.is_integer() else size)
    return page.with_elements(e.replace(font_size=sizes[e.id]) if e.font_size else e for e in page.elements)


def _are_alike(a: Element, b: Element, page: Page) -> bool:
    """Set the same way, and in one row or column."""
    if not is_set(b) or (a.kind, a.font, a.font_size, a.weight) != (b.kind, b.font, b.font_size, b.weight):
        return False
    across = min(abs(a.rect.x - b.rect.x), abs(a.rect.center_x - b.rect.center_x), abs(a.rect.right - b.rect.right))
    down = min(abs(a.rect.y - b.rect.y), abs(a.rect.center_y - b.rect.center_y))
    return min(across / page.width, down / page.height) <= 2 * TOLERANCE
