"""Turn a model's draft into a finished page."""

from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType

import numpy as np

from layloom.assist.guides import Guides, find_guides
from layloom.assist.repeats import repeat_wishes
from layloom.assist.spacing import Spacing, control_sizes, find_spacing, is_set, least_sizes, text_aims, text_sizes
from layloom.constraints import Rules, place, solve, wishes_for
from layloom.constraints.meaning import with_canvas
from layloom.constraints.rows import NO_ROWS, Rows, at_most, join
from layloom.document import Page, Relation
from layloom.document.geometry import Floats
from layloom.document.kinds import DOCUMENT_KINDS
from layloom.proposers.layering import button_labels, cards
from layloom.typography import FontBook
from layloom.typography.wrapping import LABEL_KINDS

_NOISE = 0.004  # Half a step of the model's grid.
_SLIGHT = 0.012  # A step and a half.
_AIR = 0.025  # What growing text leaves of the room around it, if there was as much.
_TEXT_MARGIN, _TEXT_GAP, _CONTROL_GAP = 0.045, 0.03, 0.02  # Of the canvas's shorter side.
_ROUNDS = 3  # Of measuring text. A box that the solver narrows may need another line.

_GUIDE_COST = 4.0
_AIR_COST = 5.0
_BREATHING_COST = 7.0
_REPEAT_COST = 10.0
_ASPECT_COST = 12.0
_KEEP_COST = 20.0


