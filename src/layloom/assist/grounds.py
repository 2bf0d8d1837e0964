"""Where words have no good place to go, the artwork moves instead: off them, or under them."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from layloom.checks import Finding, required_contrast
from layloom.checks.roles import extent, is_reading
from layloom.document import Element, Rect
from layloom.document.geometry import Floats, area, intersection
from layloom.render.scene import Layer, Scene

_AIR, _THINNEST = 0.035, 0.04  # Of the canvas's shorter side.
_LEFT = 0.2  # The share of a picture that must be left.
_PADDING = 0.5  # Ems, around words on a label.
_MOST = 3  # Surfaces that are tried, of each kind.

Change = list[Element]


def regroundings(scene: Scene, finding: Finding, is_free: Callable[[Element], bool]) -> Iterator[Change]:
    """Changes that may end a finding, the least first. `is_free` says whether an element may take any box."""
    named = [layer for layer in scene.layers if layer.element.id in finding.elements]
    free = [layer for layer in scene.layers if layer.fill and not layer.lines and is_free(layer.element)]
    free = [layer for layer in free if not layer.rotation and layer.kind != "background"]
    text = next((layer for layer in named if is_reading(layer)), None)
    if text is None:
        for one, other in (named, named[::-1]) if len(named) == 2 else ():
            yield from _trimmed(scene, [one] * (one in free), np.array(other.box.edges))
        return
    words = np.array(extent(text).edges)
    met = [layer for layer in free if intersection(scene.edges[layer.index], words) > 0]
    if finding.kind == "overlap":
        for layer in (layer for layer in met if layer in named):
            cut = list(_trimmed(scene, [layer], words))
            grown = [[_backing(scene, layer, text, grows=True)]] * (layer.index < text.index)
            yield from sorted(cut + grown, key=lambda change: abs(change[0].rect.area - layer.box.area))
        return
    needed, letters = required_contrast(scene.page, text.element, scene.fonts), scene.letter_color(text)
    below = [layer for layer in free if layer.index < text.index]
    good = [own for own in below if own.fill and (own.picture or letters.contrast(own.fill) >= needed)]
    poor = [layer for layer in met if layer in below and layer not in good][-_MOST:]
    yield from _trimmed(scene, poor, words)
    for layer in [layer for layer in good if layer.stated and not layer.picture][: -_MOST - 1 : -1]:
        yield [_backing(scene, layer, text, grows=_carries_words(scene, layer))]


def _trimmed(scene: Scene, layers: Sequence[Layer], words: Floats) -> Iterator[Change]:
    """All of them cut back from the same side of the words, the side that leaves most first."""
    side = min(scene.page.width, scene.page.height)
    clear = words + _AIR * side * np.array([-1, -1, 1, 1])
    before, choices = scene.edges[[layer.index for layer in layers]], []
    is_picture = np.array([layer.picture for layer in layers], bool)
    for edge in range(4) if layers else ():
        after = before.copy()
        after[:, edge] = clear[edge - 2]
        is_seen = (after[:, 2:] - after[:, :2]).min(1) >= np.minimum(
            _THINNEST * side, (before[:, 2:] - before[:, :2]).min(1)
        )
        if is_seen.all() and (area(after) >= _LEFT * area(before) * is_picture).all():
            choices.append(after)
    for after in sorted(choices, key=lambda edges: -area(edges).sum()):
        yield [_at(layer.element, edges) for layer, edges in zip(layers, after, strict=True)]


def _carries_words(scene: Scene, shape: Layer) -> bool:
    others = [np.array(extent(layer).edges) for layer in scene.layers[shape.index :] if is_reading(layer)]
    return any(intersection(scene.edges[shape.index], words) > 0.9 * area(words) for words in others)


def _backing(scene: Scene, shape: Layer, text: Layer, *, grows: bool) -> Element:
    """The shape as a label behind the words, or grown to take them in."""
    padding = _PADDING * (text.lines[0].size if text.lines else 0)
    edges, own = np.array(extent(text).edges) + padding * np.array([-1.5, -1, 1.5, 1]), scene.edges[shape.index]
    if grows:
        edges = np.hstack([np.minimum(edges, own)[:2], np.maximum(edges, own)[2:]])
    return _at(shape.element, edges.clip(0, scene.page.canvas[2:] * 2))


def _at(element: Element, edges: Floats) -> Element:
    left, top, right, bottom = edges.tolist()
    return element.replace(box=tuple(Rect(left, top, right - left, bottom - top)))
