"""The processes of one run, as `torchrun` or `accelerate launch` started them. Alone, a process is a team of one.

Each process takes its share of the same batch, so their number changes neither the schedule nor a checkpoint.
"""

import atexit
import dataclasses
import os
from typing import Any

import numpy as np
import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from layloom.document import InputError


def default_device() -> torch.device:
    """This process's GPU, if there are any."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    index, count = int(os.environ.get("LOCAL_RANK") or 0), torch.cuda.device_count()
    if index >= count:
        raise InputError(f"this machine has {count} GPUs, and more processes than that; start one for each")
    torch.cuda.set_device(index)
    return torch.device("cuda", index)


def is_leader() -> bool:
    """Whether this is the process that validates, reports and writes."""
    return not distributed.is_initialized() or distributed.get_rank() == 0


class _Losses(nn.Module):
    """DistributedDataParallel watches only `forward`."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network: Any = network

    def forward(self, examples: Any) -> dict[str, Tensor]:
        return self.network.losses(examples)


class Team:
    def __init__(self, network: nn.Module, device: torch.device) -> None:
        if int(os.environ.get("WORLD_SIZE") or 1) > 1 and not distributed.is_initialized():
            try:
                distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
            except (ValueError, RuntimeError) as error:
                raise InputError(f"WORLD_SIZE is set, but the other processes cannot be joined: {error}") from None
            atexit.register(distributed.destroy_process_group)
        joined = distributed.is_initialized()
        self.rank, self.size = (distributed.get_rank(), distributed.get_world_size()) if joined else (0, 1)
        self._losses: nn.Module = _Losses(network)
        if self.size > 1:
            self._losses = DistributedDataParallel(self._losses, find_unused_parameters=True)
            torch.manual_seed(torch.initial_seed() + self.rank)  # Or they would all drop the same values.

    def losses(self, examples: Any) -> dict[str, Tensor]:
        """Those of this process's pages, weighted so that their mean over the team is the whole batch's."""
        if self.size == 1:
            return self._losses(examples)
        has_pages = self.rank < len(examples.present)  # One that has none must still take part in the step.
        own = _pages(examples, slice(self.rank, None, self.size) if has_pages else slice(1))
        return {name: loss * self.size * has_pages for name, loss in self._losses(own).items()}

    def mean(self, value: float) -> float:
        """The same number in every process. All of them must ask at once."""
        if self.size == 1:
            return value
        total = torch.tensor(value, dtype=torch.float64)
        distributed.all_reduce(total)
        return total.item() / self.size

    def agrees(self, value: int) -> bool:
        return self.mean(self.mean(value) != value) == 0


def _pages(batch: Any, chosen: slice) -> Any:
    """Every array in a batch, at any depth, has its pages first."""
    if isinstance(batch, np.ndarray):
        return np.ascontiguousarray(batch[chosen])
    if isinstance(batch, Tensor):
        return batch[chosen]
    if isinstance(batch, dict):
        return {name: _pages(part, chosen) for name, part in batch.items()}
    if isinstance(batch, tuple):
        return getattr(batch, "_make", tuple)(_pages(part, chosen) for part in batch)
    return batch if batch is None else dataclasses.replace(batch, **_pages(vars(batch), chosen))
