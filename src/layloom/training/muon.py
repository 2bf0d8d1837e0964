"""Muon (Jordan et al. 2024), with the step size of Liu et al. (2025), so that it can share AdamW's learning rate.

PyTorch's own always multiplies in bfloat16, which is very slow on a processor without it.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

from layloom.models.hardware import fastest_dtype

_MOMENTUM = 0.95
_ROUNDS, _LINEAR, _CUBIC, _QUINTIC = 5, 3.4445, -4.775, 2.0315
_ADAMS_STEP = 0.2  # Its usual root mean square.


class Muon(torch.optim.Optimizer):
    """Moves each matrix as far in the weak directions of its momentum as in the strong ones."""

    def __init__(self, matrices: Iterable[Tensor], rate: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": rate, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for matrix in group["params"]:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                ahead = matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(_evened(ahead), alpha=group["lr"] * _ADAMS_STEP * max(matrix.shape) ** 0.5)


def _evened(matrix: Tensor) -> Tensor:
    """With every singular value near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _evened(matrix.T).T
    matrix = (matrix / matrix.norm().clamp(min=1e-7)).to(fastest_dtype(matrix.device))
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=_CUBIC, alpha=_QUINTIC), matrix, beta=_LINEAR)
    return matrix
