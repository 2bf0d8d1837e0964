"""Taking shapes and slides out of a deck, with all that would betray them or point at them."""

from collections.abc import Collection, Sequence

from layloom.formats.pptx.deck import SHAPES, Deck, Sheet, placeholder, role_of
from layloom.formats.pptx.graphics import drawing_link
from layloom.formats.pptx.markup import MC, A, Node, P, R, name_of, number
from layloom.formats.trees import remove

_LINKS = ("hlinkClick", "hlinkHover", "hlinkMouseOver", "sld")
_HISTORY = ("thumbnail", "changesInfo", "revisionInfo")


def references(root: Node) -> set[str]:
    """The ids of the relationships that the XML uses."""
    return {value for node in root.iter("{*}*") for key, value in node.items() if key.startswith(R)}


def remove_shape(sheet: Sheet, node: Node) -> None:
    gone = {names.get("id") for names in node.iter("{*}cNvPr")}
    drawings = {drawing_link(sheet, diagram) for diagram in node.iter("{*}relIds")}
    remove(node)
    gone -= {names.get("id") for names in sheet.tree.iter("{*}cNvPr")}
    for record in list(sheet.tree.iter(f"{A}stCxn", f"{A}endCxn")):
        remove(record if record.get("id") in gone else None)
    _unanimate(sheet, [target for target in sheet.root.iterfind(f"{P}timing//*[@spid]") if target.get("spid") in gone])
    unlink(sheet, references(node) | {key for key in drawings if key})


def unlink(sheet: Sheet, keys: Collection[str]) -> None:
    """Drop those of these relationships that the sheet no longer uses."""
    for key in set(keys) & sheet.links.keys() - references(sheet.root):
        remove(sheet.links[key].node)


def drop_stale_animations(sheet: Sheet, shape: Node) -> None:
    """PowerPoint refuses a slide that animates a paragraph that is not there."""
    ids, count = {names.get("id") for names in shape.iter(f"{P}cNvPr")}, len(shape.findall(f"{P}txBody/{A}p"))
    targets = [target for target in sheet.root.iter(f"{P}spTgt") if target.get("spid") in ids]
    _unanimate(sheet, [t for t in targets if number(t.find(f"{P}txEl/{P}pRg"), "end", -1) >= count])


def keep_slides(deck: Deck, kept: Sequence[Sheet]) -> None:
    """Leave the deck with these slides, in this order."""
    entries = [deck.entries[slide.id] for slide in kept]
    gone = [slide for slide in deck.slides if slide not in kept]
    sections = list(deck.root.iterfind(".//{*}section"))
    for slide in gone:
        remove(deck.entries[slide.id])
    if (listing := deck.root.find(f"{P}sldIdLst")) is not None and list(listing) != entries:
        listing[:] = entries
    _keep_sections(sections, [entry.get("id", "") for entry in entries])
    if gone:
        _forget(deck, gone, kept)


def _keep_sections(sections: Sequence[Node], order: Sequence[str]) -> None:
    """Sections must list every slide, in the deck's order. Where they no longer can, the deck has none."""
    entries = [entry for section in sections for entry in section.iter("{*}sldId")]
    if not sections or [entry.get("id") for entry in entries] == order:
        return
    if [entry.get("id") for entry in entries if entry.get("id") in order] != order:
        remove(next(sections[0].iterancestors(f"{P}ext"), None))
        return
    for entry in entries:
        remove(None if entry.get("id") in order else entry)
    for section in sections:
        remove(section if section.find(".//{*}sldId") is None else None)


def _forget(deck: Deck, gone: Sequence[Sheet], kept: Sequence[Sheet]) -> None:
    package, parts = deck.package, {slide.part for slide in gone}
    remove(deck.root.find(f"{P}custShowLst"))
    for slide in kept:  # A zoom shows pictures of other slides.
        for zoom in list(slide.tree.iter("{*}sldZm", "{*}sectionZm", "{*}summaryZm")):
            if (holder := next(zoom.iterancestors(f"{MC}AlternateContent"), None)) is not None:
                remove_shape(slide, holder)
    for part in ("", *sorted(package.reachable() - parts)):
        for key, link in package.links(part).items():
            if link.target in parts or link.kind in _HISTORY:
                remove(link.node)
                if part:
                    _remove_users(package.xml(part), key)
    for part in package.linked(deck.part, "presProps"):
        for choice in list(package.xml(part).iter(f"{P}custShow", f"{P}sldRg")):
            remove(choice)
    for part in package.linked("", "extended-properties"):
        counts = ("TitlesOfParts", "HeadingPairs", "HLinks", "Slides", "Notes", "HiddenSlides", "Words", "Paragraphs")
        for node in [node for node in package.xml(part) if name_of(node) in counts]:
            remove(node)
    titles = {_title(slide) for slide in gone} - {_title(slide) for slide in kept}
    for part in package.linked("", "core-properties"):  # PowerPoint copies the first slide's title here.
        title = package.xml(part).find("{*}title")
        remove(title if title is not None and "".join((title.text or "").split()) in titles else None)


def _remove_users(root: Node, key: str) -> None:
    for node in [node for node in root.iter("{*}*") if node.get(f"{R}id") == key]:
        shapes = (shape for shape in node.iterancestors() if name_of(shape) in SHAPES)
        remove(node if name_of(node) in _LINKS else next(shapes, node))


def _title(slide: Sheet) -> str:
    titles = (shape for shape in slide.tree.iter(f"{P}sp") if role_of(placeholder(shape)) == "title")
    return "".join("".join(node.text or "" for shape in titles for node in shape.iter(f"{A}t")).split())


def _unanimate(sheet: Sheet, targets: Sequence[Node]) -> None:
    """Remove the effects with these targets, and each step of the sequence that is then empty."""
    lists = (f"{P}childTnLst", f"{P}subTnLst", f"{P}tnLst", f"{P}bldLst")
    for target in targets:
        for node in [target, *target.iterancestors()]:
            holder = node.getparent()
            if holder is not None and holder.tag in lists:
                remove(node)
                if len(holder):
                    break
                if name_of(holder) in ("subTnLst", "bldLst"):
                    remove(holder)
                    break
            elif node.tag == f"{P}timing":
                remove(node)
