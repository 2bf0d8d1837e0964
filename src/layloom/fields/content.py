"""The masks from which a model learns to choose pictures and copy."""

import numpy as np

from layloom.fields.corpus import Batch
from layloom.fields.masks import Examples
from layloom.fields.schema import FIRST, GEOMETRY, MASK, NULL, Schema


def mask_content(schema: Schema, batch: Batch, rng: np.random.Generator) -> Examples:
    """Some of a page's pictures and lines are asked for, often few. Its boxes or its type sizes may be open too."""
    pages, content = len(batch.tokens), schema.columns(*(field.name for field in schema.vectors))
    asked = np.zeros(batch.tokens.shape, bool)
    asked[..., content] = rng.random(asked[..., content].shape) < rng.uniform(0.1, 0.6, (pages, 1, len(content)))
    asked &= batch.tokens >= FIRST
    hidden = asked.copy()
    for names in (GEOMETRY, ("font_size",)):
        hidden[..., schema.columns(*names)] = rng.random((pages, 1, 1)) < 0.3
    inputs = np.where(hidden & (batch.tokens >= FIRST), np.int16(MASK), batch.tokens)
    return Examples(inputs, np.where(asked, batch.tokens, np.int16(NULL)), batch.present, vectors=batch.vectors)
