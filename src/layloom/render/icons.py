"""Line icons on a 24 by 24 grid, by RICO's class names."""

from layloom.document import Color, Rect
from layloom.document.kinds import snake_case
from layloom.render.markup import number, tag


def _ring(x: float, y: float, radius: float) -> str:
    return f"M{x - radius:g} {y}a{radius} {radius} 0 1 0 {2 * radius} 0a{radius} {radius} 0 1 0 {-2 * radius} 0"


_DISC = _ring(12, 12, 9)
_FRAME = "M4 5h16v14H4z"
_GLYPHS = {
    "add": "M12 5v14M5 12h14",
    "arrow_backward": "M20 12H4M11 5l-7 7 7 7",
    "arrow_downward": "M12 4v16M5 13l7 7 7-7",
    "arrow_forward": "M9 5l7 7-7 7",
    "arrow_upward": "M12 20V4M5 11l7-7 7 7",
    "avatar": _ring(12, 8, 4) + "M4.5 20.5c1-7.5 14-7.5 15 0",
    "bluetooth": "M7 8l10 8.5-5 4.5V3l5 4.5L7 16",
    "book": "M12 7C10 5 6 5 3 5v13c3 0 7 0 9 2c2-2 6-2 9-2V5c-3 0-7 0-9 2v13",
    "bookmark": "M6 4h12v17l-6-5-6 5z",
    "call": "M4 4h4l2 5-2 2q2 3 5 5l2-2 5 2v4Q5 19 4 4z",
    "cart": "M2 4h3l3 11h10l3-8H6" + _ring(9, 19.5, 0.8) + _ring(17, 19.5, 0.8),
    "chat": "M4 5h16v11H9l-5 4z",
    "check": "M4 13l5 5L20 7",
    "close": "M6 6l12 12M18 6L6 18",
    "date_range": "M4 6h16v14H4zM4 11h16M8 3v4M16 3v4",
    "delete": "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
    "edit": "M4 20l1-5L16 4l4 4L9 19zM13 7l4 4",
    "email": _FRAME + "M4 7l8 6 8-6",
    "emoji": _DISC + "M8 14q4 5 8 0M9 9v1M15 9v1",
    "expand_less": "M5 15l7-7 7 7",
    "expand_more": "M5 9l7 7 7-7",
    "favorite": "M12 20C-3 11 6 0 12 8c6-8 15 3 0 12z",
    "file_download": "M12 4v11M7 10l5 5 5-5M5 20h14",
    "filter": "M4 5h16l-6 8v7l-4-2v-5z",
    "folder": "M3 5h6l2 3h10v11H3z",
    "globe": _DISC + "M3 12h18M12 3c-5 5-5 13 0 18c5-5 5-13 0-18",
    "help": _DISC + "M9.5 9.5c0-3 5-3 5 0c0 2-2.5 2-2.5 4M12 16.7v.1",
    "home": "M4 11l8-7 8 7v9h-5v-6H9v6H4z",
    "info": _DISC + "M12 11v6M12 7.5v.1",
    "list": "M9 6h11M9 12h11M9 18h11M4 6h.5M4 12h.5M4 18h.5",
    "location": "M12 21C1 10 7 3 12 3s11 7 0 18z" + _ring(12, 10, 2),
    "location_crosshair": _ring(12, 12, 7) + _ring(12, 12, 2) + "M12 2v3M12 19v3M2 12h3M19 12h3",
    "lock": "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
    "menu": "M4 6h16M4 12h16M4 18h16",
    "minus": "M5 12h14",
    "more": _ring(12, 5, 0.8) + _ring(12, 12, 0.8) + _ring(12, 19, 0.8),
    "national_flag": "M5 21V4h14l-3 5 3 5H5",
    "notifications": "M4 17l2-3v-4a6 6 0 0 1 12 0v4l2 3zM10 21h4",
    "pause": "M8 5v14M16 5v14",
    "photo": "M3 7h4l2-3h6l2 3h4v12H3z" + _ring(12, 12.5, 3),
    "play": "M8 5l11 7-11 7z",
    "refresh": "M19.5 15a8 8 0 1 1-.5-7M20 3v6h-6",
    "search": _ring(10.5, 10.5, 6.5) + "M15.5 15.5L20 20",
    "send": "M4 4l17 8-17 8 3-8zM7 12h6",
    "settings": _ring(12, 12, 6.5) + _ring(12, 12, 2) + "M12 3v2M12 19v2M4 7.5l2 1M18 15.5l2 1M4 16.5l2-1M18 8.5l2-1",
    "share": _ring(6, 12, 2.5) + _ring(18, 5.5, 2.5) + _ring(18, 18.5, 2.5) + "M8.5 11l7-4M8.5 13l7 4",
    "sliders": "M4 7h16M4 17h16M9 4v6M15 14v6",
    "star": "M12 3l2.7 6 6.3.7-4.7 4.4 1.3 6.4L12 17.3l-5.6 3.2 1.3-6.4L3 9.7 9.3 9z",
    "time": _DISC + "M12 7v5l3 2",
    "volume": "M4 9h4l5-4v14l-5-4H4zM17 8q4 4 0 8",
    "wallpaper": _FRAME + "M4 17l5-6 4 5 3-3 4 4",
    "warning": "M12 4l9 16H3zM12 10v4M12 17v.1",
    "weather": _ring(12, 12, 4) + "M12 3v2M12 19v2M3 12h2M19 12h2M6 6l1 1M17 17l1 1M6 18l1-1M17 7l1-1",
}
_UNKNOWN = "M9 5h6q4 0 4 4v6q0 4-4 4H9q-4 0-4-4V9q0-4 4-4z" + _ring(12, 12, 0.8)


def icon(name: str, square: Rect, color: Color) -> str:
    return tag(
        "path",
        d=_GLYPHS.get(snake_case(name), _UNKNOWN),
        transform=f"translate({number(square.x)} {number(square.y)}) scale({number(square.width / 24)})",
        fill="none",
        stroke=color,
        stroke_width=1.9,
        stroke_linecap="round",
        stroke_linejoin="round",
    )
