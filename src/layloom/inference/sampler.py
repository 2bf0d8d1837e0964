"""Placing boxes in steps.

The paper takes every field's most likely value in one pass, which piles like elements on one spot. Here large
elements go first and the network looks again before the next ones. Of many boxes drawn for an element, the one
kept agrees most with the rest, less its costs; whole drafts are then scored the same way.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from layloom.document.geometry import Floats, area, iou
from layloom.fields import pairs
from layloom.fields.encoding import with_sizes, write_geometry
from layloom.fields.order import Ints, precedes, reading_places
from layloom.fields.schema import Flags, Tokens
from layloom.inference.costs import Scene, Weights, box_costs
from layloom.inference.runtime import Model

_OUT_OF_BOUNDS = -12.0  # A logit and not a ban, as the bounds that placed boxes set may leave no room.
_BOLD_PASSES = 2  # An alternative departs in its large elements. The rest must suit those.
_IN_ORDER = 0.6  # From -1, for a list in reverse, to 1.


@dataclass(frozen=True)
class Sampling:
    passes: int = 4
    draws: int = 12  # For each element in each draft.
    first_draws: int = 48  # For each element before any is placed, which show what is usual for it.
    temperature: float = 0.7
    usual: float = 0.75  # How much of a box's agreement is with the first draws, and not with those beside it.
    steady: int = 6  # The drafts that aim at the best result. Any more are alternatives.
    shun: float = 4.0  # What it costs the boldest alternative to repeat a box of the best draft.
    weights: Weights = field(default_factory=Weights)


def place_boxes(
    model: Model, tokens: Tokens, scene: Scene, sampling: Sampling, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """tokens [drafts, elements, columns] -> each draft's edges [drafts, elements, 4], and its score [drafts]."""
    placing = _Placing(model, tokens, scene, sampling, rng)
    steady, venturing = np.split(np.arange(len(tokens)), [sampling.steady])
    placing.place(steady)
    if len(venturing):  # These are there to be alternatives, so they shun the boxes of the best so far.
        placing.place(venturing, leader=int(placing.scores(steady, steady).argmax()))
    return placing.layout, placing.scores(np.arange(len(tokens)), steady)


