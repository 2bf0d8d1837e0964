"""Where each line of a placed text element lies on the canvas, before rotation."""

from typing import NamedTuple

from layloom.document import Element, Rect
from layloom.document.details import TextFrame
from layloom.typography.book import FontBook
from layloom.typography.breaking import Span
from layloom.typography.faces import Font
from layloom.typography.frames import cell_tops, flow
from layloom.typography.shaping import Look
from layloom.typography.wrapping import LABEL_KINDS, LINE_HEIGHT, font_of, letter_spacing, measure, text_size

_DESCENDERS = frozenset("gjpqyQ,;()[]@")
_DESCENT = 0.2  # Ems; much the same in every text face.
_SLIDE_ASCENT = 0.79  # The share of a line's height that slide programs put above the baseline.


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
    bullet: tuple[str, float] | None = None  # The mark before it, and where that starts.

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

    @property
    def looks(self) -> list[Look]:
        """The style of each of `runs`."""
        paragraph, first, last, _ = self.span
        looks = zip(paragraph.runs, paragraph.looks or [Look()] * len(paragraph.runs), strict=True)
        return [look for (start, end, _), look in looks if start < last and end > first]


def set_lines(element: Element, fonts: FontBook, *, width: float | None = None) -> list[Line]:
    """The lines that have letters. They are wrapped to `width`, which defaults to the box's, and aligned in the box."""
    if element.text_frame:
        return _framed_lines(element, element.text_frame, fonts, element.rect.width if width is None else width)
    box, block, font = element.rect, measure(element, fonts, width=width), font_of(element, fonts).font
    if not block.spans:
        return []
    size, pitch, top, inset = block.size, block.height / len(block.spans), box.y, 0.0
    if element.kind in LABEL_KINDS:
        top += (box.height - block.height) / 2
        inset = min(0.7 * size, max(box.width - block.width, 0) / 2)  # Padding only ever takes spare room.
    drop = (pitch + (font.ascent - font.descent) * size) / 2  # Half of the leading goes above, as in CSS.
    spacing = letter_spacing(element, size) * size
    lines: list[Line] = []
    for row, span in enumerate(block.spans):
        text, length, word_spacing = span.paragraph.text[span.start : span.end], span.width * size, 0.0
        if not text:
            continue
        spare = box.width - 2 * inset - length
        if element.align == "justify" and span.end < len(span.paragraph.text) and " " in text and spare > 0:
            length, word_spacing, spare = length + spare, spare / text.count(" "), 0.0
        x, y = (
            box.x + inset + spare * _side(element.align or ("center" if element.kind == "text_button" else ""), span),
            top + row * pitch,
        )
        rise, fall = font.cap_height * size, 0 if _DESCENDERS.isdisjoint(text) else _DESCENT * size
        slot, letters = Rect(x, y, length, pitch), Rect(x, y + drop - rise, length, rise + fall)
        lines.append(Line(span, x, y + drop, length, size, slot, letters, spacing, word_spacing))
    return lines


def _framed_lines(element: Element, frame: TextFrame, fonts: FontBook, width: float) -> list[Line]:
    box, size, font = element.rect, text_size(element, fonts), font_of(element, fonts).font
    found = flow(element, frame, fonts, width / size, element.line_height or LINE_HEIGHT)
    tops = cell_tops(found, frame, box.height / size)
    lines: list[Line] = []
    for row in found.rows:
        span, style = row.span, row.block.style
        if not (text := span.paragraph.text[span.start : span.end]):
            continue
        align, length, word_spacing = style.align or element.align or "", span.width * size, 0.0
        spare = (row.room - span.width) * size + box.width - width
        if align == "justify" and span.end < len(span.paragraph.text) and " " in text and spare > 0:
            length, word_spacing, spare = length + spare, spare / text.count(" "), 0.0
        x = box.x + box.width * (1 - frame.room[0]) / 2 + row.left * size + spare * _side(align, span)
        y, pitch = box.y + (tops[style.cell.row if style.cell else 0] + row.top) * size, row.pitch * size
        baseline, tallest = y + _SLIDE_ASCENT * pitch, row.size * size
        rise, fall = font.cap_height * tallest, 0 if _DESCENDERS.isdisjoint(text) else _DESCENT * tallest
        blank = (span.paragraph.offsets[span.end - len(text.lstrip())] - span.paragraph.offsets[span.start]) * size
        slot, letters = Rect(x, y, length, pitch), Rect(x + blank, baseline - rise, length - blank, rise + fall)
        is_marked = style.bullet.strip() and (not lines or lines[-1].span.paragraph is not span.paragraph)
        bullet = (style.bullet, x + (style.first - row.block.start) * size) if is_marked else None
        lines.append(Line(span, x, baseline, length, size, slot, letters, 0.0, word_spacing, bullet))
    return lines


def ink(element: Element, fonts: FontBook) -> Rect:
    """The bounds of the lines, which may be well inside the box or beyond it. Without words, the box."""
    slots = [line.slot for line in set_lines(element, fonts)]
    if not slots:
        return element.rect
    left, right = min(slot.x for slot in slots), max(slot.right for slot in slots)
    return Rect(left, slots[0].y, right - left, max(slot.bottom for slot in slots) - slots[0].y)


def _side(align: str, span: Span) -> float:
    """The share of a line's spare room that goes on its left."""
    if align == "center":
        return 0.5
    return float(align == "right" or (align != "left" and span.paragraph.right_to_left))
