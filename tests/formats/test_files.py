import json

import pytest

import layloom
from layloom.formats.files import writing
from layloom.formats.relations import read_relations

DOCUMENT = {
    "version": 1,
    "width": 100,
    "height": 80,
    "elements": [{"id": "a", "type": "text", "box": [0, 0, 90, 20], "text": "Größe\u2028日本"}],
}
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_json_and_json_lines_read_the_same_however_they_were_saved(tmp_path, encoding):
    line = json.dumps(DOCUMENT, ensure_ascii=False)
    (tmp_path / "one.JSON").write_bytes(f"\r\n{line}\r\n".encode(encoding))
    (tmp_path / "two.jsonl").write_bytes(f"{line}\r\n\r\n  \r\n{line}".encode(encoding))
    assert layloom.load(tmp_path / "one.JSON").to_dict() == DOCUMENT
    assert layloom.load(tmp_path / "two.jsonl").pages == layloom.load(DOCUMENT).pages * 2


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_relation_files_take_lines_with_comments_or_json(tmp_path, encoding):
    (tmp_path / "lines").write_bytes("# mine\r\na above b  # why\r\n\r\n'#1' apart b\r\n".encode(encoding))
    (tmp_path / "list").write_bytes('[["a", "above", "b"]]'.encode(encoding))
    assert read_relations(tmp_path / "lines") == ["a above b", "'#1' apart b"]
    assert read_relations(tmp_path / "list") == [["a", "above", "b"]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (b'{\n"width": 1,\n}', "line 2"), (b'{"id": "\xe9"}', "UTF-8"), (b"[" * 100_000, "nested")],
    ids=["empty", "malformed", "latin-1", "deep"],
)
def test_unreadable_json_names_the_file_and_the_cause(tmp_path, data, cause):
    (tmp_path / "bad.json").write_bytes(data)
    with pytest.raises(layloom.InputError, match=rf"bad\.json: .*{cause}"):
        layloom.load(tmp_path / "bad.json")


@pytest.mark.parametrize("name", ["out.json", "out.jsonl"])
def test_what_is_saved_loads_back(tmp_path, name):
    layloom.save(DOCUMENT | {"note": "\ud83d"}, tmp_path / "new" / name)
    assert layloom.load(tmp_path / "new" / name).to_dict() == DOCUMENT | {"note": "\ud83d"}


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "out.json").write_text("old")
    with pytest.raises(KeyboardInterrupt), writing(tmp_path / "out.json") as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.json": "old"}


def test_pictures_follow_a_document_to_another_folder_but_replace_nothing(tmp_path):
    (tmp_path / "art").mkdir()
    (tmp_path / "art" / "p.png").write_bytes(b"pixels")
    layloom.save(DOCUMENT | {"elements": [{"id": "p", "image": "art/p.png"}]}, tmp_path / "in.json")
    layloom.convert(tmp_path / "in.json", tmp_path / "out" / "a.json")
    assert layloom.load(tmp_path / "out" / "a.json").assets.read("art/p.png") == b"pixels"
    (tmp_path / "out" / "art" / "p.png").write_bytes(b"another")
    with pytest.raises(layloom.InputError, match="not the picture"):
        layloom.convert(tmp_path / "in.json", tmp_path / "out" / "b.json")
    assert (tmp_path / "out" / "art" / "p.png").read_bytes() == b"another"


def test_a_design_shows_as_a_picture_in_a_notebook():
    assert layloom.load(DOCUMENT)._repr_png_().startswith(b"\x89PNG")
