"""SVG from design tools: read as a page of objects, and patched where the page has changed."""

from layloom.document import Assets, Design, Source
from layloom.formats.svg.reading import Reading
from layloom.typography import FontBook

__all__ = ["read"]


def read(source: Source, fonts: FontBook) -> Design:
    reading = Reading(source.data, Assets(source.path.absolute().parent), fonts)
    return Design((reading.page,), reading.assets, source, notes=tuple(reading.notes()))
