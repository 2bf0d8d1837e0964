"""A page as the arrays that ASR's graph network takes: the inputs of Eq. 1, and the matrix entries of Eq. 2."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self, get_args

import msgspec
import numpy as np

from layloom.document import Element, Page
from layloom.document.categories import CATEGORIES, category
from layloom.document.geometry import Floats
from layloom.document.kinds import Domain
from layloom.fields.encoding import geometry, type_scale
from layloom.fields.graph import CONTAIN, NO, PARALLEL, YES, Matrix
from layloom.fields.order import Ints
from layloom.fields.schema import Flags

# A node's labels, and how many values each has. 0 always stands for "missing", and has a learned vector like the rest.
LABELS = {"type": 128, "category": 7, "domain": 5, "aspect": 16, "length": 16, "size": 16, "before": 17, "after": 17}
TYPE, CATEGORY, DOMAIN, ASPECT, LENGTH, SIZE, BEFORE, AFTER = range(len(LABELS))
WORDS, WORD_BUCKETS = 6, 1024
PAIR_FEATURES = 24
DOMAINS: tuple[Domain, ...] = get_args(Domain)
_WORD = re.compile(r"[^\W\d_]+|\d+|\S")


class Types(msgspec.Struct, frozen=True):
    """The native labels that a model knows, numbered from 1, and those that each domain has."""

    labels: tuple[str, ...]
    domains: dict[str, tuple[str, ...]]

    @classmethod
    def of(cls, pages: Sequence[Page]) -> Self:
        met = {(page.effective_domain, element.kind) for page in pages for element in page.elements}
        labels = tuple(sorted({kind for _, kind in met}))[: LABELS["type"] - 1]
        domains = {domain: tuple(kind for kind in labels if (domain, kind) in met) for domain in DOMAINS}
        return cls(labels, {domain: kinds for domain, kinds in domains.items() if kinds})

    def domain(self, page: Page) -> str:
        """The page's own or, if the model never met that, the nearest one that it did."""
        return next(name for name in (page.effective_domain, "graphic", *self.domains) if name in self.domains)

    def number(self, kind: str) -> int:
        return self.labels.index(kind) + 1 if kind in self.labels else 0


@dataclass(frozen=True)
class Nodes:
    """Pages of one length, so that nothing is ever padded."""

    labels: Ints  # [pages, nodes, LABELS]
    words: Ints  # [pages, nodes, WORDS]; 0 for none
    shapes: Floats  # [pages, nodes, 6]: edges, width and height as shares of the canvas; NaN where open
    pictures: Floats  # [pages, nodes, features] from the vision Transformer; zeros for none

    @classmethod
    def stack(cls, batches: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(nodes, f.name) for nodes in batches]) for f in fields(cls)))

    @property
    def placed(self) -> Flags:
        return ~np.isnan(self.shapes).any(-1)

    @property
    def by_columns(self) -> Flags:
        return self.labels[:, 0, DOMAIN] == DOMAINS.index("document") + 1

    def pick(self, pages: Ints, nodes: Ints) -> Self:
        """A copy with the chosen pages [p], and the chosen nodes [p, n] of each."""
        return replace(self, **{f.name: getattr(self, f.name)[pages[:, None], nodes] for f in fields(self)})

    def without_content(self, where: Flags) -> Self:
        labels, gone = self.labels.copy(), where[..., None]
        labels[..., [LENGTH, SIZE]] *= ~gone
        return replace(self, labels=labels, words=self.words * ~gone, pictures=self.pictures * ~gone)

    def numbered(self, places: Ints, where: Flags) -> Self:
        """Tell each open node how many open ones of its type are read before and after it, which breaks their tie."""
        labels, counted = self.labels.copy(), where & ~self.placed
        like = (labels[:, :, None, :DOMAIN] == labels[:, None, :, :DOMAIN]).all(-1) & counted[:, None]
        before = (like & (places[:, None] < places[..., None])).sum(-1)
        for column, number in ((BEFORE, before), (AFTER, like.sum(-1) - 1 - before)):
            labels[..., column] = counted * np.minimum(number + 1, LABELS["before"] - 1)
        return replace(self, labels=labels)


