"""The JSON of ASR's Listing 1: an object for each node, with its category, its box and the nodes that it relates to.

`Name`, `Type` and `Canvas` are additions, without which ids, native labels and the page's size would be lost.
"""

import json
import re
from collections.abc import Iterable
from typing import Any

from layloom.document import InputError, Page, Relation, located, page_from_dict
from layloom.document.categories import CATEGORIES, category
from layloom.document.errors import unknown
from layloom.document.kinds import snake_case
from layloom.document.limits import require_at_most
from layloom.document.page import MAX_ELEMENTS
from layloom.formats.documents import parse_json
from layloom.formats.files import decoded

_LISTS = {"Top": "above", "Left": "left_of", "Parallel": "parallel", "Contain": "contains"}
_SCREEN = (1440, 2560)  # RICO's, for a listing that names no canvas.
_FIRST_NODE = re.compile(r'\s*\[?\s*\{[^{}]*"node_id"\s*:', re.IGNORECASE)
_STRING_OR_SEAM = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|\}\s*(?=\{)')


def listing_nodes(page: Page, relations: Iterable[Relation]) -> list[dict[str, Any]]:
    numbers = {name: number for number, name in enumerate(page.ids, 1)}
    nodes: dict[str, dict[str, Any]] = {
        element.id: {
            "Node_id": str(numbers[element.id]),
            "Category": None if element.type is None else category(element),
            "Coordinate": element.box and list(element.box),
            **{key: [] for key in _LISTS},
            "Name": element.id,
            **({"Type": element.type} if element.type else {}),
        }
        for element in page.elements
    }
    keys = {kind: key for key, kind in _LISTS.items()}
    for a, kind, b in relations:
        nodes[a][keys[kind]].append(numbers[b])
        if kind == "parallel":
            nodes[b]["Parallel"].append(numbers[a])
    if nodes:
        nodes[page.ids[0]]["Canvas"] = [page.width, page.height]
    return list(nodes.values())


def is_listing(data: bytes) -> bool:
    start = data[:4096].decode(json.detect_encoding(data), "ignore")
    return bool(_FIRST_NODE.match(start)) and '"width"' not in start


def listing_page(data: bytes) -> Page:
    """From a JSON list of nodes, or from nodes one after another as the paper prints them."""
    text = decoded(data)
    if not text.lstrip().startswith("["):
        text = "[" + _STRING_OR_SEAM.sub(lambda match: match[1] or match[0] + ",", text) + "]"
    listed = parse_json(text)
    require_at_most(len(listed), MAX_ELEMENTS, "elements")
    if not all(isinstance(node, dict) for node in listed):
        raise InputError("each node of a listing must be an object")
    nodes = [{key.capitalize(): value for key, value in node.items()} for node in listed]
    names = {str(node.get("Node_id")): str(node.get("Name") or node.get("Node_id")) for node in nodes}
    if len(names) < len(nodes) or any(node.get("Node_id") is None for node in nodes):
        raise InputError("each node of a listing needs a Node_id of its own")
    elements, relations = [], []
    for node, name in zip(nodes, names.values(), strict=True):
        with located(f"node {node['Node_id']}"):
            elements.append({"id": name, "type": _type(node), "box": node.get("Coordinate")})
            relations += [[name, kind, other] for key, kind in _LISTS.items() for other in _related(node, key, names)]
    match next((node["Canvas"] for node in nodes if "Canvas" in node), _SCREEN):
        case [width, height]:
            return page_from_dict({"width": width, "height": height, "elements": elements, "relations": relations})
    raise InputError("Canvas must be [width, height]")


def _type(node: dict[str, Any]) -> Any:
    if node.get("Type") or node.get("Category") is None:
        return node.get("Type")
    label = snake_case(str(node["Category"])).replace("_", " ").upper()
    if label not in CATEGORIES:
        raise unknown("category", label, CATEGORIES)
    return CATEGORIES[label]


def _related(node: dict[str, Any], key: str, names: dict[str, str]) -> list[str]:
    others = node.get(key) or []
    if not isinstance(others, list):
        raise InputError(f"{key} must be a list of node ids")
    for other in others:
        if str(other) not in names:
            raise InputError(f"{key} names {other!r:.40}, which is no node's id")
    return [names[str(other)] for other in others]
