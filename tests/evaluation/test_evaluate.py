import json
from dataclasses import dataclass

import numpy as np
import pytest
from typer import Typer
from typer.testing import CliRunner

import layloom
from layloom import InputError
from layloom.cli.evaluating import COMMANDS
from layloom.document import page_from_dict, page_to_dict
from layloom.evaluation.distances import frechet
from layloom.evaluation.run import SHIPPED_FID, Scoring, score_layouts
from layloom.evaluation.sample import Selection
from layloom.evaluation.tasks import TASKS, noisy
from layloom.models.fid import read_fid
from layloom.proposers import Draft


def write(path, pages):
    path.write_text("".join(json.dumps(page_to_dict(page)) + "\n" for page in pages))
    return path


def column(rows, rng):
    """A page of one column of text, as PubLayNet has them."""
    ends = np.sort(rng.choice(np.arange(14, 116, 3), rows, replace=False)).tolist()
    boxes = [[11, top + 1, 105, foot - top - 1] for top, foot in zip([9, *ends], ends, strict=False)]
    elements = [{"type": "text", "box": box} for box in boxes]
    return page_from_dict({"domain": "document", "width": 127, "height": 127, "elements": elements})


@dataclass
class Heap:
    """A model that puts everything in one place."""

    passes: int = 0

    def arrange(self, task, count, rng):
        self.passes += 1
        return [Draft(task.page.with_elements(e.replace(box=(0, 0, 90, 90)) for e in task.page.elements), 0.0)]

    def odds(self, page):
        return lambda index, name: ((), np.zeros(0))


def test_any_proposer_is_scored_before_and_after_the_solver_in_one_pass_each(menu_data):
    heap = Heap()
    rows = score_layouts(heap, Selection(menu_data, limit=3), Scoring("full-matrix"), lambda *_: None)["rows"]
    assert list(rows) == ["real", "nearest layout", "model, raw", "model"] and heap.passes == 6
    assert rows["model, raw"]["relation_error"] > rows["real"]["empty_matrix"] > 0.3
    assert rows["model, raw"]["broken_relations"] > 0 == rows["model"]["broken_relations"]
    assert rows["model"]["relation_error"] == rows["real"]["relation_error"] == 0


@pytest.mark.parametrize("task", TASKS)
def test_the_default_model_answers_every_task_and_its_saved_answers_score_the_same(menu_data, tmp_path, task):
    first = layloom.evaluate("default", menu_data, task=task, limit=2, save=tmp_path)
    assert first["failures"] == first["conflicts"] == first["rows"]["model"]["broken_relations"] == 0
    again = layloom.evaluate(tmp_path / "final.jsonl", menu_data, task=task, limit=2)
    assert again["rows"]["model"] == first["rows"]["model"]


def test_results_come_by_size_and_within_the_bounds_that_are_asked_for(tmp_path):
    data = write(tmp_path / "pages.jsonl", [column(rows, np.random.default_rng(0)) for rows in (2, 8, 9, 20, 21)])
    for bounds, expected in (({}, [2, 2, 1]), ({"min_elements": 8, "max_elements": 12}, [1, 1])):
        layloom.questions(data, tmp_path / "noisy.jsonl", task="refinement", **bounds)
        result = layloom.evaluate(tmp_path / "noisy.jsonl", data, task="refinement", **bounds)
        counts = {band: rows["model"]["pages"] for band, rows in result["by_size"].items()}
        assert counts == dict(zip(("easy", "medium", "hard"), expected, strict=False))
        assert result["rows"]["model"] == result["rows"]["unchanged"] and result["fid_network"] is None


def test_another_systems_answers_must_fit_the_questions(menu_data, tmp_path):
    layloom.evaluate("default", menu_data, task="all-relations", limit=2, save=tmp_path)
    one, two = (tmp_path / "final.jsonl").read_text().splitlines()
    layloom.questions(menu_data, tmp_path / "open.jsonl", task="all-relations", limit=2)

    def score(*lines):
        (tmp_path / "theirs.jsonl").write_text("\r\n".join(lines), "utf-16")
        return layloom.evaluate(tmp_path / "theirs.jsonl", menu_data, task="all-relations", limit=2)

    result = score(one, '{"error": "gave up"}')
    assert result["failures"] == 1 and {row["pages"] for row in result["rows"].values()} == {1}
    for lines, cause in (
        ([one], "1 answers to 2 questions"),
        ([two, one], "line 1: it answers page"),
        ([one, two.replace('"e0"', '"other"')], "line 2: it lacks the element 'e0'"),
        ((tmp_path / "open.jsonl").read_text().splitlines(), "a whole box"),
        (['{"error": ""}'] * 2, "none of the 2 pages"),
    ):
        with pytest.raises(InputError, match=cause):
            score(*lines)


def test_a_data_set_gets_its_own_fid_network_and_no_other_may_use_it(menus, menu_data, tmp_path):
    app = Typer()
    for command in COMMANDS:
        app.command()(command)

    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout

    file, answers = tmp_path / "menus.safetensors", tmp_path / "noisy.jsonl"
    run("train-fid", menu_data, "-o", file, "--steps", 3)
    run("questions", menu_data, "-o", answers, "--task", "coarse-refinement")
    scoring = ("evaluate", answers, menu_data, "--task", "coarse-refinement", "--fid", file)
    result = json.loads(run(*scoring, "--json"))
    recorded = [result[key] for key in ("data", "split", "seed", "variant", "fid_network")]
    assert recorded == [menu_data.name, "test", 0, "correct", read_fid(file).sha256]
    assert result["rows"]["real"]["fid"] < result["rows"]["model"]["fid"]
    assert f"{result['rows']['model']['fid']:.4f}" in run(*scoring).splitlines()[-1]

    for data, network in (
        (write(tmp_path / "few.jsonl", menus[:5]), file),
        (menu_data, SHIPPED_FID / "publaynet.safetensors"),
    ):
        with pytest.raises(InputError, match=r"another data set .* layloom train-fid"):
            layloom.evaluate("default", data, fid=network)


def test_the_shipped_network_ranks_clean_pages_before_noisy_ones_in_any_order_of_elements():
    network, rng = read_fid(SHIPPED_FID / "publaynet.safetensors"), np.random.default_rng(0)
    real, others = ([column(rng.integers(3, 8), rng) for _ in range(60)] for _ in range(2))
    features = network.features(real)
    scores = [
        frechet(network.features([noisy(p, rng, spread) for p in others]), features) for spread in (0, 0.01, 0.05)
    ]
    assert scores == sorted(scores) and 5 * scores[0] < scores[2]
    assert np.allclose(network.features([real[0].with_elements(real[0].elements[::-1])]), features[:1], atol=1e-4)
    assert sum(file.stat().st_size for file in SHIPPED_FID.iterdir()) < 3e6


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"task": "completoin"}, "did you mean 'completion'"),
        ({"task": "fields"}, "paper's network"),
        ({"variant": "max20"}, "did you mean 'max-20'"),
        ({"stage": "rough"}, "unknown stage"),
        ({"task": "refinement", "stage": "raw"}, "no raw stage"),
        ({"max_elements": 0}, "1 or more"),
        ({"min_elements": 9}, "no page has 9 to 20"),
        ({"fid": __file__}, "not a FID network"),
        ({"fid": "absent.safetensors"}, "cannot be read"),
    ],
)
def test_bad_options_are_refused_by_name(menu_data, options, cause):
    with pytest.raises(InputError, match=cause):
        layloom.evaluate("default", menu_data, **options)
