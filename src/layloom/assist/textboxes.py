"""Fitting text boxes to their words, and to each other, before and after the solver."""

import math
from collections.abc import Iterator

import numpy as np

from layloom.assist.resize.parts import text_anchor
from layloom.assist.spacing import SHORT_LINE
from layloom.document import CANVAS, Element, Page, Relation
from layloom.document.relations import RelationKind
from layloom.fields.encoding import type_scale
from layloom.proposers.layering import button_labels
from layloom.render.lettering import side_of
from layloom.typography import FontBook, TextBlock, fit_size, longest_word, measure
from layloom.typography.wrapping import LABEL_KINDS

_LEAST_SIZE = {"graphic": 0.022, "slide": 0.018, "ui": 0.02, "document": 0.011}  # Of the canvas.
_SHORT = 120  # Characters. A longer text may well be meant to scroll.
_ANCHORS: dict[str, RelationKind] = {"left": "align_left", "center": "align_center_x", "right": "align_right"}
_SLACK = 1.025  # Another program's lines may be a little longer.
_MARGIN = 0.045  # Of the canvas's shorter side.
_WIDTHS, _NARROWER = 5, 0.6
_STRAY = 0.12  # Of the canvas's width: how far a text is brought to join a column.


def least_size(page: Page) -> float:
    """The smallest type that is decided."""
    return _LEAST_SIZE[page.effective_domain] * type_scale(page)


def text_columns(page: Page, asked: Page) -> list[Relation]:
    """On a poster, texts and buttons that are set one under another share the line that the words start from."""
    if page.effective_domain not in ("graphic", "slide"):
        return []
    buttons = button_labels(asked)
    movable = {element.id for element in asked.elements if element.parts[0] is None}
    members = [e for e in page.elements if e.id in buttons or (e.is_text and e.text and e.id not in buttons.values())]
    column = sorted((e for e in members if not e.rotation), key=lambda element: element.rect.y)
    relations = []
    for place, element in enumerate(column):
        if element.id not in movable:
            continue
        rect = element.rect
        if element.align == "center" and abs(rect.center_x / page.width - 0.5) < _STRAY / 2:
            relations.append(Relation(element.id, "align_center_x", CANVAS))
        for upper in reversed(column[max(place - 3, 0) : place]):
            aligns = {e.align or "left" for e in (element, upper) if e.is_text}
            if len(aligns) == 1 and upper.rect.bottom <= rect.center_y and (align := aligns.pop()) in _ANCHORS:
                share = side_of(align)
                stray = abs(rect.x + share * rect.width - upper.rect.x - share * upper.rect.width)
                is_next_line = (
                    rect.y - upper.rect.bottom < rect.height and upper.rect.x < rect.center_x < upper.rect.right
                )
                if stray < _STRAY * page.width * (2 if is_next_line else 1):
                    relations.append(Relation(element.id, _ANCHORS[align], upper.id))
                    break
    return relations


def hug_text(page: Page, asked: Page, fonts: FontBook) -> Page:
    """Close each decided box on its lines, about its middle, so that the space that is seen is the space there is.

    On a poster or slide, one that is too small for them takes more width before the solver gives it more height.
    """
    may_widen = page.effective_domain in ("graphic", "slide")

    def fitted(element: Element, old: Element) -> Element:
        if not (element.text and element.font_size and element.kind in ("text", "title", "list")):
            return element
        x, y, width, height = element.rect
        block = measure(element, fonts)
        if may_widen and (block.height > height or block.broke_word):
            return widened(element, old, page, fonts)
        if element.text_frame and old.font_size:  # A slide's frames are loose, and the words are anchored in them.
            return element
        if old.parts[3] is None and (spare := height - block.height) > 0:
            y, height = y + spare / 2 * (old.parts[1] is None), block.height
        if old.parts[2] is None and old.font_size is None and (spare := width - balanced_width(element, block, fonts)):
            x += spare * side_of(element.align) * (old.parts[0] is None)
            width -= spare
        return element.replace(box=(x, y, width, height))

    return page.with_elements(map(fitted, page.elements, asked.elements, strict=True))


