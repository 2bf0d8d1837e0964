"""A page as a stack of paint: what each element covers, and which colours lie under it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from layloom.document import Assets, Color, Element, Page, Rect, parse_color
from layloom.render import palette
from layloom.render.pictures import Swatch, swatch
from layloom.typography import FontBook, Line, font_of, leeway, longest_word, measure, set_lines, text_size

Point = tuple[float, float]
NO_ASSETS = Assets()
_MAX_DEPTH = 24  # Translucent layers to look through. This bounds the work on a pile of thousands.
_COLUMNS, _MAX_ROWS = 8, 4
_HEIGHTS = tuple((3 * column % _COLUMNS + 0.5) / _COLUMNS for column in range(_COLUMNS))  # Each level is met once.
_VERSION_SLACK = 1.02  # Releases of one font differ by this much, and editors fit boxes to the pixel.
_FRAME_LEEWAY = {True: 0.03, False: 0.1}  # On a slide, by whether the widths of its font are known.
_CLEAR = Color(0, 0, 0, 0)  # The fill of what has only an outline.
_WIDE_LEEWAY = 0.4  # A condensed face may be this much narrower than an ordinary one.


class Sample(NamedTuple):
    """The colour at one point, and how far to trust it."""

    color: Color
    guessed: bool  # Mostly a default that stands in for a picture or shape of unknown colour.
    rough: bool  # Mostly the base colour of a picture whose pixels are not at hand.


@dataclass
class Layer:
    """A placed element, with its defaults settled."""

    index: int  # In paint order, among the layers.
    element: Element
    kind: str
    box: Rect
    rotation: float
    opacity: float
    fill: Color | None
    stated: bool  # Whether `fill` comes from the design.
    picture: bool
    label: Element | None = None  # Its words as a text element, with the box and size that they are set at.
    lines: list[Line] = field(default_factory=list)

    def turn(self, x: float, y: float, sign: int = 1) -> Point:
        """A point of the unrotated box on the canvas; with `sign=-1`, the reverse."""
        if not self.rotation:
            return x, y
        angle, middle_x, middle_y = math.radians(sign * self.rotation), self.box.center_x, self.box.center_y
        cos, sin, dx, dy = math.cos(angle), math.sin(angle), x - middle_x, y - middle_y
        return middle_x + dx * cos - dy * sin, middle_y + dx * sin + dy * cos

    def bounds(self, part: Rect) -> Rect:
        """The upright bounds on the canvas of a part of the unrotated box."""
        if not self.rotation:
            return part
        (x, y), (_, _, width, height) = self.turn(part.center_x, part.center_y), part.rotated(self.rotation)
        return Rect(x - width / 2, y - height / 2, width, height)

    def holds(self, x: float, y: float) -> bool:
        if self.rotation:
            x, y = self.turn(x, y, -1)
        left, top, width, height = self.box
        if self.element.drawn.form == "ellipse" and width and height:
            return math.hypot((x - left) / width - 0.5, (y - top) / height - 0.5) <= 0.5
        return left <= x <= left + width and top <= y <= top + height

    @cached_property
    def points(self) -> list[Point]:
        """Canvas points spread over its letters, or over its box if it has none."""
        step = math.ceil(len(self.lines) / _MAX_ROWS) or 1
        rows = [line.letters for line in self.lines[::step]] or [self.box]
        return [
            self.turn(x + width * (column + 0.5) / _COLUMNS, y + height * _HEIGHTS[column])
            for x, y, width, height in rows
            for column in range(_COLUMNS)
        ]


class Scene:
    def __init__(self, page: Page, fonts: FontBook, assets: Assets, *, only_text: str | None = None) -> None:
        """`only_text` is the id of the one element whose words are wanted, which saves setting the rest."""
        self._only_text = only_text
        self.domain = page.effective_domain
        self.page, self.fonts, self.assets = page.replace(domain=self.domain), fonts, assets
        self.canvas = palette.canvas_color(self.domain)
        self.unit = min(page.width, page.height) / 400  # About one Android dp: the scale of drawn details.
        self._kinds = {element.id: element.kind for element in page.elements}
        self._buttons = sum(kind == "text_button" for kind in self._kinds.values())
        self._swatches: dict[str, Swatch | None] = {}
        self._near: dict[int, list[Layer]] = {}
        self._under: dict[int, list[Sample]] = {}
        placed = (element for element in page.elements if element.is_placed)
        self.layers = [self._layer(index, element) for index, element in enumerate(placed)]
        # [layers, 4]: left, top, right and bottom of each box once it is rotated.
        self.edges = np.array([layer.box.rotated(layer.rotation).edges for layer in self.layers], float).reshape(-1, 4)
        self._painted = np.flatnonzero([layer.fill is not None and layer.opacity > 0 for layer in self.layers])
        self._painted_edges = self.edges[self._painted].T

    def swatch(self, layer: Layer) -> Swatch | None:
        name = layer.element.image
        if not name or not layer.picture:
            return None
        if name not in self._swatches:
            self._swatches[name] = swatch(self.assets, name)
        return self._swatches[name]

    def painted_near(self, layer: Layer) -> list[Layer]:
        """The layers whose paint may reach its points, bottom first."""
        if layer.index not in self._near:
            xs, ys = zip(*layer.points, strict=True)
            left, top, right, bottom = self._painted_edges
            near = (left <= max(xs)) & (right >= min(xs)) & (top <= max(ys)) & (bottom >= min(ys))
            self._near[layer.index] = [self.layers[index] for index in self._painted[near].tolist()]
        return self._near[layer.index]

    def under(self, layer: Layer) -> list[Sample]:
        """What shows behind the layer's letters at each of its points, its own fill included."""
        if layer.index not in self._under:
            stack = [other for other in self.painted_near(layer) if other.index <= layer.index]
            self._under[layer.index] = self._sample(stack[: -_MAX_DEPTH - 1 : -1], layer.points)
        return self._under[layer.index]

    def paint_at(self, layer: Layer, x: float, y: float) -> Color | None:
        """The layer's own colour at a canvas point, before its opacity."""
        if not layer.holds(x, y):
            return None
        if layer.picture and (pixels := self.swatch(layer)):
            return pixels.at(layer.box, *layer.turn(x, y, -1))
        return layer.fill

    def letter_color(self, layer: Layer) -> Color:
        """The colour of its words or its figure: the stated one, or else one that can be read there."""
        if layer.element.color and (layer.element.is_text or layer.kind in palette.CONTROL_KINDS):
            return parse_color(layer.element.color)
        return palette.legible_on([sample.color for sample in self.under(layer)])

    def _sample(self, stack: list[Layer], points: list[Point]) -> list[Sample]:
        """`stack` is top first. Most text lies on flat colours, so points that meet the same paints share a result."""
        known: dict[tuple[Color | None, ...], Sample] = {}
        samples = []
        for x, y in points:
            paints = []
            for layer in stack:
                paints.append(paint := self.paint_at(layer, x, y))
                if paint and paint.alpha * layer.opacity == 1:
                    break
            if (key := tuple(paints)) not in known:
                known[key] = self._composite(stack[: len(paints)][::-1], paints[::-1])
            samples.append(known[key])
        return samples

    def _composite(self, stack: list[Layer], paints: list[Color | None]) -> Sample:
        color, guessed, rough = self.canvas, False, False
        for layer, paint in zip(stack, paints, strict=True):
            if paint is None or paint == _CLEAR:
                continue
            color = paint.over(color, layer.opacity)
            real = self.swatch(layer) is not None
            unknown = not layer.stated and not real and (layer.picture or paint.alpha < 1)
            unknown |= layer.element.drawn.form == "free" and not layer.lines  # It may not reach this point.
            if unknown and layer.opacity >= 0.3:
                guessed = True
            elif paint.alpha * layer.opacity >= 0.7:
                guessed, rough = False, (layer.picture and not real) or layer.element.drawn.blend
        return Sample(color, guessed, rough)

    def _layer(self, index: int, element: Element) -> Layer:
        stated = palette.stated_fill(element)
        fill = stated or palette.default_fill(
            element, self.domain, self._kinds.get(element.parent or ""), self._buttons
        )
        if element.drawn.hollow or (element.drawn.stroke and not stated and not element.image):
            stated = fill = _CLEAR
        opacity = palette.opacity_of(element)
        rotation, picture = (element.rotation or 0) % 360, palette.is_picture(element)
        layer = Layer(
            index, element, self._kinds[element.id], element.rect, rotation, opacity, fill, bool(stated), picture
        )
        if element.text and self._only_text in (None, element.id):
            layer.label, layer.lines = _forgiven(self._label(layer), self.fonts)
        return layer

    def _label(self, layer: Layer) -> Element:
        label = layer.element
        x, y, width, height = layer.box
        if layer.kind in palette.CONTROL_KINDS:  # The words go beside the figure, set like a field's.
            side = min(height, 26 * self.unit, width / 3)
            label = label.replace(
                type="input", box=(x + side * (layer.kind != "on_off_switch"), y, width - side, height)
            )
        if label.font_size:
            return label
        label = label.replace(font_size=text_size(label, self.fonts, self.page))
        if self.domain == "ui" and layer.kind == "text" and abs(x) < self.unit:
            # An app's unstyled text box that reaches the screen's edge includes its own padding.
            padding = min(16 * self.unit, max(width - measure(label, self.fonts).width, 0) / 2)
            label = label.replace(box=(x + padding, y, width - 2 * padding, height))
        return label


