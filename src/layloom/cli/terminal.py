"""What the command says. Results go to standard output; notes, errors and progress go to standard error."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from layloom.document import LayloomError
from layloom.formats.documents import json_line

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")  # A design's text must not be able to steer the terminal.
_LOG_SECONDS = 30


def say(text: object, *, aside: bool = False) -> None:
    stream = sys.stderr if aside else sys.stdout
    plain = _CONTROLS.sub("?", str(text)).encode(stream.encoding, "backslashreplace").decode(stream.encoding)
    print(plain, file=stream)


def say_json(data: object, *, aside: bool = False) -> None:
    stream = sys.stderr if aside else sys.stdout
    stream.flush()
    stream.buffer.write(json_line(data))


def flush() -> None:
    """Python would report a failure to write the last of the output with a traceback, as it exits."""
    try:
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # That is only a reader, such as `head`, that has had enough.
            raise


def is_first() -> bool:
    """Of the processes that `torchrun` starts on one terminal, only the first speaks."""
    return os.environ.get("RANK", "0") == "0"


def fail(error: LayloomError) -> None:
    say(f"layloom: {error}", aside=True)


@contextmanager
def errors_as_json(wanted: bool) -> Iterator[None]:
    """With `--json`, a script gets the error in that form too."""
    try:
        yield
    except LayloomError as error:
        if wanted:
            say_json(error.to_dict())
        raise


@contextmanager
def progress() -> Iterator[Callable[[str, float | None], None]]:
    """Takes a description and the share that is done: a bar on a terminal, and a line now and then in a log."""
    if sys.stderr.isatty() and is_first():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("starting", total=None)
            yield lambda text, share: bar.update(task, description=text, completed=share, total=share and 1)
        return
    logged = time.monotonic()

    def log(text: str, share: float | None) -> None:
        nonlocal logged
        if time.monotonic() - logged > _LOG_SECONDS:
            logged = time.monotonic()
            say(text if share is None else f"{share:4.0%} {text}", aside=True)

    yield log
