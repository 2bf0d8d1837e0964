"""The forms in which callers may give things."""

import re
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from layloom.document import (
    Design,
    InputError,
    Page,
)
from layloom.document.relations import RelationLike
from layloom.typography import FontBook, font_book

PathName = str | PathLike[str]
DesignLike = Design | Page | Mapping[str, Any] | PathName
Names = str | Iterable[str]
Paths = PathName | Iterable[PathName]
Size = str | tuple[float, float]
_LISTED = re.compile(r"(?:\([^)]*\)|[^,])+")


def fonts_in(folders: Paths) -> FontBook:
    return font_book(as_paths(folders))


def as_paths(names: Paths) -> tuple[Path, ...]:
    return tuple(map(Path, [names] if isinstance(names, str | PathLike) else names))


def as_names(names: Names) -> list[str]:
    """`"a, b"` is the same as `["a", "b"]`. A comma in brackets, as in `rgb(0, 0, 0)`, divides nothing."""
    return [name.strip() for name in _LISTED.findall(names) if name.strip()] if isinstance(names, str) else list(names)


def as_sizes(sizes: Size | Sequence[Size]) -> list[str]:
    """A width and a height may be given as two numbers."""
    match sizes:
        case str():
            return as_names(sizes)
        case [int() | float() as width, int() | float() as height]:
            return [f"{width:f}x{height:f}"]
        case [*several]:
            return [name for size in several for name in as_sizes(size)]
    raise InputError(f"cannot resize to {sizes!r:.100}; give a size such as '1080x1920' or (1080, 1920)")


def as_relations(stated: str | Iterable[RelationLike]) -> Sequence[RelationLike]:
    return [stated] if isinstance(stated, str) else list(stated)


def numbered(design: Design, page: int | None) -> list[tuple[int, Page]]:
    if page is None:
        return list(enumerate(design.pages, 1))
    if not 1 <= page <= len(design.pages):
        raise InputError(f"there is no page {page}; pages are numbered from 1 to {len(design.pages)}")
    return [(page, design.pages[page - 1])]
