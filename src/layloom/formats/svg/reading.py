"""An SVG file as a page: an element for each thing."""

import re
import statistics
import zlib
from collections.abc import Iterator
from typing import Any

from layloom.document import UNSET, Assets, Color, Element, Page, Rect, parse_color
from layloom.document.details import Drawing
from layloom.formats.svg import labels
from layloom.formats.svg.blocks import Block
from layloom.formats.svg.frames import family_of, slants, weight_of, worded
from layloom.formats.svg.grouping import MAX_THINGS, things_of
from layloom.formats.svg.links import linked_name
from layloom.formats.svg.matrix import Matrix, common, holds, numbers, share_in, turn, union
from layloom.formats.svg.parsing import href_of, parse
from layloom.formats.svg.parts import Part, Surveyor, has_paint, total_opacity
from layloom.formats.svg.runs import spacing
from layloom.formats.svg.things import ART_TYPES, Thing
from layloom.render.markup import inset
from layloom.typography import FontBook, measure, set_lines

ALIGNS: dict[float, Any] = {0.0: "left", 0.5: "center", 1.0: "right"}
_TITLE = re.compile(r"\b(title|headline|heading)\b")
_BACKGROUND = re.compile(r"\b(background|backdrop|bg)\b")


class Reading:
    """A file, the page that it makes, and the thing behind each element. Its tree is never changed."""

    def __init__(self, data: bytes, assets: Assets, fonts: FontBook) -> None:
        self.data, self.root, self.assets, self.fonts = data, parse(data), assets, fonts
        self.survey = Surveyor(self.root, assets, fonts)
        self.styles, self.canvas = self.survey.styles, self.survey.canvas
        things, self.aside, self.is_crowded = things_of(self.survey)
        self.things = dict(zip(self._ids(things), things, strict=True))
        elements = [self._element(name, thing) for name, thing in self.things.items()]
        width, height = (_tidy(side, 4) for side in self.canvas[2:])
        elements = self._with_title(self._with_parents(elements))
        self.page = Page(domain="graphic", width=width, height=height, elements=tuple(elements))

    @property
    def links(self) -> dict[str, str | None]:
        """Each picture that is linked and not embedded, with its name in the design's folder if it is there."""
        hrefs = (href_of(node) for node in self.root.iter("{*}image", "{*}feImage"))
        return {href: linked_name(href, self.assets) for href in hrefs if href and not href.startswith(("data:", "#"))}

    @property
    def is_pale(self) -> bool:
        """Whether most of what lies on the bare canvas would not show on white, as with a logo for dark grounds."""
        elements, balance = self.page.elements, 0.0
        for index, element in enumerate(elements):
            is_bare = all(share_in(element.rect, under.rect) < 0.5 for under in elements[:index])
            if is_bare and (element.is_text or element.drawn.form == "free"):
                balance += element.rect.area * (
                    1 if element.color and parse_color(element.color).luminance > 0.8 else -1
                )
        return balance > 0

    def notes(self) -> Iterator[str]:
        things = self.things.values()
        has_text = any(leaf.runs for thing in things for leaf in thing.leaves)
        outlined = sum(thing.is_lettering for thing in things)
        if not has_text and any(thing.face is None for thing in things):
            yield "it has no live text: any words are outlines, which are laid out as shapes and cannot wrap"
        elif outlined:
            yield f"some text is outlines ({outlined} of its objects), which is laid out as shapes and cannot wrap"
        if self.is_crowded:
            yield f"it has over {MAX_THINGS} objects, so small groups move as one, their text included"
        if missing := [href for href, name in self.links.items() if name is None]:
            more = f" and {len(missing) - 1} more" if missing[1:] else ""
            yield f"the linked picture {missing[0][:80]!r}{more} is not in the design's folder, so it is not read"

    def _ids(self, things: list[Thing]) -> list[str]:
        # An unnamed shape is numbered among all the file's shapes, which no change of layout or wording alters.
        shapes = (leaf for leaf in self.survey.top.leaves if leaf.kind != "text")
        places = {leaf: place for place, leaf in enumerate(shapes, start=1)}
        named: set[Part] = set()

        def wanted(thing: Thing) -> str:
            # A button's or a card's name goes to the shape that the rest of its group lies on.
            for group in () if labels.is_chosen(thing.name) or thing.is_backdrop else thing.parts[0].ancestors():
                is_shared_layer = labels.is_layer(group.node) and (group.leaves != thing.leaves or not group.parent)
                if group in named or share_in(group.box, thing.box) < 0.8 or is_shared_layer:
                    break
                named.add(group)
                if labels.is_chosen(group.name) or group.node.get(labels.TYPE):
                    return group.name or "shape"
            if thing.name:
                return thing.name
            if words := _words(thing):
                return labels.slug(words)
            kind = "background" if thing.is_backdrop else "image" if thing.is_picture else "shape"
            return kind if thing.is_backdrop else f"{kind}{places.get(thing.leaves[0], '')}"

        return labels.distinct((thing.mark or wanted(thing), bool(thing.mark)) for thing in things)

    def _element(self, name: str, thing: Thing) -> Element:
        element = self._text(name, thing, thing.block) if thing.block else self._art(name, thing)
        return element.replace(locked=True) if "lock" in thing.hints else element

    def _text(self, name: str, thing: Thing, block: Block) -> Element:
        main, paragraphs = block.main, block.paragraphs(thing.wraps)
        paint = self.styles.paint(main.style) or self.styles.paint(main.style, "stroke")
        extra: dict[str, Any] = {"italic": True} if slants(main) else {}
        if tracking := round(spacing(main.style) * main.size, 3):
            extra["letter_spacing"] = tracking
        side = self._side(thing, block)
        element = Element(
            id=name,
            type="text",
            font=family_of(main),
            font_size=_tidy(main.size, 3) or 0.001,
            font_weight=weight_of(main),
            align=ALIGNS[side],
            keep_aspect=any(line.has_columns for line in block.lines) or UNSET,
            rotation=block.angle or UNSET,
            extra=extra,
        )
        element = _painted(element, paint, block.parts[0])
        # The box is as wide as the file's lines are, or as they would be without their kerning.
        widest = measure(worded(element, [line.runs for line in block.lines], main, self.styles), self.fonts).width
        width = max(block.box.width, widest) + 0.02 * main.size
        x = block.box.x + side * (block.box.width - width)
        sizes = [max(run.size for run in line.runs) for line in block.lines]
        rows = sum(sizes) + main.size * sum(not paragraph for paragraph in paragraphs)
        leading = sum(block.steps) / (rows - 0.8 * sizes[0] - 0.2 * sizes[-1]) if block.steps else 1.2
        element = worded(element, paragraphs, main, self.styles)
        element = element.replace(line_height=min(max(round(leading, 4), 0.01), 1000), box=(0, 0, width, 1))
        first = next(iter(set_lines(element, self.fonts)), None)
        y = block.lines[0].main.baseline - (first.baseline if first else main.size)
        frame = Rect(x, y, width, max(rows * leading, measure(element, self.fonts).height) + 0.01)
        return element.replace(box=_turned_box(self._stated_frame(thing, block, frame) or frame, block.angle))

    def _stated_frame(self, thing: Thing, block: Block, tight: Rect) -> Rect | None:
        """The box that Layloom last gave the text, if the words still lie in it."""
        holder = next((part for part in (*block.parts, *thing.chain) if part.node.get(labels.BOX)), None)
        values = numbers(holder.node.get(labels.BOX)) if holder else []
        if holder is None or len(values) != 4:
            return None
        frame, size = (turn(-block.angle) @ holder.matrix).bounds(Rect(*values)), block.main.size
        is_near = abs(frame.y - tight.y) < 0.6 * size and frame.area < 4 * self.canvas.area
        return frame if is_near and holds(frame, tight, 0.6 * size) else None

    def _side(self, thing: Thing, block: Block) -> float:
        if block.side is not None:
            return block.side
        # One line with no anchor: it is centred if it sits in the middle of what it is on.
        under = [t.box for t in self.things.values() if t.order < thing.order and share_in(thing.box, t.box) > 0.9]
        ground = min([self.canvas, *under], key=lambda box: box.area)
        doubt = (0.07 if block.main.font.substituted else 0.02) * thing.box.width
        is_centred = abs(thing.box.center_x - ground.center_x) < doubt + 0.004 * ground.width
        return 0.5 if is_centred and not block.angle and thing.box.width < 0.9 * ground.width else 0.0

    def _art(self, name: str, thing: Thing) -> Element:
        face, form, box, angle = thing.face, thing.form, thing.box, 0.0
        is_named_so = _BACKGROUND.search(labels.words_in(thing.name)) and share_in(self.canvas, box) > 0.8
        kind = "background" if thing.is_backdrop or is_named_so else "image" if thing.is_picture else "shape"
        kind = stated if (stated := thing.marked(labels.TYPE)) in ART_TYPES else kind
        if kind == "background":
            box = common(box, self.canvas) or box
        elif face and form == "box" and not face.matrix.is_square:
            angle = round((face.matrix.angle + 45) % 90 - 45, 2)
            box = _upright_box(thing, angle)
        element = Element(id=name, type=kind, box=_turned_box(box, angle), rotation=angle or UNSET)
        element = element.replace(keep_aspect=thing.fit == "whole" or UNSET, alt=_words(thing)[:2000] or UNSET)
        picture = self._picture_name(name, thing)
        if face is None or face.outline is None:
            inks = {self.styles.paint(leaf.style) if leaf.kind == "shape" else None for leaf in thing.leaves}
            ink = inks.pop() if len(inks) == 1 else None
            element = element.replace(extra={"lettering": True}) if thing.is_lettering else element
            return element.replace(image=picture, color=ink.hex if ink else UNSET, drawing=Drawing("free"))
        corners = [window.corner or 0 for window in thing.windows if not window.spares(thing.box)]
        if radius := round(max([(face.outline.corner or 0) * face.matrix.scale, *corners]), 2):
            element = element.replace(extra={"radius": radius})
        if thing.is_picture:
            return element.replace(image=picture)
        stroked = [leaf for leaf in thing.leaves if leaf.stroke]
        stroke = self.styles.paint(stroked[-1].style, "stroke") if stroked else None
        is_filled = has_paint(face.style, "fill") and form != "line"
        paint = self.styles.paint(face.style) if is_filled else stroke
        is_flat = paint is not None and self.styles.is_flat(face.style, "fill" if is_filled else "stroke")
        is_hollow = form != "line" and (not is_filled or face.outline.is_frame)
        border = stroke.hex if stroke and is_filled else None
        drawing = Drawing("ellipse" if form == "circle" else "box", is_hollow, blend=not is_flat, stroke=border)
        element = element.replace(drawing=UNSET if drawing == Drawing() else drawing)
        return (
            _painted(element, paint, face)
            if is_flat
            else element.replace(image=picture, color=paint.hex if paint else UNSET)
        )

    def _picture_name(self, name: str, thing: Thing) -> str:
        """Where its picture goes if the page is saved as JSON. The sum keeps two designs' pictures apart."""
        total = 0
        for leaf in thing.leaves:
            total = zlib.crc32(repr(leaf.node.values()).encode() + leaf.style["fill"].encode(), total)
        return f"artwork/{re.sub('[^a-z0-9]+', '-', name.lower())}-{zlib.crc32(name.encode(), total):08x}.png"

    def _with_parents(self, elements: list[Element]) -> list[Element]:
        """Each element gets the smallest card, bar or badge that it lies on."""
        placed: list[Element] = []
        cards: list[Element] = []
        for element in elements:
            box, thing = element.rect.rotated(element.rotation or 0), self.things[element.id]
            under = [card for card in cards if holds(card.rect, box, 0.01) and card.rect.area > 1.05 * box.area]
            placed.append(element.replace(parent=min(under, key=lambda e: e.rect.area).id) if under else element)
            if element.type == "shape" and thing.form in ("box", "circle") and not element.rotation:
                cards.append(element)
        return placed

    def _with_title(self, elements: list[Element]) -> list[Element]:
        """Text that is named as a title is one. Failing that, it is the text that is clearly the largest."""
        texts = [
            e for e in elements if e.is_text and (e.opacity or 1) > 0.5 and sum(map(str.isalnum, e.text or "")) > 2
        ]
        stated = {e.id: self.things[e.id].marked(labels.TYPE) for e in elements if e.is_text}
        titles = {name for name, kind in stated.items() if kind == "title"}
        titles |= {e.id for e in texts if not stated[e.id] and _TITLE.search(labels.words_in(e.id))}
        if not titles and texts:
            sizes = sorted(e.font_size or 0 for e in texts)
            largest = [e for e in texts if e.font_size == sizes[-1] and not stated[e.id] and len(e.text or "") < 120]
            if len(largest) == 1 and (len(sizes) == 1 or sizes[-1] > 1.2 * statistics.median(sizes[:-1])):
                titles = {largest[0].id}
        return [element.replace(type="title") if element.id in titles else element for element in elements]


