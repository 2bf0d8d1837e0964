"""From data sets to masked batches. A batch depends only on the seed and its step, so a run can resume anywhere."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
from torch.utils.data import Dataset

from layloom.assist.riders import riders
from layloom.datasets import read_for_training
from layloom.document import Assets, InputError, Page
from layloom.fields.augment import augment
from layloom.fields.content import mask_content
from layloom.fields.corpus import Corpus
from layloom.fields.masks import Examples, explicit_tasks, mask_randomly, mask_tasks, shuffled
from layloom.fields.order import Ints
from layloom.fields.requests import mask_requests
from layloom.fields.schema import MASK, Schema
from layloom.models.content import page_vectors
from layloom.training.recipes import Masking, Recipe

_FEWEST = 5  # Pages, of which one can be spared for validation.
_FAVOR = 4  # How many times as often a page with a favoured type is drawn.
# A few designs are drawn many times over in an epoch, under other masks: this many batches, to train and to validate.
_HOUSE_BATCHES = {True: 12, False: 4}


@dataclass(frozen=True)
class TrainingSet:
    name: str
    train: list[Page]
    val: list[Page]
    share: float | None = None  # Of the batches; by default, in proportion to its pages.
    unknown_aspect: bool = False
    assets: Assets = field(default_factory=Assets)

    @classmethod
    def read(cls, path: Path, recipe: Recipe, share: float | None = None, unknown_aspect: bool = False) -> Self:
        train, val = (_teachable(pages, recipe) for pages in read_for_training(path))
        if recipe.house and not 0 < 4 * len(val) <= len(train):
            # One deck or template is one family, and without validation nothing would tell when to stop.
            train, val = train + val, []
            if len(train) >= _FEWEST:
                train, val = [page for i, page in enumerate(train) if i % 8 != 2], train[2::8]
        if not train:
            raise InputError(f"{path}: no page here has an element with a whole box, so there is nothing to learn")
        return cls(
            path.resolve().name, train, val, share, unknown_aspect, Assets(path if path.is_dir() else path.parent)
        )


def _teachable(pages: Sequence[Page], recipe: Recipe) -> list[Page]:
    kept = []
    for page in pages:
        aside = riders(page)
        elements = [e for e in page.elements if e.is_placed and e.type is not None and e.id not in aside]
        if recipe.generative:
            elements = [e for e in elements if not (e.is_text and e.is_turned)]  # Upright text could not use its box.
            sized = [(e.font_size, i) for i, e in enumerate(elements) if e.kind == "text" and e.font_size]
            untitled = page.effective_domain == "graphic" and all(e.kind != "title" for e in elements)
            if sized and untitled and not recipe.house:
                largest = max(sized)[1]  # Poster data has no `title`, but people's posters do.
                elements[largest] = elements[largest].replace(type="title")
        if elements:
            kept.append(page.with_elements(elements[: recipe.longest]))
    return kept


class Feed(Dataset[Examples]):
    def __init__(self, schema: Schema, sets: Sequence[TrainingSet], split: str, recipe: Recipe, seed: int) -> None:
        self.schema, self.recipe, self.seed, self.training = schema, recipe, seed, split == "train"
        pages = [data.train if self.training else data.val[:1000] for data in sets]
        joined = list(chain.from_iterable(pages))
        assets = [data.assets for data, own in zip(sets, pages, strict=True) for _ in own]
        self.corpus = Corpus(schema, joined, page_vectors(schema, joined, assets))
        sizes = [len(own) for own in pages]
        is_favored = np.array([any(e.type in recipe.favored for e in page.elements) for page in joined])
        copies = np.where(is_favored & self.training, _FAVOR, 1)
        self._members = [own.repeat(copies[own]) for own in np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])]
        shares = np.array([data.share or size for data, size in zip(sets, sizes, strict=True)]) * np.sign(sizes)
        drawn = max(sum(sizes), recipe.house * _HOUSE_BATCHES[self.training] * recipe.batch_size)
        self._draws = np.ceil(shares * drawn / shares.sum()).astype(int)
        shapeless = np.repeat(np.repeat([data.unknown_aspect for data in sets], sizes), self.corpus.lengths)
        self.corpus.tokens[np.ix_(shapeless, np.array(schema.columns("aspect"), int))] = MASK
        self._epoch, self._batches = 0, self._deal(0)

    def __len__(self) -> int:
        """The batches in one epoch."""
        return len(self._batches)

    def __getitem__(self, key: tuple[int, Masking]) -> Examples:
        step, masking = key
        epoch, position = divmod(step, len(self))
        if epoch != self._epoch:
            self._epoch, self._batches = epoch, self._deal(epoch)
        rng = np.random.default_rng([self.seed, 1, step])
        batch = self.corpus.batch(self._batches[position])
        if masking == "random":
            return mask_randomly(self.schema, shuffled(batch, rng), rng)
        if masking == "content":
            return mask_content(self.schema, batch, rng)
        if masking == "explicit":
            return mask_tasks(self.schema, shuffled(batch, rng), self.recipe.tasks or explicit_tasks(self.schema), rng)
        augment(self.schema, batch, self.recipe.augment * self.training, rng)
        return mask_requests(self.schema, batch, rng)

    def _deal(self, epoch: int) -> list[Ints]:
        rng = np.random.default_rng([self.seed, 0, epoch])
        drawn = [np.resize(rng.permutation(own), n) for own, n in zip(self._members, self._draws, strict=True)]
        return self.corpus.like_lengths(np.concatenate(drawn), self.recipe.batch_size, rng)
