"""The size of a deck's slides, and the plain way to put a page on another."""

from collections.abc import Sequence

from layloom.document import Element, InputError, Page
from layloom.formats.pptx.deck import Deck
from layloom.formats.pptx.markup import PIXEL, P, child, put
from layloom.formats.pptx.placement import Spot, around

_SIDES = (96, 5376)  # A slide's side is from 1 to 56 inches.


def slide_size(pages: Sequence[Page]) -> tuple[float, float]:
    """The pages' size, scaled into the range that PowerPoint allows."""
    sizes = {(page.width, page.height) for page in pages}
    if len(sizes) != 1:
        raise InputError("the slides of a deck must all have one size" if sizes else "there is no page to write")
    width, height = sizes.pop()
    short, long = sorted((width, height))
    if long / short > _SIDES[1] / _SIDES[0]:
        raise InputError(f"a slide can be at most {_SIDES[1] // _SIDES[0]} times as long as it is wide")
    scale = min(max(1, _SIDES[0] / short), _SIDES[1] / long)
    return width * scale, height * scale


def set_size(deck: Deck, width: float, height: float) -> None:
    node = child(deck.root, f"{P}sldSz")
    put(node, "cx", width * PIXEL)
    put(node, "cy", height * PIXEL)
    node.attrib.pop("type", "")  # Keynote refuses a deck whose size is not that of its type.


def rescaled(page: Page, width: float, height: float, *, stretch: bool = False) -> Page:
    """The page scaled to fit and centred; or, with `stretch`, with each element at its share of the new canvas."""
    if (page.width, page.height) == (width, height):
        return page
    across, down = width / page.width, height / page.height
    scale = min(across, down)

    def moved(element: Element) -> Element:
        if not element.is_placed:
            return element
        spot = Spot(element.rect, element.rotation or 0)
        if stretch or element.kind == "background":
            box = spread(spot, across, down, rigid=bool(element.keep_aspect)).box
        else:
            x, y, w, h = (value * scale for value in element.rect)
            box = around(
                x + w / 2 + (width - page.width * scale) / 2, y + h / 2 + (height - page.height * scale) / 2, w, h
            )
        lengths = {key: element.extra.get(key) for key in ("radius", "letter_spacing")}
        extra = {key: value * scale for key, value in lengths.items() if isinstance(value, int | float)}
        size = element.font_size and element.font_size * scale
        return element.replace(box=tuple(box), font_size=size, extra=element.extra | extra)

    return page.replace(width=width, height=height).with_elements(map(moved, page.elements))


def spread(spot: Spot, across: float, down: float, *, rigid: bool) -> Spot:
    """A spot at the same share of a canvas that has been stretched."""
    box = spot.box
    wider, taller = (min(across, down),) * 2 if rigid else (down, across) if spot.is_on_its_side else (across, down)
    return spot._replace(box=around(box.center_x * across, box.center_y * down, box.width * wider, box.height * taller))
