"""Measures between two sets of layouts, in which no result is tied to its own source."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from layloom.document import Page
from layloom.document.geometry import Floats, iou


def max_iou(results: Sequence[Page], real: Sequence[Page], scrambled: bool = False) -> list[tuple[int, float]]:
    """Pair off layouts that have the same types, for the most IoU. Gives each pair's number of elements and its IoU.

    `scrambled` repeats a bug of the published code, which fills each group's scores by column and reads them by row.
    """
    ours, theirs = _by_types(results), _by_types(real)
    pairs = []
    for kinds in sorted(ours.keys() & theirs.keys()):
        alike, others = np.equal.outer(kinds, kinds), np.array(theirs[kinds])
        scores = np.array([_ious(edges, others, alike) for edges in ours[kinds]])
        if scrambled:
            scores = scores.T.reshape(scores.shape)
        pairs += [(len(kinds), score) for score in scores[linear_sum_assignment(scores, maximize=True)].tolist()]
    return pairs


def _by_types(pages: Sequence[Page]) -> dict[tuple[str, ...], list[Floats]]:
    """The edges of each page, sorted by type, under its sorted types."""
    groups = defaultdict(list)
    for page in pages:
        kinds = [element.kind for element in page.elements]
        groups[tuple(sorted(kinds))].append(page.edges()[np.argsort(kinds)])
    return groups


def _ious(edges: Floats, others: Floats, alike: np.ndarray) -> Floats:
    """[elements, 4] against [layouts, elements, 4] -> [layouts]"""
    scores = iou(edges[:, None], others[:, None]) * alike
    columns = np.array([linear_sum_assignment(table, maximize=True)[1] for table in scores])
    return np.take_along_axis(scores, columns[..., None], 2).mean((1, 2))


def frechet(a: Floats, b: Floats) -> float:
    """The Fréchet distance between Gaussians fitted to two sets of features [count, width]."""
    # With each covariance as RᵀR, the trace of the root of their product is the nuclear norm of R₁R₂ᵀ. That stays exact
    # with fewer layouts than features, where a matrix square root does not.
    first, second = (np.asarray(np.linalg.qr((x - x.mean(0)) / np.sqrt(len(x) - 1), mode="r")) for x in (a, b))
    spread = np.square(first).sum() + np.square(second).sum() - 2 * np.linalg.norm(first @ second.T, "nuc")
    return max(float(np.square(a.mean(0) - b.mean(0)).sum() + spread), 0.0)
