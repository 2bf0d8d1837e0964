"""Scoring a model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from layloom.api.arguments import PathName
from layloom.document.errors import needing
from layloom.inference.config import model_folder

__all__ = ["evaluate"]


def evaluate(
    model: PathName,
    data: PathName,
    *,
    task: str | None = None,
    split: str = "test",
    limit: int | None = None,
    seed: int = 0,
    sheet: PathName | None = None,
    report: Callable[[int, int], None] = lambda _done, _total: None,
) -> dict[str, Any]:
    """Score a model on a data set, beside the real designs and a baseline."""
    with needing("train"):
        from layloom.evaluation.run import run_evaluation

    picture = None if sheet is None else Path(sheet)
    return run_evaluation(model_folder(model), Path(data), task, split, limit, seed, picture, report)
