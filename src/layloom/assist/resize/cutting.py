"""Finding rows and columns, by cutting along the white space between blocks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from layloom.assist.resize.blocks import Block, Piece, Surface, Text
from layloom.assist.resize.change import Change
from layloom.assist.resize.grouping import as_piece
from layloom.assist.resize.parts import X, Y, along, bounds_of, end
from layloom.assist.resize.stacks import Frame, Ridden, Stack, gaps_between
from layloom.document import Rect

Band = list[Block]
_EDGE = 0.01  # Of the canvas's shorter side.
_LIKE_GAP = 0.6  # A gap down to this share of the widest is cut with it. Narrower ones are within groups.
_NESTED = 0.45  # Of the smaller half.
_MAX_DEPTH = 24


@dataclass(frozen=True)
class Cutter:
    change: Change

    def __call__(self, blocks: Sequence[Block], frame: Rect) -> Block:
        """The blocks that lie in a frame, as one."""
        return self._tiles(blocks, frame, Y) or self._tiles(blocks, frame, X) or self._cut(blocks, 0)

    def _tiles(self, blocks: Sequence[Block], frame: Rect, axis: int) -> Block | None:
        """Photos and panels that run from edge to edge share out the frame, and the rest get the bands between."""
        near = _EDGE * self.change.side
        bands = self._bands(blocks, axis)
        is_tile = [self._is_tile(band, frame, axis) for band in bands]
        if not any(is_tile) or (len(bands) == 1 and _extent(bands[0])[axis + 2] > frame[axis + 2] - 2 * near):
            return None
        tiles: list[Block] = []
        at, between = frame[axis], Band()

        def fill_to(stop: float) -> None:
            rest = along(axis, at, stop - at, frame)
            if between:
                tiles.append(Frame(rest, self(list(between), rest), is_tile=True))
            elif stop - at > near:
                tiles.append(Surface(None, rest))
            between.clear()

        for band, fills in zip(bands, is_tile, strict=True):
            if not fills:
                between.extend(band)
                continue
            start, stop = max(_extent(band)[axis], frame[axis]), min(end(_extent(band), axis), end(frame, axis))
            fill_to(start)
            tiles.append(self._tile(band, along(axis, start, stop - start, frame)))
            at = stop
        fill_to(end(frame, axis))
        return Stack(axis, tiles, frame, [0] * (len(tiles) - 1), tiled=True) if len(tiles) > 1 else None

    def _is_tile(self, band: Band, frame: Rect, axis: int) -> bool:
        bounds, cross, near = _extent(band), 1 - axis, _EDGE * self.change.side
        if len(band) == 1 and isinstance(band[0], Piece) and not band[0].has_words:  # A figure that bleeds.
            bleeds = [any(part.bleeds[side] for part in band[0].parts()) for side in range(4)]
            return (bleeds[axis] or bleeds[axis + 2]) and bounds.area > frame.area / 10
        spans = bounds[cross] < frame[cross] + near and end(bounds, cross) > end(frame, cross) - near
        covers = sum(block.bounds.area for block in band if block.is_surface) >= 0.85 * bounds.area
        return spans and covers and all(block.is_surface for block in band)

    def _tile(self, band: Band, cell: Rect) -> Block:
        if len(band) > 1 or isinstance(band[0], Piece):
            return Frame(cell, self(band, cell), is_tile=True)
        return replace(band[0], is_tile=True) if isinstance(band[0], Frame) else band[0]

    def _cut(self, blocks: Sequence[Block], depth: int) -> Block:
        if len(blocks) == 1:
            return blocks[0]
        columns, rows = self._bands(blocks, X), self._bands(blocks, Y)
        if len(columns) == len(rows) == 1 and (nested := self._nested(blocks, depth)):
            return nested
        if len(columns) == len(rows) == 1 or depth > _MAX_DEPTH or self._is_drawing(blocks, columns, rows):
            return as_piece(blocks)
        axis = _first_cut(columns, rows)
        bands = rows if axis == Y else columns
        if axis == X and _is_one_line(bands):
            return as_piece(blocks)
        if axis == Y and len(columns) > 1 and _are_alike(rows):
            bands = [[_in_column(block, columns) for block in band] for band in rows]
        elif not _are_alike(bands):
            bands = _grouped(bands, axis)
        inner = [self._cut(band, depth + 1) for band in bands]
        return Stack(axis, inner, _extent(inner), gaps_between(inner, axis))

    def _nested(self, blocks: Sequence[Block], depth: int) -> Block | None:
        """Two halves that reach into each other's bounds without touching. They are parted."""
        options = []
        for axis in (X, Y) if depth < _MAX_DEPTH else ():
            ordered = sorted(blocks, key=lambda block: block.core[axis] + block.core[axis + 2] / 2)
            for at in range(1, len(ordered)):
                first, second = (bounds_of(map(_painted, half)) for half in (ordered[:at], ordered[at:]))
                shared = (end(first, axis) - second[axis]) / max(min(first[axis + 2], second[axis + 2]), 1e-9)
                options.append((shared, axis, at, ordered))
        shared, axis, at, ordered = min(options, key=lambda option: option[0], default=(1, X, 0, []))
        if shared > _NESTED or not any(block.has_words for block in blocks):
            return None
        halves = [self._cut(half, depth + 1) for half in (ordered[:at], ordered[at:])]
        return Stack(axis, halves, _extent(halves), [2 * _EDGE * self.change.side])

    def _bands(self, blocks: Sequence[Block], axis: int) -> list[Band]:
        """Runs along the axis with nothing painted between them. A slight overlap does not join two."""
        bands: list[Band] = []
        reach = 0.0
        for block in sorted(blocks, key=lambda block: _painted(block)[axis]):
            core = _painted(block)
            if not bands or core[axis] >= reach - min(_EDGE * self.change.side, 0.15 * core[axis + 2]):
                bands.append([])
                reach = core[axis]
            bands[-1].append(block)
            reach = max(reach, end(core, axis))
        return bands

    def _is_drawing(self, blocks: Sequence[Block], columns: list[Band], rows: list[Band]) -> bool:
        """Wordless pieces that nearly touch, or a crowd of them."""
        if any(block.has_words for block in blocks) or not any(isinstance(block, Piece) for block in blocks):
            return False
        return len(blocks) > 12 or max([*_gaps(columns, X), *_gaps(rows, Y)]) < 1.5 * _EDGE * self.change.side


