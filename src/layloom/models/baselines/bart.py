"""BART (Lewis et al. 2020): half the blocks read the masked page, and half write it out, an element at a step."""

import torch
from torch import Tensor, nn

from layloom.fields.masks import Examples
from layloom.fields.schema import Schema
from layloom.inference.config import NetworkConfig
from layloom.models.baselines.parts import Positions
from layloom.models.baselines.sequential import Sequential, Step
from layloom.models.flexdm.network import Dropout, padding_bias
from layloom.models.flexdm.paper import Given


class _CrossAttention(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(config.width) for _ in range(2))
        self.attention = nn.MultiheadAttention(config.width, config.heads, batch_first=True)
        self.dropout = Dropout(config.dropout)

    def forward(self, state: Tensor, memory: Tensor, present: Tensor) -> Tensor:
        memory = self.norms[1](memory)
        attended, _ = self.attention(self.norms[0](state), memory, memory, ~present, need_weights=False)
        return state + self.dropout(attended)


class Bart(Sequential):
    def __init__(self, schema: Schema, config: NetworkConfig) -> None:
        super().__init__(schema, config)
        self.readers = config.depth // 2
        self.crossings = nn.ModuleList(_CrossAttention(config) for _ in range(config.depth - self.readers))
        self.positions = Positions(config.width)
        self.start = nn.Parameter(torch.randn(config.width) / 2)

    def losses(self, examples: Examples) -> dict[str, Tensor]:
        given = self.teaching(Given.of(examples, self.device))
        state = self._write(self._memory(given), given._replace(inputs=given.truth), given.inputs.shape[1])
        return self.field_losses(given, self.headed(state))

    def stepper(self, given: Given) -> Step:
        memory = self._memory(given)
        return lambda done, place: self.headed(self._write(memory, done, place + 1)[:, -1:])

    def _memory(self, given: Given) -> Tensor:
        state = self.encoder(given.inputs, given.vectors) + self.positions(given.inputs.shape[1])
        for block in self.blocks[: self.readers]:
            state = block(state, padding_bias(given.present), None)
        return state

    def _write(self, memory: Tensor, done: Given, count: int) -> Tensor:
        """The states of the first `count` elements, each from the finished ones before it."""
        earlier = self.encoder(done.inputs[:, :count], {name: v[:, :count] for name, v in done.vectors.items()})
        state = torch.cat([self.start.expand(len(earlier), 1, -1), earlier[:, :-1]], 1) + self.positions(count)
        causal = torch.full((count, count), -1e4, device=state.device).triu(1)
        for crossing, block in zip(self.crossings, self.blocks[self.readers :], strict=True):
            state = block(crossing(state, memory, done.present), causal, None)
        return state
