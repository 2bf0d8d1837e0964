"""A folder of designs, where one bad file must not cost the rest."""

import logging
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from layloom.document import Design, InputError, LayloomError
from layloom.formats.designs import READABLE, load
from layloom.typography import FontBook

_log = logging.getLogger(__name__)


def design_files(folder: Path) -> list[Path]:
    """The files that `load` takes."""
    return visible_files(folder, READABLE)


def visible_files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """The files of these kinds at any depth, in name order, less hidden ones and Office's `~$` locks."""
    if not folder.is_dir():
        raise InputError(f"{folder}: it is not a folder")
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        and path.is_file()
    )


def readable[Content](files: Iterable[Path], read: Callable[[Path], Content]) -> Iterator[tuple[Path, Content]]:
    """Each file that can be read. The others are named in the log as they are met, and counted at the end."""
    total = skipped = 0
    for path in files:
        total += 1
        try:
            content = read(path)
        except LayloomError as error:
            skipped += 1
            _log.warning("skipped %s", error)
        else:
            yield path, content
    if skipped:
        _log.warning("skipped %d of %d files", skipped, total)


def readable_designs(files: Iterable[Path], fonts: FontBook) -> Iterator[tuple[Path, Design]]:
    return readable(files, lambda path: load(path, fonts))


def read_folder(folder: Path, fonts: FontBook) -> Iterator[tuple[Path, Design]]:
    """Every readable design under a folder. To find none is an error."""
    found = False
    for entry in readable_designs(design_files(folder), fonts):
        found = True
        yield entry
    if not found:
        raise InputError(f"{folder}: found no design that can be read ({', '.join(READABLE)})")
