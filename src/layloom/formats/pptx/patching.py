"""Writing a design back into the deck that it came from.

Every change is planned against the untouched deck. Masters are then written before layouts, and those before slides,
so that each states only what it no longer inherits.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from layloom.document import Design, Element, InputError, Page, located
from layloom.formats.pptx.adding import Builder, add_slide
from layloom.formats.pptx.canvases import rescaled, set_size, slide_size, spread
from layloom.formats.pptx.connectors import Connector, connectors_on, reattach, spot_on
from layloom.formats.pptx.deck import Deck, Sheet, forms, placeholder, shapes_in
from layloom.formats.pptx.editing import Editor, scale_of
from layloom.formats.pptx.graphics import crop_to_cover
from layloom.formats.pptx.markup import A, Node, P
from layloom.formats.pptx.placement import place, transform_of
from layloom.formats.pptx.reading import Reader
from layloom.formats.pptx.removing import keep_slides, references, remove_shape, unlink
from layloom.formats.pptx.restyling import Wording, wording_of
from layloom.formats.pptx.shapes import Item
from layloom.formats.pptx.text import Styles
from layloom.render.scene import Scene
from layloom.typography import FontBook


@dataclass
class _Plan:
    """A sheet, as it was and as it should be."""

    sheet: Sheet
    page: Page
    items: Sequence[Item] = ()
    words: dict[str, Wording] = field(default_factory=dict)
    connectors: Sequence[Connector] = ()


def patch(design: Design, fonts: FontBook) -> bytes:
    if design.source is None:
        raise InputError("the design did not come from a deck")
    deck = Deck(design.source.data)
    write_pages(deck, design, fonts)
    return deck.package.save()


def write_pages(deck: Deck, design: Design, fonts: FontBook) -> None:
    """Make the deck hold the design's pages. A page whose id is not a slide's becomes a new one."""
    reader, (old_width, old_height) = Reader(deck), deck.size
    is_resized = any((page.width, page.height) != reader.size for page in design.pages) or not design.pages
    size = slide_size(design.pages) if is_resized else reader.size
    slides = list(_slide_plans(reader, [rescaled(page, *size) for page in design.pages]))
    plans = [*_template_plans(reader, design.templates, slides, size), *slides]
    plans = [plan for plan in plans if is_resized or plan.page.elements != tuple(item.element for item in plan.items)]
    for plan in plans:
        own = ((item.element.id, item.node) for item in plan.items if item.sheet is plan.sheet)
        plan.words = {name: wording_of(reader.styles, plan.sheet, node) for name, node in own if node is not None}
        plan.connectors = list(connectors_on(plan.sheet))
    stretch = (size[0] / old_width, size[1] / old_height) if is_resized else None
    if is_resized:
        set_size(deck, *size)
    for plan in plans:
        with located(plan.sheet.id):
            _write(plan, Editor(deck, plan.sheet, Styles(deck), design.assets, fonts), stretch)
    keep_slides(deck, [plan.sheet for plan in slides])
    deck.package.drop_unreachable()


def _slide_plans(reader: Reader, pages: Sequence[Page]) -> Iterator[_Plan]:
    waiting: dict[object, Sheet] = {slide.id: slide for slide in reader.deck.slides}
    for number, page in enumerate(pages, 1):
        if slide := waiting.pop(page.id, None):
            yield _Plan(slide, page, reader.items(slide))
        else:
            titled = any(element.kind == "title" and element.text for element in page.elements)
            slide = add_slide(reader.deck, f"page {number}", titled)
            if any(element.id.startswith(("master.", "layout.")) for element in page.elements):
                slide.root.set("showMasterSp", "0")  # The page brings its own.
            yield _Plan(slide, page)


def _template_plans(
    reader: Reader, given: Sequence[Page], slides: Sequence[_Plan], size: tuple[float, float]
) -> Iterator[_Plan]:
    """Where the design leaves a template as it was, it follows the slides' copies of its art, and their size."""
    copies: dict[Node | None, Element] = {}
    for plan in reversed(slides):
        wanted = {element.id: element for element in plan.page.elements}
        art = (item for item in plan.items if item.sheet is not plan.sheet)
        copies |= {item.node: new for item in art if (new := wanted.get(item.element.id, item.element)) != item.element}
    pages = {page.id: page for page in given}
    for sheet in reader.deck.templates:
        items = reader.items(sheet)
        old = reader.page(sheet, items)
        page = pages.get(sheet.id, old)
        changed = {element.id for element in page.elements if element not in old.elements}
        followed = {
            i.element.id: copies[i.node] for i in items if i.node is not None and i.node in copies and i.sheet is sheet
        }
        page = rescaled(page, *size, stretch=True)
        elements = (e if e.id in changed else followed.get(e.id, e) for e in page.elements)
        yield _Plan(sheet, page.with_elements(elements), items)


