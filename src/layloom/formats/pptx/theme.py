"""A theme's colours, fonts and fills: from references to values, and back."""

import colorsys
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from layloom.document import Brand, Color, InputError, parse_color
from layloom.document.color import BLACK, WHITE
from layloom.formats.pptx.markup import FILLS, WHOLE, A, Node, add, first, name_of, number
from layloom.formats.trees import remove

_COLORS = ("srgbClr", "schemeClr", "sysClr", "prstClr", "scrgbClr", "hslClr")
_SLOTS = ("tx1", "bg1", "tx2", "bg2", *(f"accent{n}" for n in range(1, 7)))
_USUAL_MAP = {"tx1": "dk1", "bg1": "lt1", "tx2": "dk2", "bg2": "lt2"}
# The lighter and darker variants in PowerPoint's palette, as the share of lightness kept and the lightness added.
_VARIANTS = (
    *((kept / 100, 0.0) for kept in (95, 90, 85, 75, 65, 50, 25, 10)),
    *((kept / 100, 1 - kept / 100) for kept in (95, 90, 85, 75, 65, 60, 50, 40, 25, 20, 10)),
)
_FONT_SLOTS = {"+mj-lt": "majorFont", "+mn-lt": "minorFont"}
_SHORTENED = {"dk": "dark", "lt": "light", "med": "medium"}  # In the names of colours, which are otherwise CSS's.
_EVEN = 1.3  # The contrast between a gradient's ends up to which it counts as one colour.
_GAMMA = 2.2


class Fill(NamedTuple):
    color: Color | None = None
    blend: bool = False  # `color` is an average.
    picture: Node | None = None


NO_FILL = Fill()


@dataclass(frozen=True)
class Theme:
    """A theme as one slide sees it, through its map from roles such as `tx1` to the scheme's colours."""

    root: Node | None
    roles: Mapping[str, str]

    @property
    def brand(self) -> Brand:
        colors = dict.fromkeys(self.role(slot).hex for slot in _SLOTS)
        return Brand(tuple(colors), tuple(self._fonts.values()))

    def font(self, typeface: str) -> str:
        return self._fonts.get(f"{typeface[:3]}-lt", "") if typeface.startswith("+") else typeface

    def typeface(self, family: str, heading: bool) -> str:
        """What to write for a family: the theme's reference, where it is the theme's."""
        slots = sorted(self._fonts, reverse=not heading)
        return next((slot for slot in slots if self._fonts[slot].casefold() == family.casefold()), family)

    def color(self, holder: Node | None, styled: Color = BLACK) -> Color | None:
        """The colour that is a child of `holder`. `styled` is what a style's own placeholder colour stands for."""
        if (node := first(holder, _COLORS)) is None:
            return None
        color = self._base(node, styled)
        for change in node:
            color = _changed(color, name_of(change), number(change, "val") / WHOLE)
        return color

    def fill(self, node: Node | None, styled: Color = BLACK) -> Fill:
        """What a fill element paints."""
        if node is None:
            return NO_FILL
        match name_of(node):
            case "solidFill":
                return Fill(self.color(node, styled))
            case "blipFill":
                return Fill(picture=node)
            case "gradFill":
                stops = [(number(stop, "pos") / WHOLE, self.color(stop, styled)) for stop in node.iter(f"{A}gs")]
                return _average(sorted((place, color) for place, color in stops if color))
            case "pattFill":
                return _average([(n, color) for n, part in enumerate(node) if (color := self.color(part, styled))])
        return NO_FILL

    def referred_fill(self, reference: Node | None) -> Fill:
        """The fill that a shape's or background's style picks from the theme's lists."""
        index = round(number(reference, "idx"))
        if self.root is None or index % 1000 <= 0:
            return NO_FILL
        styles = self.root.findall(f".//{A}{'bgFillStyleLst' if index > 1000 else 'fillStyleLst'}/*")
        color = self.color(reference) or BLACK
        return self.fill(styles[min(index % 1000, len(styles)) - 1], color) if styles else Fill(color)

    def paint(self, owner: Node, color: Color) -> None:
        """Give `owner` a solid fill in place of the one it has, by reference where the colour is the theme's."""
        remove(first(owner, FILLS))
        fill = add(owner, f"{A}solidFill")
        if color.hex in self._references:
            slot, kept, added = self._references[color.hex]
            node = add(fill, f"{A}schemeClr", val=slot)
            for name, value, neutral in (("lumMod", kept, 1), ("lumOff", added, 0)):
                if value != neutral:
                    add(node, f"{A}{name}", val=round(value * WHOLE))
        else:
            node = add(fill, f"{A}srgbClr", val=color.hex[1:].upper())
        if color.alpha < 1:
            add(node, f"{A}alpha", val=round(color.alpha * WHOLE))

    @cached_property
    def _references(self) -> dict[str, tuple[str, float, float]]:
        references: dict[str, tuple[str, float, float]] = {}
        for kept, added in ((1.0, 0.0), *_VARIANTS):
            for slot in _SLOTS:
                color = _changed(_changed(self.role(slot), "lumMod", kept), "lumOff", added)
                references.setdefault(color.hex, (slot, kept, added))
        return references

    @cached_property
    def _fonts(self) -> dict[str, str]:
        if self.root is None:
            return {}
        nodes = {slot: self.root.find(f".//{A}{name}/{A}latin") for slot, name in _FONT_SLOTS.items()}
        return {slot: family for slot, node in nodes.items() if node is not None and (family := node.get("typeface"))}

    @cached_property
    def _scheme(self) -> dict[str, Color]:
        slots = [] if self.root is None else self.root.findall(f"{A}themeElements/{A}clrScheme/*")
        nodes = {name_of(slot): first(slot, set(_COLORS) - {"schemeClr"}) for slot in slots}
        return {name: self._base(node, BLACK) for name, node in nodes.items() if node is not None}

    def role(self, role: str) -> Color:
        name = self.roles.get(role) or _USUAL_MAP.get(role, role)
        return self._scheme.get(name, WHITE if name.startswith("lt") else BLACK)

    def _base(self, node: Node, styled: Color) -> Color:
        value = node.get("val", "")
        match name_of(node):
            case "schemeClr":
                return styled if value == "phClr" else self.role(value)
            case "srgbClr":
                return _named(f"#{value}")
            case "sysClr":
                return _named(f"#{node.get('lastClr', 'ffffff' if value == 'window' else '000000')}")
            case "scrgbClr":
                return Color(*(_share(number(node, key) / WHOLE) ** (1 / _GAMMA) for key in "rgb"))
            case "hslClr":
                hue, light, saturation = number(node, "hue") / 21_600_000, number(node, "lum"), number(node, "sat")
                return Color(*colorsys.hls_to_rgb(hue, _share(light / WHOLE), _share(saturation / WHOLE)))
        short = {"black": "#000000", "white": "#ffffff"}
        return _named(short.get(value) or re.sub("^(dk|lt|med)(?=[A-Z])", lambda m: _SHORTENED[m[0]], value))


