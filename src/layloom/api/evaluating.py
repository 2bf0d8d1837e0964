"""Scoring a model, and what that needs: questions, splits and FID networks."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from layloom.api.arguments import PathName
from layloom.api.models import proposer_for
from layloom.document import InputError
from layloom.document.errors import needing
from layloom.formats.documents import is_lines
from layloom.inference.config import model_folder, read_config

if TYPE_CHECKING:
    from layloom.training.loop import Record

__all__ = ["evaluate", "questions", "split", "table", "train_fid"]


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


def table(
    number: int | str,
    data: PathName,
    output: PathName,
    *,
    rows: str | Sequence[str] = (),
    steps: int = 1000,
    batch_size: int = 32,
    seeds: int | None = None,
    encoder: str | None = None,
    split: str = "test",
    limit: int | None = None,
    variant: str = "correct",
    report: Callable[[str, float], None] = lambda _doing, _share: None,
) -> dict[str, Any]:
    """Train and score one of FlexDM's four tables, or some of its `rows`, with `steps` for each network.

    The folder `output` gets the table, loss curves and a gallery. Runs that it already holds are not made again.
    """
    with needing("train"):
        from layloom.evaluation.sample import Selection
        from layloom.experiments.running import Experiment
        from layloom.experiments.tables import Order

    chosen = (rows,) if isinstance(rows, str) else tuple(rows)
    order = Order(str(number), chosen, steps, batch_size, seeds, encoder, variant)
    _require_outside(Path(output), Path(data))
    if Path(output).exists() and not Path(output).is_dir():
        raise InputError(f"{output}: this is a file, and a table needs a folder")
    return Experiment(order, Selection(Path(data), split, limit), Path(output)).reproduce(report)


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
    """Cut a data set by a named protocol, into a folder that `train` and `evaluate` take. Returns the parts' sizes."""
    from layloom.datasets import SPLITS
    from layloom.datasets.protocols import write_split

    for part in SPLITS:
        _require_outside(Path(output, f"{part}.jsonl"), Path(data))
    return write_split(Path(data), Path(output), protocol, seed)


def train_fid(
    data: PathName,
    output: PathName,
    *,
    steps: int | None = None,
    seed: int = 0,
    report: Callable[[Record], None] = lambda _: None,
) -> Record:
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
