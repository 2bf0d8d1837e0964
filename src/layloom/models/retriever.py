"""The network that chooses pictures and copy: FlexDM, with two changes that let it learn from few designs.

Its answer is a weighted mean of the page's other embeddings plus what the head predicts, so it starts from what the
encoder already knows to be alike. Its loss is that of picking the true one from the batch, where the paper's is the
squared error, which is least for a bland average.
"""

import torch
from torch import Tensor, nn

from layloom.fields.masks import Examples
from layloom.fields.schema import FIRST, NULL, Schema
from layloom.inference.config import NetworkConfig
from layloom.models.flexdm.paper import Given, Outputs, Variant

_KEY = 16
_READ, _PREDICTED = 0.25, 0.05  # Embeddings are a fingerprint of their page, so they are learnt from slowly.
_NEVER = -1e4


class Retriever(Variant):
    """An answer's product with a candidate's embedding is that candidate's logit."""

    def __init__(self, schema: Schema, config: NetworkConfig) -> None:
        super().__init__(schema, config)
        count = len(schema.vectors)
        self.norm = nn.LayerNorm(config.width)
        self.asks, self.offers = (nn.Linear(config.width, count * _KEY) for _ in range(2))
        self.gains = nn.Linear(config.width, count)
        self.blur = nn.Dropout(0.5)

    def outputs(self, given: Given) -> Outputs:
        fields, tokens = self.schema.vectors, given.inputs
        blurred = {name: self.blur(vector) * _READ for name, vector in given.vectors.items()}
        state = self.norm(self.states(tokens, None, given.present, blurred))
        shown = torch.cat([tokens[..., self.schema.column[field.name]] == FIRST for field in fields], 1)
        sources = torch.cat([given.vectors[field.name] for field in fields], 1) * shown[..., None]
        offers = torch.cat(self.offers(state).chunk(len(fields), -1), 1)  # [pages, fields * elements, key]
        asks, gains = self.asks(state).chunk(len(fields), -1), (self.gains(state) / 4).sigmoid()
        outputs = self.headed(state)
        for i, field in enumerate(fields):
            weights = (asks[i] @ offers.transpose(1, 2) / _KEY + _NEVER * ~shown[:, None]).softmax(-1)
            outputs[field.name] = _PREDICTED * outputs[field.name] + 2 * gains[..., i, None] * (weights @ sources)
        return outputs

    def forward(
        self,
        tokens: Tensor,
        relations: Tensor | None = None,
        vectors: dict[str, Tensor] | None = None,  # type: ignore[override]
    ) -> tuple[Tensor, ...]:
        present = tokens[..., 0] != NULL
        outputs = self.outputs(Given(tokens, tokens, present, vectors or {}, tokens))
        return (torch.cat(list(outputs.values()), -1),)

    def losses(self, examples: Examples) -> dict[str, Tensor]:
        given = Given.of(examples, self.device)
        outputs, losses = self.outputs(given), {}
        for field in self.schema.vectors:
            asked = given.targets[..., self.schema.column[field.name]] != NULL
            true = given.vectors[field.name][asked]
            logits = (outputs[field.name][asked] @ true.T).float()
            same = true @ true.T > 0.99 * field.length**2  # Templates repeat their pictures and their words.
            losses[field.name] = (logits.logsumexp(-1) - (logits + _NEVER * ~same).logsumexp(-1)).sum()
        return losses
