"""The paper's network with three aids for little data. It has the paper's fields, bins, masks and score.

Near bins share weights. Attention is told how each pair of elements lies. And a head can point at a value that
another element shows, as most of a missing list row is a copy of its neighbours.
"""

import torch
from msgspec import structs
from torch import Tensor, nn

from layloom.fields.schema import FIRST, MASK, Schema, fourier
from layloom.inference.config import NetworkConfig
from layloom.models.flexdm.network import padding_bias
from layloom.models.flexdm.paper import Given, Outputs, Variant
from layloom.models.flexdm.tables import Table

_BOX = ("left", "top", "width", "height")
_PLANES = 20
_KEY = 32
# A field, and the columns of `_shown` that it may copy: a row often starts where another one ends.
_COPIES = {"type": (0,), "left": (1, 5), "top": (2, 6), "width": (3,), "height": (4,)}


class PairNetwork(Variant):
    def __init__(self, schema: Schema, config: NetworkConfig) -> None:
        smooth = [structs.replace(f, paper=False) if f.name in _BOX else f for f in schema.fields]
        super().__init__(Schema(tuple(smooth)), config)
        self.schema = schema
        self.bins = bins = schema.scale("left").bins
        self.far_edges = nn.ModuleList(Table(FIRST + bins, config.width, fourier(bins), 0.15) for _ in range(2))
        self.counts = nn.Linear(_PLANES, config.width, bias=False)
        for block in self.blocks:
            block.relation_bias = nn.Parameter(torch.randn(_PLANES, config.heads) / 4)
        self.norm = nn.LayerNorm(config.width)
        self.pointers = nn.Linear(config.width, 2 * _KEY * sum(map(len, _COPIES.values())))

    def outputs(self, given: Given) -> Outputs:
        shown = self._shown(given)
        planes = _planes(shown)
        state = self.encoder(given.inputs, given.vectors) + self.counts(planes.sum(2).log1p())
        for table, edge in zip(self.far_edges, shown[..., 5:].unbind(-1), strict=True):
            state = state + nn.functional.embedding(edge, table())
        padding = padding_bias(given.present)
        for block in self.blocks:
            state = block(state, padding, planes)
        state = self.norm(state)
        outputs = self.headed(state)
        query, key = self.pointers(state).unflatten(-1, (2, -1, _KEY)).permute(2, 3, 0, 1, 4)
        weights = iter((query @ key.transpose(-1, -2) / _KEY).float().clamp(max=30).exp())
        for name, columns in _COPIES.items():
            classes = outputs[name].shape[-1]
            values = nn.functional.one_hot(shown[..., columns], FIRST + classes)[..., FIRST:].float().unbind(2)
            copied = torch.stack([next(weights) @ value for value in values]).float().sum(0)
            outputs[name] = torch.logaddexp(outputs[name].float(), (copied + 1e-12).log())
        return outputs

    def _shown(self, given: Given) -> Tensor:
        """[pages, elements, 7]: the tokens of the type, the box, and its right and bottom edges."""
        tokens = given.inputs[..., self.schema.columns("type", *_BOX)]
        start, size = tokens[..., 1:3], tokens[..., 3:]
        end = (start + size - FIRST).clamp(max=FIRST + self.bins - 1)
        return torch.cat([tokens, torch.where((start >= FIRST) & (size >= FIRST), end, MASK)], -1)


def _planes(shown: Tensor) -> Tensor:
    """[pages, elements, elements, planes]; all zero for what is hidden."""
    values = torch.where(shown >= FIRST, shown, torch.nan).movedim(-1, 0)
    mine, theirs = values[..., None], values[..., None, :]
    same = mine == theirs
    _, left, top, _, _, right, bottom = mine
    _, x, y, _, _, far_x, far_y = theirs
    # A bin of slack, since both the start and the size were rounded down.
    contains = (left <= x) & (top <= y) & (right + 1 >= far_x) & (bottom + 1 >= far_y) & ~same[1:5].all(0)
    parent = contains & (contains.float() @ contains.float() < 0.5)
    siblings = parent.float().transpose(1, 2) @ parent.float() > 0.5
    directed = torch.stack([contains, parent, bottom <= y, right <= x, (y - bottom - 0.5).abs() < 1])
    twins = same[0] & same[3] & same[4]
    planes = torch.cat([same, directed, directed.transpose(2, 3), torch.stack([siblings, twins, twins & same[1]])])
    return planes.movedim(0, -1).float()
