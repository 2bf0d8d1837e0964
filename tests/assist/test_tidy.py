"""Tidying a finished design."""

import itertools

import numpy as np
import pytest

from layloom.assist.noise import steady_gaps
from layloom.assist.refit import snug_heights
from layloom.assist.tidy import tidy_page
from layloom.checks import check_page
from layloom.constraints import broken
from layloom.document import ConflictError, InputError, page_from_dict
from layloom.typography import font_book

WORDS = "A sentence that is long enough to need several lines when it is set in a narrow box."


def page_of(*elements, relations=(), domain="graphic"):
    """Each element is an id, a type, a box and perhaps a dict of other keys."""
    items = [{"id": name, "type": kind, "box": box, **(keys[0] if keys else {})} for name, kind, box, *keys in elements]
    return page_from_dict(
        {"domain": domain, "width": 1000, "height": 1000, "elements": items, "relations": [*relations]}
    )


def tidy(page, **options):
    result = tidy_page(page, font_book(), **options)
    assert tidy_page(result, font_book(), **options) == result
    return result


def faults(page):
    return {finding.kind for finding in check_page(page, font_book())}


def changed(page, **boxes):
    return page.with_elements(e.replace(box=boxes.get(e.id, e.box)) for e in page.elements)


def screen():
    elements = [("bar", "toolbar", [0, 0, 1000, 110])]
    for row in range(5):
        y = 150 + 160 * row
        elements += [
            (f"row{row}", "list_item", [60, y, 880, 120.0]),
            (f"icon{row}", "icon", [100, y + 30, 60, 60]),
            (f"label{row}", "text", [220, y + 30, 500, 60]),
        ]
    return page_of(*elements, domain="ui")


def test_a_clean_design_comes_back_number_for_number():
    assert repr(tidy(screen())) == repr(screen())


@pytest.mark.parametrize("nudge", [3, 7, -14])
def test_the_odd_one_out_joins_the_rest_which_do_not_move(nudge):
    assert tidy(changed(screen(), label2=(220 + nudge, 500, 500, 60))) == screen()


def test_rough_lists_get_their_columns_back_and_lose_a_fifth_of_their_error():
    real, errors = screen(), []
    for rng in map(np.random.default_rng, range(8)):
        rough = changed(real, **{e.id: tuple((e.rect + rng.normal(0, 10, 4)).tolist()) for e in real.elements})
        result = tidy(rough)
        assert len({result[f"row{row}"].rect.x for row in range(5)}) == 1
        assert not faults(result)
        errors.append([np.abs(page.edges() - real.edges()).mean() for page in (rough, result)])
    before, after = np.mean(errors, axis=0)
    assert after < 0.8 * before


def test_a_slight_collision_is_parted_but_a_collage_is_not_rearranged():
    slight = page_of(("a", "image", [100, 100, 300, 300]), ("b", "image", [300, 280, 300, 300]), domain="ui")
    collage = page_of(("a", "image", [100, 100, 600, 600]), ("b", "image", [250, 250, 600, 600]))
    assert "overlap" in faults(slight) - faults(tidy(slight))
    assert "overlap" in faults(collage)
    assert tidy(collage) == collage


@pytest.mark.parametrize("slip", [8, -15, 28])
def test_a_stray_button_returns_to_its_column(slip):
    column = page_of(*((f"b{n}", "text_button", [110, 200 + 150 * n, 500, 100]) for n in range(3)), domain="ui")
    assert tidy(changed(column, b1=(110 + slip, 350, 500, 100))) == column


@pytest.mark.parametrize(
    "page",
    [
        page_of(("photo", "image", [100, 100, 500, 300]), ("note", "text", [118, 800, 300, 50])),
        page_of(
            ("photo", "image", [0, 300, 500, 400]),
            ("words", "text", [390, 420, 400, 50], {"text": "Summer sale", "font_size": 40}),
        ),
        page_of(("photo", "image", [100, 100, 500, 500]), ("inset", "image", [400, 460, 330, 330]), domain="ui"),
        page_of(("icon", "icon", [100, 100, 90, 90]), ("pressed", "icon", [100, 100, 90, 90]), domain="ui"),
        page_of(
            ("year", "text", [100, 300, 700, 240], {"text": "2030", "font_size": 200, "color": "#ffcc00"}),
            ("words", "text", [160, 380, 400, 72], {"text": "New year", "font_size": 60, "color": "#000000"}),
        ),
    ],
    ids=["unlike pair", "words across a photo", "inset", "stacked icons", "overprint"],
)
def test_what_may_be_meant_is_reported_and_left(page):
    assert faults(page) - {"contrast"}
    assert tidy(page) == page


def test_a_label_that_slipped_off_its_button_goes_back_on():
    label = {"text": "Buy tickets", "font_size": 40}
    page = page_of(
        ("button", "shape", [100, 500, 320, 90], {"color": "gold"}), ("t", "text", [290, 520, 210, 48], label)
    )
    assert "overlap" in faults(page)
    result = tidy(page)
    assert result["t"].rect.right <= result["button"].rect.right


def test_a_text_box_that_is_about_as_tall_as_its_text_becomes_so_and_a_roomy_one_stays():
    words = {"text": "Summer sale", "font_size": 40, "line_height": 1.25}
    page = page_of(("snug", "text", [100, 100, 400, 63], words), ("roomy", "text", [100, 400, 400, 200], words))
    assert [e.rect.height for e in snug_heights(page, font_book(), 0.01, ()).elements] == [50, 200]
    assert snug_heights(page, font_book(), 0.01, ["snug"]) == page


