"""The immutable page and its elements.

A field has three states, as in the JSON: a value, `None` (decide this) and `UNSET` (there is none).
"""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

import numpy as np
from msgspec import UNSET, Meta, Struct, UnsetType, structs

from layloom.document import kinds
from layloom.document.details import PLAIN_DRAWING, Align, Drawing, TextFrame
from layloom.document.errors import InputError, unknown
from layloom.document.geometry import Floats, Rect
from layloom.document.relations import Relation

VERSION = 1
MAX_ELEMENTS = 2_000
MAX_RELATIONS = 500_000
MAX_TEXT = 1_000_000
MAX_LENGTH = 10**9

# Each number is `int | float` so that 40 comes back as 40. The bounds also shut out NaN and infinity.
_ANY, _SIZE = Meta(ge=-MAX_LENGTH, le=MAX_LENGTH), Meta(ge=0, le=MAX_LENGTH)
_POSITIVE, _SHARE = Meta(gt=0, le=MAX_LENGTH), Meta(ge=0, le=1)
Number = Annotated[int, _ANY] | Annotated[float, _ANY]
Size = Annotated[int, _SIZE] | Annotated[float, _SIZE]
Positive = Annotated[int, _POSITIVE] | Annotated[float, _POSITIVE]
Share = Annotated[int, _SHARE] | Annotated[float, _SHARE]
Name = Annotated[str, Meta(min_length=1)]
Box = tuple[Number | None, Number | None, Size | None, Size | None]

OPEN_BOX: Box = (None, None, None, None)


class Element(Struct, frozen=True, kw_only=True):
    """One thing on a page. Elements are painted in list order."""

    id: Name
    type: Name | UnsetType | None = UNSET
    box: Box | None = None
    rotation: Number | UnsetType | None = UNSET
    parent: Name | UnsetType | None = UNSET
    locked: bool | UnsetType | None = UNSET
    keep_aspect: bool | UnsetType | None = UNSET  # It may be scaled, but neither stretched nor cropped.
    text: Annotated[str, Meta(max_length=MAX_TEXT)] | UnsetType | None = UNSET
    font: str | UnsetType | None = UNSET
    font_size: Positive | UnsetType | None = UNSET
    font_weight: Positive | Literal["normal", "bold"] | UnsetType | None = UNSET
    line_height: Positive | UnsetType | None = UNSET
    align: Align | UnsetType | None = UNSET
    color: str | UnsetType | None = UNSET
    opacity: Share | UnsetType | None = UNSET
    image: str | UnsetType | None = UNSET
    alt: str | UnsetType | None = UNSET
    clickable: bool | UnsetType | None = UNSET
    icon: str | UnsetType | None = UNSET
    button_role: str | UnsetType | None = UNSET
    text_frame: TextFrame | UnsetType | None = UNSET
    drawing: Drawing | UnsetType | None = UNSET
    extra: dict[str, Any] = {}  # Unknown keys, carried through.

    def replace(self, **changes: Any) -> Self:
        return structs.replace(self, **changes)

    @property
    def kind(self) -> str:
        """The type in snake_case. Without a type, what the content suggests."""
        if self.type:
            return kinds.snake_case(self.type)
        return "text" if self.text else "image" if self.image else "shape"

    @property
    def is_text(self) -> bool:
        """Whether this is set in type, so that `color` is that of its letters."""
        return self.kind in kinds.TEXT_KINDS or (self.kind not in kinds.KNOWN_KINDS and self.text is not UNSET)

    @property
    def weight(self) -> float:
        """`font_weight` as a number."""
        if isinstance(self.font_weight, int | float):
            return self.font_weight
        return 700 if self.font_weight == "bold" else 400

    @property
    def drawn(self) -> Drawing:
        """`drawing`, or that of a plain box."""
        return self.drawing or PLAIN_DRAWING

    @property
    def is_turned(self) -> bool:
        """Whether it is rotated by more than a tilt, so that its box is not where it is seen."""
        return abs(((self.rotation or 0) + 90) % 180 - 90) > 20

    @property
    def parts(self) -> Box:
        """x, y, width and height, each `None` while it is open."""
        return self.box or OPEN_BOX

    @property
    def is_placed(self) -> bool:
        return None not in self.parts

    @property
    def rect(self) -> Rect:
        """The box of a placed element."""
        x, y, width, height = self.parts
        if x is None or y is None or width is None or height is None:
            raise InputError(f"element {self.id!r}: its box is still open; run fill first")
        return Rect(x, y, width, height)

    def has_field(self, name: str) -> bool:
        """Whether this type of element has the field at all."""
        if name == "text" or name in kinds.TYPE_FIELDS:
            return self.is_text or bool(self.text)
        if name in ("image", "alt"):
            return not self.is_text
        if name == "icon":
            return self.kind == "icon"
        if name == "button_role":
            return self.kind == "text_button"
        if name == "color":
            return self.kind not in kinds.PICTURE_KINDS
        return True


class Page(Struct, frozen=True, kw_only=True):
    """A poster, slide, page or screen."""

    version: Literal[1] = 1
    id: str | int | UnsetType | None = UNSET
    domain: kinds.Domain | UnsetType | None = UNSET
    width: Positive
    height: Positive
    elements: Annotated[tuple[Element, ...], Meta(max_length=MAX_ELEMENTS)] = ()
    relations: Annotated[tuple[Relation, ...], Meta(max_length=MAX_RELATIONS)] | UnsetType = UNSET
    extra: dict[str, Any] = {}  # Unknown keys, carried through.

    def replace(self, **changes: Any) -> Self:
        return structs.replace(self, **changes)

    def with_elements(self, elements: Iterable[Element]) -> Self:
        return self.replace(elements=tuple(elements))

    def __getitem__(self, element_id: str) -> Element:
        for element in self.elements:
            if element.id == element_id:
                return element
        raise unknown("id", element_id, self.ids)

    @property
    def ids(self) -> list[str]:
        return [element.id for element in self.elements]

    @property
    def stated(self) -> tuple[Relation, ...]:
        """The page's relations, if any."""
        return self.relations or ()

    @property
    def canvas(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    @property
    def effective_domain(self) -> kinds.Domain:
        """The stated domain, or else the one that the elements' types suggest."""
        return self.domain or kinds.infer_domain(element.kind for element in self.elements if element.type)

    def edges(self) -> Floats:
        """[elements, 4]: left, top, right and bottom as shares of the canvas; NaN where not known yet."""
        boxes = np.array([element.parts for element in self.elements], dtype=float).reshape(-1, 4)
        boxes[:, 2:] += boxes[:, :2]
        shares: Floats = boxes / np.array([self.width, self.height] * 2)
        return shares
