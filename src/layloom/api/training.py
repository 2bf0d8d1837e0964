"""Training a model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from layloom.api.arguments import PathName, Paths, as_paths
from layloom.document.errors import InputError, needing
from layloom.inference.folders import folder_for, is_asr

if TYPE_CHECKING:
    from layloom.training.loop import Record

__all__ = ["train"]


def train(
    data: Paths,
    output: PathName,
    *,
    recipe: str = "layloom",
    minutes: float | None = None,
    steps: int | None = None,
    batch_size: int | None = None,
    start: PathName | None = None,
    shares: Sequence[float] = (),
    unknown_aspect: Paths = (),
    language_model: str | None = None,
    seed: int = 0,
    report: Callable[["Record"], None] = lambda _: None,
) -> "Record":
    """Train a model folder on data sets, from scratch or from the model `start`. An interrupted run resumes.

    `language_model` is for ASR's second phase: the name on the Hugging Face hub, or the folder, of a causal model.
    """
    with needing("train"):
        from layloom.training.recipes import RECIPES
        from layloom.training.run import Plan, run_training

    origin = None if start is None else folder_for(start)
    plan = Plan(
        as_paths(data), recipe, minutes, steps, batch_size, origin, tuple(shares), as_paths(unknown_aspect), seed
    )
    if RECIPES[recipe].is_asr:
        with needing("asr"):
            from layloom.training.asr import run_asr

            return run_asr(plan, Path(output), language_model, report)
    if language_model or (origin and is_asr(origin)):
        raise InputError(f"the recipe {recipe!r} trains FlexDM; ASR's recipes are asr-graph and asr")
    return run_training(plan, Path(output), report)
