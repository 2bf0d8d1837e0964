"""Eq. 5: the MLP that turns graph features and the relation matrix into the language model's input tokens."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from layloom.fields.graph import CONTAIN
from layloom.fields.graph_nodes import PAIR_FEATURES
from layloom.inference.asr import BINS, AsrConfig
from layloom.models.asr.graph import WAVES, tallies, waves
from layloom.models.asr.head import KEY_WIDTH, Surroundings

_DENIED, _CONVERSE = 4, 11  # Where these start among the pair features.


class Prompt(NamedTuple):
    """All that is known before anything is written. The nodes are in the order of writing."""

    graph: Tensor  # [pages, token width]
    nodes: Tensor  # [pages, nodes, token width]
    keys: Tensor  # [pages, nodes, KEY_WIDTH]
    pairs: Tensor  # [pages, nodes, nodes, PAIR_FEATURES]


class Connector(nn.Module):
    def __init__(self, config: AsrConfig) -> None:
        super().__init__()
        width = config.token_width
        self.graph = nn.Linear(config.graph_width, width)
        self.features = nn.Linear(config.graph_width, width + KEY_WIDTH)
        self.rows = nn.Linear(4 * PAIR_FEATURES + 6 * WAVES, width)
        self.written = nn.Linear((8 + 6) * WAVES + PAIR_FEATURES, width)
        self.last_type = nn.Embedding(len(config.types.labels) + 1, width)
        self.mix = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        nn.init.normal_(self.last_type.weight, std=0.1)

    def prompt(self, features: Tensor, embedding: Tensor, shapes: Tensor, pairs: Tensor) -> Prompt:
        nodes, keys = self.features(features).split(self.graph.out_features, -1)
        later = torch.ones_like(pairs[0, ..., 0]).triu(1)[..., None]
        nodes = nodes + self.rows(torch.cat([tallies(pairs), tallies(pairs * later), waves(shapes)], -1))
        return Prompt(self.graph(embedding * embedding.shape[-1] ** 0.5), nodes, keys, pairs)

    def forward(self, prompt: Prompt, types: Tensor, lines: Tensor, rows: Tensor) -> tuple[Tensor, Surroundings]:
        """The tokens for the nodes in `rows`. Of `types` and `lines`, each token reads only those of earlier nodes."""
        pairs, age = prompt.pairs[:, rows], rows[:, None] - torch.arange(lines.shape[1], device=rows.device)
        window = _window(pairs.bool() & (age > 0)[..., None], lines)
        last, is_first = (rows - 1).clamp(min=0), rows == 0
        box = torch.cat([lines[:, last], lines[:, last, 2:] - lines[:, last, :2]], -1) / BINS
        seen = torch.cat([window.flatten(2) / BINS, box.masked_fill(is_first[:, None], torch.nan)], -1)
        tokens = prompt.nodes[:, rows] + self.last_type(types[:, last] * ~is_first)
        tokens = tokens + self.written(torch.cat([waves(seen), prompt.pairs[:, rows, last]], -1))
        return tokens + self.mix(tokens), Surroundings(window, pairs, age, lines, prompt.keys)


def _window(pairs: Tensor, lines: Tensor) -> Tensor:
    """[pages, rows, 4, 2]: the matrix pooled over the earlier nodes, into the range that it leaves to each edge."""
    holds, held = pairs[..., CONTAIN, None], pairs[..., _CONVERSE + CONTAIN, None]

    def sides(start: int) -> Tensor:
        return pairs[..., start : start + 2].flip(-1)  # LEFT then TOP, as x comes before y.

    before, not_before, after, not_after = map(sides, (0, _DENIED, _CONVERSE, _CONVERSE + _DENIED))
    near, far = lines[:, None].chunk(2, -1)
    least = torch.cat([torch.maximum(after * far, held * near), torch.maximum(holds * far, not_before * near)], -1)
    near, far = BINS - near, BINS - far
    spare = torch.cat([torch.maximum(holds * near, not_after * far), torch.maximum(before * near, held * far)], -1)
    return torch.stack([least.amax(2), BINS - spare.amax(2)], -1)
