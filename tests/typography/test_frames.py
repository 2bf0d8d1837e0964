import random

import pytest

from layloom.checks import check_page
from layloom.document import Element, Page
from layloom.document.details import Cell, TextFrame, TextLine, TextRun
from layloom.typography import FontBook, fit_size, longest_word, measure, set_lines


@pytest.fixture(scope="module")
def book(no_system_fonts):
    return FontBook()


def framed(text, box=(100, 100, 400, 200), font=None, **frame):
    return Element(id="t", type="text", box=box, text=text, font=font, font_size=20, text_frame=TextFrame(**frame))


def test_insets_and_spacing_count_toward_the_block(book):
    bare = measure(framed("One\nTwo"), book)
    spaced = measure(framed("One\nTwo", inset=(1, 0.5, 2, 0.5), lines=(TextLine(before=1, indent=1),)), book)
    assert (bare.height, spaced.height) == (48, 88)  # The first paragraph's space above is dropped.
    assert spaced.width == pytest.approx(bare.width + 80)


@pytest.mark.parametrize(("anchor", "top"), [("top", 100), ("middle", 188), ("bottom", 276)])
def test_the_anchor_places_the_text(book, anchor, top):
    assert set_lines(framed("One", anchor=anchor), book)[0].slot.y == pytest.approx(top)


def test_a_bullet_hangs_beside_the_first_line_only(book):
    first, second, *_ = set_lines(framed("word " * 30, lines=(TextLine(bullet="-", indent=2, first=-1),)), book)
    assert (first.x, second.x, first.bullet, second.bullet) == (140, 140, ("-", 120), None)


def test_a_larger_run_widens_and_heightens_its_line(book):
    plain = measure(framed("00"), book)
    mixed = measure(framed("00", lines=(TextLine(runs=(TextRun(1, size=3), TextRun(1))),)), book)
    assert (mixed.width, mixed.height) == pytest.approx((2 * plain.width, 3 * plain.height))


def test_unwrapped_text_is_one_long_word(book):
    element = framed("word " * 30, wrap=False)
    block = measure(element, book)
    assert len(block.lines) == 1 and block.broke_word and longest_word(element, book) == pytest.approx(block.width)


def test_a_table_row_is_as_tall_as_its_tallest_cell(book):
    cells = (Cell(0, 0, 0, 0.5), Cell(0, 0, 0.5, 1), Cell(0, 0, 0.5, 1), Cell(1, 1, 0, 1))
    table = framed("a\nb\nc\nd", lines=tuple(TextLine(cell=cell) for cell in cells))
    assert measure(table, book).height == pytest.approx(72)
    assert [line.x for line in set_lines(table, book)] == [100, 300, 300, 100]


def test_a_stand_in_takes_the_missing_font_s_widths(book):
    calibri, roboto = (measure(framed("Some usual words", font=font), book).width for font in ("Calibri", "Roboto"))
    assert calibri / roboto == pytest.approx(0.91)


def test_the_fitting_size_fits_and_is_nearly_the_largest(book):
    rng = random.Random(0)
    for _ in range(30):
        text = "".join(rng.choices(["word ", "longer words ", "\n", "\t", "x"], k=20)) + "end"
        line = TextLine(bullet=rng.choice(["", "-"]), indent=rng.random() * 2, before=rng.random())
        element = framed(text, inset=(0.4, 0.2, 0.4, 0.2), wrap=rng.random() < 0.8, lines=(line,))
        size = fit_size(element, book, 400, 200)
        fitted, larger = (measure(element, book, size=scale * size) for scale in (1, 1.01))
        assert fitted.height <= 200.001 and not fitted.broke_word
        assert larger.height > 200 or larger.broke_word


def test_text_that_rises_out_of_its_box_overflows(book):
    page = Page(
        domain="slide", width=1280, height=720, elements=(framed("a\nb\nc", (100, 300, 400, 30), anchor="bottom"),)
    )
    assert [finding.kind for finding in check_page(page, book)] == ["overflow"]
