"""Cutting a data set into training, validation and test pages, as the papers do."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from layloom.document import Page

SPLITS = ("train", "val", "test")
BENCHMARK = (0.85, 0.9)  # LayoutGAN++'s cut, which later papers kept.


def cut(pages: Sequence[Page], ends: tuple[float, float], seed: int = 0) -> dict[str, list[Page]]:
    """Shuffle, then cut where the training and the validation pages end, as shares of the whole.

    Pages of one `family` count as one, so that no template is on both sides.
    """
    families = defaultdict(list)
    for index, page in enumerate(pages):
        families[str(family) if (family := page.extra.get("family")) else index].append(page)
    groups = list(families.values())
    parts = np.split(torch_permutation(len(groups), seed), [int(len(groups) * end) for end in ends])
    return {split: [page for i in part for page in groups[i]] for split, part in zip(SPLITS, parts, strict=True)}


def family_keys(pages: Sequence[Page]) -> list[str]:
    """A name for each page that its template's other pages share, and that does not change as the set grows."""
    return [str(page.extra.get("family") or page.id or index) for index, page in enumerate(pages)]


def torch_permutation(count: int, seed: int) -> np.ndarray:
    """What `torch.randperm` gives on a CPU. The published splits are defined by it, and reading needs no PyTorch."""
    order = np.arange(count)
    draws = np.random.RandomState(seed).randint(2**32, size=max(count - 1, 0), dtype=np.uint32)
    for place, draw in enumerate(draws.tolist()):
        other = place + draw % (count - place)
        order[place], order[other] = order[other], order[place]
    return order
