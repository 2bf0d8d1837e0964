"""Writing a page's changes into the file that it came from."""

import math
from collections import Counter
from difflib import SequenceMatcher

from layloom.document import UNSET, Assets, Element, Page, Rect, parse_color
from layloom.formats.svg import labels
from layloom.formats.svg.canvas import resize_canvas
from layloom.formats.svg.draft import Draft
from layloom.formats.svg.matrix import Matrix, figure, fitted, holds, length, onto, shift
from layloom.formats.svg.parsing import Node, tag_of
from layloom.formats.svg.parts import Part, has_paint
from layloom.formats.svg.reading import Reading, frame_of
from layloom.formats.svg.retyping import mark_frame, retype
from layloom.formats.svg.stacking import stack
from layloom.formats.svg.stretching import undistort
from layloom.formats.svg.styles import Styles, opacity
from layloom.formats.svg.things import Thing, is_frame
from layloom.render.lettering import side_of
from layloom.render.markup import printable
from layloom.render.palette import opacity_of
from layloom.render.scene import Scene
from layloom.typography import FontBook, measure, text_size

_DRAWN = ("box", "rotation", "text", "font", "font_size", "font_weight", "line_height", "align", "color", "opacity")
_DRAWN_EXTRAS = ("italic", "letter_spacing", "radius")
_LEGIBLE = 3  # The least contrast at which an accent is kept.
_SAME = 0.004  # Scales that differ by this share are one scale: the rest is rounding.


def patched(reading: Reading, page: Page, assets: Assets, fonts: FontBook, *, marked: bool = False) -> Node | None:
    """The root of the file as it is with the page's changes, or none if it needs no change."""
    patch = _Patch(reading, page, assets, fonts)
    patch.is_recast |= marked  # Then every element's nodes are marked.
    return patch.apply() if patch.is_needed or marked else None


