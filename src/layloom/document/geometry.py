"""Boxes, one at a time and as arrays."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]


class Rect(NamedTuple):
    """A whole box in canvas units, from the top left."""

    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def center_x(self) -> float:
        return self.x + self.width / 2

    @property
    def center_y(self) -> float:
        return self.y + self.height / 2

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def edges(self) -> tuple[float, float, float, float]:
        """Left, top, right, bottom: the order of the array functions below."""
        return self.x, self.y, self.right, self.bottom

    def rotated(self, degrees: float) -> Rect:
        """The upright bounds of this box once it is turned about its centre."""
        if not degrees:
            return self
        cos, sin = abs(math.cos(math.radians(degrees))), abs(math.sin(math.radians(degrees)))
        width, height = self.width * cos + self.height * sin, self.width * sin + self.height * cos
        return Rect(self.center_x - width / 2, self.center_y - height / 2, width, height)


def area(edges: Floats) -> Floats:
    """[..., 4] -> [...]"""
    return (edges[..., 2] - edges[..., 0]) * (edges[..., 3] - edges[..., 1])


def intersection(a: Floats, b: Floats) -> Floats:
    """The shared area of boxes [..., 4], which broadcast against each other."""
    width = np.minimum(a[..., 2], b[..., 2]) - np.maximum(a[..., 0], b[..., 0])
    height = np.minimum(a[..., 3], b[..., 3]) - np.maximum(a[..., 1], b[..., 1])
    shared: Floats = np.maximum(width, 0) * np.maximum(height, 0)
    return shared


def iou(a: Floats, b: Floats) -> Floats:
    """Intersection over union of boxes [..., 4], which broadcast against each other."""
    shared = intersection(a, b)
    ratio: Floats = shared / np.maximum(area(a) + area(b) - shared, 1e-12)
    return ratio
