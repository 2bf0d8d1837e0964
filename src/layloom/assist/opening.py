"""From a request to a task: which fields are open, and what a new layout should keep of the old."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from layloom.assist.legibility import unreadable_pairs
from layloom.assist.riders import riders, rigid_groups, without
from layloom.document import UNSET, Assets, Brand, Element, InputError, Page, Relation, parse_color, parse_relations
from layloom.document.errors import unknown
from layloom.document.geometry import area, intersection
from layloom.document.kinds import BACKGROUND_KINDS, PICTURE_KINDS, TYPE_FIELDS, UI_FIELDS
from layloom.document.page import MAX_ELEMENTS
from layloom.document.relations import RelationKind, RelationLike, resolve_id
from layloom.document.validate import fresh_id
from layloom.fields.order import reading_places
from layloom.proposers import Task
from layloom.proposers.layering import button_labels
from layloom.render.pictures import swatch

_FONT = ("font", "font_weight", "font_size")
MASKS = {
    "layout": ("box",),
    "position": ("position",),
    "font": _FONT,
    "color": ("color",),
    "style": (*_FONT, "color", "align", "line_height", "opacity"),
    "text": (),
    "image": (),
}
CONTENT_MASKS = ("text", "image")  # `supply` opens these, as only a library can fill them.
_DECIDABLE = ("text", *TYPE_FIELDS, "color", "opacity", *UI_FIELDS)
_CARD_SLACK = 0.02  # Of its shorter side.
_CARD_LINES: tuple[RelationKind, ...] = ("align_left", "align_top")
_READ_AHEAD = 4  # Each text is tied to this many after it, which orders rows of a few without relating every pair.


@dataclass(frozen=True)
class Request:
    """What `fill` or `tidy` is asked to do to each page."""

    masks: Sequence[str] = ()
    only: Sequence[str] = ()
    lock: Sequence[str] = ()
    add: int = 0
    relations: Sequence[RelationLike] = ()
    margin: float = 0.0
    gap: float = 0.0
    alternatives: int = 1
    seed: int = 0
    brand: Brand = field(default_factory=Brand)

    def __post_init__(self) -> None:
        for mask in self.masks:
            if mask not in MASKS:
                raise unknown("mask", mask, MASKS)
        if not 0 <= self.add <= MAX_ELEMENTS:
            raise InputError(f"the number of elements to add must be from 0 to {MAX_ELEMENTS:,}")
        if not 1 <= self.alternatives <= 64:
            raise InputError("the number of alternatives must be from 1 to 64")
        if self.seed < 0:
            raise InputError("the seed must be 0 or more")
        for color in self.brand.colors:
            parse_color(color)

    def held(self, page: Page) -> set[str]:
        """The ids that `only`, `lock` and the `locked` key put out of reach."""
        ids = dict.fromkeys(page.ids)
        held = {resolve_id(name, ids) for name in self.lock} | {e.id for e in page.elements if e.locked}
        if not self.only:
            return held
        only = {resolve_id(name, ids) for name in self.only}
        return held | (ids.keys() - only - {name for name, group in rigid_groups(page).items() if group.id in only})

    def stated_on(self, page: Page) -> Page:
        """The page with the request's relations after its own."""
        if not self.relations:
            return page
        return page.replace(relations=tuple(dict.fromkeys((*page.stated, *parse_relations(self.relations, page.ids)))))


def open_fields(page: Page, request: Request, assets: Assets) -> Task:
    if request.only and not request.masks:
        raise InputError("'only' says where a mask applies, so give a mask too")
    if len(page.elements) + request.add > MAX_ELEMENTS:
        raise InputError(f"a page holds at most {MAX_ELEMENTS:,} elements")
    held, taken = request.held(page), set(page.ids)
    added = [Element(id=fresh_id("new", taken), type=None) for _ in range(request.add)]
    before = request.stated_on(page.with_elements([*page.elements, *added]))
    fields = {name for mask in request.masks for name in MASKS[mask]}
    if fields & {"box", "position"}:
        before = without(before, riders(before, held))
    related = {name for relation in before.stated for name in (relation.a, relation.b)}
    clear = _clear_over_words(before) if "color" in fields else set()

    def opened(element: Element) -> Element:
        # A backdrop that nothing is said about has one sensible place.
        is_backdrop = element.id not in related and _is_backdrop(element, page)
        if is_backdrop and not element.is_placed:
            element = element.replace(box=tuple(page.canvas))
        names = set() if element.id in held else fields - {"box", "position"} if is_backdrop else fields
        return without_idle_nulls(_masked(element, names - {"color"} if element.id in clear else names))

    after = before.with_elements(map(opened, before.elements))
    moved = {a.id for a, b in zip(after.elements, before.elements, strict=True) if b.is_placed and not a.is_placed}
    order = _reading_order(before) if moved else range(len(after.elements))
    keep: tuple[Relation, ...] = ()
    if moved:
        lying = _text_on_shapes(before, moved)
        keep = (*_text_order(before, order, moved), *lying, *_card_order(before, order, moved, {r.a for r in lying}))
    keep += (*unreadable_pairs(after, keep, assets), *_centred_labels(after))
    return Task(after, order, keep, _aspects(before, after, assets), assets, _tones(before))


