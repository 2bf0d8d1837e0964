import json

import numpy as np
import pytest

from layloom.document import page_from_dict, page_to_dict


@pytest.fixture(autouse=True, scope="session")
def no_system_fonts():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LAYLOOM_SYSTEM_FONTS", "")
        yield


@pytest.fixture
def use_encoder(monkeypatch, tmp_path):
    """Takes a class that is to stand in for SigLIP, with a cache of its own."""
    from layloom.models import content

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    content.embedder_for.cache_clear()
    yield lambda encoder: monkeypatch.setattr(content, "_load", lambda _: encoder())
    content.embedder_for.cache_clear()


@pytest.fixture(scope="session")
def menus():
    """Screens of one made-up template, which no shipped model has seen: a banner at the foot, and rows over it."""
    rng = np.random.default_rng(0)
    pages = []
    for number in range(120):
        elements = [{"id": "banner", "type": "banner", "box": [0, 560, 360, 80], "color": "#112233"}]
        for row in range(rng.integers(2, 5)):
            box = [120, 40 + 120 * row, 200, 100]
            elements.append({"id": f"row{row}", "type": "text_button", "box": box, "text": "Go", "clickable": True})
        pages.append(page_from_dict({"id": number, "domain": "ui", "width": 360, "height": 640, "elements": elements}))
    return pages


@pytest.fixture(scope="session")
def menu_data(menus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("menus")
    for split, pages in (("train", menus[:100]), ("val", menus[100:110]), ("test", menus[110:])):
        (folder / f"{split}.jsonl").write_text("".join(json.dumps(page_to_dict(page)) + "\n" for page in pages))
    return folder
