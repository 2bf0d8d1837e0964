import json
import logging
from dataclasses import replace

import numpy as np
import pytest

import layloom
from layloom.document import page_from_dict
from layloom.evaluation.metrics import matched_iou
from layloom.inference.config import NetworkConfig
from layloom.training.feed import TrainingSet
from layloom.training.loop import Budget
from layloom.training.recipes import RECIPES
from layloom.training.run import fit


def card(number, wide=False):
    """A lopsided template, with a type, a font and colours that no shipped model has seen. The seal overlaps."""
    rng = np.random.default_rng(number)
    elements = [
        {"id": "paper", "type": "background", "box": [0, 0, 800, 1000], "color": "#f6efe1"},
        {"id": "photo", "type": "image", "box": [300, 30, 470, 480]},
        {"id": "seal", "type": "price_seal", "box": [220, 400, 160, 160], "color": "#b8431e"},
        {"id": "title", "type": "title", "box": [20, 600, 600, 180], "text": f"Market day {number}", "font_size": 56},
        {"id": "body", "type": "text", "box": [300, 800, 460, 110], "text": "Fresh bread every day", "font_size": 24},
        {"id": "date", "type": "text", "box": [20, 920, 220, 70], "text": f"{number}.5.", "font_size": 30},
    ]
    for element in elements[1:]:
        element["box"] = (element["box"] + rng.integers(-4, 5, 4)).tolist()
        element |= {"font": "Harbour", "color": "#17403b"} if "text" in element else {}
    for element in elements[1:] * wide:
        x, y, width, height = element["box"]
        element["box"] = [2 * (800 - x - width), y, 2 * width, height]
    elements[0]["box"][2] *= 1 + wide
    return page_from_dict({"domain": "graphic", "width": 800 * (1 + wide), "height": 1000, "elements": elements})


def opened(page):
    """Backwards and renamed, so that neither the order nor an id tells which element is which."""
    first, *rest = page.elements
    return page.with_elements(e.replace(id=f"e{k}", box=None) for k, e in enumerate([first, *rest[:2], *rest[:1:-1]]))


@pytest.fixture
def designs(tmp_path):
    for number in range(12):
        layloom.save(card(number), tmp_path / f"designs/{number}.json")
    return tmp_path / "designs"


def looks(page):
    return {(element.kind, element.font, element.color) for element in page.elements}


def test_like_follows_the_boxes_type_and_colours_of_the_examples(designs):
    true = card(99)
    page = layloom.fill(opened(true), like=designs, mask="color")[0].page
    assert matched_iou(page, true) > 0.88 > matched_iou(layloom.fill(opened(true))[0].page, true)
    assert page["e3"].rect.y > page["e4"].rect.y > page["e5"].rect.y
    restyled = layloom.fill(true, like=designs, mask="style")[0].page
    assert looks(page) == looks(restyled) == looks(true)
    assert [element.font_size for element in restyled.elements[3:]] == [56, 24, 30]


def test_like_retrieves_the_examples_of_the_right_shape_and_sees_new_files(designs):
    true = card(99, wide=True)
    assert matched_iou(layloom.fill(opened(true), like=designs)[0].page, true) < 0.5
    layloom.save(card(1, wide=True), designs / "wide.json")
    assert matched_iou(layloom.fill(opened(true), like=designs)[0].page, true) > 0.88


def test_what_is_stated_comes_before_the_examples(designs):
    options = {"relations": "e5 above e1", "margin": 40, "palette": "#000080,#ffffff", "font_list": "Oswald"}
    result = layloom.fill(opened(card(99)), like=designs, mask="style", **options)[0]
    assert not [finding for finding in layloom.check(result) if finding.kind in ("relation", "overflow")]
    assert min(element.rect.x for element in result.elements[1:]) >= 39
    assert {(e.font, e.color in ("#000080", "#ffffff")) for e in result.elements if e.is_text} == {("Oswald", True)}


