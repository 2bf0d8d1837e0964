"""Solve real layouts again from rough drafts, and time it.

    python benchmarks/solver.py path/to/rico --split test

A draft stands in for the model's: the real edges, moved by Gaussian noise and put on a 128-step grid.
"""

import argparse
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from layloom.assist.settle import settle
from layloom.constraints import Rules, broken, extract, require_feasible, solve
from layloom.constraints.meaning import with_canvas
from layloom.datasets import read_dataset
from layloom.document import UNSET, ConflictError, Element, Page, Relation
from layloom.evaluation.metrics import aligned, matched_iou, overlap
from layloom.typography import font_book

GRID = 128


def rough(page: Page, noise: float, rng: np.random.Generator) -> Page:
    edges = np.round(np.clip(page.edges() + rng.normal(0, noise, (len(page.elements), 4)), 0, 1) * GRID) / GRID
    starts = np.minimum(np.minimum(edges[:, :2], edges[:, 2:]), 1 - 1 / GRID)
    sizes = np.maximum(np.abs(edges[:, 2:] - edges[:, :2]), 1 / GRID)
    boxes = np.hstack([starts, sizes]) * ([page.width, page.height] * 2)
    return page.with_elements(e.replace(box=tuple(box)) for e, box in zip(page.elements, boxes.tolist(), strict=True))


def opened(page: Page) -> Rules:
    return Rules(page.with_elements(element.replace(box=None) for element in page.elements))


def milliseconds(job: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    job(*arguments)
    return 1000 * (time.process_time() - start)


def report(name: str, times: Sequence[float]) -> None:
    if times:
        print(f"{name}: median {np.median(times):.1f} ms, worst {max(times):.1f} ms ({len(times)} pages)")


def quality(pages: Sequence[Page], share: float, noise: float) -> None:
    rng, pick, scores, failures, stated = np.random.default_rng(0), random.Random(0), [], 0, 0
    for real in pages:
        true = extract(real)
        page = real.replace(relations=tuple(pick.sample(true, round(share * len(true)))))
        draft = rough(page, noise, rng)
        result = settle(draft, opened(page), font_book())
        failures, stated = failures + len(broken(result)), stated + len(page.stated)
        scores.append([(matched_iou(each, real), aligned(each), overlap(each)) for each in (real, draft, result)])
    print(f"{share:.0%} of the true relations, noise {noise}: {failures} of {stated} broken")
    for name, (iou, in_line, shared) in zip(("real", "draft", "settled"), np.mean(scores, axis=0), strict=True):
        print(f"  {name:8} IoU {iou:.3f}  aligned {in_line:.3f}  overlap {shared:.3f}")


def name_conflict(page: Page) -> None:
    try:
        require_feasible(opened(page))
    except ConflictError:
        return
    raise AssertionError("the planted conflict was missed")


def speed(pages: Sequence[Page]) -> None:
    rng, pick, fonts = np.random.default_rng(0), random.Random(0), font_book()
    twelve = [page for page in pages if 11 <= len(page.elements) <= 13]
    twenty = [page.replace(relations=tuple(extract(page))) for page in pages if 18 <= len(page.elements) <= 22]
    report("settle 12, no relations", [milliseconds(settle, rough(p, 0.003, rng), opened(p), fonts) for p in twelve])
    drafts = [rough(page, 0.05, rng) for page in twenty]
    report("solve 20, all relations", [milliseconds(solve, opened(draft), with_canvas(draft)) for draft in drafts])
    report("settle 20, all relations", [milliseconds(settle, draft, opened(draft), fonts) for draft in drafts])
    times = []
    for page in twenty:
        if stacked := [relation for relation in page.stated if relation.kind == "above"]:
            a, _, b = pick.choice(stacked)
            times.append(milliseconds(name_conflict, page.replace(relations=(*page.stated, Relation(a, "below", b)))))
    report("name a conflict among 20", times)
    large = cards()
    for name, relations in (("nested", large.stated), ("all", tuple(extract(large)))):
        draft = rough(large.replace(relations=relations), 0.02, rng)
        report(f"settle 300, {len(relations)} relations ({name})", [milliseconds(settle, draft, opened(draft), fonts)])


def cards() -> Page:
    """Sixty cards in ten rows, each holding a stack of four."""
    elements, relations = [], []
    for card in range(60):
        x, y, name = 20 + card % 6 * 236, 20 + card // 6 * 252, f"card{card}"
        elements.append(Element(id=name, type="card", box=(x, y, 220, 236)))
        relations += [Relation(f"card{card - 1}", "left_of", name)] * (card % 6 > 0)
        relations += [Relation(f"card{card - 6}", "above", name)] * (card >= 6)
        for row in range(4):
            elements.append(Element(id=f"{name}-{row}", type="text", box=(x + 10, y + 10 + 56 * row, 200, 46)))
            relations.append(Relation(name, "contains", f"{name}-{row}"))
            relations += [Relation(f"{name}-{row - 1}", "above", f"{name}-{row}")] * (row > 0)
    return Page(width=1440, height=2560, elements=tuple(elements), relations=tuple(relations))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="val")
    parser.add_argument("--limit", type=int, help="use only this many pages")
    options = parser.parse_args()
    pages = [page for page in read_dataset(options.data, options.split) if len(page.elements) >= 2][: options.limit]
    pages = [page.with_elements(element.replace(parent=UNSET) for element in page.elements) for page in pages]
    for share, noise in ((0, 0.003), (0.1, 0.05), (1, 0.05)):
        quality(pages, share, noise)
    speed(pages)


if __name__ == "__main__":
    main()
