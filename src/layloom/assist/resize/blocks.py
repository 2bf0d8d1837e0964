"""The leaves of a layout: text that wraps, things that only scale, and surfaces that take any shape."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from layloom.assist.resize.change import Change
from layloom.assist.resize.parts import Part, Placement, Spot, Words, X, Y, bounds_of
from layloom.assist.resize.springs import Spring, fixed
from layloom.document import Rect

_HEADLINE = 0.05  # Of the canvas's shorter side.
_MEASURE = (9, 36)  # Ems: the shortest and longest lines that text is newly wrapped to.
_SLACK = 1.025  # Another program's lines may be a little longer.
_LARGE = 0.04  # Of the canvas's area.
_CROP, _BLEEDING_CROP = 1.5, 3.0  # The most that a photo's aspect changes.
_RULE = 0.025


@dataclass(frozen=True)
class Setting:
    """The choices that one draft applies throughout. Type of one size stays of one size, and larger stays larger."""

    change: Change
    scale: float
    rewraps: bool = True
    body: float = math.inf  # The old size above which type is scaled less.
    flatten: float = 0.0  # From 0, which scales headlines like the rest, to 1, which would make them body text.
    floor: float = 0.0  # The smallest new size.
    lift: float = math.inf  # The most that type is scaled to reach the floor.
    ceiling: tuple[float, float] = (0, math.inf)  # A title's old and new size. What was smaller stays smaller.
    gap: float = 0.0
    melts: bool = False  # In a spread, everything takes the scale, though it outgrow its place or its neighbour.
    known: dict[tuple[Block, float], Spring] = field(default_factory=dict, init=False, compare=False)

    def type_scale(self, size: float) -> float:
        scale = self.scale * min(self.body / size, 1) ** self.flatten
        if size < self.ceiling[0]:
            scale = min(scale, self.ceiling[1] * (size / self.ceiling[0]) ** 0.3 / size)
        return max(scale, min(self.floor / size, self.lift))

    def across(self, block: Block) -> Spring:
        if (key := (block, -1.0)) not in self.known:
            self.known[key] = block.across(self)
        return self.known[key]

    def down(self, block: Block, width: float) -> Spring:
        if (key := (block, width)) not in self.known:
            self.known[key] = block.down(self, width)
        return self.known[key]


class Block(ABC):
    """Something that is laid out: first its width is settled, then its height at that width, then its place."""

    bounds: Rect  # On the old canvas.
    anchor: float | None = None  # Where its words start from, across: 0, a half or 1.
    is_surface = False  # Its edges show, so it fills the room that it is given.

    @abstractmethod
    def across(self, setting: Setting) -> Spring: ...

    @abstractmethod
    def down(self, setting: Setting, width: float) -> Spring: ...

    @abstractmethod
    def place(self, setting: Setting, room: Rect, anchor: float, into: Placement) -> None:
        """`anchor` says where to sit in the room if it proves too wide."""

    @abstractmethod
    def parts(self) -> Iterator[Part]: ...

    def widest(self, setting: Setting) -> float:
        """The most width that it can use once it has a line to itself."""
        return math.inf if self.is_surface else setting.across(self).most

    @cached_property
    def core(self) -> Rect:
        """The bounds of what is painted."""
        return bounds_of([part.core for part in self.parts()] or [self.bounds])

    @cached_property
    def has_words(self) -> bool:
        return any(part.is_read for part in self.parts())


class Text(Block):
    """Words that wrap, bare or on a fill of their own."""

    def __init__(self, part: Part, words: Words, bounds: Rect | None = None) -> None:
        self.part, self.words, self.bounds = part, words, bounds or part.seen
        self.anchor, self.is_surface = part.anchor(X), part.role == "label"
        spare = (part.box.width - words.width, part.box.height - words.height)
        self._padding = [max(min(length, 1.2 * words.size), 0) * self.is_surface for length in spare]
        self._slack = max(min(_SLACK, part.box.width / max(words.width, 1e-9)), 1)

    def parts(self) -> Iterator[Part]:
        yield self.part

    def across(self, setting: Setting) -> Spring:
        words, scale = self.words, setting.type_scale(self.words.size)
        is_headline = words.size > _HEADLINE * setting.change.side and words.width < 20 * words.size
        shortest = max(words.longest_word * _SLACK, _MEASURE[0] * words.size * (not is_headline))
        least = (min(shortest, words.width) if setting.rewraps else words.width) * self._slack + self._padding[X]
        natural = max(self.bounds.width, words.width * self._slack + self._padding[X]) * scale
        longest = min(words.unwrapped * _SLACK, _MEASURE[1] * words.size) * scale * setting.rewraps
        is_broad = self.is_surface and self.bounds.width > setting.change.old.width / 3
        most = max(natural, longest, self.bounds.width * setting.change.stretch[X] * is_broad)
        return Spring(min(least * scale, natural), natural, most, self.bounds.width * (most > 1.05 * natural))

    def down(self, setting: Setting, width: float) -> Spring:
        scale = setting.type_scale(self.words.size)
        needed = self.words.height_at((width / scale - self._padding[X]) / self._slack) + self._padding[Y]
        if not self.is_surface:
            return fixed(needed * scale)
        natural = max(needed, self.bounds.height) * scale
        return Spring(max(needed * scale, 0.7 * natural), natural, natural)

    def place(self, setting: Setting, room: Rect, anchor: float, into: Placement) -> None:
        into[self.part] = Spot(room, setting.type_scale(self.words.size))


class Piece(Block):
    """Parts that keep their arrangement exactly: a logo, a lock-up, a diagram, a picture with its annotations."""

    def __init__(self, members: Sequence[Part]) -> None:
        self.members, self.bounds = list(members), bounds_of(part.seen for part in members)
        self._size = max((part.words.size for part in members if part.words), default=0.0)
        if len(members) == 1 and members[0].words and members[0].element.is_text:
            self.anchor = members[0].anchor(X)

    def parts(self) -> Iterator[Part]:
        yield from self.members

    def across(self, setting: Setting) -> Spring:
        least, natural = self._scales(setting)
        return Spring(least * self.bounds.width, natural * self.bounds.width, natural * self.bounds.width)

    def down(self, setting: Setting, width: float) -> Spring:
        scale = width / self.bounds.width if self.bounds.width else setting.scale
        least = min(self._scales(setting)[0], scale)
        return Spring(least * self.bounds.height, scale * self.bounds.height, scale * self.bounds.height)

    def widest(self, setting: Setting) -> float:
        return setting.across(self).most * (1.5 if self._is_large(setting) and not self._size else 1)

    def place(self, setting: Setting, room: Rect, anchor: float, into: Placement) -> None:
        scales = [room[side] / self.bounds[side] for side in (2, 3) if self.bounds[side]]
        self.put(min(scales, default=setting.scale), room, (anchor, 0.5), into)

    def put(self, scale: float, room: Rect, anchor: Sequence[float], into: Placement) -> None:
        x, y = (room[axis] + (room[axis + 2] - scale * self.bounds[axis + 2]) * anchor[axis] for axis in (X, Y))
        into.update({part: part.scaled(scale, self.bounds, x, y) for part in self.members})

    def _is_large(self, setting: Setting) -> bool:
        old = setting.change.old
        return self.bounds.area > _LARGE * old.area or self.bounds.width > 0.3 * old.width

    def _scales(self, setting: Setting) -> tuple[float, float]:
        natural = setting.type_scale(self._size) if self._size else setting.scale
        if not self._is_large(setting):
            return natural * (1 if self._size else 0.8), natural
        return min(natural, setting.change.safe_fit) * (1 if self._size else 0.85), natural


class Surface(Block):
    """A photo, a plain panel or a rule. Without a part, it is an empty band of the page."""

    is_surface = True

    def __init__(self, part: Part | None, bounds: Rect) -> None:
        self.part, self.bounds = part, bounds
        self._bleeds = part is None or sum(part.bleeds) >= 2

    def parts(self) -> Iterator[Part]:
        yield from [self.part] if self.part else []

    def across(self, setting: Setting) -> Spring:
        return self._spring(setting, X)

    def down(self, setting: Setting, width: float) -> Spring:
        if not self.part or self.part.role != "photo" or not self.bounds.area:
            return self._spring(setting, Y)
        crop, uncropped = _BLEEDING_CROP if self._bleeds else _CROP, width * self.bounds.height / self.bounds.width
        natural = max(min(self.bounds.height * setting.scale, uncropped * crop), uncropped / crop)
        least = min(max(uncropped / crop, 0.6 * natural), self.bounds.height * setting.change.even)
        return Spring(min(least, natural), natural, math.inf if self._bleeds else uncropped * crop, self.bounds.height)

    def widest(self, setting: Setting) -> float:
        return setting.across(self).most if self.is_thin(setting.change, X) else math.inf

    def place(self, setting: Setting, room: Rect, anchor: float, into: Placement) -> None:
        if self.part:
            into[self.part] = self.part.filling(room, setting.scale)

    def is_thin(self, change: Change, axis: int) -> bool:
        return self.bounds[axis + 2] < _RULE * change.side

    def _spring(self, setting: Setting, axis: int) -> Spring:
        length, change = self.bounds[axis + 2], setting.change
        natural = length * setting.scale
        if self.is_thin(change, axis):
            return fixed(natural)
        if not self._bleeds and length < change.old[axis + 2] / 4:
            return Spring(0.7 * natural, natural, natural)
        most = math.inf if self._bleeds else max(natural, length * change.stretch[axis])
        return Spring(0.7 * min(natural, length * change.stretch[axis]), natural, most, length)
