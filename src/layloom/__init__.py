"""Layloom decides what a design leaves open, and obeys the relations that you state."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from layloom.api import *  # noqa: F403


# The names are those of `layloom.api`. It loads on first use, so that importing one part does not load them all.
def __getattr__(name: str) -> Any:
    if name == "__all__" or not name.startswith("_"):
        api = import_module("layloom.api")
        if name == "__all__" or name in api.__all__:
            return getattr(api, name)
    raise AttributeError(f"module 'layloom' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(import_module("layloom.api").__all__)
