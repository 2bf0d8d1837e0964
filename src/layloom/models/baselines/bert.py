"""BERT (Devlin et al. 2019): a token for each field, not for each element."""

from torch import Tensor, nn

from layloom.fields.schema import Schema
from layloom.inference.config import NetworkConfig
from layloom.models.baselines.parts import Positions, field_states
from layloom.models.flexdm.network import Block
from layloom.models.flexdm.paper import Given, Outputs, Variant


class _LongBlock(Block):
    """A page is up to 500 tokens here, too many to keep every attention score."""

    def attend(self, query: Tensor, key: Tensor, value: Tensor, padding: Tensor | None, _: Tensor | None) -> Tensor:
        return nn.functional.scaled_dot_product_attention(query, key, value, padding)


class Bert(Variant):
    """A token's place is its element's position and its field's table. The authors' one table is too short."""

    def __init__(self, schema: Schema, config: NetworkConfig) -> None:
        super().__init__(schema, config)
        self.blocks = nn.ModuleList(_LongBlock(config, False) for _ in range(config.depth))
        self.positions = Positions(config.width)

    def outputs(self, given: Given) -> Outputs:
        fields = field_states(self.schema, self.encoder, given.inputs, given.vectors)
        _, elements, count, _ = fields.shape
        state = (fields * count**0.5 + self.positions(elements)[:, None]).flatten(1, 2)
        seen = given.present.repeat_interleave(count, 1)[:, None, None]
        for block in self.blocks:
            state = block(state, seen, None)
        own = dict(zip(self.schema.by_name, state.unflatten(1, (elements, count)).unbind(2), strict=True))
        return {f.name: head(own[f.name]) for f, head in zip(self.schema.headed, self.heads, strict=True)}
