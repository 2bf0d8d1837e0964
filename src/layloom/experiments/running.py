"""Training and scoring the rows of a table. Each run is recorded as it ends, and is never made twice."""

import hashlib
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from layloom.document import InputError, Page, page_to_dict
from layloom.evaluation.paper import FieldTrial
from layloom.evaluation.sample import Selection
from layloom.experiments.reporting import Run, curves, markdown, summary
from layloom.experiments.tables import EXPERT, Order
from layloom.fields.masks import PLACE, STYLE, explicit_tasks
from layloom.fields.vocabulary import paper_schema
from layloom.formats.documents import json_line
from layloom.formats.files import write_bytes
from layloom.inference.config import CONFIG, read_config
from layloom.models.networks import load_network
from layloom.training.feed import TrainingSet
from layloom.training.loop import Budget
from layloom.training.recipes import RECIPES, Recipe
from layloom.training.run import fit


class _Job(NamedTuple):
    """Its files are named for all that they depend on, so tables share a run only when it is the same one."""

    row: str
    recipe: Recipe
    seed: int
    model: Path
    record: Path

    def recorded(self) -> Run | None:
        try:
            return msgspec.json.decode(self.record.read_bytes(), type=Run)
        except OSError, msgspec.DecodeError:
            return None


class Experiment:
    def __init__(self, order: Order, selection: Selection, folder: Path) -> None:
        if int(os.environ.get("WORLD_SIZE") or 1) > 1:
            raise InputError("a table runs in one process; to use more, start one for each --row")
        self.order, self.table, self.folder = order, order.table, folder.resolve()
        self.trial = FieldTrial(selection)
        if selection.split == "train" or not self.trial.sample.training:
            raise InputError(
                f"{selection.data}: a table needs a train split apart from the pages that it scores; "
                "`layloom split` makes one"
            )
        self.pages = TrainingSet.read(selection.data, RECIPES["exp"])
        self._trained, self._scored = _digest(self.pages.train + self.pages.val), _digest(self.trial.sample.sources)
        elements = [element for page in self.pages.train for element in page.elements]
        has = {"IMG": any(e.image or e.alt for e in elements), "TXT": any(e.text for e in elements)}
        self._content = [group for group in has if has[group] and self.table.encoder]
        self._lacking = tuple(group for group in has if not has[group] and self.table.encoder)
        self.jobs = [
            self._job(row, recipe, seed)
            for row in self.table.rows
            for recipe in self._recipes(row)
            for seed in range(self.table.seeds)
        ]

    def reproduce(self, report: Callable[[str, float], None]) -> dict[str, Any]:
        """Make the runs that are asked for and missing. The table is written again after each."""
        for row in sorted(set(self.order.rows) - {job.row for job in self.jobs}):
            raise InputError(f"{self.pages.name}: this data has none of what the row {row!r} leaves out")
        wanted = [job for job in self.jobs if job.row in (self.order.rows or self.table.rows) and not job.recorded()]

        def show(done: int, doing: str, share: float) -> None:
            report(f"{doing} {wanted[done].recipe.name}, run {done + 1} of {len(wanted)}", (done + share) / len(wanted))

        for done, job in enumerate(wanted):
            self._run(job, partial(show, done))
            self._write()
        result, finished = self._write()
        write_bytes(self._file("-curves.png"), curves([run for _, run in finished]))
        models: dict[str, Path] = {}
        for job, _ in finished:
            if (job.model / CONFIG).exists():
                models.setdefault(job.row, job.model)
        if models:
            write_bytes(self._file("-gallery.png"), self.trial.gallery(models))
        return result

    def _recipes(self, row: str) -> Iterable[Recipe]:
        """Fitted to the data. To go without what it lacks anyway would only repeat another row."""
        names = [row]
        if row == EXPERT:
            tasks = (*explicit_tasks(paper_schema(self.pages.train)), *self._content)
            names = [f"{EXPERT}-{task.lower()}" for task in tasks]
        for recipe in (RECIPES[name] for name in names):
            if set(recipe.without) & set(self._lacking):
                continue
            yield replace(
                recipe,
                batch_size=self.order.batch_size,
                encoder=self.table.encoder,
                without=recipe.without + self._lacking,
                keep_best=self.trial.sample.selection.split != "val",  # Never choose on the pages that are scored.
            )

    def _job(self, row: str, recipe: Recipe, seed: int) -> _Job:
        key = hashlib.sha256(msgspec.json.encode([recipe, self.order.steps, self._trained])).hexdigest()[:8]
        name = f"{recipe.name}-{seed}-{key}"
        record = self.folder / "runs" / f"{name}-{self._scored}.json"
        return _Job(row, recipe, seed, self.folder / "models" / name, record)

    def _run(self, job: _Job, show: Callable[[str, float], None]) -> None:
        if {STYLE, PLACE} & set(job.recipe.tasks) and not self.trial.texted:
            raise InputError(f"{self.pages.name}: this table is about text, and no page to score has any")
        if not (job.model / CONFIG).exists():
            fit(
                [self.pages],
                job.model,
                job.recipe,
                Budget(self.order.steps),
                start=None,
                seed=job.seed,
                report=lambda now: show("training", now.progress),
                graphs=False,
            )
        show("scoring", 1)
        training, weights = read_config(job.model).training, load_network(job.model).named_parameters()
        run = Run(
            recipe=job.recipe.name,
            seed=job.seed,
            parameters=sum(weight.numel() for name, weight in weights if not name.startswith("critic.")),
            training={name: training[name] for name in ("step", "pages", "seconds", "hardware")},
            validations=training["validations"],
            scores=self.trial.rows(job.model),
        )
        write_bytes(job.record, msgspec.json.encode(run))

    def _write(self) -> tuple[dict[str, Any], list[tuple[_Job, Run]]]:
        """The table has every row that is whole, whichever command made it."""
        runs = [(job, job.recorded()) for job in self.jobs]
        missing = list(dict.fromkeys(job.row for job, run in runs if run is None))
        finished = [(job, run) for job, run in runs if run and job.row not in missing]
        order, table = self.order, self.table
        result = {
            "table": order.number,
            **self.trial.record(table.encoder),
            "variant": order.variant,
            "training_pages": len(self.pages.train),
            "steps": order.steps,
            "batch_size": order.batch_size,
            "seeds": table.seeds,
            **summary([(job.row, run) for job, run in finished], order.variant),
            "missing": missing,
        }
        write_bytes(self._file(".json"), json_line(result))
        write_bytes(self._file(".md"), markdown(result).encode())
        return result, finished

    def _file(self, ending: str) -> Path:
        order, split = self.order, self.trial.sample.selection.split
        return self.folder / f"table-{order.number}-{self.pages.name}-{split}-{order.steps}{ending}"


def _digest(pages: Iterable[Page]) -> str:
    digest = hashlib.sha256()
    for page in pages:
        digest.update(json_line(page_to_dict(page)))
    return digest.hexdigest()[:8]
