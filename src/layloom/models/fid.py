"""The network whose features FID compares (Kikuchi et al. 2021; Inoue et al. 2023), at half their width."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from layloom.document import InputError, Page, located
from layloom.document.geometry import Floats
from layloom.formats.files import reading, write_bytes

MAX_ELEMENTS = 50  # Of a page that it learns from. It reads pages of any size.
_WIDTH, _HEADS, _HIDDEN = 128, 4, 128
_ENCODER_DEPTH, _DECODER_DEPTH = 4, 2
_OCTAVES = 5
_BOX_WEIGHT = 10
_KEY = "layloom-fid-1"  # The metadata's one key, which also names the format's version.


class About(msgspec.Struct, frozen=True):
    data: str  # As `datasets.identity.identify` names it.
    types: tuple[str, ...]
    training: dict[str, Any] = {}  # How it was made; nothing depends on this.


class Layouts(NamedTuple):
    types: Tensor  # [pages, elements]: from 1, and 0 for an unknown type.
    boxes: Tensor  # [pages, elements, 4]: centre and size, as shares of the canvas.
    present: Tensor  # [pages, elements]


class Trial(NamedTuple):
    """Layouts to learn from, some of them corrupted."""

    types: Tensor
    boxes: Tensor
    present: Tensor
    corrupted: Tensor  # [pages]


def as_layouts(pages: Sequence[Page], types: Sequence[str]) -> Layouts:
    numbers = {name: number for number, name in enumerate(types, 1)}
    shape = (len(pages), max(len(page.elements) for page in pages))
    kinds, boxes, present = np.zeros(shape, np.int64), np.zeros((*shape, 4), np.float32), np.zeros(shape, bool)
    for row, page in enumerate(pages):
        edges, own = page.edges(), np.s_[row, : len(page.elements)]
        start, end = edges[:, :2], edges[:, 2:]
        kinds[own] = [numbers.get(element.kind, 0) for element in page.elements]
        boxes[own], present[own] = np.hstack([(start + end) / 2, end - start]), True
    return Layouts(*map(torch.from_numpy, (kinds, boxes, present)))


def _blocks(depth: int) -> nn.TransformerEncoder:
    layer = nn.TransformerEncoderLayer(_WIDTH, _HEADS, _HIDDEN, dropout=0.0, batch_first=True)
    return nn.TransformerEncoder(layer, depth, enable_nested_tensor=False)


def _waves(boxes: Tensor) -> Tensor:
    """Sines and cosines of each box's edges, centre and size. Bare numbers hide noise from a short run."""
    centre, size = boxes[..., :2], boxes[..., 2:]
    numbers = torch.cat([boxes, centre - size / 2, centre + size / 2], -1)
    angles = (numbers[..., None] * torch.pi * 2 ** torch.arange(_OCTAVES, device=boxes.device)).flatten(-2)
    return torch.cat([angles.sin(), angles.cos()], -1)


class Encoder(nn.Module):
    """A layout to one vector. There are no positions, so the order of the elements does not matter."""

    def __init__(self, types: int) -> None:
        super().__init__()
        self.label, self.box = nn.Embedding(types + 1, _WIDTH), nn.Linear(8 * 2 * _OCTAVES, _WIDTH)
        nn.init.normal_(self.box.weight, std=0.3)  # So that a box counts for more than its type from the start.
        self.join = nn.Linear(2 * _WIDTH, _WIDTH)
        self.summary = nn.Parameter(torch.randn(1, 1, _WIDTH))
        self.blocks = _blocks(_ENCODER_DEPTH)

    def forward(self, layouts: Layouts) -> Tensor:
        tokens = self.join(torch.cat([self.box(_waves(layouts.boxes)), self.label(layouts.types)], -1)).relu()
        tokens = torch.cat([self.summary.expand(len(tokens), -1, -1), tokens], 1)
        return self.blocks(tokens, src_key_padding_mask=functional.pad(~layouts.present, (1, 0)))[:, 0]


class Critic(nn.Module):
    """The encoder with what teaches it: telling clean layouts from corrupted ones, and rebuilding both."""

    def __init__(self, types: int) -> None:
        super().__init__()
        self.encoder = Encoder(types)
        self.verdict = nn.Linear(_WIDTH, 1)
        self.slots = nn.Parameter(torch.rand(MAX_ELEMENTS, _WIDTH))
        self.join = nn.Linear(2 * _WIDTH, _WIDTH)
        self.blocks = _blocks(_DECODER_DEPTH)
        self.label, self.box = nn.Linear(_WIDTH, types + 1), nn.Linear(_WIDTH, 4)

    @sdpa_kernel(SDPBackend.MATH)  # In bfloat16 on so few tokens, the fused kernel trains slower.
    def losses(self, trial: Trial) -> dict[str, Tensor]:
        """Sums over the elements, each of which also carries its page's verdict."""
        types, boxes, present, corrupted = (tensor.to(self.slots.device) for tensor in trial)
        features = self.encoder(Layouts(types, boxes, present))
        verdicts = self.verdict(features).float().expand_as(present)[present]
        pairs = torch.broadcast_tensors(features[:, None], self.slots[: present.shape[1]])
        slots = self.blocks(self.join(torch.cat(pairs, -1)).relu(), src_key_padding_mask=~present)[present]
        truths = corrupted[:, None].expand_as(present)[present].float()
        return {
            "verdict": functional.binary_cross_entropy_with_logits(verdicts, truths, reduction="sum"),
            "type": functional.cross_entropy(self.label(slots).float(), types[present], reduction="sum"),
            "box": _BOX_WEIGHT * (self.box(slots).float().sigmoid() - boxes[present]).square().sum(),
        }


@dataclass(frozen=True)
class FidNetwork:
    about: About
    encoder: Encoder
    sha256: str  # Of its file. Two FIDs compare only if this is the same.

    @torch.no_grad()
    def features(self, pages: Sequence[Page]) -> Floats:
        """[pages, width]"""
        features = np.zeros((len(pages), _WIDTH))
        by_size = np.argsort([len(page.elements) for page in pages])  # So that little is padding.
        for start in range(0, len(pages), 64):
            batch = by_size[start : start + 64].tolist()
            features[batch] = self.encoder(as_layouts([pages[i] for i in batch], self.about.types)).numpy()
        return features


def write_fid(path: Path, encoder: Encoder, about: About) -> None:
    tensors = {name: tensor.cpu().half() for name, tensor in encoder.state_dict().items()}
    write_bytes(path, save(tensors, {_KEY: msgspec.json.encode(about).decode()}))


def read_fid(path: Path) -> FidNetwork:
    with located(path), reading(path):  # Opened for the sake of its errors, which name the cause.
        try:
            with safe_open(path, "pt") as file:
                about = msgspec.json.decode((file.metadata() or {})[_KEY], type=About)
                encoder = Encoder(len(about.types))
                encoder.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
        except SafetensorError, KeyError, msgspec.DecodeError, RuntimeError:
            raise InputError("it is not a FID network; `layloom train-fid` makes one") from None
        return FidNetwork(about, encoder.eval(), hashlib.sha256(path.read_bytes()).hexdigest())
