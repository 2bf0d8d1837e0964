"""Live text, and the fonts that it needs."""

import base64
import re
from collections import defaultdict
from collections.abc import Sequence

from layloom.document import Color, Element, Rect
from layloom.render.markup import Value, escape, tag
from layloom.typography import Font, FontBook, Line, font_of, measure, set_lines

# resvg reads every line from the left, whatever `direction` says, but it does obey an embedding.
_RIGHT_TO_LEFT, _END_EMBEDDING = "\u202b", "\u202c"
ANCHORS = {0.0: "start", 0.5: "middle", 1.0: "end"}


def side_of(align: object) -> float:
    """The share of a line's spare room that goes on its left."""
    return 0.5 if align == "center" else float(align == "right")


class Typesetter:
    """Writes text, and remembers which characters of which fonts it used."""

    def __init__(self, fonts: FontBook) -> None:
        self.fonts = fonts
        self.used: defaultdict[Font, set[str]] = defaultdict(set)

    def text(self, element: Element, lines: Sequence[Line], color: Color) -> str:
        """A text element that has a `font_size`, set in the given lines."""
        if not lines:
            return ""
        font = font_of(element, self.fonts).font
        # Anchoring as the text is aligned keeps it so when someone edits the file.
        anchor = ANCHORS[share] if (share := side_of(element.align)) else None
        rows = "".join(self._line(line, font, share) for line in lines)
        attributes = _style(font) | {"font_size": element.font_size or None, "xml:space": "preserve"}
        return tag(
            "text", rows, **attributes, fill=color, text_anchor=anchor, letter_spacing=lines[0].letter_spacing or None
        )

    def caption(self, words: str, x: float, y: float, size: float, color: Color, room: float) -> tuple[str, float]:
        """One line with its top left at `x`, `y`, cut short to fit the room. Also gives its width."""
        words = " ".join(words[:200].split())
        element = Element(id="caption", text=words, font_size=size, font_weight=500, align="left")
        while words and (width := measure(element, self.fonts).width) > room:
            words = words[: min(len(words) - 1, int(len(words) * room / width))]
            element = element.replace(text=words.rstrip() + "\u2026")
        if not words:
            return "", 0
        element = element.replace(box=Rect(x, y, 2 * room, size))
        return self.text(element, set_lines(element, self.fonts), color), width

    def font_faces(self) -> str:
        """A style sheet with the glyphs used, so that a browser needs none of the fonts."""
        rules = [
            f"@font-face{{font-family:{_quoted(font)};font-weight:{font.weight};"
            f"font-style:{'italic' if font.face.italic else 'normal'};"
            f"src:url(data:font/ttf;base64,{base64.b64encode(data).decode()})}}"
            for font, characters in self.used.items()
            if (data := font.subset("".join(characters)))
        ]
        return tag("style", escape("".join(rules))) if rules else ""

    def _line(self, line: Line, font: Font, share: float) -> str:
        runs = [(words, own or font, x) for words, own, x in line.runs]
        looks = line.looks
        # resvg redraws a whole line in a fallback font that has all of it, unless each run has its own position.
        is_mixed = any(own is not font for _, own, _ in runs) or (len(runs) > 1 and bool(line.span.paragraph.looks))
        apart = is_mixed and not line.span.paragraph.reordered
        parts = []
        for (words, own, x), look in zip(runs, looks, strict=True):
            self.used[own].update(words)
            attributes = {} if own is font else _style(own)
            differences: dict[str, Value] = {"fill": look.color, "letter_spacing": look.spacing * line.size}
            differences["font_size"] = look.scale * line.size if look.scale != 1 else None
            attributes |= {key: value for key, value in differences.items() if value}
            if apart:
                attributes |= {"x": x, "text_anchor": "start"}
            parts.append(tag("tspan", escape(words), **attributes) if attributes else escape(words))
        content = f"{_RIGHT_TO_LEFT}{''.join(parts)}{_END_EMBEDDING}" if line.right_to_left else "".join(parts)
        start = None if apart else line.x + share * line.width
        row = tag("tspan", content, x=start, y=line.baseline, word_spacing=line.word_spacing or None)
        if not line.bullet:
            return row
        mark, x = line.bullet
        self.used[font].update(mark)
        size = looks[0].size * line.size
        return tag("tspan", escape(mark), x=x, y=line.baseline, font_size=size, text_anchor="start") + row


def _style(font: Font) -> dict[str, Value]:
    slant = "italic" if font.face.italic else "normal"
    return {"font_family": f"{_quoted(font)}, sans-serif", "font_weight": font.weight, "font_style": slant}


def _quoted(font: Font) -> str:
    return "'" + re.sub(r"['\\\n\r\f]", "", font.face.family) + "'"
