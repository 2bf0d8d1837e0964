"""Every network of FlexDM's tables, very small."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from layloom.evaluation.fields import field_scores, most_frequent
from layloom.fields.corpus import Corpus
from layloom.fields.masks import ELEMENT, hide, task_mask
from layloom.fields.vocabulary import paper_schema
from layloom.inference.config import NetworkConfig
from layloom.models.networks import KINDS, build_network, load_network
from layloom.training.feed import TrainingSet
from layloom.training.loop import Budget
from layloom.training.recipes import RECIPES
from layloom.training.run import fit

TABLED = [kind for kind in KINDS if kind != "retriever"]  # That predicts only embeddings; see test_content.py.
# Steps. The first three must also learn which element is which.
SLOW = {"bert": 200, "bart": 120, "canvasvae": 80, "mlp": 80}


def tiny(kind):
    return NetworkConfig(width=32, depth=2, heads=2, hidden=32, dropout=0, kind=kind)


def untrained(kind, pages):
    torch.manual_seed(0)
    corpus = Corpus(paper_schema(pages), pages)
    return build_network(corpus.schema, tiny(kind)).eval(), corpus


def positions_hidden(corpus, pages):
    batch = corpus.batch(np.array(pages))
    return hide(batch, task_mask(corpus.schema, batch, "POS", np.random.default_rng(0)))


@pytest.mark.parametrize("kind", TABLED)
def test_each_kind_learns_where_a_type_goes_and_loads_again(kind, menus, tmp_path):
    recipe = replace(RECIPES["expert-pos"], network=tiny(kind), batch_size=8, learning_rate=0.01)
    budget = Budget(SLOW.get(kind, 40))
    data = TrainingSet("menus", menus[:100], [])
    fit([data], tmp_path / "model", recipe, budget, start=None, seed=0, report=lambda _: None, graphs=False)
    network = load_network(tmp_path / "model").eval()
    corpus = Corpus(network.schema, menus[100:])
    ours, trivial = (field_scores(corpus, ["POS"], p)["correct"] for p in (network.predict, most_frequent(corpus)))
    assert ours["POS"] > trivial["POS"] + 0.1


@pytest.mark.parametrize("kind", sorted({*TABLED} - {"cvae"}))  # Its loss draws a latent vector.
def test_padding_changes_no_loss(kind, menus):
    network, corpus = untrained(kind, menus)
    pages = [corpus.lengths.argmin(), corpus.lengths.argmax()]
    both, *alone = (
        sum(network.losses(positions_hidden(corpus, own)).values()).item() for own in (pages, pages[:1], pages[1:])
    )
    assert both == pytest.approx(sum(alone), rel=1e-4)


@pytest.mark.parametrize(("kind", "tells_apart"), [("flexdm", False), ("positions", True), ("bert", True)])
def test_only_positions_tell_like_elements_apart(kind, tells_apart, menus):
    network, corpus = untrained(kind, menus)
    _, first, second, *_ = network.predict(positions_hidden(corpus, [0])).tokens[0]
    assert (first != second).any() == tells_apart


@pytest.mark.parametrize(("kind", "knows"), [("flexdm", True), ("no-attention", False)])
def test_without_attention_an_element_knows_nothing_of_the_others(kind, knows, menus):
    network, corpus = untrained(kind, menus)
    losses = []
    for page in (corpus.lengths.argmin(), corpus.lengths.argmax()):
        batch = corpus.batch(np.array([page]))
        hidden = np.zeros(batch.tokens.shape, bool)
        hidden[:, 0] = True
        losses.append(network.losses(hide(batch, hidden))["top"].item())
    assert (losses[0] != pytest.approx(losses[1])) == knows


def test_each_adversary_moves_only_its_own_weights(menus):
    network, corpus = untrained("adversarial", menus)
    batch = corpus.batch(np.arange(4))
    losses = network.train().losses(hide(batch, task_mask(corpus.schema, batch, ELEMENT, np.random.default_rng(0))))
    for name, is_critics in (("adversarial", False), ("critic", True)):
        network.zero_grad()
        losses[name].backward(retain_graph=True)
        moved = [key for key, weight in network.named_parameters() if weight.grad is not None and weight.grad.any()]
        assert {key.startswith("critic.") for key in moved} == {is_critics}
