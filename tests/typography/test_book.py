import subprocess
import sys

import pytest

from layloom.document import InputError
from layloom.typography import DEFAULT_SANS, FontBook


def test_every_default_family_resolves_to_itself(fonts):
    assert [fonts.resolve(family).family for family in fonts.families] == list(fonts.families)
    assert all(fonts.covers(family, "Grüße, café!\n") for family in fonts.families)


@pytest.mark.parametrize(
    ("name", "family", "weight", "italic"),
    [
        ("playfair display", "Playfair Display", 400, False),
        ("Montserrat-SemiBoldItalic", "Montserrat", 600, True),
        ("BebasNeue-Regular", "Bebas Neue", 400, False),
        ("'Raleway', sans-serif", "Raleway", 400, False),
        ("serif", "Libre Baskerville", 400, False),
        (None, DEFAULT_SANS, 400, False),
    ],
)
def test_names_are_read_as_files_spell_them(fonts, name, family, weight, italic):
    match = fonts.resolve(name)
    assert (match.family, match.font.weight, match.font.face.italic) == (family, weight, italic)
    assert not match.substituted


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("Times New Roman", "Playfair Display"),
        ("Merriweather", "Libre Baskerville"),
        ("Merriweather Sans", DEFAULT_SANS),
        ("Barlow Condensed", "Oswald"),
        ("Dancing Script", "Great Vibes"),
        ("Nobody's Font", DEFAULT_SANS),
        ("Nobody's Font, Oswald", "Oswald"),
    ],
)
def test_a_missing_family_gets_a_like_one_and_says_so(fonts, name, family):
    match = fonts.resolve(name)
    assert (match.family, match.substituted, fonts.has(name)) == (family, True, False)


def test_weights_are_those_the_family_has(fonts):
    assert fonts.weights("Bebas Neue") == (400,)
    assert fonts.weights("Oswald") == (200, 300, 400, 500, 600, 700)
    assert fonts.resolve("Oswald", 900).font.weight == 700


def test_a_folder_adds_families_and_its_other_files_are_ignored(fonts, tmp_path, make_font):
    make_font(tmp_path / "deep", "Brand", "ab日本", postscript="BrandPro-Text")
    make_font(tmp_path, "Brand", "ab日本", weight=700, postscript="BrandPro-Fat")
    (tmp_path / "broken.ttf").write_bytes(b"not a font")
    (tmp_path / "dead.otf").symlink_to(tmp_path / "gone")
    book = FontBook((tmp_path,))
    assert book.families == (*fonts.families, "Brand")
    assert book.weights("brand") == (400, 700)
    assert book.resolve("BrandPro-Fat").font.weight == 700
    assert (book.family_for("ab"), book.family_for("日本")) == (DEFAULT_SANS, "Brand")


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere"):
        FontBook((tmp_path / "nowhere",))


def test_system_fonts_are_indexed_once_and_again_when_they_change(tmp_path, monkeypatch, make_font):
    system, index = tmp_path / "system", tmp_path / "layloom" / "fonts.json"
    monkeypatch.setenv("LAYLOOM_SYSTEM_FONTS", str(system))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    make_font(system, "Carlito", "abc")
    assert FontBook().has("Roboto-Bold")
    assert not index.exists()
    assert FontBook().resolve("Calibri").family == "Carlito"
    written = index.stat().st_ino
    assert FontBook().has("carlito")
    assert "Carlito" not in FontBook().families
    assert index.stat().st_ino == written
    make_font(system / "new", "Han", "日本")
    assert FontBook().family_for("日本") == "Han"
    index.write_text("{damaged")
    assert FontBook().has("Han")


def test_measuring_latin_text_imports_nothing_slow(fonts):
    code = (
        "import sys; from layloom.document import Element; from layloom.typography import font_book, measure;"
        "measure(Element(id='t', text='Café \u2014 \u201copen\u201d', font='Missing'), font_book());"
        "assert not {'uniseg', 'fontTools'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
