"""A folder of design files as a data set."""

from collections.abc import Iterator
from pathlib import Path

from layloom.document import Page
from layloom.formats.folders import read_folder
from layloom.typography import font_book


def design_pages(folder: Path) -> Iterator[Page]:
    """Each page is named for its file, which is also its family unless it states one."""
    for path, design in read_folder(folder, font_book()):
        name = path.relative_to(folder).as_posix()
        for number, page in enumerate(design.pages, 1):
            yield page.replace(id=f"{name}#{number}", extra={"family": name} | page.extra)
