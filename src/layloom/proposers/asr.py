"""Drafts from ASR: decode the matrix, then have the language model write each node within the room that it leaves."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from layloom.document import UNSET, Page
from layloom.document.geometry import Floats
from layloom.fields.graph_masks import writing_order
from layloom.fields.graph_nodes import TYPE, reordered
from layloom.fields.order import Ints
from layloom.inference.asr import BINS, GraphModel, Writer, Writing
from layloom.inference.chance import choose
from layloom.inference.costs import Weights, box_costs
from layloom.inference.sampler import agreement_of, consensus
from layloom.proposers import Draft, Odds, Task
from layloom.proposers.asr_matrix import Decoding, Graph, decode, require_short, stacked_nodes
from layloom.proposers.flexdm import FlexDMProposer, laid_out, stacked
from layloom.proposers.plans import side_plans
from layloom.proposers.scene import Staging

_BANNED = -1e9
_TOKENS = 1024  # Drafts times nodes in one batch, which bounds the cache's memory.
_LINES = np.arange(BINS + 1) / BINS


@dataclass(frozen=True)
class ASRProposer:
    model: GraphModel
    writer: Writer
    stylist: FlexDMProposer  # ASR places boxes. Fonts and colours are the default model's.
    use_matrix: bool = True
    decoding: Decoding = field(default_factory=Decoding)
    draws: int = 16  # For each node in each draft.
    temperature: float = 0.8
    weights: Weights = field(default_factory=Weights)

    def arrange(self, task: Task, count: int, rng: np.random.Generator) -> list[Draft]:
        if all(element.is_placed and element.type is not None for element in task.page.elements):
            return [Draft(task.page, 0.0)] * count
        require_short(len(task.page.elements), self.writer.longest)
        batches = np.array_split(np.arange(count), -(-count * len(task.page.elements) // _TOKENS))
        return [draft for batch in batches for draft in self._arrange(task, len(batch), rng)]

    def odds(self, page: Page) -> Odds:
        return self.stylist.odds(page)

    def _arrange(self, task: Task, count: int, rng: np.random.Generator) -> list[Draft]:
        steered = self.use_matrix and self.model.config.use_matrix
        told = task if steered else replace(task, page=task.page.replace(relations=UNSET), keep=())
        pictures, plans = self.writer.pictures(task.page, task.assets), side_plans(told, count, rng)
        starts = [Graph(told.keeping(plan), self.model, pictures) for plan in plans]
        graphs = [starts[i % len(starts)].copy() for i in range(count)]
        if steered:
            decode(self.model, graphs, self.decoding, rng)
        nodes, matrix = stacked_nodes(graphs), np.stack([own.matrix * steered for own in graphs])
        order = writing_order(nodes, matrix, np.stack([own.wished for own in graphs]))
        nodes, matrix = nodes.pick(np.arange(count), order), reordered(matrix, order)
        writing = self.writer.begin(nodes, matrix, self.model.run(nodes, matrix))
        pages, scores = self._write(told, graphs, order, writing, rng)
        drafts = (stacked(page.replace(relations=task.page.relations), task) for page in pages)
        return list(map(Draft, drafts, scores.tolist(), strict=True))

    def _write(
        self, task: Task, graphs: Sequence[Graph], order: Ints, writing: Writing, rng: np.random.Generator
    ) -> tuple[list[Page], Floats]:
        """Arrays are in the page's order, and `order` [drafts, nodes] is that in which each draft is written."""
        page, drafts = task.page, np.arange(len(graphs))[:, None]
        pages, staging = [page] * len(graphs), Staging(task, self.stylist.model.schema)
        scene = staging.scene(self.stylist.tokens(pages), pages[:1])
        nodes = stacked_nodes(graphs)
        types, placed, layout = nodes.labels[..., TYPE], nodes.placed, np.nan_to_num(nodes.shapes[..., :4])
        opened, drawn = np.flatnonzero(~placed[0]), np.zeros((*order.shape, self.draws, 4), np.float32)
        for step, who in enumerate(order.T[..., None]):
            untyped = [i for i, node in enumerate(who[:, 0]) if page.elements[node].type is None]
            if placed[drafts, who].all() and not untyped:
                continue
            logits = writing.advance(step, types[drafts, order], layout[drafts, order])
            for i in untyped:
                types[i, who[i, 0]], pages[i] = self._with_type(pages[i], who[i, 0], logits[i], rng)
            if untyped:
                scene = staging.scene(self.stylist.tokens(pages), pages)
            if placed[drafts, who].all():
                continue
            ranges = np.stack([own.room.ranges(node) for own, node in zip(graphs, who[:, 0], strict=True)])
            drawn[drafts, who] = boxes = self._draw(writing, types[drafts, who][:, 0], ranges, rng)[:, None]
            merit = agreement_of(boxes, boxes) - box_costs(scene, self.weights, who, boxes, layout, placed)
            layout[drafts, who], placed[drafts, who] = boxes[drafts, 0, merit.argmax(-1)], True
            for own, node, edges in zip(graphs, who[:, 0], layout, strict=True):
                own.room.place(node, edges[node].tolist())
        if not len(opened):
            return pages, np.zeros(len(pages))
        boxes, everyone = layout[:, opened], np.tile(opened, (len(pages), 1))
        costs = box_costs(scene, self.weights, everyone, boxes[:, :, None], layout, placed).mean((1, 2))
        return list(map(laid_out, pages, layout, strict=True)), consensus(
            boxes, types[:, opened], drawn[:, opened], mutual=1
        ) - costs

    def _with_type(self, page: Page, index: int, logits: Floats, rng: np.random.Generator) -> tuple[int, Page]:
        """A new node's type: one of its domain's that suits what is given of it."""
        types = self.model.config.types
        usual = types.domains[types.domain(page)]
        suitable = np.array(self.stylist.model.schema.label("type").labels)[self.stylist.fitting_types(page, index)]
        allowed = np.isin(types.labels, [kind for kind in usual if kind in suitable] or usual)
        number = int(choose(np.where(allowed, logits[1:], _BANNED), self.temperature, rng))
        elements = list(page.elements)
        elements[index] = self.stylist.typed(elements[index], types.labels[number], page)
        return number + 1, page.with_elements(elements)

    def _draw(self, writing: Writing, types: Ints, ranges: Floats, rng: np.random.Generator) -> Floats:
        """Constrained decoding: boxes [drafts, draws, 4] whose edges and sizes are within `ranges` [drafts, 6, 2]."""
        edges = np.zeros((len(types), self.draws, 4))
        lines = np.zeros(edges.shape, np.int64)
        for edge in range(4):
            least, most = ranges[:, edge, 0, None], ranges[:, edge, 1, None]
            if edge >= 2:
                least = np.maximum(least, edges[..., edge - 2] + ranges[:, edge + 2, 0, None])
                most = np.minimum(most, edges[..., edge - 2] + ranges[:, edge + 2, 1, None])
            low, high = (np.clip(end, 0, 1)[..., None] for end in (least, most))
            allowed = (low - 0.5 / BINS <= _LINES) & (high + 0.5 / BINS >= _LINES)
            logits = np.where(allowed, writing.edge_logits(types, lines[..., :edge]), _BANNED)
            lines[..., edge] = choose(np.broadcast_to(logits, (*edges.shape[:2], BINS + 1)), self.temperature, rng)
            edges[..., edge] = np.clip(lines[..., edge] / BINS, least, most)  # A given edge need not lie on a line.
        return edges.astype(np.float32)
