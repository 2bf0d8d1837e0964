import io
import random

import pytest
from PIL import Image

from layloom.checks import backdrops, check_page, required_contrast
from layloom.document import Assets, Relation, page_from_dict
from layloom.document.kinds import KNOWN_KINDS
from layloom.typography import font_book


def page(*elements, **fields):
    return page_from_dict({"width": 400, "height": 600, "elements": list(elements)} | fields)


def text(name, box, words="Summer sale", **fields):
    return {"id": name, "type": "text", "box": box, "text": words, "font_size": 20, "color": "#000000"} | fields


def thing(name, kind, box, **fields):
    return {"id": name, "type": kind, "box": box} | fields


def faults(*elements, assets=None, **fields):
    return [(f.kind, *f.elements) for f in check_page(page(*elements, **fields), font_book(), assets or Assets())]


def halves(left, right):
    picture = Image.new("RGBA", (40, 60), left)
    picture.paste(right, (20, 0, 40, 60))
    stream = io.BytesIO()
    picture.save(stream, "PNG")
    return Assets(embedded={"p": stream.getvalue()})


def test_a_sound_poster_has_no_findings():
    assert not faults(
        thing("ground", "background", [-20, -20, 440, 640], color="#fdf3e7"),
        thing("blob", "shape", [320, -60, 160, 160], color="gold", rotation=20),
        thing("photo", "image", [40, 200, 400, 250], color="#222222"),
        text("title", [40, 110, 260, 50], font_size=40),
        text("caption", [60, 400, 200, 24], color="white"),
        thing("button", "shape", [40, 500, 160, 44], color="navy"),
        text("label", [40, 510, 160, 24], color="white", align="center"),
        text("later", None),
    )


def test_a_finding_tells_its_page_and_numbers():
    (finding,) = check_page(page(text("t", [40, 40, 80, 24])), font_book(), number=3)
    message = "its 2 lines need a height of 48, and the box has 24"
    assert finding.to_dict() == {"kind": "overflow", "elements": ["t"], "page": 3, "message": message}


@pytest.mark.parametrize("width", [64, 30])
def test_a_word_wider_than_its_box_overflows_even_with_room_below(width):
    assert faults(text("t", [40, 40, width, 300], "Summer")) == [("overflow", "t")]


def test_overflow_in_a_missing_font_must_be_clear_and_names_the_substitute():
    assert not faults(text("t", [40, 40, 105, 24], font="Garamond"))
    (finding,) = check_page(page(text("t", [40, 40, 80, 24], font="Garamond")), font_book())
    assert "Playfair Display" in finding.message


def test_text_without_a_size_overflows_only_when_it_would_be_too_small_to_read():
    assert not faults(text("t", [40, 40, 80, 24], font_size=None))
    assert faults(text("t", [40, 40, 80, 24], "word " * 300, font_size=None)) == [("overflow", "t")]


def test_texts_collide_by_their_letters_and_not_their_boxes():
    first = text("a", [40, 40, 320, 200])
    assert not faults(first, text("b", [40, 100, 320, 200]))
    assert faults(first, text("b", [60, 44, 320, 200], "Winter")) == [("overlap", "b", "a")]


@pytest.mark.parametrize("rotation", [90, 40, -135])
def test_turned_text_collides_where_it_really_lies(rotation):
    turned = text("b", [130, 288, 140, 24], "Winter is near", rotation=rotation, align="center")
    assert faults(text("a", [150, 288, 120, 24]), turned) == [("overlap", "b", "a")]
    assert not faults(text("a", [130, 288, 24, 24], "It"), turned)


def test_a_drop_shadow_is_not_a_collision_but_a_duplicate_is():
    under = text("a", [42, 42, 200, 24], color="#555555")
    assert not faults(under, text("b", [40, 40, 200, 24]))
    assert faults(under, under | {"id": "b"}) == [("overlap", "b", "a")]


