"""Text shaped once, in ems, so that wrapping it at any size and width is only arithmetic."""

import re
import unicodedata
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from layloom.typography.book import FontBook, needs_glyph
from layloom.typography.faces import Font

_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\ud800-\udfff\ufffe\uffff]")
_SEPARATORS = re.compile("[\r\x0b\x0c\x85\u2028\u2029]")
# In alphabets that space their words, a line may break after spaces, and after a dash or slash before a letter.
# The pattern opens with those characters, so that the search can skip to them.
_BREAK = re.compile(r"[-/\u2013\u2014 ](?:(?<=[^ ] ) *|(?<=\w[^ ])(?=[^\W\d]))")
_LAST_SPACED_SCRIPT = "\u0dff"
_PIECE = 100_000  # Characters shaped at once. HarfBuzz gives up on some runs of half a million.
_LONG_TEXT = 400


class Run(NamedTuple):
    """Characters in one font and script. `font` is `None` where no font has them."""

    start: int
    end: int
    font: Font | None


class Look(NamedTuple):
    """How a run differs from the rest of its element."""

    size: float = 1.0
    scale: float = 1.0  # The size that it is drawn at, which also fits a stand-in to the missing font's widths.
    spacing: float = 0.0
    color: str | None = None


class Piece(NamedTuple):
    text: str
    font: Font
    look: Look


class Paragraph(NamedTuple):
    text: str
    offsets: Sequence[float]  # [characters + 1]: the pen's place before each character.
    words: tuple[tuple[int, int], ...]  # What may not be broken, without the spaces after it.
    runs: tuple[Run, ...]
    reordered: bool  # Some of it reads from the right, so runs are not drawn in their order.
    right_to_left: bool
    looks: tuple[Look, ...] = ()  # One for each run, in text of mixed styles.


def shape(text: str, font: Font, fonts: FontBook) -> tuple[Paragraph, ...]:
    """The text's paragraphs. Long texts have a small cache of their own, which bounds memory."""
    return (_shape_long if len(text) > _LONG_TEXT else _shape_short)(text, font, fonts)


def _shape(text: str, font: Font, fonts: FontBook) -> tuple[Paragraph, ...]:
    lines = _UNPRINTABLE.sub("", text).rstrip().splitlines()
    return tuple(_paragraph(line.expandtabs(4).rstrip(), font, fonts) for line in lines)


_shape_short = lru_cache(maxsize=2048)(_shape)
_shape_long = lru_cache(maxsize=64)(_shape)


def shape_pieces(pieces: Sequence[Piece], fonts: FontBook, tab: float, origin: float) -> Paragraph:
    """One paragraph of mixed styles. It starts at `origin`, and there is a tab stop at each multiple of `tab`."""
    parts, runs, looks, offsets = [], [], [], array("d", [0])
    for words, font, look in pieces:
        for part in filter(None, re.split("(\t)", _SEPARATORS.sub(" ", _UNPRINTABLE.sub("", words)))):
            place, pen = len(offsets) - 1, offsets[-1]
            parts.append(" " if part == "\t" else part)
            own = tuple(_runs(parts[-1], font, fonts))
            runs += [Run(place + start, place + end, run_font) for start, end, run_font in own]
            # A stand-in's adjustment says nothing of the characters that it lacks.
            looks += [look if run.font is font else look._replace(scale=look.size) for run in own]
            if part == "\t":
                offsets.append(((origin + pen) // tab + 1) * tab - origin)
                continue
            for run, (_, scale, spacing, _) in zip(own, looks[-len(own) :], strict=True):
                for advance in _advances(part, run):
                    offsets.append(pen := pen + max(advance * scale + spacing * bool(advance), 0))
    text = "".join(parts).rstrip()
    return Paragraph(text, offsets, _words(text), tuple(runs), *_directions(text), tuple(looks))


def _paragraph(text: str, font: Font, fonts: FontBook) -> Paragraph:
    runs = tuple(_runs(text, font, fonts))
    two_way, right_to_left = _directions(text)
    if two_way:
        runs = _in_one_font(text, runs)
    offsets = array("d", accumulate(chain.from_iterable(_advances(text, run) for run in runs), initial=0))
    return Paragraph(text, offsets, _words(text), runs, two_way, right_to_left)


def _advances(text: str, run: Run) -> Iterable[float]:
    part = text[run.start : run.end]
    if not run.font:
        return map(_guess_advance, part)
    return chain.from_iterable(run.font.advances(part[i : i + _PIECE]) for i in range(0, len(part), _PIECE))


def _words(text: str) -> tuple[tuple[int, int], ...]:
    return tuple((start, start + len(text[start:end].rstrip())) for start, end in pairwise(_breaks(text)))


def _directions(text: str) -> tuple[bool, bool]:
    """Whether any of it reads from the right, and whether it starts so."""
    if text.isascii():
        return False, False
    sides = [side for side in map(unicodedata.bidirectional, text) if side in ("L", "R", "AL")]
    two_way = "R" in sides or "AL" in sides
    return two_way, two_way and sides[0] != "L"


def _in_one_font(text: str, runs: tuple[Run, ...]) -> tuple[Run, ...]:
    """Where runs must be reordered the renderer sets the line whole, and then prefers one font that has it all."""
    for font in dict.fromkeys(run.font for run in runs):
        if font and all(font.face.covers(c) for c in set(text) if needs_glyph(c)):
            return tuple(run._replace(font=font) for run in runs)
    return runs


def _runs(text: str, font: Font, fonts: FontBook) -> Iterator[Run]:
    if not text:
        return
    if font.ascii.issuperset(text):
        yield Run(0, len(text), font)
        return
    start, script = 0, ""
    current: Font | None = font
    for index, character in enumerate(text):
        attached = not needs_glyph(character) or unicodedata.category(character).startswith("M")
        if attached and current and (character == " " or not needs_glyph(character) or current.face.covers(character)):
            continue
        wanted = fonts.fallback(font, character) if needs_glyph(character) else font
        # HarfBuzz shapes one script at a time, and a letter's Unicode name begins with its script.
        own_script = unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else script
        if wanted is not current or (script and own_script != script):
            if index:
                yield Run(start, index, current)
            start, current = index, wanted
        script = own_script
    yield Run(start, len(text), current)


def _guess_advance(character: str) -> float:
    """Room for a character that no font here has, since the viewer's fonts may."""
    if unicodedata.category(character) == "Mn":
        return 0.0
    return 1.0 if unicodedata.east_asian_width(character) in "WF" else 0.6


def _breaks(text: str) -> list[int]:
    """Where a line may start, and the end of the text."""
    if not text:
        return []
    # uniseg is slow to import and to run, so punctuation and symbols alone do not call for it.
    if text.isascii() or all(
        c <= _LAST_SPACED_SCRIPT or "\u1e00" <= c <= "\u1fff" or "\u2010" <= c <= "\u27ff" for c in text
    ):
        return [0, *(match.end() for match in _BREAK.finditer(text)), len(text)]
    from uniseg.linebreak import line_break_boundaries  # type: ignore[import-untyped]

    indent = len(text) - len(text.lstrip())
    return [0, *(place for place in line_break_boundaries(text) if place > indent)]
