"""Filling a page one element at a time, each knowing those before it."""

from collections.abc import Callable

import torch
from torch import Tensor

from layloom.fields.schema import FIRST, MASK, NULL, Schema
from layloom.inference.config import NetworkConfig
from layloom.models.flexdm.paper import Given, Outputs, Variant, in_order

# From the page so far and a place in it, the outputs [pages, 1, ...] for the element at that place.
Step = Callable[[Given, int], Outputs]


class Sequential(Variant):
    absence: Tensor

    def __init__(self, schema: Schema, config: NetworkConfig) -> None:
        super().__init__(schema, config)
        # For each type and column: how often training saw no value there, less how often it saw one.
        self.register_buffer("absence", torch.zeros(FIRST + schema.label("type").classes, schema.width))

    def stepper(self, given: Given) -> Step:
        raise NotImplementedError

    def teaching(self, given: Given) -> Given:
        """In the order of decoding. It also notes which fields each type has, so that decoding can leave the rest."""
        if self.training:
            truth = given.truth[given.present]
            votes = torch.where(truth == NULL, 1.0, -1.0) / len(truth)
            self.absence.mul_(0.999).index_add_(0, truth[:, self.schema.column["type"]], votes)
        return given.reordered(_order(given))

    def decode(self, given: Given) -> Given:
        order = _order(given)
        asked = given.reordered(order)
        step = self.stepper(asked)
        done = asked._replace(inputs=asked.inputs.clone(), vectors={k: v.clone() for k, v in asked.vectors.items()})
        answers = asked.inputs.clone()
        for place in (asked.inputs == MASK).any(-1).any(0).nonzero()[:, 0].tolist():
            row = asked.reordered(torch.full_like(order[:, :1], place))
            filled = self.filled(row, step(done, place))
            absent = (self.absence[filled.inputs[..., self.schema.column["type"]]] > 0) & (row.inputs == MASK)
            answers[:, place] = filled.inputs[:, 0]
            done.inputs[:, place] = filled.inputs.masked_fill(absent, NULL)[:, 0]
            for name, vector in filled.vectors.items():
                done.vectors[name][:, place] = vector[:, 0]
        back = order.argsort(1)
        return done.reordered(back)._replace(inputs=in_order(answers, back))


def _order(given: Given) -> Tensor:
    """Whole elements first, so that a lone hidden one is last, and sees them all."""
    return ((given.inputs == MASK).any(-1) + 2 * ~given.present).argsort(dim=1, stable=True)
