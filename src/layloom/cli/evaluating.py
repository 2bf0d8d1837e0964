"""The commands that score a model, and that prepare for it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from layloom import api
from layloom.cli import options
from layloom.cli.terminal import errors_as_json, is_first, progress, say, say_json

_TASKS = (
    "layout, some-relations, all-relations; ASR's generation, completion, graph-editing, full-matrix; "
    "sizes, partial, unconditional, refinement, coarse-refinement"
)
_PROTOCOLS = (
    "rico-flexdm, rico13-flexdm, rico13-max9, rico25-max20, rico25-max25, "
    "publaynet-max9, publaynet-max20, publaynet-max25, magazine or crello-v5"
)
_READINGS = "correct (the paper's Eq. 5), or its code's pooled or pooled-sorted"
Data = Annotated[Path, Argument(metavar="DATA", help=options.DATA_HELP)]
Split = Annotated[str, Option(help="train, val or test.")]
Limit = Annotated[int | None, Option(metavar="N", help="Take a sample of this many pages.")]
Fewest = Annotated[int | None, Option(metavar="N", help="Only pages with at least this many elements.")]
Most = Annotated[int | None, Option(metavar="N", help="Only pages with at most this many elements.")]


def evaluate(
    model: Annotated[str, Argument(metavar="MODEL", help="default, asr, a model folder, or a .jsonl file of answers.")],
    data: Data,
    task: Annotated[str | None, Option(help=f"{_TASKS}; or fields, for FlexDM as in its paper.")] = None,
    split: Split = "test",
    limit: Limit = None,
    min_elements: Fewest = None,
    max_elements: Most = None,
    stage: Annotated[str | None, Option(help="raw (the model's draft), final (what fill returns) or both.")] = None,
    variant: Annotated[
        str, Option(help=f"correct, correct-127, or the peers' max-9, max-20 or max-25. For fields, {_READINGS}.")
    ] = "correct",
    fid: Annotated[str | None, Option(metavar="FILE|none", help="A network from train-fid.")] = None,
    sheet: Annotated[Path | None, Option(metavar="PNG", help="Draw some results beside the real designs.")] = None,
    save: Annotated[Path | None, Option(metavar="DIR", help="Keep the answers, as raw.jsonl and final.jsonl.")] = None,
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
            min_elements=min_elements,
            max_elements=max_elements,
            seed=seed,
            stage=stage,
            variant=variant,
            fid=fid,
            sheet=sheet,
            save=save,
            report=lambda done, total: show(f"{done:,} of {total:,} pages", done / total),
        )
    if as_json:
        say_json(result)
        return
    rows, bands = result.pop("rows"), result.pop("by_size", {})
    say(", ".join(f"{key}: {_plain(value)}" for key, value in result.items()))
    for line in _table({"": rows} | (bands if len(bands) > 1 else {})):
        say(line)


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return " ".join(f"{key}={own}" for key, own in value.items())
    return "none" if value is None else str(value)


def _table(bands: Mapping[str, Mapping[str, Mapping[str, Any]]]) -> Iterator[str]:
    """Measures that nothing has are left out, and so are the four F1 scores, which `--json` gives."""
    rows = list(bands[""].values())
    shown = [name for name in rows[0] if not name.startswith("f1_") and any(row[name] is not None for row in rows)]
    widths = {name: max(len(name), 7) + 2 for name in shown}
    for band, own in bands.items():
        if band:
            yield ""
        yield band.ljust(16) + "".join(name.rjust(width) for name, width in widths.items())
        for title, row in own.items():
            yield title.ljust(16) + "".join(_number(row[name]).rjust(width) for name, width in widths.items())


def _number(value: float | None) -> str:
    return "-" if value is None else str(value) if isinstance(value, int) else f"{value:.4f}"


def table(
    number: Annotated[str, Argument(metavar="1|2|3|4", help="Tasks, ablations, text styling or text placement.")],
    data: Data,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="For the runs, the table and its pictures.")],
    row: Annotated[list[str] | None, Option(metavar="NAME", help="Make only this row. Repeats.")] = None,
    steps: Annotated[int, Option(help="Batches that each network is trained on.")] = 1000,
    batch_size: Annotated[int, Option(help="Pages in a batch.")] = 32,
    seeds: Annotated[int | None, Option(metavar="N", help="Runs of each row; by default 1, and 3 in table 3.")] = None,
    encoder: Annotated[
        str | None, Option(metavar="NAME|DIR", help="Embeds pictures and copy. Tables 3 and 4 default to SigLIP.")
    ] = None,
    split: Annotated[str, Option(help="val or test.")] = "test",
    limit: Limit = None,
    variant: Annotated[str, Option(help=f"{_READINGS}.")] = "correct",
    as_json: options.Json = False,
) -> None:
    """Train and score a table of FlexDM's paper. Run the same command again to resume."""
    with errors_as_json(as_json), progress() as show:
        result = api.table(
            number,
            data,
            output,
            rows=row or (),
            steps=steps,
            batch_size=batch_size,
            seeds=seeds,
            encoder=encoder,
            split=split,
            limit=limit,
            variant=variant,
            report=show,
        )
    if as_json:
        say_json(result)
        return
    from layloom.experiments.reporting import markdown

    say(markdown(result))
    say(f"wrote the table and its pictures in {output}", aside=True)


def questions(
    data: Data,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The .jsonl file to write.")],
    task: Annotated[str, Option(help=f"{_TASKS}.")] = "layout",
    split: Split = "test",
    limit: Limit = None,
    min_elements: Fewest = None,
    max_elements: Most = None,
    seed: options.Seed = 0,
) -> None:
    """Write a task's questions, for another system to answer."""
    count = api.questions(
        data,
        output,
        task=task,
        split=split,
        limit=limit,
        min_elements=min_elements,
        max_elements=max_elements,
        seed=seed,
    )
    say(f"wrote {output}: {count:,} questions", aside=True)


def split(
    data: Data,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    protocol: Annotated[str, Option(help=f"7:2:1 or 85:5:10 for any data. For a release: {_PROTOCOLS}.")] = "7:2:1",
    seed: options.Seed = 0,
) -> None:
    """Cut a data set afresh into train, val and test."""
    sizes = api.split(data, output, protocol=protocol, seed=seed)
    say(f"wrote {output}: " + ", ".join(f"{count:,} {name}" for name, count in sizes.items()))


def train_fid(
    data: Data,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The .safetensors file to write.")],
    steps: Annotated[int | None, Option(help="Batches to train on; by default a few CPU minutes' worth.")] = None,
    seed: options.Seed = 0,
) -> None:
    """Train the network that FID needs, for one data set."""
    with progress() as show:
        record = api.train_fid(
            data, output, steps=steps, seed=seed, report=lambda now: show(f"step {now.step:,}", now.progress)
        )
    if is_first():
        say(f"wrote {output}: {record.step:,} steps in {record.seconds / 60:.1f} minutes")


COMMANDS = (evaluate, table, questions, split, train_fid)
