"""Slips: an element that just misses the line of a column, row or set that it evidently belongs to.

Any page has many lines that come near each other by chance. So each near miss is weighed: points for what says that
the two belong on one line, less points for what says that the stray was put where it is on purpose.
"""

from collections.abc import Iterator

import numpy as np

from layloom.checks.finding import Finding, found, length
from layloom.checks.roles import is_backdrop, is_decoration, is_furniture, is_ornament, is_parked, is_visible
from layloom.constraints.meaning import Bools, Ints
from layloom.document import Relation
from layloom.document.geometry import Floats
from layloom.document.relations import RelationKind
from layloom.render.scene import Layer, Scene

# In scene units, which are 0.25% of the canvas's shorter side.
_EXACT = 0.4
_SLIP = (1.0, 12.4)  # Less is rounding; more is an indent.
_PLAIN_SLIP = (3.5, 8.5)  # Large enough to see, and too small to be meant.
_NEIGHBOURS = 50
_ICON = 40  # On a slide, anything smaller is a logo or a node of a diagram.
_DIAGRAM = 40  # A slide with more things is a diagram, in which many lines come near each other by chance.
_FOLLOWS = 20  # So close after something, it is placed by that and not by a line.

_POSSIBLE, _EVIDENT = 1, 3  # In points.
# An app's boxes include padding, and a printed page indents its paragraphs and lists.
_DOMAIN_POINTS = {"ui": -1, "document": -2}
_SIDE_BEARING = 0.04  # Ems. Large type is hung out by about this much, so that its letters line up.

_PANEL = 0.15  # Of the canvas's area.
_BLOCK = 128
_MOST_MISSES = 50_000  # In a block. Only a pile has more.
_NAMES = (("left edge", "centre", "right edge"), ("top edge", "middle", "bottom edge"))
_MENDS: tuple[tuple[RelationKind, ...], ...] = (
    ("align_left", "align_center_x", "align_right"),
    ("align_top", "align_center_y", "align_bottom"),
)
_ANCHORS = {"left": 0, "justify": 0, "center": 1, "right": 2}


