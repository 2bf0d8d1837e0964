"""A frozen encoder of pictures and text in one space: SigLIP, or CLIP as in the paper."""

import json
from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image, ImageOps
from tokenizers import Tokenizer

from layloom.document import InputError
from layloom.document.geometry import Floats
from layloom.models.asr.pretrained import model_files, pretrained
from layloom.models.hardware import fastest_dtype

_TOKENIZER, _SPECIAL, _PIXELS = "tokenizer.json", "tokenizer_config.json", "preprocessor_config.json"


class Towers:
    """The inputs are prepared here, as transformers' own processors would need sentencepiece and torchvision."""

    def __init__(self, name: str) -> None:
        folder = model_files(name, (_TOKENIZER, _SPECIAL, _PIXELS))
        device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.model = pretrained(name, fastest_dtype(device)).to(device)
        if not (hasattr(self.model, "get_text_features") and hasattr(self.model, "get_image_features")):
            raise InputError(f"{name}: this does not embed both pictures and text, as SigLIP and CLIP do")
        try:
            self.pixels = json.loads((folder / _PIXELS).read_bytes())
            pad = json.loads((folder / _SPECIAL).read_bytes())["pad_token"]
            self.tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        except Exception:  # The tokenizer's errors are plain Exceptions.
            raise InputError(f"{name}: {_TOKENIZER}, {_SPECIAL} or {_PIXELS} is missing or damaged") from None
        pad = pad["content"] if isinstance(pad, dict) else pad
        # SigLIP attends to its padding and reads the last position, so shorter padding gives other vectors.
        length = self.model.config.text_config.max_position_embeddings
        self.tokenizer.enable_truncation(length)
        self.tokenizer.enable_padding(length=length, pad_id=self.tokenizer.token_to_id(pad), pad_token=pad)

    @torch.inference_mode()
    def texts(self, texts: Sequence[str]) -> Floats:
        ids = torch.tensor([self.tokenizer.encode(text).ids for text in texts], device=self.model.device)
        return self.model.get_text_features(input_ids=ids).pooler_output.float().cpu().numpy()

    @torch.inference_mode()
    def pictures(self, pictures: Sequence[Image.Image]) -> Floats:
        size = (self.model.config.vision_config.image_size,) * 2
        squared = ImageOps.fit if self.pixels.get("do_center_crop") else Image.Image.resize
        values = np.stack([np.asarray(squared(picture, size, Image.Resampling.BICUBIC)) for picture in pictures]) / 255
        values = (values - self.pixels.get("image_mean", 0.5)) / self.pixels.get("image_std", 0.5)
        pixels = torch.from_numpy(values).permute(0, 3, 1, 2).to(self.model.device, self.model.dtype)
        return self.model.get_image_features(pixel_values=pixels).pooler_output.float().cpu().numpy()
