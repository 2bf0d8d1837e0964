"""Surfaces that a text could not be read on, so that it is placed elsewhere."""

from collections.abc import Sequence

import numpy as np

from layloom.document import Assets, Element, Page, Relation, parse_color
from layloom.document.color import contrast_ratios
from layloom.document.geometry import Floats
from layloom.document.kinds import BACKGROUND_KINDS
from layloom.render.pictures import swatch

LEAST_CONTRAST = 3.0  # What even large type needs.
_READABLE_SHARE = 0.6  # Of a picture. One that is calm in a smaller part is left to the checks.
_BUSY = 0.4  # A spread of luminance over which letters break up, whatever their colour.
_MOST_PAIRS = 400


def unreadable_pairs(page: Page, kept: Sequence[Relation], assets: Assets) -> tuple[Relation, ...]:
    """An `apart` for each text and each busy picture, or shape of too near a colour, that it might be put on."""
    together = {(r.a, r.b) for r in map(Relation.forward, (*page.stated, *kept)) if r.kind == "contains"}
    together |= {(element.parent, element.id) for element in page.elements if element.parent}
    pairs = []
    for index, surface in enumerate(page.elements):
        is_backdrop = surface.kind in BACKGROUND_KINDS or (
            surface.is_placed and surface.rect.area > 0.7 * page.canvas.area
        )
        if surface.is_text or is_backdrop or (shades := _luminances(surface, assets)) is None:
            continue
        is_busy = len(shades) > 1 and np.ptp(np.quantile(shades, [0.15, 0.85])) > _BUSY
        for text in page.elements[index + 1 :]:
            if not text.is_text or (text.is_placed and surface.is_placed) or (surface.id, text.id) in together:
                continue
            letters = [parse_color(text.color).luminance] if text.color else [0.0, 1.0]
            if is_busy or (contrast_ratios(letters, shades) >= LEAST_CONTRAST).mean(1).max() < _READABLE_SHARE:
                pairs.append(Relation(text.id, "apart", surface.id))
        if len(pairs) > _MOST_PAIRS:
            break
    return tuple(pairs)


def _luminances(surface: Element, assets: Assets) -> Floats | None:
    """Of a picture's opaque pixels or a shape's fill, where they are known."""
    if surface.image and (pixels := swatch(assets, surface.image)):
        rgba = np.frombuffer(pixels.rgba, np.uint8).reshape(-1, 4)[::7] / 255
        opaque = rgba[rgba[:, 3] > 0.5, :3]
        return opaque**2.2 @ np.array([0.2126, 0.7152, 0.0722]) if len(opaque) else None
    if surface.kind == "shape" and surface.color and (surface.opacity or 1) > 0.7:
        return np.array([parse_color(surface.color).luminance])
    return None
