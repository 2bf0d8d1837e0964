"""Font files, read with HarfBuzz: it maps a file and touches only the tables asked for."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import uharfbuzz as hb

SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_FAMILY, _POSTSCRIPT, _TYPOGRAPHIC_FAMILY = 1, 6, 16  # OpenType name ids.
_NO_EMBEDDING = 0x0302  # The `fsType` bits for a restricted licence, no subsetting, and bitmaps only.


class Face(NamedTuple):
    """One style in a font file. A variable face spans a range of weights."""

    path: str
    number: int  # Its place in a collection.
    family: str
    postscript: str
    lightest: float
    boldest: float
    italic: bool
    stretch: float  # Percent of the normal width.

    def nearest_weight(self, weight: float) -> int:
        return round(min(max(weight, self.lightest), self.boldest))

    def covers(self, character: str) -> bool:
        return bool(_opened(self.path, self.number).get_nominal_glyph(ord(character)))


class Font:
    """A face at one weight, ready to shape. Lengths are in ems."""

    def __init__(self, face: Face, weight: int) -> None:
        self.face = face
        self.weight = weight
        self._font = hb.Font(_opened(face.path, face.number).face)
        self._font.set_variations({"wght": weight})
        self._em: int = self._font.face.upem
        extents = self._font.get_font_extents("ltr")
        self.ascent: float = extents.ascender / self._em
        self.descent: float = -extents.descender / self._em

    @cached_property
    def cap_height(self) -> float:
        height: int = self._font.get_metric_position_with_fallback(hb.OTMetricsTag.CAP_HEIGHT)
        return height / self._em or 0.7

    @cached_property
    def ascii(self) -> frozenset[str]:
        """The ASCII characters that it has."""
        return frozenset(filter(self.face.covers, map(chr, range(128))))

    def advances(self, text: str) -> list[float]:
        """Each character's advance in a run of one script. A ligature or cluster is all on its first character."""
        buffer = hb.Buffer()
        buffer.add_codepoints(list(map(ord, text)))
        buffer.guess_segment_properties()
        hb.shape(self._font, buffer)
        advances = [0.0] * len(text)
        for glyph, position in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            advances[glyph.cluster] += position.x_advance / self._em
        return advances

    def subset(self, text: str) -> bytes | None:
        """A font file at this weight with only the glyphs that the text needs, if the font allows embedding."""
        face = self._font.face
        if int.from_bytes(face.reference_table("OS/2").data[8:10]) & _NO_EMBEDDING:
            return None
        wanted = hb.SubsetInput()
        wanted.unicode_set.update(set(map(ord, text)))
        wanted.flags = hb.SubsetFlags.NO_HINTING
        if face.has_var_data:
            wanted.pin_all_axes_to_default(face)
            wanted.pin_axis_location(face, "wght", self.weight)
        try:
            data: bytes = hb.subset(face, wanted).blob.data
        except RuntimeError:  # A damaged table; the viewer's own fonts will have to do.
            return None
        return data


@lru_cache(maxsize=256)
def font_at(face: Face, weight: int) -> Font:
    return Font(face, weight)


def nearest_font(faces: Iterable[Face], weight: float, italic: bool) -> Font:
    """The family's closest style, in the order that CSS matches: width, slant, then weight."""

    def distance(face: Face) -> tuple[float, bool, float]:
        return abs(face.stretch - 100), face.italic != italic, abs(face.nearest_weight(weight) - weight)

    face = min(faces, key=distance)
    return font_at(face, face.nearest_weight(weight))


def faces_under(folder: Path) -> Iterator[Face]:
    """Every face in a folder tree, in a fixed order. Files that are not fonts are passed over."""
    for root, _, names in sorted(os.walk(folder)):
        for name in sorted(names):
            if name.lower().endswith(SUFFIXES):
                yield from _faces_in(str(Path(root, name).absolute()))


def _faces_in(path: str) -> Iterator[Face]:
    blob = _blob(path)
    for number in range(hb.Face(blob).count):
        face = hb.Face(blob, number)
        family = face.get_name(_TYPOGRAPHIC_FAMILY) or face.get_name(_FAMILY)
        if not family or not face.glyph_count:
            continue
        style = hb.Font(face).get_style_value
        weights = next(
            ((axis.min_value, axis.max_value) for axis in face.axis_infos if axis.tag == "wght"),
            (style(hb.StyleTag.WEIGHT),) * 2,
        )
        italic = bool(style(hb.StyleTag.ITALIC) or style(hb.StyleTag.SLANT_ANGLE))
        postscript = face.get_name(_POSTSCRIPT) or ""
        yield Face(path, number, family, postscript, weights[0], weights[1], italic, style(hb.StyleTag.WIDTH))


def _blob(path: str) -> Any:
    try:
        return hb.Blob.from_file_path(path)
    except hb.HarfBuzzError:  # Unreadable, or a dead link: a font with no glyphs.
        return hb.Blob(b"")


@lru_cache(maxsize=4096)
def _opened(path: str, number: int) -> Any:
    return hb.Font(hb.Face(_blob(path), number))
