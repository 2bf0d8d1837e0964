"""New shapes and slides, made to look as the renderer draws their elements."""

import io
from itertools import compress

from lxml import etree

from layloom.document import UNSET, Assets, Color, Element, InputError, Rect, parse_color
from layloom.document.details import TextFrame
from layloom.formats.pptx.composing import Composer
from layloom.formats.pptx.deck import Deck, Sheet, placeholder, role_of, shapes_in
from layloom.formats.pptx.graphics import crop_to_cover
from layloom.formats.pptx.markup import PIXEL, WHOLE, A, Node, P, R, add, child, number
from layloom.formats.pptx.paths import add_geometry
from layloom.formats.pptx.placement import Spot, place
from layloom.formats.trees import remove
from layloom.render.markup import printable
from layloom.render.palette import CONTROL_KINDS
from layloom.render.pictures import load_picture
from layloom.render.scene import Layer, Scene
from layloom.render.widgets import corner_radius

_SLIDE_TYPE = "application/vnd.openxmlformats-officedocument.presentationml.slide+xml"
_TABLE = "http://schemas.openxmlformats.org/drawingml/2006/table"
_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8": "jpeg", b"GIF8": "gif"}
_LARGEST_SIDE = 2048  # Of an SVG picture, once it is drawn.
_ORIENTATION = 0x0112
_FIRST_SLIDE_ID = 256


def add_slide(deck: Deck, name: str, titled: bool) -> Sheet:
    """An empty slide, on the layout with the fewest placeholders, and with one for a title if that is wanted."""

    def roles(layout: Sheet) -> list[str]:
        return [role for shape in shapes_in(layout.tree) if (role := role_of(placeholder(shape))) in ("title", "body")]

    if not deck.layouts:
        raise InputError("the deck has no layout for a new slide")
    layout = min(deck.layouts, key=lambda layout: (("title" in roles(layout)) != titled, len(roles(layout))))
    root = etree.Element(f"{P}sld", nsmap={"a": A[1:-1], "p": P[1:-1], "r": R[1:-1]})
    tree = add(add(root, f"{P}cSld"), f"{P}spTree")
    _name(add(tree, f"{P}nvGrpSpPr"), "cNvGrpSpPr", 1, "")
    add(tree, f"{P}grpSpPr")
    part = deck.package.add("ppt/slides/slide", ".xml", etree.tostring(root), _SLIDE_TYPE)
    deck.package.link(part, "slideLayout", layout.part)
    listing = child(deck.root, f"{P}sldIdLst")
    last = max((round(number(entry, "id")) for entry in listing), default=_FIRST_SLIDE_ID - 1)
    deck.entries[name] = add(listing, f"{P}sldId", id=last + 1)
    deck.entries[name].set(f"{R}id", deck.package.link(deck.part, "slide", part))
    return Sheet(name, part, deck.package, layout)


def embed(sheet: Sheet, fill: Node, assets: Assets, name: str, box: Rect) -> bool:
    """Make a picture fill show this picture, cropped to cover the box. False if it cannot be read."""
    if not box.area or (picture := load_picture(assets, name, _LARGEST_SIDE)) is None:
        return False
    from PIL import Image

    data = assets.read(name) or b""
    kind = next((kind for mark, kind in _SIGNATURES.items() if data.startswith(mark)), None)
    if kind is None or Image.open(io.BytesIO(data)).getexif().get(_ORIENTATION, 1) != 1:
        kind, stream = "jpeg" if kind == "jpeg" else "png", io.BytesIO()
        picture.save(stream, kind, quality=92)
        data = stream.getvalue()
    part = sheet.package.add_picture(data, kind)
    fill.clear()
    add(fill, f"{A}blip").set(f"{R}embed", sheet.package.link(sheet.part, "image", part))
    add(add(fill, f"{A}stretch"), f"{A}fillRect")
    crop_to_cover(fill, picture.width / picture.height, box.width / box.height)
    return True


def set_opacity(fill: Node, opacity: float) -> None:
    remove(fill.find(f"{A}blip/{A}alphaModFix"))
    if opacity < 1:
        add(child(fill, f"{A}blip"), f"{A}alphaModFix", amt=round(opacity * WHOLE))


