"""Where the letters of one `<text>` lie."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from layloom.document import Element, Rect
from layloom.formats.svg.matrix import Matrix, length
from layloom.formats.svg.parsing import Node, new_node, tag_of
from layloom.formats.svg.styles import Style, Styles, css, font_size
from layloom.typography import FontBook, Match, set_lines
from layloom.typography.shaping import shape

SPANS = ("tspan", "a", "textPath")
_ANCHORS = {"middle": 0.5, "end": 1.0}
_BASELINES = {"middle": 0.27, "central": 0.35, "hanging": 0.75, "text-before-edge": 0.92, "mathematical": 0.45}
_BASELINES |= {"text-after-edge": -0.22, "ideographic": -0.22}
_UNSEEN = re.compile("[\u202a-\u202e\u2066-\u2069\ufeff\xad]")
_BLANKS = str.maketrans(dict.fromkeys("\t\n\r\x85\u2028\u2029", " "))


@dataclass(frozen=True)
class Run:
    """Letters of one style, side by side."""

    text: str
    style: Style
    holder: Node  # The `<text>` or span that they are in.
    font: Match
    x: float
    baseline: float
    width: float
    size: float

    @property
    def box(self) -> Rect:
        return Rect(self.x, self.baseline - 0.85 * self.size, self.width, 1.1 * self.size)

    def under(self, matrix: Matrix) -> Run:
        """The run after a transform that does not turn it."""
        start = matrix.at(complex(self.x, self.baseline))
        return replace(self, x=start.real, baseline=start.imag, width=self.width * matrix.a, size=self.size * matrix.d)


@dataclass
class _Letter:
    character: str
    style: Style
    holder: Node
    place: dict[str, float] = field(default_factory=dict)


def font_for(style: Style, fonts: FontBook) -> Match:
    return fonts.resolve(style["font-family"], length(style["font-weight"], default=400), is_italic(style))


def is_italic(style: Style) -> bool:
    return style["font-style"].startswith(("italic", "oblique"))


def spacing(style: Style, name: str = "letter-spacing") -> float:
    """In ems."""
    size = font_size(style)
    return length(style[name], size, size) / size if size else 0.0


def anchor_share(style: Style) -> float:
    """How much of a line lies to the left of its `x`."""
    share = _ANCHORS.get(style["text-anchor"], 0.0)
    return 1 - share if style["direction"] == "rtl" else share


def advance(text: str, style: Style, fonts: FontBook) -> float:
    """The width of the text in ems, spaces at its end included."""
    font, words = font_for(style, fonts).font, text.rstrip()
    shown = words.upper() if style["text-transform"] == "uppercase" else words
    width = sum(paragraph.offsets[-1] for paragraph in shape(shown, font, fonts))
    width += (len(text) - len(words)) * font.advances(" ")[0] if words != text else 0
    return max(width + spacing(style) * len(text) + spacing(style, "word-spacing") * text.count(" "), 0.0)


def runs_of(node: Node, style: Style, styles: Styles, fonts: FontBook, viewport: Rect) -> list[Run]:
    """The text's runs, in its own units."""
    letters: list[_Letter] = []
    _collect(node, style, styles, viewport, letters)
    while letters and letters[-1].character == " " and not _keeps_spaces(letters[-1].style):
        letters.pop()
    runs: list[Run] = []
    x = y = 0.0
    for chunk in _split(letters, ("x", "y")):
        first, start = len(runs), chunk[0].place.get("x", x)
        for stretch in _split(chunk, ("dx", "dy")):
            place = stretch[0].place
            x, y = place.get("x", x) + place.get("dx", 0), place.get("y", y) + place.get("dy", 0)
            for holder, group in groupby(stretch, key=lambda letter: letter.holder):
                same = list(group)
                text, own = _UNSEEN.sub("", "".join(letter.character for letter in same)), same[0].style
                size = font_size(own)
                drop = _BASELINES.get(own.get("alignment-baseline", own["dominant-baseline"]), 0) * size
                if text and size:
                    width = advance(text, own, fonts) * size
                    runs.append(Run(text, own, holder, font_for(own, fonts), x, y + drop, width, size))
                    x += width
        if back := anchor_share(chunk[0].style) * (x - start):
            runs[first:] = [replace(run, x=run.x - back) for run in runs[first:]]
    return [run for run in runs if run.style["visibility"] == "visible"]


def flowed(node: Node, style: Style, styles: Styles, fonts: FontBook) -> Node:
    """Old Inkscape's `<flowRoot>`, which nothing else draws, as a loose `<text>` that looks the same."""
    text = new_node(node, "text", dict(node.attrib))
    frame = next(node.iter("{*}rect"), node)
    x, y, width = (length(frame.get(name)) for name in ("x", "y", "width"))
    for paragraph in node.iter("{*}flowPara"):
        own, words = styles.under(style, paragraph), "".join(paragraph.itertext())
        size = font_size(own) or 1
        leading = length(own["line-height"], size, size, 1.25)
        leading = max(leading if leading < 4 and own["line-height"][-1:] not in "%m" else leading / size, 0.5)
        model = Element(id="flow", text=words, font=own["font-family"], font_size=size, line_height=leading)
        model = model.replace(font_weight=length(own["font-weight"], default=400), box=(x, y, width or 1e6, size))
        lines = set_lines(model, fonts)
        for line in lines:
            place = {"x": f"{x + anchor_share(own) * width:.7g}", "y": f"{line.baseline:.7g}"}
            text.append(span := new_node(node, "tspan", place | {"style": css(styles.declared(paragraph))}))
            span.text = line.text + " " * (line is not lines[-1])
        y += max(len(lines), 1) * leading * size
    return text


def _keeps_spaces(style: Style) -> bool:
    return style["white-space"] in ("pre", "pre-wrap", "break-spaces")


def _collect(node: Node, style: Style, styles: Styles, viewport: Rect, letters: list[_Letter]) -> None:
    def add(text: str | None) -> None:
        for character in (text or "").translate(_BLANKS):
            if character != " " or _keeps_spaces(style) or (letters and letters[-1].character != " "):
                letters.append(_Letter(character, style, node))

    first = len(letters)
    add(node.text)
    for child in node:
        if tag_of(child) in SPANS and (own := styles.under(style, child)).get("display") != "none":
            _collect(child, own, styles, viewport, letters)
        add(child.tail)
    for name in ("x", "y", "dx", "dy"):
        values = node.get(name, "").replace(",", " ").split()
        whole = viewport.width if "x" in name else viewport.height
        for letter, value in zip(letters[first : first + len(values)], values, strict=False):
            letter.place.setdefault(name, length(value, whole, font_size(style)))  # A span's own comes first.


def _split(letters: list[_Letter], names: tuple[str, str]) -> Iterator[list[_Letter]]:
    """A new list at each letter that has one of these positions."""
    start = 0
    for index, letter in enumerate(letters):
        if index and (names[0] in letter.place or names[1] in letter.place):
            yield letters[start:index]
            start = index
    if letters:
        yield letters[start:]
