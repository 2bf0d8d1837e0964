import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from layloom.typography import FontBook


@pytest.fixture
def fonts(monkeypatch):
    monkeypatch.setenv("LAYLOOM_SYSTEM_FONTS", "")
    return FontBook()


@pytest.fixture
def make_font():
    """Writes a font whose every glyph is a block `advance` thousandths of an em wide."""

    def make(folder, family, characters, *, advance=500, weight=400, postscript=None):
        names = {ord(character): f"u{ord(character):x}" for character in characters + " "}
        order = [".notdef", *names.values()]
        pen = TTGlyphPen(None)
        pen.moveTo((0, 0))
        for point in (0, 700), (advance, 700), (advance, 0):
            pen.lineTo(point)
        pen.closePath()
        builder = FontBuilder(1000)
        builder.setupGlyphOrder(order)
        builder.setupCharacterMap(names)
        builder.setupGlyf(dict.fromkeys(order, pen.glyph()))
        builder.setupHorizontalMetrics(dict.fromkeys(order, (advance, 0)))
        builder.setupHorizontalHeader(ascent=800, descent=-200)
        postscript = postscript or f"{family.replace(' ', '')}-W{weight}"
        builder.setupNameTable({"familyName": family, "styleName": "Regular", "psName": postscript})
        builder.setupOS2(usWeightClass=weight)
        builder.setupPost()
        folder.mkdir(parents=True, exist_ok=True)
        builder.save(folder / f"{postscript}.ttf")

    return make
