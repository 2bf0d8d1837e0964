"""From a page's parts to the things that a designer would move: what lies on what, and what goes with what."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from layloom.assist.resize.blocks import Block, Piece, Surface, Text
from layloom.assist.resize.change import Change
from layloom.assist.resize.parts import FAINT, Part, Placement, X, Y, clipped, grown
from layloom.assist.resize.stacks import Frame, Ridden
from layloom.assist.riders import rigid_groups
from layloom.document import Element, Page, Rect
from layloom.document.geometry import Floats, area, intersection
from layloom.document.kinds import BACKGROUND_KINDS

Arrange = Callable[[Sequence[Block], Rect], Block]
_HELD, _TOUCHING = 0.9, 0.06  # Shares of the smaller thing.
_LARGE, _HERO = 0.08, 0.12  # Of the canvas's area.
_REACH = 0.02  # Of the canvas's shorter side: how far short of what it points at a line may stop.
_MAX_DEPTH = 12


class Grouping:
    """One reading of a page: its `blocks`, and the `scenery` that goes by the canvas and not by them.

    A `loose` reading lets large surfaces lie under things without binding them.
    """

    def __init__(self, page: Page, parts: Sequence[Part], change: Change, arrange: Arrange, *, loose: bool) -> None:
        self._page, self._change, self._arrange, self._loose = page, change, arrange, loose
        self.scenery = [part for part in parts if self._is_scenery(part, parts)]
        parts = [part for part in parts if part not in self.scenery]
        if loose:
            self.scenery += self._layered(parts)
            parts = [part for part in parts if part not in self.scenery]
        self._bound = self._bonds(parts)
        self._held: dict[Part | None, list[Part]] = {}
        for part, holder in zip(parts, self._holders(parts), strict=True):
            self._held.setdefault(holder, []).append(part)
        self.blocks = self._blocks_on(None, 0)

    def placed_scenery(self, scale: float) -> Placement:
        pieces = drawings(self.scenery, rigid_groups(self._page), self._change, by_nearness=False)
        return {part: spot for own in pieces for part, spot in self._change.pinned(own, scale=scale).items()}

    def _is_scenery(self, part: Part, parts: Sequence[Part]) -> bool:
        """A watermark, or art at the canvas's edge that is not the subject, nor a piece of other art."""
        if part.element.parent or part.element.kind == "group" or part.is_read or part.role != "art":
            return False
        if part.layer.opacity <= FAINT:
            return True
        if not any(part.bleeds) or self._page.effective_domain == "ui":
            return False
        if any(other.role == "art" and not any(other.bleeds) and part.touches(other) for other in parts):
            return self._loose and not part.element.keep_aspect
        shown = clipped(part.seen, self._change.old).area / self._change.old.area
        if self._loose:
            return shown < 0.5 or any(other.is_read and part.touches(other) for other in parts)
        return shown < _HERO and not (part.spans(X) or part.spans(Y))

    def _layered(self, parts: Sequence[Part]) -> list[Part]:
        """Large or bleeding surfaces with something of some size across their edge."""
        if not any(part.is_read for part in parts):
            return []
        edges = _edges(part.core for part in parts)
        sizes, shared = area(edges), intersection(edges[:, None], edges)
        crosses = (shared > _TOUCHING * sizes) & (shared < _HELD * sizes) & (sizes[:, None] > sizes)
        crosses &= (sizes > sizes[:, None] / 5) | [part.role != "art" for part in parts]
        is_large = (sizes > _HERO * self._change.old.area) | [sum(part.bleeds) > 1 for part in parts]
        grouped = rigid_groups(self._page)
        chosen = [parts[k] for k in np.flatnonzero(is_large & crosses.any(axis=1)).tolist()]
        return [part for part in chosen if part.stretches and part.element.id not in grouped]

    def _holders(self, parts: Sequence[Part]) -> list[Part | None]:
        """For each part, the smallest thing that it lies within."""
        edges = _edges(part.core for part in parts)
        sizes = area(edges)
        holds = intersection(edges[:, None], edges) >= _HELD * sizes  # [holder, held]
        holds &= (sizes[:, None] > sizes) | ((sizes[:, None] == sizes) & ~np.tri(len(parts), dtype=bool))
        holds &= np.array([part.role != "text" and part.element.drawn.form != "line" for part in parts], bool)[:, None]
        for holder, held in np.argwhere(holds).tolist():
            if parts[holder].element.drawn.form == "free":
                holds[holder, held] = parts[holder].touches(parts[held])
        return [parts[int(np.where(own, sizes, np.inf).argmin())] if own.any() else None for own in holds.T]

    def _bonds(self, parts: Sequence[Part]) -> list[set[Part]]:
        """Sets that must keep their arrangement: a rigid group, a line with what it joins, an icon with its label."""
        by_id = {part.element.id: part for part in parts}
        bonds = [
            {by_id[name], by_id[group.id]}
            for name, group in rigid_groups(self._page).items()
            if name in by_id and group.id in by_id
        ]
        edges, reach = _edges(part.seen for part in parts), _REACH * self._change.side
        for part in parts:
            joined = {by_id[name] for name in part.element.drawn.connects if name in by_id}
            if _is_line(part, self._change):
                ends = np.array([grown(Rect(x, y, 0, 0), reach).edges for x, y in _ends(part)])
                apart = intersection(np.array(grown(part.seen, reach / 9).edges), edges) < part.seen.area / 2 + reach
                near = intersection(ends[:, None], edges) > 0
                pointed = {parts[k] for k in np.flatnonzero(near.any(axis=0) & apart & ~near.all(axis=0)).tolist()}
                joined |= pointed if len(pointed) > (part.element.drawn.form != "line") else set()
            if part.role == "text" and part.words and part.words.lines == 1:
                joined |= {other for other in parts if _shares_line(part, part.words.size, other, self._change)}
            bonds += [joined | {part}] if joined else []
        return bonds

    def _within(self, part: Part) -> list[Part]:
        found = [part]
        for member in found:
            found += self._held.get(member, [])
        return found

    def _blocks_on(self, holder: Part | None, depth: int) -> list[Block]:
        blocks = self._joined([block for part in self._held.get(holder, []) for block in self._blocks_of(part, depth)])
        blocks = self._without_layers(blocks)
        while len(fewer := merged(blocks, _overlapping(blocks))) < len(blocks):
            blocks = fewer
        return blocks

    def _blocks_of(self, part: Part, depth: int) -> list[Block]:
        members = self._within(part)
        if part.role in ("text", "label") and part.words and len(members) == 1:
            return [Text(part, part.words)]
        if part.stretches and len(members) == 1:
            return [Surface(part, part.seen)]
        has_words = any(member.is_read for member in members[1:])
        is_large = part.seen.area > _LARGE * self._change.old.area
        if self._loose and is_large and part.role == "art" and has_words and not self._is_annotated(part):
            self.scenery.append(part)
            return self._blocks_on(part, depth + 1) if depth < _MAX_DEPTH else [Piece(members[1:])]
        is_card = part.stretches or (part.element.kind == "group" and not part.element.keep_aspect)
        is_card |= part.role == "art" and _may_be_card(part)
        is_open = all(bond <= set(members[1:]) or bond.isdisjoint(members[1:]) for bond in self._bound)
        if not (is_card and is_open and depth < _MAX_DEPTH and (has_words or (is_large and any(part.bleeds)))):
            return [Piece(members)]
        blocks = self._blocks_on(part, depth + 1)
        return [Frame(part.seen, self._arrange(blocks, part.seen), part) if blocks else Surface(part, part.seen)]

    def _is_annotated(self, part: Part) -> bool:
        return self._page.effective_domain != "graphic" or part.element.kind == "group"

    def _joined(self, blocks: Sequence[Block]) -> list[Block]:
        owner = {part: k for k, block in enumerate(blocks) for part in block.parts()}
        owners = ([owner[part] for part in bond if part in owner] for bond in self._bound)
        return merged(blocks, [(own[0], other) for own in owners for other in own[1:] if other != own[0]])

    def _without_layers(self, blocks: list[Block]) -> list[Block]:
        """What lies across the edge of a card rides on it. In a loose reading, large art gives way to what it meets."""
        gone: set[Block] = set()
        riders: dict[Block, list[Block]] = {}
        for pair in _overlapping(blocks):
            small, large = sorted((blocks[k] for k in pair), key=lambda block: block.bounds.area)
            if small in gone or large in gone:
                continue
            if isinstance(large, Surface) and isinstance(small, Frame) and _are_twins(small, large):
                small, large = large, small
            is_rider = small.bounds.area < large.bounds.area / 5 and not isinstance(small, Text | Frame)
            is_host = isinstance(large, Frame) or (isinstance(large, Surface) and min(large.bounds[2:]) > 0)
            if is_host and small not in riders and (is_rider or (not small.has_words and _are_twins(small, large))):
                riders.setdefault(large, []).append(small)
                gone.add(small)
            elif self._loose and (art := next((b for b in (large, small) if self._gives_way(b)), None)):
                self.scenery += [part for block in (art, *riders.pop(art, ())) for part in block.parts()]
                gone.add(art)
        return [Ridden(block, riders[block]) if block in riders else block for block in blocks if block not in gone]

    def _gives_way(self, block: Block) -> bool:
        bleeds = any(any(part.bleeds) for part in block.parts())
        is_large = isinstance(block, Surface) and block.bounds.area > _LARGE * self._change.old.area
        return not block.has_words and (is_large or (bleeds and block.is_surface))


