"""Pictures and copy from a folder. The shipped network runs; a small encoder of words and hues stands in for SigLIP."""

import json
import logging
import shutil
import zlib
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import layloom
from layloom.cli import app
from layloom.document import page_from_dict
from layloom.inference.config import SHIPPED, read_config
from layloom.models import content
from layloom.training.recipes import RECIPES

HUES = {"tomato": (220, 30, 30), "forest": (30, 160, 30), "ocean": (30, 30, 220)}
LINES = ("tomato soup tonight", "forest walk tonight", "ocean swim tonight")


class WordEncoder:
    seen = 0

    def texts(self, texts):
        WordEncoder.seen += len(texts)
        words = [text.lower().split() for text in texts]
        return np.array([sum(np.random.default_rng(zlib.crc32(w.encode())).normal(size=768) for w in t) for t in words])

    def pictures(self, pictures):
        return self.texts([list(HUES)[np.asarray(picture).mean((0, 1)).argmax()] for picture in pictures])


@pytest.fixture(autouse=True)
def encoder(use_encoder):
    use_encoder(WordEncoder)


@pytest.fixture
def stock(tmp_path):
    (folder := tmp_path / "stock").mkdir()
    for name, color in HUES.items():
        Image.new("RGB", (60, 40), color).save(folder / f"{name}.png")
    (folder / "copy.txt").write_text("\n\n".join(LINES))
    return folder


def poster(title="forest", **changes):
    elements = [
        {"id": "title", "type": "title", "box": [40, 40, 520, 90], "text": title, "font_size": 48},
        {"id": "photo", "type": "image", "box": [0, 160, 600, 400], "image": None},
        {"id": "line", "type": "text", "box": [40, 600, 520, 40], "text": None, "font_size": 28},
    ]
    return {"width": 600, "height": 700, "elements": [e | changes.get(e["id"], {}) for e in elements]}


@pytest.mark.parametrize("topic", HUES)
def test_the_picture_and_the_line_suit_the_title(stock, topic):
    page = layloom.fill(poster(topic), assets=stock)[0].page
    assert page["photo"].image == f"stock/{topic}.png" and page["line"].text.startswith(topic)


def test_an_open_pictures_alt_says_what_to_find(stock):
    page = layloom.fill(poster("forest", photo={"alt": "ocean"}), assets=stock)[0].page
    assert (page["photo"].image, page["photo"].alt) == ("stock/ocean.png", "ocean")


def test_a_line_that_fits_its_box_beats_one_that_overflows(stock):
    (stock / "copy.txt").write_text("forest " * 60 + "\nSee you there")
    assert layloom.fill(poster(), assets=stock)[0].page["line"].text == "See you there"


def test_a_picture_that_would_hide_its_words_loses(stock):
    (stock / "tomato.png").unlink()
    Image.new("RGB", (60, 40), (235, 235, 255)).save(stock / "ocean.png")
    for color, picture in (("#ffffff", "forest"), ("#1ea01e", "ocean")):
        words = {"box": [40, 300, 520, 40], "text": "Open", "color": color}
        assert layloom.fill(poster("Hello", line=words), assets=stock)[0].page["photo"].image == f"stock/{picture}.png"


@pytest.fixture
def bright_stock(stock):
    """Thirty pictures on the topic, on which white words cannot be read, and a dark one that is off it."""
    for name in HUES:
        (stock / f"{name}.png").unlink()
    for k in range(30):
        spots = np.random.default_rng(k).random((120, 180, 1)) < 0.5  # Their average is dark enough.
        Image.fromarray(np.where(spots, (235, 255, 235), (0, 9, 0)).astype(np.uint8)).save(stock / f"{k}.png")
    Image.new("RGB", (60, 40), (10, 10, 90)).save(stock / "night.png")
    return stock


