"""Running a job over IN, writing its results to OUT, and saying what happened."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import typer

from layloom import api
from layloom.api.arguments import fonts_in
from layloom.cli.looking import finding_text
from layloom.cli.pages import each_page
from layloom.cli.terminal import say, say_json
from layloom.document import Design, InputError, LayloomError, page_to_dict
from layloom.formats.designs import carry_pictures, output_format
from layloom.formats.documents import is_lines, json_line
from layloom.formats.files import STANDARD_STREAM, write_bytes, writing
from layloom.render import Tile, contact_sheet, flow, substitutions, undrawable
from layloom.render.pictures import swatch
from layloom.render.sheet import MAX_TILES

Job = Callable[[Design], list[Design]]
_SHEET_PAGES = 6


@dataclass
class Delivery:
    source: Path
    output: Path
    page: int | None
    fonts: list[Path]
    alternatives: int | None = None  # With a number, `output` is a folder.
    report: Literal["nothing", "findings", "changes", "json"] = "nothing"
    wireframe: bool = False
    _sheet: list[list[Tile]] = field(default_factory=list)

    def run(self, job: Job) -> None:
        job(Design(()))  # A bad option is one error at once, and not one for each line.
        targets = self._targets()
        streams = is_lines(self.source) and (is_lines(targets[0]) or targets[0] == STANDARD_STREAM)
        failures = self._stream(job, targets) if streams and not self.wireframe else self._gather(job, targets)
        if self._sheet:
            rows = self._sheet if self._sheet[1:] else flow(self._sheet[0])
            write_bytes(self.output / "sheet.png", contact_sheet(rows, fonts_in(self.fonts)))
        raise typer.Exit(2 if failures else 0)

    def _targets(self) -> list[Path]:
        if self.alternatives is None:
            output_format(self.output)
            return [self.output]
        if self.output == STANDARD_STREAM or self.output.is_file():
            raise InputError(f"{self.output}: with -n, OUT is a folder")
        targets = [self.output / f"{k}{self.source.suffix.lower() or '.json'}" for k in range(1, self.alternatives + 1)]
        if self.source.resolve() in map(Path.resolve, targets):
            raise InputError(f"{self.source}: an alternative would overwrite it; choose another folder")
        return targets

    def _stream(self, job: Job, targets: Sequence[Path]) -> int:
        """JSON Lines, line for line. A page with fewer alternatives than there are files repeats its last."""
        with ExitStack() as stack:
            files = [stack.enter_context(writing(target)) for target in targets]

            def write(*lines: bytes) -> None:
                for k, file in enumerate(files):
                    file.write(lines[min(k, len(lines) - 1)])

            def visit(number: int, design: Design) -> None:
                results = job(design)
                carry_pictures(results[0].page, design.assets, targets[0])
                write(*(json_line(page_to_dict(result.page)) for result in results))
                self._tell(number, design, results)

            def failed(error: LayloomError) -> None:
                write(json_line(error.to_dict()))
                if self.report == "json":
                    say_json(error.to_dict(), aside=self.output == STANDARD_STREAM)

            keeps_others = (
                self.report != "nothing"
            )  # `convert --page` extracts a page; a job changes one among the rest.
            return each_page(self.source, self.page, visit, failed, lambda line: write((line + b"\n") * keeps_others))

    def _gather(self, job: Job, targets: Sequence[Path]) -> int:
        done: list[tuple[int, Design, list[Design]]] = []

        def visit(number: int, design: Design) -> None:
            if len(done) == MAX_TILES:
                raise typer.BadParameter(f"IN has over {MAX_TILES:,} pages; choose one with --page, or write .jsonl")
            done.append((number, design, job(design)))

        failures = each_page(self.source, self.page, visit)
        if not done:
            raise InputError(f"{self.source}: it has no page that can be used")
        count = max(len(results) for *_, results in done)
        for k, target in enumerate(targets[:count]):
            design = done[0][1].with_pages(results[min(k, len(results) - 1)].page for *_, results in done)
            api.save(design, target, wireframe=self.wireframe, fonts=self.fonts)
            if target.suffix.lower() in (".png", ".svg") and not self.wireframe:
                self._tell_of_stand_ins(design)
        for number, design, results in done:
            self._tell(number, design, results)
        if count < len(targets):
            say(f"note: the request leaves room for only {count} of {len(targets)} different results", aside=True)
        return failures

    def _tell(self, number: int, design: Design, results: Sequence[Design]) -> None:
        if self.alternatives and len(self._sheet) < _SHEET_PAGES:
            self._sheet.append([Tile(result.page, result.assets, str(k)) for k, result in enumerate(results, 1)])
        aside = self.output == STANDARD_STREAM
        if self.report == "json":
            best, *others = (self._outcome(number, design, result) for result in results)
            say_json(best | ({"alternatives": others} if self.alternatives else {}), aside=aside)
        elif self.report != "nothing" and (self.page or not is_lines(self.source)):
            if self.report == "changes":
                say("\n".join(map(str, api.changes(design, results[0]))) or "nothing to change", aside=aside)
            for finding in api.check(results[0], fonts=self.fonts):
                say(f"left wrong: {finding_text(finding)}", aside=True)

    def _outcome(self, number: int, design: Design, result: Design) -> dict[str, Any]:
        return {
            "changes": [asdict(change) | {"page": number} for change in api.changes(design, result)],
            "findings": [finding.to_dict() | {"page": number} for finding in api.check(result, fonts=self.fonts)],
        }

    def _tell_of_stand_ins(self, design: Design) -> None:
        fonts, notes = fonts_in(self.fonts), []
        for page in design.pages:
            notes += [
                f"the font {a!r} is not at hand, and is drawn as {b!r}" for a, b in substitutions(page, fonts).items()
            ]
            notes += [f"no font at hand has {missing[:20]!r}"] if (missing := undrawable(page, fonts)) else []
            for element in page.elements:
                if not element.is_placed:
                    notes.append(f"{element.id!r} has an open box, and is not drawn")
                elif element.image and not swatch(design.assets, element.image):
                    notes.append(f"{element.image!r} is not a readable picture in the design's folder")
        for note in dict.fromkeys(notes):
            say(f"note: {note}", aside=True)