def with_implied_sizes(task: Task) -> Task:
    """For drafting: a picture with one side given has the other too, so that the rest is placed around all of it."""

    def sized(element: Element) -> Element:
        x, y, width, height = element.parts
        if not (aspect := task.aspects.get(element.id)) or (width is None) == (height is None):
            return element
        width = min((height or 0) * aspect, task.page.width - (x or 0)) if width is None else width
        height = min(width / aspect, task.page.height - (y or 0)) if height is None else height
        return element.replace(box=(x, y, width, height)) if min(width, height) > 0 else element

    return replace(task, page=task.page.with_elements(map(sized, task.page.elements))) if task.aspects else task


def _is_backdrop(element: Element, page: Page) -> bool:
    if not element.is_placed:
        return element.kind == "background" and element.parts == (None,) * 4 and not element.parent
    covered = intersection(np.array(element.rect.edges), np.array(page.canvas.edges)) / page.canvas.area
    return element.kind in {"shape", *PICTURE_KINDS, *BACKGROUND_KINDS} and bool(covered > 0.98)


def _clear_over_words(page: Page) -> set[str]:
    """Shapes with no colour that lie over a text, such as frames and stickers. Paint would hide the words."""
    placed = page.with_elements(element for element in page.elements if element.is_placed)
    edges, is_text = placed.edges(), np.array([element.is_text for element in placed.elements], bool)
    return {
        element.id
        for index, element in enumerate(placed.elements)
        if element.kind == "shape"
        and element.color is UNSET
        and (intersection(edges[:index][is_text[:index]], edges[index]) > 0).any()
    }


def _masked(element: Element, names: Collection[str]) -> Element:
    if "box" in names and not (element.is_turned or element.keep_aspect):
        element = element.replace(box=None)
    elif "box" in names or "position" in names:  # The model knows the sizes of neither turned things nor logos.
        element = element.replace(box=(None, None, *element.parts[2:]))
    applies = {name: element.has_field(name) for name in names if name in _DECIDABLE}
    # A mask changes paint that is there. It does not paint what was clear, or recolour a picture.
    applies["opacity"] = "opacity" in names and element.opacity is not UNSET
    if "color" in names and not element.is_text:
        painted = element.color is not UNSET or element.kind in ("shape", "background")
        applies["color"] &= painted and not element.image
    return element.replace(**{name: None for name in applies if applies[name]})


def without_idle_nulls(element: Element) -> Element:
    """Drop each `null` that asks for nothing: a field that the type lacks, or one that is never decided."""
    idle = [
        name
        for name in ("rotation", "parent", "locked", "keep_aspect", "image", "alt")
        if getattr(element, name) is None
    ]
    if element.type is not None:
        idle += [name for name in _DECIDABLE if getattr(element, name) is None and not element.has_field(name)]
    return element.replace(**dict.fromkeys(idle, UNSET)) if idle else element


def _reading_order(page: Page) -> list[int]:
    """Placed elements as they are read, among their kind of thing; the others where the list has them."""
    placed = np.flatnonzero([element.is_placed for element in page.elements])
    is_text = np.array([page.elements[i].is_text for i in placed])
    kinds = np.where(is_text, "text", [page.elements[i].kind for i in placed])
    places = reading_places(page.edges()[placed], kinds[:, None] == kinds, page.effective_domain == "document")
    order = np.arange(len(page.elements))
    order[placed] = placed[np.argsort(places)]
    return [int(index) for index in order]


