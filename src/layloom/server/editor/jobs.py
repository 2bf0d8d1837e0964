"""The editor's work, done in a worker. The page sends the document as it stands, and gets documents and pictures."""

import base64
import io
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from layloom import api
from layloom.api.arguments import fonts_in, numbered
from layloom.api.models import proposer_for
from layloom.assist.examples import following
from layloom.assist.opening import Request, open_fields
from layloom.assist.resize.canvases import PRESETS
from layloom.checks.fit import overflow
from layloom.document import CANVAS, ConflictError, Design, InputError, Page, Relation, page_to_dict
from layloom.document.errors import MissingExtraError
from layloom.document.relations import RELATION_KINDS
from layloom.formats.designs import READABLE, is_imported
from layloom.formats.files import write_bytes
from layloom.inference.asr import MAX_NODES
from layloom.render import to_png
from layloom.render.drawing import substitutions, to_linked_svg
from layloom.render.pictures import picture_uri, swatch
from layloom.render.scene import Scene
from layloom.server.editor import messages
from layloom.server.editor.obeying import obey
from layloom.server.editor.workspace import EXAMPLES, SHELVES, Copy, Workspace, digest, edits_digest, store
from layloom.server.replies import RefusalError, Reply, json_reply
from layloom.server.settings import Folders
from layloom.server.uploads import (
    checked_name,
    chosen_pictures,
    pages_from,
    require_assets,
    require_fonts,
    shortened,
    unplaced,
    written,
)

ALTERNATIVES = 4
_LATIN = "".join(map(chr, [*range(0x20, 0x7F), *range(0xA0, 0x100), *range(0x2010, 0x2027)]))
_LETTERS_IN_URL = 500
_THUMBNAIL = 360


@dataclass(frozen=True)
class Desk:
    """What a job has at hand: the workspace, and the server's folders with the uploads added."""

    workspace: Workspace
    named: Folders

    @property
    def fonts(self) -> tuple[Path, ...]:
        return (*(path.parent for path in self.workspace.uploads("fonts")), *self.named.fonts)

    @property
    def like(self) -> tuple[Path, ...]:
        return (self.workspace.root / "like",) * bool(self.workspace.uploads("like")) + self.named.like

    def assets(self, prefer_uploads: bool) -> Path | None:
        uploads = self.workspace.root / "assets" if self.workspace.uploads("assets") else None
        return (uploads or self.named.assets) if prefer_uploads else (self.named.assets or uploads)


@lru_cache(maxsize=2)
def _original(copy: Copy) -> Design:
    record = copy.record
    with unplaced(copy.files):
        return api.load(copy.files / record.name, fonts=[folder for folder in record.fonts if Path(folder).is_dir()])


def _alone(copy: Copy, request: messages.OnPage) -> Design:
    return _original(copy).with_pages(api.load(request.page).pages)


def _edited(copy: Copy, edits: messages.Edits) -> Design:
    design, pages = _original(copy), pages_from(edits.pages)
    if edits.templates is not None:
        design = replace(design, templates=tuple(pages_from(dict(enumerate(edits.templates))).values()))
    return design.with_pages(pages.get(index, page) for index, page in enumerate(design.pages))


def _shown(page: Page, copy: Copy, desk: Desk) -> dict[str, Any]:
    """A page with its picture. Photos and fonts are links, which the browser fetches once."""
    assets, book = _original(copy).assets, fonts_in(desk.fonts)

    def link(name: str) -> str | None:
        query = {"name": name, "v": path.stat().st_mtime_ns if (path := assets.path(name)) else 0}
        return (
            f"editor/designs/{copy.key}/picture?{urlencode(query, errors='replace')}" if swatch(assets, name) else None
        )

    svg, used = to_linked_svg(page, assets, book, link)
    fonts = []
    for font, letters in used.items():
        face = {"family": font.face.family, "weight": font.weight, "italic": font.face.italic}
        rare = "".join(sorted(letters.difference(_LATIN)))
        for start in range(0, len(rare) or 1, _LETTERS_IN_URL):
            query = urlencode(face | {"letters": rare[start : start + _LETTERS_IN_URL]}, errors="replace")
            fonts.append(face | {"url": f"editor/font?{query}"})
    return {"page": page_to_dict(page), "svg": svg, "fonts": fonts, "standIns": substitutions(page, book)}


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
    return Reply(to_png(design.page, design.assets, longest_side=_THUMBNAIL), "image/png")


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
        if not _original(copy).pages:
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
    pixels = swatch(replace(_original(copy).assets, artwork=None, embedded={name: data}), name)
    if pixels is None:
        raise InputError(f"{name[:100]}: it is not a picture that can be read")
    name = store(copy.files, name, data)
    _original.cache_clear()  # An SVG may link to it.
    return json_reply({"name": name, "aspect": pixels.width / pixels.height})


