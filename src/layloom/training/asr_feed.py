"""From data sets to ASR's lessons. A lesson depends only on the seed and its step, so a run can resume anywhere."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from layloom.document import Assets, InputError, Page
from layloom.document.categories import category
from layloom.document.geometry import Floats
from layloom.fields.graph_masks import mask_graphs, mask_requests
from layloom.fields.graph_nodes import ASPECT, Nodes, page_nodes
from layloom.fields.order import Ints
from layloom.inference.asr import AsrConfig
from layloom.models.asr.network import Lesson
from layloom.models.asr.vision import load_vision, page_pictures
from layloom.training.feed import TrainingSet
from layloom.training.recipes import Masking, Recipe

Pictures = dict[int, Image.Image]  # By element.

_USUAL_NODES = 12
_LONG = 24  # Longer pages are drawn less often, or they would take most of the time.
_CONTRAST_EVERY = 3  # Telling graphs apart is learnt much sooner than the rest.
_VALIDATION_PAGES, _COSTLY_VALIDATION_PAGES = 300, 80  # Without and with a language model.
_CROP_SIDE = 64


def training_pictures(page: Page, data: Path) -> Pictures:
    """The elements' own pictures or, where the data set has `screenshots/ID.jpg` as RICO does, pieces of that."""
    assets = Assets(data if data.is_dir() else data.parent)
    found, path = page_pictures(page, assets), assets.path(f"screenshots/{page.id}.jpg")
    if path is None:
        return found
    try:
        with Image.open(path, formats=["JPEG"]) as screenshot:
            boxes = (page.edges().clip(0, 1) * np.tile(screenshot.size, 2)).tolist()
            for index, element in enumerate(page.elements):
                if category(element) in ("IMAGE", "ICON"):
                    found[index] = screenshot.resize((_CROP_SIDE, _CROP_SIDE), box=tuple(boxes[index]))
    except OSError, Image.DecompressionBombError:
        raise InputError(f"{path}: this screenshot cannot be read") from None
    return found


class GraphFeed:
    def __init__(
        self,
        config: AsrConfig,
        sets: Sequence[TrainingSet],
        pictures: Sequence[Sequence[Pictures]],
        split: str,
        recipe: Recipe,
        seed: int,
    ) -> None:
        """`pictures` has those of each data set's pages in this split."""
        self.recipe, self.seed = recipe, seed
        self.pages: list[Nodes] = []
        self._pictures: dict[int, dict[int, Floats]] = {}
        self._width = config.picture_width
        members = []
        for data, pictured in zip(sets, pictures, strict=True):
            pages = data.train if split == "train" else data.val
            members.append(len(self.pages) + np.arange(len(pages)))
            for page, own in zip(pages, pictured, strict=True):
                if own and config.vision_model:
                    features = load_vision(config.vision_model).features(list(own.values()))
                    self._pictures[len(self.pages)] = dict(zip(own, features, strict=True))
                self.pages.append(page_nodes(page, config.types, np.zeros((len(page.elements), 0))))
                self.pages[-1].labels[..., ASPECT] *= not data.unknown_aspect
        self._lengths = np.array([nodes.placed.size for nodes in self.pages])
        sizes = np.array([len(own) for own in members])
        shares = np.array([data.share or len(data.train) for data in sets]) * np.sign(sizes)
        most = _COSTLY_VALIDATION_PAGES if config.language_model else _VALIDATION_PAGES
        total = sizes.sum() if split == "train" else min(sizes.sum(), most)
        self._draws = list(zip(members, np.ceil(shares * total / shares.sum()).astype(int), strict=True))
        self._epoch, self._batches = 0, self._deal(0)
        self._steps = len(self._batches)

    def __len__(self) -> int:
        """The batches in one epoch."""
        return self._steps

    def __getitem__(self, key: tuple[int, Masking]) -> Lesson:
        step, masking = key
        epoch, position = divmod(step, len(self))
        if epoch != self._epoch:
            self._epoch, self._batches = epoch, self._deal(epoch)
        rng = np.random.default_rng([self.seed, 1, step])
        nodes = self._stacked(self._batches[position % len(self._batches)])
        asked = mask_requests(nodes, rng, use_matrix=masking != "unsteered")
        if masking != "graphs" or step % _CONTRAST_EVERY:
            return Lesson(asked, None)
        # At most one of the two has its content, so that they can only be matched by their structure.
        chance = np.broadcast_to(rng.random((len(nodes.labels), 1)), nodes.placed.shape)
        return Lesson(
            asked, (nodes.without_content(chance > 0.1), mask_graphs(nodes.without_content(chance < 0.6), rng))
        )

    def _stacked(self, chosen: Ints) -> Nodes:
        labels, words, shapes = (
            np.concatenate([getattr(self.pages[i], name) for i in chosen]) for name in ("labels", "words", "shapes")
        )
        pictures = np.zeros((*labels.shape[:2], self._width), np.float32)
        for row, page in zip(pictures, chosen, strict=True):
            for index, features in self._pictures.get(page, {}).items():
                row[index] = features
        return Nodes(labels, words, shapes, pictures)

    def _deal(self, epoch: int) -> list[Ints]:
        """Batches of pages of one length, with about the same number of nodes in each."""
        rng = np.random.default_rng([self.seed, 0, epoch])
        drawn = rng.permutation(np.concatenate([np.resize(rng.permutation(own), n) for own, n in self._draws]))
        batches = []
        for length in np.unique(self._lengths[drawn]).tolist():
            pages = drawn[self._lengths[drawn] == length]
            pages = pages[: -(-len(pages) * _LONG // length)]
            size = _USUAL_NODES * self.recipe.batch_size // max(length, _USUAL_NODES // 2)
            size = min(max(size, 1), len(pages))  # One size for each length, as every new shape costs new kernels.
            batches += list(np.resize(pages, (round(len(pages) / size), size)))
        return [batches[i] for i in rng.permutation(len(batches))]
