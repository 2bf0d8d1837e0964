"""Android's view trees. They say what is where, and nothing of fonts or colours."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from layloom.document import InputError, Page, Rect, page_from_dict
from layloom.formats.files import decoded
from layloom.formats.imports.naming import Names

# The end of a class's name, and its type. The first that matches wins.
_CLASSES = {
    "input": ("EditText", "AutoCompleteTextView", "SearchView", "Spinner"),
    "checkbox": ("CheckBox", "CheckedTextView"),
    "radio_button": ("RadioButton",),
    "on_off_switch": ("Switch", "SwitchCompat", "SwitchMaterial", "ToggleButton"),
    "slider": ("SeekBar", "Slider", "RatingBar", "ProgressBar"),
    "icon": ("ImageButton", "FloatingActionButton"),
    "image": ("ImageView",),
    "text_button": ("Button",),
    "text": ("TextView",),
    "toolbar": ("Toolbar", "ActionBarContainer"),
    "card": ("CardView",),
    "multi_tab": ("TabLayout", "TabWidget"),
    "bottom_navigation": ("BottomNavigationView",),
    "drawer": ("NavigationView",),
    "web_view": ("WebView",),
    "map_view": ("MapView",),
    "video": ("VideoView", "PlayerView"),
    "date_picker": ("DatePicker",),
    "number_stepper": ("NumberPicker",),
}
_LISTS = ("ListView", "RecyclerView", "GridView")
_WORDED = ("text", "text_button", "input", "checkbox", "radio_button", "list_item")
_MAX_NODES = 20_000
_ICON_SIDE = 0.16  # Of the screen's shorter side.


@dataclass(frozen=True)
class View:
    widget: str
    edges: Sequence[float]
    name: str
    text: str
    description: str
    clickable: bool
    children: Sequence[View]


def dump_page(data: bytes, name: str) -> Page:
    """What `adb shell uiautomator dump` writes, or Appium's page source."""
    from lxml import etree

    from layloom.formats.trees import parse_tree, require_few_nodes

    require_few_nodes([data], _MAX_NODES, 40 * _MAX_NODES)
    # It is always UTF-8 on the device, but a shell may save it again. Sent to a terminal, a line follows it.
    text = re.sub(r"UI hierchary dumped to: \S+\s*$", "", decoded(data))
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, load_dtd=False)
    try:
        root = parse_tree(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"malformed XML: {error.msg}") from None
    if root.tag != "hierarchy":
        raise InputError("the only XML that is read is a uiautomator dump, which starts with <hierarchy>")

    def views(parent: Any) -> list[View]:
        return [
            View(
                node.get("class", ""),
                [int(number) for number in re.findall(r"-?\d+", node.attrib["bounds"])],
                node.get("resource-id", ""),
                node.get("text", ""),
                node.get("content-desc", ""),
                node.get("clickable") == "true",
                views(node),
            )
            for node in parent.iterchildren("*")
            if "false" not in (node.get("visible-to-user"), node.get("displayed"))
        ]

    if not (windows := views(root)):
        raise InputError("the dump has no view in it")
    width, height = (max(window.edges[side] for window in windows) for side in (2, 3))
    return views_page(windows, width, height, name)


def views_page(windows: Sequence[View], width: float, height: float, name: str) -> Page:
    """The views that a person would see as things. Those that only arrange others are left out."""
    elements: list[dict[str, Any]] = []
    names = Names()

    def visit(view: View, parent: str | None, in_list: bool) -> None:
        left, top, right, bottom = view.edges
        left, top = max(left, 0), max(top, 0)
        box = Rect(left, top, min(right, width) - left, min(bottom, height) - top)
        if box.width <= 0 or box.height <= 0:
            return
        if kind := _kind(view, box, min(width, height), in_list):
            words = view.text or view.description
            element: dict[str, Any] = {"id": names.take(view.name.rpartition("/")[2] or words, kind), "type": kind}
            element |= {"box": list(box), "clickable": view.clickable} | ({"parent": parent} if parent else {})
            elements.append(element | ({"text" if kind in _WORDED else "alt": words} if words else {}))
            parent = element["id"]
        for child in view.children:
            visit(child, parent, view.widget.endswith(_LISTS))

    for window in windows:
        visit(window, None, False)
    return page_from_dict({"id": name, "domain": "ui", "width": width, "height": height, "elements": elements})


def _kind(view: View, box: Rect, screen_side: float, in_list: bool) -> str | None:
    kind = next((kind for kind, endings in _CLASSES.items() if view.widget.endswith(endings)), None)
    is_small = max(box.width, box.height) < _ICON_SIDE * screen_side and 0.6 < box.width / box.height < 1.6
    if view.children:
        return kind or ("list_item" if in_list or (view.clickable and view.description) else None)
    if is_small and not view.text and (kind in ("image", "text_button") or (kind is None and view.clickable)):
        return "icon"
    if kind is None and (view.text or view.description):  # Flutter and Compose call every view a View.
        return "text_button" if view.clickable else "text"
    return kind
