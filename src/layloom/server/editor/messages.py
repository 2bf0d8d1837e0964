"""What the editor's page sends."""

from typing import Any, Literal

from pydantic import Field

from layloom.server.messages import Format, Message

Document = dict[str, Any]


class Edits(Message):
    """What differs from the file as it was opened."""

    pages: dict[int, Document] = Field(default={})  # By index.
    templates: list[Document] | None = None  # A deck's masters and layouts, once it is resized.


class Draft(Message):
    edits: Edits = Edits()
    revision: int = 0
    writer: str = Field(default="", max_length=64)  # The browser tab.


class OnPage(Message):
    page: Document


class Ask(OnPage):
    job: Literal["fill", "tidy", "shuffle"]
    mask: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    add: int = 0
    seed: int = 0
    model: str = "default"
    follow: bool = False  # The examples at hand.
    uploads: bool = False  # Choose from uploaded pictures and copy, even if the server was given a folder.


class Subset(OnPage):
    ids: list[str]


class Fix(Subset):
    kind: str
    seed: int = 0


class Resize(Message):
    edits: Edits
    index: int = Field(ge=0)
    to: str
    whole: bool = False  # For a deck, every slide and not just a preview of this one.


class Export(Message):
    edits: Edits
    format: Format | Literal["zip"]
    page: int | None = None
