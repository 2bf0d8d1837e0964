"""Vector PDF with live text: each page's SVG, set by Typst."""

import html
import tempfile
from itertools import product
from pathlib import Path

import typst

from layloom.document import Design, InputError
from layloom.render import fonts_drawn, to_svg
from layloom.render.raster import require_drawable
from layloom.typography import DEFAULT_SANS, FontBook

_POINTS = 72 / 96  # A canvas unit is a CSS pixel.
_LONGEST = 14_400  # Points. Viewers crop a larger page.


def to_pdf(design: Design, fonts: FontBook, *, wireframe: bool = False) -> bytes:
    if not design.pages:
        raise InputError("a PDF needs at least one page")
    try:
        return _typeset(design, fonts, wireframe)
    except OSError as error:  # Of its scratch files.
        raise InputError(f"cannot be written: {error.strerror}") from None


def _typeset(design: Design, fonts: FontBook, wireframe: bool) -> bytes:
    # Typst reads nothing outside this folder, and its source holds only numbers, never the design's text.
    with tempfile.TemporaryDirectory() as folder:
        source, characters = [], set[str]()
        for number, page in enumerate(design.pages):
            svg = to_svg(page, design.assets, fonts, wireframe=wireframe)
            require_drawable(svg)  # Typst reads SVG as resvg does.
            Path(folder, f"{number}.svg").write_text(svg, encoding="utf-8")
            characters.update(html.unescape(svg))
            scale = min(_POINTS, _LONGEST / max(page.width, page.height))
            size = f"width: {page.width * scale:f}pt, height: {page.height * scale:f}pt"
            source.append(f'#page({size}, margin: 0pt, fill: none, image("{number}.svg", {size}, fit: "stretch"))\n')
        main = Path(folder, "main.typ")
        main.write_text("".join(source), encoding="utf-8")
        shelf = _shelf(design, fonts, "".join(characters), Path(folder))
        try:
            return typst.compile(main, root=main.parent, font_paths=shelf, format="pdf", timestamp=0, pdf_tags=False)
        except typst.TypstError as error:
            raise InputError(f"it cannot be made into a PDF: {error.message}") from None


def _shelf(design: Design, fonts: FontBook, characters: str, folder: Path) -> typst.Fonts:
    """Every style of the families that the text was measured with, each as a font of its own.

    Typst's SVG reader leaves a variable font at its default for weight 400, and that may be a hairline.
    """
    used = {font for page in design.pages for font in fonts_drawn(page, design.assets, fonts)}
    for family, italic in product({DEFAULT_SANS, *(font.face.family for font in used)}, (False, True)):
        used |= {fonts.resolve(family, weight, italic).font for weight in fonts.weights(family)}
    for number, font in enumerate(sorted(used, key=lambda font: (font.face, font.weight))):
        if data := font.subset(characters):
            (folder / f"{number}.ttf").write_bytes(data)
    return typst.Fonts(include_system_fonts=False, include_embedded_fonts=False, font_paths=[folder])
