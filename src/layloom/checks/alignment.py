"""Near misses: an element that almost shares a line with another, and truly shares none."""

from collections.abc import Iterator

import numpy as np

from layloom.checks.finding import Finding, found, length
from layloom.checks.roles import is_backdrop, is_visible
from layloom.render.scene import Layer, Scene

# In scene units, which are 0.25% of the canvas's shorter side.
_SHARED = 1.0  # Lines this close are one.
_NEAR = (2.6, 8.5)  # Less is not seen; more is an indent.
_BLOCK = 128
_NAMES = (("left edge", "centre", "right edge"), ("top edge", "middle", "bottom edge"))
_ANCHORS = {"left": 0, "justify": 0, "center": 1, "right": 2}


def misaligned(scene: Scene) -> Iterator[Finding]:
    layers = [
        layer for layer in scene.layers if not layer.rotation and is_visible(layer) and not is_backdrop(scene, layer)
    ]
    if len(layers) < 2:
        return
    edges = scene.edges[[layer.index for layer in layers]] / scene.unit
    low, high = edges[:, :2].T, edges[:, 2:].T  # [axes, layers]
    lines = np.stack([low, (low + high) / 2, high], axis=1)  # [axes, 3, layers]
    lines[~np.array([_visible_lines(layer) for layer in layers]).transpose(1, 2, 0)] = np.nan
    kinds: dict[str, int] = {}
    kind = np.array([kinds.setdefault("text" if layer.element.is_text else layer.kind, len(kinds)) for layer in layers])
    middle = np.array([scene.page.width, scene.page.height])[:, None] / 2 / scene.unit
    centred = np.abs(lines[:, 1] - middle) <= _SHARED
    size = high - low
    told: set[tuple[int, int, int]] = set()
    for start in range(0, len(layers), _BLOCK):
        rows = slice(start, start + _BLOCK)
        gaps = np.abs(lines[:, :, rows, None] - lines[:, :, None])  # [axes, 3, rows, layers]
        # Only things that lie along the line, clear of each other, are seen to share it.
        shared = np.minimum(high[:, rows, None], high[:, None]) - np.maximum(low[:, rows, None], low[:, None])
        smaller = np.minimum(size[:, rows, None], size[:, None])
        along = (shared < 0.5 * smaller)[::-1, None]
        itself = np.eye(gaps.shape[2], len(layers), start, dtype=bool)
        settled = ((gaps <= _SHARED) & ~itself).any(axis=(1, 3)) | centred[:, rows]
        near = (gaps >= _NEAR[0]) & (gaps <= _NEAR[1]) & (gaps < 0.5 * smaller[:, None]) & along
        # Side by side, only things of one kind and height are expected to be level.
        near[1] &= (kind[rows, None] == kind) & (np.abs(size[1, rows, None] - size[1]) <= 2 * _SHARED)
        for axis, row in np.argwhere(near.any(axis=(1, 3)) & ~settled).tolist():
            candidates = np.where(near[axis, :, row], gaps[axis, :, row], np.inf)
            line, other = divmod(int(candidates.argmin()), len(layers))
            if (axis, other, start + row) not in told:
                told.add((axis, start + row, other))
                ids = layers[start + row].element.id, layers[other].element.id
                distance = length(candidates[line, other] * scene.unit)
                yield found(
                    "misaligned", ids, f"the {_NAMES[axis][line]} of {ids[0]} is {distance} off that of {ids[1]}", 0.15
                )


def _visible_lines(layer: Layer) -> list[list[bool]]:
    """[axes, 3]: the lines of its box that the eye can find. Plain text shows only its top and its aligned side."""
    if not layer.lines or layer.fill is not None or not layer.element.is_text:
        return [[True] * 3] * 2
    usual = 1 if layer.kind == "text_button" else 2 * layer.lines[0].right_to_left
    anchor = _ANCHORS.get(layer.element.align or "", usual)
    return [[line == anchor for line in range(3)], [True, False, False]]
