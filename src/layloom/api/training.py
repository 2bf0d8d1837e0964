"""Training a model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from layloom.api.arguments import PathName, Paths, as_paths
from layloom.document.errors import needing
from layloom.inference.config import model_folder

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
    seed: int = 0,
    report: Callable[["Record"], None] = lambda _: None,
) -> "Record":
    """Train a model folder on data sets, from scratch or from the model `start`. An interrupted run resumes."""
    with needing("train"):
        from layloom.training.run import Plan, run_training

    origin = None if start is None else model_folder(start)
    plan = Plan(
        as_paths(data), recipe, minutes, steps, batch_size, origin, tuple(shares), as_paths(unknown_aspect), seed
    )
    return run_training(plan, Path(output), report)
