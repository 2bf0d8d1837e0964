"""The fonts at hand, by name: the user's folders, then the defaults, then the system."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from layloom.document import InputError
from layloom.typography.defaults import (
    DEFAULT_FAMILIES,
    DEFAULT_SANS,
    GENERIC_FAMILIES,
    SAMPLE,
    default_faces,
    has_same_widths,
    stand_ins,
    usual_width,
)
from layloom.typography.faces import Face, Font, faces_under, nearest_font
from layloom.typography.system import system_faces

_WEIGHTS = {"thin": 100, "extralight": 200, "ultralight": 200, "light": 300, "regular": 400, "book": 400}
_WEIGHTS |= {"medium": 500, "semibold": 600, "demibold": 600, "bold": 700, "extrabold": 800, "heavy": 800, "black": 900}
_STYLED = re.compile(f"(.+?)(?:ps)?({'|'.join(_WEIGHTS)})?(italic|oblique)?(?:mt)?")
_MAX_NAME = 200


class Match(NamedTuple):
    """The font that a name leads to. `substituted` says that the family asked for is missing."""

    font: Font
    substituted: bool

    @property
    def family(self) -> str:
        return self.font.face.family


class _Shelf:
    """Faces by family and by PostScript name."""

    def __init__(self, faces: Iterable[Face]) -> None:
        self.families: dict[str, list[Face]] = {}
        self.postscript: dict[str, Face] = {}
        for face in faces:
            self.families.setdefault(_key(face.family), []).append(face)
            if face.lightest == face.boldest:  # A variable face's PostScript name is only that of one instance.
                self.postscript.setdefault(_key(face.postscript), face)


class FontBook:
    """Finds fonts. The system's are looked at only when a name or a character is found nowhere else."""

    def __init__(self, folders: Sequence[Path] = ()) -> None:
        for folder in folders:
            if not folder.is_dir():
                raise InputError(f"{folder}: there is no such folder of fonts")
        self._own = _Shelf(face for folder in folders for face in faces_under(folder))
        self._defaults = {_key(family): family for family in DEFAULT_FAMILIES}
        own = {key: faces[0].family for key, faces in self._own.families.items()}
        self.families: tuple[str, ...] = tuple((self._defaults | own).values())
        self._find = lru_cache(maxsize=2048)(self._look_up)
        self.size_adjust = lru_cache(maxsize=2048)(self._size_adjust)
        self._covering = lru_cache(maxsize=8192)(self._look_for_character)

    def has(self, family: str) -> bool:
        return not self.resolve(family).substituted

    def knows_widths(self, family: str | None) -> bool:
        """Whether a slide's text in this family is measured at its own widths, or within about 2% of them."""
        match, key = self.resolve(family), _key((family or "")[:_MAX_NAME])
        return not match.substituted or has_same_widths(key, match.family) or usual_width(key) is not None

    def weights(self, family: str) -> tuple[int, ...]:
        """The weights that the family, or its substitute, really has. A variable range is given in hundreds."""
        faces = self._faces(_key(self.resolve(family).family))
        upright = [face for face in faces if not face.italic] or faces
        return tuple(sorted({face.nearest_weight(weight) for face in upright for weight in range(100, 1000, 100)}))

    def covers(self, family: str, text: str) -> bool:
        """Whether the family is here and has a glyph for all of the text."""
        font, substituted = self.resolve(family)
        return not substituted and all(font.face.covers(c) for c in set(text) if needs_glyph(c))

    def family_for(self, text: str) -> str:
        """A family that covers the text: one of `families`, else one of the system's, else the default sans."""
        for family in self.families:
            if self.covers(family, text):
                return family
        sans = self.resolve(DEFAULT_SANS).font
        spares = (self.fallback(sans, c) for c in dict.fromkeys(text) if needs_glyph(c))
        names = dict.fromkeys(font.face.family for font in spares if font)
        return next((family for family in names if self.covers(family, text)), DEFAULT_SANS)

    def resolve(self, family: str | None, weight: float = 400, italic: bool = False) -> Match:
        """The font for a family, a PostScript name or a CSS list of them. A missing one gets a like substitute."""
        return self._find((family or "")[:_MAX_NAME], weight, italic)

    def fallback(self, font: Font, character: str) -> Font | None:
        """`font` if it has the character, else a font of like style that does."""
        if font.face.covers(character):
            return font
        faces = self._covering(character)
        return nearest_font(faces, font.weight, font.face.italic) if faces else None

    def _size_adjust(self, family: str | None) -> float:
        """The scale at which a missing family's stand-in sets text as wide as that family does, if that is known."""
        match, key = self.resolve(family), _key((family or "")[:_MAX_NAME])
        if not match.substituted or has_same_widths(key, match.family) or not (width := usual_width(key)):
            return 1.0
        sans, stand_in = (sum(font.advances(SAMPLE)) for font in (self.resolve(DEFAULT_SANS).font, match.font))
        return width * sans / stand_in if stand_in else 1.0

    @cached_property
    def _system(self) -> _Shelf:
        return _Shelf(system_faces())

    def _faces(self, key: str, *, system: bool = True) -> Sequence[Face]:
        if key in self._own.families:
            return self._own.families[key]
        if key in self._defaults:
            return default_faces(self._defaults[key])
        return self._system.families.get(key, ()) if system else ()

    def _look_up(self, name: str, weight: float, italic: bool) -> Match:
        keys = [key for part in name.split(",") if (key := _key(part))] or [_key(DEFAULT_SANS)]
        for place, key in enumerate(keys):
            key = _key(GENERIC_FAMILIES.get(key, key))
            if font := self._named(key, weight, italic, system=False) or self._named(key, weight, italic, system=True):
                return Match(font, substituted=place > 0)
        _, weight, italic = _split_style(keys[0], weight, italic)
        faces = next(faces for family in stand_ins(keys[0]) if (faces := self._faces(_key(family))))
        return Match(nearest_font(faces, weight, italic), substituted=True)

    def _named(self, key: str, weight: float, italic: bool, *, system: bool) -> Font | None:
        if faces := self._faces(key, system=system):
            return nearest_font(faces, weight, italic)
        if face := (self._system if system else self._own).postscript.get(key):
            kin = [other for other in self._faces(_key(face.family)) if other.stretch == face.stretch]
            return nearest_font([face, *kin], face.lightest if weight == 400 else weight, italic or face.italic)
        key, weight, italic = _split_style(key, weight, italic)
        faces = self._faces(key, system=system)
        return nearest_font(faces, weight, italic) if faces else None

    def _look_for_character(self, character: str) -> list[Face]:
        """The faces that have the character, from the first family with any."""
        for family in self.families:
            if faces := [face for face in self._faces(_key(family)) if face.covers(character)]:
                return faces
        # A plain sans sits best beside whatever font lacks the character.
        for key in sorted(self._system.families, key=lambda key: ("sans" not in key, "mono" in key, len(key), key)):
            if faces := [face for face in self._system.families[key] if face.covers(character)]:
                return faces
        return []


@lru_cache(maxsize=8)
def font_book(folders: tuple[Path, ...] = ()) -> FontBook:
    """The default fonts and the system's, with those in `folders` before them."""
    return FontBook(folders)


def needs_glyph(character: str) -> bool:
    """Spaces, controls, joiners and variation selectors are shaped without one."""
    return not (
        character.isspace() or unicodedata.category(character) in ("Cc", "Cf") or "\ufe00" <= character <= "\ufe0f"
    )


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _split_style(key: str, weight: float, italic: bool) -> tuple[str, float, bool]:
    """`zillaslabsemibolditalic` -> `zillaslab`, 600, italic. A weight other than the normal one beats the name's."""
    match = _STYLED.fullmatch(key)
    if not match:
        return key, weight, italic
    family, named_weight, slant = match.groups()
    return family, _WEIGHTS[named_weight] if named_weight and weight == 400 else weight, italic or bool(slant)
