"""Commands that write a design."""

from functools import partial
from typing import Annotated

import typer

from layloom import api
from layloom.assist.resize.canvases import PRESETS, parse_format
from layloom.cli import options
from layloom.cli.delivery import Delivery
from layloom.cli.terminal import errors_as_json

_PRESETS = ", ".join(name for name in PRESETS if not name.endswith("-landscape"))


def fill(
    source: options.In,
    output: options.Out,
    mask: Annotated[
        list[str] | None,
        typer.Option(metavar="layout|position|style|font|color|text|image", help="Open these fields first."),
    ] = None,
    only: options.Only = None,
    lock: options.Lock = None,
    add: Annotated[int, typer.Option(metavar="N", help="Add this many new elements.")] = 0,
    palette: Annotated[options.Ids, typer.Option(metavar="COLOUR,...", help="Choose colours from these.")] = None,
    font_list: Annotated[options.Ids, typer.Option(metavar="NAME,...", help="Choose fonts from these.")] = None,
    like: options.Like = None,
    assets: options.Assets = None,
    content_model: Annotated[str, typer.Option(metavar="default|PATH", help="What chooses the assets.")] = "default",
    relation: options.Relation = None,
    relations: options.Relations = None,
    margin: options.Margin = 0,
    gap: options.Gap = 0,
    n: options.Count = None,
    seed: options.Seed = 0,
    model: options.Model = "default",
    page: options.PageNumber = None,
    fonts: options.Fonts = None,
    as_json: options.Json = False,
) -> None:
    """Decide every null: boxes, fonts, colours, or whole elements."""
    with errors_as_json(as_json):
        job = partial(
            api.fill,
            mask=options.listed(mask),
            only=options.listed(only),
            lock=options.listed(lock),
            add=add,
            palette=options.listed(palette),
            font_list=options.listed(font_list),
            like=like or (),
            assets=assets,
            content_model=content_model,
            relations=options.stated(relation, relations),
            margin=margin,
            gap=gap,
            n=1 if n is None else n,
            seed=seed,
            model=model,
            fonts=fonts or (),
        )
        idle = "" if mask or as_json else "nothing is open, so nothing changed; open some fields, as with --mask layout"
        Delivery(source, output, page, fonts or [], n, "json" if as_json else "findings", if_unchanged=idle).run(job)


def tidy(
    source: options.In,
    output: options.Out,
    only: options.Only = None,
    lock: options.Lock = None,
    relation: options.Relation = None,
    relations: options.Relations = None,
    margin: options.Margin = 0,
    gap: options.Gap = 0,
    n: options.Count = None,
    seed: options.Seed = 0,
    model: options.Model = "default",
    page: options.PageNumber = None,
    fonts: options.Fonts = None,
    as_json: options.Json = False,
) -> None:
    """Keep the arrangement; mend alignment, spacing, collisions and text fit."""
    with errors_as_json(as_json):
        job = partial(
            api.tidy,
            only=options.listed(only),
            lock=options.listed(lock),
            relations=options.stated(relation, relations),
            margin=margin,
            gap=gap,
            n=1 if n is None else n,
            seed=seed,
            model=model,
            fonts=fonts or (),
        )
        Delivery(source, output, page, fonts or [], n, report="json" if as_json else "changes").run(job)


def resize(
    source: options.In,
    to: Annotated[
        list[str],
        typer.Option(
            metavar="SIZE", help=f"1080x1920, a ratio such as 4:3, or one of {_PRESETS}. Repeats; OUT is then a folder."
        ),
    ],
    output: options.Out,
    lock: Annotated[options.Ids, typer.Option(metavar="ID,...", help="Keep these against their nearest edges.")] = None,
    relation: options.Relation = None,
    relations: options.Relations = None,
    margin: options.Margin = 0,
    gap: options.Gap = 0,
    min_font_size: Annotated[float | None, typer.Option(help="The smallest type, where there is room.")] = None,
    n: options.Count = None,
    seed: options.Seed = 0,
    model: options.Model = "default",
    page: options.PageNumber = None,
    fonts: options.Fonts = None,
    as_json: options.Json = False,
) -> None:
    """Adapt a design to another canvas, or to several."""
    with errors_as_json(as_json):
        job = partial(
            api.resize,
            lock=options.listed(lock),
            relations=options.stated(relation, relations),
            margin=margin,
            gap=gap,
            min_font_size=min_font_size,
            n=1 if n is None else n,
            seed=seed,
            model=model,
            fonts=fonts or (),
        )
        sizes = options.listed(to) or [""]
        delivery = Delivery(source, output, page, fonts or [], n, report="json" if as_json else "findings")
        if len(sizes) == 1:
            delivery.run(partial(job, to=sizes))
        else:
            delivery.run_several({parse_format(size).name: partial(job, to=size) for size in sizes})


def convert(
    source: options.In,
    output: options.Out,
    wireframe: Annotated[bool, typer.Option("--wireframe", help="Draw labelled boxes.")] = False,
    page: options.PageNumber = None,
    fonts: options.Fonts = None,
) -> None:
    """Write a design in the format that OUT's extension names, with no model."""
    Delivery(source, output, page, fonts or [], wireframe=wireframe).run(lambda design, **_: [design])


COMMANDS = (fill, tidy, resize, convert)
