"""Options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from layloom.api.arguments import as_names
from layloom.document.relations import RelationLike
from layloom.formats.relations import read_relations

DATA_HELP = (
    "RICO's zip, Crello's Parquet, a COCO file, Magazine's annotations, document JSON Lines, a folder of designs, "
    "or a folder with train, val and test."
)

In = Annotated[Path, Argument(metavar="IN", help="A .svg, .pptx, .json, .jsonl or .xml file, or - for standard input.")]
Out = Annotated[
    Path,
    Option(
        "--output",
        "-o",
        metavar="OUT",
        help="A .svg, .pptx, .json, .jsonl, .pdf or .png file, or - for standard output.",
    ),
]
Ids = list[str] | None
Only = Annotated[Ids, Option(metavar="ID,...", help="Change only these elements.")]
Lock = Annotated[Ids, Option(metavar="ID,...", help="Leave these elements as they are.")]
Relation = Annotated[list[str] | None, Option(metavar="TEXT", help='Such as "title above photo". Repeats.')]
Relations = Annotated[Path | None, Option(metavar="FILE", help="Relations, one to a line or as a JSON list.")]
Margin = Annotated[float, Option(help="The least distance from the canvas edge, in canvas units.")]
Gap = Annotated[float, Option(help="The least distance between neighbours, in canvas units.")]
Count = Annotated[int | None, Option("-n", metavar="N", help="Make OUT a folder of N alternatives and sheet.png.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Model = Annotated[str, Option(metavar="default|asr|PATH", help="A shipped model, or a model folder.")]
PageNumber = Annotated[int | None, Option("--page", metavar="N", help="Only this page, counting from 1.")]
Fonts = Annotated[list[Path] | None, Option(metavar="DIR", help="A folder of more fonts. Repeats.")]
Assets = Annotated[Path | None, Option(metavar="DIR", help="Choose pictures and copy from this folder.")]
Like = Annotated[list[Path] | None, Option(metavar="DIR", help="Follow these designs: a folder or a file. Repeats.")]
Json = Annotated[bool, Option("--json", help="Print the outcome as JSON.")]


def listed(values: Iterable[str] | None) -> list[str]:
    """An option that repeats, and also takes a list with commas."""
    return [name for value in values or () for name in as_names(value)]


def stated(lines: list[str] | None, file: Path | None) -> list[RelationLike]:
    return [*(read_relations(file) if file else ()), *(lines or ())]
