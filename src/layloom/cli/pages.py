"""Going through an input one page at a time, so that memory stays flat and a bad line fails alone."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from layloom import api
from layloom.api.arguments import numbered
from layloom.api.sharing import shared
from layloom.cli.terminal import fail, progress, say
from layloom.document import Assets, Design, InputError, LayloomError, located
from layloom.formats.documents import is_lines, parse_page, read_lines
from layloom.formats.files import file_name


def each_page(
    source: Path,
    only: int | None,
    visit: Callable[[int, Design], None],
    failed: Callable[[LayloomError], None] = lambda _: None,
    fonts: Sequence[Path] = (),
) -> int:
    """Visit each page, or `only` one, as a design of its own. Returns how many lines of JSON Lines failed."""
    if is_lines(source):
        return each_line(source, only, lambda _: None, lambda number, design, _: visit(number, design), failed)
    design = api.load(source, fonts=fonts)
    for note in design.notes:
        say(f"note: {note}", aside=True)
    _require_page(source, only, len(design.pages))
    for number, page in numbered(design, only):
        with located(file_name(source)), located(f"page {number}" if len(design.pages) > 1 else None):
            visit(number, design.with_pages([page]))
    return 0


def each_line[R](
    source: Path,
    only: int | None,
    job: Callable[[Design], R],
    visit: Callable[[int, Design, R], None],
    failed: Callable[[LayloomError], None] = lambda _: None,
    passed: Callable[[bytes], None] = lambda _: None,
) -> int:
    """Visit each line of JSON Lines, in order, with the job's result. A long job is shared among the cores."""
    number = failures = 0
    work = partial(_worked, job, Assets(source.absolute().parent))
    size = source.stat().st_size if only is None and source.is_file() else 0
    with progress() as show, shared(work, read_lines(source), lambda line: len(line[1]), size) as outcomes:
        for number, ((line_number, line), outcome) in enumerate(outcomes, 1):
            if only not in (None, number):
                passed(line)
                continue
            try:
                with located(f"{source}: line {line_number}"):
                    visit(number, *outcome())
            except LayloomError as error:
                failures += 1
                fail(error)
                failed(error)
            show(f"{number:,} pages", None)
    _require_page(source, only, number)
    return failures


def _worked[R](job: Callable[[Design], R], assets: Assets, line: tuple[int, bytes]) -> tuple[Design, R]:
    design = Design((parse_page(line[1]),), assets)
    return design, job(design)


def _require_page(source: Path, only: int | None, count: int) -> None:
    if only is not None and not 1 <= only <= count:
        raise InputError(f"{file_name(source)}: there is no page {only}; pages are numbered from 1 to {count}")