class Builder:
    """Adds a page's elements to a sheet."""

    def __init__(self, sheet: Sheet, scene: Scene) -> None:
        self._sheet, self._scene = sheet, scene
        self._last_id = max((round(number(names, "id")) for names in sheet.tree.iter("{*}cNvPr")), default=1)
        has_title = any(role_of(placeholder(shape)) == "title" for shape in shapes_in(sheet.tree))
        above = [] if sheet.parent is None or has_title else shapes_in(sheet.parent.tree)
        self._wants_title = any(role_of(placeholder(shape)) == "title" for shape in above)

    def add(self, layer: Layer) -> Node | None:
        """The element's shape, on top. A group is only a name for its members, and gets none."""
        element, frame = layer.element, layer.element.text_frame
        if layer.kind == "group" and not layer.fill:
            return None
        is_table = layer.kind == "table" and layer.label and frame and frame.lines and all(s.cell for s in frame.lines)
        node = self._table(layer, frame) if frame and is_table else self._picture(layer)
        node = self._shape(layer) if node is None else node
        place(node, Spot(layer.box, layer.rotation, flip_y=element.drawn.rising))
        return node

    def _start(self, tag: str, names: str, options: str, element: Element) -> Node:
        self._last_id += 1
        node = add(self._sheet.tree, f"{P}{tag}")
        described = _name(add(node, f"{P}{names}"), options, self._last_id, element.id)
        if element.alt:
            described.set("descr", printable(element.alt))
        return node

    def _picture(self, layer: Layer) -> Node | None:
        if not layer.element.image or not layer.picture or layer.label:
            return None
        node = self._start("pic", "nvPicPr", "cNvPicPr", layer.element)
        fill = add(node, f"{P}blipFill")
        if not embed(self._sheet, fill, self._scene.assets, layer.element.image, layer.box):
            remove(node)
            return None
        set_opacity(fill, layer.opacity)
        self._outline(node, layer)
        return node

    def _shape(self, layer: Layer) -> Node:
        element, drawn = layer.element, layer.element.drawn
        node = self._start("sp", "nvSpPr", "cNvSpPr", element)
        properties, theme = self._outline(node, layer), self._sheet.theme
        stroke = element.color if drawn.hollow else drawn.stroke
        if layer.kind in CONTROL_KINDS and not layer.label:
            stroke = self._scene.letter_color(layer).hex
        if layer.fill and layer.fill.alpha and not drawn.hollow:
            fill = add(properties, f"{A}blipFill")
            if not (
                layer.picture
                and element.image
                and embed(self._sheet, fill, self._scene.assets, element.image, layer.box)
            ):
                theme.paint(properties, _faded(layer.fill, layer))
        else:
            add(properties, f"{A}noFill")
        if stroke:
            theme.paint(line := add(properties, f"{A}ln", w=PIXEL), _faded(parse_color(stroke), layer))
            for end in compress(("headEnd", "tailEnd"), drawn.heads):
                add(line, f"{A}{end}", type="triangle")
        if layer.kind == "title" and layer.label and self._wants_title:
            add(node[0][-1], f"{P}ph", type="title")
            self._wants_title = False
        elif element.is_text:
            node[0][1].set("txBox", "1")
        if layer.label or element.is_text:
            self._composer(layer).write_body(add(node, f"{P}txBody"), layer.box)
        return node

    def _outline(self, node: Node, layer: Layer) -> Node:
        radius, form = corner_radius(self._scene, layer), layer.element.drawn.form
        preset = form if form in ("ellipse", "line") else "roundRect" if radius and layer.box.area else "rect"
        properties = add(node, f"{P}spPr")
        if layer.element.drawn.path:
            add_geometry(properties, layer.element.drawn.path)
            return properties
        guides = add(add(properties, f"{A}prstGeom", prst=preset), f"{A}avLst")
        if preset == "roundRect":
            add(guides, f"{A}gd", name="adj", fmla=f"val {round(min(radius / min(layer.box[2:]), 0.5) * WHOLE)}")
        return properties

    def _table(self, layer: Layer, frame: TextFrame) -> Node:
        node = self._start("graphicFrame", "nvGraphicFramePr", "cNvGraphicFramePr", layer.element)
        add(node, f"{P}xfrm")
        table = add(add(add(node, f"{A}graphic"), f"{A}graphicData", uri=_TABLE), f"{A}tbl")
        self._composer(layer).write_table(table, frame)
        return node

    def _composer(self, layer: Layer) -> Composer:
        label = layer.label or layer.element
        # A stand-in font may be drawn smaller to fit, but the file names the real one.
        stated = {key: value for key in ("font_size", "line_height") if (value := getattr(layer.element, key))}
        label = label.replace(**({"line_height": UNSET} | stated)) if layer.element.font_size else label
        color = _faded(self._scene.letter_color(layer), layer)
        return Composer(self._sheet.theme, self._scene.fonts, label, layer.lines, color)


def _name(holder: Node, options: str, key: int, name: str) -> Node:
    names = add(holder, f"{P}cNvPr", id=key, name=name)
    add(holder, f"{P}{options}")
    add(holder, f"{P}nvPr")
    return names


def _faded(color: Color, layer: Layer) -> Color:
    return color._replace(alpha=color.alpha * layer.opacity)
