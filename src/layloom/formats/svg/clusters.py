"""Loose shapes, gathered by where they lie: letters into paragraphs, and touching parts into pictures."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from layloom.document.geometry import Floats, area, intersection
from layloom.formats.svg.matrix import share_in
from layloom.formats.svg.things import Thing, is_traced

Links = NDArray[np.bool_]  # [things, partners]
Partners = NDArray[np.intp]  # Places in the list: [things, partners], or [partners] for all alike.

MAX_LOOSE = 2500  # Beyond this many pieces, comparing each with each would be slow.
_ENOUGH = 40  # Objects that a page's loose shapes should come to.
_GRID = 10


class _Layout:
    """How each of a list of things lies against its partners, which are by default all of them."""

    def __init__(self, things: Sequence[Thing], partners: Partners | None = None) -> None:
        self._partners = slice(None) if partners is None else partners
        left, top, right, bottom = _edges(things).astype(np.float32).T
        self.width, self.height = right - left, bottom - top
        self.across = self.paired(np.maximum, left) - self.paired(np.minimum, right)  # Negative where they overlap.
        self.down = self.paired(np.maximum, top) - self.paired(np.minimum, bottom)

    def paired(self, combine: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        """[things] -> [things, partners]"""
        return combine(values[:, None], values[self._partners])

    def alike(self, values: Sequence[Hashable]) -> Links:
        numbers = {value: number for number, value in enumerate(values)}
        return self.paired(np.equal, np.array([numbers[value] for value in values]))

    @property
    def gap(self) -> NDArray[np.float32]:
        return np.maximum(self.across, self.down)


def cluster(pieces: list[Thing], others: list[Thing], room: int) -> list[Thing]:
    """The pieces as things, no more than `room` if that can be. `others` are the page's texts and marked things."""
    if not pieces:
        return []
    texts = [other for other in others if other.block]
    pieces = _stacked(pieces)
    surfaces = _surfaces(pieces, texts)
    apart = set(surfaces) | {piece for piece in pieces if piece.is_settled or _is_split(piece)}
    loose = [piece for piece in pieces if piece not in apart]
    grounds = sorted(surfaces + _surfaces(others, texts), key=lambda t: t.order)
    # Only things on the same card may join, or one would be painted both under and over it.
    by_ground: defaultdict[int, list[Thing]] = defaultdict(list)
    for piece, ground in zip(loose, _grounds(loose, grounds), strict=True):
        by_ground[ground].append(piece)
    unit = math.sqrt(pieces[0].canvas.area)
    groups = [_pictures(_lettering(group), unit) for group in by_ground.values()]
    enough = max(min(room - len(apart), _ENOUGH), 1)
    for piece in apart:
        piece.is_lettering = is_lettering(piece)
    for reach in (0.012, 0.02, 0.035, 0.05):
        if reach < 0.02 or sum(map(len, groups)) > enough:
            groups = [_neighbours(group, reach * unit) for group in groups]
    return _layered([*(piece for piece in pieces if piece in apart), *(thing for group in groups for thing in group)])


