import json
import zipfile

import pytest

from layloom import InputError
from layloom.datasets import read_dataset, read_for_training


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
