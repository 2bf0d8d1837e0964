"""Making one shape what its element now says."""

import math
from dataclasses import dataclass

from layloom.document import Assets, Element, InputError, Rect, parse_color
from layloom.formats.pptx.adding import embed, set_opacity
from layloom.formats.pptx.connectors import spot_on
from layloom.formats.pptx.deck import Deck, Sheet, forms, identity, main_form
from layloom.formats.pptx.graphics import crop_to_cover, fit_grid, scale_linked, scale_outlines
from layloom.formats.pptx.looks import parts_of
from layloom.formats.pptx.markup import FILLS, A, Node, P, add, child, first, name_of
from layloom.formats.pptx.placement import Spot, around, is_near, place, ratio
from layloom.formats.pptx.removing import drop_stale_animations
from layloom.formats.pptx.restyling import Wording, bodies_of, color_of, restyling, wording_of
from layloom.formats.pptx.rewording import write_words
from layloom.formats.pptx.shapes import Item
from layloom.formats.pptx.text import Styles
from layloom.formats.trees import remove
from layloom.render.markup import printable
from layloom.render.palette import opacity_of
from layloom.typography import FontBook, fit_size, measure

_ASPECT_SLIP = 0.002


@dataclass(frozen=True)
class Editor:
    deck: Deck
    sheet: Sheet
    styles: Styles
    assets: Assets
    fonts: FontBook

    def move(self, item: Item, node: Node, new: Element) -> None:
        old, spot = item.element, item.spot_for(new)
        pictures = (
            [] if name_of(node) == "grpSp" else [fill for shape in forms(node) if (fill := _picture(shape)) is not None]
        )
        if pictures and new.keep_aspect and old.type == "image" and new.image == old.image:
            spot = _within(spot, item.spot.box)
        previews = node.findall(f".//{P}oleObj/{P}pic") if name_of(node) == "graphicFrame" else []
        for shape in (*forms(node), *previews):
            if not is_near(spot_on(self.sheet, shape), spot):
                place(shape, spot)
        was, now = item.spot.box, spot.box
        if math.dist(was[2:], now[2:]) < 0.02:
            return
        for fill in pictures if was.area and now.area else ():
            crop_to_cover(fill, was.width / was.height, now.width / now.height)
        if new.keep_aspect and old.type != "group":
            scale_outlines(node, scale_of(old, new))
        if old.type != "group":
            scale_linked(self.sheet, node, was, now)

    def set_type(self, item: Item, node: Node, new: Element, before: Wording) -> None:
        old = item.element
        if new.text and not old.text:
            before = self._first_words(node, new.text)
        elif not before.levels and not any(paragraph.runs for body in before.bodies for paragraph in body.paragraphs):
            before = Wording([], [])
        table = node.find(f"{A}graphic/{A}graphicData/{A}tbl")
        is_regridded = table is not None and (new.rect[2:], new.font_size) != (old.rect[2:], old.font_size)
        if is_regridded and new.text and new.rect.area and new.font_size == old.font_size:
            new = self._fitted(old, new)
        change = restyling(self.sheet.theme, before, old, new, 1.0 if old.text else scale_of(old, new))
        change.write(self.styles, self.sheet, node, before)
        if old.text and new.text is not None and new.text != old.text:
            bodies = bodies_of(self.styles, self.sheet, node)
            for own in [bodies] if table is not None else [[body] for body in bodies]:
                write_words(own, new.text or "")
            drop_stale_animations(self.sheet, main_form(node))
        if table is not None and is_regridded:
            fit_grid(table, new, self.fonts)

    def paint(self, item: Item, node: Node, new: Element) -> None:
        old, shape, theme = item.element, main_form(node), self.sheet.theme
        if new.alt != old.alt and new.alt is not None and (names := identity(shape)) is not None:
            names.set("descr", printable(new.alt or ""))
        if (fill := _picture(shape)) is not None:
            if new.image and new.image != old.image:
                self._embed(fill, new)
            if old.type == "image" and (new.opacity, new.image) != (old.opacity, old.image):
                set_opacity(fill, opacity_of(new))
        elif new.is_text:
            if isinstance(css := new.extra.get("fill"), str) and css != old.extra.get("fill"):
                theme.paint(child(shape, f"{P}spPr"), parse_color(css))
        elif new.color and old.type == "shape" and (new.color, new.opacity) != (old.color, old.opacity):
            for part, look, _ in parts_of(self.sheet, shape):
                properties, was = child(part, f"{P}spPr"), look.fill.color or look.stroke
                if part is shape or (was and was.hex == old.color):  # An illustration keeps its other colours.
                    color = color_of(new.color, new)
                    color = color._replace(alpha=color.alpha * was.alpha) if was and part is not shape else color
                    part.attrib.pop("useBgFill", "")
                    if look.fill.color:
                        theme.paint(properties, color)
                    if (look.stroke and was and look.stroke.hex == was.hex) or not look.fill.color:
                        theme.paint(child(properties, f"{A}ln"), color)

    def paint_background(self, old: Element, new: Element) -> None:
        has_picture = bool(new.image) and new.image != old.image
        if not has_picture and (not new.color or (new.color, new.image) == (old.color, old.image)):
            return
        slide = self.sheet.root.findall(f"{P}cSld")[0]
        remove(slide.find(f"{P}bg"))
        properties = add(add(slide, f"{P}bg"), f"{P}bgPr")
        add(properties, f"{A}effectLst")
        if has_picture:
            self._embed(add(properties, f"{A}blipFill"), new)
        elif new.color:
            self.sheet.theme.paint(properties, parse_color(new.color))

    def _embed(self, fill: Node, element: Element) -> None:
        if not embed(self.sheet, fill, self.assets, element.image or "", element.rect):
            raise InputError(f"{element.image!r} is not a readable picture in the design's folder")

    def _first_words(self, node: Node, text: str) -> Wording:
        if name_of(node) != "sp":
            raise InputError("it cannot hold text; add a text element for the words")
        body = child(node, f"{P}txBody")
        child(body, f"{A}bodyPr")
        child(body, f"{A}p")
        write_words(bodies_of(self.styles, self.sheet, node), text)
        return wording_of(self.styles, self.sheet, node)

    def _fitted(self, old: Element, table: Element) -> Element:
        """A table would grow past a box that its rows do not fit, so its type gives way."""
        was, block = measure(old, self.fonts), measure(table, self.fonts)
        height = table.rect.height * max(ratio(was.height, old.rect.height), 1)
        if block.height <= height and (was.broke_word or not block.broke_word):
            return table
        return table.replace(font_size=min(fit_size(table, self.fonts, table.rect.width, height), block.size))


def scale_of(old: Element, new: Element) -> float:
    """How much what a rigid element holds must grow with it."""
    scale = min(ratio(new.rect.width, old.rect.width, math.inf), ratio(new.rect.height, old.rect.height, math.inf))
    return scale if 0 < scale < math.inf else 1.0


def _picture(shape: Node) -> Node | None:
    fill = shape.find(f"{P}blipFill") if name_of(shape) == "pic" else first(shape.find(f"{P}spPr"), FILLS)
    return fill if fill is not None and name_of(fill) == "blipFill" else None


def _within(spot: Spot, shape: Rect) -> Spot:
    """The largest box of this shape in the middle of the spot."""
    box = spot.box
    if not (box.area and shape.area) or abs(box.width * shape.height / box.height / shape.width - 1) < _ASPECT_SLIP:
        return spot
    scale = min(box.width / shape.width, box.height / shape.height)
    return spot._replace(box=around(box.center_x, box.center_y, shape.width * scale, shape.height * scale))
