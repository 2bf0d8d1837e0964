"""Drafts made of a page's own groups.

The model places elements one by one, and loses what made a crowded page a design: a lock-up, a card with its words,
an icon beside its label. So the page is read as `resize` reads it, as rows and columns of blocks, and those are moved.
"""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from layloom.assist.calm import under_words
from layloom.assist.recompose.critic import Critic
from layloom.assist.recompose.mirroring import is_large, mirrored
from layloom.assist.recompose.moves import SMALLEST, Mover, Moves, unmoved
from layloom.assist.recompose.rooms import readings
from layloom.assist.resize.blocks import Setting
from layloom.assist.resize.brief import Brief, Limits
from layloom.assist.resize.canvases import Canvas
from layloom.assist.resize.change import Change
from layloom.assist.resize.finishing import as_page, loosened
from layloom.assist.resize.parts import Part, Placement, Spot, X, Y, along, clipped
from layloom.assist.riders import rejoined
from layloom.constraints import broken
from layloom.document import Page, Rect
from layloom.document.geometry import Floats
from layloom.proposers import Draft, Task
from layloom.typography import FontBook

_MOST_PARTS = 400
_TRIES, _MORE_TRIES = 14, 5  # For the first result, and for each further one.
_PATIENCE = 3  # Times as many, where few changes suit the design: the model would do worse with it.
# The rest are in units of a draft's score.
_BUSY_COST = 2.5  # Of words that go from a plain part of a picture to the busiest.
# The cost at which the model's draft is likely to be better. It does worse the more elements there are.
_POOR, _POORER, _POOREST = 0.3, 0.07, 1.5
_WHIM = 0.02  # So that another seed gives another of the good drafts.


def recomposer(page: Page, task: Task, fonts: FontBook, *, resizes: bool) -> Recomposer | None:
    """None unless `page`, the design before it was masked, is a finished poster or slide that is mostly to move."""
    is_whole = all(e.is_placed and e.type is not None and e.text is not None for e in page.elements)
    if not is_whole or page.effective_domain not in ("graphic", "slide") or len(page.elements) > _MOST_PARTS:
        return None
    held = {element.id for element in task.page.elements if element.is_placed}
    free = [element.id for element in task.page.elements if not element.locked and element.kind != "background"]
    if 2 * len(held.intersection(free)) > len(free) or len(held) == len(task.page.elements):
        return None
    is_drawn = any(e.keep_aspect or e.drawing or e.text_frame for e in page.elements)
    change = Change(page.canvas, Canvas(page.width, page.height))
    brief = Brief(page, change, fonts, Limits(), task.assets, is_drawn, held=held)
    content = [part for part in brief.parts if part not in brief.backdrops]
    if not any((part.is_read or is_drawn) and not (part.is_idle or all(part.bleeds)) for part in content):
        return None
    return Recomposer(brief, task, content, resizes)


class Recomposer:
    def __init__(self, brief: Brief, task: Task, content: Sequence[Part], resizes: bool) -> None:
        self._brief, self._task, self._content, self._old = brief, task, content, unmoved(brief.parts)
        self._sized = {p for p in brief.parts if not resizes or (p.element.keep_aspect and p.element.is_text)}
        self._opened = frozenset(element.id for element in task.page.elements if not element.is_placed)
        self._critic = Critic(brief, self._old)

    def drafts(self, count: int, rng: np.random.Generator) -> list[Draft]:
        """For `count` results, best first. Each holds the stated relations, and a flawless one scores about 0."""
        critic, canvas = self._critic, self._brief.page.canvas
        poor = min(_POOR + _POORER * len(self._opened), _POOREST)
        was_busy = np.array(under_words(self._page(self._old), self._task))
        drafts: list[Draft] = []
        looks: list[Floats] = []
        tried = [critic.before]
        usual = _TRIES + _MORE_TRIES * (count - 1)
        for number, moved in enumerate(_placements(self._brief, self._content, self._sized, _PATIENCE * usual, rng)):
            if number >= usual and not 0 < len(drafts) < 2 * count - 1:
                break
            placement = {
                part: _on_canvas(part, spot, canvas, part in self._sized) if part.element.id in self._opened else spot
                for part, spot in (self._old | moved).items()
            }
            look = critic.look(placement)
            if (abs(np.array(tried) - look).max(axis=(1, 2)) < 0.01).any():
                continue
            tried.append(look)
            if (cost := critic.cost(placement, look)) > poor:
                continue
            page = self._page(placement)
            if not (page.stated and broken(page)):
                cost += _BUSY_COST * (under_words(page, self._task) - was_busy).max(initial=0)
                drafts.append(Draft(page, rng.normal(0, _WHIM) - cost, self._opened))
                looks.append(look)
        return list(critic.varied(drafts, looks))

    def is_spoilt(self, result: Page) -> bool:
        """Whether a layout from elsewhere has broken the old design's layers."""
        elements = rejoined(result, self._brief.page).elements
        return self._critic.is_spoilt({p: Spot(e.rect, 1) for p, e in zip(self._brief.parts, elements, strict=True)})

    def _page(self, placement: Placement) -> Page:
        loose = {part: spot for part, spot in loosened(placement, self._brief).items() if part not in self._sized}
        boxes = {element.id: element.box for element in as_page(placement | loose, self._brief).elements}
        asked = self._task.page
        return asked.with_elements(e if e.is_placed else e.replace(box=boxes[e.id]) for e in asked.elements)


