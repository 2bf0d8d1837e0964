"""Commands that train and score models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from layloom import api
from layloom.cli import options
from layloom.cli.terminal import errors_as_json, progress, say, say_json

if TYPE_CHECKING:
    from layloom.training.loop import Record

_DATA = "RICO's zip, a COCO file, document JSON Lines, or a folder with train, val and test files."


def train(
    data: Annotated[list[Path], Argument(metavar="DATA...", help=_DATA)],
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model folder to write.")],
    minutes: Annotated[float | None, Option(help="Fit the schedule to this much training time.")] = None,
    steps: Annotated[int | None, Option(help="Fit the schedule to this many batches.")] = None,
    recipe: Annotated[str, Option(help="layloom, or the paper's imp, exp or exp-ft.")] = "layloom",
    start: Annotated[str | None, Option("--from", metavar="default|PATH", help="Go on from this model.")] = None,
    batch_size: Annotated[int | None, Option(help="Pages in a batch; by default the recipe's.")] = None,
    share: Annotated[list[float] | None, Option(help="How often each data set is drawn. One for each.")] = None,
    unknown_aspect: Annotated[
        list[Path] | None, Option(metavar="DATA", help="A data set whose canvas sizes are placeholders.")
    ] = None,
    seed: options.Seed = 0,
) -> None:
    """Train a model. Run the same command again to resume."""
    with progress() as show:

        def report(record: "Record") -> None:
            validation = f", validation {record.validations[-1]['loss']:.3f}" if record.validations else ""
            rate = record.pages / record.seconds
            show(f"step {record.step:,}: loss {record.loss:.3f}{validation}, {rate:,.0f} pages/s", record.progress)

        record = api.train(
            data,
            output,
            recipe=recipe,
            minutes=minutes,
            steps=steps,
            batch_size=batch_size,
            start=start,
            shares=share or (),
            unknown_aspect=unknown_aspect or (),
            seed=seed,
            report=report,
        )
    say(f"wrote {output}: {record.step:,} steps in {record.seconds / 60:.1f} minutes")


def evaluate(
    model: Annotated[str, Argument(metavar="MODEL", help="default, or a model folder.")],
    data: Annotated[Path, Argument(metavar="DATA", help=_DATA)],
    task: Annotated[str | None, Option(help="layout, some-relations or all-relations; fields for the paper's.")] = None,
    split: Annotated[str, Option(help="train, val or test.")] = "test",
    limit: Annotated[int | None, Option(metavar="N", help="Score a sample of this many pages.")] = None,
    sheet: Annotated[Path | None, Option(metavar="PNG", help="Draw some results beside the real designs.")] = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Score a model, beside the real designs and a baseline."""
    with errors_as_json(as_json), progress() as show:
        result = api.evaluate(
            model,
            data,
            task=task,
            split=split,
            limit=limit,
            seed=seed,
            sheet=sheet,
            report=lambda done, total: show(f"{done:,} of {total:,} pages", done / total),
        )
    if as_json:
        say_json(result)
        return
    rows = result.pop("rows")
    say(", ".join(f"{key}: {value}" for key, value in result.items()))
    columns = {name: max(len(name), 8) + 2 for name in rows.get("model", ())}
    say(" " * 16 + "".join(name.rjust(width) for name, width in columns.items()))
    for title, row in rows.items():
        say(title.ljust(16) + "".join(f"{row[name]:{width}.4g}" for name, width in columns.items()))
