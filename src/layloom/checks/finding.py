"""One thing that is wrong."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from layloom.document import Relation

Kind = Literal["overflow", "overlap", "off_canvas", "contrast", "misaligned", "relation"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class Finding:
    kind: Kind
    elements: tuple[str, ...]  # The one to mend comes first.
    page: int  # From 1.
    message: str
    severity: float  # From 0 to 1, for ranking.
    mend: Relation | None = None  # What would put it right, where one relation does.
    doubtful: bool = False  # Designers often do this on purpose, so `tidy` leaves it.

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, "elements": list(self.elements), "page": self.page, "message": self.message}


def found(
    kind: Kind,
    elements: tuple[str, ...],
    message: str,
    severity: float,
    *,
    mend: Relation | None = None,
    doubtful: bool = False,
) -> Finding:
    """A finding on page 1. `check_page` gives it the page's number."""
    message += ", which may be meant" * doubtful
    return Finding(kind, elements, 1, message, min(max(float(severity), 0.0), 1.0), mend, doubtful)


def length(value: float) -> str:
    """A distance in canvas units, as briefly as it can be told."""
    return f"{value:.0f}" if value >= 10 else f"{value:.2g}"
