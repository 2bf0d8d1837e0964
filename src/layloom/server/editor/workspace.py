"""The editor's own folder: a copy of each opened file, and the edits made to it since.

designs/ID/record.json    where it came from
designs/ID/draft.json     the edits, written after each one
designs/ID/files/         the file as it was opened, and its pictures
fonts/, assets/, like/    uploads that serve every design
"""

import hashlib
import json
import os
import re
import shutil
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from layloom import api
from layloom.document import Design, InputError
from layloom.formats.files import write_bytes
from layloom.server.editor.messages import Draft, Edits
from layloom.server.messages import Message
from layloom.server.replies import RefusalError
from layloom.server.uploads import checked_name, pages_from

EXAMPLES = Path(__file__).parents[1] / "examples"
SHELVES = ("fonts", "assets", "like")
_KEY = re.compile("[0-9a-f]{16}")
_lock = threading.Lock()


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def edits_digest(edits: Edits) -> str:
    return digest(json.dumps(edits.model_dump(), sort_keys=True).encode())


def store(folder: Path, name: str, data: bytes) -> str:
    """Write a file without replacing a different one, and return the name that it got."""
    path = Path(checked_name(name, nested=True))
    if (folder / path).exists() and (folder / path).read_bytes() != data:
        path = path.with_stem(f"{path.stem}-{digest(data)[:6]}")
    write_bytes(folder / path, data)
    return path.as_posix()


class Record(Message):
    name: str
    fonts: tuple[str, ...]  # The folders that it was read with. Others would give its text other boxes.
    origin: str | None = None  # The file that Save writes.
    on_disk: str | None = None  # That file's digest when it was last read or written.
    saved: str = edits_digest(Edits())


@dataclass(frozen=True)
class Copy:
    """One opened design."""

    folder: Path

    @property
    def key(self) -> str:
        return self.folder.name

    @property
    def files(self) -> Path:
        return self.folder / "files"

    @property
    def record(self) -> Record:
        return Record(**json.loads((self.folder / "record.json").read_bytes()))

    @property
    def draft(self) -> Draft:
        path = self.folder / "draft.json"
        return Draft(**json.loads(path.read_bytes())) if path.exists() else Draft()

    def note(self, record: Record) -> None:
        write_bytes(self.folder / "record.json", json.dumps(record.model_dump()).encode())

    def keep(self, draft: Draft) -> int:
        """Store the edits that follow `draft.revision`, and return the new revision."""
        pages_from(draft.edits.pages)
        with _lock:
            last = self.draft
            if last.revision != draft.revision and last.writer != draft.writer:
                raise RefusalError(409, "this design was changed in another tab")
            data = draft.model_dump() | {"revision": last.revision + 1}
            write_bytes(self.folder / "draft.json", json.dumps(data).encode())
        return last.revision + 1

    def take_pictures(self, design: Design) -> None:
        used = (element.image for page in design.pages for element in page.elements if element.image)
        for name in {*used, *design.assets.linked}:
            with suppress(InputError):  # A name that no upload could have stays a missing picture.
                if path := design.assets.path(name):
                    write_bytes(self.files / checked_name(name.replace("\\", "/"), nested=True), path.read_bytes())


@dataclass(frozen=True)
class Workspace:
    root: Path
    origin: Path | None = None  # The file that the server was started on: the only one that it ever writes.
    first: str | None = None  # The design to show first.

    def copy(self, key: str) -> Copy:
        if not _KEY.fullmatch(key) or not (self.root / "designs" / key / "record.json").is_file():
            raise RefusalError(404, "there is no such design in this workspace")
        return Copy(self.root / "designs" / key)

    def copies(self) -> list[Copy]:
        """The most recently edited first."""
        found = [Copy(path.parent) for path in self.root.glob("designs/*/record.json")]
        return sorted(found, key=lambda copy: -copy.folder.stat().st_mtime)

    def add(self, name: str, data: bytes, fonts: tuple[Path, ...], origin: Path | None = None) -> Copy:
        copy = Copy(self.root / "designs" / os.urandom(8).hex())
        write_bytes(copy.files / checked_name(name), data)
        where = {"origin": str(origin), "on_disk": digest(data)} if origin else {}
        copy.note(Record(name=checked_name(name), fonts=tuple(map(str, fonts)), **where))
        return copy

    def resume(self, path: Path, fonts: tuple[Path, ...]) -> Copy:
        """The copy of a file on disk: the earlier one with its edits, unless something else has changed the file."""
        design, data = api.load(path, fonts=fonts), path.read_bytes()
        same = (c for c in self.copies() if (c.record.origin, c.record.on_disk) == (str(path.resolve()), digest(data)))
        copy = next(same, None) or self.add(
            re.sub(r"[\x00-\x1f\\:\ud800-\udfff]", "_", path.name[-60:]), data, fonts, path.resolve()
        )
        copy.take_pictures(design)
        return copy

    def remove(self, copy: Copy) -> None:
        shutil.rmtree(copy.folder)

    def recent(self) -> list[dict[str, Any]]:
        return [{"key": c.key, "name": c.record.name, "time": c.folder.stat().st_mtime} for c in self.copies()]

    def uploads(self, shelf: str) -> list[Path]:
        return sorted(filter(Path.is_file, self.root.glob(f"{shelf}/**/[!.]*")))

    def shelve(self, shelf: str, name: str, data: bytes) -> None:
        """Each font gets a folder of its own, so that a design can name the fonts that it was read with."""
        store(self.root / shelf / (digest(data) if shelf == "fonts" else ""), name, data)
