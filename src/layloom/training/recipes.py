"""Named ways to train."""

from dataclasses import dataclass, replace
from typing import Literal

from layloom.inference.config import NetworkConfig

Masking = Literal["random", "explicit", "requests"]


@dataclass(frozen=True)
class Recipe:
    name: str
    generative: bool
    network: NetworkConfig
    phases: tuple[tuple[Masking, float], ...]  # Each masking, and the share of the schedule at which it ends.
    batch_size: int = 64
    learning_rate: float = 1.5e-3
    weight_decay: float = 0.05
    epochs: int = 30  # When neither minutes nor steps are given.
    longest: int = 50  # Pages with more elements are cut short.
    augment: float = 0.0
    attribute_weight: float = 1.0
    keep_best: bool = True

    def masking(self, progress: float) -> Masking:
        return next((masking for masking, end in self.phases if progress < end), self.phases[-1][0])


_PAPER = Recipe("exp-ft", False, NetworkConfig(), (("random", 0.25), ("explicit", 1.0)))
_PRODUCT = Recipe(
    "layloom",
    True,
    NetworkConfig(depth=6, hidden=768),
    (("requests", 1.0),),
    learning_rate=1e-3,
    weight_decay=0.1,
    longest=64,
    augment=1.0,
    attribute_weight=0.3,  # There are few designs with fonts and colours, and at full weight they are learnt by heart.
)
RECIPES = {
    recipe.name: recipe
    for recipe in (
        _PRODUCT,
        _PAPER,
        replace(_PAPER, name="imp", phases=(("random", 1.0),)),
        replace(_PAPER, name="exp", phases=(("explicit", 1.0),)),
    )
}