class _Patch:
    def __init__(self, reading: Reading, page: Page, assets: Assets, fonts: FontBook) -> None:
        self.reading, self.page, self.assets, self.fonts = reading, page, assets, fonts
        self.old = {element.id: element for element in reading.page.elements}
        staying = [e for e in page.elements if _is_same_thing(self.old.get(e.id), e)]
        self.kept = {e.id: self._settled(self.old[e.id], e) for e in staying}
        self.changed = {name: new for name, new in self.kept.items() if _look(new) != _look(self.old[name])}
        self.is_resized = page.canvas != reading.page.canvas
        self.restacked = _restacked(list(self.kept), list(self.old))
        self.is_recast = bool(self.restacked) or not len(self.kept) == len(self.old) == len(page.elements)
        self.is_needed = bool(self.changed) or self.is_resized or self.is_recast

    def apply(self) -> Node:
        self.draft = draft = Draft(self.reading)
        things = self.reading.things
        tops = {part for thing in (*things.values(), *self.reading.aside) for part in thing.parts + thing.covered}
        self._release(tops)
        if self.is_resized:
            resize_canvas(draft, self.page.canvas, tops)
        drawn_by = {}
        # How much of a crowded page is joined depends on how many of its parts are unmarked.
        marks_all = self.is_recast or self.is_resized or self.reading.is_crowded
        for name, thing in things.items():
            parts = thing.parts
            if name in self.changed:
                old, new = self.old[name], self.changed[name]
                parts = self._change_text(thing, old, new) if thing.block else self._change_art(thing, old, new)
                self._change_opacity(thing, parts, old, new)
            # Marks hold the grouping and the ids where they could otherwise be read anew.
            if name in self.changed or (name in self.kept and marks_all):
                self._mark(parts, self.kept[name])
            if name in self.kept:
                drawn_by[name] = parts
        stack(draft, self.page, drawn_by, self.restacked, self.assets, self.fonts)
        for name in self.old.keys() - self.kept.keys():
            for part in things[name].parts:
                draft.remove(part)
            for part in things[name].covered:  # The page does not have these, so they must not come into view.
                draft.enclose(part, {"display": "none"})
        return draft.root

    def _settled(self, old: Element, new: Element) -> Element:
        """What is still open stays as the file has it."""
        new = new.replace(**{name: getattr(old, name) for name in _DRAWN if getattr(new, name) is None})
        box = [own if given is None else given for own, given in zip(old.rect, new.parts, strict=True)]
        new = new.replace(box=(*box[:2], *(max(side, 0.01) for side in box[2:])))
        extras = {k: v for k, v in new.extra.items() if k == "italic" or (type(v) in (int, float) and math.isfinite(v))}
        new = new.replace(extra=extras)
        return new.replace(font_size=text_size(new, self.fonts, self.page)) if old.is_text else new

    def _release(self, tops: set[Part]) -> None:
        """Free each thing that moves from the clips of the groups round it."""
        things, styles = self.reading.things, self.reading.styles
        moved = {name: new for name, new in self.changed.items() if _place(new) != _place(self.old[name])}
        texts = {part for name in moved if things[name].block and self._is_reset(name) for part in things[name].parts}
        for name, new in moved.items():
            bounds = new.rect.rotated(new.rotation or 0)
            for part in things[name].parts:
                for group in part.ancestors():
                    for window in group.windows:
                        is_clear = window.leaves_whole(part) and window.spares(bounds)
                        if not is_clear and not is_frame(window, self.reading.canvas):
                            self.draft.release(group, window, tops, texts)
                    if _leaves_filter(group, part, bounds, styles):
                        self.draft.release(group, None, tops, set())

    def _is_reset(self, name: str) -> bool:
        """Whether a text needs new lines, and cannot just be moved and scaled."""
        old, new = self.old[name], self.changed[name]
        scale = (new.font_size or 1) / (old.font_size or 1)
        tracking = new.extra.get("letter_spacing", 0) - scale * old.extra.get("letter_spacing", 0)
        if any(getattr(old, key) != getattr(new, key) for key in ("text", "font", "weight", "align")):
            return True
        if abs(tracking) > 0.005 * (new.font_size or 1) or bool(old.extra.get("italic")) != bool(
            new.extra.get("italic")
        ):
            return True
        before, after = measure(old, self.fonts).lines, measure(new, self.fonts).lines
        if len(before) > 1 and abs((new.line_height or 1.2) - (old.line_height or 1.2)) > 0.005:
            return True
        block = self.reading.things[name].block
        if old.keep_aspect or abs(new.rect.width / old.rect.width / scale - 1) < _SAME:
            return False
        # The file's own lines may be more or longer than the ones that the element measures as.
        assert block
        rows = len(block.lines) + sum(not line for line in after)
        return before != after or rows != len(after) or block.box.width * scale > new.rect.width * (1 + _SAME)

    def _change_text(self, thing: Thing, old: Element, new: Element) -> list[Part]:
        assert thing.block
        draft, host, parts = self.draft, thing.block.parts[0], thing.parts
        scale, side = (new.font_size or 1) / (old.font_size or 1), side_of(old.align)
        # A single line sits in the middle of its line height.
        sink = ((new.line_height or 1.2) - (old.line_height or 1.2)) * (new.font_size or 0) / 2
        change = frame_of(new) @ shift(side * new.rect.width, sink) @ Matrix(scale, 0, 0, scale)
        change = change @ shift(-side * old.rect.width, 0) @ frame_of(old).inverse
        is_reset = self._is_reset(old.id)
        if is_reset:
            for inner in (inner for part in parts for inner in part.walk()):
                for window in inner.windows:
                    draft.switch_off(inner, window.effect)
        self._carry(parts, change)
        fills = self._lost_accents(thing, new) if new.color and new.color != old.color else set()
        if is_reset:
            spare = retype(draft, thing, old, new, change, fills, self.fonts)
            parts = [part for part in parts if not set(part.leaves) <= set(spare)]
            for part in (*(part for part in thing.parts if part not in parts), *spare):
                draft.remove(part)
        elif new.color:
            for leaf in thing.block.parts:
                for holder, fill in {run.holder: run.style["fill"] for run in leaf.runs}.items():
                    if fill in fills:
                        paint = {"stroke" if fill == "none" else "fill": parse_color(new.color).hex}
                        draft.restyle(leaf, dict(paint), holder if tag_of(leaf.node) == "text" else None)
        is_scaled = all(abs(b - scale * a) < 0.02 for a, b in zip(old.rect[2:], new.rect[2:], strict=True))
        if is_reset or not is_scaled:
            mark_frame(draft, host, new, change)
        return parts

    def _change_art(self, thing: Thing, old: Element, new: Element) -> list[Part]:
        if new.color and parse_color(new.color).hex != old.color:
            self._recolor(thing, old, parse_color(new.color).hex)
        before, after = Rect(0, 0, *old.rect[2:]), Rect(0, 0, *new.rect[2:])
        across, down = after.width / before.width, after.height / before.height
        fit = "whole" if new.keep_aspect and new.kind != "background" else thing.fit
        fit = "crop" if fit == "whole" and new.kind == "background" and not new.keep_aspect else fit
        is_even = abs(across / down - 1) < _SAME
        is_bare = fit == "crop" and _crops_itself(thing, old)
        local = onto(before, after) if fit == "stretch" or is_bare else fitted(before, after, "slice" * (fit == "crop"))
        change = frame_of(new) @ local @ frame_of(old).inverse
        self._carry(thing.parts, change)
        if self.is_resized or before != after:  # A plain move uncovers them, as it would in a design tool.
            self._carry(thing.covered, change)
        radius = new.extra.get("radius", 0)
        if is_bare and not is_even:
            undistort(self.draft, thing.leaves[0], change, 1)
        elif fit == "stretch" and (abs(across / down - 1) > 1e-6 or radius != old.extra.get("radius", 0) * across):
            detail = self._detail(thing, old, new)
            for leaf in thing.leaves:
                undistort(self.draft, leaf, change, detail)
        elif fit == "crop":
            spills = not is_even or not holds(old.rect.rotated(old.rotation or 0), thing.box, 0.5)
            if spills and not holds(new.rect, self.page.canvas, 0.5):
                for part in thing.parts:
                    self.draft.crop(part, after, frame_of(new), self._corners(thing, new))
        return thing.parts

    def _corners(self, thing: Thing, new: Element) -> list[float]:
        """A photo's own radius, or at each corner that it shared with the card that clipped it, the card's."""
        radii = [new.extra.get("radius", 0)] * 4
        card = self.old[new.id].parent
        before, after = (
            e.extra.get("radius", 0) if e else 0 for e in (self.old.get(card or ""), self.kept.get(card or ""))
        )
        for window in (window for group in thing.parts[0].ancestors() for window in group.windows if window.corner):
            left, top, right, bottom = (abs(a - b) < 1 for a, b in zip(window.box.edges, thing.box.edges, strict=True))
            shared = (left and top, top and right, right and bottom, bottom and left)
            radius = (window.corner or 0) * (after / before if before and after else 1)
            radii = [max(own, radius * flag) for own, flag in zip(radii, shared, strict=True)]
        return radii

    def _lost_accents(self, thing: Thing, new: Element) -> set[str]:
        """The fills of a recoloured text that take its new colour: its main one, and any that can no longer be read."""
        assert thing.block
        styles, main = self.reading.styles, thing.block.main.style["fill"]
        accents = {run.style["fill"]: styles.paint(run.style) for run in thing.block.runs if run.style["fill"] != main}
        if not accents:
            return {main}
        page = self.page.with_elements(self.kept.get(element.id, element) for element in self.page.elements)
        scene = Scene(page, self.fonts, self.assets, only_text=new.id)
        under = scene.under(next(layer for layer in scene.layers if layer.element.id == new.id))
        ground = Counter(sample.color for sample in under).most_common(1)[0][0]
        return {main} | {fill for fill, paint in accents.items() if paint and paint.contrast(ground) < _LEGIBLE}

    def _detail(self, thing: Thing, old: Element, new: Element) -> float:
        """How much a stretched shape's corners and border grow."""
        before, after = old.rect, new.rect
        across, down = after.width / before.width, after.height / before.height
        thickness = down if before.height < before.width else across
        radius = old.extra.get("radius", 0)
        if thing.form == "line":
            return thickness
        if radius >= 0.49 * min(before[2:]):  # A pill stays a pill.
            return min(after[2:]) / min(before[2:])
        if not radius and not any(leaf.stroke or (leaf.outline and leaf.outline.is_frame) for leaf in thing.leaves):
            return 1
        overall = math.sqrt(self.page.canvas.area / self.reading.canvas.area)
        detail = min(max(overall, min(across, down, 1)), max(across, down, 1))
        if radius and new.extra.get("radius", 0) > 0:
            detail = new.extra["radius"] / radius
        return min(detail, min(after[2:]) / 2 / radius) if radius else detail

    def _carry(self, parts: list[Part], change: Matrix) -> None:
        if change.text:
            for part in parts:
                self.draft.carry(part, change)

    def _recolor(self, thing: Thing, old: Element, color: str) -> None:
        styles = self.reading.styles
        for leaf in thing.leaves:
            name = "fill" if has_paint(leaf.style, "fill") and thing.form != "line" else "stroke"
            paint = styles.paint(leaf.style, name)
            if leaf.kind == "shape" and paint and old.color in (UNSET, paint.hex):
                self.draft.restyle(leaf, {name: color})

    def _change_opacity(self, thing: Thing, parts: list[Part], old: Element, new: Element) -> None:
        before, after = opacity_of(old), opacity_of(new)
        for part in parts if after != before else ():
            own = opacity(part.style) * after / max(before, 1e-3)
            if own > 1:  # What made it faint is further in, or in a group that it shares.
                own = after / math.prod(opacity(group.style) for group in part.ancestors())
                for inner in part.walk():
                    solid: dict[str, str | None] = {"opacity": "1"} if opacity(inner.style) < 1 else {}
                    solid |= {"fill-opacity": "1"} if has_paint(inner.style, "fill") and not inner.children else {}
                    self.draft.restyle(inner, solid)
            self.draft.restyle(part, {"opacity": figure(round(min(own, 1), 4))})

    def _mark(self, parts: list[Part], element: Element) -> None:
        for part in parts:
            holder = self.draft.holder(part)
            self.draft.drop_marks(holder)
            holder.set(labels.ID, printable(element.id))
            holder.set(labels.TYPE, printable(element.kind))
            if len(parts) > 1:
                holder.set(labels.NODES, str(len(parts)))


