"""Collisions: text on text, text hidden or half on something, and siblings that run into each other."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from statistics import mode

import numpy as np

from layloom.checks.finding import Finding, found
from layloom.checks.roles import (
    extent,
    is_backdrop,
    is_decoration,
    is_display,
    is_furniture,
    is_headline,
    is_parked,
    is_reading,
    is_visible,
    marks_of,
)
from layloom.document import CANVAS, Relation
from layloom.document.geometry import Floats, area, intersection
from layloom.document.kinds import CONTAINER_KINDS
from layloom.render.scene import Layer, Point, Scene
from layloom.typography import font_of

_OVERLAYS = frozenset({"modal", "drawer"})  # Made to cover the screen behind them.
_PARTNERS = 8  # For each element. A pile of hundreds is told as well by a few pairs each as by all of them.
_BLOCK = 256  # Rows of the pair matrix at a time.
_MAX_LINES = 200
_MAX_LAYERS = 24
_TOUCHING = 0.1  # Of the smaller one's area.
_LOCKED_UP = 0.5
_HIDDEN = 0.2  # Of the text.
_ASTRIDE = (0.3, 0.7)
_LOST_LETTERS, _MAX_SPOTS = 8, 400
_SHAPED = 0.08  # Of the text.
_READABLE = 4.5  # A contrast ratio.
_PANEL = 8  # A shape with up to this many times the area of some text is its button or label.
_SAME_COLOR, _OTHER_COLOR = 0.2, 0.7  # Distances in RGB.
_FLOATING = 72  # Scene units: the largest button or badge that floats over an app's content.


def overlaps(scene: Scene) -> Iterator[Finding]:
    levels = _levels(scene)
    reading = [layer for layer in scene.layers if is_reading(layer)]
    if scene.domain == "slide":  # A pasted drawing often repeats itself in place, and only the top copy is seen.
        reading = list({_repeat(layer): layer for layer in reading}.values())
        reading.sort(key=lambda layer: layer.index)
    layers = {layer.element.id: layer for layer in scene.layers}
    told: set[frozenset[str]] = set()
    for findings in (_text_on_text(scene, reading, levels), _text_and_paint(scene, reading, levels), _siblings(scene)):
        for finding in findings:
            if (pair := frozenset(finding.elements)) not in told and not _is_staged(
                scene, *map(layers.__getitem__, finding.elements)
            ):
                told.add(pair)
                yield finding


def _repeat(layer: Layer) -> object:
    """The same for copies of a grouped text that lie exactly on each other."""
    element = layer.element
    return (element.text, element.color, *map(round, layer.box)) if element.parent else element.id


def _is_staged(scene: Scene, one: Layer, other: Layer) -> bool:
    """On a slide: a master's own design, things that take turns in one place, and things that are out of sight."""
    if any(layer.element.drawn.animated or is_parked(scene, layer) for layer in (one, other)):
        return True
    return is_furniture(scene, one) and is_furniture(scene, other)


def _levels(scene: Scene) -> list[int]:
    """For each layer, how many dialogs and drawers have opened by then. Different levels do not collide."""
    return list(accumulate(int(layer.kind in _OVERLAYS) for layer in scene.layers))


def _pairs(edges: Floats, groups: list[int]) -> Iterator[tuple[int, int, float]]:
    """Rows of one group whose boxes meet, the later one first, with the share of the smaller box that is covered."""
    areas, group = area(edges), np.array(groups)
    for start in range(0, len(edges), _BLOCK):
        rows = slice(start, start + _BLOCK)
        shares = intersection(edges[rows, None], edges) / np.maximum(np.minimum(areas[rows, None], areas), 1e-30)
        meets = np.tril((shares > 0) & (group[rows, None] == group), start - 1)
        meets &= meets[:, ::-1].cumsum(axis=1)[:, ::-1] <= _PARTNERS
        for row, column in np.argwhere(meets).tolist():
            yield start + row, column, float(shares[row, column])


def _text_on_text(scene: Scene, reading: list[Layer], levels: list[int]) -> Iterator[Finding]:
    if len(reading) < 2:
        return
    edges = np.array([extent(layer).edges for layer in reading])
    for later, earlier, _ in _pairs(edges, [levels[layer.index] for layer in reading]):
        top, bottom = reading[later], reading[earlier]
        if top.element.parent == bottom.element.id or _is_effect(scene, top, bottom):
            continue
        share = _letters_shared(_sure_lines(scene, top), _sure_lines(scene, bottom))
        if share > (_LOCKED_UP if _is_lockup(scene, top, bottom) else _TOUCHING):
            ids = top.element.id, bottom.element.id
            message = f"the text of {ids[0]} runs into that of {ids[1]} ({share:.0%})"
            yield found(
                "overlap", ids, message, 0.5 + share, doubtful=share > 0.85 and _is_overprint(scene, top, bottom)
            )


