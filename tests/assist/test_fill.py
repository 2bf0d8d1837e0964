import itertools
import json
from pathlib import Path

import numpy as np
import pytest

import layloom
from layloom.constraints import broken, extract
from layloom.document import parse_color
from layloom.document.geometry import area, intersection
from layloom.document.relations import RELATION_KINDS
from layloom.evaluation.metrics import matched_iou
from layloom.typography import font_book, measure

EXAMPLES = Path(__file__).parents[2] / "examples"
WORDS = ["Fresh", "bread", "every", "morning", "from", "our", "wood-fired", "oven", "since", "1984"]
TYPES = {
    "graphic": ["text", "title", "image", "shape", "sticker"],
    "slide": ["text", "title", "image", "table"],
    "ui": ["text", "text_button", "icon", "image", "list_item", "input"],
    "document": ["text", "title", "figure", "list"],
}
FLYER = {
    "domain": "graphic",
    "width": 800,
    "height": 1000,
    "elements": [
        {"id": "paper", "type": "background", "box": [0, 0, 800, 1000], "color": "#10243e"},
        {"id": "badge", "type": "shape", "box": [250, 760, 300, 100], "color": "#ffd166"},
        {"id": "go", "type": "text", "box": [270, 790, 260, 40], "text": "Book now", "font_size": 32, "color": "#000"},
        {"id": "more", "type": "text", "box": [100, 330, 600, 50], "text": "Two nights only", "font_size": 36},
        {"id": "head", "type": "text", "box": [100, 150, 600, 120], "text": "Jazz night", "font_size": 90},
        {"id": "logo", "type": "shape", "box": [30, 30, 60, 60], "color": "#ef476f", "locked": True},
    ],
}


def random_request(rng):
    domain = str(rng.choice(list(TYPES)))
    width, height = [(1080, 1350), (360, 640), (13.33, 7.5), (728, 90)][rng.integers(4)]
    elements = []
    for number in range(rng.integers(1, 10)):
        x, y = rng.uniform(0, 0.5, 2)
        box = [x * width, y * height, rng.uniform(0.1, 0.5) * width, rng.uniform(0.1, 0.5) * height]
        element = {"id": f"x{number}", "type": str(rng.choice(TYPES[domain])), "mine": [number]}
        element["box"] = [None if rng.random() < 0.7 else float(part) for part in box]
        if element["type"] in ("text", "title", "text_button"):
            element["text"] = " ".join(rng.choice(WORDS, rng.integers(1, 8)))
        nulls = ["font", "font_size", "font_weight", "align", "color", "opacity", "icon", "clickable", "alt", "type"]
        elements.append(element | {name: None for name in nulls if rng.random() < (0.1 if name == "type" else 0.5)})
    return {"domain": domain, "width": width, "height": height, "elements": elements}


@pytest.mark.parametrize("seed", range(60))
def test_nulls_are_decided_and_given_values_come_back(seed):
    request = random_request(np.random.default_rng(seed))
    (result,) = layloom.fill(request, seed=seed, add=seed % 3)
    filled = result.to_dict()["elements"]
    assert "null" not in json.dumps(filled) and len(filled) == len(request["elements"]) + seed % 3
    for asked, plain, element in zip(request["elements"], filled, result.elements, strict=False):
        assert all(plain[key] == value for key, value in asked.items() if value is not None and key != "box")
        assert all(old in (None, new) for old, new in zip(asked["box"], plain["box"], strict=True))
        x, y, right, bottom = element.rect.edges
        assert min(x, y) >= 0 and right <= request["width"] * 1.000001 and bottom <= request["height"] * 1.000001
        if element.font:
            assert font_book().has(element.font)
        if element.font_size and element.text:
            block = measure(element, font_book())
            assert block.height <= element.rect.height * 1.000001 and not block.broke_word


