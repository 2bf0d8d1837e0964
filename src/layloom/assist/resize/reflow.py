"""Other arrangements of the same blocks, in the same reading order: rows as columns, and columns as rows."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from layloom.assist.resize.blocks import Block, Piece, Surface
from layloom.assist.resize.change import Change
from layloom.assist.resize.parts import X, Y, bounds_of
from layloom.assist.resize.stacks import Frame, Ridden, Stack

Turn = Callable[[Stack], Block | None]
_NOTABLE = 1.25  # A change of aspect below this calls for no reflow.
_GAP = (0.035, 0.075)  # Of the canvas's shorter side: the gaps of a new stack.
_TALL = 0.33  # Of the shorter side. One draft turns only such rows.
_MOST_TURNED = 12


def reflows(block: Block, change: Change) -> Iterator[tuple[Block, int]]:
    """Each with how many stacks were turned. The first is the arrangement as it was."""
    yield block, 0
    widening = change.stretch[X] / change.stretch[Y]
    turns: list[tuple[Turn, bool]] = []
    if widening < 1 / _NOTABLE:
        turns = [(lambda row: _as_grid(row, 1, change), deep) for deep in (False, True)]
        turns += [(lambda row: _as_grid(row, math.ceil(len(row.blocks) / 2), change), False)]
        turns += [(lambda row: _as_grid(row, 2, change) if len(row.blocks) > 4 else None, False)]
        turns += [(lambda row: _as_grid(row, 1, change) if row.bounds.height > _TALL * change.side else None, False)]
    elif widening > _NOTABLE:
        turns = [(lambda column: _as_row(column, 2, change), False), (lambda column: _headed(column, change), False)]
        turns += [(lambda column: _as_row(column, 4, change), deep) for deep in (False, True) if widening > 2.5]
    seen = set()
    for turn, deep in turns:
        turned: list[Stack] = []
        result = _rewritten(block, turn, deep, turned)
        if turned and (key := _outline(result)) not in seen:
            seen.add(key)
            yield result, len(turned)


def _rewritten(block: Block, turn: Turn, deep: bool, turned: list[Stack]) -> Block:
    """Turn the outermost stacks that can be turned and, if `deep`, those within them."""
    if isinstance(block, Frame | Ridden):
        return replace(block, block=_rewritten(block.block, turn, deep, turned))
    if not isinstance(block, Stack):
        return block
    if deep or turn(block) is None:
        block = replace(block, blocks=[_rewritten(inner, turn, deep, turned) for inner in block.blocks])
    if (result := turn(block)) is None:
        return block
    turned.append(block)
    return result


def _outline(block: Block) -> object:
    if isinstance(block, Stack):
        return block.axis, *map(_outline, block.blocks)
    return _outline(block.block) if isinstance(block, Frame | Ridden) else id(block)


def _as_grid(row: Stack, per_line: int, change: Change) -> Block | None:
    if row.axis != X or not _stands_alone(row, change) or (per_line > 1 and (row.tiled or len(row.blocks) < 3)):
        return None
    blocks = _figure_last(row.blocks) if row.tiled else row.blocks
    if per_line == 1:
        return _new(Y, blocks, row, change)
    widths = [block.bounds.width for block in blocks]
    if max(widths) > 2 * min(widths):
        return None
    lines = [blocks[start : start + per_line] for start in range(0, len(blocks), per_line)]
    return _new(Y, [_kept(X, line, row) for line in lines], row, change)


def _stands_alone(row: Stack, change: Change) -> bool:
    """Whether each block is a thing in itself, and not a bullet, an arrow or a word in a bar."""
    if row.bounds.width < 0.45 * change.old.width or len(row.blocks) > _MOST_TURNED:
        return False
    if row.bounds.height < 0.14 * change.side and change.old.width < 3 * change.old.height:
        return False
    largest = max(block.bounds.width for block in row.blocks)
    minor = [block for block in row.blocks if not block.has_words and block.bounds.width < largest / 4]
    if row.tiled:
        return not any(isinstance(block, Surface) and block.part is None for block in row.blocks) and not minor
    worded = [block.has_words for block in row.blocks]
    if (
        len(worded) == 3 and worded == [True, False, True] and isinstance(row.blocks[1], Piece)
    ):  # A figure and its labels.
        return len(row.blocks[1].members) == 1
    return not any(block.bounds.width < 0.12 * row.bounds.width for block in minor)


def _figure_last(blocks: Sequence[Block]) -> Sequence[Block]:
    """A figure that the foot of the page cuts off must stay there."""

    def stands(block: Block) -> bool:
        figure = block.block if isinstance(block, Frame) and not block.skin else None
        return isinstance(figure, Piece) and not figure.has_words and any(part.bleeds[3] for part in figure.parts())

    return sorted(blocks, key=stands)


def _as_row(column: Stack, most: int, change: Change) -> Block | None:
    """Side by side in up to `most` groups, cut where the column has its wider gaps and the heights come out even."""
    if column.axis != Y or column.is_new or column.bounds.height < 0.4 * change.old.height:
        return None
    if column.tiled and any(block.bounds.height < column.bounds.height / 7 for block in column.blocks):
        return None
    groups = [list(column.blocks)]
    if len(column.blocks) <= 4 and _is_set(column.blocks):
        groups, most = [[block] for block in column.blocks], 0
    while len(groups) < most and (cut := _best_cut(groups, column, change)):
        number, at = cut
        groups[number : number + 1] = groups[number][:at], groups[number][at:]
    return _new(X, [_kept(Y, group, column) for group in groups], column, change) if len(groups) > 1 else None


def _headed(column: Stack, change: Change) -> Block | None:
    """The heading stays on top, and the rest goes side by side."""
    if column.axis != Y or len(column.blocks) < 3 or not column.blocks[0].has_words:
        return None
    head, *rest = column.blocks
    foot = [rest.pop()] if len(rest) > 2 and rest[-1].bounds.height < column.bounds.height / 6 else []
    body = _kept(Y, rest, column)
    if head.bounds.height > column.bounds.height / 3 or not isinstance(body, Stack):
        return None
    if (row := _as_row(body, 2, change)) is None:
        return None
    return replace(column, blocks=[head, row, *foot], gaps=[column.gaps[0], *[column.gaps[-1]] * len(foot)])


def _best_cut(groups: Sequence[Sequence[Block]], column: Stack, change: Change) -> tuple[int, int] | None:
    options = []
    for number, group in enumerate(groups):
        for at in range(1, len(group)):
            above, below = (bounds_of(block.bounds for block in part) for part in (group[:at], group[at:]))
            smaller, gap = min(above.height, below.height), max(below.y - above.bottom, 0)
            parts_kinds = group[at - 1].has_words != group[at].has_words or group[at].is_surface
            is_break = parts_kinds or gap > 0.05 * change.side or change.stretch[X] > 3 * change.stretch[Y]
            if is_break and smaller > column.bounds.height / (4 + 5 * len(groups)):
                options.append((smaller + 3 * gap + 0.2 * change.side * parts_kinds, number, at))
    return max(options)[1:] if options else None


def _is_set(blocks: Sequence[Block]) -> bool:
    heights = [block.bounds.height for block in blocks]
    return max(heights) < 1.3 * min(heights) and all(isinstance(block, Frame | Stack | Ridden) for block in blocks)


def _kept(axis: int, blocks: Sequence[Block], whole: Stack) -> Block:
    """A run of a stack's blocks, as they were."""
    if len(blocks) == 1:
        return blocks[0]
    first = whole.blocks.index(blocks[0])
    gaps = whole.gaps[first : first + len(blocks) - 1]
    return Stack(axis, blocks, bounds_of(block.bounds for block in blocks), gaps, whole.tiled)


def _new(axis: int, blocks: Sequence[Block], old: Stack, change: Change) -> Stack:
    least, most = (share * change.side for share in _GAP)
    gap = most if axis == X else min(max(max(old.gaps), least), most)
    return Stack(axis, blocks, old.bounds, [gap] * (len(blocks) - 1), old.tiled, is_new=True)
