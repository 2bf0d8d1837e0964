"""The output layer. A node is one compact token, read out in five parts: its type, then its four edges."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from layloom.fields.graph_nodes import PAIR_FEATURES
from layloom.fields.schema import fourier
from layloom.inference.asr import BINS
from layloom.models.flexdm.tables import Scores, Table

WIDTH, KEY_WIDTH = 128, 16
NEVER = -1e4
_LINES = BINS + 1


class Surroundings(NamedTuple):
    """What the nodes in some rows can be placed by. A row may stand for many draws."""

    window: Tensor  # [pages, rows, 4, 2]: the least and most line that each edge's relations allow
    pairs: Tensor  # [pages, rows, nodes, PAIR_FEATURES]
    age: Tensor  # [rows, nodes]: how many steps ago the node was written; 0 or less if it has not been
    lines: Tensor  # [pages, nodes, 4]
    keys: Tensor  # [pages, nodes, KEY_WIDTH]


class EdgeHead(nn.Module):
    """Logits for one edge: by its place, its distance from each end of its window, and the nodes that it can copy."""

    def __init__(self, edge: int) -> None:
        super().__init__()
        self.edge, self.copies = edge, 2 if edge < 2 else 3
        self.earlier = nn.ModuleList(Table(_LINES, WIDTH, fourier(_LINES), spread=0.5) for _ in range(edge))
        self.mix = nn.Linear(WIDTH, WIDTH)
        self.scores = nn.ModuleList(Scores(WIDTH, _LINES, fourier(_LINES)) for _ in range(self.copies + 1))
        self.queries = nn.Linear(WIDTH, self.copies * KEY_WIDTH + 1)
        self.kinship = nn.Linear(PAIR_FEATURES + 1 + edge, self.copies)

    def forward(self, context: Tensor, own: list[Tensor], around: Surroundings) -> Tensor:
        """context [pages, rows, WIDTH] and the node's earlier edges, each [pages, rows] -> [pages, rows, lines]"""
        for table, line in zip(self.earlier, own, strict=True):
            context = context + nn.functional.embedding(line, table())
        hidden = context.relu()
        hidden = hidden + self.mix(hidden).relu()
        line = torch.arange(_LINES, device=context.device)
        least, most = around.window[:, :, self.edge, :, None].unbind(-2)
        distances = [line - least + 1, most - line + 1]  # Every line outside the window shares the score at 0.
        if self.edge >= 2:
            distances.append(line - own[self.edge - 2][..., None])
        logits = self.scores[0](hidden).float() + self._copying(hidden, own, around)
        for scores, distance in zip(self.scores[1:], distances, strict=True):
            logits = logits + scores(hidden).float().gather(-1, distance.clamp(0, BINS).expand_as(logits))
        return logits.masked_fill(distances[2] < 1 if self.edge >= 2 else line == BINS, NEVER)

    def _copying(self, hidden: Tensor, own: list[Tensor], around: Surroundings) -> Tensor:
        """A bonus for each line that aligns this node with an earlier one, or gives it that one's size or centre."""
        others = around.lines[:, None].expand(-1, hidden.shape[1], -1, -1)
        near, far = others[..., self.edge % 2], others[..., self.edge % 2 + 2]
        targets = [near, far]
        if self.edge >= 2:
            start = own[self.edge - 2][..., None]
            targets = [far, start + far - near, near + far - start]
        clues = [others[..., i] == line[..., None] for i, line in enumerate(own)]
        clues.append(1 / around.age.clamp(min=1).expand_as(near))
        clues_and_pairs = torch.cat([torch.stack(clues, -1), around.pairs.expand(*near.shape, -1)], -1)
        queries, centring = self.queries(hidden).float().split(self.copies * KEY_WIDTH, -1)
        with torch.autocast(hidden.device.type, enabled=False):
            liking = queries.reshape(len(queries), -1, KEY_WIDTH) @ around.keys.float().mT
            liking = liking.unflatten(1, (-1, self.copies)).mT / 4 + 3 * self.kinship(clues_and_pairs)
        target = torch.stack(targets, -1)
        pull = liking.clamp(max=20).exp() * ((around.age > 0)[..., None] & (target >= 0) & (target <= BINS))
        bonus = pull.new_zeros(*hidden.shape[:2], _LINES)
        bonus = bonus.scatter_add(-1, target.clamp(0, BINS).flatten(2), pull.flatten(2)).log1p()
        return bonus.scatter_add(-1, BINS - own[0][..., None], 2 * centring) if self.edge == 2 else bonus


class NodeHead(nn.Module):
    def __init__(self, width: int, types: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.types = nn.Linear(width, types)
        self.context = nn.Linear(width, 4 * WIDTH)
        self.typed = nn.Embedding(types, 4 * WIDTH)
        self.edges = nn.ModuleList(EdgeHead(edge) for edge in range(4))
        nn.init.normal_(self.typed.weight, std=0.1)

    def type_logits(self, state: Tensor) -> Tensor:
        return self.types(self.norm(state)).float()

    def contexts(self, state: Tensor, types: Tensor) -> tuple[Tensor, ...]:
        """One for each edge."""
        return (self.context(self.norm(state)) + self.typed(types)).chunk(4, -1)


def to_lines(edges: Tensor) -> Tensor:
    """[..., 4] shares of the canvas -> the nearest lines that leave the box an area."""
    lines = (edges * BINS).round().long()
    near = lines[..., :2].clamp(0, BINS - 1)
    return torch.cat([near, torch.maximum(lines[..., 2:], near + 1).clamp(max=BINS)], -1)
