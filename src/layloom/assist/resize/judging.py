"""How good a draft looks, as a weighted sum of traits. `benchmarks/resize.py learn` fits the weights."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from itertools import permutations

import numpy as np

from layloom.assist.resize.brief import Brief
from layloom.assist.resize.parts import FAINT, Part, Placement, Spot, X, Y, clipped
from layloom.constraints.meaning import Bools
from layloom.constraints.solver import separation
from layloom.document import Rect
from layloom.document.geometry import Floats, area, intersection, iou

Traits = dict[str, float]
_MILD = 0.4  # Half the logarithm of the change of aspect, from 16:9 to 4:5. Less calls for less rearranging.
_MEASURE = 20  # Ems: a paragraph with shorter lines is harder to read.
_NEIGHBOURS = 0.1  # Of the old shorter side: things this near belong together.
_AIR = 0.04  # Of the old shorter side: clear space beyond this may be given up freely.
_KEPT_MARGIN, _KEPT_GAP = 0.6, 0.3  # The shares of that space, as scale-to-fit has it, that must be left.
_ALIKE, _UNLIKE = 0.02, 0.7  # Logarithms of the ratio of two cards' sides: a set, and as odd as one can look.
_SURPLUS = 0.4  # What type gains from outgrowing its share of the canvas, against what it loses by falling short.
_ON_PAINT = 3  # Paint that meets counts this many times as much as bounds that meet.


@cache
def weights() -> dict[str, float]:
    return json.loads(files(__package__).joinpath("taste.json").read_text())["weights"]


def score(traits: Mapping[str, float]) -> float:
    return sum(weight * traits.get(name, 0) for name, weight in weights().items())


class Judge:
    """Measures drafts of one page against it. Each trait is about 0 for a draft that changes nothing."""

    def __init__(self, brief: Brief) -> None:
        self._brief, self._change = brief, brief.change
        self._parts = [part for part in brief.parts if not part.is_idle and not all(part.bleeds)]
        self._free = np.array([part not in brief.backdrops for part in self._parts], bool)
        self._texts = [(part, part.words) for part in self._parts if part.words and part not in brief.backdrops]
        self._reading = _shares([len(words.element.text or "") ** 0.5 for _, words in self._texts])
        self._is_text = np.array([part.words is not None for part in self._parts], bool)
        self._before = _edges([clipped(part.seen, self._change.old) for part in self._parts], self._change.old)
        self._boxes = _edges([part.box for part in self._parts], self._change.old)
        self._mass = _shares(np.sqrt(area(self._before)) * self._free * [p.layer.opacity for p in self._parts])
        self._layers = _layers(self._before)
        self._solid = np.array([part.layer.opacity > FAINT for part in self._parts], bool)
        self._touching = np.zeros(self._layers.shape, bool)
        for a, b in np.argwhere(np.triu(self._layers > 0.1, 1)).tolist():
            pairs = permutations((self._parts[a], self._parts[b]))
            is_tucked = any(art.role == "art" and text.is_shaped_round(art.core) for text, art in pairs)
            self._touching[a, b] = self._touching[b, a] = not is_tucked and self._parts[a].touches(self._parts[b])
        gaps = _gaps(self._before, self._change.old) / self._change.side
        self._is_drawn = np.array([p.role == "art" and p.element.drawn.form == "free" for p in self._parts], bool)
        is_inner = np.array([not any(part.bleeds) for part in self._parts], bool)
        has_edge = self._solid & (is_inner | ~self._is_drawn)
        self._air = np.minimum(gaps, _AIR) * (self._is_text & self._solid)[:, None] * has_edge
        np.fill_diagonal(gaps, np.inf)
        self._margins = np.minimum(_margins(self._before, self._change.old) / self._change.side, _AIR)
        self._margins *= (is_inner & self._free & self._solid)[:, None]
        gaps[(self._layers > 0.5) | ~(self._free | (is_inner & brief.in_deck))] = np.inf
        self._nearest = gaps.argmin(axis=1) if self._parts else np.zeros(0, int)
        self._gap = gaps.min(axis=1, initial=np.inf)
        apart = self._free & self._free[:, None] & (self._layers < 0.5)
        self._columns = _columns(self._before) & apart
        is_card = np.array([part.role in ("panel", "label") and not any(part.bleeds) for part in self._parts], bool)
        self._twins = (_size_gaps(self._boxes) < _ALIKE) & apart & is_card & is_card[:, None]

    def traits(self, placement: Placement, turns: int) -> Traits:
        if not self._free.any():
            return {}
        canvas = self._change.new.rect
        whole = _edges([seen_at(part, placement[part]) for part in self._parts], canvas)
        after = whole.clip(0, 1)
        boxes = _edges([placement[part].box for part in self._parts], canvas)
        unlike = 1 - float(iou(boxes, self._boxes)[self._free].mean())
        reshaping = np.log(self._change.even / self._change.fit)
        return {
            "rearranged": unlike * max(1 - reshaping / _MILD, 0),
            "restless": unlike * (turns == 0) * (not self._brief.in_deck),
            "turned": float(turns > 0),
            "odd_one": float((_size_gaps(boxes) * self._twins).max().clip(0, _UNLIKE)),
            **self._likeness(boxes),
            **self._room(whole),
            **self._contacts(placement, after),
            **self._type(placement),
            **self._shapes(placement, after),
            **self._places(after),
        }

    def _likeness(self, boxes: Floats) -> Traits:
        """To what designers most often do: stretch every box, move it by its centre, or zoom on the middle."""
        if self._brief.in_deck or self._brief.aspects_stated:  # These are habits with loose layers, as Crello has.
            return {}
        centres, halves = (self._boxes[:, 2:] + self._boxes[:, :2]) / 2, (self._boxes[:, 2:] - self._boxes[:, :2]) / 2
        zoom = np.tile(self._change.even / np.array(self._change.stretch), 2)
        habits = {
            "as_stretched": self._boxes,
            "as_moved": np.tile(centres, 2) + np.hstack([-halves, halves]) * zoom,
            "as_zoomed": 0.5 + (self._boxes - 0.5) * zoom,
        }
        return {name: float(iou(boxes, habit)[self._free].mean()) - 1 for name, habit in habits.items()}

    def _room(self, whole: Floats) -> Traits:
        """How far the worst things have closed in on the canvas's edge, and words on their neighbours."""
        canvas, unit = self._change.new.rect, self._change.side * self._change.fit
        margins = _margins(whole, canvas) / unit
        on_edge = (_KEPT_MARGIN * self._margins - margins.clip(0)).clip(0) / (_KEPT_MARGIN * _AIR)
        squeezed = (_KEPT_GAP * self._air - _gaps(whole, canvas) / unit).clip(0) / (_KEPT_GAP * _AIR)
        lost = 1 - area(whole.clip(0, 1)) / np.maximum(area(whole), 1e-12)
        return {
            "on_edge": float(on_edge.max()),
            "squeezed": float(squeezed.max()),
            "cut_off": float((lost * self._margins.all(axis=1) * (area(whole) > 0)).max()),
        }

    def _contacts(self, placement: Placement, after: Floats) -> Traits:
        """Things that come to lie on each other, or cease to."""
        layers = _layers(after)
        changed = np.where(self._touching, np.abs(layers - self._layers), (layers - self._layers).clip(0))
        for text, art in np.argwhere((layers > 0) & ~self._touching & self._is_text[:, None] & self._is_drawn).tolist():
            ours, theirs = (marks_at(self._parts[k], placement[self._parts[k]]) for k in (text, art))
            smaller = min(float(area(marks).sum()) for marks in (ours, theirs))
            shared = float(intersection(ours[:, None], theirs).sum()) / max(smaller, 1e-12)
            changed[text, art] = changed[art, text] = min(_ON_PAINT * shared, 1)
        seen = self._solid * self._solid[:, None] * (self._free | self._free[:, None])
        np.fill_diagonal(seen, False)
        changed *= seen
        return {
            "text_backing": float(changed[self._is_text].max(initial=0.15) - 0.15),
            "collisions": float(self._mass @ changed.max(axis=1)),
            "parted": float((self._touching & seen & (layers < self._layers / 4)).any()),
        }

    def _type(self, placement: Placement) -> Traits:
        if not self._texts:
            return {}
        scales = np.array([placement[part].scale for part, _ in self._texts])
        before = np.array([words.size for _, words in self._texts])
        after, (floor, lift) = before * scales, self._brief.floor
        lines, strays, cramped = [], [], []
        for (part, words), scale in zip(self._texts, scales, strict=True):
            width = placement[part].box.width / scale
            block = words.wrapped(width) if width < 0.999 * words.width else None
            lines.append(np.log(max(len(block.spans) / words.lines, 1)) if block else 0)
            is_broken_by_hand = 1 < words.paragraphs == words.lines and not part.element.text_frame
            strays.append(bool(block) and is_broken_by_hand and lines[-1] > 0)
            is_long = block is not None and len(block.spans) > 3
            cramped.append(np.log(max(min(_MEASURE * words.size, words.width) / max(width, 1e-9), 1)) * is_long)
        larger, alike = before[:, None] > 1.15 * before, np.abs(before[:, None] / before - 1) < 0.01
        uneven, growth = np.log(after[:, None] / after), np.log(scales / self._change.even)
        return {
            "type_size": float(self._reading @ np.minimum(growth, _SURPLUS * growth)),
            "too_small": float(self._reading @ np.maximum(np.log(np.minimum(floor, before * lift) / after), 0)),
            "more_lines": float(self._reading @ lines),
            "short_lines": float(self._reading @ cramped),
            "ragged": float(self._reading @ strays),
            "hierarchy": float(_shares(before) @ (np.maximum(0.05 - uneven, 0) * larger).max(axis=1)) * 2,
            "uneven": float(self._reading @ (np.abs(uneven) * alike).max(axis=1)),
        }

    def _shapes(self, placement: Placement, after: Floats) -> Traits:
        stretch = self._change.stretch[X] / self._change.stretch[Y]
        sizes = [np.maximum(edges[:, 2:] - edges[:, :2], 1e-4) for edges in (self._before, after)]
        across, down = np.log(sizes[1] / sizes[0]).T
        is_photo = np.array([part.role == "photo" for part in self._parts])
        bleeds, on_edge = (
            np.array([part.bleeds for part in self._parts]),
            np.hstack([after[:, :2], 1 - after[:, 2:]]) < 0.01,
        )
        is_art = np.array([part.role == "art" for part in self._parts])
        lost = np.where(
            is_art, (bleeds & ~on_edge).sum(axis=1), np.maximum(bleeds.sum(axis=1) - on_edge.sum(axis=1), 0)
        )
        return {
            "picture_size": float((self._mass * ~self._is_text) @ np.minimum(across + down, 0)) / 2,
            "crop": float((self._mass * (is_photo + 3 * is_art)) @ np.abs(across - down + np.log(stretch))),
            "lost_bleed": float(self._mass @ lost),
        }

    def _places(self, after: Floats) -> Traits:
        centres = [(edges[:, :2] + edges[:, 2:]) / 2 for edges in (self._before, after)]
        spans = [
            edges[self._free, 2:].max(axis=0) - edges[self._free, :2].min(axis=0) for edges in (self._before, after)
        ]
        safe = _edges([self._brief.change.safe], self._change.new.rect)[0]
        unsafe = 1 - intersection(after, safe) / np.maximum(area(after), 1e-12)
        gaps = (
            _gaps(after, self._change.new.rect)[np.arange(len(after)), self._nearest]
            / self._change.side
            / self._change.even
        )
        drift = np.where(self._gap < _NEIGHBOURS, gaps - 1.3 * np.minimum(self._gap, 1), 0).clip(0, 0.25)
        strays = (self._columns & ~_columns(after)).sum(axis=1) / np.maximum(self._columns.sum(axis=1), 1)
        return {
            "scattered": float(self._mass @ drift),
            "out_of_line": float(self._mass @ strays),
            "moved": float(self._mass @ np.hypot(*(centres[1] - centres[0]).T)),
            "lopsided": float(np.hypot(*(self._mass @ (centres[1] - centres[0])))),
            "empty": float(np.maximum(spans[0] - spans[1], 0).sum()),
            "unsafe": float((unsafe * self._is_text * self._free).max()),
        }


