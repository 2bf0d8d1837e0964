"""The objects that a designer sees, each made of one part or many."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from layloom.document import Rect
from layloom.formats.svg import labels
from layloom.formats.svg.blocks import Block
from layloom.formats.svg.matrix import common, numbers, share_in, union
from layloom.formats.svg.parts import Part, Window

# How it takes a box of another shape: scaled whole, stretched, cropped, or with its words wrapped again.
Fit = Literal["whole", "stretch", "crop", "wrap"]

ART_TYPES = ("background", "image", "shape")
_COVERS = 0.92  # Of the canvas, to be its background.
_SIMPLE = 24  # Curves in a band or a wave that may stretch.


@dataclass(eq=False)
class Thing:
    parts: list[Part]  # The highest parts that draw nothing else, in paint order.
    canvas: Rect
    box: Rect  # What shows of it, were the canvas endless.
    block: Block | None = None
    covered: list[Part] = field(default_factory=list)  # What lies hidden under it, and must stay so.
    is_lettering: bool = False  # Text that was turned to outlines.

    @staticmethod
    def of(part: Part, canvas: Rect) -> Thing | None:
        """The part as a thing, unless nothing of it shows."""
        box: Rect | None = part.box
        for group in part.ancestors():
            for window in group.windows:
                box = box and (box if is_frame(window, canvas) else common(box, window.box))
        return box and Thing([part], canvas, box)

    @staticmethod
    def joined(things: list[Thing], block: Block | None = None) -> Thing:
        if len(things) == 1:
            return things[0]
        parts = sorted((part for thing in things for part in thing.parts), key=lambda part: part.order)
        return Thing(parts, things[0].canvas, union(thing.box for thing in things), block)

    @property
    def order(self) -> int:
        return self.parts[0].order

    @cached_property
    def leaves(self) -> list[Part]:
        return [leaf for part in self.parts for leaf in part.leaves]

    @cached_property
    def chain(self) -> list[Part]:
        """The parts that each hold all of it, outermost first."""
        chain = self.parts[:] if len(self.parts) == 1 else []
        while chain and len(chain[-1].children) == 1:
            chain += chain[-1].children
        return chain

    @cached_property
    def name(self) -> str:
        """The name that a person gave it, or else the one that its tool did."""
        parts = self.chain or self.parts[:1]
        names = [part.name for part in parts]
        chosen = filter(labels.is_chosen, names if self.chain or self.block else [])
        return next(chosen, "") or next(filter(None, names), "")

    @cached_property
    def mark(self) -> str | None:
        return self.parts[0].node.get(labels.ID)

    def marked(self, key: str) -> str | None:
        parts = (*(self.chain or self.parts), *(self.block.parts[:1] if self.block else ()))
        return next((value for part in parts if (value := part.node.get(key)) is not None), None)

    @property
    def wraps(self) -> list[float] | None:
        """The lines that carry on a paragraph. Text that is set again is marked itself, and outranks its group."""
        own = self.block.parts[0].node.get(labels.WRAPS) if self.block else None
        marked = self.marked(labels.WRAPS) if own is None else own
        return None if marked is None else numbers(marked)

    @cached_property
    def hints(self) -> set[str]:
        own = {hint for part in self.chain or self.parts[:1] for hint in part.hints}
        return own | {"lock" for part in self.parts[0].ancestors() if "lock" in part.hints}

    @cached_property
    def is_settled(self) -> bool:
        """Whether someone has said that this is one object."""
        return bool(self.marked(labels.TYPE) or self.hints & {"keep", "lock"} or labels.is_chosen(self.name))

    @cached_property
    def face(self) -> Part | None:
        """The top one of a few parts that are all one rectangle, line or circle: a fill, its border, its shadow."""
        leaves = self.leaves
        if len(leaves) > 4 or len(forms := set(map(_form, leaves))) > 1 or None in forms:
            return None
        largest = max(leaves, key=lambda leaf: leaf.box.area)
        if any(share_in(largest.box, leaf.box) < 0.8 for leaf in leaves):
            return None
        if any(window.corner is None for window in self.windows if not window.spares(self.box)):
            return None
        pictures = [leaf for leaf in leaves if leaf.kind == "picture"]
        filled = [
            leaf for leaf in leaves if leaf.style["fill"] != "none" and leaf.outline and not leaf.outline.is_frame
        ]
        return (pictures or filled or leaves)[-1]

    @cached_property
    def form(self) -> str | None:
        return _form(self.face) if self.face else None

    @cached_property
    def windows(self) -> list[Window]:
        """Its own clips and masks, but for one that only keeps a border inside its shape."""
        parts = (part for top in self.parts for part in top.walk())
        return [w for part in parts for w in part.windows if not (w.effect == "mask" and _is_border(part))]

    @cached_property
    def is_picture(self) -> bool:
        area = max((leaf.box.area for leaf in self.leaves if leaf.kind == "picture"), default=0)
        return area > 0.7 * self.box.area and len(self.leaves) <= 4 and all(not leaf.runs for leaf in self.leaves)

    @cached_property
    def is_backdrop(self) -> bool:
        if share_in(self.canvas, self.box) < _COVERS or any(leaf.runs for leaf in self.leaves):
            return False
        return self.is_picture or any(
            share_in(self.canvas, leaf.box) >= _COVERS
            and leaf.outline
            and leaf.outline.fullness > 0.9
            and not is_traced(leaf)
            for leaf in self.leaves
        )

    @cached_property
    def is_band(self) -> bool:
        """A simple shape that runs from one edge of the canvas to the other."""
        leaf, box, canvas = self.leaves[0], self.box, self.canvas
        if len(self.leaves) > 1 or leaf.kind != "shape" or not leaf.outline or leaf.outline.is_circle or leaf.stroke:
            return False
        across = box.x < 0.01 * canvas.width and box.right > 0.99 * canvas.width
        down = box.y < 0.01 * canvas.height and box.bottom > 0.99 * canvas.height
        return (across or down) and len(leaf.outline.curves) <= _SIMPLE and not leaf.outline.is_frame

    @cached_property
    def fit(self) -> Fit:
        if self.block:
            return "wrap"
        if "keep" in self.hints or any(labels.is_artwork(part.node) for part in self.chain):
            return "whole"
        if self.is_picture:
            return "crop" if self.is_backdrop or self.form == "box" else "whole"
        if self.form in ("box", "line") or self.is_band:
            return "stretch"
        return "crop" if self.is_backdrop and len(self.leaves) > 1 else "stretch" if self.is_backdrop else "whole"


def is_frame(window: Window, canvas: Rect) -> bool:
    """Whether a clip only repeats the edge of the canvas."""
    return window.corner is not None and share_in(canvas, window.box) > 0.97


def is_traced(leaf: Part) -> bool:
    """Whether it is the ground of a traced picture, full of holes that other shapes fill."""
    return leaf.outline is not None and len(leaf.outline.starts) > 20 and leaf.outline.fullness > 0.9


def _form(leaf: Part) -> str | None:
    outline = leaf.outline
    if outline is None or leaf.matrix.is_skewed:
        return None
    if outline.is_line:
        return "line" if leaf.matrix.is_square else None
    if outline.corner is not None:
        return "box"
    return "circle" if outline.is_circle and abs(leaf.box.width / leaf.box.height - 1) < 0.02 else None


def _is_border(part: Part) -> bool:
    return part.kind == "shape" and part.stroke > 0 and part.style["fill"] == "none"
