"""Input that is too large, damaged, or saved in an unusual way."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import layloom
from layloom.document import parse_relations
from layloom.formats.relations import read_relations

ROOT = Path(__file__).parents[2]
LIMITS = runpy.run_path(str(ROOT / "benchmarks" / "limits.py"))
page, svg, deck = LIMITS["page"], LIMITS["svg"], LIMITS["deck"]
SMALLER = {  # Just past the limit, where the benchmark's file is far past it.
    "values.json": lambda: "[" + "0," * 5_000_000,
    "elements-figma.json": lambda: LIMITS["FRAME"] + LIMITS["many"](LIMITS["LAYER"] + "}", 2001) + "]}",
    "nodes.xml": lambda: "<a/>" * 20_001,
    "nodes.svg": lambda: svg("<g/>" * 200_000),
    "nodes.pptx": lambda: deck("<a/>" * 5_000_000),
    "text.svg": lambda: svg(f"<text>{'Go ' * 17_000}</text>"),
    "relations.txt": lambda: "e0 above e1\n" * 500_001,
    "nesting.json": lambda: page(body=',"notes":' + "[" * 201 + "]" * 201),
}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("size.json", "64 MB"),
        ("size.svg", "128 MB"),
        ("size.pptx", "1,024 MB"),
        ("values.json", "5,000,000 values"),
        ("elements-figma.json", "2,000 elements"),
        ("nodes.xml", "20,000 nodes"),
        ("nodes.svg", "200,000 nodes"),
        ("nodes.pptx", "5,000,000 nodes"),
        ("text.json", "limit of 1,000,000"),
        ("text.svg", "50,000 characters"),
        ("text.pptx", "1,000,000 characters"),
        ("relations.txt", "500,000 lines"),
        *((f"nesting{kind}", "200 deep") for kind in (".json", "-figma.json", "-rico.json", ".xml", ".svg", ".pptx")),
    ],
)
def test_a_file_past_a_limit_is_refused_with_that_limit(tmp_path, name, cause):
    LIMITS["write"](path := tmp_path / name, (LIMITS["PAST"] | SMALLER)[name]())
    with pytest.raises(layloom.InputError, match=f"{name}: .*{cause}"):
        (read_relations if path.suffix == ".txt" else layloom.load)(path)


def test_a_small_file_does_not_reserve_the_memory_of_the_largest():
    assert LIMITS["run"]("small.pptx", deck(LIMITS["SHAPE"]), "out.json")[0] == 0


@pytest.mark.parametrize(("name", "cause"), [("pixels-few.json", "80 megapixels"), ("picture.json", "256 MB")])
def test_a_picture_past_a_limit_is_left_out_with_a_note(tmp_path, caplog, name, cause):
    LIMITS["write"](tmp_path / name, LIMITS["PAST"][name]())
    layloom.convert(tmp_path / name, tmp_path / "out.svg")
    assert cause in caplog.text and "<image" not in (tmp_path / "out.svg").read_text()


def test_a_box_that_could_not_be_read_again_is_not_written(tmp_path):
    small = layloom.load(json.loads(page())).page
    with pytest.raises(layloom.InputError, match="grown past the limit"):
        layloom.save(small.with_elements([small["e0"].replace(box=(0, 0, 2e9, 9))]), tmp_path / "out.json")


def test_damaged_files_are_read_or_refused(tmp_path):
    (tmp_path / "deck.pptx").write_bytes(deck(LIMITS["SHAPE"]))
    samples = [*ROOT.glob("tests/formats/samples/*"), *ROOT.glob("tests/formats/svg/files/*"), tmp_path / "deck.pptx"]
    command = [sys.executable, ROOT / "benchmarks" / "fuzz.py", ROOT / "examples" / "poster.json", *sorted(samples)]
    done = subprocess.run([*command, "--cases", "28"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    counts = json.loads(done.stdout)
    assert counts["done"] and counts["refused"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", f"```json\n{page()}\n```", "code fence"),
        ("a.json", f"// Mine\n{page()}", "no comments"),
        ("a.json", repr(json.loads(page())), "double quotes"),
        ("a.json", page().replace("1000", "None"), "null, true and false"),
        ("a.json", page().replace(" ", "\xa0"), "no-break space"),
        ("a.json", f"[{page()}]", "belong in a .jsonl"),
        ("a.json", page(align="\ud800"), "surrogate"),
        ("a.json", page(box=[0, 0, 1e-320, 9]), "too small"),
        ("a.jsonl", json.dumps(json.loads(page()), indent=1), "one whole document on each line"),
    ],
    ids=range(9),
)
def test_a_slip_in_json_is_named(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(layloom.InputError, match=cause):
        layloom.load(tmp_path / name)


def test_json_lines_that_were_joined_with_their_byte_order_marks(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(f"{page()}\r\n".encode("utf-8-sig") * 2)
    assert layloom.load(tmp_path / "a.jsonl").pages == layloom.load(json.loads(page())).pages * 2


@pytest.mark.parametrize(
    "line", ["cafe\u0301 left of menu", "café\xa0left_of\xa0menu", "café\tleft_of\tmenu", '"café";"left_of";"menu"']
)
def test_relations_as_people_save_them(line):
    assert parse_relations([line], ["café", "menu"]) == (("café", "left_of", "menu"),)
