"""Jobs that return new designs."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from layloom.api.arguments import DesignLike, Names, PathName, Paths, as_names, as_relations, fonts_in, numbered
from layloom.api.files import load
from layloom.api.models import proposer_for
from layloom.assist.fill import fill_page
from layloom.assist.opening import Request
from layloom.assist.tidy import tidy_page
from layloom.document import (
    Design,
    Page,
    located,
)
from layloom.document.relations import RelationLike

__all__ = ["fill", "tidy"]


def fill(
    design: DesignLike,
    *,
    mask: Names = (),
    only: Names = (),
    lock: Names = (),
    add: int = 0,
    relations: str | Iterable[RelationLike] = (),
    margin: float = 0,
    gap: float = 0,
    n: int = 1,
    seed: int = 0,
    model: PathName = "default",
    page: int | None = None,
    fonts: Paths = (),
) -> list[Design]:
    """Decide every open field, after opening those that `mask` names. Returns up to `n` different designs, best first.

    Raises `ConflictError` if the relations, locks and given values cannot all hold.
    """
    masks = [name.lower() for name in as_names(mask)]
    request = Request(masks, as_names(only), as_names(lock), add, as_relations(relations), margin, gap, n, seed)
    design, proposer, book = load(design), proposer_for(model), fonts_in(fonts)
    return _alternatives(design, page, lambda chosen: fill_page(chosen, request, proposer, book, design.assets))


def tidy(
    design: DesignLike,
    *,
    only: Names = (),
    lock: Names = (),
    relations: str | Iterable[RelationLike] = (),
    margin: float = 0,
    gap: float = 0,
    n: int = 1,
    seed: int = 0,
    model: PathName = "default",
    page: int | None = None,
    fonts: Paths = (),
) -> list[Design]:
    """Keep the arrangement, and mend alignment, spacing, collisions and text fit.

    There is one tidy version of a design, found without a model, so `n`, `seed` and `model` change nothing.
    """
    request = Request((), as_names(only), as_names(lock), 0, as_relations(relations), margin, gap, n, seed)
    book = fonts_in(fonts)

    def tidied(chosen: Page) -> list[Page]:
        return [tidy_page(request.stated_on(chosen), book, margin=margin, gap=gap, locked=request.held(chosen))]

    return _alternatives(load(design), page, tidied)


def _alternatives(design: Design, page: int | None, job: Callable[[Page], list[Page]]) -> list[Design]:
    """The k-th design has each page's k-th result, or its last where it has fewer."""
    results = [[unchanged] for unchanged in design.pages]
    for number, chosen in numbered(design, page):
        with located(f"page {number}" if len(design.pages) > 1 else None):
            results[number - 1] = job(chosen)
    count = max(map(len, results), default=1)
    return [replace(design, pages=tuple(own[min(k, len(own) - 1)] for own in results)) for k in range(count)]
