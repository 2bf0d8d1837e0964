"""The full releases and their protocols, on small files made in their shape."""

import io
import json
import zipfile

import pyarrow
import pyarrow.parquet
import pytest
from PIL import Image

import layloom
from layloom import InputError
from layloom.datasets import SPLITS, read_dataset, read_whole
from layloom.datasets.identity import identify
from layloom.datasets.splits import torch_permutation


def node(label, bounds=(0, 0, 360, 640), children=()):
    return {"componentLabel": label, "bounds": bounds, "children": children}


def rico(folder, screens):
    with zipfile.ZipFile(folder / "semantic_annotations.zip", "w") as archive:
        for number, (bounds, children) in enumerate(screens):
            archive.writestr(
                f"semantic_annotations/{number}.json", json.dumps({"bounds": bounds, "children": children})
            )
    return folder / "semantic_annotations.zip"


def test_the_layout_benchmarks_take_ricos_root_as_the_canvas_and_cut_in_the_order_of_names(tmp_path):
    whole = (0, 0, 1440, 2560)
    card = node("Card", children=[node("Text"), node("Icon", (0, 0, 9, 1300))])
    dropped = [((0, 9, 1440, 2560), [card]), ((0, 0, 1440, 900), [card]), (whole, []), (whole, [node("Text")] * 21)]
    data = rico(tmp_path, [((0, 0, 720, 1280), [card])] * 20 + dropped)
    assert layloom.split(data, tmp_path / "25", protocol="rico25-max20") == {"train": 17, "val": 1, "test": 2}
    test, names = read_dataset(tmp_path / "25"), sorted(map(str, range(20)))
    assert [page.id for page in test] == [names[i] for i in torch_permutation(20, 0)[18:]]
    assert [(e.type, e.box) for e in test[0].elements] == [(kind, (0, 0, 720, 1280)) for kind in ("card", "text")]
    assert identify(test) == "rico"
    assert sum(layloom.split(data, tmp_path / "more", protocol="rico25-max25").values()) == 21
    layloom.split(data, tmp_path / "13", protocol="rico13-max9")
    assert {(e.type, bool(e.parent)) for p in read_whole(tmp_path / "13") for e in p.elements} == {("text", False)}


def test_flexdms_protocol_keeps_every_node_and_drops_copies_and_long_screens(tmp_path):
    screens = [((0, 0, 1440, 2392), [node("Card"), node("Text", (9, 9, 5, 3000 + n))]) for n in range(40)]
    data = rico(tmp_path, [*screens, screens[0], ((0, 0, 9, 9), [node("Text")] * 50)])
    assert sum(layloom.split(data, tmp_path / "all", protocol="rico-flexdm").values()) == 40
    for split in SPLITS:
        pages = read_dataset(tmp_path / "all", split)
        assert {page.id for page in pages} == {page.id for page in read_dataset(data, split)} - {"40", "41"}
        assert {tuple(e.type for e in page.elements) for page in pages} == {("root", "card", "text")}
    assert sum(layloom.split(data, tmp_path / "13", protocol="rico13-flexdm").values()) == 1


def test_publaynets_validation_set_becomes_the_test_set(tmp_path):
    (data := tmp_path / "labels").mkdir()
    for name, ids in (("train", range(42)), ("val", range(100, 104))):
        images = [{"id": i, "width": 60, "height": 50 if i == 0 else 80} for i in reversed(ids)]
        boxes = [(i, box) for i in ids for box in [[50, 0, 11, 5], *[[1, 2, 3, 4]] * (10 if i == 1 else 1)]]
        notes = [{"image_id": i, "category_id": 1, "bbox": box, "segmentation": [[1, 2]]} for i, box in boxes]
        coco = {"images": images, "annotations": notes, "categories": [{"id": 1, "name": "text"}]}
        (data / f"{name}.json").write_text(json.dumps(coco), "utf-8-sig")
    assert layloom.split(data, tmp_path / "cut", protocol="publaynet-max9") == {"train": 38, "val": 2, "test": 4}
    assert [(page.id, len(page.elements)) for page in read_dataset(tmp_path / "cut")][:2] == [("100", 1), ("101", 1)]


