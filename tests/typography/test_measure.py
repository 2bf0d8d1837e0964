import random

import pytest

from layloom.document import Element, Page
from layloom.typography import FontBook, fit_size, ink, longest_word, measure, set_lines, text_size

WORDS = ["a", "Summer", "sale", "well-known", "extraordinarily", "50%", "AVATAR", "office", "naïve", "日本語", "\n"]


def text(words, **fields):
    return Element(**{"id": "t", "type": "text", "text": words, "font_size": 10, "box": (0, 0, 100, 100)} | fields)


@pytest.fixture
def blocks(fonts, tmp_path, make_font):
    """Every character of `Blocks` is half an em wide, and of `Han` a whole em."""
    make_font(tmp_path, "Blocks", "abcdefgh-\u05d0\u05d1")
    make_font(tmp_path, "Han", "日本語。「」", advance=1000)
    return FontBook((tmp_path,))


def test_lines_fill_greedily_and_newlines_are_kept(blocks):
    block = measure(text("aaa bbb ccc\r\n\nddd-eee\n", font="Blocks", line_height=2), blocks, width=35)
    assert block.lines == ("aaa bbb", "ccc", "", "ddd-eee")
    assert (block.width, block.height, block.broke_word) == (35, 80, False)
    assert measure(text("ddd-eee", font="Blocks"), blocks, width=30).lines == ("ddd-", "eee")


def test_a_word_sticks_out_a_little_and_is_split_beyond_that(blocks):
    word = text("abcdefgh", font="Blocks")
    assert [measure(word, blocks, width=width).lines for width in (36, 20)] == [("abcdefgh",), ("abcd", "efgh")]
    assert [measure(word, blocks, width=width).broke_word for width in (40, 36, 20, 0)] == [False, True, True, True]


def test_an_accent_is_never_split_from_its_letter(fonts):
    assert measure(text("e\u0301" * 3), fonts, width=1).lines == ("e\u0301",) * 3


def test_japanese_breaks_between_characters_but_not_before_a_full_stop(blocks):
    block = measure(text("日本語。「日本」"), blocks, width=30)
    assert (block.lines, block.broke_word) == (("日本", "語。", "「日", "本」"), False)


def test_a_character_that_the_font_lacks_is_measured_in_one_that_has_it(blocks):
    (line,) = set_lines(text("ab日本", font="Blocks"), blocks)
    assert [(run, font.face.family) for run, font, _ in line.runs] == [("ab", "Blocks"), ("日本", "Han")]
    assert line.width == 30


def test_a_character_that_no_font_has_still_takes_room(fonts):
    assert measure(text("日本"), fonts).width == 20


def test_weight_slant_and_kerning_change_the_width(fonts):
    def width(words, **fields):
        return measure(text(words, font="Montserrat", **fields), fonts).width

    assert width("Sale", font_weight=200) < width("Sale") < width("Sale", font_weight="bold")
    assert width("Sale", extra={"italic": True}) != width("Sale")
    assert width("AV") < width("A") + width("V")


@pytest.mark.parametrize(("spacing", "width"), [(2, 26), (-1, 17), ("wide", 20), ([], 20), (True, 20), (10**400, 20)])
def test_letter_spacing_is_in_canvas_units_and_junk_is_ignored(blocks, spacing, width):
    element = text("abcd", font="Blocks", extra={"letter_spacing": spacing, "italic": {}})
    assert measure(element, blocks).width == pytest.approx(width)


@pytest.mark.parametrize(
    ("words", "fields", "x", "y"),
    [
        ("abcd", {}, 0, 0),
        ("abcd", {"align": "center"}, 40, 0),
        ("abcd", {"align": "right"}, 80, 0),
        ("abcd", {"type": "text_button"}, 40, 44),
        ("\u05d0\u05d1\u05d0\u05d1", {}, 80, 0),
    ],
)
def test_ink_follows_alignment_and_direction(blocks, words, fields, x, y):
    assert ink(text(words, font="Blocks", **fields), blocks) == pytest.approx((x, y, 20, 12))


def test_justified_lines_fill_the_box_except_the_last(blocks):
    lines = set_lines(text("aa bb cc", font="Blocks", align="justify", box=(0, 0, 30, 50)), blocks)
    assert [(line.width, line.word_spacing) for line in lines] == [(30, 5), (10, 0)]


@pytest.mark.parametrize("seed", range(40))
def test_the_fitted_size_fits_and_a_larger_one_does_not(fonts, seed):
    rng = random.Random(seed)
    words = " ".join(["Go", *rng.choices(WORDS, k=rng.randint(0, 30))])
    spacing = {"letter_spacing": rng.choice([0, 0, 1, -0.5])}
    element = text(words, font=rng.choice(fonts.families), line_height=rng.uniform(0.8, 2), extra=spacing)
    width, height = rng.uniform(40, 900), rng.uniform(20, 900)
    size = fit_size(element, fonts, width, height)
    block, larger = (measure(element, fonts, width=width, size=size * scale) for scale in (1, 1.005))
    assert not block.broke_word
    assert block.width <= width + 1e-5
    assert block.height <= height + 1e-5
    assert larger.broke_word or larger.height > height
    assert "".join("".join(block.lines).split()) == "".join(words.split())
    narrowest = longest_word(element, fonts, size)
    assert not measure(element, fonts, width=narrowest, size=size).broke_word
    assert measure(element, fonts, width=narrowest * 0.99, size=size).broke_word


def test_text_without_a_size_fits_its_box_and_suits_its_canvas(fonts):
    label = text("Sign in", font_size=None, box=(0, 0, 1200, 400))
    assert measure(label, fonts).height <= 400 + 1e-6
    assert 40 < text_size(label, fonts, Page(width=1440, height=2560, domain="ui")) < 70 < text_size(label, fonts)


@pytest.mark.parametrize("words", ["", " \n ", "\x00", None])
def test_no_words_take_no_room(fonts, words):
    assert measure(text(words), fonts)[:3] == ((), 0, 0)


def test_a_box_without_area_still_gives_a_positive_size(fonts):
    assert fit_size(text("Sale"), fonts, 0, 0) > 0
    assert measure(text("Sale", font_size=None, box=(0, 0, 0, 0), type="input"), fonts).size > 0


def test_a_run_too_long_for_harfbuzz_is_measured(fonts):
    short, long = (measure(text("office " * count, box=None, font="Roboto"), fonts) for count in (1000, 100_000))
    assert long.width == pytest.approx(100 * short.width, rel=1e-3)
