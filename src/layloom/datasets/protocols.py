"""The named ways to turn a release into training, validation and test pages. Figures compare only within one."""

import hashlib
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import NamedTuple

from layloom.datasets import assets_of, read_dataset, read_whole
from layloom.datasets.crello import Keep, crello_files, read_crello
from layloom.datasets.magazine import annotation_folder
from layloom.datasets.rico import RICO13, ZIP, benchmark_screens, hashed_screens
from layloom.datasets.selection import whole_pages
from layloom.datasets.splits import BENCHMARK, SPLITS, cut
from layloom.document import InputError, Page, located, page_to_dict
from layloom.document.errors import unknown
from layloom.fields.masks import MAX_ELEMENTS
from layloom.formats.designs import carry_pictures
from layloom.formats.documents import json_line
from layloom.formats.files import write_bytes, writing

Parts = dict[str, list[Page]]


class Release(NamedTuple):
    path: Path
    seed: int  # The published splits are those of 0.
    keep: Keep


def write_split(data: Path, folder: Path, protocol: str, seed: int) -> dict[str, int]:
    """Write each part as JSON Lines, with its pictures beside it. Returns the parts' sizes."""
    if protocol not in PROTOCOLS:
        raise unknown("protocol", protocol, PROTOCOLS)
    if not 0 <= seed < 2**32:
        raise InputError("the seed must be from 0 to 4,294,967,295")

    def keep(picture: bytes) -> str:
        name = f"images/{hashlib.sha256(picture).hexdigest()[:32]}.png"
        if not (folder / name).exists():
            write_bytes(folder / name, picture)
        return name

    parts, assets = PROTOCOLS[protocol](Release(data, seed, keep)), assets_of(data)
    if not any(parts.values()):
        raise InputError(f"{data}: no page is left under the protocol {protocol!r}")
    for split, pages in parts.items():
        with writing(file := folder / f"{split}.jsonl") as stream:
            for page in pages:
                carry_pictures(page, assets, file)
                stream.write(json_line(page_to_dict(page)))
    return {split: len(pages) for split, pages in parts.items()}


def _pooled(release: Release, ends: tuple[float, float]) -> Parts:
    return cut(read_whole(release.path), ends, release.seed)


def _rico(release: Release, labels: Collection[str] | None, most: int) -> Parts:
    with located(file := _rico_zip(release.path)):
        return cut(whole_pages(benchmark_screens(file, labels), (1, most)), BENCHMARK, release.seed)


def _flexdm(release: Release, labels: Collection[str] | None) -> Parts:
    parts: Parts = {split: [] for split in SPLITS}
    with located(file := _rico_zip(release.path)):
        for split, page in hashed_screens(file, labels):
            parts[split] += whole_pages([page], (1, MAX_ELEMENTS))
    return parts


def _rico_zip(path: Path) -> Path:
    file = path / ZIP if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"{path}: this protocol takes RICO's {ZIP}, or its folder")
    return file


def _publaynet(release: Release, most: int) -> Parts:
    """The official training set is cut 95:5, and the official validation set is the test set."""
    if not all((release.path / name).is_file() for name in ("train.json", "val.json")):
        raise InputError(f"{release.path}: this protocol takes the folder with PubLayNet's train.json and val.json")
    train, test = (
        whole_pages((_on_canvas(p) for p in read_dataset(release.path, split) if p.height >= p.width), (1, most))
        for split in ("train", "val")
    )
    return cut(train, (0.95, 1), release.seed) | {"test": test}


def _on_canvas(page: Page) -> Page:
    return page.with_elements(
        e for e in page.elements if min(e.rect[:2]) >= 0 and e.rect.right <= page.width and e.rect.bottom <= page.height
    )


def _magazine(release: Release) -> Parts:
    if not annotation_folder(release.path):
        raise InputError(f"{release.path}: this protocol takes Magazine's layoutdata/annotations, or a folder above it")
    return _pooled(release, BENCHMARK)


def _crello(release: Release) -> Parts:
    files = {split: crello_files(release.path, split) for split in SPLITS}
    if not all(files.values()):
        raise InputError(f"{release.path}: this protocol takes Crello v5's train, validation and test Parquet files")
    return {split: list(read_crello(own, release.keep)) for split, own in files.items()}


PROTOCOLS: dict[str, Callable[[Release], Parts]] = {
    "7:2:1": partial(_pooled, ends=(0.7, 0.9)),
    "85:5:10": partial(_pooled, ends=BENCHMARK),
    "rico-flexdm": partial(_flexdm, labels=None),
    "rico13-flexdm": partial(_flexdm, labels=RICO13),
    "rico13-max9": partial(_rico, labels=RICO13, most=9),
    **{f"rico25-max{most}": partial(_rico, labels=None, most=most) for most in (20, 25)},
    **{f"publaynet-max{most}": partial(_publaynet, most=most) for most in (9, 20, 25)},
    "magazine": _magazine,
    "crello-v5": _crello,
}
