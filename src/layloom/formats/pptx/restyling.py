"""Writing type. A value is written only where what the text now inherits is not what is wanted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from layloom.document import Color, Element, parse_color
from layloom.formats.pptx.deck import Sheet, forms, placeholder, role_of
from layloom.formats.pptx.framing import SINGLE, Voice, hex_of, line_height, rows_of, table_cells, voice_of
from layloom.formats.pptx.markup import CENTIPOINTS, PIXEL, WHOLE, A, Node, P, add, child, name_of, number, put
from layloom.formats.pptx.text import ALIGNS, CELL_INSETS, INSETS, SPACINGS, Body, Paragraph, Run, Spacing, Styles
from layloom.formats.pptx.theme import Theme
from layloom.formats.trees import remove
from layloom.render.markup import printable
from layloom.render.palette import opacity_of

ANCHORS = {"top": "t", "middle": "ctr", "bottom": "b"}
BOLD = 600
_SIZES = (100, 400_000)  # The format's bounds, in hundredths of a point.
_LONGEST = 51_206_400
_LINK_COLOR = "{http://schemas.microsoft.com/office/drawing/2018/hyperlinkcolor}hlinkClr"
_LINK_COLOR_URI = "{A12FA001-AC4F-418D-AE19-62706E023703}"

Maker = Callable[[], Node]  # Finds or makes a node, and is called only if there is something to write.


class Wording(NamedTuple):
    """All the text in a shape, as it was before anything was written."""

    bodies: list[Body]
    levels: list[Paragraph]  # What it passes on, if it is a template's placeholder.


def bodies_of(styles: Styles, sheet: Sheet, node: Node) -> list[Body]:
    bodies = [body for shape in node.iter(f"{P}sp") if (body := styles.body(sheet, shape))]
    if name_of(node) == "grpSp":  # Each part of an illustration has an empty one.
        bodies = [body for body in bodies if any(paragraph.runs for paragraph in body.paragraphs)]
    return bodies + [body for table in node.iter(f"{A}tbl") for _, body in table_cells(styles, sheet, table)]


def wording_of(styles: Styles, sheet: Sheet, node: Node) -> Wording:
    bodies = bodies_of(styles, sheet, node)
    role = "" if sheet.is_slide or not bodies else role_of(placeholder(forms(node)[0]))
    return Wording(bodies, styles.levels(sheet, forms(node)[0], 9 if role == "body" else 1) if role else [])


@dataclass(frozen=True)
class Restyling:
    """A change of type. Font, weight and colour reach the runs in the dominant style, so that emphasis is kept."""

    theme: Theme
    scale: float = 1.0
    voice: Voice | None = None
    font: str | None = None
    bold: bool | None = None
    color: Color | None = None
    align: str | None = None
    line_height: float | None = None
    wrap: bool | None = None
    anchor: str | None = None
    heading: bool = False

    def write(self, styles: Styles, sheet: Sheet, node: Node, before: Wording) -> None:
        if not before.bodies:
            return
        if before.levels:
            self._write_levels(styles, sheet, forms(node)[0], before.levels)
        if self.scale != 1:  # PowerPoint would shrink by the old amount until the text is next edited.
            for fit in node.iter(f"{A}normAutofit"):
                fit.attrib.pop("fontScale", "")
        for old, now in zip(before.bodies, bodies_of(styles, sheet, node), strict=True):
            self._write_frame(old, now)
            leadings = {row.paragraph.node: line_height(row, old.squeeze) for row in rows_of(old)}
            for was, paragraph in zip(old.paragraphs, now.paragraphs, strict=True):
                self._write_paragraph(
                    was, paragraph, partial(child, was.node, f"{A}pPr"), leadings[was.node], old.squeeze
                )
                shrunk = _shrinking(now)
                for run, current in zip(was.runs, paragraph.runs, strict=True):
                    self._write_run(run, current, partial(child, run.node, f"{A}rPr"), shrunk)
                if not was.runs or was.runs[-1].text == "\n" or was.node.find(f"{A}endParaRPr") is not None:
                    self._write_run(was.end, paragraph.end, partial(child, was.node, f"{A}endParaRPr"), shrunk)

    def _write_levels(self, styles: Styles, sheet: Sheet, shape: Node, before: Sequence[Paragraph]) -> None:
        """A master keeps the styles of titles and bodies apart from its placeholders, which may then override them."""
        shared = sheet.root.find(f"{P}txStyles/{P}{role_of(placeholder(shape))}Style")
        for listed in (shared, child(child(shape, f"{P}txBody"), f"{A}lstStyle")):
            if listed is None:
                continue
            for was, now in zip(before, styles.levels(sheet, shape, len(before)), strict=True):
                level = partial(child, listed, f"{A}lvl{was.level + 1}pPr")
                self._write_paragraph(was, now, level, self.voice.line_height if self.voice else 0, 0)
                self._write_run(was.end, now.end, lambda level=level: child(level(), f"{A}defRPr"), 1)  # type: ignore[misc]
            styles.forget(listed)

    def _write_frame(self, old: Body, now: Body) -> None:
        cell = old.node.getparent()
        in_table = cell is not None and name_of(cell) == "tc"
        frame = (
            partial(child, cell, f"{A}tcPr")
            if cell is not None and in_table
            else partial(child, old.node, f"{A}bodyPr")
        )
        for key, was, current in zip(CELL_INSETS if in_table else INSETS, old.insets, now.insets, strict=True):
            if _differs(was * self.scale, current):
                put(frame(), key, emus(was * self.scale))
        if self.wrap is not None and not in_table:
            frame().set("wrap", "square" if self.wrap else "none")
        if self.anchor:
            frame().set("anchor", ANCHORS[self.anchor])

    def _write_paragraph(
        self, old: Paragraph, now: Paragraph, properties: Maker, leading: float, squeeze: float
    ) -> None:
        lengths = [("marL", max(old.indent, 0), now.indent), ("indent", old.first, now.first)]
        if any("\t" in run.text for run in old.runs):
            lengths.append(("defTabSz", old.tab, now.tab))
        for key, was, current in lengths:
            if _differs(was * self.scale, current):
                put(properties(), key, emus(was * self.scale))
        for stop in old.node.iterfind(f"{A}pPr/{A}tabLst/{A}tab") if self.scale != 1 else ():
            put(stop, "pos", emus(number(stop, "pos") / PIXEL * self.scale))
        for name, spacing, current_spacing in zip(SPACINGS, old.spacings, now.spacings, strict=True):
            if name == "lnSpc" and self.line_height and self.voice and leading == self.voice.line_height:
                write_spacing(properties(), name, Spacing(self.line_height / SINGLE + squeeze, exact=False))
            elif spacing.exact and _differs(spacing.amount * self.scale, current_spacing.amount):
                write_spacing(properties(), name, Spacing(spacing.amount * self.scale, exact=True))
        for size in old.node.iterfind(f"{A}pPr/{A}buSzPts") if self.scale != 1 else ():
            put(size, "val", type_size(number(size, "val") / CENTIPOINTS * self.scale))
        if self.align and self.voice and old.align == self.voice.align and now.align != self.align:
            properties().set("algn", alignment(self.align))

    def _write_run(self, old: Run, now: Run, properties: Maker, shrunk: float) -> None:
        if _differs(old.size * self.scale, now.size):
            put(properties(), "sz", type_size(old.size * self.scale / shrunk))
        if abs(old.spacing * self.scale - now.spacing) > 0.05:
            put(properties(), "spc", min(max(old.spacing * self.scale * CENTIPOINTS, -_SIZES[1]), _SIZES[1]))
        if not (voice := self.voice):
            return
        if self.font and old.font == voice.font and now.font != self.font:
            remove(properties().find(f"{A}latin"))  # Its other attributes describe the old font.
            add(properties(), f"{A}latin", typeface=self.theme.typeface(self.font, self.heading))
        if self.bold is not None and old.bold == voice.bold and now.bold != self.bold:
            put(properties(), "b", self.bold)
        if self.color and hex_of(old) == voice.color and now.color != self.color:
            self.theme.paint(properties(), self.color)
            if (link := properties().find(f"{A}hlinkClick")) is not None and link.find(f".//{_LINK_COLOR}") is None:
                add(add(child(link, f"{A}extLst"), f"{A}ext", uri=_LINK_COLOR_URI), _LINK_COLOR, val="tx")


def restyling(theme: Theme, before: Wording, old: Element, new: Element, scale: float) -> Restyling:
    """What differs between two elements' type. `scale` is for text that the element does not describe."""
    if not new.text or not before.bodies or not before.bodies[0].paragraphs:
        return Restyling(theme, scale)
    voice = voice_of(before.bodies)
    frames = (old.text_frame, new.text_frame) if old.text_frame and new.text_frame else None
    color = new.color if new.is_text and (new.color, new.opacity) != (old.color, old.opacity) else None
    return Restyling(
        theme,
        new.font_size / voice.size if new.font_size and new.font_size != old.font_size else 1.0,
        voice,
        font=family_name(new.font) if new.font and new.font != old.font else None,
        bold=new.weight >= BOLD if new.font_weight and new.weight != old.weight else None,
        color=color_of(color, new) if color else None,
        align=new.align if new.align and new.align != old.align else None,
        line_height=new.line_height if new.line_height and new.line_height != old.line_height else None,
        wrap=frames[1].wrap if frames and frames[0].wrap != frames[1].wrap else None,
        anchor=frames[1].anchor if frames and frames[0].anchor != frames[1].anchor else None,
        heading=new.kind == "title",
    )