def _write(plan: _Plan, editor: Editor, stretch: tuple[float, float] | None) -> None:
    sheet, used = plan.sheet, references(plan.sheet.root)
    own = [item for item in plan.items if item.sheet is sheet and item.node is not None]
    wanted = {element.id: element for element in plan.page.elements}
    if stretch:
        _spread_the_rest(sheet, sheet.tree, {item.node for item in own}, stretch)
        for fill in sheet.root.iterfind(f"{P}cSld/{P}bg/{P}bgPr/{A}blipFill"):
            crop_to_cover(fill, stretch[1], stretch[0])
    _remove_missing(plan, wanted)
    moved_groups: dict[object, float | None] = {}  # With the scale of its members, if they are only carried along.
    for item in own:
        old = item.element
        if item.node is None or (new := wanted.get(old.id)) is None:
            continue
        if (
            (new := new if new.is_placed else new.replace(box=old.box)) == old
            and not stretch
            and old.parent not in moved_groups
        ):
            continue
        with located(f"element {old.id!r}"):
            scale = moved_groups.get(old.parent)
            if scale is None:
                editor.move(item, item.node, new)
            elif scale != 1:
                new = (
                    new.replace(
                        box=tuple(value * scale for value in old.rect),
                        font_size=old.font_size and old.font_size * scale,
                    )
                    if new.font_size == old.font_size
                    else new
                )
            if old.type == "group":
                is_carrying = scale is None and not _has_moved_member(old.id, own, wanted)
                moved_groups[old.id] = scale_of(old, new) if is_carrying else scale
                continue
            editor.set_type(item, item.node, new, plan.words[old.id])
            editor.paint(item, item.node, new)
    _add_and_order(plan, editor)
    for connector in plan.connectors:
        reattach(sheet, connector)
    unlink(sheet, used)


def _has_moved_member(group: str, items: Sequence[Item], wanted: Mapping[str, Element]) -> bool:
    family: set[object] = {group}
    for old in (item.element for item in items):
        if old.parent in family:
            family.add(old.id)
            new = wanted.get(old.id, old)
            if (new.box, new.rotation) != (old.box, old.rotation):
                return True
    return False


def _remove_missing(plan: _Plan, wanted: Mapping[str, Element]) -> None:
    art = [item.element.id for item in plan.items if item.sheet is not plan.sheet and item.node is not None]
    if art and not any(name in wanted for name in art):
        plan.sheet.root.set("showMasterSp", "0")
    elif plan.sheet.is_slide and (missing := [name for name in art if name not in wanted]):
        raise InputError(f"{missing[0]!r} belongs to the master or layout; remove it there, or remove all such art")
    kept = [item.node for item in plan.items if item.element.id in wanted and item.node is not None]
    holders = {group for node in kept for group in node.iterancestors()}
    for item in plan.items:
        if (
            item.sheet is plan.sheet
            and item.node is not None
            and item.element.id not in wanted
            and item.node not in holders
        ):
            remove_shape(plan.sheet, item.node)


def _add_and_order(plan: _Plan, editor: Editor) -> None:
    nodes = {item.element.id: item.node for item in plan.items if item.sheet is plan.sheet}
    known = {item.element.id: item for item in plan.items}
    new = {element.id for element in plan.page.elements if element.id not in known}
    for element in plan.page.elements:
        if element.id in known and known[element.id].node is None:
            editor.paint_background(known[element.id].element, element)
    if new:
        scene = Scene(plan.page, editor.fonts, editor.assets)
        builder = Builder(plan.sheet, scene)
        if not plan.items and scene.layers and _is_backdrop(scene):
            editor.paint_background(Element(id="none"), scene.layers[0].element)
            new.discard(scene.layers[0].element.id)
        nodes |= {layer.element.id: builder.add(layer) for layer in scene.layers if layer.element.id in new}
    ordered = [node for name in plan.page.ids if (node := nodes.get(name)) is not None]
    families: dict[Node | None, list[Node]] = {}
    for node in ordered:
        families.setdefault(node.getparent(), []).append(node)
    for parent, members in families.items():
        if parent is not None:
            turns, known_nodes = iter(members), set(members)
            if (children := [next(turns) if node in known_nodes else node for node in parent]) != list(parent):
                parent[:] = children


def _is_backdrop(scene: Scene) -> bool:
    """Whether a new slide's lowest element is one plain colour all over it, and so can be its background."""
    layer = scene.layers[0]
    is_plain = (
        layer.stated and not layer.picture and not layer.label and layer.fill is not None and layer.fill.alpha == 1
    )
    return layer.kind == "background" and is_plain and layer.opacity == 1 and layer.box == scene.page.canvas


def _spread_the_rest(sheet: Sheet, group: Node, known: set[Node | None], stretch: tuple[float, float]) -> None:
    """What does not show, such as an empty placeholder or a hidden shape, keeps its share of the slide."""
    for node in shapes_in(group):
        if node in known:
            continue
        if any(member in known for member in node.iterdescendants()):
            _spread_the_rest(sheet, node, known, stretch)
            continue
        for shape in forms(node):
            if transform_of(shape) is not None and (spot := spot_on(sheet, shape)):
                place(shape, spread(spot, *stretch, rigid=placeholder(shape) is None))
