"""What a file draws: a tree of parts, each with its style and its place on the canvas."""

import math
import statistics
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple
from urllib.parse import unquote

from layloom.document import Assets, InputError, Rect
from layloom.document.limits import require_at_most
from layloom.document.page import MAX_LENGTH, MAX_TEXT
from layloom.formats.svg import labels
from layloom.formats.svg.links import picture_bytes
from layloom.formats.svg.matrix import Matrix, common, fitted, holds, length, parse_transform, shift, union, view_box
from layloom.formats.svg.outlines import SHAPES, Outline, measure, outline_of
from layloom.formats.svg.parsing import Node, href_of, require_bounded, require_count, tag_of
from layloom.formats.svg.runs import Run, flowed, runs_of
from layloom.formats.svg.styles import INHERITED, Style, Styles, font_size, opacity
from layloom.render.markup import inset
from layloom.render.pictures import picture_size
from layloom.typography import FontBook

_LONGEST_TEXT = 50_000
_GROUPS = ("g", "a", "switch", "svg")
_WORLD = Rect(-MAX_LENGTH / 10, -MAX_LENGTH / 10, MAX_LENGTH / 5, MAX_LENGTH / 5)
_DEFAULT_SIZE = 300.0, 150.0  # What a browser gives a drawing that states no size.


class Window(NamedTuple):
    """What a clip or a mask lets through."""

    effect: str  # `clip-path` or `mask`; `overflow` for a nested viewport.
    box: Rect
    corner: float | None  # The radius, if it is a plain rectangle.
    is_fitted: bool = False  # It is sized by what it clips.

    def spares(self, box: Rect) -> bool:
        """Whether a thing with these bounds shows whole."""
        if self.corner is None:
            return False
        slack, margin = 0.002 * min(self.box.width, self.box.height), 0.3 * self.corner
        return holds(inset(self.box, margin, margin), box, slack)

    def leaves_whole(self, part: Part) -> bool:
        """Whether it cuts nothing off the part, which may be the very card whose shape it has."""
        if self.corner is None or not holds(self.box, part.box, 0.002 * min(self.box.width, self.box.height)):
            return False

        def is_as_round(leaf: Part) -> bool:
            radius = (leaf.outline and leaf.outline.corner) or 0
            return radius * leaf.matrix.scale + leaf.stroke / 2 >= 0.98 * (self.corner or 0)

        return all(self.spares(leaf.box) or is_as_round(leaf) for leaf in part.leaves)


@dataclass(eq=False)
class Part:
    node: Node
    kind: Literal["group", "shape", "picture", "text"]
    parent: Part | None
    matrix: Matrix  # From the node's own units to the canvas.
    style: Style
    viewport: Rect  # What its percentages are of.
    is_copy: bool  # It is drawn through a `<use>`, so its node is not its own.
    order: int = 0  # In painting.
    box: Rect = field(default=Rect(0, 0, 0, 0))  # What shows, after its own clip and mask.
    children: list[Part] = field(default_factory=list)
    windows: list[Window] = field(default_factory=list)
    outline: Outline | None = None
    stroke: float = 0  # Its width on the canvas.
    runs: list[Run] = field(default_factory=list)
    has_words: bool = False  # There is text in it that can be edited.

    def walk(self) -> Iterator[Part]:
        stack = [self]
        while stack:
            yield (part := stack.pop())
            stack += reversed(part.children)

    def ancestors(self) -> Iterator[Part]:
        part = self.parent
        while part:
            yield part
            part = part.parent

    @cached_property
    def leaves(self) -> list[Part]:
        return [part for part in self.walk() if part.kind != "group"]

    @cached_property
    def name(self) -> str:
        return labels.name_of(self.node)

    @cached_property
    def hints(self) -> set[str]:
        return labels.hints_of(self.node)

    @property
    def is_filtered(self) -> bool:
        return self.style.get("filter", "none") != "none"


def canvas_of(root: Node) -> tuple[Rect, Matrix]:
    """The canvas in CSS pixels, and what takes the file's units to it."""
    view = view_box(root.get("viewBox"))
    width, height = length(root.get("width")), length(root.get("height"))
    if view:
        width = width if width > 0 else height * view.width / view.height if height > 0 else view.width
        height = height if height > 0 else width * view.height / view.width
    canvas = Rect(0, 0, width if width > 0 else _DEFAULT_SIZE[0], height if height > 0 else _DEFAULT_SIZE[1])
    if not 1e-2 <= min(canvas[2:]) <= max(canvas[2:]) <= MAX_LENGTH / 100:
        raise InputError(f"a canvas of {canvas.width:g} by {canvas.height:g} cannot be used")
    return canvas, fitted(view, canvas, root.get("preserveAspectRatio")) if view else Matrix()


