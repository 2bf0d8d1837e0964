"""Formats that are read but never written: Figma's REST JSON, Android's view trees and RICO's screens."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from layloom.document import InputError, Page
from layloom.document.limits import MAX_DEPTH, require_shallow, too_deep
from layloom.formats.imports import android, figma, rico

_LEVELS = 2 * MAX_DEPTH  # A layer is an object, in a list.


def json_pages(data: Any, name: str) -> tuple[Page, ...]:
    """The pages of another tool's JSON. Nothing for anything else, which is then taken for a Layloom document."""
    if not isinstance(data, dict) or "elements" in data or "width" in data:
        return ()
    if data.keys() & {"document", "nodes", "absoluteBoundingBox"}:
        with _expecting("a Figma file as its REST API gives it"):
            require_shallow(data, _LEVELS)
            return figma.pages(data)
    if data.keys() & {"activity", "bounds"}:
        with _expecting("a RICO screen"):
            require_shallow(data, _LEVELS)
            return (rico.hierarchy_page(data, name) if "activity" in data else rico.screen_page(data, name),)
    return ()


def xml_pages(data: bytes, name: str) -> tuple[Page, ...]:
    with _expecting("a uiautomator dump"):
        return (android.dump_page(data, name),)


@contextmanager
def _expecting(what: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InputError(f"it is not {what}: {error} is missing") from None
    except TypeError, ValueError, IndexError, AttributeError, ArithmeticError:
        raise InputError(f"it is not {what}: a value is of the wrong kind") from None
    except RecursionError:
        raise too_deep() from None