def _sure_lines(scene: Scene, layer: Layer) -> Layer:
    """Without the lines that a substitute font pushes below the box. Those are told once, as overflow."""
    if len(layer.lines) < 2 or not font_of(layer.element, scene.fonts).substituted:
        return layer
    inside = [line for line in layer.lines if line.letters.center_y <= layer.box.bottom]
    return replace(layer, lines=inside or layer.lines[:1])


def _is_lockup(scene: Scene, top: Layer, bottom: Layer) -> bool:
    """Headlines in two colours, which are often tucked into each other."""
    return is_headline(scene, top) and is_headline(scene, bottom) and top.element.color != bottom.element.color


def _is_overprint(scene: Scene, top: Layer, bottom: Layer) -> bool:
    """Small words on a headline, in a colour that stands out from it."""
    if not top.lines or not is_headline(scene, bottom) or bottom.lines[0].size < 2 * top.lines[0].size:
        return False
    return math.dist(scene.letter_color(top), scene.letter_color(bottom)) > _OTHER_COLOR


def _is_effect(scene: Scene, top: Layer, bottom: Layer) -> bool:
    """A shadow or an echo made of the same words, or a caption over giant type of another colour."""
    if top.element.color == bottom.element.color and top.opacity == bottom.opacity:
        return False
    if not top.lines or not bottom.lines:
        return False
    if top.element.text == bottom.element.text:
        offset = abs(top.box.x - bottom.box.x) + abs(top.box.y - bottom.box.y)
        return is_headline(scene, top) or offset < top.lines[0].size / 2
    return is_display(scene, bottom) and bottom.lines[0].size > 4 * top.lines[0].size


def _letters_shared(a: Layer, b: Layer) -> float:
    """The most that any line of one covers of a line of the other, as a share of the smaller line."""
    ours = np.array([mark.edges for mark in marks_of(a)[:_MAX_LINES]])
    theirs = marks_of(b)[:_MAX_LINES]
    if (a.rotation - b.rotation + 2) % 90 > 4:  # No common upright frame, so count points.
        return max(_share_inside(a, b), _share_inside(b, a))
    # In a's frame, b's lines are upright too.
    seen = []
    for mark in theirs:
        x, y = a.turn(*b.turn(mark.center_x, mark.center_y), -1)
        _, _, width, height = mark.rotated(b.rotation - a.rotation)
        seen.append((x - width / 2, y - height / 2, x + width / 2, y + height / 2))
    others = np.array(seen)
    smaller = np.maximum(np.minimum(area(ours)[:, None], area(others)), 1e-30)
    return float((intersection(ours[:, None], others) / smaller).max())


def _share_inside(a: Layer, b: Layer) -> float:
    marks = marks_of(b)[:_MAX_LINES]
    points = [b.turn(x, y, -1) for x, y in a.points]
    return sum(any(m.x <= x <= m.right and m.y <= y <= m.bottom for m in marks) for x, y in points) / len(points)


def _text_and_paint(scene: Scene, reading: list[Layer], levels: list[int]) -> Iterator[Finding]:
    for layer in reading:
        name, points = layer.element.id, layer.points
        near = [other for other in scene.painted_near(layer) if levels[other.index] == levels[layer.index]]
        above = [other for other in near if other.index > layer.index and other.element.parent != name]
        allowed = 0.5 if is_display(scene, layer) else _HIDDEN
        for other in above[-_MAX_LAYERS:]:
            if _hides(other) and (share := len(_covered(scene, other, points)) / len(points)) > allowed:
                message = f"{other.element.id} is painted over {share:.0%} of the text of {name}"
                # Wholly under something, it is in the wrong paint order or behind an outline, not in the wrong place.
                yield found("overlap", (name, other.element.id), message, 0.5 + share, doubtful=share == 1)
                break
        if layer.fill is None and not is_display(scene, layer):
            astride = list(_astride(scene, layer, [other for other in near if other.index < layer.index]))
            yield from astride or _runs_onto(scene, layer)


