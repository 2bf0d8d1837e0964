"""RICO's zip of semantic annotations (Deka et al. 2017; Liu et al. 2018)."""

import hashlib
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from layloom.document import InputError, Page, located, page_from_dict
from layloom.document.kinds import snake_case
from layloom.formats.documents import MAX_BYTES, parse_json

WIDTH, HEIGHT = 1440, 2560  # Of every screen's bounds, whatever its root says.
_ATTRIBUTES = {"text": "text", "clickable": "clickable", "iconClass": "icon", "textButtonClass": "button_role"}


def read_rico(path: Path, split: str) -> Iterator[Page]:
    """The screens that `splits.json` beside the zip lists, or else those of CanvasVAE's split by hash."""
    listing = path.with_name("splits.json")
    try:
        wanted = set(map(str, parse_json(listing.read_bytes()).get(split, []))) if listing.is_file() else None
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                name = PurePosixPath(entry.filename)
                if name.suffix != ".json" or name.name.startswith("."):
                    continue
                if wanted is not None and name.stem not in wanted:
                    continue
                with located(name):
                    if entry.file_size > MAX_BYTES:
                        raise InputError(f"it expands past the limit of {MAX_BYTES >> 20} MB")
                    data = archive.read(entry)
                    if wanted is not None or _hashed_split(data) == split:
                        yield screen_page(parse_json(data), name.stem)
    except (zipfile.BadZipFile, zlib.error):
        raise InputError("it is not a whole zip file") from None
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError("it does not hold RICO's semantic annotations") from None


def screen_page(root: dict[str, Any], name: str) -> Page:
    """Every labelled node, depth first, less those with no area or with a part off the screen."""
    elements: list[dict[str, Any]] = []

    def visit(node: dict[str, Any], parent: str | None) -> None:
        left, top, right, bottom = node["bounds"]
        if "componentLabel" in node and 0 <= left < right <= WIDTH and 0 <= top < bottom <= HEIGHT:
            element = {"id": f"e{len(elements)}", "type": snake_case(node["componentLabel"])}
            element |= {ours: node[theirs] for theirs, ours in _ATTRIBUTES.items() if node.get(theirs) is not None}
            elements.append(element | {"box": [left, top, right - left, bottom - top]})
            if parent:
                elements[-1]["parent"] = parent
            parent = element["id"]
        for child in node.get("children", ()):
            visit(child, parent)

    visit(root, None)
    return page_from_dict({"id": name, "domain": "ui", "width": WIDTH, "height": HEIGHT, "elements": elements})


def _hashed_split(data: bytes) -> str:
    digest = hashlib.md5(str(data).encode(), usedforsecurity=False).hexdigest()
    return {0: "val", 1: "test"}.get(int(digest, 16) % 10, "train")
