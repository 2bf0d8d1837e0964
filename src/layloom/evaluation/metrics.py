"""Measures of a layout, alone or against the design that it came from. `docs/figures.md` defines them."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from layloom.document import Page
from layloom.document.geometry import area, intersection, iou

ALIGNED_WITHIN = 0.002


def matched_iou(result: Page, source: Page) -> float:
    """Match boxes of the same type one to one, and average over the source's elements. The unmatched score 0."""
    same_type = np.equal.outer([e.kind for e in result.elements], [e.kind for e in source.elements])
    scores = iou(result.edges()[:, None], source.edges()[None]) * same_type
    return float(scores[linear_sum_assignment(scores, maximize=True)].sum() / len(source.elements))


def aligned(page: Page) -> float:
    """The share of elements that have an edge or a centre line in common with another."""
    return float((_nearest_lines(page) <= ALIGNED_WITHIN).mean())


def alignment(page: Page) -> float:
    """The literature's Alignment (LayoutGAN++), times 100, with no padding boxes."""
    if len(page.elements) < 2:
        return 0.0
    return float(-100 * np.log1p(-np.minimum(_nearest_lines(page), 1 - 1e-6)).mean())


def overlap(page: Page) -> float:
    """For each box, the area that it shares with every other as a multiple of its own; averaged."""
    edges = page.edges()
    shared = intersection(edges[:, None], edges[None])
    np.fill_diagonal(shared, 0)
    return float((shared.sum(1) / np.maximum(area(edges), 1e-12)).mean())


def log_areas(page: Page) -> list[float]:
    """Size is the exponential of the mean of these, over all the boxes of a set."""
    return [float(value) for value in np.log(np.maximum(area(page.edges()), 1e-6))]


def _nearest_lines(page: Page) -> np.ndarray:
    """For each element, the least distance between one of its six lines and the same line of another."""
    edges = page.edges()
    lines = np.hstack([edges, (edges[:, :2] + edges[:, 2:]) / 2])
    distance = np.abs(lines[:, None] - lines[None]).min(-1)
    np.fill_diagonal(distance, np.inf)
    nearest: np.ndarray = distance.min(1)
    return nearest
