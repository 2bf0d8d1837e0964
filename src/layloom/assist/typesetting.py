"""Deciding words and type. The model proposes; these rules keep a page to two families, legible and in its boxes."""

import math
import textwrap
from collections.abc import Sequence

import numpy as np

from layloom.assist.choosing import Chooser
from layloom.document import UNSET, Element, Page
from layloom.document.kinds import TYPE_FIELDS
from layloom.fields.encoding import type_scale
from layloom.typography import DEFAULT_SANS, FontBook, TextBlock, fit_size, measure, text_size

_FILLER = "Your own words go here, so say what matters most and keep it short. " * 5
_DISPLAY = frozenset({"Bebas Neue", "Abril Fatface", "Great Vibes"})  # Tiring in anything longer than a phrase.
_SCRIPT = frozenset({"Great Vibes"})
_LEAST_SIZE = {"graphic": 0.022, "slide": 0.018, "ui": 0.02, "document": 0.011}  # Of the canvas.
_TITLE_LEAD = 1.4  # A title is at least this many times the size of other text.
_SAME_SIZE = 1.2  # Sizes closer than this read as a mistake, so they are made equal.


def decide_content(chooser: Chooser) -> None:
    """Words stand in at the length that suits the box. The rest is the model's own choice."""
    for name in ("icon", "button_role"):
        for index in chooser.open(name):
            used = {getattr(element, name): -3.0 for element in chooser.elements}
            chooser.set(index, **{name: chooser.pick(index, name, UNSET, used)})
    for index in chooser.open("clickable"):
        chooser.set(index, clickable=chooser.pick(index, "clickable", "False", daring=0.3) == "True")
    for index in (unwritten := chooser.open("text")):
        element = chooser.elements[index]
        length = round(chooser.pick(index, "length", 20, daring=0.5))
        words = textwrap.shorten(_FILLER, max(length, 10), placeholder="").rstrip(",")
        if element.kind in ("title", "text_button"):
            words = "Your headline" if element.kind == "title" else (element.button_role or "button").capitalize()
        chooser.set(index, text=words)
    if unwritten:
        chooser.look()


def decide_type(chooser: Chooser, asked: Page, fonts: FontBook) -> None:
    """Every open type field. `asked` tells which boxes are given, and which may yet change to suit their text."""
    if not any(chooser.open(name) for name in TYPE_FIELDS):
        return
    if chooser.open("font"):
        _decide_fonts(chooser, fonts)
        chooser.look()
    for index in chooser.open("align"):
        used = {element.align: 0.7 for element in chooser.elements} | {"justify": -np.inf}
        is_button = chooser.elements[index].kind == "text_button"
        chooser.set(index, align="center" if is_button else chooser.pick(index, "align", "left", used, daring=0.3))
    for index in chooser.open("font_weight"):
        element = chooser.elements[index]
        weights = fonts.weights(element.font or DEFAULT_SANS)
        wanted = chooser.pick(
            index, "font_weight", 400, {element.weight: 0.5 for element in chooser.elements if element.font_weight}
        )
        chooser.set(index, font_weight=min(weights, key=lambda weight: abs(weight - max(wanted, 400))))
    for index in chooser.open("line_height"):
        least = 1.0 if len(chooser.elements[index].text or "") < 40 else 1.2
        chooser.set(index, line_height=round(max(chooser.pick(index, "line_height", 1.2, daring=0.5), least), 2))
    _decide_sizes(chooser, asked, fonts)


def hug_text(page: Page, asked: Page, fonts: FontBook) -> Page:
    """Close each decided box on its lines, about its middle, so that the space that is seen is the space there is."""

    def hugged(element: Element, old: Element) -> Element:
        if not (element.text and element.font_size and element.kind in ("text", "title", "list")):
            return element
        x, y, width, height = element.rect
        block = measure(element, fonts)
        if old.parts[3] is None and (spare := height - block.height) > 0:
            y, height = y + spare / 2 * (old.parts[1] is None), block.height
        if old.parts[2] is None and old.font_size is None and (spare := width - _balanced_width(element, block, fonts)):
            x += spare * {"center": 0.5, "right": 1}.get(element.align or "", 0) * (old.parts[0] is None)
            width -= spare
        return element.replace(box=(x, y, width, height))

    return page.with_elements(map(hugged, page.elements, asked.elements))


def _balanced_width(element: Element, block: TextBlock, fonts: FontBook) -> float:
    """A width at which a short text has as many lines, but no stray word on the last."""
    width = element.rect.width
    if 2 <= len(block.spans) <= 4 and block.spans[-1].width * block.size < 0.4 * block.width:
        for share in (0.6, 0.7, 0.8, 0.9):
            narrower = measure(element, fonts, width=share * block.width)
            if len(narrower.spans) == len(block.spans) and not narrower.broke_word and narrower.lines != block.lines:
                return min(narrower.width + 0.3 * block.size, width)
    return width


