"""What a new arrangement has lost of the old design. Costs are in units of a draft's score, and 0 is flawless."""

from collections.abc import Iterator, Sequence

import numpy as np

from layloom.assist.recompose.mirroring import is_large
from layloom.assist.resize.brief import Brief
from layloom.assist.resize.judging import Judge, marks_at, seen_at
from layloom.assist.resize.parts import FAINT, Placement, X
from layloom.constraints.solver import separation
from layloom.document.geometry import Floats, area, intersection, iou
from layloom.proposers import Draft

_COSTS = {
    # The traits that `resize` judges by too,
    **{"text_backing": 1.0, "collisions": 0.6, "parted": 0.2, "on_edge": 0.6, "squeezed": 0.2, "cut_off": 2.0},
    **{"scattered": 0.8, "out_of_line": 0.2, "lost_bleed": 0.1, "lopsided": 0.05, "empty": 0.1, "odd_one": 0.3},
    **{"more_lines": 0.1, "short_lines": 0.15, "ragged": 0.15, "picture_size": -0.25},
    # and those of this file.
    **{"run_into": 0.5, "strayed": 0.25, "swapped": 0.3, "title_moved": 0.25, "askew": 0.2},
}
_SAME_COST = 0.3  # Of looking like the old layout, or like a better draft.
_FAR, _UNLIKE = 0.25, 0.5  # A move that is plain to see, and how much of a page must make it. Both are shares.
_CLOSE = 0.07  # Of the canvas's shorter side.
_EXACT, _SLIP = 0.004, 0.1  # Of the canvas. Between these, two things are neither in line nor plainly apart.
_HEAD = 0.45  # Of a slide's height. A title above this line is in the same place on other slides.


