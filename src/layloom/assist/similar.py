"""Finding designs of like structure, by the cosine between ASR's graph embeddings."""

import contextlib
import hashlib
import io
import os
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from layloom.document import InputError, Page
from layloom.document.geometry import Floats, area
from layloom.fields.graph import UNKNOWN, stated_matrix, true_matrix, with_implied
from layloom.fields.graph_nodes import page_nodes, reordered
from layloom.formats.designs import READABLE
from layloom.formats.files import write_bytes
from layloom.formats.folders import design_files, readable_designs
from layloom.inference.asr import MAX_NODES, GraphModel
from layloom.typography import FontBook
from layloom.typography.system import cache_folder

_FORMAT = b"1"  # Raise it when a reader or `embedding` changes what a file comes to.
_OPEN_INDEXES = 4

Stamp = tuple[int, int]  # When a file last changed, and its size.


@dataclass(frozen=True)
class Match:
    path: Path
    page: int  # From 1.
    pages: int  # In that file.
    id: str | None
    score: float  # The cosine: 1 for the same structure.

    def __str__(self) -> str:
        place = f", page {self.page}" + f" ({self.id})" * bool(self.id)
        return f"{self.score:.3f}  {self.path}" + place * (self.pages > 1)

    def to_dict(self) -> dict[str, Any]:
        return {"path": str(self.path), "page": self.page, "id": self.id, "score": round(self.score, 4)}


def embedding(page: Page, model: GraphModel) -> Floats:
    """Of the types, boxes and relations alone. A very long page is represented by its largest elements."""
    nodes = page_nodes(page, model.config.types, model.no_pictures(len(page.elements)))
    kept = np.argsort(-area(nodes.shapes[..., :4]), kind="stable")[:, :MAX_NODES]
    nodes = nodes.pick(np.arange(1), kept)
    matrix = true_matrix(nodes.shapes[..., :4])
    if page.stated and not nodes.placed.all():
        said = reordered(stated_matrix(page.ids, page.stated)[None], kept)
        matrix = with_implied(np.where(matrix == UNKNOWN, said, matrix))
    return model.run(nodes.without_content(np.ones_like(nodes.placed)), matrix).embedding[0]


class _File(msgspec.Struct, array_like=True):
    name: bytes  # Relative to the folder. Not every name is text.
    stamp: Stamp
    pages: int
    rows: list[tuple[int, str | None]]  # The number and the id of each page that has any element.


class _Index:
    def __init__(self, files: list[_File], vectors: Floats) -> None:
        self.files, self.vectors = files, vectors.astype(np.float32)
        self.starts = np.cumsum([0, *(len(file.rows) for file in files)])
        self._watched: list[bytes] = []
        self._stamps: list[Stamp] = []

    @classmethod
    def read(cls, path: Path, width: int) -> Self:
        """A cache that is missing or damaged is an empty one."""
        damage = (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile, msgspec.DecodeError)
        with contextlib.suppress(*damage), np.load(path, allow_pickle=False) as arrays:
            index = cls(msgspec.msgpack.decode(arrays["files"].tobytes(), type=list[_File]), arrays["vectors"])
            if index.vectors.shape == (index.starts[-1], width):
                return index
        return cls([], np.zeros((0, width)))

    def write(self, path: Path) -> None:
        data, files = io.BytesIO(), np.frombuffer(msgspec.msgpack.encode(self.files), np.uint8)
        np.savez(data, files=files, vectors=self.vectors.astype(np.float16))
        with contextlib.suppress(InputError):  # A read-only home only costs the next process the indexing.
            write_bytes(path, data.getvalue())

    def watch(self, stamps: dict[bytes, Stamp]) -> None:
        self._watched, self._stamps = list(stamps), list(stamps.values())

    def is_current(self, folder: Path) -> bool:
        """A new or removed file changes its folder's stamp, so nothing has to be listed."""
        return bool(self._watched) and _stamps(folder, self._watched) == self._stamps


_indexes: dict[tuple[Path, GraphModel], _Index] = {}


def find_similar(
    page: Page,
    folder: Path,
    model: GraphModel,
    count: int,
    fonts: Callable[[], FontBook],
    report: Callable[[int], None],
) -> list[Match]:
    if not page.elements:
        raise InputError("the page has no elements to compare")
    key = (folder.resolve(), model)
    index = _indexes.pop(key, None)
    if index is None or not index.is_current(folder):
        index = _indexed(folder, model, index, fonts, report)
    _indexes[key] = index
    if len(_indexes) > _OPEN_INDEXES:
        del _indexes[next(iter(_indexes))]
    if not len(index.vectors):
        raise InputError(f"{folder}: found no design that can be read ({', '.join(READABLE)})")
    scores, matches = index.vectors @ embedding(page, model), []
    for row in np.argsort(-scores, kind="stable")[:count]:
        place = index.starts.searchsorted(row, "right") - 1
        file = index.files[place]
        number, name = file.rows[row - index.starts[place]]
        matches.append(Match(folder / os.fsdecode(file.name), number, file.pages, name, min(float(scores[row]), 1)))
    return matches


def _indexed(
    folder: Path, model: GraphModel, old: _Index | None, fonts: Callable[[], FontBook], report: Callable[[int], None]
) -> _Index:
    """Read only the files that are new or changed. Each is stamped first, so a change meanwhile shows next time."""
    places = [os.path.relpath(root, os.fsencode(folder)) for root, _, _ in os.walk(os.fsencode(folder))]
    watched = dict(zip(places, _stamps(folder, places), strict=True))
    paths = {os.fsencode(path.relative_to(folder)): path for path in design_files(folder)}
    watched.update(zip(paths, _stamps(folder, list(paths)), strict=True))

    width, name = model.config.graph_width, hashlib.sha256(_FORMAT + os.fsencode(folder.resolve()) + model.digest)
    cache = cache_folder() / "similar" / f"{name.hexdigest()[:32]}.npz"
    old = old or _Index.read(cache, width)
    files = {file.name: file for file in old.files if watched.get(file.name) == file.stamp}
    vectors = {f.name: old.vectors[at : at + len(f.rows)] for f, at in zip(old.files, old.starts, strict=False)}
    stale, done = {path: name for name, path in paths.items() if name not in files}, 0
    for path, design in readable_designs(stale, fonts()) if stale else ():
        pages = [(number, page) for number, page in enumerate(design.pages, 1) if page.elements]
        rows = [(number, _text(page.id) if page.id or page.id == 0 else None) for number, page in pages]
        files[stale[path]] = _File(stale[path], watched[stale[path]], len(design.pages), rows)
        vectors[stale[path]] = np.empty((len(pages), width), np.float16)  # As the cache has them.
        for vector, (_, page) in zip(vectors[stale[path]], pages, strict=True):
            vector[:] = embedding(page, model)
            report(done := done + 1)
    kept = [files[name] for name in paths if name in files]
    index = old
    if kept != old.files:
        index = _Index(kept, np.concatenate([np.zeros((0, width), np.float16), *(vectors[f.name] for f in kept)]))
        index.write(cache)
    index.watch(watched)
    return index


def _stamps(folder: Path, names: list[bytes]) -> list[Stamp]:
    stamps, prefix = [], os.fsencode(folder) + os.sep.encode()
    for name in names:
        try:
            status = os.stat(prefix + name)  # noqa: PTH116 (a Path for each would take longer than the search)
        except OSError:
            stamps.append((0, -1))
        else:
            stamps.append((status.st_mtime_ns, status.st_size))
    return stamps


def _text(name: object) -> str:
    return str(name).encode(errors="replace").decode()
