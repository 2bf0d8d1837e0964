"""From recorded runs to a table's rows, its Markdown and its loss curves."""

import io
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import mean, stdev

import msgspec
from matplotlib.figure import Figure

from layloom.evaluation.paper import MODEL, MOST_FREQUENT, SALIENCY, WITH_PIXELS
from layloom.experiments.tables import Table

Cells = dict[str, list[float]]  # Each column's value for each seed.
_PARAMETERS = "parameters"


class Run(msgspec.Struct, frozen=True):
    recipe: str
    seed: int
    parameters: int
    pages: int  # Seen in training.
    validations: list[dict[str, float]]
    scores: dict[str, dict[str, dict[str, int | float | None]]]  # By row, variant and column.


def table_rows(table: Table, runs: Sequence[Run]) -> dict[str, Cells]:
    trivial, title, scored = (
        (SALIENCY, "Saliency", WITH_PIXELS) if table.pixels_only else (MOST_FREQUENT, "Most-frequent", MODEL)
    )
    rows = {title: {name: values[:1] for name, values in _cells(runs, trivial).items()}}
    for title, recipes in table.rows.items():
        own = [run for run in runs if run.recipe in recipes]
        rows[title] = _cells(own, scored) | {_PARAMETERS: [sum(run.parameters for run in own if run.seed == 0)]}
    return rows


def _cells(runs: Iterable[Run], row: str) -> Cells:
    cells = defaultdict(list)
    for run in runs:
        for name, value in run.scores[row]["correct"].items():
            if value is not None:
                cells[name].append(value)
    return dict(cells)


def markdown(rows: Mapping[str, Cells]) -> str:
    """Several seeds show as their mean and standard deviation."""
    columns = list(dict.fromkeys(name for cells in rows.values() for name in cells))
    lines = [["", *columns], ["---", *["--:"] * len(columns)]]
    lines += [[title, *(_cell(cells.get(name, [])) for name in columns)] for title, cells in rows.items()]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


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
