"""The outlines of PowerPoint's common preset shapes, after DrawingML's definitions. Points are complex numbers."""

import cmath
import itertools
import math
import re
from collections.abc import Mapping

type Stroke = list[complex]  # It is closed if it ends where it starts.

# Corners in hundredths of the box, for shapes that have no handle or whose handle changes little.
_FIXED = {
    "diamond": (50, 100 + 50j, 50 + 100j, 50j),
    "rtTriangle": (0, 100 + 100j, 100j),
    "pentagon": (50, 100 + 38j, 81 + 100j, 19 + 100j, 38j),
    "flowChartInputOutput": (20, 100, 80 + 100j, 100j),
    "flowChartManualOperation": (0, 100, 80 + 100j, 20 + 100j),
    "flowChartManualInput": (20j, 100, 100 + 100j, 100j),
    "flowChartPreparation": (20, 80, 100 + 50j, 80 + 100j, 20 + 100j, 50j),
    "flowChartOffpageConnector": (0, 100, 100 + 80j, 50 + 100j, 80j),
    "flowChartMerge": (0, 100, 50 + 100j),
    "mathMinus": (13 + 38j, 87 + 38j, 87 + 62j, 13 + 62j),
}
_ALIASES = {"flowChartDecision": "diamond", "flowChartExtract": "triangle", "cloudCallout": "cloud"}
# Each is another shape with x and y swapped, mirrored left to right, or both, in that order.
_TURNED = {
    "leftArrow": ("rightArrow", False, True),
    "downArrow": ("rightArrow", True, False),
    "upArrow": ("rightArrow", True, True),
    "upDownArrow": ("leftRightArrow", True, False),
    "leftBrace": ("rightBrace", False, True),
    "leftBracket": ("rightBracket", False, True),
}
_STAR_DEPTHS = {4: 0.125, 5: 0.191, 6: 0.289, 7: 0.346, 10: 0.425}
_STEP = 10  # Degrees of an arc between points.


def preset_outline(name: str, width: float, height: float, handles: Mapping[str, float]) -> list[Stroke]:
    """Nothing for a shape that is not known. `handles` are its adjustments, as shares."""
    if name in _TURNED:
        name, swaps, mirrors = _TURNED[name]
        across, down = (height, width) if swaps else (width, height)
        strokes = preset_outline(name, across, down, handles)
        strokes = [[across - p.conjugate() if mirrors else p for p in stroke] for stroke in strokes]
        return [[complex(p.imag, p.real) if swaps else p for p in stroke] for stroke in strokes]
    name = _ALIASES.get(name, name)
    if corners := _polygon(name, width, height, handles):
        return [_closed(corners)]
    return _curved(name, width, height, handles) or _route(name, width, height, handles)


def arc(centre: complex, radii: complex, start: float, sweep: float) -> Stroke:
    """Clockwise from three o'clock, in degrees."""
    steps = max(math.ceil(abs(sweep) / _STEP), 1)
    turns = (cmath.rect(1, math.radians(start + sweep * step / steps)) for step in range(steps + 1))
    return [centre + complex(turn.real * radii.real, turn.imag * radii.imag) for turn in turns]


def _closed(corners: Stroke) -> Stroke:
    return [*corners, corners[0]]


def _polygon(name: str, w: float, h: float, handles: Mapping[str, float]) -> Stroke:
    def reach(key: str, usual: float, most: float) -> float:
        return min(max(handles.get(key, usual) * min(w, h), 0), most)

    def mirrored(*upper: complex) -> Stroke:
        return [*upper, *(p.conjugate() + h * 1j for p in reversed(upper))]

    middle, shaft = h / 2 * 1j, (1 - min(max(handles.get("adj1", 0.5), 0), 1)) * h / 2 * 1j
    if name in _FIXED:
        return [complex(p.real * w, p.imag * h) / 100 for p in _FIXED[name]]
    if star := re.fullmatch(r"star(\d\d?)", name):
        points = max(int(star[1]), 3)
        depth = 2 * min(max(handles.get("adj", _STAR_DEPTHS.get(points, 0.375)), 0), 0.5)
        tips = [cmath.rect(depth if k % 2 else 1, math.pi * (k / points - 0.5)) for k in range(2 * points)]
        right, bottom = max(p.real for p in tips), max(p.imag for p in tips)
        return [complex((p.real / right + 1) * w / 2, (p.imag + 1) / (bottom + 1) * h) for p in tips]
    match name:
        case "rightArrow" | "stripedRightArrow" | "notchedRightArrow":
            head = reach("adj2", 0.5, w)
            notch = [head * (1 - 2 * shaft.imag / h) + middle] if name == "notchedRightArrow" else []
            return [*mirrored(shaft, w - head + shaft, w - head, w + middle), *notch]
        case "leftRightArrow":
            head = reach("adj2", 0.5, w / 2)
            return mirrored(middle, head, head + shaft, w - head + shaft, w - head, w + middle)
        case "homePlate":
            return mirrored(0, w - reach("adj", 0.5, w), w + middle)
        case "chevron":
            return mirrored((point := reach("adj", 0.5, w)) + middle, 0, w - point, w + middle)
        case "hexagon":
            return mirrored(middle, (side := reach("adj", 0.25, w / 2)), w - side, w + middle)
        case "octagon":
            return mirrored((cut := reach("adj", 0.293, min(w, h) / 2)) * 1j, cut, w - cut, w + cut * 1j)
        case "plus":
            cut = reach("adj", 0.25, min(w, h) / 2)
            return mirrored(cut * 1j, cut + cut * 1j, cut, w - cut, w - cut + cut * 1j, w + cut * 1j)
        case "mathPlus":
            half, x, y = reach("adj1", 0.235, min(w, h) * 0.73) / 2, 0.133 * w, 0.133j * h
            bar, left, right = middle - half * 1j, w / 2 - half, w / 2 + half
            return mirrored(x + bar, left + bar, left + y, right + y, right + bar, w - x + bar)
        case "triangle":
            return [min(max(handles.get("adj", 0.5), 0), 1) * w, w + h * 1j, h * 1j]
        case "parallelogram":
            return [(slant := reach("adj", 0.25, w)), w, w - slant + h * 1j, h * 1j]
        case "trapezoid":
            return [(slant := reach("adj", 0.25, w / 2)), w - slant, w + h * 1j, h * 1j]
    return []


