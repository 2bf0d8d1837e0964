"""Data sets as lists of pages: RICO's zip, Crello, COCO, Magazine, JSON Lines, and folders of design files."""

import zlib
from pathlib import Path

from layloom.datasets.coco import read_coco
from layloom.datasets.crello import crello_files, read_crello
from layloom.datasets.designs import design_pages
from layloom.datasets.magazine import annotation_folder, read_magazine
from layloom.datasets.rico import ZIP, read_rico
from layloom.datasets.splits import BENCHMARK, SPLITS, cut, family_keys
from layloom.document import Assets, InputError, Page, located, page_from_dict
from layloom.document.errors import unknown
from layloom.formats.documents import is_lines, parse_json, read_pages
from layloom.formats.files import reading

__all__ = ["SPLITS", "assets_of", "has_split", "read_dataset", "read_for_training", "read_whole"]


def read_dataset(path: str | Path, split: str = "test") -> list[Page]:
    """One split of a data set. A lone file or a plain folder of designs has no splits, and is read whole."""
    if split not in SPLITS:
        raise unknown("split", split, SPLITS)
    if annotations := annotation_folder(Path(path)):
        return cut(read_magazine(annotations), BENCHMARK)[split]
    if shards := crello_files(Path(path), split):
        return list(read_crello(shards))
    file = split_file(Path(path), split)
    if file is None and any(has_split(Path(path), other) for other in SPLITS):
        raise InputError(f"{path}: found no {split}.jsonl, {split}.json, {split}*.parquet or {split} folder here")
    if file is None or file.is_dir():
        return list(design_pages(file or Path(path)))
    if is_lines(file):
        return list(read_pages(file))
    if file.suffix.lower() == ".parquet":
        return list(read_crello([file]))
    with located(file), reading(file) as stream:
        if file.suffix.lower() == ".zip":
            return list(read_rico(file, split))
        pages = read_coco(data := stream.read())
        return [page_from_dict(parse_json(data))] if pages is None else pages


def read_for_training(path: str | Path) -> tuple[list[Page], list[Page]]:
    """Training and validation pages. Where the data has no validation split, about one page in ten is held out."""
    pages = read_dataset(path, "train")
    if has_split(Path(path), "val"):
        return pages, read_dataset(path, "val")
    # Pages of one template stay together, so that validation meets only unseen ones.
    held = [zlib.crc32(key.encode(errors="replace")) % 10 == 0 for key in family_keys(pages)]
    if all(held):
        return pages, []
    return [p for p, h in zip(pages, held, strict=True) if not h], [p for p, h in zip(pages, held, strict=True) if h]


def read_whole(path: Path) -> list[Page]:
    """Every page, whatever its split."""
    if annotations := annotation_folder(path):
        return read_magazine(annotations)
    splits = [split for split in SPLITS if has_split(path, split)] or ["train"]
    return [page for split in splits for page in read_dataset(path, split)]


def assets_of(path: Path) -> Assets:
    """Where a data set's pictures are."""
    return Assets(path if path.is_dir() else path.parent)


def has_split(path: Path, split: str) -> bool:
    if annotation_folder(path) or crello_files(path, split):
        return True
    return split_file(path, split) is not None and (path.is_dir() or path.suffix.lower() == ".zip")


def split_file(path: Path, split: str) -> Path | None:
    if not path.is_dir():
        return path
    names = (f"{split}.jsonl", f"{split}.json", split, ZIP)
    return next((path / name for name in names if (path / name).exists() and not _is_design(path / name)), None)


def _is_design(file: Path) -> bool:
    """Someone's poster may be called `test.json`, and that does not make their folder a data set."""
    if file.suffix != ".json" or not file.is_file():
        return False
    with located(file), reading(file) as stream:
        return b'"elements"' in stream.read(4096)
