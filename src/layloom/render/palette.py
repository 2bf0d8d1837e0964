"""What a page and its elements paint where the design does not say. The renderer and the checks both read this."""

from layloom.document import Color, Element, InputError, parse_color
from layloom.document.color import WHITE
from layloom.document.kinds import PICTURE_KINDS, Domain

INK = parse_color("#1c2033")
ACCENT = parse_color("#4f46e5")
TINT = parse_color("#e6e7fd")
PANEL = parse_color("#eceef5")
DARK_GROUND = "#596074"  # Under pale artwork that has no background of its own.
_SCREEN = parse_color("#f6f7fb")
# A shape with no colour may be an outline or a sticker, so it is drawn as a wash that hides nothing.
_WASH = Color(0.5, 0.53, 0.6, 0.22)
# A poster's words often lie on its photo, and both dark and light ones can be read on a middle tone.
_PHOTO = {"graphic": parse_color("#93a3bc"), "slide": parse_color("#aebbd0")}
_LIGHT_PHOTO = parse_color("#c5d0ea")

_FILLS = {
    **dict.fromkeys(("card", "modal", "drawer", "list_item", "bottom_navigation", "button_bar"), WHITE),
    **dict.fromkeys(("multi_tab", "date_picker", "table"), WHITE),
    **dict.fromkeys(("web_view", "number_stepper"), PANEL),
    "toolbar": ACCENT,
    "advertisement": parse_color("#fdf1d6"),
    "map_view": parse_color("#dcebdf"),
    "video": parse_color("#272b40"),
    "background_image": parse_color("#dde3f4"),
}
# These draw a small figure in their colour, and leave the rest of their box clear.
CONTROL_KINDS = frozenset({"icon", "checkbox", "radio_button", "on_off_switch", "slider", "pager_indicator"})
_BARS = frozenset({"toolbar", "multi_tab", "bottom_navigation"})
_MAX_SOLID_BUTTONS = 3


def canvas_color(domain: Domain) -> Color:
    return _SCREEN if domain == "ui" else WHITE


def is_picture(element: Element) -> bool:
    return not element.is_text and (element.kind in PICTURE_KINDS or bool(element.image or element.alt))


def opacity_of(element: Element) -> float:
    return element.opacity if isinstance(element.opacity, int | float) else 1


def stated_fill(element: Element) -> Color | None:
    """The fill that the design gives: `color`, or the carried-through `fill` where `color` is that of the letters."""
    if not element.is_text:
        return parse_color(element.color) if element.color and element.kind not in CONTROL_KINDS else None
    fill = element.extra.get("fill")
    try:
        return parse_color(fill) if isinstance(fill, str) else None
    except InputError:  # A carried-through key may mean something else to its owner.
        return None


def default_fill(element: Element, domain: Domain, parent_kind: str | None, buttons: int) -> Color | None:
    """The fill of an element that states none, or `None` if it paints no background. `buttons` counts the page's."""
    kind = element.kind
    if kind == "text_button":
        if parent_kind in _BARS:
            return None
        return _behind(element, ACCENT, TINT) if buttons <= _MAX_SOLID_BUTTONS else _behind(element, TINT, ACCENT)
    if kind == "input":
        return _behind(element, WHITE, INK)
    if element.is_text or kind in CONTROL_KINDS or kind == "group":
        return None
    if kind in _FILLS:
        return _FILLS[kind]
    if is_picture(element):
        return _PHOTO.get(domain, _LIGHT_PHOTO)
    return canvas_color(domain) if kind == "background" else _WASH


def legible_on(backdrops: list[Color]) -> Color:
    """Ink or white, whichever reads better against the worst of the backdrops."""
    return max(INK, WHITE, key=lambda letters: min((letters.contrast(under) for under in backdrops), default=1))


def _behind(element: Element, usual: Color, other: Color) -> Color:
    """A default must not make the label's own colour hard to read."""
    letters = parse_color(element.color) if element.color else None
    if letters is None or letters.contrast(usual) >= 4.5:
        return usual
    return max(usual, other, key=letters.contrast)
