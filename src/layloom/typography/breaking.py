"""Breaking a shaped paragraph into lines. Lengths are in ems."""

from bisect import bisect_right
from typing import NamedTuple

from layloom.typography.shaping import Paragraph

ROUNDING = 1 + 1e-9
_OVERHANG = 1.3  # A word up to this many times its box's width reads better sticking out than split.


class Span(NamedTuple):
    """One line: a stretch of a paragraph, and its width."""

    paragraph: Paragraph
    start: int
    end: int
    width: float


def width_of(paragraph: Paragraph, start: int, end: int, spacing: float = 0) -> float:
    return max(paragraph.offsets[end] - paragraph.offsets[start] + spacing * (end - start - 1), 0.0)


def break_lines(
    paragraph: Paragraph, room: float, spacing: float = 0, *, indent: float = 0, overhang: float = _OVERHANG
) -> tuple[list[Span], bool]:
    """Fill each line greedily, as browsers and slide programs do, and say whether a word was too wide.

    `indent` is taken from the first line's room.
    """
    full, offsets = room * ROUNDING, paragraph.offsets
    spans, broke_word = [], False
    first = last = 0
    width, room = 0.0, full - indent
    for start, end in paragraph.words:
        longer = offsets[end] - offsets[first] + spacing * (end - first - 1)
        if longer > room:
            if last > first:
                spans.append(Span(paragraph, first, last, max(width, 0.0)))
                room = full
            first, longer = start, width_of(paragraph, start, end, spacing)
            broke_word |= longer > room
            while longer > room * overhang and (cut := _cut(paragraph, first, end, room, spacing)) < end:
                spans.append(Span(paragraph, first, cut, width_of(paragraph, first, cut, spacing)))
                first, longer, room = cut, width_of(paragraph, cut, end, spacing), full
        last, width = end, longer
    return [*spans, Span(paragraph, first, last, max(width, 0.0))], broke_word


def _cut(paragraph: Paragraph, start: int, end: int, room: float, spacing: float) -> int:
    """Where to split a word: after as much as fits, at least one letter, and never inside a cluster."""
    fitting = bisect_right(range(start + 1, end + 1), room, key=lambda cut: width_of(paragraph, start, cut, spacing))
    cut = start + max(fitting, 1)
    while cut < end and paragraph.offsets[cut + 1] == paragraph.offsets[cut]:
        cut += 1
    return cut
