"""Named ways to train."""

from dataclasses import dataclass, replace
from typing import Literal

from layloom.fields.masks import ELEMENT, ELEMENTS, GROUPS, PLACE, STYLE
from layloom.inference.config import NetworkConfig
from layloom.models.content import SIGLIP

# FlexDM's maskings; then ASR's graph phase, and its language phase with and without the relation matrix.
Masking = Literal["random", "explicit", "requests", "content", "graphs", "steered", "unsteered"]


@dataclass(frozen=True)
class Recipe:
    name: str
    generative: bool
    network: NetworkConfig
    phases: tuple[tuple[Masking, float], ...]  # Each masking, and the share of the schedule at which it ends.
    batch_size: int = 64
    learning_rate: float = 1.5e-3
    weight_decay: float = 0.05
    muon: bool = False  # For the matrices of the blocks, in place of AdamW.
    epochs: int = 30  # When neither minutes nor steps are given.
    longest: int = 50  # Pages with more elements are cut short.
    augment: float = 0.0
    attribute_weight: float = 1.0
    keep_best: bool = True
    patience: int | None = None  # The validations in a row without a new best, after which the run ends.
    house: bool = False  # It fine-tunes on a few designs, whose style then overrules the product's own taste.
    encoder: str | None = None  # Of pictures and copy, which become fields of the paper's network.
    tasks: tuple[str, ...] = ()  # Those that explicit masking draws from; by default, all that the fields allow.
    favored: tuple[str, ...] = ()  # Types whose pages are drawn more often than the others of their data set.
    without: tuple[str, ...] = ()  # Groups of fields that the paper's network goes without.

    def masking(self, progress: float) -> Masking:
        return next((masking for masking, end in self.phases if progress < end), self.phases[-1][0])

    @property
    def is_asr(self) -> bool:
        """ASR's sizes are those of `AsrConfig`, not of `network`, and its batches hold pages of 12 elements."""
        return self.masking(0) in ("graphs", "steered", "unsteered")


_PAPER = Recipe("exp-ft", False, NetworkConfig(), (("random", 0.25), ("explicit", 1.0)))
_EXP = replace(_PAPER, name="exp", phases=(("explicit", 1.0),))
_STYLE = replace(_EXP, name="style", tasks=(STYLE,), encoder=SIGLIP)
_PLACE = replace(_EXP, name="place", tasks=(PLACE,), encoder=SIGLIP)
_KINDS = ("bert", "bart", "cvae", "canvasvae", "task-id", "no-attention", "adversarial")
_TABLES = (  # Every row of FlexDM's tables that is trained.
    _PAPER,
    _EXP,
    replace(_PAPER, name="imp", phases=(("random", 1.0),)),
    replace(_PAPER, name="exp-ft-positions", network=NetworkConfig(kind="positions")),
    replace(
        _PAPER,
        name="exp-ft-pairs",
        network=NetworkConfig(kind="pairs"),
        phases=(("random", 0.1), ("explicit", 1.0)),
        tasks=(ELEMENT, *[ELEMENTS] * 8, *GROUPS, *["ATTR"] * 3),
    ),
    *(replace(_EXP, name=f"expert-{task.lower()}", tasks=(task,)) for task in (ELEMENT, *GROUPS[:2])),
    *(replace(_EXP, name=f"expert-{task.lower()}", tasks=(task,), encoder=SIGLIP) for task in GROUPS[2:]),
    *(replace(_EXP, name=kind, network=NetworkConfig(kind=kind)) for kind in _KINDS),
    _STYLE,
    replace(_STYLE, name="style-mlp", network=NetworkConfig(kind="mlp")),
    _PLACE,
    replace(_PLACE, name="place-no-image", without=("IMG",)),
    replace(_PLACE, name="place-no-text", without=("TXT",)),
)
_PRODUCT = Recipe(
    "layloom",
    True,
    NetworkConfig(depth=6, hidden=768, dropout=0.05),
    (("requests", 1.0),),
    batch_size=128,
    learning_rate=2e-3,
    weight_decay=0.1,
    muon=True,
    longest=64,
    augment=0.4,
    attribute_weight=0.3,  # There are few designs with fonts and colours, and at full weight they are learnt by heart.
)
_HOUSE = replace(
    _PRODUCT, name="house", batch_size=16, muon=False, augment=0, attribute_weight=1, patience=3, house=True
)
_CONTENT = Recipe(
    "content",
    False,
    NetworkConfig(width=64, depth=2, heads=4, hidden=128, kind="retriever"),
    (("content", 1.0),),
    learning_rate=2e-3,
    encoder=SIGLIP,
)
_GRAPH = Recipe("asr-graph", True, NetworkConfig(), (("graphs", 1.0),), 32, 2e-3, epochs=20, longest=64)
_LANGUAGE = replace(_GRAPH, name="asr", phases=(("steered", 1.0),), learning_rate=4e-4, epochs=3)
RECIPES = {
    recipe.name: recipe
    for recipe in (
        _PRODUCT,
        _HOUSE,
        _CONTENT,
        *_TABLES,
        _GRAPH,
        _LANGUAGE,
        replace(_LANGUAGE, name="asr-no-matrix", phases=(("unsteered", 1.0),)),
    )
}
