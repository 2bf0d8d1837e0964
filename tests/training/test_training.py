import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from msgspec import structs
from safetensors.torch import load_file

import layloom
from layloom.fields.encoding import encode
from layloom.fields.pairs import PLANES
from layloom.inference.config import SHIPPED, NetworkConfig
from layloom.models.networks import load_network
from layloom.training.export import replacing
from layloom.training.feed import Feed, TrainingSet
from layloom.training.growth import fitted_schema, grown
from layloom.training.loop import Budget
from layloom.training.muon import Muon
from layloom.training.recipes import RECIPES
from layloom.training.run import fit


def small(name):
    network = NetworkConfig(width=64, depth=2, heads=2, hidden=64, box_width=32)
    return replace(RECIPES[name], network=network, batch_size=25, learning_rate=5e-3, augment=0)


def train(data, folder, name, steps, report=lambda _: None):
    recipe = small(name)
    return fit([TrainingSet.read(data, recipe)], folder, recipe, Budget(steps), start=None, seed=0, report=report)


def test_a_new_model_learns_a_template_and_fills_it(menu_data, tmp_path):
    train(menu_data, tmp_path / "model", "layloom", 300)
    rows = layloom.evaluate(tmp_path / "model", menu_data)["rows"]
    assert rows["model"]["iou"] > 0.9 > layloom.evaluate("default", menu_data)["rows"]["model"]["iou"]


def test_the_papers_recipe_beats_most_frequent_and_is_refused_for_filling(menu_data, menus, tmp_path):
    train(menu_data, tmp_path / "model", "exp-ft", 200)
    rows = layloom.evaluate(tmp_path / "model", menu_data)["rows"]
    assert rows["model"]["ELEM"] > 0.9 > rows["most frequent"]["ELEM"]
    with pytest.raises(layloom.InputError, match="paper's network"):
        layloom.fill(menus[0], model=tmp_path / "model")


def test_an_interrupted_run_spares_the_old_model_and_resumes_where_it_stopped(menu_data, tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    (folder / "notes.txt").write_text("mine")

    def interrupt(record):
        if record.step > 50:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(menu_data, folder, "exp", 100, interrupt)
    assert (folder / "network.onnx").read_bytes() == (SHIPPED / "network.onnx").read_bytes()
    with pytest.raises(layloom.InputError, match="other data or settings"):
        train(menu_data, folder, "imp", 100)
    steps = []
    record = train(menu_data, folder, "exp", 100, lambda record: steps.append(record.step))
    assert steps[0] > 20 and record.step == 100 and len(record.validations) == 10
    assert [path.name for path in tmp_path.iterdir()] == ["model"] and (folder / "notes.txt").read_text() == "mine"
    assert not (folder / "boxes.onnx").exists()


def test_a_model_is_put_back_if_the_run_is_stopped_while_it_is_being_replaced(tmp_path, monkeypatch):
    (folder := tmp_path / "model").mkdir()
    (folder / "config.json").write_text("old")
    rename = Path.rename

    def stopped(path, target):
        if path.name == "new":
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", stopped)
    with pytest.raises(KeyboardInterrupt), replacing(folder) as new:
        (new / "config.json").write_text("new")
    assert (folder / "config.json").read_text() == "old" and list(tmp_path.iterdir()) == [folder]


def test_training_goes_on_from_the_shipped_model_within_its_minutes(menu_data, tmp_path):
    record = layloom.train(menu_data, tmp_path / "tuned", start="default", minutes=0.05, batch_size=16)
    assert record.progress == 1 and record.seconds >= 3
    before, after = (
        load_file(folder / "weights.safetensors")["box_context.weight"] for folder in (SHIPPED, tmp_path / "tuned")
    )
    assert not torch.equal(before, after)
    assert torch.cosine_similarity(before.float().flatten(), after.float().flatten(), 0) > 0.95


def test_going_on_learns_new_labels_and_starts_from_what_was_known(menus):
    known = load_network(SHIPPED).eval()
    larger = grown(known, menus).eval()
    assert larger.schema.label("type").labels == (*known.schema.label("type").labels, "banner")
    assert {"banner", "toolbar"} <= set(larger.schema.domains["ui"].types)
    tokens = torch.from_numpy(encode(known.schema, menus[:1]))[None]
    relations = torch.zeros(1, len(PLANES), tokens.shape[1], tokens.shape[1], dtype=torch.bool)
    assert torch.allclose(known(tokens, relations)[1], larger(tokens, relations)[1], atol=1e-5)


def test_a_folder_that_is_not_a_model_is_never_replaced(menu_data):
    with pytest.raises(layloom.InputError, match="not a model folder"):
        layloom.train(menu_data, menu_data, steps=1)


def test_a_model_of_another_version_is_refused_by_name(menus, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"version": 7}))
    with pytest.raises(layloom.InputError, match="version 7"):
        layloom.fill(menus[0], model=tmp_path)


@pytest.mark.parametrize("shape", [(24, 64), (64, 24)])
def test_muon_takes_the_steps_of_pytorchs(shape):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = torch.nn.Parameter(start.clone()), torch.nn.Parameter(start.clone())
    optimizers = Muon([ours], 0.1, 0.2), torch.optim.Muon([theirs], 0.1, 0.2, adjust_lr_fn="match_rms_adamw")
    for _ in range(4):
        ours.grad = torch.randn(shape)
        theirs.grad = ours.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    assert (ours - theirs).norm() < 0.03 * (theirs - start).norm()


def test_a_resumed_run_of_the_products_recipe_ends_where_a_whole_one_does(menu_data, tmp_path):
    recipe = replace(small("layloom"), network=structs.replace(small("layloom").network, dropout=0))

    def run(name, report=lambda _: None):
        sets = [TrainingSet.read(menu_data, recipe)]
        fit(sets, tmp_path / name, recipe, Budget(40), start=None, seed=0, report=report, graphs=False)
        return load_file(tmp_path / name / "weights.safetensors")

    def interrupt(record):
        if record.step > 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run("stopped", interrupt)
    assert (tmp_path / "stopped.checkpoint").exists()
    torch.testing.assert_close(run("stopped"), run("whole"))


def test_pages_with_a_favoured_type_are_drawn_more_often(menus, menu_data, tmp_path):
    pages = [
        page.with_elements([page.elements[0].replace(type="video" if i % 5 == 0 else "image")])
        for i, page in enumerate(menus[:100])
    ]
    recipe = replace(small("layloom"), favored=("video",))
    schema = fitted_schema(pages, recipe, [layloom.document.Assets()] * len(pages))

    def share(split):
        feed = Feed(schema, [TrainingSet("pages", pages, pages)], split, recipe, 0)
        batches = [feed[step, "requests"] for step in range(10 * len(feed))]
        column, video = schema.column["type"], schema.label("type").token("video")
        return sum(((e.inputs == video) | (e.targets == video))[..., column].sum() for e in batches) / 1000

    assert share("train") == pytest.approx(0.5, abs=0.05) and share("val") == pytest.approx(0.2, abs=0.01)
    with pytest.raises(layloom.InputError, match="txt"):
        layloom.train(menu_data, tmp_path / "model", steps=1, favor=["txt"])