class _Boxes:
    """The arranged layers as arrays, in scene units. The first axis of each is x, then y."""

    def __init__(self, scene: Scene, layers: list[Layer]) -> None:
        edges = scene.edges[[layer.index for layer in layers]] / scene.unit
        self.low, self.high = edges[:, :2].T, edges[:, 2:].T  # [2, layers]
        self.size = self.high - self.low
        self.lines = np.stack([self.low, (self.low + self.high) / 2, self.high], axis=1)  # [2, 3, layers]
        self.visible = np.array([_visible_lines(layer) for layer in layers]).transpose(1, 2, 0)
        self.text = np.array([layer.element.is_text for layer in layers])
        self.setting = np.array([(e.font_size or 0, e.line_height or 0) for e in (layer.element for layer in layers)])
        self.kind = _numbered([layer.kind for layer in layers])

        by_id = {layer.element.id: layer for layer in scene.layers}
        panels = _panels(scene, layers, edges)
        parents = [by_id.get(layer.element.parent or "", panel) for layer, panel in zip(layers, panels, strict=True)]
        self.parent_kind = _numbered([parent.kind if parent else "" for parent in parents])
        frames = np.array([(parent.box if parent else scene.page.canvas).edges for parent in parents]).T / scene.unit
        middles = (frames[:2] + frames[2:]) / 2, np.array([[scene.page.width], [scene.page.height]]) / 2 / scene.unit
        self.centred = np.any([np.abs(self.lines[:, 1] - middle) <= _SLIP[0] for middle in middles], axis=0)
        self.domain_points = _DOMAIN_POINTS.get(scene.domain, 0)
        self.is_slide = scene.domain == "slide"
        self.starts = np.array([min((line.x for line in layer.lines), default=0) for layer in layers]) / scene.unit
        self.em = self.setting[:, 0] / scene.unit

        company, lead, misses = zip(*map(self._compare, range(0, len(layers), _BLOCK)), strict=True)
        self.company = np.concatenate(company, axis=2)  # [2, 3, layers]: how many others are on each of its lines.
        self.lead = np.concatenate(lead, axis=1)  # [2, layers]: its distance from what comes before it.
        self.misses = np.concatenate(misses, axis=1)  # [4, misses]: axis, line, stray and other.

    def _compare(self, start: int) -> tuple[Ints, Floats, Ints]:
        rows = slice(start, start + _BLOCK)
        gaps = np.abs(self.lines[:, :, rows, None] - self.lines[:, :, None])
        shared = np.minimum(self.high[:, rows, None], self.high[:, None])  # [2, rows, layers]
        shared -= np.maximum(self.low[:, rows, None], self.low[:, None])
        smaller = np.minimum(self.size[:, rows, None], self.size[:, None])
        apart = shared < 0.5 * smaller
        along = apart[::-1, None]  # Only things that follow one another along a line are seen to share it.
        near = (gaps > _SLIP[0]) & (gaps <= np.minimum(_SLIP[1], 0.75 * smaller)[:, None]) & along
        misses = np.array(np.nonzero(near))[:, :_MOST_MISSES]
        misses[2] += start
        lead = np.where(apart & ~apart[::-1], np.abs(self.low[:, rows, None] - self.high[:, None]), np.inf)
        return ((gaps <= _EXACT) & along & self.visible[:, :, None]).sum(axis=3), lead.min(axis=2), misses

    def weigh(self) -> tuple[Floats, Ints, Bools]:
        """[misses]: the distance of each, its points (0 if it has too few to report), and whether it is evident."""
        axis, line, stray, other = self.misses
        gaps = np.abs(self.lines[axis, :, stray] - self.lines[axis, :, other])  # [misses, 3]
        gap = gaps[np.arange(len(line)), line]
        ours, theirs = self.company[axis, line, stray], self.company[axis, line, other]
        same_size = np.abs(self.size[axis, stray] - self.size[axis, other]) <= _SLIP[0]
        kin = self.kind[stray] == self.kind[other]
        words = self.text[stray] & self.text[other]
        column = (theirs > 0) | ((line == 1) & self.centred[axis, other])
        seen = self.visible[axis, line, stray] & self.visible[axis, line, other]
        points = (
            4 * same_size
            + 2 * (self.parent_kind[stray] == self.parent_kind[other])
            + 1 * words
            + 1 * column
            - 4 * ~seen
            - 4 * (self.centred[axis, stray] & ~same_size)
            - 3 * (ours > 0)
            - 3 * (self.lead[axis, stray] <= _EXACT)
            - 2 * (gaps.min(axis=1) <= _EXACT)  # The two share another line.
            - 1 * (self.lead[axis, stray] <= _FOLLOWS)
            + self.domain_points
        )
        # A ragged left margin is the easiest to see. Any other slip needs a column or a set to be measured against.
        left = (axis == 0) & (line == 0) & (gap <= _PLAIN_SLIP[1])
        in_set = seen & (column | same_size) & (points >= _EVIDENT + ~left)
        plain = left & (gap >= _PLAIN_SLIP[0]) & (points >= _POSSIBLE)
        # Side by side, only things of one kind, height and type size are expected to be level.
        alike = kin & (self.setting[stray] == self.setting[other]).all(axis=1)
        expected = (axis == 0) | (alike & same_size)
        hang = (self.em[stray] - self.em[other]) * np.sign(self.low[0, other] - self.low[0, stray])
        expected &= ~(left & words & (gap <= _SIDE_BEARING * hang))
        # A lone pair is no column unless the two are neighbours of one kind, or both are words.
        both = [stray, other]
        distance = self.low[1 - axis, both].max(axis=0) - self.high[1 - axis, both].min(axis=0)
        evident = (points >= _EVIDENT) & (column | ((kin | words) & (distance < _NEIGHBOURS)))
        # The few join the many. Among things of one size, being centred is worth a vote and a half.
        votes = np.array([ours, theirs]) + 1.5 * (same_size & self.centred[axis, both])
        reported = (plain | (in_set & evident)) & expected & (votes[0] < np.maximum(votes[1], 1))
        if self.is_slide:  # Most of a slide is dragged into place by eye, so only a break in a pattern is a slip.
            is_seen = np.abs(self.starts[stray] - self.starts[other]) >= _PLAIN_SLIP[0]
            is_large = words | (self.size[:, stray].min(axis=0) >= _ICON)
            in_pattern = (alike & same_size & is_large & (theirs > 0)) | (plain & words & is_seen & (alike | column))
            reported &= in_pattern & evident
        return gap, np.where(reported, points, 0), evident