def spill(label: Element, lines: Sequence[Line]) -> tuple[float, float]:
    """How far the letters reach past the box, across and down. Descenders and a hair's breadth do not count."""
    if not lines:
        return 0, 0
    box, hair = label.rect, 0.25 * lines[0].size
    across, down = max(line.width for line in lines) - box.width, lines[-1].baseline - box.bottom
    if frame := label.text_frame:
        down = max(max(line.baseline - box.bottom, box.y - line.letters.y) for line in lines)
        if "fill" not in label.extra and not label.drawn.stroke:  # With no edge to cross, a lone line is where it is.
            across, down = across * frame.wrap, down * (len(lines) > 1)
    return across if across > hair else 0, down if down > hair else 0


def _forgiven(label: Element, fonts: FontBook) -> tuple[Element, list[Line]]:
    """The label and its lines, allowing for the difference between the fonts here and those it was made with."""
    lines = set_lines(label, fonts)
    if not any(spill(label, lines)):
        return label, lines
    if label.text_frame:
        most = _FRAME_LEEWAY[fonts.knows_widths(label.font or None)]
        smaller = (label.replace(font_size=lines[0].size * (1 - most * step / 2)) for step in (1, 2))
        attempts = [(attempt, set_lines(attempt, fonts)) for attempt in smaller]
    elif font_of(label, fonts).substituted:
        size, pitch = lines[0].size, lines[0].slot.height
        # The box was made for the real font. If it has a line for each word yet cannot hold one, that font is narrower.
        has_lines = pitch * len((label.text or "").split()) < 1.2 * label.rect.height
        is_too_wide = has_lines and longest_word(label, fonts) > label.rect.width
        most, steps = (_WIDE_LEEWAY, 10) if is_too_wide else (leeway(label.font or ""), 3)
        sizes = (size * (1 - most * step / steps) for step in range(1, steps + 1))
        smaller = (label.replace(font_size=less, line_height=pitch / less) for less in sizes)
        attempts = [(attempt, set_lines(attempt, fonts)) for attempt in smaller]
    else:
        attempts = [(label, set_lines(label, fonts, width=label.rect.width * _VERSION_SLACK))]
    return next((attempt for attempt in attempts if not any(spill(*attempt))), (label, lines))
