"""Loading and saving designs, in the format that a file's extension names."""

import filecmp
import shutil
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from layloom.document import Assets, Design, InputError, Page, Source, located, page_from_dict, page_to_dict
from layloom.formats import imports, listing
from layloom.formats.documents import LINES_SUFFIXES, MAX_BYTES, is_lines, json_line, page_json, parse_json, read_pages
from layloom.formats.files import STANDARD_STREAM, file_name, read_at_most, reading, write_bytes, writing
from layloom.render import Tile, contact_sheet, flow, to_png, to_svg
from layloom.typography import FontBook

_DOCUMENTS = (".json", *LINES_SUFFIXES)
# Each has `read(source, fonts)` and `patch(design, fonts)`, and loads when a file needs it.
_PATCHED = {".svg": "layloom.formats.svg", ".pptx": "layloom.formats.pptx"}
READABLE = (*_DOCUMENTS, *_PATCHED, ".xml")
_WRITTEN = (*_DOCUMENTS, *_PATCHED, ".png", ".pdf")
_MAX_FILES = {".svg": 128 * 2**20, ".pptx": 2**30}


def load(path: Path, fonts: FontBook) -> Design:
    assets = Assets(path.absolute().parent)
    if is_lines(path):
        return Design(tuple(read_pages(path)), assets)
    with located(file_name(path)), reading(path) as stream:
        suffix = _format(path, READABLE, "read")
        source = Source(path, read_at_most(stream, _MAX_FILES.get(suffix, MAX_BYTES)))
        if suffix in _PATCHED:
            return import_module(_PATCHED[suffix]).read(source, fonts)
        if suffix == ".xml":
            pages = imports.xml_pages(source.data, path.stem)
        elif listing.is_listing(source.data):
            pages = (listing.listing_page(source.data),)
        elif not (pages := imports.json_pages(data := parse_json(source.data), path.stem)):
            return Design((page_from_dict(data),), assets, source)
        return Design(pages, assets, replace(source, imported=True))


def is_imported(design: Design) -> bool:
    """Whether it came from a format that cannot be written back."""
    return bool(design.source and design.source.imported)


def output_format(path: Path) -> str:
    with located(path):
        return _format(path, _WRITTEN, "write")


def save(design: Design, path: Path, fonts: FontBook, *, wireframe: bool = False) -> None:
    suffix = output_format(path)
    with located(path):
        if wireframe and suffix not in (".png", ".svg", ".pdf"):
            raise InputError("a wireframe is a picture; name a .png, .svg or .pdf file")
        origin = design.source.path.resolve() if design.source and design.source.imported else None
        if path != STANDARD_STREAM and path.resolve() == origin:
            raise InputError("this file was imported, and cannot be written in its own format; choose another name")
        if suffix in (".json", ".svg") and len(design.pages) != 1:
            raise InputError(f"it holds one page, not {len(design.pages)}; choose a page, or write .jsonl or .png")
        if suffix in _PATCHED and design.source and design.source.path.suffix.lower() == suffix and not wireframe:
            data = import_module(_PATCHED[suffix]).patch(design, fonts)
            _carry(design.assets.linked, design.assets, path)
        elif suffix == ".pptx":
            if design.assets.artwork is not None:
                design = import_module(_PATCHED[".svg"]).grounded(design)
            data = import_module(_PATCHED[suffix]).create(design, fonts)
        elif suffix == ".pdf":
            from layloom.formats.pdf import to_pdf

            data = to_pdf(design, fonts, wireframe=wireframe)
        elif suffix == ".svg":
            data = to_svg(design.page, design.assets, fonts, wireframe=wireframe).encode()
        elif suffix == ".png" and len(design.pages) == 1:
            data = to_png(design.page, design.assets, fonts, wireframe=wireframe)
        elif suffix == ".png":
            tiles = (Tile(page, design.assets, str(number)) for number, page in enumerate(design.pages, 1))
            data = contact_sheet(flow(tiles), fonts, wireframe=wireframe)
        else:
            for page in design.pages:
                carry_pictures(page, design.assets, path)
            data = (
                page_json(design.page)
                if suffix == ".json"
                else b"".join(json_line(page_to_dict(p)) for p in design.pages)
            )
    write_bytes(path, data)


def carry_pictures(page: Page, assets: Assets, document: Path) -> None:
    """A picture's path is relative to its document, so a document saved to another folder takes its pictures along."""
    _carry((element.image for element in page.elements if element.image), assets, document)


def _carry(names: Iterable[str], assets: Assets, document: Path) -> None:
    if document == STANDARD_STREAM:
        return
    folder = document.absolute().parent.resolve()
    for name in dict.fromkeys(names):
        source = assets.path(name)
        if source is None and name not in assets.embedded:
            continue
        target = (folder / name.replace("\\", "/")).resolve()
        if target == source or not target.is_relative_to(folder):
            continue
        if not target.exists() and source and name not in assets.embedded:
            with located(source), reading(source) as picture, writing(target) as copy:
                shutil.copyfileobj(picture, copy)
        elif not target.exists():
            write_bytes(target, assets.embedded[name])
        elif not (filecmp.cmp(source, target) if source else target.read_bytes() == assets.read(name)):
            raise InputError(f"{target} is not the picture that this design uses; move it, or save to another folder")


def _format(path: Path, suffixes: tuple[str, ...], verb: str) -> str:
    suffix = ".json" if path == STANDARD_STREAM else path.suffix.lower()
    if suffix not in suffixes:
        known = ", ".join(name for name in suffixes if name != ".ndjson")
        raise InputError(
            f"cannot {verb} {f'{suffix} files' if suffix else 'a file with no extension'}; use one of {known}"
        )
    return suffix
