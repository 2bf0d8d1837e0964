"""CSS colours, and WCAG contrast between them."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from layloom.document.errors import InputError
from layloom.document.geometry import Floats

_FLARE = 0.05


class Color(NamedTuple):
    """sRGB, each channel from 0 to 1."""

    red: float
    green: float
    blue: float
    alpha: float = 1.0

    @property
    def hex(self) -> str:
        """`#rrggbb`, without the alpha."""
        return "#" + "".join(f"{round(channel * 255):02x}" for channel in self[:3])

    @property
    def luminance(self) -> float:
        red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in self[:3])
        return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)

    def over(self, under: Color, opacity: float = 1.0) -> Color:
        """What shows when this colour is painted on an opaque one."""
        share = self.alpha * opacity
        return Color(*(share * top + (1 - share) * bottom for top, bottom in zip(self[:3], under[:3], strict=True)))

    def contrast(self, other: Color) -> float:
        """The WCAG ratio, from 1 to 21."""
        ratio = (self.luminance + _FLARE) / (other.luminance + _FLARE)
        return max(ratio, 1 / ratio)


BLACK = Color(0, 0, 0)
WHITE = Color(1, 1, 1)


def contrast_ratios(first: ArrayLike, second: ArrayLike) -> Floats:
    """[first, second]: `Color.contrast` for two lists of luminances."""
    ratio = np.divide.outer(np.add(first, _FLARE), np.add(second, _FLARE))
    ratios: Floats = np.maximum(ratio, 1 / ratio)
    return ratios


@lru_cache(maxsize=4096)
def parse_color(css: str) -> Color:
    # Nearly every colour is plain hex, and importing coloraide would be a tenth of a cold start.
    if re.fullmatch("#[0-9a-fA-F]{6}", css):
        return Color(*(channel / 255 for channel in bytes.fromhex(css[1:])))
    import coloraide

    try:
        color = coloraide.Color(css.strip()).convert("srgb").clip()
    except ValueError:
        raise InputError(f"{css[:60]!r} is not a CSS colour") from None
    red, green, blue = color.coords(nans=False)
    return Color(red, green, blue, color.alpha(nans=False))