def shrink_to_fit(page: Page, asked: Page, fonts: FontBook) -> Page:
    """Decided type fits its box, even where hard rules left the box too small for the size that was chosen."""

    def fitted(element: Element, old: Element) -> Element:
        if not (
            element.text and element.font_size and (old.font_size is None or (old.type is None and not old.font_size))
        ):
            return element
        block = measure(element, fonts)
        if block.height <= element.rect.height and not block.broke_word:
            return element
        return element.replace(font_size=_round_down(fit_size(element, fonts, *element.rect[2:])))

    return page.with_elements(map(fitted, page.elements, asked.elements))


def _decide_fonts(chooser: Chooser, fonts: FontBook) -> None:
    """One family for the headline and one for all the rest."""
    texts = [index for index, element in enumerate(chooser.elements) if element.has_field("font")]
    lead = max(texts, key=lambda index: _prominence(chooser.elements[index]))
    wanting = chooser.open("font")
    groups = [wanting] if chooser.page.effective_domain == "ui" else [[lead], [i for i in wanting if i != lead]]
    for group in groups:
        if group and group[0] in wanting:
            family = _choose_family(chooser, group, fonts, headline=group == [lead])
            for index in group:
                text = chooser.elements[index].text or ""
                chooser.set(index, font=family if fonts.covers(family, text) else fonts.family_for(text))


def _choose_family(chooser: Chooser, group: Sequence[int], fonts: FontBook, headline: bool) -> str:
    on_page = {element.font for element in chooser.elements if element.font and fonts.has(element.font)}
    families = list(dict.fromkeys([*fonts.families, *sorted(on_page)]))
    texts = [chooser.elements[index].text or "" for index in group]
    scores = np.zeros(len(families))
    for index in group:
        known, logits = chooser.odds(index, "font")
        if len(known):
            by_name, usual = dict(zip(known, logits.tolist(), strict=True)), float(np.quantile(logits, 0.9))
            scores += np.array([by_name.get(family, usual) for family in families]) / len(group)
    plain = chooser.page.effective_domain in ("ui", "document")
    for i, family in enumerate(families):
        unsuited = family in _DISPLAY and (plain or max(map(len, texts)) > (60 if headline else 24))
        unsuited |= family in _SCRIPT and (not headline or any(text.isupper() for text in texts))
        unsuited |= len(on_page) >= 2 and family not in on_page
        scores[i] += 3 * (plain and family == DEFAULT_SANS) - 20 * unsuited
        scores[i] -= 40 * (not fonts.covers(family, "".join(texts)))
    return chooser.draw(families, scores, daring=1.5)


def _prominence(element: Element) -> tuple[bool, float]:
    size = element.font_size or math.sqrt(element.rect.area / max(len(element.text or ""), 4))
    return element.kind == "title", size


def _decide_sizes(chooser: Chooser, asked: Page, fonts: FontBook) -> None:
    page = chooser.page
    domain = page.effective_domain
    least = _LEAST_SIZE[domain] * type_scale(page)
    sizes: dict[int, float] = {}
    floors: dict[int, float] = {}
    for index in chooser.open("font_size"):
        element = chooser.elements[index]
        fits = fit_size(element, fonts, *element.rect[2:]) if element.text else element.rect.height / 1.2
        if domain in ("ui", "document") or element.kind not in ("text", "title") or not element.text:
            size = min(text_size(element, fonts, page), fits)  # The model has seen the type of posters only.
        else:
            size = min(max(chooser.pick(index, "font_size", fits, daring=0.5), 0.75 * fits), fits)
        floor = least * (_TITLE_LEAD if element.kind == "title" else 1)
        floors[index] = floor if asked.elements[index].parts[3] is None else min(floor, fits)
        sizes[index] = max(size, floors[index])

    titles = [sizes.get(i, e.font_size) for i, e in enumerate(page.elements) if e.kind == "title"]
    most = min((size for size in titles if size), default=math.inf) / _TITLE_LEAD
    step = 0.0
    for index in sorted(sizes, key=sizes.__getitem__):
        size = sizes[index] if page.elements[index].kind == "title" else max(min(sizes[index], most), floors[index])
        step = step if step <= size < step * _SAME_SIZE else _round_down(size)
        chooser.set(index, font_size=step)


def _round_down(size: float) -> float:
    """To a whole number or, on a canvas of small units, to two figures."""
    if size >= 10:
        return math.floor(size)
    digits = 1 - math.floor(math.log10(max(size, 1e-9)))
    return float(round(max(math.floor(size * 10**digits), 1) / 10**digits, digits))
