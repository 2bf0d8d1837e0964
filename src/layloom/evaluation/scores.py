"""A row of the table: one system's results against the real designs, in all and by size."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from layloom.constraints import broken
from layloom.document import Page
from layloom.document.geometry import Floats
from layloom.evaluation import metrics
from layloom.evaluation.distances import frechet, max_iou
from layloom.evaluation.relations import paired_matrices
from layloom.evaluation.sample import Case
from layloom.evaluation.variants import Variant
from layloom.fields.graph import CHANNELS

Scores = dict[str, float | None]  # None where a measure has nothing to go on.
Features = Callable[[Sequence[Page]], Floats]
ALL = "all"
# ASR's bands (section 4.4), which leave out 8; here that is easy.
BANDS = {ALL: (0, math.inf), "easy": (0, 8), "medium": (9, 20), "hard": (21, math.inf)}


class _Measured(NamedTuple):
    """One result against its source."""

    elements: int  # Of the source.
    means: Scores  # Averaged over pages.
    log_areas: list[float]
    relations: np.ndarray  # [3, channels]: how many were found, true, and both.
    broken: int


@dataclass(frozen=True)
class _Collection:
    pages: Sequence[Page]
    sizes: np.ndarray
    features: Floats | None


class Scorer:
    def __init__(self, cases: Sequence[Case], variant: Variant, features: Features | None) -> None:
        self._cases, self._variant, self._features = cases, variant, features
        self._real = self._collect([case.source for case in cases])

    def row(self, results: Sequence[Page], stand_ins: Sequence[Page] | None = None) -> dict[str, Scores]:
        """The scores in each band that has pages. Max-IoU and FID are those of `stand_ins`, if there are any."""
        measured = [self._measure(*each) for each in zip(results, self._real.pages, self._cases, strict=True)]
        made = self._collect(results if stand_ins is None else stand_ins)
        pairs = max_iou(made.pages, self._real.pages, self._variant.scrambled)
        rows = {}
        for band, (least, most) in BANDS.items():
            if pages := [page for page in measured if least <= page.elements <= most]:
                ious = [score for elements, score in pairs if least <= elements <= most]
                between = {"max_iou": _mean(ious), "pairs": len(ious), "fid": self._fid(made, least, most)}
                rows[band] = _summary(pages, between)
        return rows

    def _collect(self, pages: Sequence[Page]) -> _Collection:
        seen = [self._variant.seen(page) for page in pages]
        features = self._features(seen) if self._features else None
        return _Collection(seen, np.array([len(page.elements) for page in pages]), features)

    def _fid(self, made: _Collection, least: float, most: float) -> float | None:
        sides = [
            each.features[(least <= each.sizes) & (each.sizes <= most)]
            for each in (made, self._real)
            if each.features is not None
        ]
        return frechet(*sides) if sides and min(map(len, sides)) > 1 else None

    def _measure(self, result: Page, source: Page, case: Case) -> _Measured:
        seen, question = self._variant.seen(result), case.question
        found, true = paired_matrices(seen, source, question)
        given = {element.id for element in question.elements if element.is_placed}
        new, hidden = (page.with_elements(e for e in page.elements if e.id not in given) for page in (seen, source))
        nodes = len(source.elements)
        means = {
            "iou": metrics.matched_iou(seen, source),
            "new_iou": metrics.matched_iou(new, hidden) if given and hidden.elements else None,
            "relation_error": float((found != true).mean()) if nodes > 1 else None,
            "empty_matrix": true.sum() / (len(CHANNELS) * nodes * (nodes - 1)) if nodes > 1 else None,
            "aligned": metrics.aligned(seen),
            "alignment": metrics.alignment(seen, self._variant.padded_to),
            "overlap": self._variant.overlap(seen),
        }
        counts = np.stack([found, true, found & true]).sum(-1)
        faults = len(broken(result.replace(relations=question.stated)))
        return _Measured(nodes, means, metrics.log_areas(seen), counts, faults)


def _summary(pages: Sequence[_Measured], between: Scores) -> Scores:
    values = {name: [v for page in pages if (v := page.means[name]) is not None] for name in pages[0].means}
    ious = values.pop("iou")
    found, true, both = np.sum([page.relations for page in pages], 0).tolist()
    return {
        "pages": len(pages),
        "iou": _mean(ious),
        "iou_error": float(np.std(ious) / np.sqrt(len(ious))),
        "new_iou": _mean(values.pop("new_iou")),
        **between,
        **{name: _mean(own) for name, own in values.items()},
        "size": float(np.exp(np.mean([value for page in pages for value in page.log_areas]))),
        **{
            f"f1_{name.lower()}": 2 * both[i] / (found[i] + true[i]) if found[i] + true[i] else None
            for i, name in enumerate(CHANNELS)
        },
        "broken_relations": sum(page.broken for page in pages),
    }


def _mean(values: Sequence[float]) -> float | None:
    return float(np.mean(values)) if values else None