def _curved(name: str, w: float, h: float, handles: Mapping[str, float]) -> list[Stroke]:
    def angles(start: float, end: float) -> tuple[float, float]:
        start, end = (
            handles[key] / 0.6 if key in handles else usual for key, usual in (("adj1", start), ("adj2", end))
        )
        return start, (end - start) % 360 or 360

    def inner(key: str) -> complex:
        return centre - min(max(handles.get(key, 0.25), 0), 0.5) * min(w, h) * (1 + 1j)

    centre = complex(w, h) / 2
    match name:
        case "donut":
            return [_closed(arc(centre, centre, 0, 350)), _closed(arc(centre, inner("adj"), 0, -350))]
        case "arc":
            return [arc(centre, centre, *angles(270, 0))]
        case "pie":
            return [_closed([centre, *arc(centre, centre, *angles(0, 270))])]
        case "blockArc":
            return [_closed(arc(centre, centre, *angles(180, 0)) + arc(centre, inner("adj3"), *angles(180, 0))[::-1])]
        case "can" | "flowChartMagneticDisk":
            lip = min(max(handles.get("adj", 0.25), 0) * min(w, h), h / 2) / 2 if name == "can" else h / 6
            lid = complex(w / 2, lip)
            side = arc(lid, lid, 180, -180) + arc(complex(w / 2, h - lip), lid, 0, 180)
            return [_closed(side), _closed(arc(lid, lid, 0, 350))]
        case "cloud":
            puffs = (cmath.rect(0.8 + 0.2 * abs(math.sin(k * math.pi / 8)), k * math.pi / 40) for k in range(80))
            return [_closed([centre + complex(p.real * w, p.imag * h) / 2 for p in puffs])]
        case "rightBracket":
            bend = complex(w, min(max(handles.get("adj", 0.083), 0) * min(w, h), h / 2))
            return [arc(bend.imag * 1j, bend, 270, 90) + arc((h - bend.imag) * 1j, bend, 0, 90)]
        case "rightBrace":
            tip = min(max(handles.get("adj2", 0.5), 0), 1) * h
            rise = min(max(handles.get("adj1", 0.083), 0) * min(w, h), tip / 2, (h - tip) / 2)
            turns = ((0, rise, 270, 90), (w, tip - rise, 180, -90), (w, tip + rise, 270, -90), (0, h - rise, 0, 90))
            return [[p for x, y, *way in turns for p in arc(complex(x, y), complex(w / 2, rise), *way)]]
    return []


def _route(name: str, w: float, h: float, handles: Mapping[str, float]) -> list[Stroke]:
    """A connector's way from the top left to the bottom right."""
    if not (kind := re.fullmatch("(bent|curved)Connector([2-5])", name)):
        return []
    x, y, last = (handles.get(f"adj{k}", 0.5) * side for k, side in ((1, w), (2, h * 1j), (3, w)))
    turns: list[Stroke] = [[w], [x, x + h * 1j], [x, x + y, w + y], [x, x + y, last + y, last + h * 1j]]
    points = [0j, *turns[int(kind[2]) - 2], complex(w, h)]
    for _ in range(3 if kind[1] == "curved" else 0):  # Cutting each corner tends to a smooth curve.
        cuts = (a + share * (b - a) for a, b in itertools.pairwise(points) for share in (0.25, 0.75))
        points = [points[0], *cuts, points[-1]]
    return [points]
