"""From recorded runs to a table's rows, its Markdown and its loss curves."""

import io
from collections.abc import Iterator, Mapping, Sequence
from statistics import mean, stdev
from typing import Any

import msgspec
from matplotlib.figure import Figure

from layloom.evaluation.paper import MODEL, MOST_FREQUENT, SALIENCY, WITH_PIXELS

Cells = dict[str, list[float]]  # Each column's value for each seed.
_PARAMETERS = "parameters"
# Each part of a table, with the names that a run's scores give to its baseline and to the network.
_PARTS = {"rows": (MOST_FREQUENT, MODEL), "rows_with_pixels": (SALIENCY, WITH_PIXELS)}


class Run(msgspec.Struct, frozen=True):
    recipe: str
    seed: int
    parameters: int
    training: dict[str, Any]
    validations: list[dict[str, float]]
    scores: Mapping[str, Mapping[str, Mapping[str, int | float | None]]]  # By row, variant and column.


def summary(runs: Sequence[tuple[str, Run]], variant: str) -> dict[str, dict[str, Cells]]:
    """The runs of a row may be of several seeds, and of an expert for each column."""
    parts: dict[str, dict[str, Cells]] = {}
    for part, (baseline, network) in _PARTS.items():
        rows = parts[part] = {}
        for title, run in (pair for pair in runs if network in pair[1].scores):
            rows.setdefault(baseline, {}).update({name: [value] for name, value in _scores(run, baseline, variant)})
            cells = rows.setdefault(title, {})
            for name, value in _scores(run, network, variant):
                cells.setdefault(name, []).append(value)
            cells[_PARAMETERS] = [sum(own.parameters for row, own in runs if row == title and own.seed == 0)]
    return parts


def _scores(run: Run, row: str, variant: str) -> Iterator[tuple[str, float]]:
    return ((name, value) for name, value in run.scores[row][variant].items() if value is not None)


def markdown(result: Mapping[str, Any]) -> str:
    """The table under its method. Several seeds show as their mean and standard deviation."""
    method = (
        "Table {table} on {data}: {pages:,} {split} pages, shuffled with seed {seed}; variant {variant}. "
        "Each network had {steps:,} steps of {batch_size} from {training_pages:,} training pages. Seeds: {seeds}."
    ).format_map(result)
    if pictures := result.get("pictures"):
        method += (
            f" Pictures and copy are embedded by {result['encoder']}. Of the pictures that are scored, "
            f"{pictures['pixels']:,} have pixels and {pictures['captions']:,} rest on captions."
        )
    blocks = [method, _grid(result["rows"])]
    if result["rows_with_pixels"]:
        blocks += ["On the pages that have pixels:", _grid(result["rows_with_pixels"])]
    if result["missing"]:
        blocks.append(f"Not run yet: {', '.join(result['missing'])}.")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _grid(rows: Mapping[str, Cells]) -> str:
    if not rows:
        return ""
    columns = sorted(dict.fromkeys(name for cells in rows.values() for name in cells), key=_PARAMETERS.__eq__)
    lines = [["", *columns], *([title, *(_cell(cells.get(c, [])) for c in columns)] for title, cells in rows.items())]
    first, *widths = (max(3, *map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first, *(":".rjust(width, "-") for width in widths)])
    return "\n".join(
        f"| {title.ljust(first)} | {' | '.join(map(str.rjust, own, widths, strict=True))} |" for title, *own in lines
    )


def _cell(values: Sequence[float]) -> str:
    if not values or isinstance(values[0], int):
        return f"{values[0]:,}" if values else ""
    return f"{mean(values):.3f}" + (f" ± {stdev(values):.3f}" if len(values) > 1 else "")


def curves(runs: Sequence[Run]) -> bytes:
    """A PNG with a panel for each recipe, since their losses are of different tasks."""
    recipes = list(dict.fromkeys(run.recipe for run in runs))
    columns = min(len(recipes), 4)
    rows = -(-len(recipes) // columns)
    figure = Figure((max(3.2 * columns, 5), 2.4 * rows + 0.6), layout="constrained")
    for place, recipe in enumerate(recipes, 1):
        panel = figure.add_subplot(rows, columns, place, title=recipe, xlabel="step", ylabel="loss per element")
        for run in (run for run in runs if run.recipe == recipe):
            steps = [point["step"] for point in run.validations]
            for key, color in (("training", "#9aa3b5"), ("loss", "#4f46e5")):
                panel.plot(steps, [point[key] for point in run.validations], color=color)
    figure.legend(figure.axes[0].lines[:2], ["training", "validation"], loc="outside upper center", ncols=2)
    stream = io.BytesIO()
    figure.savefig(stream, format="png")
    return stream.getvalue()
