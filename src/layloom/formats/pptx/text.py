"""Text as PowerPoint resolves it: run, paragraph, shape, layout, master, then the deck. Reading changes nothing.

Lengths are in pixels.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from layloom.document import Color
from layloom.document.details import Align
from layloom.formats.pptx.deck import Deck, Sheet, placeholder, role_of
from layloom.formats.pptx.markup import CENTIPOINTS, FILLS, MATH, PIXEL, WHOLE, A, Node, P, is_on, name_of, number
from layloom.formats.pptx.theme import Theme

ALIGNS: dict[str, Align] = {"l": "left", "ctr": "center", "r": "right", "just": "justify", "dist": "justify"}
INSETS = ("lIns", "tIns", "rIns", "bIns")
CELL_INSETS = ("marL", "marT", "marR", "marB")
SPACINGS = ("lnSpc", "spcBef", "spcAft")
_USUAL_INSETS = (91_440, 45_720, 91_440, 45_720)
AUTOFITS = {"noAutofit": "none", "normAutofit": "shrink", "spAutoFit": "grow"}
_TURNS = {"vert": 90, "eaVert": 90, "mongolianVert": 90, "wordArtVert": 90, "wordArtVertRtl": 90, "vert270": 270}
_SCRIPT = 2 / 3  # The size of raised and lowered letters.

Style = dict[str, Any]


class Spacing(NamedTuple):
    amount: float
    exact: bool  # In pixels, and not in lines.


class Run(NamedTuple):
    node: Node  # A run, field or break; for the mark that ends a paragraph, the paragraph.
    text: str
    size: float  # As it is shown, after any shrinking to fit.
    font: str
    bold: bool
    italic: bool
    capitals: bool
    spacing: float
    color: Color | None
    script: float


class Paragraph(NamedTuple):
    node: Node
    level: int
    runs: tuple[Run, ...]
    end: Run
    align: Align
    indent: float
    first: float
    spacings: tuple[Spacing, ...]  # Of its lines, before it and after it.
    bullet: str  # `#` for a number.
    tab: float


class Body(NamedTuple):
    """The text of a shape or a table's cell."""

    node: Node
    paragraphs: tuple[Paragraph, ...]
    insets: tuple[float, ...]
    anchor: str = "t"
    wrap: bool = True
    autofit: str = "none"
    squeeze: float = 0.0  # What shrinking to fit has taken off the line spacing.
    turn: int = 0
    columns: int = 1

    @property
    def has_words(self) -> bool:
        return any(run.text.strip() for paragraph in self.paragraphs for run in paragraph.runs)

    @property
    def runs(self) -> list[Run]:
        return [run for paragraph in self.paragraphs for run in (*paragraph.runs, paragraph.end)]