def seen_at(part: Part, spot: Spot) -> Rect:
    box, scale = spot
    if part.role != "text" or not part.words:
        return box.rotated(part.rotation)
    words, room = part.words, box.width / scale
    width = min(room, words.width if words.lines == words.paragraphs else room) * scale
    height = words.height_at(room) * scale
    return Rect(
        box.x + (box.width - width) * part.anchor(X), box.y + (box.height - height) * part.anchor(Y), width, height
    )


def marks_at(part: Part, spot: Spot) -> Floats:
    """Where its paint now is. Text that is wrapped anew may be anywhere in its bounds."""
    before = part.seen if part.role == "text" else part.box.rotated(part.rotation)
    seen = seen_at(part, spot)
    if not np.allclose(seen[2:], np.multiply(before[2:], spot.scale), rtol=0.05):
        return np.array([seen.edges])
    return (part.marks - before[:2] * 2) * spot.scale + seen[:2] * 2


def _margins(edges: Floats, canvas: Rect) -> Floats:
    """[parts, 4]: the distance to each edge of the canvas, in its units."""
    return np.hstack([edges[:, :2], 1 - edges[:, 2:]]) * (canvas[2:] * 2)


def _edges(boxes: list[Rect], canvas: Rect) -> Floats:
    return np.array([box.edges for box in boxes], float).reshape(-1, 4) / (canvas[2:] * 2)


def _layers(edges: Floats) -> Floats:
    """[a, b]: the share of a that lies within b, where a is the smaller."""
    sizes = np.maximum(area(edges), 1e-12)
    return intersection(edges[:, None], edges) / np.minimum(sizes[:, None], sizes)


def _gaps(edges: Floats, canvas: Rect) -> Floats:
    """[a, b]: the clear distance, in canvas units."""
    return (separation(edges) * canvas[2:]).max(axis=-1).clip(0)


def _columns(edges: Floats) -> Bools:
    """[a, b]: whether they share a left edge, a middle or a right edge."""
    lines = np.column_stack([edges[:, 0], edges[:, 2], edges[:, ::2].mean(axis=1)])
    return np.asarray((np.abs(lines[:, None] - lines) < 0.006).any(axis=-1))


def _size_gaps(edges: Floats) -> Floats:
    """[a, b]: the logarithm of the ratio of their widths or of their heights, whichever differ more."""
    sides = np.log(np.maximum(edges[:, 2:] - edges[:, :2], 1e-4))
    return np.asarray(np.abs(sides[:, None] - sides).max(axis=-1))


def _shares(amounts: Floats | list[float]) -> Floats:
    return np.asarray(amounts) / max(np.sum(amounts), 1e-12)
