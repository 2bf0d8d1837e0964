"""`layloom table` from end to end, with narrow networks and an encoder that counts letters and shades."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs
from PIL import Image
from typer.testing import CliRunner

import layloom
from layloom import InputError
from layloom.cli import app
from layloom.experiments.tables import TABLES
from layloom.training.recipes import RECIPES

QUICK = {"steps": 2, "batch_size": 4, "limit": 1}


class Counter:
    def texts(self, texts):
        return np.array([[1.0 + text.count(letter) for letter in "aeio"] for text in texts])

    def pictures(self, pictures):
        return np.array([[1.0, *picture.getpixel((0, 0))] for picture in pictures])


@pytest.fixture(autouse=True)
def small(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "counted"))
    monkeypatch.setattr("layloom.models.content._load", lambda _: Counter())
    for name, recipe in RECIPES.items():
        narrow = structs.replace(recipe.network, width=16, depth=2, heads=2, hidden=16)
        monkeypatch.setitem(RECIPES, name, replace(recipe, network=narrow))


@pytest.fixture(scope="module")
def posters(tmp_path_factory):
    """Of the two pages in each split, one has a picture with pixels, and one has a caption and a second text."""
    folder = tmp_path_factory.mktemp("posters")
    Image.linear_gradient("L").save(folder / "sky.png")
    text = {"type": "text", "text": "Sale", "font": "Oswald", "font_size": 9, "color": "#fff", "box": [9, 9, 50, 12]}
    photo = {"type": "image", "box": [0, 0, 90, 60]}
    pages = ([photo | {"image": "sky.png"}, text], [photo | {"alt": "a lake"}, text, text | {"box": [9, 30, 50, 12]}])
    for split in ("train", "val", "test"):
        lines = (json.dumps({"width": 90, "height": 60, "elements": elements}) for elements in pages)
        (folder / f"{split}.jsonl").write_text("\n".join(lines))
    return folder


def test_table_1_has_every_row_and_table_2_shares_its_run(posters, tmp_path):
    result = layloom.table(1, posters, tmp_path, encoder="counter", **QUICK)
    assert list(result["rows"]) == ["most frequent", *TABLES["1"].rows] and not result["missing"]
    for cells in result["rows"].values():
        assert all(0 <= cells[task][0] <= 1.001 for task in ("ELEM", "POS", "ATTR", "IMG", "TXT"))
    assert result["rows"]["expert"]["parameters"] == [5 * result["rows"]["exp"]["parameters"][0]]
    for picture in ("curves", "gallery"):
        assert Image.open(tmp_path / f"table-1-{posters.name}-test-2-{picture}.png").height > 500

    before = len(list((tmp_path / "runs").iterdir()))
    ablations = layloom.table(2, posters, tmp_path, encoder="counter", **QUICK)
    assert ablations["rows"]["exp"] == result["rows"]["exp"] and len(list((tmp_path / "runs").iterdir())) == before + 3


def test_a_table_resumes_row_by_row_from_its_small_files(menu_data, tmp_path):
    def interrupt(doing, _):
        if "no-attention" in doing:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        layloom.table(2, menu_data, tmp_path, report=interrupt, **QUICK)
    assert "Not run yet: no-attention, adversarial." in next(tmp_path.glob("*.md")).read_text()
    shutil.rmtree(tmp_path / "models")
    next((tmp_path / "runs").glob("task-id*")).write_text('{"torn')
    arguments = ["table", "2", menu_data, "-o", tmp_path, "--steps", 2, "--batch-size", 4, "--limit", 1]
    printed = CliRunner().invoke(app, list(map(str, [*arguments, "--row", "task-id"])), catch_exceptions=False).stdout
    assert [path.name[:9] for path in (tmp_path / "models").iterdir()] == ["task-id-0"]
    assert "| exp " in printed and "| task-id " in printed and "2 steps of 4" in printed
    longer = layloom.table(2, menu_data, tmp_path, rows="task-id", **QUICK | {"steps": 3})
    assert "exp" in longer["missing"]


def test_table_3_has_three_seeds(posters, tmp_path):
    rows = layloom.table(3, posters, tmp_path, encoder="counter", **QUICK)["rows"]
    assert rows["most frequent"] == {name: [1] for name in ("color", "font", "font_size", "STYLE")}
    assert len(rows["style"]["STYLE"]) == len(rows["style-mlp"]["color"]) == 3
    assert "±" in next(tmp_path.glob("*.md")).read_text(encoding="utf-8")


def test_table_4_has_saliency_where_there_are_pixels_and_says_what_rests_on_captions(posters, tmp_path):
    result = layloom.table(4, posters, tmp_path, encoder="counter", **QUICK | {"limit": None})
    assert (result["rows"]["place"]["single_texts"], result["rows"]["place"]["multiple_texts"]) == ([1], [2])
    assert list(result["rows_with_pixels"]) == ["saliency", *TABLES["4"].rows]
    assert {(*row["single_texts"], *row["multiple_texts"]) for row in result["rows_with_pixels"].values()} == {(1, 0)}
    assert "1 have pixels and 1 rest on captions" in next(tmp_path.glob("*.md")).read_text()
    model = next((tmp_path / "models").glob("place-no-text*"))
    alone = layloom.evaluate(model, posters)
    assert [alone["rows"]["model"]["single_bde"]] == result["rows"]["place-no-text"]["single_bde"]
    assert alone["pictures"] == {"pixels": 1, "captions": 1}


@pytest.mark.parametrize(
    ("number", "options", "cause"),
    [
        (5, {}, "the tables are 1, 2, 3, 4"),
        (1, {"rows": "bertt"}, "did you mean 'bert'"),
        (1, {"steps": 0}, "1 or more"),
        (1, {"variant": "max-9"}, "unknown variant"),
        (1, {"split": "train"}, "apart from the pages"),
        (3, {}, "no page to score has any"),
        (4, {"rows": "place-no-image"}, "has none of what the row"),
    ],
)
def test_bad_orders_are_refused_before_any_training(menu_data, tmp_path, number, options, cause):
    with pytest.raises(InputError, match=cause):
        layloom.table(number, menu_data, tmp_path, **options)
    assert not any(tmp_path.iterdir())