def is_backdrop(part: Part, parts: Sequence[Part], page: Page) -> bool:
    """It fills the canvas, behind the design or as a wash over it. A picture that is the whole message does not."""
    if part.is_read:
        return False
    if not all(part.bleeds):
        is_large = clipped(part.seen, page.canvas).area > 0.88 * page.canvas.area
        is_ground = part is parts[0] and len(parts) > 1 and part.element.drawn.form == "free"
        is_ground = is_large and is_ground and float(area(part.marks).sum()) > 0.97 * part.box.area
        return is_large and (is_ground or part.element.kind in BACKGROUND_KINDS)
    if part.role == "panel" or part.element.kind in BACKGROUND_KINDS or part.element.locked:
        return True
    if part.role == "photo" and page.effective_domain == "graphic":
        return True
    over = (other for other in parts[part.layer.index + 1 :] if not other.is_idle and not other.element.locked)
    return part.element.kind != "group" and any(not all(other.bleeds) for other in over)


def drawings(
    parts: Sequence[Part], groups: Mapping[str, Element], change: Change, *, by_nearness: bool
) -> list[list[Part]]:
    """Parts that are pinned as one: a rigid group's and, `by_nearness`, the loose strokes of one layout's drawing."""
    rows = {part.element.id: row for row, part in enumerate(parts)}
    pairs = [(rows[name], rows[group.id]) for name, group in groups.items() if name in rows and group.id in rows]
    if by_nearness and parts:
        edges = _edges(grown(part.seen, _REACH * change.side) for part in parts)
        is_stroke = np.array([not (change.is_field(p) or p.is_read or p.spans(X) or p.spans(Y)) for p in parts])
        owners = np.array([part.element.id.rpartition(".")[0] for part in parts])
        near = (intersection(edges[:, None], edges) > 0) & (owners[:, None] == owners) & is_stroke & is_stroke[:, None]
        pairs += [(a, b) for a, b in np.argwhere(np.triu(near, 1)).tolist()]
    return [list(block.parts()) for block in merged([Piece([part]) for part in parts], pairs)]


