import numpy as np
import pytest
import torch

from layloom.fields.corpus import Batch, Corpus
from layloom.fields.masks import mask_tasks
from layloom.fields.requests import mask_requests
from layloom.fields.schema import FIRST, Channels, Label, Scale, Schema, Vector
from layloom.fields.vocabulary import product_schema
from layloom.inference.config import SHIPPED, NetworkConfig
from layloom.inference.runtime import load_model
from layloom.models.flexdm import FlexDM
from layloom.models.flexdm.network import Dropout
from layloom.models.networks import load_network

TINY = NetworkConfig(width=32, depth=1, heads=2, hidden=32, dropout=0, box_width=16)
BOX = tuple(Scale(name, "POS", 64, paper=True) for name in ("left", "top", "width", "height"))


def label(name, classes):
    return Label(name, "TYPE" if name == "type" else "ATTR", tuple(map(str, range(classes))))


RICO = (label("type", 27), *BOX, label("clickable", 2), label("icon", 50), label("button_role", 24))
CRELLO = (label("type", 6), *BOX, Scale("opacity", "ATTR", 8, paper=True), Channels("color", "ATTR"), label("font", 35))
CRELLO += (Vector("picture", "IMG", 512), Vector("words", "TXT", 512))


@pytest.mark.parametrize(("fields", "parameters"), [(RICO, 2_296_679), (CRELLO, 2_812_257)])
def test_the_papers_network_has_as_many_parameters_as_the_authors_checkpoints(fields, parameters):
    assert sum(p.numel() for p in FlexDM(Schema(fields), NetworkConfig()).parameters()) == parameters


def test_the_order_of_elements_does_not_matter():
    torch.manual_seed(0)
    network = FlexDM(Schema(RICO), TINY).eval()
    tokens, order = torch.randint(0, 4, (1, 6, 8)), torch.randperm(6)
    torch.testing.assert_close(network(tokens)[0][:, order], network(tokens[:, order])[0])


def test_padding_does_not_change_the_loss(menus):
    schema = product_schema(menus)
    network = FlexDM(schema, TINY).eval()
    examples = mask_requests(schema, Corpus(schema, menus).batch(np.arange(40), 9), np.random.default_rng(0))
    padded = network.losses(examples)
    examples.inputs, examples.targets = examples.inputs[:, :5], examples.targets[:, :5]
    examples.present, examples.relations = examples.present[:, :5], examples.relations[..., :5, :5]
    torch.testing.assert_close(network.losses(examples), padded)


def test_a_hidden_embedding_is_learnt_from_the_other_fields_and_not_from_itself():
    torch.manual_seed(0)
    schema, rng = Schema((label("type", 2), Vector("picture", "IMG", 4))), np.random.default_rng(0)
    network = FlexDM(schema, TINY)
    optimizer = torch.optim.Adam(network.parameters(), 1e-2)
    for _ in range(150):
        types = rng.integers(2, size=(32, 3))
        tokens = np.stack([types + FIRST, np.full_like(types, FIRST)], -1).astype(np.int16)
        vectors = {"picture": (3 * types[..., None] + rng.normal(size=(32, 3, 4))).astype(np.float32)}
        batch = Batch(tokens, np.zeros((32, 3, 4)), types * 0 - 1, types >= 0, vectors)
        loss = network.losses(mask_tasks(schema, batch, ["IMG"], rng))["picture"] / vectors["picture"].size
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    assert 0.8 < loss.item() < 1.3  # The noise alone. Ignoring the type would score 3.25, and peeking 0.


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    kept = Dropout(0.1)(torch.ones(333, 301))
    assert (kept == 0).float().mean() == pytest.approx(0.1, abs=0.006) and kept.mean() == pytest.approx(1, abs=0.006)


def test_the_shipped_graphs_agree_with_the_shipped_weights(menus):
    model, network, rng = load_model(SHIPPED), load_network(SHIPPED).eval(), np.random.default_rng(0)
    examples = mask_requests(model.schema, Corpus(model.schema, menus).batch(np.arange(8), 3), rng)
    tokens, relations = examples.inputs, examples.relations[examples.relations.sum((1, 2, 3)).argmax()]
    with torch.no_grad():
        exact = network(torch.from_numpy(tokens), torch.from_numpy(relations[None]))
        for ours, theirs in zip(model.run(tokens, relations), exact, strict=True):
            assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.995
        context, luck = exact[1].flatten(0, 1), torch.from_numpy(rng.random((24, 50, 4), np.float32))
        allowed = torch.zeros(24, 4, 129)
        bins = network.boxes(context, luck, allowed, torch.ones(1)).numpy()
    drawn = model.draw_boxes(context.numpy(), luck.numpy(), allowed.numpy(), 1.0)
    assert (abs(drawn - bins) <= 2).mean() > 0.85 and (drawn[..., 2:] >= drawn[..., :2]).all()
