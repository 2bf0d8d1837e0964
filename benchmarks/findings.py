"""How often `fill` leaves a finding on real posters and slides, with their words, type and colours as given."""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

from layloom.api.models import proposer_for
from layloom.assist.fill import fill_page
from layloom.assist.opening import Request
from layloom.checks import KINDS, check_page
from layloom.datasets import assets_of, read_dataset
from layloom.document import Page
from layloom.evaluation.metrics import matched_iou
from layloom.typography import font_book


def without_boxes(page: Page) -> Page:
    """What is locked, such as a slide master's artwork, stays."""
    return page.with_elements(e if e.locked else e.replace(box=None) for e in page.elements)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="val")
    parser.add_argument("--limit", type=int, default=100)
    options = parser.parse_args()
    pages = [page for page in read_dataset(options.data, options.split) if any(e.text for e in page.elements)]
    pages = [pages[i] for i in np.random.default_rng(0).permutation(len(pages))[: options.limit]]
    fonts, assets, proposer = font_book(), assets_of(options.data), proposer_for("default")
    ways: dict[str, Callable[[Page], Page]] = {
        "real designs": lambda page: page,
        "--mask layout": lambda page: fill_page(page, Request(["layout"]), proposer, fonts, assets)[0],
        "null boxes": lambda page: fill_page(without_boxes(page), Request(), proposer, fonts, assets)[0],
    }
    real = [{(f.kind, f.elements[0]) for f in check_page(page, fonts, assets)} for page in pages]
    print(f"{len(pages)} pages. 'none new' allows a finding that the element had in the real design.")
    print(" " * 14, *(f"{name:>10}" for name in ("no finding", "none new", *KINDS, "IoU", "CPU ms")))
    for name, way in ways.items():
        started = time.process_time()
        results = list(map(way, pages))
        spent = 1000 * (time.process_time() - started) / len(pages)
        found = [{(f.kind, f.elements[0]) for f in check_page(result, fonts, assets)} for result in results]
        kinds = Counter(kind for own in found for kind in {kind for kind, _ in own})
        counts = [
            found.count(set()),
            sum(map(set.issubset, found, real, strict=True)),
            *(kinds[kind] for kind in KINDS),
        ]
        likeness = np.mean(list(map(matched_iou, results, pages, strict=True)))
        print(f"{name:14}", *(f"{count / len(pages):10.0%}" for count in counts), f"{likeness:10.3f} {spent:10.0f}")


if __name__ == "__main__":
    main()
