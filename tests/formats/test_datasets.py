import json
import zipfile

import pytest

import layloom
from layloom import InputError
from layloom.datasets import SPLITS, read_dataset, read_for_training, read_whole
from layloom.datasets.identity import identify
from layloom.datasets.splits import torch_permutation


def screen(text="Hi"):
    label = {"componentLabel": "Text Button", "bounds": [10, 90, 110, 190], "text": text, "textButtonClass": "ok"}
    outside = {"componentLabel": "Icon", "bounds": [1400, 0, 1500, 50]}
    bar = {"componentLabel": "Toolbar", "bounds": [0, 84, 1440, 280], "children": [label, outside]}
    return json.dumps({"bounds": [0, 0, 1440, 2392], "children": [bar]})


def rico(folder, count):
    with zipfile.ZipFile(folder / "semantic_annotations.zip", "w") as archive:
        for number in range(count):
            archive.writestr(f"semantic_annotations/{number}.json", screen(str(number)))
            archive.writestr(f"semantic_annotations/{number}.png", b"")


def test_rico_keeps_the_tree_and_drops_what_is_off_the_screen(tmp_path):
    rico(tmp_path, 3)
    (tmp_path / "splits.json").write_text('{"train": ["0", "1"], "test": ["2"]}')
    (page,) = read_dataset(tmp_path, "test")
    bar, button = page.elements
    assert (page.width, page.height, bar.box) == (1440, 2560, (0, 84, 1440, 196))
    assert (button.type, button.parent, button.text, button.button_role) == ("text_button", bar.id, "2", "ok")


def test_rico_without_a_list_is_split_by_hash_with_each_screen_in_one_part(tmp_path):
    rico(tmp_path, 200)
    train, val, test = ([page.id for page in read_dataset(tmp_path, split)] for split in ("train", "val", "test"))
    assert sorted(train + val + test) == sorted(map(str, range(200)))
    assert min(len(val), len(test)) > 8 and len(train) > 140


def test_coco_boxes_become_document_pages(tmp_path):
    notes = [{"image_id": 7, "category_id": 2, "bbox": box} for box in ([1, 2, 3.5, 4], [1, 2, 0, 4])]
    coco = {"images": [{"id": 7, "width": 60, "height": 80}], "categories": [{"id": 2, "name": "Title"}]}
    (tmp_path / "val.json").write_text(json.dumps(coco | {"annotations": notes}))
    (page,) = read_dataset(tmp_path, "val")
    assert (page.domain, [(e.type, e.box) for e in page.elements]) == ("document", [("title", (1, 2, 3.5, 4))])


def test_a_lone_file_holds_out_whole_families(tmp_path):
    lines = [json.dumps({"width": 9, "height": 9, "family": f"f{number % 50}"}) for number in range(200)]
    (tmp_path / "mine.jsonl").write_text("\n".join(lines))
    train, val = ({page.extra["family"] for page in pages} for pages in read_for_training(tmp_path / "mine.jsonl"))
    assert val and not train & val and len(train | val) == 50


@pytest.mark.parametrize(("name", "cause"), [("a.zip", "whole zip"), ("a.json", "COCO"), (".", "found no")])
def test_other_files_are_refused_by_name(tmp_path, name, cause):
    for file in ("a.zip", "a.json"):
        (tmp_path / file).write_text('{"annotations": []}')
    with pytest.raises(InputError, match=cause):
        read_dataset(tmp_path / name)


def designs(folder, files, pages=1):
    folder.mkdir(exist_ok=True)
    for number in range(files):
        (folder / f"{number}.JSONL").write_text('{"width": 9, "height": 9}\n' * pages)


def test_splits_may_be_folders_of_designs(tmp_path):
    designs(tmp_path / "train", 3)
    designs(tmp_path / "val", 1, pages=2)
    train, val = read_for_training(tmp_path)
    assert len(train) == 3 and [page.id for page in val] == ["0.JSONL#1", "0.JSONL#2"]
    with pytest.raises(InputError, match="found no test"):
        read_dataset(tmp_path, "test")


def test_a_plain_folder_holds_out_whole_files_and_names_what_it_skips(tmp_path, caplog):
    designs(tmp_path / "deep", 40, pages=3)
    for name in ("torn.json", ".hidden.json", "~$lock.pptx", "notes.txt"):
        (tmp_path / name).write_text("{")
    train, val = read_for_training(tmp_path)
    assert val and len(train) + len(val) == 120
    assert not {page.extra["family"] for page in train} & {page.extra["family"] for page in val}
    named, counted = caplog.messages
    assert "torn.json: malformed JSON" in named and counted == "skipped 1 of 41 files"


def annotation(number, xs="10 50 50 30 10"):
    element = f'<element label="text-over-image" polygon_x="{xs}" polygon_y="20 20 60 90 60"/>'
    size = "<size><width>225</width><height>300</height></size>"
    return f"<annotation><filename>food_{number}</filename>{size}<layout>{element}</layout></annotation>"


def test_magazine_polygons_become_boxes_in_the_published_split(tmp_path, caplog):
    folder = tmp_path / "layoutdata" / "annotations"
    folder.mkdir(parents=True)
    for number in range(20):
        (folder / f"{number:02}.xml").write_text(annotation(number), "utf-16" if number % 2 else "utf-8-sig")
    for name, text in (("nan", annotation(0, "NaN 1 2 3 4")), ("short", annotation(0, "1")), ("torn", "<annot")):
        (folder / f"{name}.xml").write_text(text)
    test = read_dataset(tmp_path, "test")
    assert caplog.messages[-1] == "skipped 3 of 23 files" and "nan.xml" in caplog.messages[0]
    assert [page.id for page in test] == [f"food_{number}" for number in torch_permutation(20, 0)[18:]]
    assert [(e.type, e.box) for e in test[0].elements] == [("text_over_image", (10, 20, 40, 70))]
    assert [len(pages) for pages in read_for_training(folder)] == [17, 1]


@pytest.mark.parametrize(("count", "seed"), [(0, 0), (1, 0), (3919, 0), (50, 7)])
def test_the_shuffle_is_that_of_the_published_splits(count, seed):
    import torch

    published = torch.randperm(count, generator=torch.Generator().manual_seed(seed))
    assert torch_permutation(count, seed).tolist() == published.tolist()


def test_a_new_split_pools_the_old_parts_and_keeps_families_whole(menu_data, tmp_path):
    assert layloom.split(menu_data, tmp_path / "new") == {"train": 84, "val": 24, "test": 12}
    assert sorted(page.id for page in read_whole(tmp_path / "new")) == list(range(120))
    designs(tmp_path / "decks", 10, pages=3)
    layloom.split(tmp_path / "decks", tmp_path / "cut")
    assert [len({p.extra["family"] for p in read_dataset(tmp_path / "cut", part)}) for part in SPLITS] == [7, 2, 1]
    with pytest.raises(InputError, match="would change the data set"):
        layloom.split(tmp_path / "new", tmp_path / "new")


def test_rico_is_known_in_any_subset_and_other_data_by_its_layouts(tmp_path, menus):
    rico(tmp_path, 20)
    assert identify(read_dataset(tmp_path, "train")) == "rico"
    assert identify(menus) == identify(menus[::-1]) != identify(menus[1:])
