"""The networks, rearranged for ONNX Runtime: the same sums, with few copies and little that goes unread."""

from typing import cast

import torch
from torch import Tensor, nn

from layloom.models.flexdm import FlexDM
from layloom.models.flexdm.boxes import NEVER, BoxHead, EdgeScores
from layloom.models.flexdm.network import BIAS_GAIN, Block
from layloom.models.flexdm.relations import channels, summary
from layloom.models.flexdm.tables import Scores


class NetworkGraph(nn.Module):
    """`FlexDM.forward`, for the elements `asked` [pages, m] if there are relations.

    The state is [elements, pages, width], as ONNX Runtime can multiply the heads of that where they lie.
    """

    def __init__(self, network: FlexDM) -> None:
        super().__init__()
        self.network = network
        self.blocks = cast("list[Block]", list(network.blocks))
        self.attentions = nn.ModuleList(map(_Attention, self.blocks))
        heads = [(head.table(), head.bias) for head in cast("list[Scores]", network.heads)]
        self.heads = _linear(*map(torch.cat, zip(*heads, strict=True)))

    def forward(
        self, tokens: Tensor, relations: Tensor | None = None, asked: Tensor | None = None
    ) -> tuple[Tensor, ...]:
        network = self.network
        state = network.encoder(tokens.transpose(0, 1), {})
        if relations is not None:
            relations = channels(relations)
            state = state + network.relation_counts(summary(relations)).transpose(0, 1)
            relations = relations.permute(0, 3, 1, 2)
        for block, attention in zip(self.blocks, self.attentions, strict=True):
            attended = attention(block.norms[0](state), relations)
            if block is self.blocks[-1]:  # From here on, no element looks at another.
                state, attended = _by_page(state, asked), _by_page(attended, asked)
            state = block.feed(state + block.attended(attended))
        if relations is None:
            return (self.heads(state),)
        state = network.norm(state)
        return self.heads(state), network.box_context(state)


class _Attention(nn.Module):
    def __init__(self, block: Block) -> None:
        super().__init__()
        self.heads, whole = block.heads, block.query_key_value
        self.parts = nn.ModuleList(map(_linear, whole.weight.chunk(3), whole.bias.chunk(3), strict=True))
        self.bias = None if block.relation_bias is None else nn.Parameter(BIAS_GAIN * block.relation_bias.T)

    def forward(self, state: Tensor, relations: Tensor | None) -> Tensor:
        """state [elements, pages, width], relations [1, channels, elements, elements]"""
        query, key, value = (part(state).unflatten(-1, (self.heads, -1)) for part in self.parts)
        scores: Tensor = query.permute(1, 2, 0, 3) @ key.permute(1, 2, 3, 0) * query.shape[-1] ** -0.5
        if relations is not None and self.bias is not None:
            scores = scores + (self.bias @ relations.flatten(2)).unflatten(2, relations.shape[2:])
        attended: Tensor = scores.softmax(-1) @ value.permute(1, 2, 0, 3)
        return attended.permute(2, 0, 1, 3).flatten(2)


def _by_page(rows: Tensor, asked: Tensor | None) -> Tensor:
    """[elements, pages, width] -> [pages, m or elements, width]"""
    if asked is None:
        return rows.transpose(0, 1)
    pages = rows.shape[1]
    return nn.functional.embedding(asked * pages + torch.arange(pages)[:, None], rows.flatten(0, 1))


class BoxGraph(nn.Module):
    """`BoxHead.forward`."""

    def __init__(self, head: BoxHead) -> None:
        super().__init__()
        self.edges = nn.ModuleList(map(_Edge, cast("list[EdgeScores]", head.edges)))

    def forward(self, context: Tensor, luck: Tensor, allowed: Tensor, sharpness: Tensor) -> Tensor:
        drawn: list[Tensor] = []
        parts = zip(self.edges, context[:, None].chunk(4, -1), allowed.chunk(4, 1), luck.chunk(4, -1), strict=True)
        for edge, own, bias, uniform in parts:
            chances = (edge(own, drawn) * sharpness + bias).softmax(-1)
            # A running sum is ten times as fast down the rows as along them.
            below = chances.flatten(0, 1).T.cumsum(0).T.reshape(chances.shape)
            drawn.append((below < uniform).float().sum(-1).clamp(max=chances.shape[-1] - 1).long())
        return torch.stack(drawn, -1)


class _Edge(nn.Module):
    """`EdgeScores.forward`, which looks up where each far edge finds its size and its centre."""

    sizes: Tensor
    centres: Tensor

    def __init__(self, scores: EdgeScores) -> None:
        super().__init__()
        self.scores, bins = scores, len(scores.place.bias)
        near, far = torch.arange(bins)[:, None], torch.arange(bins)
        self.register_buffer("sizes", torch.where(far < near, bins, far - near))
        self.register_buffer("centres", far + near)
        if scores.edge >= 2:  # One more size, which never comes up, stands for all that are negative.
            weight = nn.functional.pad(scores.size.table(), (0, 0, 0, 1))
            self.size = _linear(weight, nn.functional.pad(scores.size.bias, (0, 1), value=NEVER))

    def forward(self, context: Tensor, earlier: list[Tensor]) -> Tensor:
        scores = self.scores
        for table, bins in zip(scores.earlier, earlier, strict=True):
            context = context + nn.functional.embedding(bins, table())
        hidden = context.relu()
        hidden = hidden + scores.mix(hidden).relu()
        logits: Tensor = scores.place(hidden)
        if scores.edge >= 2:
            logits = logits + self.size(hidden).gather(-1, nn.functional.embedding(earlier[-2], self.sizes))
        if scores.edge == 2:
            logits = logits + scores.centre(hidden).gather(-1, nn.functional.embedding(earlier[-2], self.centres))
        return logits


def _linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
    layer.weight, layer.bias = nn.Parameter(weight.detach().clone()), nn.Parameter(bias.detach().clone())
    return layer