def settle(
    draft: Page,
    rules: Rules,
    fonts: FontBook,
    *,
    keep: Sequence[Relation] = (),
    aspects: Mapping[str, float] = MappingProxyType({}),
    sure: Collection[str] = (),
) -> Page:
    """The page nearest to `draft` that obeys the rules, with its near alignments made exact and room for its text.

    `keep` holds inferred relations, and `aspects` a width over height by id. Both give way to the rules.
    The boxes in `sure` keep the spacing that they have.
    """
    if not rules.decided.any():
        return place(draft, rules, solve(rules, rules.honour(with_canvas(draft))))
    loose = rules.decided & [name not in sure for name in (*draft.ids, None)]
    shapes = aspect_rows(aspects, rules)
    least = join([least_sizes(draft, rules), control_sizes(draft, rules)])
    layout = _shaped(rules.honour(with_canvas(draft)), shapes, rules)

    # Alignments and collisions mean something only once the boxes are on the right sides of each other.
    kept = wishes_for(keep, rules, layout, _KEEP_COST)
    if keep or rules.page.stated or len(rules.nesting) or rules.margin:
        wishes = kept if loose.any() else join([kept, _arrangement(layout, rules)])
        layout = solve(Rules(rules.page, rules.margin) if rules.gap else rules, layout, wishes, least).layout
        kept = kept.only(kept.excess(layout) < _NOISE)

    guides = find_guides(layout, rules, _NOISE) if loose.any() else Guides(NO_ROWS, layout)
    layout = guides.layout
    spacing = find_spacing(layout, rules, _SLIGHT)
    repeats = repeat_wishes(layout, rules, _REPEAT_COST) if loose.any() else NO_ROWS
    taste = [repeats, _breathing_room(draft, spacing, rules), least]
    if sure:
        taste = [rows.only((loose[rows.edges // 4] & (rows.weights != 0)).any(1)) for rows in taste]
        apart = loose[spacing.before // 4] | loose[spacing.after // 4] | (spacing.wishes().excess(layout) < _NOISE)
        spacing = Spacing._make(part[apart] for part in spacing)
    repeats, room, least = taste
    wishes = join([kept, guides.wishes(_GUIDE_COST), repeats, spacing.wishes()])
    aims = join([least, shapes.both_ways(), room])

    drafted = (layout[:-1, 2:] - layout[:-1, :2]) * rules.scale
    needed = text_sizes(draft, fonts, drafted[:, 0].tolist())
    for _ in range(_ROUNDS):
        air = spacing.air(layout, _AIR, _AIR_COST) if (needed > drafted).any() else NO_ROWS
        page = place(draft, rules, solve(rules, layout, wishes, join([aims, air, text_aims(needed, rules)])))
        now = text_sizes(page, fonts, [element.rect.width for element in page.elements]) if needed.any() else needed
        if (now <= np.maximum(needed, [element.rect[2:] for element in page.elements])).all():
            break
        needed = np.maximum(needed, now)
    return page


def _arrangement(layout: Floats, rules: Rules) -> Rows:
    """What keeps boxes beside and inside each other as they are, while a rule moves some of them."""
    wishes = find_spacing(layout, rules, 0).wishes()
    return wishes.only(wishes.excess(layout) <= 0)


def _breathing_room(draft: Page, spacing: Spacing, rules: Rules) -> Rows:
    """A poster's words keep off the rim and off their neighbours, and an app's buttons and fields off each other."""
    first, second = spacing.before // 4, spacing.after // 4
    side, shares = rules.scale.min(), np.tile(rules.scale.min() / rules.scale, 2)
    if draft.effective_domain == "ui":
        is_stacked = (spacing.before % 4 == 3) & (spacing.after % 4 == 1)
        is_control = np.array([element.kind in LABEL_KINDS for element in draft.elements])
        is_words = np.array([element.kind in ("text", "title") and bool(element.text) for element in draft.elements])
        is_solid = is_control | [element.kind == "image" for element in draft.elements]
        is_caption = ((is_words[first] & is_solid[second]) | (is_solid[first] & is_words[second])) & is_stacked
        room, rim = _CONTROL_GAP * ((is_control[first] & is_control[second]) | is_caption), NO_ROWS
    elif draft.effective_domain == "document":
        return NO_ROWS
    else:
        sizes = np.array([e.font_size / side if e.font_size and e.is_text and is_set(e) else 0 for e in draft.elements])
        both = np.minimum(sizes[first], sizes[second])
        room = np.where(both > 0, both / 3, np.minimum(np.maximum(sizes[first], sizes[second]) * 0.7, _TEXT_GAP))
        buttons = button_labels(rules.page)
        is_card = np.isin(draft.ids, list(cards(draft)))
        room = np.where(is_card[first] & is_card[second], _TEXT_GAP, room)
        is_read = (
            (sizes > 0)
            | (is_card & (is_card.sum() > 1))
            | [e.kind in DOCUMENT_KINDS or e.id in buttons for e in draft.elements]
        )
        boxes, edge = np.nonzero(is_read[:, None] & ~rules.fixed[:-1])
        terms = [(4 * boxes + edge, np.where(edge < 2, -1, 1))]
        rim = at_most(terms, (edge >= 2) - _TEXT_MARGIN * shares[edge], _BREATHING_COST)
    between = at_most([(spacing.before, 1), (spacing.after, -1)], -room * shares[spacing.before % 4], _BREATHING_COST)
    return join([between.only(room > 0), rim])


def aspect_rows(aspects: Mapping[str, float], rules: Rules) -> Rows:
    """Width less aspect times height, for the boxes that have an open size."""
    wanted = [(rules.index[name], aspect) for name, aspect in aspects.items() if 0 < aspect < np.inf]
    wanted = [(box, aspect) for box, aspect in wanted if not rules.given[box, 2:].all()]
    if not wanted:
        return NO_ROWS
    edge = 4 * np.array([box for box, _ in wanted])
    ratio = np.array([aspect for _, aspect in wanted]) * rules.scale[1] / rules.scale[0]
    across, down = 1 / np.maximum(ratio, 1), np.minimum(ratio, 1)  # Scaled so that no weight is over 1.
    return at_most([(edge + 2, across), (edge, -across), (edge + 3, -down), (edge + 1, down)], 0, _ASPECT_COST)


def _shaped(layout: Floats, shapes: Rows, rules: Rules) -> Floats:
    """Give pictures their aspect about their centres: by trimming, which hits nothing, unless that size is given."""
    layout = layout.copy()
    for edges, weights, excess in zip(shapes.edges, shapes.weights, shapes.excess(layout), strict=True):
        box = edges[0] // 4
        axis = int(rules.given[box, 2] or (excess < 0 and not rules.given[box, 3]))
        change = -excess / weights[2 * axis]
        layout[box, axis::2] += np.array([0, 1] if rules.given[box, axis] else [-0.5, 0.5]) * change
    return layout
