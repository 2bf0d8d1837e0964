"""Training pages, encoded once, and batches cut from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from layloom.document import Page
from layloom.document.geometry import Floats, area, intersection
from layloom.fields.encoding import encode, geometry
from layloom.fields.order import Ints
from layloom.fields.schema import FIRST, NULL, Flags, Schema, Tokens


@dataclass
class Batch:
    """Whole pages, padded to one length."""

    tokens: Tokens  # [pages, elements, columns]
    edges: Floats  # [pages, elements, 4], on the canvas
    parents: Ints  # [pages, elements]; -1 for none
    present: Flags  # [pages, elements]; false for padding
    vectors: dict[str, Floats] = field(default_factory=dict)  # [pages, elements, size] for each Vector field


class Corpus:
    """The elements of all pages, end to end, so that a batch is one gather."""

    def __init__(self, schema: Schema, pages: Sequence[Page], vectors: Mapping[str, Floats] | None = None) -> None:
        """`vectors` has [elements, size] for each Vector field, with zeros where there is nothing to embed."""
        self.schema, self.vectors = schema, vectors or {}
        self.lengths = np.array([len(page.elements) for page in pages])
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.tokens = encode(schema, pages)
        drop_unembedded(schema, self.tokens, self.vectors)
        edges = geometry(*pages)[:, :4].clip(0, 1)
        self.edges = edges.astype(np.float32)
        self.parents = np.concatenate(list(map(_parents, pages, np.split(edges, self.starts[1:]), strict=True)))

    def __len__(self) -> int:
        return len(self.lengths)

    def batch(self, pages: Ints, length: int | None = None) -> Batch:
        """The chosen pages, cut or padded to `length`: by default, that of the longest."""
        slots = np.arange(length or self.lengths[pages].max())
        present = slots < self.lengths[pages, None]
        rows = np.where(present, self.starts[pages, None] + slots, 0)
        parents = self.parents[rows]
        parents[~present | (parents >= len(slots))] = -1
        vectors = {name: vector[rows] for name, vector in self.vectors.items()}
        return Batch(self.tokens[rows] * present[..., None], self.edges[rows], parents, present, vectors)

    def like_lengths(self, pages: Ints, size: int, rng: np.random.Generator) -> list[Ints]:
        """Deal pages into batches of nearly equal length, since padding is the main waste."""
        pages = rng.permutation(pages)
        pages = pages[np.argsort(self.lengths[pages], kind="stable")]
        batches = np.array_split(pages, max(1, round(len(pages) / size)))
        return [batches[i] for i in rng.permutation(len(batches))]


def drop_unembedded(schema: Schema, tokens: Tokens, vectors: Mapping[str, Floats]) -> None:
    """A picture with neither readable pixels nor a caption counts as none."""
    for name, vector in vectors.items():
        own = tokens[..., schema.column[name]]
        own[(own == FIRST) & ~vector.any(-1)] = NULL


def _parents(page: Page, edges: Floats) -> Ints:
    """The stated parents or, on a page that has none, each element's smallest enclosing box short of a background."""
    if any(element.parent for element in page.elements):
        index = {name: i for i, name in enumerate(page.ids)}
        return np.array([index.get(element.parent or "", -1) for element in page.elements])
    areas = area(edges)
    encloses = (intersection(edges[:, None], edges) >= 0.98 * areas[:, None]) & (areas > areas[:, None]) & (areas < 0.9)
    encloses &= np.array([not element.is_text for element in page.elements])
    return np.where(encloses.any(1), np.where(encloses, areas, np.inf).argmin(1), -1)
