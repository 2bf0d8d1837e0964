"""The command that trains a model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from layloom import api
from layloom.cli import options
from layloom.cli.terminal import is_first, progress, say

if TYPE_CHECKING:
    from layloom.training.loop import Record


def train(
    data: Annotated[list[Path], Argument(metavar="DATA...", help=options.DATA_HELP)],
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model folder to write.")],
    minutes: Annotated[float | None, Option(help="Fit the schedule to this much training time.")] = None,
    steps: Annotated[int | None, Option(help="Fit the schedule to this many batches.")] = None,
    recipe: Annotated[
        str | None,
        Option(
            help="By default house, which fine-tunes on your designs, or layloom for data sets with splits. "
            "Also content; FlexDM's imp, exp or exp-ft; ASR's asr-graph, then asr or asr-no-matrix."
        ),
    ] = None,
    start: Annotated[str | None, Option("--from", metavar="default|asr|PATH", help="Go on from this model.")] = None,
    batch_size: Annotated[int | None, Option(help="Pages in a batch; by default the recipe's.")] = None,
    share: Annotated[list[float] | None, Option(help="How often each data set is drawn. One for each.")] = None,
    unknown_aspect: Annotated[
        list[Path] | None, Option(metavar="DATA", help="A data set whose canvas sizes are placeholders.")
    ] = None,
    favor: Annotated[
        list[str] | None, Option(metavar="TYPE", help="Draw pages that have this type four times as often.")
    ] = None,
    language_model: Annotated[
        str | None, Option(metavar="NAME|DIR", help="For the recipe asr: a causal model that transformers loads.")
    ] = None,
    encoder: Annotated[
        str | None, Option(metavar="NAME|DIR", help="For the recipe content, or FlexDM's: a SigLIP or CLIP model.")
    ] = None,
    seed: options.Seed = 0,
) -> None:
    """Train a model. Run the same command again to resume."""
    with progress() as show:

        def report(record: Record) -> None:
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
            favor=favor or (),
            language_model=language_model,
            encoder=encoder,
            seed=seed,
            report=report,
        )
    if is_first():
        say(f"wrote {output}: {record.step:,} steps in {record.seconds / 60:.1f} minutes")
