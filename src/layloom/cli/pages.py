"""Going through an input one page at a time, so that memory stays flat and a bad line fails alone."""

from collections.abc import Callable, Sequence
from pathlib import Path

from layloom import api
from layloom.cli.terminal import fail, progress, say
from layloom.document import Assets, Design, InputError, LayloomError, located
from layloom.formats.documents import is_lines, parse_page, read_lines
from layloom.formats.files import file_name


def each_page(
    source: Path,
    only: int | None,
    visit: Callable[[int, Design], None],
    failed: Callable[[LayloomError], None] = lambda _: None,
    passed: Callable[[bytes], None] = lambda _: None,
    fonts: Sequence[Path] = (),
) -> int:
    """Visit each page, or `only` one, as a design of its own. Returns how many lines of JSON Lines failed."""
    number = failures = 0
    if not is_lines(source):
        design = api.load(source, fonts=fonts)
        for note in design.notes:
            say(f"note: {note}", aside=True)
        for number, page in enumerate(design.pages, 1):
            if only in (None, number):
                with located(file_name(source)), located(f"page {number}" if len(design.pages) > 1 else None):
                    visit(number, design.with_pages([page]))
    else:
        assets = Assets(source.absolute().parent)
        with progress() as show:
            for number, (line_number, line) in enumerate(read_lines(source), 1):
                if only not in (None, number):
                    passed(line)
                    continue
                try:
                    with located(f"{source}: line {line_number}"):
                        visit(number, Design((parse_page(line),), assets))
                except LayloomError as error:
                    failures += 1
                    fail(error)
                    failed(error)
                show(f"{number:,} pages", None)
    if only is not None and not 1 <= only <= number:
        raise InputError(f"{file_name(source)}: there is no page {only}; pages are numbered from 1 to {number}")
    return failures
