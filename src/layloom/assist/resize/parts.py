"""What each element is to the eye: where it is seen, and how it may change shape."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from layloom.checks.roles import extent, is_display, is_visible, marks_of
from layloom.document import Assets, Element, Page, Rect
from layloom.document.geometry import Floats, area, intersection
from layloom.document.kinds import BACKGROUND_KINDS, CONTAINER_KINDS, PICTURE_KINDS
from layloom.render.scene import Layer, Scene
from layloom.render.widgets import corner_radius
from layloom.typography import FontBook, TextBlock, font_of, longest_word, measure
from layloom.typography.wrapping import LABEL_KINDS

X, Y = 0, 1
# Text wraps. A label is text on a fill of its own. A photo is cropped, a panel stretched, and art only scaled.
Role = Literal["text", "label", "photo", "panel", "art"]
_EDGE = 0.008  # Of the canvas's shorter side: this near an edge is on it.
_THIN, _SMALL, _SQUARE, _BROAD = 0.025, 0.12, 1.25, 0.8
FAINT = 0.3  # The opacity of a watermark.
_TOUCHING, _MOST_MARKS = 0.03, 200
_UNSURE = 1.12  # A word may be this much wider in its own font than in a substitute, and must not break.
_STEPS = 8  # Widths to the em at which text is measured.
_PANEL_KINDS = frozenset({"shape", "background", "slider", *CONTAINER_KINDS, *LABEL_KINDS})
_ANCHORS = {"center": 0.5, "middle": 0.5, "right": 1.0, "bottom": 1.0}


class Spot(NamedTuple):
    """An element's new box, and the scale of its type and other details."""

    box: Rect
    scale: float


class Words:
    """An element's text, measured at its old size. At scale `s`, a box `w` wide breaks as one `w / s` wide did."""

    def __init__(self, layer: Layer, label: Element, fonts: FontBook) -> None:
        self.size: float = layer.element.font_size or layer.lines[0].size
        self.element, self._fonts = layer.element.replace(font_size=self.size), fonts
        block = measure(label, fonts)
        if sum(map(bool, block.lines)) > len(layer.lines):  # It is drawn a hair wider than its box.
            block = measure(label, fonts, width=max(line.width for line in layer.lines))
        self.lines, self.width, self.height = len(block.spans), min(block.width, 1.3 * layer.box.width), block.height
        unwrapped = measure(self.element, fonts, width=1000 * self.size + layer.box.width)
        self.paragraphs = len(unwrapped.spans)
        self.unwrapped = max(unwrapped.width, self.width) if self.lines > self.paragraphs else self.width
        self.longest_word = min(longest_word(self.element, fonts), self.width)
        self.longest_word *= _UNSURE if font_of(self.element, fonts).substituted else 1
        self._blocks: dict[int, TextBlock] = {}

    def wrapped(self, width: float) -> TextBlock:
        if (step := int(_STEPS * width / self.size)) not in self._blocks:
            self._blocks[step] = measure(self.element, self._fonts, width=step * self.size / _STEPS)
        return self._blocks[step]

    def height_at(self, width: float) -> float:
        if width < 0.999 * self.width:
            return self.wrapped(width).height
        return self.height if self.lines == self.paragraphs else min(self.wrapped(width).height, self.height)


