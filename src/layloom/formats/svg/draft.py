"""A copy of a file's tree, and the small edits that every patch is made of."""

import copy
from collections.abc import Iterator, Sequence

from lxml import etree

from layloom.document import Rect
from layloom.document.validate import fresh_id
from layloom.formats.svg import labels
from layloom.formats.svg.matrix import Matrix, figure, parse_transform
from layloom.formats.svg.parsing import XLINK_HREF, Node, new_node, references, tag_of, wrap
from layloom.formats.svg.parts import Part, Window
from layloom.formats.svg.reading import Reading
from layloom.formats.svg.styles import declarations, restyle
from layloom.formats.trees import remove


class Draft:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.root = copy.deepcopy(reading.root.getroottree()).getroot()
        self.twins = dict(zip(reading.root.iter(), self.root.iter(), strict=True))
        self.ids = set(reading.styles.ids)
        names = (name for node in reading.root.iter(etree.Element) for name in references(node))
        self._referenced = {reading.styles.ids[name] for name in names if name in reading.styles.ids}
        self._unshared: dict[Part, Node] = {}
        self._holders: dict[Part, Node] = {}
        self._released: set[tuple[Part, str]] = set()

    def node(self, part: Part) -> Node:
        """The node that draws this part and no other. A `<use>` on the way to it becomes a copy of what it used."""
        if not part.is_copy or part.parent is None:
            return self.twins[part.node]
        if part not in self._unshared:
            outer = self.node(part.parent)
            if tag_of(part.parent.node) == "use":
                self._unshared[part] = self._expand(outer, part.parent, part)
            else:
                self._unshared[part] = outer[part.parent.node.index(part.node)]
        return self._unshared[part]

    def is_shared(self, part: Part) -> bool:
        """Whether copies elsewhere would show a change to its node."""
        return not part.is_copy and part.node in self._referenced

    def holder(self, part: Part) -> Node:
        """The part's node, or the outermost group that has been put round it."""
        return self._holders[part] if part in self._holders else self.node(part)

    def enclose(self, part: Part, attributes: dict[str, str] | None = None) -> Node:
        self.settle(part)
        self._holders[part] = wrap(self.holder(part), "g", attributes)
        return self._holders[part]

    def settle(self, part: Part) -> None:
        """Find the nodes of a copy's siblings while they are still where the original has them."""
        for sibling in part.parent.children if part.parent and part.is_copy else ():
            self.node(sibling)

    def carry(self, part: Part, change: Matrix) -> None:
        """Transform the part on the canvas."""
        outer = _outer(part)
        if part not in self._holders and (
            self.is_shared(part) or tag_of(part.node) in ("svg", "symbol") or "transform" in part.style
        ):
            self.enclose(part)
        holder = self.holder(part)
        set_transform(holder, outer.inverse @ change @ outer @ parse_transform(holder.get("transform")))

    def crop(self, part: Part, box: Rect, frame: Matrix, radii: Sequence[float] = (0, 0, 0, 0)) -> None:
        """Show only what lies in a box, which `frame` puts on the canvas. Corners go clockwise from the top left."""
        name = fresh_id("crop", self.ids)
        holder = self.enclose(part, {"clip-path": f"url(#{name})"})
        a, b, c, d = (min(radius, box.width / 2, box.height / 2) for radius in radii)
        if a == b == c == d:
            window = new_node(holder, "rect", rect_attributes(box) | ({"rx": figure(a)} if a else {}))
        else:
            x, y, right, bottom = box.edges
            sides = [(f"M{x} {y + a}", a, a, -a), (f"H{right - b}", b, b, b)]
            sides += ((f"V{bottom - c}", c, -c, c), (f"H{x + d}", d, -d, -d))
            steps = (f"{side}a{r:g} {r:g} 0 0 1 {across:g} {down:g}" for side, r, across, down in sides)
            window = new_node(holder, "path", {"d": "".join(steps) + "Z"})
        set_transform(window, _outer(part).inverse @ frame)
        holder.insert(0, clip := new_node(holder, "clipPath", {"id": name}))
        clip.append(window)

    def remove(self, part: Part) -> None:
        self.settle(part)
        holder = self.holder(part)
        if not part.is_copy and any(node in self._referenced for node in part.node.iter()):
            self.drop_marks(holder)
            wrap(holder, "defs")  # Something else still draws with it.
        else:
            remove(holder)

    def restyle(self, part: Part, changes: dict[str, str | None], original: Node | None = None) -> None:
        """Set properties on the part's node, or on one of the spans in it."""
        node = self.node(part)
        if original is not None and original is not part.node:
            node = next(own for old, own in zip(part.node.iter(), node.iter(), strict=False) if old is original)
        restyle(node, changes, self.reading.styles.declared(part.node if original is None else original))

    def switch_off(self, part: Part, effect: str) -> None:
        """Take a clip, a mask or a filter off the part."""
        if effect == "overflow":
            self.restyle(part, {"overflow": "visible"})
            return
        is_inline = any(name == effect for name, _, _ in declarations(part.node.get("style", "")))
        is_ruled = effect in self.reading.styles.declared(part.node) and (not is_inline or "class" in part.node.attrib)
        self.restyle(part, {effect: "none" if is_ruled else None})

    def release(self, group: Part, window: Window | None, tops: set[Part], exempt: set[Part]) -> None:
        """Hand a group's window, or with none its filter, down to the things in it, so that each can take it along.

        `tops` are the parts that things are made of, and those that are `exempt` do not get it.
        """
        effect = window.effect if window else "filter"
        if (group, effect) in self._released:
            return
        self._released.add((group, effect))
        self.switch_off(group, effect)
        members = list(_members(group, tops))
        for part in members:
            if part in exempt or (window.leaves_whole(part) if window else _is_covered(part, members)):
                continue
            if window and effect == "overflow":
                self.crop(part, window.box, Matrix())
                continue
            between = group.matrix.inverse @ _outer(part)
            if between.text:
                set_transform(self.enclose(part), between)
            set_transform(self.enclose(part, {effect: group.style[effect]}), between.inverse)

    def drop_marks(self, top: Node) -> None:
        for node in top.iter(etree.Element):
            for key in (labels.ID, labels.NODES, labels.TYPE):
                node.attrib.pop(key, None)

    def _expand(self, use: Node, user: Part, target: Part) -> Node:
        own = copy.deepcopy(target.node)
        for node in own.iter(etree.Element):
            if (name := node.attrib.pop("id", None)) and "data-name" not in node.attrib:
                node.set("data-name", name)
        own.tail = None
        if tag_of(own) in ("symbol", "svg"):
            own.tag = new_node(own, "svg").tag
            own.attrib.update({key: use.attrib[key] for key in ("width", "height") if key in use.attrib})
        offset = (_outer(user) @ parse_transform(user.node.get("transform"))).inverse @ user.matrix
        set_transform(use, parse_transform(use.get("transform")) @ offset)
        for key in ("href", XLINK_HREF, "x", "y", "width", "height"):
            use.attrib.pop(key, None)
        use.tag = new_node(use, "g").tag
        use.append(own)
        return own


def set_transform(node: Node, matrix: Matrix) -> None:
    if text := matrix.text:
        node.set("transform", text)
    else:
        node.attrib.pop("transform", None)


def rect_attributes(box: Rect) -> dict[str, str]:
    return dict(zip(("x", "y", "width", "height"), map(figure, box), strict=True))


def _outer(part: Part) -> Matrix:
    return part.parent.matrix if part.parent else Matrix()


def _members(group: Part, tops: set[Part]) -> Iterator[Part]:
    for part in group.children:
        if part not in tops and any(inner in tops for inner in part.walk()):
            yield from _members(part, tops)
        else:
            yield part


def _is_covered(part: Part, members: list[Part]) -> bool:
    """Whether it lies on an earlier member, which is then the one that casts the group's shadow."""
    window = (Window("filter", other.box, 0) for other in members[: members.index(part)] if other.kind != "text")
    return any(under.spares(part.box) for under in window)
