"""Whether words stand out from what lies under them, by the ratios of WCAG 2 level AA."""

import math
from collections.abc import Iterator

from layloom.checks.finding import Finding, found
from layloom.checks.roles import is_display, is_reading
from layloom.document import Assets, Color, Element, Page
from layloom.render.scene import NO_ASSETS, Scene
from layloom.typography import FontBook, text_size

_SMALL, _LARGE = 4.5, 3.0
# A picture's base colour says little about the part under the words, so only a near match is a fault.
_ON_BASE_COLOR = 1.25
_POOR_SHARE = 0.3  # Of the text, before it is reported: photos have stray light and dark spots.


def backdrops(page: Page, element: Element, fonts: FontBook, assets: Assets = NO_ASSETS) -> list[Color]:
    """The distinct opaque colours under a text element's letters, commonest first; empty where they are unknown.

    `element` takes the place of the page's element of that id, so a change can be tried without a new page.
    """
    if not element.is_placed:
        return []
    known = element.id in page.ids
    elements = [element if other.id == element.id else other for other in page.elements] + [element] * (not known)
    scene = Scene(page.with_elements(elements), fonts, assets, only_text=element.id)
    layer = next(layer for layer in scene.layers if layer.element is element)
    colors = [sample.color for sample in scene.under(layer) if not sample.guessed]
    return sorted(dict.fromkeys(colors), key=colors.count, reverse=True)


def required_contrast(page: Page, element: Element, fonts: FontBook) -> float:
    """4.5, or 3 for large type: 24 px, or 18.66 px in bold, with the canvas shown at the size it is usually seen."""
    seen_at = 400 if page.effective_domain in ("ui", "graphic") else 720  # Pixels on the shorter side.
    pixels = text_size(element, fonts, page) * seen_at / min(page.width, page.height)
    return _LARGE if pixels >= (18.66 if element.weight >= 700 else 24) else _SMALL


def low_contrast(scene: Scene) -> Iterator[Finding]:
    for layer in scene.layers:
        # Words with no colour of their own are drawn in one that can be read.
        if not (layer.element.is_text and layer.element.color and is_reading(layer)):
            continue
        if layer.opacity < 1 and is_display(scene, layer):  # A watermark.
            continue
        letters, required = scene.letter_color(layer), required_contrast(scene.page, layer.element, scene.fonts)
        samples = scene.under(layer)
        ratios = {s: letters.over(s.color, layer.opacity).contrast(s.color) for s in set(samples) if not s.guessed}
        poor = [s for s in samples if s in ratios and ratios[s] < (_ON_BASE_COLOR if s.rough else required)]
        if len(poor) >= _POOR_SHARE * len(samples):
            typical = sorted(poor, key=ratios.__getitem__)[len(poor) // 2]
            ratio = math.floor(ratios[typical] * 10) / 10  # Rounding up could show the very ratio that is needed.
            message = f"{letters.hex} on {typical.color.hex} has a contrast of {ratio:g}, and needs {required:g}"
            shortfall = (required - ratios[typical]) / (required - 1)
            yield found("contrast", (layer.element.id,), message, 0.15 + 0.85 * shortfall * len(poor) / len(samples))
