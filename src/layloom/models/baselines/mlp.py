"""Zhao et al. (2018): a perceptron that styles one text from its own fields and a summary of its page."""

import torch
from torch import Tensor, nn

from layloom.fields.schema import Schema
from layloom.inference.config import NetworkConfig
from layloom.models.baselines.parts import mean_over
from layloom.models.flexdm.network import Dropout
from layloom.models.flexdm.paper import Given, Variant


class Mlp(Variant):
    """Their summary is of a screenshot and tags. This one is the mean of the elements, so it sees what FlexDM sees."""

    def __init__(self, schema: Schema, config: NetworkConfig) -> None:
        super().__init__(schema, config)
        self.blocks = nn.ModuleList()
        sizes = [(2 * config.width, config.hidden), (config.hidden, config.hidden), (config.hidden, config.width)]
        self.layers = nn.Sequential(*(m for s in sizes for m in (nn.Linear(*s), nn.ReLU(), Dropout(config.dropout))))

    def read(self, given: Given) -> Tensor:
        own = self.encoder(given.inputs, given.vectors)
        return self.layers(torch.cat([own, mean_over(own, given.present)[:, None].expand_as(own)], -1))
