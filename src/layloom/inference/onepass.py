"""The paper's decoding: the most likely value of every field, from one pass."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from layloom.fields.schema import FIRST, MASK, Tokens, Vector
from layloom.inference.runtime import Model

_ELEMENTS = 512  # In a batch: enough to fill the matrix products, and few enough to stay in the cache.


def predict(model: Model, pages: Sequence[Tokens]) -> list[Tokens]:
    """Each page's tokens [elements, columns], with every MASK filled. Pages of one length go together, unpadded."""
    schema = model.schema
    by_length = defaultdict(list)
    for index, tokens in enumerate(pages):
        by_length[len(tokens)].append(index)
    filled = list(pages)
    for length, indices in by_length.items():
        size = max(_ELEMENTS // length, 1)
        for batch in (indices[start : start + size] for start in range(0, len(indices), size)):
            tokens = np.stack([pages[index] for index in batch])
            outputs, best = model.run(tokens)[0], tokens.copy()
            for field in schema.headed:
                if not isinstance(field, Vector):
                    logits = outputs[..., schema.outputs[field.name]].reshape(len(batch), length, field.columns, -1)
                    best[..., schema.columns(field.name)] = logits.argmax(-1) + FIRST
            for index, answer in zip(batch, np.where(tokens == MASK, best, tokens), strict=True):
                filled[index] = answer
    return filled