def _may_be_card(part: Part) -> bool:
    """A plain JSON shape with words on it, unless it may be a disc."""
    element, (short, long) = part.element, sorted(part.seen[2:])
    is_plain = element.kind == "shape" and not (element.keep_aspect or element.rotation or element.drawing)
    return is_plain and not part.words and long > 1.06 * short


def _is_line(part: Part, change: Change) -> bool:
    """A connector or an arrow, and not a rule across the page."""
    short, long = sorted(part.seen[2:])
    if part.is_read or any(part.bleeds) or long > 0.6 * max(change.old[2:]):
        return False
    return part.element.drawn.form == "line" or (long > 2 * short and short < 0.05 * change.side)


def _shares_line(text: Part, em: float, other: Part, change: Change) -> bool:
    """Whether the other is the icon of a short label, or the rest of its sentence."""
    ours, theirs = text.core, other.core
    if other is text or abs(ours.center_y - theirs.center_y) > 0.4 * em:
        return False
    if not -em < max(theirs.x - ours.right, ours.x - theirs.right) < 0.7 * em:
        return False
    if other.role == "text" and other.words:
        return other.words.lines == 1 and 0.8 < other.words.size / em < 1.25
    return other.role == "art" and max(theirs[2:]) < 2.5 * em and ours.width < change.old.width / 3


