"""Picking the pictures and lines that suit a page, from a library."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from layloom.assist.legibility import LEAST_CONTRAST
from layloom.checks import backdrops
from layloom.document import Assets, Element, Page, parse_color
from layloom.document.geometry import Floats, intersection
from layloom.fields.corpus import drop_unembedded
from layloom.fields.encoding import COPY, PICTURE, encode
from layloom.fields.schema import FIRST
from layloom.inference.embeddings import content_vectors, unit
from layloom.inference.library import Library, best_first
from layloom.proposers import Odds, Proposer
from layloom.render.pictures import swatch
from layloom.typography import FontBook, measure

Slot = tuple[int, str]  # An element's index, and PICTURE or COPY.

_LOOKS = 6  # At most, that the network takes at a page as it fills up.
_LINES, _PICTURES, _PICTURES_UNDER_WORDS = 24, 4, 10  # The best by score, which are then tried in the box.
_WORDS = 4
_CAPTION, _TOPIC = 3.0, 1.0  # Beside the network's answer: an open picture's own `alt`, and the page's mean embedding.
_LENGTH, _LENGTH_BLUR = 1.0, 0.2  # The weight of the layout model's odds on a text's length; their blur, as a log.
_OVERFLOW, _BROKEN_WORD, _CROP = 6.0, 2.0, 1.0  # Logits: for each log of excess, for a broken word, for each log cut.
_ECHO, _UNREADABLE = 2.0, 5.0  # Logits: for a line that is part of another, and for a picture that hides its words.
_SAME_PICTURE = 0.995  # A cosine.
_GRID = np.linspace(0, math.log(2000), 64)


@dataclass(frozen=True)
class Picker:
    library: Library
    proposer: Proposer
    fonts: FontBook

    def pick(self, page: Page, assets: Assets, avoid: Mapping[Slot, Mapping[int, float]]) -> dict[Slot, int]:
        """A place on its shelf for each slot of `avoid`, which has the logits that some places lose there.

        The surest slots go first. Nothing is used twice or repeats what the page has, so some may get nothing.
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
        picks: dict[Slot, int] = {}
        for look in range(_LOOKS, 0, -1):
            if not waiting:
                break
            answers = library.model.run(tokens[None], None, **{name: own[None] for name, own in vectors.items()})[0][0]
            wanted = {(i, name): answers[i, schema.outputs[name]] + hints[i, name] for i, name in waiting}
            scores = {slot: priors[slot] + library.shelf(slot[1]).vectors @ wanted[slot] for slot in waiting}
            waiting.sort(key=lambda slot: -scores[slot].max())
            for index, name in (waiting.pop(0) for _ in range(math.ceil(len(waiting) / look))):
                if name == COPY:
                    best = self._line(page.elements[index], scores[index, name], said)
                else:
                    shown = vectors[PICTURE][tokens[:, schema.column[PICTURE]] == FIRST]
                    best = self._picture(page, index, assets, scores[index, name], shown)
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

    def _picture(self, page: Page, index: int, assets: Assets, scores: Floats, shown: Floats) -> int | None:
        shelf, frame = self.library.pictures, page.elements[index]
        same = _SAME_PICTURE * self.library.fields[PICTURE].length ** 2
        words = _words_over(page, index)

        def worth(place: int) -> float:
            name = f"/{shelf.items[place]}"  # No picture of the design's own can have this name.
            own = replace(assets, borrowed={**assets.borrowed, name: self.library.folder / shelf.items[place]})
            tried = frame.replace(image=name)
            with_it = page.with_elements(tried if element is frame else element for element in page.elements)
            lost = [_unreadable(with_it, text, self.fonts, own) for text in words]
            return scores[place] - _crop(tried, own) - _UNREADABLE * sum(lost) / max(len(lost), 1)

        count = _PICTURES_UNDER_WORDS if words else _PICTURES
        fresh = _shortlist(scores, count, lambda place: not (shown @ shelf.vectors[place] > same).any())
        return max(fresh, key=worth, default=None)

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


def _crop(element: Element, assets: Assets) -> float:
    width, height = element.parts[2:]
    if not (width and height and (pixels := swatch(assets, str(element.image)))):
        return 0.0
    return _CROP * abs(math.log(pixels.width / pixels.height * height / width))


def _words_over(page: Page, index: int) -> list[Element]:
    """The first few texts on that picture that can neither move nor change their colour to suit it."""
    if not page.elements[index].is_placed:
        return []
    frame = np.array(page.elements[index].rect.edges)
    texts = (e for e in page.elements[index + 1 :] if e.is_text and e.color and e.is_placed)
    return [e for e in texts if intersection(frame, np.array(e.rect.edges)) > e.rect.area / 2][:_WORDS]


def _unreadable(page: Page, text: Element, fonts: FontBook, assets: Assets) -> float:
    """The share of the colours under a text that it cannot be read on."""
    letters, under = parse_color(str(text.color)), backdrops(page, text, fonts, assets)
    return sum(letters.contrast(color) < LEAST_CONTRAST for color in under) / max(len(under), 1)


def _plain(text: str) -> str:
    """Without case or punctuation, and between spaces, so that one is found in another only as whole words."""
    return f" {' '.join(re.findall(r'\w+', text.casefold())) or text} "
