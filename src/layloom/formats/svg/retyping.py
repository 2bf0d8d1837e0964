"""Setting a block of text again, in the node that it came from and in the styles that it had."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from layloom.document import Element, Rect, parse_color
from layloom.formats.svg import labels
from layloom.formats.svg.blocks import Block, Paragraph, commonest_run
from layloom.formats.svg.draft import Draft
from layloom.formats.svg.frames import slants, weight_of, worded
from layloom.formats.svg.matrix import Matrix, figure, turn
from layloom.formats.svg.parsing import XML_SPACE, Node, new_node, tag_of
from layloom.formats.svg.parts import Part
from layloom.formats.svg.reading import frame_of
from layloom.formats.svg.runs import Run, advance, font_for, spacing
from layloom.formats.svg.styles import INHERITED, Style, css, restyle
from layloom.formats.svg.things import Thing
from layloom.render.lettering import ANCHORS, side_of
from layloom.render.markup import printable
from layloom.typography import FontBook, Line, set_lines

_ROLE = "{http://sodipodi.sourceforge.net/DTD/sodipodi-0.dtd}role"
_PLACING = ("x", "y", "dx", "dy", "rotate", "textLength", "lengthAdjust")
# Inkscape would flow the words into their old frame again, or show the old font's name.
_STALE = dict.fromkeys(("shape-inside", "inline-size", "-inkscape-font-specification", "alignment-baseline"))
_OF_THE_BLOCK = ("text-anchor", "text-align", "white-space", "line-height", "dominant-baseline", "direction")
_KEYWORDS = ("serif", "sans-serif", "monospace", "cursive", "fantasy", "system-ui")


def retype(
    draft: Draft, thing: Thing, old: Element, new: Element, change: Matrix, fills: set[str], fonts: FontBook
) -> list[Part]:
    """Write new lines into text that `change` has carried to its new box, and give the parts that are left over.

    Runs painted in one of `fills` take the new colour.
    """
    assert thing.block
    wraps, spare = thing.wraps, []
    for block in (*thing.block.echoes, thing.block):
        offset = complex(block.box.x - thing.block.box.x, block.box.y - thing.block.box.y) * change.scale
        setting = _Setting(draft, block, old, new, fills if block is thing.block else set(), fonts, wraps)
        setting.write(change, offset)
        spare += block.parts[1:]
    return spare


def mark_frame(draft: Draft, host: Part, new: Element, change: Matrix) -> None:
    box = ((change @ host.matrix).inverse @ frame_of(new)).bounds(Rect(0, 0, *new.rect[2:]))
    draft.node(host).set(labels.BOX, " ".join(map(figure, box)))


class _Setting:
    def __init__(
        self,
        draft: Draft,
        block: Block,
        old: Element,
        new: Element,
        fills: set[str],
        fonts: FontBook,
        wraps: list[float] | None,
    ) -> None:
        self.draft, self.block, self.old, self.new, self.fills, self.fonts = draft, block, old, new, fills, fonts
        self.host = block.parts[0]
        self.main = self._restyled(block.main)
        paragraphs = block.paragraphs(wraps)
        if new.text != old.text:
            paragraphs = list(_reworded(paragraphs, new.text or "", block.main))
        self.paragraphs = [[self._restyled(run) for run in paragraph] for paragraph in paragraphs]
        self.model = worded(new, self.paragraphs, self.main, draft.reading.styles)

    def write(self, change: Matrix, offset: complex) -> None:
        node, new, lines = self.draft.node(self.host), self.new, set_lines(self.model, self.fonts)
        side = side_of(new.align)
        to_local = (change @ self.host.matrix).inverse @ turn(new.rotation or 0, new.rect.center_x, new.rect.center_y)
        upright = turn(-self.block.angle) @ self.host.matrix
        is_inkscapes = any(_ROLE in span.attrib for span in node) and not self.model.text_frame
        self._clear(node)
        style = self._local(self.main, upright.d)
        is_mirrored = style["direction"] == "rtl"
        style |= {"text-anchor": ANCHORS[1 - side if is_mirrored else side], "dominant-baseline": "auto"}
        changes: dict[str, str | None] = {k: v for k, v in style.items() if self.host.style[k] != v}
        declared = self.draft.reading.styles.declared(self.host.node)
        if "line-height" in declared or is_inkscapes:
            changes |= {"line-height": figure(new.line_height or 1.2), "text-align": new.align or "left"}
        restyle(node, _STALE | changes, declared)
        wraps = []
        for number, (line, runs) in enumerate(self._rows(lines)):
            # A space ends each line but the last, so that words stay apart when the text is searched or copied.
            tail = " " * (number < len(lines) - 1)
            overhang = advance(tail, runs[-1].style, self.fonts) * line.size * (side - is_mirrored)
            start = to_local.at(complex(line.x + side * line.width + overhang, line.baseline) + offset)
            place = {"x": f"{start.real:.7g}", "y": f"{start.imag:.7g}"}
            if not number:
                node.attrib.update(place)
            node.append(row := new_node(node, "tspan", place))
            if is_inkscapes and all(self.paragraphs):  # Inkscape spaces such lines evenly.
                row.set(_ROLE, "line")
            if line.word_spacing:
                row.set("word-spacing", figure(line.word_spacing * to_local.scale))
            runs[-1] = replace(runs[-1], text=runs[-1].text + tail)
            self._fill(row, runs, style, upright.d)
            wraps += [number] * (line.span.start > 0)
        node.set(labels.WRAPS, " ".join(map(str, wraps)))

    def _clear(self, node: Node) -> None:
        node.tag, node.text = new_node(node, "text").tag, None
        for key in _PLACING:
            node.attrib.pop(key, None)
        for child in list(node):
            child.tail = None
            if tag_of(child) in ("tspan", "a") or tag_of(child).startswith("flow"):
                node.remove(child)
        if any("  " in run.text or paragraph[0].text[:1] == " " for paragraph in self.paragraphs for run in paragraph):
            node.set(XML_SPACE, "preserve")

    def _rows(self, lines: list[Line]) -> Iterator[tuple[Line, list[Run]]]:
        """Each line with the runs that are on it."""
        paragraphs = (paragraph for paragraph in self.paragraphs if "".join(run.text for run in paragraph).strip())
        letters: list[tuple[str, Run]] = []
        for line in lines:
            if not line.span.start or not letters:
                letters = [(letter, run) for run in next(paragraphs, [self.main]) for letter in run.text]
            shown = letters[line.span.start : line.span.end]
            if len(line.span.paragraph.text) != len("".join(letter for letter, _ in letters).rstrip()):
                shown = [(letter, self.main) for letter in line.text]  # Capitals have changed its length.
            groups = (list(group) for _, group in groupby(shown, lambda entry: id(entry[1])))
            yield line, [replace(group[0][1], text="".join(letter for letter, _ in group)) for group in groups]

    def _fill(self, row: Node, runs: list[Run], base: Style, scale: float) -> None:
        def dress(run: Run) -> tuple[str, Node | None]:
            own = self._local(run, scale)
            link = next((node for node in (run.holder, *run.holder.iterancestors()) if tag_of(node) == "a"), None)
            is_inside = link is not None and any(tag_of(node) == "text" for node in link.iterancestors())
            differences = {k: v for k, v in own.items() if base[k] != v and k not in _OF_THE_BLOCK}
            shifted = {"baseline-shift": shift} if (shift := run.style.get("baseline-shift")) else {}
            return css(differences | shifted), link if is_inside else None

        for (style, link), group in groupby(runs, dress):
            words = "".join(run.text for run in group)
            if style or link is not None:
                span = new_node(row, "tspan" if link is None else "a")
                span.attrib.update({k: v for k, v in (() if link is None else link.items()) if k.endswith("href")})
                span.attrib.update({"style": style} if style else {})
                span.text = words
                row.append(span)
            elif len(row):
                row[-1].tail = words
            else:
                row.text = words

    def _local(self, run: Run, scale: float) -> dict[str, str]:
        """The run's style in the host's units. `scale` took those to the canvas."""
        style = {name: run.style[name] for name in INHERITED}
        size = run.size / scale
        if abs(size / float(style["font-size"][:-2]) - 1) > 1e-4:
            style["font-size"] = f"{size:.6g}px"
        # Spacing that differs from letter to letter was kerning for the old lines.
        tracking = self.model.extra.get("letter_spacing", 0) / (self.new.font_size or 1)
        if abs(spacing(style) - tracking) > 1e-3:
            style["letter-spacing"] = f"{tracking * size:.5g}px"
        return style | {"word-spacing": "normal" if spacing(style, "word-spacing") else style["word-spacing"]}

    def _restyled(self, run: Run) -> Run:
        old, new, main, style = self.old, self.new, self.block.main, dict(run.style)
        weight, slant = weight_of(run), slants(run)
        if new.weight != old.weight and weight == weight_of(main):
            weight = round(new.weight)
        if slant == slants(main):
            slant = bool(new.extra.get("italic"))
        if new.font != old.font or weight != weight_of(run) or slant != slants(run):
            style |= {"font-weight": str(weight), "font-style": "italic" if slant else "normal"}
        if new.font != old.font and new.font:
            style["font-family"] = _families(new.font, self.fonts)
        if new.color and run.style["fill"] in self.fills:
            style["stroke" if style["fill"] == "none" else "fill"] = parse_color(new.color).hex
        return replace(run, style=style, font=font_for(style, self.fonts))


def _families(font: str, fonts: FontBook) -> str:
    """A CSS list that ends in a generic family, for viewers that lack the font."""
    names = [name for part in printable(font).split(",") if (name := re.sub(r"""['"\\\s]+""", " ", part).strip())]
    generic = [] if names and names[-1] in _KEYWORDS else ["sans-serif"]
    return ", ".join(name if name in _KEYWORDS else f"'{name}'" for name in names + generic)


def _reworded(paragraphs: list[Paragraph], text: str, main: Run) -> Iterator[Paragraph]:
    """New words in the old styles: a paragraph that is still there keeps its runs, and any other its place's style."""
    known = {"".join(run.text for run in paragraph): paragraph for paragraph in paragraphs}
    lines = [line.expandtabs(4).rstrip() for line in printable(text).replace("\xad", "").splitlines()]
    styles = [commonest_run(paragraph) for paragraph in paragraphs if paragraph]
    same_count = len(styles) == sum(map(bool, lines))
    for line in lines:
        style = styles.pop(0) if same_count and line else main
        yield known.get(line) or ([replace(style, text=line)] if line else [])
