"""Frozen embeddings of pictures and text. Each is computed once, and kept in the user's cache folder."""

import contextlib
import hashlib
import logging
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from layloom.document import Assets, Element, Page
from layloom.document.geometry import Floats
from layloom.fields.encoding import COPY, PICTURE
from layloom.fields.schema import Schema, Vector
from layloom.formats.watching import file_stamp
from layloom.render.pictures import load_picture
from layloom.typography.system import cache_folder

if TYPE_CHECKING:
    from PIL.Image import Image

_BATCH = 32
_LONGEST = 1_000  # Characters. Encoders read far fewer than this.
_SIDE = 512  # Pixels. Encoders see no more than this.
_MANY = 100
_log = logging.getLogger(__name__)


class Encoder(Protocol):
    """Pictures and text in one space. Each method gives [items, size]."""

    def texts(self, texts: Sequence[str]) -> Floats: ...

    def pictures(self, pictures: Sequence[Image]) -> Floats: ...


class Embedder:
    """Unit vectors, found by their content. The encoder is loaded only for what the cache lacks."""

    def __init__(self, name: str, load: Callable[[str], Encoder]) -> None:
        self.name, self._load = name, load
        folder = Path(name)  # Weights in a folder may be replaced, and the cache must not outlive them.
        stamps = [(p.resolve(), p.stat().st_mtime_ns) for p in sorted(folder.glob("*.safetensors"))]
        self.identity = hashlib.sha256(repr(stamps or name).encode()).hexdigest()[:32]

    @cached_property
    def size(self) -> int:
        return len(self.texts(["a"])[0])

    def texts(self, texts: Sequence[str]) -> list[Floats]:
        plain = [" ".join(text[:_LONGEST].split()).encode(errors="replace") for text in texts]
        keys = [_key(b"text", text) for text in plain]
        new = dict(zip(keys, plain, strict=True))
        found = self._found(new, "texts", lambda batch: self._encoder.texts([text.decode() for text in batch]))
        return [found[key] for key in keys]

    def pictures(self, pictures: Sequence[tuple[Assets, str]]) -> list[Floats | None]:
        """None for each one that cannot be read."""
        keys = [_key(b"picture", data) if (data := _read(*picture)) else b"" for picture in pictures]
        found = self._found({k: p for k, p in zip(keys, pictures, strict=True) if k}, "pictures", self._see)
        return [found.get(key) for key in keys]

    def files(self, paths: Sequence[Path]) -> list[Floats | None]:
        """As `pictures`. A file is known by its name, size and time too, so that it need not be read again."""
        keys = [_key(b"file", ascii((str(path.absolute()), file_stamp(path))).encode()) for path in paths]

        def by_content(batch: list[Path]) -> list[Floats | None]:
            return self.pictures([(Assets(path.parent), path.name) for path in map(Path.resolve, batch)])

        found = self._found(dict(zip(keys, paths, strict=True)), "pictures", by_content)
        return [found.get(key) for key in keys]

    @cached_property
    def _encoder(self) -> Encoder:
        return self._load(self.name)

    def _see(self, pictures: Sequence[tuple[Assets, str]]) -> list[Floats | None]:
        opened = [_opaque(*picture) for picture in pictures]
        readable = [picture for picture in opened if picture]
        vectors = iter(self._encoder.pictures(readable) if readable else ())
        return [next(vectors) if picture else None for picture in opened]

    def _found[Item](
        self, items: Mapping[bytes, Item], what: str, encode: Callable[[list[Item]], Floats | list[Floats | None]]
    ) -> dict[bytes, Floats]:
        """Each batch is stored as it is done, so an interrupted run loses little."""
        stored: dict[bytes, bytes] = {}
        with self._store() as store:
            for key in items:
                stored.update(store.execute("SELECT key, vector FROM vectors WHERE key = ?", (key,)))
        missing = [key for key in items if key not in stored]
        if len(missing) >= _MANY:
            _log.warning("embedding %s new %s; they are cached for next time", f"{len(missing):,}", what)
        for keys in (missing[start : start + _BATCH] for start in range(0, len(missing), _BATCH)):
            vectors = zip(keys, encode([items[key] for key in keys]), strict=True)
            new = {key: unit(vector).astype("<f2").tobytes() for key, vector in vectors if vector is not None}
            stored |= new
            with self._store() as store, store:
                store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", new.items())
        return {key: np.frombuffer(vector, "<f2").astype(np.float32) for key, vector in stored.items()}

    @contextlib.contextmanager
    def _store(self) -> Iterator[sqlite3.Connection]:
        """A cache that is read-only costs time and nothing else. One that is damaged is started again."""
        path = cache_folder() / "embeddings" / f"{self.identity}.sqlite"
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
        try:
            store = _opened(path)
        except sqlite3.DatabaseError as error:
            _discard_if_damaged(path, error)
            store = _opened(":memory:")
        with contextlib.closing(store):
            try:
                yield store
            except sqlite3.DatabaseError as error:
                _discard_if_damaged(path, error)