def _named(css: str) -> Color:
    try:
        return parse_color(css)
    except InputError:
        return BLACK


def _share(value: float) -> float:
    return min(max(value, 0.0), 1.0)


def _changed(color: Color, change: str, amount: float) -> Color:
    if change in ("alpha", "alphaMod"):
        return color._replace(alpha=_share(amount * (color.alpha if change == "alphaMod" else 1)))
    if change in ("tint", "shade"):  # These two mix light, not sRGB values.
        amount = _share(amount)
        red, green, blue = ((c**_GAMMA * amount + (1 - amount) * (change == "tint")) ** (1 / _GAMMA) for c in color[:3])
        return Color(red, green, blue, color.alpha)
    if change not in ("lumMod", "lumOff", "satMod", "satOff", "hueOff"):
        return color
    hue, light, saturation = colorsys.rgb_to_hls(*color[:3])
    hue += amount * WHOLE / 21_600_000 * (change == "hueOff")
    light = light * amount if change == "lumMod" else light + amount * (change == "lumOff")
    saturation = saturation * amount if change == "satMod" else saturation + amount * (change == "satOff")
    red, green, blue = map(_share, colorsys.hls_to_rgb(hue % 1, _share(light), _share(saturation)))
    return Color(red, green, blue, color.alpha)


def _average(stops: list[tuple[float, Color]]) -> Fill:
    if not stops:
        return NO_FILL
    stops = [(0.0, stops[0][1]), *((_share(place), color) for place, color in stops), (1.0, stops[-1][1])]
    spans = [((end - start) / 2, a, b) for (start, a), (end, b) in pairwise(stops)]
    mean = Color(*(_share(sum(weight * (a[n] + b[n]) for weight, a, b in spans)) for n in range(4)))
    uneven = any(a.contrast(b) > _EVEN or abs(a.alpha - b.alpha) > 0.1 for _, a in stops[:12] for _, b in stops)
    return Fill(mean._replace(alpha=round(mean.alpha, 4)), blend=uneven)
