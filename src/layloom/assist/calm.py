"""Keeping words off the busy part of a photo."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from layloom.document import Assets, Element, Page, Relation, parse_color
from layloom.document.geometry import Floats
from layloom.document.kinds import BACKGROUND_KINDS, PICTURE_KINDS
from layloom.document.validate import fresh_id
from layloom.formats.watching import file_stamp
from layloom.proposers import Draft, Proposer, Task
from layloom.render.palette import opacity_of
from layloom.render.pictures import load_picture

_CELLS, _STEP = 48, 3  # Along each side of the canvas; and between the edges that a calm zone may have.
_SIDE = 320  # Pixels. At this size grain is gone, and what is left is as fine as the strokes of letters.
_BUSY = 10.0  # The mean change from a pixel to its neighbours, of 255, at which nothing can be read.
_CALM = 0.15  # From 0 for a plain colour to 1 for that.
_COST = 0.8  # In units of a draft's score, for words that all lie on the busiest.
_LEAST_WIDTH, _LEAST_HEIGHT, _LEAST_AREA = 0.33, 0.12, 0.15  # Of a zone, as shares of the canvas.


def calm_drafts(task: Task, proposer: Proposer, count: int, rng: np.random.Generator) -> list[Draft]:
    """If the best draft has words on a busy part, the proposer is asked again, to keep them in the calmest zone."""
    drafts = proposer.arrange(task, count, rng)
    best = max(drafts, key=lambda draft: draft.score)
    if not best.sure and max(under_words(best.page, task), default=0) > _CALM and (zoned := _zoned(task, best.page)):
        again = proposer.arrange(zoned, count, rng)
        drafts += [draft._replace(page=draft.page.with_elements(draft.page.elements[:-1])) for draft in again]
    return drafts


def clutter(page: Page, task: Task) -> float:
    """What to take off a draft's score for the detail under the words that it placed."""
    return _COST * float(np.mean(under)) if (under := under_words(page, task)) else 0.0


def under_words(page: Page, task: Task) -> list[float]:
    """For each text whose box was open, how busy the canvas is under it. Empty if the page has no photo."""
    if not any(map(_is_photo, page.elements)):
        return []
    layers = zip(task.page.elements, page.elements, _painted(page, page.elements, task.assets), strict=False)
    return [float(under[_cells(page, e)].mean()) for asked, e, under in layers if e.is_text and not asked.is_placed]


def _is_photo(element: Element) -> bool:
    return bool(element.image) and element.kind in PICTURE_KINDS | BACKGROUND_KINDS


def _painted(page: Page, elements: Sequence[Element], assets: Assets) -> Iterator[Floats]:
    """[cells, cells]: how busy the canvas is before each element is painted, and then after all."""
    canvas = np.zeros((_CELLS, _CELLS))
    for element in elements:
        yield canvas
        cells, opacity = _cells(page, element), opacity_of(element)
        if _is_photo(element) and element.rect.area and (detail := _detail_of(assets, str(element.image))) is not None:
            canvas[cells] += opacity * (covering(detail, page, element, _CELLS)[cells] - canvas[cells])
        elif element.color and not element.is_text and not element.image and not element.drawn.hollow:
            canvas[cells] *= 1 - opacity * parse_color(element.color).alpha
    yield canvas


def _cells(page: Page, element: Element) -> tuple[slice, slice]:
    def span(start: float, end: float, length: float) -> slice:
        first = min(max(round(start / length * _CELLS), 0), _CELLS - 1)
        return slice(first, min(max(round(end / length * _CELLS), first + 1), _CELLS))

    left, top, right, bottom = element.rect.edges
    return span(top, bottom, page.height), span(left, right, page.width)


def covering(detail: Floats, page: Page, element: Element, cells: int) -> Floats:
    """[cells, cells]: a picture's value at the middle of each of the canvas's, when it is cropped to cover its box."""
    box, middles = element.rect, (np.arange(cells) + 0.5) / cells
    height, width = detail.shape
    scale = max(box.width / width, box.height / height, 1e-9)
    rows = ((middles * page.height - box.center_y) / scale + height / 2).clip(0, height - 1).astype(int)
    columns = ((middles * page.width - box.center_x) / scale + width / 2).clip(0, width - 1).astype(int)
    return detail[np.ix_(rows, columns)]


def _detail_of(assets: Assets, name: str) -> Floats | None:
    if name in assets.embedded:
        return _detail(assets.embedded[name], None)
    return _detail(path, file_stamp(path)) if (path := assets.path(name)) else None


@lru_cache(maxsize=16)
def _detail(source: bytes | Path, _stamp: object) -> Floats | None:
    """How busy the picture is around each point of a coarse grid, from 0 to 1."""
    from PIL import Image

    if isinstance(source, bytes):
        picture = load_picture(Assets(embedded={"picture": source}), "picture", _SIDE)
    else:
        picture = load_picture(Assets(source.parent), source.name, _SIDE)
    if picture is None:
        return None
    picture.thumbnail((_SIDE, _SIDE))
    pixels = np.asarray(picture.convert("RGBA").convert("RGBa"), np.float32)
    change = sum(abs(np.diff(pixels, axis=axis, append=pixels.take([-1], axis))).max(-1) for axis in (0, 1)) / 2
    pooled = Image.fromarray(np.asarray(change)).reduce(max(max(picture.size) // _CELLS, 1))
    return np.minimum(np.asarray(pooled) / _BUSY, 1)


def _zoned(task: Task, draft: Page) -> Task | None:
    """The task with a last, unseen element: the best stretch of calm canvas, which is to hold the free words."""
    page = task.page
    held = {r.b for r in map(Relation.forward, (*page.stated, *task.keep)) if r.kind == "contains" and r.a in page.ids}
    pairs = zip(page.elements, draft.elements, strict=True)
    words = [new for old, new in pairs if old.is_text and not (old.is_placed or old.parent or old.id in held)]
    *_, canvas = _painted(page, fixed := [element for element in page.elements if element.is_placed], task.assets)
    if not words or canvas.max() <= _CALM:
        return None
    for element in fixed:
        if element.is_text:
            canvas[_cells(page, element)] = 1

    sums = np.pad((1.5 * _CALM - canvas).cumsum(0).cumsum(1), (1, 0))[::_STEP, ::_STEP]
    start, end = np.triu_indices(len(sums), 1)
    gains = sums[end][:, end] - sums[start][:, end] - sums[end][:, start] + sums[start][:, start]  # [rows, columns]
    lengths = (end - start) * _STEP / _CELLS
    needed = max(sum(len(e.text or "") * (e.font_size or 0) ** 2 for e in words) / page.canvas.area, _LEAST_AREA)
    roomy = (lengths[:, None] >= _LEAST_HEIGHT) & (lengths >= _LEAST_WIDTH) & (lengths[:, None] * lengths >= needed)
    if not roomy.any():
        return None
    down, across = np.unravel_index(np.where(roomy, gains, -np.inf).argmax(), gains.shape)
    shares = (start[across] * _STEP / _CELLS, start[down] * _STEP / _CELLS, lengths[across], lengths[down])
    box = np.multiply(shares, [page.width, page.height] * 2).tolist()
    zone = Element(id=fresh_id("calm", set(page.ids)), type="shape", box=tuple(box))
    zoned = replace(task, page=page.with_elements([*page.elements, zone]), order=[*task.order, len(page.elements)])
    return zoned.keeping(Relation(zone.id, "contains", element.id) for element in words)
