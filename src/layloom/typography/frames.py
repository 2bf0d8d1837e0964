"""Text in a slide's frame: insets, bullets, mixed styles, spaced paragraphs and table cells.

Lengths are in ems of the element's own size, so one flow serves every size at which the box has that proportion.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, repeat
from typing import NamedTuple

from layloom.document import Element
from layloom.document.details import Cell, TextFrame, TextLine, TextRun
from layloom.typography.book import FontBook
from layloom.typography.breaking import Span, break_lines, width_of
from layloom.typography.shaping import Look, Paragraph, Piece, shape_pieces

_WHOLE_BOX = Cell(0, 0, 0.0, 1.0)
_PLAIN_LINE = TextLine()
_BULLET_WIDTH = 0.45  # For each of its characters, where a hanging indent leaves no room for it.


class StyledLine(NamedTuple):
    style: TextLine
    pieces: list[tuple[str, TextRun]]


class Block(NamedTuple):
    """A line of the element's text, shaped."""

    paragraph: Paragraph
    style: TextLine
    tallest: float
    start: float  # From the indent to its first letter.


class Row(NamedTuple):
    """A line as it is set. `left` is from the side of the frame, and `top` from that of its cell's text."""

    span: Span
    block: Block
    left: float
    room: float
    top: float
    pitch: float
    size: float


class Flow(NamedTuple):
    rows: tuple[Row, ...]
    heights: tuple[float, ...]  # Of each row of cells, with its insets. Plain text has one.
    width: float  # Of the box that its widest line needs.
    height: float
    broke_word: bool


def flow(element: Element, frame: TextFrame, fonts: FontBook, width: float, line_height: float) -> Flow:
    """Set the text in a box this wide."""
    left, top, right, bottom = frame.inset
    across, down = frame.room
    rows: list[Row] = []
    depths: dict[Cell, float] = {}
    widest, broke_word = 0.0, False
    for block in _blocks(element, frame, fonts):
        style = block.style
        cell = style.cell or _WHOLE_BOX
        share, margins = _share(cell) * across, left + right + style.indent
        room = width * share - margins
        spans, broke = break_lines(block.paragraph, room if frame.wrap else math.inf, indent=block.start, overhang=1)
        depth = depths[cell] + style.before if cell in depths else 0.0
        side = left + style.indent + (cell.left * width * across if cell.left and width < math.inf else 0)
        for place, span in enumerate(spans):
            start, size = 0.0 if place else block.start, _tallest(span) or block.tallest
            pitch = size * (style.line_height or line_height)
            rows.append(Row(span, block, side + start, room - start, depth, pitch, size))
            depth += pitch
            if span.end > span.start:
                widest = max(widest, (margins + start + span.width) / share)
        depths[cell], broke_word = depth, broke_word or broke
    heights = _row_heights(depths, top + bottom)
    broke_word |= not frame.wrap and widest > width * (1 + 1e-9)
    return Flow(tuple(rows), heights, widest, sum(heights) / down, broke_word)


def narrowest(element: Element, frame: TextFrame, fonts: FontBook) -> float:
    """The least width of the box at which no word is broken, nor any line that may not wrap."""
    widths = [0.0]
    for paragraph, style, _, start in _blocks(element, frame, fonts):
        words = paragraph.words if frame.wrap or not paragraph.words else [(0, len(paragraph.text))]
        margins, share = frame.inset[0] + frame.inset[2] + style.indent, _share(style.cell or _WHOLE_BOX)
        lengths = (width_of(paragraph, first, end) + start * (first == 0) for first, end in words)
        widths += [(margins + length) / share / frame.room[0] for length in lengths]
    return max(widths)


def cell_tops(found: Flow, frame: TextFrame, height: float) -> list[float]:
    """Where the text of each row of cells starts in a box this tall. A table's rows share the spare room."""
    spare, count = height * frame.room[1] - sum(found.heights), len(found.heights)
    if count > 1:
        tops = [top + max(spare, 0) * row / count for row, top in enumerate(accumulate(found.heights, initial=0.0))]
    else:
        tops = [spare * {"top": 0, "middle": 0.5, "bottom": 1}[frame.anchor]]
    return [top + frame.inset[1] + height * (1 - frame.room[1]) / 2 for top in tops]


def styled_lines(text: str, frame: TextFrame) -> list[StyledLine]:
    styles = chain(frame.lines, repeat(frame.lines[-1] if frame.lines else _PLAIN_LINE))
    lines = zip(text.split("\n"), styles, strict=False)
    return [StyledLine(style, list(_styled(words, style.runs))) for words, style in lines]


def _share(cell: Cell) -> float:
    return max(cell.right - cell.left, 1e-4)


def _row_heights(depths: dict[Cell, float], insets: float) -> tuple[float, ...]:
    heights: defaultdict[int, float] = defaultdict(float)
    for cell, depth in sorted(depths.items(), key=lambda entry: entry[0].last_row - entry[0].row):
        above = sum(heights.get(row, 0) for row in range(cell.row, cell.last_row))
        heights[cell.last_row] = max(heights[cell.last_row], depth + insets - above)
    return tuple(heights[row] for row in range(max((max(c.row, c.last_row) for c in depths), default=-1) + 1))


def _tallest(span: Span) -> float:
    runs = zip(span.paragraph.runs, span.paragraph.looks, strict=True)
    return max((look.size for run, look in runs if run.start < span.end and run.end > span.start), default=0.0)


def _blocks(element: Element, frame: TextFrame, fonts: FontBook) -> tuple[Block, ...]:
    return _shaped(element.text or "", frame, element.font or None, element.weight, fonts)


@lru_cache(maxsize=512)
def _shaped(text: str, frame: TextFrame, family: str | None, weight: float, fonts: FontBook) -> tuple[Block, ...]:
    blocks = []
    for style, parts in styled_lines(text, frame) if text else ():
        pieces = []
        for part, run in parts:
            name = run.font or family
            font = fonts.resolve(name, run.font_weight or weight, run.italic).font
            look = Look(run.size, run.size * fonts.size_adjust(name), run.spacing, run.color)
            pieces.append(Piece(part.upper() if run.capitals else part, font, look))
        tallest = max(piece.look.size for piece in pieces)
        # A bullet hangs in the first line's own indent, and pushes the text along only if that is too short.
        start = max(style.first + _BULLET_WIDTH * tallest * len(style.bullet), 0) if style.bullet else style.first
        blocks.append(Block(shape_pieces(pieces, fonts, frame.tab, style.indent + start), style, tallest, start))
    return tuple(blocks)


def _styled(words: str, runs: Sequence[TextRun]) -> Iterator[tuple[str, TextRun]]:
    if not runs or sum(run.length for run in runs) != len(words):
        yield words, max(runs, key=lambda run: run.length, default=TextRun(0))
        return
    for start, run in zip(accumulate((run.length for run in runs), initial=0), runs, strict=False):
        yield words[start : start + run.length], run
