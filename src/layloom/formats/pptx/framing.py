"""From resolved text to an element's type fields: one dominant style, and a frame that holds what differs from it."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from layloom.document.details import Align, Cell, TextFrame, TextLine, TextRun
from layloom.document.limits import require_at_most
from layloom.document.page import MAX_TEXT
from layloom.formats.pptx.deck import Sheet
from layloom.formats.pptx.markup import A, Node, is_on, number
from layloom.formats.pptx.text import Body, Paragraph, Run, Spacing, Styles

SINGLE = 1.2  # PowerPoint's single line spacing, which is the same for every Latin font.
_ANCHORS: dict[str, Literal["top", "middle", "bottom"]] = {"ctr": "middle", "b": "bottom"}
_COLUMN_GAP = 0.02
_MOST = 10_000  # Ems: the bound on a frame's lengths.


class Voice(NamedTuple):
    """The style that most of the letters have."""

    size: float
    font: str
    bold: bool
    color: str | None
    align: Align
    line_height: float


class Row(NamedTuple):
    """One line of an element's `text`."""

    paragraph: Paragraph
    runs: tuple[Run, ...]
    mark: Run  # The break or the end of the paragraph.
    opens: bool  # It starts its paragraph.

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    @property
    def size(self) -> float:
        return max((run.size for run in self.runs if run.text.strip()), default=(*self.runs, self.mark)[0].size)


def rows_of(body: Body) -> list[Row]:
    rows = []
    for paragraph in body.paragraphs:
        runs: list[Run] = []
        opens = True
        for run in paragraph.runs:
            *ended, rest = run.text.split("\n")  # Scripts leave newlines inside runs.
            for words in ended:
                rows.append(Row(paragraph, (*runs, run._replace(text=words)) if words else tuple(runs), run, opens))
                runs, opens = [], False
            runs += [run._replace(text=rest)] if rest else []
        rows.append(Row(paragraph, tuple(runs), paragraph.end, opens))
    return rows


def voice_of(bodies: Sequence[Body]) -> Voice:
    rows = [(row, body.squeeze) for body in bodies for row in rows_of(body)]
    runs = [(run, len(run.text.strip())) for row, _ in rows for run in (*row.runs, row.mark)]
    return Voice(
        _commonest((run.size, count) for run, count in runs),
        _commonest((run.font, count) for run, count in runs),
        _commonest((run.bold, count) for run, count in runs),
        _commonest((hex_of(run), count) for run, count in runs),
        _commonest((row.paragraph.align, len(row.text)) for row, _ in rows),
        _commonest((line_height(row, squeeze), len(row.text)) for row, squeeze in rows),
    )


def type_fields(body: Body, room: tuple[float, float]) -> dict[str, Any]:
    """The fields of an element whose text is this, and has words."""
    rows, voice = rows_of(body), voice_of([body])
    while not rows[-1].text.strip() and body.anchor == "t":  # Under other anchors, they push the words up.
        rows.pop()
    lines = _lines(rows, voice, body.squeeze, _columns(rows, body.columns))
    frame = TextFrame(
        inset=_insets(body, voice),
        room=room,
        anchor=_ANCHORS.get(body.anchor, "top"),
        wrap=body.wrap,
        autofit=body.autofit,  # type: ignore[arg-type]
        tab=max(_ems(rows[0].paragraph.tab, voice), 0.1) if any("\t" in row.text for row in rows) else 4.0,
        lines=_without_repeats(lines),
    )
    return _fields(rows, voice, frame) | ({"color": voice.color} if voice.color else {})


def table_cells(styles: Styles, sheet: Sheet, table: Node) -> list[tuple[Cell, Body]]:
    widths = [max(number(column, "w"), 1) for column in table.iterfind(f"{A}tblGrid/{A}gridCol")]
    sides = [round(side / sum(widths), 4) for side in accumulate(widths, initial=0.0)] if widths else []
    options, rows = table.find(f"{A}tblPr"), table.findall(f"{A}tr")
    has_heading = is_on(options, "firstRow") and options is not None and len(options) > 0  # Its style makes it bold.
    cells = []
    for row, node in enumerate(rows):
        for column, cell in enumerate(node.findall(f"{A}tc")[: len(widths)]):
            if is_on(cell, "hMerge") or is_on(cell, "vMerge"):
                continue
            across, down = (max(round(number(cell, key, 1)), 1) for key in ("gridSpan", "rowSpan"))
            place = Cell(row, min(row + down, len(rows)) - 1, sides[column], sides[min(column + across, len(widths))])
            if (body := styles.cell(sheet, cell, has_heading and row == 0)) and body.paragraphs:
                cells.append((place, body))
    return cells


def table_fields(cells: Sequence[tuple[Cell, Body]]) -> dict[str, Any]:
    """A table's text is a line for each line of each cell. Its colours come from its style, and are left out."""
    voice = voice_of([body for _, body in cells])
    rows: list[Row] = []
    lines: list[TextLine] = []
    for cell, body in cells:
        rows += (own := rows_of(body))
        lines += _lines(own, voice._replace(color=None), 0, [cell] * len(own))
    inset = _commonest((_insets(body, voice), 1) for _, body in cells)
    return _fields(rows, voice, TextFrame(inset=inset, lines=tuple(lines)))


