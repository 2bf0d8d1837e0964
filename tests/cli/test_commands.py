import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

EXAMPLES = Path(__file__).parents[2] / "examples"
ROWS = [{"id": f"r{k}", "type": "text_button", "box": [x, 100 + 80 * k, 200, 50]} for k, x in enumerate((40, 43, 40))]
MENU = {"width": 360, "height": 640, "elements": ROWS}


@pytest.fixture
def layloom(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    (tmp_path / "menu.json").write_text(json.dumps(MENU))

    def run(*arguments, status=0, given=None, before="pass"):
        command = [sys.executable, "-c", f"import sys; {before}; from layloom.cli import main; main()", *arguments]
        done = subprocess.run(command, cwd=tmp_path, input=given, capture_output=True, text=True, check=False)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        return done

    return run


def test_alternatives_go_to_a_folder_with_a_sheet_and_need_no_pytorch(layloom, tmp_path):
    layloom("fill", "poster.json", "-o", "out", "-n", "3", before="sys.modules.update(torch=None, scipy=None)")
    assert sorted(p.name for p in (tmp_path / "out").iterdir()) == [
        "1.json",
        "2.json",
        "3.json",
        "citrus.svg",
        "sheet.png",
    ]
    assert (tmp_path / "poster.json").read_bytes() == (EXAMPLES / "poster.json").read_bytes()
    assert "overwrite" in layloom("fill", "out/1.json", "-o", "out", "-n", "2", status=2).stderr


def test_standard_streams_carry_json(layloom):
    done = layloom("fill", "-", "-o", "-", "--mask", "Layout", "--relation", "R2 left of r0", given=json.dumps(MENU))
    boxes = {element["id"]: element["box"] for element in json.loads(done.stdout)["elements"]}
    assert boxes["r2"][0] + boxes["r2"][2] <= boxes["r0"][0]


def test_json_lines_go_line_for_line_and_a_page_does_not_depend_on_its_neighbours(layloom, tmp_path):
    line = json.dumps(MENU).encode()
    (tmp_path / "in.jsonl").write_bytes(b"\n".join([line, b"{oops", b'{"width": 0, "height": 1}', b'"\xe9"', line]))
    done = layloom("fill", "in.jsonl", "-o", "out.jsonl", "--mask", "layout", status=2)
    first, *errors, last = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert first == last == json.loads(layloom("fill", "menu.json", "-o", "-", "--mask", "layout").stdout)
    assert [error["error"].split(": ")[1] for error in errors] == ["line 2", "line 3", "line 4"]
    assert "in.jsonl: line 3: width" in done.stderr


def test_page_changes_one_line_and_convert_extracts_it(layloom, tmp_path):
    (tmp_path / "in.jsonl").write_text(f"{json.dumps(MENU)}\n" * 2)
    first, second = map(json.loads, layloom("tidy", "in.jsonl", "-o", "-", "--page", "2").stdout.splitlines())
    assert first == MENU and second["elements"] != ROWS
    assert len(layloom("convert", "in.jsonl", "-o", "-", "--page", "2").stdout.splitlines()) == 1
    assert "no page 3" in layloom("convert", "in.jsonl", "-o", "x.png", "--page", "3", status=2).stderr


def test_a_conflict_is_named_in_the_users_words_and_writes_nothing(layloom, tmp_path):
    relations = [f"--relation={text}" for text in ("r0 above r1", "r2 apart r0", "r0 below r1")]
    done = layloom("fill", "menu.json", "-o", "out.json", "--mask", "layout", "--json", *relations, status=2)
    assert [cause["text"] for cause in json.loads(done.stdout)["conflict"]] == ["r0 above r1", "r0 below r1"]
    assert "menu.json" in done.stderr and not (tmp_path / "out.json").exists()


def test_look_act_and_verify(layloom, tmp_path):
    assert "r1  text_button  [43 180 200 50]" in layloom("inspect", "menu.json").stdout
    (finding,) = json.loads(layloom("check", "menu.json", "--json", "-o", "marks.png", status=1).stdout)["findings"]
    assert (finding["kind"], finding["elements"][0], finding["page"]) == ("misaligned", "r1", 1)
    assert Image.open(tmp_path / "marks.png").size == (360, 640)
    outcome = json.loads(layloom("tidy", "menu.json", "-o", "menu.json", "--json").stdout)
    assert "r1" in {change["element"] for change in outcome["changes"]} and outcome["findings"] == []
    assert layloom("check", "menu.json").stdout == "no findings\n"


@pytest.mark.parametrize("form", [[], ["--json"], ["--full"]])
def test_printed_relations_can_be_passed_back(layloom, tmp_path, form):
    (tmp_path / "graph").write_text(layloom("relations", "menu.json", *form).stdout)
    done = layloom("fill", "menu.json", "-o", "-", "--mask", "layout", "--relations", "graph")
    first, second, third = (element["box"] for element in json.loads(done.stdout)["elements"])
    assert first[1] < second[1] < third[1] and first[0] == third[0]


def test_convert_draws_pictures_and_says_what_stood_in(layloom, tmp_path):
    text = {"id": "t", "type": "text", "box": [0, 0, 300, 40], "text": "<b>&", "font": "Nonesuch"}
    (tmp_path / "a.json").write_text(json.dumps(MENU | {"elements": [text]}))
    assert "Nonesuch" in layloom("convert", "a.json", "-o", "a.svg").stderr
    assert "&lt;b&gt;&amp;" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("fill missing.json -o o.json", "missing.json: cannot be read"),
        ("fill menu.json -o o.gif", "cannot write .gif"),
        ("fill menu.json -o o.json --mask laoyut", "did you mean 'layout'"),
        ("fill menu.json -o o.json --mask layout --lock r9", "unknown id 'r9'"),
        ("fill menu.json -o o.json --model nowhere", "not a model folder"),
        ("fill menu.json -o o -n 0", "from 1 to 64"),
        ("fill menu.json -o menu.json/o.json", "cannot be written"),
        ("tidy menu.json -o o.json --margin -1", "margin"),
    ],
)
def test_bad_input_exits_2_with_its_cause(layloom, tmp_path, arguments, words):
    assert words in layloom(*arguments.split(), status=2).stderr
    assert not list(tmp_path.glob("o*"))


def test_a_missing_extra_is_named(layloom):
    assert ".[train]" in layloom("train", "menu.json", "-o", "m", status=2, before="sys.modules['torch'] = None").stderr


def test_evaluate_prints_the_model_beside_the_real_designs_and_the_baseline(layloom, menu_data, tmp_path):
    table = layloom("evaluate", "default", str(menu_data), "--task", "all-relations", "--sheet", "s.png").stdout
    assert [line[:16].strip() for line in table.splitlines()[2:]] == ["real", "nearest layout", "model"]
    assert table.split()[-1] == "0" and (tmp_path / "s.png").exists()
