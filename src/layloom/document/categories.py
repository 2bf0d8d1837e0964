"""ASR's six categories (its Table 1), and the one that each native label falls in."""

from layloom.document.kinds import BACKGROUND_KINDS, CONTAINER_KINDS
from layloom.document.page import Element

# Each of the paper's categories, and the type that stands for it in a document.
CATEGORIES = {
    "BACKGROUND": "background",
    "IMAGE": "image",
    "TEXT": "text",
    "SLIDING BAR": "slider",
    "ICON": "icon",
    "INPUT": "input",
}
_PICTURED = {"advertisement", "web_view", "map_view", "video", "table"}
_CATEGORY_OF = {
    **dict.fromkeys((BACKGROUND_KINDS | CONTAINER_KINDS | {"shape"}) - _PICTURED, "BACKGROUND"),
    **dict.fromkeys(("text", "title", "list", "text_button", "headline"), "TEXT"),
    **dict.fromkeys(("text_over_image", "headline_over_image"), "TEXT"),
    **dict.fromkeys(("slider", "pager_indicator", "on_off_switch"), "SLIDING BAR"),
    **dict.fromkeys(("input", "checkbox", "radio_button", "date_picker", "number_stepper"), "INPUT"),
    "icon": "ICON",
}


def category(element: Element) -> str:
    """Any label that is not listed is a picture, unless the element has words."""
    return _CATEGORY_OF.get(element.kind) or ("TEXT" if element.is_text else "IMAGE")
