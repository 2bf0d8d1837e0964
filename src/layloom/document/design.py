"""A design: what `load` returns and `save` takes."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from layloom.document.assets import Assets
from layloom.document.errors import InputError
from layloom.document.page import Element, Page
from layloom.document.validate import page_to_dict


@dataclass(frozen=True)
class Source:
    """The file that a design came from. A writer that patches the original starts from `data`."""

    path: Path
    data: bytes = field(repr=False)
    imported: bool = False  # Its format is only read.


@dataclass(frozen=True)
class Brand:
    """The colours and font families that restyling stays within. Where there are none, it is free."""

    colors: tuple[str, ...] = ()
    fonts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Design:
    pages: tuple[Page, ...]
    assets: Assets = field(default_factory=Assets)
    source: Source | None = None
    templates: tuple[Page, ...] = ()  # A deck's masters and layouts, which are resized with it.
    brand: Brand = field(default_factory=Brand)
    notes: tuple[str, ...] = ()  # What the person should know of how their file was read.

    def with_pages(self, pages: Iterable[Page]) -> Self:
        return replace(self, pages=tuple(pages))

    @property
    def page(self) -> Page:
        """The page of a one-page design."""
        if len(self.pages) != 1:
            raise InputError(f"this design has {len(self.pages)} pages; choose one")
        return self.pages[0]

    @property
    def elements(self) -> tuple[Element, ...]:
        """The elements of a one-page design."""
        return self.page.elements

    def to_dict(self) -> dict[str, Any]:
        """A one-page design as its JSON document."""
        return page_to_dict(self.page)

    def _repr_png_(self) -> bytes:
        """The picture that a notebook shows. The renderer sits above this package, so it is found by name."""
        picture: bytes = import_module("layloom.render").preview(self)
        return picture
