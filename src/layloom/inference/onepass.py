"""The paper's decoding: the most likely value of every field, from one pass."""

import numpy as np

from layloom.fields.masks import Examples, Filled
from layloom.fields.schema import FIRST, MASK, Vector
from layloom.inference.runtime import Model


def predict(model: Model, examples: Examples) -> Filled:
    """Every MASK filled, for pages of one length."""
    schema, tokens = model.schema, examples.inputs
    outputs, best, vectors = model.run(tokens, None, **examples.vectors)[0], tokens.copy(), {}
    for field in schema.headed:
        own, columns = outputs[..., schema.outputs[field.name]], schema.columns(field.name)
        if isinstance(field, Vector):
            best[..., columns] = FIRST
            vectors[field.name] = np.where(tokens[..., columns] == MASK, own, examples.vectors[field.name])
        else:
            best[..., columns] = own.reshape(*tokens.shape[:2], field.columns, -1).argmax(-1) + FIRST
    return Filled(np.where(tokens == MASK, best, tokens), vectors)
