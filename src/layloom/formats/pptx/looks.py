"""How a shape is painted: its fill, its outline and its form, with what it inherits."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from layloom.document import Color, Rect
from layloom.document.color import WHITE
from layloom.formats.pptx.deck import Sheet
from layloom.formats.pptx.markup import FILLS, WHOLE, A, Node, P, first, is_on, name_of, number
from layloom.formats.pptx.placement import space_of, spot_of
from layloom.formats.pptx.theme import NO_FILL, Fill

Form = Literal["box", "ellipse", "line", "free"]

_ROUNDED = ("roundRect", "flowChartAlternateProcess", "wedgeRoundRectCallout", "flowChartTerminator")
_BOXES = ("rect", "flowChartProcess", "wedgeRectCallout", "foldedCorner", "bevel", "plaque", *_ROUNDED)
_BOX_FAMILIES = (
    "round1",
    "round2",
    "snip",
    "actionButton",
    "borderCallout",
    "accent",
    "callout",
    "flowChartPredefined",
)
_ELLIPSES = ("ellipse", "flowChartConnector", "wedgeEllipseCallout")
# The shares of a preset's width and height that hold its text.
_ROOMS = {
    **dict.fromkeys(_ELLIPSES, (0.707, 0.707)),
    **dict.fromkeys(("diamond", "flowChartDecision", "triangle"), (0.5, 0.5)),
    **dict.fromkeys(("cloud", "cloudCallout"), (0.65, 0.65)),
    **dict.fromkeys(("hexagon", "octagon", "chevron"), (0.75, 1.0)),
}
_USUAL_CORNER = 16_667


class Look(NamedTuple):
    fill: Fill
    stroke: Color | None
    form: Form
    radius: float
    room: tuple[float, float]
    geometry: Node | None
    heads: tuple[bool, bool]

    @property
    def is_painted(self) -> bool:
        return bool(self.fill.color or self.stroke) or self.fill.picture is not None


def look_of(sheet: Sheet, ancestry: Sequence[Node], box: Rect) -> Look:
    properties = [node for shape in ancestry if (node := shape.find(f"{P}spPr")) is not None]
    outline = next((node for own in properties if (node := first(own, ("prstGeom", "custGeom"))) is not None), None)
    preset = "rect" if outline is None else outline.get("prst", "")
    form = _form(ancestry[0], preset, outline)
    fill = NO_FILL if form == "line" else _fill(sheet, ancestry[0], properties)
    if fill.color and not fill.color.alpha:
        fill = NO_FILL
    strokes = (first(own.find(f"{A}ln"), FILLS) for own in properties)
    if (paint := next((node for node in strokes if node is not None), None)) is not None:
        stroke = sheet.theme.fill(paint).color
    else:
        reference = ancestry[0].find(f"{P}style/{A}lnRef")
        stroke = sheet.theme.color(reference) if number(reference, "idx") else None
    radius = _corner(preset, outline) * min(box.width, box.height) if preset in _ROUNDED else 0
    ends = (properties[0].find(f"{A}ln/{A}{end}") if properties else None for end in ("headEnd", "tailEnd"))
    head, tail = (end is not None and end.get("type", "none") != "none" for end in ends)
    stroke, room = stroke if stroke and stroke.alpha else None, _ROOMS.get(preset, (1.0, 1.0))
    return Look(fill, stroke, form, radius, room, outline, (head, tail))


def background_of(sheet: Sheet) -> tuple[Sheet, Fill]:
    """The sheet that sets the background, and what it sets."""
    for owner in sheet.lineage:
        if (node := owner.root.find(f"{P}cSld/{P}bg")) is not None:
            own = first(node.find(f"{P}bgPr"), FILLS)
            fill = sheet.theme.referred_fill(node.find(f"{P}bgRef")) if own is None else sheet.theme.fill(own)
            return owner, Fill(WHITE) if fill == NO_FILL else fill
    return sheet.master, Fill(sheet.theme.role("bg1"))


def parts_of(sheet: Sheet, group: Node) -> list[tuple[Node, Look, float]]:
    """Each plain shape in a group, with its look and its area."""
    parts = []
    for shape in group.iter(f"{P}sp", f"{P}cxnSp"):
        if spot := spot_of([shape]):
            box = space_of(shape).outward(spot).box
            parts.append((shape, look_of(sheet, [shape], box), box.area))
    return parts


def main_color(looks: Sequence[tuple[Node, Look, float]]) -> Color | None:
    """The fill that covers most of an illustration; or, if it is all lines, their commonest colour."""
    areas: Counter[Color] = Counter()
    for _, look, area in looks:
        if color := look.fill.color or look.stroke:
            areas[color] += round(area) + 1000 if look.fill.color else 1
    return areas.most_common(1)[0][0] if areas else None


def _form(shape: Node, preset: str, outline: Node | None) -> Form:
    if name_of(shape) == "cxnSp" or preset in ("line", "lineInv") or "tConnector" in preset.replace("flowChart", ""):
        return "line"
    if preset.startswith("curvedConnector"):
        return "line"
    if preset in _BOXES or preset.startswith(_BOX_FAMILIES) or (not preset and _is_rectangle(outline)):
        return "box"
    return "ellipse" if preset in _ELLIPSES else "free"


def _is_rectangle(outline: Node | None) -> bool:
    """LibreOffice and Keynote write many plain boxes as paths."""
    paths = [] if outline is None else outline.findall(f"{A}pathLst/{A}path")
    if (
        len(paths) != 1
        or len(paths[0]) > 7
        or any(name_of(step) not in ("moveTo", "lnTo", "close") for step in paths[0])
    ):
        return False
    points = {(point.get("x"), point.get("y")) for point in paths[0].iter(f"{A}pt")}
    return len(points) == 4 and len({x for x, _ in points}) == len({y for _, y in points}) == 2


def _corner(preset: str, outline: Node | None) -> float:
    if preset == "flowChartTerminator":
        return 0.5
    guide = outline.find(f"{A}avLst/{A}gd") if outline is not None and preset == "roundRect" else None
    amount = "" if guide is None else guide.get("fmla", "").removeprefix("val ")
    return min((int(amount) if amount.isdecimal() and len(amount) < 9 else _USUAL_CORNER) / WHOLE, 0.5)


def _fill(sheet: Sheet, shape: Node, properties: Sequence[Node]) -> Fill:
    if is_on(shape, "useBgFill"):
        return Fill(background_of(sheet)[1].color)
    node = next((node for own in properties if (node := first(own, FILLS)) is not None), None)
    if node is None:
        return sheet.theme.referred_fill(shape.find(f"{P}style/{A}fillRef"))
    for group in shape.iterancestors(f"{P}grpSp"):
        if node is not None and name_of(node) == "grpFill":
            node = first(group.find(f"{P}grpSpPr"), FILLS)
    return sheet.theme.fill(node)