def misaligned(scene: Scene) -> Iterator[Finding]:
    layers = [layer for layer in scene.layers if _is_arranged(scene, layer)]
    if len(layers) < 2 or (scene.domain == "slide" and len(layers) > _DIAGRAM):
        return
    boxes = _Boxes(scene, layers)
    if not boxes.misses.size:
        return
    gaps, points, evident = boxes.weigh()
    slips = np.flatnonzero(points)
    told: set[tuple[int, int]] = set()
    # The best case against each element is told. Of two that only miss each other, the later is the stray.
    for slip in slips[np.lexsort((-boxes.misses[2, slips], -points[slips], ~evident[slips]))].tolist():
        axis, line, stray, other = boxes.misses[:, slip].tolist()
        if (axis, stray) in told or (axis, other) in told:
            continue
        told.add((axis, stray))
        a, b = layers[stray].element.id, layers[other].element.id
        message = f"the {_NAMES[axis][line]} of {a} is {length(gaps[slip] * scene.unit)} off that of {b}"
        mend, doubtful = Relation(a, _MENDS[axis][line], b), not evident[slip]
        yield found("misaligned", (a, b), message, 0.15, mend=mend, doubtful=doubtful)


def _panels(scene: Scene, layers: list[Layer], edges: Floats) -> list[Layer | None]:
    """For each layer, the uppermost small shape or picture that it lies on, which serves as its parent."""
    small = _PANEL * scene.page.canvas.area
    rows = [n for n, layer in enumerate(layers) if is_decoration(scene, layer) and layer.box.area < small][::-1]
    if not rows:
        return [None] * len(layers)
    outward = edges * [-1, -1, 1, 1]
    holds = (outward[:, None] < outward[rows]).all(axis=2) & (np.arange(len(layers))[:, None] > rows)
    return [layers[rows[n]] if holds[row, n] else None for row, n in enumerate(holds.argmax(axis=1).tolist())]


def _numbered(names: list[str]) -> Ints:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names])


def _is_arranged(scene: Scene, layer: Layer) -> bool:
    """Turned things, backdrops and decorations that bleed are placed by eye, not on lines."""
    if layer.rotation or not is_visible(layer) or is_backdrop(scene, layer) or is_ornament(layer):
        return False
    if scene.domain == "slide" and (layer.element.parent or layer.element.drawn.form in ("line", "free")):
        return False  # A diagram follows its own logic.
    if is_furniture(scene, layer) or is_parked(scene, layer) or layer.element.drawn.hollow:
        return False
    left, top, right, bottom = layer.box.edges
    bleeds = max(-left, -top, right - scene.page.width, bottom - scene.page.height) > scene.unit
    return not (bleeds and is_decoration(scene, layer))


def _visible_lines(layer: Layer) -> list[list[bool]]:
    """[axes, 3]: the lines of its box that the eye can find. Plain text shows only its top and its aligned side."""
    if layer.fill is not None or not layer.element.is_text:
        return [[True] * 3] * 2
    usual = 1 if layer.kind == "text_button" else 2 * any(line.right_to_left for line in layer.lines[:1])
    anchor = _ANCHORS.get(layer.element.align or "", usual)
    return [[line == anchor for line in range(3)], [True, False, False]]
