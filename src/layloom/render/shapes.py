"""A slide's shapes and lines."""

from layloom.document import Color, Element, parse_color
from layloom.document.details import path_steps
from layloom.render.markup import Value, faded, number, rect, tag

_STRAIGHT = "M0,0L100,100"


def shape(element: Element, fill: Color, radius: float, unit: float) -> str:
    box, drawn = element.rect, element.drawn
    stroke = element.color if drawn.hollow else drawn.stroke
    pen: dict[str, Value] = {"stroke": parse_color(stroke), "stroke_width": 0.8 * unit} if stroke else {}
    if drawn.form == "ellipse":
        return tag("ellipse", cx=box.center_x, cy=box.center_y, rx=box.width / 2, ry=box.height / 2, fill=fill, **pen)
    if not drawn.path and drawn.form != "line":  # A free form known only by its box is a wash that hides nothing.
        return rect(box, faded(fill, 0.4) if drawn.form == "free" and not element.text else fill, radius, **pen)
    top, height = (box.bottom, -box.height) if drawn.rising else (box.y, box.height)
    steps = [
        (kind, [complex(box.x + p.real * box.width, top + p.imag * height) for p in points])
        for kind, points in path_steps(drawn.path or _STRAIGHT)
    ]
    data = "".join(kind + _listed(points) for kind, points in steps)
    markup = tag("path", d=data, fill="none" if drawn.form == "line" else fill, fill_rule="evenodd", **pen)
    way = [point for _, points in steps for point in points]
    ends = (points for points, has_head in zip((way, way[::-1]), drawn.heads, strict=True) if has_head and stroke)
    return markup + "".join(_arrowhead(points, 4 * unit, pen["stroke"]) for points in ends)


def _arrowhead(way: list[complex], length: float, color: Value) -> str:
    """At the start of a way."""
    tip = way[0]
    back = next(((point - tip) / abs(point - tip) * length for point in way if point != tip), 0j)
    return tag("polygon", points=_listed([tip, tip + back * (1 + 0.5j), tip + back * (1 - 0.5j)]), fill=color)


def _listed(points: list[complex]) -> str:
    return " ".join(f"{number(point.real)},{number(point.imag)}" for point in points)
