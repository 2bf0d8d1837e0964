from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import layloom
from layloom.assist.resize.canvases import PRESETS
from layloom.assist.resize.pages import FAULTS, identity
from layloom.assist.resize.springs import Spring, share
from layloom.constraints import broken
from layloom.constraints.meaning import with_canvas
from layloom.constraints.solver import separation
from layloom.document import ConflictError, Design, InputError, page_from_dict

FESTIVAL = Path(__file__).parents[2] / "examples" / "festival.svg"
WORDS = "Fresh bread and good coffee from seven in the morning until the shelves are empty"


def text(name, box, words, size, **more):
    return {"id": name, "type": "text", "box": box, "text": words, "font_size": size, "color": "#111111"} | more


def shape(name, box, **more):
    return {"id": name, "type": "shape", "box": box, "color": "#ffe0b0"} | more


def wide(*elements, **more):
    paper = {"id": "paper", "type": "background", "box": [0, 0, 1920, 1080], "color": "#ffffff"}
    return {"width": 1920, "height": 1080, "domain": "graphic", "elements": [paper, *elements]} | more


SPLIT = wide(
    {"id": "photo", "type": "image", "box": [1000, 0, 920, 1080]},
    text("title", [120, 300, 760, 130], "Bakery opening", 100),
    text("pitch", [120, 470, 760, 160], WORDS, 42),
    shape("button", [120, 700, 340, 90]),
    text("order", [120, 722, 340, 46], "Order now", 38, align="center"),
    shape("logo", [120, 80, 140, 100], keep_aspect=True),
)
CARDS = wide(
    text("title", [120, 100, 1680, 120], "Three reasons to come", 90),
    *(
        element
        for k in range(3)
        for element in (
            shape(f"card{k}", [120 + 575 * k, 330, 530, 400]),
            text(f"head{k}", [160 + 575 * k, 380, 450, 64], f"Reason {k + 1}", 52),
            text(f"body{k}", [160 + 575 * k, 470, 450, 200], WORDS[: 45 + 18 * k], 36),
        )
    ),
)


def resized(document, to="1080x1920", **options):
    return layloom.resize(document, to, **options)[0].page


def faults(design):
    return {identity(finding) for finding in layloom.check(design) if finding.kind in FAULTS}


def aspect(element):
    return element.rect.width / element.rect.height


def lies_within(inner, outer):
    return all(np.multiply(np.subtract(inner.edges, outer.edges), (1, 1, -1, -1)) > -0.2)


def test_a_split_layout_turns_and_its_photo_still_bleeds():
    page = resized(SPLIT)
    assert page["paper"].rect == page.canvas == (0, 0, 1080, 1920)
    photo = page["photo"].rect
    assert (photo.x, photo.right, photo.bottom) == (0, 1080, 1920) and page["button"].rect.bottom < photo.y
    assert page["pitch"].font_size > 1.25 * 42 * 1080 / 1920
    assert page["title"].rect.x == pytest.approx(page["pitch"].rect.x, abs=0.2)
    assert aspect(page["logo"]) == pytest.approx(1.4, rel=1e-3)
    assert lies_within(page["order"].rect, page["button"].rect) and not faults(page)


def test_a_row_of_cards_becomes_a_column_in_reading_order_with_one_size_of_type():
    page = resized(CARDS)
    cards = [page[f"card{k}"].rect for k in range(3)]
    assert all(upper.bottom < lower.y and upper.x == lower.x for upper, lower in pairwise(cards))
    assert all(lies_within(page[f"{part}{k}"].rect, cards[k]) for k in range(3) for part in ("head", "body"))
    (body,), (head,) = ({page[f"{part}{k}"].font_size for k in range(3)} for part in ("body", "head"))
    assert body < head < page["title"].font_size


def test_a_column_becomes_a_row_again():
    page = resized(resized(SPLIT), "1920x1080")
    assert page["title"].rect.right <= page["photo"].rect.x and page["photo"].rect.height == 1080


def test_the_same_shape_is_only_scaled_and_other_keys_are_kept():
    document = wide(text("t", [100, 100, 800, 100], "Hello", 80, letter_spacing=4, note="mine"), author="me")
    assert layloom.resize(document, "1920x1080")[0].to_dict() == layloom.load(document).to_dict()
    half = resized(document, (960, 540))
    assert (half["t"].box, half["t"].font_size) == ((50, 50, 400, 50), 40)
    assert half["t"].extra == {"letter_spacing": 2, "note": "mine"} and half.extra == {"author": "me"}