def settings(element: Element, asked: Element, fonts: FontBook) -> Iterator[Element]:
    """The text in the least box that leaves its words as and where they are, and then in a narrower and taller one."""
    if element.rotation or element.kind in LABEL_KINDS or "fill" in element.extra:
        yield element
        return
    first = measure(element, fonts)
    blocks = [first]
    if asked.box is None and not (narrow := measure(element, fonts, width=_NARROWER * first.width)).broke_word:
        blocks += [narrow] * (len(narrow.spans) <= 4 or narrow.width > SHORT_LINE * narrow.size)
    for block in blocks:
        box = list(element.rect)
        for axis, length in enumerate((min(_SLACK * block.width, box[2]), block.height)):
            if asked.parts[axis] is None and asked.parts[axis + 2] is None:
                box[axis], box[axis + 2] = box[axis] + (box[axis + 2] - length) * text_anchor(element, axis), length
        yield element.replace(box=tuple(box))


def widened(element: Element, asked: Element, page: Page, fonts: FontBook) -> Element:
    """With a box that holds its words: as much wider as that takes and the room beside it allows, and then taller."""
    x, y, width, height = element.rect
    margin = _MARGIN * min(page.width, page.height)
    if asked.parts[2] is None:
        left, right = _room_beside(element, page, margin)
        left = left if asked.parts[0] is None else x
        word = _SLACK * longest_word(element, fonts)
        least = max(width, word) if word < page.width else width
        if len(measure(element, fonts, width=least).spans) > 3:
            least = max(least, min(SHORT_LINE * (element.font_size or 0), page.width / 2))
        most = max(right - left, least)
        if measure(element, fonts, width=most).height > page.height - 2 * margin:  # Its neighbours must make way.
            left, right, most = margin, page.width - margin, max(page.width - 2 * margin, least)
        blocks = (measure(element, fonts, width=step) for step in np.geomspace(max(least, 1e-6), most, _WIDTHS))
        block = min(blocks, key=lambda block: max(block.height, height))
        wider = min(max(_SLACK * block.width, least), most)
        if asked.parts[0] is None:
            x = max(min(x - (wider - width) * text_anchor(element, 0), right - wider), min(left, page.width - wider), 0)
        width = wider
    if asked.parts[3] is None:
        height = min(max(height, measure(element, fonts, width=width).height), page.height)
    return element.replace(box=(x, y, width, height))


def _room_beside(element: Element, page: Page, margin: float) -> tuple[float, float]:
    """The nearest edges to its left and right, of things at its level or of the page's margin."""
    box = element.rect
    level = [e.rect for e in page.elements if e.id != element.id and e.rect.y < box.bottom and e.rect.bottom > box.y]
    lines = [0, page.width, *(line for other in level for line in (other.x, other.right))]
    left = max((line for line in lines if line <= box.x), default=0)
    right = min((line for line in lines if line >= box.right), default=page.width)
    return min(left + margin, box.x), max(right - margin, box.right)


def balanced_width(element: Element, block: TextBlock, fonts: FontBook) -> float:
    """A width at which a short text has as many lines, but no stray word on the last."""
    width = element.rect.width
    if 2 <= len(block.spans) <= 4 and block.spans[-1].width * block.size < 0.4 * block.width:
        for share in (0.6, 0.7, 0.8, 0.9):
            narrower = measure(element, fonts, width=share * block.width)
            if len(narrower.spans) == len(block.spans) and not narrower.broke_word and narrower.lines != block.lines:
                return min(narrower.width + 0.3 * block.size, width)
    return width


def with_least_sizes(page: Page) -> Page:
    """Short text that has no size is drawn to fit its box, so the box must have room for a size that can be read."""
    least = least_size(page)
    return page.with_elements(
        e.replace(font_size=least) if e.text and not e.font_size and len(e.text) <= _SHORT else e for e in page.elements
    )


def with_sizes_of(source: Page, page: Page) -> Page:
    pairs = zip(page.elements, source.elements, strict=True)
    return page.with_elements(element.replace(font_size=old.font_size) for element, old in pairs)


def shrink_to_fit(page: Page, asked: Page, fonts: FontBook) -> Page:
    """Decided type fits its box, even where hard rules left the box too small for the size that was chosen."""

    def fitted(element: Element, old: Element) -> Element:
        if not (
            element.text and element.font_size and (old.font_size is None or (old.type is None and not old.font_size))
        ):
            return element
        block = measure(element, fonts)
        if block.height <= element.rect.height and not block.broke_word:
            return element
        return element.replace(font_size=round_down(fit_size(element, fonts, *element.rect[2:])))

    return page.with_elements(map(fitted, page.elements, asked.elements, strict=True))


def round_down(size: float) -> float:
    """To a whole number or, on a canvas of small units, to two figures."""
    if size >= 10:
        return math.floor(size)
    digits = 1 - math.floor(math.log10(max(size, 1e-9)))
    return float(round(max(math.floor(size * 10**digits), 1) / 10**digits, digits))
