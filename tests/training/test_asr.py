"""ASR from end to end: both phases with a tiny untrained language model, and then the shipped adapter."""

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

import layloom
from layloom.api.models import proposer_for
from layloom.assist.opening import Request, open_fields
from layloom.constraints import broken
from layloom.document import Assets, page_from_dict
from layloom.fields.graph_masks import mask_requests
from layloom.fields.graph_nodes import Nodes, page_nodes
from layloom.inference.asr import load_graph_model
from layloom.inference.folders import folder_for
from layloom.models.asr.head import to_lines
from layloom.models.asr.language import LanguageModel
from layloom.models.asr.network import Lesson
from layloom.models.asr.pretrained import pretrained
from layloom.models.asr.vision import Vision, page_pictures

TINY = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
WORDS = TINY | {"num_key_value_heads": 1, "vocab_size": 8, "max_position_embeddings": 16}
SCREEN = {
    "width": 360,
    "height": 640,
    "elements": [
        {"id": "go", "type": "text_button", "box": [None, None, 121.5, 40]},
        {"id": "bar", "type": "toolbar", "box": [0, 31, 360, 51]},
        {"id": "back", "type": "icon", "parent": "bar"},
        {"id": "picture", "type": "image"},
        {"id": "name", "type": "input"},
        {"id": "new", "type": None},
    ],
    "relations": [["bar", "above", "name"], ["name", "above", "picture"], ["go", "left_of", "picture"]],
}


@pytest.fixture(scope="module")
def trained(menu_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("asr")
    transformers.LlamaForCausalLM(transformers.LlamaConfig(**WORDS)).save_pretrained(folder / "llama")
    first = layloom.train(menu_data, folder / "graph", recipe="asr-graph", steps=20, batch_size=4)
    options = {"start": folder / "graph", "language_model": str(folder / "llama"), "batch_size": 4}
    layloom.train(menu_data, folder / "whole", recipe="asr", steps=5, **options)
    return folder, first


def drafts(model, page, count=4, seed=0):
    task = open_fields(page_from_dict(page), Request(), Assets())
    return [draft.page for draft in proposer_for(model).arrange(task, count, np.random.default_rng(seed))]


def test_the_graph_phase_learns_and_cannot_fill_alone(trained):
    folder, record = trained
    for name in ("boxes", "relations"):
        assert record.validations[-1][name] < 0.7 * record.validations[0][name]
    with pytest.raises(layloom.InputError, match="only the graph phase"):
        proposer_for(folder / "graph")


def test_even_a_poor_models_raw_drafts_keep_given_values_and_relations(trained):
    pages = drafts(trained[0] / "whole", SCREEN)
    for page in pages:
        assert all(element.is_placed and element.type for element in page.elements)
        assert page["go"].box[2:] == (121.5, 40) and page["bar"].box == (0, 31, 360, 51)
        assert not broken(page.replace(relations=(*page.stated, layloom.Relation("bar", "contains", "back"))))
    assert pages == drafts(trained[0] / "whole", SCREEN) and pages[0] != pages[1]


def test_writing_with_the_cache_gives_the_likelihood_that_training_does(trained, menus):
    proposer = proposer_for(trained[0] / "whole")
    pages = [page for page in menus if len(page.elements) == 5][:8]
    nodes = Nodes.stack([page_nodes(p, proposer.model.config.types, proposer.model.no_pictures(5)) for p in pages])
    asked, network = mask_requests(nodes, np.random.default_rng(0)), proposer.writer.network
    features, embedding = (part.numpy() for part in network.graph.encode(**network._inputs(asked.nodes, asked.seen)))
    encoding = proposer.model.run(asked.nodes, asked.seen)
    assert (encoding.embedding * embedding).sum(1).min() > 0.99
    writing = proposer.writer.begin(
        asked.nodes, asked.steering, encoding._replace(features=features, embedding=embedding)
    )
    lines, total = to_lines(torch.as_tensor(asked.edges)).numpy(), 0
    for node in range(5):
        written = (np.arange(5) < node)[None]
        writing.advance(node, asked.types * written, asked.edges * written[..., None])
        for edge, given in enumerate((0, 1, 4, 5)):
            logits = torch.as_tensor(writing.edge_logits(asked.types[:, node], lines[:, None, node, :edge]))[:, 0]
            errors = -logits.log_softmax(-1)[range(8), lines[:, node, edge]].numpy()
            total += errors[np.isnan(asked.nodes.shapes[:, node, given])].sum()
    assert total == pytest.approx(network.losses(Lesson(asked, None))["boxes"].item(), rel=1e-3)


def test_a_page_too_long_for_the_context_names_the_remedy(trained):
    with pytest.raises(layloom.InputError, match=r"16 elements.*holds 15; use the default model"):
        drafts(trained[0] / "whole", {"width": 360, "height": 640, "elements": [{"type": "icon"}] * 16})


def test_the_language_phase_needs_a_graph_model(menu_data, tmp_path):
    with pytest.raises(layloom.InputError, match="asr-graph"):
        layloom.train(menu_data, tmp_path / "model", recipe="asr")


def test_a_multimodal_models_language_model_can_be_named(tmp_path):
    vision = TINY | {"image_size": 28, "patch_size": 14}
    config = transformers.InternVLConfig(vision_config=vision, text_config=WORDS | {"model_type": "qwen2"})
    transformers.InternVLForConditionalGeneration(config).save_pretrained(tmp_path)
    language = LanguageModel(str(tmp_path), load_graph_model(folder_for("asr")).config, torch.float32)
    assert not any("vision" in name for name, _ in language.named_parameters())
    assert language(torch.randn(2, 3, 256))[0].shape == (2, 3, 256)


def test_pictures_go_through_the_vision_model(tmp_path):
    transformers.Dinov2Model(transformers.Dinov2Config(**TINY, image_size=28)).save_pretrained(tmp_path / "vit")
    for name in ("red", "blue"):
        Image.new("RGB", (30, 20), name).save(tmp_path / f"{name}.png")
    elements = [{"image": f"{name}.png"} for name in ("red", "absent", "blue", "red")]
    found = page_pictures(page_from_dict({"width": 9, "height": 9, "elements": elements}), Assets(tmp_path))
    red, blue, again = Vision(str(tmp_path / "vit")).features(list(found.values()))
    assert list(found) == [0, 2, 3] and np.array_equal(red, again) and not np.allclose(red, blue)


def test_no_network_is_one_line_with_the_remedy(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(layloom.InputError, match="connect to the network once") as caught:
        pretrained("HuggingFaceTB/SmolLM2-135M-Instruct", torch.float32)
    assert "\n" not in str(caught.value)


def test_the_shipped_adapter_lays_out_a_screen():
    elements = [{"id": "bar", "type": "toolbar"}, *({"id": f"row{i}", "type": "list_item"} for i in range(3))]
    page = layloom.fill({"width": 360, "height": 640, "elements": elements}, model="asr")[0].page
    assert page["bar"].rect.y < 60 and page["bar"].rect.width > 340
    tops = [element.rect.y for element in page.elements]
    assert tops == sorted(tops) and not layloom.check(page)
