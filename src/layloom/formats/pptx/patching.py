"""Writing a design back into the deck that it came from.

Every change is planned against the untouched deck. Masters are then written before layouts, and those before slides,
so that each states only what it no longer inherits.
"""

from collections.abc import Iterator, Sequence

from layloom.document import Design, Element, InputError, Page, located
from layloom.formats.pptx.adding import add_slide
from layloom.formats.pptx.canvases import rescaled, set_size, slide_size
from layloom.formats.pptx.connectors import connectors_on
from layloom.formats.pptx.deck import Deck, Sheet
from layloom.formats.pptx.editing import Editor
from layloom.formats.pptx.markup import Node
from layloom.formats.pptx.reading import Reader
from layloom.formats.pptx.removing import keep_slides
from layloom.formats.pptx.restyling import wording_of
from layloom.formats.pptx.writing import Plan, write_sheet
from layloom.typography import FontBook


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
        shapes = ((item.element, node) for item, node in plan.own if item.element.type != "group")
        plan.words = {element.id: wording_of(reader.styles, plan.sheet, node) for element, node in shapes}
        plan.connectors = list(connectors_on(plan.sheet))
    stretch = (size[0] / old_width, size[1] / old_height) if is_resized else None
    if is_resized:
        set_size(deck, *size)
    for plan in plans:
        with located(plan.sheet.id):
            write_sheet(plan, Editor(deck, plan.sheet, reader.styles, design.assets, fonts), stretch)
    keep_slides(deck, [plan.sheet for plan in slides])
    deck.package.drop_unreachable()


def _slide_plans(reader: Reader, pages: Sequence[Page]) -> Iterator[Plan]:
    waiting: dict[object, Sheet] = {slide.id: slide for slide in reader.deck.slides}
    for number, page in enumerate(pages, 1):
        if slide := waiting.pop(page.id, None):
            yield Plan(slide, page, reader.items(slide))
        else:
            titled = any(element.kind == "title" and element.text for element in page.elements)
            slide = add_slide(reader.deck, f"page {number}", titled)
            if any(element.id.startswith(("master.", "layout.")) for element in page.elements):
                slide.root.set("showMasterSp", "0")  # The page brings its own.
            yield Plan(slide, page)


def _template_plans(
    reader: Reader, given: Sequence[Page], slides: Sequence[Plan], size: tuple[float, float]
) -> Iterator[Plan]:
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
        was = {element.id: element for element in old.elements}
        changed = {element.id for element in page.elements if element != was.get(element.id)}
        followed = {item.element.id: copies[node] for item, node in Plan(sheet, old, items).own if node in copies}
        page = rescaled(page, *size, stretch=True)
        elements = (e if e.id in changed else followed.get(e.id, e) for e in page.elements)
        yield Plan(sheet, page.with_elements(elements), items)
