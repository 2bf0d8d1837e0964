"""How rough and how orderly a layout is, judged from the layout alone."""

from typing import NamedTuple

import numpy as np

from layloom.constraints.meaning import Bools
from layloom.document.geometry import Floats

_EXACT = 2e-4
_LEVELS = np.array([0.002, 0.003, 0.005, 0.007, 0.01, 0.013, 0.017])
_SHARES = np.array([0.1, 0.2, 0.35, 0.5, 0.7])[:, None, None]
_WINDOW = 0.08  # Pairs further apart than this say nothing.
_UNRELATED = 0.1  # The scale on which unrelated numbers thin out within the window.
_MOST_BOXES = 150
_GAP_SPREAD = 0.012  # How much the gaps down a real column differ, as a share of the canvas.


class Noise(NamedTuple):
    level: float  # The standard deviation of positions and sizes, as a share of the canvas.
    evidence: float  # The log odds that the layout is rough rather than deliberate.


def estimate_noise(layout: Floats) -> Noise:
    """Designers repeat positions, sizes and centres exactly, so the differences between them pile up at zero.

    Noise spreads that pile into a bell, whose width is fitted here along with the share of pairs that belong to it.
    """
    layout = layout[-_MOST_BOXES:]
    parts = np.hstack([layout[:, :2], layout[:, 2:] - layout[:, :2], (layout[:, :2] + layout[:, 2:]) / 2])
    a, b = np.triu_indices(len(parts), 1)
    clipped = (parts == 0) | (parts == 1)  # Rough boxes that were clipped to the canvas agree exactly too.
    differences = np.abs(parts[a] - parts[b])[~(clipped[a] & clipped[b])]
    differences = differences[differences < _WINDOW]
    widths = np.append(_EXACT, _LEVELS)[:, None]
    related = np.exp(-((differences / widths) ** 2) / 4) / (widths * np.sqrt(np.pi))
    unrelated = np.exp(-differences / _UNRELATED) / (_UNRELATED * (1 - np.exp(-_WINDOW / _UNRELATED)))
    fits = np.log(1 - _SHARES + _SHARES * related / unrelated).sum(axis=-1).max(axis=0)
    exact, rough = fits[0], fits[1:]
    weights = np.exp(rough - rough.max())
    return Noise(float(weights @ _LEVELS / weights.sum()), float(rough.max() - exact))


def steady_gaps(layout: Floats, free: Bools, noise: float) -> Floats:
    """Blocks that flow down a column keep much the same gap, so part of each gap's difference from the rest is noise.

    Returns the best estimate of the layout given that. `free` [boxes, 4] says which positions and sizes may change.
    """
    left, top, right, bottom = layout[:-1].T
    shared = np.minimum(right[:, None], right) - np.maximum(left[:, None], left)
    below = (shared > 0.5 * np.minimum((right - left)[:, None], right - left)) & (
        (top + bottom)[:, None] < top + bottom
    )
    gaps = np.where(below, top - bottom[:, None], np.inf)
    gaps[gaps < -4 * noise] = np.inf
    upper = np.flatnonzero(gaps.min(axis=1) < 6 * noise)
    if len(upper) < 3:
        return layout
    lower, pairs = gaps[upper].argmin(axis=1), np.arange(len(upper))
    misses = gaps[upper, lower] - np.median(gaps[upper, lower])
    effect = np.zeros((len(upper), len(layout), 2))  # On each gap, of each box's y and height.
    effect[pairs, upper], effect[pairs, lower, 0] = -1, 1
    flat = (effect * free[:, 1::2]).reshape(len(upper), -1)
    error = flat.T @ np.linalg.solve(flat @ flat.T + (_GAP_SPREAD / noise) ** 2 * np.eye(len(upper)), misses)
    steady = layout.copy()
    steady[:, 1::2] -= error.reshape(-1, 2).cumsum(axis=1)
    return steady


def disorder(layout: Floats) -> int:
    """How many different edges, centres, sizes and steps it has. Making two of them equal takes one off."""
    count = 0
    for start, end in (layout[:, 0::2].T, layout[:, 1::2].T):
        starts = _distinct(start)
        measures = np.append(start, end), (start + end) / 2, end - start, np.diff(starts)
        count += len(starts) + sum(len(_distinct(values)) for values in measures)
    return count


def _distinct(values: Floats) -> Floats:
    values = np.sort(values)
    return np.extract(np.diff(values, prepend=-np.inf) > _EXACT, values)