@dataclass(eq=False)
class Part:
    layer: Layer
    scene: Scene
    role: Role
    seen: Rect  # Upright, and of a text's lines where its box is a loose frame.
    core: Rect  # The same, less a text's insets and leading.
    bleeds: tuple[bool, ...]  # Whether it reaches the left, top, right and bottom of the canvas.
    words: Words | None
    is_read: bool  # It has words or keeps a place for them. Faint or cropped lettering is art, and is not read.
    is_idle: bool  # Invisible, or wholly off the canvas.

    @property
    def element(self) -> Element:
        return self.layer.element

    @cached_property
    def marks(self) -> Floats:
        """[marks, 4]: the edges of boxes that cover its paint more closely than one does."""
        if self.role == "text":
            return np.array([mark.edges for mark in marks_of(self.layer)[:_MOST_MARKS]])
        pixels = self.scene.swatch(self.layer) if self.element.drawn.form == "free" and not self.rotation else None
        if pixels is None:
            return np.array([self.core.edges])
        solid = np.frombuffer(pixels.rgba, np.uint8)[3::4].reshape(pixels.height, pixels.width) > 40
        rows, columns = np.nonzero(np.diff(solid, prepend=False, append=False))  # Each run's start, then its end.
        runs = np.column_stack([columns[::2], rows[::2], columns[1::2], rows[::2] + 1])
        return runs / (solid.shape[::-1] * 2) * (self.box[2:] * 2) + (self.box[:2] * 2)

    def touches(self, other: Part) -> bool:
        """Whether their paint meets, and not just their bounds."""
        if not clipped(self.core, other.core).area:
            return False
        shared = intersection(self.marks[:, None], other.marks).sum()
        return bool(shared > _TOUCHING * min(area(self.marks).sum(), area(other.marks).sum()))

    def is_shaped_round(self, figure: Rect) -> bool:
        """Whether it is a paragraph whose lines were broken by hand to make way for a figure."""
        shared = clipped(self.core, figure).area
        return self.words is not None and self.words.lines > 4 and shared < 0.4 * min(self.core.area, figure.area)

    @property
    def box(self) -> Rect:
        return self.element.rect

    @property
    def rotation(self) -> float:
        return self.element.rotation or 0

    @property
    def stretches(self) -> bool:
        return self.role in ("photo", "panel")

    def spans(self, axis: int) -> bool:
        return self.bleeds[axis] and self.bleeds[axis + 2]

    def anchor(self, axis: int) -> float:
        """Where its words sit in their box, from 0 to 1."""
        return text_anchor(self.element, axis)

    def scaled(self, scale: float, before: Rect, x: float, y: float) -> Spot:
        """As a piece of something whose bounds were `before`, and now start at `x` and `y`."""
        box = self.box
        corner = x + (box.x - before.x) * scale, y + (box.y - before.y) * scale
        return Spot(Rect(*corner, box.width * scale, box.height * scale), scale)

    def filling(self, bounds: Rect, scale: float) -> Spot:
        """Stretched to be seen at `bounds`. Only what is upright or on its side stretches."""
        return Spot(bounds.rotated(90) if self.rotation % 180 else bounds, scale)


Placement = dict[Part, Spot]


def read_parts(page: Page, fonts: FontBook, assets: Assets, *, aspects_stated: bool) -> list[Part]:
    """With `aspects_stated`, a shape that lacks `keep_aspect` is known to stretch. Otherwise its look decides."""
    for element in page.elements:
        _ = element.rect  # Names an open box.
    scene = Scene(page, fonts, assets)
    return [_part(layer, scene, aspects_stated) for layer in scene.layers]


def text_anchor(element: Element, axis: int) -> float:
    if axis == X:
        return _ANCHORS.get(element.align or ("center" if element.kind == "text_button" else ""), 0.0)
    return _ANCHORS.get(element.text_frame.anchor if element.text_frame else "", 0.5 * (element.kind in LABEL_KINDS))