def line_height(row: Row, squeeze: float) -> float:
    amount, exact = row.paragraph.spacings[0]
    return min(max(round(amount / row.size if exact else SINGLE * (amount - squeeze), 3), 0.01), _MOST)


def hex_of(run: Run) -> str | None:
    return run.color.hex if run.color and run.color.alpha else None


def _fields(rows: Sequence[Row], voice: Voice, frame: TextFrame) -> dict[str, Any]:
    text = "\n".join(row.text for row in rows)
    require_at_most(len(text), MAX_TEXT, "characters in one text")
    return {
        "text": text,
        **({"font": voice.font} if voice.font else {}),
        "font_size": plain(voice.size),
        "font_weight": 700 if voice.bold else 400,
        "line_height": voice.line_height,
        "align": voice.align,
        "text_frame": frame,
    }


def plain(value: float) -> float:
    """To a hundredth, and whole numbers as such."""
    value = round(min(max(value, -1e8), 1e8), 2)
    return int(value) if value == int(value) else value


def _lines(rows: Sequence[Row], voice: Voice, squeeze: float, cells: Sequence[Cell | None]) -> list[TextLine]:
    lines = []
    counts = [0] * 9
    for place, (row, cell) in enumerate(zip(rows, cells, strict=True)):
        paragraph, bullet, before = row.paragraph, "", 0.0
        if row.opens and row.text.strip():
            level, is_numbered = paragraph.level, paragraph.bullet == "#"
            counts[level:] = [(counts[level] + 1) * is_numbered] + [0] * (8 - level)
            bullet = f"{counts[level]}." if is_numbered else paragraph.bullet
        if row.opens and place:
            above = rows[place - 1]
            before = _space(paragraph.spacings[1], row, squeeze) + _space(above.paragraph.spacings[2], above, squeeze)
        leading = line_height(row, squeeze)
        line = TextLine(
            runs=_runs(row, voice),
            bullet=bullet,
            indent=_ems(paragraph.indent, voice),
            first=_ems(max(paragraph.first, -paragraph.indent), voice) if row.opens else 0.0,
            before=_ems(before, voice),
            line_height=None if leading == voice.line_height else leading,
            align=None if paragraph.align == voice.align else paragraph.align,
            cell=cell,
        )
        lines.append(line)
    return lines


def _runs(row: Row, voice: Voice) -> tuple[TextRun, ...]:
    merged: list[tuple[int, dict[str, Any]]] = []
    for run in row.runs or (row.mark._replace(text=""),):
        style = {
            "size": max(_ems(run.size * (run.script if run.text else 1), voice), 0.001),
            "font": None if run.font == voice.font else run.font or None,
            "font_weight": None if run.bold == voice.bold else 700.0 if run.bold else 400.0,
            "color": None if voice.color in (None, hex_of(run)) else hex_of(run),
            "italic": run.italic,
            "capitals": run.capitals,
            "spacing": _ems(run.spacing, voice),
        }
        if merged and merged[-1][1] == style:
            merged[-1] = merged[-1][0] + len(run.text), style
        else:
            merged.append((len(run.text), style))
    if len(merged) == 1:  # One style holds for any length.
        return () if (only := TextRun(0, **merged[0][1])) == TextRun(0) else (only,)
    return tuple(TextRun(length, **style) for length, style in merged)


def _columns(rows: Sequence[Row], count: int) -> list[Cell | None]:
    """Text in columns is taken to divide evenly between them, at the ends of lines."""
    if count == 1:
        return [None] * len(rows)
    cells = [
        Cell(0, 0, round(n / count, 4), round((n + 1) / count - _COLUMN_GAP * (n + 1 < count), 4)) for n in range(count)
    ]
    return [cells[place * count // len(rows)] for place in range(len(rows))]


def _without_repeats(lines: list[TextLine]) -> tuple[TextLine, ...]:
    while len(lines) > 1 and lines[-1] == lines[-2]:
        lines.pop()
    return () if lines == [TextLine()] else tuple(lines)


def _space(spacing: Spacing, row: Row, squeeze: float) -> float:
    return spacing.amount if spacing.exact else spacing.amount * SINGLE * row.size * (1 - squeeze)


def _insets(body: Body, voice: Voice) -> tuple[float, float, float, float]:
    left, top, right, bottom = (_ems(inset, voice) for inset in body.insets)
    return {90: (top, right, bottom, left), 270: (bottom, left, top, right)}.get(body.turn, (left, top, right, bottom))


def _ems(length: float, voice: Voice) -> float:
    return round(min(max(length / voice.size, -_MOST), _MOST), 3)


def _commonest[T: Hashable](weighted: Iterable[tuple[T, int]]) -> T:
    totals: Counter[T] = Counter()
    for value, weight in weighted:
        totals[value] += weight
    return totals.most_common(1)[0][0]
