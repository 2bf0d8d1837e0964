"""How much room a text element needs, and the size at which it fits."""

import math
from typing import NamedTuple

from layloom.document import Element, Page
from layloom.typography.book import FontBook, Match
from layloom.typography.breaking import ROUNDING, Span, break_lines, width_of
from layloom.typography.frames import flow, narrowest
from layloom.typography.shaping import Paragraph, shape

LINE_HEIGHT = 1.2
LABEL_KINDS = frozenset({"text_button", "input"})  # Their text is centred vertically.
_SMALLEST = 1e-6
_TIGHTEST = -0.15  # Ems of letter spacing. Any less, and a line could get shorter as it gains letters.
# The largest type that is plausible where none is given, as a share of the canvas's shorter side: body, then title.
_PLAUSIBLE = {"ui": (0.039, 0.07), "document": (0.02, 0.04), "slide": (0.045, 0.08), "graphic": (0.09, 0.16)}


class TextBlock(NamedTuple):
    """Wrapped text, in canvas units. With a `text_frame`, the width and height include its insets and indents."""

    spans: tuple[Span, ...]
    width: float  # Of the widest line.
    height: float
    size: float
    broke_word: bool  # A word is wider than the box, so it sticks out or was split.

    @property
    def lines(self) -> tuple[str, ...]:
        return tuple(span.paragraph.text[span.start : span.end] for span in self.spans)


def font_of(element: Element, fonts: FontBook) -> Match:
    return fonts.resolve(element.font or None, element.weight, element.extra.get("italic") in (True, "true", "italic"))


def letter_spacing(element: Element, size: float) -> float:
    """The carried-through `letter_spacing`, which is in canvas units, in ems."""
    spacing = element.extra.get("letter_spacing")
    if isinstance(spacing, bool) or not isinstance(spacing, int | float) or not abs(spacing) < 1e9:
        return 0.0
    return max(spacing / size, _TIGHTEST)


def measure(element: Element, fonts: FontBook, *, width: float | None = None, size: float | None = None) -> TextBlock:
    """Wrap the text. `width` and `size` default to the element's own; with an open width, only newlines break."""
    size = max(text_size(element, fonts) if size is None else size, _SMALLEST)
    width = element.parts[2] if width is None else width
    room = math.inf if width is None else width / size
    if element.text_frame:
        found = flow(element, element.text_frame, fonts, room, element.line_height or LINE_HEIGHT)
        lines = tuple(row.span for row in found.rows)
        return TextBlock(lines, found.width * size, found.height * size, size, found.broke_word)
    spans, broke_word = _wrap(_paragraphs(element, fonts), room, letter_spacing(element, size))
    widest = max((span.width for span in spans), default=0.0)
    return TextBlock(
        tuple(spans), widest * size, len(spans) * size * (element.line_height or LINE_HEIGHT), size, broke_word
    )


def longest_word(element: Element, fonts: FontBook, size: float | None = None) -> float:
    """The narrowest box that breaks no word."""
    size = max(text_size(element, fonts) if size is None else size, _SMALLEST)
    if element.text_frame:
        return size * narrowest(element, element.text_frame, fonts)
    spacing = letter_spacing(element, size)
    widths = (width_of(p, start, end, spacing) for p in _paragraphs(element, fonts) for start, end in p.words)
    return size * max(widths, default=0.0)


def fit_size(element: Element, fonts: FontBook, width: float, height: float) -> float:
    """The largest size, to within 0.2%, at which the text fits the box with no word broken. Always above zero."""

    def fits(size: float) -> bool:
        block = measure(element, fonts, width=width, size=size)
        return not block.broke_word and block.height <= height * ROUNDING

    unwrapped = measure(element, fonts, width=math.inf, size=1).height
    high = height / (unwrapped if unwrapped > 0 else element.line_height or LINE_HEIGHT)
    word = longest_word(element.replace(extra=element.extra | {"letter_spacing": 0}), fonts, 1)
    if word and letter_spacing(element, 1) >= 0:
        high = min(high, width / word)
    high = low = max(min(high, 1e12), _SMALLEST)
    while not fits(low):
        if low <= _SMALLEST:  # The box has no area, or the letter spacing alone overfills it.
            return _SMALLEST
        high, low = low, max(low / 2, _SMALLEST)
    while high > low * 1.002:
        middle = math.sqrt(low * high)
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low


def text_size(element: Element, fonts: FontBook, page: Page | None = None) -> float:
    """The element's `font_size`, or else a size that fits its box. With the page, it also suits the canvas."""
    if element.font_size:
        return element.font_size
    _, _, width, height = element.parts
    size = math.inf
    if page is not None:
        size = min(page.width, page.height) * _PLAUSIBLE[page.effective_domain][element.kind == "title"]
    if height is None:
        return 16.0 if page is None else size
    width = math.inf if width is None else width
    if element.kind in LABEL_KINDS:  # A label needs air around it.
        width, height, size = width * 0.88, height * 0.9, min(size, height * 0.55)
    if size < math.inf:
        block = measure(element, fonts, width=width, size=size)
        if block.height <= height and not block.broke_word:
            return block.size
    return min(fit_size(element, fonts, width, height), max(size, _SMALLEST))


def _paragraphs(element: Element, fonts: FontBook) -> tuple[Paragraph, ...]:
    return shape(element.text, font_of(element, fonts).font, fonts) if element.text else ()


def _wrap(paragraphs: tuple[Paragraph, ...], room: float, spacing: float) -> tuple[list[Span], bool]:
    broken = [break_lines(paragraph, room, spacing) for paragraph in paragraphs]
    return [span for spans, _ in broken for span in spans], any(broke_word for _, broke_word in broken)
