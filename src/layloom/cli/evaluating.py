"""The command that scores a model."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from layloom import api
from layloom.cli import options
from layloom.cli.terminal import errors_as_json, progress, say, say_json


def evaluate(
    model: Annotated[str, Argument(metavar="MODEL", help="default, or a model folder.")],
    data: Annotated[Path, Argument(metavar="DATA", help=options.DATA_HELP)],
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
