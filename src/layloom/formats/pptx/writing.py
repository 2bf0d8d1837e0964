"""Making one slide, layout or master what its page now says."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from layloom.document import Element, InputError, Page, located
from layloom.formats.pptx.adding import Builder
from layloom.formats.pptx.canvases import spread
from layloom.formats.pptx.connectors import Connector, reattach, spot_on
from layloom.formats.pptx.deck import Sheet, forms, placeholder, shapes_in
from layloom.formats.pptx.editing import Editor, scale_of
from layloom.formats.pptx.graphics import crop_to_cover
from layloom.formats.pptx.markup import A, Node, P
from layloom.formats.pptx.placement import place, transform_of
from layloom.formats.pptx.removing import references, remove_shape, unlink
from layloom.formats.pptx.restyling import Wording
from layloom.formats.pptx.shapes import Item
from layloom.render.scene import Scene

Stretch = tuple[float, float]  # The new canvas's width and height over the old one's.


@dataclass
class Plan:
    """A sheet, as it was and as it should be. A new slide has no items."""

    sheet: Sheet
    page: Page
    items: Sequence[Item] = ()
    words: dict[str, Wording] = field(default_factory=dict)
    connectors: Sequence[Connector] = ()

    @property
    def own(self) -> list[tuple[Item, Node]]:
        """The shapes that are in its own part."""
        return [(item, item.node) for item in self.items if item.sheet is self.sheet and item.node is not None]


def write_sheet(plan: Plan, editor: Editor, stretch: Stretch | None) -> None:
    sheet, used = plan.sheet, references(plan.sheet.root)
    wanted = {element.id: element for element in plan.page.elements}
    if stretch:
        _spread_the_rest(sheet, sheet.tree, {node for _, node in plan.own}, stretch)
        for fill in sheet.root.iterfind(f"{P}cSld/{P}bg/{P}bgPr/{A}blipFill"):
            crop_to_cover(fill, stretch[1], stretch[0])
    _remove_missing(plan, wanted)
    _edit(plan, wanted, editor, everything=stretch is not None)
    for item in plan.items:
        if item.node is None and item.element.id in wanted:
            editor.paint_background(item.element, wanted[item.element.id])
    nodes = {item.element.id: node for item, node in plan.own} | _add_new(plan, editor)
    _reorder(nodes[name] for name in wanted if name in nodes)
    for connector in plan.connectors:
        reattach(sheet, connector)
    unlink(sheet, used)


def _edit(plan: Plan, wanted: Mapping[str, Element], editor: Editor, everything: bool) -> None:
    """On a new canvas, even a shape that is to stay as it was may now inherit something else."""
    moved: set[object] = set()  # Groups whose members have gone with them.
    carried: dict[object, float] = {}  # Those whose members say nothing else, with how much they grew.
    for item, node in plan.own:
        old = item.element
        if (new := wanted.get(old.id)) is None:
            continue
        new = new if new.is_placed else new.replace(box=old.box)
        if new == old and not everything and old.parent not in moved:
            continue
        with located(f"element {old.id!r}"):
            if old.parent in carried:
                new = _grown(old, new, carried[old.parent])
            else:
                editor.move(item, node, new)
            if old.type != "group":
                editor.set_type(item, node, new, plan.words[old.id])
                editor.paint(item, node, new)
                continue
        moved.add(old.id)
        if old.parent in carried or not _has_moved_member(old.id, plan, wanted):
            carried[old.id] = scale_of(old, new)


def _grown(old: Element, new: Element, scale: float) -> Element:
    if scale == 1:
        return new
    size = old.font_size * scale if old.font_size and new.font_size == old.font_size else new.font_size
    return new.replace(box=tuple(value * scale for value in old.rect), font_size=size)


def _has_moved_member(group: str, plan: Plan, wanted: Mapping[str, Element]) -> bool:
    family: set[object] = {group}
    for old in (item.element for item in plan.items):
        if old.parent in family:
            family.add(old.id)
            new = wanted.get(old.id, old)
            if (new.box, new.rotation) != (old.box, old.rotation):
                return True
    return False


def _remove_missing(plan: Plan, wanted: Mapping[str, Element]) -> None:
    art = [item.element.id for item in plan.items if item.sheet is not plan.sheet and item.node is not None]
    if art and not any(name in wanted for name in art):
        plan.sheet.root.set("showMasterSp", "0")
    elif plan.sheet.is_slide and (missing := [name for name in art if name not in wanted]):
        raise InputError(f"{missing[0]!r} belongs to the master or layout; remove it there, or remove all such art")
    holders = {group for item, node in plan.own if item.element.id in wanted for group in node.iterancestors()}
    for item, node in plan.own:
        if item.element.id not in wanted and node not in holders:
            remove_shape(plan.sheet, node)


def _add_new(plan: Plan, editor: Editor) -> dict[str, Node]:
    if not (new := set(plan.page.ids) - {item.element.id for item in plan.items}):
        return {}
    scene = Scene(plan.page, editor.fonts, editor.assets)
    layers = [layer for layer in scene.layers if layer.element.id in new]
    if not plan.items and layers and _is_backdrop(scene):
        editor.paint_background(Element(id="none"), layers.pop(0).element)
    builder = Builder(plan.sheet, scene)
    return {layer.element.id: node for layer in layers if (node := builder.add(layer)) is not None}


def _is_backdrop(scene: Scene) -> bool:
    """Whether the lowest element is one plain colour all over the page, and so can be a slide's background."""
    layer = scene.layers[0]
    is_solid = layer.stated and layer.fill is not None and layer.fill.alpha * layer.opacity == 1
    is_plain = is_solid and not layer.picture and not layer.label
    return layer.kind == "background" and is_plain and layer.box == scene.page.canvas


def _reorder(nodes: Iterable[Node]) -> None:
    """Put the shapes of each group in this order. Others keep their places."""
    families: dict[Node, list[Node]] = {}
    for node in nodes:
        if (parent := node.getparent()) is not None:
            families.setdefault(parent, []).append(node)
    for parent, members in families.items():
        turns, known = iter(members), set(members)
        if (children := [next(turns) if node in known else node for node in parent]) != list(parent):
            parent[:] = children


def _spread_the_rest(sheet: Sheet, group: Node, known: set[Node], stretch: Stretch) -> None:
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
