"""Jobs that only read a design."""

from collections.abc import Iterable
from typing import Any

from layloom.api.arguments import DesignLike, Paths, as_relations, fonts_in, numbered
from layloom.api.files import load
from layloom.assist.changes import Change, page_changes
from layloom.assist.opening import Request
from layloom.assist.outline import page_outline
from layloom.checks import Finding, check_page
from layloom.constraints import graph
from layloom.document import (
    Relation,
)
from layloom.document.relations import RelationLike

__all__ = ["changes", "check", "inspect", "relations"]


def check(
    design: DesignLike, *, relations: str | Iterable[RelationLike] = (), page: int | None = None, fonts: Paths = ()
) -> list[Finding]:
    """What is wrong, worst first on each page."""
    design, book, request = load(design), fonts_in(fonts), Request(relations=as_relations(relations))
    return [
        finding
        for number, chosen in numbered(design, page)
        for finding in check_page(request.stated_on(chosen), book, design.assets, number=number)
    ]


def inspect(design: DesignLike, *, page: int | None = None) -> dict[str, Any]:
    """A short outline: pages, ids, types, boxes and the start of each text."""
    return {"pages": [page_outline(chosen, number) for number, chosen in numbered(load(design), page)]}


def relations(design: DesignLike, *, full: bool = False, page: int | None = None) -> list[Relation]:
    """One page's relation graph, less what the rest implies unless `full` is set. `fill` takes it as it is."""
    design = load(design)
    return graph(design.with_pages(chosen for _, chosen in numbered(design, page)).page, full=full)


def changes(before: DesignLike, after: DesignLike) -> list[Change]:
    """Each field that differs between a design and a result made from it."""
    pairs = enumerate(zip(load(before).pages, load(after).pages, strict=True), 1)
    return [change for number, (old, new) in pairs for change in page_changes(old, new, number)]