class Surveyor:
    """Walks a file as a renderer would, and notes where things land."""

    def __init__(self, root: Node, assets: Assets, fonts: FontBook) -> None:
        self.styles, self.assets, self.fonts = Styles(root), assets, fonts
        if ruled := self.styles.ruled_links():
            require_bounded(root, ruled)
        self.canvas, matrix = canvas_of(root)
        self._open: set[Node] = set()  # What is being copied or clipped with, which ends a circle of references.
        self._outlines: dict[tuple[Node, Rect], Outline | None] = {}
        self._count = self._letters = 0
        viewport = view_box(root.get("viewBox")) or self.canvas
        self.top = Part(root, "group", None, matrix, self.styles.under(INHERITED, root), viewport, False)
        self._gather(self.top, list(root))
        self._pass_over_small_print()

    def _pass_over_small_print(self) -> None:
        """A credit hidden in an icon is part of the icon."""
        parts = list(self.top.walk())
        sizes = {part: max(run.size for run in part.runs) * part.matrix.scale for part in parts if part.runs}
        least = min(0.12 * statistics.median(sizes.values() or [0]), 0.003 * math.sqrt(self.canvas.area))
        for part in reversed(parts):
            part.has_words = (
                part.has_words and sizes[part] > least if part.runs else any(c.has_words for c in part.children)
            )

    def _part(self, node: Node, parent: Part, *, painted: bool = True) -> Part | None:
        """`painted` is false inside a clip, where a shape counts whatever its paint."""
        tag = tag_of(node)
        is_symbol = tag == "symbol" and tag_of(parent.node) == "use"
        if not (tag in (*SHAPES, *_GROUPS, "use", "image", "text", "flowRoot") or is_symbol) or node in self._open:
            return None
        style = self.styles.under(parent.style, node)
        matrix = parent.matrix @ parse_transform(style.get("transform") or node.get("transform"))
        if style.get("display") == "none" or not opacity(style) or not 1e-18 < abs(matrix.determinant) < 1e18:
            return None
        self._count += 1
        require_count(self._count)  # A CSS variable can hide a link from the first count.
        is_copy = parent.is_copy or tag_of(parent.node) == "use"
        part = Part(node, "group", parent, matrix, style, parent.viewport, is_copy, self._count)
        self._open.add(node)
        if tag in SHAPES:
            drawn = self._shape(part, painted)
        elif tag == "image":
            drawn = self._picture(part)
        elif tag in ("text", "flowRoot"):
            drawn = self._text(part)
        else:
            drawn = self._group(part, painted)
        drawn = drawn and self._clip(part)
        self._open.remove(node)
        return part if drawn else None

    def _gather(self, part: Part, nodes: list[Node], painted: bool = True) -> bool:
        for node in nodes:
            if child := self._part(node, part, painted=painted):
                part.children.append(child)
        if part.children:
            part.box = union(child.box for child in part.children)
        return bool(part.children)

    def _group(self, part: Part, painted: bool) -> bool:
        node, tag, children = part.node, tag_of(part.node), list(part.node)
        if tag == "use":
            target = self.styles.ids.get(unquote(href_of(node)[1:])) if href_of(node).startswith("#") else None
            part.matrix @= shift(measure(node, "x", part.viewport), measure(node, "y", part.viewport))
            children = [] if target is None else [target]
        elif tag == "switch":
            children = [child for child in children if may_be_chosen(child)][:1]
        elif tag in ("svg", "symbol") and not self._enter_viewport(part):
            return False
        return self._gather(part, children, painted)

    def _enter_viewport(self, part: Part) -> bool:
        node, outer = part.node, part.viewport
        user = part.parent.node if part.parent and tag_of(part.parent.node) == "use" else node
        width = measure(user, "width", outer, measure(node, "width", outer, outer.width))
        height = measure(user, "height", outer, measure(node, "height", outer, outer.height))
        if min(width, height) <= 1e-9:
            return False
        frame = Rect(measure(node, "x", outer), measure(node, "y", outer), width, height)
        if part.style.get("overflow") not in ("visible", "auto"):
            part.windows.append(Window("overflow", part.matrix.bounds(frame), 0))
        view = view_box(node.get("viewBox"))
        part.matrix @= fitted(view, frame, node.get("preserveAspectRatio")) if view else shift(frame.x, frame.y)
        part.viewport = view or frame
        return True

    def _shape(self, part: Part, painted: bool) -> bool:
        if (key := (part.node, part.viewport)) not in self._outlines:
            self._outlines[key] = outline_of(*key)
        part.kind, part.outline, style = "shape", self._outlines[key], part.style
        if part.outline is None or style["visibility"] != "visible":
            return False
        if painted and has_paint(style, "stroke"):
            part.stroke = max(length(style["stroke-width"], 0, font_size(style), 1), 0) * part.matrix.scale
        part.box = inset(part.outline.bounds(part.matrix), -part.stroke / 2, -part.stroke / 2)
        pattern = self.styles.linked(style["fill"])
        # Figma and Sketch place a photo as the fill of a shape.
        if pattern is not None and tag_of(pattern) == "pattern" and any(map(self._is_image, pattern)):
            part.kind = "picture"
        return part.box.area > 0 and (part.stroke > 0 or has_paint(style, "fill") or not painted)

    def _is_image(self, node: Node) -> bool:
        return tag_of(self.styles.ids.get(href_of(node)[1:], node) if tag_of(node) == "use" else node) == "image"

    def _picture(self, part: Part) -> bool:
        node, part.kind = part.node, "picture"
        x, y, width, height = (measure(node, name, part.viewport) for name in ("x", "y", "width", "height"))
        rule = node.get("preserveAspectRatio", "")
        frame = Rect(x, y, width, height)
        is_filled = frame.area and ("none" in rule or "slice" in rule)
        if not is_filled and (size := picture_size(picture_bytes(href_of(node), self.assets))):
            natural = Rect(0, 0, *size)
            width = width or (height * size[0] / size[1] if height else size[0])
            frame = fitted(natural, Rect(x, y, width, height or width * size[1] / size[0]), rule).bounds(natural)
        if min(frame.width, frame.height) <= 0 or part.style["visibility"] != "visible":
            return False
        part.outline, part.box = Outline.of_box(frame), part.matrix.bounds(frame)
        return True

    def _text(self, part: Part) -> bool:
        node, part.kind = part.node, "text"
        letters = sum(len(words.strip()) for words in map(str, node.itertext()))
        self._letters += letters
        require_at_most(letters, _LONGEST_TEXT, "characters in one <text>")
        require_at_most(self._letters, MAX_TEXT, "characters of text")
        if tag_of(node) == "flowRoot":
            node = flowed(node, part.style, self.styles, self.fonts)
        part.runs = runs_of(node, part.style, self.styles, self.fonts, part.viewport)
        inked = [
            run
            for run in part.runs
            if run.text.strip() and run.width and (has_paint(run.style, "fill") or has_paint(run.style, "stroke"))
        ]
        if not inked:
            return False
        box, size = union(run.box for run in inked), max(run.size for run in inked)
        is_vertical = part.style["writing-mode"].startswith(("tb", "vertical"))
        if is_vertical:
            box = Rect(box.x - size / 2, inked[0].baseline, size, box.width)
        guide = next(node.iter("{*}textPath"), None)
        path = None if guide is None else self.styles.ids.get(href_of(guide)[1:])
        if path is not None and tag_of(path) in SHAPES and (outline := outline_of(path, part.viewport)):
            box = inset(outline.bounds(parse_transform(path.get("transform"))), -size / 2, -size / 2)
        part.box = part.matrix.bounds(box)
        is_bent = guide is not None or any(span.get("rotate") for span in node.iter("{*}text", "{*}tspan"))
        is_distorted = part.matrix.is_skewed or part.matrix.determinant < 0 or not holds(_WORLD, part.box)
        is_icon = all(unicodedata.category(letter) == "Co" for run in inked for letter in run.text.strip())
        part.has_words = not (is_icon or is_vertical or is_bent or is_distorted)
        return True

    def _clip(self, part: Part) -> bool:
        """Cut its box down to what its clip and mask show. False if that is nothing."""
        for effect in ("clip-path", "mask"):
            node = self.styles.linked(part.style.get(effect))
            if node is not None and node not in self._open and tag_of(node) in ("clipPath", "mask"):
                if not (window := self._window(part, effect, node)):
                    return False
                part.windows.append(window)
        for box in (*(window.box for window in part.windows), _WORLD):
            if not (shown := common(part.box, box)):
                return False
            part.box = shown
        return True

    def _window(self, part: Part, effect: str, node: Node) -> Window | None:
        if "objectBoundingBox" in (node.get("clipPathUnits"), node.get("maskContentUnits")):
            return Window(effect, part.box, None, is_fitted=True)
        matrix = part.matrix @ parse_transform(node.get("transform"))
        holder = Part(node, "group", None, matrix, self.styles.of(node), part.viewport, True)
        self._open.add(node)
        drawn = self._gather(holder, list(node), painted=effect == "mask")
        self._open.remove(node)
        if not drawn:
            return None
        first, *others = holder.leaves
        if others or first.kind != "shape" or not first.outline or first.outline.is_frame:
            return Window(effect, holder.box, None)
        paint = self.styles.paint(first.style) if effect == "mask" else None
        is_clear = effect != "mask" or (
            paint is not None
            and paint.alpha * opacity(first.style) == 1
            and (paint.luminance > 0.99 or holder.style.get("mask-type") == "alpha")
        )
        corner = first.outline.corner if is_clear and first.matrix.is_square else None
        return Window(effect, holder.box, corner and corner * first.matrix.scale)


def has_paint(style: Style, name: str) -> bool:
    return style[name] not in ("none", "transparent") and opacity(style, f"{name}-opacity") > 0


def total_opacity(part: Part) -> float:
    return math.prod(opacity(each.style) for each in (part, *part.ancestors()))


def may_be_chosen(node: Node) -> bool:
    """Whether a `<switch>` may choose this child. Illustrator's private data and HTML labels come before the art."""
    is_drawn = tag_of(node) not in ("", "foreignObject", "title", "desc", "metadata")
    return is_drawn and "requiredExtensions" not in node.attrib and "en" in node.get("systemLanguage", "en")