def color_of(css: str, element: Element) -> Color:
    color = parse_color(css)
    return color._replace(alpha=color.alpha * opacity_of(element))


def family_name(font: str) -> str:
    """The first of a CSS list."""
    return printable(font.partition(",")[0].strip(" '\""))


def alignment(align: str) -> str:
    return next(key for key, name in ALIGNS.items() if name == align)


def type_size(pixels: float) -> int:
    return min(max(round(pixels * CENTIPOINTS), _SIZES[0]), _SIZES[1])


def write_spacing(properties: Node, name: str, spacing: Spacing) -> None:
    remove(properties.find(f"{A}{name}"))
    tag, unit, most = ("spcPts", CENTIPOINTS, 158_400) if spacing.exact else ("spcPct", WHOLE, 13_200_000)
    add(add(properties, f"{A}{name}"), f"{A}{tag}", val=min(max(round(spacing.amount * unit), 0), most))


def _shrinking(body: Body) -> float:
    return min(max(number(body.node.find(f"{A}bodyPr/{A}normAutofit"), "fontScale", WHOLE) / WHOLE, 0.01), 1)


def emus(pixels: float) -> int:
    return round(min(max(pixels * PIXEL, -_LONGEST), _LONGEST))


def _differs(wanted: float, current: float) -> bool:
    return abs(wanted - current) > max(0.002 * abs(wanted), 0.01)
