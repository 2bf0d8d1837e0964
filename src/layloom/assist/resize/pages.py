"""Adapt one page to another canvas."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from layloom.assist.resize.blocks import Setting
from layloom.assist.resize.brief import Brief
from layloom.assist.resize.finishing import as_page, loosened, obeying, unflowed
from layloom.assist.resize.flowing import flowed
from layloom.assist.resize.judging import Judge, Traits, score
from layloom.assist.resize.parts import Placement
from layloom.assist.resize.scaling import placed_furniture, scaled_to_fit, spread
from layloom.checks import Finding, check_page
from layloom.constraints import broken
from layloom.document import ConflictError, LayloomError, Page, SolverTimeoutError
from layloom.document.geometry import iou

FAULTS = ("overflow", "overlap", "off_canvas")
_FAULT_COST, _CONTRAST_COST, _RELATION_COST = 10.0, 0.4, 0.15
_SHORT_COST = 0.9 * _FAULT_COST
_ALIKE = (0.6, 0.85, 0.98)  # The likeness between alternatives that is hoped for, put up with, and a last resort.
_BOLD = 0.3  # The more that the shape changes, the more room a new arrangement has for larger type.
_MOST_PARTS = 400  # A page with more is a drawing, and is only scaled or spread.


class Draft(NamedTuple):
    method: str
    placement: Placement
    traits: Traits
    score: float


def resize_page(brief: Brief, count: int, title_sizes: Mapping[str, float]) -> list[Page]:
    """Up to `count` different results, best first. One that brings a new fault comes after all that bring none."""
    finished: list[tuple[float, Page]] = []
    failure: LayloomError | None = None
    known: set[tuple[str, frozenset[str]]] | None = None
    ranked = sorted(drafts(brief, title_sizes), key=lambda draft: -draft.score)
    # A photo that grows to the new edge can run under words. If all else has faults too, it is left short.
    short = Draft("fit", brief.backdrops | scaled_to_fit(brief, bleeding=False), {}, ranked[0].score - _SHORT_COST)
    for draft in sorted([*ranked, short], key=lambda draft: -draft.score):
        if count == 1 and finished and draft.score <= max(merit for merit, _ in finished):  # Findings only lower it.
            break
        try:
            page = obeying(finish(draft, brief), brief)
        except (ConflictError, SolverTimeoutError) as error:  # Which boxes a gap must part depends on the draft.
            failure = error
            continue
        if findings := check_page(page, brief.fonts, brief.assets):
            known = (
                known if known is not None else set(map(identity, check_page(brief.page, brief.fonts, brief.assets)))
            )
            findings = [finding for finding in findings if identity(finding) not in known]
        finished.append((draft.score - sum(map(_cost, findings)), page))
    if failure and not finished:
        raise failure
    finished.sort(key=lambda result: -result[0])
    sound = [page for merit, page in finished if merit > finished[0][0] - _FAULT_COST / 2]
    return _distinct(sound, count)


def drafts(brief: Brief, title_sizes: Mapping[str, float]) -> Iterator[Draft]:
    judge = Judge(brief)
    seen: set[object] = set()
    for method, placed, turns in _placements(brief, title_sizes):
        placement = brief.backdrops | placed
        if (key := tuple(np.round([[*placement[p].box, placement[p].scale] for p in brief.parts], 3).flat)) in seen:
            continue
        seen.add(key)
        traits = judge.traits(placement, turns) | {method: 1.0}
        traits["title_moved"] = float(method == "fit" and bool(brief.furniture))
        clashes = len(broken(as_page(placement, brief))) if brief.page.stated else 0
        yield Draft(method, placement, traits, score(traits) - _RELATION_COST * clashes)


def finish(draft: Draft, brief: Brief) -> Page:
    placement = draft.placement
    if draft.method == "flow":
        placement = placement | {part: unflowed(part, placement[part], brief) for part in brief.content}
    return as_page(loosened(placement, brief), brief)


def identity(finding: Finding) -> tuple[str, frozenset[str]]:
    """What makes a finding the same one on the old canvas and the new."""
    return finding.kind, frozenset(finding.elements)


def _placements(brief: Brief, title_sizes: Mapping[str, float]) -> Iterator[tuple[str, Placement, int]]:
    change, (floor, lift) = brief.change, brief.floor
    yield "fit", scaled_to_fit(brief), 0
    is_same_shape = change.even < 1.01 * change.safe_fit and not brief.limits.min_font_size and not brief.limits.margin
    if is_same_shape:
        return
    setting = Setting(change, brief.change.even)
    furniture, ceiling = placed_furniture(brief, setting, brief.furniture), (0.0, np.inf)
    for part, spot in furniture.items():
        if part.words and part.element.id in title_sizes:
            size = min(title_sizes[part.element.id], part.words.size * spot.scale)
            furniture[part], ceiling = spot._replace(scale=size / part.words.size), (part.words.size, size)
    setting = Setting(change, brief.change.even, floor=floor, lift=lift, ceiling=ceiling, gap=brief.limits.gap)
    for loose in (False, True):
        yield "spread", furniture | spread(brief, setting, loose=loose), 0
    yield "spread", furniture | spread(brief, Setting(change, change.safe_fit), loose=False), 0
    # Loose layers may be parted. In a deck or an SVG file, those that belong together are already one object.
    for share in () if brief.in_deck or brief.aspects_stated else (1.3, 1, 0.6, 0.2):
        tried = replace(setting, scale=change.even**share * change.safe_fit ** (1 - share), melts=True)
        yield "melted", furniture | spread(brief, tried, loose=True), 0
    if len(brief.content) <= _MOST_PARTS:
        bold = replace(setting, scale=change.even * (change.even / change.fit) ** (0 if brief.in_deck else _BOLD))
        for placement, turns in flowed(brief, bold, brief.backdrops | furniture):
            yield "flow", furniture | placement, turns


def _cost(finding: Finding) -> float:
    return _FAULT_COST if finding.kind in FAULTS else _CONTRAST_COST * finding.severity * (finding.kind == "contrast")


def _distinct(ranked: list[Page], count: int) -> list[Page]:
    """Each is the best that is unlike those before it."""
    if count == 1 or len(ranked) == 1 or not ranked[0].elements:
        return ranked[:1]
    edges = np.array([page.edges() for page in ranked])
    varies = (np.ptp(edges, axis=0) > 1e-3).any(axis=1)
    likeness = iou(edges[:, None], edges)[..., varies].mean(axis=-1) if varies.any() else np.ones((len(ranked),) * 2)
    chosen = [0]
    for most in _ALIKE:
        for number in range(len(ranked)):
            if len(chosen) < count and number not in chosen and likeness[number, chosen].max() <= most:
                chosen.append(number)
    return [ranked[number] for number in sorted(chosen)]
