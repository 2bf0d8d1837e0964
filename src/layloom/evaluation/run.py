"""A whole evaluation: a model and a data set in, a table of scores out."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from layloom.assist.fill import fill_page
from layloom.assist.opening import Request
from layloom.datasets import has_split, read_dataset
from layloom.document import Assets, ConflictError, InputError, Page, located
from layloom.document.errors import unknown
from layloom.evaluation.fields import field_scores
from layloom.evaluation.layouts import RELATION_SHARES, layout_scores, question, shuffled
from layloom.evaluation.nearest import NearestLayout
from layloom.formats.files import write_bytes
from layloom.inference.runtime import load_model
from layloom.proposers.flexdm import FlexDMProposer
from layloom.render import Tile, contact_sheet
from layloom.typography import font_book

_FIELDS = "fields"
_LAYOUT_ELEMENTS, _PAPER_ELEMENTS = (2, 20), (1, 50)
_SHEET_PAGES = 10


def run_evaluation(
    folder: Path,
    data: Path,
    task: str | None,
    split: str,
    limit: int | None,
    seed: int,
    sheet: Path | None,
    report: Callable[[int, int], None],
) -> dict[str, Any]:
    model = load_model(folder)
    tasks = list(RELATION_SHARES) if model.schema.generative else [_FIELDS]
    if (task := task or tasks[0]) not in tasks:
        raise unknown("task for this model", task, tasks)
    if seed < 0 or (limit is not None and limit < 1):
        raise InputError("the seed must be 0 or more, and the limit 1 or more")
    if sheet and task == _FIELDS:
        raise InputError("the paper's tasks score fields and make no layouts, so there is no sheet to draw")
    rng = np.random.default_rng(seed)
    sizes = _PAPER_ELEMENTS if task == _FIELDS else _LAYOUT_ELEMENTS
    pages = _usable(read_dataset(data, split), sizes)
    if not pages:
        raise InputError(f"{data}: no page has {sizes[0]} to {sizes[1]} elements, all with a type and a whole box")
    sources = [shuffled(pages[i], rng) for i in rng.permutation(len(pages))[:limit]]
    training = _usable(read_dataset(data, "train"), sizes) if has_split(data, "train") else []
    record: dict[str, Any] = {"model": folder.name, "data": data.resolve().name, "split": split, "task": task}
    record |= {"seed": seed, "elements": list(sizes), "pages": len(sources)}
    if task == _FIELDS:
        return record | {"rows": field_scores(model, sources, training)}

    proposer, fonts = FlexDMProposer(model), font_book()
    rows: dict[str, list[Page]] = {"real": [], "nearest layout": [], "model": []}
    nearest = NearestLayout(training) if training else None
    for done, source in enumerate(sources, 1):
        asked = question(source, task, rng)
        try:
            with located(f"{data}: page {source.id or done}"):
                rows["model"] += fill_page(asked, Request(seed=seed), proposer, fonts, Assets())
        except ConflictError:  # The true relations of boxes that bleed may not fit on the canvas.
            continue
        rows["real"].append(source)
        rows["nearest layout"] += [nearest.lay_out(asked, rng)] if nearest else []
        report(done, len(sources))
    rows = {name: results for name, results in rows.items() if results}
    if sheet:
        tiles = [[Tile(page, Assets(), name) for page in results[:_SHEET_PAGES]] for name, results in rows.items()]
        write_bytes(sheet, contact_sheet(tiles, fonts, tile_side=400))
    scores = {name: layout_scores(results, rows["real"]) for name, results in rows.items()}
    return record | {"conflicts": len(sources) - len(rows.get("real", ())), "rows": scores}


def _usable(pages: Sequence[Page], sizes: tuple[int, int]) -> list[Page]:
    whole = (page for page in pages if all(e.is_placed and e.type is not None for e in page.elements))
    return [page for page in whole if sizes[0] <= len(page.elements) <= sizes[1]]
