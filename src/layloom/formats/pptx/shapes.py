"""One shape as an element."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from layloom.document import Color, Element, Rect
from layloom.document.details import PLAIN_DRAWING, Drawing
from layloom.formats.pptx.deck import MARGINAL_ROLES, Sheet, identity, main_form, placeholder, role_of
from layloom.formats.pptx.framing import plain, table_cells, table_fields, type_fields
from layloom.formats.pptx.looks import Look, look_of, main_color, parts_of
from layloom.formats.pptx.markup import MATH, PIXEL, WHOLE, A, Node, P, name_of, number
from layloom.formats.pptx.paths import path_of
from layloom.formats.pptx.pictures import Pictures
from layloom.formats.pptx.placement import Spot, around
from layloom.formats.pptx.text import Body, Styles

_EDGE = 0.01  # Of the slide: so near an edge, a thing bleeds.
_SQUARE = 1.25
_BOX_PLACEHOLDERS = {"pic": "image", "clipArt": "image", "media": "image", "tbl": "table", "chart": "figure"}


class Item(NamedTuple):
    """An element, and where in the file it came from."""

    element: Element
    sheet: Sheet  # The one whose part holds the node.
    node: Node | None  # A background has none.
    spot: Spot
    turn: int = 0  # Vertical text is given as level text in a turned box.

    def spot_for(self, element: Element) -> Spot:
        """Where the shape must be for its element to be this one."""
        old, spot = self.element, self.spot
        exact = _across(spot.box) if self.turn else spot.box  # What has not changed is not rounded either.
        box = Rect(*(own if new == was else new for new, was, own in zip(element.rect, old.rect, exact, strict=True)))
        if (element.rotation or 0) != (old.rotation or 0):
            spot = spot._replace(angle=((element.rotation or 0) - self.turn) % 360)
        if element.drawing and element.drawn.rising != old.drawn.rising:
            spot = spot._replace(flip_y=not spot.flip_y)
        return spot._replace(box=_across(box) if self.turn else box)


@dataclass(frozen=True)
class ShapeReader:
    sheet: Sheet  # The one that holds the shapes.
    styles: Styles
    pictures: Pictures
    canvas: Rect

    def item(self, node: Node, spot: Spot) -> Item | None:
        """The shape, with no id yet; or nothing, if it does not show."""
        shape, turn = main_form(node), 0
        kind = name_of(shape)
        fields: dict[str, Any] | None
        if kind == "grpSp":
            fields = self._artwork(shape, spot)
        elif kind == "graphicFrame":
            fields, spot = self._graphic(shape), _as_drawn(shape, spot)
        elif kind not in ("sp", "pic", "cxnSp") or (shape is not node and next(shape.iter(MATH), None) is not None):
            fields = {
                "type": "figure",
                "keep_aspect": True,
            }  # Ink, and equations, which many programs show as pictures.
        else:
            body = self.styles.body(self.sheet, shape)
            fields = self._plain_shape(shape, spot, body)
            turn = body.turn if body and fields and "text" in fields else 0
        if fields is None:
            return None
        names = identity(shape)
        if fields["type"] in ("image", "figure") and names is not None and (alt := names.get("descr", "").strip()):
            fields["alt"] = alt
        return Item(placed(spot, turn, **fields), self.sheet, node, spot, turn)

    def edges_met(self, spot: Spot) -> list[bool]:
        """Whether it reaches the slide's left, top, right and bottom."""
        box, (_, _, width, height) = spot.box.rotated(spot.angle), self.canvas
        gaps = box.x / width, box.y / height, 1 - box.right / width, 1 - box.bottom / height
        return [gap <= _EDGE for gap in gaps]

    def spans(self, spot: Spot) -> bool:
        left, top, right, bottom = self.edges_met(spot)
        return (left and right) or (top and bottom)

    def _plain_shape(self, shape: Node, spot: Spot, body: Body | None) -> dict[str, Any] | None:
        look, mark = look_of(self.sheet, self.sheet.ancestry(shape), spot.box), placeholder(shape)
        picture = shape.find(f"{P}blipFill") if name_of(shape) == "pic" else look.fill.picture
        if mark is not None and not self.sheet.is_slide and mark.get("type") in _BOX_PLACEHOLDERS:
            return {"type": _BOX_PLACEHOLDERS[mark.get("type", "")]}
        if body and body.has_words:
            return self._text(body, look, role_of(mark), spot)
        if picture is not None:
            return self._picture(shape, picture, look, spot)
        if mark is not None:  # An empty placeholder shows only while editing.
            locked = {"locked": True} if role_of(mark) in MARGINAL_ROLES else {}
            return None if self.sheet.is_slide else {"type": "title" if role_of(mark) == "title" else "text", **locked}
        if (color := look.fill.color or look.stroke) is None:
            return None
        hollow = look.fill.color is None
        stroke = look.stroke.hex if look.stroke and not hollow and look.stroke.hex != color.hex else None
        rising = look.form == "line" and spot.flip_x != spot.flip_y
        keeps = look.form == "ellipse" or (look.form == "free" and not self.spans(spot))
        head, tail = look.heads
        heads = (tail, head) if look.form == "line" and spot.flip_x else (head, tail)
        drawing = Drawing(look.form, hollow, look.fill.blend, stroke, rising, path=_path(look, spot), heads=heads)
        return {"type": "shape", **_paint(color), **_details(drawing, look, keeps)}

    def _text(self, body: Body, look: Look, role: str, spot: Spot) -> dict[str, Any]:
        bullets = [bool(p.bullet.strip()) for p in body.paragraphs if any(run.text.strip() for run in p.runs)]
        kind = "title" if role == "title" else "list" if 3 * sum(bullets) >= len(bullets) else "text"
        fields: dict[str, Any] = {"type": kind, **type_fields(body, look.room)}
        fields |= {"locked": True} if role in MARGINAL_ROLES else {}
        if not look.is_painted:
            return fields
        is_square = max(spot.box[2:]) <= _SQUARE * min(spot.box[2:])
        blend, stroke = look.fill.blend or look.fill.picture is not None, look.stroke.hex if look.stroke else None
        keeps = (look.form != "box" and is_square) or look.fill.picture is not None
        path = "" if body.turn else _path(look, spot)  # Upright text has its box turned, and the shape is not.
        fields |= _details(Drawing(look.form, blend=blend, stroke=stroke, path=path), look, keeps)
        if color := look.fill.color:
            alpha = f"{round(color.alpha * 255):02x}" if color.alpha < 1 else ""
            fields["extra"] = fields.get("extra", {}) | {"fill": color.hex + alpha}
        return fields

    def _picture(self, shape: Node, fill: Node, look: Look, spot: Spot) -> dict[str, Any]:
        """A picture may be cut only if it looks like a photograph that frames the slide or fills a placeholder."""
        name = self.pictures.name(self.sheet, fill, spot)
        is_photo = name is not None and self.pictures.views[name].is_photo
        left, top, right, bottom = met = self.edges_met(spot)
        mark = placeholder(shape)
        frames = sum(met) >= 3 or (mark is not None and mark.get("type") == "pic")
        is_decor = not self.sheet.is_slide and top and bottom and (left or right)
        may_cut = look.form == "box" and (is_decor or (is_photo and frames)) and shape.find(".//{*}videoFile") is None
        fields = {"type": "image", **_details(Drawing(look.form), look, not may_cut)} | (
            {"image": name} if name else {}
        )
        if (opacity := number(fill.find(f"{A}blip/{A}alphaModFix"), "amt", WHOLE) / WHOLE) < 1:
            fields["opacity"] = round(max(opacity, 0), 3)
        return fields

    def _artwork(self, group: Node, spot: Spot) -> dict[str, Any] | None:
        color = main_color(parts_of(self.sheet, group))
        has_content = next(group.iter(f"{P}pic", f"{P}graphicFrame", f"{A}blipFill", f"{A}t"), None) is not None
        if color is None and not has_content:
            return None
        paint = {"color": color.hex} if color else {}
        keeps = {"keep_aspect": True} if has_content or not all(self.edges_met(spot)) else {}
        return {"type": "shape", **paint, **keeps, "drawing": Drawing("free", blend=True)}

    def _graphic(self, frame: Node) -> dict[str, Any]:
        if (table := frame.find(f"{A}graphic/{A}graphicData/{A}tbl")) is None:
            return {"type": "figure", "keep_aspect": True}
        cells = table_cells(self.styles, self.sheet, table)
        return {"type": "table"} | (table_fields(cells) if any(body.has_words for _, body in cells) else {})


