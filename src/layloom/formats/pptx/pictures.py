"""A deck's pictures as its slides show them. Nothing is unpacked or cropped until someone asks for the pixels."""

import io
import posixpath
import re
import zlib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from layloom.document import Assets
from layloom.formats.pptx.deck import Sheet
from layloom.formats.pptx.markup import WHOLE, A, Node, number
from layloom.formats.pptx.package import Package
from layloom.formats.pptx.placement import Spot
from layloom.render.pictures import load_picture

SIDES = ("l", "t", "r", "b")
_LARGEST_SIDE = 4096  # Of a cropped copy, in pixels.
_UNCROPPED = (0.0, 0.0, 0.0, 0.0)


class View(NamedTuple):
    """The part of a picture that shows: the shares cut from its left, top, right and bottom, and its mirroring."""

    part: str
    crop: tuple[float, ...] = _UNCROPPED
    flip_x: bool = False
    flip_y: bool = False

    @property
    def is_photo(self) -> bool:
        return self.part.lower().endswith((".jpg", ".jpeg", ".jfif"))


class Pictures(Mapping[str, bytes]):
    """Pictures by name. A name holds a checksum, so those of two decks can share a folder."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self.views: dict[str, View] = {}
        self._pixels = lru_cache(maxsize=8)(self._load)

    def name(self, sheet: Sheet, fill: Node, spot: Spot) -> str | None:
        """The name for what a picture fill shows, unless it lies outside the file."""
        if not (part := sheet.target(fill.find(f"{A}blip")) or sheet.target(fill.find(".//{*}svgBlip"))):
            return None
        view = View(part, crop_of(fill), spot.flip_x, spot.flip_y)
        stem, suffix = (re.sub(r"[^\w.-]", "_", text) for text in posixpath.splitext(posixpath.basename(part)))
        checksum = zlib.crc32(repr(view[1:]).encode(), self._package.checksum(part))
        if view != View(part):
            suffix = ".jpg" if view.is_photo else ".png"
        self.views[name := f"media/{stem[:60]}-{checksum:08x}{suffix[:10]}"] = view
        return name

    def __getitem__(self, name: str) -> bytes:
        return self._pixels(self.views[name])

    def __contains__(self, name: object) -> bool:
        return name in self.views

    def __iter__(self) -> Iterator[str]:
        return iter(self.views)

    def __len__(self) -> int:
        return len(self.views)

    def _load(self, view: View) -> bytes:
        data = self._package.read(view.part)
        if view == View(view.part) or not (picture := load_picture(Assets(None, {"": data}), "", _LARGEST_SIDE)):
            return data
        from PIL import ImageOps

        picture.thumbnail((_LARGEST_SIDE, _LARGEST_SIDE))
        left, top, right, bottom = (max(share, -1) for share in view.crop)
        if min(view.crop) < 0:  # A negative crop adds a clear margin.
            picture = picture.convert("RGBA")
        x, y = round(left * picture.width), round(top * picture.height)
        ends = max(round((1 - right) * picture.width), x + 1), max(round((1 - bottom) * picture.height), y + 1)
        picture = picture.crop((x, y, *ends))
        picture = ImageOps.mirror(picture) if view.flip_x else picture
        picture = ImageOps.flip(picture) if view.flip_y else picture
        stream = io.BytesIO()
        picture.save(stream, "JPEG" if view.is_photo and picture.mode == "RGB" else "PNG", quality=90, compress_level=1)
        return stream.getvalue()


def crop_of(fill: Node) -> tuple[float, ...]:
    """A crop is either cut from the source, or made by stretching the picture past its box."""
    source, stretch = fill.find(f"{A}srcRect"), fill.find(f"{A}stretch/{A}fillRect")
    crop = [min(number(source, side) / WHOLE, 1) for side in SIDES]
    margins = [number(stretch, side) / WHOLE for side in SIDES]
    for start, end in ((0, 2), (1, 3)):
        if (span := 1 - margins[start] - margins[end]) > 0:
            scale = (1 - crop[start] - crop[end]) / span
            crop[start], crop[end] = crop[start] - margins[start] * scale, crop[end] - margins[end] * scale
    return tuple(crop)
