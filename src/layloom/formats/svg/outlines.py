"""The geometry of paths and basic shapes, as cubic curves."""

import cmath
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from layloom.document import Rect
from layloom.formats.svg.matrix import NUMBER, Matrix, figure, length
from layloom.formats.svg.parsing import Node, tag_of

SHAPES = frozenset({"path", "rect", "circle", "ellipse", "line", "polyline", "polygon"})
Curve = tuple[complex, complex, complex, complex]

_COMMAND = re.compile(r"([MmLlHhVvCcSsQqTtAaZz])([^MmLlHhVvCcSsQqTtAaZz]*)")
_NUMBER = re.compile(NUMBER)
# Minifiers run an arc's two flags into the number after them.
_ARC = re.compile(r"[\s,]*+".join([*[f"((?>{NUMBER}))"] * 3, "([01])", "([01])", *[f"((?>{NUMBER}))"] * 2]))
_POINTS = {"M": 1, "L": 1, "T": 1, "S": 2, "Q": 2, "C": 3}
_T = np.linspace(0, 1, 17)
_SAMPLES = np.array([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])  # [4, samples]
_MAX_BOX_CURVES = 48


@dataclass(frozen=True)
class Outline:
    curves: NDArray[np.complex128]  # [curves, 4]. A straight one has its handles on its ends.
    starts: tuple[int, ...]  # Each subpath's first curve.

    @staticmethod
    def of_box(box: Rect) -> Outline:
        curves, starts = _trace(f"M{box.x} {box.y}H{box.right}V{box.bottom}H{box.x}Z")
        return Outline(np.array(curves), tuple(starts))

    def bounds(self, matrix: Matrix) -> Rect:
        return _extent(matrix.at(self.curves)) if matrix.b or matrix.c else matrix.bounds(self.box)

    @cached_property
    def box(self) -> Rect:
        return _extent(self.curves)

    @cached_property
    def fullness(self) -> float:
        """The share of its box that the first subpath encloses."""
        points = (self.curves[: (*self.starts, len(self.curves))[1]] @ _SAMPLES).ravel()
        points -= points[0]
        return abs(float(np.vdot(points[:-1], points[1:]).imag)) / 2 / (self.box.area or 1)

    @cached_property
    def corner(self) -> float | None:
        """The corners' radius if this is a rectangle or a rectangular frame, which can stretch with no harm."""
        if len(self.curves) > _MAX_BOX_CURVES or len(self.starts) > 2 or self.fullness < 0.8:
            return None
        box = self.box
        inner = Outline(self.curves[self.starts[-1] :], (0,))
        if self.is_frame and (inner.box.area < 0.5 * box.area or inner.corner is None):
            return None
        offsets = self.curves - self.curves[:, :1]
        slack = 0.004 * min(box.width, box.height)
        level = (np.abs(offsets.real).max(1) <= slack) | (np.abs(offsets.imag).max(1) <= slack)
        if level.all():
            return 0.0 if self.fullness > 0.99 else None
        bends = self.curves[~level]
        across = np.minimum(bends.real - box.x, box.right - bends.real).max()
        down = np.minimum(bends.imag - box.y, box.bottom - bends.imag).max()
        radius = float(max(across, down))
        has_sides = np.abs(offsets[level, 3]).sum() > 0.1 * (box.width + box.height)
        is_rounded = 0.03 < (1 - self.fullness) * box.area / radius**2 < 1.2 or radius**2 < 0.002 * box.area
        return radius if has_sides and is_rounded and radius <= 0.51 * min(box.width, box.height) else None

    @property
    def is_frame(self) -> bool:
        return len(self.starts) > 1

    @property
    def is_line(self) -> bool:
        """Whether it runs straight across or straight down."""
        return min(self.box.width, self.box.height) <= 0.002 * max(self.box.width, self.box.height)

    @property
    def is_circle(self) -> bool:
        box = self.box
        if self.is_frame or len(self.curves) > 12 or abs(box.width - box.height) > 0.01 * box.width:
            return False
        radii = np.abs(self.curves @ _SAMPLES - complex(box.center_x, box.center_y))
        return bool(np.ptp(radii) < 0.01 * box.width) and self.fullness > 0.7

    def path_data(self, curves: NDArray[np.complex128]) -> str:
        """The `d` of this outline with its points moved to `curves`."""
        steps = []
        for first, last in zip(self.starts, (*self.starts[1:], len(curves)), strict=True):
            steps.append(f"M{_pair(curves[first, 0])}")
            for start, one, two, end in curves[first:last].tolist():
                steps.append(f"L{_pair(end)}" if (one, two) == (start, end) else f"C{_pair(one, two, end)}")
            if abs(self.curves[first, 0] - self.curves[last - 1, 3]) < 1e-9:
                steps.append("Z")
        return "".join(steps)


def outline_of(node: Node, viewport: Rect) -> Outline | None:
    """The outline in the node's own units, or none if it draws nothing."""
    curves, starts = _trace(_path_data(node, viewport))
    if not curves:
        return None
    points = np.array(curves)
    return Outline(points, tuple(starts)) if np.abs(points).max() < 1e12 else None


def measure(node: Node, name: str, viewport: Rect, default: float = 0) -> float:
    """A geometric attribute, whose percentage is of the viewport's matching side."""
    if name == "r":
        whole = math.hypot(viewport.width, viewport.height) / math.sqrt(2)
    else:
        whole = viewport.height if "y" in name or name == "height" else viewport.width
    return length(node.get(name), whole, default=default)