def placed(spot: Spot, turn: int = 0, **fields: Any) -> Element:
    x, y, width, height = map(plain, _across(spot.box) if turn else spot.box)
    if rotation := plain((spot.angle + turn) % 360) % 360:
        fields["rotation"] = rotation
    return Element(id="shape", box=(x, y, width, height), **fields)


def _as_drawn(frame: Node, spot: Spot) -> Spot:
    """A table is as large as its grid. Google Slides gives every table's frame one arbitrary size."""
    width = sum(number(column, "w") for column in frame.iter(f"{A}gridCol")) / PIXEL
    height = sum(number(row, "h") for row in frame.iter(f"{A}tr")) / PIXEL
    if width <= 0 or height <= 0 or abs(width - spot.box.width) < 1:
        return spot._replace(box=spot.box._replace(height=max(height, spot.box.height)))
    return spot._replace(box=spot.box._replace(width=width, height=height))


def _across(box: Rect) -> Rect:
    return around(box.center_x, box.center_y, box.height, box.width)


def _path(look: Look, spot: Spot) -> str:
    return path_of(look.geometry, spot, is_line=look.form == "line") if look.form in ("free", "line") else ""


def _paint(color: Color) -> dict[str, Any]:
    return {"color": color.hex} | ({"opacity": round(color.alpha, 3)} if color.alpha < 1 else {})


def _details(drawing: Drawing, look: Look, keep_aspect: bool) -> dict[str, Any]:
    fields = {"keep_aspect": keep_aspect, "drawing": drawing != PLAIN_DRAWING and drawing}
    fields["extra"] = look.radius > 0 and {"radius": plain(look.radius)}  # type: ignore[assignment]
    return {key: value for key, value in fields.items() if value}
