"""Boxes and labels: wireframes, and marks over a picture."""

import colorsys
import zlib
from collections.abc import Iterable, Sequence

from layloom.document import Color, Rect, parse_color
from layloom.document.color import WHITE
from layloom.render.lettering import Typesetter
from layloom.render.markup import faded, rect, tag, turned
from layloom.render.palette import INK
from layloom.render.scene import Layer, Scene

Mark = tuple[Sequence[str], str]  # Element ids, and a label.

_ALERT = parse_color("#e11d48")
# The commonest types get hues far apart; any other gets one from its name.
_HUES = {"text": 0.6, "title": 0.98, "image": 0.38, "figure": 0.38, "shape": 0.09, "icon": 0.09, "table": 0.09}
_HUES |= {"text_button": 0.9, "list": 0.76, "list_item": 0.5, "toolbar": 0.74, "input": 0.15, "background": 0.55}


def wire(scene: Scene, layer: Layer, typesetter: Typesetter) -> str:
    """The layer as a tinted box, named by its id and type where there is room."""
    hue = _HUES.get(layer.kind, zlib.crc32(layer.kind.encode(errors="replace")) % 360 / 360)
    color, box, size = Color(*colorsys.hls_to_rgb(hue, 0.45, 0.7)), layer.box, _label_size(scene) * 0.85
    frame = rect(box, faded(color, 0.14), stroke=color, stroke_width=size / 10)
    size = min(size, box.height / 1.3)
    if size < _label_size(scene) / 2 or box.width < 3 * size:
        return frame
    words = f"{layer.element.id} \u00b7 {layer.kind}"
    return frame + typesetter.caption(words, box.x + size / 3, box.y + size / 10, size, INK, box.width - size / 2)[0]


def marked(scene: Scene, marks: Iterable[Mark], typesetter: Typesetter) -> str:
    """An outline round each marked element, and the label by the first. Ids that are not drawn are passed over."""
    layers, size = {layer.element.id: layer for layer in scene.layers}, _label_size(scene)
    outlines, labels, taken = [], [], list[Rect]()
    for ids, words in marks:
        found = [layers[name] for name in ids if name in layers]
        for layer in found:
            strokes = ((WHITE, size / 3), (_ALERT, size / 6))  # The white edge shows it on any colour.
            frames = "".join(rect(layer.box, "none", stroke=color, stroke_width=width) for color, width in strokes)
            outlines.append(tag("g", frames, transform=turned(layer.box, layer.rotation)))
        room = scene.page.width - size
        if found and (width := typesetter.caption(words, 0, 0, size, WHITE, room)[1]):
            box = found[0].box.rotated(found[0].rotation)
            taken.append(flag := _free_place(scene, Rect(box.x, box.y - 1.5 * size, width + size, 1.5 * size), taken))
            lettering, _ = typesetter.caption(words, flag.x + size / 2, flag.y + 0.15 * size, size, WHITE, room)
            labels.append(rect(flag, _ALERT, size / 4) + lettering)
    return "".join(outlines + labels)


def _free_place(scene: Scene, flag: Rect, taken: list[Rect]) -> Rect:
    """On the canvas, and below the labels already there while there is room."""
    x = max(min(flag.x, scene.page.width - flag.width), 0)
    lowest = scene.page.height - flag.height
    y = max(min(flag.y, lowest), 0)
    for other in sorted(taken, key=lambda other: other.y):
        if other.x < x + flag.width and x < other.right and abs(other.y - y) < flag.height and other.bottom <= lowest:
            y = other.bottom
    return flag._replace(x=x, y=y)


def _label_size(scene: Scene) -> float:
    return max(scene.page.width, scene.page.height) / 60
