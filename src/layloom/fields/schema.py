"""The field schema, which drives the encoders, the heads, the masks and the loss.

Every field of every element becomes a token: NULL (there is none), MASK (to be predicted), or FIRST plus a class.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
from msgspec import UNSET, Struct
from numpy.typing import ArrayLike, NDArray

from layloom.document import Brand, parse_color
from layloom.document.geometry import Floats

NULL, MASK, FIRST = 0, 1, 2
OTHER, ABSENT = "?", ""  # The labels for a value outside the vocabulary, and for "none" where that is a class.
EDGES = ("left", "top", "right", "bottom")
GEOMETRY = (*EDGES, "width", "height")

Tokens = NDArray[np.int16]
Flags = NDArray[np.bool_]
# The paper's groups, and CUE for what the network reads but never predicts.
Group = Literal["TYPE", "POS", "ATTR", "IMG", "TXT", "CUE"]


class BaseField(Struct, frozen=True, dict=True, tag_field="kind", tag=str.lower, omit_defaults=True):
    name: str
    group: Group

    @property
    def columns(self) -> int:
        """How many tokens it takes."""
        return 1

    @property
    def classes(self) -> int:
        raise NotImplementedError

    def classify(self, values: Sequence[Any]) -> ArrayLike:
        raise NotImplementedError

    def basis(self) -> Floats | None:
        """[classes, features] that make near classes look alike, so that rare ones learn from their neighbours."""
        return None

    def encode(self, values: Sequence[Any]) -> Tokens:
        """Values, `None` and `UNSET` -> [values, columns]."""
        tokens = np.full((len(values), self.columns), NULL, np.int16)
        tokens[[i for i, value in enumerate(values) if value is None]] = MASK
        if given := [i for i, value in enumerate(values) if value is not None and value is not UNSET]:
            tokens[given] = np.reshape(self.classify([values[i] for i in given]), (len(given), -1)) + FIRST
        return tokens


class Label(BaseField, frozen=True):
    """One of a vocabulary. Anything else counts as the first label, which is OTHER in an open vocabulary."""

    labels: tuple[str, ...]

    @property
    def classes(self) -> int:
        return len(self.labels)

    @cached_property
    def index(self) -> dict[str, int]:
        return {label.casefold(): i for i, label in enumerate(self.labels)}

    def classify(self, values: Sequence[Any]) -> ArrayLike:
        return [self.index.get(str(value).casefold(), 0) for value in values]

    def encode(self, values: Sequence[Any]) -> Tokens:
        return super().encode([ABSENT if v is UNSET else v for v in values] if ABSENT in self.index else values)

    def token(self, label: str) -> int:
        return self.index.get(label.casefold(), 0) + FIRST

    def decode(self, token: int) -> str:
        return self.labels[token - FIRST]


class Scale(BaseField, frozen=True):
    """A number, in even bins from `low` to `high`. The paper's bins round down and are unrelated to each other."""

    bins: int
    low: float = 0.0
    high: float = 1.0
    log: bool = False
    paper: bool = False

    @property
    def classes(self) -> int:
        return self.bins

    @cached_property
    def values(self) -> Floats:
        """What each bin decodes to."""
        span = (self.low, self.high, self.bins)
        return np.geomspace(*span) if self.log else np.linspace(*span)

    def classify(self, values: ArrayLike) -> Tokens:
        held = np.clip(values, self.low, self.high)
        if self.log:
            share = np.log(held / self.low) / np.log(self.high / self.low)
        else:
            share = (held - self.low) / (self.high - self.low)
        bins: Tokens = (share * (self.bins - 1) + (0 if self.paper else 0.5)).astype(np.int16)
        return bins

    def decode(self, token: int) -> float:
        return float(self.values[token - FIRST])

    def basis(self) -> Floats | None:
        return None if self.paper else fourier(self.bins)


class Palette(BaseField, frozen=True):
    """A colour, as the nearest of those that designers used most."""

    colors: tuple[str, ...]

    @property
    def classes(self) -> int:
        return len(self.colors)

    @cached_property
    def points(self) -> Floats:
        return color_points(self.colors)

    def classify(self, values: Sequence[Any]) -> ArrayLike:
        nearest: Tokens = ((self.points**2).sum(1) - 2 * color_points(values) @ self.points.T).argmin(1)
        return nearest

    def decode(self, token: int) -> str:
        return self.colors[token - FIRST]

    def basis(self) -> Floats:
        angles = (self.points[:, :, None] * np.pi * np.array([1, 2, 4, 8])).reshape(self.classes, -1)
        return np.hstack([np.sin(angles), np.cos(angles)])


