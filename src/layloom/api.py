"""A function for each command. The command line calls these and nothing else decides anything."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from layloom.assist.changes import Change, page_changes
from layloom.assist.fill import fill_page
from layloom.assist.opening import Request
from layloom.assist.outline import page_outline
from layloom.assist.tidy import tidy_page
from layloom.checks import Finding, check_page
from layloom.constraints import graph
from layloom.document import (
    UNSET,
    ConflictError,
    Design,
    Element,
    InputError,
    LayloomError,
    Page,
    Relation,
    SolverTimeoutError,
    json_schema,
    located,
    page_from_dict,
)
from layloom.document.errors import needing
from layloom.document.relations import RelationLike
from layloom.formats import designs
from layloom.inference.config import model_folder
from layloom.proposers import Proposer
from layloom.typography import FontBook, font_book

if TYPE_CHECKING:
    from layloom.training.loop import Record

__all__ = [
    "UNSET",
    "Change",
    "ConflictError",
    "Design",
    "Element",
    "Finding",
    "InputError",
    "LayloomError",
    "Page",
    "Relation",
    "SolverTimeoutError",
    "changes",
    "check",
    "convert",
    "evaluate",
    "fill",
    "inspect",
    "json_schema",
    "load",
    "relations",
    "save",
    "tidy",
    "train",
]

PathName = str | PathLike[str]
DesignLike = Design | Page | Mapping[str, Any] | PathName
Names = str | Iterable[str]
Paths = PathName | Iterable[PathName]


def load(source: DesignLike) -> Design:
    """Read a `.json` or `.jsonl` file, or validate a document given as a dict."""
    if isinstance(source, Design):
        return source
    if isinstance(source, str | PathLike):
        return designs.load(Path(source))
    return Design((source if isinstance(source, Page) else page_from_dict(source),))


def save(design: DesignLike, path: PathName, *, wireframe: bool = False, fonts: Paths = ()) -> None:
    """Write `.json`, `.jsonl`, `.svg` or `.png`, whole or not at all."""
    designs.save(load(design), Path(path), fonts_in(fonts), wireframe=wireframe)


def convert(
    design: DesignLike, path: PathName, *, page: int | None = None, wireframe: bool = False, fonts: Paths = ()
) -> None:
    """Save a design, or one page of it, in another format."""
    design = load(design)
    save(design.with_pages(chosen for _, chosen in _numbered(design, page)), path, wireframe=wireframe, fonts=fonts)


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
    masks = [name.lower() for name in _names(mask)]
    request = Request(masks, _names(only), _names(lock), add, _stated(relations), margin, gap, n, seed)
    design, proposer, book = load(design), _proposer(model), fonts_in(fonts)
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
    request = Request((), _names(only), _names(lock), 0, _stated(relations), margin, gap, n, seed)
    book = fonts_in(fonts)

    def tidied(chosen: Page) -> list[Page]:
        return [tidy_page(request.stated_on(chosen), book, margin=margin, gap=gap, locked=request.held(chosen))]

    return _alternatives(load(design), page, tidied)


def check(
    design: DesignLike, *, relations: str | Iterable[RelationLike] = (), page: int | None = None, fonts: Paths = ()
) -> list[Finding]:
    """What is wrong, worst first on each page."""
    design, book, request = load(design), fonts_in(fonts), Request(relations=_stated(relations))
    return [
        finding
        for number, chosen in _numbered(design, page)
        for finding in check_page(request.stated_on(chosen), book, design.assets, number=number)
    ]


def inspect(design: DesignLike, *, page: int | None = None) -> dict[str, Any]:
    """A short outline: pages, ids, types, boxes and the start of each text."""
    return {"pages": [page_outline(chosen, number) for number, chosen in _numbered(load(design), page)]}


def relations(design: DesignLike, *, full: bool = False, page: int | None = None) -> list[Relation]:
    """One page's relation graph, less what the rest implies unless `full` is set. `fill` takes it as it is."""
    design = load(design)
    return graph(design.with_pages(chosen for _, chosen in _numbered(design, page)).page, full=full)


def changes(before: DesignLike, after: DesignLike) -> list[Change]:
    """Each field that differs between a design and a result made from it."""
    pairs = enumerate(zip(load(before).pages, load(after).pages, strict=True), 1)
    return [change for number, (old, new) in pairs for change in page_changes(old, new, number)]


def train(
    data: Paths,
    output: PathName,
    *,
    recipe: str = "layloom",
    minutes: float | None = None,
    steps: int | None = None,
    batch_size: int | None = None,
    start: PathName | None = None,
    shares: Sequence[float] = (),
    unknown_aspect: Paths = (),
    seed: int = 0,
    report: Callable[["Record"], None] = lambda _: None,
) -> "Record":
    """Train a model folder on data sets, from scratch or from the model `start`. An interrupted run resumes."""
    with needing("train"):
        from layloom.training.run import Plan, run_training

    origin = None if start is None else model_folder(start)
    plan = Plan(_paths(data), recipe, minutes, steps, batch_size, origin, tuple(shares), _paths(unknown_aspect), seed)
    return run_training(plan, Path(output), report)


def evaluate(
    model: PathName,
    data: PathName,
    *,
    task: str | None = None,
    split: str = "test",
    limit: int | None = None,
    seed: int = 0,
    sheet: PathName | None = None,
    report: Callable[[int, int], None] = lambda _done, _total: None,
) -> dict[str, Any]:
    """Score a model on a data set, beside the real designs and a baseline."""
    with needing("train"):
        from layloom.evaluation.run import run_evaluation

    picture = None if sheet is None else Path(sheet)
    return run_evaluation(model_folder(model), Path(data), task, split, limit, seed, picture, report)


def fonts_in(folders: Paths) -> FontBook:
    return font_book(_paths(folders))


def _paths(names: Paths) -> tuple[Path, ...]:
    return tuple(map(Path, [names] if isinstance(names, str | PathLike) else names))


def _proposer(model: PathName) -> Proposer:
    # Only `fill` needs ONNX Runtime, which is the slowest import.
    from layloom.inference.runtime import load_model
    from layloom.proposers.flexdm import FlexDMProposer

    return FlexDMProposer(load_model(model_folder(model)))


def _names(names: Names) -> list[str]:
    """`"a, b"` is the same as `["a", "b"]`."""
    return [name.strip() for name in names.split(",") if name.strip()] if isinstance(names, str) else list(names)


def _stated(stated: str | Iterable[RelationLike]) -> Sequence[RelationLike]:
    return [stated] if isinstance(stated, str) else list(stated)


def _numbered(design: Design, page: int | None) -> list[tuple[int, Page]]:
    if page is None:
        return list(enumerate(design.pages, 1))
    if not 1 <= page <= len(design.pages):
        raise InputError(f"there is no page {page}; pages are numbered from 1 to {len(design.pages)}")
    return [(page, design.pages[page - 1])]


def _alternatives(design: Design, page: int | None, job: Callable[[Page], list[Page]]) -> list[Design]:
    """The k-th design has each page's k-th result, or its last where it has fewer."""
    results = [[unchanged] for unchanged in design.pages]
    for number, chosen in _numbered(design, page):
        with located(f"page {number}" if len(design.pages) > 1 else None):
            results[number - 1] = job(chosen)
    count = max(map(len, results), default=1)
    return [replace(design, pages=tuple(own[min(k, len(own) - 1)] for own in results)) for k in range(count)]
