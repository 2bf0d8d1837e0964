"""What ASR's training hides: the paper's masked graphs (section 3.2), and graphs that imitate requests."""

from dataclasses import dataclass, replace

import numpy as np

from layloom.document.geometry import Floats
from layloom.fields.graph import PARALLEL, YES, Matrix, among, reading_order, true_matrix, with_implied
from layloom.fields.graph_nodes import CATEGORY, TYPE, Nodes, reordered
from layloom.fields.order import Ints
from layloom.fields.schema import Flags

MASKED_SHARES = (0.05, 0.25)


@dataclass(frozen=True)
class Masked:
    nodes: Nodes
    seen: Matrix  # What the encoder is given.
    truth: Matrix


@dataclass(frozen=True)
class Asked(Masked):
    """The nodes are in the order that they are written in."""

    steering: Matrix  # What the language model is given: `seen`, or the whole truth.
    types: Ints  # [pages, nodes]
    edges: Floats  # [pages, nodes, 4]


def blanked(nodes: Nodes, boxes: Flags, whole: Flags) -> Nodes:
    """Hide the boxes of some nodes [pages, nodes], and everything about others."""
    nodes = nodes.without_content(whole)
    nodes.labels[..., [TYPE, CATEGORY]] *= ~whole[..., None]
    return replace(nodes, shapes=np.where((boxes | whole)[..., None], np.float32("nan"), nodes.shapes))


def mask_graphs(nodes: Nodes, rng: np.random.Generator, share: float | None = None, how: str | None = None) -> Masked:
    """G+: 5 to 25% of the nodes lose their edges, and are `blanked`, `unplaced` or `removed`."""
    pages, count = nodes.placed.shape
    hidden = min(max(round(count * (share or rng.uniform(*MASKED_SHARES))), 1), count - 1)
    order = rng.random((pages, count)).argsort(-1)
    how = how or rng.choice(["blanked", "unplaced", "removed"])
    nodes = nodes.pick(np.arange(pages), order[:, hidden:] if how == "removed" else order)
    truth = true_matrix(nodes.shapes[..., :4])
    gone = np.tile(np.arange(truth.shape[-1]) < hidden * (how != "removed"), (pages, 1))
    return Masked(blanked(nodes, gone, gone & (how == "blanked")), truth * among(~gone), truth)


def mask_requests(nodes: Nodes, rng: np.random.Generator, use_matrix: bool = True) -> Asked:
    """Boxes, types, content and relations are each hidden to a degree that varies by page."""
    pages, count = nodes.placed.shape
    truth, types, edges = true_matrix(nodes.shapes[..., :4]), nodes.labels[..., TYPE], nodes.shapes[..., :4]

    def some_pages(share: float) -> Flags:
        return rng.random((pages, 1)) < share

    def some_nodes(share: Floats | float) -> Flags:
        return rng.random((pages, count)) < share

    # Most requests open every box. The rest are completions, from the paper's few nodes to nearly all.
    is_paper = some_pages(0.08)
    shares = np.where(some_pages(0.78), 1, rng.uniform(0.25, 1, (pages, 1)))
    opened = some_nodes(np.where(is_paper, rng.uniform(*MASKED_SHARES, (pages, 1)), shares))
    opened[np.arange(pages), rng.integers(count, size=pages)] = True
    untyped = opened & np.where(opened.all(1, keepdims=True), some_pages(0.05), some_pages(0.4))
    untyped |= opened & some_pages(0.05) & some_nodes(0.3)
    asked = blanked(nodes.without_content(some_pages(0.35) | some_nodes(0.05)), opened, untyped)
    sized = opened & ~untyped & some_pages(0.12) & (some_pages(0.5) | some_nodes(0.3))
    asked.shapes[sized, 4:] = nodes.shapes[sized, 4:]
    asked.labels[..., TYPE] *= ~some_nodes(0.02)  # A label that the model has not met leaves only its category.

    true_places = reading_order(truth, np.tile(np.arange(count), (pages, 1)), nodes.by_columns)
    asked = asked.numbered(true_places, ~some_pages(0.12))
    seen = with_implied(truth * (_stated(truth, rng) & ~is_paper[..., None, None] | among(~opened))) * use_matrix
    steering = np.where((is_paper | some_pages(0.15))[..., None, None], truth * use_matrix, seen).astype(np.int8)
    order = writing_order(asked, steering, _listed(asked, true_places, rng))
    seen, truth, steering = (reordered(matrix.astype(np.int8), order) for matrix in (seen, truth, steering))
    every = np.arange(pages)
    return Asked(
        asked.pick(every, order), seen, truth, steering, types[every[:, None], order], edges[every[:, None], order]
    )


def writing_order(nodes: Nodes, matrix: Matrix, wished: Ints) -> Ints:
    """[pages, nodes]: the placed nodes, then the open ones, each in reading order as far as the matrix tells."""
    return np.lexsort((reading_order(matrix, wished, nodes.by_columns), ~nodes.placed))


def _stated(truth: Matrix, rng: np.random.Generator) -> Flags:
    """The entries that a person or the decoder has answered: all, none, a share, or those among some nodes."""
    pages, _, count, _ = truth.shape
    style, share, denials = rng.random((3, pages, 1, 1, 1))
    scattered = rng.random(truth.shape) < share**2
    grouped = among(rng.random((pages, count)) < share[..., 0, 0])
    stated = np.select([style < 0.4, style < 0.6, style < 0.87], [True, False, scattered], grouped)
    stated[:, PARALLEL] &= denials[:, 0] < 0.6
    stated[:, PARALLEL] |= stated[:, PARALLEL].swapaxes(1, 2)
    return stated & ((truth == YES) | (denials < 0.6))


def _listed(nodes: Nodes, true_places: Ints, rng: np.random.Generator) -> Ints:
    """A person's list: nodes of one type are in reading order, and the types are mixed anyhow."""
    kinds = nodes.labels[..., TYPE]
    mixed = rng.random(kinds.shape).argsort(-1)
    listed = np.empty_like(mixed)
    np.put_along_axis(
        listed, np.lexsort((true_places, kinds)), np.take_along_axis(mixed, np.lexsort((mixed, kinds)), 1), 1
    )
    return listed
