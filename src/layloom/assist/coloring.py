"""Deciding colours. The model proposes; these rules keep to a small palette, with every text legible."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from layloom.assist.choosing import Chooser
from layloom.assist.underlay import Underlay
from layloom.checks import backdrops, required_contrast
from layloom.constraints.meaning import Bools
from layloom.document import Assets, Brand, Color, Design, Element, Page, parse_color
from layloom.document.color import contrast_ratios
from layloom.document.geometry import Floats, area, intersection
from layloom.fields.order import Ints
from layloom.fields.schema import color_points
from layloom.proposers import Task
from layloom.render.palette import canvas_color
from layloom.render.scene import Scene
from layloom.typography import FontBook

_READABLE, _AMPLE = 4.5, 7.0
_AS_GOOD = 0.02  # Of the logarithm of a contrast.
_VISIBLE = 1.15  # The least contrast at which a shape stands apart from what it lies on.
_SAME_TONE = 1.4  # The most contrast between two colours that the same artwork shows well on.
_SWALLOWED = 10.0  # The faults that words count for, if they cannot be read at all.
_REUSE = 1.5  # The logit that a colour gains from being on the page already.
_PLAIN = 2.0  # The logit that a grey loses on a poster.
_PALETTE = 4  # Past this many colours, a new one is much less likely.


def decide_colors(chooser: Chooser, tones: Mapping[str, str], fonts: FontBook, assets: Assets) -> None:
    """From the bottom up: the largest surfaces, the other surfaces, then the words."""
    veils = [index for index in chooser.open("opacity") if not chooser.elements[index].is_text]
    for index in chooser.open("opacity"):
        opacity = round(max(chooser.pick(index, "opacity", 1, daring=0.3), 0.3), 1) if index in veils else 1
        chooser.set(index, opacity=opacity)
    wanting = chooser.open("color")
    surfaces = [index for index in wanting if not chooser.elements[index].is_text]
    surfaces.sort(key=lambda index: -chooser.elements[index].rect.area)
    for group in (surfaces[:1], surfaces[1:2], surfaces[2:]):
        if group:
            chooser.look()
        for index in group:
            colors, logits = _options(chooser, index)
            faults = _surface_faults(chooser.page, index, colors, tones, fonts, assets)
            chooser.set(index, color=chooser.draw(colors, logits - 30 * faults, 1.4))
    for index in veils:
        chooser.set(index, opacity=_legible_opacity(chooser.page, index, fonts, assets))
    if words := chooser.open("color"):
        chooser.look()
        for index in words:
            chooser.set(index, color=_letter_color(chooser, index, fonts, assets))


def matching_colors(before: Design, after: Design, tasks: Sequence[Task], brand: Brand, fonts: FontBook) -> Design:
    """Across a deck, what was alike stays alike: it takes the colour that most slides gave it, wherever that suits."""
    votes: dict[object, Counter[str]] = defaultdict(Counter)
    roles: list[dict[str, object]] = []
    for old, new, task in zip(before.pages, after.pages, tasks, strict=True):
        opened = (e for e in old.elements if e.id in task.page.ids and task.page[e.id].color is None)
        roles.append({e.id: (e.kind, e.color) for e in opened if new[e.id].color})
        for name, role in roles[-1].items():
            votes[role][new[name].color or ""] += 1
    spare = brand.colors or ("#000000", "#ffffff")

    def matched(page: Page, own: Mapping[str, object], task: Task) -> Page:
        elements = [element.replace(color=None) if element.id in own else element for element in page.elements]
        wanting = [index for index, element in enumerate(elements) if element.id in own]
        for index in sorted(wanting, key=lambda index: (elements[index].is_text, -elements[index].rect.area)):
            element, page = elements[index], page.with_elements(elements)
            colors = [*(color for color, _ in votes[own[element.id]].most_common()), *spare]
            if element.is_text:
                best = _legible(page, element, colors, fonts, after.assets).argmax()
            else:
                best = _surface_faults(page, index, colors, task.tones, fonts, after.assets).argmin()
            elements[index] = element.replace(color=colors[best])
        return page.with_elements(elements)

    return after.with_pages(map(matched, after.pages, roles, tasks, strict=True))


def _options(chooser: Chooser, index: int) -> tuple[list[str], Floats]:
    """The brand's colours, or else the model's with each colour that is on the page taking the place of its nearest."""
    known, logits = chooser.odds(index, "color")
    colors = list(known) or ["#000000", "#ffffff"]
    logits = logits.astype(float) if len(known) else np.zeros(2)
    element, brand = chooser.elements[index], chooser.brand.colors
    if brand:
        colors, logits = list(brand), logits[_nearest(brand, colors)]
    if chooser.page.effective_domain in ("graphic", "slide"):
        # Every hue is split among many shades, so black and white would otherwise always be likeliest.
        logits = logits - _PLAIN * (abs(_points(tuple(colors))[:, 1:]).sum(1) < 0.02)
    used = {
        e.color: e for e in chooser.elements if e.color and e.has_field("color") and parse_color(e.color).alpha == 1
    }
    if not used:
        return colors, logits
    nearest = _nearest(list(used), colors)
    # Like things take like colours; in an app, strictly so.
    kin = 8.0 if chooser.page.effective_domain in ("ui", "document") else 1.0
    gains = [
        _REUSE + kin * any(e.color == color and e.kind == element.kind for e in chooser.elements) for color in used
    ]
    own = logits[nearest] + gains
    if brand:  # A colour that is on the page but not the brand's only favours the nearest one that is.
        logits[nearest] = own
        return colors, logits
    logits[nearest] = -np.inf
    return [*colors, *used], np.concatenate([logits - 3 * (len(used) >= _PALETTE), own])


def _nearest(colors: Sequence[str], among: Sequence[str]) -> Ints:
    return np.linalg.norm(color_points(colors)[:, None] - _points(tuple(among)), axis=-1).argmin(1)


def _surface_faults(
    page: Page, index: int, colors: Sequence[str], tones: Mapping[str, str], fonts: FontBook, assets: Assets
) -> Floats:
    """[colours]: whether a fill would swallow words whose colour is settled, or vanish into its neighbour."""
    edges = page.edges()
    shared = intersection(edges, edges[index])
    faults = np.zeros(len(colors))
    if words := Underlay(page, index, fonts, assets, is_fill=True):
        paints = np.array(list(map(parse_color, colors))) * [1, 1, 1, page.elements[index].opacity or 1]
        faults += _SWALLOWED * words.of_fills(paints) + (words.of_fills(paints, _READABLE) > 0)
    lies_on = [i for i in range(index) if shared[i] > 0.9 * area(edges[index]) and not page.elements[i].is_text]
    if not lies_on and page.elements[index].rect.area < 0.9 * page.canvas.area:
        faults += 0.4 * (_contrasts(colors, [canvas_color(page.effective_domain)])[:, 0] < _VISIBLE)
    for i in np.flatnonzero(shared > 0.3 * np.minimum(area(edges), area(edges[index]))).tolist():
        other = page.elements[i]
        if other.color and i != index and not other.is_text:
            faults += 0.4 * (_contrasts(colors, [parse_color(other.color)])[:, 0] < _VISIBLE)
    if tone := tones.get(page.elements[index].id):
        faults += np.maximum(_contrasts(colors, [parse_color(tone)])[:, 0] - _SAME_TONE, 0)
    return faults


def _legible_opacity(page: Page, index: int, fonts: FontBook, assets: Assets) -> float:
    """The nearest to the one that it has, at which the words over it read best."""
    surface = page.elements[index]
    drawn = surface.opacity or 1
    if surface.image or not surface.color or not (words := Underlay(page, index, fonts, assets, is_fill=True)):
        return drawn
    steps = sorted((tenths / 10 for tenths in range(3, 11)), key=lambda step: abs(step - drawn))
    paints = np.array([np.multiply(parse_color(surface.color), [1, 1, 1, step]) for step in steps])
    return steps[words.of_fills(paints).argmin()]


def _letter_color(chooser: Chooser, index: int, fonts: FontBook, assets: Assets) -> str:
    colors, logits = _options(chooser, index)
    legible = _legible(chooser.page, chooser.elements[index], colors, fonts, assets)
    return chooser.draw(colors, np.where(legible, np.maximum(logits, -1e3), -np.inf))


def _legible(page: Page, element: Element, colors: Sequence[str], fonts: FontBook, assets: Assets) -> Bools:
    """Those that reach the ratio of small print; failing that, what its size needs; or else the best there is.

    On a photo of every tone, each colour vanishes somewhere. The best is then the one that reads over most of it.
    """
    under = backdrops(page, element, fonts, assets) or _stand_in_backdrops(page, element, fonts, assets)
    ratios = _contrasts(colors, under, element.opacity or 1)
    for needed in (_READABLE, required_contrast(page, element, fonts)):
        if (enough := (ratios >= needed).all(1)).any():
            return np.asarray(enough)
    usual = np.log(np.minimum(ratios, _AMPLE)).mean(1)
    return np.asarray(usual >= usual.max() - _AS_GOOD)


def _stand_in_backdrops(page: Page, element: Element, fonts: FontBook, assets: Assets) -> list[Color]:
    """What the renderer draws for a picture that is not at hand."""
    scene = Scene(page, fonts, assets, only_text=element.id)
    return list({sample.color for layer in scene.layers if layer.element is element for sample in scene.under(layer)})


def _contrasts(colors: Sequence[str], under: Sequence[Color], opacity: float = 1) -> Floats:
    """[colours, under]"""
    if opacity < 1:
        return np.array([[parse_color(c).over(u, opacity).contrast(u) for u in under] for c in colors])
    return contrast_ratios([_luminance(color) for color in colors], [color.luminance for color in under])


@lru_cache(maxsize=4096)
def _luminance(color: str) -> float:
    return parse_color(color).luminance


@lru_cache(maxsize=4)
def _points(colors: tuple[str, ...]) -> Floats:
    return color_points(colors)