@pytest.mark.parametrize(
    ("photo", "box", "mask"),
    [
        ({}, [40, 300, 520, 60], "image,text"),
        ({"rotation": 90}, [140, 100, 320, 50], "image"),
        ({"box": [0, 0, 600, 700]}, None, "image"),
        ({}, [40, 300, 520, 60], "image,layout"),
    ],
)
def test_the_one_picture_that_words_can_be_read_on_wins_whatever_its_topic(bright_stock, photo, box, mask):
    words = {"box": box, "text": "Open", "color": "#fff", "font_size": 48}
    asked = poster(photo={"image": "old.png", "alt": "forest"} | photo, line=words)
    results = layloom.fill(asked, mask=mask, lock="title", assets=bright_stock, n=2)
    assert {result.page["photo"].image for result in results} == {"stock/night.png"}


def test_the_picture_under_words_is_chosen_first_and_a_panel_frees_the_choice(bright_stock):
    asked = poster("ocean", line={"box": [40, 300, 520, 40], "text": "Open", "color": "#fff"}, photo={"alt": "forest"})
    asked["elements"].append({"id": "inset", "type": "image", "box": [0, 600, 120, 80], "image": None, "alt": "ocean"})
    assert layloom.fill(asked, assets=bright_stock)[0].page["photo"].image == "stock/night.png"
    asked["elements"].insert(2, {"type": "shape", "box": [0, 280, 600, 80], "color": "#000"})
    assert layloom.fill(asked, assets=bright_stock)[0].page["inset"].image == "stock/night.png"


def test_nothing_is_repeated_and_running_out_is_said(stock):
    shutil.copy(stock / "forest.png", stock / "forest copy.png")
    asked = poster(LINES[1].upper() + "!")
    asked["elements"] += [{"type": "image", "image": None}] * 3 + [{"type": "text", "text": None}] * 2
    result = layloom.fill(asked, assets=stock)[0]
    pictures = [result.assets.read(element.image) for element in result.elements if element.image]
    assert len(pictures) == len(set(pictures)) == 3
    texts = [element.text for element in result.elements if element.is_text]
    assert sorted(set(texts) & set(LINES)) == [LINES[2], LINES[0]] and len(set(texts)) == 4 and all(texts)
    assert sum("too few" in note for note in result.notes) == 2


def test_pages_and_alternatives_get_different_content(stock):
    pages = layloom.fill(layloom.Design((page_from_dict(poster()),) * 3), assets=stock)[0].pages
    assert len({page["photo"].image for page in pages}) == len({page["line"].text for page in pages}) == 3
    first, second = layloom.fill(poster(), assets=stock, n=2)
    assert first.page["photo"].image == "stock/forest.png" and first.page != second.page


def test_masks_replace_only_what_they_name_and_need_a_folder(stock):
    done = poster(photo={"image": "old.png"}, line={"text": "Old words"})
    done["elements"].append({"id": "logo", "type": "image", "box": [9, 650, 40, 40], "image": "l", "keep_aspect": True})
    done["elements"].append({"id": "icon", "type": "image", "box": [60, 650, 30, 30], "image": "i"})
    changed = layloom.changes(done, layloom.fill(done, mask="text,image", lock="title", assets=stock)[0])
    assert {(change.element, change.field) for change in changed} == {("photo", "image"), ("line", "text")}
    with pytest.raises(layloom.InputError, match="--assets"):
        layloom.fill(done, mask="image")


def test_added_elements_take_their_content_from_the_folder(stock):
    page = layloom.fill({"domain": "graphic", "width": 600, "height": 700}, add=4, assets=stock)[0].page
    texts, pictures = [e.text for e in page.elements if e.is_text], [e.image for e in page.elements if e.image]
    assert texts and set(texts) <= set(LINES) and len(pictures) == sum(e.kind == "image" for e in page.elements)
    assert page.ids == ["new1", "new2", "new3", "new4"] and all(element.is_placed for element in page.elements)


