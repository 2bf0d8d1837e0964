"""How rough and how orderly a layout is, judged from the layout alone."""

from typing import NamedTuple

import numpy as np

from layloom.document.geometry import Floats

_EXACT = 2e-4
_LEVELS = np.array([0.002, 0.003, 0.005, 0.007, 0.01, 0.013, 0.017])
_SHARES = np.array([0.1, 0.2, 0.35, 0.5, 0.7])[:, None, None]
_WINDOW = 0.08  # Pairs further apart than this say nothing.
_UNRELATED = 0.1  # The scale on which unrelated numbers thin out within the window.
_MOST_BOXES = 150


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
