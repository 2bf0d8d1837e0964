"""Where a shape lies on the slide, through any groups that scale, mirror and turn it; and the way back."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from layloom.document import Rect
from layloom.formats.pptx.markup import DEGREE, PIXEL, A, Node, P, child, is_on, name_of, number, put

_FARTHEST = 2e13  # The format's bound on a coordinate, rounded down.


class Spot(NamedTuple):
    """A box, mirrored and then turned about its centre."""

    box: Rect
    angle: float = 0.0
    flip_x: bool = False
    flip_y: bool = False

    @property
    def is_on_its_side(self) -> bool:
        return 45 <= self.angle % 180 < 135

    def point(self, across: float, down: float) -> tuple[float, float]:
        """Where a point of the shape lies. It is given from the middle, in shares of the width and height."""
        dx, dy = across * self.box.width * (1 - 2 * self.flip_x), down * self.box.height * (1 - 2 * self.flip_y)
        dx, dy = turned(dx, dy, self.angle)
        return self.box.center_x + dx, self.box.center_y + dy

    def shares(self, x: float, y: float) -> tuple[float, float]:
        """The reverse of `point`."""
        dx, dy = turned(x - self.box.center_x, y - self.box.center_y, -self.angle)
        across, down = ratio(dx, self.box.width, 0), ratio(dy, self.box.height, 0)
        return across * (1 - 2 * self.flip_x), down * (1 - 2 * self.flip_y)


class Space(NamedTuple):
    """The coordinates of a group's children: `inner`, in their units, is shown at `outer`, in the slide's pixels."""

    inner: Rect
    outer: Spot

    def outward(self, spot: Spot) -> Spot:
        inner, outer = self
        across = ratio(spot.box.center_x - inner.center_x, inner.width, 0)
        down = ratio(spot.box.center_y - inner.center_y, inner.height, 0)
        scale_x, scale_y = self._scales(spot)
        box = around(*outer.point(across, down), spot.box.width * scale_x, spot.box.height * scale_y)
        angle = (outer.angle + self._handedness * spot.angle) % 360
        return Spot(box, angle, spot.flip_x != outer.flip_x, spot.flip_y != outer.flip_y)

    def inward(self, spot: Spot) -> Spot:
        inner, outer = self
        angle = self._handedness * (spot.angle - outer.angle) % 360
        own = Spot(spot.box, angle, spot.flip_x != outer.flip_x, spot.flip_y != outer.flip_y)
        (across, down), (scale_x, scale_y) = outer.shares(spot.box.center_x, spot.box.center_y), self._scales(own)
        x, y = inner.center_x + across * inner.width, inner.center_y + down * inner.height
        return own._replace(box=around(x, y, ratio(spot.box.width, scale_x, 0), ratio(spot.box.height, scale_y, 0)))

    def within(self, group: Node) -> Space:
        """The space of the children of a group that lies in this one."""
        transform = transform_of(group)
        if transform is None or (spot := spot_of([group])) is None:
            return self
        if not spot.box.width and not spot.box.height:  # Some scripts never size their groups.
            return self
        inner, outer = _rect(transform, "chOff", "chExt"), self.outward(spot)
        if transform.find(f"{A}chExt") is None:
            inner = spot.box
        # A group of level lines has no height, which would leave its children no way to move.
        box, (scale_x, scale_y) = outer.box, self._scales(spot)
        flat_x, flat_y = not (inner.width and box.width), not (inner.height and box.height)
        inner = around(inner.center_x, inner.center_y, 1 if flat_x else inner.width, 1 if flat_y else inner.height)
        box = around(box.center_x, box.center_y, scale_x if flat_x else box.width, scale_y if flat_y else box.height)
        return Space(inner, outer._replace(box=box))

    @property
    def _handedness(self) -> int:
        return -1 if self.outer.flip_x != self.outer.flip_y else 1

    def _scales(self, spot: Spot) -> tuple[float, float]:
        """A stretched group never shears a turned child: it takes the child as upright or as on its side."""
        across, down = self.outer.box.width / self.inner.width, self.outer.box.height / self.inner.height
        return (down, across) if spot.is_on_its_side else (across, down)


SLIDE = Space(Rect(0, 0, PIXEL, PIXEL), Spot(Rect(0, 0, 1, 1)))


def space_of(shape: Node) -> Space:
    space = SLIDE
    for group in reversed(list(shape.iterancestors(f"{P}grpSp"))):
        space = space.within(group)
    return space


def transform_of(shape: Node) -> Node | None:
    for node in shape:
        name = name_of(node)
        if name == "xfrm":
            return node
        if name in ("spPr", "grpSpPr"):
            return node.find(f"{A}xfrm")
    return None


def spot_of(ancestry: Iterable[Node]) -> Spot | None:
    """A shape's place in its own group's units: its own, or the first that it inherits."""
    for shape in ancestry:
        transform = transform_of(shape)
        if transform is not None and transform.find(f"{A}ext") is not None:
            angle = number(transform, "rot") / DEGREE % 360
            return Spot(_rect(transform, "off", "ext"), angle, is_on(transform, "flipH"), is_on(transform, "flipV"))
    return None


def place(shape: Node, spot: Spot) -> None:
    """Put a shape at a spot of the slide. All four values are written, as a placeholder inherits all or none."""
    own = space_of(shape).inward(spot)
    transform = transform_of(shape)
    if transform is None:
        framed = name_of(shape) in ("graphicFrame", "contentPart")
        holder = shape if framed else child(shape, f"{P}grpSpPr" if name_of(shape) == "grpSp" else f"{P}spPr")
        transform = child(holder, f"{P}xfrm" if framed else f"{A}xfrm")
    set_rect(transform, "off", "ext", own.box)
    for key, value in (
        ("rot", round(own.angle * DEGREE) % (360 * DEGREE)),
        ("flipH", own.flip_x),
        ("flipV", own.flip_y),
    ):
        now = round(number(transform, key)) % (360 * DEGREE) if key == "rot" else is_on(transform, key)
        if value != now:
            put(transform, key, value)


def set_rect(transform: Node, corner: str, size: str, box: Rect) -> None:
    for name, key, value in zip((corner, corner, size, size), ("x", "y", "cx", "cy"), box, strict=True):
        put(child(transform, f"{A}{name}"), key, min(max(value, -_FARTHEST), _FARTHEST))


def is_near(spot: Spot | None, other: Spot) -> bool:
    """Whether two differ by no more than the rounding of a design's boxes."""
    if spot is None or (spot.flip_x, spot.flip_y) != (other.flip_x, other.flip_y):
        return False
    turn = abs((spot.angle - other.angle + 180) % 360 - 180)
    return turn < 0.01 and all(abs(a - b) < 0.03 for a, b in zip(spot.box, other.box, strict=True))


def around(x: float, y: float, width: float, height: float) -> Rect:
    return Rect(x - width / 2, y - height / 2, width, height)


def turned(x: float, y: float, degrees: float) -> tuple[float, float]:
    if not degrees:
        return x, y
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return x * cos - y * sin, x * sin + y * cos


def ratio(part: float, whole: float, otherwise: float = 1.0) -> float:
    return part / whole if whole else otherwise


def _rect(transform: Node, corner: str, size: str) -> Rect:
    start, extent = transform.find(f"{A}{corner}"), transform.find(f"{A}{size}")
    width, height = number(extent, "cx"), number(extent, "cy")  # Scripts write lines with negative ones.
    return Rect(number(start, "x") + min(width, 0), number(start, "y") + min(height, 0), abs(width), abs(height))
