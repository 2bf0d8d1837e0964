"""A person's folder of pictures and copy, as vectors to search."""

import os
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from layloom.document import InputError, located
from layloom.document.geometry import Floats
from layloom.fields.encoding import COPY, PICTURE
from layloom.fields.order import Ints
from layloom.fields.schema import Vector
from layloom.formats.files import read_at_most, reading
from layloom.formats.folders import readable, visible_files
from layloom.formats.watching import stamp
from layloom.inference.embeddings import Embedder, centred
from layloom.inference.runtime import Model

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".svg")
MAX_ASSETS, MAX_LINE, _MAX_BYTES = 200_000, 5_000, 2**25


class Shelf(NamedTuple):
    """The lines of copy, or the pictures' paths within the folder."""

    items: Sequence[str]
    vectors: Floats  # [items, size], as the network takes them.
    log_lengths: Floats  # [items]

    @classmethod
    def of(cls, items: Sequence[str], vectors: Sequence[Floats], field: Vector, pixels: bool = False) -> Self:
        stacked = np.array(vectors, np.float32).reshape(-1, field.size)
        return cls(items, centred(stacked, field, pixels), np.log([len(item) for item in items], dtype=np.float32))


def best_first(scores: Floats, count: int) -> Ints:
    """The places of the highest scores. Of equal ones, the earlier comes first."""
    best = np.sort(np.argpartition(-scores, count)[:count]) if count < len(scores) else np.arange(len(scores))
    return best[np.argsort(-scores[best], kind="stable")]


class Library:
    """Each shelf is embedded when it is first searched, so a job that wants only copy waits for no pictures."""

    def __init__(self, folder: Path, model: Model, embedder: Embedder) -> None:
        self.folder, self.model, self.embedder = folder, model, embedder
        self.fields = {field.name: field for field in model.schema.vectors}
        self._pictures = visible_files(folder, PICTURE_SUFFIXES)
        texts = readable(visible_files(folder, (".txt",)), _lines)
        self._lines = list(dict.fromkeys(line for _, lines in texts for line in lines))
        if len(self._pictures) + len(self._lines) > MAX_ASSETS:
            raise InputError(f"{folder}: it has over {MAX_ASSETS:,} pictures and lines; name a part of it")
        if not self._lines and not self.pictures.items:
            raise InputError(f"{folder}: found no picture that can be read, and no .txt file with a line of copy")

    def shelf(self, name: str) -> Shelf:
        return self.lines if name == COPY else self.pictures

    @cached_property
    def lines(self) -> Shelf:
        return Shelf.of(self._lines, self.embedder.texts(self._lines), self.fields[COPY])

    @cached_property
    def pictures(self) -> Shelf:
        vectors = dict(zip(self._pictures, self.embedder.files(self._pictures), strict=True))

        def embedded(path: Path) -> Floats:
            if not os.fsdecode(path.relative_to(self.folder)).isprintable():
                raise InputError(f"{path}: its name cannot be written in a document")
            if (vector := vectors[path]) is None:
                raise InputError(f"{path}: it is not a picture that can be read")
            return vector

        found = {path.relative_to(self.folder).as_posix(): vector for path, vector in readable(vectors, embedded)}
        return Shelf.of(list(found), list(found.values()), self.fields[PICTURE], pixels=True)


def open_library(folder: Path, model: Model, embedder: Embedder) -> Library:
    """Kept for the next call, until a file in it changes."""
    return _opened(folder, folder.absolute(), stamp(folder), model, embedder)


@lru_cache(maxsize=2)
def _opened(folder: Path, _place: Path, _stamp: bytes, model: Model, embedder: Embedder) -> Library:
    return Library(folder, model, embedder)


def _lines(path: Path) -> list[str]:
    with located(path), reading(path) as stream:
        data = read_at_most(stream, _MAX_BYTES)
        try:
            text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        except UnicodeDecodeError:
            raise InputError("it is not text in UTF-8 or UTF-16") from None
        if "\0" in text:
            raise InputError("it is not text in UTF-8 or UTF-16")
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        if max(map(len, lines), default=0) > MAX_LINE:
            raise InputError(f"it has a line of over {MAX_LINE:,} characters")
        return lines