class _Placing:
    """All drafts of one page. `drafts` and `who` [drafts, m] pick some of them, and some elements of each."""

    def __init__(
        self, model: Model, tokens: Tokens, scene: Scene, sampling: Sampling, rng: np.random.Generator
    ) -> None:
        self.model, self.tokens, self.scene, self.sampling, self.rng = model, tokens.copy(), scene, sampling, rng
        is_open = np.isnan(scene.shapes).any(1)
        self.waiting = np.flatnonzero(is_open)
        self.types = tokens[:, self.waiting, model.schema.column["type"]]
        self.layout = np.tile(np.nan_to_num(scene.shapes[:, :4]).astype(np.float32), (len(tokens), 1, 1))
        self.placed = np.tile(~is_open, (len(tokens), 1))
        # Drafts of the same types start alike, so one look serves them all.
        distinct = np.arange(len(tokens) if (tokens != tokens[0]).any() else 1)
        everyone = np.tile(self.waiting, (len(distinct), 1))
        self.context = model.ask(tokens[distinct], scene.relations, everyone)[1]
        self.first_look = self._draw(distinct, self.context, everyone, sampling.first_draws, 1.0)
        in_order = _is_in_order(scene, self.waiting, self.first_look[0])
        self.like = scene.like | scene.peers if in_order else scene.like

    def place(self, drafts: Ints, leader: int | None = None) -> None:
        sampling, rows, looks = self.sampling, drafts[:, None], drafts % len(self.first_look)
        scene = self._scene(drafts)
        sizes = np.log(area(self.first_look[looks]) + 1e-4).mean(-1)
        queue = self.waiting[np.argsort(-sizes - self.rng.normal(0, 0.3, sizes.shape), axis=1)]
        for turn, who in enumerate(np.split(queue, _cuts(queue.shape[1], sampling.passes), axis=1)):
            slots = np.searchsorted(self.waiting, who)
            if turn:
                context = self.model.ask(self.tokens[drafts], scene.relations, who)[1]
            else:
                context = self.context[looks[:, None], slots]
            ventures = leader is not None and turn < _BOLD_PASSES
            boxes = self._draw(drafts, context, who, sampling.draws, 1 if ventures else sampling.temperature)
            merit = agreement_of(boxes, boxes)
            if leader is None:
                merit += sampling.usual * (agreement_of(boxes, self.first_look[looks[:, None], slots]) - merit)
            elif ventures:
                alike = self.types[rows, slots][:, :, None, None] == self.types[leader]
                copied = (iou(boxes[..., None, :], self.layout[leader, self.waiting]) * alike).max(-1)
                # Most are mild, and make the better alternatives. The bold are for pages that the model is sure of.
                shun = np.geomspace(sampling.shun / 40, sampling.shun, len(drafts))[:, None, None]
                merit = (merit - shun * copied) / (1 + 4 * shun)  # Scaled, so that the costs still count.
            for i in range(who.shape[1]):  # One by one, as these have not seen each other.
                one = who[:, i : i + 1]
                costs = box_costs(
                    scene, sampling.weights, one, boxes[:, i : i + 1], self.layout[drafts], self.placed[drafts]
                )
                best = (merit[:, i] - costs[:, 0]).argmax(-1)
                self.layout[drafts, one[:, 0]], self.placed[rows, one] = boxes[np.arange(len(drafts)), i, best], True
            moved = self.tokens[rows, who]
            write_geometry(self.model.schema, moved, with_sizes(self.layout[rows, who]))
            self.tokens[rows, who] = moved
        self.layout[drafts] = _like_sorted(replace(scene, like=self.scene.like[drafts]), self.layout[drafts])

    def scores(self, drafts: Ints, steady: Ints) -> Floats:
        layout, waiting = self.layout[drafts], np.tile(self.waiting, (len(drafts), 1))
        boxes = layout[:, self.waiting]
        scene, weights = self._scene(drafts), self.sampling.weights
        costs = box_costs(scene, weights, waiting, boxes[:, :, None], layout, self.placed[drafts]).mean((1, 2))
        return consensus(boxes, self.types[drafts], self.first_look[: len(drafts)], len(steady)) - costs

    def _scene(self, drafts: Ints) -> Scene:
        scene = self.scene
        return replace(
            scene, like=self.like[drafts], may_hold=scene.may_hold[drafts], may_cross=scene.may_cross[drafts]
        )

    def _draw(self, drafts: Ints, context: Floats, who: Ints, draws: int, temperature: float) -> Floats:
        """context [drafts, m, width] -> [drafts, m, draws, 4]"""
        bins = self.model.schema.scale("left").bins
        allowed = _allowed(self.scene, who, self.layout[drafts], self.placed[drafts], bins)
        luck = self.rng.random((who.size, draws, 4), np.float32)
        own = context.reshape(who.size, -1)
        drawn = self.model.draw_boxes(own, luck, allowed, temperature).reshape(*who.shape, -1, 4)
        return _with_given(drawn.astype(np.float32) / (bins - 1), self.scene.shapes[who], bins)


def agreement_of(boxes: Floats, others: Floats) -> Floats:
    """[drafts, m, k, 4] and [drafts, m, l, 4] -> the mean IoU [drafts, m, k] with the element's other boxes."""
    return iou(boxes[:, :, :, None], others[:, :, None]).mean(-1)


def _is_in_order(scene: Scene, who: Ints, first_look: Floats) -> bool:
    """Whether the list runs roughly as the model would place things, as one that a person typed usually does."""
    unlike = (scene.peers & ~scene.like[0])[np.ix_(who, who)] & (scene.places[who, None] < scene.places[who])
    first, second = np.nonzero(unlike)
    if not len(first):
        return False
    lean = precedes(first_look[first], first_look[second], scene.by_columns).mean(-1) - 0.5
    return bool(lean.sum() > _IN_ORDER * abs(lean).sum())


