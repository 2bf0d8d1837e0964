"""Where each line of a placed text element lies on the canvas, before rotation."""

from typing import NamedTuple

from layloom.document import Element, Rect
from layloom.typography.book import FontBook
from layloom.typography.faces import Font
from layloom.typography.wrapping import LABEL_KINDS, Span, font_of, letter_spacing, measure

_DESCENDERS = frozenset("gjpqyQ,;()[]@")
_DESCENT = 0.2  # Ems; much the same in every text face.


class Line(NamedTuple):
    """One line of type, in canvas units."""

    span: Span
    x: float
    baseline: float
    width: float
    size: float
    slot: Rect  # The line's share of the block: its width, by the line height.
    letters: Rect  # What the letters cover: from the top of the capitals to the baseline or the descenders.
    letter_spacing: float
    word_spacing: float  # Added to each space in justified text.

    @property
    def text(self) -> str:
        return self.span.paragraph.text[self.span.start : self.span.end]

    @property
    def right_to_left(self) -> bool:
        return self.span.paragraph.right_to_left

    @property
    def runs(self) -> list[tuple[str, Font | None, float]]:
        """The text divided by font (`None` where no font has it), and where each part starts if none is reordered."""
        paragraph, first, last, _ = self.span
        runs = []
        for start, end, font in paragraph.runs:
            if start < last and end > first:
                start = max(start, first)
                x = self.x + (paragraph.offsets[start] - paragraph.offsets[first]) * self.size
                x += self.letter_spacing * (start - first) + self.word_spacing * paragraph.text.count(" ", first, start)
                runs.append((paragraph.text[start : min(end, last)], font, x))
        return runs


def set_lines(element: Element, fonts: FontBook, *, width: float | None = None) -> list[Line]:
    """The lines that have letters. They are wrapped to `width`, which defaults to the box's, and aligned in the box."""
    box, block, font = element.rect, measure(element, fonts, width=width), font_of(element, fonts).font
    if not block.spans:
        return []
    size, pitch, top, inset = block.size, block.height / len(block.spans), box.y, 0.0
    if element.kind in LABEL_KINDS:
        top += (box.height - block.height) / 2
        inset = min(0.7 * size, max(box.width - block.width, 0) / 2)  # Padding only ever takes spare room.
    drop = (pitch + (font.ascent - font.descent) * size) / 2  # Half of the leading goes above, as in CSS.
    spacing = letter_spacing(element, size) * size
    lines = []
    for row, span in enumerate(block.spans):
        text, length, word_spacing = span.paragraph.text[span.start : span.end], span.width * size, 0.0
        if not text:
            continue
        spare = box.width - 2 * inset - length
        if element.align == "justify" and span.end < len(span.paragraph.text) and " " in text and spare > 0:
            length, word_spacing, spare = length + spare, spare / text.count(" "), 0.0
        x, y = box.x + inset + spare * _side(element, span), top + row * pitch
        rise, fall = font.cap_height * size, 0 if _DESCENDERS.isdisjoint(text) else _DESCENT * size
        slot, letters = Rect(x, y, length, pitch), Rect(x, y + drop - rise, length, rise + fall)
        lines.append(Line(span, x, y + drop, length, size, slot, letters, spacing, word_spacing))
    return lines


def ink(element: Element, fonts: FontBook) -> Rect:
    """The bounds of the lines, which may be well inside the box or beyond it. Without words, the box."""
    slots = [line.slot for line in set_lines(element, fonts)]
    if not slots:
        return element.rect
    left, right = min(slot.x for slot in slots), max(slot.right for slot in slots)
    return Rect(left, slots[0].y, right - left, slots[-1].bottom - slots[0].y)


def _side(element: Element, span: Span) -> float:
    """The share of a line's spare room that goes on its left."""
    if element.align == "center" or (not element.align and element.kind == "text_button"):
        return 0.5
    return float(element.align == "right" or (element.align != "left" and span.paragraph.right_to_left))
