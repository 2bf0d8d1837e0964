"""The graph representation module (sections 3.2 and 3.3): node features, the encoder and the relation decoder."""

import itertools

import torch
from torch import Tensor, nn
from torch.nn import functional

from layloom.fields.graph import CHANNELS, PARALLEL
from layloom.fields.graph_nodes import LABELS, PAIR_FEATURES, WORD_BUCKETS
from layloom.inference.asr import AsrConfig

WAVES = 16
_HEADS = 4
_PAIR_WIDTH = 48
_TEMPERATURE = 0.1


def waves(lengths: Tensor) -> Tensor:
    """[..., k] shares of the canvas -> [..., k * WAVES]. One that is open (NaN) is all zeros."""
    known = ~lengths.isnan()[..., None]
    values = torch.where(known, lengths[..., None], 0)
    angles = values * (torch.pi * 2 ** torch.arange(WAVES // 2 - 1, device=lengths.device))
    return (torch.cat([torch.ones_like(values), 4 * values - 2, angles.sin(), angles.cos()], -1) * known).flatten(-2)


def tallies(pairs: Tensor) -> Tensor:
    """A node's row of the matrix, in a form that depends on neither the order nor the number of nodes."""
    sums = pairs.sum(-2)
    return torch.cat([torch.log(1 + sums), 3 * sums / torch.ones_like(pairs[..., :1]).sum(-2)], -1)


class NodeFeatures(nn.Module):
    """Eq. 1. A missing label or text has its own row, and a missing box or picture leaves its layer's bias."""

    starts: Tensor

    def __init__(self, config: AsrConfig) -> None:
        super().__init__()
        width = config.node_width
        self.labels = nn.Embedding(sum(LABELS.values()), width)
        self.words = nn.Embedding(WORD_BUCKETS, width)
        self.box = nn.Linear(6 * WAVES, width)
        self.picture = nn.Linear(config.picture_width, width)
        self.mix = nn.Sequential(nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width))
        nn.init.normal_(self.labels.weight, std=0.15)
        nn.init.normal_(self.words.weight, std=0.05)
        starts = [0, *itertools.accumulate(LABELS.values())][:-1]
        self.register_buffer("starts", torch.tensor(starts), persistent=False)

    def forward(self, labels: Tensor, words: Tensor, shapes: Tensor, pictures: Tensor) -> Tensor:
        parts = self.labels(labels + self.starts).sum(-2) + self.words(words).sum(-2)
        parts = parts + self.box(waves(shapes)) + self.picture(pictures)
        return parts + self.mix(parts)


class GraphLayer(nn.Module):
    """Message passing in which the relations decide whom a node listens to, and are part of what it hears."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.ask = nn.Linear(width, 3 * width)
        self.hear = nn.Linear(width + _HEADS * PAIR_FEATURES, width)
        self.update = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 3 * width), nn.GELU(), nn.Linear(3 * width, width)
        )

    def forward(self, state: Tensor, pairs: Tensor, bias: Tensor) -> Tensor:
        query, key, value = self.ask(self.norm(state)).unflatten(-1, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        # The products are too small for bfloat16 to pay.
        with torch.autocast(state.device.type, enabled=False):
            weights = (query.float() @ key.float().mT * query.shape[-1] ** -0.5 + bias).softmax(-1)
            heard = torch.cat([(weights @ value.float()).transpose(1, 2), weights.transpose(1, 2) @ pairs], -1)
        state = state + self.hear(heard.flatten(2))
        return state + self.update(state)


class RelationDecoder(nn.Module):
    """Eq. 4: the logit of a yes for every pair and channel."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.ends = nn.Linear(width, 3 * _PAIR_WIDTH)
        self.known = nn.Linear(PAIR_FEATURES, _PAIR_WIDTH)
        self.answer = nn.Sequential(
            nn.ReLU(), nn.Linear(_PAIR_WIDTH, _PAIR_WIDTH), nn.ReLU(), nn.Linear(_PAIR_WIDTH, len(CHANNELS))
        )

    def forward(self, features: Tensor, pairs: Tensor) -> Tensor:
        first, second, kin = self.ends(features).chunk(3, -1)
        hidden = first[:, :, None] + second[:, None] + kin[:, :, None] * kin[:, None] + self.known(pairs)
        logits = self.answer(hidden).permute(0, 3, 1, 2)
        return torch.cat([logits[:, :PARALLEL], logits[:, PARALLEL:] + logits[:, PARALLEL:].mT], 1)


class GraphNetwork(nn.Module):
    def __init__(self, config: AsrConfig) -> None:
        super().__init__()
        width = config.node_width
        self.nodes = NodeFeatures(config)
        self.rows = nn.Linear(2 * PAIR_FEATURES, width)
        self.bias = nn.Linear(PAIR_FEATURES, config.depth * _HEADS, bias=False)
        self.layers = nn.ModuleList(GraphLayer(width) for _ in range(config.depth))
        self.norm = nn.LayerNorm(width)
        self.widen = nn.Linear(2 * width, config.graph_width)
        self.weigh = nn.Linear(config.graph_width, 1)
        self.relations = RelationDecoder(config.graph_width)
        self.types = nn.Linear(config.graph_width, len(config.types.labels) + 1)
        nn.init.normal_(self.bias.weight, std=0.3)

    def encode(
        self, labels: Tensor, words: Tensor, shapes: Tensor, pictures: Tensor, pairs: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Eq. 2: each node's features, and their weighted sum at length 1, which stands for the whole graph."""
        own = self.nodes(labels, words, shapes, pictures)
        state = own + self.rows(tallies(pairs))
        biases = 3 * self.bias(pairs).permute(0, 3, 1, 2)
        for layer, bias in zip(self.layers, biases.split(_HEADS, 1), strict=True):
            state = layer(state, pairs, bias)
        features = functional.gelu(self.widen(torch.cat([self.norm(state), own], -1)))
        pooled = (features * self.weigh(features).sigmoid()).sum(1).float()
        return features, functional.normalize(pooled, dim=-1)

    def forward(
        self, labels: Tensor, words: Tensor, shapes: Tensor, pictures: Tensor, pairs: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The fields of `Encoding`."""
        features, embedding = self.encode(labels, words, shapes, pictures, pairs)
        return features, embedding, self.relations(features, pairs), self.types(features)


def contrastive_loss(whole: Tensor, masked: Tensor) -> Tensor:
    """Eq. 3, summed, with the batch's other graphs as negatives. As in SimCSE, the positive is in the sum too."""
    with torch.autocast(whole.device.type, enabled=False):
        similarity = masked @ whole.T / _TEMPERATURE
    return functional.cross_entropy(similarity, torch.arange(len(whole), device=whole.device), reduction="sum")
