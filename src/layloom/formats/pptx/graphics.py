"""Resizing what a box holds: a table's grid, a picture's crop, a chart's type, and SmartArt's drawing."""

from collections.abc import Sequence

from layloom.document import Element, Rect
from layloom.formats.pptx.deck import Sheet
from layloom.formats.pptx.markup import CENTIPOINTS, PIXEL, WHOLE, A, Node, add, child, number, put
from layloom.formats.pptx.pictures import SIDES, crop_of
from layloom.formats.pptx.placement import ratio
from layloom.formats.pptx.restyling import type_size
from layloom.formats.trees import remove
from layloom.typography import FontBook
from layloom.typography.frames import flow

_WIDEST_LINE = 20_116_800


def fit_grid(table: Node, element: Element, fonts: FontBook) -> None:
    """Fill the element's box. Each row gets what its text needs, and what is left goes where there was room before."""
    columns, rows, box = table.findall(f"{A}tblGrid/{A}gridCol"), table.findall(f"{A}tr"), element.rect
    _divide(columns, "w", [max(number(column, "w"), 1) for column in columns], box.width * PIXEL)
    heights = [max(number(row, "h"), 1) for row in rows]
    needs = [0.0] * len(rows)
    if element.text and element.text_frame and (size := element.font_size):
        found = flow(element, element.text_frame, fonts, box.width / size, element.line_height or 1.2)
        needs = [*(height * size * PIXEL for height in found.heights), *needs][: len(rows)]
    total, scale = box.height * PIXEL, ratio(box.height * PIXEL, sum(heights))
    slack = [max(height * scale - need, 1) for height, need in zip(heights, needs, strict=True)]
    share = ratio(max(total - sum(needs), 0), sum(slack))
    _divide(rows, "h", [need + share * spare for need, spare in zip(needs, slack, strict=True)], total)


def crop_to_cover(fill: Node, shown: float, wanted: float) -> None:
    """Cut a picture evenly on two sides, from the aspect ratio that it shows to the one that is wanted."""
    if fill.find(f"{A}tile") is not None or abs(wanted / shown - 1) < 0.001:
        return
    crop = list(crop_of(fill))
    start, end, kept = (0, 2, wanted / shown) if wanted < shown else (1, 3, shown / wanted)
    cut = (1 - crop[start] - crop[end]) * (1 - kept) / 2
    crop[start], crop[end] = crop[start] + cut, crop[end] + cut
    remove(fill.find(f"{A}srcRect"))
    remove(fill.find(f"{A}stretch"))
    add(fill, f"{A}srcRect", **{side: round(share * WHOLE) for side, share in zip(SIDES, crop, strict=True) if share})
    add(add(fill, f"{A}stretch"), f"{A}fillRect")


def scale_outlines(node: Node, scale: float) -> None:
    for line in node.iter(f"{A}ln"):
        if width := number(line, "w"):
            put(line, "w", min(width * scale, _WIDEST_LINE))


def scale_linked(sheet: Sheet, frame: Node, old: Rect, new: Rect) -> None:
    """Charts and SmartArt keep their type, and SmartArt its drawn shapes, in parts of their own."""
    across, down = ratio(new.width, old.width), ratio(new.height, old.height)
    for chart in frame.iter("{*}chart"):
        if part := sheet.target(chart, "id"):
            _scale_type(sheet.package.xml(part), min(across, down))
    for diagram in frame.iter("{*}relIds"):
        if part := sheet.target(diagram, "dm"):
            _scale_type(sheet.package.xml(part), min(across, down))
        if (key := drawing_link(sheet, diagram)) and (part := sheet.links[key].target):
            _scale_drawing(sheet.package.xml(part), across, down)


def drawing_link(sheet: Sheet, diagram: Node) -> str | None:
    """The slide's relationship to SmartArt's drawing, whose id is found only in the diagram's data."""
    part = sheet.target(diagram, "dm")
    node = sheet.package.xml(part).find(".//{*}dataModelExt") if part else None
    return node.get("relId") if node is not None and node.get("relId") in sheet.links else None


def _scale_drawing(root: Node, across: float, down: float) -> None:
    for transform in root.iter(f"{A}xfrm", "{*}txXfrm"):
        for name, keys in (("off", ("x", "y")), ("ext", ("cx", "cy"))):
            node = child(transform, f"{A}{name}")
            for key, scale in zip(keys, (across, down), strict=True):
                put(node, key, number(node, key) * scale)
    for frame in root.iter(f"{A}bodyPr"):
        for key in [key for key in frame.keys() if key.endswith("Ins")]:  # noqa: SIM118
            put(frame, key, number(frame, key) * min(across, down))
    _scale_type(root, min(across, down))


def _scale_type(root: Node, scale: float) -> None:
    for style in root.iter(f"{A}rPr", f"{A}defRPr", f"{A}endParaRPr"):
        if size := number(style, "sz"):
            put(style, "sz", type_size(size / CENTIPOINTS * scale))


def _divide(nodes: Sequence[Node], key: str, weights: Sequence[float], total: float) -> None:
    whole = sum(weights)
    for node, weight in zip(nodes, weights, strict=True):
        put(node, key, total * ratio(weight, whole))
