"""The network of section 3.3: field encoders summed into one token per element, Transformer blocks, field heads.

The paper's network and the product's are two settings of this class. The product's also reads relations, as an
attention bias and as counts, and has a box head that it can sample from.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from layloom.fields.masks import Examples
from layloom.fields.schema import EDGES, FIRST, NULL, Field, Schema, Vector
from layloom.inference.config import NetworkConfig
from layloom.models.flexdm.boxes import BoxHead
from layloom.models.flexdm.relations import CHANNELS, SUMMARY, channels, summary
from layloom.models.flexdm.tables import Scores, Table

BIAS_GAIN = 4  # Adam moves all weights at one pace, and these must grow to several logits.
_EPSILON = 1e-3  # Keras's, which the authors' layer norms have.


class Encoder(nn.Module):
    """Eq. 1."""

    offsets: Tensor

    def __init__(self, schema: Schema, width: int) -> None:
        super().__init__()
        self.schema = schema
        spread = len(schema.fields) ** -0.5 / 2
        self.tables = nn.ModuleList(Table(FIRST + f.classes, width, f.basis(), spread) for f in schema.fields)
        self.projections = nn.ModuleDict(
            {f.name: nn.Linear(f.size, width) for f in schema.fields if isinstance(f, Vector)}
        )
        # The tables are looked up as one. Each is followed by a row of zeros, for a Vector that is present.
        starts = np.cumsum([0, *(FIRST + f.classes + isinstance(f, Vector) for f in schema.fields)])[:-1]
        offsets = torch.tensor(np.repeat(starts, [f.columns for f in schema.fields]))
        self.register_buffer("offsets", offsets, persistent=False)

    def table(self) -> Tensor:
        tables = [
            nn.functional.pad(table(), (0, 0, 0, 1)) if isinstance(field, Vector) else table()
            for field, table in zip(self.schema.fields, self.tables, strict=True)
        ]
        return torch.cat(tables)

    def project(self, name: str, tokens: Tensor, vector: Tensor) -> Tensor:
        return self.projections[name](vector) * (tokens[..., self.schema.column[name], None] == FIRST)

    def forward(self, tokens: Tensor, vectors: Mapping[str, Tensor]) -> Tensor:
        rows, table = tokens.long() + self.offsets, self.table()
        if self.training:  # The same sum without a tensor of every field's vector, but ONNX has no such operator.
            state = nn.functional.embedding_bag(rows.flatten(0, 1), table, mode="sum").unflatten(0, rows.shape[:2])
        else:
            state = nn.functional.embedding(rows, table).sum(-2)
        for name, vector in vectors.items():
            state = state + self.project(name, tokens, vector)
        return state


class Dropout(nn.Dropout):
    """On a CPU, drawing a random number for each value is a tenth of a training step. One draw serves eight here."""

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or values.is_cuda:
            return super().forward(values)
        draws = torch.empty(-(-values.numel() // 8), dtype=torch.int64).random_(-(2**63), None)
        dropped = round(self.p * 256)
        kept = draws.view(torch.uint8)[: values.numel()].view(values.shape) >= dropped
        return values * kept.view(torch.uint8).to(values.dtype).mul_(256 / (256 - dropped))


class Block(nn.Module):
    """A pre-norm Transformer block, as in DeepSVG."""

    def __init__(self, config: NetworkConfig, relations: bool) -> None:
        super().__init__()
        self.heads = config.heads
        self.norms = nn.ModuleList(nn.LayerNorm(config.width, _EPSILON) for _ in range(2))
        self.query_key_value = nn.Linear(config.width, 3 * config.width)
        self.attended = nn.Linear(config.width, config.width)
        self.widen = nn.Linear(config.width, config.hidden)
        self.narrow = nn.Linear(config.hidden, config.width)
        self.dropout = Dropout(config.dropout)
        self.relation_bias = nn.Parameter(torch.randn(CHANNELS, config.heads) / BIAS_GAIN) if relations else None

    def forward(self, state: Tensor, padding: Tensor | None, relations: Tensor | None) -> Tensor:
        projected = self.query_key_value(self.norms[0](state))
        query, key, value = projected.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = self.attend(query, key, value, padding, relations).transpose(1, 2).flatten(2)
        return self.feed(state + self.dropout(self.attended(attended)))

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, padding: Tensor | None, relations: Tensor | None
    ) -> Tensor:
        scores = query @ key.transpose(-1, -2) * query.shape[-1] ** -0.5  # [pages, heads, elements, elements]
        if relations is not None and self.relation_bias is not None:
            scores = scores + (relations @ (BIAS_GAIN * self.relation_bias)).permute(0, 3, 1, 2)
        if padding is not None:
            scores = scores + padding
        return scores.softmax(-1) @ value

    def feed(self, state: Tensor) -> Tensor:
        return state + self.dropout(self.narrow(self.widen(self.norms[1](state)).relu()))


class FlexDM(nn.Module):
    def __init__(self, schema: Schema, config: NetworkConfig) -> None:
        super().__init__()
        self.schema, self.config = schema, config
        self.encoder = Encoder(schema, config.width)
        self.blocks = nn.ModuleList(Block(config, schema.generative) for _ in range(config.depth))
        self.heads = nn.ModuleList(field_head(field, config.width) for field in schema.headed)
        if schema.generative:
            self.relation_counts = nn.Linear(SUMMARY, config.width, bias=False)
            self.norm = nn.LayerNorm(config.width, _EPSILON)
            self.box_context = nn.Linear(config.width, 4 * config.box_width)
            self.boxes = BoxHead(config.box_width, schema.scale("left").bins)

    def states(
        self, tokens: Tensor, relations: Tensor | None, present: Tensor | None, vectors: Mapping[str, Tensor]
    ) -> Tensor:
        """Eq. 2. tokens [pages, elements, columns], relations [pages or 1, planes, elements, elements]."""
        state: Tensor = self.encoder(tokens, vectors)
        if relations is not None:
            relations = channels(relations)
            state = state + self.relation_counts(summary(relations))
        padding = None if present is None else padding_bias(present)
        for block in self.blocks:
            state = block(state, padding, relations)
        return self.norm(state) if self.schema.generative else state

    def forward(
        self, tokens: Tensor, relations: Tensor | None = None, vectors: Mapping[str, Tensor] | None = None
    ) -> tuple[Tensor, ...]:
        """Eq. 3 for pages of one length: all heads side by side and, in the product, the box head's context."""
        state = self.states(tokens, relations, None, vectors or {})
        outputs = torch.cat([head(state) for head in self.heads], -1)
        return (outputs, self.box_context(state)) if self.schema.generative else (outputs,)

    def losses(self, examples: Examples) -> dict[str, Tensor]:
        """Eq. 4, summed over the batch for each field. A head runs only on the elements that it is asked about."""
        device = self.encoder.offsets.device

        def tensor(array: np.ndarray) -> Tensor:
            return torch.from_numpy(array).to(device, non_blocking=True)

        vectors = {name: tensor(vector) for name, vector in examples.vectors.items()}
        relations = None if examples.relations is None else tensor(examples.relations)
        state = self.states(tensor(examples.inputs), relations, tensor(examples.present), vectors).flatten(0, 1)
        targets = examples.targets.reshape(len(state), -1)

        def asked(*names: str) -> tuple[Tensor, Tensor]:
            columns = targets[:, self.schema.columns(*names)]
            rows = np.flatnonzero(columns[:, 0] != NULL)
            return tensor(rows), tensor(columns[rows].astype(np.int64) - FIRST)

        losses = {}
        for field, head in zip(self.schema.headed, self.heads, strict=True):
            rows, true = asked(field.name)
            if field.name in vectors:
                true = vectors[field.name].flatten(0, 1)[rows]
            elif isinstance(field, Vector):
                continue
            losses[field.name] = field_loss(field, head(state.index_select(0, rows)), true)
        if self.schema.generative:
            rows, true = asked(*EDGES)
            losses["box"] = self.boxes.loss(self.box_context(state.index_select(0, rows)), true)
        return losses


def padding_bias(present: Tensor) -> Tensor:
    """To add to attention scores, so that nothing attends to padding."""
    return (~present[:, None, None] * -1e4).to(torch.bfloat16)


def field_loss(field: Field, output: Tensor, true: Tensor) -> Tensor:
    """Summed over [elements, ...]. `true` holds classes, where NULL counts for nothing, or embeddings."""
    if isinstance(field, Vector):
        return (output.float() - true).square().sum()
    logits = output.float().reshape(-1, field.classes)
    return nn.functional.cross_entropy(logits, true.reshape(-1), ignore_index=NULL - FIRST, reduction="sum")


def field_head(field: Field, width: int) -> Scores:
    return Scores(width, field.size if isinstance(field, Vector) else field.columns * field.classes, field.basis())
