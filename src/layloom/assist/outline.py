"""A design in few words, for an agent or a person to find their way in."""

import json
from typing import Any

from layloom.document import Element, Page

_TEXT_START = 40


def page_outline(page: Page, number: int) -> dict[str, Any]:
    outline: dict[str, Any] = {"page": number, "id": page.id or None, "domain": page.effective_domain}
    outline |= {"width": page.width, "height": page.height, "elements": [_element(e) for e in page.elements]}
    return outline | {"relations": len(page.stated)}


def outline_text(outline: dict[str, Any]) -> str:
    name = f" {outline['id']}" if outline["id"] else ""
    lines = [f"page {outline['page']}{name}: {outline['domain']}, {outline['width']:g} x {outline['height']:g}"]
    lines[0] += f", {len(outline['elements'])} elements" + f", {outline['relations']} relations" * bool(
        outline["relations"]
    )
    widths = [max((len(element[key] or "?") for element in outline["elements"]), default=0) for key in ("id", "type")]
    for element in outline["elements"]:
        box = " ".join("?" if part is None else f"{part:g}" for part in element["box"])
        notes = [json.dumps(element["text"], ensure_ascii=False)] if "text" in element else []
        notes += [f"in {element['parent']}"] if "parent" in element else []
        notes += ["locked"] * ("locked" in element)
        notes += [f"open: {', '.join(element['open'])}"] if "open" in element else []
        lines.append(
            f"  {element['id']:{widths[0]}}  {element['type'] or '?':{widths[1]}}  [{box}]  {'  '.join(notes)}".rstrip()
        )
    return "\n".join(lines)


def _element(element: Element) -> dict[str, Any]:
    text = " ".join((element.text or "")[: 10 * _TEXT_START].split())
    optional = {
        "text": text if len(text) <= _TEXT_START else text[: _TEXT_START - 1] + "…",
        "parent": element.parent,
        "locked": element.locked,
        "open": [name for name in element.__struct_fields__ if name != "box" and getattr(element, name) is None],
    }
    box = [part if part is None or abs(part) < 10 else round(part, 1) for part in element.parts]
    outline = {"id": element.id, "type": None if element.type is None else element.type or element.kind, "box": box}
    return outline | {key: value for key, value in optional.items() if value}