class Channels(BaseField, frozen=True):
    """A colour as the paper has it: red, green and blue, in 16 bins each."""

    @property
    def columns(self) -> int:
        return 3

    @property
    def classes(self) -> int:
        return 16

    def classify(self, values: Sequence[Any]) -> ArrayLike:
        return [[round(channel * 255) // 17 for channel in parse_color(value)[:3]] for value in values]


class Vector(BaseField, frozen=True):
    """An embedding of a picture or a text. Its token says only whether it is there; the numbers travel beside it."""

    size: int
    encoder: str = ""  # Its name on the Hugging Face hub, or its folder.
    length: float = 4.0  # At this length, its squared error weighs about as much as another field's cross-entropy.
    centres: tuple[tuple[float, ...], ...] = ()  # If they are to be taken off: the mean for words, and for pixels.

    @property
    def classes(self) -> int:
        return 0

    def classify(self, values: Sequence[Any]) -> ArrayLike:
        return [0] * len(values)


Field = Label | Scale | Palette | Channels | Vector


class DomainProfile(Struct, frozen=True):
    """What the training data of one domain held. The network is shown nothing outside it."""

    types: tuple[str, ...]
    fields: tuple[str, ...]
    aspects: tuple[float, float]


class Schema(Struct, frozen=True, dict=True, omit_defaults=True):
    fields: tuple[Field, ...]
    domains: dict[str, DomainProfile] = {}
    house: Brand | None = None  # The colours and fonts of the designs that it was fine-tuned on, as a house style.

    @cached_property
    def by_name(self) -> dict[str, Field]:
        return {field.name: field for field in self.fields}

    @cached_property
    def column(self) -> dict[str, int]:
        """Each field's first column in a token array."""
        starts = np.cumsum([0, *(field.columns for field in self.fields)])
        return {field.name: int(start) for field, start in zip(self.fields, starts, strict=False)}

    @cached_property
    def width(self) -> int:
        return sum(field.columns for field in self.fields)

    @property
    def generative(self) -> bool:
        """Whether boxes are four edges, each drawn knowing those before it. The paper predicts them apart."""
        return "right" in self.by_name

    @cached_property
    def headed(self) -> tuple[Field, ...]:
        """The fields that have a linear head."""
        return tuple(f for f in self.fields if f.group != "CUE" and not (self.generative and f.group == "POS"))

    @cached_property
    def outputs(self) -> dict[str, slice]:
        """Where each head lies in the network's output."""
        sizes = [f.size if isinstance(f, Vector) else f.columns * f.classes for f in self.headed]
        ends = np.cumsum(sizes).tolist()
        return {f.name: slice(end - size, end) for f, size, end in zip(self.headed, sizes, ends, strict=True)}

    @cached_property
    def vectors(self) -> tuple[Vector, ...]:
        return tuple(field for field in self.fields if isinstance(field, Vector))

    def __contains__(self, name: str) -> bool:
        return name in self.by_name

    def label(self, name: str) -> Label:
        field = self.by_name[name]
        assert isinstance(field, Label)
        return field

    def scale(self, name: str) -> Scale:
        field = self.by_name[name]
        assert isinstance(field, Scale)
        return field

    def columns(self, *names: str) -> list[int]:
        """The columns of those of the named fields that this schema has."""
        return [self.column[n] + i for n in names if n in self for i in range(self.by_name[n].columns)]

    def group(self, *groups: Group) -> list[str]:
        return [field.name for field in self.fields if field.group in groups]


def fourier(bins: int) -> Floats:
    """[bins, features]: waves over the range, from half a turn down to a few bins long."""
    turns = np.geomspace(0.5, max(bins / 4, 1), min(24, max(bins // 4, 2)))
    angles = 2 * np.pi * np.linspace(0, 1, bins)[:, None] * turns
    return np.hstack([np.sin(angles), np.cos(angles)])


def color_points(colors: Sequence[str]) -> Floats:
    """[colours, 3]: luma and two colour differences, where distance follows the eye better than in RGB."""
    rgb = np.array([parse_color(color)[:3] for color in colors]).reshape(-1, 3)
    luma = rgb @ np.array([0.299, 0.587, 0.114])
    return np.stack([luma, 0.8 * (rgb[:, 2] - luma), 0.9 * (rgb[:, 0] - luma)], axis=1)
