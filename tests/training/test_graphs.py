from pathlib import Path

import numpy as np
import pytest
import torch

from layloom.fields.corpus import Corpus
from layloom.fields.requests import mask_requests
from layloom.fields.schema import Label, Scale, Schema
from layloom.fields.vocabulary import product_schema
from layloom.inference.config import SHIPPED, NetworkConfig
from layloom.inference.runtime import load_model
from layloom.models.flexdm import FlexDM
from layloom.training.graphs import BoxGraph, NetworkGraph

RELEASED = Path(__file__).parents[1] / "released" / "model-1"
TINY = NetworkConfig(width=32, depth=2, heads=2, hidden=32, dropout=0, box_width=16)
ASKED = np.array([[2, 0], [1, 2], [0, 1], [2, 1]])


def requests(schema, pages):
    examples = mask_requests(schema, Corpus(schema, pages).batch(np.arange(16), 3), np.random.default_rng(0))
    relations = examples.relations[examples.relations.sum((1, 2, 3)).argmax()]
    assert relations.any()
    return examples.inputs[: len(ASKED)], relations


@pytest.fixture(scope="module")
def network(menus):
    torch.manual_seed(0)
    return FlexDM(product_schema(menus), TINY).eval()


def test_the_graph_answers_as_the_network_does_for_the_elements_asked(network, menus):
    tokens, relations = map(torch.from_numpy, requests(network.schema, menus))
    asked = torch.from_numpy(ASKED)
    for ours, whole in zip(
        NetworkGraph(network)(tokens, relations[None], asked), network(tokens, relations[None]), strict=True
    ):
        torch.testing.assert_close(ours, whole.take_along_dim(asked[..., None], 1))


def test_the_graph_of_the_papers_network_answers_for_every_element():
    torch.manual_seed(0)
    fields = (Label("type", "TYPE", ("a", "b", "c")), Scale("left", "POS", 64, paper=True))
    network, tokens = FlexDM(Schema(fields), TINY).eval(), torch.randint(0, 5, (3, 6, 2))
    torch.testing.assert_close(NetworkGraph(network)(tokens), network(tokens))


def test_the_box_graph_draws_the_boxes_of_the_head(network):
    torch.manual_seed(0)
    allowed = -12.0 * (torch.rand(5, 4, network.schema.scale("left").bins) < 0.3)
    inputs = (8 * torch.randn(5, 4 * TINY.box_width), torch.rand(5, 40, 4), allowed, torch.tensor([1.4]))
    assert (BoxGraph(network.boxes)(*inputs) == network.boxes(*inputs)).float().mean() > 0.99


@pytest.mark.parametrize("folder", [SHIPPED, RELEASED], ids=["shipped", "released"])
def test_a_model_of_any_age_can_be_asked_about_some_elements(folder, menus):
    model = load_model(folder)
    tokens, relations = requests(model.schema, menus)
    for some, whole in zip(model.ask(tokens, relations, ASKED), model.run(tokens, relations), strict=True):
        expected = np.take_along_axis(whole, ASKED[..., None], 1)
        assert some.shape == expected.shape and np.corrcoef(some.ravel(), expected.ravel())[0, 1] > 0.999
