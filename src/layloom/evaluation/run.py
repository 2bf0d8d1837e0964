"""A whole evaluation: a system and a data set in, a table of scores out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from layloom.document import Assets, InputError, Page, located
from layloom.document.errors import unknown
from layloom.evaluation.answers import FINAL, RAW, answer, read_answers, write_pages
from layloom.evaluation.fields import FIELD_VARIANTS
from layloom.evaluation.paper import FieldTrial
from layloom.evaluation.sample import Case, Sample, Selection
from layloom.evaluation.scores import ALL, BANDS, Scorer
from layloom.evaluation.tasks import TASKS, LayoutTask
from layloom.evaluation.variants import VARIANTS
from layloom.formats.files import write_bytes
from layloom.inference.config import read_config
from layloom.proposers import Proposer
from layloom.render import Tile, contact_sheet

if TYPE_CHECKING:
    from layloom.models.fid import FidNetwork

SHIPPED_FID = Path(__file__).parent.parent / "weights" / "fid"
FIELDS, NO_FID = "fields", "none"
_STAGES = {RAW: (RAW,), FINAL: (FINAL,), "both": (RAW, FINAL)}
_ROWS = {RAW: "model, raw", FINAL: "model"}
_SHEET_PAGES = 10

Report = Callable[[int, int], None]


@dataclass(frozen=True)
class Scoring:
    """How the person asked for the pages to be scored. `layloom.evaluate` describes it."""

    task: str = "layout"
    stage: str | None = None
    variant: str = "correct"
    fid: str | Path | None = None
    sheet: Path | None = None
    save: Path | None = None

    def __post_init__(self) -> None:
        if self.stage is not None and self.stage not in _STAGES:
            raise unknown("stage", self.stage, _STAGES)
        variants = FIELD_VARIANTS if self.task == FIELDS else VARIANTS
        if self.variant not in variants:
            raise unknown("variant", self.variant, variants)


def score_layouts(system: Proposer | Path, selection: Selection, scoring: Scoring, report: Report) -> dict[str, Any]:
    """Score a model, or a file of answers, beside the real designs and a baseline."""
    task = _task(scoring.task)
    stages = _stages(scoring.stage, task, isinstance(system, Path))
    sample = Sample(selection, task.elements)
    network = _fid_network(scoring.fid, sample)
    cases = sample.cases(task)
    answers = _answers(system, cases, task, stages, report)
    if scoring.save:
        for stage, pages in answers.items():
            write_pages(scoring.save / f"{stage}.jsonl", pages)

    # Every row is scored on the same pages, so one that a stage failed on is left out of all.
    answered = [i for i in range(len(cases)) if all(pages[i] for pages in answers.values())]
    if not answered:
        raise InputError(f"{selection.data}: none of the {len(sample.sources):,} pages was answered")
    columns: dict[str, Sequence[Page | None]] = {"real": [case.source for case in cases]}
    columns["unchanged" if task.is_refinement else "nearest layout"] = [case.baseline for case in cases]
    columns |= {_ROWS[stage]: pages for stage, pages in answers.items()}
    rows = {name: kept for name, pages in columns.items() if (kept := [p for i in answered if (p := pages[i])])}
    if scoring.sheet:
        _draw(scoring.sheet, rows)

    scorer = Scorer([cases[i] for i in answered], VARIANTS[scoring.variant], network.features if network else None)
    other_split, others = sample.other_pages(len(answered))
    scores = {name: scorer.row(pages, others if name == "real" else None) for name, pages in rows.items()}
    bands = {band: {name: row[band] for name, row in scores.items()} for band in BANDS if band in scores["real"]}
    return {
        "task": scoring.task,
        **sample.record(),
        "conflicts": len(sample.sources) - len(cases),
        "failures": len(cases) - len(answered),
        "variant": scoring.variant,
        "fid_network": network and network.sha256,
        "real_reference": {"split": other_split, "pages": len(others)} if others else None,
        "rows": bands.pop(ALL),
        "by_size": bands,
    }


def score_fields(model: Path, selection: Selection, scoring: Scoring) -> dict[str, Any]:
    """FlexDM's own tasks, for the paper's network."""
    if scoring.task != FIELDS:
        raise unknown("task for this model", scoring.task, [FIELDS])
    if scoring != Scoring(FIELDS, variant=scoring.variant, sheet=scoring.sheet):
        raise InputError("the paper's tasks score fields and make no layouts: no stage, FID or saving")
    trial = FieldTrial(selection)
    rows = {name: scores[scoring.variant] for name, scores in trial.rows(model).items()}
    record = trial.record(next((field.encoder for field in read_config(model).schema.vectors), None))
    if scoring.sheet:
        write_bytes(scoring.sheet, trial.gallery({"model": model}))
    return {"task": FIELDS, **record, "variant": scoring.variant, "rows": rows}


def write_questions(path: Path, selection: Selection, name: str) -> int:
    task = _task(name)
    cases = Sample(selection, task.elements).cases(task)
    write_pages(path, [case.question for case in cases])
    return len(cases)


def _task(name: str) -> LayoutTask:
    if name == FIELDS:
        raise InputError(f"the task {FIELDS!r} is for the paper's network; the others are {', '.join(TASKS)}")
    if name not in TASKS:
        raise unknown("task", name, TASKS)
    return TASKS[name]


def _stages(stage: str | None, task: LayoutTask, is_file: bool) -> tuple[str, ...]:
    if is_file or task.is_refinement:
        if stage not in (None, FINAL):
            raise InputError(f"{'a file of answers' if is_file else 'refinement'} has no raw stage")
        return (FINAL,)
    return _STAGES[stage or (FINAL if task.is_product else "both")]


def _fid_network(name: str | Path | None, sample: Sample) -> FidNetwork | None:
    """The one that is named, or else the shipped one for this data, if there is one."""
    if name == NO_FID:
        return None
    data = sample.identity()
    path = Path(name) if name else next((f for f in SHIPPED_FID.glob("*.safetensors") if f.stem == data), None)
    if path is None:
        return None
    from layloom.models.fid import read_fid  # PyTorch takes seconds to load, and nothing else here needs it.

    network = read_fid(path)
    if network.about.data != data:
        raise InputError(
            f"{path}: this FID network is for another data set ({network.about.data}, not {data}); "
            f"make one with: layloom train-fid {sample.selection.data} -o FILE"
        )
    return network


def _answers(
    system: Proposer | Path, cases: Sequence[Case], task: LayoutTask, stages: Sequence[str], report: Report
) -> dict[str, list[Page | None]]:
    if isinstance(system, Path):
        return {FINAL: list(read_answers(system, cases))}
    answers: dict[str, list[Page | None]] = {stage: [] for stage in stages}
    for done, case in enumerate(cases, 1):
        with located(f"page {case.source.id or done}"):
            for stage in stages:
                answers[stage].append(answer(case, task, stage, system))
        report(done, len(cases))
    return answers


def _draw(path: Path, rows: Mapping[str, Sequence[Page]]) -> None:
    def seen(page: Page) -> Page:
        """The elements were shuffled, so in their own order a background could hide the rest."""
        return page.with_elements(sorted(page.elements, key=lambda element: (element.is_text, -element.rect.area)))

    tiles = [[Tile(seen(page), Assets(), name) for page in pages[:_SHEET_PAGES]] for name, pages in rows.items()]
    write_bytes(path, contact_sheet(tiles, tile_side=400))
