"""Commands that only read a design."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from layloom import api
from layloom.api.arguments import fonts_in
from layloom.assist.outline import outline_text
from layloom.checks import Finding
from layloom.cli import options
from layloom.cli.pages import each_page
from layloom.cli.terminal import errors_as_json, say, say_json
from layloom.document import Design, InputError, located
from layloom.formats.documents import is_lines
from layloom.formats.files import file_name, write_bytes
from layloom.render import Tile, contact_sheet, flow, to_png, to_svg

_MARKED_PAGES = 48


def check(
    source: options.In,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="Mark the findings on a .png or .svg picture.")
    ] = None,
    relation: options.Relation = None,
    relations: options.Relations = None,
    page: options.PageNumber = None,
    fonts: options.Fonts = None,
    as_json: options.Json = False,
) -> None:
    """Find overflow, overlap, low contrast and the like. Exits with 1 if there is any."""
    findings: list[Finding] = []
    errors: list[dict[str, Any]] = []
    tiles: list[Tile] = []

    def visit(number: int, design: Design) -> None:
        found = [replace(finding, page=number) for finding in api.check(design, relations=stated, fonts=fonts or ())]
        findings.extend(found)
        if unplaced := [element.id for element in design.elements if not element.is_placed]:
            say(f"note: page {number}: not checked, as their boxes are open: {', '.join(unplaced)}", aside=True)
        if output and len(tiles) < _MARKED_PAGES and (found or page or not is_lines(source)):
            tiles.append(Tile(design.page, design.assets, f"page {number}", [(f.elements, f.kind) for f in found]))

    with errors_as_json(as_json):
        if output and output.suffix.lower() not in (".png", ".svg"):
            raise InputError(f"{output}: findings are marked on a picture; name a .png or .svg file")
        stated = options.stated(relation, relations)
        each_page(source, page, visit, lambda error: errors.append(error.to_dict()))
        if output and tiles:
            write_bytes(output, _marked(tiles, output, fonts))
    if as_json:
        say_json({"findings": [finding.to_dict() for finding in findings]} | ({"errors": errors} if errors else {}))
    else:
        lines = [f"page {finding.page}: " * is_lines(source) + finding_text(finding) for finding in findings]
        say("\n".join(lines) or "no findings")
    raise typer.Exit(2 if errors else 1 if findings else 0)


def inspect(source: options.In, page: options.PageNumber = None, as_json: options.Json = False) -> None:
    """Print a short outline: pages, ids, types, boxes and the start of each text."""
    outlines = []

    def visit(number: int, design: Design) -> None:
        outline = api.inspect(design)["pages"][0] | {"page": number}
        if as_json:
            outlines.append(outline)
        else:
            say(outline_text(outline))

    with errors_as_json(as_json):
        failures = each_page(source, page, visit)
    if as_json:
        say_json({"pages": outlines})
    raise typer.Exit(2 if failures else 0)


def relations(
    source: options.In,
    full: Annotated[bool, typer.Option("--full", help="Print the whole matrix, not just what implies it.")] = False,
    page: options.PageNumber = None,
    as_json: options.Json = False,
) -> None:
    """Print the relation graph, in a form that can be edited and passed to --relations."""

    def visit(number: int, design: Design) -> None:
        graph = api.relations(design, full=full)
        if as_json:
            say_json(graph)
        else:
            say("\n".join([f"# page {number}"] * is_lines(source) + [str(relation) for relation in graph]))

    with errors_as_json(as_json):
        failures = each_page(source, page, visit, lambda error: say_json(error.to_dict()) if as_json else None)
    raise typer.Exit(2 if failures else 0)


def schema() -> None:
    """Print the JSON Schema of a document."""
    say(json.dumps(api.json_schema(), indent=2))


def finding_text(finding: Finding) -> str:
    return f"{finding.kind}: {', '.join(finding.elements)}: {finding.message}"


def _marked(tiles: list[Tile], output: Path, folders: list[Path] | None) -> bytes:
    (page, assets, _, marks), fonts = tiles[0], fonts_in(folders or ())
    with located(file_name(output)):
        if output.suffix.lower() == ".png":
            return contact_sheet(flow(tiles), fonts) if tiles[1:] else to_png(page, assets, fonts, marks=marks)
        if tiles[1:]:
            raise InputError("an SVG holds one page; choose a page, or write .png")
        return to_svg(page, assets, fonts, marks=marks).encode()


COMMANDS = (check, inspect, relations, schema)
