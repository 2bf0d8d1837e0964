"""Jobs that only read a design."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from layloom.api.arguments import DesignLike, PathName, Paths, as_relations, fonts_in, numbered
from layloom.api.files import load
from layloom.assist.changes import Change, page_changes
from layloom.assist.opening import Request, open_fields
from layloom.assist.outline import page_outline
from layloom.checks import Finding, check_page
from layloom.constraints import graph
from layloom.document import Design, InputError, Relation
from layloom.document.relations import RelationLike
from layloom.inference.folders import folder_for

if TYPE_CHECKING:
    from layloom.assist.similar import Match

__all__ = ["changes", "check", "inspect", "listing", "relations", "similar"]


def check(
    design: DesignLike, *, relations: str | Iterable[RelationLike] = (), page: int | None = None, fonts: Paths = ()
) -> list[Finding]:
    """What is wrong, worst first on each page."""
    design, book, request = load(design, fonts=fonts), fonts_in(fonts), Request(relations=as_relations(relations))
    return [
        finding
        for number, chosen in numbered(design, page)
        for finding in check_page(request.stated_on(chosen), book, design.assets, number=number)
    ]


def inspect(design: DesignLike, *, page: int | None = None) -> dict[str, Any]:
    """A short outline: pages, ids, types, boxes and the start of each text."""
    design = load(design)
    pages = [page_outline(chosen, number) for number, chosen in numbered(design, page)]
    return {"pages": pages} | ({"notes": list(design.notes)} if design.notes else {})


def relations(
    design: DesignLike,
    *,
    full: bool = False,
    suggest: bool = False,
    seed: int | None = None,
    model: PathName = "asr",
    page: int | None = None,
) -> list[Relation]:
    """One page's relation graph, less what the rest implies unless `full` is set. `fill` takes it as it is.

    With `suggest` it is the stated relations, and those that ASR's decoder proposes for the open boxes: the likeliest,
    or with a `seed` a sample.
    """
    design = _one_page(design, page)
    if not suggest:
        return graph(design.page, full=full)
    from layloom.inference.asr import load_graph_model
    from layloom.proposers.asr_matrix import suggestions

    task = open_fields(design.page, Request(seed=seed or 0), design.assets)
    rng = None if seed is None else np.random.default_rng(seed)
    return suggestions(task, load_graph_model(folder_for(model)), rng, full)


def listing(design: DesignLike, *, page: int | None = None) -> list[dict[str, Any]]:
    """One page as the JSON nodes of the ASR paper's Listing 1, which `load` reads back."""
    from layloom.fields.graph import known_matrix, matrix_relations
    from layloom.formats.listing import listing_nodes

    chosen = _one_page(design, page).page
    return listing_nodes(chosen, matrix_relations(chosen.ids, known_matrix(chosen, chosen.stated)))


def similar(
    design: DesignLike,
    folder: PathName,
    *,
    n: int = 5,
    model: PathName = "asr",
    page: int | None = None,
    fonts: Paths = (),
    report: Callable[[int], None] = lambda _: None,
) -> list[Match]:
    """The `n` pages under `folder` whose structure is most like one page's, best first.

    Files are indexed when they are first met or have changed, and `report` then gets the count of pages so far.
    """
    from layloom.assist.similar import find_similar
    from layloom.inference.asr import load_graph_model

    if n < 1:
        raise InputError("the number of designs to find must be 1 or more")
    chosen = _one_page(load(design, fonts=fonts), page).page
    return find_similar(chosen, Path(folder), load_graph_model(folder_for(model)), n, lambda: fonts_in(fonts), report)


def changes(before: DesignLike, after: DesignLike) -> list[Change]:
    """Each field that differs between a design and a result made from it."""
    pairs = enumerate(zip(load(before).pages, load(after).pages, strict=True), 1)
    return [change for number, (old, new) in pairs for change in page_changes(old, new, number)]


def _one_page(design: DesignLike, page: int | None) -> Design:
    design = load(design)
    return design.with_pages(chosen for _, chosen in numbered(design, page))
