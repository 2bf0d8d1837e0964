"""A deck as a design: a page for each slide, and one for each master and layout."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import UNSET, structs

from layloom.document import CANVAS, Assets, Design, InputError, Page, Rect, Source
from layloom.document.details import Drawing
from layloom.document.kinds import snake_case
from layloom.document.page import MAX_ELEMENTS
from layloom.formats.pptx.deck import Deck, Sheet, identity, main_form, placeholder, shapes_in
from layloom.formats.pptx.framing import plain
from layloom.formats.pptx.looks import background_of
from layloom.formats.pptx.markup import A, Node, P, is_on, name_of
from layloom.formats.pptx.notes import notes_on
from layloom.formats.pptx.pictures import Pictures
from layloom.formats.pptx.placement import SLIDE, Space, Spot, spot_of
from layloom.formats.pptx.shapes import Item, ShapeReader, placed
from layloom.formats.pptx.text import Styles
from layloom.typography import FontBook

BACKGROUND = "background"
_NAMES = {"title": "title", "ctrTitle": "title", "subTitle": "subtitle", "body": "body", "obj": "body"}
_NAMES |= {"dt": "date", "ftr": "footer", "sldNum": "slide_number"}
_CHOSEN_NAME = re.compile(r"[a-z][\w.-]{0,79}")  # PowerPoint's own names start with a capital.
_MOST_PARTS = 200  # A group with more is one picture.
_FEW_PARTS = 24
_TITLE_ZONE = 0.25


class Reader:
    """Reads sheets as they now are. It remembers what masters and layouts hold."""

    def __init__(self, deck: Deck) -> None:
        self.deck, self.styles, self.pictures = deck, Styles(deck), Pictures(deck.package)
        self.canvas = Rect(0, 0, *deck.size)
        self.size = plain(self.canvas.width), plain(self.canvas.height)
        self._art: dict[tuple[Sheet, int], list[Item]] = {}

    def page(self, sheet: Sheet, items: Sequence[Item] | None = None) -> Page:
        elements = tuple(item.element for item in (self.items(sheet) if items is None else items))
        width, height = self.size
        return Page(id=sheet.id, domain="slide", width=width, height=height, elements=elements)

    def items(self, sheet: Sheet) -> list[Item]:
        """What shows on the sheet, bottom first."""
        under = [self._background(sheet), *(item for owner in sheet.backers for item in self._art_of(owner, sheet))]
        under = under[: MAX_ELEMENTS // 2]
        own = self._own(sheet)[: MAX_ELEMENTS - len(under)]
        return _with_roles([*under, *own], self.canvas) if sheet.is_slide else [*under, *own]

    def _background(self, sheet: Sheet) -> Item:
        owner, fill = background_of(sheet)
        spot = Spot(self.canvas)
        element = placed(spot, type="background").replace(id=BACKGROUND)
        if fill.color:
            element = element.replace(color=fill.color.over(sheet.theme.role("bg1")).hex)
        if fill.picture is not None and fill.picture.getroottree().getroot() is owner.root:
            element = element.replace(image=self.pictures.name(owner, fill.picture, spot) or UNSET)
        if fill.blend or (fill.picture is not None and not element.image):
            element = element.replace(drawing=Drawing(blend=True))
        return Item(element if owner is sheet and sheet.is_slide else element.replace(locked=True), owner, None, spot)

    def _art_of(self, owner: Sheet, seen_on: Sheet) -> list[Item]:
        """A template's own shapes, in the colours that they take on a sheet."""
        if (key := (owner, id(seen_on.theme))) not in self._art:
            own, owner.theme = owner.theme, seen_on.theme
            items = self._own(owner)
            owner.theme = own
            self._art[key] = [item for item in items if _is_art(item.node)]
        return self._art[key]

    def _own(self, sheet: Sheet) -> list[Item]:
        shapes = ShapeReader(sheet, self.styles, self.pictures, self.canvas)
        ids = _Ids(sheet)
        items = list(self._walk(shapes, sheet.tree, SLIDE, ids))
        if not sheet.is_slide:
            art = (item._replace(element=item.element.replace(locked=True)) for item in items)
            return [locked if _is_art(item.node) else item for item, locked in zip(items, art, strict=True)]
        return _animated([_connected(item, ids) for item in items], sheet, ids)

    def _walk(self, shapes: ShapeReader, group: Node, space: Space, ids: _Ids) -> Iterator[Item]:
        sheet = shapes.sheet
        for node in shapes_in(group):
            shape = main_form(node)
            if is_on(identity(shape), "hidden") or (own := spot_of(sheet.ancestry(shape))) is None:
                continue
            spot = space.outward(own)
            if not sheet.is_slide and not _meets(spot, self.canvas):  # Swatches and notes beside a template.
                continue
            if node.tag == f"{P}grpSp" and _opens(shapes, node, spot):
                name, members = ids.name(node), list(self._walk(shapes, node, space.within(node), ids))
                if sheet.is_slide and members:
                    yield Item(placed(spot, type="group", keep_aspect=True).replace(id=name), sheet, node, spot)
                    members = [m._replace(element=m.element.replace(parent=m.element.parent or name)) for m in members]
                yield from members
            elif item := shapes.item(node, spot):
                yield item._replace(element=item.element.replace(id=ids.name(node)))


