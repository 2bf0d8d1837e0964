"""Keep a design's arrangement, and mend its alignment, spacing, collisions and text fit."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from layloom.assist.guides import find_guides
from layloom.assist.noise import disorder, estimate_noise, steady_gaps
from layloom.assist.refit import grow_text, shrink_type, snug_heights
from layloom.assist.riders import rejoined, riders, without
from layloom.assist.spacing import find_spacing, is_set, least_sizes, text_aims
from layloom.checks import Finding, check_page
from layloom.constraints import Rules, broken, place, require_feasible, solve, wishes_for
from layloom.constraints.meaning import ROUNDOFF, Bools, numbering, parent_rows, with_canvas
from layloom.constraints.rows import NO_ROWS, Rows, at_most, join
from layloom.constraints.rules import LEAST_SIZE
from layloom.document import UNSET, ConflictError, Element, InputError, Page, Relation
from layloom.document.geometry import Floats
from layloom.typography import FontBook, measure

_MOST_PASSES = 24
_ROUGH, _PLAINLY_ROUGH = 1.0, 3.0  # The log odds from which a layout counts as rough.
_PLAIN_NOISE = 0.005  # A poster that was placed by eye may have this much.
_CAUTION = 1.0  # Log odds against each guide in a deliberate design.
_EXACT = 5e-4  # Lines this close are one: whole numbers cannot always centre one box on another.
_SLIP = 0.003  # The noise that a deliberate design is allowed.
_SMALL_MOVE = 0.009  # Under 1% of the canvas, with room for rounding.
_NEAR_MISS = 0.032  # The furthest that anything moves to mend a misalignment.
_FAULT = 10  # What a finding weighs, in lines that are not shared.
_DEEPEST = 0.15  # Of an overlap that is taken for an accident.
_DISTANT = 0.04  # From its parent, for a child to be elsewhere on purpose.

_ROUGH_GUIDE_COST, _NEAR_GUIDE_COST, _EXACT_GUIDE_COST, _MEND_COST, _STAY_COST = 4.0, 10.0, 15.0, 40.0, 200.0


def tidy_page(
    page: Page, fonts: FontBook, *, margin: float = 0.0, gap: float = 0.0, locked: Collection[str] = ()
) -> Page:
    """The page with its arrangement kept and its faults mended. Tidying the result again changes nothing."""
    for element in page.elements:
        if not element.is_placed:
            raise InputError(f"element {element.id!r}: its box is still open; run fill first")
    held = {page[name].id for name in locked} | {element.id for element in page.elements if element.locked}
    tidier, loose = _Tidier(fonts, margin, gap, held), without(page, riders(page, held))
    tidied = tidier.finish(loose)
    # With nothing wrong there is no excuse for a change that shows, however many small ones would add up to it.
    shows = (np.abs(tidied.edges() - loose.edges()) > 0.01).any()
    return page if shows and tidier.is_clean(loose) else rejoined(tidied, page)


@dataclass(frozen=True)
class _Tidier:
    fonts: FontBook
    margin: float
    gap: float
    locked: Collection[str]
    _checked: list[tuple[Page, list[Finding]]] = field(default_factory=list)

    def finish(self, page: Page) -> Page:
        """One mend can bare or cause another fault, so go on until a pass changes nothing."""
        history = [page]
        for _ in range(_MOST_PASSES):
            page = self._clear(self._better(page, self._smooth(page)))
            page = self._fit_text(self._better(page, self._align(page)))
            if page in history:
                # Two mends may undo each other. The pick among those pages must not depend on which came first.
                return min(history[history.index(page) :], key=self._rank)
            history.append(page)
        return page

    def is_clean(self, page: Page) -> bool:
        """Whether it has no fault of layout, and already obeys its parents, the margin and the gap."""
        if self._faults(page) or not self._obeys(page):
            return False
        # Where everything is plainly off, a finding that might have been meant was not.
        noise, evidence = estimate_noise(with_canvas(page))
        is_rough = noise > _PLAIN_NOISE and evidence > _PLAINLY_ROUGH
        return not (is_rough and any(finding.doubtful for finding in self._findings(page)))

    def _obeys(self, page: Page) -> bool:
        layout = with_canvas(page)
        moved = np.abs(solve(self._rules(page), layout).layout - layout).max()
        # A margin or a gap is exact, where a relation has its tolerance.
        return not broken(page) and bool(moved <= (100 * ROUNDOFF if self.margin or self.gap else _EXACT))

    def _better(self, page: Page, changed: Page) -> Page:
        """Take a change only for a real gain, or snapping on a dense page could go on trading lines for ever."""
        if changed == page:
            return page
        before, after = (disorder(with_canvas(each)) + _FAULT * len(self._faults(each)) for each in (page, changed))
        return changed if before - after > len(page.elements) // 20 else page

    def _findings(self, page: Page) -> list[Finding]:
        """Most steps change nothing, so most pages have been checked before."""
        for earlier, findings in reversed(self._checked):
            if earlier == page:
                return findings
        self._checked.append((page, check_page(page, self.fonts)))
        return self._checked[-1][1]

    def _faults(self, page: Page) -> list[Finding]:
        """The findings that are tidy's to mend."""
        findings = (f for f in self._findings(page) if f.kind != "contrast" and not f.doubtful)
        return [f for f in findings if f.kind != "overlap" or _is_accident(page, *f.elements)]

    def _rank(self, page: Page) -> tuple[float, list[float]]:
        return sum(finding.severity for finding in self._faults(page)), page.edges().ravel().tolist()

    def _smooth(self, page: Page) -> Page:
        """Where everything is a little off, everything moves to its best estimate."""
        layout = with_canvas(page)
        noise, evidence = estimate_noise(layout)
        if evidence < _ROUGH:
            return page
        reach = _SMALL_MOVE if noise < _PLAIN_NOISE or self.is_clean(page) else np.inf
        rules = self._rules(page, noise=min(noise, reach / 4))
        if reach == np.inf:
            layout = rules.honour(with_canvas(snug_heights(page, self.fonts, noise, self.locked)))
            if page.effective_domain == "document":
                layout = steady_gaps(layout, ~rules.given, noise)
        guides = find_guides(layout, rules, noise, reach=reach)
        spacing = find_spacing(guides.layout, rules, min(2.5 * noise, reach), part_text=min(4 * noise, reach))
        wishes = join([guides.wishes(_ROUGH_GUIDE_COST), spacing.wishes()])
        limits = _stay_near(layout, reach) if reach < np.inf else least_sizes(page, rules)
        aims = join([limits, self._text_keeps_fitting(page, rules)])
        return place(page, rules, solve(rules, guides.layout, wishes, aims), keep_unmoved=True)

    def _clear(self, page: Page) -> Page:
        """Make the moves that may be long: for a broken rule, a strayed element or a collision."""
        faults = self._faults(page)
        strayed = {fault.elements[0] for fault in faults if fault.kind == "off_canvas"}
        collisions = [fault.elements for fault in faults if fault.kind == "overlap" and not fault.mend]
        labels = [fault.mend for fault in faults if fault.kind == "overlap" and fault.mend]
        if not strayed and not collisions and not labels and self._obeys(page):
            return page
        return self._mend(page, self._rules(page, strayed=strayed), np.inf, collisions, labels)

    def _align(self, page: Page) -> Page:
        misses = [fault.mend for fault in self._faults(page) if fault.kind == "misaligned" and fault.mend]
        return self._mend(page, self._rules(page), _NEAR_MISS if misses else _SMALL_MOVE, mends=misses)

    def _mend(
        self,
        page: Page,
        rules: Rules,
        reach: float,
        collisions: Sequence[Sequence[str]] = (),
        mends: Sequence[Relation] = (),
    ) -> Page:
        """Most is as it was meant, so only the odd ones out move: to the line that the rest are on, not half way."""
        layout = with_canvas(page)
        guides = find_guides(layout, rules, _SLIP, caution=_CAUTION, reach=_SMALL_MOVE).rows
        exact = np.abs(guides.excess(layout)) <= _EXACT
        guides = guides._replace(cost=np.where(exact, _EXACT_GUIDE_COST, _NEAR_GUIDE_COST)).both_ways()
        spacing = find_spacing(layout, rules, _SLIP, part_text=_SLIP, collisions=collisions)
        wishes = join([guides, spacing.wishes(), wishes_for(mends, rules, layout, _MEND_COST)])
        excess = wishes.excess(layout)
        wishes.limit[:] += np.where((excess > 0) & (excess <= _EXACT), excess, 0)  # What rounding left is no fault.
        aims = join([self._text_keeps_fitting(page, rules), _stay_near(layout, reach)])
        return place(page, rules, solve(rules, layout, wishes, aims), keep_unmoved=True)

    def _fit_text(self, page: Page) -> Page:
        if names := self._overflowing(page):
            with suppress(ConflictError):  # A frame that bleeds, say, cannot be decided alone; its type still can.
                page = grow_text(page, names, self.fonts, self.margin, self.gap)
            page = shrink_type(page, self._overflowing(page), self.fonts, self.locked)
        return page

    def _overflowing(self, page: Page) -> list[str]:
        names = [finding.elements[0] for finding in self._faults(page) if finding.kind == "overflow"]
        return [name for name in names if name not in self.locked and is_set(page[name])]

    def _text_keeps_fitting(self, page: Page, rules: Rules) -> Rows:
        blocks = [measure(element, self.fonts)[1:3] if is_set(element) else (0, 0) for element in page.elements]
        sizes = np.array([element.rect[2:] for element in page.elements])
        return text_aims(np.reshape(blocks, (-1, 2)), rules, most=np.reshape(sizes, (-1, 2)))

    def _rules(self, page: Page, noise: float = 0, strayed: Collection[str] = ()) -> Rules:
        """Open every box but the locked ones, and those that bleed on purpose unless a relation needs them moved."""
        page = _without_distant_parents(page)
        bleeding = {e.id for e, out in zip(page.elements, _bleeding(page, 4 * noise, self.margin), strict=True) if out}
        staying = bleeding - set(strayed)
        sized = {e.id for e in page.elements if e.kind == "shape" or e.keep_aspect or not noise}
        while True:
            elements = (self._opened(e, page, e.id in staying, e.id in sized) for e in page.elements)
            rules = Rules(page.with_elements(elements), self.margin, self.gap)
            try:
                require_feasible(rules)
            except ConflictError as conflict:
                ours = [cause.elements[0] for cause in conflict.causes if cause.kind == "given"]
                if not ours:
                    raise
                staying.discard(ours[0])
                sized.discard(ours[0])
            else:
                return rules

    def _opened(self, element: Element, page: Page, stays: bool, may_keep_size: bool) -> Element:
        if element.id in self.locked:
            return element.replace(locked=True)
        if stays:
            return element
        # A logo keeps its size, and so does a hairline, which is under the least that the solver decides.
        _, _, width, height = element.rect
        shares = (width / page.width, height / page.height)
        across, down = (may_keep_size and (element.keep_aspect or share < LEAST_SIZE) for share in shares)
        return element.replace(box=(None, None, width if across else None, height if down else None))


