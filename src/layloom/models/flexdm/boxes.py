"""The box head: left, top, right and bottom in turn, each knowing the edges before it.

The paper predicts the four apart, so a box can take its top from one likely place and its height from another.
"""

import torch
from torch import Tensor, nn

from layloom.fields.schema import fourier
from layloom.models.flexdm.tables import Scores, Table

NEVER = -1e4


class EdgeScores(nn.Module):
    """Logits for one edge. A far edge is also scored by the size and the centre that it would make."""

    def __init__(self, edge: int, width: int, bins: int) -> None:
        super().__init__()
        self.edge = edge
        self.earlier = nn.ModuleList(Table(bins, width, fourier(bins), spread=0.5) for _ in range(edge))
        self.mix = nn.Linear(width, width)
        self.place = Scores(width, bins, fourier(bins))
        if edge >= 2:
            self.size = Scores(width, bins, fourier(bins))
        if edge == 2:  # Centring is a habit across the page, and seldom down it.
            self.centre = Scores(width, 2 * bins - 1, fourier(2 * bins - 1))

    def forward(self, context: Tensor, earlier: list[Tensor]) -> Tensor:
        """context [..., width] and the earlier edges' bins [...] -> [..., bins]"""
        for table, bins in zip(self.earlier, earlier, strict=True):
            context = context + nn.functional.embedding(bins, table())
        hidden = context.relu()
        hidden = hidden + self.mix(hidden).relu()
        logits: Tensor = self.place(hidden)
        if self.edge < 2:
            return logits
        near, far = earlier[self.edge - 2][..., None], torch.arange(logits.shape[-1], device=logits.device)
        logits = logits + self.size(hidden).gather(-1, (far - near).clamp(min=0))
        if self.edge == 2:
            logits = logits + self.centre(hidden).gather(-1, far + near)
        return logits.masked_fill(far < near, NEVER)


class BoxHead(nn.Module):
    def __init__(self, width: int, bins: int) -> None:
        super().__init__()
        self.edges = nn.ModuleList(EdgeScores(edge, width, bins) for edge in range(4))

    def loss(self, context: Tensor, bins: Tensor) -> Tensor:
        """context [boxes, 4 * width] and the true bins [boxes, 4] -> summed cross-entropy."""
        true = list(bins.unbind(-1))
        parts = context.chunk(4, -1)
        logits = torch.stack([scores(parts[i], true[:i]) for i, scores in enumerate(self.edges)], 1)
        return nn.functional.cross_entropy(logits.flatten(0, 1).float(), bins.flatten(), reduction="sum")

    def forward(self, context: Tensor, luck: Tensor, allowed: Tensor, sharpness: Tensor) -> Tensor:
        """Turn uniform numbers into boxes, by the inverse of each edge's distribution.

        context [boxes, 4 * width], luck [boxes, draws, 4], a bias on each bin `allowed` [boxes, 4, bins], and one
        over the temperature -> bins [boxes, draws, 4].
        """
        drawn: list[Tensor] = []
        for i, (scores, part) in enumerate(zip(self.edges, context[:, None].chunk(4, -1), strict=True)):
            below = (scores(part, drawn) * sharpness + allowed[:, None, i]).softmax(-1).cumsum(-1)
            passed = (below < luck[..., i, None]).float().sum(-1)
            drawn.append(passed.long().clamp(max=below.shape[-1] - 1))
        return torch.stack(drawn, -1)