def bounds_of(boxes: Iterable[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*(box.edges for box in boxes), strict=True)
    return from_edges(min(lefts), min(tops), max(rights), max(bottoms))


def from_edges(left: float, top: float, right: float, bottom: float) -> Rect:
    return Rect(left, top, max(right - left, 0), max(bottom - top, 0))


def clipped(box: Rect, to: Rect) -> Rect:
    return from_edges(max(box.x, to.x), max(box.y, to.y), min(box.right, to.right), min(box.bottom, to.bottom))


def grown(box: Rect, by: float) -> Rect:
    return Rect(box.x - by, box.y - by, box.width + 2 * by, box.height + 2 * by)


def end(box: Rect, axis: int) -> float:
    return box[axis] + box[axis + 2]


def along(axis: int, start: float, length: float, cross: Rect) -> Rect:
    """The band of `cross` that has this extent on the axis."""
    return Rect(cross.x, start, cross.width, length) if axis else Rect(start, cross.y, length, cross.height)


def _part(layer: Layer, scene: Scene, aspects_stated: bool) -> Part:
    element, canvas = layer.element, scene.page.canvas
    words = Words(layer, layer.label, scene.fonts) if layer.label and layer.lines else None
    is_bare = words is not None and element.is_text and layer.fill is None and not element.drawn.stroke
    seen = core = layer.box.rotated(layer.rotation)
    if words and is_bare:
        seen, core = layer.bounds(_hugging(layer, words)), extent(layer)
    is_cropped = is_bare and is_display(scene, layer) and clipped(core, canvas).area < 0.9 * core.area
    if is_texture := is_bare and (is_cropped or layer.opacity <= FAINT):
        words, seen = None, core
    is_rigid = is_texture or bool(element.keep_aspect)
    reach = _EDGE * min(canvas[2:]) * (0.25 if is_rigid else 1)
    beyond = (-seen.x, -seen.y, seen.right - canvas.width, seen.bottom - canvas.height)
    bleeds = tuple(not (words and is_bare) and distance >= -reach for distance in beyond)
    is_off = seen.x >= canvas.width or seen.y >= canvas.height or seen.right <= 0 or seen.bottom <= 0
    is_idle = is_off or not (is_visible(layer) or (layer.opacity > 0 and not element.is_text and max(seen[2:]) > 0))
    role = "art" if is_rigid else _role(layer, scene, words, bleeds, aspects_stated)
    role = "text" if role == "label" and is_bare else role
    if role in ("photo", "panel") and not is_off:
        seen = core = clipped(seen, canvas)
    is_read = not is_texture and (words is not None or element.is_text)
    return Part(layer, scene, role, seen, core, bleeds, words, is_read, is_idle)


def _hugging(layer: Layer, words: Words) -> Rect:
    """The least box that sets the words as and where they are."""
    box, frame = layer.box, layer.element.text_frame
    is_mixed = frame and len({line.align or layer.element.align for line in frame.lines}) > 1
    width = box.width if is_mixed else words.width
    across, down = (text_anchor(layer.element, axis) for axis in (X, Y))
    return Rect(box.x + (box.width - width) * across, box.y + (box.height - words.height) * down, width, words.height)


def _role(layer: Layer, scene: Scene, words: Words | None, bleeds: tuple[bool, ...], aspects_stated: bool) -> Role:
    element, box, canvas = layer.element, layer.box, scene.page.canvas
    if layer.rotation % (360 if words or layer.picture else 90):
        return "art"
    if layer.kind in BACKGROUND_KINDS:
        return "photo" if layer.picture else "panel"
    if words:
        return "label" if element.is_text or layer.kind in ("shape", "table") else "art"
    if layer.kind in PICTURE_KINDS - {"figure"}:
        # A picture on a slide or a screen is there to be read, and a crop would lose part of what it says.
        is_large = max(box.width / canvas.width, box.height / canvas.height) > 2 * _SMALL
        return "photo" if is_large and (scene.domain == "graphic" or sum(bleeds) >= 3) else "art"
    if element.is_text:
        return "panel"
    if layer.kind not in _PANEL_KINDS or layer.picture or element.drawn.form == "ellipse":
        return "art"
    short, long, side = min(box[2:]), max(box[2:]), min(canvas[2:])
    if long < 1.05 * short and corner_radius(scene, layer) > 0.4 * short:  # A disc.
        return "art"
    if aspects_stated or element.keep_aspect is False or layer.kind != "shape":
        return "panel"
    if short < _THIN * side and long > 4 * short:  # A rule.
        return "panel"
    if long < _SMALL * side:
        return "art"
    is_broad = max(box.width / canvas.width, box.height / canvas.height) > _BROAD
    return "panel" if is_broad or (long > _SQUARE * short and element.color) else "art"
