"""Reading order. Like elements are numbered in it, which tells them apart and keeps them from piling up."""

import numpy as np
from numpy.typing import NDArray

from layloom.document.geometry import Floats
from layloom.fields.schema import FIRST, NULL, Flags, Schema, Tokens

Ints = NDArray[np.integer]


def precedes(a: Floats, b: Floats, by_columns: bool | Flags) -> Flags:
    """Whether box a is read before box b: row by row, or in a document column by column. Boxes [..., 4] broadcast."""

    def shared(axis: int) -> Flags:
        common = np.minimum(a[..., axis + 2], b[..., axis + 2]) - np.maximum(a[..., axis], b[..., axis])
        shorter = np.minimum(a[..., axis + 2] - a[..., axis], b[..., axis + 2] - b[..., axis])
        mostly: Flags = common > shorter / 2
        return mostly

    side_by_side = ~shared(0) & (shared(1) | by_columns)
    # Of two boxes that start level in one column, the outer one comes first.
    higher = (a[..., 1] < b[..., 1]) | ((a[..., 1] == b[..., 1]) & (a[..., 0] < b[..., 0]))
    return np.where(side_by_side, a[..., 0] < b[..., 0], higher)


def reading_places(edges: Floats, like: Flags, by_columns: bool | Flags) -> Ints:
    """[..., elements]: numbers that sort each set of `like` [..., elements, elements] boxes into reading order."""
    earlier = (precedes(edges[..., None, :, :], edges[..., :, None, :], by_columns) & like).sum(-1)
    places: Ints = earlier * edges.shape[-2] + np.arange(edges.shape[-2])
    return places


def likeness(schema: Schema, tokens: Tokens, parents: Ints) -> Flags:
    """[..., elements, elements]: the same type, icon, button role and parent."""
    key = parents.astype(np.int64)
    for column in schema.columns("type", "icon", "button_role"):
        key = key * 4096 + tokens[..., column]
    like: Flags = key[..., :, None] == key[..., None, :]
    return like


def write_ranks(schema: Schema, tokens: Tokens, like: Flags, places: Ints, ranked: Flags) -> None:
    """Give each `ranked` element the number of like ones before it and after it."""
    peers = like & ranked[..., None, :]
    before = (peers & (places[..., None, :] < places[..., :, None])).sum(-1)
    for name, number in (("before", before), ("after", peers.sum(-1) - 1 - before)):
        tokens[..., schema.column[name]] = np.where(ranked, schema.scale(name).classify(number) + FIRST, NULL)
