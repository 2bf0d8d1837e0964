"""The frozen vision Transformer of Eq. 1."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from PIL import Image

from layloom.document import Assets, Page
from layloom.document.geometry import Floats
from layloom.render.pictures import swatch

_PATCHES = 4  # Along each side. Most pictures on a screen are icons, which have no more detail than this.
_MEAN, _SPREAD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
_BATCH, _REMEMBERED = 64, 4096


class Vision:
    def __init__(self, name: str) -> None:
        from layloom.models.asr.pretrained import pretrained  # Importing transformers takes seconds.

        self.model = pretrained(name, torch.float32)
        self.width: int = self.model.config.hidden_size
        self._seen: dict[bytes, Floats] = {}

    @torch.no_grad()
    def features(self, pictures: Sequence[Image.Image]) -> Floats:
        """[pictures, width]. Each is made square first, so that its shape does not give its box away."""
        side = _PATCHES * self.model.config.patch_size
        pixels = [np.asarray(picture.convert("RGB").resize((side, side))) for picture in pictures]
        keys = [hashlib.sha256(own).digest() for own in pixels]
        if len(self._seen) > _REMEMBERED:
            self._seen.clear()
        new = list({key: own for key, own in zip(keys, pixels, strict=True) if key not in self._seen}.items())
        for start in range(0, len(new), _BATCH):
            names, batch = zip(*new[start : start + _BATCH], strict=True)
            values = torch.from_numpy((np.stack(batch) / np.float32(255) - _MEAN) / _SPREAD).permute(0, 3, 1, 2)
            classes = self.model(values, interpolate_pos_encoding=True).last_hidden_state[:, 0]
            self._seen.update(zip(names, (8 * torch.nn.functional.normalize(classes)).numpy(), strict=True))
        return np.array([self._seen[key] for key in keys], np.float32).reshape(-1, self.width)


load_vision = lru_cache(maxsize=1)(Vision)


def page_pictures(page: Page, assets: Assets) -> dict[int, Image.Image]:
    """The pictures that can be read, on white, by their elements' indices."""
    found = {}
    for index, element in enumerate(page.elements):
        if element.image and (small := swatch(assets, element.image)):
            picture = Image.frombytes("RGBA", (small.width, small.height), small.rgba)
            found[index] = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    return found
