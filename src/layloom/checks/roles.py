"""What an element is there for, which decides what counts as a fault in it."""

from layloom.document import Rect
from layloom.document.kinds import BACKGROUND_KINDS
from layloom.render.scene import Layer, Scene

_QUOTES = "\"'\u2018\u2019\u201c\u201d\u201e "
_FAINT = 0.3  # Opacity up to which words are a texture.
_HEADLINE = 28
_MARGIN = 0.15  # Of a slide's height.
_DISPLAY = 100  # Scene units: type a quarter as tall as the canvas's shorter side is a picture more than a message.


def is_visible(layer: Layer) -> bool:
    return layer.opacity > 0 and (bool(layer.lines) or (layer.box.area > 0 and not is_blank(layer)))


def is_blank(layer: Layer) -> bool:
    return layer.element.is_text and layer.fill is None and isinstance(layer.element.text, str) and not layer.lines


def is_reading(layer: Layer) -> bool:
    """Whether it holds words that someone is meant to read, or keeps a place for them."""
    has_words = bool(layer.lines) or layer.element.is_text
    return has_words and layer.opacity > _FAINT and is_visible(layer) and not is_ornament(layer)


def is_ornament(layer: Layer) -> bool:
    """A lone quotation mark, which covers little of its line and is hung by eye."""
    return len(layer.lines) == 1 and layer.fill is None and not layer.lines[0].text.strip(_QUOTES)


def is_display(scene: Scene, layer: Layer) -> bool:
    """Giant type, which designers crop and layer on purpose."""
    return bool(layer.lines) and layer.lines[0].size >= _DISPLAY * scene.unit


def is_headline(scene: Scene, layer: Layer) -> bool:
    """A poster's large type, which can be read across an edge or against other lettering."""
    return scene.domain == "graphic" and bool(layer.lines) and layer.lines[0].size >= _HEADLINE * scene.unit


def is_backdrop(scene: Scene, layer: Layer) -> bool:
    fills_canvas = layer.box.width >= 0.98 * scene.page.width and layer.box.height >= 0.85 * scene.page.height
    return layer.kind in BACKGROUND_KINDS or (fills_canvas and not layer.element.is_text)


def is_decoration(scene: Scene, layer: Layer) -> bool:
    """Shapes, and a poster's or slide's pictures: they may bleed, and lie over one another."""
    if layer.kind in ("shape", "group") or layer.kind in BACKGROUND_KINDS:
        return True
    return layer.picture and scene.domain in ("graphic", "slide")


def is_furniture(scene: Scene, layer: Layer) -> bool:
    """What a slide has from its master: art, and footers that are meant to be quiet."""
    if scene.domain != "slide" or not layer.element.locked:
        return False
    is_marginal = not _MARGIN < layer.box.center_y / scene.page.height < 1 - _MARGIN
    return is_marginal or layer.element.id.startswith(("master.", "layout."))


def is_parked(scene: Scene, layer: Layer) -> bool:
    """Beside a slide, where nothing else that is wrong with it can be seen."""
    left, top, right, bottom = scene.edges[layer.index]
    return scene.domain == "slide" and bool(min(right, bottom, scene.page.width - left, scene.page.height - top) <= 0)


def marks_of(layer: Layer) -> list[Rect]:
    """Where its words are, before rotation: each line's letters, or the whole box if it has none yet."""
    return [line.letters for line in layer.lines] or [layer.box]


def extent(layer: Layer) -> Rect:
    """The upright bounds of its words on the canvas."""
    lefts, tops, rights, bottoms = zip(*(mark.edges for mark in marks_of(layer)), strict=True)
    left, top = min(lefts), min(tops)
    return layer.bounds(Rect(left, top, max(rights) - left, max(bottoms) - top))
