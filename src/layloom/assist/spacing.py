"""Which boxes are meant to lie inside, beside or on top of which, and how much room their content needs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from layloom.constraints import Rules
from layloom.constraints.meaning import Ints
from layloom.constraints.rows import NO_ROWS, Rows, at_least_long, at_most
from layloom.document import Element, Page
from layloom.document.geometry import Floats, area
from layloom.proposers.layering import cards
from layloom.typography import FontBook, longest_word, measure
from layloom.typography.wrapping import LABEL_KINDS

# The price of each wish, against 2 for moving a box. Of two that compete, the dearer wins.
_LAYERING_COST = 25.0
_LEAST_SIZE_COST = 400.0
_CONTROL_COST = 18.0
_TEXT_FIT_COST = 50.0
_LEGIBILITY_COST = 80.0
_RIM, _CONTROL_HEIGHT = 0.045, 0.1  # Of the canvas's shorter side.
SHORT_LINE = 11  # Ems. A paragraph any narrower is a few words to the line.


class Spacing(NamedTuple):
    """Pairs of edges that keep their order: each `before` is at or ahead of its `after`."""

    before: Ints
    after: Ints
    cost: Floats

    def wishes(self) -> Rows:
        return at_most([(self.before, 1), (self.after, -1)], 0, self.cost)

    def air(self, layout: Floats, most: float, cost: float) -> Rows:
        """Aims that keep the padding and the gaps that this layout has, up to `most`."""
        room = np.clip(layout.ravel()[self.after] - layout.ravel()[self.before], 0, most)
        return at_most([(self.before, 1), (self.after, -1)], -room, cost)


def find_spacing(
    layout: Floats, rules: Rules, slight: float, *, part_text: float = np.inf, collisions: Sequence[Sequence[str]] = ()
) -> Spacing:
    """Read the arrangement of `layout`, taking an overlap or an overhang of up to `slight` for a slip.

    Boxes that overlap by more are layered on purpose, unless they are a pair in `collisions`, or both are text and
    overlap by no more than `part_text`.
    """
    elements, boxes = rules.page.elements, layout[:-1]
    count = len(boxes)
    reach = boxes[:, None, 2:] - boxes[None, :, :2]  # [a, b, axis]: how far a reaches past the start of b.
    depth = np.minimum(reach, reach.transpose(1, 0, 2)).min(axis=-1)
    overhang = np.maximum(boxes[:, None, :2] - boxes[:, :2], boxes[:, 2:] - boxes[:, None, 2:]).max(axis=-1)
    rank = np.argsort(np.argsort(-area(boxes), kind="stable"))
    holds = (overhang <= slight) & (overhang < depth) & (rank[:, None] < rank)

    is_text = np.array([element.is_text for element in elements], dtype=bool)
    is_frame = np.array([element.kind in LABEL_KINDS and not element.text for element in elements], dtype=bool)
    required = np.zeros((count + 1, count + 1), bool)
    required[tuple(rules.nesting.T)] = True
    layered = required[:-1, :-1] | (holds & is_frame[:, None])
    lettering = is_text[:, None] & is_text & ~layered & ~layered.T
    holds &= ~lettering
    clash = lettering & (depth <= part_text)
    for pair in collisions:
        top, under = (rules.index[name] for name in pair)
        # Words that are mostly on something, yet across its edge, belong on it.
        astride = is_text[top] and not is_text[under] and under < top and rank[under] < rank[top]
        if astride and overhang[under, top] <= depth[under, top]:
            holds[under, top] = True
        elif not required[top, under] and not required[under, top]:
            clash[top, under] = clash[under, top] = True
    holds = ((holds & ~layered.T) | layered) & ~clash

    movable = rules.decided[:-1, None] | rules.decided[:-1]
    outer, inner = np.nonzero(holds & movable)
    near = depth > -3 / np.sqrt(count + 1)  # Boxes further apart will not meet, and a large page has millions of pairs.
    a, b = np.nonzero(np.triu(((depth <= slight) | clash) & near & movable & ~holds & ~holds.T, 1))
    ends, starts = _nearest_sides(a, b, reach, layout, rules)
    return Spacing(
        np.concatenate([4 * outer, 4 * outer + 1, 4 * inner + 2, 4 * inner + 3, ends]),
        np.concatenate([4 * inner, 4 * inner + 1, 4 * outer + 2, 4 * outer + 3, starts]),
        np.append(np.full(4 * len(outer), _LAYERING_COST), np.where(clash[a, b], _LEGIBILITY_COST, _LAYERING_COST)),
    )


def _nearest_sides(a: Ints, b: Ints, reach: Floats, layout: Floats, rules: Rules) -> tuple[Ints, Ints]:
    """For each pair, the end of one and the start of the other on the side that is nearest and has room for both."""
    first, second = np.column_stack([a, b]), np.column_stack([b, a])
    sizes = layout[:, 2:] - layout[:, :2]
    earliest = np.where(rules.given[:, :2], layout[:, :2], 0)
    latest = np.where(rules.given[:, :2], layout[:, 2:], 1)
    lack = np.maximum(sizes[first] + sizes[second] - (latest[second] - earliest[first]), 0)
    moves = reach[first, second]
    order, axis = np.divmod(np.where(moves > 0, moves + 10 * lack, moves).reshape(-1, 4).argmin(axis=1), 2)
    pairs = np.arange(len(a))
    return 4 * first[pairs, order] + axis + 2, 4 * second[pairs, order] + axis


def off_the_rim(draft: Page, asked: Page) -> Page:
    """On a poster or slide, a logo, a drawing or a card is slid off the edge. Only what runs right across may bleed."""
    if draft.effective_domain not in ("graphic", "slide"):
        return draft
    rim, holders = _RIM * min(draft.width, draft.height), cards(draft)

    def inset(element: Element, old: Element) -> Element:
        box = list(element.rect)
        spares = (draft.width - box[2], draft.height - box[3])
        if (element.keep_aspect or element.kind == "icon" or element.id in holders) and min(spares) > 2 * rim:
            box[:2] = (min(max(box[k], rim), spares[k] - rim) if old.parts[k] is None else box[k] for k in (0, 1))
        return element.replace(box=tuple(box))

    return draft.with_elements(map(inset, draft.elements, asked.elements, strict=True))


def least_sizes(draft: Page, rules: Rules) -> Rows:
    """Nothing is too small to see or tap, though a rule may be thin and a page of print has small lines."""
    side = rules.scale.min()
    least = 0.008 * side if draft.effective_domain == "document" else np.clip(16, 0.015 * side, 0.025 * side)
    is_rule = [e.kind == "shape" and max(e.rect[2:]) > 8 * max(min(e.rect[2:]), least / 2) for e in draft.elements]
    boxes, axis = np.nonzero(~rules.given[:-1, 2:] & ~np.array(is_rule)[:, None])
    return at_least_long(
        4 * boxes + axis, np.ceil(least / rules.unit) * rules.unit / rules.scale[axis], _LEAST_SIZE_COST
    )


def control_sizes(draft: Page, rules: Rules) -> Rows:
    """A field or a button keeps a height to tap and type in, and its neighbours move instead."""
    if draft.effective_domain != "ui":
        return NO_ROWS
    kinds = np.array([element.kind for element in draft.elements])
    heights = np.array([element.rect.height for element in draft.elements])
    heights[kinds == "input"] = heights[kinds == "input"].max(initial=0)  # The fields of a form are alike.
    (boxes,) = np.nonzero(np.isin(kinds, list(LABEL_KINDS)) & ~rules.given[:-1, 3])
    least = np.minimum(heights[boxes], _CONTROL_HEIGHT * rules.scale.min())
    return at_least_long(4 * boxes + 1, np.floor(least / rules.unit) * rules.unit / rules.scale[1], _CONTROL_COST)


def text_sizes(page: Page, fonts: FontBook, widths: Sequence[float]) -> Floats:
    """[elements, 2]: the least width, and the height at the given width or that one, that the set text needs."""
    sizes, is_graphic = np.zeros((len(page.elements), 2)), page.effective_domain in ("graphic", "slide")
    for row, (element, width) in enumerate(zip(page.elements, widths, strict=True)):
        if is_set(element):
            word = longest_word(element, fonts)
            block = measure(element, fonts, width=max(width, word))
            is_paragraph = is_graphic and len(block.spans) > 2
            sizes[row] = max(word, min(block.width, SHORT_LINE * block.size) * is_paragraph), block.height
    return sizes


def text_aims(sizes: Floats, rules: Rules, cost: float = _TEXT_FIT_COST, most: ArrayLike = np.inf) -> Rows:
    """Aims for the open sizes to reach `sizes` [elements, 2] or `most`, which are in canvas units."""
    boxes, axis = np.nonzero((sizes > 0) & ~rules.given[:-1, 2:])
    lengths = np.minimum(np.ceil(sizes / rules.unit) * rules.unit, most) / rules.scale
    return at_least_long(4 * boxes + axis, lengths[boxes, axis], cost)


def is_set(element: Element) -> bool:
    """Whether it has words and a size for them, so that they can be measured."""
    return bool(element.text and element.font_size)
