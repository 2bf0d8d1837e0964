"""Every error that Layloom raises on purpose."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal


class LayloomError(Exception):
    """The root error. Its text is meant for the person: where, then why."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message
        self.places: list[str] = []

    def __str__(self) -> str:
        return ": ".join([*self.places, self.message])

    def to_dict(self) -> dict[str, Any]:
        return {"error": str(self)}


class InputError(LayloomError):
    """A file, a value or an option that cannot be used."""


class MissingExtraError(LayloomError):
    """The job needs an optional part of Layloom that is not installed."""


class SolverTimeoutError(LayloomError):
    """The search ended with neither a layout nor a proof that there is none."""


@dataclass(frozen=True)
class Cause:
    """One member of a clashing set."""

    kind: Literal["relation", "parent", "given", "lock", "canvas", "margin", "gap"]
    elements: tuple[str, ...]
    text: str


class ConflictError(LayloomError):
    """Hard requirements that cannot all hold. Dropping any one of `causes` resolves this clash."""

    def __init__(self, causes: Sequence[Cause]) -> None:
        heading = "this cannot hold:" if len(causes) == 1 else "these cannot all hold:"
        super().__init__(heading + "".join(f"\n  - {cause.text}" for cause in causes))
        self.causes = tuple(causes)

    def to_dict(self) -> dict[str, Any]:
        causes = [{"kind": c.kind, "elements": list(c.elements), "text": c.text} for c in self.causes]
        return {**super().to_dict(), "conflict": causes}


@contextmanager
def located(place: object) -> Iterator[None]:
    """Name a file, line or element in any error raised inside. An empty place adds nothing."""
    try:
        yield
    except LayloomError as error:
        if place:
            error.places.insert(0, str(place))
        raise


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Turn a failed import into the name of the extra that supplies it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{error.name} is missing; in a clone of Layloom, run: pip install '.[{extra}]'"
        ) from None


def unknown(what: str, given: str, valid: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest valid spelling."""
    spellings = {name.casefold(): name for name in valid}
    nearest = difflib.get_close_matches(given[:100].casefold(), spellings, n=1, cutoff=0)
    hint = f"; did you mean {spellings[nearest[0]]!r}?" if nearest else ""
    return InputError(f"unknown {what} {given[:100]!r}{hint}")
