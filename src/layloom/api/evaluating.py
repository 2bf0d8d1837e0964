"""Scoring a model, and what that needs: questions, splits and FID networks."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from layloom.api.arguments import PathName
from layloom.api.models import proposer_for
from layloom.document import InputError, page_to_dict
from layloom.document.errors import needing
from layloom.formats.documents import is_lines, json_line
from layloom.formats.files import write_bytes
from layloom.inference.config import model_folder, read_config

if TYPE_CHECKING:
    from layloom.training.loop import Record

__all__ = ["evaluate", "questions", "split", "train_fid"]


def evaluate(
    model: PathName,
    data: PathName,
    *,
    task: str | None = None,
    split: str = "test",
    limit: int | None = None,
    min_elements: int | None = None,
    max_elements: int | None = None,
    seed: int = 0,
    stage: str | None = None,
    variant: str = "correct",
    fid: PathName | None = None,
    sheet: PathName | None = None,
    save: PathName | None = None,
    report: Callable[[int, int], None] = lambda _done, _total: None,
) -> dict[str, Any]:
    """Score a model, or another system's JSON Lines of answers, beside the real designs and a baseline.

    `stage` is `raw`, `final` or `both`. `fid` is a file from `train_fid`, or `"none"`; by default it is the shipped
    network for this data, if there is one. `save` is a folder to keep the model's answers in.
    """
    with needing("train"):
        from layloom.evaluation.run import FIELDS, NO_FID, Scoring, score_fields, score_layouts
        from layloom.evaluation.sample import Selection

    selection = Selection(Path(data), split, limit, seed, min_elements, max_elements)
    is_papers = _is_papers_network(model)
    network = NO_FID if fid == NO_FID else _path(fid)
    scoring = Scoring(task or (FIELDS if is_papers else "layout"), stage, variant, network, _path(sheet), _path(save))
    if is_papers:
        scores = score_fields(model_folder(model), selection, scoring)
    else:
        system = Path(model) if is_lines(Path(model)) else proposer_for(model)
        scores = score_layouts(system, selection, scoring, report)
    return {"model": Path(model).resolve().name} | scores


def questions(
    data: PathName,
    output: PathName,
    *,
    task: str = "layout",
    split: str = "test",
    limit: int | None = None,
    min_elements: int | None = None,
    max_elements: int | None = None,
    seed: int = 0,
) -> int:
    """Write the questions that `evaluate` asks with these options, as JSON Lines. Returns how many there are."""
    with needing("train"):
        from layloom.evaluation.run import write_questions
        from layloom.evaluation.sample import Selection

    _require_outside(Path(output), Path(data))
    return write_questions(Path(output), Selection(Path(data), split, limit, seed, min_elements, max_elements), task)


def split(data: PathName, output: PathName, *, protocol: str = "7:2:1", seed: int = 0) -> dict[str, int]:
    """Pool a data set and cut it afresh, into a folder that `train` and `evaluate` take. Returns the parts' sizes."""
    from layloom.datasets import read_whole
    from layloom.datasets.splits import cut

    parts = {Path(output) / f"{name}.jsonl": own for name, own in cut(read_whole(Path(data)), protocol, seed).items()}
    for path in parts:
        _require_outside(path, Path(data))
    for path, pages in parts.items():
        write_bytes(path, b"".join(json_line(page_to_dict(page)) for page in pages))
    return {path.stem: len(pages) for path, pages in parts.items()}


def train_fid(
    data: PathName,
    output: PathName,
    *,
    steps: int | None = None,
    seed: int = 0,
    report: Callable[["Record"], None] = lambda _: None,
) -> "Record":
    """Train the network that FID needs on a data set, and write it as one file."""
    with needing("train"):
        from layloom.training.fid import run_fid_training

    _require_outside(Path(output), Path(data), may_join=True)
    return run_fid_training(Path(data), Path(output), steps, seed, report)


def _is_papers_network(model: PathName) -> bool:
    try:
        return not read_config(model_folder(model)).schema.generative
    except InputError:  # Another kind of model, or none: `proposer_for` knows which.
        return False


def _require_outside(output: Path, data: Path, may_join: bool = False) -> None:
    """Pages written into a data set would replace its own, or be read as more of them."""
    if output.resolve().is_relative_to(data.resolve()) and (not may_join or output.suffix != ".safetensors"):
        raise InputError(f"{output}: writing there would change the data set; name another place")


def _path(name: PathName | None) -> Path | None:
    return None if name is None else Path(name)
