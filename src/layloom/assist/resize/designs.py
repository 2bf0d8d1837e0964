"""Adapt a whole design: its pages, a deck's masters and layouts, and the titles that its slides share."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from layloom.assist.resize.blocks import Setting
from layloom.assist.resize.brief import Brief, Limits
from layloom.assist.resize.canvases import Format
from layloom.assist.resize.change import Change
from layloom.assist.resize.finishing import as_page
from layloom.assist.resize.pages import resize_page
from layloom.assist.resize.scaling import placed_furniture
from layloom.document import Design, Element, InputError, Page
from layloom.typography import FontBook

_STATING = (".svg", ".pptx")  # Their readers mark everything that must keep its aspect.
_SLIDE_RIM = 0.1  # Wide enough for a footer.
_LONG_TITLES = 0.15  # The share of a deck's titles that may be set smaller than the rest.


class Resizer:
    def __init__(self, design: Design, to: Format, fonts: FontBook, limits: Limits) -> None:
        self.design, self.to, self.fonts, self.limits = design, to, fonts, limits
        self._briefs = [self._brief(page) for page in design.pages] if design.templates else []
        self._titles = _title_sizes(self._briefs)

    def page(self, page: Page, count: int, locked: Collection[str] = ()) -> list[Page]:
        """Up to `count` different results, best first."""
        brief = next((brief for brief in self._briefs if brief.page is page), None) or self._brief(page)
        if held := {name for name in locked if not page[name].locked}:
            brief = replace(brief, held=held)
        styles = {part.element.id: _style(part.element) for part in brief.furniture}
        titles = {name: self._titles[style] for name, style in styles.items() if style in self._titles}
        return resize_page(brief, count, titles)

    def noted(self, result: Design) -> Design:
        """With a note if some type is smaller than was asked for."""
        least, pages = self.limits.min_font_size or 0, zip(self.design.pages, result.pages, strict=True)
        sizes = [e.font_size for old, new in pages if new is not old for e in new.elements if e.text and e.font_size]
        if not (small := [size for size in sizes if size < 0.99 * least]):
            return result
        note = (
            f"there is no room to set all type at {least:g}; {len(small)} of the texts are less, down to {min(small):g}"
        )
        return replace(result, notes=(*result.notes, note))

    def templates(self) -> tuple[Page, ...]:
        return tuple(self._template(self._brief(page)) for page in self.design.templates)

    def _template(self, brief: Brief) -> Page:
        """Placeholders go where a slide's title goes: by their own boxes alone."""
        free = [*brief.furniture, *brief.content]
        placement = placed_furniture(brief, Setting(brief.change, brief.change.even), free)
        for part in free:
            if part.element.font_size and (size := self._titles.get(_style(part.element))):
                placement[part] = placement[part]._replace(scale=size / part.element.font_size)
        return as_page(brief.backdrops | placement, brief)

    def _brief(self, page: Page) -> Brief:
        canvas, source = self.to.canvas_for(page), self.design.source
        if 2 * self.limits.margin >= min(canvas[:2]):
            raise InputError(f"a margin of {self.limits.margin:g} leaves no room on {canvas.width:g}x{canvas.height:g}")
        stated = bool(source and source.path.suffix.lower() in _STATING)
        change = Change(page.canvas, canvas, _SLIDE_RIM) if self.design.templates else Change(page.canvas, canvas)
        return Brief(
            page,
            change,
            self.fonts,
            self.limits,
            self.design.assets,
            stated,
            bool(self.design.templates),
        )


def _style(title: Element) -> object:
    return title.kind, title.font_size, tuple(round(part or 0) for part in title.parts)


def _title_sizes(briefs: Sequence[Brief]) -> dict[object, float]:
    """For titles that were set alike in one box, the size at which nearly all of them fit."""
    sizes = defaultdict(list)
    for brief in briefs:
        titles = [part for part in brief.furniture if part.element.kind == "title"]
        for part, spot in placed_furniture(brief, Setting(brief.change, brief.change.even), titles).items():
            if part.words:
                sizes[_style(part.element)].append(part.words.size * spot.scale)
    return {style: float(np.quantile(own, _LONG_TITLES, method="lower")) for style, own in sizes.items()}
