"""Fragments of text, gathered into the lines and paragraphs that a reader sees."""

import re
import statistics
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from layloom.document import Rect
from layloom.formats.svg.matrix import share_in, turn, union
from layloom.formats.svg.parts import Part
from layloom.formats.svg.runs import Run, advance, anchor_share
from layloom.typography import FontBook

Paragraph = list[Run]  # Only their words and styles count. A blank line has none.

_BULLET = re.compile(r"[-*\u2022\u2013\u2014\u25aa\u25cf\u25e6\u2713]|\(?\d{1,2}[.)]\s")
_COLUMN_GAP = 2.5  # Ems between runs that set them in columns.
_MAX_MERGED_RUNS = 3000


@dataclass
class Line:
    runs: list[Run]  # In reading order, with no space at either end.
    ends_in_space: bool
    has_columns: bool

    @cached_property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    @cached_property
    def main(self) -> Run:
        return commonest_run(self.runs)

    @cached_property
    def box(self) -> Rect:
        return union(run.box for run in self.runs)


@dataclass
class Block:
    """Text that reads as one piece. Its places are on the canvas, turned back by `angle` about the origin."""

    parts: list[Part]
    angle: float
    runs: list[Run]
    fonts: FontBook
    echoes: list[Block] = field(default_factory=list)  # The same words again in place: an outline or a shadow.

    @staticmethod
    def of(part: Part, fonts: FontBook) -> Block:
        angle = round(part.matrix.angle, 2) + 0.0
        upright = turn(-angle) @ part.matrix
        return Block([part], angle, [run.under(upright) for run in part.runs], fonts)

    @cached_property
    def lines(self) -> list[Line]:
        rows: list[list[tuple[int, Run]]] = []
        for entry in sorted(enumerate(self.runs), key=lambda entry: entry[1].baseline):
            if rows and _level(rows[-1][0][1], entry[1]):
                rows[-1].append(entry)
            else:
                rows.append([entry])
        # Within one node the file's order is the reading order, also in scripts that run from the right.
        ordered = (sorted(row, key=lambda e: e[1].x if self.parts[1:] else e[0]) for row in rows)
        spaced = any(" " in run.text for run in self.runs)
        return [line for row in ordered if (line := self._line([run for _, run in row], spaced))]

    @cached_property
    def box(self) -> Rect:
        return union(line.box for line in self.lines)

    @cached_property
    def main(self) -> Run:
        return commonest_run([run for line in self.lines for run in line.runs])

    @property
    def words(self) -> str:
        return " ".join(line.text for line in self.lines)

    @cached_property
    def steps(self) -> list[float]:
        return [below.main.baseline - above.main.baseline for above, below in pairwise(self.lines)]

    @cached_property
    def side(self) -> float | None:
        """0 if it is set flush left, 0.5 if centred and 1 if flush right; none if one line does not tell."""
        if share := anchor_share(self.main.style):
            return share
        if len(self.lines) == 1:
            return None

        def misfit(share: float) -> tuple[int, float]:
            """How many lines are off the common edge, then by how much. A substitute blurs all but the left one."""
            places = sorted(line.box.x + share * line.box.width for line in self.lines)
            slack = 0.1 * self.main.size + 0.03 * share * self.box.width * self.main.font.substituted
            sharing = max(bisect_right(places, place + slack) - index for index, place in enumerate(places))
            return len(places) - sharing, sum(abs(place - places[len(places) // 2]) for place in places)

        return 0.0 if misfit(0)[0] <= 0.4 * len(self.lines) else min((0.0, 0.5, 1.0), key=misfit)

    def paragraphs(self, wraps: Sequence[float] | None = None) -> list[Paragraph]:
        """`wraps` are the lines that carry on a paragraph, where that is known."""
        paragraphs = [list(self.lines[0].runs)]
        usual = max(statistics.median_low(self.steps or [0]), 0.5 * self.main.size)
        for number, (above, below) in enumerate(pairwise(self.lines), start=1):
            step = self.steps[number - 1] * self.main.size / max(above.main.size, below.main.size, self.main.size)
            blanks = min(int(step / usual - 0.6), 20)
            if number in wraps if wraps is not None else step < 1.2 * usual and self._carries_on(above, below):
                last = paragraphs[-1].pop()
                paragraphs[-1] += [replace(last, text=last.text + _joint(above, below)), *below.runs]
            else:
                paragraphs += [*([] for _ in range(blanks)), list(below.runs)]
        return paragraphs

    def absorbs(self, other: Block) -> bool:
        """Whether the text that is painted next belongs with this."""
        if len(self.echoes) != len(other.echoes):
            return False
        if self.angle != other.angle or len(self.runs) + len(other.runs) > _MAX_MERGED_RUNS:
            return False
        return self._beside(other) or self._above(other)

    def joined(self, other: Block) -> Block:
        echoes = [first.joined(second) for first, second in zip(self.echoes, other.echoes, strict=True)]
        return Block(self.parts + other.parts, self.angle, self.runs + other.runs, self.fonts, echoes)

    def is_echoed_by(self, other: Block) -> bool:
        return self.angle == other.angle and self.words == other.words and share_in(self.box, other.box) > 0.7

    def _line(self, runs: list[Run], spaced: bool) -> Line | None:
        kept: list[Run] = []
        has_columns = False
        for run in runs:
            if kept:
                last = kept[-1]
                gap = (run.x - last.x - last.width) / max(run.size, last.size)
                has_columns |= gap > _COLUMN_GAP + _doubt(last)
                # Text that has spaces of its own, and is placed letter by letter, is only kerned.
                least = 0.5 if spaced and len(self.parts) == 1 else 0.2
                is_apart = gap > least + _doubt(last) or (len(self.parts) > 1 and _ends_phrase(last, run))
                if is_apart and not (last.text[-1].isspace() or run.text[0].isspace()):
                    kept[-1] = replace(last, text=last.text + " ")
                kept.append(run)
            elif words := run.text.lstrip():
                indent = self._width(run, run.text[: len(run.text) - len(words)])
                kept.append(replace(run, text=words, x=run.x + indent, width=max(run.width - indent, 0)))
        if not kept:
            return None
        ends_in_space = kept[-1].text[-1].isspace()
        while not (words := kept[-1].text.rstrip()):
            kept.pop()
        last = kept[-1]
        kept[-1] = replace(last, text=words, width=max(last.width - self._width(last, last.text[len(words) :]), 0))
        return Line(kept, ends_in_space, has_columns)

    def _width(self, run: Run, text: str) -> float:
        return advance(text, run.style, self.fonts) * run.size if text else 0

    def _carries_on(self, above: Line, below: Line) -> bool:
        """Whether a line ended only for want of room."""
        last, first, words = above.runs[-1], below.runs[0], above.text.split()
        if not 0.92 < last.size / first.size < 1.08 or _BULLET.match(below.text) or above.has_columns:
            return False
        if _look(above.main) != _look(below.main) and _look(last) != _look(first):
            return False
        is_unspaced = _is_wide(above.text[-1]) and len(above.text) > 8
        following = below.text[0] if is_unspaced else " " + below.text.split()[0]
        fullness = (above.box.width + self._width(first, following)) / (self.box.width or 1)
        is_open = above.text[-1] not in ".!?:"
        if below.text[0].islower() and is_open and (words[1:] or above.ends_in_space):
            return fullness > 0.8 or (len(words) > 3 and fullness > 0.5)
        if above.ends_in_space and is_open and len(words) > 3:
            return fullness > 0.6
        return fullness > 0.95 and (is_unspaced or len(words) > 5 or (len(words) > 3 and is_open))

    def _beside(self, other: Block) -> bool:
        for line in self.lines[-12:]:
            first = other.lines[0]
            size = max(line.main.size, first.main.size)
            if _level(line.main, first.main) and min(line.main.size, first.main.size) > 0.55 * size:
                gap = (first.box.x - line.box.right) / size
                doubt = _doubt(line.runs[-1])
                fills_hole = line.box.x - first.box.width - size < first.box.x < line.box.right and all(
                    share_in(own.box, run.box) < 0.6 for run in line.runs for own in first.runs[:1]
                )
                if -0.3 - doubt < gap < 0.5 + doubt / 2 or fills_hole:
                    return True
        return False

    def _above(self, other: Block) -> bool:
        last, first = self.lines[-1], other.lines[0]
        size, step = last.main.size, first.main.baseline - last.main.baseline
        if _look(last.main) != _look(first.main) or not 0.8 * size < step < 1.75 * size:
            return False
        if any(abs(step - known) > 0.1 * size for known in (*self.steps[-1:], *other.steps[:1])):
            return False
        a, b, doubt = last.box, first.box, 0.06 * abs(last.box.width - first.box.width) * last.main.font.substituted
        offset = min(abs(a.x - b.x), abs(a.center_x - b.center_x) - doubt, abs(a.right - b.right) - 2 * doubt)
        return offset < 0.2 * size


def commonest[Value](runs: Iterable[Run], trait: Callable[[Run], Value]) -> Value:
    """The trait that most of the letters have."""
    counts: Counter[Value] = Counter()
    for run in runs:
        counts[trait(run)] += len(run.text.strip())
    return counts.most_common(1)[0][0]


def commonest_run(runs: Sequence[Run]) -> Run:
    """A run in the dominant size, and in that size's dominant style."""
    size = commonest(runs, lambda run: _look(run)[0])
    sized = [run for run in runs if _look(run)[0] == size]
    style = commonest(sized, lambda run: (_look(run), run.style["letter-spacing"]))
    return next(run for run in sized if (_look(run), run.style["letter-spacing"]) == style)


def _look(run: Run) -> tuple[str, ...]:
    return f"{run.size:.3g}", *(run.style[name] for name in ("font-family", "font-weight", "font-style", "fill"))


def _level(first: Run, second: Run) -> bool:
    return abs(first.baseline - second.baseline) < 0.45 * max(first.size, second.size)


def _doubt(run: Run) -> float:
    """The ems by which its width may be wrong, for want of the font."""
    return 0.2 * run.width / run.size if run.font.substituted else 0.0


def _ends_phrase(last: Run, following: Run) -> bool:
    """Where a substitute font hides the gap, punctuation before a word in another style stands for one."""
    is_break = last.text[-1] in ".,:;!?" and following.text[0].isalpha() and not _is_wide(following.text[0])
    return is_break and last.font.substituted and _look(last) != _look(following)


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF" and not "\uac00" <= character <= "\ud7af"


def _joint(above: Line, below: Line) -> str:
    """What stands between two lines of one paragraph."""
    is_hyphenated = above.text[-1] in "-/\u2013\u2014" and above.text[-2:-1].isalnum() and below.text[0].isalpha()
    return "" if is_hyphenated or (_is_wide(above.text[-1]) and _is_wide(below.text[0])) else " "
