"""RICO's zip of semantic annotations (Deka et al. 2017; Liu et al. 2018)."""

import hashlib
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from layloom.document import InputError, Page, located
from layloom.document.kinds import snake_case
from layloom.formats.documents import MAX_BYTES, parse_json
from layloom.formats.imports.rico import HEIGHT, WIDTH, screen_page

ZIP = "semantic_annotations.zip"
RICO13 = (
    *("toolbar", "image", "text", "icon", "text_button", "input", "list_item", "advertisement", "pager_indicator"),
    *("web_view", "background_image", "drawer", "modal"),
)


def read_rico(path: Path, split: str) -> Iterator[Page]:
    """The screens that `splits.json` beside the zip lists, or else those of CanvasVAE's split by hash."""
    listing = path.with_name("splits.json")
    with _refusing():
        wanted = set(map(str, parse_json(listing.read_bytes()).get(split, []))) if listing.is_file() else None
    for name, data in _files(path, lambda name: wanted is None or name in wanted):
        if wanted is not None or _hashed_split(data) == split:
            with _screen(name):
                yield screen_page(parse_json(data), name)


def benchmark_screens(path: Path, labels: Collection[str] | None) -> Iterator[Page]:
    """LayoutGAN++'s reading: upright screens, in the order of their names, with the root as the canvas."""
    for name, data in _files(path, lambda _: True):
        with _screen(name):
            left, top, width, height = (root := parse_json(data))["bounds"]
            if left == top == 0 and 0 < width <= height:
                children = [_chosen(child, labels, width, height) for child in root.get("children", ())]
                yield screen_page({"bounds": root["bounds"], "children": children}, name)


def hashed_screens(path: Path, labels: Collection[str] | None) -> Iterator[tuple[str, Page]]:
    """CanvasVAE's reading: each distinct file, with its split. Without `labels` it keeps every node, even the root."""
    seen = set()
    for name, data in _files(path, lambda _: True):
        if (digest := hashlib.sha256(data).digest()) not in seen:
            seen.add(digest)
            with _screen(name):
                root = _chosen(parse_json(data), labels, WIDTH, HEIGHT) if labels else parse_json(data)
                yield _hashed_split(data), screen_page(root, name, every_node=not labels)


def _chosen(node: dict[str, Any], labels: Collection[str] | None, width: float, height: float) -> dict[str, Any]:
    """The tree without other labels, and stretched from a canvas of this size to the screen."""
    left, top, right, bottom = node["bounds"]
    own = node | {
        "bounds": [left * WIDTH / width, top * HEIGHT / height, right * WIDTH / width, bottom * HEIGHT / height],
        "children": [_chosen(child, labels, width, height) for child in node.get("children", ())],
    }
    if labels and snake_case(node.get("componentLabel", "")) not in labels:
        own.pop("componentLabel", None)
    return own


def _files(path: Path, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, bytes]]:
    try:
        with zipfile.ZipFile(path) as archive:
            for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
                name = PurePosixPath(entry.filename)
                if name.suffix == ".json" and not name.name.startswith(".") and is_wanted(name.stem):
                    if entry.file_size > MAX_BYTES:
                        raise InputError(f"{name}: it expands past the limit of {MAX_BYTES >> 20} MB")
                    with archive.open(entry) as stream:
                        yield name.stem, stream.read(entry.file_size + 1)
    except zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError:
        raise InputError("it is not a whole zip file") from None


@contextmanager
def _screen(name: str) -> Iterator[None]:
    with located(f"{name}.json"), _refusing():
        yield


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except KeyError, TypeError, ValueError, AttributeError, RecursionError:
        raise InputError("it does not hold RICO's semantic annotations") from None


def _hashed_split(data: bytes) -> str:
    digest = hashlib.md5(str(data).encode(), usedforsecurity=False).hexdigest()
    return {0: "val", 1: "test"}.get(int(digest, 16) % 10, "train")
