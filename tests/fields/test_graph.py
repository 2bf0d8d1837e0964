import numpy as np
import pytest

from layloom.constraints import extract
from layloom.document import Element, page_from_dict
from layloom.document.categories import CATEGORIES, category
from layloom.document.kinds import KNOWN_KINDS
from layloom.fields import graph
from layloom.fields.graph_masks import mask_graphs, mask_requests
from layloom.fields.graph_nodes import CATEGORY, Nodes, Types, page_nodes


def random_page(seed, count=8):
    rng = np.random.default_rng(seed)
    corners = np.sort([[rng.choice(11, 2, replace=False) for _ in range(2)] for _ in range(count)]) * 10
    boxes = [[left, top, right - left, bottom - top] for (left, right), (top, bottom) in corners.tolist()]
    elements = [{"type": str(rng.choice(["text", "card", "icon"])), "box": box} for box in boxes]
    return page_from_dict({"width": 100, "height": 100, "elements": elements})


@pytest.fixture(scope="module")
def nodes():
    pages = [random_page(seed, 12) for seed in range(64)]
    return Nodes.stack([page_nodes(page, Types.of(pages), np.zeros((12, 1))) for page in pages])


def test_every_label_has_one_of_the_six_categories():
    assert {category(Element(id="a", type=kind)) for kind in KNOWN_KINDS} == set(CATEGORIES)
    assert all(category(Element(id="a", type=kind)) == name for name, kind in CATEGORIES.items())
    assert category(Element(id="a", type="Price Tag", text="$5")) == "TEXT"


@pytest.mark.parametrize("seed", range(10))
def test_the_matrix_agrees_with_the_solvers_relations(seed):
    page = random_page(seed)
    found = graph.matrix_relations(page.ids, graph.page_matrix(page))
    assert {relation for relation in found if relation.kind != "parallel"} == set(extract(page))


@pytest.mark.parametrize("seed", range(10))
def test_what_some_true_entries_imply_is_true(seed):
    truth = graph.page_matrix(random_page(seed))
    some = truth * (np.random.default_rng(seed).random(truth.shape) < 0.5)
    implied = graph.with_implied(some)
    assert (implied != 0).sum() > (some != 0).sum()
    assert (implied == truth)[implied != graph.UNKNOWN].all()


def test_siblings_lie_in_the_same_boxes_and_open_boxes_are_unknown():
    boxes = {"card": [0, 0, 9, 5], "a": [1, 1, 2, 2], "b": [5, 1, 2, 2], "foot": [0, 8, 9, 1], "new": None}
    page = page_from_dict({"width": 9, "height": 9, "elements": [{"id": k, "box": v} for k, v in boxes.items()]})
    matrix = graph.page_matrix(page)
    pairs = {(r.a, r.b) for r in graph.matrix_relations(page.ids, matrix) if r.kind == "parallel"}
    assert pairs == {("card", "foot"), ("a", "b")}
    assert not matrix[:, -1].any() and matrix[:, :-1, :-1].all()


def test_a_masked_graph_hides_a_few_nodes_with_their_edges(nodes):
    masked = mask_graphs(nodes, np.random.default_rng(0), how="blanked")
    hidden = ~masked.nodes.placed
    assert set(hidden.sum(1)) <= {1, 2, 3}
    assert not masked.nodes.labels[..., CATEGORY][hidden].any()
    assert np.array_equal(masked.seen, masked.truth * graph.among(~hidden))


def test_requests_show_only_true_entries_and_write_placed_nodes_first(nodes):
    asked = mask_requests(nodes, np.random.default_rng(0))
    assert np.array_equal(asked.truth, graph.true_matrix(asked.edges))
    assert all((matrix == asked.truth)[matrix != 0].all() for matrix in (asked.seen, asked.steering))
    assert (np.diff(asked.nodes.placed.astype(int)) <= 0).all()
    assert not mask_requests(nodes, np.random.default_rng(0), use_matrix=False).steering.any()
