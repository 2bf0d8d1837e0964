"""FlexDM with one thing changed: Table 2's three rows, and the positions that the paper gives it on RICO."""

import torch
from torch import Tensor, nn
from torch.func import functional_call

from layloom.fields.masks import TASKS, Examples
from layloom.fields.schema import FIRST, NULL, Schema, Vector
from layloom.inference.config import NetworkConfig
from layloom.models.baselines.parts import Positions, field_states, mean_over
from layloom.models.flexdm.network import Block, Encoder, padding_bias
from layloom.models.flexdm.paper import Given, Outputs, Variant


class WithPositions(Variant):
    def __init__(self, schema: Schema, config: NetworkConfig) -> None:
        super().__init__(schema, config)
        self.positions = Positions(config.width)

    def read(self, given: Given) -> Tensor:
        state = self.encoder(given.inputs, given.vectors) + self.positions(given.inputs.shape[1])
        return _through(self.blocks, state, given.present)


class WithTask(Variant):
    """A token that names the task goes before the elements."""

    def __init__(self, schema: Schema, config: NetworkConfig) -> None:
        super().__init__(schema, config)
        self.tasks = nn.Embedding(len(TASKS), config.width)

    def read(self, given: Given) -> Tensor:
        state = torch.cat([self.tasks(given.tasks)[:, None], self.encoder(given.inputs, given.vectors)], 1)
        return _through(self.blocks, state, nn.functional.pad(given.present, (1, 0), value=True))[:, 1:]


class _LoneBlock(Block):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config, False)
        del self.query_key_value, self.attended
        self.norms[0] = nn.Identity()

    def forward(self, state: Tensor, padding: Tensor | None, relations: Tensor | None) -> Tensor:
        return self.feed(state)


class WithoutAttention(Variant):
    """Twice as many blocks, for as many parameters. An element knows nothing of the others."""

    def __init__(self, schema: Schema, config: NetworkConfig) -> None:
        super().__init__(schema, config)
        self.blocks = nn.ModuleList(_LoneBlock(config) for _ in range(2 * config.depth))


class _Critic(nn.Module):
    """Tells real pages from completed ones, as LayoutGAN++'s does."""

    def __init__(self, schema: Schema, config: NetworkConfig) -> None:
        super().__init__()
        self.schema, self.encoder = schema, Encoder(schema, config.width)
        self.blocks = nn.ModuleList(Block(config, False) for _ in range(max(config.depth // 2, 1)))
        self.verdict = nn.Sequential(nn.LayerNorm(config.width), nn.Linear(config.width, 1))

    def forward(self, given: Given, guesses: Outputs | None) -> Tensor:
        """[pages]: logits of being real, for the true pages or with `guesses` in the fields that were asked for."""
        terms = list(field_states(self.schema, self.encoder, given.truth, given.vectors).unbind(2))
        for i, (field, table) in enumerate(zip(self.schema.fields, self.encoder.tables, strict=True)):
            if guesses is not None and field.name in guesses:
                guess = guesses[field.name]
                own = (
                    self.encoder.projections[field.name](guess)
                    if isinstance(field, Vector)
                    else guess @ table()[FIRST:]
                )
                terms[i] = torch.where(given.targets[..., self.schema.column[field.name], None] != NULL, own, terms[i])
        state = _through(self.blocks, torch.stack(terms).sum(0), given.present)
        return self.verdict(mean_over(state, given.present))[:, 0].float()


class Adversarial(Variant):
    """Both players move in one step: each one's loss reaches only its own weights."""

    def __init__(self, schema: Schema, config: NetworkConfig) -> None:
        super().__init__(schema, config)
        self.critic = _Critic(schema, config)

    def losses(self, examples: Examples) -> dict[str, Tensor]:
        given = Given.of(examples, self.device)
        outputs = self.outputs(given)
        losses = self.field_losses(given, outputs)
        if not self.training:  # The state of the game says nothing of which weights are best.
            return losses
        guesses = dict(outputs)
        for field in self.schema.headed:
            if not isinstance(field, Vector):  # One class goes forward, and the gradient of its chance comes back.
                logits = outputs[field.name].float().unflatten(-1, (field.columns, -1))
                guesses[field.name] = nn.functional.gumbel_softmax(logits, hard=True).sum(-2)
        fixed = {name: weight.detach() for name, weight in self.critic.named_parameters()}
        fooled = functional_call(self.critic, fixed, (given, guesses))
        real, fake = self.critic(given, None), self.critic(given, {name: g.detach() for name, g in guesses.items()})
        cost = nn.functional.softplus
        return losses | {"adversarial": cost(-fooled).sum(), "critic": (cost(-real) + cost(fake)).sum()}


def _through(blocks: nn.ModuleList, state: Tensor, present: Tensor) -> Tensor:
    padding = padding_bias(present)
    for block in blocks:
        state = block(state, padding, None)
    return state