def describe(desk: Desk, copy: Copy) -> Reply:
    design, record, draft = _original(copy), copy.record, copy.draft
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
    if not (uri := picture_uri(_original(copy).assets.read(name))):
        raise RefusalError(404, "this design has no such picture")
    kind, _, data = uri.removeprefix("data:").partition(";base64,")
    return Reply(base64.b64decode(data), kind)


def font(desk: Desk, family: str, weight: int, italic: bool, letters: str) -> Reply:
    if not (data := fonts_in(desk.fonts).resolve(family, weight, italic).font.subset(_LATIN + letters)):
        raise RefusalError(404, "this font may not be embedded")
    return Reply(data, "font/ttf")


def draw(desk: Desk, copy: Copy, request: messages.OnPage) -> Reply:
    return json_reply(_shown(_alone(copy, request).page, copy, desk))


def check(desk: Desk, copy: Copy, request: messages.OnPage) -> Reply:
    return json_reply([finding.to_dict() for finding in api.check(_alone(copy, request), fonts=desk.fonts)])


def graph(desk: Desk, copy: Copy, request: messages.Subset) -> Reply:
    """What holds among some elements: all of it for the matrix, and the essentials for the arrows."""
    page = _alone(copy, request).page
    chosen = [e for e in page.elements if e.id in request.ids and e.is_placed]
    names = {element.id for element in chosen}
    part = page.replace(relations=()).with_elements(e if e.parent in names else e.replace(parent=None) for e in chosen)
    return json_reply({"all": api.relations(part, full=True), "essential": api.relations(part)})


def solve(desk: Desk, copy: Copy, request: messages.Subset) -> Reply:
    return json_reply(_shown(obey(_alone(copy, request).page, request.ids), copy, desk))


def ask(desk: Desk, copy: Copy, request: messages.Ask) -> Reply:
    design, assets = _alone(copy, request), desk.assets(request.uploads)
    options: dict[str, Any] = {"fonts": desk.fonts, "only": request.only, "seed": request.seed}
    if request.job == "tidy":
        results = api.tidy(design, **options)
    else:
        options |= {"model": desk.named.model(request.model), "like": desk.like if request.follow else ()}
        if request.job == "shuffle":
            results = _shuffled(design, options)
        else:
            wants_content = (
                request.add
                or {"text", "image"} & {*request.mask}
                or any(element.text is None or element.image is None for element in design.elements)
            )
            options |= {"mask": request.mask, "add": request.add, "assets": assets if wants_content else None}
            with unplaced(assets):
                results = _fitting(api.fill(design, n=ALTERNATIVES, **options), design, desk)
    for result in results:
        for name, data in chosen_pictures(result, design).items():
            write_bytes(copy.files / checked_name(name, nested=True), data)
    notes = [shortened(note, assets) for note in results[0].notes if note not in design.notes]
    return json_reply({"results": [_shown(result.page, copy, desk) for result in results], "notes": notes})


def _fitting(results: list[Design], design: Design, desk: Desk) -> list[Design]:
    """Text that spills out of its box is no alternative, unless the page and every other result have as much."""
    fonts = fonts_in(desk.fonts)
    before, *spills = (len(list(overflow(Scene(one.page, fonts, one.assets)))) for one in (design, *results))
    return [result for result, count in zip(results, spills, strict=True) if count <= max(before, min(spills))]


def _shuffled(design: Design, options: dict[str, Any]) -> list[Design]:
    """A layout for a graph that ASR's decoder samples round the stated relations. The sample is not itself stated."""
    opened = open_fields(design.page, Request(["layout"]), design.assets).page
    sample = api.relations(opened, suggest=True, seed=options["seed"]) if len(opened.elements) <= MAX_NODES else []
    result = api.fill(design, mask="layout", relations=sample, **options)[0]
    return [result.with_pages([result.page.replace(relations=design.page.relations)])]


