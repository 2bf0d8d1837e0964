"""SVG from design tools: read as a page of objects, and patched where the page has changed."""

from layloom.document import Assets, Design, InputError, Source
from layloom.formats.svg.artwork import Artwork
from layloom.formats.svg.parsing import serialise
from layloom.formats.svg.patching import patched
from layloom.formats.svg.reading import Reading
from layloom.typography import FontBook

__all__ = ["patch", "read"]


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


def _reading(source: Source, fonts: FontBook) -> Reading:
    return Reading(source.data, Assets(source.path.absolute().parent), fonts)
