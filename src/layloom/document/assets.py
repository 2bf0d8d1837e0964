"""The pictures that a design refers to."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from layloom.document.page import Page
    from layloom.render.lettering import Typesetter

MAX_PICTURE_BYTES = 256 * 2**20
_log = logging.getLogger(__name__)


class Artwork(Protocol):
    """A source file that draws its own pages, which a list of boxes could only imitate."""

    def markup(self, page: Page, assets: Assets, typesetter: Typesetter, *, marked: bool = False) -> str:
        """The page as self-contained SVG content, in canvas units. If `marked`, nodes carry their elements' ids."""

    def thumbnail(self, name: str) -> bytes:
        """A small copy of an embedded picture, which is quicker to make than the picture."""


@dataclass(frozen=True)
class Assets:
    """Pictures by the name in an element's `image`: held in memory, or files under the design's own folder."""

    folder: Path | None = None
    embedded: Mapping[str, bytes] = field(default_factory=dict)
    artwork: Artwork | None = None
    linked: tuple[str, ...] = ()  # Files that the source links to, which must go wherever it is saved.
    borrowed: Mapping[str, Path] = field(default_factory=dict)  # Files elsewhere, which the person supplied.

    def path(self, name: str) -> Path | None:
        """The picture's file. A design cannot reach outside its folder, by `..`, an absolute path or a link."""
        if name in self.borrowed:
            return self.borrowed[name] if self.borrowed[name].is_file() else None
        if self.folder is None:
            return None
        try:
            path = (self.folder / name.replace("\\", "/")).resolve()
            return path if path.is_relative_to(self.folder.resolve()) and path.is_file() else None
        except OSError, ValueError:  # Not a name that this system allows.
            return None

    def read(self, name: str) -> bytes | None:
        if name in self.embedded:
            return self.embedded[name]
        path = self.path(name)
        if path and path.stat().st_size > MAX_PICTURE_BYTES:
            _log.warning("the picture %r is over the limit of %d MB, so it is not read", name, MAX_PICTURE_BYTES >> 20)
            return None
        return path.read_bytes() if path else None