def crowd(things: list[Thing], most: int) -> list[Thing]:
    """At most so many things, by joining ever further neighbours of whatever kind."""
    if len(things) <= most:
        return things
    reach = 0.002 * math.sqrt(things[0].canvas.area)
    large = sorted((t for t in things if t.box.area > 0.1 * t.canvas.area), key=lambda t: -t.box.area)[: most // 5]
    rest = [thing for thing in things if thing not in large]
    gap = _Layout(rest).gap
    while len(joined := _components(rest, gap <= reach)) + len(large) > most:
        reach *= 1.3
    return large + joined


def binned(pieces: list[Thing]) -> list[Thing]:
    """Too many pieces to compare, as a grid of patches. The few largest stay apart."""
    canvas = pieces[0].canvas
    largest = set(sorted(pieces, key=lambda piece: -piece.box.area)[:20])
    largest |= set([piece for piece in pieces if piece.leaves[0].has_words][:100])

    def cell(piece: Thing) -> Hashable:
        x, y = (piece.box.center_x / canvas.width, piece.box.center_y / canvas.height)
        return piece if piece in largest else tuple(min(max(int(share * _GRID), 0), _GRID - 1) for share in (x, y))

    return _joined_by(pieces, map(cell, pieces))


def is_lettering(thing: Thing) -> bool:
    return bool(_ink(thing)) and _is_wordy(thing)


def _stacked(pieces: list[Thing]) -> list[Thing]:
    """A fill, its border and its shadow are painted one after another, or the border after all that it holds."""
    kept: list[Thing] = []
    boxes: list[int] = []
    for piece in pieces:
        is_border = piece.form == "box" and all(leaf.style["fill"] == "none" for leaf in piece.leaves)
        for index in boxes[:-30:-1] if is_border else range(len(kept))[-1:]:
            under = kept[index]
            if _coincide(piece, under) and (whole := Thing.joined([under, piece])).face:
                kept[index] = whole
                break
        else:
            boxes += [len(kept)] * (piece.form == "box")
            kept.append(piece)
    return kept


def _layered(things: list[Thing]) -> list[Thing]:
    """Large artwork in one place is the layers of one picture."""
    large = [t for t in things if t.fit == "whole" and not t.is_lettering and t.box.area > 0.3 * t.canvas.area][:50]
    links = np.array([[_coincide(first, second) for second in large] for first in large], bool)
    return [thing for thing in things if thing not in large] + (_components(large, links) if large else [])


def _coincide(first: Thing, second: Thing) -> bool:
    same_place = min(share_in(first.box, second.box), share_in(second.box, first.box)) > 0.93
    return same_place and not (first.is_settled or second.is_settled or _is_split(first))


def _is_split(piece: Thing) -> bool:
    parent = piece.parts[0].parent
    return parent is not None and "split" in parent.hints


def _surfaces(pieces: list[Thing], texts: list[Thing]) -> list[Thing]:
    words = _edges(texts)
    later = np.less.outer([piece.order for piece in pieces], [text.order for text in texts])
    under_words = (later & (intersection(_edges(pieces)[:, None], words) > 0.8 * area(words))).any(1)
    return [piece for piece, flag in zip(pieces, under_words.tolist(), strict=True) if _is_surface(piece, flag)]


def _is_surface(piece: Thing, under_words: bool) -> bool:
    """Whether things lie on it, as on a card or a photo, more than they are part of it."""
    box, canvas = piece.box, piece.canvas
    if piece.block:
        return False
    is_long = (
        max(box[2:]) > 0.35 * math.sqrt(canvas.area)
        or box.width > 0.6 * canvas.width
        or box.height > 0.6 * canvas.height
    )
    if (is_long or box.area > 0.015 * canvas.area) and (piece.form in ("box", "line") or piece.is_picture):
        return True
    if is_long and (piece.is_backdrop or piece.is_band or share_in(canvas, box) > 0.8):
        return not is_traced(piece.leaves[0])
    return under_words and (piece.face is not None or (box.area > 0.03 * canvas.area and _is_solid(piece)))


def _is_solid(piece: Thing) -> bool:
    return any(
        leaf.box.area > 0.8 * piece.box.area and leaf.outline and leaf.outline.fullness > 0.7 for leaf in piece.leaves
    )


def _grounds(pieces: list[Thing], surfaces: list[Thing]) -> list[int]:
    """For each piece, the last surface under it."""
    if not pieces or not surfaces:
        return [0] * len(pieces)
    edges, below = _edges(pieces), _edges(surfaces)
    earlier = np.greater.outer([piece.order for piece in pieces], [surface.order for surface in surfaces])
    lies_on = earlier & (intersection(edges[:, None], below) > 0.5 * area(edges)[:, None])
    lies_on &= [min(surface.box[2:]) > 0.03 * math.sqrt(surface.canvas.area) for surface in surfaces]  # Not a rule.
    return (lies_on * np.arange(1, len(surfaces) + 1)).max(1).tolist()


def _lettering(pieces: list[Thing]) -> list[Thing]:
    """Join letters into words, words into lines and lines into paragraphs. Other pieces are left as they are."""
    ink, is_wordy = cache(_ink), cache(_is_wordy)  # Most things pass through each step as they are.
    letters = list(filter(ink, pieces))
    if not letters:
        return pieces
    following = np.minimum(np.arange(len(letters))[:, None] + (1, 2), len(letters) - 1)  # Letters are painted in turn.
    at = _Layout(letters, following)
    taller, shorter = at.paired(np.maximum, at.height), at.paired(np.minimum, at.height)
    in_line = (at.down < -0.3 * shorter) & (at.across < 0.45 * taller) & (at.across > -0.35 * taller)
    words = _components(letters, in_line & at.alike(list(map(ink, letters))), following)
    is_word = np.array(list(map(is_wordy, words)))
    at = _Layout(words, true_words := np.flatnonzero(is_word))
    taller, shorter = at.paired(np.maximum, at.height), at.paired(np.minimum, at.height)
    in_line = (at.down < -0.6 * shorter) & (at.across < 0.9 * taller) & (at.across > -0.35 * taller)
    alike = (is_word[:, None] & (shorter > 0.5 * taller)) | (at.alike(list(map(ink, words))) & (shorter > 0.1 * taller))
    lines = _components(words, in_line & alike, true_words)
    is_line = np.array(list(map(is_wordy, lines)))
    at = _Layout(lines, true_lines := np.flatnonzero(is_line))
    taller, shorter = at.paired(np.maximum, at.height), at.paired(np.minimum, at.height)
    stacked = (at.across < 0) & (at.down < 0.95 * shorter) & (shorter > 0.55 * taller) & is_line[:, None]
    blocks = _components(lines, stacked & at.alike(list(map(ink, lines))), true_lines)
    wordy = {line.order for line, flag in zip(lines, is_line, strict=True) if flag}
    for block in blocks:
        block.is_lettering = block.order in wordy
    return sorted([*blocks, *(piece for piece in pieces if not ink(piece))], key=lambda thing: thing.order)


def _pictures(things: list[Thing], unit: float) -> list[Thing]:
    """Join what touches. Lettering joins only a small picture that it lies in, as on a badge."""
    at, is_text = _Layout(things), np.array([thing.is_lettering for thing in things])
    areas = at.width * at.height
    shared = np.maximum(-at.across, 0) * np.maximum(-at.down, 0)
    within = (shared > 0.6 * np.minimum.outer(areas, areas)) & (np.maximum.outer(areas, areas) < 0.12 * unit**2)
    within |= shared > 0.7 * np.maximum.outer(areas, areas)  # Its outline or its shadow.
    things = _components(things, np.where(is_text[:, None] | is_text, within, at.gap < 0.002 * unit))
    # What is left of dots, sparks and accents goes to its nearest neighbour.
    at = _Layout(things)
    gap = at.gap + np.diag(np.full(len(things), np.inf, np.float32))
    side = np.maximum(at.width, at.height)
    near = (
        (gap == gap.min(1, keepdims=True)) & (gap < 0.02 * unit) & (side[:, None] < np.maximum(0.3 * side, 0.02 * unit))
    )
    return _components(things, near)


def _neighbours(things: list[Thing], reach: float) -> list[Thing]:
    is_art = ~np.array([thing.is_lettering for thing in things])
    return _components(things, (_Layout(things).gap < reach) & is_art[:, None] & is_art)


def _ink(piece: Thing) -> str | None:
    """The one colour that all of it is filled in, as letters are."""
    paints = {leaf.style["fill"] if leaf.kind == "shape" and not leaf.stroke else None for leaf in piece.leaves}
    return paints.pop() if len(paints) == 1 else None


def _is_wordy(thing: Thing) -> bool:
    """Whether its contours stand side by side on one line or several, like letters."""
    outlines = [(leaf.outline, leaf.matrix) for leaf in thing.leaves if leaf.outline]
    if sum(len(outline.starts) for outline, _ in outlines) < 3:
        return False
    spans = [(matrix.at(outline.curves[:, 0]), outline.starts) for outline, matrix in outlines]
    left, right, top, bottom = (
        np.concatenate([reduce.reduceat(getattr(points, axis), starts) for points, starts in spans])
        for axis in ("real", "imag")
        for reduce in (np.minimum, np.maximum)
    )
    tall = float(np.quantile(bottom - top, 0.75))
    if (right - left).max() > min(2.5 * tall, 0.6 * thing.box.width) or (bottom - top).max() > 2.2 * tall:
        return False
    feet = np.sort(bottom[bottom - top > 0.55 * tall])
    on_baseline = np.diff(feet) < 0.04 * tall
    return len(feet) >= 3 and thing.box.width > 1.8 * tall and float(on_baseline.mean()) >= 0.45


def _edges(things: Sequence[Thing]) -> Floats:
    return np.array([thing.box.edges for thing in things], float).reshape(-1, 4)


def _components(things: list[Thing], links: Links, partners: Partners | None = None) -> list[Thing]:
    """One thing for each set that the links connect."""
    rows, columns = np.nonzero(links)
    linked = columns if partners is None else np.broadcast_to(partners, links.shape)[rows, columns]
    first, second = np.concatenate([rows, linked]), np.concatenate([linked, rows])
    roots = np.arange(len(things))
    while (roots[first] != roots[second]).any():
        np.minimum.at(roots, roots[first], roots[second])
        while (roots != roots[roots]).any():
            roots = roots[roots]
    return _joined_by(things, roots.tolist())


def _joined_by(things: list[Thing], keys: Iterable[Hashable]) -> list[Thing]:
    sets: defaultdict[Hashable, list[Thing]] = defaultdict(list)
    for thing, key in zip(things, keys, strict=True):
        sets[key].append(thing)
    joined = [Thing.joined(members) for members in sets.values()]
    for whole, members in zip(joined, sets.values(), strict=True):
        whole.is_lettering = max(members, key=lambda member: member.box.area).is_lettering
    return joined
