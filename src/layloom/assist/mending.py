"""Last touches: each finding on a decided box gets the small change that a person would make."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, product

import numpy as np

from layloom.assist.clearings import clearing
from layloom.assist.grounds import regroundings
from layloom.assist.parting import parted
from layloom.assist.ranking import faults
from layloom.assist.textboxes import settings, widened
from layloom.checks import Finding, check_page
from layloom.constraints import Rules, place, solve
from layloom.constraints.meaning import with_canvas
from layloom.document import ConflictError, Element, Page, SolverTimeoutError
from layloom.document.geometry import iou
from layloom.proposers import Task
from layloom.proposers.tiling import MANY
from layloom.render.scene import Scene
from layloom.typography import FontBook

_LINES = {
    **{"align_left": (0, 0.0), "align_center_x": (0, 0.5), "align_right": (0, 1.0)},
    **{"align_top": (1, 0.0), "align_center_y": (1, 0.5), "align_bottom": (1, 1.0)},
}
_MOST = 12  # Findings of one kind. A page with more is past small changes.
_MOST_STUCK = 2  # Texts for which no place was found. There will hardly be one for the rest.
_MOST_TRIES = 10  # Changes of one kind that are judged one by one, as each costs a check.
_SLIGHT = 0.7  # An IoU.
_ANYWHERE, _NEARBY = 2.0, 0.15  # As shares of the canvas.
_UNREADABLE, _FEW = 0.65, 4  # A finding's severity, and a number of findings.


def obeying(page: Page, rules: Rules) -> Page:
    """The nearest page that holds the hard rules. Boxes that need not move keep their numbers."""
    return place(page, rules, solve(rules, with_canvas(page)), keep_unmoved=True)


@dataclass(frozen=True)
class Mender:
    task: Task
    rules: Rules
    fonts: FontBook
    sure: frozenset[str] = frozenset()  # Boxes that a designer put there.
    is_own: bool = False  # Those words are still on what the designer put them on, so a weak contrast is meant.

    def mended(self, page: Page) -> tuple[Page, list[Finding]]:
        """The page and the findings that are left. A change is kept only if the page is then better."""
        findings = self._findings(page)
        meant = self.sure if self.is_own or len(self.sure) < MANY else ()  # More were tiled, not designed.
        if (changed := parted(page, self.task, self.rules, meant)) is not page:
            left = self._findings(changed)
            if faults(changed, left, self.task) <= faults(page, findings, self.task):
                page, findings = changed, left
        if page.effective_domain not in ("graphic", "slide"):
            return page, findings
        steps: list[tuple[Callable[[Page, Sequence[Finding]], Page], set[str]]] = [
            (self._with_room, {"overflow"}),
            (self._cleared, {"overlap", "off_canvas", "contrast"}),
            (self._regrounded, {"overlap"} if self.is_own else {"overlap", "contrast"}),
            (self._lined_up, {"misaligned"}),
            (partial(self._one_by_one, changes=self._linings), {"misaligned"}),  # One line may be near another.
        ]
        for change, kinds in steps:
            own = [finding for finding in findings if finding.kind in kinds]
            if not 0 < len(own) <= _MOST or (changed := change(page, own)) == page:
                continue
            try:
                changed = obeying(changed, self.rules)
            except ConflictError, SolverTimeoutError:  # Which boxes a gap must part depends on the layout.
                continue
            left = self._findings(changed)
            if faults(changed, left, self.task) < faults(page, findings, self.task):
                page, findings = changed, left
        return page, findings

    def _findings(self, page: Page) -> list[Finding]:
        """Without those that were given with the request, and that no draft could do anything about."""
        given = {old.id for old, new in zip(self.task.page.elements, page.elements, strict=True) if old == new}
        findings = check_page(page, self.fonts, self.task.assets)
        return [
            f
            for f in findings
            if not given.issuperset(f.elements) or (f.kind == "contrast" and not page[f.elements[0]].locked)
        ]

    def _with_room(self, page: Page, findings: Sequence[Finding]) -> Page:
        for finding in findings:
            element = page[finding.elements[0]]
            if element.font_size:
                page = _with(page, widened(element, self.rules.page[element.id], page, self.fonts))
        return page

    def _cleared(self, page: Page, findings: Sequence[Finding]) -> Page:
        moved: set[str] = set()
        stuck: set[str] = set()
        for finding in findings:
            # Of two texts that collide, the smaller gives way.
            texts = [e for name in finding.elements if (e := page[name]).is_text and e.text and e.font_size]
            for element in sorted(texts, key=lambda e: e.font_size or 0) if moved.isdisjoint(finding.elements) else ():
                reach = self._reach(finding, len(findings)) if element.id in self.sure else _ANYWHERE
                if not reach or element.id in stuck or len(stuck) >= _MOST_STUCK:
                    continue
                if cleared := self._in_the_clear(page, element, reach):
                    page = _with(page, cleared)
                    moved.add(element.id)
                    break
                stuck.add(element.id)
        return page

    def _in_the_clear(self, page: Page, element: Element, reach: float) -> Element | None:
        """With its lines as they are if there is a place for that, or else with shorter ones."""
        asked, within = self.rules.page[element.id], page[element.parent].rect if element.parent else page.canvas
        free = asked.parts[0] is None, asked.parts[1] is None
        for tight in settings(element, asked, self.fonts) if any(free) else ():
            scene = Scene(_with(page, tight), self.fonts, self.task.assets)
            if (shift := clearing(scene, scene.layers[page.ids.index(element.id)], within, free, reach)) is not None:
                return self._shifted(tight, shift)
        return None

    def _regrounded(self, page: Page, findings: Sequence[Finding]) -> Page:
        def is_free(element: Element) -> bool:
            return self.rules.page[element.id].box is None and not element.keep_aspect and element.drawn.form == "box"

        def is_slight(old: Element, new: Element) -> bool:
            """A designer's artwork, and a picture's aspect, may change only a little."""
            is_held = old.id in self.sure or (old.id in self.task.aspects and not self.is_own)
            return not is_held or bool(iou(np.array(old.rect.edges), np.array(new.rect.edges)) > _SLIGHT)

        def changes(page: Page, finding: Finding) -> Iterator[Page]:
            if not self.is_own and all(name in self.sure and not page[name].is_text for name in finding.elements):
                return  # A template's artwork overlaps by design.
            step = self.rules.unit
            for change in regroundings(Scene(page, self.fonts, self.task.assets), finding, is_free):
                if all(is_slight(page[new.id], new) for new in change):
                    yield _with(page, *(e.replace(box=tuple(round(v / step) * step for v in e.rect)) for e in change))

        return self._one_by_one(page, findings, changes)

    def _one_by_one(
        self, page: Page, findings: Sequence[Finding], changes: Callable[[Page, Finding], Iterator[Page]]
    ) -> Page:
        """Each finding gets the first of its changes that ends it and leaves the page better."""
        now, tries = self._findings(page), _MOST_TRIES
        for finding in findings:
            for changed in islice(changes(page, finding), tries) if _is_among(finding, now) else ():
                left, tries = self._findings(changed), tries - 1
                if not _is_among(finding, left) and faults(changed, left, self.task) < faults(page, now, self.task):
                    page, now = changed, left
                    break
        return page

    def _reach(self, finding: Finding, count: int) -> float:
        """How far words may go from where a designer put them. Many that cannot be read are more likely misread art."""
        if finding.kind == "contrast" and not self.is_own:
            return _ANYWHERE
        if finding.severity > _UNREADABLE and count <= _FEW:
            return _ANYWHERE
        return 0 if finding.kind == "contrast" else _NEARBY

    def _lined_up(self, page: Page, findings: Sequence[Finding]) -> Page:
        for finding in findings:
            page = next(self._linings(page, finding), page)
        return page

    def _linings(self, page: Page, finding: Finding) -> Iterator[Page]:
        """Either of the two joins the other's line: alone, or with all that share its own."""
        if not finding.mend:
            return
        stray, kind, other = finding.mend
        axis, share = _LINES[kind]
        lines = {e.id: e.rect[axis] + share * e.rect[axis + 2] for e in page.elements}
        free = [name for name in lines if self.rules.page[name].parts[axis] is None]
        for together, (name, to) in product((False, True), ((stray, other), (other, stray))):
            names = [own for own in free if abs(lines[own] - lines[name]) <= self.rules.unit] if together else [name]
            if name in free and len(names) > together:
                shift = np.eye(2)[axis] * (lines[to] - lines[name])
                yield _with(page, *(self._shifted(e, shift) for own in names for e in _load(page, own)))

    def _shifted(self, element: Element, shift: np.ndarray) -> Element:
        corner = zip(element.rect[:2], shift.tolist(), self.rules.page[element.id].parts[:2], strict=True)
        moved = [round(at + by, 6) if by and given is None else at for at, by, given in corner]
        return element.replace(box=(*moved, *element.rect[2:]))


def _is_among(finding: Finding, others: Sequence[Finding]) -> bool:
    return any(other.kind == finding.kind and other.elements == finding.elements for other in others)


def _load(page: Page, name: str) -> list[Element]:
    """An element and what lies on it."""
    at = page.ids.index(name)
    outward = page.edges() * [-1, -1, 1, 1]
    carried = (outward[at:] <= outward[at]).all(axis=1) if not page.elements[at].is_text else [True]
    return [page.elements[at + k] for k in np.flatnonzero(carried)]


def _with(page: Page, *changed: Element) -> Page:
    by_id = {element.id: element for element in changed}
    return page.with_elements(by_id.get(element.id, element) for element in page.elements)
