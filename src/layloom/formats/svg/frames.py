"""Paragraphs of runs as an element's text, with a frame where their styles differ."""

from itertools import groupby

from layloom.document import UNSET, Element
from layloom.document.details import TextFrame, TextLine, TextRun
from layloom.document.page import MAX_TEXT
from layloom.formats.svg.blocks import Paragraph
from layloom.formats.svg.matrix import length
from layloom.formats.svg.runs import Run, is_italic, spacing
from layloom.formats.svg.styles import Styles


def worded(element: Element, paragraphs: list[Paragraph], main: Run, styles: Styles) -> Element:
    """`main` is the run whose style the element has."""

    def look(run: Run) -> tuple[float, str | None, float | None, str | None, bool, bool]:
        paint = styles.paint(run.style) if run.style["fill"] != main.style["fill"] else None
        return (
            min(max(round(run.size / main.size, 2), 0.01), 100),
            family_of(run) if run.font.family != main.font.family else None,
            weight_of(run) if weight_of(run) != weight_of(main) else None,
            paint.hex if paint else None,
            slants(run),
            run.style["text-transform"] == "uppercase",
        )

    tracking = min(max(round(spacing(main.style), 4), -0.15), 100)
    looks = [[(key, sum(len(run.text) for run in runs)) for key, runs in groupby(p, look)] for p in paragraphs]
    text = "\n".join("".join(run.text for run in paragraph) for paragraph in paragraphs)[:MAX_TEXT]
    if all(key == look(main) and not key[-1] for paragraph in looks for key, _ in paragraph):
        return element.replace(text=text, text_frame=UNSET)
    lines = (TextLine(tuple(TextRun(count, *key, tracking) for key, count in paragraph)) for paragraph in looks)
    return element.replace(text=text, text_frame=TextFrame(lines=tuple(lines)))


def family_of(run: Run) -> str:
    return ", ".join(family.strip(" '\"") for family in run.style["font-family"].split(","))


def weight_of(run: Run) -> int:
    """Illustrator gives a weight only in the font's name."""
    stated = round(min(max(length(run.style["font-weight"], default=400), 1), 1000))
    return run.font.font.weight if stated == 400 else stated


def slants(run: Run) -> bool:
    return is_italic(run.style) or run.font.font.face.italic
