"""More layouts from the same data.

A mirrored or thinned screen is not a real one, so the `variant` cue tells the network what was done. It learns
structure from all of them, and is asked only for variant 0.
"""

import numpy as np

from layloom.fields.corpus import Batch
from layloom.fields.schema import FIRST, NULL, Flags, Schema

_CHANCES = np.array([0.25, 0.1, 0.35, 0.35])  # Mirrored, upside down, thinned, stretched.
SCREEN, BARE_SCREEN = 1440 / 2560, 1440 / 2392  # The aspects of an Android screen, with and without its system buttons.
_BARED = 0.4


def augment(schema: Schema, batch: Batch, strength: float, rng: np.random.Generator) -> None:
    _bare(schema, batch, rng.random(len(batch.tokens)) < _BARED * (strength > 0))
    changes = rng.random((len(batch.tokens), 4)) < strength * _CHANCES
    mirrored, upended, thinned, stretched = changes.T
    batch.tokens[..., schema.column["variant"]] = (changes @ 2 ** np.arange(4))[:, None] + FIRST
    _mirror(schema, batch, mirrored)
    batch.edges[upended, :, 1::2] = 1 - batch.edges[upended, :, 3::-2]
    _thin(batch, thinned, rng)
    _stretch(batch, stretched, rng)
    _forget_titles(schema, batch, rng)
    _blur_lengths(schema, batch, rng)
    batch.tokens[..., schema.column["count"]] = schema.scale("count").classify(batch.present.sum(1))[:, None] + FIRST


def _bare(schema: Schema, batch: Batch, pages: Flags) -> None:
    """Cut off the empty bar of system buttons, as many canvases do. Such a screen is as real as any."""
    with_bar, without = schema.scale("aspect").classify([SCREEN, BARE_SCREEN]) + FIRST
    kept, first = SCREEN / BARE_SCREEN, batch.tokens[:, 0]
    pages = pages & ((batch.edges[..., 3] * batch.present).max(1) < kept + 1e-6) & ("ui" in schema.domains)
    pages &= first[:, schema.column["domain"]] == schema.label("domain").token("ui")
    pages &= first[:, schema.column["aspect"]] == with_bar
    batch.edges[pages, :, 1::2] = np.minimum(batch.edges[pages, :, 1::2] / kept, 1)
    batch.tokens[pages, :, schema.column["aspect"]] = without


def _mirror(schema: Schema, batch: Batch, pages: Flags) -> None:
    batch.edges[pages, :, 0::2] = 1 - batch.edges[pages, :, 2::-2]
    left, right = map(schema.label("align").token, ("left", "right"))
    align = batch.tokens[..., schema.column["align"]]
    sided = pages[:, None] & ((align == left) | (align == right))
    align[sided] = left + right - align[sided]


def _thin(batch: Batch, pages: Flags, rng: np.random.Generator) -> None:
    """Drop up to half of the elements; never all."""
    luck = np.where(batch.present, rng.random(batch.present.shape), -1)
    share = pages * rng.uniform(0, 0.5, len(pages))
    batch.present &= luck >= np.minimum(share, luck.max(1))[:, None]
    batch.parents[~np.take_along_axis(batch.present, batch.parents, 1)] = -1


def _stretch(batch: Batch, pages: Flags, rng: np.random.Generator) -> None:
    """Scale and shift each axis a little. Edges on the rim of the canvas stay there."""
    scale = np.tile(rng.uniform(0.8, 1.1, (len(pages), 1, 2)), 2)
    anchor = np.tile(rng.random((len(pages), 1, 2)), 2)
    moves = pages[:, None, None] & (batch.edges > 0) & (batch.edges < 1)
    np.copyto(batch.edges, (anchor + (batch.edges - anchor) * scale).clip(0, 1), where=moves)


def _forget_titles(schema: Schema, batch: Batch, rng: np.random.Generator) -> None:
    """People call a poster's headline `title` or just `text`, so half of the graphics say each."""
    kinds = schema.label("type")
    if "graphic" in schema.domains and {"title", "text"} <= set(schema.domains["graphic"].types):
        types = batch.tokens[..., schema.column["type"]]
        graphic = batch.tokens[..., schema.column["domain"]] == schema.label("domain").token("graphic")
        types[graphic & (types == kinds.token("title")) & (rng.random((len(types), 1)) < 0.5)] = kinds.token("text")


def _blur_lengths(schema: Schema, batch: Batch, rng: np.random.Generator) -> None:
    """Exact text lengths are a fingerprint by which the network would learn pages by heart."""
    lengths = batch.tokens[..., schema.column["length"]]
    blurred = lengths + rng.choice([-1, 0, 0, 1], lengths.shape)
    np.copyto(lengths, blurred.clip(FIRST, FIRST + schema.scale("length").bins - 1), where=lengths != NULL)