class Styles:
    """Resolves text. It remembers what masters and layouts say, until it is told to `forget`."""

    def __init__(self, deck: Deck) -> None:
        self._defaults = deck.root.find(f"{P}defaultTextStyle")
        self._levels: dict[Node, dict[int, Style]] = {}

    def body(self, sheet: Sheet, shape: Node) -> Body | None:
        if (node := shape.find(f"{P}txBody")) is None:
            return None
        ancestry = sheet.ancestry(shape)
        frame: Style = {}
        fit = None
        for owner in reversed(ancestry):
            if (properties := owner.find(f"{P}txBody/{A}bodyPr")) is not None:
                frame |= dict(properties.items())
                frame |= {key: number(properties, key) for key in (*INSETS, "numCol") if key in properties.attrib}
                fit = next((option for option in properties if name_of(option) in AUTOFITS), fit)
        shrunk = fit if fit is not None and fit.getparent() in node else None  # A layout's amount is not inherited.
        scale = min(max(number(shrunk, "fontScale", WHOLE) / WHOLE, 0.01), 1)
        return Body(
            node,
            tuple(_paragraphs(node, self._inherited(sheet, ancestry), sheet.theme, scale)),
            tuple(frame.get(key, usual) / PIXEL for key, usual in zip(INSETS, _USUAL_INSETS, strict=True)),
            frame.get("anchor", "t"),
            frame.get("wrap") != "none",
            "none" if fit is None else AUTOFITS[name_of(fit)],
            min(max(number(shrunk, "lnSpcReduction") / WHOLE, 0), 0.5),
            _TURNS.get(frame.get("vert", ""), 0),
            min(max(round(frame.get("numCol", 1)), 1), 16),
        )

    def cell(self, sheet: Sheet, cell: Node, heading: bool) -> Body | None:
        if (node := cell.find(f"{A}txBody")) is None:
            return None
        lists = [self._defaults, sheet.master.root.find(f"{P}txStyles/{P}otherStyle")]
        levels = _Levels(self, [*lists, {"b": True} if heading else None, node.find(f"{A}lstStyle")])
        margins = cell.find(f"{A}tcPr")
        insets = tuple(
            number(margins, key, usual) / PIXEL for key, usual in zip(CELL_INSETS, _USUAL_INSETS, strict=True)
        )
        return Body(node, tuple(_paragraphs(node, levels, sheet.theme, 1)), insets)

    def levels(self, sheet: Sheet, shape: Node, count: int) -> list[Paragraph]:
        """What a placeholder of a master or layout passes on at the first `count` of the nine levels."""
        levels = self._inherited(sheet, sheet.ancestry(shape))
        return [_paragraph(shape, level, (), levels[level], sheet.theme, 1) for level in range(count)]

    def level(self, styles: Node, level: int) -> Style:
        if level not in (known := self._levels.setdefault(styles, {})):
            usual, own = (next(styles.iterchildren(f"{A}{name}"), None) for name in ("defPPr", f"lvl{level + 1}pPr"))
            known[level] = _paragraph_style(usual) | _paragraph_style(own)
        return known[level]

    def forget(self, styles: Node) -> None:
        """For a list of styles that has been written to."""
        self._levels.pop(styles, None)

    def _inherited(self, sheet: Sheet, ancestry: Sequence[Node]) -> _Levels:
        shape, role = ancestry[0], role_of(placeholder(ancestry[0]))
        name = f"{role}Style" if role in ("title", "body") else "otherStyle"
        sources: list[Node | Style | None] = [self._defaults]
        if role:
            sources.append(sheet.master.root.find(f"{P}txStyles/{P}{name}"))
        sources += [owner.find(f"{P}txBody/{A}lstStyle") for owner in reversed(ancestry[1:])]
        if (reference := shape.find(f"{P}style/{A}fontRef")) is not None:
            font = {"major": {"latin": "+mj-lt"}, "minor": {"latin": "+mn-lt"}}.get(reference.get("idx", ""), {})
            sources.append(font | ({"color": reference} if len(reference) else {}))
        return _Levels(self, [*sources, shape.find(f"{P}txBody/{A}lstStyle")])


class _Levels(dict[int, Style]):
    """The style at each level of indent, merged from its sources, the last of which wins."""

    def __init__(self, styles: Styles, sources: Sequence[Node | Style | None]) -> None:
        self._styles, self._sources = styles, sources

    def __missing__(self, level: int) -> Style:
        merged: Style = {}
        self[level] = merged
        for source in self._sources:
            if source is not None and len(source):
                merged |= source if isinstance(source, dict) else self._styles.level(source, level)
        return merged


