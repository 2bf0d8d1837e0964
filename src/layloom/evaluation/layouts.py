"""Laying out real designs from their elements, through the code that users call."""

from collections.abc import Sequence

import numpy as np

from layloom.constraints import broken, extract
from layloom.document import UNSET, Page
from layloom.evaluation import metrics

# Each task, and the share of the true `above`, `left_of` and `contains` relations that it gives.
RELATION_SHARES = {"layout": 0.0, "some-relations": 0.1, "all-relations": 1.0}


def shuffled(page: Page, rng: np.random.Generator) -> Page:
    """Without the order, the parents and the relations, each of which gives positions away."""
    elements = (page.elements[i].replace(parent=UNSET) for i in rng.permutation(len(page.elements)))
    return page.with_elements(elements).replace(relations=UNSET)


def question(source: Page, task: str, rng: np.random.Generator) -> Page:
    asked = source.with_elements(element.replace(box=None) for element in source.elements)
    if not RELATION_SHARES[task]:
        return asked
    true = extract(source)
    given = rng.permutation(len(true))[: int(RELATION_SHARES[task] * len(true))]
    return asked.replace(relations=tuple(true[i] for i in sorted(given)))


def layout_scores(results: Sequence[Page], sources: Sequence[Page]) -> dict[str, float]:
    ious = [metrics.matched_iou(result, source) for result, source in zip(results, sources, strict=True)]
    scores = {
        "iou": np.mean(ious),
        "iou_error": np.std(ious) / np.sqrt(len(ious)),
        **{
            f.__name__: np.mean([f(page) for page in results])
            for f in (metrics.aligned, metrics.alignment, metrics.overlap)
        },
        "size": np.exp(np.mean([value for page in results for value in metrics.log_areas(page)])),
        "broken_relations": sum(len(broken(page)) for page in results),
    }
    return {name: float(score) for name, score in scores.items()}