def _without_distant_parents(page: Page) -> Page:
    """A child that lies well clear of its parent has not slipped out of it, and fetching it would wreck the page."""
    if any(relation.kind in ("parallel", "not_parallel") for relation in page.stated):
        return page
    index, layout = numbering(page), with_canvas(page)
    parents = layout[parent_rows(page, index)[:-1]]
    distance = np.maximum(layout[:-1, :2] - parents[:, 2:], parents[:, :2] - layout[:-1, 2:]).max(axis=1)
    pairs = zip(page.elements, distance > _DISTANT, strict=True)
    return page.with_elements(element.replace(parent=UNSET) if far else element for element, far in pairs)


def _bleeding(page: Page, slight: float, margin: float) -> Bools:
    """Which elements run off the canvas by more than `slight`, or cover it and so are no business of the margin."""
    seen = [element.rect.rotated(element.rotation or 0).edges for element in page.elements]
    beyond = np.reshape(seen, (-1, 4)) / ([-page.width, -page.height, page.width, page.height]) - [0, 0, 1, 1]
    covers = (beyond.min(axis=1) > -_SMALL_MOVE) & (margin > 0)
    return np.asarray((beyond.max(axis=1) > slight + 100 * ROUNDOFF) | covers)


def _is_accident(page: Page, *names: str) -> bool:
    """Whether an overlap can be undone without making another arrangement. Words on words always must be."""
    a, b = (page[name] for name in names)
    if a.rotation or b.rotation:  # Parting their upright boxes would not part what is seen.
        return False
    ours, theirs = (np.divide(element.rect.edges, [page.width, page.height] * 2) for element in (a, b))
    depth = np.minimum(ours[2:] - theirs[:2], theirs[2:] - ours[:2]).min()
    return (a.is_text and b.is_text) or bool(depth <= _DEEPEST)


def _stay_near(layout: Floats, reach: float) -> Rows:
    if reach == np.inf:
        return NO_ROWS
    edges = np.arange(layout.size)
    near = at_most([(edges, 1)], layout.ravel(), _STAY_COST).both_ways()
    return near._replace(limit=near.limit + reach)
