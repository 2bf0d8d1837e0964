"""Things that leave their place: text its box, and elements the canvas."""

from collections.abc import Iterator

from layloom.checks.finding import Finding, found, length
from layloom.checks.roles import extent, is_decoration, is_display, is_furniture, is_reading, is_visible
from layloom.document import Rect
from layloom.render.scene import Layer, Scene, spill
from layloom.typography import font_of, longest_word, measure

_LEGIBLE = 3  # Scene units: the least size at which unstyled text counts as fitting.
_CELL_SLACK = 0.05
_SIDES = ("left", "top", "right", "bottom")


def overflow(scene: Scene) -> Iterator[Finding]:
    for layer in scene.layers:
        if not (label := layer.label) or not layer.lines or not layer.opacity:
            continue
        ids, box, size = (label.id,), label.rect, layer.lines[0].size
        if not layer.element.font_size:
            if size < _LEGIBLE * scene.unit:
                yield found(
                    "overflow", ids, f"the text fits its box only at size {length(size)}, too small to read", 0.6
                )
            continue
        across, down = spill(label, layer.lines)
        wraps = label.text_frame.wrap if label.text_frame else True
        if not across and not down and (len(layer.lines) == 1 or not wraps):
            continue
        word = longest_word(label, scene.fonts) if wraps or across else 0
        match = font_of(label, scene.fonts)
        caveat = f" (measured in {match.family}, as {label.font} is missing)" if match.substituted else ""
        if word > box.width + size / 4 + _CELL_SLACK * box.width * (layer.kind == "table"):
            what = (
                "it needs to be" if layer.kind == "table" else "a word is" if wraps else "a line that may not wrap is"
            )
            message = f"{what} {length(word)} wide, in a box {length(box.width)} wide"
            yield found("overflow", ids, message + caveat, 0.4 + (1 - box.width / word))
        elif down:
            block = measure(label, scene.fonts)
            if match.substituted and block.broke_word and len((label.text or "").split()) == 1:
                continue  # A number in a tight box, which a slightly wider font splits.
            lines = "its line needs" if len(block.spans) == 1 else f"its {len(block.spans)} lines need"
            message = f"{lines} a height of {length(block.height)}, and the box has {length(box.height)}"
            yield found("overflow", ids, message + caveat, 0.3 + down / (box.height + down))


def off_canvas(scene: Scene) -> Iterator[Finding]:
    for layer in scene.layers:
        if not is_visible(layer) or (is_furniture(scene, layer) and not layer.lines):
            continue
        words = is_reading(layer) and layer.fill is None
        bounds = extent(layer) if words else layer.box.rotated(layer.rotation)
        beyond = (-bounds.x, -bounds.y, bounds.right - scene.page.width, bounds.bottom - scene.page.height)
        if (distance := max(beyond)) <= scene.unit:
            continue
        lost = 1 - _share_on(scene.page.canvas, bounds)
        if lost == 1 and layer.element.drawn.animated:  # It waits to come in.
            continue
        if lost == 1:
            yield found("off_canvas", (layer.element.id,), "it lies wholly off the canvas", 1)
        elif lost > _may_lose(scene, layer) and not _is_ticker(scene, layer, beyond):
            what = "its text" if words else "it"
            message = f"{what} runs {length(distance)} past the {_SIDES[beyond.index(distance)]} edge of the canvas"
            yield found("off_canvas", (layer.element.id,), message, 0.4 + lost)


def _may_lose(scene: Scene, layer: Layer) -> float:
    """The share of it that can be cropped on purpose."""
    if is_reading(layer):
        return 0.25 if is_display(scene, layer) else 0
    if not is_decoration(scene, layer) and not layer.lines:
        return 0
    # A picture that would fit the canvas, yet is mostly off it, has slipped.
    fits = layer.box.width <= scene.page.width and layer.box.height <= scene.page.height
    return 0.7 if layer.picture and fits else 1


def _is_ticker(scene: Scene, layer: Layer, beyond: tuple[float, ...]) -> bool:
    """One line on a poster that enters from beyond its edge, and is at least half as long again as the poster."""
    left, top, right, bottom = beyond
    across = left > 0 and left + right > scene.page.width / 2
    down = min(top, bottom) > 0 and top + bottom > scene.page.height / 2
    return scene.domain == "graphic" and len(layer.lines) == 1 and (across or down)


def _share_on(canvas: Rect, bounds: Rect) -> float:
    width = min(bounds.right, canvas.right) - max(bounds.x, 0)
    height = min(bounds.bottom, canvas.bottom) - max(bounds.y, 0)
    if not bounds.area:  # A level line.
        return float(width >= 0 and height >= 0)
    return width * height / bounds.area if width > 0 and height > 0 else 0