def _astride(scene: Scene, layer: Layer, below: list[Layer]) -> Iterator[Finding]:
    """Text across the edge of the uppermost thing under it."""
    points = layer.points
    for other in reversed(below[-_MAX_LAYERS:]):
        if not _is_solid(other) or (scene.domain == "slide" and other.kind == "figure"):  # A chart's box is clear.
            continue
        covered = _covered(scene, other, points)
        share = len(covered) / len(points)
        if share > _ASTRIDE[1]:
            return
        if share >= _ASTRIDE[0] and _shows_edge(scene, layer, other, covered):
            if (is_headline(scene, layer) or _reads_throughout(scene, layer)) and _is_anchored(scene, layer):
                return
            ids = layer.element.id, other.element.id
            message = f"the text of {ids[0]} is {share:.0%} on {ids[1]}, and the rest off it"
            is_its_panel = not other.picture and other.box.area < _PANEL * extent(layer).area
            fits = layer.box.width <= other.box.width and layer.box.height <= other.box.height
            mend = Relation(ids[0], "inside", ids[1]) if is_its_panel and fits and share >= 0.5 else None
            yield found(
                "overlap", ids, message, 0.4, mend=mend, doubtful=scene.domain == "graphic" and not is_its_panel
            )
            return


def _runs_onto(scene: Scene, layer: Layer) -> Iterator[Finding]:
    """A long text whose line ends or last lines meet artwork: that may be a small share of it, yet whole words."""
    lines = layer.lines[:_MAX_LINES]
    letters = sum(len(line.text) for line in lines)
    if letters * _ASTRIDE[0] < _LOST_LETTERS or is_headline(scene, layer) or scene.domain == "ui":
        return
    step = math.ceil(letters / _MAX_SPOTS)
    meets = intersection(scene.edges, np.array(extent(layer).edges))
    for index in np.flatnonzero(meets > 0)[: -_MAX_LAYERS - 1 : -1].tolist():
        other = scene.layers[index]
        is_under = index < layer.index and _is_solid(other)
        if is_under and len(_covered(scene, other, layer.points)) >= _ASTRIDE[0] * len(layer.points):
            return  # That was judged as lying on it, or astride it.
        if not _is_artwork(scene, other):
            continue
        spots = [
            layer.turn(line.letters.x + line.letters.width * (k + 0.5) / len(line.text), line.letters.center_y)
            for line in lines
            for k in range(0, len(line.text), step)
        ]
        # A picture's margin is often the colour of the page.
        ground = mode(sample.color for sample in scene.under(layer))
        paints = [paint for spot in spots if (paint := scene.paint_at(other, *spot))]
        lost = sum(math.dist(paint.over(ground, other.opacity), ground) > _SAME_COLOR for paint in paints)
        # An SVG's lines may have been broken by hand round a drawing, and are measured as if they were not.
        is_shaped = scene.domain == "graphic" and layer.element.text_frame and other.element.drawn.form == "free"
        if max(_LOST_LETTERS, _SHAPED * letters * bool(is_shaped)) <= lost * step < _ASTRIDE[1] * letters:
            ids = layer.element.id, other.element.id
            yield found("overlap", ids, f"about {lost * step} letters of {ids[0]} run onto {ids[1]}", 0.4)
            return


def _is_artwork(scene: Scene, layer: Layer) -> bool:
    """A picture whose edges are known. A chart's box is clear, and so may be that of a drawing with no pixels."""
    if not layer.picture or layer.opacity < 0.5 or is_backdrop(scene, layer) or is_furniture(scene, layer):
        return False
    return bool(scene.swatch(layer)) or (_is_solid(layer) and layer.kind != "figure")


def _reads_throughout(scene: Scene, layer: Layer) -> bool:
    """Whether a poster's words are known to stand out on both sides of an edge."""
    if scene.domain != "graphic":
        return False
    letters = scene.letter_color(layer)
    return all(not sample.guessed and letters.contrast(sample.color) >= _READABLE for sample in set(scene.under(layer)))


def _is_anchored(scene: Scene, layer: Layer) -> bool:
    """Whether it is centred on the canvas or in a column with other text, and so was put there on purpose."""
    box = layer.box
    others = (other.box for other in scene.layers if other.lines and other is not layer)
    misses = (min(abs(box.x - b.x), abs(box.center_x - b.center_x), abs(box.right - b.right)) for b in others)
    return min([abs(box.center_x - scene.page.width / 2), *misses]) <= scene.unit


