"""The nearest place where a text can be read: on one surface that sets it off, under nothing, clear of other words."""

import math

import numpy as np

from layloom.assist.calm import covering
from layloom.assist.legibility import luminances
from layloom.checks import required_contrast
from layloom.checks.roles import extent, is_reading
from layloom.document import Rect
from layloom.document.color import contrast_ratios
from layloom.document.geometry import Floats
from layloom.render.scene import Layer, Scene

_CELLS = 96  # Along each side of the canvas.
_MARGIN, _AIR = 0.03, 0.012  # Of the canvas's shorter side.
_ON_BASE_COLOR = 1.5  # The contrast asked of a picture of which only the average colour is known.
_SPECKS = 0.1  # The share of a text that may lie on a photo's stray light and dark spots.
_SIDEWAYS = 2.0  # A move across loses a column, so it counts this much more than a move up or down.
_LEAP = 0.2  # Passing another text changes the order of reading, and counts as a move of this share of the canvas.
_GAMMA = 2.2


def clearing(scene: Scene, text: Layer, within: Rect, free: tuple[bool, bool], reach: float) -> Floats | None:
    """[2]: how far to move it, only along the `free` axes. None if no such place is within `reach` of the canvas."""
    page, words = scene.page, extent(text)
    size = np.array([page.width, page.height])
    taken, poor, surface = _survey(scene, text)
    air, margin = _AIR * size.min(), _MARGIN * size.min()
    spans = np.minimum(np.ceil((np.array(words[2:]) + 2 * air) / size * _CELLS).astype(int), _CELLS)
    starts = []
    for axis in (0, 1):
        cell, box = size[axis] / _CELLS, text.box.rotated(text.rotation)
        # Whole cells from where it is, so that staying in its column is one of the choices.
        first = round((words[axis] - air) / cell)
        shifts = (np.arange(_CELLS - spans[axis] + 1) - first) * cell
        low = max(within[axis] - box[axis], min(margin, (size[axis] - words[axis + 2]) / 2) - words[axis])
        high = min(within.edges[axis + 2] - box.edges[axis + 2], size[axis] - margin - words.edges[axis + 2])
        allowed = (shifts >= low - 1e-6) & (shifts <= max(high, low) + 1e-6) if free[axis] else shifts == 0
        starts.append(np.where(allowed, shifts, np.inf))
    across, down = starts
    cost = np.hypot(_SIDEWAYS * across / size[0], down[:, None] / size[1])
    others = np.array([extent(other).center_y for other in scene.layers if other is not text and other.lines])
    cost += _LEAP * ((others < words.center_y) != (others < words.center_y + down[:, None])).sum(axis=1)[:, None]
    is_even = _means(surface**2, spans) - _means(surface, spans) ** 2 < 1e-6
    cost[(_means(taken, spans) > 0) | (_means(poor, spans) > _SPECKS) | ~is_even] = np.inf
    row, column = np.unravel_index(cost.argmin(), cost.shape)
    return np.array([across[column], down[row]]) if cost[row, column] < reach else None


def _survey(scene: Scene, text: Layer) -> tuple[Floats, Floats, Floats]:
    """[cells, cells] each: where the text may not be, where it would not stand out, and which layer shows."""
    page = scene.page
    taken, surface, rough = np.zeros((3, _CELLS, _CELLS))
    light = np.full((_CELLS, _CELLS), scene.canvas.luminance ** (1 / _GAMMA))
    for layer in scene.layers:
        if layer is text:
            continue
        alpha = layer.opacity * layer.fill.alpha if layer.fill else 0
        if is_reading(layer):
            taken[_cells(scene, extent(layer))] = 1
        if not layer.fill or not alpha:
            continue
        cells, is_box = _cells(scene, layer.box.rotated(layer.rotation)), not layer.rotation % 90
        is_art = layer.element.keep_aspect and layer.box.width < 0.9 * page.width
        if layer.index > text.index or is_art or layer.element.is_text or not is_box:
            is_wash = alpha < 0.5 or layer.box.area > 0.9 * page.canvas.area
            taken[cells] = np.maximum(taken[cells], not is_wash)
            if layer.index > text.index or not is_wash:
                continue
        pixels = scene.swatch(layer)
        shade = covering(luminances(pixels), page, layer.element, _CELLS)[cells] if pixels else layer.fill.luminance
        light[cells] += alpha * (np.nan_to_num(shade ** (1 / _GAMMA) - light[cells]))
        if alpha >= 0.5:
            surface[cells], rough[cells] = layer.index + 1, layer.picture and not pixels
    if not text.element.color:
        return taken, np.zeros_like(taken), surface
    ratios = contrast_ratios([scene.letter_color(text).luminance], light.ravel() ** _GAMMA).reshape(light.shape)
    # Where no surface is good enough, the best that there is must do.
    needed = min(required_contrast(page, text.element, scene.fonts), 0.98 * float(ratios[taken == 0].max(initial=1)))
    return taken, (ratios < np.where(rough, _ON_BASE_COLOR, needed)).astype(float), surface


def _cells(scene: Scene, box: Rect) -> tuple[slice, slice]:
    """All that it touches."""

    def span(start: float, end: float, length: float) -> slice:
        return slice(max(math.floor(start / length * _CELLS), 0), max(math.ceil(end / length * _CELLS), 0))

    return span(box.y, box.bottom, scene.page.height), span(box.x, box.right, scene.page.width)


def _means(grid: Floats, spans: np.ndarray) -> Floats:
    """Over each window of `spans` cells, across and down."""
    sums, (wide, tall) = np.pad(grid.cumsum(0).cumsum(1), (1, 0)), spans
    total = sums[tall:, wide:] - sums[:-tall, wide:] - sums[tall:, :-wide] + sums[:-tall, :-wide]
    return np.asarray(total / (wide * tall))
