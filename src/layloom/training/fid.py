"""Training a data set's FID network, on the loop that trains the models."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from layloom.datasets import has_split, read_dataset
from layloom.datasets.identity import identify
from layloom.datasets.selection import whole_pages
from layloom.document import InputError, Page
from layloom.inference.config import NetworkConfig
from layloom.models.fid import MAX_ELEMENTS, About, Critic, Layouts, Trial, as_layouts, write_fid
from layloom.training.loop import Budget, Record, Trainer
from layloom.training.recipes import Masking, Recipe
from layloom.training.team import default_device, is_leader

_RECIPE = Recipe("fid", False, NetworkConfig(), (("random", 1.0),), learning_rate=1e-3, weight_decay=0.01)
_STEPS = 2500
_NOISE = 0.05  # Of the canvas, on each centre and size.
_SIZES = (1, MAX_ELEMENTS)


class _Trials:
    """Batches of pages of like length, so that little is padding. A step always gives the same batch."""

    def __init__(self, pages: Sequence[Page], types: Sequence[str], seed: int) -> None:
        self._layouts, self._seed = as_layouts(pages, types), seed
        self._lengths = np.array([len(page.elements) for page in pages])

    def __len__(self) -> int:
        return -(-len(self._lengths) // _RECIPE.batch_size)

    def __getitem__(self, key: tuple[int, Masking]) -> Trial:
        epoch, place = divmod(key[0], len(self))
        dealer, rng = np.random.default_rng([self._seed, epoch]), np.random.default_rng([self._seed, epoch, 1 + place])
        order = np.argsort(self._lengths + 2 * dealer.random(len(self._lengths)))
        batch = np.array_split(order, len(self))[dealer.permutation(len(self))[place]]
        rows, longest = torch.from_numpy(batch), int(self._lengths[batch].max())
        return _corrupted(Layouts(*(tensor[rows, :longest] for tensor in self._layouts)), rng)


def _corrupted(layouts: Layouts, rng: np.random.Generator) -> Trial:
    """Half stay as they are. A quarter get noise, and a quarter get boxes of the same types from other pages.

    The published networks meet only noise. Trained so, this one takes any heap of well-aligned boxes for real.
    """
    types, boxes, present = (tensor.numpy().copy() for tensor in layouts)
    fate = rng.integers(4, size=(len(types), 1))
    own, lent = boxes[present], np.empty_like(boxes[present])
    lent[np.argsort(types[present], kind="stable")] = own[np.lexsort((rng.random(len(own)), types[present]))]
    borrows = (fate == 0) & (rng.random(types.shape) < rng.uniform(0.5, 1, fate.shape))
    boxes[present] = np.where(borrows[present, None], lent, own)
    boxes += rng.normal(0, _NOISE, boxes.shape) * (fate == 1)[..., None]
    changed = ((boxes != layouts.boxes.numpy()).any(-1) & present).any(-1)
    # The decoder rebuilds a layout by top, then left.
    starts = (boxes[..., :2] - boxes[..., 2:] / 2).round(4)
    order = np.arange(len(types))[:, None], np.lexsort((starts[..., 0], starts[..., 1], ~present))
    return Trial(*map(torch.from_numpy, (types[order], boxes[order], present, changed)))


def run_fid_training(data: Path, file: Path, steps: int | None, seed: int, report: Callable[[Record], None]) -> Record:
    if seed < 0 or (steps is not None and steps < 1):
        raise InputError("the seed must be 0 or more, and steps 1 or more")
    if file.suffix != ".safetensors":
        raise InputError(f"{file}: a FID network is a .safetensors file")
    every = read_dataset(data, "train")
    train = whole_pages(every, _SIZES)
    if not train:
        raise InputError(f"{data}: no page has 1 to {MAX_ELEMENTS} elements, all with a type and a whole box")
    val = whole_pages(read_dataset(data, "val"), _SIZES) if has_split(data, "val") else []
    types = tuple(sorted({element.kind for page in train for element in page.elements}))

    torch.manual_seed(seed)
    critic = Critic(len(types))
    trainer = Trainer(critic, _RECIPE, default_device())
    held_out = _Trials(val, types, seed) if val else None
    trainer.run(_Trials(train, types, seed), held_out, Budget(steps or _STEPS), report, save=lambda: None)
    training = {"data": data.resolve().name, "layouts": len(train), "seed": seed} | asdict(trainer.record)
    del training["seconds"]  # So that the same run gives the same file, and the same hash.
    if is_leader():
        write_fid(file, critic.encoder, About(identify(every), types, training))
    return trainer.record