def _shows_edge(scene: Scene, layer: Layer, other: Layer, covered: list[Point]) -> bool:
    """False for a collage's tilted pieces, an underline, an edge off the canvas, and fills of much one colour."""
    if other.rotation % 90 and is_decoration(scene, other):
        return False
    if layer.lines and not other.picture and min(other.box.width, other.box.height) < layer.lines[0].size:
        return False
    inside, outside = set(), set()
    for (x, y), sample in zip(layer.points, scene.under(layer), strict=True):
        if (x, y) in covered:
            inside.add(sample.color)
        elif 0 <= x <= scene.page.width and 0 <= y <= scene.page.height:
            outside.add(sample.color)
    return any(other.picture or math.dist(a, b) > _SAME_COLOR for a in inside for b in outside)


def _is_solid(layer: Layer) -> bool:
    return layer.fill is not None and layer.opacity * layer.fill.alpha >= 0.5 and layer.element.drawn.form != "free"


def _hides(layer: Layer) -> bool:
    """An app's containers are often clear, and only drawn filled, so they hide nothing unless they state a colour."""
    if layer.element.drawn.form == "free" or (layer.kind == "table" and layer.lines and not layer.stated):
        return False
    if layer.kind in CONTAINER_KINDS and not layer.stated:
        return False
    return layer.fill is not None and layer.opacity * layer.fill.alpha >= 0.85


def _covered(scene: Scene, layer: Layer, points: list[Point]) -> list[Point]:
    if not scene.swatch(layer):
        return [point for point in points if layer.holds(*point)]
    return [point for point in points if (paint := scene.paint_at(layer, *point)) and paint.alpha >= 0.5]


def _siblings(scene: Scene) -> Iterator[Finding]:
    layers = [layer for layer in scene.layers if _keeps_clear(scene, layer)]
    if len(layers) < 2:
        return
    families: dict[str, int] = {}
    groups = [families.setdefault(layer.element.parent or CANVAS, len(families)) for layer in layers]
    for later, earlier, share in _pairs(scene.edges[[layer.index for layer in layers]], groups):
        top, bottom = layers[later], layers[earlier]
        if share > _TOUCHING and _collide(scene, top, bottom, share):
            ids = top.element.id, bottom.element.id
            message = f"{ids[0]} and {ids[1]} overlap by {share:.0%} of the smaller"
            yield found("overlap", ids, message, 0.3 + 0.6 * share, doubtful=_may_be_layers(scene, top, bottom, share))


def _may_be_layers(scene: Scene, top: Layer, bottom: Layer, share: float) -> bool:
    """A picture or a bar may lie under or over anything, but one of a set does not cover part of another."""
    if top.kind != bottom.kind:
        return scene.domain == "ui" and any(layer.picture or layer.kind in CONTAINER_KINDS for layer in (top, bottom))
    if share > 0.95:
        return top.picture or top.kind == "icon"
    smaller, larger = sorted((top.box.area, bottom.box.area))
    return top.picture and smaller < 0.7 * larger


def _keeps_clear(scene: Scene, layer: Layer) -> bool:
    """Whether its whole box is its own. Plain text is judged by its letters instead."""
    if layer.kind in _OVERLAYS or layer.rotation % 90 or not is_visible(layer) or is_backdrop(scene, layer):
        return False
    if layer.lines and layer.fill is None and layer.element.is_text:
        return False
    if scene.domain == "slide" and (layer.element.is_text or layer.element.parent or is_furniture(scene, layer)):
        return False  # Labels and callouts are laid over what they explain, and a group is composed by eye.
    return layer.picture or not is_decoration(scene, layer)


def _collide(scene: Scene, top: Layer, bottom: Layer, share: float) -> bool:
    smaller, larger = sorted((top.box.area, bottom.box.area))
    if share > 0.95:  # One holds the other, unless they are two of a kind in one place.
        return top.kind == bottom.kind and smaller > 0.9 * larger
    if top.kind != bottom.kind and top.kind in ("icon", "image") and scene.domain == "ui":
        return not (max(top.box[2:]) <= _FLOATING * scene.unit and top.box.area < bottom.box.area / 4)
    if is_decoration(scene, top) and is_decoration(scene, bottom):  # An inset or a sticker is layered on purpose.
        return share > 0.25 and smaller > larger / (2 if scene.domain == "slide" else 3)
    return True