def test_the_gaps_down_a_rough_column_of_paragraphs_say_where_its_edges_were():
    tops = np.cumsum([0.05, 0.1, 0.16, 0.07, 0.2, 0.12, 0.18])
    real = np.array([*([0.1, top, 0.9, below - 0.01] for top, below in itertools.pairwise(tops)), [0, 0, 1, 1]])
    free, errors = np.repeat(np.arange(7)[:, None] < 6, 4, axis=1), []
    for rng in map(np.random.default_rng, range(20)):
        rough = real.copy()
        rough[:-1, 1::2] += rng.normal(0, 0.01, (6, 2)).cumsum(axis=1)
        errors.append([np.abs(layout - real).mean() for layout in (rough, steady_gaps(rough, free, 0.01))])
    before, after = np.mean(errors, axis=0)
    assert after < 0.85 * before


def test_uneven_gaps_are_made_even():
    cards = [(f"c{i}", "card", [x, 300, 180, 240]) for i, x in enumerate([50, 286, 530, 770])]
    boxes = [element.rect for element in tidy(page_of(*cards, domain="ui")).elements]
    assert np.ptp([b.x - a.right for a, b in itertools.pairwise(boxes)]) <= 0.2


def test_colliding_text_is_parted_and_a_caption_stays_on_its_photo():
    words = {"text": "Summer sale today", "font_size": 40}
    page = page_of(
        ("photo", "image", [100, 100, 800, 400]),
        ("caption", "text", [150, 400, 500, 50], words),
        ("a", "text", [150, 700, 500, 50], words),
        ("b", "text", [150, 715, 500, 50], words),
    )
    assert "overlap" in faults(page)
    result = tidy(page)
    assert not faults(result)
    assert result.elements[:2] == page.elements[:2]


def test_a_box_grows_down_into_free_room():
    page = page_of(("t", "text", [100, 100, 400, 50], {"text": WORDS, "font_size": 40}))
    text = tidy(page)["t"]
    assert (text.box[:3], text.font_size) == ((100, 100, 400), 40)
    assert "overflow" in faults(page) - faults(tidy(page))


def test_a_line_that_just_wraps_gets_a_wider_box_about_its_centre():
    text = tidy(
        page_of(("t", "title", [330, 100, 340, 72], {"text": "Summer sale", "font_size": 60, "align": "center"}))
    )["t"]
    assert text.rect.width > 340
    assert (text.rect.center_x, text.rect.height, text.font_size) == (500, 72, 60)


def test_with_no_room_like_texts_shrink_together():
    page = page_of(
        ("title", "title", [100, 20, 800, 80], {"text": "Plans", "font_size": 60, "align": "center"}),
        ("left", "shape", [100, 200, 380, 140]),
        ("right", "shape", [520, 200, 380, 140]),
        ("long", "text", [110, 210, 360, 120], {"text": WORDS, "font_size": 40}),
        ("short", "text", [530, 210, 360, 120], {"text": "Short", "font_size": 40}),
    )
    result = tidy(page)
    assert result["long"].font_size == result["short"].font_size < 40
    assert result.elements[:3] == page.elements[:3]
    assert not faults(result)


def test_strayed_text_returns_while_what_bleeds_on_purpose_stays():
    page = page_of(
        ("bg", "background", [-20, -20, 1040, 1040]),
        ("blob", "shape", [-150, 700, 400, 400]),
        ("rule", "shape", [100, 500, 800, 1]),
        ("title", "title", [800, 100, 450, 80], {"text": "Summer sale", "font_size": 60}),
    )
    result = tidy(page)
    assert result.elements[:3] == page.elements[:3]
    assert result["title"].box == (550, 100, 450, 80)


def test_a_child_that_sticks_out_goes_back_in_but_a_distant_one_stays():
    page = page_of(
        ("card", "card", [100, 100, 600, 300]),
        ("out", "icon", [660, 150, 80, 80], {"parent": "card"}),
        ("far", "image", [250, 800, 130, 100], {"parent": "card"}),
    )
    result = tidy(page)
    assert result["out"].rect.right <= result["card"].rect.right
    assert result["far"] == page["far"]


def test_locked_elements_never_change():
    page = changed(screen(), label1=(227, 340, 500, 60), label2=(213, 500, 500, 60))
    page = page.with_elements(e.replace(locked=True) if e.id == "label1" else e for e in page.elements)
    result = tidy(page, locked=["label2"])
    assert (result["label1"], result["label2"]) == (page["label1"], page["label2"])


def test_stated_relations_are_made_to_hold_even_by_moving_what_bleeds():
    page = page_of(("a", "shape", [-50, 600, 300, 200]), ("b", "image", [400, 300, 200, 200]), relations=["a above b"])
    assert broken(tidy(page, locked=["b"])) == []
    with pytest.raises(ConflictError) as raised:
        tidy(page, locked=["a", "b"])
    assert [cause.kind for cause in raised.value.causes] == ["relation", "lock", "lock"]


def test_the_margin_and_the_gap_apply_to_a_design_with_no_other_fault():
    page = page_of(
        ("photo", "image", [0, 0, 1000, 1000]), ("a", "text", [0, 400, 300, 90]), ("b", "text", [0, 495, 300, 90])
    )
    result = tidy(page, margin=40, gap=30)
    assert result["photo"] == page["photo"]
    assert result["a"].rect.x == result["b"].rect.x == 40
    assert result["b"].rect.y - result["a"].rect.bottom >= 30


def test_an_empty_page_is_tidy():
    assert tidy(page_of()) == page_of()


def test_an_open_box_or_an_unknown_lock_is_bad_input():
    with pytest.raises(InputError, match=r"'a'.*run fill first"):
        tidy(page_of(("a", "text", [None, 0, 10, 10])))
    with pytest.raises(InputError, match="did you mean 'bar'"):
        tidy(screen(), locked=["barr"])