def _extent(curves: NDArray[np.complex128]) -> Rect:
    points = (curves @ _SAMPLES).ravel()
    xs, ys = points.real, points.imag
    left, top = xs.item(xs.argmin()), ys.item(ys.argmin())  # On a short array, `min` takes four times as long.
    return Rect(left, top, xs.item(xs.argmax()) - left, ys.item(ys.argmax()) - top)


def _path_data(node: Node, viewport: Rect) -> str:
    def sizes(*names: str, default: float = 0) -> list[float]:
        return [measure(node, name, viewport, default) for name in names]

    match tag_of(node):
        case "path":
            return node.get("d", "")
        case "polyline" | "polygon" as tag:
            return f"M{node.get('points', '')}{'Z' * (tag == 'polygon')}"
        case "line":
            return "M{} {}L{} {}".format(*sizes("x1", "y1", "x2", "y2"))
        case "rect":
            x, y, width, height = sizes("x", "y", "width", "height")
            rx, ry = sizes("rx", "ry", default=-1)
            rx, ry = min(ry if rx < 0 else rx, width / 2), min(rx if ry < 0 else ry, height / 2)
            if min(width, height) <= 0:
                return ""
            if min(rx, ry) <= 0:
                return f"M{x} {y}h{width}v{height}h{-width}Z"
            arc, across, down = f"a{rx} {ry} 0 0 1", width - 2 * rx, height - 2 * ry
            right = f"h{across}{arc} {rx} {ry}v{down}{arc} {-rx} {ry}"
            return f"M{x + rx} {y}{right}h{-across}{arc} {-rx} {-ry}v{-down}{arc} {rx} {-ry}Z"
        case tag:
            x, y, rx, ry = sizes("cx", "cy", *(("r", "r") if tag == "circle" else ("rx", "ry")))
            arc = f"A{rx} {ry} 0 0 1"
            return f"M{x - rx} {y}{arc} {x + rx} {y}{arc} {x - rx} {y}Z" if min(rx, ry) > 0 else ""


def _trace(data: str) -> tuple[list[Curve], list[int]]:
    curves: list[Curve] = []
    starts = [0]
    pen = home = handle = 0j
    last = ""
    for letter, arguments in _COMMAND.findall(data):
        command, relative = letter.upper(), letter.islower()
        if command == "Z":
            if pen != home:
                curves.append((pen, pen, home, home))
            pen, last = home, command
            continue
        if command == "A":
            for values in _ARC.findall(arguments):
                rx, ry, degrees, large, sweep, x, y = map(float, values)
                end = complex(x, y) + pen * relative
                curves += _arc(pen, end, abs(rx), abs(ry), degrees, bool(large), bool(sweep))
                pen, last = end, command
            continue
        values = list(map(float, _NUMBER.findall(arguments)))
        if command in "HV":
            for value in values:
                origin = pen * relative
                end = (
                    complex(origin.real + value, pen.imag) if command == "H" else complex(pen.real, origin.imag + value)
                )
                curves.append((pen, pen, end, end))
                pen, last = end, command
            continue
        points, count = list(map(complex, values[::2], values[1::2], strict=False)), _POINTS[command]
        for index in range(0, len(points) - count + 1, count):
            origin = pen if relative else 0j
            end = points[index + count - 1] + origin
            if command == "C":
                handle = points[index + 1] + origin
                curves.append((pen, points[index] + origin, handle, end))
            elif command == "S":
                first, handle = 2 * pen - handle if last in ("C", "S") else pen, points[index] + origin
                curves.append((pen, first, handle, end))
            elif command in "QT":
                handle = points[index] + origin if command == "Q" else 2 * pen - handle if last in ("Q", "T") else pen
                curves.append((pen, (pen + 2 * handle) / 3, (end + 2 * handle) / 3, end))
            elif command == "L" or index:
                curves.append((pen, pen, end, end))
            else:
                home = end
                starts.append(len(curves))
            pen, last = end, command
    return curves, [start for start in dict.fromkeys(starts) if start < len(curves)]


def _arc(
    start: complex, end: complex, rx: float, ry: float, degrees: float, large: bool, sweep: bool
) -> Iterator[Curve]:
    """By the SVG specification's conversion to centre form, on the unit circle that the ellipse is a stretch of."""
    if not 1e-9 < abs(end - start) < 1e12 or not all(1e-9 < radius < 1e12 for radius in (rx, ry)) or abs(degrees) > 1e9:
        yield start, start, end, end
        return
    axis = cmath.rect(1, math.radians(degrees))
    half = (start - end) / 2 / axis
    half = complex(half.real / rx, half.imag / ry)
    if (reach := abs(half)) > 1:
        rx, ry, half = rx * reach, ry * reach, half / reach
    centre = half * (-1j if large != sweep else 1j) * math.sqrt(max(1 / abs(half) ** 2 - 1, 0))
    first = cmath.phase(half - centre)
    span = (cmath.phase(-half - centre) - first) % math.tau - (0 if sweep else math.tau)
    count = max(math.ceil(abs(span) / (math.pi / 2) - 1e-6), 1)
    pull = 4j / 3 * math.tan(span / count / 4)
    for step in range(count):
        a, b = (cmath.rect(1, first + span * n / count) for n in (step, step + 1))
        unit = (centre + point for point in (a, a + a * pull, b - b * pull, b))
        one, two, three, four = ((start + end) / 2 + axis * complex(p.real * rx, p.imag * ry) for p in unit)
        yield one, two, three, end if step == count - 1 else four


def _pair(*points: complex) -> str:
    return " ".join(f"{figure(point.real)} {figure(point.imag)}" for point in points)
