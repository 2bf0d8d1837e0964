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
from layloom.inference.library import PICTURE_SUFFIXES
from layloom.render.pictures import swatch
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


def shortened(words: str, folder: Path | None) -> str:
    """Name a file as its sender does, and not by where the server has it."""
    return words.replace(f"{folder}{os.sep}", "").replace(str(folder), folder.name) if folder else words


@contextmanager
def unplaced(folder: Path | None) -> Iterator[None]:
    try:
        yield
    except LayloomError as error:
        error.message = shortened(error.message, folder)
        error.places = [shortened(place, folder) for place in error.places]
        raise


@contextmanager
def unpacked(files: Sequence[File] | None, role: str, *, nested: bool = False) -> Iterator[Path | None]:
    """A folder of the files, while the block lasts. The same files get the same folder, so that caches serve again."""
    if not files:
        yield None
        return
    if len(files) > _MOST_FILES:
        raise InputError(f"{role}: {len(files):,} files is over the limit of {_MOST_FILES:,}")
    contents = {checked_name(file.name, nested=nested): _decoded(file) for file in files}
    digest = hashlib.sha256(repr([(name, hashlib.sha256(data).digest()) for name, data in contents.items()]).encode())
    folder = Path(tempfile.gettempdir(), f"{role}-{os.getpid()}-{digest.hexdigest()[:32]}", role).resolve()
    try:
        with unplaced(folder):
            for name, data in contents.items():
                write_bytes(folder / name, data)
                os.utime(folder / name, (0, 0))
            yield folder
    finally:
        shutil.rmtree(folder.parent, ignore_errors=True)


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


def require_assets(folder: Path) -> None:
    """The library would skip a bad file, and only the server's log would say so."""
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        name, suffix = path.relative_to(folder).as_posix(), path.suffix.lower()
        if suffix != ".txt" and not (suffix in PICTURE_SUFFIXES and swatch(Assets(folder), name)):
            raise InputError(f"{name}: it is neither a picture that can be read nor a .txt file of copy")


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
    new = (names & result.assets.borrowed.keys()) - design.assets.borrowed.keys()
    return {name: result.assets.borrowed[name].read_bytes() for name in sorted(new)}


def encoded(name: str, data: bytes) -> dict[str, str]:
    return {"name": name, "data": base64.b64encode(data).decode()}


def _decoded(file: File) -> bytes:
    try:
        return base64.b64decode("".join(file.data.split()), validate=True)
    except binascii.Error, ValueError:
        raise InputError(f"{file.name[:100]}: its data is not base64") from None
