"""The text and tables of new shapes. Every style is stated, as they may sit in a placeholder that has its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from layloom.document import Color, Element, Rect, parse_color
from layloom.document.details import Cell, TextFrame, TextRun
from layloom.formats.pptx.framing import SINGLE
from layloom.formats.pptx.graphics import fit_grid
from layloom.formats.pptx.markup import CENTIPOINTS, WHOLE, A, Node, add, child, put
from layloom.formats.pptx.restyling import ANCHORS, BOLD, alignment, emus, family_name, type_size, write_spacing
from layloom.formats.pptx.text import AUTOFITS, CELL_INSETS, INSETS, Spacing
from layloom.formats.pptx.theme import Theme
from layloom.render.lettering import side_of
from layloom.render.markup import printable
from layloom.typography import FontBook, Line, font_of
from layloom.typography.defaults import GENERIC_FAMILIES
from layloom.typography.frames import StyledLine, styled_lines
from layloom.typography.wrapping import LABEL_KINDS, letter_spacing

_PLAIN_GRID = "{5940675A-B579-460E-94D1-54222C63F5DA}"  # PowerPoint's built-in "No Style, Table Grid".
_SLACK = 0.015  # Of a box's width. PowerPoint sets text about 1% wider, and a line that just fits would break.
_UNSIZED = 24


@dataclass(frozen=True)
class Composer:
    theme: Theme
    fonts: FontBook
    label: Element  # The words, with the size that they are drawn at.
    lines: Sequence[Line]
    color: Color

    def write_body(self, body: Node, box: Rect) -> None:
        label = self.label
        frame = label.text_frame or TextFrame(anchor="middle" if label.kind in LABEL_KINDS else "top")
        insets = [inset * self._size for inset in frame.inset]
        if not label.text_frame:
            share = side_of(self._align)
            padding = self.lines[0].x - label.rect.x if self.lines and not share else 0
            insets[0] = label.rect.x - box.x + padding - _SLACK * box.width * share
            insets[2] = box.right - label.rect.right - _SLACK * box.width * (1 - share)
        lengths = {key: emus(inset) for key, inset in zip(INSETS, insets, strict=True)}
        options = add(
            body, f"{A}bodyPr", wrap="square" if frame.wrap else "none", anchor=ANCHORS[frame.anchor], **lengths
        )
        add(options, A + next(tag for tag, name in AUTOFITS.items() if name == frame.autofit))
        text = label.text or ""
        self._paragraphs(body, styled_lines(text if label.text_frame else "\n".join(text.splitlines()), frame))

    def write_table(self, table: Node, frame: TextFrame) -> None:
        add(add(table, f"{A}tblPr"), f"{A}tableStyleId").text = _PLAIN_GRID
        lines = styled_lines(self.label.text or "", frame)
        cells = {cell: list(own) for cell, own in groupby(lines, key=lambda line: line.style.cell) if cell}
        sides = sorted({0.0, 1.0, *(side for cell in cells for side in (cell.left, cell.right))})
        grid = add(table, f"{A}tblGrid")
        for left, right in pairwise(sides):
            add(grid, f"{A}gridCol", w=round((right - left) * WHOLE))
        rows = [add(table, f"{A}tr", h=1) for _ in range(max(max(cell.row, cell.last_row) for cell in cells) + 1)]
        slots = [[add(row, f"{A}tc") for _ in sides[1:]] for row in rows]
        for cell, own in cells.items():
            body = child(_merged(slots, cell, sides), f"{A}txBody")
            self._paragraphs(body, own)
        insets = {key: emus(ems * self._size) for key, ems in zip(CELL_INSETS, frame.inset, strict=True)}
        for slot in (slot for row in slots for slot in row):
            child(body := child(slot, f"{A}txBody"), f"{A}bodyPr")
            child(body, f"{A}p")
            add(slot, f"{A}tcPr", **insets)
        fit_grid(table, self.label, self.fonts)

    @property
    def _size(self) -> float:
        return self.label.font_size or _UNSIZED

    @property
    def _is_right_to_left(self) -> bool:
        return any(line.right_to_left for line in self.lines[:1])

    @property
    def _align(self) -> str:
        usual = "center" if self.label.kind == "text_button" else "right" if self._is_right_to_left else "left"
        return self.label.align or usual

    def _paragraphs(self, body: Node, lines: Sequence[StyledLine]) -> None:
        for style, pieces in lines:
            paragraph = add(body, f"{A}p")
            indents = {"marL": emus(max(style.indent, 0) * self._size), "indent": emus(style.first * self._size)}
            properties = add(paragraph, f"{A}pPr", algn=alignment(style.align or self._align), **indents)
            if self._is_right_to_left:
                properties.set("rtl", "1")
            leading = style.line_height or self.label.line_height or SINGLE
            write_spacing(properties, "lnSpc", Spacing(leading / SINGLE, exact=False))
            write_spacing(properties, "spcBef", Spacing(style.before * self._size, exact=True))
            if style.bullet[:-1].isdecimal():
                add(properties, f"{A}buAutoNum", type="arabicPeriod")
            elif style.bullet:
                add(properties, f"{A}buChar", char=style.bullet)
            else:
                add(properties, f"{A}buNone")
            for words, run in pieces:
                if words:
                    self._style(add(piece := add(paragraph, f"{A}r"), f"{A}rPr"), run)
                    add(piece, f"{A}t").text = printable(words)
            if not any(words for words, _ in pieces):
                self._style(add(paragraph, f"{A}endParaRPr"), pieces[0][1])

    def _style(self, properties: Node, run: TextRun) -> None:
        label, match = self.label, font_of(self.label, self.fonts)
        put(properties, "sz", type_size(run.size * self._size))
        put(properties, "b", (run.font_weight or max(label.weight, match.font.weight)) >= BOLD)
        put(
            properties,
            "i",
            run.italic or (not label.text_frame and label.extra.get("italic") in (True, "true", "italic")),
        )
        properties.set("cap", "all" if run.capitals else "none")
        spacing = run.spacing if label.text_frame else letter_spacing(label, self._size)
        put(properties, "spc", min(max(spacing * self._size * CENTIPOINTS, -400_000), 400_000))
        self.theme.paint(properties, parse_color(run.color) if run.color else self.color)
        if family := family_name(run.font or label.font or ""):
            is_generic = family.replace("-", "").lower() in GENERIC_FAMILIES
            family = match.family if not run.font and (is_generic or not match.substituted) else family
        add(
            properties, f"{A}latin", typeface=self.theme.typeface(family, label.kind == "title") if family else "+mn-lt"
        )


def _merged(slots: Sequence[Sequence[Node]], cell: Cell, sides: Sequence[float]) -> Node:
    """The first of the slots that a cell covers, which is made to span the others."""
    start = min(sides.index(cell.left), len(sides) - 2)
    rows = [
        row[start : max(sides.index(cell.right), start + 1)]
        for row in slots[cell.row : max(cell.row, cell.last_row) + 1]
    ]
    for down, row in enumerate(rows):
        for across, slot in enumerate(row):
            spans = {
                "gridSpan": not across and len(row) > 1 and len(row),
                "rowSpan": not down and len(rows) > 1 and len(rows),
            }
            for key, value in (spans | {"hMerge": across > 0, "vMerge": down > 0}).items():
                if value:
                    put(slot, key, value)
    return rows[0][0]
