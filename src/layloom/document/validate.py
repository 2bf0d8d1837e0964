"""The one place where plain data becomes a page, and back."""

import json
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from layloom.document.color import parse_color
from layloom.document.errors import InputError, located
from layloom.document.limits import require_shallow
from layloom.document.page import MAX_ELEMENTS, MAX_LENGTH, MAX_RELATIONS, MAX_TEXT, VERSION, Element, Page
from layloom.document.relations import CANVAS, parse_relations

_KEYS = {cls: frozenset(cls.__struct_fields__) - {"extra"} for cls in (Element, Page)}
_KEYWORDS = ("domain", "align", "font_weight")
_MIN_CANVAS = 1e-3
_MIN_SIZE = 1e-30  # Far under any rounding error. Dividing by much less would overflow.


def page_from_dict(data: object) -> Page:
    """Validate a document, as `json.loads` gives it."""
    if not isinstance(data, Mapping):
        hint = "; several documents belong in a .jsonl file, one to a line" if isinstance(data, list) else ""
        raise InputError(f"expected a JSON object with width, height and elements{hint}")
    version = data.get("version", VERSION)
    if isinstance(version, int | float) and version > VERSION:
        raise InputError(f"version {version} is newer than this Layloom reads ({VERSION}); upgrade Layloom")
    own = {key: value for key, value in data.items() if key not in ("elements", "relations")}
    page = _convert(own | {"version": VERSION if version == VERSION else version}, Page)  # Some tools write 1.0.
    if min(page.width, page.height) < _MIN_CANVAS:
        raise InputError(f"the canvas is smaller than {_MIN_CANVAS} units")
    page = page.with_elements(_elements(_items(data, "elements", MAX_ELEMENTS)))
    _check_parents(page)
    if data.get("relations") is None:
        return page
    return page.replace(relations=parse_relations(_items(data, "relations", MAX_RELATIONS), page.ids))


def page_to_dict(page: Page) -> dict[str, Any]:
    data = _plain(page)
    data["elements"] = [_plain(element) for element in page.elements]
    if "relations" in data:
        data["relations"] = [list(relation) for relation in page.stated]
    return data


def json_schema() -> dict[str, Any]:
    """The JSON Schema of a document in its plain spelling."""
    schema = msgspec.json.schema(Page)
    for name in ("Page", "Element"):
        del schema["$defs"][name]["properties"]["extra"]
    schema["$defs"]["Element"]["required"] = []
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _plain(struct: Element | Page) -> dict[str, Any]:
    data = {key: value for key, value in msgspec.structs.asdict(struct).items() if value is not msgspec.UNSET}
    del data["extra"]
    if data.get("box"):
        data["box"] = list(data["box"])
        if any(part and abs(part) > MAX_LENGTH for part in data["box"]):  # It could not be read again.
            raise InputError(f"element {data['id']!r}: its box has grown past the limit of {MAX_LENGTH:,} units")
    for key in ("text_frame", "drawing"):
        if data.get(key):
            data[key] = msgspec.json.decode(msgspec.json.encode(data[key]))
    return data | struct.extra


def _items(data: Mapping[str, Any], key: str, limit: int) -> list[Any]:
    items = data.get(key, [])
    if not isinstance(items, list | tuple):
        raise InputError(f"{key}: expected a list")
    if len(items) > limit:
        raise InputError(f"{len(items):,} {key} is over the limit of {limit:,}")
    return list(items)


def _convert[S: (Element, Page)](data: Mapping[str, Any], cls: type[S]) -> S:
    known = {key: value for key, value in data.items() if key in _KEYS[cls]}
    for key in _KEYWORDS:
        if isinstance(known.get(key), str):
            known[key] = known[key].strip().lower()
    extra = {key: value for key, value in data.items() if key not in known}
    for key, value in extra.items():
        try:
            json.dumps(value, allow_nan=False)
        except ValueError, TypeError:
            raise InputError(f"{key}: holds NaN or another value that JSON cannot store") from None
        except RecursionError:
            pass  # Refused below.
        if isinstance(value, dict | list | tuple):
            with located(key):
                require_shallow(value)
    try:
        return msgspec.convert(known | {"extra": extra}, cls)
    except UnicodeError:
        raise InputError("a keyword or a key holds half of a surrogate pair") from None
    except msgspec.ValidationError as error:
        cause, _, path = str(error).replace("`", "").partition(" - at $.")
        cause = cause[0].lower() + cause[1:]
        if not path:
            raise InputError(cause) from None
        value = known[re.split(r"\W", path)[0]]
        if re.search(r"\b(nan|inf)\b", repr(value)) and not isinstance(value, str):
            cause = "NaN and infinity are not allowed"
        elif isinstance(value, str) and len(value) > MAX_TEXT:
            raise InputError(f"{path}: {len(value):,} characters is over the limit of {MAX_TEXT:,}") from None
        raise InputError(f"{path}: {cause} (it is {value!r:.80})") from None


def _elements(items: list[Any]) -> list[Element]:
    taken = {item["id"] for item in items if isinstance(item, Mapping) and isinstance(item.get("id"), str)}
    elements: dict[str, Element] = {}
    for index, item in enumerate(items):
        if not isinstance(item, Mapping):
            raise InputError(f"element {index + 1}: expected a JSON object")
        if item.get("id") is None:
            item = {**item, "id": fresh_id("e", taken, start=index)}
        with located(f"element {item['id']!r:.80}"):
            element = _convert(item, Element)
            if element.id in elements:
                raise InputError("this id is repeated; each element needs its own")
            if element.id == CANVAS:
                raise InputError("this id is reserved for the canvas")
            if any(size and size < _MIN_SIZE for size in (*element.parts[2:], element.font_size, element.line_height)):
                raise InputError(f"a size is above 0 and below {_MIN_SIZE}, which is too small to work with")
            if isinstance(element.color, str):
                parse_color(element.color)
        elements[element.id] = element
    return list(elements.values())


def fresh_id(stem: str, taken: set[str], start: int = 1) -> str:
    """A numbered id that is not in `taken`, which then holds it."""
    while (name := f"{stem}{start}") in taken:
        start += 1
    taken.add(name)
    return name


def _check_parents(page: Page) -> None:
    parents = {element.id: element.parent for element in page.elements}
    rooted: set[str] = set()
    for start in parents:
        chain = {start: None}  # A dict, for its order.
        current = start
        while current not in rooted and (parent := parents[current]) and parent != CANVAS:
            if parent not in parents:
                raise InputError(f"element {current!r}: its parent {parent!r} is missing")
            if parent in chain:
                raise InputError(f"element {start!r}: circular parent: {' -> '.join([*chain, parent])}")
            chain[current := parent] = None
        rooted.update(chain)
