"""A page the other way round, where its layers make no rows and columns. Nothing is itself flipped."""

from collections.abc import Sequence

import numpy as np

from layloom.assist.recompose.moves import FIGURE, RIM
from layloom.assist.resize.blocks import Piece
from layloom.assist.resize.grouping import merged
from layloom.assist.resize.judging import seen_at
from layloom.assist.resize.parts import Part, Placement, X, bounds_of
from layloom.assist.riders import rigid_groups
from layloom.constraints.solver import separation
from layloom.document import Page
from layloom.document.geometry import area, intersection

_NEAR, _LEVEL = 0.035, 0.015  # Of the canvas's shorter side.
_SAME_SIZE = 1.1


def is_large(part: Part, page: Page) -> bool:
    """A picture, a panel or a long rule: what words are arranged on and around."""
    is_long = part.core.width > page.width / 2 or part.core.height > page.height / 2
    return not part.is_read and (is_long or part.core.area > FIGURE * page.canvas.area)


def clusters(parts: Sequence[Part], page: Page, *, stairs: bool = False) -> list[list[Part]]:
    """Words and small things that stand together; and each large thing, with what is marked on it.

    Lines that step across the page follow a figure's outline, and are one cluster only with `stairs`.
    """
    if not parts:
        return []
    side, rows = min(page.width, page.height), {part.element.id: row for row, part in enumerate(parts)}
    edges = np.array([part.core.edges for part in parts])
    ems = np.array([part.words.size if part.words else 0 for part in parts])
    is_small, gaps = np.array([not is_large(part, page) for part in parts]), separation(edges)
    both, larger = (ems > 0) & (ems > 0)[:, None], np.maximum(ems, ems[:, None])
    lines = np.array([part.seen.x + part.anchor(X) * part.seen.width for part in parts])
    in_column = both & (abs(lines[:, None] - lines) < np.minimum(_LEVEL * side, larger / 16))
    steps = both & (gaps[..., 1] > 0) & ~in_column & (ems > 1.5 * _NEAR * side)
    together = is_small & is_small[:, None] & (gaps.max(axis=-1) < _NEAR * side) & ~(steps & steps.T)
    together |= in_column & (gaps[..., 1] < 3 * np.maximum(larger, _NEAR * side))
    together |= stairs & both & (larger < _SAME_SIZE * np.minimum(ems, ems[:, None])) & (gaps.max(axis=-1) < larger)
    pairs = [(a, b) for a, b in np.argwhere(np.triu(together, 1)).tolist()]
    groups = rigid_groups(page).items()
    pairs += [(rows[name], rows[group.id]) for name, group in groups if name in rows and group.id in rows]
    is_drawing = np.array([bool(part.element.keep_aspect) for part in parts])
    holds = is_drawing[:, None] & (intersection(edges[:, None], edges) > 0.95 * area(edges))
    pairs += [(a, b) for a, b in np.argwhere(np.triu(holds, 1)).tolist() if parts[a].touches(parts[b])]
    return [list(piece.parts()) for piece in merged([Piece([part]) for part in parts], pairs)]


def mirrored(groups: Sequence[Sequence[Part]], placement: Placement, page: Page) -> Placement:
    """Each group goes over as it is. Words end no nearer the edge than they can be trimmed."""
    result = {}
    for group in groups:
        bounds = bounds_of(seen_at(part, placement[part]) for part in group)
        start = page.width - bounds.right
        if any(part.is_read for part in group) and not any(any(part.bleeds) for part in group):
            rim = min(RIM * min(page.width, page.height), (page.width - bounds.width) / 2)
            start = min(max(start, rim), page.width - rim - bounds.width)
        for part in group:
            box = placement[part].box
            result[part] = placement[part]._replace(box=box._replace(x=box.x + start - bounds.x))
    return result
