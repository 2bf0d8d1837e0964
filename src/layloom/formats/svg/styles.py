"""The CSS cascade: presentation attributes, style sheets and `style`, then inheritance."""

import re
from collections.abc import Collection, Hashable, Iterator, Mapping
from functools import lru_cache
from typing import Any

import cssselect2
import tinycss2

from layloom.document import Color, InputError, parse_color
from layloom.formats.svg.matrix import NUMBER, length
from layloom.formats.svg.parsing import XML_SPACE, Node, href_of, local_id, local_ids, nodes_by_id, tag_of

Style = Mapping[str, str]
Declaration = tuple[str, str, bool]  # Property, value, and whether it is `!important`.

INHERITED = {
    **{"fill": "black", "fill-opacity": "1", "fill-rule": "nonzero", "color": "black", "paint-order": "normal"},
    **{"stroke": "none", "stroke-width": "1", "stroke-opacity": "1", "stroke-dasharray": "none"},
    **{"stroke-linecap": "butt", "stroke-linejoin": "miter", "visibility": "visible"},
    **{"font-family": "sans-serif", "font-size": "16px", "font-weight": "400", "font-style": "normal"},
    **{"font-variant": "normal", "font-stretch": "normal", "text-decoration": "none", "text-transform": "none"},
    **{"letter-spacing": "normal", "word-spacing": "normal", "text-anchor": "start", "dominant-baseline": "auto"},
    **{"direction": "ltr", "writing-mode": "lr-tb", "white-space": "normal", "line-height": "normal"},
    **{"text-align": "start", "marker-start": "none", "marker-end": "none"},
}
_OWN = frozenset(
    {"opacity", "display", "clip-path", "mask", "mask-type", "filter", "overflow", "baseline-shift"}
    | {"alignment-baseline", "stop-color", "stop-opacity"}
)
_FONT = re.compile(rf"(.*?)({NUMBER}(?:px|pt|em|rem|%|mm|in))\s*(?:/\s*\S+)?\s+(.+)", re.DOTALL)
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,([^()]*(?:\([^()]*\))?))?\)")
_SIZES = {"xx-small": 9, "x-small": 10, "small": 13, "medium": 16, "large": 18, "x-large": 24, "xx-large": 32}
_WEIGHTS = {"normal": "400", "bold": "700", "bolder": "700", "lighter": "300"}
_MAX_VALUE = 2000


class Styles:
    def __init__(self, root: Node) -> None:
        self.ids = nodes_by_id(root)
        self._matched = _match_sheets(root)
        self._computed: dict[Node, Style] = {}
        self._cascaded: dict[Hashable, tuple[Style, Style]] = {}

    def declared(self, node: Node) -> dict[str, str]:
        """What style sheets and `style` say of the node itself."""
        found = (*self._matched.get(node, ()), *declarations(node.get("style", "")))
        return {name: value for name, value, _ in sorted(found, key=lambda declaration: declaration[2])}

    def ruled_links(self) -> dict[Node, list[str]]:
        """The ids that style sheets point each node at."""
        links = {node: local_ids(" ".join(value for _, value, _ in found)) for node, found in self._matched.items()}
        return {node: names for node, names in links.items() if names}

    def under(self, parent: Style, node: Node) -> Style:
        """The node's style where it is drawn under this one. `font-size` is in pixels and `font-weight` a number."""
        own = {name: value.strip() for name, value in node.items() if name in INHERITED or name in _OWN}
        if space := node.get(XML_SPACE):
            own["white-space"] = "pre" if space == "preserve" else "normal"
        own |= self.declared(node)
        key = id(parent), *own.items()
        if key not in self._cascaded:  # Siblings mostly look alike. The parent is kept, so that its id stays its own.
            self._cascaded[key] = parent, _cascade(parent, own)
        return self._cascaded[key][1]

    def of(self, node: Node) -> Style:
        """The node's style where it stands in the file."""
        if node not in self._computed:
            parent = node.getparent()
            self._computed[node] = self.under(INHERITED if parent is None else self.of(parent), node)
        return self._computed[node]

    def adopt(self, stand_in: Node, node: Node) -> None:
        """Let a loose node have the style of one in the file."""
        self._computed[stand_in], self._matched[stand_in] = self.of(node), self._matched.get(node, [])

    def linked(self, value: str | None) -> Node | None:
        """The node that `url(#id)` names."""
        return self.ids.get(local_id(value) or "")

    def paint(self, style: Style, name: str = "fill") -> Color | None:
        """The fill or stroke as one colour, with its own opacity. A gradient gives its mean; a pattern gives none."""
        server = self.linked(style[name])
        if server is None:
            color = _color(style[name].rpartition(")")[2] if "url(" in style[name] else style[name], style)
        else:
            stops = [(_color(s.get("stop-color", "black"), s), s) for s in map(self.of, self._stops(server))]
            colors = [(*color[:3], color.alpha * opacity(s, "stop-opacity")) for color, s in stops if color]
            color = Color(*(sum(channel) / len(colors) for channel in zip(*colors, strict=True))) if colors else None
        return color and color._replace(alpha=color.alpha * opacity(style, f"{name}-opacity"))

    def is_flat(self, style: Style, name: str = "fill") -> bool:
        """Whether the paint is one colour throughout."""
        server = self.linked(style[name])
        return server is None or len(self._stops(server)) == 1

    def _stops(self, server: Node | None) -> list[Node]:
        for _ in range(8):  # A gradient may take its stops from another.
            if server is None:
                break
            if stops := [child for child in server if tag_of(child) == "stop"]:
                return stops
            server = self.ids.get(href_of(server)[1:])
        return []


