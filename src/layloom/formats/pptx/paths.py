"""A shape's geometry as a `Drawing.path`, and back."""

import math
from collections.abc import Iterator, Sequence

from layloom.document.details import MAX_PATH, Step, path_steps, path_text
from layloom.formats.pptx.markup import DEGREE, WHOLE, A, Node, add, name_of, number
from layloom.formats.pptx.placement import Spot
from layloom.formats.pptx.presets import arc, preset_outline

_STEPS = {"moveTo": ("M", 1), "lnTo": ("L", 1), "quadBezTo": ("Q", 2), "cubicBezTo": ("C", 3), "close": ("Z", 0)}
_GRID = 10_000
_FARTHEST = 1_000  # Box sides. A connector between shapes that are nearly level can swing far out of its box.


def path_of(geometry: Node | None, spot: Spot, *, is_line: bool) -> str:
    """Empty if the outline is not known, or is too intricate to carry."""
    if geometry is None:
        return ""
    steps = list(_custom(geometry) if name_of(geometry) == "custGeom" else _preset(geometry, spot))
    if not steps or steps[0][0] != "M" or not all(abs(p) < _FARTHEST for _, points in steps for p in points):
        return ""
    flip_x, flip_y = spot.flip_x, spot.flip_x if is_line else spot.flip_y  # `rising` mirrors a line's path.
    steps = [
        (kind, [complex(1 - p.real if flip_x else p.real, 1 - p.imag if flip_y else p.imag) for p in points])
        for kind, points in steps
    ]
    if is_line and flip_x and all(kind == "L" for kind, _ in steps[1:]):  # A line runs from its left end.
        steps = [(kind, points) for (kind, _), (_, points) in zip(steps, reversed(steps), strict=True)]
    return text if len(text := path_text(steps)) <= MAX_PATH else ""


def add_geometry(properties: Node, path: str) -> None:
    way = add(add(add(properties, f"{A}custGeom"), f"{A}pathLst"), f"{A}path", w=_GRID, h=_GRID)
    names = {kind: name for name, (kind, _) in _STEPS.items()}
    for kind, points in path_steps(path):
        step = add(way, f"{A}{names[kind]}")
        for point in points:
            add(step, f"{A}pt", x=round(point.real * _GRID), y=round(point.imag * _GRID))


def _preset(geometry: Node, spot: Spot) -> Iterator[Step]:
    guides = ((node.get("name", ""), node.get("fmla", "").removeprefix("val ")) for node in geometry.iter(f"{A}gd"))
    handles = {key: int(text) / WHOLE for key, text in guides if text.removeprefix("-").isdecimal() and len(text) < 12}
    size = complex(max(spot.box.width, 1e-6), max(spot.box.height, 1e-6))
    for stroke in preset_outline(geometry.get("prst", ""), size.real, size.imag, handles):
        is_closed = stroke[0] == stroke[-1]
        for place, point in enumerate(stroke[:-1] if is_closed else stroke):
            yield "L" if place else "M", _shares([point], size)
        if is_closed:
            yield "Z", []


def _custom(geometry: Node) -> Iterator[Step]:
    """A point that is a formula comes out as NaN."""
    paths = geometry.findall(f"{A}pathLst/{A}path")
    for path in [path for path in paths if path.get("fill") != "none"] or paths:
        size, at = complex(number(path, "w") or math.nan, number(path, "h") or math.nan), 0j
        for node in path:
            kind, count = _STEPS.get(name_of(node), ("", -1))
            points = [complex(number(point, "x", math.nan), number(point, "y", math.nan)) for point in node]
            if name_of(node) == "arcTo":
                points = _arc_from(at, node)
                yield from (("L", _shares([point], size)) for point in points)
            elif len(points) == count:
                yield kind, _shares(points, size)
            at = points[-1] if points else at


def _arc_from(at: complex, node: Node) -> list[complex]:
    radii, start = complex(number(node, "wR"), number(node, "hR")), number(node, "stAng") / DEGREE
    points = arc(0j, radii, start, min(max(number(node, "swAng") / DEGREE, -360), 360))
    return [at + point - points[0] for point in points[1:]]


def _shares(points: Sequence[complex], size: complex) -> list[complex]:
    return [complex(point.real / size.real, point.imag / size.imag) for point in points]
