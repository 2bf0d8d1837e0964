"""Which data set some pages are, so that a FID network is used only on its own."""

import hashlib
from collections.abc import Sequence

from layloom.document import Page
from layloom.document.kinds import UI_KINDS
from layloom.formats.imports.rico import HEIGHT, WIDTH

_RICO_TYPES = UI_KINDS | {"text", "image"}
_DOCUMENT_TYPES = {
    "publaynet": {"text", "title", "list", "table", "figure"},
    "magazine": {"text", "image", "headline", "text_over_image", "headline_over_image"},
}


def identify(pages: Sequence[Page]) -> str:
    """A public set is known by its labels, whatever the subset or the split; any other by a hash of its layouts."""
    types = {element.kind for page in pages for element in page.elements}
    if types <= _RICO_TYPES and {(page.domain, page.width, page.height) for page in pages} == {("ui", WIDTH, HEIGHT)}:
        return "rico"
    for name, labels in _DOCUMENT_TYPES.items():
        if types == labels and all(page.domain == "document" for page in pages):
            return name
    layouts = sorted(repr([[e.kind for e in page.elements], page.edges().round(6).tolist()]) for page in pages)
    return "sha256:" + hashlib.sha256("".join(layouts).encode()).hexdigest()[:16]