@pytest.mark.parametrize("seed", range(25))
def test_any_true_relations_hold_in_a_new_layout(seed):
    rng = np.random.default_rng(seed)
    boxes = np.hstack([rng.integers(0, 5, (7, 2)), rng.integers(1, 5, (7, 2))]) * 100
    elements = [{"type": str(rng.choice(TYPES["ui"])), "box": box} for box in boxes.tolist()]
    page = layloom.load({"width": 800, "height": 800, "elements": elements}).page
    true = extract(page, RELATION_KINDS)
    stated = [true[i] for i in rng.permutation(len(true))[: rng.choice([3, 20, 1000])]]
    (result,) = layloom.fill(page, mask="layout", relations=stated, seed=seed)
    assert set(stated) == set(result.page.stated) and not broken(result.page)


def test_a_seed_repeats_and_another_differs():
    first, again, other = (layloom.fill(EXAMPLES / "poster.json", seed=seed)[0].page for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("name", ["poster", "screen"])
def test_the_examples_give_clean_and_different_alternatives(name):
    results = layloom.fill(EXAMPLES / f"{name}.json", n=4)
    assert len(results) == 4 and not [finding for result in results for finding in layloom.check(result)]
    assert all(matched_iou(a.page, b.page) <= 0.8 for a, b in itertools.combinations(results, 2))


@pytest.mark.parametrize(("domain", "kind"), [("ui", "text_button"), ("ui", "list_item"), ("graphic", "text")])
@pytest.mark.parametrize("seed", range(4))
def test_like_elements_do_not_pile_up_and_are_read_in_list_order(domain, kind, seed):
    elements = [{"type": kind, "text": word} for word in WORDS[:5]]
    (result,) = layloom.fill({"domain": domain, "width": 720, "height": 1280, "elements": elements}, seed=seed)
    for a, b in itertools.combinations((element.rect for element in result.elements), 2):
        assert intersection(np.array(a.edges), np.array(b.edges)) < 0.01 * min(a.area, b.area)
        assert a.bottom <= b.y + 1 or (a.right <= b.x + 1 and a.y < b.bottom)


@pytest.mark.parametrize("seed", range(6))
def test_a_new_layout_keeps_reading_order_text_on_its_shape_and_locks(seed):
    (result,) = layloom.fill(FLYER, mask="layout", seed=seed)
    page, before = result.page, layloom.load(FLYER).page
    kept = [("head", "above", "more"), ("more", "above", "go"), ("badge", "contains", "go")]
    assert {finding.kind for finding in layloom.check(result, relations=kept)} <= {"misaligned"} and not page.stated
    assert (page["logo"], page["paper"]) == (before["logo"], before["paper"]) and page["head"] != before["head"]


def test_stated_relations_beat_the_order_that_the_design_had():
    (result,) = layloom.fill(FLYER, mask="layout", relations="more above head")
    assert result.page["more"].rect.bottom <= result.page["head"].rect.y


@pytest.mark.parametrize(
    ("mask", "fields"),
    [
        ("position", {"box"}),
        ("font", {"font", "font_size", "font_weight"}),
        ("color", {"color"}),
        ("style", {"font", "font_size", "font_weight", "color", "align", "line_height"}),
    ],
)
def test_a_mask_changes_only_its_fields_of_the_chosen_elements(mask, fields):
    (result,) = layloom.fill(FLYER, mask=mask, only="head,more,logo", lock=["more"])
    changes = layloom.changes(FLYER, result)
    assert {change.element for change in changes} == {"head"} and {change.field for change in changes} <= fields
    assert result.page["head"].box[2:] == (600, 120)


@pytest.mark.parametrize("seed", range(8))
def test_decided_colours_keep_every_text_legible(seed):
    for lock in ((), "go"):
        for result in layloom.fill(FLYER, mask="style", lock=lock, n=2, seed=seed):
            color = {element.id: parse_color(element.color) for element in result.elements}
            assert min(color["go"].contrast(color["badge"]), color["more"].contrast(color["paper"])) >= 4.5
            assert len({element.font for element in result.elements if element.font}) <= 2


@pytest.mark.parametrize("domain", TYPES)
def test_an_empty_canvas_becomes_a_whole_design(domain):
    (result,) = layloom.fill({"domain": domain, "width": 900, "height": 1200}, add=6)
    assert len(result.elements) == 6 and all(element.type and element.is_placed for element in result.elements)
    assert any(element.is_text for element in result.elements)


def test_a_design_with_nothing_open_comes_back_once():
    for document in (FLYER, {"width": 10, "height": 10, "elements": []}):
        assert [result.page for result in layloom.fill(document, n=3)] == [layloom.load(document).page]


def test_there_is_no_fifty_element_limit():
    (result,) = layloom.fill({"width": 1440, "height": 2560, "elements": [{"type": "icon"}] * 80})
    edges = result.page.edges()
    assert (intersection(edges[:, None], edges) > 0.01 * area(edges)).sum() == 80


def test_margin_and_gap_hold():
    elements = [{"type": "text_button", "text": word} for word in WORDS[:4]]
    (result,) = layloom.fill({"width": 360, "height": 640, "elements": elements}, margin=40, gap=25)
    rects = [element.rect for element in result.elements]
    assert all(min(r.x, r.y, 360 - r.right, 640 - r.bottom) >= 40 for r in rects)
    for a, b in itertools.combinations(rects, 2):
        assert max(a.x - b.right, b.x - a.right, a.y - b.bottom, b.y - a.bottom) >= 25


def test_a_clash_with_a_lock_is_named_before_any_sampling():
    with pytest.raises(layloom.ConflictError) as error:
        layloom.fill(FLYER, mask="layout", lock="more", relations=["logo below more", "head above go"])
    assert sorted(cause.kind for cause in error.value.causes) == ["lock", "lock", "relation"]


@pytest.mark.parametrize("seed", range(3))
def test_alternatives_that_fit_their_words_come_before_any_that_overflow(seed):
    poster = Path(layloom.__file__).with_name("server") / "examples" / "poster.json"
    results = layloom.fill(poster, mask="layout", only=["title"], n=4, seed=seed)
    spills = [any(finding.kind == "overflow" for finding in layloom.check(result)) for result in results]
    assert len(spills) == 4 and not spills[0] and spills == sorted(spills)


def test_a_row_of_cards_stays_a_row_and_hides_no_words():
    for result in layloom.fill(EXAMPLES / "festival.svg", mask="layout", n=3):
        a, b, c = (result.page[f"{day}-card"].rect for day in ("friday", "saturday", "sunday"))
        assert a.right <= b.x and b.right <= c.x
        assert a[1:] == pytest.approx(b[1:], abs=2) and b[1:] == pytest.approx(c[1:], abs=2)
        assert not [finding for finding in layloom.check(result) if finding.kind == "overlap"]


@pytest.mark.parametrize("seed", range(3))
def test_words_do_not_run_across_a_fixed_rule(seed):
    rules = [{"id": f"rule{y}", "type": "shape", "box": [60, y, 1160, 0], "color": "#000"} for y in (120, 360)]
    words = {"id": "words", "type": "list", "text": "One\nTwo\nThree", "font_size": 32}
    page = {"domain": "slide", "width": 1280, "height": 720, "elements": [*rules, words]}
    box = layloom.fill(page, seed=seed)[0].page["words"].rect
    assert not any(box.y + 1 < y < box.bottom - 1 for y in (120, 360))


@pytest.mark.parametrize(
    "kinds",
    [
        ("toolbar", "web_view"),
        ("toolbar", "icon", "text"),
        ("image", "input", "input", "text_button"),
        ("modal", "text"),
    ],
)
def test_alternatives_differ_even_where_the_model_is_sure(kinds):
    page = {"domain": "ui", "width": 1440, "height": 2560, "elements": [{"type": kind} for kind in kinds]}
    results = layloom.fill(page, n=4)
    assert len(results) == 4
    assert all(matched_iou(a.page, b.page) <= 0.8 for a, b in itertools.combinations(results, 2))
