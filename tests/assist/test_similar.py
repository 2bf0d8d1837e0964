import json
import subprocess
import sys

import pytest

import layloom
from layloom.assist import similar


def grid(columns, rows, kind="image"):
    width, height = 360 / columns, 560 / rows
    boxes = [[c * width, 80 + r * height, width - 8, height - 8] for r in range(rows) for c in range(columns)]
    elements = [{"type": "toolbar", "box": [0, 0, 360, 60]}, *({"type": kind, "box": box} for box in boxes)]
    return {"id": f"{columns}x{rows}", "width": 360, "height": 640, "elements": elements}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder = tmp_path / "designs"
    (folder / "more").mkdir(parents=True)
    (folder / "gallery.json").write_text(json.dumps(grid(3, 4)))
    (folder / "more" / "lists.jsonl").write_text("".join(json.dumps(grid(1, n, "list_item")) + "\n" for n in (3, 8)))
    (folder / "broken.json").write_text("{")
    return folder


def test_a_partial_design_finds_its_source(folder):
    query = grid(1, 8, "list_item")
    del query["elements"][3]
    query["elements"][5]["box"] = None
    matches = layloom.similar(query, folder)
    assert (matches[0].path.name, matches[0].page, matches[0].id) == ("lists.jsonl", 2, "1x8")
    assert len(matches) == 3 and matches[0].score > matches[1].score >= matches[2].score


def test_only_new_and_changed_files_are_read_again(folder, tmp_path):
    def search():
        read = []
        return layloom.similar(grid(2, 2), folder, report=read.append)[0].path.name, len(read)

    assert search()[1] == 3
    similar._indexes.clear()
    assert search()[1] == 0
    (folder / "more" / "new.json").write_text(json.dumps(grid(2, 2)))
    assert search() == ("new.json", 1)
    (folder / "more" / "new.json").unlink()
    (folder / "broken.json").write_text(json.dumps(grid(2, 2)))
    assert search() == ("broken.json", 1)
    similar._indexes.clear()
    next((tmp_path / "cache").rglob("*.npz")).write_bytes(b"PK\x03\x04 damaged")
    assert search() == ("broken.json", 4)


def test_bad_requests_name_their_cause(folder):
    (folder / "empty").mkdir()
    for query, where, cause in (
        (grid(2, 2), "empty", "found no design"),
        (grid(2, 2), "absent", "not a folder"),
        ({"width": 1, "height": 1}, "more", "no elements"),
    ):
        with pytest.raises(layloom.InputError, match=cause):
            layloom.similar(query, folder / where)


def test_the_base_install_searches_and_suggests_and_names_the_missing_extra(folder, tmp_path):
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "scipy", "safetensors"]))
import layloom
from layloom.cli import main
page = {{"width": 360, "height": 640, "elements": [{{"type": "toolbar"}}, {{"type": "list_item"}}]}}
assert layloom.relations(page, suggest=True)
try:
    layloom.fill(page, model="asr")
except layloom.LayloomError as error:
    print(error, file=sys.stderr)
sys.argv[1:] = ["similar", "gallery.json", "--in", ".", "--json", "-o", {str(tmp_path / "sheet.png")!r}]
main()
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["matches"][0]["path"] == "gallery.json"
    assert "[asr]" in done.stderr and "broken.json" in done.stderr
    assert (tmp_path / "sheet.png").read_bytes().startswith(b"\x89PNG")
