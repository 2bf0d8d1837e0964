"""What element types mean: which fields each has, and which domain it suggests."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

Domain = Literal["ui", "graphic", "slide", "document"]

TYPE_FIELDS = ("font", "font_size", "font_weight", "line_height", "align")
UI_FIELDS = ("clickable", "icon", "button_role")

# On these, `color` is the colour of the letters. On every other type it is the fill.
TEXT_KINDS = frozenset({"text", "title", "list", "text_button", "input"})
PICTURE_KINDS = frozenset({"image", "figure", "background_image"})
BACKGROUND_KINDS = frozenset({"background", "background_image"})
# Types that exist to hold other elements.
CONTAINER_KINDS = frozenset(
    {"list_item", "toolbar", "card", "drawer", "modal", "multi_tab", "button_bar", "bottom_navigation"}
    | {"date_picker", "number_stepper", "advertisement", "web_view", "map_view", "group"}
)
UI_KINDS = (CONTAINER_KINDS - {"group"}) | {
    *("text_button", "input", "icon", "background_image", "radio_button", "checkbox"),
    *("pager_indicator", "on_off_switch", "slider", "video"),
}
DOCUMENT_KINDS = frozenset({"list", "table", "figure"})
KNOWN_KINDS = TEXT_KINDS | PICTURE_KINDS | BACKGROUND_KINDS | UI_KINDS | DOCUMENT_KINDS | {"shape", "group"}


@lru_cache(maxsize=1024)
def snake_case(label: str) -> str:
    """`On/Off Switch` -> `on_off_switch`."""
    return re.sub(r"[\W_]+", "_", label.casefold()).strip("_")


def infer_domain(kinds: Iterable[str]) -> Domain:
    present = set(kinds)
    if present & {"shape", "background"} and not present & CONTAINER_KINDS & UI_KINDS:
        return "graphic"  # A poster may well have an icon or a button.
    if present & UI_KINDS:
        return "ui"
    return "document" if present & DOCUMENT_KINDS else "graphic"
