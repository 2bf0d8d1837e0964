"""SVG to PNG, by resvg, with only the fonts that were measured with."""

import html
import re
from collections.abc import Iterable

from layloom.document import InputError
from layloom.document.limits import require_at_most
from layloom.typography import DEFAULT_SANS, Font

MAX_LETTERS = 500_000  # resvg keeps the outline of each, in about 1 kB.
MAX_LINE = 10_000  # It takes time by the square of a line's length.
_TEXT = re.compile(r"<(?:\w+:)?text(?: [^>]*)?(?<!/)>(.*?)</(?:\w+:)?text>", re.DOTALL)
_NEW_LINE = re.compile(r'<[^>]* [xy]="[^>]*>')
_TAG = re.compile("<[^>]*>")


def require_drawable(svg: str) -> None:
    """Refuse a drawing whose text would take gigabytes or minutes. Its markup is Layloom's own, and so is regular."""
    lines = (_TAG.sub("", line) for text in _TEXT.findall(svg) for line in _NEW_LINE.split(text))
    lengths = [len(" ".join(html.unescape(line).split())) for line in lines]
    require_at_most(sum(lengths), MAX_LETTERS, "characters to draw on one page")
    require_at_most(max(lengths, default=0), MAX_LINE, "characters to draw in one line")


def rasterise(svg: str, fonts: Iterable[Font], width: int, height: int) -> bytes:
    """The drawing, scaled to fit within `width` by `height` pixels."""
    import resvg_py

    require_drawable(svg)
    files = list(dict.fromkeys(font.face.path for font in fonts))
    try:
        return resvg_py.svg_to_bytes(
            svg,
            width=width,
            height=height,
            dpi=96,
            skip_system_fonts=True,
            font_files=files,
            font_family=DEFAULT_SANS,
            serif_family=DEFAULT_SANS,
            sans_serif_family=DEFAULT_SANS,
        )
    except BaseException as error:
        # A Rust panic arrives as a BaseException whose class cannot be imported.
        if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
            raise
        raise InputError(f"it cannot be drawn: {error}") from None
