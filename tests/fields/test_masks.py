import numpy as np
import pytest

from layloom.constraints import extract
from layloom.document import UNSET, Relation, page_from_dict
from layloom.fields import pairs
from layloom.fields.augment import augment
from layloom.fields.corpus import Corpus
from layloom.fields.encoding import encode
from layloom.fields.masks import mask_randomly, mask_tasks
from layloom.fields.order import reading_places
from layloom.fields.requests import mask_requests
from layloom.fields.schema import EDGES, FIRST, MASK, NULL, Channels, Scale
from layloom.fields.vocabulary import paper_schema, product_schema


def batch_of(schema, pages, repeats=1):
    return Corpus(schema, pages).batch(np.tile(np.arange(len(pages)), repeats))


def test_the_papers_bins_round_down_and_clip():
    tokens = Scale("left", "POS", 64, paper=True).encode([-0.2, 0.5, 0.999, 1, 3, None, UNSET])[:, 0]
    assert tokens.tolist() == [FIRST, FIRST + 31, FIRST + 62, FIRST + 63, FIRST + 63, MASK, NULL]
    assert (Channels("color", "ATTR").encode(["#ff1110"]) - FIRST).tolist() == [[15, 1, 0]]


def test_a_partly_given_box_shows_what_is_known_of_it(menus):
    schema = product_schema(menus)
    page = page_from_dict({"width": 128, "height": 128, "elements": [{"type": "banner", "box": [8, None, 16, 32]}]})
    tokens = encode(schema, [page])[0, schema.columns(*EDGES, "width", "height")]
    assert tokens.tolist() == [FIRST + 8, MASK, FIRST + 24, MASK, FIRST + 16, FIRST + 32]


def test_element_masking_hides_all_of_one_element_and_asks_only_for_what_it_has(menus):
    schema = paper_schema(menus)
    batch = batch_of(schema, menus)
    examples = mask_tasks(schema, batch, ["ELEM"], np.random.default_rng(0))
    hidden = (examples.inputs == MASK).all(-1)
    assert (hidden.sum(1) == 1).all() and not (hidden & ~batch.present).any()
    assert (examples.targets[hidden] == batch.tokens[hidden]).all() and (examples.targets[hidden] == NULL).any()
    assert not examples.targets[~hidden].any()


def test_attribute_masking_hides_one_group_everywhere(menus):
    schema = paper_schema(menus)
    batch = batch_of(schema, menus)
    hidden = mask_tasks(schema, batch, ["POS"], np.random.default_rng(0)).inputs[batch.present] == MASK
    assert np.flatnonzero(hidden.all(0)).tolist() == np.flatnonzero(hidden.any(0)).tolist() == [1, 2, 3, 4]


def test_random_masking_asks_for_15_percent_and_hides_four_fifths_of_those(menus):
    schema = paper_schema(menus)
    batch = batch_of(schema, menus, repeats=10)
    examples = mask_randomly(schema, batch, np.random.default_rng(0))
    asked = examples.targets != NULL
    assert asked.sum() / (batch.tokens != NULL).sum() == pytest.approx(0.15, abs=0.01)
    assert (examples.inputs[asked] == MASK).mean() == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_requests_give_only_true_relations_and_range_from_none_to_all(menus, seed):
    schema, rng = product_schema(menus), np.random.default_rng(seed)
    batch = batch_of(schema, menus)
    augment(schema, batch, 1.0, rng)
    examples = mask_requests(schema, batch, rng)
    true = pairs.true_planes(batch.edges) & (batch.present[:, :, None] & batch.present[:, None])[:, None]
    assert not (examples.relations & ~true).any()
    given, all_of = examples.relations[:, pairs.ABOVE].sum((1, 2)), true[:, pairs.ABOVE].sum((1, 2))
    assert (given == 0).any() and (given == all_of)[all_of > 3].any()
    # A box that is asked for never shows both an edge's neighbours, from which the edge would follow.
    shown = examples.inputs[..., schema.columns("left", "right", "width")] != MASK
    assert not (shown.sum(-1) == 2).any()


def test_the_network_sees_a_graph_alike_in_any_wording():
    boxes = {"card": [0, 0, 50, 40], "label": [5, 5, 20, 10], "middle": [0, 50, 50, 10], "foot": [0, 70, 50, 10]}
    page = page_from_dict({"width": 50, "height": 80, "elements": [{"id": i, "box": b} for i, b in boxes.items()]})
    brief = [
        Relation("label", "inside", "card"),
        Relation("card", "above", "middle"),
        Relation("foot", "below", "middle"),
    ]
    assert (pairs.stated_planes(page.ids, brief) == pairs.stated_planes(page.ids, extract(page))).all()


@pytest.mark.parametrize(("by_columns", "order"), [(False, [2, 0, 3, 1]), (True, [2, 3, 0, 1])])
def test_a_grid_is_read_by_rows_and_a_document_by_columns(by_columns, order):
    edges = np.array([[5, 0, 9, 4], [5, 5, 9, 9], [0, 0.5, 4, 4], [0, 5, 4, 9]])
    assert reading_places(edges, np.ones((4, 4), bool), by_columns).argsort().tolist() == order


def test_android_screens_are_also_learnt_without_their_empty_bar_of_buttons():
    def screen(bottom, height=2560):
        elements = [{"type": "list", "box": [0, 1196, 1440, bottom - 1196]}]
        return page_from_dict({"domain": "ui", "width": 1440, "height": height, "elements": elements})

    schema = product_schema([screen(2392), screen(2560)])
    batch = batch_of(schema, [screen(2392), screen(2560)], repeats=40)
    augment(schema, batch, 1e-9, np.random.default_rng(0))
    aspect = schema.column["aspect"]
    bare = batch.tokens[:, 0, aspect] == encode(schema, [screen(2392, 2392)])[0, aspect]
    assert 0 < bare[::2].sum() < 40 and not bare[1::2].any()
    assert np.allclose(batch.edges[bare], [0, 0.5, 1, 1])