def _text_order(page: Page, order: Sequence[int], moved: Collection[str]) -> list[Relation]:
    texts = [e for i in order if (e := page.elements[i]).is_text and e.is_placed and not e.rotation]
    relations = []
    for place, first in enumerate(texts):
        for second in texts[place + 1 : place + 1 + _READ_AHEAD]:
            if first.id not in moved and second.id not in moved:
                continue
            a, b = first.rect, second.rect
            if a.bottom - b.y <= min(a.height, b.height) / 2:
                relations.append(Relation(first.id, "above", second.id))
                if first.parent and first.parent == second.parent and abs(a.x - b.x) < _CARD_SLACK * a.height:
                    relations.append(Relation(first.id, "align_left", second.id))
            elif a.right - b.x <= min(a.width, b.width) / 2:
                relations.append(Relation(first.id, "left_of", second.id))
                if page.effective_domain != "document":  # Side by side is an order only while they share a row.
                    level = abs(a.y - b.y) < abs(a.center_y - b.center_y)
                    relations.append(Relation(first.id, "align_top" if level else "align_center_y", second.id))
    return relations


def _text_on_shapes(page: Page, moved: Collection[str]) -> list[Relation]:
    """Each text, logo or icon with the smallest thing that it lies on."""
    edges = page.edges()
    areas = area(edges)
    is_surface = np.array([not e.is_text and e.is_placed and not _is_backdrop(e, page) for e in page.elements])
    relations = []
    for i, text in enumerate(page.elements):
        under = is_surface[:i] & (intersection(edges[:i], edges[i]) >= 0.85 * areas[i])
        if (text.is_text or text.keep_aspect) and under.any():
            shape = page.elements[int(np.where(under, areas[:i], np.inf).argmin())]
            if text.id in moved or shape.id in moved:
                relations.append(Relation(shape.id, "contains", text.id))
    return relations


def _card_order(page: Page, order: Sequence[int], moved: Collection[str], names: Collection[str]) -> list[Relation]:
    """Shapes that carry words stay clear of each other, and those of one size stay a row or a column of one size."""
    cards = [e for i in order if (e := page.elements[i]).id in names and e.id in moved and not e.rotation]
    relations = []
    for place, first in enumerate(cards):
        for second in cards[place + 1 : place + 1 + _READ_AHEAD]:
            a, b = first.rect, second.rect
            kinds: list[RelationKind] = ["above"] if a.bottom <= b.y else ["left_of"] if a.right <= b.x else []
            level = np.isclose(a, b, rtol=0, atol=_CARD_SLACK * min(a.width, a.height))
            if kinds and level[2:].all():
                kinds += ["same_width", "same_height", *compress(_CARD_LINES, level)]
            relations += [Relation(first.id, kind, second.id) for kind in kinds]
    return relations


def _tones(before: Page) -> dict[str, str]:
    """The old colours of the surfaces that artwork lies on. It may be a white logo, and is not recoloured."""
    edges, tones = before.edges(), {}
    is_surface = np.array([bool(e.color and not e.is_text and not e.image) for e in before.elements])
    for i, art in enumerate(before.elements):
        if art.keep_aspect and (art.image or art.kind in ("figure", "group")):
            under = np.flatnonzero(is_surface[:i] & (intersection(edges[:i], edges[i]) > area(edges[i]) / 2))
            for top in under[-1:]:
                tones[before.elements[top].id] = str(before.elements[top].color)
    return tones


def _centred_labels(page: Page) -> list[Relation]:
    labels = [(shape, label) for shape, label in button_labels(page).items() if not page[label].is_placed]
    return [Relation(label, kind, shape) for shape, label in labels for kind in ("align_center_x", "align_center_y")]


def _aspects(before: Page, after: Page, assets: Assets) -> dict[str, float]:
    """The shapes to keep: a picture's own, and what an icon or a piece of artwork had."""
    aspects = {}
    for old, element in zip(before.elements, after.elements, strict=True):
        if None not in element.parts[2:] or element.kind in BACKGROUND_KINDS:
            continue
        if element.image and (pixels := swatch(assets, element.image)):
            aspects[element.id] = pixels.width / pixels.height
        elif old.is_placed and old.rect.area and element.kind in {"shape", "icon", *PICTURE_KINDS}:
            aspects[element.id] = old.rect.width / old.rect.height
    return aspects
