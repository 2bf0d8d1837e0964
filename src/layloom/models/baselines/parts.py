"""What several baselines share."""

import torch
from torch import Tensor, nn

from layloom.document import InputError
from layloom.fields.masks import MAX_ELEMENTS
from layloom.fields.schema import Schema
from layloom.models.flexdm.network import Encoder


class Positions(nn.Module):
    """A learned vector for each place in the list of elements."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(MAX_ELEMENTS, width) / 2)

    def forward(self, count: int) -> Tensor:
        if count > len(self.table):
            raise InputError(f"this network takes pages of up to {len(self.table)} elements, not {count}")
        return self.table[:count]


def field_states(schema: Schema, encoder: Encoder, tokens: Tensor, vectors: dict[str, Tensor]) -> Tensor:
    """[pages, elements, fields, width]: the terms of Eq. 1, before they are summed."""
    columns = nn.functional.embedding(tokens + encoder.offsets, encoder.table())
    terms = []
    for field, own in zip(schema.fields, columns.split([f.columns for f in schema.fields], 2), strict=True):
        projected = encoder.project(field.name, tokens, vectors[field.name]) if field.name in vectors else 0
        terms.append(own.sum(2) + projected)
    return torch.stack(terms, 2)


def mean_over(state: Tensor, present: Tensor) -> Tensor:
    """[pages, elements, width] -> [pages, width], without the padding."""
    return (state * present[..., None]).sum(1) / present.sum(1, keepdim=True)


def draw(mean: Tensor, log_variance: Tensor) -> Tensor:
    return mean + torch.randn_like(mean) * (log_variance / 2).exp()


def divergence(mean: Tensor, log_variance: Tensor, prior_mean: Tensor, prior_log_variance: Tensor) -> Tensor:
    """Kullback-Leibler, from one Gaussian to another, in each dimension."""
    ratio = log_variance - prior_log_variance
    return (ratio.exp() + (mean - prior_mean).square() * (-prior_log_variance).exp() - 1 - ratio) / 2