def _painted(block: Block) -> Rect:
    return block.block.core if isinstance(block, Ridden) else block.core


def _extent(blocks: Sequence[Block]) -> Rect:
    return bounds_of(block.bounds for block in blocks)


def _gaps(bands: Sequence[Band], axis: int) -> list[float]:
    cores = [bounds_of(map(_painted, band)) for band in bands]
    return [max(b[axis] - end(a, axis), 0) for a, b in pairwise(cores)]


def _first_cut(columns: list[Band], rows: list[Band]) -> int:
    """Where both cuts are possible, the one that gives a set of like things, or else the one with more white space."""
    if len(columns) == 1 or len(rows) == 1:
        return Y if len(columns) == 1 else X
    if _are_alike(rows) or _are_alike(columns):
        return Y if _are_alike(rows) and not (_are_alike(columns) and len(set(_make(columns[0]))) > 1) else X
    is_table = len(rows) > 2 and all(len(row) == len(columns) for row in rows)
    return Y if is_table or max(_gaps(rows, Y)) >= max(_gaps(columns, X)) else X


def _make(band: Band) -> list[tuple[str, str]]:
    return sorted(
        (type(block).__name__, f"{block.words.size:.2g}" if isinstance(block, Text) else "") for block in band
    )


def _are_alike(bands: Sequence[Band]) -> bool:
    return len(bands[0]) > 1 and all(_make(band) == _make(bands[0]) for band in bands[1:])


def _grouped(bands: list[Band], axis: int) -> list[Band]:
    gaps, groups = _gaps(bands, axis), [list(bands[0])]
    for gap, band in zip(gaps, bands[1:], strict=True):
        if gap >= _LIKE_GAP * max(gaps):
            groups.append([])
        groups[-1] += band
    return groups


def _is_one_line(bands: Sequence[Band]) -> bool:
    """A sentence that was set in fragments. Wrapping each alone would scramble it."""
    texts = [block for band in bands for block in band if isinstance(block, Text) and not block.is_surface]
    if len(texts) < 2 or len(texts) != sum(map(len, bands)) or any(text.words.lines > 1 for text in texts):
        return False
    return max(_gaps(bands, X)) < min(text.words.size for text in texts)


def _in_column(block: Block, columns: Sequence[Band]) -> Block:
    """A table's cell is as wide as its column, so that every row is shared out alike."""
    if not isinstance(block, Text) or block.is_surface:
        return block
    column = _extent(next(band for band in columns if block in band))
    return Text(block.part, block.words, along(X, column.x, column.width, block.bounds))
