"""ASR's graph (section 3.1): six categories of node, and a matrix of four relations, each yes, no or unknown."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from layloom.document import CANVAS, Page, Relation
from layloom.document.geometry import Floats
from layloom.document.relations import RelationKind
from layloom.fields.order import Ints
from layloom.fields.pairs import add_implied, true_planes
from layloom.fields.schema import Flags

Matrix = NDArray[np.int8]  # [..., channels, nodes, nodes]. Row a and column b say whether `a RELATION b`.
YES, UNKNOWN, NO = 1, 0, -1
CHANNELS = ("TOP", "LEFT", "CONTAIN", "PARALLEL")
TOP, LEFT, CONTAIN, PARALLEL = range(4)
AFFIRMED: tuple[RelationKind, ...] = ("above", "left_of", "contains", "parallel")
DENIED: tuple[RelationKind, ...] = ("not_above", "not_left_of", "not_contains", "not_parallel")
_ENTRIES = {
    kind: (channel, answer) for answer, kinds in ((YES, AFFIRMED), (NO, DENIED)) for channel, kind in enumerate(kinds)
}


def page_matrix(page: Page) -> Matrix:
    """[channels, elements, elements], from the boxes alone. A pair with an open box is unknown."""
    return true_matrix(page.edges()[None])[0]


def true_matrix(edges: Floats) -> Matrix:
    """[pages, nodes, 4], NaN where open -> [pages, channels, nodes, nodes]"""
    planes = true_planes(edges)[:, : len(CHANNELS)]
    planes[:, PARALLEL] = siblings(planes[:, CONTAIN])
    return (2 * planes.astype(np.int8) - 1) * among(~np.isnan(edges).any(-1))


def siblings(contains: Flags) -> Flags:
    """[..., nodes, nodes]: those that lie in the same boxes, and not in each other. So the outermost are siblings."""
    holds = (contains & ~_turned(contains)).astype(np.float32)
    shared, depth = _turned(holds) @ holds, holds.sum(-2)
    alike = (shared == depth[..., None, :]) & (shared == depth[..., None])
    return alike & ~contains & ~_turned(contains) & ~np.eye(contains.shape[-1], dtype=bool)


def essential(matrix: Matrix) -> Flags:
    """Of a matrix that has what it implies, the yeses that the others do not imply. PARALLEL follows from CONTAIN."""
    yes = (matrix == YES).astype(np.float32)
    holds = yes[CONTAIN] * (1 - yes[CONTAIN].T)
    implied = yes[:CONTAIN] @ yes[:CONTAIN] + holds.T @ yes[:CONTAIN] + yes[:CONTAIN] @ holds
    return (matrix == YES) & (np.stack([*implied, holds @ holds, yes[PARALLEL]]) == 0)


def among(nodes: Flags) -> Flags:
    """[..., nodes] -> [..., 1, nodes, nodes]: the entries between two of them."""
    return nodes[..., None, :, None] & nodes[..., None, None, :]


def stated_matrix(ids: Sequence[str], relations: Iterable[Relation]) -> Matrix:
    """What these relations say outright. Where two disagree, the first counts."""
    matrix = np.zeros((len(CHANNELS), len(ids), len(ids)), np.int8)
    index = {name: i for i, name in enumerate(ids)}
    for a, kind, b in reversed([relation.forward() for relation in relations]):
        if kind in _ENTRIES and CANVAS not in (a, b):
            channel, answer = _ENTRIES[kind]
            matrix[channel, index[a], index[b]] = answer
            if channel == PARALLEL:
                matrix[channel, index[b], index[a]] = answer
    return matrix


def known_matrix(page: Page, relations: Iterable[Relation]) -> Matrix:
    """What the relations say or imply, and what the placed boxes show."""
    said = stated_matrix(page.ids, relations)
    return with_implied(np.where(said == UNKNOWN, page_matrix(page), said))


def matrix_relations(ids: Sequence[str], matrix: Matrix, denials: bool = False) -> list[Relation]:
    """The yeses, and with `denials` the noes too."""
    return [
        Relation(ids[a], (AFFIRMED if matrix[channel, a, b] == YES else DENIED)[channel], ids[b])
        for channel, a, b in np.argwhere(matrix != UNKNOWN if denials else matrix == YES).tolist()
        if a < b or (a > b and channel != PARALLEL)
    ]


def with_implied(matrix: Matrix) -> Matrix:
    """Answer the unknowns that follow from the yeses, so that any wording of a graph looks alike."""
    yes = matrix == YES
    add_implied(yes)
    nested = yes[..., CONTAIN, :, :] | _turned(yes[..., CONTAIN, :, :])
    ordered = yes[..., :CONTAIN, :, :].any(-3)
    no = np.stack(
        [
            _turned(yes[..., TOP, :, :]) | nested,
            _turned(yes[..., LEFT, :, :]) | nested,
            ordered | _turned(ordered) | yes[..., PARALLEL, :, :],
            nested,
        ],
        -3,
    )
    no |= np.eye(matrix.shape[-1], dtype=bool)
    return np.where(matrix != UNKNOWN, matrix, np.where(yes, YES, NO * no)).astype(np.int8)


def reading_order(matrix: Matrix, wished: Ints, by_columns: Flags) -> Ints:
    """[pages, nodes]: each node's place, after what holds it and what is read before it. `wished` breaks ties."""
    yes = matrix == YES
    columns = by_columns[:, None, None]
    first, second = np.where(columns, yes[:, LEFT], yes[:, TOP]), np.where(columns, yes[:, TOP], yes[:, LEFT])
    leads = first | (second & ~_turned(first)) | yes[:, CONTAIN]
    pages, count = np.arange(len(wished)), wished.shape[1]
    waiting = count * leads.sum(1) + wished.argsort(-1).argsort(-1)
    places = np.empty_like(waiting)
    for place in range(count):  # Rows and columns can lead in a circle; then whoever waits for the fewest goes.
        node = waiting.argmin(-1)
        places[pages, node] = place
        waiting -= count * leads[pages, node]
        waiting[pages, node] = 3 * count * count
    return places


def _turned(planes: np.ndarray) -> np.ndarray:
    return planes.swapaxes(-1, -2)
