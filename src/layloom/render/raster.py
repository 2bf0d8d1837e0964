"""SVG to PNG, by resvg, with only the fonts that were measured with."""

from collections.abc import Iterable

from layloom.document import InputError
from layloom.typography import DEFAULT_SANS, Font


def rasterise(svg: str, fonts: Iterable[Font], width: int, height: int) -> bytes:
    """The drawing, scaled to fit within `width` by `height` pixels."""
    import resvg_py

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
