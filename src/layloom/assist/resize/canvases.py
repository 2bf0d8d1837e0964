"""The canvas that `--to` names: a size, a ratio or a preset."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

from layloom.document import InputError, Page, Rect
from layloom.document.errors import unknown

MAX_SIDE = 100_000
MAX_RATIO = 100
_NUMBER = r"(\d+\.?\d*|\.\d+)"
_FORM = re.compile(rf"{_NUMBER}(?:px)?\s*([x\u00d7:])\s*{_NUMBER}(?:px)?")


class Insets(NamedTuple):
    """Distances from the four edges of a box. Along axis `a`, they are items `a` and `a + 2`."""

    left: float = 0
    top: float = 0
    right: float = 0
    bottom: float = 0

    @classmethod
    def between(cls, outer: Rect, inner: Rect) -> Insets:
        return cls(inner.x - outer.x, inner.y - outer.y, outer.right - inner.right, outer.bottom - inner.bottom)

    def within(self, box: Rect) -> Rect:
        width, height = box.width - self.left - self.right, box.height - self.top - self.bottom
        return Rect(box.x + self.left, box.y + self.top, width, height)


class Canvas(NamedTuple):
    width: float
    height: float
    safe: Insets = Insets()  # What the app covers with its own controls, or a printer cannot reach.

    @property
    def rect(self) -> Rect:
        return Rect(0, 0, self.width, self.height)


_STORY = Canvas(1080, 1920, Insets(60, 250, 60, 340))
_VIDEO = Canvas(1080, 1920, Insets(60, 250, 140, 480))
_PRINTER = Insets(24, 24, 24, 24)  # A quarter of an inch.
_PAPERS = {"a3": (1123, 1587), "a4": (794, 1123), "a5": (559, 794), "a6": (397, 559), "letter": (816, 1056)}
PRESETS = {
    "instagram-post": Canvas(1080, 1080),
    "instagram-portrait": Canvas(1080, 1350),
    "instagram-story": _STORY,
    "instagram-reel": _VIDEO,
    "tiktok": _VIDEO,
    "facebook-post": Canvas(1200, 630),
    "facebook-story": _STORY,
    "facebook-cover": Canvas(851, 315, Insets(145, 0, 145, 0)),
    "x-post": Canvas(1600, 900),
    "x-header": Canvas(1500, 500, Insets(0, 60, 0, 60)),
    "linkedin-post": Canvas(1200, 627),
    "linkedin-banner": Canvas(1584, 396, Insets(400, 0, 0, 0)),
    "pinterest-pin": Canvas(1000, 1500),
    "youtube-thumbnail": Canvas(1280, 720),
    "youtube-banner": Canvas(2560, 1440, Insets(507, 509, 507, 509)),
    "leaderboard": Canvas(728, 90),
    "medium-rectangle": Canvas(300, 250),
    "skyscraper": Canvas(160, 600),
    **{name: Canvas(width, height, _PRINTER) for name, (width, height) in _PAPERS.items()},
    **{f"{name}-landscape": Canvas(height, width, _PRINTER) for name, (width, height) in _PAPERS.items()},
}


@dataclass(frozen=True)
class Format:
    name: str  # Fit for a file's name.
    shape: Canvas
    is_ratio: bool = False

    def canvas_for(self, page: Page) -> Canvas:
        """A ratio keeps the length of the page's shorter side, as slide programs do."""
        if not self.is_ratio:
            return self.shape
        side = min(page.width, page.height)
        width, height = (side * length / min(self.shape[:2]) for length in self.shape[:2])
        width, height = (length if length == side else tidy_number(length, side) for length in (width, height))
        return Canvas(width, height)


def parse_format(given: str) -> Format:
    name = re.sub(r"[\s_]+", "-", given.strip().casefold())
    if name in PRESETS:
        return Format(name, PRESETS[name])
    match = _FORM.fullmatch(given.strip().casefold()[:100])
    if not match and not name[:1].isalpha():
        raise InputError(
            f"cannot resize to {given[:100]!r}; give a size such as 1080x1920, a ratio such as 4:3, or a preset"
        )
    if not match:
        raise unknown("preset", given, PRESETS)
    width, height = (int(n) if n.is_integer() else n for n in (float(match[1]), float(match[3])))
    if not 0 < max(width, height) <= min(MAX_SIDE, MAX_RATIO * min(width, height)):
        raise InputError(
            f"cannot resize to {given!r}; a side must be above 0, at most {MAX_SIDE:,}, "
            f"and at most {MAX_RATIO} times the other"
        )
    is_ratio = match[2] == ":"
    return Format(f"{width:g}{'-' if is_ratio else 'x'}{height:g}", Canvas(width, height), is_ratio)


def tidy_number(value: float, side: float, more_places: int = 0) -> float:
    """Whole on a canvas whose `side` is some hundreds of units, and with decimals on a smaller one."""
    rounded = round(float(value), more_places - min(math.floor(math.log10(side / 100)), 0))
    return int(rounded) if rounded.is_integer() else rounded
