"""Whether words stand out from what lies under them, by the ratios of WCAG 2 level AA."""

import math
from collections.abc import Iterator

from layloom.checks.finding import Finding, found
from layloom.checks.roles import is_display, is_furniture, is_parked, is_reading
from layloom.document import Assets, Color, Element, Page
from layloom.render.scene import NO_ASSETS, Sample, Scene
from layloom.typography import FontBook, text_size

_SMALL, _LARGE = 4.5, 3.0
# A picture's base colour says little about the part under the words, so only a near match is a fault.
_ON_BASE_COLOR = 1.25
_VIVID, _VIVID_SHARE = 0.4, 0.7  # A chroma; and the share of the ratio at which a slide's vivid colours are reported.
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


def _least(scene: Scene, letters: Color, under: Sample, required: float) -> float:
    """The ratio to report below. A slide's brand colours often fall a little short, and read by their hue."""
    if under.rough:
        return _ON_BASE_COLOR
    chromas = [max(color[:3]) - min(color[:3]) for color in (letters, under.color)]
    return required * _VIVID_SHARE if scene.domain == "slide" and abs(chromas[0] - chromas[1]) > _VIVID else required


def low_contrast(scene: Scene) -> Iterator[Finding]:
    for layer in scene.layers:
        # Words with no colour of their own are drawn in one that can be read.
        if not (layer.element.is_text and layer.element.color and is_reading(layer)) or is_parked(scene, layer):
            continue
        if (layer.opacity < 1 and is_display(scene, layer)) or is_furniture(scene, layer):  # A watermark or footer.
            continue
        letters, required = scene.letter_color(layer), required_contrast(scene.page, layer.element, scene.fonts)
        samples = scene.under(layer)
        ratios = {s: letters.over(s.color, layer.opacity).contrast(s.color) for s in set(samples) if not s.guessed}
        poor = [s for s in samples if s in ratios and ratios[s] < _least(scene, letters, s, required)]
        if len(poor) >= _POOR_SHARE * len(samples):
            typical = sorted(poor, key=ratios.__getitem__)[len(poor) // 2]
            ratio = math.floor(ratios[typical] * 10) / 10  # Rounding up could show the very ratio that is needed.
            message = f"{letters.hex} on {typical.color.hex} has a contrast of {ratio:g}, and needs {required:g}"
            shortfall = (required - ratios[typical]) / (required - 1)
            yield found("contrast", (layer.element.id,), message, 0.15 + 0.85 * shortfall * len(poor) / len(samples))
