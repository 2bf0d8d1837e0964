import io

import numpy as np
import pytest
from PIL import Image

import layloom
from layloom.document import Assets, Design, page_from_dict


def half_busy(busy, words=None):
    """A poster on a photo that is a plain sky but for the slice `busy`."""
    pixels = np.full((400, 400, 3), (200, 220, 240), np.uint8)
    pixels[busy] = np.random.default_rng(0).integers(60, 255, pixels[busy].shape)
    Image.fromarray(pixels).save(data := io.BytesIO(), "PNG")
    elements = [
        {"id": "photo", "type": "image", "box": [0, 0, 800, 800], "image": "photo.png"},
        {"id": "title", "type": "title", "text": "Open air", "font_size": 56, "color": None} | (words or {}),
        {"id": "note", "type": "text", "text": "Every Friday", "font_size": 28, "color": None},
    ]
    page = page_from_dict({"width": 800, "height": 800, "elements": elements})
    return Design((page,), Assets(embedded={"photo.png": data.getvalue()}))


@pytest.mark.parametrize("busy", [np.s_[:220], np.s_[180:], np.s_[:, :220], np.s_[:, 180:]])
def test_words_keep_to_the_calm_part_of_a_photo(busy):
    page = layloom.fill(half_busy(busy))[0].page
    is_busy = np.zeros((400, 400), bool)
    is_busy[busy] = True
    assert page.ids == ["photo", "title", "note"]
    for name in ("title", "note"):
        left, top, right, bottom = (round(edge / 2) for edge in page[name].rect.edges)
        assert is_busy[top:bottom, left:right].mean() < 0.1


def test_what_is_stated_comes_before_calm():
    design = half_busy(np.s_[:220], {"box": [100, 40, None, None]})
    page = layloom.fill(design, relations="note above title")[0].page
    assert page["title"].box[:2] == (100, 40) and page["note"].rect.bottom <= 40.8