def fix(desk: Desk, copy: Copy, request: messages.Fix) -> Reply:
    """The gentlest change that ends a finding, and that adds the fewest others."""
    design = _alone(copy, request)
    before = api.check(design, fonts=desk.fonts)

    def is_it(finding: api.Finding) -> bool:
        return finding.kind == request.kind and {*finding.elements} == {*request.ids}

    finding, mended = next(filter(is_it, before), None), []
    for page in _remedies(design, finding, desk, request.seed) if finding else ():
        after = api.check(design.with_pages([page]), fonts=desk.fonts)
        if sum(map(is_it, after)) < sum(map(is_it, before)):
            mended.append((len(after), page))
            if len(after) < len(before):
                break
    if finding and not mended:
        is_locked = any(design.page[name].locked for name in finding.elements)
        raise InputError("no fix was found" + ", as an element is locked" * is_locked + "; change it by hand")
    return json_reply(_shown(min(mended, key=lambda pair: pair[0])[1] if mended else design.page, copy, desk))


def _remedies(design: Design, finding: api.Finding, desk: Desk, seed: int) -> Iterator[Page]:
    first, last = finding.elements[0], finding.elements[-1]
    options: dict[str, Any] = {"fonts": desk.fonts, "only": [first]}
    if finding.kind == "relation":
        yield obey(design.page)
        return
    if finding.kind != "contrast":
        with suppress(ConflictError, InputError):
            yield api.tidy(design, **options)[0].page
        usual = {"overlap": Relation(first, "apart", last), "off_canvas": Relation(first, "inside", CANVAS)}
        if mend := finding.mend or usual.get(finding.kind):
            with suppress(ConflictError):
                yield obey(design.page, more=[mend])
    mask = {"contrast": "color", "overflow": "font"}.get(finding.kind, "position")
    with suppress(ConflictError):
        yield from (result.page for result in api.fill(design, mask=mask, n=2, seed=seed, **options))


def resize(desk: Desk, copy: Copy, request: messages.Resize) -> Reply:
    design = _edited(copy, request.edits)
    [(_, page)] = numbered(design, request.index + 1)
    is_whole = request.whole and bool(design.templates)
    result = api.resize(design if is_whole else design.with_pages([page]), [request.to], fonts=desk.fonts)[0]
    pages = dict(enumerate(result.pages)) if is_whole else {request.index: result.page}
    edits = {"pages": request.edits.pages | {index: page_to_dict(each) for index, each in pages.items()}}
    templates = [page_to_dict(each) for each in result.templates] if is_whole else request.edits.templates
    # A deck has one slide size, so a preview of one slide is not yet an edit.
    done = edits | {"templates": templates} if is_whole or not design.templates else None
    return json_reply(_shown(pages[request.index], copy, desk) | {"edits": done})


def similar(desk: Desk, copy: Copy, request: messages.OnPage) -> Reply:
    design = _alone(copy, request)
    folders = [folder for folder in desk.like if folder.is_dir()]
    matches = [m for folder in folders or [EXAMPLES] for m in api.similar(design, folder, n=6, fonts=desk.fonts)]
    if not folders:  # The examples' SVG is a picture in them, and no design.
        matches = [match for match in matches if match.path.suffix == ".json"]
    found = []
    for match in sorted(matches, key=lambda match: -match.score)[:6]:
        other = api.load(match.path, fonts=desk.fonts)
        png = to_png(other.pages[match.page - 1], other.assets, fonts_in(desk.fonts), longest_side=_THUMBNAIL)
        name = match.path.name + f", page {match.page}" * (match.pages > 1)
        found.append({"name": name, "score": match.score, "picture": picture_uri(png)})
    return json_reply(found)


def export(desk: Desk, copy: Copy, request: messages.Export) -> Reply:
    design = _edited(copy, request.edits)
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
    if path is None or record.origin != str(path) or is_imported(_original(copy)):
        raise InputError("this design has no file on the server to save to; export it")
    if path.exists() and digest(path.read_bytes()) != record.on_disk:
        raise RefusalError(409, f"another program has changed {path.name}, so it is left as it is; export your version")
    api.save(_edited(copy, edits), path, fonts=desk.fonts)
    copy.note(record.model_copy(update={"on_disk": digest(path.read_bytes()), "saved": edits_digest(edits)}))
    return json_reply({})
