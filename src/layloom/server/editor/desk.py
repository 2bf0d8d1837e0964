"""What the editor's jobs work with. The page sends the document as it stands, and gets documents and pictures."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from layloom import api
from layloom.api.arguments import fonts_in
from layloom.document import Design, Page, page_to_dict
from layloom.render.drawing import substitutions, to_linked_svg
from layloom.render.pictures import swatch
from layloom.server.editor import messages
from layloom.server.editor.workspace import Copy, Workspace
from layloom.server.settings import Folders
from layloom.server.uploads import pages_from, unplaced

LATIN = "".join(map(chr, [*range(0x20, 0x7F), *range(0xA0, 0x100), *range(0x2010, 0x2027)]))
_LETTERS_IN_URL = 500
THUMBNAIL = 360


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
def original(copy: Copy) -> Design:
    record = copy.record
    with unplaced(copy.files):
        return api.load(copy.files / record.name, fonts=[folder for folder in record.fonts if Path(folder).is_dir()])


def alone(copy: Copy, request: messages.OnPage) -> Design:
    return original(copy).with_pages(api.load(request.page).pages)


def edited(copy: Copy, edits: messages.Edits) -> Design:
    design, pages = original(copy), pages_from(edits.pages)
    if edits.templates is not None:
        design = replace(design, templates=tuple(pages_from(dict(enumerate(edits.templates))).values()))
    return design.with_pages(pages.get(index, page) for index, page in enumerate(design.pages))


def shown(page: Page, copy: Copy, desk: Desk) -> dict[str, Any]:
    """A page with its picture. Photos and fonts are links, which the browser fetches once."""
    assets, book = original(copy).assets, fonts_in(desk.fonts)

    def link(name: str) -> str | None:
        query = {"name": name, "v": path.stat().st_mtime_ns if (path := assets.path(name)) else 0}
        return (
            f"editor/designs/{copy.key}/picture?{urlencode(query, errors='replace')}" if swatch(assets, name) else None
        )

    svg, used = to_linked_svg(page, assets, book, link)
    fonts = []
    for font, letters in used.items():
        face = {"family": font.face.family, "weight": font.weight, "italic": font.face.italic}
        rare = "".join(sorted(letters.difference(LATIN)))
        for start in range(0, len(rare) or 1, _LETTERS_IN_URL):
            query = urlencode(face | {"letters": rare[start : start + _LETTERS_IN_URL]}, errors="replace")
            fonts.append(face | {"url": f"editor/font?{query}"})
    return {"page": page_to_dict(page), "svg": svg, "fonts": fonts, "standIns": substitutions(page, book)}
