"""Near misses: an element that almost shares a line with another, and truly shares none."""

from collections.abc import Iterator

import numpy as np

from layloom.checks.finding import Finding, found, length
from layloom.checks.roles import is_backdrop, is_decoration, is_ornament, is_visible
from layloom.document.geometry import Floats
from layloom.render.scene import Layer, Scene

# In scene units, which are 0.25% of the canvas's shorter side.
_SHARED = 1.0  # Lines this close are one.
_NEAR = (3.5, 8.5)  # Less is not seen; more is an indent.
_NEIGHBOURS = 100
_BLOCK = 128
_NAMES = (("left edge", "centre", "right edge"), ("top edge", "middle", "bottom edge"))
_ANCHORS = {"left": 0, "justify": 0, "center": 1, "right": 2}


class _Boxes:
    """The arranged layers as arrays, in scene units. The first axis of each is x, then y."""

    def __init__(self, scene: Scene, layers: list[Layer]) -> None:
        edges = scene.edges[[layer.index for layer in layers]] / scene.unit
        self.low, self.high = edges[:, :2].T, edges[:, 2:].T  # [2, layers]
        self.size = self.high - self.low
        self.lines = np.stack([self.low, (self.low + self.high) / 2, self.high], axis=1)  # [2, 3, layers]
        self.lines[~np.array([_visible_lines(layer) for layer in layers]).transpose(1, 2, 0)] = np.nan
        middle = np.array([[scene.page.width], [scene.page.height]]) / 2 / scene.unit
        self.centred = np.abs(self.lines[:, 1] - middle) <= _SHARED
        # [2, 3, layers]: whether another element is on the same line, which makes it a column or a row.
        blocks = (
            np.abs(self.lines[..., n : n + _BLOCK, None] - self.lines[:, :, None])
            for n in range(0, len(layers), _BLOCK)
        )
        self.settled = np.concatenate([(gaps <= _SHARED).sum(axis=3) > 1 for gaps in blocks], axis=2)
        # A shape with no colour may be any outline, so its middle and far side are not known.
        self.vague = np.array([layer.kind == "shape" and not layer.stated for layer in layers])
        self.text = np.array([layer.element.is_text for layer in layers])
        self.setting = np.array([(e.font_size or 0, e.line_height or 0) for e in (layer.element for layer in layers)])
        kinds: dict[str, int] = {}
        self.kind = np.array([kinds.setdefault(layer.kind, len(kinds)) for layer in layers])

    def near_misses(self, start: int) -> Floats:
        """[2, 3, rows, layers]: for a block of rows, the distance to each line that it just misses; else infinity."""
        rows = slice(start, start + _BLOCK)
        gaps = np.abs(self.lines[:, :, rows, None] - self.lines[:, :, None])
        on_line = (gaps <= _SHARED) & ~np.eye(gaps.shape[2], len(self.kind), start, dtype=bool)
        shared = np.minimum(self.high[:, rows, None], self.high[:, None])  # [2, rows, layers]
        shared -= np.maximum(self.low[:, rows, None], self.low[:, None])
        smaller = np.minimum(self.size[:, rows, None], self.size[:, None])
        kin = self.kind[rows, None] == self.kind
        twin = kin & (np.abs(self.size[:, rows, None] - self.size[:, None]) <= _SHARED)
        # Only things that follow one another along a line are seen to share it.
        along = (shared < 0.5 * smaller)[::-1, None]
        near = (gaps >= _NEAR[0]) & (gaps <= _NEAR[1]) & (gaps < 0.5 * smaller[:, None]) & along
        # Two unlike things far apart come near each other's lines by chance.
        close = (shared > -_NEIGHBOURS)[::-1]
        near &= (twin | close | (self.text[rows, None] & self.text))[:, None] | self.settled[:, :, None]
        near[:, 1:] &= (twin | ~(self.vague[rows, None] | self.vague))[:, None]
        # Side by side, only things of one kind, height and type size are expected to be level.
        near[1] &= twin[1] & (self.setting[rows, None] == self.setting).all(axis=2)
        # One that is on some line is at home, unless more of its own kind are on the line that it misses.
        at_home = self.settled[:, :, rows].any(axis=1) | self.centred[:, rows]  # [2, rows]
        pull = (near & kin).sum(axis=3) + (near & twin[:, None]).sum(axis=3)  # [2, 3, rows]
        hold = ((on_line & kin).sum(axis=3) + (on_line & twin[:, None]).sum(axis=3)).max(axis=1, keepdims=True)
        strays = ~at_home[:, None] | (pull >= np.maximum(hold + 1, 2))
        return np.where(near & strays[..., None], gaps, np.inf)


def misaligned(scene: Scene) -> Iterator[Finding]:
    layers = [layer for layer in scene.layers if _is_arranged(scene, layer)]
    if len(layers) < 2:
        return
    boxes = _Boxes(scene, layers)
    told: set[tuple[int, int, int]] = set()
    for start in range(0, len(layers), _BLOCK):
        misses = boxes.near_misses(start)
        for axis, row in np.argwhere(misses.min(axis=(1, 3)) < np.inf).tolist():
            line, other = divmod(int(misses[axis, :, row].argmin()), len(layers))
            if (axis, other, start + row) not in told:
                told.add((axis, start + row, other))
                ids = layers[start + row].element.id, layers[other].element.id
                distance = length(misses[axis, line, row, other] * scene.unit)
                message = f"the {_NAMES[axis][line]} of {ids[0]} is {distance} off that of {ids[1]}"
                yield found("misaligned", ids, message, 0.15)


def _is_arranged(scene: Scene, layer: Layer) -> bool:
    """Turned things, backdrops and decorations that bleed are placed by eye, not on lines."""
    if layer.rotation or not is_visible(layer) or is_backdrop(scene, layer) or is_ornament(layer):
        return False
    left, top, right, bottom = layer.box.edges
    bleeds = max(-left, -top, right - scene.page.width, bottom - scene.page.height) > scene.unit
    return not (bleeds and is_decoration(scene, layer))


def _visible_lines(layer: Layer) -> list[list[bool]]:
    """[axes, 3]: the lines of its box that the eye can find. Plain text shows only its top and its aligned side."""
    if not layer.lines or layer.fill is not None or not layer.element.is_text:
        return [[True] * 3] * 2
    usual = 1 if layer.kind == "text_button" else 2 * layer.lines[0].right_to_left
    anchor = _ANCHORS.get(layer.element.align or "", usual)
    return [[line == anchor for line in range(3)], [True, False, False]]