def _cuts(count: int, passes: int) -> Ints:
    """Where to split the queue. Early passes place fewer, as all else depends on them."""
    passes = min(passes, count)
    turns = np.arange(1, passes)
    cuts: Ints = turns + ((count - passes) * (turns / passes) ** 1.5).astype(int)
    return cuts


def _allowed(scene: Scene, who: Ints, layout: Floats, placed: Flags, bins: int) -> Floats:
    """[boxes, 4, bins]: a bias that keeps each edge where given values and relations to placed boxes want it."""
    low, high = np.zeros((*who.shape, 4), np.float32), np.ones((*who.shape, 4), np.float32)
    if scene.relations[: len(pairs.DIRECTED)].any():
        mine = scene.relations[: len(pairs.DIRECTED), who] & placed[:, None]
        theirs = scene.relations[: len(pairs.DIRECTED)].swapaxes(1, 2)[:, who] & placed[:, None]
        for axis, before in enumerate((pairs.LEFT_OF, pairs.ABOVE)):
            start, end = layout[:, None, :, axis], layout[:, None, :, axis + 2]
            low[..., axis] = np.maximum(theirs[before] * end, theirs[pairs.CONTAINS] * start).max(-1)
            high[..., axis + 2] = np.minimum(
                np.where(mine[before], start, 1), np.where(theirs[pairs.CONTAINS], end, 1)
            ).min(-1)
            high[..., axis] = np.where(mine[pairs.CONTAINS], start, 1).min(-1)
            low[..., axis + 2] = (mine[pairs.CONTAINS] * end).max(-1)
    given = scene.shapes[who]
    step = 1 / (bins - 1)
    high[..., :2] = np.minimum(high[..., :2], (high[..., 2:] - np.fmax(given[..., 4:], step)).clip(min=0))
    known = ~np.isnan(given[..., :4])
    low[known] = high[known] = given[..., :4][known].clip(0, 1)
    grid = np.arange(bins, dtype=np.float32) * step
    outside = (grid < low[..., None] - step / 2) | (grid > high[..., None] + step / 2)
    return outside.reshape(-1, 4, bins).astype(np.float32) * _OUT_OF_BOUNDS


def _with_given(edges: Floats, given: Floats, bins: int) -> Floats:
    """Put exact given values in place of drawn ones. edges [..., draws, 4], given [..., 6]."""
    given = given[..., None, :].astype(np.float32)
    start = np.where(np.isnan(given[..., :2]), edges[..., :2], given[..., :2])
    size = np.where(np.isnan(given[..., 4:]), np.maximum(edges[..., 2:] - start, 1 / (bins - 1)), given[..., 4:])
    return np.concatenate([start, start + size], axis=-1)


def _like_sorted(scene: Scene, layout: Floats) -> Floats:
    """Where like elements still came out of order, and nothing else ties them down, they swap boxes."""
    like = scene.like & scene.movable & scene.movable[:, None]
    found = reading_places(layout, like, scene.by_columns)
    has = (like & (found[:, None, :] < found[:, :, None])).sum(-1)
    wants = (like & (scene.places < scene.places[:, None])).sum(-1)
    source = (like & (wants[:, :, None] == has[:, None, :])).argmax(-1)
    return np.where(scene.movable[:, None], np.take_along_axis(layout, source[..., None], 1), layout)


def consensus(boxes: Floats, types: Ints, first_look: Floats, jury: int | None = None, mutual: float = 0.5) -> Floats:
    """[drafts]: each draft's agreement with the first `jury` drafts (the share `mutual`) and the first draws."""
    with_first = agreement_of(boxes[:, :, None], first_look).mean((1, 2))
    if len(boxes[:jury]) == 1:
        return with_first
    same = types[:, None, :, None] == types[None, :jury, None]
    overlaps = iou(boxes[:, None, :, None], boxes[None, :jury, None]) * same
    # Each box's best match, both ways, stands in for a one-to-one matching at a fraction of the cost.
    between = np.minimum(overlaps.max(-1).mean(-1), overlaps.max(-2).mean(-1))
    with_others: Floats = np.average(between, 1, 1 - np.eye(*between.shape))
    return mutual * with_others + (1 - mutual) * with_first
