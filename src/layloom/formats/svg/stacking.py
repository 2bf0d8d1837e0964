"""Paint order: putting in the elements that are new, and those that have changed their place in the stack."""

import math
from collections.abc import Collection, Iterator, Mapping

from lxml import etree

from layloom.document import Assets, Page
from layloom.document.validate import fresh_id
from layloom.formats.svg import labels
from layloom.formats.svg.draft import Draft, set_transform
from layloom.formats.svg.matrix import Matrix, figure
from layloom.formats.svg.parsing import Node, new_node, parse, tag_of
from layloom.formats.svg.parts import Part
from layloom.formats.svg.styles import INHERITED, Style, css, opacity
from layloom.formats.svg.things import is_frame
from layloom.render.drawing import element_markup
from layloom.render.markup import printable, tag
from layloom.typography import FontBook


def stack(
    draft: Draft,
    page: Page,
    drawn_by: Mapping[str, list[Part]],
    restacked: Collection[str],
    assets: Assets,
    fonts: FontBook,
) -> None:
    """Each goes just under the next element that stays where it is, or on top of all."""
    added = [element.id for element in page.elements if element.id not in drawn_by]
    markups = element_markup(page, added, assets, fonts, draft.ids) if added else {}

    def nodes(names: list[str], parent: Part) -> Iterator[Node]:
        for name in names:
            if name in markups:
                yield _placed(_drawn(draft, name, markups[name]), INHERITED, Matrix(), 1, parent)
            for part in drawn_by.get(name, ()):
                draft.settle(part)
                home, share = part.parent or part, math.prod(opacity(group.style) for group in part.ancestors())
                yield _placed(draft.holder(part), home.style, home.matrix, share, parent)

    waiting: list[str] = []
    for element in page.elements:
        if element.id in restacked or element.id not in drawn_by:
            waiting.append(element.id)
        elif waiting:
            point = _insertion_point(drawn_by[element.id][0], draft)
            draft.settle(point)
            for node in nodes(waiting, point.parent or point):
                draft.holder(point).addprevious(node)
            waiting = []
    draft.root.extend(list(nodes(waiting, draft.reading.survey.top)))


def _insertion_point(part: Part, draft: Draft) -> Part:
    """The part, or the outermost group round it whose clip or opacity a newcomer must stay out of."""
    point = part
    for group in part.ancestors():
        is_closed = group.is_filtered or opacity(group.style) < 1 or tag_of(group.node) in ("switch", "use", "a")
        if group.parent and (is_closed or not all(is_frame(w, draft.reading.canvas) for w in group.windows)):
            point = group
    return point


def _drawn(draft: Draft, name: str, markup: str) -> Node:
    node = parse(tag("svg", markup, xmlns=etree.QName(draft.root).namespace).encode())[0]
    node.set("id", printable(fresh_id(f"{name}-", draft.ids) if name in draft.ids else name))
    node.set(labels.ID, printable(name))
    return node


def _placed(node: Node, style: Style, matrix: Matrix, share: float, parent: Part) -> Node:
    """The node, in a group if it needs one to look in a new parent as it did under that style and matrix."""
    changes = {key: style[key] for key in INHERITED if parent.style[key] != style[key]}
    changes |= {"opacity": figure(share)} if share < 1 else {}
    between = parent.matrix.inverse @ matrix
    if not changes and not between.text:
        return node
    group = new_node(node, "g", {"style": css(changes)} if changes else {})
    set_transform(group, between)
    group.append(node)
    return group
