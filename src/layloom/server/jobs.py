"""The API's work, done in a worker: each job unpacks a request, calls its namesake in `layloom.api`, and packs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from layloom import api
from layloom.document import Design, page_to_dict
from layloom.server import messages
from layloom.server.replies import Reply, json_reply
from layloom.server.settings import Folders
from layloom.server.uploads import (
    chosen_pictures,
    encoded,
    received,
    require_assets,
    shortened,
    unpacked,
    unplaced,
    written,
)

_SHARED = {"lock", "relations", "margin", "gap", "n", "seed", "page"}


def warm_up() -> Reply:
    """Load the model and the solver before anyone waits for them."""
    page = {"width": 100, "height": 100, "elements": [{"id": "a", "type": "text", "text": "a", "font_size": None}]}
    return json_reply(api.fill(page)[0].to_dict())


def fill(request: messages.FillRequest, folders: Folders) -> Reply:
    options = _options(request, folders, "only", "mask", "add", "palette", "font_list")
    with (
        received(request, folders.fonts) as (design, fonts),
        unpacked(request.assets, "assets", nested=True) as sent,
        unpacked(request.like, "like") as examples,
        unplaced(assets := folders.assets if request.assets is None else sent),
    ):
        if sent:
            require_assets(sent)
        like = sorted(examples.iterdir()) if examples else folders.like if request.like is None else ()
        results = api.fill(design, assets=assets, like=like, fonts=fonts, **options)
        results = [replace(one, notes=tuple(shortened(note, assets) for note in one.notes)) for one in results]
        return _results(results, design, request, fonts)


def tidy(request: messages.TidyRequest, folders: Folders) -> Reply:
    with received(request, folders.fonts) as (design, fonts):
        return _results(api.tidy(design, fonts=fonts, **_options(request, folders, "only")), design, request, fonts)


def resize(request: messages.ResizeRequest, folders: Folders) -> Reply:
    with received(request, folders.fonts) as (design, fonts):
        results = api.resize(design, fonts=fonts, **_options(request, folders, "to", "min_font_size"))
        return _results(results, design, request, fonts)


def check(request: messages.CheckRequest, folders: Folders) -> Reply:
    with received(request, folders.fonts) as (design, fonts):
        findings = api.check(design, relations=request.relations, page=request.page, fonts=fonts)
        return json_reply({"findings": [finding.to_dict() for finding in findings]})


def relations(request: messages.RelationsRequest, folders: Folders) -> Reply:
    with received(request, folders.fonts) as (design, _):
        options = request.model_dump(include={"full", "suggest", "seed", "page"})
        return json_reply({"relations": api.relations(design, **options)})


def convert(request: messages.ConvertRequest, folders: Folders) -> Reply:
    with received(request, folders.fonts) as (design, fonts):
        return written(design, request.format, fonts, page=request.page, wireframe=request.wireframe)


def _options(request: messages.ChangeRequest, folders: Folders, *own: str) -> dict[str, Any]:
    return request.model_dump(include={*_SHARED, *own}) | {"model": folders.model(request.model)}


def _results(
    results: Sequence[Design], design: Design, request: messages.ChangeRequest, fonts: tuple[Path, ...]
) -> Reply:
    source = Path(request.file.name if request.file else "design")
    suffix = request.format or {".svg": "svg", ".pptx": "pptx"}.get(source.suffix.lower())
    page = request.page if suffix in ("json", "svg", "png") else None  # These hold one page.

    def packed(result: Design) -> dict[str, Any]:
        documents = [page_to_dict(each) for each in result.pages]
        return {
            "design": documents[0] if len(documents) == 1 else documents,
            "changes": [vars(change) for change in api.changes(design, result)],
            "notes": result.notes,
            "pictures": [encoded(*picture) for picture in chosen_pictures(result, design).items()],
            "file": suffix and encoded(f"{source.stem}.{suffix}", written(result, suffix, fonts, page=page).body),
        }

    return json_reply({"results": [packed(result) for result in results]})
