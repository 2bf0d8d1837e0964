"""Measures of a layout, alone or against the design that it came from. `docs/evaluation.md` defines them."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from layloom.document import Page
from layloom.document.geometry import Floats, area, intersection, iou

ALIGNED_WITHIN = 0.002


def matched_iou(result: Page, source: Page) -> float:
    """Match boxes of the same type one to one, and average over the source's elements. The unmatched score 0."""
    return best_matches(result, source)[1] / len(source.elements)


def best_matches(page: Page, other: Page) -> tuple[list[int], float]:
    """The elements of `other` that those of `page` are matched to, type for type, and the total IoU."""
    alike = same_type(page, other)
    scores = iou(page.edges()[:, None], other.edges()[None]) * alike
    rows, columns = linear_sum_assignment(scores + 1e-12 * alike, maximize=True)
    return columns[alike[rows, columns]].tolist(), float(scores[rows, columns].sum())


def same_type(page: Page, other: Page) -> np.ndarray:
    """[page's elements, other's elements]"""
    return np.equal.outer(*(np.array([e.kind for e in each.elements], dtype=str) for each in (page, other)))


def aligned(page: Page) -> float:
    """The share of elements that have an edge or a centre line in common with another."""
    return float((_nearest_lines(page.edges()) <= ALIGNED_WITHIN).mean())


def alignment(page: Page, padded_to: int = 0) -> float:
    """The literature's Alignment (LayoutGAN++), times 100. Its code lets a batch's padding count as a box at 0, 0."""
    count = len(page.elements)
    edges = np.vstack([page.edges(), np.zeros((int(count < padded_to), 4))])
    gaps = _nearest_lines(edges)[:count]
    return float(-100 * np.log1p(-np.where(gaps < 1, gaps, 0)).mean())


def overlap(page: Page) -> float:
    """For each box, the area that it shares with every other as a multiple of its own; averaged."""
    edges = page.edges()
    shared = intersection(edges[:, None], edges[None])
    np.fill_diagonal(shared, 0)
    return float((shared.sum(1) / np.maximum(area(edges), 1e-12)).mean())


def log_areas(page: Page) -> list[float]:
    """Size is the exponential of the mean of these, over all the boxes of a set."""
    return [float(value) for value in np.log(np.maximum(area(page.edges()), 1e-6))]


def _nearest_lines(edges: Floats) -> np.ndarray:
    """For each box, the least distance between one of its six lines and the same line of another."""
    lines = np.hstack([edges, (edges[:, :2] + edges[:, 2:]) / 2])
    distance = np.abs(lines[:, None] - lines[None]).min(-1)
    np.fill_diagonal(distance, np.inf)
    nearest: np.ndarray = distance.min(1)
    return nearest
