"""Figma's REST JSON: a file, some of its nodes, or one node. Each top-level frame is a page."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from layloom.document import Color, InputError, Page, Rect, located, page_from_dict
from layloom.formats.imports.naming import Names

Node = dict[str, Any]

_HOLDERS = ("DOCUMENT", "CANVAS", "SECTION", "COMPONENT_SET")
_FRAMES = ("FRAME", "COMPONENT", "INSTANCE")
_DRAWN = ("VECTOR", "BOOLEAN_OPERATION", "STAR", "REGULAR_POLYGON", "ELLIPSE")
_ALIGN = {"LEFT": "left", "CENTER": "center", "RIGHT": "right", "JUSTIFIED": "justify"}
_CASES = {"UPPER": str.upper, "LOWER": str.lower, "TITLE": str.title}
_ICON_SIDE = 64
_PHONE = 480  # Wider than any phone's frame, and not as tall as one.


def pages(data: Node) -> tuple[Page, ...]:
    if "nodes" in data:  # An id that the file does not have comes back as null.
        roots = [entry["document"] for entry in data["nodes"].values() if entry]
    else:
        roots = [data.get("document", data)]
    found = []
    for frame in _frames(roots):
        with located(f"frame {frame.get('name', '')!r:.80}"):
            found.append(_Frame(frame).page())
    if not found:
        raise InputError("this Figma file has nothing visible in it; fetch it without a `depth`")
    return tuple(found)


def _frames(nodes: Sequence[Node], name: str = "Page") -> Iterator[Node]:
    """The frames, and then whatever lies loose beside them, as a frame of its own."""
    loose = []
    for node in _visible(nodes):
        if node["type"] in _HOLDERS:
            yield from _frames(node.get("children", ()), node.get("name", name))
        elif node["type"] not in _FRAMES:
            loose.append(node)
        elif _box(node).area:
            yield node
    if loose:
        lefts, tops, rights, bottoms = zip(*(_box(node).edges for node in loose), strict=True)
        x, y = min(lefts), min(tops)
        box = {"x": x, "y": y, "width": max(max(rights) - x, 1), "height": max(max(bottoms) - y, 1)}
        yield {"name": name, "type": "FRAME", "absoluteBoundingBox": box, "children": loose}


class _Frame:
    def __init__(self, frame: Node) -> None:
        self._frame, self._canvas = frame, _box(frame)
        self._elements: list[dict[str, Any]] = []
        self._names = Names()

    def page(self) -> Page:
        self._visit(self._frame, None, None, self._canvas, 1)
        page = {"id": self._frame.get("name"), "width": self._canvas.width, "height": self._canvas.height}
        is_screen = (
            self._frame.get("layoutMode", "NONE") != "NONE" or self._canvas.width <= _PHONE < self._canvas.height
        )
        return page_from_dict(page | {"domain": "ui" if is_screen else "graphic", "elements": self._elements})

    def _visit(self, node: Node, parent: Node | None, under: str | None, clip: Rect, opacity: float) -> None:
        box, is_root = _box(node), node is self._frame
        seen = _within(box, clip)
        opacity *= node.get("opacity", 1)
        paints: Any = node.get("fills", node.get("background", ()))
        children, fill = _visible(node.get("children", ())), _color(paints)
        looks: dict[str, Any] = {}
        if node["type"] == "TEXT":
            looks = _text(node) | {"color": fill}
        elif any(paint["type"] == "IMAGE" for paint in _shown(node.get("fills", ()))):
            looks = {"type": "background_image" if seen == self._canvas else "image", "alt": node.get("name")}
        elif not is_root and _is_drawing(node):
            small = max(box.width, box.height) <= _ICON_SIDE
            looks = {"type": "icon" if small else "shape", "color": _ink(node), "keep_aspect": min(box[2:]) > 1 or None}
            children = []
        elif fill and fill != under:
            looks = {"type": "background" if seen == self._canvas else "shape", "color": fill}
        elif not is_root and (stroke := _color(node.get("strokes", ()))):
            looks = {"type": "card"} if min(box[2:]) > 1 else {"type": "shape", "color": stroke}
        if looks and seen:
            placed = box if node["type"] == "TEXT" or looks.get("keep_aspect") else seen
            element = self._add(node, looks | {"opacity": round(opacity, 3) if opacity < 1 else None}, placed, parent)
            parent, under = parent if seen == self._canvas else element, fill or (None if "alt" in looks else under)
        if node.get("clipsContent"):
            if not seen:
                return
            clip = seen
        for child in children:
            if not child.get("isMask"):
                self._visit(child, parent, under, clip, opacity)
            else:  # A mask is not seen, and clips the layers after it.
                clip = _within(_box(child), clip) or clip

    def _add(self, node: Node, looks: Node, box: Rect, parent: Node | None) -> Node:
        if upright := _upright(node):
            box, looks["rotation"] = upright
        x, y = box.x - self._canvas.x, box.y - self._canvas.y
        rect = Rect(*(round(value, 2) for value in (x, y, max(box.width, 1), max(box.height, 1))))
        element = {"id": self._names.take(node.get("name", ""), looks["type"]), "box": rect, "figma_id": node.get("id")}
        if parent and _within(rect, parent["box"]) == rect:
            element["parent"] = parent["id"]
        self._elements.append({key: value for key, value in (element | looks).items() if value is not None})
        return element


def _text(node: Node) -> Node:
    style = node.get("style", {})
    size, pitch = style.get("fontSize"), style.get("lineHeightPx")
    return {
        "type": "text",
        "text": _CASES.get(style.get("textCase"), str)(node.get("characters", "")).replace("\u2028", "\n"),
        "font": style.get("fontFamily"),
        "font_size": size,
        "font_weight": style.get("fontWeight"),
        "line_height": round(pitch / size, 3) if size and pitch else None,
        "align": _ALIGN.get(style.get("textAlignHorizontal")),
    }


def _is_drawing(node: Node) -> bool:
    """A vector, or a small or unpainted group of nothing else: an icon, a logo or an illustration."""
    if node["type"] in _DRAWN:
        return True
    children, box = _visible(node.get("children", ())), _box(node)
    is_whole = node["type"] == "GROUP" or max(box.width, box.height) <= _ICON_SIDE
    return is_whole and bool(children) and all(map(_is_drawing, children))


def _ink(node: Node) -> str | None:
    """The first colour that a drawing's shapes use."""
    own = _color(node.get("fills", ())) or _color(node.get("strokes", ())) if node["type"] in _DRAWN else None
    return own or next(filter(None, map(_ink, _visible(node.get("children", ())))), None)


