"""Tidy real layouts, as they are and after Gaussian noise on x, y, width and height.

    python benchmarks/tidy.py path/to/rico --split test
    python benchmarks/tidy.py path/to/rico path/to/publaynet path/to/crello-v5 --split train --limit 1200 --fit

With --fit it prints the table of odds in `layloom.assist.clues` instead.
"""

import argparse
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from layloom.assist.clues import ODDS, find_hypotheses
from layloom.assist.guides import number_types
from layloom.assist.tidy import tidy_page
from layloom.checks import check_page
from layloom.constraints.meaning import with_canvas
from layloom.datasets import read_dataset
from layloom.document import Page
from layloom.evaluation.metrics import ALIGNED_WITHIN, aligned, overlap
from layloom.typography import font_book


def roughened(page: Page, noise: float, rng: np.random.Generator) -> Page:
    """Nothing is clipped to the canvas, and a size that noise would make negative is 0.1% of the side."""
    scale = np.array([page.width, page.height] * 2)
    boxes = (
        np.array([element.rect for element in page.elements]) + rng.normal(0, noise, (len(page.elements), 4)) * scale
    )
    boxes[:, 2:] = np.maximum(boxes[:, 2:], 0.001 * scale[2:])
    return page.with_elements(e.replace(box=tuple(box)) for e, box in zip(page.elements, boxes.tolist(), strict=True))


def faults(pages: Sequence[Page]) -> dict[str, int]:
    counts = Counter(f.kind for page in pages for f in check_page(page, font_book()) if f.kind != "contrast")
    return dict(sorted(counts.items()))


def tidy_all(pages: Sequence[Page]) -> list[Page]:
    tidied, times = [], []
    for page in pages:
        start = time.process_time()
        tidied.append(tidy_page(page, font_book()))
        times.append(1000 * (time.process_time() - start))
    print(f"  time: median {np.median(times):.0f} ms, worst {max(times):.0f} ms")
    print(f"  findings: {faults(pages)} -> {faults(tidied)}")
    print(f"  changed by a second run: {sum(tidy_page(page, font_book()) != page for page in tidied)}")
    return tidied


def after_noise(real: Sequence[Page], noise: float) -> None:
    print(f"{len(real)} pages with noise {noise}")
    rng = np.random.default_rng(0)
    rough = [roughened(page, noise, rng) for page in real]
    tidied = tidy_all(rough)
    errors = np.array(
        [
            [np.abs(page.edges() - source.edges()).mean() for page in pair]
            for source, *pair in zip(real, rough, tidied, strict=True)
        ]
    )
    clean = np.array([not faults([page]) for page in real])
    for name, these in (("all", errors), ("real page has no finding", errors[clean])):
        before, after = these.mean(axis=0)
        print(f"  mean edge error ({name}): {before:.5f} -> {after:.5f}, down {1 - after / before:.1%}")
    for measure in (aligned, overlap):
        values = (np.mean([measure(page) for page in pages]) for pages in (real, rough, tidied))
        print("  {}: real {:.3f}, rough {:.3f}, tidied {:.3f}".format(measure.__name__, *values))


def untouched(real: Sequence[Page]) -> None:
    print(f"{len(real)} pages as they are")
    moves = np.array([np.abs(a.edges() - b.edges()).max() for a, b in zip(real, tidy_all(real), strict=True)])
    clean = np.array([not faults([page]) for page in real])
    for name, these in (("in all", moves), ("with no finding", moves[clean]), ("with findings", moves[~clean])):
        if len(these):
            print(f"  {len(these)} {name}: {(these > 0.01).sum()} have an edge moved over 1% (most {these.max():.1%})")


def fit_odds(real: Sequence[Page], noise: float) -> None:
    """Logistic regression of "this pair is equal in the real layout" on the clues, given the pair's own error."""
    rng, batches = np.random.default_rng(0), []
    for page in real:
        true, rough = with_canvas(page), with_canvas(roughened(page, noise, rng))
        for axis in (0, 1):
            pairs, column, clues, _ = find_hypotheses(rough, number_types(page), page.effective_domain, axis, noise)
            on_start, on_end = (pairs.weights * (pairs.edges // 2 < len(page.elements))).reshape(-1, 2, 2).T
            variance = ((on_start + on_end) ** 2 + on_end**2).sum(axis=0) * noise**2
            offset = -(pairs.excess(rough[:, axis::2]) ** 2 / variance + np.log(variance)) / 2
            equal = np.abs(pairs.excess(true[:, axis::2])) < ALIGNED_WITHIN
            batches.append((column, clues, offset, equal, np.full(len(equal), 1 / len(true))))
    column, *arrays = map(np.concatenate, zip(*batches, strict=True))
    table = np.zeros((4, len(ODDS)))
    table[:, 0] = -4
    for number, odds in enumerate(table):
        clues, offset, equal, weight = (array[column == number] for array in arrays)
        for _ in range(25):  # Damped Newton steps.
            chance = 1 / (1 + np.exp(-clues @ odds - offset))
            curvature = (clues.T * weight * chance * (1 - chance)) @ clues + np.eye(len(odds))
            odds += 0.7 * np.linalg.solve(curvature, clues.T @ (weight * (equal - chance)))
    for name, row in zip(ODDS, (table.T.round(1) + 0).tolist(), strict=True):
        print(f'    "{name}": {tuple(row)},')


def read(path: Path, split: str, limit: int | None) -> list[Page]:
    pages = [page for page in read_dataset(path, split) if len(page.elements) >= 2]
    return pages[:: max(len(pages) // limit, 1)][:limit] if limit else pages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--split", default="val")
    parser.add_argument("--noise", type=float, default=0.01)
    parser.add_argument("--limit", type=int, help="use only this many pages of each set, evenly spread")
    options = parser.parse_args()
    pages = [page for path in options.data for page in read(path, options.split, options.limit)]
    if options.fit:
        fit_odds(pages, options.noise)
    else:
        after_noise(pages, options.noise)
        untouched(pages)


if __name__ == "__main__":
    main()