@pytest.mark.parametrize("suffix", [".json", ".svg", ".pptx"])
def test_a_chosen_picture_goes_with_the_saved_design(stock, tmp_path, suffix):
    (tmp_path / "in").mkdir()
    Image.new("RGB", (60, 40), "grey").save(tmp_path / "in/old.png")
    (tmp_path / "in/a.json").write_text(json.dumps(poster(photo={"image": "old.png"}, line={"text": "forest air"})))
    layloom.convert(tmp_path / "in/a.json", source := tmp_path / f"in/b{suffix}")
    layloom.save(layloom.fill(source, mask="image", assets=stock)[0], target := tmp_path / f"out/c{suffix}")
    shutil.rmtree(stock)
    layloom.convert(target, tmp_path / "c.png")
    drawn = Image.open(tmp_path / "c.png").convert("RGB")
    assert np.allclose(drawn.getpixel((drawn.width // 2, drawn.height // 2)), HUES["forest"], atol=8)


def test_json_lines_carry_each_lines_picture(stock, tmp_path):
    (source := tmp_path / "in/pages.jsonl").parent.mkdir()
    source.write_text("".join(json.dumps(poster(topic)) + "\n" for topic in ("ocean", "tomato")))
    ran = CliRunner().invoke(app, ["fill", str(source), "-o", str(tmp_path / "out/p.jsonl"), "--assets", str(stock)])
    assert ran.exit_code == 0
    assert sorted(path.name for path in (tmp_path / "out/stock").iterdir()) == ["ocean.png", "tomato.png"]


def test_a_chosen_picture_never_takes_the_name_of_the_designs_own(stock, tmp_path):
    (tmp_path / "in/stock").mkdir(parents=True)
    Image.new("RGB", (9, 9), "grey").save(tmp_path / "in/stock/forest.png")
    (tmp_path / "in/a.json").write_text(json.dumps(poster()))
    assert layloom.fill(tmp_path / "in/a.json", assets=stock)[0].page["photo"].image == "stock/forest-2.png"


def test_unreadable_files_are_named_and_counted_and_a_folder_with_none_is_an_error(stock, tmp_path, caplog):
    (stock / "torn.jpg").write_bytes(b"\xff\xd8\xff")
    (stock / "binary.txt").write_bytes(b"\x80\x81")
    with caplog.at_level(logging.WARNING):
        assert layloom.fill(poster(), assets=stock)[0].page["photo"].image == "stock/forest.png"
    assert all(said in caplog.text for said in ("torn.jpg", "binary.txt", "1 of 4 files", "1 of 2 files"))
    for path in (*stock.glob("*.png"), stock / "copy.txt"):
        path.unlink()
    for folder, said in ((stock, "found no picture"), (tmp_path / "nowhere", "not a folder")):
        with pytest.raises(layloom.InputError, match=said):
            layloom.fill(poster(), assets=folder)


def test_only_what_is_new_in_the_folder_is_embedded(stock):
    layloom.fill(poster("lake"), assets=stock)
    content.embedder_for.cache_clear()
    (stock / "more.txt").write_text("lake lake trip", "utf-16")
    before = WordEncoder.seen
    assert layloom.fill(poster("lake"), assets=stock)[0].page["line"].text == "lake lake trip"
    assert WordEncoder.seen == before + 1


def test_training_teaches_a_network_to_pick_the_true_content(stock, tmp_path, monkeypatch):
    """Here a line goes with its place and shares no word with its page, so it can only be learnt."""

    def page(k, text):
        return poster(line={"text": text, "box": [140 * k, 160 * k, 100, 40]}, photo={"alt": "x", "image": "-"})

    pages = tuple(page_from_dict(page(k % 4, f"c{k % 4}")) for k in range(40))
    layloom.save(layloom.Design(pages), data := tmp_path / "pages.jsonl")
    monkeypatch.setitem(RECIPES, "content", replace(RECIPES["content"], learning_rate=1e-2))
    layloom.train(data, model := tmp_path / "m", recipe="content", encoder="words", steps=50, batch_size=16)
    assert {field.encoder for field in read_config(model).schema.vectors} == {"words"}
    (stock / "copy.txt").write_text("c0\nc1\nc2\nc3")
    for k in range(4):
        assert layloom.fill(page(k, None), assets=stock, content_model=model)[0].page["line"].text == f"c{k}"


def test_a_model_or_an_encoder_in_the_wrong_place_is_refused(stock, tmp_path):
    with pytest.raises(layloom.InputError, match="an encoder is for a new model"):
        layloom.train(stock, tmp_path / "m", recipe="content", start="default", encoder="words")
    with pytest.raises(layloom.InputError, match="does not choose"):
        layloom.fill(poster(), assets=stock, content_model=SHIPPED)
