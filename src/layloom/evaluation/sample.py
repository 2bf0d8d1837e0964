"""The seeded questions of a task on a data set. They are the same whatever answers them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from layloom.constraints import Rules, require_feasible
from layloom.datasets import has_split, read_dataset
from layloom.datasets.identity import identify
from layloom.datasets.selection import whole_pages
from layloom.document import ConflictError, InputError, Page
from layloom.evaluation.nearest import NearestLayout
from layloom.evaluation.tasks import LayoutTask, shuffled


@dataclass(frozen=True)
class Selection:
    """Which pages the person asked for."""

    data: Path
    split: str = "test"
    limit: int | None = None
    seed: int = 0
    min_elements: int | None = None
    max_elements: int | None = None

    def __post_init__(self) -> None:
        if self.seed < 0 or any(n is not None and n < 1 for n in (self.limit, self.min_elements, self.max_elements)):
            raise InputError("the seed must be 0 or more, and the limit and the numbers of elements 1 or more")


class Case(NamedTuple):
    source: Page
    question: Page
    baseline: Page | None
    seed: int


class Sample:
    """Shuffled pages of one split, with the real pages that baselines and reference scores draw on."""

    def __init__(self, selection: Selection, default_sizes: tuple[int, int]) -> None:
        self.selection, data = selection, selection.data
        self.sizes = (selection.min_elements or default_sizes[0], selection.max_elements or default_sizes[1])
        self._all = read_dataset(data, selection.split)
        if not (pages := whole_pages(self._all, self.sizes)):
            raise InputError(
                f"{data}: no page has {self.sizes[0]} to {self.sizes[1]} elements, all with a type and a whole box"
            )
        self._rng = np.random.default_rng(selection.seed)
        self.sources = [shuffled(pages[i], self._rng) for i in self._rng.permutation(len(pages))[: selection.limit]]
        self._all_training = read_dataset(data, "train") if has_split(data, "train") else []
        self.training = whole_pages(self._all_training, self.sizes)

    def record(self) -> dict[str, Any]:
        asked = self.selection
        chosen = {"seed": asked.seed, "elements": list(self.sizes), "pages": len(self.sources)}
        return {"data": asked.data.resolve().name, "split": asked.split, **chosen}

    def identity(self) -> str:
        """By the pages that a FID network for this data would be trained on."""
        return identify(self._all_training or self._all)

    def cases(self, task: LayoutTask) -> list[Case]:
        """One for each source, less those whose true relations cannot be stated, as of boxes that bleed."""
        nearest = NearestLayout(self.training) if self.training else None
        seeds = np.random.SeedSequence(self.selection.seed).generate_state(len(self.sources)).tolist()
        cases = []
        for source, seed in zip(self.sources, seeds, strict=True):
            question = task.ask(source, self._rng)
            if not task.is_refinement and not _is_feasible(question):
                continue
            baseline = question if task.is_refinement else nearest.lay_out(question, self._rng) if nearest else None
            cases.append(Case(source, question, baseline, self.selection.seed if task.is_product else seed))
        return cases

    def other_pages(self, count: int) -> tuple[str, list[Page]]:
        """Up to `count` real pages from another split, and its name. They show what a perfect generator would score."""
        data, split = self.selection.data, "train" if self.selection.split == "val" else "val"
        if not has_split(data, split):
            return split, []
        pages = self.training if split == "train" else whole_pages(read_dataset(data, split), self.sizes)
        return split, [pages[i] for i in np.random.default_rng(self.selection.seed).permutation(len(pages))[:count]]


def _is_feasible(question: Page) -> bool:
    try:
        require_feasible(Rules(question))
    except ConflictError:
        return False
    return True