def frame_of(element: Element) -> Matrix:
    """From the corner of the element's box, along its sides, to the canvas."""
    box = element.rect
    return turn(element.rotation or 0, box.center_x, box.center_y) @ Matrix(e=box.x, f=box.y)


def _words(thing: Thing) -> str:
    if thing.block:
        return thing.block.words
    return " ".join(word for leaf in thing.leaves for word in "".join(run.text for run in leaf.runs).split())


def _painted(element: Element, paint: Color | None, part: Part) -> Element:
    share = round(total_opacity(part) * (paint.alpha if paint else 1), 3)
    return element.replace(color=paint.hex if paint else UNSET, opacity=share if share < 1 else UNSET)


def _upright_box(thing: Thing, angle: float) -> Rect:
    boxes = [
        inset(leaf.outline.bounds(turn(-angle) @ leaf.matrix), -leaf.stroke / 2, -leaf.stroke / 2)
        for leaf in thing.leaves
        if leaf.outline
    ]
    return union(boxes)


def _turned_box(upright: Rect, angle: float) -> tuple[float, float, float, float]:
    """The `box` of an element, from where it lies once the canvas is turned back by its angle."""
    centre = turn(angle).at(complex(upright.center_x, upright.center_y))
    width, height = (_tidy(side, 2 if side > 5 else 4) or 0.01 for side in upright[2:])
    return _tidy(centre.real - upright.width / 2), _tidy(centre.imag - upright.height / 2), width, height


def _tidy(value: float, digits: int = 2) -> float:
    """Rounded, and an `int` if it is whole."""
    value = round(value, digits)
    return int(value) if value == int(value) else value
