"""Picking the pictures and lines that suit a page, from a library."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from layloom.document import Assets, Element, Page
from layloom.document.geometry import Floats
from layloom.fields.corpus import drop_unembedded
from layloom.fields.encoding import COPY, PICTURE, encode
from layloom.fields.schema import FIRST
from layloom.inference.embeddings import content_vectors
from layloom.inference.library import Library, best_first
from layloom.proposers import Odds, Proposer
from layloom.render.pictures import swatch
from layloom.typography import FontBook, measure

Slot = tuple[int, str]  # An element's index, and PICTURE or COPY.

_LOOKS = 6  # At most, that the network takes at a page as it fills up.
_SHORTLIST = {COPY: 24, PICTURE: 4}  # The best by score, which are then tried in the box.
_CAPTION = 3.0  # The weight of an open picture's own `alt`, beside the network's answer.
_LENGTH, _LENGTH_BLUR = 1.0, 0.2  # The weight of the layout model's odds on a text's length; their blur, as a log.
_OVERFLOW, _BROKEN_WORD, _CROP = 6.0, 2.0, 1.0  # Logits: for each log of excess, for a broken word, for each log cut.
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
        priors = {slot: self._prior(slot, vectors, odds, avoid[slot]) for slot in waiting}
        said = {_plain(element.text) for element in page.elements if element.text}
        picks: dict[Slot, int] = {}
        for look in range(_LOOKS, 0, -1):
            if not waiting:
                break
            answers = library.model.run(tokens[None], None, **{name: own[None] for name, own in vectors.items()})[0][0]
            scores = {
                (i, name): priors[i, name] + library.shelf(name).vectors @ answers[i, schema.outputs[name]]
                for i, name in waiting
            }
            waiting.sort(key=lambda slot: -scores[slot].max())
            for index, name in (waiting.pop(0) for _ in range(math.ceil(len(waiting) / look))):
                shown = vectors[PICTURE][tokens[:, schema.column[PICTURE]] == FIRST]
                best = self._best(page.elements[index], name, scores[index, name], said, shown)
                if best is not None:
                    shelf, picks[index, name] = library.shelf(name), best
                    tokens[index, schema.column[name]], vectors[name][index] = FIRST, shelf.vectors[best]
                    said |= {_plain(shelf.items[best])} if name == COPY else set()
        return picks

    def _prior(self, slot: Slot, vectors: Mapping[str, Floats], odds: Odds, avoid: Mapping[int, float]) -> Floats:
        """[items]: the logits that do not depend on the other picks."""
        index, name = slot
        shelf = self.library.shelf(name)
        prior = np.zeros(len(shelf.items), np.float32)
        if name == PICTURE and vectors[PICTURE][index].any():
            prior += _CAPTION * (shelf.vectors @ vectors[PICTURE][index])
        elif name == COPY and len((lengths := odds(index, "length"))[0]):
            near = -(((_GRID[:, None] - np.log(lengths[0])) / _LENGTH_BLUR) ** 2) / 2
            likely = np.logaddexp.reduce(np.maximum(near, -8 - np.sqrt(-near)) + lengths[1], axis=1)
            prior += _LENGTH * np.interp(shelf.log_lengths, _GRID, likely - likely.max())
        prior[list(avoid)] -= np.array(list(avoid.values()))
        return prior

    def _best(self, element: Element, name: str, scores: Floats, said: Collection[str], shown: Floats) -> int | None:
        shelf, wanted = self.library.shelf(name), _SHORTLIST[name]
        same = _SAME_PICTURE * self.library.fields[name].length ** 2
        count, fresh = wanted, list[int]()
        while len(fresh) < wanted and count < 8 * max(len(scores), wanted):  # Repeats may crowd the top.
            places = best_first(scores, count).tolist()
            if name == COPY:
                fresh = [place for place in places if _plain(shelf.items[place]) not in said]
            else:
                fresh = [place for place in places if not (shown @ shelf.vectors[place] > same).any()]
            count *= 8
        misfit = self._overflow if name == COPY else self._crop
        return max(fresh[:wanted], key=lambda place: scores[place] - misfit(element, shelf.items[place]), default=None)

    def _overflow(self, element: Element, line: str) -> float:
        width, height = element.parts[2:]
        if not (element.font_size and width and height):
            return 0.0
        block = measure(element.replace(text=line), self.fonts)
        return _OVERFLOW * math.log(max(block.height / height, 1)) + _BROKEN_WORD * block.broke_word

    def _crop(self, element: Element, item: str) -> float:
        width, height = element.parts[2:]
        path = (self.library.folder / item).resolve()
        if not (width and height and (pixels := swatch(Assets(path.parent), path.name))):
            return 0.0
        return _CROP * abs(math.log(pixels.width / pixels.height * height / width))


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
