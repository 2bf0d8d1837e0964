"""LayoutVAE's way (Jyothi et al. 2019): element by element, with a small conditional VAE for each field."""

import torch
from torch import Tensor, nn

from layloom.fields.masks import Examples
from layloom.fields.schema import MASK, NULL, Schema
from layloom.inference.config import NetworkConfig
from layloom.models.baselines.parts import divergence, draw, field_states
from layloom.models.baselines.sequential import Sequential, Step
from layloom.models.flexdm.network import field_head
from layloom.models.flexdm.paper import Given, Outputs

_LATENT, _TRUTH, _DECODED = 32, 128, 64


def _gaussian(width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, _LATENT), nn.ReLU(), nn.Linear(_LATENT, 2 * _LATENT))


class _FieldVae(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.prior, self.posterior = _gaussian(width), _gaussian(width + _TRUTH)
        self.truth = nn.Linear(width, _TRUTH)
        self.decoder = nn.Sequential(nn.Linear(width + _LATENT, 128), nn.ReLU(), nn.Linear(128, _DECODED), nn.ReLU())

    def forward(self, context: Tensor) -> Tensor:
        """Decode the prior's mean."""
        return self.decoder(torch.cat([context, self.prior(context)[..., :_LATENT]], -1))

    def rebuild(self, context: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
        """Decode a draw from the posterior; and how far that is from the prior."""
        posterior = self.posterior(torch.cat([context, self.truth(truth)], -1)).float().chunk(2, -1)
        distance = divergence(*posterior, *self.prior(context).float().chunk(2, -1)).sum(-1)
        return self.decoder(torch.cat([context, draw(*posterior)], -1)), distance


class Cvae(Sequential):
    def __init__(self, schema: Schema, config: NetworkConfig) -> None:
        super().__init__(schema, config)
        self.vaes = nn.ModuleList(_FieldVae(config.width) for _ in schema.headed)
        self.heads = nn.ModuleList(field_head(field, _DECODED) for field in schema.headed)

    def losses(self, examples: Examples) -> dict[str, Tensor]:
        """Each page is stopped at a random step. Elements are shuffled, so any unfinished one could be the next."""
        given = self.teaching(Given.of(examples, self.device))
        truth, hidden = given.truth, (given.inputs == MASK).any(-1)
        steps = torch.rand(len(hidden), 1, device=self.device) * hidden.sum(1, keepdim=True) * self.training
        finished = (hidden.cumsum(1) <= steps)[..., None]
        given = given._replace(
            inputs=torch.where(finished, truth, given.inputs), targets=given.targets.masked_fill(finished, NULL)
        )
        context = self.read(given)
        true = field_states(self.schema, self.encoder, truth, given.vectors).unbind(2)
        outputs, distances = {}, []
        for field, vae, head in zip(self.schema.headed, self.vaes, self.heads, strict=True):
            assert isinstance(vae, _FieldVae)
            decoded, distance = vae.rebuild(context, true[self.schema.fields.index(field)])
            outputs[field.name] = head(decoded)
            distances.append((distance * (given.targets[..., self.schema.column[field.name]] != NULL)).sum())
        return self.field_losses(given, outputs) | {"divergence": torch.stack(distances).sum()}

    def stepper(self, given: Given) -> Step:
        def step(done: Given, place: int) -> Outputs:
            context = self.read(done)[:, place : place + 1]
            parts = zip(self.schema.headed, self.vaes, self.heads, strict=True)
            return {field.name: head(vae(context)) for field, vae, head in parts}

        return step
