"""The tables of docs/flexdm.md. Within one, every run has the same steps, batch size and pages to score."""

from dataclasses import dataclass

from layloom.models.content import SIGLIP


@dataclass(frozen=True)
class Table:
    rows: dict[str, tuple[str, ...]]  # A title, and the recipes whose scores make up its row.
    steps: int
    batch_size: int = 32
    seeds: int = 1
    encoder: str | None = None
    split: str = "test"
    limit: int | None = None
    pixels_only: bool = False  # Score only the pages that have pixels, beside the saliency baseline.


def _expert(*tasks: str) -> dict[str, tuple[str, ...]]:
    return {"Expert": tuple(f"expert-{task}" for task in tasks)}


_BASELINES = {"BERT": ("bert",), "BART": ("bart",), "CVAE": ("cvae",), "CanvasVAE": ("canvasvae",)}
_EXP, _EXP_FT, _PAIRS = {"EXP": ("exp",)}, {"EXP-FT": ("exp-ft",)}, {"EXP-FT, pairs": ("exp-ft-pairs",)}
_FIRST = _BASELINES | {"IMP": ("imp",)} | _EXP | _EXP_FT | _expert("elem", "pos", "attr")
_ABLATIONS = {"With task id": ("task-id",), "No attention": ("no-attention",), "Adversarial": ("adversarial",)}
_PLACING = {"FlexDM": ("place",), "No image": ("place-no-image",), "No text": ("place-no-text",)}

TABLES: dict[str, Table] = {
    "1-rico": Table(_FIRST | {"EXP-FT, positions": ("exp-ft-positions",)} | _PAIRS, 600, limit=400),
    "1-rico-long": Table(_PAIRS, 8000, 64),
    "1-crello": Table({**_FIRST}, 600),
    "1-captions": Table(_EXP_FT | _expert("elem", "pos", "img", "txt"), 600, encoder=SIGLIP),
    "1-stories": Table(_EXP_FT | _expert("elem", "pos", "attr", "img", "txt"), 300, encoder=SIGLIP),
    "2": Table(_EXP | _ABLATIONS, 600),
    "3": Table({"MLP": ("style-mlp",), "FlexDM": ("style",)}, 300, seeds=3),
    "4": Table({**_PLACING}, 600),
    "4-pixels": Table({**_PLACING}, 300, split="val", pixels_only=True),
}