def test_a_text_that_outgrows_the_examples_box_gets_room(designs):
    asked = opened(card(99))
    long = asked.with_elements(
        e.replace(text="Fresh bread every day. " * 8) if e.id == "e4" else e for e in asked.elements
    )
    assert not [finding for finding in layloom.check(layloom.fill(long, like=designs)[0]) if finding.kind == "overflow"]


def test_added_elements_are_those_that_the_examples_have_and_the_model_places_the_rest(designs):
    true = card(99)
    lacking = true.with_elements(element for element in true.elements if element.id != "seal")
    added = layloom.fill(lacking, like=designs, add=1)[0].page["new1"]
    assert (added.type, added.color) == ("price_seal", "#b8431e") and abs(added.rect.x - 220) < 8
    more = opened(true).with_elements([*opened(true).elements, layloom.Element(id="table", type="table")])
    results = layloom.fill(more, like=designs, n=3)
    assert len(results) == 3 and results[0].page["table"].is_placed and matched_iou(results[0].page, true) > 0.6


def test_an_unreadable_example_is_named_and_a_folder_with_none_is_an_error(designs, tmp_path, caplog):
    (designs / "torn.svg").write_text("<svg")
    with caplog.at_level(logging.WARNING):
        layloom.fill(opened(card(99)), like=designs)
    assert "torn.svg" in caplog.text and "1 of 13 files" in caplog.text
    for path in designs.glob("*.json"):
        path.unlink()
    with pytest.raises(layloom.InputError, match="found no design"):
        layloom.fill(opened(card(99)), like=designs)
    with pytest.raises(layloom.InputError, match="found no design"):
        layloom.train(designs, tmp_path / "brand")


def test_training_on_a_folder_fine_tunes_the_shipped_model_to_its_style(designs, tmp_path, caplog):
    (designs / "0.json").rename(designs / "test.json")
    (designs / "torn.pptx").write_bytes(b"PK")
    with caplog.at_level(logging.WARNING):
        layloom.train(designs, tmp_path / "brand", steps=60)
    assert caplog.text.count("torn.pptx") == 1 and "1 of 13 files" in caplog.text
    true = card(99)
    assert matched_iou(layloom.fill(opened(true), model=tmp_path / "brand")[0].page, true) > 0.75
    assert looks(layloom.fill(true, model=tmp_path / "brand", mask="font,color")[0].page) == looks(true)


def test_fine_tuning_holds_pages_out_of_one_family_and_stops_when_they_get_worse(tmp_path):
    rng = np.random.default_rng(0)
    noise = [[{"type": "image", "box": rng.integers(1, 400, 4).tolist()}] for _ in range(6)]
    pages = (page_from_dict({"width": 800, "height": 800, "family": "one", "elements": own}) for own in noise)
    layloom.save(layloom.Design(tuple(pages)), tmp_path / "noise.jsonl")
    recipe = replace(RECIPES["house"], network=NetworkConfig(16, 1, 1, 16, 0, 16), learning_rate=2e-2)
    sets = [TrainingSet.read(tmp_path / "noise.jsonl", recipe)]
    record = fit(sets, tmp_path / "m", recipe, Budget(100), start=None, seed=0, report=lambda _: None, graphs=False)
    assert len(sets[0].val) == 1 and record.step < 100


def test_a_templates_seal_stays_on_its_photo(tmp_path):
    elements = [
        {"id": "paper", "type": "background", "box": [0, 0, 1080, 1350], "color": "#f6efe0"},
        {"id": "photo", "type": "image", "box": [420, 40, 620, 640]},
        {"id": "seal", "type": "price_seal", "box": [300, 520, 220, 220], "color": "#c8431f"},
        {"id": "title", "type": "title", "box": [60, 800, 760, 220], "text": "Harbour market", "font_size": 72},
    ]
    design = {"domain": "graphic", "width": 1080, "height": 1350, "elements": elements}
    (tmp_path / "poster.json").write_text(json.dumps(design))
    page = layloom.fill(design | {"elements": [e | {"box": None} for e in elements]}, like=tmp_path)[0].page
    assert page["photo"].rect == pytest.approx((420, 40, 620, 640), abs=5)
