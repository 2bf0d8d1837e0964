"""Reading and writing designs."""

from os import PathLike
from pathlib import Path

from layloom.api.arguments import DesignLike, PathName, Paths, fonts_in, numbered
from layloom.document import (
    Design,
    Page,
    page_from_dict,
)
from layloom.formats import designs

__all__ = ["convert", "load", "save"]


def load(source: DesignLike, *, fonts: Paths = ()) -> Design:
    """Read a file, or validate a document given as a dict. `fonts` are folders with fonts to measure its text by."""
    if isinstance(source, Design):
        return source
    if isinstance(source, str | PathLike):
        return designs.load(Path(source), fonts_in(fonts))
    return Design((source if isinstance(source, Page) else page_from_dict(source),))


def save(design: DesignLike, path: PathName, *, wireframe: bool = False, fonts: Paths = ()) -> None:
    """Write `.json`, `.jsonl`, `.svg`, `.pptx`, `.pdf` or `.png`, whole or not at all."""
    designs.save(load(design, fonts=fonts), Path(path), fonts_in(fonts), wireframe=wireframe)


def convert(
    design: DesignLike, path: PathName, *, page: int | None = None, wireframe: bool = False, fonts: Paths = ()
) -> None:
    """Save a design, or one page of it, in another format."""
    design = load(design, fonts=fonts)
    save(design.with_pages(chosen for _, chosen in numbered(design, page)), path, wireframe=wireframe, fonts=fonts)
