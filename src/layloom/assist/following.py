"""Finishing a draft in a house style, whose own boxes, type and colours come before the usual rules of taste."""

from dataclasses import replace
from typing import Any

import numpy as np

from layloom.assist.choosing import Chooser
from layloom.assist.legibility import LEAST_CONTRAST
from layloom.assist.underlay import Underlay
from layloom.checks import backdrops
from layloom.constraints import broken
from layloom.document import Assets, Brand, Page, parse_color
from layloom.proposers import Draft, Task
from layloom.proposers.house import unadvised
from layloom.proposers.layering import untangling
from layloom.typography import FontBook

_SURE = 0.5  # The chance from which the likeliest value is taken as it is.
_NEAR_SIZE = 1.1  # Sizes within this ratio count as one.


def spared(task: Task, draft: Draft) -> Task:
    """The task without the advice that the draft's sure boxes go against."""
    if not draft.sure:
        return task
    steady = draft.sure | {element.id for element in task.page.elements if element.is_placed}
    ignored = {r for r in broken(draft.page.replace(relations=task.keep)) if r.a in steady and r.b in steady}
    aspects = {name: aspect for name, aspect in task.aspects.items() if name not in draft.sure}
    keep = tuple(relation for relation in task.keep if relation not in ignored)
    return replace(task, keep=keep, aspects={**aspects, **unadvised(task).aspects})


def meant_overlaps(draft: Page, task: Task, sure: frozenset[str]) -> set[frozenset[str]]:
    """The pairs that overlap by design: two sure boxes, or sure artwork and artwork whose box is given."""
    if not sure:
        return set()
    artwork = {e.id for e in task.page.elements if not e.is_text and (e.is_placed or e.id in sure)}
    artwork -= {element.id for element in draft.elements if element.is_text}
    pairs = (frozenset((relation.a, relation.b)) for relation in untangling(draft, task))
    return {pair for pair in pairs if pair <= sure or pair <= artwork}


def follow_type(chooser: Chooser) -> None:
    for name in ("font", "font_weight", "align", "line_height", "font_size"):
        for index in chooser.open(name):
            value = _sure_value(chooser, index, name)
            if value is not None and (name != "font" or value in chooser.brand.fonts):
                chooser.set(index, **{name: value if isinstance(value, str) else _plain(value)})


def follow_colors(chooser: Chooser, fonts: FontBook, assets: Assets) -> None:
    """Surfaces first. Each thing takes its usual colour only where the words can then be read."""
    if not chooser.open("color"):
        return
    for index in chooser.open("opacity"):
        if (opacity := _sure_value(chooser, index, "opacity")) is not None:
            chooser.set(index, opacity=_plain(opacity))
    for words in (False, True):
        chooser.look()
        if words and any(not chooser.elements[index].is_text for index in chooser.open("color")):
            return
        for index in (index for index in chooser.open("color") if chooser.elements[index].is_text == words):
            color = _sure_value(chooser, index, "color")
            if color and _in_palette(color, chooser.brand) and _reads(chooser, index, color, fonts, assets):
                chooser.set(index, color=color)


def _in_palette(color: str, brand: Brand) -> bool:
    return parse_color(color).hex in {parse_color(own).hex for own in brand.colors}


def _reads(chooser: Chooser, index: int, color: str, fonts: FontBook, assets: Assets) -> bool:
    if not (element := chooser.elements[index]).is_text:
        paint = np.array([parse_color(color)]) * [1, 1, 1, element.opacity or 1]
        return not Underlay(chooser.page, index, fonts, assets, is_fill=True).of_fills(paint).any()
    under = backdrops(chooser.page, element, fonts, assets)
    return all(parse_color(color).contrast(each) >= LEAST_CONTRAST for each in under)


def _sure_value(chooser: Chooser, index: int, name: str) -> Any:
    values, logits = chooser.odds(index, name)
    if not len(values):
        return None
    chances = np.exp(logits - logits.max())
    best = int(chances.argmax())
    alike = abs(np.log(np.divide(values, values[best]))) < np.log(_NEAR_SIZE) if name == "font_size" else best
    return values[best] if chances[alike].sum() >= _SURE * chances.sum() else None


def _plain(number: float) -> float:
    return round(number) if number >= 10 or number == round(number) else float(f"{number:.3g}")
