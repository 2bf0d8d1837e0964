"""Commands that only read a design."""

import functools
import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from layloom import api
from layloom.api.arguments import fonts_in
from layloom.assist.outline import outline_text
from layloom.checks import Finding
from layloom.cli import options
from layloom.cli.pages import each_page
from layloom.cli.terminal import errors_as_json, say, say_json
from layloom.document import Design, InputError, LayloomError, located
from layloom.formats.documents import is_lines
from layloom.formats.files import file_name, write_bytes
from layloom.render import Tile, contact_sheet, flow, to_png, to_svg

if TYPE_CHECKING:
    from layloom.assist.similar import Match

_MARKED_PAGES, _SHEET_ROWS, _INDEX_NOTES = 48, 12, 2000
_GraphModel = Annotated[str, typer.Option(metavar="asr|PATH", help="The shipped ASR model, or an ASR model folder.")]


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
    numbers: list[int] = []

    def visit(number: int, design: Design) -> None:
        found = [replace(finding, page=number) for finding in api.check(design, relations=stated, fonts=fonts or ())]
        findings.extend(found)
        numbers.append(number)
        if unplaced := [element.id for element in design.elements if not element.is_placed]:
            say(f"note: page {number}: not checked, as their boxes are open: {', '.join(unplaced)}", aside=True)
        if output:
            tiles.append(Tile(design.page, design.assets, f"page {number}", [(f.elements, f.kind) for f in found]))
        if len(tiles) > _MARKED_PAGES:  # Pages with no finding make way for those that have one.
            del tiles[max(range(len(tiles)), key=lambda index: (not tiles[index].marks, index))]

    with errors_as_json(as_json):
        if output and output.suffix.lower() not in (".png", ".svg"):
            raise InputError(f"{output}: findings are marked on a picture; name a .png or .svg file")
        stated = options.stated(relation, relations)
        each_page(source, page, visit, lambda error: errors.append(error.to_dict()), fonts=fonts or ())
        if output and tiles:
            write_bytes(output, _marked(tiles, output, fonts))
    if as_json:
        say_json({"findings": [finding.to_dict() for finding in findings]} | ({"errors": errors} if errors else {}))
    else:
        is_paged = is_lines(source) or max(numbers, default=1) > 1
        lines = [f"page {finding.page}: " * is_paged + finding_text(finding) for finding in findings]
        say("\n".join(lines) or "no findings")
    raise typer.Exit(2 if errors else 1 if findings else 0)


def inspect(
    source: options.In, page: options.PageNumber = None, fonts: options.Fonts = None, as_json: options.Json = False
) -> None:
    """Print a short outline: pages, ids, types, boxes and the start of each text."""
    outlines = []
    notes: dict[str, None] = {}

    def visit(number: int, design: Design) -> None:
        outline = api.inspect(design)["pages"][0] | {"page": number}
        if as_json:
            outlines.append(outline)
            notes.update(dict.fromkeys(design.notes))
        else:
            say(outline_text(outline))

    with errors_as_json(as_json):
        failures = each_page(source, page, visit, fonts=fonts or ())
    if as_json:
        say_json({"pages": outlines} | ({"notes": list(notes)} if notes else {}))
    raise typer.Exit(2 if failures else 0)


def relations(
    source: options.In,
    full: Annotated[bool, typer.Option("--full", help="Print the whole matrix, not just what implies it.")] = False,
    suggest: Annotated[bool, typer.Option("--suggest", help="Propose relations for the open boxes.")] = False,
    seed: Annotated[int | None, typer.Option(help="Suggest a sample, and not the likeliest graph.")] = None,
    model: _GraphModel = "asr",
    listing: Annotated[bool, typer.Option("--listing", help="Print the ASR paper's JSON of nodes.")] = False,
    page: options.PageNumber = None,
    fonts: options.Fonts = None,
    as_json: options.Json = False,
) -> None:
    """Print the relation graph, in a form that can be edited and passed to --relations."""
    printer = _PagePrinter(source)

    def visit(number: int, design: Design) -> None:
        graph = (
            api.relations(design, full=full, suggest=suggest, seed=seed, model=model) if suggest or not listing else []
        )
        if listing:
            say_json(api.listing(design.page.replace(relations=tuple(graph)) if suggest else design))
        elif as_json:
            say_json(graph)
        else:
            stated = len(design.page.stated)
            printer.add(number, map(str, [*graph[:stated], "# suggested", *graph[stated:]] if suggest else graph))

    with errors_as_json(as_json):
        failures = each_page(source, page, visit, _failed(as_json), fonts=fonts or ())
    printer.flush()
    raise typer.Exit(2 if failures else 0)


def similar(
    source: options.In,
    folder: Annotated[Path, typer.Option("--in", metavar="DIR", help="The folder to search, at any depth.")],
    count: Annotated[int, typer.Option("-n", metavar="N", help="How many to find.")] = 5,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="Draw IN and its matches on a .png sheet.")
    ] = None,
    wireframe: Annotated[bool, typer.Option("--wireframe", help="Draw the sheet as boxes.")] = False,
    model: _GraphModel = "asr",
    page: options.PageNumber = None,
    fonts: options.Fonts = None,
    as_json: options.Json = False,
) -> None:
    """Find the designs of like structure in a folder, best first."""
    printer = _PagePrinter(source)
    rows: list[list[Tile]] = []
    opened = functools.lru_cache(maxsize=8)(lambda path: api.load(path, fonts=fonts or ()))

    def tile(match: Match) -> Tile:
        found = opened(match.path)
        caption = f"{match.score:.2f} {match.path.name}" + f" p{match.page}" * (match.pages > 1)
        return Tile(found.pages[match.page - 1], found.assets, caption)

    def visit(number: int, design: Design) -> None:
        matches = api.similar(design, folder, n=count, model=model, fonts=fonts or (), report=report)
        if as_json:
            say_json({"page": number, "matches": [match.to_dict() for match in matches]})
        else:
            printer.add(number, map(str, matches))
        if output and len(rows) < _SHEET_ROWS:
            rows.append([Tile(design.page, design.assets, f"query, page {number}"), *map(tile, matches)])

    def report(pages: int) -> None:
        if pages % _INDEX_NOTES == 0:
            say(f"indexed {pages:,} pages", aside=True)

    with errors_as_json(as_json):
        if output and output.suffix.lower() != ".png":
            raise InputError(f"{output}: the matches are drawn on a picture; name a .png file")
        failures = each_page(source, page, visit, _failed(as_json), fonts=fonts or ())
        printer.flush()
        if output and rows:
            sheet = contact_sheet(rows if rows[1:] else flow(rows[0]), fonts_in(fonts or ()), wireframe=wireframe)
            write_bytes(output, sheet)
    raise typer.Exit(2 if failures else 0)


def _failed(as_json: bool) -> Callable[[LayloomError], None]:
    """With `--json`, a line that fails has its error in its place."""
    return lambda error: say_json(error.to_dict()) if as_json else None


class _PagePrinter:
    """Heads each page's lines with its number, if there are several. JSON Lines is printed as it comes."""

    def __init__(self, source: Path) -> None:
        self._streams = is_lines(source)
        self._held: dict[int, list[str]] = {}

    def add(self, number: int, lines: Iterable[str]) -> None:
        self._held[number] = list(lines)
        if self._streams:
            self.flush()

    def flush(self) -> None:
        for number, lines in self._held.items():
            say("\n".join([f"# page {number}"] * (self._streams or max(self._held) > 1) + lines))
        self._held.clear()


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


COMMANDS = (check, inspect, relations, similar, schema)
