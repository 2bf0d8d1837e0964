"""The `layloom` command."""

import logging
import signal
import sys

import typer

from layloom.cli import changing, evaluating, looking, serving, training
from layloom.cli.terminal import fail, flush, say
from layloom.document import LayloomError

app = typer.Typer(
    help="Decide what a design leaves open, obeying the relations that you state.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (*changing.COMMANDS, *looking.COMMANDS, serving.serve, training.train, *evaluating.COMMANDS):
    app.command()(command)


class _Notes(logging.Handler):
    """Says each thing once."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (note := record.getMessage()) not in self._said:
            self._said.add(note)
            say(f"note: {note}", aside=True)


def main() -> None:
    logging.getLogger("layloom").addHandler(_Notes())
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So that partial files are removed.
    try:
        try:
            app(prog_name="layloom")
        finally:
            flush()
    except LayloomError as error:
        fail(error)
    except MemoryError:
        fail(LayloomError("there is not enough memory for this job"))
    except OSError as error:  # Such as a full disk under standard output or a scratch file.
        fail(LayloomError(": ".join(map(str, filter(None, [error.filename, error.strerror or error])))))
    sys.exit(2)
