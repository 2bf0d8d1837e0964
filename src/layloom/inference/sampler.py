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
_STEADY_DRAFTS = 8
_IN_ORDER = 0.6  # From -1, for a list in reverse, to 1.


@dataclass(frozen=True)
class Sampling:
    passes: int = 4
    draws: int = 16  # For each element in each draft.
    first_draws: int = 64  # For each element before any is placed, which show what is usual for it.
    temperature: float = 0.7
    usual: float = 0.75  # How much of a box's agreement is with the first draws, and not with those beside it.
    weights: Weights = field(default_factory=Weights)


def place_boxes(
    model: Model, tokens: Tokens, scene: Scene, sampling: Sampling, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """tokens [drafts, elements, columns] -> each draft's edges [drafts, elements, 4], and its score [drafts]."""
    tokens = tokens.copy()
    drafts = np.arange(len(tokens))[:, None]
    is_open = np.isnan(scene.shapes).any(1)
    waiting = np.tile(np.flatnonzero(is_open), (len(tokens), 1))
    layout = np.tile(np.nan_to_num(scene.shapes[:, :4]).astype(np.float32), (len(tokens), 1, 1))
    placed = np.tile(~is_open, (len(tokens), 1))

    def draw(context: Floats, who: Ints, draws: int, temperature: float) -> Floats:
        """[drafts, m] -> [drafts, m, draws, 4]"""
        count, bins = len(who), model.schema.scale("left").bins
        allowed = _allowed(scene, who, layout[:count], placed[:count], bins)
        luck = rng.random((who.size, draws, 4), np.float32)
        drawn = model.draw_boxes(context[drafts[:count], who].reshape(who.size, -1), luck, allowed, temperature)
        return _with_given(drawn.reshape(*who.shape, -1, 4).astype(np.float32) / (bins - 1), scene.shapes[who], bins)

    # Drafts of the same types start alike, so one look serves them all.
    distinct = len(tokens) if (tokens != tokens[0]).any() else 1
    context = model.run(tokens[:distinct], scene.relations)[1]
    first_look = draw(context, waiting[:distinct], sampling.first_draws, 1.0)
    context = np.broadcast_to(context, (len(tokens), *context.shape[1:]))
    ordered = replace(scene, like=scene.like | scene.peers) if _is_in_order(scene, waiting[0], first_look[0]) else scene
    sizes = np.log(area(first_look) + 1e-4).mean(-1) + rng.normal(0, 0.3, waiting.shape)
    queue = np.take_along_axis(waiting, np.argsort(-sizes, axis=1), 1)

    # Drafts past the first few are there to be alternatives, so they are not all drawn to the usual.
    usual = sampling.usual * np.where(drafts < _STEADY_DRAFTS, 1, rng.random(drafts.shape) ** 2)[..., None]

    for turn, who in enumerate(np.split(queue, _cuts(queue.shape[1], sampling.passes), axis=1)):
        if turn:
            context = model.run(tokens, scene.relations)[1]
        candidates = draw(context, who, sampling.draws, sampling.temperature)
        early = first_look[drafts % distinct, np.searchsorted(waiting[0], who)]
        agreement = (1 - usual) * agreement_of(candidates, candidates) + usual * agreement_of(candidates, early)
        for i in range(who.shape[1]):  # One by one, as these have not seen each other.
            one, boxes = who[:, i : i + 1], candidates[:, i : i + 1]
            best = (agreement[:, i : i + 1] - box_costs(ordered, sampling.weights, one, boxes, layout, placed)).argmax(
                -1
            )
            layout[drafts, one], placed[drafts, one] = boxes[drafts, 0, best], True
        moved = tokens[drafts, who]
        write_geometry(model.schema, moved, with_sizes(layout[drafts, who]))
        tokens[drafts, who] = moved

    _sort_like(scene, layout)
    boxes = layout[drafts, waiting]
    costs = box_costs(ordered, sampling.weights, waiting, boxes[:, :, None], layout, placed).mean((1, 2))
    types = tokens[drafts, waiting, model.schema.column["type"]]
    return layout, consensus(boxes, types, first_look) - costs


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
    grid = np.linspace(0, 1, bins, dtype=np.float32)
    outside = (grid < low[..., None] - step / 2) | (grid > high[..., None] + step / 2)
    return outside.reshape(-1, 4, bins) * np.float32(_OUT_OF_BOUNDS)


def _with_given(edges: Floats, given: Floats, bins: int) -> Floats:
    """Put exact given values in place of drawn ones. edges [..., draws, 4], given [..., 6]."""
    given = given[..., None, :].astype(np.float32)
    start = np.where(np.isnan(given[..., :2]), edges[..., :2], given[..., :2])
    size = np.where(np.isnan(given[..., 4:]), np.maximum(edges[..., 2:] - start, 1 / (bins - 1)), given[..., 4:])
    return np.concatenate([start, start + size], axis=-1)


def _sort_like(scene: Scene, layout: Floats) -> None:
    """Where like elements still came out of order, and nothing else ties them down, they swap boxes."""
    like = scene.like & scene.movable & scene.movable[:, None]
    found = reading_places(layout, like, scene.by_columns)
    has = (like & (found[:, None, :] < found[:, :, None])).sum(-1)
    wants = (like & (scene.places < scene.places[:, None])).sum(-1)
    source = (like & (wants[:, :, None] == has[:, None, :])).argmax(-1)
    layout[:, scene.movable] = np.take_along_axis(layout, source[..., None], 1)[:, scene.movable]


def consensus(boxes: Floats, types: Ints, first_look: Floats, mutual: float = 0.5) -> Floats:
    """[drafts]: how well each draft's boxes agree with the other drafts' (the share `mutual`) and the first draws."""
    with_first = agreement_of(boxes[:, :, None], first_look).mean((1, 2))
    if len(boxes) == 1:
        return with_first
    overlaps = iou(boxes[:, None, :, None], boxes[None, :, None]) * (types[:, None, :, None] == types[None, :, None])
    # Each box's best match, both ways, stands in for a one-to-one matching at a fraction of the cost.
    between = overlaps.max(-1).mean(-1)
    between = np.minimum(between, between.T)
    with_others: Floats = (between.sum(1) - between.diagonal()) / (len(boxes) - 1)
    return mutual * with_others + (1 - mutual) * with_first
