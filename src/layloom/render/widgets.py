"""App components, drawn as a clean mock-up. Sizes are in `scene.unit`, which is about one dp."""

from layloom.document import Color, Rect
from layloom.document.color import WHITE
from layloom.render.icons import icon
from layloom.render.markup import centered, circle, faded, inset, rect, stretched, tag
from layloom.render.palette import ACCENT, INK, legible_on
from layloom.render.placeholders import greeked
from layloom.render.scene import Layer, Scene
from layloom.render.shapes import shape

_RADII = {"card": 12, "modal": 16, "text_button": 10, "input": 9, "date_picker": 12, "number_stepper": 8}
_RADII |= {"advertisement": 4, "video": 6, "image": 7}
_LIFTS = {"card": 1.0, "toolbar": 1.0, "bottom_navigation": 1.0, "date_picker": 1.0, "modal": 4.0, "drawer": 4.0}
_RULE = faded(INK, 0.1)


def corner_radius(scene: Scene, layer: Layer) -> float:
    """The carried-through `radius`, or else what suits the component."""
    radius = layer.element.extra.get("radius")
    if isinstance(radius, int | float) and not isinstance(radius, bool):
        return min(max(radius, 0), layer.box.width / 2, layer.box.height / 2)
    if layer.box.width >= 0.98 * scene.page.width or (layer.kind == "image" and scene.domain != "ui"):
        return 0
    return _RADII.get(layer.kind, 0) * scene.unit


def surface(scene: Scene, layer: Layer, fill: Color) -> str:
    """A filled box, with the shadow and the trimmings of its type."""
    box, radius, unit = layer.box, corner_radius(scene, layer), scene.unit
    if layer.element.drawing and layer.kind != "table":
        return shape(layer.element, fill, radius, unit)
    shadow = ""
    if lift := _LIFTS.get(layer.kind, 0) * unit:
        # Stacked washes, since a blur filter is slow to render and is lost in many editors.
        for spread in (0.6 * lift, 1.3 * lift, 2.2 * lift, 3.2 * lift, 4.4 * lift):
            grown = inset(box._replace(y=box.y + 1.2 * lift), -spread, -spread)
            shadow += rect(grown, faded(INK, 0.018 * fill.alpha), radius + spread)
    return shadow + rect(box, fill, radius) + _trimmings(layer, fill, radius, unit)


def control(scene: Scene, layer: Layer) -> str:
    """An icon, a switch or the like."""
    box, unit, color = layer.box, scene.unit, scene.letter_color(layer)
    short = min(box.width, box.height)
    if layer.kind == "icon":
        side = max(min(short * 0.9, 22 * unit), short * 0.42)
        return icon(
            layer.element.icon or "", centered(box, side, side), color if layer.element.color else faded(color, 0.8)
        )
    if not layer.element.color and color == INK:
        color = ACCENT
    if layer.kind == "slider":
        knob = min(short / 2, 8 * unit)
        track = centered(box, box.width - 2 * knob, knob / 2)
        done = track._replace(width=track.width * 0.6)
        return (
            rect(track, faded(color, 0.2), knob)
            + rect(done, color, knob)
            + circle(done.right, box.center_y, knob, color)
        )
    if layer.kind == "pager_indicator":
        dot = min(box.height / 2, box.width / 12, 3.5 * unit)
        return "".join(
            circle(box.center_x + 4 * dot * n, box.center_y, dot, faded(color, 0.3 if n >= 0 else 1))
            for n in (-1, 0, 1)
        )
    side = min(short * 0.8, 19 * unit)
    if layer.kind == "on_off_switch":
        side = min(side, box.width / 1.8)
        track = centered(box, 1.8 * side, side)
        if layer.label or box.width > 3 * box.height:
            track = track._replace(x=box.right - track.width)
        knob_x = track.right - side / 2
        return rect(track, color, side) + circle(knob_x, box.center_y, 0.38 * side, legible_on([color]))
    square = centered(box, side, side)
    if layer.label or box.width > 3 * box.height:
        square = square._replace(x=box.x + 0.2 * side)
    if layer.kind == "checkbox":
        return rect(square, color, side / 4) + icon("check", inset(square, side / 8, side / 8), legible_on([color]))
    x, y = square.center_x, square.center_y
    return circle(x, y, 0.45 * side, "none", stroke=color, stroke_width=side / 10) + circle(x, y, side / 4, color)


def _grid(layer: Layer, unit: float) -> str:
    """A table's border and columns."""
    box, frame = layer.box, layer.element.text_frame
    sides = {line.cell.left for line in (frame.lines if frame else ()) if line.cell} - {0}
    rules = (rect(Rect(box.x + side * box.width, box.y, unit / 2, box.height), _RULE) for side in sorted(sides))
    return rect(box, "none", stroke=_RULE, stroke_width=unit) + "".join(rules)


def _trimmings(layer: Layer, fill: Color, radius: float, unit: float) -> str:
    box = layer.box
    side = min(0.5 * box.width, 0.5 * box.height, 44 * unit)
    badge = centered(box, side, side)
    match layer.kind:
        case "input":
            return rect(inset(box, unit / 2, unit / 2), "none", radius, stroke=faded(INK, 0.22), stroke_width=unit)
        case "table" if layer.lines:
            return _grid(layer, unit)
        case "list_item" | "multi_tab":
            return rect(Rect(box.x, box.bottom - 0.8 * unit, box.width, 0.8 * unit), _RULE)
        case "button_bar":
            return rect(box._replace(height=0.8 * unit), _RULE)
        case "video":
            return circle(box.center_x, box.center_y, 0.7 * side, faded(WHITE, 0.18)) + icon("play", badge, WHITE)
        case "map_view":
            roads = tag(
                "path", d="M0 30L100 55v3L0 33zM25 0h2l14 100h-2zM78 0h2L62 100h-2zM0 82l100-8v2L0 84z", fill=WHITE
            )
            return stretched(box, roads) + icon("location", badge, ACCENT)
        case "web_view" | "advertisement":
            margin = min(16 * unit, box.width / 4, box.height / 4)
            return greeked(inset(box, margin, margin), 18 * unit, faded(legible_on([fill]), 0.1))
    return ""
