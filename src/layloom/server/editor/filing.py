"""The editor's jobs on files, done in a worker: opening, uploading, exporting and saving."""

import base64
import io
import tempfile
import zipfile
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from layloom import api
from layloom.api.arguments import fonts_in
from layloom.api.models import proposer_for
from layloom.assist.examples import following
from layloom.assist.resize.canvases import PRESETS
from layloom.document import InputError, page_to_dict
from layloom.document.errors import MissingExtraError
from layloom.document.relations import RELATION_KINDS
from layloom.formats.designs import READABLE, is_imported
from layloom.formats.files import write_bytes
from layloom.render import to_png
from layloom.render.pictures import picture_uri, swatch
from layloom.server.editor import messages
from layloom.server.editor.desk import LATIN, THUMBNAIL, Desk, edited, original
from layloom.server.editor.workspace import EXAMPLES, SHELVES, Copy, digest, edits_digest, store
from layloom.server.replies import RefusalError, Reply, json_reply
from layloom.server.uploads import checked_name, require_assets, require_fonts, unplaced, written


def home(desk: Desk) -> Reply:
    return json_reply(
        {
            "first": desk.workspace.first,
            "recent": desk.workspace.recent(),
            "examples": sorted(path.stem for path in EXAMPLES.glob("*.json")),
            "readable": READABLE,
            "models": [name for name in desk.named.model_names if name != "asr" or find_spec("peft")],
            "fonts": fonts_in(desk.fonts).families,
            "presets": {name: canvas[:2] for name, canvas in PRESETS.items()},
            "kinds": RELATION_KINDS,
            "uploads": {shelf: [path.name for path in desk.workspace.uploads(shelf)] for shelf in SHELVES},
            "named": {
                "fonts": [path.name for path in desk.named.fonts],
                "assets": [desk.named.assets.name] if desk.named.assets else [],
                "like": [path.name for path in desk.named.like],
            },
        }
    )


def cover(name: str) -> Reply:
    design = api.load(_example(name))
    return Reply(to_png(design.page, design.assets, longest_side=THUMBNAIL), "image/png")


def _example(name: str) -> Path:
    if name not in (path.stem for path in EXAMPLES.glob("*.json")):
        raise RefusalError(404, "there is no such example")
    return EXAMPLES / f"{name}.json"


def start_example(desk: Desk, name: str) -> Reply:
    path = _example(name)
    copy = desk.workspace.add(path.name, path.read_bytes(), desk.fonts)
    copy.take_pictures(api.load(path))
    return json_reply({"key": copy.key})


def add_design(desk: Desk, name: str, data: bytes) -> Reply:
    copy = desk.workspace.add(name, data, desk.fonts)
    try:
        if not original(copy).pages:
            raise InputError(f"{name}: it has no pages")
    except BaseException:
        desk.workspace.remove(copy)
        raise
    return json_reply({"key": copy.key})


def add_upload(desk: Desk, shelf: str, name: str, data: bytes) -> Reply:
    """It is tried in a folder of its own first, so that a bad file never spoils the shelf."""
    with tempfile.TemporaryDirectory() as scratch, unplaced(Path(scratch)):
        write_bytes(path := Path(scratch, checked_name(name)), data)
        if shelf == "fonts":
            require_fonts(path.parent)
        elif shelf == "like":
            following([path], proposer_for("default"), fonts_in(desk.fonts))
        elif find_spec("transformers"):
            require_assets(path.parent)
        else:
            raise MissingExtraError(
                "pictures and copy need an extra; in a clone of Layloom, run: pip install '.[content]'"
            )
    desk.workspace.shelve(shelf, path.name, data)
    return home(desk)


def remove_upload(desk: Desk, shelf: str, name: str) -> Reply:
    for path in desk.workspace.uploads(shelf):
        if path.name == name:
            path.unlink()
    return home(desk)


def add_picture(copy: Copy, name: str, data: bytes) -> Reply:
    pixels = swatch(replace(original(copy).assets, artwork=None, embedded={name: data}), name)
    if pixels is None:
        raise InputError(f"{name[:100]}: it is not a picture that can be read")
    name = store(copy.files, name, data)
    original.cache_clear()  # An SVG may link to it.
    return json_reply({"name": name, "aspect": pixels.width / pixels.height})


def describe(desk: Desk, copy: Copy) -> Reply:
    design, record, draft = original(copy), copy.record, copy.draft
    is_writable = not is_imported(design)
    own = Path(record.name).suffix.lower()[1:].replace("ndjson", "jsonl")
    return json_reply(
        {
            "name": record.name,
            "format": own if is_writable else "json" if len(design.pages) == 1 else "jsonl",
            "pages": [page_to_dict(page) for page in design.pages],
            "notes": design.notes,
            "draft": draft.model_dump(),
            "unsaved": edits_digest(draft.edits) != record.saved,
            "onDisk": is_writable and record.origin == str(desk.workspace.origin),
        }
    )


def picture(copy: Copy, name: str) -> Reply:
    """Always as pixels, so that nothing in an SVG picture can run."""
    if not (uri := picture_uri(original(copy).assets.read(name))):
        raise RefusalError(404, "this design has no such picture")
    kind, _, data = uri.removeprefix("data:").partition(";base64,")
    return Reply(base64.b64decode(data), kind)


def font(desk: Desk, family: str, weight: int, italic: bool, letters: str) -> Reply:
    if not (data := fonts_in(desk.fonts).resolve(family, weight, italic).font.subset(LATIN + letters)):
        raise RefusalError(404, "this font may not be embedded")
    return Reply(data, "font/ttf")


def export(desk: Desk, copy: Copy, request: messages.Export) -> Reply:
    design = edited(copy, request.edits)
    if request.format != "zip":
        return written(design, request.format, desk.fonts, page=request.page)
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        name = Path(copy.record.name).stem + (".json" if len(design.pages) == 1 else ".jsonl")
        api.save(design, Path(scratch, name), fonts=desk.fonts)
        for path in sorted(Path(scratch).rglob("*")):
            archive.write(path, path.relative_to(scratch))
    return Reply(data.getvalue(), "application/zip")


def save(desk: Desk, copy: Copy, edits: messages.Edits) -> Reply:
    record, path = copy.record, desk.workspace.origin
    if path is None or record.origin != str(path) or is_imported(original(copy)):
        raise InputError("this design has no file on the server to save to; export it")
    if path.exists() and digest(path.read_bytes()) != record.on_disk:
        raise RefusalError(409, f"another program has changed {path.name}, so it is left as it is; export your version")
    api.save(edited(copy, edits), path, fonts=desk.fonts)
    copy.note(record.model_copy(update={"on_disk": digest(path.read_bytes()), "saved": edits_digest(edits)}))
    return json_reply({})