def _color(paints: Sequence[Node]) -> str | None:
    """The top paint. A gradient counts as its middle stop."""
    for paint in reversed(_shown(paints)):
        stops = paint.get("gradientStops") or [paint]
        if color := stops[len(stops) // 2].get("color"):
            alpha = color.get("a", 1) * paint.get("opacity", 1)
            opaque = Color(color["r"], color["g"], color["b"]).hex
            return opaque if alpha >= 1 else f"{opaque}{round(255 * alpha):02x}"
    return None


def _upright(node: Node) -> tuple[Rect, float] | None:
    """A turned node's own box and angle, which the API gives only with `geometry=paths`."""
    if not (node.get("size") and node.get("relativeTransform")):
        return None
    (cosine, *_), (sine, *_) = node["relativeTransform"]
    angle, bounds = round(math.degrees(math.atan2(sine, cosine)), 2), _box(node)
    width, height = node["size"]["x"], node["size"]["y"]
    box = Rect(bounds.center_x - width / 2, bounds.center_y - height / 2, width, height)
    # Under a parent that is turned too, the angle is not the whole one, and the bounds then disagree.
    return (box, angle) if angle % 180 and math.dist(box.rotated(angle), bounds) < 1 else None


def _shown(items: Sequence[Node]) -> list[Node]:
    return [item for item in items if item.get("visible", True) and item.get("opacity", 1)]


def _visible(nodes: Sequence[Node]) -> list[Node]:
    return [
        n for n in _shown(nodes) if n["type"] in _HOLDERS or (n.get("absoluteBoundingBox") and n["type"] != "SLICE")
    ]


def _box(node: Node) -> Rect:
    return Rect(*(node["absoluteBoundingBox"][key] for key in ("x", "y", "width", "height")))


def _within(box: Rect, clip: Rect) -> Rect | None:
    """The part of a box inside another. A line, which has no area, counts."""
    x, y, right, bottom = (
        max(box.x, clip.x),
        max(box.y, clip.y),
        min(box.right, clip.right),
        min(box.bottom, clip.bottom),
    )
    if (x, y, right, bottom) == box.edges:
        return box
    return Rect(x, y, right - x, bottom - y) if right > x and bottom > y else None
