"""Pictures of a file's own artwork: the whole page in any state, and each object alone."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from layloom.document import Assets, Page
from layloom.document.color import WHITE
from layloom.formats.svg.cleaning import Cleaner
from layloom.formats.svg.links import picture_bytes
from layloom.formats.svg.matrix import figure
from layloom.formats.svg.parsing import SVG
from layloom.formats.svg.parts import Part, canvas_of
from layloom.formats.svg.patching import patched
from layloom.formats.svg.reading import Reading, frame_of
from layloom.formats.svg.styles import Styles, css
from layloom.render.lettering import Typesetter
from layloom.render.markup import rect, tag
from layloom.render.pictures import SWATCH_SIDE, picture_uri
from layloom.render.raster import rasterise

_SIDES = (256, 2400)  # Of an object's picture, in pixels. Within them it has two to a canvas unit.
_OF_THE_ROOT = ("x", "y", "width", "height", "viewBox", "preserveAspectRatio", "version", "baseProfile")


class Artwork(Mapping[str, bytes]):
    """Each object's picture by its name, drawn when it is first asked for."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self._elements = {element.image: element for element in reading.page.elements if element.image}
        self._cutout = lru_cache(maxsize=512)(self._draw_alone)
        self._embed = lru_cache(maxsize=64)(lambda href: picture_uri(picture_bytes(href, reading.assets)))

    def __getitem__(self, name: str) -> bytes:
        return self._cutout(name, min(max(round(2 * max(self._elements[name].rect[2:])), _SIDES[0]), _SIDES[1]))

    def __contains__(self, name: object) -> bool:
        return name in self._elements

    def __iter__(self) -> Iterator[str]:
        return iter(self._elements)

    def __len__(self) -> int:
        return len(self._elements)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Artwork) and self.reading.data == other.reading.data

    def __hash__(self) -> int:
        return hash(self.reading.data)

    def thumbnail(self, name: str) -> bytes:
        return self._cutout(name, SWATCH_SIDE)

    def markup(self, page: Page, assets: Assets, typesetter: Typesetter, *, marked: bool = False) -> str:
        """The page in canvas units, on white paper unless that would hide it."""
        placed = page.with_elements(element for element in page.elements if element.is_placed)
        root = patched(self.reading, placed, assets, typesetter.fonts, marked=marked)
        root, styles = (self.reading.root, self.reading.styles) if root is None else (root, Styles(root))
        cleaner = Cleaner(styles, typesetter, self._embed)
        own = cleaner.attributes(root)
        canvas, _ = canvas_of(root)
        frame = {key: own[key] for key in ("viewBox", "preserveAspectRatio") if key in own}
        content = "".join(map(cleaner.markup, root))
        content = tag("g", content, **{key: value for key, value in own.items() if key not in _OF_THE_ROOT})
        paper = "" if self.reading.is_pale else rect(canvas, WHITE)
        return paper + tag("svg", content, width=canvas.width, height=canvas.height, **frame)

    def _draw_alone(self, name: str, side: int) -> bytes:
        element, styles = self._elements[name], self.reading.styles
        typesetter = Typesetter(self.reading.fonts)
        cleaner = Cleaner(styles, typesetter, self._embed)
        content = self._within(self.reading.survey.top, self.reading.things[element.id].parts, cleaner)
        definitions = []
        while cleaner.wanted:
            if (wanted := cleaner.wanted.pop()) not in cleaner.written and wanted in styles.ids:
                cleaner.written.add(wanted)
                definitions.append(cleaner.markup(styles.ids[wanted]))
        content = tag("defs", "".join(definitions)) + tag(
            "g", content, transform=frame_of(element).inverse.text or None
        )
        _, _, width, height = element.rect
        across, down = (max(round(side * length / max(width, height)), 1) for length in (width, height))
        frame = {"viewBox": f"0 0 {figure(width)} {figure(height)}", "preserveAspectRatio": "none"}
        return rasterise(
            tag("svg", content, xmlns=SVG, width=across, height=down, **frame), typesetter.used, across, down
        )

    def _within(self, group: Part, parts: list[Part], cleaner: Cleaner) -> str:
        """The group with nothing in it but these parts."""
        ways: dict[Part, list[Part]] = {}
        for part in parts:
            ways.setdefault(next(step for step in (part, *part.ancestors()) if step.parent is group), []).append(part)
        content = "".join(
            cleaner.markup(step.node) if step is inner[0] else self._within(step, inner, cleaner)
            for step, inner in ways.items()
        )
        style = {key: value for key, value in group.style.items() if key != "transform" and key[0] != "-"}
        matrix = group.parent.matrix.inverse @ group.matrix if group.parent else group.matrix
        space = {"xml:space": "preserve" if group.style["white-space"] == "pre" else "default"}
        style = cleaner.harmless(style | cleaner.font(group.style))
        return tag("g", content, transform=matrix.text or None, style=css(style), **space)