def _ends(part: Part) -> list[tuple[float, float]]:
    box = part.seen
    if part.element.drawn.form == "line" and not part.element.rotation:
        first, last = (box.bottom, box.y) if part.element.drawn.rising else (box.y, box.bottom)
        return [(box.x, first), (box.right, last)]
    if box.width > box.height:
        return [(box.x, box.center_y), (box.right, box.center_y)]
    return [(box.center_x, box.y), (box.center_x, box.bottom)]


def _are_twins(a: Block, b: Block) -> bool:
    """A card and its shadow or outline."""
    shared = intersection(np.array(a.bounds.edges), np.array(b.bounds.edges))
    return bool(shared > 0.65 * max(a.bounds.area, b.bounds.area))


def _edges(boxes: Iterable[Rect]) -> Floats:
    """[boxes, 4], with a hairline given some area."""
    edges = np.array([box.edges for box in boxes], float).reshape(-1, 4)
    edges[:, 2:] += 1e-4 * (edges[:, 2:] - edges[:, :2]).max(axis=1, keepdims=True, initial=1e-6)
    return edges


def _overlapping(blocks: Sequence[Block]) -> list[tuple[int, int]]:
    edges = _edges(block.block.core if isinstance(block, Ridden) else block.core for block in blocks)
    sizes = area(edges)
    meets = intersection(edges[:, None], edges) > _TOUCHING * np.minimum(sizes[:, None], sizes)
    pairs = np.argwhere(np.triu(meets, 1)).tolist()
    return [(a, b) for a, b in pairs if not _stand_clear(blocks[a], blocks[b])]


def _stand_clear(a: Block, b: Block) -> bool:
    """Words tucked in beside a figure. Wordless pieces that nest like that are one drawing."""
    if a.has_words == b.has_words and not any(any(part.bleeds) for block in (a, b) for part in block.parts()):
        return False
    for text, figure in ((a, b), (b, a)):
        is_figure = isinstance(figure, Piece) and not figure.has_words
        if is_figure and isinstance(text, Text) and text.part.is_shaped_round(figure.core):
            return True
    return not any(one.touches(other) for one in a.parts() for other in b.parts())


def merged(blocks: Sequence[Block], pairs: Iterable[tuple[int, int]]) -> list[Block]:
    leaders = list(range(len(blocks)))

    def leader(k: int) -> int:
        while leaders[k] != k:
            leaders[k] = leaders[leaders[k]]
            k = leaders[k]
        return k

    for a, b in pairs:
        leaders[leader(b)] = leader(a)
    groups: dict[int, list[Block]] = {}
    for k, block in enumerate(blocks):
        groups.setdefault(leader(k), []).append(block)
    return [own[0] if len(own) == 1 else as_piece(own) for own in groups.values()]


def as_piece(blocks: Iterable[Block]) -> Piece:
    return Piece([part for block in blocks for part in block.parts()])