def _paragraphs(body: Node, levels: Mapping[int, Style], theme: Theme, scale: float) -> Iterator[Paragraph]:
    for node in body.iterchildren(f"{A}p"):
        properties = node.find(f"{A}pPr")
        level = min(max(round(number(properties, "lvl")), 0), 8)
        style = levels[level] | _paragraph_style(properties)
        runs = []
        for part in node.iterchildren(f"{A}r", f"{A}br", f"{A}fld", MATH):
            if part.tag == MATH:
                runs += [_run(run, "", style | _run_style(run.find(f"{A}rPr")), theme, scale) for run in _terms(part)]
                continue
            words = "\n" if name_of(part) == "br" else (part.findtext(f"{A}t") or "").replace("\r", "")
            runs.append(_run(part, words, style | _run_style(part.find(f"{A}rPr")), theme, scale))
        yield _paragraph(node, level, runs, style, theme, scale)


def _terms(equation: Node) -> list[Node]:
    return [parent for style in equation.iter(f"{A}rPr") if (parent := style.getparent()) is not None]


def _paragraph(node: Node, level: int, runs: Sequence[Run], style: Style, theme: Theme, scale: float) -> Paragraph:
    end = _run(node, "", style | _run_style(node.find(f"{A}endParaRPr")), theme, scale)
    spacings = tuple(style.get(name, Spacing(float(name == "lnSpc"), exact=False)) for name in SPACINGS)
    indent, first, tab = (style.get(key, 0) / PIXEL for key in ("marL", "indent", "defTabSz"))
    align = ALIGNS.get(style.get("algn", "l"), "left")
    return Paragraph(node, level, tuple(runs), end, align, indent, first, spacings, style.get("bullet", ""), tab or 96)


def _run(node: Node, words: str, style: Style, theme: Theme, scale: float) -> Run:
    paint = style.get("color")
    color: Color | None
    if style.get("link"):
        color = theme.role("hlink")
    elif paint is None:
        color = theme.role("tx1")
    else:
        color = theme.color(paint) if name_of(paint) == "fontRef" else theme.fill(paint).color
    size = min(max(style.get("sz", 1800), 100), 400_000) * scale / CENTIPOINTS
    font = theme.font(style.get("latin", "+mn-lt"))
    bold, italic, capitals = style.get("b", False), style.get("i", False), style.get("cap", "none") != "none"
    spacing, script = style.get("spc", 0) / CENTIPOINTS, _SCRIPT if style.get("baseline") else 1.0
    return Run(node, words, size, font, bold, italic, capitals, spacing, color, script)


def _paragraph_style(node: Node | None) -> Style:
    if node is None:
        return {}
    style: Style = {key: number(node, key) for key in ("marL", "indent", "defTabSz") if key in node.attrib}
    if align := node.get("algn"):
        style["algn"] = align
    for part in node:
        name = name_of(part)
        if name in SPACINGS and len(part):
            exact = name_of(part[0]) == "spcPts"
            style[name] = Spacing(max(number(part[0], "val"), 0) / (CENTIPOINTS if exact else WHOLE), exact)
        elif name in ("buNone", "buChar", "buAutoNum", "buBlip"):
            # Most bullets are letters of a symbol font, and only a dash means the same in any font.
            mark = part.get("char", "")
            plain = mark if mark in ("-", "\u2013", " ") else "\u2022"
            style["bullet"] = {"buNone": "", "buAutoNum": "#"}.get(name, plain)
        elif name == "defRPr":  # Keynote keeps a paragraph's style here.
            style |= _run_style(part)
    return style


def _run_style(node: Node | None) -> Style:
    if node is None:
        return {}
    style: Style = {}
    for key, value in node.items():
        if key in ("sz", "spc", "baseline"):
            style[key] = number(node, key, 1800 * (key == "sz"))
        elif key in ("b", "i", "cap"):
            style[key] = value if key == "cap" else is_on(node, key)
    for part in node:
        name = name_of(part)
        if name in FILLS:
            style["color"] = part
        elif name == "latin" and part.get("typeface"):
            style["latin"] = part.get("typeface")
        elif name == "hlinkClick":  # A link takes the theme's colour, unless an extension says to keep the text's.
            style["link"] = part.find(".//{*}hlinkClr[@val='tx']") is None
    return style
