"""What nodes are called, what a name asks for, and the marks that Layloom leaves so that it reads its own work back."""

import re
from collections.abc import Iterable
from functools import lru_cache

from layloom.document import CANVAS
from layloom.formats.svg.parsing import INKSCAPE, Node, tag_of
from layloom.render.markup import BOX_MARK, TYPE_MARK, WRAPS_MARK

ID = "data-layloom-id"  # On each top node of an object that was changed.
NODES = "data-layloom-nodes"  # How many those are. Another count means that someone has copied or deleted one.
TYPE, BOX, WRAPS = TYPE_MARK, BOX_MARK, WRAPS_MARK

_HINT = re.compile(r"[\s_-]*\[(keep|split|lock)\]", re.IGNORECASE)
_ESCAPE = re.compile("_x([0-9A-Fa-f]{2,4})_")  # Illustrator's way with characters that an id may not have.
_TOOL_WORDS = (
    "g|group|groupe|gruppe|grupo|layer|ebene|capa|calque|livello|path|paths|compound|rect|rectangle|circle|ellipse|oval"
    "|line|polygon|polyline|triangle|star|shape|combined|vector|fill|stroke|union|subtract|intersect|exclude|frame|page"
    "|artboard|mask|clip|clipped|text|tspan|flowroot|use|image|bitmap|svg|svgid|xmlid|copy|surface|symbol|[a-z]"
)
_AUTOMATIC = re.compile(rf"(?:(?:{_TOOL_WORDS}) )*|(?:[a-f]+ )+")
_ARTWORK = re.compile(r"\b(logo|logotype|wordmark|icon|illustration|emblem|qr)\b")
_MAX_ID = 60


def name_of(node: Node) -> str:
    """The name in the design tool's list of layers, without its hints."""
    name = _HINT.sub("", _written_name(node))[: 4 * _MAX_ID].replace(",", " ")  # Commands part ids with commas.
    name = name if name.isprintable() else "".join(c if c.isprintable() else " " for c in name)
    return " ".join(name.split())[:_MAX_ID].strip()


def hints_of(node: Node) -> set[str]:
    return {hint.lower() for hint in _HINT.findall(_written_name(node))}


def is_artwork(node: Node) -> bool:
    """Whether its name says that it is one picture, such as a logo."""
    return bool(_ARTWORK.search(words_in(name_of(node))))


@lru_cache(maxsize=4096)
def is_chosen(name: str) -> bool:
    """Whether a person gave the name, and not the tool."""
    return bool(name) and not _AUTOMATIC.fullmatch(words_in(name))


def is_layer(node: Node) -> bool:
    return tag_of(node) == "svg" or node.get(f"{INKSCAPE}groupmode") == "layer"


@lru_cache(maxsize=4096)
def words_in(name: str) -> str:
    """`Hero_Title-2` -> `hero title `."""
    return "".join(f"{word} " for word in re.findall(r"[^\W\d_]+", name.casefold()))


def slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text[:100].casefold())[:3])[:24] or "text"


def distinct(wanted: Iterable[tuple[str, bool]]) -> list[str]:
    """Ids from names, numbered where they repeat. Those that are marked as fixed choose first."""
    names = list(wanted)
    ids, taken = [""] * len(names), {CANVAS}
    for index in sorted(range(len(names)), key=lambda index: not names[index][1]):
        name, count = names[index][0], 1
        while name.casefold() in taken:
            count += 1
            name = f"{names[index][0]}-{count}"
        taken.add(name.casefold())
        ids[index] = name
    return ids


def _written_name(node: Node) -> str:
    name = node.get(f"{INKSCAPE}label") or node.get("data-name") or node.get("{http://www.serif.com/}id")
    return name or _ESCAPE.sub(lambda match: chr(int(match[1], 16)), node.get("id", ""))
