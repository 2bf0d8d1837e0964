"""RICO's zip of semantic annotations (Deka et al. 2017; Liu et al. 2018)."""

import hashlib
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from layloom.document import InputError, Page, located
from layloom.formats.documents import MAX_BYTES, parse_json
from layloom.formats.imports.rico import screen_page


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


def _hashed_split(data: bytes) -> str:
    digest = hashlib.md5(str(data).encode(), usedforsecurity=False).hexdigest()
    return {0: "val", 1: "test"}.get(int(digest, 16) % 10, "train")
