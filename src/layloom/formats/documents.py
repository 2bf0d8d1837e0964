"""Layloom's own format: one JSON document, or JSON Lines of them."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from layloom.document import InputError, Page, located, page_from_dict, page_to_dict
from layloom.document.limits import require_at_most, too_deep
from layloom.formats.files import reading

MAX_BYTES = 64 * 2**20  # Of one document; JSON Lines may have any number.
_MAX_VALUES = 5_000_000  # Each takes up to 100 bytes of memory, for two of text.
LINES_SUFFIXES = (".jsonl", ".ndjson")
_SLIPS = {
    ("```",): "remove the Markdown code fence",
    ("//", "/*", "#"): "JSON has no comments",
    ("'", "\u201c", "\u201d", "\u2018"): "JSON needs straight double quotes",
    ("None", "True", "False"): "JSON spells these null, true and false",
    ("\xa0", "\u200b", "\ufeff"): "there is an invisible character here, such as a no-break space",
}


def is_lines(path: Path) -> bool:
    return path.suffix.lower() in LINES_SUFFIXES


def parse_json(data: bytes | str) -> Any:
    if len(data) > _MAX_VALUES:
        text = data.encode(errors="replace") if isinstance(data, str) else data
        require_at_most(sum(map(text.count, b",[{")), _MAX_VALUES, "values")
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise InputError("it is empty") from None
        where = f"line {error.lineno}, column {error.colno}" if "\n" in error.doc.strip() else f"column {error.colno}"
        raise InputError(f"malformed JSON at {where}: {error.msg.removesuffix(' at')}{_hint(error)}") from None
    except UnicodeDecodeError:
        raise InputError("it is not text in UTF-8 or UTF-16") from None
    except RecursionError:
        raise too_deep() from None
    except ValueError:
        raise InputError("malformed JSON: a number is too long") from None


def _hint(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos : error.pos + 8]
    hint = next((hint for starts, hint in _SLIPS.items() if rest.startswith(starts)), "")
    if not hint and error.msg == "Extra data":
        hint = "several documents belong in a .jsonl file, one to a line"
    elif not hint and error.doc.strip() in ("[", "{"):
        hint = "JSON Lines has one whole document on each line"
    return hint and f" ({hint})"


def parse_page(data: bytes | str) -> Page:
    if len(data) > MAX_BYTES:
        raise InputError(f"the document is over the limit of {MAX_BYTES >> 20} MB")
    return page_from_dict(parse_json(data))


def read_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Stream the lines that are not blank, with their numbers. Each is parsed apart, so that it can fail alone."""
    with located(path), reading(path) as stream:
        encoding = json.detect_encoding(cast(io.BufferedReader, stream).peek(4))
        text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
        number = 0
        try:
            while line := text.readline(MAX_BYTES + 1):
                number += 1
                rest = line
                while rest and not rest.endswith("\n"):  # Skip the tail of a line that is over the limit.
                    rest = text.readline(MAX_BYTES)
                line = line.removeprefix("\ufeff")  # Files that were joined keep a mark each.
                if line.strip():
                    yield number, line.rstrip("\n").encode(errors="surrogateescape")
        except UnicodeError:
            raise InputError(f"it is not valid {encoding} after line {number}") from None


def read_pages(path: Path) -> Iterator[Page]:
    """Stream JSON Lines, stopping at the first bad one."""
    for number, line in read_lines(path):
        with located(f"{path}: line {number}"):
            page = parse_page(line)
        yield page


def json_line(data: object) -> bytes:
    return _encode(_dumps(data) + "\n")


def page_json(page: Page) -> bytes:
    """A document with a line for each element and relation, which reads and diffs well."""
    entries = []
    for key, value in page_to_dict(page).items():
        if key in ("elements", "relations") and value:
            entries.append(f'  "{key}": [\n' + ",\n".join(f"    {_dumps(item)}" for item in value) + "\n  ]")
        else:
            entries.append(f"  {_dumps(key)}: {_dumps(value)}")
    return _encode("{\n" + ",\n".join(entries) + "\n}\n")


def _dumps(data: object) -> str:
    return json.dumps(data, ensure_ascii=False)


def _encode(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # Half a surrogate pair goes back to being a JSON escape.
