"""A page as SVG or PNG."""

from collections.abc import Callable, Collection, Iterable, Mapping

from layloom.document import Assets, InputError, Page
from layloom.document.color import WHITE
from layloom.document.validate import fresh_id
from layloom.render import placeholders, widgets
from layloom.render.lettering import Typesetter, side_of
from layloom.render.markup import (
    BOX_MARK,
    TYPE_MARK,
    WRAPS_MARK,
    centered,
    escape,
    faded,
    inset,
    number,
    rect,
    tag,
    turned,
)
from layloom.render.overlays import Mark, marked, wire
from layloom.render.palette import CONTROL_KINDS, INK, TINT
from layloom.render.pictures import covering
from layloom.render.raster import rasterise
from layloom.render.scene import NO_ASSETS, Layer, Scene
from layloom.typography import Font, FontBook, Line, font_book, font_of, set_lines

MAX_SIDE = 8192  # Pixels.
_NATURAL_SIDES = (512, 4096)  # A canvas in this range is drawn at a pixel to the unit.
_SMALL_CANVAS_SIDE = 1024
_MAX_PICTURE_SIDE = 4096
_FINEST_TYPE = 0.2  # Pixels.


def to_svg(
    page: Page,
    assets: Assets = NO_ASSETS,
    fonts: FontBook | None = None,
    *,
    wireframe: bool = False,
    marks: Iterable[Mark] = (),
) -> str:
    """A self-contained SVG with live text. Each element is a group with its id."""
    drawing = _Drawing(page, assets, fonts, 2 * _natural_side(page))  # Pictures stay sharp on a dense screen.
    body = drawing.body(wireframe, marks)
    return drawing.document(drawing.typesetter.font_faces() + body, page.width, page.height) + "\n"


def to_png(
    page: Page,
    assets: Assets = NO_ASSETS,
    fonts: FontBook | None = None,
    *,
    wireframe: bool = False,
    marks: Iterable[Mark] = (),
    longest_side: int | None = None,
) -> bytes:
    """A PNG whose longer side has `longest_side` pixels: by default the canvas's own, if that is a usable size."""
    side = _natural_side(page) if longest_side is None else longest_side
    if not 1 <= side <= MAX_SIDE:
        raise InputError(f"a picture's longest side must be from 1 to {MAX_SIDE:,} pixels, not {side:,}")
    drawing = _Drawing(page, assets, fonts, side)
    drawing.is_cropped = True
    width, height = pixel_size(page, side)
    svg = drawing.document(drawing.body(wireframe, marks), width, height)
    return rasterise(svg, drawing.typesetter.used, width, height)


def to_linked_svg(
    page: Page, assets: Assets, fonts: FontBook, link: Callable[[str], str | None]
) -> tuple[str, Mapping[Font, set[str]]]:
    """An SVG for an editor, and the letters that it needs of each font. `link` gives each picture's address."""
    drawing = _Drawing(page, assets, fonts, _natural_side(page))
    drawing.link = link
    return drawing.document(drawing.body(wireframe=False, marks=()), page.width, page.height), drawing.typesetter.used


def fonts_drawn(page: Page, assets: Assets = NO_ASSETS, fonts: FontBook | None = None) -> set[Font]:
    """The fonts that a picture of the page uses, in its artwork too."""
    drawing = _Drawing(page, assets, fonts, 1)
    drawing.body(wireframe=False, marks=())
    return set(drawing.typesetter.used)


def element_markup(
    page: Page, ids: Collection[str], assets: Assets, fonts: FontBook, taken: set[str]
) -> dict[str, str]:
    """Some of a page's elements as groups for another file, in which the ids in `taken` are in use."""
    drawing = _Drawing(page, assets, fonts, 2 * _natural_side(page))
    drawing.ids |= taken
    return {layer.element.id: drawing.group(layer) for layer in drawing.scene.layers if layer.element.id in ids}


def substitutions(page: Page, fonts: FontBook | None = None) -> dict[str, str]:
    """Each family that the page names but is missing, with the one drawn in its place."""
    matches = ((e.font, font_of(e, fonts or font_book())) for e in page.elements if e.font and e.text)
    return {name: match.family for name, match in matches if match.substituted}


def undrawable(page: Page, fonts: FontBook | None = None) -> str:
    """The characters that no font here has. A PNG shows them as empty boxes."""
    lines = (line for e in page.elements if e.text and e.is_placed for line in set_lines(e, fonts or font_book()))
    return "".join(dict.fromkeys(c for line in lines for words, font, _ in line.runs if font is None for c in words))


def pixel_size(page: Page, longest_side: int) -> tuple[int, int]:
    scale = longest_side / max(page.width, page.height)
    return max(round(page.width * scale), 1), max(round(page.height * scale), 1)


def _natural_side(page: Page) -> int:
    side = round(max(page.width, page.height))
    return _SMALL_CANVAS_SIDE if side < _NATURAL_SIDES[0] else min(side, _NATURAL_SIDES[1])


