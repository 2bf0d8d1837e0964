"""A learned vector for each class of a field, to embed it or to score it."""

import torch
from torch import Tensor, nn

from layloom.document.geometry import Floats


class Table(nn.Module):
    """Rows of their own plus, where classes have an order, a learned function of their `basis` features."""

    basis: Tensor | None

    def __init__(self, rows: int, width: int, basis: Floats | None, spread: float) -> None:
        super().__init__()
        self.own = nn.Parameter(torch.randn(rows, width) * (spread if basis is None else spread / 8))
        features = None
        if basis is not None:
            # Any rows before the classes are NULL and MASK, which get a feature each.
            waves = torch.tensor(basis, dtype=torch.float32) * (2 / basis.shape[1]) ** 0.5
            features = torch.block_diag(torch.eye(rows - len(basis)), waves)
            self.smooth = nn.Parameter(torch.randn(features.shape[1], width) * spread)
        self.register_buffer("basis", features, persistent=False)

    def forward(self) -> Tensor:
        return self.own if self.basis is None else self.own + self.basis @ self.smooth

    def freeze(self) -> None:
        """Work the rows out once, for inference."""
        self.own = nn.Parameter(self.forward().detach())
        self.basis = None


class Scores(nn.Module):
    """A linear layer whose weights are a Table."""

    def __init__(self, width: int, classes: int, basis: Floats | None) -> None:
        super().__init__()
        self.table = Table(classes, width, basis, spread=0.02)
        self.bias = nn.Parameter(torch.zeros(classes))

    def forward(self, state: Tensor) -> Tensor:
        return nn.functional.linear(state, self.table(), self.bias)
