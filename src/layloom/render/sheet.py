"""Contact sheets: many pages in one picture."""

import io
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from layloom.document import Assets, Design, InputError, Page, Rect, parse_color
from layloom.render.drawing import MAX_SIDE, pixel_size, to_png
from layloom.render.lettering import Typesetter
from layloom.render.markup import faded, inset, rect, tag
from layloom.render.overlays import Mark
from layloom.render.palette import DARK_GROUND, INK
from layloom.render.raster import rasterise
from layloom.typography import FontBook, font_book

MAX_TILES = 1024
_PAPER = parse_color("#e9ebf1")
_GAP, _CAPTION = 0.06, 0.034  # Shares of a tile's longest side.
_PREVIEW_SIDE, _PREVIEW_PAGES = 640, 12


class Tile(NamedTuple):
    page: Page
    assets: Assets = Assets()
    caption: str = ""
    marks: Sequence[Mark] = ()


def flow(tiles: Iterable[Tile], columns: int | None = None) -> list[list[Tile]]:
    """Rows of `columns` tiles. By default the rows are even and the sheet is about the shape of a screen."""
    tiles = list(tiles)
    if not tiles:
        return []
    if columns is None:
        aspect = sum(tile.page.width / tile.page.height for tile in tiles) / len(tiles)
        rows = min(max(round(math.sqrt(len(tiles) * aspect / 1.8)), 1), len(tiles))
        columns = math.ceil(len(tiles) / rows)
    if columns < 1:
        raise InputError("a contact sheet needs at least one column")
    return [tiles[start : start + columns] for start in range(0, len(tiles), columns)]


def contact_sheet(
    rows: Sequence[Sequence[Tile]], fonts: FontBook | None = None, *, wireframe: bool = False, tile_side: int = 560
) -> bytes:
    """A PNG of the rows, in aligned columns. Tiles shrink from `tile_side` pixels if the sheet would be too large."""
    from PIL import Image

    rows, fonts = [row for row in rows if row], fonts or font_book()
    if not 0 < (count := sum(map(len, rows))) <= MAX_TILES:
        raise InputError(f"a contact sheet takes from 1 to {MAX_TILES:,} pages, not {count:,}")
    side = max(min(tile_side, int(MAX_SIDE / 1.25 / max(len(rows), *map(len, rows)))), 1)
    places, width, height = _arrange(rows, side)
    tiles = [tile for row in rows for tile in row]
    typesetter, size = Typesetter(fonts), _CAPTION * side
    parts = [rect(Rect(0, 0, width, height), _PAPER)]
    for tile, place in zip(tiles, places, strict=True):
        for spread in (side * step / 600 for step in range(1, 9)):
            parts.append(
                rect(inset(place._replace(y=place.y + spread / 2), -spread, -spread), faded(INK, 0.012), spread)
            )
        parts.append(
            typesetter.caption(tile.caption, place.x, place.bottom + 0.6 * size, size, faded(INK, 0.75), place.width)[0]
        )
    mount = tag("svg", "".join(parts), xmlns="http://www.w3.org/2000/svg", width=width, height=height)
    sheet = Image.open(io.BytesIO(rasterise(mount, typesetter.used, width, height))).convert("RGB")
    for tile, place in zip(tiles, places, strict=True):
        picture = to_png(tile.page, tile.assets, fonts, wireframe=wireframe, marks=tile.marks, longest_side=side)
        pixels = Image.open(io.BytesIO(picture)).convert("RGBA")
        sheet.paste(
            Image.alpha_composite(Image.new("RGBA", pixels.size, DARK_GROUND), pixels), (int(place.x), int(place.y))
        )
    stream = io.BytesIO()
    sheet.save(stream, "PNG")
    return stream.getvalue()


def preview(design: Design) -> bytes:
    """What a notebook shows: the page, or a sheet of the first few."""
    if len(design.pages) == 1:
        return to_png(design.page, design.assets, longest_side=_PREVIEW_SIDE)
    shown = enumerate(design.pages[:_PREVIEW_PAGES], start=1)
    tiles = (Tile(page, design.assets, f"{number} of {len(design.pages)}") for number, page in shown)
    return contact_sheet(flow(tiles), tile_side=_PREVIEW_SIDE // 2)


def _arrange(rows: Sequence[Sequence[Tile]], side: int) -> tuple[list[Rect], int, int]:
    """Each tile's place, centred in its column, and the sheet's width and height."""
    sizes = [[pixel_size(tile.page, side) for tile in row] for row in rows]
    columns = [max(row[n][0] for row in sizes if n < len(row)) for n in range(max(map(len, sizes)))]
    gap = round(_GAP * side)
    places, y = [], gap
    for row, row_sizes in zip(rows, sizes, strict=True):
        x = gap
        for (width, height), column in zip(row_sizes, columns, strict=False):
            places.append(Rect(x + (column - width) // 2, y, width, height))
            x += column + gap
        y += max(height for _, height in row_sizes) + gap + round(1.4 * _CAPTION * side) * any(t.caption for t in row)
    return places, sum(columns) + gap * (len(columns) + 1), y
