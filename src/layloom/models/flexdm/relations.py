"""What the network makes of the relation planes, before anything is learnt from them."""

import torch
from torch import Tensor

from layloom.fields.pairs import DIRECTED, PLANES

_DERIVED = 4
CHANNELS = len(PLANES) + len(DIRECTED) + 2 * _DERIVED  # A directed relation is seen from both ends.
SUMMARY = 4 * CHANNELS


def channels(planes: Tensor) -> Tensor:
    """[pages, planes, elements, elements] -> [pages, elements, elements, channels]

    In a full graph most pairs are far apart and say little, so neighbours, rows and columns get planes of their own.
    """
    planes = planes.float()
    directed = planes[:, : len(DIRECTED)]
    above, left_of, _ = directed.unbind(1)
    next_above, _, parent = (directed * (directed @ directed < 0.5)).unbind(1)
    in_row = left_of * (1 - above) * (1 - above.transpose(1, 2))
    in_column = above * (1 - left_of) * (1 - left_of.transpose(1, 2))
    derived = torch.stack([next_above, parent, in_row, in_column], 1)
    return torch.cat([planes, directed.transpose(2, 3), derived, derived.transpose(2, 3)], 1).permute(0, 2, 3, 1)


def summary(relations: Tensor) -> Tensor:
    """[pages, elements, summary]: how many each element is related to, which attention alone cannot count."""
    counts = relations.sum(2)
    shares = counts / (1 + counts.amax(1, keepdim=True))
    with_canvas = (relations * torch.eye(relations.shape[1], device=relations.device)[..., None]).sum(2)
    # Elements that share a row count as one between them, so that a count of those above is a count of rows.
    row_sizes = 1 + counts[..., -2] + counts[..., -2 - _DERIVED]
    rows = (relations / row_sizes[:, None, :, None]).sum(2)
    return torch.cat([counts.log1p(), 2 * shares, with_canvas, rows.log1p()], -1)
