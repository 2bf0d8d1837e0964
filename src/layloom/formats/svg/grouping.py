"""From a tree of parts to a list of things: which groups to open, and which loose parts belong together."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from layloom.formats.svg import labels
from layloom.formats.svg.blocks import Block
from layloom.formats.svg.clusters import MAX_LOOSE, binned, cluster, crowd, is_lettering
from layloom.formats.svg.matrix import common, holds, share_in
from layloom.formats.svg.parsing import Node, references, tag_of
from layloom.formats.svg.parts import Part, Surveyor, total_opacity
from layloom.formats.svg.things import ART_TYPES, Thing, is_frame

MAX_THINGS = 150
# Shares of the canvas. On a crowded page, groups below the first of these that is enough stay whole, text and all.
_FLOORS = (0, 0.0005, 0.002, 0.008, 0.03)
_LARGE, _LARGE_IF_NAMED = 0.25, 0.7


def things_of(survey: Surveyor) -> tuple[list[Thing], list[Thing], bool]:
    """The things on the canvas in paint order, those beside it, and whether some were joined for being too many."""
    opener, canvas = _Opener(survey), survey.canvas
    for floor in _FLOORS:
        pieces = [thing for part in opener.pieces(survey.top, floor) if (thing := Thing.of(part, canvas))]
        marked, loose = _by_mark(pieces)
        aside = [piece for piece in loose if not common(piece.box, canvas)]
        loose = [piece for piece in loose if common(piece.box, canvas)]
        if sum(_is_text(piece) for piece in loose) > 4 * MAX_THINGS and floor < _FLOORS[-1]:
            continue
        settled = [_as_one(members, survey) for members in marked]
        if len(loose) > MAX_LOOSE:
            loose = binned(loose)
        loose, covered = _uncovered(loose, settled, survey)
        texts = _texts(loose, survey)
        art = [piece for piece in loose if not _is_text(piece)]
        things = settled + texts + cluster(art, texts + settled, MAX_THINGS - len(texts) - len(settled))
        if len(things) <= MAX_THINGS:
            break
    is_crowded = floor > 0 or len(things) > MAX_THINGS
    things = sorted(map(_lifted, crowd(things, MAX_THINGS)), key=lambda thing: thing.order)
    for thing in things:
        thing.covered = [part for leaf in thing.leaves for part in covered.get(leaf, ())]
    return things, aside, is_crowded


class _Opener:
    def __init__(self, survey: Surveyor) -> None:
        self.canvas = survey.canvas
        root = survey.top.node
        copied = (survey.styles.ids.get(name) for node in root.iter("{*}use") for name in references(node))
        self.copied = set(copied)
        self.over_marks: set[Node] = {
            group for node in root.iterfind(f".//*[@{labels.TYPE}]") for group in node.iterancestors()
        }

    def pieces(self, group: Part, floor: float) -> Iterator[Part]:
        for part in group.children:
            inner = part
            while self._is_wrapper(inner):
                inner = inner.children[0]
            if inner.kind != "group" and self._chain_is_plain(part, inner):
                yield part
            elif self._opens(part, inner, floor):
                yield from self.pieces(part, floor)
            else:
                yield part

    def _is_wrapper(self, part: Part) -> bool:
        return len(part.children) == 1 and tag_of(part.node) != "use"

    def _chain_is_plain(self, outer: Part, leaf: Part) -> bool:
        """Whether the groups round one leaf are its own, and not layers or the frame of the page."""
        chain = [part for part in outer.walk() if part is not leaf]
        return not any(labels.is_layer(part.node) or part.node in self.over_marks for part in chain)

    def _opens(self, part: Part, inner: Part, floor: float) -> bool:
        """`inner` is the first part at or under this one that is more than a wrapper."""
        node = part.node
        chain = [inner, *inner.ancestors()]
        chain = chain[: chain.index(part) + 1]
        share = (shown.area if (shown := common(part.box, self.canvas)) else 0) / self.canvas.area
        hints = {hint for each in chain for hint in each.hints}
        if part.kind != "group" or "keep" in hints:
            return False
        # Whatever changed inside a group that has copies would change in them too.
        if any((each.node in self.copied and not each.is_copy) or _is_fitted(each) for each in chain):
            return False
        if "split" in hints or node in self.over_marks:
            return True
        is_small_copy = tag_of(inner.node) == "use" and share < _LARGE
        if labels.ID in node.attrib or is_small_copy or share < floor:
            return False
        if share < _LARGE_IF_NAMED and any(labels.is_artwork(each.node) for each in chain):
            return False
        if part.has_words or node.get(labels.TYPE):
            return part.has_words
        if share > 0.04 and _is_on_photo(inner):
            return True
        if labels.is_layer(node) and (tag_of(node) != "svg" or share > _LARGE):
            return not labels.is_chosen(part.name) or share > _LARGE or _is_scattered(inner)
        if any(self._cuts(each) for each in chain) or any(each.is_filtered for each in chain):
            return share > 0.9 and not any(w.corner is None for each in chain for w in each.windows)
        is_named = any(labels.is_chosen(each.name) for each in chain)
        if is_named:
            return share > _LARGE_IF_NAMED and not _is_texture(inner)
        return (share > _LARGE or (share > 0.04 and _is_scattered(inner))) and not _is_texture(inner)

    def _cuts(self, part: Part) -> bool:
        windows = (window for window in part.windows if not is_frame(window, self.canvas))
        return any(not window.leaves_whole(child) for window in windows for child in part.children)


def _is_fitted(part: Part) -> bool:
    """Whether it has a clip or a mask that is sized by its content."""
    return any(window.is_fitted for window in part.windows)


def _is_on_photo(group: Part) -> bool:
    """Whether it is a photo with things on it, which would keep the photo from being cropped."""
    photo, *others = group.leaves
    return (
        photo.kind == "picture"
        and any(other.box.area < 0.5 * photo.box.area for other in others)
        and photo.box.area > 0.7 * group.box.area
    )


def _is_scattered(group: Part) -> bool:
    return 1 < len(group.children) < 30 and sum(child.box.area for child in group.children) < 0.3 * group.box.area


def _is_texture(group: Part) -> bool:
    """Many small shapes of a size, spread thin: confetti, stars, a grid of dots."""
    sides = sorted(max(child.box[2:]) for child in group.children)
    if len(sides) < 24 or sides[-1] > 0.15 * max(group.box[2:]):
        return False
    steps = [max(abs(a.box.x - b.box.x), abs(a.box.y - b.box.y)) for a, b in pairwise(group.children)]
    return sorted(steps)[len(steps) // 2] > 1.5 * sides[len(sides) // 2]  # Letters follow one another closely.


def _uncovered(
    pieces: list[Thing], marked: list[Thing], survey: Surveyor
) -> tuple[list[Thing], dict[Part, list[Part]]]:
    """The pieces that can be seen, and the rest by the solid rectangle that hides them."""

    def hides(leaf: Part) -> bool:
        outline, paint = leaf.outline, leaf.kind == "shape" and survey.styles.paint(leaf.style)
        if not (outline and paint and paint.alpha == 1 and total_opacity(leaf) == 1 and leaf.matrix.is_square):
            return False
        parts = (leaf, *leaf.ancestors())
        if any(part.is_filtered or part.style.get("mix-blend-mode", "normal") != "normal" for part in parts):
            return False
        is_clear = all(window.corner is not None for part in parts for window in part.windows)
        return is_clear and outline.corner is not None and not outline.is_frame

    large = (t for t in (*pieces, *marked) if t.box.area > 0.02 * survey.canvas.area and t.face and not t.is_backdrop)
    covers = sorted(((leaf, t.box) for t in large for leaf in t.leaves if hides(leaf)), key=lambda c: -c[0].order)[:50]
    seen, covered = [], defaultdict[Part, list[Part]](list)
    for piece in pieces:
        later = ((leaf, box) for leaf, box in covers if leaf.order > piece.leaves[-1].order)
        # One of the same size is a border or a shadow.
        over = (
            leaf
            for leaf, box in later
            if holds(leaf.box, piece.box) and holds(box, piece.box) and piece.box.area < 0.8 * box.area
        )
        if cover := next(over, None):
            covered[cover] += piece.parts
        else:
            seen.append(piece)
    return seen, covered


def _by_mark(pieces: list[Thing]) -> tuple[list[list[Thing]], list[Thing]]:
    """The pieces of each object that Layloom has marked, and the rest."""
    counts = Counter(piece.mark for piece in pieces)
    marked: defaultdict[str, list[Thing]] = defaultdict(list)
    loose = []
    for piece in pieces:
        if piece.mark and piece.parts[0].node.get(labels.NODES, "1") == str(counts[piece.mark]):
            marked[piece.mark].append(piece)
        else:
            piece.mark = None
            loose.append(piece)
    return list(marked.values()), loose


def _as_one(pieces: list[Thing], survey: Surveyor) -> Thing:
    whole = Thing.joined(pieces)
    if all(leaf.has_words for leaf in whole.leaves) and whole.marked(labels.TYPE) not in ART_TYPES:
        texts = _with_echoes([Thing([leaf], whole.canvas, leaf.box) for leaf in whole.leaves], survey)
        blocks = [text.block for text in texts if text.block]
        if len({(len(block.echoes), block.angle) for block in blocks}) == 1:
            whole.block = reduce(Block.joined, blocks)
    whole.is_lettering = is_lettering(whole)
    return whole


def _is_text(piece: Thing) -> bool:
    return len(piece.leaves) == 1 and piece.leaves[0].has_words and "keep" not in piece.hints


def _texts(pieces: list[Thing], survey: Surveyor) -> list[Thing]:
    """Join each text to the one painted just before it, where the two read as one."""
    # Rules under words may come between a line's fragments; a new card or icon starts a new text.
    breaks = [piece.order for piece in pieces if not _is_text(piece) and piece.form != "line"]
    texts: list[Thing] = []
    for text in _with_echoes(list(filter(_is_text, pieces)), survey):
        last = texts[-1] if texts and bisect(breaks, texts[-1].order) == bisect(breaks, text.order) else None
        if last and last.block and text.block and _may_join(last, text) and last.block.absorbs(text.block):
            texts[-1] = Thing.joined([last, text], last.block.joined(text.block))
        else:
            texts.append(text)
    return texts


def _may_join(first: Thing, second: Thing) -> bool:
    def is_named(thing: Thing) -> bool:
        # Sketch and Figma name a text after its words.
        words = labels.words_in(thing.block.words[:200] if thing.block else "")
        return bool(thing.marked(labels.TYPE)) or (thing.is_settled and labels.words_in(thing.name)[:12] not in words)

    parents = first.parts[-1].parent, second.parts[-1].parent
    is_split = any(parent and "split" in parent.hints for parent in parents)
    # Each run of a converted PDF may be in a clipped group of its own.
    is_near = parents[0] is parents[1] or any(parent and parent.windows for parent in parents)
    return is_near and not is_split and not is_named(first) and not is_named(second)


def _with_echoes(texts: list[Thing], survey: Surveyor) -> list[Thing]:
    """Give each its block. The same words painted again in place, for an outline or a shadow, make one text."""
    kept: list[Thing] = []
    for text in texts:
        text.block = block = Block.of(text.leaves[0], survey.fonts)
        for index in range(max(len(kept) - 8, 0), len(kept)):
            under = kept[index].block
            if under and share_in(text.box, kept[index].box) > 0.5 and under.is_echoed_by(block):
                block.echoes, under.echoes = [*under.echoes, under], []
                kept[index] = Thing.joined([kept[index], text], block)
                break
        else:
            kept.append(text)
    return kept


def _lifted(thing: Thing) -> Thing:
    """The thing as the groups that hold only its parts, where there are such, so that fewer nodes need to change."""
    if len(thing.parts) == 1 or thing.mark:
        return thing
    parts = set(thing.parts)
    while True:
        counts = Counter(part.parent for part in parts)
        full = [g for g, count in counts.items() if g and count == len(g.children) and not labels.is_layer(g.node)]
        if not full:
            ordered = sorted(parts, key=lambda part: part.order)
            return replace(thing, parts=ordered)
        parts = parts.difference(child for group in full for child in group.children).union(full)
