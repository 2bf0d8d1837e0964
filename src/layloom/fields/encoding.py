"""Pages to tokens."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from msgspec import UNSET

from layloom.document import Element, Page, Rect
from layloom.document.geometry import Floats
from layloom.document.kinds import PICTURE_KINDS
from layloom.document.page import Box
from layloom.fields.schema import FIRST, GEOMETRY, MASK, NULL, Schema, Tokens

WORDINGS = ("words", "capitals", "sentence", "number", "address")
CANVAS_FIELDS = ("domain", "aspect", "count", "variant")
PICTURE, COPY = "picture", "copy"  # The fields that are embeddings.


def type_scale(page: Page) -> float:
    """The length that font sizes are a share of."""
    return math.sqrt(page.width * page.height)


def wording(text: str) -> str:
    """What a text is, as far as its characters tell: a price or a web address is placed unlike a sentence."""
    text = text[:200].strip()
    if "@" in text or "www." in text.lower() or ".com" in text.lower():
        return "address"
    if 5 * sum(map(str.isdigit, text)) >= len(text):
        return "number"
    if text.isupper():
        return "capitals"
    return "sentence" if text.endswith((".", "?", "!")) else "words"


def _of_text(describe: Callable[[str], Any]) -> Callable[[Element, Page], Any]:
    return lambda element, _: describe(element.text) if isinstance(element.text, str) else element.text


# Fields that are not simply the element's attribute of that name.
_DERIVED: dict[str, Callable[[Element, Page], Any]] = {
    "type": lambda element, _: None if element.type is None else element.kind,
    "font_size": lambda element, page: element.font_size and element.font_size / type_scale(page),
    "font_weight": lambda element, _: element.font_weight and element.weight,
    "length": _of_text(len),
    "lines": _of_text(lambda text: breaks + 1 if (breaks := text.strip().count("\n")) else UNSET),
    "wording": _of_text(wording),
    PICTURE: lambda element, _: None if element.image is None else element.image or element.alt or UNSET,
    COPY: _of_text(lambda text: text.strip() or UNSET),
}


def field_values(name: str, pages: Sequence[Page]) -> list[Any]:
    """One field of every element: a value, `None` or `UNSET`."""
    if read := _DERIVED.get(name):
        return [read(element, page) for page in pages for element in page.elements]
    return [getattr(element, name, UNSET) for page in pages for element in page.elements]


def seen_box(element: Element) -> Box:
    """The upright bounds of a turned element whose size is known; for any other, its box."""
    x, y, width, height = element.parts
    if not element.rotation or width is None or height is None:
        return element.parts
    seen = Rect(x or 0, y or 0, width, height).rotated(element.rotation)
    return None if x is None else seen.x, None if y is None else seen.y, seen.width, seen.height


def geometry(*pages: Page) -> Floats:
    """[all the pages' elements, 6]: edges, width and height as shares of the canvas; NaN where open."""
    boxes = np.array([seen_box(e) for page in pages for e in page.elements], dtype=float).reshape(-1, 4)
    shares = boxes / np.repeat([(p.width, p.height) * 2 for p in pages], [len(p.elements) for p in pages], axis=0)
    return np.hstack([shares[:, :2], shares[:, :2] + shares[:, 2:], shares[:, 2:]])


def with_sizes(edges: Floats) -> Floats:
    """[..., 4] edges -> [..., 6] geometry."""
    return np.concatenate([edges, edges[..., 2:] - edges[..., :2]], axis=-1)


def write_geometry(schema: Schema, tokens: Tokens, shapes: Floats) -> None:
    """Set the box fields of `tokens` [..., columns] from `shapes` [..., 6]."""
    present = [i for i, name in enumerate(GEOMETRY) if name in schema]
    shapes = shapes[..., present]
    is_open = np.isnan(shapes)
    bins = schema.scale("left").classify(np.where(is_open, 0, shapes))
    tokens[..., schema.columns(*GEOMETRY)] = np.where(is_open, MASK, bins + FIRST)


def encode(schema: Schema, pages: Sequence[Page]) -> Tokens:
    """[all the pages' elements, columns]. Reading-order fields are left NULL."""
    counts = [len(page.elements) for page in pages]
    tokens = np.zeros((sum(counts), schema.width), np.int16)
    canvases = [_canvas_values(schema, page) for page in pages]
    domains = np.repeat([canvas["domain"] for canvas in canvases], counts)
    for field in schema.fields:
        if field.name in CANVAS_FIELDS:
            encoded = np.repeat(field.encode([canvas[field.name] for canvas in canvases]), counts, axis=0)
        elif field.name == "type" and schema.domains:
            elements = (element for page in pages for element in page.elements)
            encoded = field.encode([_stand_in(schema, *pair) for pair in zip(domains, elements, strict=True)])
        elif field.name not in GEOMETRY:
            encoded = field.encode(field_values(field.name, pages))
        else:
            continue
        tokens[:, schema.columns(field.name)] = encoded
    write_geometry(schema, tokens, geometry(*pages))
    for domain in schema.domains.keys() & {canvas["domain"] for canvas in canvases}:
        unseen = [name for name in schema.group("ATTR") if name not in schema.domains[domain].fields]
        tokens[np.ix_(domains == domain, schema.columns(*unseen))] = NULL
    return tokens


def known_domain(schema: Schema, page: Page) -> str:
    """The page's domain or, where the model has not learnt it, the nearest that it has."""
    return next((d for d in (page.effective_domain, "graphic", *schema.domains) if d in schema.domains), "graphic")


def _canvas_values(schema: Schema, page: Page) -> dict[str, Any]:
    domain = known_domain(schema, page)
    narrowest, widest = schema.domains[domain].aspects if schema.domains else (0, math.inf)
    aspect = min(max(page.width / page.height, narrowest), widest)
    return {"domain": domain, "aspect": aspect, "count": len(page.elements), "variant": 0}


def _stand_in(schema: Schema, domain: str, element: Element) -> str | None:
    """The type to show the network: the element's own, a like one that the domain has, or MASK for it to guess."""
    if element.type is None:
        return None
    if element.is_text:
        likes: tuple[str, ...] = ("text",)
    elif element.kind in PICTURE_KINDS or element.image:
        likes = ("image", "figure")
    else:
        likes = ("background_image",) if element.kind == "background" else ("shape",)
    return next((kind for kind in (element.kind, *likes) if kind in schema.domains[domain].types), None)
