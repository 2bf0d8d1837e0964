"""Filling a design with the person's own pictures and copy. They are chosen first, and the layout then suits them."""

import filecmp
import math
from collections import defaultdict
from dataclasses import replace
from itertools import count, zip_longest
from pathlib import Path, PurePosixPath

import numpy as np

from layloom.assist.fill import fill_page
from layloom.assist.opening import CONTENT_MASKS, Request, open_fields
from layloom.assist.picking import Picker, Slot
from layloom.document import Assets, Design, Element, Page
from layloom.document.kinds import BACKGROUND_KINDS
from layloom.fields.encoding import COPY, PICTURE

_ATTRIBUTES = {COPY: "text", PICTURE: "image"}
_PHOTO_KINDS = ("image", "background_image")
_LOGO_AREA, _ICON_AREA = 0.03, 0.01  # Of the canvas. A smaller picture is a logo: if it may not be cropped; always.
_USED, _OFFERED = 1_000.0, 8.0  # Logits lost for being on another page, and in this slot of a better alternative.
_DRAFTS = 8


class Supply:
    """One design's use of a library."""

    def __init__(self, picker: Picker, assets: Assets) -> None:
        self._picker, self._library, self._own = picker, picker.library, assets
        self._borrowed = dict(assets.borrowed)
        self._used: dict[str, set[int]] = defaultdict(set)
        self._notes: dict[str, None] = {}

    @property
    def assets(self) -> Assets:
        return replace(self._own, borrowed=dict(self._borrowed))

    def stocked(self, design: Design) -> Design:
        """A result, with the pictures that it needs and what the person should know."""
        return replace(design, assets=self.assets, notes=(*design.notes, *self._notes))

    def fill(self, page: Page, request: Request) -> list[Page]:
        """As `fill_page`. Alternatives differ in their content as far as the library allows."""
        wanted, held = request.alternatives, request.held(page)
        rest = [mask for mask in request.masks if mask not in CONTENT_MASKS]
        pages = self.supplied(page, request)
        each = replace(request, masks=rest, only=(), lock=[*held], add=0, alternatives=math.ceil(wanted / len(pages)))
        results = [fill_page(one, each, self._picker.proposer, self._picker.fonts, self.assets) for one in pages]
        return [result for rank in zip_longest(*results) for result in rank if result is not None][:wanted]

    def supplied(self, page: Page, request: Request) -> list[Page]:
        """The page with its new elements typed and its content chosen, once for each alternative that differs."""
        page, seen = self._typed(page, request)
        held, given = request.held(page), _by_id(page)
        slots = [
            (index, name)
            for index, element in enumerate(seen.elements)
            for name, attribute in _ATTRIBUTES.items()
            if _is_open(given[element.id], attribute, page, request, held)
        ]
        elements = list(seen.elements)
        for index, name in slots:
            elements[index] = elements[index].replace(**{_ATTRIBUTES[name]: None})
        avoid = {slot: dict.fromkeys(self._used[slot[1]], _USED) for slot in slots}
        offers: list[dict[Slot, int]] = []
        for _ in range(request.alternatives):
            picks = self._picker.pick(seen.with_elements(elements), self._own, avoid)
            offers += [picks] * (picks not in offers)
            for slot, place in picks.items():
                avoid[slot][place] = avoid[slot].get(place, 0) + _OFFERED
        for (_, name), place in offers[0].items():
            self._used[name].add(place)
        for name in sorted({slot[1] for slot in slots if slot not in offers[0]}):
            lack = "lines of copy" if name == COPY else "pictures"
            self._notes[f"{self._library.folder} has too few {lack}; the rest keep theirs, or get stand-ins"] = None
        return [self._written(page, seen, picks) for picks in offers]

    def _typed(self, page: Page, request: Request) -> tuple[Page, Page]:
        """The page with every element typed; and the same as the networks are to see it, with its masks applied."""
        task = open_fields(page, request, self._own)
        lying = tuple(relation for relation in task.keep if relation.kind == "contains")  # Words stay on their picture.
        if all(element.type is not None for element in task.page.elements):
            return page, task.page.replace(relations=(*task.page.stated, *lying))
        new = [index for index, element in enumerate(task.page.elements) if element.type is None]

        def use(draft: Page) -> int:
            """New elements that the library has something for, less those that it would leave empty."""
            names = [COPY if e.text is None else PICTURE for i in new if _wants_content(e := draft.elements[i])]
            return sum(1 if self._library.shelf(name).items else -1 for name in names)

        drafts = self._picker.proposer.arrange(task, _DRAFTS, np.random.default_rng(request.seed))
        seen = max(drafts, key=lambda draft: (min(use(draft.page), (len(new) + 1) // 2), draft.score)).page
        elements = _by_id(page)
        for index in new:
            asked, typed = task.page.elements[index], seen.elements[index]
            picture = {"image": None} if typed.kind in _PHOTO_KINDS and not typed.image else {}
            elements[typed.id] = typed.replace(box=elements.get(typed.id, asked).box, **picture)
        return page.with_elements(elements.values()), seen

    def _written(self, page: Page, seen: Page, picks: dict[Slot, int]) -> Page:
        elements = _by_id(page)
        for (index, name), place in picks.items():
            element, item = elements[seen.elements[index].id], self._library.shelf(name).items[place]
            value = item if name == COPY else self._named(item)
            if name == PICTURE and element.alt and element.image not in (None, value):
                self._notes["a picture that was replaced keeps its alt text; check that it still holds"] = None
            elements[element.id] = element.replace(**{_ATTRIBUTES[name]: value})
        return page.with_elements(elements.values())

    def _named(self, item: str) -> str:
        """A picture's path from the design. One from elsewhere is copied beside the result when that is saved."""
        folder, own = self._library.folder.resolve(), self._own.folder
        path = (folder / item).resolve()
        if own and path.is_relative_to(own.resolve()):
            return path.relative_to(own.resolve()).as_posix()
        first, assets = PurePosixPath(folder.name, item), self.assets
        names = (str(first.with_stem(f"{first.stem}-{k}") if k > 1 else first) for k in count(1))
        name = next(name for name in names if _is_free(name, path, assets))
        self._borrowed[name] = path
        return name


def _by_id(page: Page) -> dict[str, Element]:
    return {element.id: element for element in page.elements}


def _wants_content(element: Element) -> bool:
    return element.text is None or (element.kind in _PHOTO_KINDS and not element.image)


def _is_free(name: str, path: Path, assets: Assets) -> bool:
    return name not in assets.embedded and ((other := assets.path(name)) is None or filecmp.cmp(other, path))


def _is_open(element: Element, attribute: str, page: Page, request: Request, held: set[str]) -> bool:
    if getattr(element, attribute) is None:
        return element.has_field(attribute)
    if attribute not in request.masks or element.id in held:
        return False
    if attribute == "text":
        return element.is_text or (bool(element.text) and element.kind != "table")
    if request.only:
        return not element.is_text and bool(element.image or element.kind in {*_PHOTO_KINDS, *BACKGROUND_KINDS})
    if element.kind == "background":
        return bool(element.image or element.alt) and element.drawn.form != "free"
    least = (_LOGO_AREA if element.keep_aspect else _ICON_AREA) * page.canvas.area
    is_logo = element.is_placed and element.rect.area < least
    return element.kind in _PHOTO_KINDS and not is_logo
