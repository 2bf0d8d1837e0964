"""SVG from design tools: read as a page of objects, and patched where the page has changed."""

from layloom.document import Assets, Design, Element, InputError, Page, Source
from layloom.document.validate import fresh_id
from layloom.formats.svg.artwork import Artwork
from layloom.formats.svg.parsing import serialise
from layloom.formats.svg.patching import patched
from layloom.formats.svg.reading import Reading
from layloom.render.palette import DARK_GROUND
from layloom.typography import FontBook

__all__ = ["grounded", "patch", "read"]


def read(source: Source, fonts: FontBook) -> Design:
    reading = _reading(source, fonts)
    artwork, linked = Artwork(reading), tuple(name for name in reading.links.values() if name)
    assets = Assets(reading.assets.folder, artwork, artwork, linked)
    return Design((reading.page,), assets, source, notes=tuple(reading.notes()))


def patch(design: Design, fonts: FontBook) -> bytes:
    """The design's own file, with only the nodes rewritten that its page has changed."""
    source, artwork = design.source, design.assets.artwork
    if source is None:
        raise InputError("this design has no SVG file to patch")
    # The first reading is the one to compare with: other fonts would give its text other boxes.
    is_at_hand = isinstance(artwork, Artwork) and artwork.reading.data == source.data
    reading = artwork.reading if isinstance(artwork, Artwork) and is_at_hand else _reading(source, fonts)
    root = patched(reading, design.page, design.assets, fonts)
    return source.data if root is None else serialise(root)


def grounded(design: Design) -> Design:
    """For a format with no clear canvas. Pale artwork with nothing behind it would vanish on white."""
    artwork = design.assets.artwork
    if not isinstance(artwork, Artwork) or not artwork.reading.is_pale:
        return design

    def on_ground(page: Page) -> Page:
        ground = Element(id=fresh_id("ground", set(page.ids)), type="background", box=page.canvas, color=DARK_GROUND)
        return page.with_elements([ground, *page.elements])

    return design.with_pages(map(on_ground, design.pages))


def _reading(source: Source, fonts: FontBook) -> Reading:
    return Reading(source.data, Assets(source.path.absolute().parent), fonts)