class _Drawing:
    def __init__(self, page: Page, assets: Assets, fonts: FontBook | None, longest_side: int) -> None:
        self.scene = Scene(page, fonts or font_book(), assets)
        self.typesetter = Typesetter(self.scene.fonts)
        self._scale = longest_side / max(page.width, page.height)
        self.ids = set(page.ids)
        self.link: Callable[[str], str | None] | None = None
        self.is_cropped = False  # Lines that cannot be seen can be left out.

    def document(self, content: str, width: float, height: float) -> str:
        frame = f"0 0 {number(self.scene.page.width)} {number(self.scene.page.height)}"
        # Whole pixels seldom have exactly the canvas's shape, and keeping it would leave a clear sliver.
        aspect = None if (width, height) == self.scene.page.canvas[2:] else "none"
        namespace = "http://www.w3.org/2000/svg"
        return tag(
            "svg", content, xmlns=namespace, width=width, height=height, viewBox=frame, preserveAspectRatio=aspect
        )

    def body(self, wireframe: bool, marks: Iterable[Mark]) -> str:
        scene = self.scene
        if scene.assets.artwork is not None and not wireframe:
            parts = [scene.assets.artwork.markup(scene.page, scene.assets, self.typesetter, marked=bool(self.link))]
        else:
            paper = rect(scene.page.canvas, WHITE if wireframe else scene.canvas)
            parts = [paper] if wireframe or not self._is_covered() else []
            parts += [self.group(layer, wireframe) for layer in scene.layers]
        return "\n".join(["", *parts, marked(scene, marks, self.typesetter)])

    def group(self, layer: Layer, wireframe: bool = False) -> str:
        element = layer.element
        content = wire(self.scene, layer, self.typesetter) if wireframe else self._paint(layer) + self._words(layer)
        title = tag("title", escape(element.alt)) if element.alt else ""
        opacity = None if wireframe or layer.opacity == 1 else layer.opacity
        marks = {} if wireframe else {TYPE_MARK: layer.kind}
        if layer.lines and not wireframe:
            marks[BOX_MARK] = " ".join(map(number, layer.box))
            marks[WRAPS_MARK] = " ".join(str(row) for row, line in enumerate(layer.lines) if line.span.start)
        transform = turned(layer.box, layer.rotation)
        return tag("g", title + content, id=element.id, transform=transform, opacity=opacity, **marks)

    def _is_covered(self) -> bool:
        """Whether the first element hides the canvas, which then need not be a second background."""
        first = self.scene.layers[0] if self.scene.layers else None
        if not first or first.kind != "background" or first.picture or first.element.extra or first.element.drawing:
            return False
        is_solid = first.fill is not None and first.fill.alpha * first.opacity == 1
        return is_solid and not first.rotation and first.box == self.scene.page.canvas

    def _paint(self, layer: Layer) -> str:
        scene = self.scene
        if not layer.box.area and layer.element.drawn.form != "line":
            return ""
        if layer.picture and (picture := self._picture(layer)):
            return picture
        if layer.kind in CONTROL_KINDS:
            return widgets.control(scene, layer)
        if layer.fill is None:
            return ""
        if layer.kind == "figure":
            return rect(layer.box, layer.fill if layer.stated else faded(TINT, 0.6)) + placeholders.chart(layer.box)
        if layer.picture:
            return self._rounded(layer, placeholders.landscape(layer.box, layer.fill))
        surface = widgets.surface(scene, layer, layer.fill)
        if layer.kind == "table" and not layer.lines:
            return surface + placeholders.table(layer.box, 1.5 * self._pitch(layer), scene.letter_color(layer))
        return surface

    def _picture(self, layer: Layer) -> str:
        x, y, width, height = layer.box
        scale = min(self._scale, _MAX_PICTURE_SIDE / max(width, height))
        name = layer.element.image
        if self.link:
            uri, fit = name and self.link(name), "xMidYMid slice"
        else:
            uri, fit = name and covering(self.scene.assets, name, width * scale, height * scale), "none"
        if not uri:
            return ""
        return self._rounded(
            layer, tag("image", x=x, y=y, width=width, height=height, preserveAspectRatio=fit, href=uri)
        )

    def _rounded(self, layer: Layer, content: str) -> str:
        if not (radius := widgets.corner_radius(self.scene, layer)):
            return content
        name = fresh_id("corners", self.ids, start=layer.index)
        return tag("clipPath", rect(layer.box, None, radius), id=name) + tag("g", content, clip_path=f"url(#{name})")

    def _words(self, layer: Layer) -> str:
        element, box = layer.element, layer.box
        if not layer.label and (not element.is_text or element.text == ""):
            return ""
        color = self.scene.letter_color(layer)
        if layer.label:
            lines = [line for line in layer.lines if not self.is_cropped or self._may_show(layer, line)]
            return self.typesetter.text(layer.label, lines, color)
        pitch = self._pitch(layer)
        if layer.kind in ("text_button", "input"):
            bar = centered(box, min(0.5 * box.width, 5 * pitch), min(box.height / 2, pitch))
            if layer.kind == "input":
                bar = bar._replace(x=box.x + min(0.6 * pitch, box.width / 8))
            return placeholders.greeked(bar, pitch, faded(color, 0.16 if color == INK else 0.6))
        share = side_of(element.align)
        strength = 0.8 if layer.kind == "title" else 0.55 if element.color else 0.26
        return placeholders.greeked(box, pitch, faded(color, strength), share=share, bullets=layer.kind == "list")

    def _may_show(self, layer: Layer, line: Line) -> bool:
        reach = layer.bounds(inset(line.letters, -4 * line.size, -4 * line.size))  # With its bullet and its swashes.
        page = self.scene.page
        is_on_canvas = reach.right > 0 and reach.bottom > 0 and reach.x < page.width and reach.y < page.height
        return is_on_canvas and line.size * self._scale > _FINEST_TYPE

    def _pitch(self, layer: Layer) -> float:
        """The distance between greeked lines."""
        if layer.element.font_size:
            return layer.element.font_size * (layer.element.line_height or 1.2)
        units = 6.5 if self.scene.domain == "document" else 19
        return units * self.scene.unit * (1.5 if layer.kind == "title" else 1)
