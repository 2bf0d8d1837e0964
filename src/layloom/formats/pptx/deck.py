"""A deck's slides, layouts and masters, and what each inherits from the next."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from lxml import etree

from layloom.document import InputError
from layloom.formats.pptx.markup import MC, PIXEL, A, Node, P, R, first, is_on, name_of, number
from layloom.formats.pptx.package import Link, Package
from layloom.formats.pptx.theme import Theme

SHAPES = ("sp", "pic", "cxnSp", "grpSp", "graphicFrame", "contentPart", "AlternateContent")
MARGINAL_ROLES = ("dt", "ftr", "sldNum", "hdr")
_MARKS = etree.ETXPath(f"*/{P}nvPr/{P}ph")  # Compiled, as it is asked many times of each shape.
_USUAL_SIZE = (9_144_000, 6_858_000)
_OTHER_FILES = {"document": "a Word document", "workbook": "an Excel workbook"}


@dataclass(eq=False)
class Sheet:
    """A slide, a layout or a master."""

    id: str
    part: str
    package: Package
    parent: Sheet | None
    theme: Theme = field(init=False)

    def __post_init__(self) -> None:
        if self.root.find(f"{P}cSld/{P}spTree") is None:
            raise InputError(f"it is damaged: the part {self.part} has no tree of shapes")
        roles = self.root.find(f"{P}clrMapOvr/{A}overrideClrMapping" if self.parent else f"{P}clrMap")
        if self.parent and roles is None:
            self.theme = self.parent.theme
            return
        parts = self.package.linked(self.master.part, "theme")
        self.theme = Theme(self.package.xml(parts[0]) if parts else None, {} if roles is None else dict(roles.items()))

    @property
    def root(self) -> Node:
        return self.package.xml(self.part)

    @property
    def tree(self) -> Node:
        return self.root.findall(f"{P}cSld/{P}spTree")[0]

    @property
    def is_slide(self) -> bool:
        return name_of(self.root) == "sld"

    @property
    def master(self) -> Sheet:
        return self.parent.master if self.parent else self

    @property
    def lineage(self) -> list[Sheet]:
        """Itself, then what it inherits from."""
        return [self, *(self.parent.lineage if self.parent else ())]

    @property
    def backers(self) -> list[Sheet]:
        """The master and layout whose art shows on it, bottom first."""
        return [*self.parent.backers, self.parent] if self.parent and is_on(self.root, "showMasterSp", True) else []

    @cached_property
    def links(self) -> dict[str, Link]:
        return self.package.links(self.part)

    def target(self, node: Node | None, key: str = "embed") -> str:
        """The part that one of its nodes refers to, or nothing."""
        link = None if node is None else self.links.get(node.get(f"{R}{key}", ""))
        return link.target if link else ""

    def ancestry(self, shape: Node) -> list[Node]:
        """A shape, then the layout's and the master's placeholders that it takes its place and style from."""
        if self.parent is None or (own := placeholder(shape)) is None:
            return [shape]
        above = self.parent._placeholder_for(own)
        return [shape, *(self.parent.ancestry(shape)[1:] if above is None else self.parent.ancestry(above))]

    @cached_property
    def _placeholders(self) -> list[tuple[Node, Node]]:
        return [
            (shape, mark) for shape in map(main_form, shapes_in(self.tree)) if (mark := placeholder(shape)) is not None
        ]

    def _placeholder_for(self, wanted: Node) -> Node | None:
        """A layout's placeholder is matched by index and a master's by role, but writers are careless with both."""
        candidates = [(shape, mark) for shape, mark in self._placeholders if role_of(mark) == role_of(wanted)]
        if self.parent is None:
            return candidates[0][0] if candidates else None
        by_index = [shape for shape, mark in candidates if mark.get("idx", "0") == wanted.get("idx", "0")]
        by_type = [shape for shape, mark in candidates if mark.get("type") == wanted.get("type")]
        by_role = [shape for shape, _ in candidates if role_of(wanted) != "body"]
        return next(iter(by_index + by_role + (by_type if wanted.get("idx") is None else [])), None)


class Deck:
    def __init__(self, data: bytes) -> None:
        self.package = package = Package(data)
        if not (mains := package.linked("", "officeDocument")):
            what = ", but an OpenDocument one" if "mimetype" in package else ": its archive holds no presentation"
            raise InputError(f"it is not a PowerPoint file{what}")
        self.part = mains[0]
        self.root = package.xml(self.part)
        if self.root.tag != f"{P}presentation":
            if name_of(self.root) == "presentation":
                raise InputError("it is a Strict Open XML presentation; save it as an ordinary .pptx first")
            raise InputError(f"it is not a PowerPoint file, but {_OTHER_FILES.get(name_of(self.root), 'another kind')}")
        self._sheets: dict[str, Sheet] = {}
        self.masters = [self._sheet(part, 0) for part in package.linked(self.part, "slideMaster")]
        self.layouts = [self._sheet(part, 1) for m in self.masters for part in package.linked(m.part, "slideLayout")]
        self.entries: dict[str, Node] = {}  # Each slide's place in the deck's list, by its id.
        self.slides = list(self._slides())

    @property
    def templates(self) -> list[Sheet]:
        """Masters, then layouts."""
        sheets = [sheet for sheet in self._sheets.values() if not sheet.is_slide]
        return sorted(sheets, key=lambda sheet: len(sheet.lineage))

    @property
    def size(self) -> tuple[float, float]:
        """In pixels."""
        node = self.root.find(f"{P}sldSz")
        width, height = (
            max(number(node, key), 0) or usual for key, usual in zip(("cx", "cy"), _USUAL_SIZE, strict=True)
        )
        return max(width / PIXEL, 1), max(height / PIXEL, 1)

    def _slides(self) -> Iterator[Sheet]:
        links = self.package.links(self.part)
        for place, entry in enumerate(self.root.iterfind(f"{P}sldIdLst/{P}sldId"), 1):
            link = links.get(entry.get(f"{R}id", ""))
            if link is None or not link.target or link.target in self._sheets:
                raise InputError(f"it is damaged: slide {place} is missing")
            name = f"slide-{entry.get('id')}"
            slide = self._sheet(link.target, 2, f"{name}-{place}" if name in self.entries else name)
            self.entries[slide.id] = entry
            yield slide

    def _sheet(self, part: str, depth: int, name: str = "") -> Sheet:
        if part not in self._sheets:
            above = self.package.linked(part, ("slideMaster", "slideLayout")[depth - 1]) if depth else []
            parent = self._sheet(above[0], depth - 1) if above else None
            name = name or part.rpartition("/")[2].removesuffix(".xml").replace("slide", "").lower()
            if any(sheet.id == name for sheet in self._sheets.values() if depth < 2):
                name = part
            self._sheets[part] = Sheet(name, part, self.package, parent)
        return self._sheets[part]


def shapes_in(group: Node) -> list[Node]:
    return [node for node in group if name_of(node) in SHAPES]


def forms(node: Node) -> list[Node]:
    """The shape; or, for one with a stand-in for older programs, both of them."""
    if node.tag != f"{MC}AlternateContent":
        return [node]
    return [shape for branch in node if (shape := first(branch, SHAPES[:-1])) is not None] or [node]


def main_form(node: Node) -> Node:
    return forms(node)[0]


def identity(shape: Node) -> Node | None:
    """The node with its id, name and description."""
    return shape.find("*/{*}cNvPr")


def placeholder(shape: Node) -> Node | None:
    marks: list[Node] = _MARKS(shape)
    return marks[0] if marks else None


def role_of(mark: Node | None) -> str:
    """Which of a master's placeholders this one descends from. A shape that is no placeholder has no role."""
    if mark is None:
        return ""
    kind = mark.get("type", "obj")
    return "title" if kind in ("title", "ctrTitle") else kind if kind in MARGINAL_ROLES else "body"