@pytest.mark.parametrize("to", ["1080x1920", "3000x600"])
def test_a_locked_element_keeps_its_aspect_and_its_corner(to):
    seal = shape("seal", [1680, 940, 200, 100])
    by_key = resized(wide(*CARDS["elements"][1:], seal | {"locked": True}), to)
    by_option = resized(wide(*CARDS["elements"][1:], seal), to, lock="seal")
    box, fit = by_key["seal"].rect, min(by_key.width / 1920, by_key.height / 1080)
    assert (by_key.width - box.right, by_key.height - box.bottom, box.width) == pytest.approx(
        (40 * fit, 40 * fit, 200 * fit), abs=0.1
    )
    assert aspect(by_key["seal"]) == pytest.approx(2, rel=1e-2)
    assert by_option["seal"].box == by_key["seal"].box and not by_option["seal"].locked


@pytest.mark.parametrize("preset", ["instagram-story", "tiktok", "youtube-banner", "linkedin-banner"])
@pytest.mark.parametrize("document", [SPLIT, CARDS])
def test_words_stay_in_the_safe_zone_while_backgrounds_bleed(document, preset):
    page = resized(document, preset)
    safe = PRESETS[preset].safe.within(page.canvas)
    assert all(lies_within(element.rect, safe) for element in page.elements if element.text)
    assert page["paper"].rect == page.canvas


def test_relations_margin_and_gap_hold():
    page = resized(CARDS, relations=["card0 left of card1", "title align_center_x canvas"], margin=90, gap=50)
    assert len(page.stated) == 2 and not broken(page)
    assert all(lies_within(e.rect, page.canvas._replace(x=90, y=90, width=900, height=1740)) for e in page.elements[1:])
    rows = [page.ids.index(name) for name in ("title", "card0", "card1", "card2")]
    gaps = (separation(with_canvas(page)) * (1080, 1920)).max(axis=-1)[np.ix_(rows, rows)]
    assert gaps[~np.eye(4, dtype=bool)].min() > 49.5


def test_relations_that_clash_are_named():
    with pytest.raises(ConflictError) as clash:
        resized(SPLIT, relations=["title above pitch", "pitch above title"])
    assert [cause.text for cause in clash.value.causes] == ["title above pitch", "pitch above title"]


def test_the_least_font_size_holds_where_there_is_room_and_is_noted_where_not():
    assert min(e.font_size for e in resized(CARDS, "540x960", min_font_size=24).elements if e.text) >= 24
    (crowded,) = layloom.resize(CARDS, "300x250", min_font_size=40)
    assert "no room" in crowded.notes[0] and not faults(crowded)


def test_alternatives_differ_and_the_first_is_the_best():
    results = [design.page for design in layloom.resize(CARDS, "4:5", n=4)]
    assert len({tuple(e.box for e in page.elements) for page in results}) == 4
    assert results[0] == resized(CARDS, "4:5") and not any(map(faults, results))


def test_a_diagram_keeps_its_arrangement():
    boxes = [text(f"n{k}", [200 + 600 * k, 400, 320, 240], f"Step {k}", 48, fill="#dddddd") for k in range(3)]
    lines = [
        shape(f"l{k}", [520 + 600 * k, 520, 280, 0], drawing={"form": "line", "connects": [f"n{k}", f"n{k + 1}"]})
        for k in range(2)
    ]
    page = resized(wide(*boxes, *lines))
    for k in range(2):
        line, before, after = (page[name].rect for name in (f"l{k}", f"n{k}", f"n{k + 1}"))
        assert (line.x, line.right, line.y) == pytest.approx((before.right, after.x, after.center_y), abs=0.2)


def test_a_deck_keeps_its_titles_alike_and_its_art_as_on_its_layouts():
    art = [shape("bar", [0, 1030, 1920, 50], locked=True), shape("logo", [1750, 30, 120, 60], locked=True)]
    frame = {"id": "title", "type": "title", "box": [100, 100, 1720, 140]}
    titles = ["Agenda", "What we learnt from the first year of the bakery", "Next steps"]
    slides = [
        wide(*art, frame | {"text": title, "font_size": 72}, text("body", [100, 300, 1720, 650], WORDS * k, 44))
        for k, title in enumerate(titles, 1)
    ]
    deck = Design(tuple(map(page_from_dict, slides)), templates=(page_from_dict(wide(*art, frame)),))
    (result,) = layloom.resize(deck, "4:5", page=2)
    pages = (*result.pages, *result.templates)
    assert {(page.width, page.height) for page in pages} == {(1080, 1350)} and "one slide size" in result.notes[0]
    assert all(len({page[name].box for page in pages}) == 1 for name in ("bar", "logo", "title"))
    assert len({page["title"].font_size for page in result.pages}) == 1
    assert all(page["body"].rect.x == page["title"].rect.x for page in result.pages) and not faults(result)


