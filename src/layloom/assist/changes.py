"""What a command changed, for a person or a script to verify."""

import json
from dataclasses import dataclass
from typing import Any

from layloom.document import Page, page_to_dict


@dataclass(frozen=True)
class Change:
    page: int  # From 1.
    element: str
    field: str
    before: Any  # `None` where it was open or absent.
    after: Any

    def __str__(self) -> str:
        before, after = (json.dumps(value, ensure_ascii=False) for value in (self.before, self.after))
        return f"{self.element}: {self.field} {before} -> {after}"


def page_changes(before: Page, after: Page, number: int = 1) -> list[Change]:
    old = {element["id"]: element for element in page_to_dict(before)["elements"]}
    return [
        Change(number, element["id"], field, was, value)
        for element in page_to_dict(after)["elements"]
        for field, value in element.items()
        if field != "id" and (was := old.get(element["id"], {}).get(field)) != value
    ]
