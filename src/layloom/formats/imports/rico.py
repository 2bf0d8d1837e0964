"""One screen of RICO (Deka et al. 2017): its semantic annotation (Liu et al. 2018), or its view hierarchy."""

from typing import Any

from layloom.document import Page, page_from_dict
from layloom.document.kinds import snake_case
from layloom.document.limits import require_at_most
from layloom.document.page import MAX_ELEMENTS
from layloom.formats.imports.android import View, views_page

WIDTH, HEIGHT = 1440, 2560  # Of every screen's bounds, whatever its root says.
_ATTRIBUTES = {"text": "text", "clickable": "clickable", "iconClass": "icon", "textButtonClass": "button_role"}


def screen_page(root: dict[str, Any], name: str, every_node: bool = False) -> Page:
    """Labelled nodes, depth first, less those with no area or with a part off the screen; or else every node."""
    elements: list[dict[str, Any]] = []

    def visit(node: dict[str, Any], parent: str | None) -> None:
        left, top, right, bottom = node["bounds"]
        if every_node or ("componentLabel" in node and 0 <= left < right <= WIDTH and 0 <= top < bottom <= HEIGHT):
            element = {"id": f"e{len(elements)}", "type": snake_case(node.get("componentLabel", "root"))}
            element |= {ours: node[theirs] for theirs, ours in _ATTRIBUTES.items() if node.get(theirs) is not None}
            elements.append(element | {"box": [left, top, max(right - left, 0), max(bottom - top, 0)]})
            require_at_most(len(elements), MAX_ELEMENTS, "elements")
            if parent:
                elements[-1]["parent"] = parent
            parent = element["id"]
        for child in node.get("children", ()):
            visit(child, parent)

    visit(root, None)
    return page_from_dict({"id": name, "domain": "ui", "width": WIDTH, "height": HEIGHT, "elements": elements})


def hierarchy_page(data: dict[str, Any], name: str) -> Page:
    def views(nodes: list[Any]) -> list[View]:
        return [
            View(
                node.get("class", ""),
                node["bounds"],
                node.get("resource-id", ""),
                node.get("text", ""),
                next(filter(None, node.get("content-desc", ())), ""),
                node.get("clickable", False),
                views(node.get("children", [])),
            )
            for node in nodes
            if node and node.get("visible-to-user", True)
        ]

    return views_page(views([data["activity"]["root"]]), WIDTH, HEIGHT, name)