def _is_same_thing(old: Element | None, new: Element) -> bool:
    """Whether the file's nodes can still draw it. Otherwise they go, and it is drawn afresh."""
    if old is None or new.type is None:
        return old is not None
    return old.is_text == new.is_text and (new.image == old.image or not new.image)


def _restacked(order: list[str], before: list[str]) -> set[str]:
    """The few that must change their place in the stack to turn one paint order into the other."""
    before = [name for name in before if name in order]
    runs = SequenceMatcher(None, before, order, autojunk=False).get_matching_blocks()
    return set(order).difference(name for start, _, count in runs for name in before[start : start + count])


def _place(element: Element) -> tuple[object, ...]:
    return element.box, element.rotation or 0, element.font_size, element.text, element.font, element.font_weight


def _look(element: Element) -> tuple[object, ...]:
    extras = (element.extra.get(key) for key in _DRAWN_EXTRAS)
    return element.kind, *(getattr(element, name) for name in _DRAWN), *extras


def _leaves_filter(group: Part, part: Part, bounds: Rect, styles: Styles) -> bool:
    """Whether the part, or the shadow that it casts, would be cut off by a filter that covers a fixed region."""
    node = styles.linked(group.style.get("filter"))
    if node is None or node.get("filterUnits") != "userSpaceOnUse":
        return False
    region = group.matrix.bounds(Rect(*(length(node.get(name)) for name in ("x", "y", "width", "height"))))
    return not holds(group.box if part.box.area > 0.8 * group.box.area else region, bounds)


def _crops_itself(thing: Thing, element: Element) -> bool:
    """Whether it is a bare `<image>`, which can be told to cover any box."""
    leaf = thing.leaves[0]
    is_bare = len(thing.leaves) == 1 and tag_of(leaf.node) == "image" and not thing.windows
    is_whole = holds(element.rect.rotated(element.rotation or 0), leaf.box, 0.5)
    return is_bare and is_whole and leaf.matrix.is_even and "none" not in leaf.node.get("preserveAspectRatio", "")