def test_a_hung_quotation_mark_is_an_ornament():
    quote = text("q", [40, 100, 300, 60])
    assert not faults(text("m", [35, 70, 60, 72], "\u201c", font_size=60), quote)
    assert faults(text("m", [40, 70, 60, 72], "W", font_size=60), quote) == [("overlap", "q", "m")]


def test_only_an_opaque_later_element_hides_text():
    words, cover = text("t", [40, 40, 200, 24]), thing("s", "shape", [20, 20, 300, 100], color="gold")
    assert faults(words, cover) == [("overlap", "t", "s")]
    assert not faults(cover, words)
    assert not faults(words, cover | {"opacity": 0.3})
    frame = thing("s", "image", [0, 0, 400, 600], image="p")
    assert not faults(words, frame, assets=halves((0, 0, 0, 0), (0, 0, 0, 255)))
    assert faults(words, frame, assets=halves((0, 0, 0, 255), (0, 0, 0, 0))) == [("overlap", "t", "s")]


def test_text_half_on_a_picture_is_a_fault_unless_a_panel_holds_it():
    photo, words = thing("p", "image", [0, 100, 200, 200]), text("t", [145, 190, 200, 24])
    assert faults(photo, words) == [("overlap", "t", "p")]
    assert not faults(photo, thing("panel", "shape", [120, 170, 240, 60], color="white"), words)


@pytest.mark.parametrize("drawing", [{}, {"drawing": {"form": "free"}}])
@pytest.mark.parametrize(("paint", "is_fault"), [("#fa0", True), ("#fff", False), ("#0000", False)])
def test_a_long_text_may_not_run_onto_the_painted_part_of_artwork(paint, is_fault, drawing):
    story = text("story", [20, 20, 280, 400], "Stone by stone in one summer. " * 14, font_size=14)
    art = thing("art", "image", [250, 0, 150, 225], image="p") | drawing
    assert faults(art, story, assets=halves(paint, "#00f")) == [("overlap", "story", "art")] * is_fault


def test_siblings_collide_but_children_and_dialogs_do_not():
    card = thing("a", "card", [20, 100, 360, 100])
    assert faults(card, thing("b", "card", [20, 160, 360, 100])) == [("overlap", "b", "a")]
    assert faults(card, card | {"id": "b"}) == [("overlap", "b", "a")]
    assert not faults(card, thing("b", "icon", [40, 120, 40, 40], parent="a"))
    behind, dialog = text("t", [60, 120, 200, 24], parent="a"), thing("m", "modal", [40, 80, 320, 300])
    assert not faults(card, behind, dialog, text("u", [60, 120, 200, 24], parent="m"))


def test_content_may_not_leave_the_canvas_but_an_empty_part_of_its_box_may():
    assert not faults(text("t", [200, 40, 400, 24]))
    assert faults(text("t", [340, 40, 400, 24])) == [("off_canvas", "t")]
    assert faults(text("t", [100, 10, 120, 24], rotation=90)) == [("off_canvas", "t")]
    assert faults(thing("b", "text_button", [-20, 40, 100, 40])) == [("off_canvas", "b")]
    assert faults(thing("s", "shape", [500, 40, 100, 40])) == [("off_canvas", "s")]


def test_large_type_needs_less_contrast():
    grey = text("t", [40, 40, 300, 60], color="#888888")
    assert faults(grey) == [("contrast", "t")]
    assert not faults(grey | {"font_size": 30})
    assert faults(grey | {"font_size": 30, "opacity": 0.5}) == [("contrast", "t")]
    bold = page(grey | {"font_weight": "bold"})
    assert required_contrast(bold, bold["t"], font_book()) == 3


def test_contrast_on_a_photo_is_read_from_the_pixels_under_the_words():
    photo, assets = thing("p", "image", [0, 0, 400, 600], image="p"), halves("black", "white")
    assert faults(photo, text("t", [40, 40, 140, 24]), assets=assets) == [("contrast", "t")]
    assert not faults(photo, text("t", [240, 40, 140, 24]), assets=assets)


