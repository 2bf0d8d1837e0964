"""Files that a client sends, and files that it gets back. Neither kind of name can lead out of a private folder."""

import base64
import binascii
import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from layloom import api
from layloom.document import Assets, Design, InputError, LayloomError, located
from layloom.formats.files import write_bytes
from layloom.server.messages import DesignRequest, File
from layloom.server.replies import Reply
from layloom.typography.faces import faces_under

MEDIA_TYPES = {
    "json": "application/json",
    "jsonl": "application/jsonl",
    "svg": "image/svg+xml",
    "pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    "png": "image/png",
    "pdf": "application/pdf",
}
_STEP = re.compile(r"[^\x00-\x1f\\:\ud800-\udfff]*[^\x00-\x20\\:.\ud800-\udfff]")
_MOST_FILES, _MOST_STEPS, _LONGEST_STEP = 1000, 8, 200


def checked_name(name: str, *, nested: bool = False) -> str:
    steps = name.removeprefix("./").split("/")
    is_plain = all(
        _STEP.fullmatch(step[:_LONGEST_STEP]) and len(step.encode(errors="replace")) <= _LONGEST_STEP for step in steps
    )
    if not is_plain or len(steps) > (_MOST_STEPS if nested else 1):
        raise InputError(f"{name[:100]!r} is not a plain file name; a request cannot name a path on the server")
    return "/".join(steps)


@contextmanager
def unplaced(folder: Path) -> Iterator[None]:
    """Errors name a file as its sender does, and not by where the server put it."""
    try:
        yield
    except LayloomError as error:
        inside = re.compile(rf"{re.escape(str(folder))}[\\/]?")
        error.message = inside.sub("", error.message)
        error.places = [short for place in error.places if (short := inside.sub("", place))]
        raise


@contextmanager
def unpacked(files: Sequence[File], role: str, *, nested: bool = False) -> Iterator[Path | None]:
    """A folder of the files, while the block lasts. The same files get the same folder, so that caches serve again."""
    if not files:
        yield None
        return
    if len(files) > _MOST_FILES:
        raise InputError(f"{role}: {len(files):,} files is over the limit of {_MOST_FILES:,}")
    contents = {checked_name(file.name, nested=nested): _decoded(file) for file in files}
    digest = hashlib.sha256(repr([(name, hashlib.sha256(data).digest()) for name, data in contents.items()]).encode())
    folder = Path(tempfile.gettempdir(), f"{role}-{os.getpid()}-{digest.hexdigest()[:32]}").resolve()
    try:
        with unplaced(folder):
            for name, data in contents.items():
                write_bytes(folder / name, data)
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def received(request: DesignRequest, fonts: tuple[Path, ...]) -> Iterator[tuple[Design, tuple[Path, ...]]]:
    """The request's design, and the folders of fonts for it."""
    if request.design is None and request.file is None:
        raise InputError("send a document as 'design', or a file as 'file'")
    files = [*request.pictures, *filter(None, [request.file])]
    with unpacked(files, "design", nested=True) as folder, unpacked(request.fonts, "fonts") as own:
        if own:
            require_fonts(own)
            fonts = (own, *fonts)
        design = Design((), Assets(folder))
        if request.file and folder:
            design = api.load(folder / checked_name(request.file.name), fonts=fonts)
        if isinstance(request.design, dict):
            design = design.with_pages(api.load(request.design).pages)
        elif request.design is not None:
            design = design.with_pages(pages_from(dict(enumerate(request.design))).values())
        yield design, fonts


def pages_from(documents: Mapping[int, Mapping[str, object]]) -> dict[int, api.Page]:
    pages = {}
    for index, document in documents.items():
        with located(f"page {index + 1}"):
            pages[index] = api.load(document).page
    return pages


def require_fonts(folder: Path) -> None:
    read = {Path(face.path).name for face in faces_under(folder)}
    for name in sorted({path.name for path in folder.iterdir()} - read):
        raise InputError(f"{name}: it is not a TrueType or OpenType font")


def written(
    design: Design, suffix: str, fonts: Iterable[Path], *, page: int | None = None, wireframe: bool = False
) -> Reply:
    if suffix in ("json", "jsonl"):  # The reply is the one file, so no picture need be drawn to go beside it.
        design = replace(design, assets=Assets())
    with tempfile.TemporaryDirectory() as scratch, unplaced(Path(scratch)):
        api.convert(design, path := Path(scratch, f"design.{suffix}"), page=page, wireframe=wireframe, fonts=fonts)
        return Reply(path.read_bytes(), MEDIA_TYPES[suffix])


def chosen_pictures(result: Design, design: Design) -> dict[str, bytes]:
    """The pictures in a result that the design did not have."""
    names = {element.image for page in result.pages for element in page.elements if element.image}
    new = (name for name in sorted(names) if name in result.assets.embedded and name not in design.assets.embedded)
    return {name: result.assets.embedded[name] for name in new}


def encoded(name: str, data: bytes) -> dict[str, str]:
    return {"name": name, "data": base64.b64encode(data).decode()}


def _decoded(file: File) -> bytes:
    try:
        return base64.b64decode("".join(file.data.split()), validate=True)
    except binascii.Error, ValueError:
        raise InputError(f"{file.name[:100]}: its data is not base64") from None
