"""Fitting a schema to training data: the paper's, and the product's."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import UNSET

from layloom.document import Brand, Page, parse_color
from layloom.fields.augment import BARE_SCREEN, SCREEN
from layloom.fields.encoding import COPY, PICTURE, WORDINGS, field_values
from layloom.fields.schema import (
    ABSENT,
    EDGES,
    OTHER,
    Channels,
    DomainProfile,
    Field,
    Label,
    Palette,
    Scale,
    Schema,
    Vector,
    color_points,
)

EDGE_BINS = 129  # 128 steps, so that the centre of the canvas is on one.
VARIANTS = 16  # One for each combination of the changes in `augment`.
_HOUSE_COLORS, _HOUSE_FONTS = 64, 16


def paper_schema(pages: Sequence[Page], font_size: bool = False) -> Schema:
    """The paper's fields (section 4.1), as far as the data has them. Its text styling adds the font size."""
    often = min(500, len(pages) // 37)  # Its 500 uses of a font, in proportion to its 18,738 designs.
    fields: list[Field] = [
        Label("type", "TYPE", (OTHER, *_frequent("type", pages, 1))),
        *(Scale(name, "POS", 64, paper=True) for name in ("left", "top", "width", "height")),
        Scale("opacity", "ATTR", 8, paper=True),
        Channels("color", "ATTR"),
        Label("font", "ATTR", (OTHER, *_frequent("font", pages, often))),
        *([Scale("font_size", "ATTR", 64, 0, 0.25, paper=True)] if font_size else []),
        Label("clickable", "ATTR", ("False", "True")),
        *(Label(name, "ATTR", (OTHER, ABSENT, *_frequent(name, pages, 500))) for name in ("icon", "button_role")),
    ]
    return Schema(tuple(field for field in fields if field.group != "ATTR" or _occurs(field.name, pages)))


def product_schema(pages: Sequence[Page]) -> Schema:
    """Edges in place of sizes, the whole of typography, and cues about the canvas, the text and reading order."""
    often = min(20, 1 + len(pages) // 500)
    by_domain: dict[str, list[Page]] = {}
    for page in pages:
        by_domain.setdefault(page.effective_domain, []).append(page)
    fields: list[Field] = [
        Label("type", "TYPE", (OTHER, *_frequent("type", pages, 1))),
        *(Scale(name, "POS", EDGE_BINS) for name in EDGES),
        *(Scale(name, "CUE", EDGE_BINS) for name in ("width", "height")),
        *(Label(name, "ATTR", (OTHER, *_frequent(name, pages, often))) for name in ("font", "icon", "button_role")),
        Scale("font_size", "ATTR", 49, 0.008, 0.4, log=True),
        Scale("font_weight", "ATTR", 9, 100, 900),
        Scale("line_height", "ATTR", 13, 0.8, 2.0),
        Label("align", "ATTR", ("left", "center", "right", "justify")),
        Palette("color", "ATTR", _palette([color for color in field_values("color", pages) if color])),
        Scale("opacity", "ATTR", 11),
        Label("clickable", "ATTR", ("False", "True")),
        Scale("length", "ATTR", 25, 1, 1000, log=True),
        Scale("lines", "CUE", 11, 2, 12),
        Label("wording", "CUE", WORDINGS),
        *(Scale(name, "CUE", 32, 0, 31) for name in ("before", "after")),
        Label("domain", "CUE", tuple(sorted(by_domain))),
        Scale("aspect", "CUE", 65, 1 / 8, 8, log=True),
        Scale("count", "CUE", 64, 1, 64),
        Label("variant", "CUE", tuple(map(str, range(VARIANTS)))),
    ]
    attributes = [field.name for field in fields if field.group == "ATTR"]
    return Schema(tuple(fields), {domain: _profile(own, attributes) for domain, own in sorted(by_domain.items())})


def with_content(schema: Schema, encoder: str, size: int) -> Schema:
    """The same fields, and then the embeddings of each element's picture and copy."""
    added = (Vector(PICTURE, "IMG", size, encoder), Vector(COPY, "TXT", size, encoder))
    return Schema((*schema.fields, *added), schema.domains)


def choosing_schema(pages: Sequence[Page]) -> Schema:
    """What the model that chooses content reads besides the embeddings: little, as it learns from few designs."""
    fields: tuple[Field, ...] = (
        Label("type", "CUE", (OTHER, *_frequent("type", pages, 1))),
        *(Scale(name, "CUE", 9) for name in ("left", "top", "width", "height")),
        Scale("font_size", "CUE", 13, 0.008, 0.4, log=True),
    )
    return Schema(fields, {"graphic": _profile(pages, ())})


def house_brand(pages: Sequence[Page]) -> Brand:
    """The colours that the pages use most, with black and white to read by; and their fonts, headlines' first."""
    colors = Counter(parse_color(color).hex for color in field_values("color", pages) if color)
    palette = dict.fromkeys([*(color for color, _ in colors.most_common(_HOUSE_COLORS)), "#000000", "#ffffff"])
    sizes: dict[str, list[float]] = {font: [] for font in _frequent("font", pages, 1)[:_HOUSE_FONTS]}
    for font, size in zip(field_values("font", pages), field_values("font_size", pages), strict=True):
        sizes.get(font, []).append(size or 0)
    return Brand(tuple(palette) if colors else (), tuple(sorted(sizes, key=lambda font: -np.mean(sizes[font]))))


def _profile(pages: Sequence[Page], attributes: Sequence[str]) -> DomainProfile:
    aspects = [page.width / page.height for page in pages]
    aspects += [BARE_SCREEN] * (SCREEN in aspects and pages[0].effective_domain == "ui")  # `augment` makes those.
    seen = tuple(name for name in attributes if _occurs(name, pages))
    return DomainProfile(_frequent("type", pages, 1), seen, (min(aspects), max(aspects)))


def _occurs(name: str, pages: Sequence[Page]) -> bool:
    return any(value is not None and value is not UNSET for page in pages for value in field_values(name, [page]))


def _frequent(name: str, pages: Sequence[Page], least: int) -> tuple[str, ...]:
    counts = Counter(value for value in field_values(name, pages) if value)
    return tuple(label for label, count in counts.most_common(1000) if count >= least)


def _palette(colors: Sequence[str], size: int = 256) -> tuple[str, ...]:
    """Real colours that cover the rest: each next one is the most used of those that lie far from all chosen."""
    counts = Counter(["#ffffff", "#000000", *(parse_color(color).hex for color in colors)])
    names, uses = zip(*counts.most_common(), strict=True)
    points = color_points(names)
    distance = np.ones(len(names))
    chosen: list[str] = []
    while len(chosen) < size and distance.max() > 0:
        best = int((distance * np.sqrt(uses)).argmax())
        chosen.append(names[best])
        distance = np.minimum(distance, np.linalg.norm(points - points[best], axis=1))
    return tuple(chosen)
