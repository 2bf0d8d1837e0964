"""Sampling from logits."""

import numpy as np

from layloom.document.geometry import Floats
from layloom.fields.order import Ints


def choose(logits: Floats, temperature: float, rng: np.random.Generator) -> Ints:
    """Sample along the last axis."""
    chosen: Ints = (logits + temperature * rng.gumbel(size=logits.shape)).argmax(-1)
    return chosen
