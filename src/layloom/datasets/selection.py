"""The pages of a data set that can be asked about and measured."""

from collections.abc import Iterable

from layloom.document import Page


def whole_pages(pages: Iterable[Page], sizes: tuple[int, int]) -> list[Page]:
    """Those with from `sizes[0]` to `sizes[1]` elements, all with a type and a box."""
    return [
        page
        for page in pages
        if sizes[0] <= len(page.elements) <= sizes[1] and all(e.is_placed and e.type is not None for e in page.elements)
    ]
