"""What counts against a box, given the others on the page. The model supplies taste; these catch its slips."""

from dataclasses import dataclass

import numpy as np

from layloom.document.geometry import Floats, area, intersection
from layloom.fields import pairs
from layloom.fields.order import Ints, precedes
from layloom.fields.schema import Flags


@dataclass(frozen=True)
class Scene:
    """A page as the sampler sees it, in shares of the canvas. What depends on types has a row for each draft."""

    shapes: Floats  # [elements, 6]: edges, width and height; NaN where open
    relations: Flags  # [planes, elements, elements]
    like: Flags  # [drafts, elements, elements]
    peers: Flags  # [elements, elements]: not alike, but read in order too if the list proves to be in reading order
    places: Ints  # [elements]: like elements are read in this order
    by_columns: bool
    may_hold: Flags  # [drafts, elements, elements]: the second may lie wholly within the first
    may_cross: Flags  # [drafts, elements, elements]: the two may overlap in any way
    movable: Flags  # [elements]: nothing but its place in the reading order ties it to its box
    least_area: Floats  # [elements]: what its text needs
    most_area: Floats  # [elements]: past which a button is a panel
    log_aspect: Floats  # [elements]: of width over height, where it should be kept; else NaN


@dataclass(frozen=True)
class Weights:
    """In units of IoU with the other draws."""

    collision: float = 0.3
    disorder: float = 0.08
    relation: float = 2.0
    cramped: float = 0.1
    bloated: float = 0.3
    distorted: float = 0.08


def box_costs(scene: Scene, weights: Weights, who: Ints, boxes: Floats, layout: Floats, placed: Flags) -> Floats:
    """The costs [drafts, m, k] of `boxes` [drafts, m, k, 4] for the elements `who` [drafts, m].

    They are set against the other `placed` [drafts, elements] boxes of `layout` [drafts, elements, 4].
    """
    drafts = np.arange(len(who))[:, None]

    def mine(table: Flags) -> Flags:
        """[drafts, elements, elements] -> [drafts, m, 1, elements]"""
        return table[drafts, who][:, :, None]

    own, others = boxes[..., None, :], layout[:, None, None]
    own_area, other_area = area(own) + 1e-9, area(others) + 1e-9
    share = intersection(own, others) / np.minimum(own_area, other_area)
    nested = np.where(own_area > other_area, mine(scene.may_hold), mine(scene.may_hold.swapaxes(1, 2)))
    # Where one may hold the other, being half in is the fault; otherwise any overlap is.
    costs = weights.collision * np.where(nested, 2 * share * (1 - share), np.sqrt(share)) * ~mine(scene.may_cross)

    should_lead = (scene.places[who][..., None] < scene.places)[:, :, None]
    costs += weights.disorder * (mine(scene.like) & (precedes(own, others, scene.by_columns) != should_lead))
    if scene.relations.any():
        costs += weights.relation * _broken(scene.relations, who, own, others)
    counted = placed[:, None] & (who[..., None] != np.arange(placed.shape[1]))
    total: Floats = np.minimum((costs * counted[:, :, None]).sum(-1), 2)

    total += weights.cramped * np.maximum(1 - own_area[..., 0] / (scene.least_area[who][..., None] + 1e-9), 0)
    total += weights.bloated * np.log(np.maximum(own_area[..., 0] / scene.most_area[who][..., None], 1))
    if not np.isnan(scene.log_aspect).all():
        sides = np.log(boxes[..., 2:] - boxes[..., :2] + 1e-6)
        total += weights.distorted * np.nan_to_num(
            abs(sides[..., 0] - sides[..., 1] - scene.log_aspect[who][..., None])
        )
    return total


def _broken(relations: Flags, who: Ints, own: Floats, others: Floats) -> Floats:
    """How far the solver would have to move things."""
    distance = np.zeros(np.broadcast_shapes(own.shape, others.shape)[:-1])
    for planes, a, b in ((relations, own, others), (relations.swapaxes(1, 2), others, own)):
        above, left_of, contains = planes[: len(pairs.DIRECTED), who][:, :, :, None]
        distance += above * np.maximum(a[..., 3] - b[..., 1], 0) + left_of * np.maximum(a[..., 2] - b[..., 0], 0)
        if contains.any():
            distance += contains * np.maximum((a - b) * np.array([1, 1, -1, -1], a.dtype), 0).sum(-1)
    shared = np.moveaxis(relations[len(pairs.DIRECTED) :, who], 0, -1)[:, :, None]
    if shared.any():
        distance += (shared * abs(pairs.shared_measures(own) - pairs.shared_measures(others))).sum(-1)
    return distance
