"""A new deck from any design."""

import io
from dataclasses import replace

from layloom.document import Design
from layloom.formats.pptx.canvases import rescaled
from layloom.formats.pptx.deck import Deck
from layloom.formats.pptx.markup import A
from layloom.formats.pptx.patching import write_pages
from layloom.formats.trees import remove
from layloom.typography import FontBook

_FAMILY = "Arial"  # For text that names none. Every viewer has it, and it is as wide as the family that was measured.
_NOT_OURS = ("thumbnail", "printerSettings", "core-properties", "extended-properties")


def create(design: Design, fonts: FontBook) -> bytes:
    """A slide for each page. All take the first one's size."""
    deck = Deck(_empty_deck())
    for part in ("", deck.part):
        for link in deck.package.links(part).values():
            remove(link.node if link.kind in _NOT_OURS else None)
    for part in deck.package.linked(deck.masters[0].part, "theme"):
        for node in deck.package.xml(part).iterfind(f".//{A}fontScheme/*/{A}latin"):
            node.set("typeface", _FAMILY)
    pages = [rescaled(page, first.width, first.height) for first in design.pages[:1] for page in design.pages]
    write_pages(deck, replace(design, pages=tuple(pages), templates=()), fonts)
    return deck.package.save()


def _empty_deck() -> bytes:
    from pptx import Presentation

    stream = io.BytesIO()
    Presentation().save(stream)
    return stream.getvalue()
