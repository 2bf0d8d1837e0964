"""Giving a file another canvas."""

import re

from layloom.document import Rect
from layloom.formats.svg.draft import Draft, rect_attributes, set_transform
from layloom.formats.svg.matrix import PIXELS, figure, holds, parse_transform, shift
from layloom.formats.svg.outlines import measure
from layloom.formats.svg.parsing import tag_of
from layloom.formats.svg.parts import Part, Window
from layloom.formats.svg.styles import restyle
from layloom.formats.svg.things import is_frame

_LENGTHS = ("x", "y", "width", "height", "cx", "cy", "r", "rx", "ry", "x1", "y1", "x2", "y2")


def resize_canvas(draft: Draft, canvas: Rect, tops: set[Part]) -> None:
    """A user unit keeps its size and the origin its place, so that nothing moves until it is told to."""
    reading, root = draft.reading, draft.root
    top, old = reading.survey.top, reading.canvas
    _fix_percentages(draft)
    view = top.matrix.inverse.bounds(canvas)
    root.set("viewBox", " ".join(map(figure, view)))
    is_whole = all(side == round(side) for side in canvas[2:])
    for name, side in (("width", canvas.width), ("height", canvas.height)):
        unit = re.sub(r"[^a-z]", "", root.get(name, "")[-2:])
        unit = unit if unit == "px" or (unit in PIXELS and not is_whole) else ""
        root.set(name, f"{side / PIXELS[unit]:.9g}{unit}")
    root.attrib.pop("enable-background", None)  # Illustrator's copy of the old viewBox.
    restyle(root, {"enable-background": None})
    for group in {group: None for part in sorted(tops, key=lambda part: part.order) for group in part.ancestors()}:
        for window in group.windows:
            if is_frame(window, old) and not _refit(draft, group, window, canvas):
                draft.switch_off(group, window.effect)
    # What lay beside the page must not come into view.
    for thing in reading.aside:
        across = max(canvas.width - old.width, 0) * (thing.box.x >= old.width)
        down = max(canvas.height - old.height, 0) * (thing.box.y >= old.height)
        if across or down:
            draft.carry(thing.parts[0], shift(across, down))


def _fix_percentages(draft: Draft) -> None:
    for part in draft.reading.survey.top.walk():
        if part.parent is None or part.parent.viewport != draft.reading.survey.top.viewport:
            continue
        for original in part.node.iter("{*}text", "{*}tspan") if part.kind == "text" else [part.node]:
            for name in _LENGTHS:
                if original.get(name, "").rstrip().endswith("%"):
                    draft.twins[original].set(name, figure(measure(original, name, part.parent.viewport)))


def _refit(draft: Draft, group: Part, window: Window, canvas: Rect) -> bool:
    """Make a clip that is one rectangle the size of the canvas, if nothing else is clipped with it."""
    reading = draft.reading
    clip = reading.styles.linked(group.style.get(window.effect))
    if clip is None or window.effect != "clip-path" or [tag_of(child) for child in clip if tag_of(child)] != ["rect"]:
        return False
    users = [part for part in reading.survey.top.walk() if part.style.get("clip-path") == group.style["clip-path"]]
    if len(users) > 1 or not group.matrix.is_square or not holds(reading.canvas, window.box, 0.02 * canvas.width):
        return False
    rect = next(draft.twins[clip].iter("{*}rect"))
    inner = group.matrix @ parse_transform(clip.get("transform"))
    rect.attrib.update(rect_attributes(inner.inverse.bounds(canvas)))
    set_transform(rect, shift(0, 0))
    return True
