"""The API's requests and replies. A document is validated where every other one is, and is only described here."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

from layloom.assist.opening import MASKS
from layloom.checks import KINDS
from layloom.server.replies import CODES

PAGE_SCHEMA = "https://layloom.invalid/Page"  # A placeholder: pydantic insists on resolving any local reference.
Document = Annotated[dict[str, Any], WithJsonSchema({"$ref": PAGE_SCHEMA})]
Base64 = Annotated[str, WithJsonSchema({"type": "string", "contentEncoding": "base64"})]
Triple = tuple[str, str, str]
Mask = Annotated[str, Field(json_schema_extra={"enum": [*MASKS]})]
Length = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Format = Literal["json", "jsonl", "svg", "pptx", "png", "pdf"]


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class File(Message):
    name: str
    """A label, whose extension gives the format. It is never looked up on the server."""
    data: Base64


class DesignRequest(Message):
    design: Document | list[Document] | None = None
    """A document, or one for each page. Together with `file`, it is that file's pages as edited."""
    file: File | None = None
    """Any file that Layloom reads."""
    pictures: list[File] = []
    """The pictures that the design names."""
    fonts: list[File] = []
    """Font files, besides the server's."""
    page: int | None = None
    """Only this page, counting from 1."""


class CheckRequest(DesignRequest):
    relations: list[Triple | str] = []
    """Triples, or lines such as `title above photo`."""


class ChangeRequest(CheckRequest):
    lock: list[str] = []
    """Ids to leave as they are."""
    margin: Length = 0
    """The least distance from the canvas edge."""
    gap: Length = 0
    """The least distance between neighbours."""
    n: int = Field(default=1, ge=1, le=64)
    """How many alternatives to look for."""
    seed: int = Field(default=0, ge=0)
    model: str = "default"
    """`default`, `asr`, or the name of a folder that the server was given with `--model`."""
    format: Format | None = None
    """Also return each result as a file in this format. An SVG or PPTX `file` comes back in its own unasked."""


class TidyRequest(ChangeRequest):
    only: list[str] = []
    """Change only these ids."""


class FillRequest(TidyRequest):
    mask: list[Mask] | Mask = []
    """Fields to open first."""
    add: int = Field(default=0, ge=0)
    """How many new elements to add."""
    palette: list[str] = []
    font_list: list[str] = []
    assets: list[File] | None = None
    """Pictures, and copy in `.txt` files, to choose from in place of the server's `--assets`. `[]` is none."""
    like: list[File] | None = None
    """Designs to follow, in place of the server's `--like`. `[]` is none."""


class ResizeRequest(ChangeRequest):
    to: list[str] | str
    """Sizes such as `1080x1920`, `4:3` or `instagram-story`."""
    min_font_size: Length | None = None


class RelationsRequest(DesignRequest):
    full: bool = False
    """Keep the relations that others imply."""
    suggest: bool = False
    """Have ASR's decoder propose relations for the open boxes."""
    seed: int | None = Field(default=None, ge=0)
    """With `suggest`, sample a graph in place of the likeliest."""


class ConvertRequest(DesignRequest):
    format: Format
    wireframe: bool = False


class Change(Message):
    page: int
    element: str
    field: str
    before: Any
    after: Any


class Result(Message):
    design: Document | list[Document]
    """A list if there are several pages."""
    changes: list[Change]
    notes: list[str]
    pictures: list[File]
    """Those that were chosen from `assets`."""
    file: File | None


class Results(Message):
    results: list[Result]
    """Best first. For several sizes, those of each in turn."""


class Finding(Message):
    kind: str = Field(json_schema_extra={"enum": [*KINDS]})
    elements: list[str]
    page: int
    message: str


class Findings(Message):
    findings: list[Finding]


class Relations(Message):
    relations: list[Triple]


class Cause(Message):
    kind: str
    elements: list[str]
    text: str
    relation: Triple | None = None


class Problem(Message):
    error: str
    """Where, then why."""
    code: str = Field(json_schema_extra={"enum": [*CODES.values()]})
    conflict: list[Cause] = []
    """A smallest set that clashes. Dropping any one resolves it."""
