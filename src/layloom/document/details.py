"""What a slide program knows of an element beyond its box: how its text is framed, and how it is drawn.

Lengths in a text frame are multiples of the element's `font_size`, so that changing the size scales them all.
"""

import re
from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct

Align = Literal["left", "center", "right", "justify"]
Ems = Annotated[float, Meta(ge=-10_000, le=10_000)]
Multiple = Annotated[float, Meta(gt=0, le=10_000)]
Part = Annotated[float, Meta(ge=0, le=1)]
Hex = Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$")]

MAX_PATH = 20_000
_POINT = r"-?\d{1,6}(\.\d{1,6})?,-?\d{1,6}(\.\d{1,6})?"
_STEP = f"[ML]{_POINT}|Q{_POINT} {_POINT}|C{_POINT} {_POINT} {_POINT}|Z"
Outline = Annotated[str, Meta(max_length=MAX_PATH, pattern=f"^(M{_POINT}({_STEP})*)?$")]
type Step = tuple[str, list[complex]]  # An SVG path command, and its points as shares of the box.


class TextRun(Struct, frozen=True, omit_defaults=True):
    """Characters in one style. What it leaves out is the element's."""

    length: Annotated[int, Meta(ge=0)]
    size: Multiple = 1.0
    font: str | None = None
    font_weight: Multiple | None = None
    color: Hex | None = None
    italic: bool = False
    capitals: bool = False
    spacing: Ems = 0.0


class Cell(Struct, frozen=True, array_like=True):
    """Where a paragraph of a table goes: its first and last rows, and its sides as shares of the box's width."""

    row: Annotated[int, Meta(ge=0, le=100_000)]
    last_row: Annotated[int, Meta(ge=0, le=100_000)]
    left: Part
    right: Part


class TextLine(Struct, frozen=True, omit_defaults=True):
    """The style of one line of `text`: a paragraph, or what follows a line break within one."""

    runs: tuple[TextRun, ...] = ()  # Once they no longer add up to the line, the longest styles all of it.
    bullet: Annotated[str, Meta(max_length=20)] = ""
    indent: Ems = 0.0
    first: Ems = 0.0  # From the indent to the bullet, or to the first line if there is none.
    before: Ems = 0.0  # The space above.
    line_height: Multiple | None = None
    align: Align | None = None
    cell: Cell | None = None


class TextFrame(Struct, frozen=True, omit_defaults=True, cache_hash=True):
    """How text is set in its box."""

    inset: tuple[Ems, Ems, Ems, Ems] = (0.0, 0.0, 0.0, 0.0)  # Left, top, right and bottom; in a table, of each cell.
    room: tuple[Multiple, Multiple] = (1.0, 1.0)  # The middle shares of the box that hold text, as in a circle.
    anchor: Literal["top", "middle", "bottom"] = "top"
    wrap: bool = True
    autofit: Literal["none", "shrink", "grow"] = "none"  # What the slide program does once the text is edited.
    tab: Multiple = 4.0
    lines: tuple[TextLine, ...] = ()  # The last also styles any further lines.


class Drawing(Struct, frozen=True, omit_defaults=True):
    """How a shape differs from a box filled with one colour."""

    form: Literal["box", "ellipse", "line", "free"] = "box"  # A free form covers an unknown part of its box.
    hollow: bool = False  # `color` is that of its outline.
    blend: bool = False  # Its fill is the average of a gradient, a pattern or several parts.
    stroke: Hex | None = None
    rising: bool = False  # A line runs from the bottom left, not the top left.
    connects: tuple[str, ...] = ()  # The elements that a line is attached to.
    animated: bool = False  # It enters or leaves during the show, so it may share its place.
    path: Outline = ""  # Of a free form or a bent line: SVG path data, in hundredths of the box.
    heads: tuple[bool, bool] = (False, False)  # Whether a line has an arrowhead at its start, and at its end.


PLAIN_DRAWING = Drawing()


def path_steps(path: str) -> list[Step]:
    return [
        (kind, [complex(*map(float, point.split(","))) / 100 for point in points.split()])
        for kind, points in re.findall("([MLQCZ])([^MLQCZ]*)", path)
    ]


def path_text(steps: Iterable[Step]) -> str:
    def text(point: complex) -> str:
        return f"{round(100 * point.real, 1) + 0:g},{round(100 * point.imag, 1) + 0:g}"

    return "".join(kind + " ".join(map(text, points)) for kind, points in steps)
