"""The training loop."""

import itertools
import math
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

import torch
from torch import Tensor
from torch.utils.data import DataLoader

from layloom.document import InputError
from layloom.fields.schema import Flags
from layloom.models.flexdm import FlexDM
from layloom.models.hardware import has_bfloat16
from layloom.training.muon import Muon
from layloom.training.recipes import Masking, Recipe
from layloom.training.team import Team

_VALIDATIONS = 10
_CHECKPOINT_SECONDS = 60
_WARM_UP = 0.03


class Batch(Protocol):
    @property
    def present(self) -> Flags | Tensor:
        """[pages, elements]; false for padding."""


class Feed(Protocol):
    def __len__(self) -> int:
        """The batches in one epoch."""

    def __getitem__(self, key: tuple[int, Masking]) -> Batch:
        """The batch for a step, of the kind that the network's `losses` takes."""


@dataclass(frozen=True)
class Budget:
    """A run ends at whichever comes first, and the learning rate is fitted to that."""

    steps: float = math.inf
    seconds: float = math.inf


@dataclass
class Record:
    """Where a run stands."""

    step: int = 0
    pages: int = 0
    seconds: float = 0.0
    progress: float = 0.0
    loss: float | None = None
    validations: list[dict[str, float]] = field(default_factory=list)


def half_precision(device: torch.device) -> torch.dtype | None:
    """bfloat16 where the hardware has it, and float16 on an older GPU."""
    return torch.bfloat16 if has_bfloat16(device) else torch.float16 if device.type == "cuda" else None


class Trainer:
    def __init__(self, network: torch.nn.Module, recipe: Recipe, device: torch.device) -> None:
        """The network has a method `losses`, from a batch to named sums over its elements."""
        self.network: Any = network.to(device)
        self.recipe, self.device = recipe, device
        self.record = Record()
        self.best: dict[str, Tensor] = {}
        self.team = Team(self.network, device)
        half = half_precision(device)
        self._autocast = torch.autocast(device.type, half, enabled=half is not None)
        self._scaler = torch.amp.GradScaler(device.type, enabled=half == torch.float16)
        self._attributes = set(network.schema.group("ATTR") if isinstance(network, FlexDM) else ())
        blocks = network.get_submodule("blocks").modules() if recipe.muon else ()
        matrices = {layer.weight: None for layer in blocks if isinstance(layer, torch.nn.Linear)}
        learnt = [p for p in network.parameters() if p.requires_grad and p not in matrices]
        groups = [
            {"params": [p for p in learnt if p.ndim > 1], "weight_decay": recipe.weight_decay},
            {"params": [p for p in learnt if p.ndim <= 1], "weight_decay": 0.0},
        ]
        self.optimizers: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(groups, recipe.learning_rate, betas=(0.9, 0.98), fused=True)
        ]
        if matrices:
            self.optimizers.append(Muon(matrices, recipe.learning_rate, recipe.weight_decay))

    def run(
        self, train: Feed, val: Feed | None, budget: Budget, report: Callable[[Record], None], save: Callable[[], None]
    ) -> None:
        """Train from wherever `record` stands, and leave the network with the weights that validated best."""
        record, team = self.record, self.team
        if not team.agrees(record.step):
            raise InputError("only some processes found the checkpoint; put the model on a disk that they all share")
        leads = team.rank == 0
        saved = record.seconds
        started = time.monotonic() - record.seconds
        recent, since = torch.zeros((), device=self.device), record.step
        for examples in self._batches(train):
            for group in (group for optimizer in self.optimizers for group in optimizer.param_groups):
                group["lr"] = self.recipe.learning_rate * _schedule(max(record.progress, 0.5 / budget.steps))
            loss = self.step(examples)
            recent += loss
            record.step += 1
            record.pages += len(examples.present)
            record.seconds = team.mean(time.monotonic() - started)  # One clock, so that all stop at one step.
            record.progress = min(1, max(record.step / budget.steps, record.seconds / budget.seconds))
            if leads and val and record.progress * _VALIDATIONS >= len(record.validations) + 1:
                self._validate(val, recent.item() / (record.step - since))
                recent, since = recent.zero_(), record.step
            if self.recipe.patience and team.mean(self._stale() >= self.recipe.patience):
                record.progress = 1
            if record.step % 20 == 1 or record.progress == 1:  # Reading the loss makes the CPU wait for the GPU.
                now = team.mean(loss.item())
                record.loss = now if record.loss is None else 0.8 * record.loss + 0.2 * now
                if leads:
                    report(record)
            if record.progress == 1:
                break
            pause = min(_CHECKPOINT_SECONDS, record.seconds / record.progress / _VALIDATIONS)
            if leads and record.seconds - saved > pause:
                save()
                saved = record.seconds
        if self.best:
            self.network.load_state_dict(self.best, strict=False)

    def weights(self) -> dict[str, Tensor]:
        """What training changes. A frozen language model is far larger, and can be loaded again."""
        frozen = {name for name, parameter in self.network.named_parameters() if not parameter.requires_grad}
        return {name: tensor for name, tensor in self.network.state_dict().items() if name not in frozen}

    def step(self, examples: Batch) -> Tensor:
        with self._autocast:
            loss = self._total(self.team.losses(examples)) / int(examples.present.sum())
        self.network.zero_grad()
        self._scaler.scale(loss).backward()
        for optimizer in self.optimizers:
            self._scaler.unscale_(optimizer)
        norm = torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)
        # Clipping spreads an overflow of float16 to every gradient, even where the scaler found none.
        if not self._scaler.is_enabled() or norm.isfinite():
            for optimizer in self.optimizers:
                optimizer.step()
        self._scaler.update()
        return loss.detach()

    def _stale(self) -> int:
        """The validations since the best."""
        losses = [validation["loss"] for validation in reversed(self.record.validations)]
        return losses.index(min(losses)) if losses else 0

    def _total(self, losses: dict[str, Tensor]) -> Tensor:
        weight = self.recipe.attribute_weight
        return torch.stack([loss * weight if name in self._attributes else loss for name, loss in losses.items()]).sum()

    def _batches(self, feed: Feed) -> Iterator[Batch]:
        def keys() -> Iterator[tuple[int, Masking]]:
            return ((step, self.recipe.masking(self.record.progress)) for step in itertools.count(self.record.step))

        if self.device.type == "cpu":  # The network needs every core.
            return map(feed.__getitem__, keys())
        workers = min(3, (os.cpu_count() or 1) - 1)
        return iter(DataLoader(feed, batch_size=None, sampler=keys(), num_workers=workers))  # type: ignore[arg-type]

    @torch.no_grad()
    def _validate(self, feed: Feed, training: float) -> None:
        """The loss per element, in all and by field, under the same masks every time; beside that of training."""
        self.network.eval()
        sums: Counter[str] = Counter()
        elements = 0
        for step in range(len(feed)):
            examples = feed[step, self.recipe.masking(1)]
            with self._autocast:
                losses = self.network.losses(examples)
            sums.update({name: loss.item() for name, loss in (losses | {"loss": self._total(losses)}).items()})
            elements += int(examples.present.sum())
        self.network.train()
        scores = {name: round(total / elements, 4) for name, total in sums.items()}
        if self.recipe.keep_best and all(scores["loss"] <= earlier["loss"] for earlier in self.record.validations):
            self.best = {name: tensor.clone() for name, tensor in self.weights().items()}
        self.record.validations.append({"step": self.record.step, **scores, "training": round(training, 4)})


def _schedule(progress: float) -> float:
    """A short rise, then a straight fall to nothing."""
    return min((progress + 1e-3) / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