def test_an_svg_is_written_with_its_words_and_round_art(tmp_path):
    design = layloom.load(FESTIVAL)
    for result in layloom.resize(design, ["instagram-story", "3:1"]):
        layloom.save(result, tmp_path / "out.svg")
        page = layloom.load(tmp_path / "out.svg").page
        assert page.canvas == result.page.canvas and aspect(page["harbour"]) == pytest.approx(1, rel=0.01)
        assert [e.text.split() for e in page.elements if e.text] == [e.text.split() for e in design.elements if e.text]
        assert not faults(page)


@pytest.mark.parametrize("to", ["4:5", "9:16"])
def test_cards_of_one_size_stay_of_one_width(to):
    page = resized(FESTIVAL, to)
    widths = [page[page[f"{day}-day"].parent].rect.width for day in ("friday", "saturday", "sunday")]
    assert max(widths) < 1.1 * min(widths)


def test_a_slide_keeps_a_heading_that_strays_onto_small_art_with_its_text():
    dot = shape("dot", [150, 640, 330, 330], locked=True, keep_aspect=True)
    slide = wide(dot, text("head", [260, 650, 200, 50], "Dolor", 40), text("body", [260, 720, 1200, 110], WORDS, 40))
    page = resized(Design((page_from_dict(slide),), templates=(page_from_dict(wide(dot)),)))
    head, body = page["head"].rect, page["body"].rect
    assert head.x == pytest.approx(body.x, abs=1) and -1 < body.y - head.bottom < 2 * page["head"].font_size


def test_open_boxes_are_filled_first():
    page = resized(wide({"id": "t", "type": "text", "text": "Hello", "font_size": 80}))
    assert lies_within(page["t"].rect, page.canvas)


@pytest.mark.parametrize(
    ("to", "size"),
    [("4:3", (1440, 1080)), (" 9 : 16", (1080, 1920)), ("Instagram Story", (1080, 1920)), ("300X250px", (300, 250))],
)
def test_sizes_ratios_and_presets(to, size):
    assert resized(wide(), to).canvas[2:] == size


@pytest.mark.parametrize(
    ("to", "words"),
    [
        ("instagram-stroy", "instagram-story"),
        ("0x100", "above 0"),
        ("1:500", "100 times"),
        ("12", "such as"),
        ([], "name"),
    ],
)
def test_a_bad_size_is_named(to, words):
    with pytest.raises(InputError, match=words):
        layloom.resize(SPLIT, to)


@pytest.mark.parametrize("seed", range(40))
def test_any_page_keeps_its_words_and_aspects_and_gains_no_fault(seed):
    rng = np.random.default_rng(seed)
    elements = []
    for k in range(rng.integers(1, 12)):
        box = [*rng.integers(-100, (1800, 1000)).tolist(), *rng.choice([0, 3, 60, 200, 400, 900, 2000], 2).tolist()]
        words = text(f"e{k}", box, WORDS[: rng.integers(0, 80)], int(rng.integers(14, 120)))
        kinds = [
            words,
            words,
            shape(f"e{k}", box),
            shape(f"e{k}", box, keep_aspect=True),
            shape(f"e{k}", box, type="image"),
        ]
        elements.append(kinds[rng.integers(5)] | ({"rotation": int(rng.choice([90, 30, 180]))} if k % 5 == 4 else {}))
    before = layloom.load(wide(*elements)).page
    after = resized(before, ["1080x1920", "4:3", "728x90", "instagram-story"][seed % 4])
    assert [(e.id, e.text) for e in after.elements] == [(e.id, e.text) for e in before.elements]
    assert page_from_dict(layloom.load(after).to_dict()) == after and faults(after) <= faults(before)
    for old, new in zip(before.elements, after.elements, strict=True):
        if old.keep_aspect and min(old.rect[2:]) > 10:
            assert aspect(new) == pytest.approx(aspect(old), rel=0.01)


@pytest.mark.parametrize("seed", range(10))
def test_springs_share_a_length_within_their_limits(seed):
    rng = np.random.default_rng(seed)
    springs = [Spring(*np.sort(rng.uniform(0, 100, 3)), rng.uniform(0.1, 2)) for _ in range(6)]
    least, _, most, _ = np.transpose(springs)
    lengths = share(springs, total := rng.uniform(least.sum(), most.sum()))
    assert sum(lengths) == pytest.approx(total) and (least - 1e-9 <= lengths).all() and (lengths <= most + 1e-9).all()