def page_nodes(page: Page, types: Types, pictures: Floats) -> Nodes:
    """One page, with its elements' picture features [elements, features]."""
    domain = DOMAINS.index(types.domain(page)) + 1
    aspect = _step(8 + 4 * np.log2(page.width / page.height))
    labels = np.zeros((len(page.elements), len(LABELS)), np.int64)
    words = np.zeros((len(page.elements), WORDS), np.int64)
    labels[:, DOMAIN], labels[:, ASPECT] = domain, aspect
    for row, own, element in zip(labels, words, page.elements, strict=True):
        if element.type is not None:
            row[TYPE], row[CATEGORY] = types.number(element.kind), list(CATEGORIES).index(category(element)) + 1
        if element.text:
            row[LENGTH] = _step(1 + 1.5 * np.log2(len(element.text)))
        if element.font_size:
            row[SIZE] = _step(21 + 3 * np.log2(element.font_size / type_scale(page)))
        tokens = _tokens(element)[:WORDS]
        own[: len(tokens)] = [1 + zlib.crc32(token.encode(errors="replace")) % (WORD_BUCKETS - 1) for token in tokens]
    shapes = geometry(page).clip(0, 1).astype(np.float32)
    return Nodes(labels[None], words[None], shapes[None], pictures[None])


def _step(value: float) -> int:
    return min(max(round(value), 1), 15)


def _tokens(element: Element) -> list[str]:
    """A hashing tokenizer, which needs no vocabulary file and takes any script. All numbers are one word."""
    classes = [f"{name}={value}" for name in ("icon", "button_role", "clickable") if (value := getattr(element, name))]
    words = _WORD.findall((element.text or element.alt or "")[:200].casefold())
    return classes + ["0" if word.isdigit() else word for word in words]


def reordered(matrix: Matrix, nodes: Ints) -> Matrix:
    """The rows and columns of the chosen nodes [pages, n]."""
    rows = np.take_along_axis(matrix, nodes[:, None, :, None], 2)
    return np.take_along_axis(rows, nodes[:, None, None], 3)


def pair_features(nodes: Nodes, matrix: Matrix) -> Floats:
    """[pages, nodes, nodes, PAIR_FEATURES]

    The yeses and noes (0 to 7) and the yeses with nothing between the two (8 to 10); the same, seen from the other
    node (11 to 21); and whether the other is of the same type, and numbered before this one.
    """
    yes = (matrix == YES).astype(np.float32)
    chains = yes[:, :PARALLEL]
    direct = chains * (chains @ chains == 0)
    direct[:, :CONTAIN] *= matrix[:, PARALLEL, None] != NO
    own = np.concatenate([yes, matrix == NO, direct], 1)
    kind, rank = nodes.labels[..., TYPE] * LABELS["category"] + nodes.labels[..., CATEGORY], nodes.labels[..., BEFORE]
    like = kind[:, :, None] == kind[:, None]
    earlier = like & (rank[:, None] > 0) & (rank[:, None] < rank[:, :, None])
    planes = np.concatenate([own, own.swapaxes(2, 3), like[:, None], earlier[:, None]], 1, dtype=np.float32)
    return np.ascontiguousarray(np.moveaxis(planes * ~np.eye(matrix.shape[-1], dtype=bool), 1, -1))


def network_inputs(nodes: Nodes, matrix: Matrix) -> dict[str, np.ndarray]:
    """The arguments of the graph network, in PyTorch or in ONNX."""
    arrays = {f.name: getattr(nodes, f.name) for f in fields(nodes)}
    return arrays | {"pictures": nodes.pictures.astype(np.float32), "pairs": pair_features(nodes, matrix)}