def unit(vectors: Floats) -> Floats:
    """[..., size], each of length 1, or 0 if it was."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def centred(vectors: Floats, field: Vector, pixels: bool) -> Floats:
    """Unit vectors as the network takes them. Pictures and words lie far apart, until each loses its own mean."""
    if field.centres:
        vectors = unit(vectors - np.array(field.centres[pixels], np.float32))
    return vectors * field.length


def content_vectors(
    schema: Schema, pages: Sequence[Page], assets: Assets | Sequence[Assets], embedder: Embedder
) -> dict[str, Floats]:
    """For each Vector field, [all the pages' elements, size] as the network takes them; zeros where there is none."""
    sources = [assets] * len(pages) if isinstance(assets, Assets) else assets
    elements = [(own, element) for own, page in zip(sources, pages, strict=True) for element in page.elements]
    vectors: dict[str, Floats] = {}
    for field in schema.vectors:
        rows = vectors[field.name] = np.zeros((len(elements), field.size), np.float32)
        seen = {}
        if field.name == PICTURE:
            shown = {i: (own, element.image) for i, (own, element) in enumerate(elements) if element.image}
            seen = {i: v for i, v in zip(shown, embedder.pictures(list(shown.values())), strict=True) if v is not None}
        said = {i: words for i, (_, e) in enumerate(elements) if i not in seen and (words := _words(e, field.name))}
        if seen:
            rows[list(seen)] = centred(np.array(list(seen.values())), field, pixels=True)
        if said:
            rows[list(said)] = centred(np.array(embedder.texts(list(said.values()))), field, pixels=False)
    return vectors


def _words(element: Element, name: str) -> str:
    """The copy, or the caption that stands in for a picture with no pixels."""
    return ((element.text if name == COPY else element.alt) or "").strip()


def _key(kind: bytes, content: bytes) -> bytes:
    return hashlib.sha256(kind + content).digest()[:16]


def _read(assets: Assets, name: str) -> bytes | None:
    try:
        return assets.read(name)
    except OSError:
        return None


def _opaque(assets: Assets, name: str) -> Image | None:
    from PIL import Image

    picture = load_picture(assets, name, _SIDE)
    if picture is None:
        return None
    picture.thumbnail((_SIDE, _SIDE))
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("RGB")


def _opened(path: Path | str) -> sqlite3.Connection:
    store = sqlite3.connect(path, timeout=30)
    try:
        store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
    except sqlite3.DatabaseError:
        store.close()
        raise
    return store


def _discard_if_damaged(path: Path, error: sqlite3.DatabaseError) -> None:
    if not isinstance(error, sqlite3.OperationalError):  # Those are a lock, a full disk or a lack of permission.
        with contextlib.suppress(OSError):
            path.unlink()
