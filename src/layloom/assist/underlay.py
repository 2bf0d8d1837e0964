"""How well the words over a surface could be read, for each picture or fill that it might be given."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from layloom.assist.legibility import luminance_of
from layloom.checks import required_contrast
from layloom.checks.roles import is_reading, marks_of
from layloom.document import CANVAS, UNSET, Assets, Element, Page, Rect, Relation, parse_color
from layloom.document.color import BLACK, WHITE, Color
from layloom.document.geometry import Floats, intersection
from layloom.render.palette import is_picture
from layloom.render.scene import Layer, Point, Scene
from layloom.typography import FontBook

_SPECKS = 0.03  # The loss that is put up with: photos have stray light and dark spots.
_POOR = 0.4  # The loss of a spot that only just fails. One of the letters' own colour loses 1.
_ALONG, _ACROSS, _MOST_LINES = 24, 3, 4  # Spots on a line of text, and the lines that are looked at.
_BANDS = 4  # Words that are not placed yet need one such part of the surface.
_MOST_TEXTS = 40
_BACKDROP = 0.7  # Of the canvas. Words can hardly keep off a surface this large.


class _Words(NamedTuple):
    """The arrays start with [places, spots]. The words need only one of the places, and one of the inks."""

    spots: Floats  # [..., 2]: from the middle of the surface, along its own sides.
    shown: Floats  # [3, ..., 3]: the colours there if the surface is clear, black and white.
    inks: tuple[Color, ...]
    needed: float


class Underlay:
    """Paint mixes in proportion, so three looks at the page tell what would show with any colour in the surface."""

    def __init__(self, page: Page, index: int, fonts: FontBook, assets: Assets, *, is_fill: bool = False) -> None:
        """A fill is even, so it takes fewer spots, and words whose colour is open can always be made to suit it."""
        surface = page.elements[index]
        self._box = surface.rect if surface.is_placed else page.canvas
        self._words: list[_Words] = []
        texts = [e for e in _texts_on(page, index) if e.color or not is_fill][:_MOST_TEXTS]
        if not texts:
            return
        scenes = [Scene(_probe(page, index, texts, paint), fonts, assets) for paint in ("#0000", "#000000", "#ffffff")]
        frame = next(layer for layer in scenes[0].layers if layer.element.id == surface.id)
        names = {text.id: text.is_placed and surface.is_placed for text in texts}
        for layers in zip(*(scene.layers for scene in scenes), strict=True):
            if (text := layers[0].element).id not in names or not is_reading(layers[0]):
                continue
            places = [layers[0].points] if is_fill else list(_places(layers[0], frame, names[text.id]))
            for layer in layers:
                layer.points = [spot for place in places for spot in place]
            samples = [scene.under(layer) for scene, layer in zip(scenes, layers, strict=True)]
            shown = np.array([[sample.color[:3] for sample in own] for own in samples])
            # Where the surface does not show, no choice of it can do any good or harm.
            shown[:, (abs(shown[2] - shown[1]).max(-1) < 0.02) | [sample.guessed for sample in samples[1]]] = np.nan
            spots = np.array([frame.turn(x, y, -1) for x, y in layers[0].points])
            spots -= (self._box.center_x, self._box.center_y)
            solid = [parse_color(text.color)] if text.color else [BLACK, WHITE]
            inks = tuple(ink._replace(alpha=ink.alpha * layers[0].opacity) for ink in solid)
            needed = required_contrast(page, text, fonts)
            if not np.isnan(shown).all():
                shape = (len(places), -1)
                self._words.append(_Words(spots.reshape(*shape, 2), shown.reshape(3, *shape, 3), inks, needed))

    def __bool__(self) -> bool:
        return bool(self._words)

    def of_fills(self, paints: Floats, least: float = 0) -> Floats:
        """[paints, 4] -> [paints]: 0 if all can be read, and up to 1 more for each text. `least` raises the ratio."""
        losses = (_loss(words, paints[:, None, None], max(words.needed, least)) for words in self._words)
        return sum(losses, np.zeros(len(paints)))

    def of_picture(self, pixels: Floats) -> float:
        """The same for [height, width, 4], cropped to cover the surface."""
        size = np.array(pixels.shape[1::-1])
        scale = (np.array(self._box[2:]) / size).max() or 1
        loss = 0.0
        for words in self._words:
            columns, rows = np.moveaxis((words.spots / scale + size / 2).clip(0, size - 1).astype(int), -1, 0)
            loss += float(_loss(words, pixels[rows, columns], words.needed))
        return loss


def _loss(words: _Words, paints: Floats, needed: float) -> Floats:
    """`paints` is [..., places, spots, 4]."""
    clear, black, white = words.shown
    under = clear + paints[..., 3:] * (black + paints[..., :3] * (white - black) - clear)
    ground, losses = luminance_of(under) + 0.05, []
    for ink in words.inks:
        ratio = (luminance_of(under + ink.alpha * (ink[:3] - under)) + 0.05) / ground
        lack = (needed - np.maximum(ratio, 1 / ratio)) / (needed - 1)
        losses.append(np.where(lack > 0, _POOR + (1 - _POOR) * lack, 0).mean(-1).min(-1))
    return np.asarray(np.maximum(np.min(losses, axis=0) - _SPECKS, 0))


def _texts_on(page: Page, index: int) -> Iterator[Element]:
    """Those that lie on it, and those that will have to."""
    surface = page.elements[index]
    holders = {r.b: r.a for r in map(Relation.forward, page.stated) if r.kind == "contains" and r.a != CANVAS}
    is_backdrop = surface.is_placed and surface.rect.area > _BACKDROP * page.canvas.area
    texts = [element for element in page.elements[index + 1 :] if element.is_text]
    meets = intersection(np.array([_bounds(text) for text in texts]).reshape(-1, 4), np.array(_bounds(surface))) > 0
    for text, is_on in zip(texts, meets.tolist(), strict=True):
        holder = holders.get(text.id) or text.parent
        is_open = not (text.is_placed and surface.is_placed)
        if is_on or (is_open and (holder == surface.id if holder else is_backdrop)):
            yield text


def _bounds(element: Element) -> tuple[float, ...]:
    return element.rect.rotated(element.rotation or 0).edges if element.is_placed else (np.nan,) * 4


def _probe(page: Page, index: int, texts: list[Element], paint: str) -> Page:
    """The paint that reaches those texts, with the surface in one colour. A fill that is still open will be opaque."""
    surface = page.elements[index]
    box = tuple(surface.rect if surface.is_placed else page.canvas)
    if surface.image is None or is_picture(surface):
        surface = surface.replace(type="shape", image=UNSET, alt=UNSET)
    shown = {e.id: e if e.is_placed and surface.is_placed else e.replace(box=box, text=None) for e in texts}
    shown[surface.id] = surface.replace(box=box, color=paint, opacity=1)
    reach = np.array([_bounds(element) for element in shown.values()])
    meets = (intersection(np.array([_bounds(e) for e in page.elements])[:, None], reach[:-1]) > 0).any(1)
    for element, is_near in zip(page.elements, meets.tolist(), strict=True):
        if is_near and not element.is_text and surface.is_placed:
            shown.setdefault(element.id, element.replace(color="#808080") if element.color is None else element)
    elements = tuple(shown[name] for name in page.ids if name in shown)
    return page.replace(domain=page.effective_domain, elements=elements)


def _places(text: Layer, surface: Layer, is_placed: bool) -> Iterator[list[Point]]:
    if is_placed:
        marks = marks_of(text)
        spots = (spot for mark in marks[:: -(-len(marks) // _MOST_LINES)] for spot in _grid(mark))
        yield [*text.points, *(text.turn(*spot) for spot in spots)]
        return
    x, y, width, height = surface.box
    for band in range(_BANDS):
        part = Rect(x, y + band * height / _BANDS, width, height / _BANDS)
        yield [surface.turn(*spot) for spot in _grid(part)]


def _grid(box: Rect) -> Iterator[Point]:
    for row, column in np.ndindex(_ACROSS, _ALONG):
        yield box.x + box.width * (column + (row + 0.5) / _ACROSS) / _ALONG, box.y + box.height * (row + 0.5) / _ACROSS
