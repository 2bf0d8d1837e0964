"""Training and scoring each row of a table. Every run is recorded as it ends, and is not made twice."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from layloom.document import InputError, Page, page_to_dict
from layloom.evaluation.paper import SALIENCY, FieldTrial
from layloom.evaluation.saliency import has_pixels
from layloom.evaluation.sample import Selection
from layloom.experiments.reporting import Run, curves, markdown, table_rows
from layloom.experiments.tables import Table
from layloom.formats.documents import json_line
from layloom.formats.files import write_bytes
from layloom.inference.config import CONFIG, read_config
from layloom.models.networks import load_network
from layloom.training.feed import TrainingSet
from layloom.training.loop import Budget
from layloom.training.recipes import RECIPES, Recipe
from layloom.training.run import fit

Report = Callable[[str, float], None]


class Experiment:
    def __init__(self, name: str, table: Table, data: Path, folder: Path) -> None:
        self.name, self.table, self.data, self.folder = name, table, data, folder.resolve()
        self.trial = FieldTrial(Selection(data, table.split, table.limit))
        if not self.trial.sample.training:
            raise InputError(f"{data}: a table needs a train split apart from the pages it scores; see `layloom split`")
        if table.pixels_only and not any(has_pixels(page, self.trial.assets) for page in self.trial.sample.sources):
            raise InputError(f"{data}: no {table.split} page has a picture with pixels, which {SALIENCY} needs")

    def reproduce(self, report: Report) -> dict[str, Any]:
        table = self.table
        jobs = [(recipe, seed) for row in table.rows.values() for recipe in row for seed in range(table.seeds)]
        runs = []
        for done, (recipe, seed) in enumerate(jobs):

            def show(share: float, recipe: str = recipe, done: int = done) -> None:
                report(f"{recipe}, run {done + 1} of {len(jobs)}", (done + share) / len(jobs))

            runs.append(self.run(recipe, seed, show))
        budget = {"steps": table.steps, "batch_size": table.batch_size, "seeds": table.seeds}
        result = {"table": self.name, **self.trial.sample.record(), **budget, "rows": table_rows(table, runs)}
        first = {title: self._model(self._recipe(row[0]), 0) for title, row in table.rows.items()}
        stem = f"table-{self.name}"
        write_bytes(self.folder / f"{stem}.json", json_line(result | {"runs": msgspec.to_builtins(runs)}))
        write_bytes(self.folder / f"{stem}.md", markdown(result["rows"]).encode())
        write_bytes(self.folder / f"{stem}-curves.png", curves(runs))
        write_bytes(self.folder / f"{stem}-gallery.png", self.trial.gallery(first))
        return result

    def run(self, name: str, seed: int, show: Callable[[float], None]) -> Run:
        recipe = self._recipe(name)
        model = self._model(recipe, seed)
        if not (model / CONFIG).exists():
            budget = Budget(self.table.steps)
            fit(
                [self._pages],
                model,
                recipe,
                budget,
                start=None,
                seed=seed,
                report=lambda r: show(r.progress),
                graphs=False,
            )
        record = model / f"scores-{self._scored}.json"
        if record.exists():
            try:
                return msgspec.json.decode(record.read_bytes(), type=Run)
            except msgspec.DecodeError:
                record.unlink()
        training = read_config(model).training
        parameters = sum(p.numel() for key, p in load_network(model).named_parameters() if "critic" not in key)
        run = Run(name, seed, parameters, training["pages"], training["validations"], self.trial.rows(model))
        write_bytes(record, msgspec.json.encode(run))
        return run

    def _recipe(self, name: str) -> Recipe:
        table, recipe = self.table, RECIPES[name]
        recipe = replace(recipe, batch_size=table.batch_size, encoder=table.encoder or recipe.encoder)
        return replace(recipe, keep_best=False) if table.split == "val" else recipe  # No choosing on scored pages.

    def _model(self, recipe: Recipe, seed: int) -> Path:
        """Named for all that it depends on, so that tables share a run only when it is the same one."""
        key = hashlib.sha256(msgspec.json.encode([recipe, self.table.steps, self._trained])).hexdigest()[:8]
        return self.folder / "models" / f"{self._pages.name}-{recipe.name}-{seed}-{key}"

    @cached_property
    def _pages(self) -> TrainingSet:
        return TrainingSet.read(self.data, RECIPES["exp"])

    @cached_property
    def _trained(self) -> str:
        return _digest(self._pages.train + self._pages.val)

    @cached_property
    def _scored(self) -> str:
        return _digest(self.trial.sample.sources)


def _digest(pages: list[Page]) -> str:
    digest = hashlib.sha256()
    for page in pages:
        digest.update(json_line(page_to_dict(page)))
    return digest.hexdigest()[:8]