def _placements(
    brief: Brief, content: Sequence[Part], sized: Collection[Part], count: int, rng: np.random.Generator
) -> Iterator[Placement]:
    ways, setting, old = list(readings(brief, content)), Setting(brief.change, 1.0), unmoved(content)
    is_slide = brief.page.effective_domain == "slide"
    if ways[-1].is_layered:
        yield mirrored(ways[-1].mirrors, old, brief.page)
    for number in range(count):
        way, moves, placement = ways[number % len(ways)], _some_moves(content, is_slide, rng), dict(old)
        moves = moves._replace(down=0.0) if way.hangs else moves
        mover = Mover(moves._replace(mirror=False, turn=False) if way.is_layered else moves, setting, sized)
        if moves.zoom != 1:  # Art that words are tucked against can only give them room, and take none.
            placement |= _drawn_back(way.mirrors, min(moves.zoom, 1 / moves.zoom), sized, brief.page)
        for block, room in way.rooms:
            placement |= mover.seated(block, room).spots
        yield placement | (mirrored(way.mirrors, placement, brief.page) if moves.mirror else {})


def _drawn_back(groups: Sequence[Sequence[Part]], scale: float, sized: Collection[Part], page: Page) -> Placement:
    """Each large drawing that stands by itself, made smaller towards the corner that it is nearest."""
    placement = {}
    for part, *others in groups:
        is_drawing = part.element.keep_aspect and not (part in sized or part.words or any(part.bleeds))
        if is_drawing and not others and is_large(part, page):
            box = part.seen
            far = (box.center_x > page.width / 2, box.center_y > page.height / 2)
            placement[part] = part.scaled(scale, box, *(box[k] + far[k] * (1 - scale) * box[k + 2] for k in (X, Y)))
    return placement


def _some_moves(content: Sequence[Part], is_slide: bool, rng: np.random.Generator) -> Moves:
    def one[T](*options: T) -> T:
        return options[rng.integers(len(options))]

    # A paragraph's `align` is given, so the things around it can line up in no other way.
    anchors = {part.anchor(X) for part in content if part.role == "text" and part.words and part.words.lines > 1}
    align = one(None, None, *(anchors or (0.0, 0.5)) if len(anchors) < 2 else ())
    # A slide's words start from its margin or are centred, and do not sit on its foot.
    centre, foot = (align, 0.3) if is_slide else (0.5, 1.0)
    return Moves(
        mirror=one(False, not is_slide or any(is_large(part, part.scene.page) for part in content)),
        turn=one(False, is_slide, True),
        slot=one(None, 0, 1, -1),
        align=align,
        across=one(None, None, centre) if align is None else one(align, centre),
        down=one(None, None, 0.0, 0.5, 0.5, foot),
        measure=one(1.0, 1.0, 0.75, 1.25),
        zoom=one(1.0, 1.0, 0.8, 1.3),
        air=one(1.0, 1.0, 0.6, 1.8),
    )


def _on_canvas(part: Part, spot: Spot, canvas: Rect, is_sized: bool) -> Spot:
    """A decided box may not bleed. A surface is cut off, art shrinks to about the room that it had, and words slide."""
    box, seen = spot.box, spot.box.rotated(part.rotation)
    shown = clipped(seen, canvas)
    if shown.area > (1 - 1e-9) * seen.area:
        return spot
    if shown.area and not (is_sized or part.words or part.element.kind == "group"):
        if not (part.rotation or part.element.keep_aspect):
            return spot._replace(box=shown)
        scale = max(min(shown.width / seen.width, shown.height / seen.height), SMALLEST)
        width, height = box.width * scale, box.height * scale
        box = Rect(shown.center_x - width / 2, shown.center_y - height / 2, width, height)
        seen = box.rotated(part.rotation)
    for axis in (X, Y):
        spare = canvas[axis + 2] - seen[axis + 2]
        shift = min(max(seen[axis], min(spare, 0)), max(spare, 0)) - seen[axis]
        box = along(axis, box[axis] + shift, box[axis + 2], box)
    return spot._replace(box=box)
