"""One page and its new canvas, with what every draft of it has in common."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from layloom.assist.resize.canvases import Insets
from layloom.assist.resize.change import Change
from layloom.assist.resize.grouping import drawings, is_backdrop
from layloom.assist.resize.parts import Part, Placement, Spot, Words, clipped, read_parts
from layloom.assist.riders import rigid_groups
from layloom.assist.textboxes import least_size
from layloom.document import Assets, Element, InputError, Page, Rect
from layloom.render.scene import NO_ASSETS
from layloom.typography import FontBook

_BADGE = 0.06  # Of the canvas's area.
_OFF_CENTRE = 0.2  # Of a badge's longer side.


@dataclass(frozen=True)
class Limits:
    """What the person asked for, in the new canvas's units."""

    margin: float = 0.0
    gap: float = 0.0
    min_font_size: float | None = None

    def __post_init__(self) -> None:
        for name, value in (("margin", self.margin), ("gap", self.gap), ("least font size", self.min_font_size or 0)):
            if not 0 <= value < math.inf:
                raise InputError(f"the {name} must be a distance of 0 or more, not {value}")


@dataclass(frozen=True)
class Brief:
    page: Page
    change: Change
    fonts: FontBook
    limits: Limits
    assets: Assets = NO_ASSETS
    aspects_stated: bool = False
    in_deck: bool = False  # Its locked parts are the art of a layout, which is resized with it.
    held: Collection[str] = ()  # Locked for this request only.

    @cached_property
    def parts(self) -> list[Part]:
        page = self.page.with_elements(e.replace(locked=True) if e.id in self.held else e for e in self.page.elements)
        return read_parts(page, self.fonts, self.assets, aspects_stated=self.aspects_stated)

    @cached_property
    def backdrops(self) -> Placement:
        """What no draft decides: backgrounds, locked elements, and whatever is not seen."""
        placement = {part: self._backdrop(part) for part in self.parts if is_backdrop(part, self.parts, self.page)}
        groups = rigid_groups(self.page)

        def is_pinned(part: Part) -> bool:
            is_locked = groups.get(part.element.id, part.element).id in locked or part.element.id in locked
            return part not in placement and (is_locked or (part.is_idle and not part.element.parent))

        locked = {part.element.id for part in self.parts if part.element.locked}
        for members in drawings(list(filter(is_pinned, self.parts)), groups, self.change, by_nearness=self.in_deck):
            is_template = self.in_deck and not any(part.element.id in self.held for part in members)
            placement |= self.change.pinned(members, may_stretch=is_template or members[0].is_idle)
        return placement | (self._on_badges(placement, groups) if self.in_deck else {})

    @cached_property
    def furniture(self) -> list[Part]:
        """A slide's title, which goes to the same place on every slide."""
        titles = [part for part in self.parts if part.element.kind == "title" and part not in self.backdrops]
        titles = [part for part in titles if self.in_deck and not part.element.parent and part.role != "art"]
        texts = [part.core for part in self.parts if part.words and part not in self.backdrops]
        # One with several texts over it is a heading in the midst of the content, and goes with that.
        titles = [part for part in titles if sum(text.bottom < part.core.y for text in texts) < 2]
        return sorted(titles, key=lambda part: -(part.element.font_size or 0))[:1]

    @cached_property
    def content(self) -> list[Part]:
        return [part for part in self.parts if part not in self.backdrops and part not in self.furniture]

    @cached_property
    def room(self) -> Rect:
        """Where content may go."""
        return clipped(self.change.safe, Insets(*[self.limits.margin] * 4).within(self.change.new.rect))

    @cached_property
    def floor(self) -> tuple[float, float]:
        """The smallest type, and the most that type is scaled to reach it. Fine print that was smaller stays fine."""
        if self.limits.min_font_size is not None:
            return self.limits.min_font_size, math.inf
        new = self.page.replace(width=self.change.new.width, height=self.change.new.height)
        return least_size(new), self.change.even

    @cached_property
    def body_size(self) -> float:
        return middle_size([part.words for part in self.content if part.words])

    def _on_badges(self, pinned: Placement, groups: Mapping[str, Element]) -> Placement:
        """An icon or a number that a slide puts on a small piece of its layout's art stays on it."""
        most = _BADGE * self.change.old.area
        badges = [p for p in pinned if p.role == "art" and not p.is_idle and not any(p.bleeds) and p.seen.area < most]
        carried = {}
        for part in (part for part in self.parts if part not in pinned and part.element.kind != "title"):
            box = groups[part.element.id].rect if part.element.id in groups else part.core
            if badge := next((b for b in badges if _is_centred_on(box, b.seen)), None):
                carried[part] = part.scaled(pinned[badge].scale, badge.box, *pinned[badge].box[:2])
        return carried

    def _backdrop(self, part: Part) -> Spot:
        if part.stretches and not (part.element.locked and part.role == "photo" and not self.in_deck):
            left, top, right, bottom = (
                edge * self.change.stretch[k % 2] for k, edge in enumerate(part.box.rotated(part.rotation).edges)
            )
            if all(part.bleeds):
                left, top = min(left, 0), min(top, 0)
                right, bottom = max(right, self.change.new.width), max(bottom, self.change.new.height)
            return part.filling(Rect(left, top, right - left, bottom - top), self.change.even)
        shown = clipped(part.seen, self.change.old)
        width, height, _ = self.change.new
        scale = max(width / shown.width, height / shown.height)
        return part.scaled(scale, shown, (width - shown.width * scale) / 2, (height - shown.height * scale) / 2)


def _is_centred_on(box: Rect, badge: Rect) -> bool:
    offset = math.hypot(box.center_x - badge.center_x, box.center_y - badge.center_y)
    return clipped(box, badge).area > 0.9 * box.area > 0 and offset < _OFF_CENTRE * max(badge[2:])


def middle_size(texts: Sequence[Words]) -> float:
    """The size that half of the characters reach."""
    if not texts:
        return math.inf
    sizes = [words.size for words in texts]
    lengths = [len(words.element.text or "") for words in texts]
    return float(np.quantile(sizes, 0.5, weights=lengths, method="inverted_cdf"))
