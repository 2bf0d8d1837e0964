"""Near equalities in a rough layout, and how likely each is to be meant before its own error is weighed."""

from typing import NamedTuple

import numpy as np

from layloom.constraints.meaning import Ints
from layloom.constraints.rows import Rows, at_most, join
from layloom.document.geometry import Floats
from layloom.document.kinds import Domain

_WINDOW = 3.0  # Standard deviations, beyond which nothing is a hypothesis.

# What two boxes can have equal along one axis, as weights on the start and end of one and of the other:
# their starts, ends, centres or sizes, or the end of either and the start of the other.
_MEASURES = np.array(
    [[1, 0, -1, 0], [0, 1, 0, -1], [0.5, 0.5, -0.5, -0.5], [-1, 1, 1, -1], [0, 1, -1, 0], [1, 0, 0, -1]]
)
_SPREAD = np.sqrt([2, 4, 2.5, 2, 3, 3])  # Of each measure, for a noise of 1.
_START, _SIZE = 0, 3
_COLUMN = np.array([0, 0, 1, 2, 3, 3])  # Of each measure, in the table below.

# What each clue adds to the log odds of a shared edge, a shared centre, an equal size and boxes that abut.
# This is a logistic regression on real layouts with noise added; `benchmarks/tidy.py --fit` prints it.
ODDS = {
    "always": (-3.8, -3.7, -5.2, -5.4),
    "one is the canvas": (0.0, -0.3, 0.9, -1.3),
    "one is the canvas, downwards": (0.0, -0.2, -1.2, -1.2),
    "same type": (1.0, 0.1, 1.2, 0.2),
    "same span": (1.7, 1.8, 2.2, -1.3),
    "same span crosswise": (0.2, 0.0, 0.7, 1.1),
    "same size crosswise": (0.5, 0.1, 0.9, 0.8),
    "twins": (0.7, 0.9, -0.1, -0.1),
    "one holds the other": (-0.6, -0.1, -0.4, 0.1),
    "distance crosswise": (-0.6, -0.4, -0.5, -0.9),
    "others agree": (0.6, 0.6, 0.4, 0.2),
    "log length": (0.5, 0.2, 0.4, -0.1),
    "unlike lengths": (0.3, 0.0, 1.2, 0.0),
    "a poster or slide": (-1.6, -1.1, -1.0, -1.2),
    "a document, downwards": (-1.1, -2.9, -0.9, -0.3),
}
_WEIGHTS = np.array(list(ODDS.values())).T
_EVEN_GAP_ODDS = -1.8


class Hypotheses(NamedTuple):
    """Rows that may be meant as equalities. Along the one axis, box `i` has edges `2 * i` and `2 * i + 1`."""

    pairs: Rows
    column: Ints  # [pairs]: which of the table's columns applies.
    clues: Floats  # [pairs, clues]
    gaps: Rows

    def rows(self) -> Rows:
        """All of them, with their log odds as their cost."""
        return join([self.pairs._replace(cost=(self.clues * _WEIGHTS[self.column]).sum(axis=1)), self.gaps])


def find_hypotheses(layout: Floats, types: Ints, domain: Domain, axis: int, noise: float) -> Hypotheses:
    """`layout` is [boxes, 4] with the canvas last, and `types` numbers the type of each."""
    spans, crosswise = layout[:, axis::2], layout[:, 1 - axis :: 2]
    error, order = _differences(spans) / noise, np.arange(len(layout))
    a, b, measure = np.nonzero((np.abs(error) < _WINDOW) & (order[:, None] < order)[..., None])
    alike, alike_crosswise = np.exp(-(error**2) / 4), np.exp(-((_differences(crosswise) / noise) ** 2) / 4)
    same_type = types[:, None] == types
    twins = same_type * alike[..., _SIZE] * alike_crosswise[..., _SIZE]
    holds = (layout[:, None, :2] < layout[:, :2] + 2 * noise) & (layout[:, None, 2:] > layout[:, 2:] - 3 * noise)
    distance = np.maximum(crosswise[a, 0] - crosswise[b, 1], crosswise[b, 0] - crosswise[a, 1])
    agreement = np.log(0.5 + 10 * alike.mean(axis=1))  # [boxes, measures]
    length = np.log(np.maximum(spans[:, 1] - spans[:, 0], noise))
    canvas, always = b == order[-1], np.ones(len(a))
    clues = {
        "always": always,
        "one is the canvas": canvas,
        "one is the canvas, downwards": canvas * axis,
        "same type": same_type[a, b],
        "same span": alike[a, b, _START] * alike[a, b, _SIZE],
        "same span crosswise": alike_crosswise[a, b, _START] * alike_crosswise[a, b, _SIZE],
        "same size crosswise": alike_crosswise[a, b, _SIZE],
        "twins": twins[a, b],
        "one holds the other": (holds[a, b].all(axis=1) | holds[b, a].all(axis=1)) & ~canvas,
        "distance crosswise": np.sqrt(np.maximum(distance, 0)),
        "others agree": np.minimum(agreement[a, measure], agreement[b, measure]),
        "log length": np.minimum(length[a], length[b]),
        "unlike lengths": np.abs(length[a] - length[b]),
        "a poster or slide": always * (domain in ("graphic", "slide")),
        "a document, downwards": always * (domain == "document") * axis,
    }
    pairs = at_most(zip([2 * a, 2 * a + 1, 2 * b, 2 * b + 1], _MEASURES[measure].T, strict=True))
    gaps = _even_gaps(spans, twins * alike_crosswise[..., :_SIZE].max(axis=-1), noise)
    return Hypotheses(pairs, _COLUMN[measure], np.array([clues[name] for name in ODDS]).T, gaps)


def _differences(spans: Floats) -> Floats:
    """[boxes, boxes, measures], each over its spread."""
    weights = _MEASURES.T / _SPREAD
    differences: Floats = (spans @ weights[:2])[:, None] + spans @ weights[2:]
    return differences


def _even_gaps(spans: Floats, likeness: Floats, noise: float) -> Rows:
    """For each box in a run of like ones, that the gap before it equals the gap after it."""
    centres, lengths = spans.mean(axis=1), spans[:, 1] - spans[:, 0]
    ahead = centres - centres[:, None]
    distance = np.where((likeness > 0.1) & (ahead > np.maximum(0.6 * lengths, noise)), ahead, np.inf)
    middle = np.flatnonzero(np.isfinite(distance.min(axis=0)) & np.isfinite(distance.min(axis=1)))
    before, after = distance.argmin(axis=0)[middle], distance.argmin(axis=1)[middle]
    return at_most([(2 * middle, 1), (2 * before + 1, -1), (2 * after, -1), (2 * middle + 1, 1)], 0, _EVEN_GAP_ODDS)