def crello(folder, canvas=None, **changes):
    stream = io.BytesIO()
    Image.new("RGB", (4, 4), "red").save(stream, "PNG")
    white, red = "rgba(255, 255, 255, 1)", "rgba(255, 0, 0, 1)"
    design = {"id": "a1", "length": 3, "canvas_width": 600, "canvas_height": 400, "title": "Sale"}
    design |= {"type": [3, 4, 1], "left": [0.0, -5, 20], "top": [0.0, 10, 30], "angle": [0.0, 15, 0]}
    design |= {"width": [600.0, 90, 200], "height": [400.0, 80, 40], "opacity": [1, 0.5, 1]}
    design |= {"color": [[red], [white], []], "image": [{"bytes": stream.getvalue(), "path": None}] * 3}
    design |= {"text": ["", "", "Hi!"], "font": [0, -1, 1], "font_size": [0.0, 0, 32], "text_align": [0, 0, 2]}
    design |= {"capitalize": [False, False, True], "line_height": [1, 1, 1.25], "letter_spacing": [0.0, 0, 2]}
    design |= {"font_bold": [[], [], [False, True, True]], "font_italic": [[], [], [False] * 3]}
    design |= {"text_color": [[], [], [red, white, white]]}
    classes = {
        "type": ["SvgElement", "TextElement", "ImageElement", "ColoredBackground", "SvgMaskElement"],
        "font": ["", "Oswald"],
        "text_align": ["", "left", "center", "right"],
    }
    features = {name: {"feature": {"names": own, "_type": "ClassLabel"}} for name, own in classes.items()}
    features["canvas_width"] = canvas or {"dtype": "int64", "_type": "Value"}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    (folder / "data").mkdir(parents=True)
    for name in ("train-00000-of-00002", "train-00001-of-00002", "validation-00000-of-00001", "test-00000-of-00001"):
        table = pyarrow.Table.from_pylist([design | changes], metadata=metadata)
        pyarrow.parquet.write_table(table, folder / "data" / f"{name}.parquet")
    return folder


def test_crello_is_read_from_its_shards_and_its_protocol_keeps_the_pictures(tmp_path):
    data = crello(tmp_path / "release")
    assert [len(read_dataset(data, split)) for split in SPLITS] == [2, 1, 1]
    paper, photo, words = read_dataset(data / "data" / "test-00000-of-00001.parquet")[0].elements
    assert (paper.type, paper.color, paper.box) == ("background", "#ff0000", (0, 0, 600, 400))
    assert (photo.type, photo.box, photo.rotation, photo.opacity) == ("image", (-5, 10, 90, 80), 15, 0.5)
    style = (words.text, words.font, words.font_size, words.font_weight, words.line_height, words.align, words.color)
    assert style == ("HI!", "Oswald", 32, 700, 1.25, "center", "#ffffff") and not photo.image

    layloom.split(data, tmp_path / "cut", protocol="crello-v5")
    layloom.split(tmp_path / "cut", tmp_path / "again")
    for folder in (tmp_path / "cut", tmp_path / "again"):
        (picture,) = {e.image for page in read_whole(folder) for e in page.elements if e.image}
        assert Image.open(folder / picture).getpixel((0, 0)) == (255, 0, 0)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"canvas": {"names": ["600"], "_type": "ClassLabel"}}, "Crello v4"),
        ({"type": [3, 4, 9]}, "does not hold Crello v5"),
        ({"left": [0.0]}, "does not hold Crello v5"),
        ({"top": [0, float("nan"), 0]}, "design a1: element 'e1': box.*NaN"),
    ],
)
def test_other_parquet_is_refused_by_name(tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        read_dataset(crello(tmp_path, **changes))


def test_a_torn_shard_is_named(tmp_path):
    shard = next(crello(tmp_path).glob("data/test*"))
    shard.write_bytes(shard.read_bytes()[:-99])
    with pytest.raises(InputError, match=r"test-00000-of-00001\.parquet: it is not a whole Parquet file"):
        read_dataset(tmp_path)


@pytest.mark.parametrize("protocol", ["rico-flexdm", "rico25-max25", "publaynet-max20", "magazine", "crello-v5"])
def test_a_protocol_refuses_other_data(menu_data, tmp_path, protocol):
    with pytest.raises(InputError, match="this protocol takes"):
        layloom.split(menu_data, tmp_path, protocol=protocol)