def test_backdrops_are_composited_in_paint_order_and_empty_where_unknown():
    def under(*elements):
        design = page(*elements, text("t", [40, 40, 300, 24]), thing("top", "shape", [0, 0, 400, 600], color="red"))
        return [color.hex for color in backdrops(design, design["t"], font_book())]

    whole = [0, 0, 400, 600]
    blue, photo = thing("b", "background", whole, color="blue"), thing("p", "image", whole)
    assert under() == ["#ffffff"]
    assert under(blue, thing("s", "shape", whole, color="black", opacity=0.8)) == ["#000033"]
    assert under(blue, thing("s", "shape", [0, 0, 70, 600], color="lime")) == ["#0000ff", "#00ff00"]
    assert under(blue, photo) == []
    assert under(photo | {"color": "#123456"}) == ["#123456"]


def test_a_label_is_judged_against_its_own_button():
    button = text("b", [40, 40, 200, 48], type="text_button", color="white")
    assert not faults(button | {"fill": "navy"})
    assert faults(button | {"fill": "yellow"}) == [("contrast", "b")]


@pytest.mark.parametrize(("x", "expected"), [(40, []), (41, []), (46, [("misaligned", "c", "a")]), (70, [])])
def test_a_near_miss_is_misaligned_but_an_indent_is_not(x, expected):
    column = text("a", [40, 40, 200, 24]), text("b", [40, 80, 250, 24])
    assert faults(*column, text("c", [x, 120, 220, 24])) == expected


def test_one_of_a_row_that_sits_low_is_misaligned():
    row = [thing(f"i{n}", "icon", [40 + 80 * n, 506 if n == 2 else 500, 40, 40]) for n in range(4)]
    assert faults(*row) == [("misaligned", "i2", "i0")]


def buttons(*lefts, width=200):
    return [thing(f"b{n}", "text_button", [x, 100 + 70 * n, width, 48]) for n, x in enumerate(lefts)]


@pytest.mark.parametrize("slip", [2, 3, -3, 10])
@pytest.mark.parametrize("width", [200, 280])
def test_a_button_that_just_misses_its_column_is_told_with_the_relation_that_mends_it(slip, width):
    (finding,) = check_page(page(*buttons(40, 40 + slip, 40, width=width), width=360), font_book())
    assert (finding.elements[0], finding.doubtful) == ("b1", False)
    assert finding.mend in (Relation("b1", "align_left", "b0"), Relation("b1", "align_left", "b2"))
    assert list(finding.to_dict()) == ["kind", "elements", "page", "message"]


@pytest.mark.parametrize(("x", "expected"), [(80, []), (83, ["date"]), (76, ["date"]), (100, ["date"]), (140, [])])
def test_a_few_pixels_are_a_slip_on_a_poster(x, expected):
    title, place = text("title", [80, 100, 900, 120], font_size=90), text("place", [80, 420, 500, 60], font_size=40)
    found = faults(title, text("date", [x, 300, 600, 60], font_size=40), place, width=1080, height=1350)
    assert [name for _, name, _ in found] == expected


def test_a_headline_may_hang_out_by_its_side_bearing_but_not_in():
    column = text("a", [80, 300, 600, 60], font_size=30), text("b", [80, 420, 500, 60], font_size=30)
    size = {"width": 1080, "height": 1350}
    assert not faults(text("t", [76, 60, 900, 200], "Sale", font_size=160), *column, **size)
    assert faults(text("t", [84, 60, 900, 200], "Sale", font_size=160), *column, **size)


def test_unrelated_things_near_one_line_are_chance():
    bar = thing("bar", "toolbar", [0, 0, 400, 56]), thing("back", "icon", [8, 4, 48, 48], parent="bar")
    assert not faults(*bar, thing("photo", "image", [22, 120, 31, 60]))


def test_a_lone_unlike_pair_may_be_meant():
    (finding,) = check_page(page(thing("p", "image", [40, 40, 200, 100]), text("t", [46, 400, 150, 24])), font_book())
    assert finding.doubtful
    assert finding.message.endswith("which may be meant")


