"""SVG tags as strings. Every value passes through here, so users' text stays text."""

import re

from layloom.document import Color, Rect

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\t": "&#9;"})

# Attributes that tell Layloom's reader what a drawing alone cannot.
TYPE_MARK = "data-layloom-type"
BOX_MARK = "data-layloom-box"  # A text's frame, which is roomier than its letters.
WRAPS_MARK = "data-layloom-wraps"  # The numbers of the lines that carry on a paragraph.

Value = str | float | Color | None


def printable(text: str) -> str:
    """The text without the characters that XML cannot hold."""
    return _FORBIDDEN.sub("", text)


def escape(text: str) -> str:
    return printable(text).translate(_ENTITIES)


def number(value: float) -> str:
    return f"{value:.6g}"


def tag(name: str, content: str = "", /, **attributes: Value) -> str:
    """`content` is markup. In attribute names `_` stands for `-`; a translucent colour also sets its opacity."""
    parts = [name]
    for key, value in attributes.items():
        key = key.replace("_", "-")
        if isinstance(value, Color):
            parts.append(f'{key}="{value.hex}"' + (f' {key}-opacity="{value.alpha:.3g}"' if value.alpha < 1 else ""))
        elif value is not None:
            parts.append(f'{key}="{escape(value) if isinstance(value, str) else number(value)}"')
    return f"<{' '.join(parts)}>{content}</{name}>" if content else f"<{' '.join(parts)}/>"


def rect(box: Rect, fill: Value, radius: float = 0, **attributes: Value) -> str:
    if box.width <= 0 or box.height <= 0:
        return ""
    radius = min(radius, box.width / 2, box.height / 2)
    return tag("rect", x=box.x, y=box.y, width=box.width, height=box.height, rx=radius or None, fill=fill, **attributes)


def circle(x: float, y: float, radius: float, fill: Value, **attributes: Value) -> str:
    return tag("circle", cx=x, cy=y, r=radius, fill=fill, **attributes)


def stretched(box: Rect, content: str) -> str:
    """Content drawn on a 100 by 100 grid, stretched over the box."""
    x, y, width, height = box
    return tag(
        "g", content, transform=f"translate({number(x)} {number(y)}) scale({width / 100:.6g} {height / 100:.6g})"
    )


def turned(box: Rect, degrees: float) -> str | None:
    """The `transform` of a rotated box."""
    return f"rotate({number(degrees)} {number(box.center_x)} {number(box.center_y)})" if degrees else None


def inset(box: Rect, across: float, down: float) -> Rect:
    return Rect(box.x + across, box.y + down, box.width - 2 * across, box.height - 2 * down)


def centered(box: Rect, width: float, height: float) -> Rect:
    return Rect(box.center_x - width / 2, box.center_y - height / 2, width, height)


def faded(color: Color, alpha: float) -> Color:
    return color._replace(alpha=color.alpha * alpha)
