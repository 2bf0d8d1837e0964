"""What stands in for content that a design does not have: words, pictures, tables and figures."""

from layloom.document import Color, Rect
from layloom.document.color import WHITE
from layloom.render.markup import circle, faded, inset, rect, stretched, tag
from layloom.render.palette import ACCENT, INK

_MAX_ROWS = 120
_RAG = (1.0, 0.96, 0.99, 0.93, 1.0, 0.97, 0.95)
_BARS = (0.35, 0.55, 0.45, 0.75, 0.62, 0.95)


def greeked(box: Rect, pitch: float, color: Color, *, share: float = 0, bullets: bool = False) -> str:
    """Bars for lines of text, about `pitch` apart. `share` of a line's spare room goes on its left."""
    rows = min(max(round(box.height / pitch), 1), _MAX_ROWS)
    step = box.height / rows
    thickness = 0.48 * min(step, pitch)
    indent = min(2.5 * thickness, box.width / 4) if bullets else 0
    parts = []
    for row in range(rows):
        last = (row == rows - 1 and row > 0) or (bullets and row % 2 == 1)
        width, y = (box.width - indent) * (0.6 if last else _RAG[row % len(_RAG)]), box.y + (row + 0.5) * step
        x = box.x + indent + share * (box.width - indent - width)
        parts.append(rect(Rect(x, y - thickness / 2, width, thickness), color, thickness))
        if bullets and row % 2 == 0:
            parts.append(circle(box.x + indent / 4, y, indent / 4, faded(ACCENT, 0.7)))
    return "".join(parts)


def landscape(box: Rect, base: Color) -> str:
    """Hills and a sun, close in tone to the base colour so that words on top stay legible."""
    light = faded(WHITE, 0.06 + 0.4 * base.luminance)
    far = tag("path", d="M0 74C14 56 26 50 40 62S62 76 74 66S92 58 100 64V100H0z", fill=faded(light, 0.6))
    near = tag("path", d="M0 88C18 78 34 80 52 86S84 86 100 76V100H0z", fill=faded(INK, 0.09))
    sun = circle(box.x + 0.74 * box.width, box.y + 0.28 * box.height, 0.1 * min(box.width, box.height), light)
    height = min(box.height, 1.1 * box.width)  # In a tall box, the hills would be spikes.
    return rect(box, base) + sun + stretched(Rect(box.x, box.bottom - height, box.width, height), far + near)


def chart(box: Rect) -> str:
    plot = inset(box, 0.14 * box.width, 0.16 * box.height)
    step = plot.width / len(_BARS)
    bars = (
        Rect(plot.x + (n + 0.15) * step, plot.bottom - h * plot.height, 0.7 * step, h * plot.height)
        for n, h in enumerate(_BARS)
    )
    return "".join(rect(bar, faded(ACCENT, 0.25 + 0.06 * n), min(step, plot.height) / 12) for n, bar in enumerate(bars))


def table(box: Rect, pitch: float, color: Color) -> str:
    rows = min(max(round(box.height / pitch), 2), _MAX_ROWS)
    columns = min(max(round(box.width / pitch / 5), 2), 8)
    width, height = box.width / columns, box.height / rows
    parts = [rect(box._replace(height=height), faded(ACCENT, 0.14))]
    for row in range(rows):
        y = box.y + row * height
        parts.append(rect(Rect(box.x, y + 0.96 * height, box.width, 0.04 * height), faded(color, 0.2)))
        for column in range(columns):
            length = width * (0.7 if column == 0 else 0.45) * _RAG[(row + column) % len(_RAG)] ** 4
            cell = Rect(box.x + (column + 0.12) * width, y + 0.36 * height, length, 0.28 * height)
            parts.append(rect(cell, faded(color, 0.24 if row else 0.55), height))
    return "".join(parts)