class _Ids:
    """Ids that a person can type: a placeholder's role, or else the shape's name."""

    def __init__(self, sheet: Sheet) -> None:
        self._prefix = "" if sheet.is_slide else "layout." if sheet.parent else "master."
        self._taken, self._counts = {CANVAS, BACKGROUND}, Counter[str]()
        self.by_number: dict[str, str] = {}  # From the file's own ids, which connectors use.

    def name(self, node: Node) -> str:
        shape = main_form(node)
        names, mark = identity(shape), placeholder(shape)
        stem = "" if names is None else names.get("name", "")
        if not _CHOSEN_NAME.fullmatch(stem) or (not self._prefix and stem.startswith(("layout.", "master."))):
            role = _NAMES.get(mark.get("type", "obj")) if mark is not None and name_of(shape) == "sp" else None
            stem = role or snake_case(stem[:200])[:40].strip("_") or "shape"
        name = stem = stem if mark is not None else self._prefix + stem
        while name in self._taken:
            self._counts[stem] += 1
            name = f"{stem}_{self._counts[stem] + 1}"
        self._taken.add(name)
        for member in shape.iter(f"{P}cNvPr"):  # A group that is read as one stands for all that it holds.
            self.by_number[member.get("id", "")] = name
        return name


def read(source: Source, fonts: FontBook) -> Design:
    deck = Deck(source.data)
    if not deck.slides:
        raise InputError("the deck has no slides")
    reader = Reader(deck)
    pages, templates = tuple(map(reader.page, deck.slides)), tuple(map(reader.page, deck.templates))
    main = Counter(slide.master for slide in deck.slides).most_common(1)[0][0]
    assets = Assets(source.path.absolute().parent, reader.pictures)
    return Design(pages, assets, source, templates, main.theme.brand, tuple(notes_on(deck, pages, fonts)))


def _is_art(node: Node | None) -> bool:
    return node is not None and placeholder(main_form(node)) is None


def _meets(spot: Spot, canvas: Rect) -> bool:
    box = spot.box.rotated(spot.angle)
    return box.right >= 0 and box.bottom >= 0 and box.x <= canvas.width and box.y <= canvas.height


def _opens(shapes: ShapeReader, group: Node, spot: Spot) -> bool:
    """Whether a group's members are elements: on a slide if it has content, on a template if it frames the slide."""
    if not shapes.sheet.is_slide:
        return shapes.spans(spot) and len(shapes_in(group)) <= _FEW_PARTS
    if len(shapes_in(group)) > _MOST_PARTS:
        return False
    has_words = any((node.text or "").strip() for node in group.iter(f"{A}t"))
    return has_words or next(group.iter(f"{P}pic", f"{P}graphicFrame"), None) is not None


def _connected(item: Item, ids: _Ids) -> Item:
    if item.node is None or item.node.tag != f"{P}cxnSp":
        return item
    ends = (ids.by_number.get(end.get("id", "")) for end in item.node.iter(f"{A}stCxn", f"{A}endCxn"))
    if not (connects := tuple(name for name in ends if name)):
        return item
    return item._replace(element=item.element.replace(drawing=structs.replace(item.element.drawn, connects=connects)))


def _animated(items: list[Item], slide: Sheet, ids: _Ids) -> list[Item]:
    """Text that only builds up by paragraphs is left unmarked, as it takes the place of nothing."""
    effects = (node for node in slide.root.iter(f"{P}cTn") if node.get("presetClass") in ("entr", "exit"))
    targets = (target for effect in effects for target in effect.iter(f"{P}spTgt") if not len(target))
    names: set[object] = {name for target in targets if (name := ids.by_number.get(target.get("spid", "")))}
    for place, item in enumerate(items):
        if (element := item.element).id in names or element.parent in names:
            names.add(element.id)
            items[place] = item._replace(element=element.replace(drawing=structs.replace(element.drawn, animated=True)))
    return items


def _with_roles(items: list[Item], canvas: Rect) -> list[Item]:
    """Roles that only the whole slide shows: a text box that serves as its title, and a picture as its backdrop."""
    texts = [item.element for item in items if item.element.is_text and not item.element.locked]
    title = None
    if texts and not any(element.type == "title" for element in texts):
        first = min(texts, key=lambda element: (-(element.font_size or 0), element.rect.y))
        is_short = len(first.text or "") <= 120 and (first.text or "").strip().count("\n") < 2
        is_high = first.rect.center_y < _TITLE_ZONE * canvas.height and first.rect.width > 0.25 * canvas.width
        title = first if is_short and is_high and not first.parent and not first.rotation else None
    for place, item in enumerate(items):
        element = item.element
        if element is title:
            items[place] = item._replace(element=element.replace(type="title"))
        elif element.type == "image" and not element.parent and element.rect.area >= 0.97 * canvas.area:
            over = (other.element for other in items[place + 1 :])
            if any(other.type == "title" for other in over):
                items[place] = item._replace(element=element.replace(keep_aspect=UNSET))
    return items
