"""Nested rows, columns and wrapping lines that fill a rectangle, much as a browser's flex boxes do."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from layloom.document import Rect

_GAP = 0.25  # Units, between neighbours and around what a box holds.
_RIM = 2  # Gaps, around the whole.
_STYLES = ((1.0, True), (0.5, True), (1.0, False), (0.5, False), (0.2, False), (0.0, False))  # Best first.
_TABLE_AIR = 0.5  # With less, a row of containers is packed by itself.
_FEW, _MOST_COLUMNS = 16, 64  # More loose elements than a few are set on a grid.
_HALVINGS = 8


class Scale(NamedTuple):
    unit: float  # About the height of a line of text, in canvas units.
    air: float  # From 1, for natural shapes and gaps, to 0, for squares that touch.
    bars: bool  # Whether a bar has a line to itself.
    least_gap: float

    @property
    def padding(self) -> float:
        return _GAP * self.air * self.unit

    @property
    def gap(self) -> float:
        return max(self.padding, self.least_gap)


class Size(NamedTuple):
    """What an element asks for, in canvas units."""

    width: float
    height: float
    most_width: float = math.inf
    most_height: float = math.inf
    aspect: float | None = None
    is_bar: bool = False


@dataclass
class Tile:
    """An element, what it holds, or both. The fields after `parts` are worked out anew for each scale."""

    element: int | None
    flow: Literal["row", "column", "wrap"] = "wrap"
    parts: Sequence[Tile] = ()
    size: Size = field(default=Size(0, 0))
    padding: float = 0
    least: float = 0  # Its width, at the narrowest
    wished: float = 0  # and at best.
    area: float = 0
    width: float = 0
    height: float = 0
    lines: Sequence[Sequence[Tile]] = ()


@dataclass(frozen=True)
class Tiler:
    size_of: Callable[[int, Scale], Size]
    breadth: float  # Width over height, of a block of wrapping lines.
    gap: float  # The least between neighbours.

    def fit(self, root: Tile, room: Rect, least: float, most: float) -> tuple[dict[int, Rect], bool]:
        """Each element's box, at the largest unit up to `most` that fits, and whether that reaches `least`.

        Shapes and gaps give way before the unit falls under `least`.
        """

        def inside(scale: Scale) -> Rect:
            rim = _RIM * scale.padding
            return Rect(room.x + rim, room.y + rim, room.width - 2 * rim, room.height - 2 * rim)

        def fits(scale: Scale) -> bool:
            self._weigh(root, scale)
            _, _, width, height = inside(scale)
            return _measure(root, width, scale.gap) <= height and root.least <= width

        style = next((style for style in _STYLES if fits(Scale(least, *style, self.gap))), None)
        low, high = (least, max(most, least)) if style else (least / 16, least)
        air, bars = style or _STYLES[-1]
        for _ in range(_HALVINGS):
            middle = math.sqrt(low * high)
            low, high = (middle, high) if fits(Scale(middle, air, bars, self.gap)) else (low, middle)
        fits(scale := Scale(low, air, bars, self.gap))
        return dict(_boxes(root, inside(scale), scale.gap, centred=False)), style is not None

    def _weigh(self, tile: Tile, scale: Scale) -> None:
        if tile.element is not None:
            tile.size = self.size_of(tile.element, scale)
        if not tile.parts:
            tile.least = tile.wished = tile.size.width
            tile.area = (tile.size.width + scale.gap) * (tile.size.height + scale.gap)
            return
        for part in tile.parts:
            self._weigh(part, scale)
        if tile.flow == "column" and scale.air:
            rows = [part for part in tile.parts if part.flow == "row" and part.size.most_width == math.inf]
            _tabulate([row for row in rows if scale.air >= _TABLE_AIR or _is_flat(row)])
        tile.padding = scale.padding * (tile.element is not None)
        tile.area = sum(part.area for part in tile.parts)
        least, wished = [part.least for part in tile.parts], [part.wished for part in tile.parts]
        if tile.flow == "row":
            gaps = scale.gap * (len(least) - 1)
            tile.least, tile.wished = sum(least) + gaps, sum(wished) + gaps
        else:
            tile.least, tile.wished = max(least), max(wished)
        if tile.flow == "wrap":
            tile.wished = max(tile.wished, math.sqrt(tile.area * self.breadth))
        tile.least, tile.wished = tile.least + 2 * tile.padding, tile.wished + 2 * tile.padding
        tile.area += 4 * tile.padding * math.sqrt(tile.area)
        if tile.size.most_width < math.inf:
            tile.least = tile.wished = tile.size.most_width


def _is_flat(tile: Tile) -> bool:
    return not any(part.parts for part in tile.parts)


def _tabulate(rows: Sequence[Tile]) -> None:
    """Rows with as many parts share their columns, as in a table."""
    for _, run in groupby(rows, lambda row: len(row.parts)):
        table = list(run)
        for column in zip(*(row.parts for row in table), strict=True):
            least, wished = max(part.least for part in column), max(part.wished for part in column)
            for row, part in zip(table, column, strict=True):
                row.least, row.wished = row.least + least - part.least, row.wished + wished - part.wished
                part.least, part.wished = least, wished


def _measure(tile: Tile, width: float, gap: float) -> float:
    """Break its parts into lines at this width, and return the height that they need."""
    tile.width, tile.height = width, tile.size.height
    if not tile.parts:
        return tile.height
    inner = min(width, tile.size.most_width) - 2 * tile.padding
    if tile.flow == "wrap" and len(tile.parts) > _FEW and _is_flat(tile) and inner > 0:
        tile.lines = _on_grid(tile.parts, inner, gap)
    elif tile.flow == "wrap":
        tile.lines = _wrapped(tile.parts, inner, gap, len(tile.parts))
        evener = _wrapped(tile.parts, inner, gap, math.ceil(len(tile.parts) / len(tile.lines)))
        tile.lines = evener if len(evener) == len(tile.lines) else tile.lines
    else:
        tile.lines = [tile.parts] if tile.flow == "row" else [[part] for part in tile.parts]
    needed, stretch = 2 * tile.padding - gap, math.inf
    for number, line in enumerate(tile.lines, 1):
        keeps_columns = tile.flow == "wrap" and 2 < number == len(tile.lines) and len(line) < len(tile.lines[-2])
        widths, stretch = _shares(line, inner - gap * (len(line) - 1), stretch if keeps_columns else math.inf)
        needed += gap + max(_measure(part, share, gap) for part, share in zip(line, widths, strict=True))
    tile.height = needed if tile.size.most_height == math.inf else tile.size.most_height
    return tile.height


def _on_grid(parts: Sequence[Tile], width: float, gap: float) -> list[list[Tile]]:
    """Lines in which each part spans whole columns. Justified lines would have edges that just miss each other."""
    narrowest = max(min(part.size.width for part in parts) + gap, width / _MOST_COLUMNS)
    pitch = (width + gap) / max((width + gap) // narrowest, 1)
    for part in parts:
        part.least = part.wished = min(math.ceil((part.size.width + gap) / pitch - 1e-6) * pitch - gap, width)
    lines = _wrapped(parts, width + 1e-6, gap, len(parts))
    for line in lines[:-1]:
        widest = max(line, key=lambda part: part.wished)
        widest.least = widest.wished = widest.wished + width + gap - sum(part.wished + gap for part in line)
    return lines


def _wrapped(parts: Sequence[Tile], width: float, gap: float, most: int) -> list[list[Tile]]:
    lines: list[list[Tile]] = []
    least = wished = math.inf
    for part in parts:
        is_full = least + part.least > width or wished + part.wished / 2 > width or len(lines[-1]) == most
        if is_full or part.size.is_bar or lines[-1][0].size.is_bar:
            lines.append([])
            least = wished = 0
        lines[-1].append(part)
        least, wished = least + part.least + gap, wished + part.wished + gap
    return lines


def _shares(line: Sequence[Tile], width: float, most_stretch: float) -> tuple[list[float], float]:
    """Each part's width, and how far beyond their wishes they were stretched."""
    least, wished = sum(part.least for part in line), sum(part.wished for part in line)
    if width <= least:
        return [part.least * max(width, 0) / max(least, 1e-9) for part in line], 0
    if width < wished:
        return [part.least + (part.wished - part.least) * (width - least) / (wished - least) for part in line], 0
    growth = [part.wished * (part.size.most_width == math.inf) for part in line]
    growth = growth if any(growth) else [1.0] * len(line)
    stretch = min((width - wished) / sum(growth), most_stretch)
    return [part.wished + stretch * grows for part, grows in zip(line, growth, strict=True)], stretch


def _boxes(tile: Tile, cell: Rect, gap: float, centred: bool) -> Iterator[tuple[int, Rect]]:
    width, height = min(cell.width, tile.size.most_width), min(cell.height, tile.size.most_height)
    if tile.size.aspect and not tile.parts:
        width, height = min(width, height * tile.size.aspect), min(height, width / tile.size.aspect)
    box = Rect(cell.x + (cell.width - width) / 2 * centred, cell.center_y - height / 2, width, height)
    if tile.element is not None:
        yield tile.element, box
    heights = [max(part.height for part in line) for line in tile.lines]
    stretch = max(height - 2 * tile.padding - gap * (len(heights) - 1), 0) / (sum(heights) or 1)
    y = box.y + tile.padding
    for line, tall in zip(tile.lines, heights, strict=True):
        x = box.x + tile.padding
        for part in line:
            yield from _boxes(part, Rect(x, y, part.width, tall * stretch), gap, centred=len(line) > 1)
            x += part.width + gap
        y += tall * stretch + gap
