"""Picking the pictures and lines that suit a page, from a library."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from layloom.assist.underlay import Underlay
from layloom.document import Assets, Element, Page
from layloom.document.geometry import Floats
from layloom.fields.corpus import drop_unembedded
from layloom.fields.encoding import COPY, PICTURE, encode
from layloom.fields.schema import FIRST
from layloom.formats.watching import file_stamp
from layloom.inference.embeddings import content_vectors, unit
from layloom.inference.library import Library, best_first
from layloom.proposers import Odds, Proposer
from layloom.render.palette import opacity_of
from layloom.render.pictures import load_picture
from layloom.typography import FontBook, measure

Slot = tuple[int, str]  # An element's index, and PICTURE or COPY.

_LOOKS = 6  # At most, that the network takes at a page as it fills up.
_LINES, _PICTURES, _PICTURES_UNDER_WORDS = 24, 4, 200  # The best by score, which are then tried in the box.
_SIDE = 192  # Pixels. At this size, detail that is as coarse as the strokes of letters is still seen.
_AS_READABLE = 0.1  # Where no picture is good, losses closer than this leave the choice to the topic.
_CAPTION, _TOPIC = 3.0, 1.0  # Beside the network's answer: an open picture's own `alt`, and the page's mean embedding.
_LENGTH, _LENGTH_BLUR = 1.0, 0.2  # The weight of the layout model's odds on a text's length; their blur, as a log.
_OVERFLOW, _BROKEN_WORD, _CROP = 6.0, 2.0, 1.0  # Logits: for each log of excess, for a broken word, for each log cut.
_ECHO = 2.0  # Logits, for a line that is part of another.
_SAME_PICTURE = 0.995  # A cosine.
_GRID = np.linspace(0, math.log(2000), 64)


@dataclass(frozen=True)
class Picker:
    library: Library
    proposer: Proposer
    fonts: FontBook

    def pick(self, page: Page, assets: Assets, avoid: Mapping[Slot, Mapping[int, float]]) -> dict[Slot, int]:
        """A place on its shelf for each slot of `avoid`, which has the logits that some places lose there.

        Pictures under words go first, and then the surest slots. Nothing is used twice or repeats what the page has,
        so some may get nothing.
        """
        schema, library = self.library.model.schema, self.library
        waiting = [slot for slot in avoid if library.shelf(slot[1]).items]
        if not waiting:
            return {}
        tokens, vectors = encode(schema, [page]), content_vectors(schema, [page], assets, library.embedder)
        drop_unembedded(schema, tokens, vectors)
        odds = self.proposer.odds(page)
        priors = {slot: self._prior(slot, odds, avoid[slot]) for slot in waiting}
        topic = _TOPIC * unit(np.concatenate(list(vectors.values())).sum(0))
        hints = {(i, name): topic + _CAPTION * (name == PICTURE) * vectors[PICTURE][i] for i, name in waiting}
        said = {_plain(element.text) for element in page.elements if element.text}
        words = {slot: Underlay(page, slot[0], self.fonts, assets) for slot in waiting if slot[1] == PICTURE}
        picks: dict[Slot, int] = {}
        for look in range(_LOOKS, 0, -1):
            if not waiting:
                break
            answers = library.model.run(tokens[None], None, **{name: own[None] for name, own in vectors.items()})[0][0]
            wanted = {(i, name): answers[i, schema.outputs[name]] + hints[i, name] for i, name in waiting}
            scores = {slot: priors[slot] + library.shelf(slot[1]).vectors @ wanted[slot] for slot in waiting}
            waiting.sort(key=lambda slot: (not words.get(slot), -scores[slot].max()))
            for index, name in (waiting.pop(0) for _ in range(math.ceil(len(waiting) / look))):
                if name == COPY:
                    best = self._line(page.elements[index], scores[index, name], said)
                else:
                    shown = vectors[PICTURE][tokens[:, schema.column[PICTURE]] == FIRST]
                    best = self._picture(page.elements[index], words[index, name], scores[index, name], shown)
                if best is not None:
                    shelf, picks[index, name] = library.shelf(name), best
                    tokens[index, schema.column[name]], vectors[name][index] = FIRST, shelf.vectors[best]
                    said |= {_plain(shelf.items[best])} if name == COPY else set()
        return picks

    def _prior(self, slot: Slot, odds: Odds, avoid: Mapping[int, float]) -> Floats:
        """[items]: the logits that do not depend on the other picks."""
        index, name = slot
        shelf = self.library.shelf(name)
        prior = np.zeros(len(shelf.items), np.float32)
        if name == COPY and len((lengths := odds(index, "length"))[0]):
            near = -(((_GRID[:, None] - np.log(lengths[0])) / _LENGTH_BLUR) ** 2) / 2
            likely = np.logaddexp.reduce(np.maximum(near, -8 - np.sqrt(-near)) + lengths[1], axis=1)
            prior += _LENGTH * np.interp(shelf.log_lengths, _GRID, likely - likely.max())
        prior[list(avoid)] -= np.array(list(avoid.values()))
        return prior

    def _line(self, element: Element, scores: Floats, said: Collection[str]) -> int | None:
        lines = self.library.lines.items

        def worth(place: int) -> float:
            is_echo = any(_plain(lines[place]) in other for other in said)
            return scores[place] - self._overflow(element, lines[place]) - _ECHO * is_echo

        return max(_shortlist(scores, _LINES, lambda place: _plain(lines[place]) not in said), key=worth, default=None)

    def _picture(self, frame: Element, words: Underlay, scores: Floats, shown: Floats) -> int | None:
        """No topic makes up for words that cannot be read, so the search goes on until some pictures allow it."""
        shelf, same = self.library.pictures, _SAME_PICTURE * self.library.fields[PICTURE].length ** 2
        count = _PICTURES_UNDER_WORDS if words else _PICTURES
        ranks: dict[int, tuple[float, float]] = {}
        for place in _shortlist(scores, count, lambda place: not (shown @ shelf.vectors[place] > same).any()):
            path = self.library.folder / shelf.items[place]
            if (pixels := _pixels(path, file_stamp(path))) is None:
                continue
            loss = words.of_picture(pixels * [1, 1, 1, opacity_of(frame)] / 255) if words else 0
            ranks[place] = math.ceil(loss / _AS_READABLE), _crop(frame, pixels) - scores[place]
            if sum(not loss for loss, _ in ranks.values()) == _PICTURES:
                break
        return min(ranks, key=ranks.__getitem__, default=None)

    def _overflow(self, element: Element, line: str) -> float:
        width, height = element.parts[2:]
        if not (element.font_size and width and height):
            return 0.0
        block = measure(element.replace(text=line), self.fonts)
        return _OVERFLOW * math.log(max(block.height / height, 1)) + _BROKEN_WORD * block.broke_word


def _shortlist(scores: Floats, wanted: int, is_fresh: Callable[[int], bool]) -> list[int]:
    count, fresh = wanted, list[int]()
    while len(fresh) < wanted and count < 8 * max(len(scores), wanted):  # Repeats may crowd the top.
        fresh = list(filter(is_fresh, best_first(scores, count).tolist()))
        count *= 8
    return fresh[:wanted]


@lru_cache(maxsize=_PICTURES_UNDER_WORDS)
def _pixels(path: Path, _stamp: object) -> NDArray[np.uint8] | None:
    """[height, width, 4]"""
    if (picture := load_picture(Assets(path.parent), path.name, _SIDE)) is None:
        return None
    picture.thumbnail((_SIDE, _SIDE))
    return np.asarray(picture.convert("RGBA"))


def _crop(element: Element, pixels: NDArray[np.uint8]) -> float:
    width, height = element.parts[2:]
    return _CROP * abs(math.log(pixels.shape[1] / pixels.shape[0] * height / width)) if width and height else 0.0


def _plain(text: str) -> str:
    """Without case or punctuation, and between spaces, so that one is found in another only as whole words."""
    return f" {' '.join(re.findall(r'\w+', text.casefold())) or text} "
