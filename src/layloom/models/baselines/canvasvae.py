"""CanvasVAE (Yamaguchi 2021): the whole masked page passes through one latent vector."""

import torch
from torch import Tensor, nn

from layloom.fields.masks import MAX_ELEMENTS, Examples
from layloom.fields.schema import FIRST, Schema
from layloom.inference.config import NetworkConfig
from layloom.models.baselines.parts import Positions, divergence, draw, mean_over
from layloom.models.flexdm.network import padding_bias
from layloom.models.flexdm.paper import Given, Outputs, Variant, in_order


class CanvasVae(Variant):
    """The number of elements is given in every task, so the original's head for it is left out."""

    def __init__(self, schema: Schema, config: NetworkConfig) -> None:
        super().__init__(schema, config)
        self.readers = config.depth // 2
        self.positions, self.queries = Positions(config.width), Positions(config.width)
        self.lengths = nn.Embedding(MAX_ELEMENTS + 1, config.width)
        self.conditions = nn.ModuleList(nn.Linear(config.width, config.width) for _ in range(config.depth))
        self.norm = nn.LayerNorm(config.width)
        self.latent = nn.Linear(config.width, 2 * config.width)

    def losses(self, examples: Examples) -> dict[str, Tensor]:
        given = Given.of(examples, self.device)
        outputs, distance = self._through(given)
        return self.field_losses(given, outputs) | {"divergence": distance}

    def outputs(self, given: Given) -> Outputs:
        return self._through(given)[0]

    def _through(self, given: Given) -> tuple[Outputs, Tensor]:
        order = self._order(given)
        given, count = given.reordered(order), order.shape[1]
        padding, layers = padding_bias(given.present), list(zip(self.blocks, self.conditions, strict=True))
        state = self.encoder(given.inputs, given.vectors) + self.positions(count)
        length = self.lengths(given.present.sum(1))
        for block, condition in layers[: self.readers]:
            state = block(state + condition(length)[:, None], padding, None)
        mean, log_variance = self.latent(mean_over(self.norm(state).relu(), given.present)).float().chunk(2, -1)
        latent = draw(mean, log_variance) if self.training else mean
        state = self.queries(count)
        for block, condition in layers[self.readers :]:
            state = block(state + condition(latent)[:, None], padding, None)
        zero = torch.zeros_like(mean)
        return self.headed(in_order(state, order.argsort(1))), divergence(mean, log_variance, zero, zero).mean(1).sum()

    def _order(self, given: Given) -> Tensor:
        """By type and then box, as far as they are shown. To sort by the true values would give hidden ones away."""
        key = (~given.present).long()
        for name in ("type", "left", "top", "width", "height"):
            key = key * (FIRST + self.schema.by_name[name].classes) + given.inputs[..., self.schema.column[name]]
        return key.argsort(dim=1, stable=True)
