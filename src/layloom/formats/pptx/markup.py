"""PowerPoint's XML: its namespaces, its numbers, and the order that its schema demands of children."""

import math
from collections.abc import Iterable, Sequence

from lxml import etree

from layloom.render.markup import printable

Node = etree._Element

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
MATH = "{http://schemas.microsoft.com/office/drawing/2010/main}m"

PIXEL = 9525  # In English Metric Units, at 96 dpi.
CENTIPOINTS = 75  # To the pixel. Type is sized in hundredths of a point.
WHOLE = 100_000  # A share of 100%.
DEGREE = 60_000

FILLS = ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill")
_TEXT_STYLE = ("ln", *FILLS, "effectLst", "effectDag", "highlight", "uLnTx", "uLn", "uFillTx", "uFill", "latin")
_TEXT_STYLE_END = ("ea", "cs", "sym", "hlinkClick", "hlinkMouseOver", "rtl", "extLst")
_BULLETS = ("buClrTx", "buClr", "buSzTx", "buSzPct", "buSzPts", "buFontTx", "buFont", "buNone", "buAutoNum", "buChar")
_PARAGRAPH = ("lnSpc", "spcBef", "spcAft", *_BULLETS, "buBlip", "tabLst", "defRPr", "extLst")
_SHAPE = ("xfrm", "custGeom", "prstGeom", *FILLS, "ln", "effectLst", "effectDag", "scene3d", "sp3d", "extLst")
_LEVELS = tuple(f"lvl{level}pPr" for level in range(1, 10))
_ORDER: dict[str, Sequence[str]] = {
    **dict.fromkeys(("rPr", "defRPr", "endParaRPr"), (*_TEXT_STYLE, *_TEXT_STYLE_END)),
    **dict.fromkeys(("pPr", *_LEVELS), _PARAGRAPH),
    **dict.fromkeys(("spPr", "grpSpPr"), _SHAPE),
    **dict.fromkeys(("r", "br", "fld"), ("rPr", "pPr", "t")),
    "p": ("pPr",),
    "ln": (*FILLS, "prstDash", "custDash", "round", "bevel", "miter", "headEnd", "tailEnd", "extLst"),
    "txBody": ("bodyPr", "lstStyle", "p"),
    "lstStyle": ("defPPr", *_LEVELS, "extLst"),
    "bodyPr": ("prstTxWarp", "noAutofit", "normAutofit", "spAutoFit", "scene3d", "sp3d", "flatTx", "extLst"),
    "blipFill": ("blip", "srcRect", "tile", "stretch"),
    "xfrm": ("off", "ext", "chOff", "chExt"),
    "sp": ("nvSpPr", "spPr", "style", "txBody", "extLst"),
    "pic": ("nvPicPr", "blipFill", "spPr", "style", "extLst"),
    "tc": ("txBody", "tcPr", "extLst"),
    "cSld": ("bg", "spTree", "custDataLst", "controls", "extLst"),
    "bgPr": (*FILLS, "effectLst", "effectDag", "extLst"),
    "presentation": ("sldMasterIdLst", "notesMasterIdLst", "handoutMasterIdLst", "sldIdLst", "sldSz", "notesSz"),
}
_LARGEST = 1e13  # Past any length that the format allows.


def name_of(node: Node) -> str:
    """Its tag without the namespace. A comment has none."""
    return tag.rpartition("}")[2] if isinstance(tag := node.tag, str) else ""


def number(node: Node | None, key: str, default: float = 0.0) -> float:
    """An attribute's value. What PowerPoint could not read either counts as absent."""
    if node is None or (text := node.get(key)) is None:
        return default
    try:
        value = float(text[:-1]) * WHOLE / 100 if text.endswith("%") else float(text)
    except ValueError:
        return default
    return value if math.isfinite(value) and abs(value) < _LARGEST else default


def is_on(node: Node | None, key: str, default: bool = False) -> bool:
    text = None if node is None else node.get(key)
    return default if text is None else text in ("1", "true")


def first(node: Node | None, names: Iterable[str]) -> Node | None:
    """The first child with one of these names."""
    return None if node is None else next((child for child in node if name_of(child) in names), None)


def child(parent: Node, tag: str) -> Node:
    """The child with this tag, made if there is none."""
    found = parent.find(tag)
    return add(parent, tag) if found is None else found


def add(parent: Node, tag: str, **attributes: object) -> Node:
    """A new child, in the place that the schema gives it."""
    node = etree.SubElement(parent, tag, {key: printable(str(value)) for key, value in attributes.items()})
    order, name = _ORDER.get(name_of(parent), ()), name_of(node)
    earlier = order[: order.index(name) + 1] if name in order else None
    while (before := node.getprevious()) is not None:
        if name_of(before) in earlier if earlier else name_of(before) != "extLst":
            break
        before.addprevious(node)
    return node


def put(node: Node, key: str, value: float) -> None:
    node.set(key, str(round(value)))
