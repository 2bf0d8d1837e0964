"""Running a job over IN, writing its results to OUT, and saying what happened."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

import typer

from layloom import api
from layloom.api.arguments import fonts_in, numbered
from layloom.api.changing import Progress
from layloom.cli.looking import finding_text
from layloom.cli.pages import each_line
from layloom.cli.terminal import progress, say, say_json
from layloom.document import Assets, Design, InputError, LayloomError, Page, located, page_to_dict
from layloom.formats.designs import carry_pictures, is_imported, output_format
from layloom.formats.documents import is_lines, json_line, parse_page
from layloom.formats.files import STANDARD_STREAM, file_name, write_bytes, writing
from layloom.render import Tile, contact_sheet, flow, substitutions, undrawable
from layloom.render.pictures import swatch
from layloom.render.sheet import MAX_TILES

_SHEET_PAGES = 6
_MOST_FINDINGS = 12  # That are printed for a file of many pages.
_ONE_PAGE = (".json", ".svg", ".png")  # With `--page`, these get that page alone.
_DRAWN = (".png", ".svg", ".pdf")


class Job(Protocol):
    def __call__(
        self, design: Design, /, *, page: int | None = None, progress: Progress | None = None
    ) -> list[Design]: ...


class _Order(NamedTuple):
    """A job, and the files for its results, best first."""

    name: str
    job: Job
    targets: list[Path]


@dataclass
class Delivery:
    source: Path
    output: Path
    page: int | None
    fonts: list[Path]
    alternatives: int | None = None  # With a number, `output` is a folder.
    report: Literal["nothing", "findings", "changes", "json"] = "nothing"
    wireframe: bool = False
    if_unchanged: str = ""  # A note for a file that comes back as it was.
    _sheet: dict[object, list[Tile]] = field(default_factory=dict)
    _told: set[str] = field(default_factory=set)

    def run(self, job: Job) -> None:
        self.run_several({"": job})

    def run_several(self, jobs: Mapping[str, Job]) -> None:
        """Each job's result takes its name, in the folder `output`."""
        for job in jobs.values():
            job(Design(()))  # A bad option is one error at once, and not one for each line.
        if self.alternatives is None and "" in jobs:
            output_format(self.output)
        elif self.output == STANDARD_STREAM or self.output.is_file():
            raise InputError(f"{self.output}: with {'-n' if '' in jobs else 'several sizes'}, OUT is a folder")
        if is_lines(self.source):
            failures = sum(map(self._run_lines, self._orders(jobs, self.source.suffix.lower())))
        else:
            failures = self._run_file(jobs)
        if rows := list(self._sheet.values()):
            sheet = contact_sheet(rows if rows[1:] else flow(rows[0]), fonts_in(self.fonts))
            write_bytes(self.output / "sheet.png", sheet)
        raise typer.Exit(2 if failures else 0)

    def _orders(self, jobs: Mapping[str, Job], suffix: str) -> list[_Order]:
        def targets(name: str) -> list[Path]:
            if self.alternatives is None and not name:
                return [self.output]
            names = [f"{name}/{k}".lstrip("/") for k in range(1, (self.alternatives or 0) + 1)] or [name]
            paths = [self.output / (each + suffix) for each in names]
            if self.source.resolve() in map(Path.resolve, paths):
                raise InputError(f"{self.source}: a result would overwrite it; choose another folder")
            return paths

        return [_Order(name, job, targets(name)) for name, job in jobs.items()]

    def _run_file(self, jobs: Mapping[str, Job]) -> int:
        """Nothing is written until every job is done."""
        design, suffix = api.load(self.source, fonts=self.fonts), self.source.suffix.lower() or ".json"
        if is_imported(design):
            suffix = ".json" if len(design.pages) == 1 or self.page else ".jsonl"
        orders = self._orders(jobs, suffix)
        done: list[list[Design]] = []
        self._note(design.notes)
        with located(file_name(self.source)), progress() as show:
            numbers = [number for number, _ in numbered(design, self.page)]
            for order in orders:

                def report(count: int, total: int, name: str = order.name) -> None:
                    show(f"{name} page {count:,} of {total:,}".strip(), (len(done) + count / total) / len(orders))

                done.append(order.job(design, page=self.page, progress=report))
        for order, results in zip(orders, done, strict=True):
            self._save(order, results)
            self._tell(order, design, results, numbers)
            if self.if_unchanged and not api.changes(design, results[0]):
                self._note([self.if_unchanged])
        return 0

    def _run_lines(self, order: _Order) -> int:
        streams = is_lines(order.targets[0]) or order.targets[0] == STANDARD_STREAM
        return self._stream(order) if streams and not self.wireframe else self._gather(order)

    def _stream(self, order: _Order) -> int:
        """JSON Lines, line for line. A page with fewer alternatives than there are files repeats its last."""
        with ExitStack() as stack:
            files = [stack.enter_context(writing(target)) for target in order.targets]

            def write(*lines: bytes) -> None:
                for k, file in enumerate(files):
                    file.write(lines[min(k, len(lines) - 1)])

            def visit(number: int, design: Design, results: list[Design]) -> None:
                for result in results:
                    carry_pictures(result.page, result.assets, order.targets[0])
                write(*(json_line(page_to_dict(result.page)) for result in results))
                self._tell(order, design, results, [1], number - 1)

            def failed(error: LayloomError) -> None:
                write(json_line(error.to_dict()))
                if self.report == "json":
                    say_json(error.to_dict(), aside=self.output == STANDARD_STREAM)

            def passed(line: bytes) -> None:
                write((line + b"\n") * self._keeps_others(order.targets[0]))

            return each_line(self.source, self.page, order.job, visit, failed, passed)

    def _gather(self, order: _Order) -> int:
        """JSON Lines into one file of another format."""
        pages: list[Page] = []
        borrowed: dict[str, Path] = {}

        def keep(page: Page) -> None:
            if len(pages) == MAX_TILES:
                raise typer.BadParameter(f"IN has over {MAX_TILES:,} pages; choose one with --page, or write .jsonl")
            pages.append(page)

        def visit(number: int, design: Design, results: list[Design]) -> None:
            keep(results[0].page)
            borrowed.update(results[0].assets.borrowed)
            self._tell(order, design, results, [1], number - 1)

        def passed(line: bytes) -> None:
            if self._keeps_others(order.targets[0]):
                with located(self.source):
                    keep(parse_page(line))

        failures = each_line(self.source, self.page, order.job, visit, passed=passed)
        if not pages:
            raise InputError(f"{self.source}: it has no page that can be used")
        self._write(Design(tuple(pages), Assets(self.source.absolute().parent, borrowed=borrowed)), order.targets[0])
        return failures

    def _keeps_others(self, target: Path) -> bool:
        """`convert --page` extracts a page. A job changes one among the rest, if OUT can hold them."""
        is_one_page = target.suffix.lower() in _ONE_PAGE or (target == STANDARD_STREAM and not is_lines(self.source))
        return self.report != "nothing" and not is_one_page

    def _save(self, order: _Order, results: Sequence[Design]) -> None:
        for result, target in zip(results, order.targets, strict=False):
            extracts = self.page and not self._keeps_others(target)
            self._write(result.with_pages(p for _, p in numbered(result, self.page)) if extracts else result, target)
        if len(results) < len(order.targets):
            self._note([f"the request leaves room for only {len(results)} of {len(order.targets)} different results"])

    def _write(self, design: Design, target: Path) -> None:
        api.save(design, target, wireframe=self.wireframe, fonts=self.fonts)
        suffix = target.suffix.lower()
        if suffix in _DRAWN and not self.wireframe and suffix != self.source.suffix.lower():
            self._note(self._stand_ins(design.pages))
            self._note(self._undrawn(design))

    def _tell(
        self, order: _Order, design: Design, results: Sequence[Design], numbers: Sequence[int], skipped: int = 0
    ) -> None:
        """`numbers` are the pages that were worked on, and `skipped` counts IN's pages before those of `design`."""
        if self.report == "nothing":
            return
        self._note([*results[0].notes, *self._stand_ins(results[0].pages[number - 1] for number in numbers)])
        if self.alternatives or order.name:
            self._add_to_sheet(order.name, results, numbers, skipped)
        aside, page = self.output == STANDARD_STREAM, None if is_lines(self.source) else self.page
        if self.report == "json":
            best, *others = (self._outcome(design, result, page, skipped) for result in results)
            about = {"to": order.name} if order.name else {}
            say_json(about | best | ({"alternatives": others} if self.alternatives else {}), aside=aside)
        elif self.page or not is_lines(self.source):
            place = f"{order.name}: " * bool(order.name) + "page {}: " * (len(numbers) > 1)
            if self.report == "changes":
                lines = (place.format(change.page) + str(change) for change in api.changes(design, results[0]))
                say("\n".join(lines) or "nothing to change", aside=aside)
            findings = api.check(results[0], page=page, fonts=self.fonts)
            shown = findings[:_MOST_FINDINGS] if len(numbers) > 1 else findings
            for finding in shown:
                say(f"left wrong: {place.format(finding.page)}{finding_text(finding)}", aside=True)
            if more := len(findings) - len(shown):
                say(f"left wrong: {more:,} more, which `layloom check` lists", aside=True)

    def _add_to_sheet(self, name: str, results: Sequence[Design], numbers: Sequence[int], skipped: int) -> None:
        """A row for each page, with its alternatives or its sizes; with both, a row for each size of a page."""
        for number in numbers[:_SHEET_PAGES] if self.page or skipped < _SHEET_PAGES else ():
            row = self._sheet.setdefault((skipped + number, name if self.alternatives else ""), [])
            for rank, result in enumerate(results, 1):
                caption = f"{name} {rank}".strip() if self.alternatives else name
                row.append(Tile(result.pages[number - 1], result.assets, caption))

    def _outcome(self, design: Design, result: Design, page: int | None, skipped: int) -> dict[str, Any]:
        changes, findings = api.changes(design, result), api.check(result, page=page, fonts=self.fonts)
        return {
            "changes": [asdict(replace(change, page=change.page + skipped)) for change in changes],
            "findings": [replace(finding, page=finding.page + skipped).to_dict() for finding in findings],
        }

    def _stand_ins(self, pages: Iterable[Page]) -> Iterator[str]:
        for page in pages:
            for missing, used in substitutions(page, fonts_in(self.fonts)).items():
                if not any(f"{missing} as {used}" in note for note in self._told):  # As a reader puts it.
                    yield f"the font {missing!r} is not at hand, so {used!r} stands in for it"

    def _undrawn(self, design: Design) -> Iterator[str]:
        for page in design.pages:
            if missing := undrawable(page, fonts_in(self.fonts)):
                yield f"no font at hand has {missing[:20]!r}"
            for element in page.elements:
                if not element.is_placed:
                    yield f"{element.id!r} has an open box, and is not drawn"
                elif element.image and not swatch(design.assets, element.image):
                    yield f"{element.image!r} is not a readable picture in the design's folder"

    def _note(self, notes: Iterable[str]) -> None:
        for note in notes:
            if note not in self._told:
                self._told.add(note)
                say(f"note: {note}", aside=True)