def font_size(style: Style) -> float:
    return float(style["font-size"][:-2])


def opacity(style: Style, name: str = "opacity") -> float:
    return min(max(length(style.get(name), 1, default=1), 0), 1)


def restyle(node: Node, changes: Mapping[str, str | None], ruled: Collection[str] = ()) -> None:
    """Set or drop properties. `ruled` are those that CSS sets, which an attribute would lose to."""
    own = {name: f"{value}!important" if urgent else value for name, value, urgent in _listed(node.get("style", ""))}
    before = dict(own)
    for name, value in changes.items():
        node.attrib.pop(name, None)
        if value is None:
            own.pop(name, None)
        elif name in ruled or "style" in node.attrib:
            own[name] = value
        else:
            node.set(name, value)
    if own and own != before:
        node.set("style", css(own))
    elif before and not own:
        del node.attrib["style"]


def css(properties: Style) -> str:
    return ";".join(f"{name}:{value}" for name, value in properties.items())


@lru_cache(maxsize=4096)
def declarations(text: str) -> tuple[Declaration, ...]:
    return tuple(_longhand(_listed(text))) if text else ()


def _cascade(parent: Style, own: Style) -> Style:
    style = {name: value for name, value in parent.items() if name in INHERITED or name.startswith("--")}
    style |= {name: value for name, value in own.items() if value != "inherit"}
    for name, value in own.items():
        if "var(" in value:
            style[name] = _VARIABLE.sub(lambda m: style.get(m[1], m[2] or "").strip(), value)[:_MAX_VALUE]
    if "font-size" in own:
        em = font_size(parent)
        size = _SIZES.get(style["font-size"]) or length(style["font-size"], em, em, em)
        style["font-size"] = f"{max(size, 0):.8g}px"
    style["font-weight"] = _WEIGHTS.get(style["font-weight"], style["font-weight"])
    return style


def _listed(source: Any) -> list[Declaration]:
    try:
        found = (item for item in tinycss2.parse_blocks_contents(source, True, True) if item.type == "declaration")
        return [
            (d.name if d.name.startswith("--") else d.lower_name, tinycss2.serialize(d.value).strip(), d.important)
            for d in found
        ]
    except RecursionError:
        raise InputError("its CSS is nested too deeply") from None


def _longhand(found: list[Declaration]) -> Iterator[Declaration]:
    for name, value, urgent in found:
        if name != "font":
            yield name, value, urgent
        elif match := _FONT.fullmatch(value[:_MAX_VALUE]):
            weight = re.search(r"bold|\d00", match[1])
            yield "font-style", "italic" if re.search("italic|oblique", match[1]) else "normal", urgent
            yield "font-weight", weight[0] if weight else "normal", urgent
            yield "font-size", match[2], urgent
            yield "font-family", match[3], urgent


def _match_sheets(root: Node) -> dict[Node, list[Declaration]]:
    matcher, used = cssselect2.Matcher(), False
    for sheet in root.iter("{*}style"):
        for rule in tinycss2.parse_stylesheet("".join(sheet.xpath("text()")), True, True):
            if rule.type != "qualified-rule":  # `@import` is never followed.
                continue
            try:
                selectors = cssselect2.compile_selector_list(rule.prelude)
            except cssselect2.SelectorError, RecursionError, SyntaxError:  # A browser passes over these too.
                continue
            for selector in selectors:
                matcher.add_selector(selector, list(_longhand(_listed(rule.content))))
                used = True
    if not used:
        return {}
    return {
        wrapper.etree_element: [d for _, _, pseudo, found in matcher.match(wrapper) if not pseudo for d in found]
        for wrapper in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree()
    }


def _color(value: str, style: Style) -> Color | None:
    value = value.partition(" icc-color")[0].strip().lower()
    value = style["color"].lower() if value == "currentcolor" else value
    value = {"black": "#000", "white": "#fff"}.get(value, value)
    if len(value) == 4 and value[0] == "#":  # The long form is parsed without loading a colour library.
        value = "#" + "".join(2 * digit for digit in value[1:])
    try:
        return None if value in ("none", "") else parse_color(value)
    except InputError:
        return None
