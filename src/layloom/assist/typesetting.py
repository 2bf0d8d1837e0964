"""Deciding words and type. The model proposes; these rules keep a page to two families, legible and in its boxes."""

import math
from collections.abc import Sequence

import numpy as np

from layloom.assist.choosing import Chooser
from layloom.assist.textboxes import least_size, round_down
from layloom.document import UNSET, Element, Page
from layloom.document.kinds import TYPE_FIELDS
from layloom.proposers.layering import button_labels
from layloom.typography import DEFAULT_SANS, FontBook, fit_size, text_size

_FILLERS = (
    *("Label", "Details", "Your text", "Place and time", "Say it in a few words", "A line that tells them more"),
    "Give the one detail that people need most",
    "Use this space to say what it is, who it is for, and why it matters",
    "There is room here for a short paragraph. Say what matters most, add one detail that brings it to life, "
    "and end with what to do next.",
)
_DISPLAY = frozenset({"Bebas Neue", "Abril Fatface", "Great Vibes"})  # Tiring in anything longer than a phrase.
_SCRIPT = frozenset({"Great Vibes"})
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
        length = chooser.pick(index, "length", 20, daring=0.5)
        written = [other.text for other in chooser.elements]
        words = min(_FILLERS, key=lambda filler: abs(math.log(len(filler) / length)) + 0.7 * written.count(filler))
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
    labels = button_labels(asked).values()
    for index in chooser.open("align"):
        used = {element.align: 2.0 for element in chooser.elements} | {"right": -1.5, "justify": -np.inf}
        is_button = chooser.elements[index].kind == "text_button" or chooser.elements[index].id in labels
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
                stays = chooser.brand.fonts or fonts.covers(family, text)
                chooser.set(index, font=family if stays else fonts.family_for(text))


def _choose_family(chooser: Chooser, group: Sequence[int], fonts: FontBook, headline: bool) -> str:
    on_page = {element.font for element in chooser.elements if element.font and fonts.has(element.font)}
    brand = chooser.brand.fonts
    families = list(dict.fromkeys(brand or [*fonts.families, *sorted(on_page)]))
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
        scores[i] -= 40 * (fonts.has(family) and not fonts.covers(family, "".join(texts)))
    if len(brand) == 2:  # A pair, as a deck's theme has: one for headings, and one for the body.
        scores[0 if headline else -1] += 30
    return chooser.draw(families, scores, daring=1.5)


def _prominence(element: Element) -> tuple[bool, float]:
    size = element.font_size or math.sqrt(element.rect.area / max(len(element.text or ""), 4))
    return element.kind == "title", size


def _decide_sizes(chooser: Chooser, asked: Page, fonts: FontBook) -> None:
    page = chooser.page
    domain = page.effective_domain
    least = least_size(page)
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
        step = step if step <= size < step * _SAME_SIZE else round_down(size)
        chooser.set(index, font_size=step)
