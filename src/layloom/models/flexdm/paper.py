"""The paper's network as its tables use it, and the base of every network that is set beside it."""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from layloom.fields.masks import Examples, Filled
from layloom.fields.schema import FIRST, MASK, NULL, Vector
from layloom.models.flexdm.network import FlexDM, field_loss

Outputs = dict[str, Tensor]  # For each field, [pages, elements, its logits or its embedding].


class Given(NamedTuple):
    """`Examples` as tensors."""

    inputs: Tensor
    targets: Tensor
    present: Tensor
    vectors: dict[str, Tensor]
    tasks: Tensor

    @classmethod
    def of(cls, examples: Examples, device: torch.device) -> Self:
        def tensor(array: np.ndarray) -> Tensor:
            return torch.from_numpy(array).to(device, non_blocking=True)

        tasks = np.zeros(len(examples.present), np.int64) if examples.tasks is None else examples.tasks
        vectors = {name: tensor(vector).float() for name, vector in examples.vectors.items()}
        inputs, targets = tensor(examples.inputs).long(), tensor(examples.targets).long()
        return cls(inputs, targets, tensor(examples.present), vectors, tensor(tasks))

    @property
    def truth(self) -> Tensor:
        return torch.where(self.inputs == MASK, self.targets, self.inputs)

    def reordered(self, order: Tensor) -> Given:
        inputs, targets, present = (in_order(part, order) for part in self[:3])
        vectors = {name: in_order(vector, order) for name, vector in self.vectors.items()}
        return Given(inputs, targets, present, vectors, self.tasks)


def in_order(values: Tensor, order: Tensor) -> Tensor:
    """[pages, elements, ...] by `order` [pages, elements]."""
    return values[torch.arange(len(order), device=order.device)[:, None], order]


class PaperNetwork(FlexDM):
    @property
    def device(self) -> torch.device:
        return self.encoder.offsets.device

    def read(self, given: Given) -> Tensor:
        """[pages, elements, width], for the heads."""
        return self.states(given.inputs, None, given.present, given.vectors)

    def outputs(self, given: Given) -> Outputs:
        return self.headed(self.read(given))

    def headed(self, state: Tensor) -> Outputs:
        return {field.name: head(state) for field, head in zip(self.schema.headed, self.heads, strict=True)}

    @torch.no_grad()
    def predict(self, examples: Examples) -> Filled:
        """Every MASK filled with its likeliest value, for pages of one length."""
        done = self.decode(Given.of(examples, self.device))
        vectors = {name: vector.cpu().numpy() for name, vector in done.vectors.items()}
        return Filled(done.inputs.cpu().numpy().astype(np.int16), vectors)

    def decode(self, given: Given) -> Given:
        return self.filled(given, self.outputs(given))

    def filled(self, given: Given, outputs: Outputs) -> Given:
        best, vectors = given.inputs.clone(), dict(given.vectors)
        for field in self.schema.headed:
            output, columns = outputs[field.name], self.schema.columns(field.name)
            if isinstance(field, Vector):
                best[..., columns] = FIRST
                vectors[field.name] = torch.where(given.inputs[..., columns] == MASK, output, vectors[field.name])
            else:
                best[..., columns] = output.unflatten(-1, (field.columns, -1)).argmax(-1) + FIRST
        return given._replace(inputs=torch.where(given.inputs == MASK, best, given.inputs), vectors=vectors)


class Variant(PaperNetwork):
    """The same field encoders, heads and loss around another way to read a page."""

    def losses(self, examples: Examples) -> dict[str, Tensor]:
        given = Given.of(examples, self.device)
        return self.field_losses(given, self.outputs(given))

    def field_losses(self, given: Given, outputs: Outputs) -> dict[str, Tensor]:
        """What was not asked is zeroed and not left out, as picking by a mask makes the CPU wait for the GPU."""
        losses = {}
        for field in self.schema.headed:
            output, true = outputs[field.name], given.targets.narrow(-1, self.schema.column[field.name], field.columns)
            if isinstance(field, Vector):
                losses[field.name] = field_loss(
                    field, *(v * (true != NULL) for v in (output, given.vectors[field.name]))
                )
            else:
                losses[field.name] = field_loss(field, output, true - FIRST)
        return losses
