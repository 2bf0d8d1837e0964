import numpy as np
import pytest

from layloom.constraints import Rules, broken, require_feasible
from layloom.document import page_from_dict
from layloom.evaluation.nearest import NearestLayout
from layloom.evaluation.tasks import TASKS, shuffled
from layloom.fields.graph import UNKNOWN, page_matrix, stated_matrix, with_implied


def scattered(seed, count=8):
    rng = np.random.default_rng(seed)
    corners = np.sort([rng.choice(11, 2, replace=False) for _ in range(2 * count)]).reshape(count, 2, 2) * 10
    elements = [
        {"id": f"place{i}", "type": str(rng.choice(["text", "image"])), "box": [x, y, right - x, foot - y], "alt": "a"}
        for i, ((x, right), (y, foot)) in enumerate(corners.tolist())
    ]
    return page_from_dict({"width": 100, "height": 100, "elements": elements})


def ask(task, seed=0):
    rng = np.random.default_rng(seed)
    source = shuffled(scattered(seed), rng)
    return source, TASKS[task].ask(source, rng)


@pytest.mark.parametrize("task", [name for name, task in TASKS.items() if not task.is_refinement])
def test_whatever_a_question_says_is_true_of_its_source_and_the_baseline_keeps_it(task):
    nearest = NearestLayout([scattered(seed, count=5) for seed in range(100, 110)])
    for seed in range(5):
        source, question = ask(task, seed)
        assert (source, question) == ask(task, seed) and not any("place" in name for name in question.ids)
        assert not broken(source.replace(relations=question.stated))
        require_feasible(Rules(question))
        for answer in (source, nearest.lay_out(question, np.random.default_rng(0))):
            for asked, element in zip(question.elements, answer.elements, strict=True):
                assert element.is_placed and element.type and asked.type in (None, element.type)
                assert all(part in (None, own) for part, own in zip(asked.parts, element.parts, strict=True))


@pytest.mark.parametrize(
    ("task", "typed", "placed", "with_content"),
    [
        ("generation", 8, 0, 0),
        ("completion", 6, 6, 6),
        ("graph-editing", 8, 4, 8),
        ("full-matrix", 8, 0, 8),
        ("sizes", 8, 0, 0),
        ("unconditional", 0, 0, 0),
        ("refinement", 8, 8, 0),
    ],
)
def test_each_task_gives_what_it_says(task, typed, placed, with_content):
    given = [(bool(e.type), e.is_placed, bool(e.alt)) for e in ask(task)[1].elements]
    assert np.sum(given, 0).tolist() == [typed, placed, with_content]


def test_partial_gives_from_one_element_to_three_tenths_of_the_rest():
    assert {sum(e.is_placed for e in ask("partial", seed)[1].elements) for seed in range(12)} == {1, 2}


def test_completion_says_nothing_of_a_hidden_node_and_editing_nothing_of_two_that_stay():
    for task, hidden_in_each in (("completion", {0}), ("graph-editing", {1, 2})):
        question = ask(task)[1]
        assert {2 - question[a].is_placed - question[b].is_placed for a, _, b in question.stated} == hidden_in_each


@pytest.mark.parametrize("seed", range(5))
def test_the_full_matrix_leaves_no_entry_of_its_three_channels_unknown(seed):
    source, question = ask("full-matrix", seed)
    matrix = with_implied(stated_matrix(question.ids, question.stated))[:3]
    assert (matrix != UNKNOWN).all() and (matrix == page_matrix(source)[:3]).all()


def test_the_baseline_completes_a_page_from_the_layout_that_its_boxes_are_from():
    source, question = ask("completion", 3)
    result = NearestLayout([scattered(seed) for seed in range(30)]).lay_out(question, np.random.default_rng(0))
    assert sorted((e.type, e.box) for e in result.elements) == sorted((e.type, e.box) for e in source.elements)
