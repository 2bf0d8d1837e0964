"""Jobs that return new designs. Each imports its own machinery, so that the other commands start without it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from layloom.api.arguments import (
    DesignLike,
    Names,
    PathName,
    Paths,
    Size,
    as_names,
    as_paths,
    as_relations,
    as_sizes,
    fonts_in,
    numbered,
)
from layloom.api.files import load
from layloom.api.models import library_for, proposer_for
from layloom.api.sharing import shared
from layloom.assist.opening import CONTENT_MASKS, Request, open_fields
from layloom.document import (
    Assets,
    Brand,
    Design,
    InputError,
    Page,
    located,
    parse_color,
)
from layloom.document.relations import RelationLike
from layloom.proposers import Proposer
from layloom.proposers.house import House
from layloom.typography import FontBook

__all__ = ["fill", "resize", "tidy"]

Progress = Callable[[int, int], None]  # Hears how many pages are done, and of how many.


def fill(
    design: DesignLike,
    *,
    mask: Names = (),
    only: Names = (),
    lock: Names = (),
    add: int = 0,
    palette: Names = (),
    font_list: Names = (),
    like: Paths = (),
    assets: PathName | None = None,
    content_model: PathName = "default",
    relations: str | Iterable[RelationLike] = (),
    margin: float = 0,
    gap: float = 0,
    n: int = 1,
    seed: int = 0,
    model: PathName = "default",
    page: int | None = None,
    fonts: Paths = (),
    progress: Progress | None = None,
) -> list[Design]:
    """Decide every open field, after opening those that `mask` names. Returns up to `n` different designs, best first.

    `assets` is a folder of pictures and of copy in `.txt` files, from which `content_model` chooses.
    `like` names designs to follow, or folders of them. Colours come from `palette` and families from `font_list`,
    or else from the house style or the design's own theme, if there is one.
    Raises `ConflictError` if the relations, locks and given values cannot all hold.
    """
    masks, colors = [name.lower() for name in as_names(mask)], tuple(as_names(palette))
    with located("palette"):
        for color in colors:
            parse_color(color)
    design = load(design, fonts=fonts)
    brand = Brand(colors, tuple(as_names(font_list)))
    asked = Request(masks, as_names(only), as_names(lock), add, as_relations(relations), margin, gap, n, seed, brand)
    filler = _Filler(asked, model, as_paths(like), as_paths(fonts), design.brand, design.assets)
    request, proposer, book = filler.request, filler.proposer, filler.book
    if assets is not None:
        from layloom.assist.picking import Picker
        from layloom.assist.supply import Supply

        supply = Supply(Picker(library_for(assets, content_model), proposer, book), design.assets)
        results = list(
            map(supply.stocked, _alternatives(design, page, partial(supply.fill, request=request), progress))
        )
    elif content := [name for name in masks if name in CONTENT_MASKS]:
        raise InputError(f"the mask {content[0]!r} chooses from a folder of yours; name it with --assets")
    else:
        results = _alternatives(design, page, filler, progress, can_share=True)
    if page or not design.templates or not {"color", "style"} & set(masks):
        return results
    from layloom.assist.coloring import matching_colors

    tasks = [open_fields(one, request, design.assets) for one in design.pages]
    return [matching_colors(design, result, tasks, request.brand, book) for result in results]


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
    progress: Progress | None = None,
) -> list[Design]:
    """Keep the arrangement, and mend alignment, spacing, collisions and text fit.

    There is one tidy version of a design, found without a model, so `n`, `seed` and `model` change nothing.
    """
    request = Request((), as_names(only), as_names(lock), 0, as_relations(relations), margin, gap, n, seed)
    job = partial(_tidied, request, as_paths(fonts))
    fonts_in(fonts)  # A missing folder is an error even where there is no page.
    return _alternatives(load(design, fonts=fonts), page, job, progress, can_share=True)


def resize(
    design: DesignLike,
    to: Size | Sequence[Size],
    *,
    lock: Names = (),
    relations: str | Iterable[RelationLike] = (),
    margin: float = 0,
    gap: float = 0,
    min_font_size: float | None = None,
    n: int = 1,
    seed: int = 0,
    model: PathName = "default",
    page: int | None = None,
    fonts: Paths = (),
    progress: Progress | None = None,
) -> list[Design]:
    """Adapt to another canvas: `"1080x1920"`, `(1080, 1920)`, `"4:3"` or a preset such as `"instagram-story"`.

    Returns up to `n` different designs, best first; for a list of canvases, those of each in turn. Lengths are in the
    new canvas's units. `seed` and `model` matter only where a box is open, as that page is filled first.
    """
    from layloom.assist.resize.brief import Limits
    from layloom.assist.resize.canvases import parse_format
    from layloom.assist.resize.designs import Resizer

    formats, limits = [parse_format(size) for size in as_sizes(to)], Limits(margin, gap, min_font_size)
    if not formats:
        raise InputError("name a size to resize to, such as 1080x1920, 4:3 or instagram-story")
    request = Request((), (), as_names(lock), 0, as_relations(relations), margin, gap, n, seed)
    design, book = load(design, fonts=fonts), fonts_in(fonts)
    for number, chosen in numbered(design, page):
        if not all(element.is_placed for element in chosen.elements):
            design = fill(design, seed=seed, model=model, page=number, fonts=fonts)[0]
    asked = {id(chosen) for _, chosen in numbered(design, page)}
    if page and design.templates and len(design.pages) > 1:
        design = replace(design, notes=(*design.notes, "a deck has one slide size, so every slide is resized"))

    def resized(resizer: Resizer) -> list[Design]:
        def job(chosen: Page) -> list[Page]:
            if id(chosen) not in asked:
                return resizer.page(chosen, 1)
            return resizer.page(request.stated_on(chosen), n, request.held(chosen))

        whole = replace(design, templates=resizer.templates())
        return list(map(resizer.noted, _alternatives(whole, None if design.templates else page, job, progress)))

    return [result for each in formats for result in resized(Resizer(design, each, book, limits))]


@dataclass(frozen=True)
class _Filler:
    """Fills a page. It is pickled without its model and fonts, which another process loads for itself."""

    asked: Request
    model: PathName
    like: tuple[Path, ...]
    fonts: tuple[Path, ...]
    theme: Brand
    assets: Assets

    def __call__(self, page: Page) -> list[Page]:
        from layloom.assist.fill import fill_page

        return fill_page(page, self.request, self.proposer, self.book, self.assets)

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        assets = self.assets if self.assets.artwork else replace(self.assets, embedded=dict(self.assets.embedded))
        return type(self), (self.asked, self.model, self.like, self.fonts, self.theme, assets)

    @cached_property
    def book(self) -> FontBook:
        return fonts_in(self.fonts)

    @cached_property
    def proposer(self) -> Proposer:
        from layloom.proposers.tiling import with_tiling

        proposer = with_tiling(proposer_for(self.model), self.asked.margin, self.asked.gap)
        if not self.like:
            return proposer
        from layloom.assist.examples import following

        return following(self.like, proposer, self.book)

    @cached_property
    def request(self) -> Request:
        own, theme = self.asked.brand, Brand() if isinstance(self.proposer, House) else self.theme
        return replace(self.asked, brand=Brand(own.colors or theme.colors, own.fonts or theme.fonts))


def _tidied(request: Request, fonts: tuple[Path, ...], page: Page) -> list[Page]:
    from layloom.assist.tidy import tidy_page

    held = request.held(page)
    return [tidy_page(request.stated_on(page), fonts_in(fonts), margin=request.margin, gap=request.gap, locked=held)]


def _alternatives(
    design: Design,
    page: int | None,
    job: Callable[[Page], list[Page]],
    progress: Progress | None,
    *,
    can_share: bool = False,
) -> list[Design]:
    """The k-th design has each page's k-th result, or its last where it has fewer."""
    results, chosen = [[unchanged] for unchanged in design.pages], numbered(design, page)
    pages = [one for _, one in chosen]
    with shared(job, pages, _weight, sum(map(_weight, pages)) if can_share else 0) as outcomes:
        for done, ((number, _), (_, outcome)) in enumerate(zip(chosen, outcomes, strict=True), 1):
            with located(f"page {number}" if len(design.pages) > 1 else None):
                results[number - 1] = outcome()
            if progress:
                progress(done, len(chosen))
    count = max(map(len, results), default=1)
    return [replace(design, pages=tuple(own[min(k, len(own) - 1)] for own in results)) for k in range(count)]


def _weight(page: Page) -> int:
    return len(page.elements) + 1
