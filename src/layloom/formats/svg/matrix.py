"""Affine transforms, lengths and the box arithmetic that goes with them. A point is a complex number."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from layloom.document import Rect

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
PIXELS = {"": 1.0, "px": 1.0, "pt": 96 / 72, "pc": 16.0, "in": 96.0, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 24 / 25.4}
_LENGTH = re.compile(rf"\s*({NUMBER})\s*([a-zA-Z%]*)")
_STEP = re.compile(r"(matrix|translate|scale|rotate|skew)([XY]?)\s*\(([^()]*)\)")
_LARGEST = 1e12


class Matrix(NamedTuple):
    """As in SVG's `matrix()`. `a @ b` applies `b` first."""

    a: float = 1.0
    b: float = 0.0
    c: float = 0.0
    d: float = 1.0
    e: float = 0.0
    f: float = 0.0

    def __matmul__(self, other: Matrix) -> Matrix:
        a, b, c, d, e, f = self
        g, h, i, j, k, m = other
        return Matrix(a * g + c * h, b * g + d * h, a * i + c * j, b * i + d * j, a * k + c * m + e, b * k + d * m + f)

    def at(self, points: Any) -> Any:
        """A point, or an array of them, transformed."""
        return points.real * complex(self.a, self.b) + points.imag * complex(self.c, self.d) + complex(self.e, self.f)

    def bounds(self, box: Rect) -> Rect:
        (a, b, c, d, e, f), (left, top, right, bottom) = self, box.edges
        x = min(a * left, a * right) + min(c * top, c * bottom) + e
        y = min(b * left, b * right) + min(d * top, d * bottom) + f
        far_x = max(a * left, a * right) + max(c * top, c * bottom) + e
        far_y = max(b * left, b * right) + max(d * top, d * bottom) + f
        return Rect(x, y, far_x - x, far_y - y)

    @property
    def determinant(self) -> float:
        return self.a * self.d - self.b * self.c

    @property
    def inverse(self) -> Matrix:
        a, b, c, d, e, f = self
        n = self.determinant
        return Matrix(d / n, -b / n, -c / n, a / n, (c * f - d * e) / n, (b * e - a * f) / n)

    @property
    def scale(self) -> float:
        return math.sqrt(abs(self.determinant))

    @property
    def angle(self) -> float:
        """Degrees clockwise of its x axis."""
        return math.degrees(math.atan2(self.b, self.a))

    @property
    def is_skewed(self) -> bool:
        return abs(self.a * self.c + self.b * self.d) > 0.01 * abs(self.determinant)

    @property
    def is_even(self) -> bool:
        """Whether it scales both axes alike."""
        return abs(math.hypot(self.a, self.b) / math.hypot(self.c, self.d) - 1) < 0.005

    @property
    def is_square(self) -> bool:
        """Whether upright boxes stay upright."""
        straight, crossed = abs(self.a) + abs(self.d), abs(self.b) + abs(self.c)
        return min(straight, crossed) <= 1e-4 * max(straight, crossed)

    @property
    def text(self) -> str:
        """As a `transform`, which is empty if it does nothing."""
        if max(abs(self.a - 1), abs(self.b), abs(self.c), abs(self.d - 1)) > 1e-8:
            return f"matrix({' '.join(map(figure, self))})"
        return f"translate({figure(self.e)} {figure(self.f)})" if max(abs(self.e), abs(self.f)) > 1e-8 else ""


def shift(x: float, y: float) -> Matrix:
    return Matrix(e=x, f=y)


def turn(degrees: float, x: float = 0, y: float = 0) -> Matrix:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return shift(x, y) @ Matrix(cos, sin, -sin, cos) @ shift(-x, -y)


def onto(old: Rect, new: Rect) -> Matrix:
    """What stretches one box over another."""
    across, down = new.width / old.width if old.width else 1, new.height / old.height if old.height else 1
    return Matrix(across, 0, 0, down, new.x - across * old.x, new.y - down * old.y)


def fitted(content: Rect, frame: Rect, rule: str | None = None) -> Matrix:
    """What places content in a frame by a `preserveAspectRatio` rule."""
    rule = rule or ""
    if "none" in rule:
        return onto(content, frame)
    scale = (max if "slice" in rule else min)(frame.width / content.width, frame.height / content.height)
    width, height = scale * content.width, scale * content.height
    x = frame.x + (frame.width - width) * (0 if "xMin" in rule else 1 if "xMax" in rule else 0.5)
    y = frame.y + (frame.height - height) * (0 if "YMin" in rule else 1 if "YMax" in rule else 0.5)
    return onto(content, Rect(x, y, width, height))


def parse_transform(text: str | None) -> Matrix:
    matrix = Matrix()
    for name, axis, arguments in _STEP.findall(text or ""):
        match name, axis, numbers(arguments):
            case "matrix", _, [a, b, c, d, e, f]:
                matrix @= Matrix(a, b, c, d, e, f)
            case "translate", _, [x, *rest]:
                matrix @= shift(0, x) if axis == "Y" else shift(x, rest[0] if rest else 0)
            case "scale", _, [x, *rest]:
                matrix @= Matrix(a=1 if axis == "Y" else x, d=1 if axis == "X" else rest[0] if rest else x)
            case "rotate", _, [degrees, *centre]:
                matrix @= turn(degrees, *centre[:2])
            case "skew", _, [degrees, *_]:
                slope = math.tan(math.radians(degrees))
                matrix @= Matrix(b=slope) if axis == "Y" else Matrix(c=slope)
    return matrix


def numbers(text: str | None) -> list[float]:
    return [min(max(float(found), -_LARGEST), _LARGEST) for found in re.findall(NUMBER, text or "")]


@lru_cache(maxsize=4096)
def length(text: str | None, whole: float = 0, em: float = 16, default: float = 0) -> float:
    """A length in user units. A percentage is of `whole`."""
    match = _LENGTH.match(text or "")
    if not match:
        return default
    unit = match[2].lower()
    factor = PIXELS.get(unit) or {"%": whole / 100, "em": em, "ex": em / 2, "rem": 16}.get(unit)
    return default if factor is None else min(max(float(match[1]), -_LARGEST), _LARGEST) * factor


def view_box(text: str | None) -> Rect | None:
    values = numbers(text)
    return Rect(*values) if len(values) == 4 and min(values[2:]) > 1e-9 else None


def figure(value: float) -> str:
    return f"{round(value, 9) + 0:.8g}"


def union(boxes: Iterable[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*(box.edges for box in boxes), strict=True)
    left, top = min(lefts), min(tops)
    return Rect(left, top, max(rights) - left, max(bottoms) - top)


def common(first: Rect, second: Rect) -> Rect | None:
    (x, y, width, height), (u, v, across, down) = first, second
    left, top, right, bottom = max(x, u), max(y, v), min(x + width, u + across), min(y + height, v + down)
    return Rect(left, top, right - left, bottom - top) if right > left and bottom > top else None


def share_in(inner: Rect, outer: Rect) -> float:
    """How much of one box lies in another."""
    shared = common(inner, outer)
    return shared.area / inner.area if shared and inner.area else 0.0


def holds(outer: Rect, inner: Rect, slack: float = 0) -> bool:
    beyond = outer.x - inner.x, outer.y - inner.y, inner.right - outer.right, inner.bottom - outer.bottom
    return max(beyond) <= slack
