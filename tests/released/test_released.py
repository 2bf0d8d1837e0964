"""Files that version 0.1.0 wrote. They are never made again: a new format adds its own beside them."""

import json
from pathlib import Path

import pytest

import layloom
from layloom.constraints import broken
from layloom.models.networks import load_network

HERE = Path(__file__).parent


@pytest.mark.parametrize("path", sorted(HERE.glob("document-*.json")), ids=lambda path: path.stem)
def test_a_released_document_opens_whole(path):
    assert layloom.load(path).to_dict() == json.loads(path.read_bytes())


@pytest.mark.parametrize("folder", sorted(HERE.glob("model-*")), ids=lambda path: path.name)
def test_a_released_model_fills_and_its_weights_load_for_training(folder):
    asked = {"width": 800, "height": 1000, "elements": [{"id": "a", "type": "image"}, {"id": "b", "type": "text"}]}
    (result,) = layloom.fill(asked, relations=["a above b"], model=folder)
    assert all(element.is_placed for element in result.elements) and not broken(result.page)
    assert "title" in load_network(folder).schema.label("type").labels
