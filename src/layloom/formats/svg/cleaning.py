"""A file's drawing as markup that stands alone: nothing in it runs, and nothing in it points outside it."""

import re
from collections.abc import Callable

from layloom.formats.svg.matrix import parse_transform
from layloom.formats.svg.outlines import SHAPES
from layloom.formats.svg.parsing import XML_SPACE, Node, href_of, local_ids, tag_of
from layloom.formats.svg.parts import may_be_chosen
from layloom.formats.svg.runs import flowed, font_for
from layloom.formats.svg.styles import Style, Styles, css
from layloom.render.lettering import Typesetter
from layloom.render.markup import escape, tag
from layloom.typography.book import needs_glyph

_TEXT = frozenset({"text", "tspan", "textPath"})
_DRAWN = SHAPES | _TEXT | {"svg", "g", "defs", "symbol", "use", "image", "clipPath", "mask", "pattern", "marker"}
_DRAWN |= {"linearGradient", "radialGradient", "stop", "filter"}
_FONT = ("font-family", "font-weight", "font-style")
_LOCAL = re.compile(r"""url\(\s*['"]?#""", re.IGNORECASE)
_FETCHES = re.compile(r"url\(|src\(|image(?:-set)?\(|[\\@{}]", re.IGNORECASE)
_UNWANTED = re.compile(
    r"on|\{|class$|style$|href$|data-(?!layloom-id$)|-|enable-background$|required|systemLanguage$", re.IGNORECASE
)


class Cleaner:
    """Writes nodes with their style sheets inlined, their pictures embedded, and fonts that are at hand."""

    def __init__(self, styles: Styles, typesetter: Typesetter, embed: Callable[[str], str | None]) -> None:
        self.styles, self.typesetter, self.embed = styles, typesetter, embed
        self.wanted: list[str] = []  # The ids that the markup so far points at.
        self.written: set[str] = set()

    def markup(self, node: Node, in_text: bool = False) -> str:
        name = tag_of(node)
        if name == "flowRoot":
            text = flowed(node, self.styles.of(node), self.styles, self.typesetter.fonts)
            self.styles.adopt(text, node)
            return self.markup(text)
        children = [child for child in node if may_be_chosen(child)][:1] if name == "switch" else list(node)
        name = ("tspan" if in_text else "g") if name in ("a", "switch") else name
        if name not in _DRAWN and not name.startswith("fe"):
            return ""
        attributes = self.attributes(node)
        if name in ("image", "feImage") and "href" not in attributes:
            return ""
        if name not in _TEXT:
            return tag(name, "".join(map(self.markup, children)), **attributes)
        self._note_letters("".join([node.text or "", *(child.tail or "" for child in node)]), self.styles.of(node))
        inner = (self.markup(child, in_text=True) + escape(child.tail or "") for child in children)
        return tag(name, escape(node.text or "") + "".join(inner), **attributes)

    def attributes(self, node: Node) -> dict[str, str]:
        attributes = {key: value for key, value in node.items() if not _UNWANTED.match(key)}
        declared = self.styles.declared(node)
        for values in (attributes, declared):
            values.update({k: self.styles.of(node).get(k, "") for k, v in values.items() if "var(" in v})
        if transform := declared.pop("transform", None):
            attributes["transform"] = parse_transform(transform).text
        if node.getparent() is None or any(name in attributes or name in declared for name in _FONT):
            declared |= self.font(self.styles.of(node))
        attributes = self.harmless(attributes)
        if style := css(self.harmless({k: v for k, v in declared.items() if not k.startswith("-")})):
            attributes["style"] = style
        if space := node.get(XML_SPACE):
            attributes["xml:space"] = space
        if name := node.get("id"):
            self.written.add(name)
        return attributes | self._link(node)

    def font(self, style: Style) -> dict[str, str]:
        font = font_for(style, self.typesetter.fonts).font
        self.typesetter.used[font].add(" ")
        family = re.sub(r"['\\]", "", font.face.family)
        slant = "italic" if font.face.italic else "normal"
        return {"font-family": f"'{family}', sans-serif", "font-weight": str(font.weight), "font-style": slant}

    def harmless(self, values: Style) -> dict[str, str]:
        kept = {}
        for key, value in values.items():
            if key == "d" or not _FETCHES.search(_LOCAL.sub("", value)):
                kept[key] = value
                self.wanted += local_ids(value) if key != "d" else ()
        return kept

    def _link(self, node: Node) -> dict[str, str]:
        href, name = href_of(node), tag_of(node)
        if not href or name == "a":
            return {}
        if name != "image" and href.startswith("#") and href[1:] in self.styles.ids:
            self.wanted.append(href[1:])
            # Where resvg finds no such node for a filter, it takes the name for a file's.
            is_drawn = tag_of(self.styles.ids[href[1:]]) in _DRAWN
            return {"href": href} if name != "feImage" and is_drawn else {}
        uri = self.embed(href) if name in ("image", "feImage") else None
        return {"href": uri} if uri else {}

    def _note_letters(self, text: str, style: Style) -> None:
        fonts = self.typesetter.fonts
        font = font_for(style, fonts).font
        for letter in set(text + text.upper() if style["text-transform"] == "uppercase" else text):
            self.typesetter.used[(needs_glyph(letter) and fonts.fallback(font, letter)) or font].add(letter)