class Critic:
    def __init__(self, brief: Brief, old: Placement) -> None:
        self._judge, self._old, self._size = Judge(brief), old, np.array(brief.page.canvas[2:] * 2)
        self._parts = parts = [part for part in brief.parts if not part.is_idle and not all(part.bleeds)]
        self.moving = np.array([part not in brief.backdrops for part in parts], bool)
        self.before = before = self.look(old)
        self._is_read = np.array([part.is_read for part in parts], bool)
        on = intersection(before[:, None], before) > 0.9 * area(before)[:, None]  # [thing, what it lies on]
        is_paint = np.array([part.layer.opacity > FAINT and part.element.kind != "group" for part in parts], bool)
        self._apart = self._is_read[:, None] & is_paint & ~on
        self._is_title = self.moving & [part.element.kind == "title" for part in parts]
        self._is_title &= (before[:, 1] < _HEAD) & (brief.page.effective_domain == "slide") & (self._is_read.sum() > 1)

        gaps = self._gaps(before)
        small = self.moving & [not is_large(part, brief.page) for part in parts]
        gaps[np.eye(len(parts), dtype=bool) | ~self.moving | (on & ~small)] = np.inf
        self._held = np.flatnonzero(small & (gaps.min(axis=1, initial=np.inf) < _CLOSE))
        self._mates = gaps[self._held].argmin(axis=1) if parts else self._held
        is_flush = self._is_read & np.array([part.anchor(X) == 0 for part in parts], bool)
        lined = np.column_stack([is_flush, small])  # What is seen to start from a line, across and down.
        self._in_line = (abs(before[:, None, :2] - before[:, :2]) < _EXACT) & lined & lined[:, None]
        self._grid = before[~self.moving | self._is_title, 0]
        self._echoes = np.nonzero(np.triu(iou(before[:, None], before) > 0.6, 1) & self.moving & self.moving[:, None])

    def look(self, placement: Placement) -> Floats:
        """[parts, 4]: where each is seen, in shares of the canvas."""
        return np.array([seen_at(part, placement[part]).edges for part in self._parts]).reshape(-1, 4) / self._size

    def cost(self, placement: Placement, look: Floats) -> float:
        traits = self._judge.traits(placement, 0) | {
            "run_into": self._run_into(placement, look),
            "strayed": self._strayed(look),
            "askew": self._askew(look),
            "swapped": self._swapped(look),
            "title_moved": min(20 * float(abs(look - self.before)[self._is_title, :2].max(initial=0)), 1.0),
        }
        return sum(weight * traits.get(name, 0) for name, weight in _COSTS.items())

    def is_spoilt(self, placement: Placement) -> bool:
        """Whether words have left their ground or run into something, or layers have come apart."""
        traits = self._judge.traits(placement, 0)
        worst = self._run_into(placement, self.look(placement))
        return max(worst, traits.get("text_backing", 0), traits.get("parted", 0)) > 0.3

    def varied(self, drafts: Sequence[Draft], looks: Sequence[Floats]) -> Iterator[Draft]:
        """Best first, each less the cost of its likeness to the old layout or to those before it."""
        counted = self.moving & ~self._is_title
        own = np.array([self.before, *looks])[:, counted if counted.any() else self.moving]
        masses = np.sqrt((own[0, :, 2:] - own[0, :, :2]).clip(1e-3, 1).prod(axis=1))
        moves = own[:, None] - own
        # Moving the whole design is less of a change than moving its parts against each other.
        drift = np.average((moves[..., :2] + moves[..., 2:]) / 2, axis=2, weights=masses)
        moves -= 0.6 * np.tile(drift, 2)[:, :, None]
        unlike = np.average((abs(moves).max(axis=-1) / _FAR).clip(0, 1), axis=2, weights=masses)
        costs = _SAME_COST * (1 - unlike / _UNLIKE).clip(0)[:, 1:]
        costs += _SAME_COST / 2 * (abs(own[:, None] - own).max(axis=(2, 3)) < _FAR / 5)[:, 1:]
        scores, cost = np.array([draft.score for draft in drafts]), costs[0]
        for _ in drafts:
            best = int((scores - cost).argmax())
            yield drafts[best]._replace(score=float(scores[best] - cost[best]))
            scores[best], cost = -np.inf, np.maximum(cost, costs[best + 1])

    def _gaps(self, look: Floats) -> Floats:
        return np.asarray((separation(look) * self._size[:2]).max(axis=-1).clip(0) / self._size.min())

    def _run_into(self, placement: Placement, look: Floats) -> float:
        """1 once a letter's worth of some text has come to lie on paint that it was clear of."""
        worst = 0.0
        for a, b in np.argwhere(self._apart & (intersection(look[:, None], look) > 0)).tolist():
            text, other = self._parts[a], self._parts[b]
            em = text.words.size if text.words else text.box.height
            bold = np.array([-1, -1, 1, 1]) * em / 8 * (min(other.core[2:]) < em / 4)  # A hairline strikes words out.
            was, now = (
                intersection(marks_at(text, spots[text])[:, None], marks_at(other, spots[other]) + bold).sum()
                for spots in (self._old, placement)
            )
            was *= not text.is_shaped_round(other.core)
            if (worst := max(worst, float(now - 1.2 * was) / max(em**2, 1e-12))) > 1:
                return 1
        return worst

    def _strayed(self, look: Floats) -> float:
        """1 once a small thing has left its neighbour, or a shadow its words."""
        pairs = self._held, self._mates
        drift = abs(self._gaps(look)[pairs] - self._gaps(self.before)[pairs]).max(initial=0) / _CLOSE
        first, second = ((look - self.before)[rows] for rows in self._echoes)
        return min(max(float(drift) - 0.5, 100 * float(abs(first - second).max(initial=0))), 1.0)

    def _askew(self, look: Floats) -> float:
        """1 if things that were in line now just miss, or words have left a line that the master or the title sets."""
        steps = abs(look[:, None, :2] - look[:, :2])[self._in_line]
        was, now = ((abs(own[self._is_read, :1] - self._grid) < 2 * _EXACT).sum() for own in (self.before, look))
        has_left = now < was and abs(look - self.before)[self._is_title, 0].max(initial=0) < _EXACT
        return float(((steps > 2 * _EXACT) & (steps < _SLIP)).any() + 0.6 * has_left)

    def _swapped(self, look: Floats) -> float:
        """How many pairs of texts that shared a row, and still do, have changed sides. Far ones count less."""

        def leads(edges: Floats) -> Floats:
            level = np.minimum(edges[:, None, 3], edges[:, 3]) > np.maximum(edges[:, None, 1], edges[:, 1])
            return np.asarray(level & (edges[:, None, 2] < edges[:, ::2].mean(axis=1)))

        before = self.before[self._is_read]
        nearness = (1 - 2 * separation(before)[..., 0]).clip(0.2, 1)
        return float((leads(before) * leads(look[self._is_read]).T * nearness).sum())
