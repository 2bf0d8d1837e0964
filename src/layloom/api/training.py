"""Training a model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from layloom.api.arguments import PathName, Paths, as_paths
from layloom.document.errors import InputError, needing
from layloom.inference.config import SHIPPED_CONTENT
from layloom.inference.folders import folder_for, is_asr

if TYPE_CHECKING:
    from layloom.training.loop import Record

__all__ = ["train"]


def train(
    data: Paths,
    output: PathName,
    *,
    recipe: str | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    batch_size: int | None = None,
    start: PathName | None = None,
    shares: Sequence[float] = (),
    unknown_aspect: Paths = (),
    favor: Sequence[str] = (),
    language_model: str | None = None,
    encoder: str | None = None,
    seed: int = 0,
    report: Callable[[Record], None] = lambda _: None,
) -> Record:
    """Train a model folder. An interrupted run resumes.

    By default, your own designs fine-tune the shipped model (the recipe `house`), and data sets that come with splits
    train a new one (`layloom`). `start` names another model to go on from.
    Pages that have a type in `favor` are drawn four times as often as the others of their data set.
    `language_model` is for ASR's second phase: the name on the Hugging Face hub, or the folder, of a causal model.
    `encoder` names, in the same way, what embeds pictures and copy: for the recipe `content`, and FlexDM's own.
    """
    with needing("train"):
        from layloom.datasets import SPLITS, has_split
        from layloom.training.recipes import RECIPES
        from layloom.training.run import Plan, run_training

    if recipe is None:
        recipe = "layloom" if any(has_split(path, split) for path in as_paths(data) for split in SPLITS) else "house"
    if start is None and recipe == "house":
        start = "default"
    if start == "default" and recipe == "content":
        start = SHIPPED_CONTENT
    origin = None if start is None else folder_for(start)
    sets, shapeless = as_paths(data), as_paths(unknown_aspect)
    favored = (favor,) if isinstance(favor, str) else tuple(favor)
    plan = Plan(sets, recipe, minutes, steps, batch_size, origin, tuple(shares), shapeless, seed, encoder, favored)
    if RECIPES[recipe].is_asr:
        with needing("asr"):
            from layloom.training.asr import run_asr

            return run_asr(plan, Path(output), language_model, report)
    if language_model or (origin and is_asr(origin)):
        raise InputError(f"the recipe {recipe!r} trains FlexDM; ASR's recipes are asr-graph and asr")
    return run_training(plan, Path(output), report)
