"""Surfaces that a text could not be read on, so that it is placed elsewhere."""

import math
from collections.abc import Sequence

import numpy as np

from layloom.document import Assets, Element, Page, Relation, parse_color
from layloom.document.color import contrast_ratios
from layloom.document.geometry import Floats
from layloom.document.kinds import BACKGROUND_KINDS, PICTURE_KINDS
from layloom.proposers import Task
from layloom.render.palette import canvas_color
from layloom.render.pictures import Swatch, swatch

LEAST_CONTRAST = 3.0  # What even large type needs.
_READABLE_SHARE = 0.6  # Of a picture. One that is calm in a smaller part is left to the checks.
_BUSY = 0.4  # A spread of luminance over which letters break up, whatever their colour.
_MOST_PAIRS, _MOST_SEEN = 400, 60
_SURE_CONTRAST = 4.5
_HIDDEN_COST, _FAINT_COST = 0.25, 0.15  # In units of a draft's score.
_SPOTS = np.array([(x, y) for x in (0.1, 0.5, 0.9) for y in (0.1, 0.5, 0.9)])


def unreadable_pairs(page: Page, kept: Sequence[Relation], assets: Assets) -> tuple[Relation, ...]:
    """An `apart` for each text and each busy picture, or shape of too near a colour, that it might be put on."""
    together = {(r.a, r.b) for r in map(Relation.forward, (*page.stated, *kept)) if r.kind == "contains"}
    together |= {(element.parent, element.id) for element in page.elements if element.parent}
    pairs = []
    ground: float | None = canvas_color(page.effective_domain).luminance  # Of the backdrop, if that is one colour.
    for index, surface in enumerate(page.elements):
        if surface.is_text:
            continue
        shades = _shades(surface, assets)
        if surface.kind in BACKGROUND_KINDS or (surface.is_placed and surface.rect.area > 0.7 * page.canvas.area):
            ground = float(shades[0]) if shades is not None and len(shades) == 1 else None
            continue
        if shades is None:
            continue
        is_busy = len(shades) > 1 and np.ptp(np.quantile(shades, [0.15, 0.85])) > _BUSY
        for text in page.elements[index + 1 :]:
            if not text.is_text or (text.is_placed and surface.is_placed) or (surface.id, text.id) in together:
                continue
            letters = [parse_color(text.color).luminance] if text.color else [0.0, 1.0]
            # A poor surface is still the place for words that the backdrop would swallow.
            on_ground = np.inf if ground is None else float(contrast_ratios(letters, [ground]).max())
            needed = min(LEAST_CONTRAST, on_ground)
            if is_busy or (contrast_ratios(letters, shades) > needed).mean(1).max() < _READABLE_SHARE:
                pairs.append(Relation(text.id, "apart", surface.id))
        if len(pairs) > _MOST_PAIRS:
            break
    return tuple(pairs)


class Sight:
    """A quick look at a poster's or slide's drafts, for what `check` would find only once they were finished."""

    def __init__(self, task: Task) -> None:
        page = task.page
        self._counted = np.array([not element.is_placed for element in page.elements], bool)
        is_graphic = page.effective_domain in ("graphic", "slide")
        self._judges = is_graphic and self._counted.any() and len(page.elements) <= _MOST_SEEN
        if not self._judges:
            return
        fills = [None if e.is_text or e.type is None else _shades(e, task.assets) for e in page.elements]
        is_picture = np.array([e.kind in PICTURE_KINDS for e in page.elements], bool)
        is_solid = [(e.opacity or 1) > 0.7 and e.drawn.form == "box" and not e.drawn.hollow for e in page.elements]
        self._opaque = (is_picture | [fill is not None for fill in fills]) & np.array(is_solid, bool)
        self._is_text = np.array([element.is_text for element in page.elements], bool)
        # A picture matters more than a plain shape, which may be there to lie under things.
        self._worth = np.where(self._is_text | is_picture, 1, 0.4)
        self._worth[[element.kind == "background" for element in page.elements]] = 0.2
        canvas = np.array([canvas_color(page.effective_domain).luminance])
        self._faint = np.zeros((len(fills), len(fills) + 1))  # [text, surface], with the canvas first.
        for row, text in enumerate(page.elements):
            for column, fill in enumerate([canvas, *fills[:row]] if text.is_text and text.color else ()):
                if fill is not None:
                    ratio = contrast_ratios([parse_color(str(text.color)).luminance], fill[:: len(fill) // 40 + 1])
                    self._faint[row, column] = np.where(ratio < _SURE_CONTRAST, 1.3 - ratio / _SURE_CONTRAST, 0).mean()

    def cost(self, draft: Page) -> float:
        """What to take off its score for things that are painted over, and for words too near their ground's colour."""
        if not self._judges:
            return 0
        edges, layers = draft.edges(), np.arange(len(draft.elements))
        points = edges[:, None, :2] + _SPOTS * (edges[:, None, 2:] - edges[:, None, :2])  # [elements, spots, 2]
        covers = ((edges[:, :2] <= points[:, :, None]) & (points[:, :, None] <= edges[:, 2:])).all(-1) & self._opaque
        is_over = (layers > layers[:, None])[:, None]
        hidden = (covers & is_over & (self._counted | self._counted[:, None])[:, None]).any(-1).mean(-1)
        hidden = np.where(self._is_text, hidden, (hidden - 0.5).clip(0) * 2) * self._worth
        ground = ((covers & (layers < layers[:, None])[:, None]) * (layers + 1)).max(-1)
        faint = np.take_along_axis(self._faint, ground, axis=1).mean(-1) * self._counted
        return float(_HIDDEN_COST * hidden.sum() + _FAINT_COST * faint.sum()) / math.sqrt(self._counted.sum())


def luminance_of(colors: Floats) -> Floats:
    """[..., 3] -> [...]: `Color.luminance` for arrays."""
    linear = np.where(colors <= 0.04045, colors / 12.92, ((abs(colors) + 0.055) / 1.055) ** 2.4)
    return np.asarray(linear @ [0.2126, 0.7152, 0.0722])


def luminances(pixels: Swatch) -> Floats:
    """[height, width], with NaN where it is clear."""
    rgba = np.frombuffer(pixels.rgba, np.uint8).reshape(pixels.height, pixels.width, 4)
    return np.where(rgba[..., 3] > 127, luminance_of(rgba[..., :3] / 255), np.nan)


def _shades(surface: Element, assets: Assets) -> Floats | None:
    """Of a picture's opaque pixels or a shape's fill, where they are known."""
    if surface.image and (pixels := swatch(assets, surface.image)):
        shades = luminances(pixels).ravel()[::7]
        return opaque if len(opaque := shades[~np.isnan(shades)]) else None
    if surface.kind in ("shape", "background") and surface.color and (surface.opacity or 1) > 0.7:
        return np.array([parse_color(surface.color).luminance])
    return None
