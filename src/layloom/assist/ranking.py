"""Scoring finished drafts, and picking the best that really differ."""

from collections.abc import Callable, Sequence

import numpy as np

from layloom.checks import Finding
from layloom.constraints import broken
from layloom.document import Page
from layloom.document.geometry import Floats, iou
from layloom.document.kinds import TYPE_FIELDS, UI_FIELDS
from layloom.proposers import Draft, Task
from layloom.proposers.layering import cards, collisions

_FINDING_COST = 0.06  # In units of a draft's score, for a finding of full severity.
# The likeness between alternatives that is hoped for, usual, put up with, and a last resort.
_HOPED, _ALIKE, _TOLERATED, _LAST = 0.55, 0.7, 0.8, 0.99
_LOOKS = ("type", "text", *TYPE_FIELDS, "color", "opacity", *UI_FIELDS)


def faults(page: Page, findings: Sequence[Finding], task: Task) -> float:
    """What to take off a draft's score for its findings, and for what it failed to keep of the old layout."""
    severity = sum(finding.severity for finding in findings)
    if len(own := cards(page)) > 1:  # `check` takes shapes on each other for artwork.
        severity += sum(map(own.issuperset, collisions(page, task)))
    return _FINDING_COST * (severity + (len(broken(page.replace(relations=task.keep))) if task.keep else 0))


def spills(findings: Sequence[Finding], task: Task) -> bool:
    """Whether words overflow a box that was decided."""
    return any(f.kind == "overflow" and not task.page[f.elements[0]].is_placed for f in findings)


def best_distinct(drafts: Sequence[Draft], task: Task, count: int) -> list[Draft]:
    """Up to `count` that differ, best first."""
    return sorted(in_turn(drafts, task, count), key=lambda draft: -draft.score)


def are_distinct(drafts: Sequence[Draft], task: Task) -> bool:
    return len(in_turn(drafts, task, len(drafts), _TOLERATED)) == len(drafts)


def in_turn(drafts: Sequence[Draft], task: Task, count: int, limit: float = _LAST) -> list[Draft]:
    """Up to `count`. Each is the best that is unlike those before it."""
    least = _ALIKE if task.page.effective_domain == "ui" else _HOPED  # A screen that is much unlike the best is odd.
    steps = [step for step in (_HOPED, _ALIKE, _TOLERATED, _LAST) if least <= step <= limit]
    return unlike(sorted(drafts, key=lambda draft: -draft.score), task, count, steps)


def unlike(drafts: Sequence[Draft], task: Task, count: int, steps: Sequence[float] = (_ALIKE,)) -> list[Draft]:
    """Up to `count`, in the given order, without near copies. Each of `steps` lets in those that are more alike."""
    if count == 1 or len(drafts) < 2:
        return list(drafts[:count])
    likeness = _likeness([draft.page for draft in drafts], task.page)
    chosen, nearest = [0], likeness(0)
    for most in steps:
        while len(chosen) < count and (left := np.flatnonzero(nearest <= most)).size:
            chosen.append(int(left[0]))
            nearest = np.maximum(nearest, likeness(chosen[-1]))
            nearest[chosen] = 1
    return [drafts[index] for index in chosen]


def _likeness(pages: Sequence[Page], asked: Page) -> Callable[[int], Floats]:
    """One page against all, from 0 to 1: the IoU of the decided boxes or, if none, the share of equal choices."""
    if decided := [i for i, element in enumerate(asked.elements) if not element.is_placed]:
        edges = np.array([page.edges()[decided] for page in pages])
        kinds = np.array([[hash(page.elements[i].kind) for i in decided] for page in pages])

        def overlap(one: int) -> Floats:
            matches = iou(edges[:, :, None], edges[one]) * (kinds[:, :, None] == kinds[one])
            return np.where(np.arange(len(pages)) == one, 1, matches.max(2).mean(1))

        return overlap
    fields = [
        (i, name) for i, element in enumerate(asked.elements) for name in _LOOKS if getattr(element, name) is None
    ]
    choices = np.array([[hash(getattr(page.elements[i], name)) for i, name in fields] for page in pages])
    return lambda one: (choices == choices[one]).mean(1) if fields else np.ones(len(pages))