def test_a_missing_font_is_blamed_for_a_word_too_wide_but_not_for_too_many_words():
    word = text("t", [40, 40, 56, 24], "Summer")
    assert faults(word) == [("overflow", "t")]
    assert not faults(word | {"font": "Unheard Of"})
    assert faults(word | {"font": "Unheard Of", "text": "Summer sale today"}) == [("overflow", "t")]


def test_lines_that_a_substitute_pushes_out_are_overflow_and_not_also_a_collision():
    first, second = text("a", [40, 40, 90, 24]), text("b", [40, 64, 200, 24], "Winter")
    assert {kind for kind, *_ in faults(first, second)} == {"overflow", "overlap"}
    assert faults(first | {"font": "Unheard Of"}, second) == [("overflow", "a")]


def test_headlines_in_two_colours_may_be_tucked_together():
    first, second = text("a", [40, 40, 320, 72], "RUN", font_size=60), text("b", [40, 70, 320, 72], "NOW", font_size=60)
    assert faults(first, second) == [("overlap", "b", "a")]
    assert not faults(first, second | {"color": "#cc0000"})


def test_a_centred_headline_may_cross_the_edge_of_a_picture():
    photo = thing("p", "image", [0, 100, 200, 200])
    headline = text("t", [50, 180, 300, 48], font_size=40, align="center")
    assert not faults(photo, headline)
    assert faults(photo, headline | {"box": [65, 180, 300, 48]}) == [("overlap", "t", "p")]


def test_centred_words_may_cross_an_edge_if_they_read_on_both_sides():
    block, words = thing("s", "shape", [0, 100, 200, 200]), text("t", [50, 180, 300, 24], align="center")
    assert not faults(block | {"color": "gold"}, words)
    assert ("overlap", "t", "s") in faults(block | {"color": "#555555"}, words)


def test_a_ticker_enters_from_beyond_the_edge_but_a_long_line_only_runs_off():
    words = "Summer sale " * 7
    assert not faults(text("t", [-420, 40, 900, 24], words))
    assert faults(text("t", [40, 40, 900, 24], words)) == [("off_canvas", "t")]


def test_broken_relations_are_reported_first():
    elements = text("a", [40, 200, 200, 24], color="#999999"), text("b", [40, 40, 200, 24])
    stated = [["a", "above", "b"], ["a", "align_left", "b"], ["b", "align_top", "canvas"]]
    assert faults(*elements, relations=stated) == [("relation", "a", "b"), ("relation", "b"), ("contrast", "a")]


def test_a_pile_of_two_thousand_names_every_element_without_listing_every_pair():
    found = faults(*(thing(f"e{n}", "card", [40, 40, 100, 100]) for n in range(2000)))
    assert len({name for _, *names in found for name in names}) == 2000
    assert len(found) < 20_000


@pytest.mark.parametrize("seed", range(30))
def test_findings_do_not_depend_on_the_canvas_units(seed):
    def findings(scale):
        rng = random.Random(seed)
        elements = [
            {
                "type": rng.choice([*sorted(KNOWN_KINDS), *["text"] * 20, None]),
                "box": [
                    scale * v
                    for v in (rng.uniform(-50, 350), rng.uniform(-50, 550), *rng.choices([0, 30, 90, 300], k=2))
                ],
                "text": rng.choice([None, "", "Hello there, world"]),
                "font_size": scale * rng.uniform(8, 50),
                "rotation": rng.choice([None, None, 90, 33]),
                "opacity": rng.choice([None, None, 0, 0.5]),
                "color": rng.choice([None, "transparent", "teal", "white"]),
            }
            for _ in range(25)
        ]
        return check_page(page(*elements, width=400 * scale, height=600 * scale), font_book())

    small, large = findings(1), findings(1024)
    assert small
    assert [(f.kind, f.elements) for f in small] == [(f.kind, f.elements) for f in large]
    assert all(0 < f.severity <= 1 for f in small)
