"""Decide a page's open fields."""

from collections.abc import Sequence

import numpy as np

from layloom.assist.choosing import Chooser
from layloom.assist.coloring import decide_colors
from layloom.assist.opening import Request, open_fields, without_idle_nulls
from layloom.assist.settle import settle
from layloom.assist.typesetting import decide_content, decide_type, hug_text, shrink_to_fit
from layloom.checks import check_page
from layloom.constraints import Rules, broken, require_feasible
from layloom.document import Assets, Page
from layloom.document.geometry import iou
from layloom.document.kinds import TYPE_FIELDS, UI_FIELDS
from layloom.proposers import Draft, Proposer, Task
from layloom.typography import FontBook

_DRAFTS = 8
_PAIRS = 200_000  # Drafts times elements squared: very large pages get fewer drafts.
_FINALISTS = 3  # For each result that is wanted.
_FINDING_COST = 0.06  # In units of a draft's score, for a finding of full severity.
_ALIKE = (0.55, 0.8)  # The IoU between alternatives that is hoped for, and the most that is put up with.
_LOOKS = ("type", "text", *TYPE_FIELDS, "color", "opacity", *UI_FIELDS)


def fill_page(page: Page, request: Request, proposer: Proposer, fonts: FontBook, assets: Assets) -> list[Page]:
    """The alternatives, best first. There are fewer than were asked for only if the request leaves no more."""
    task = open_fields(page, request, assets)
    rules = Rules(task.page, request.margin, request.gap)
    require_feasible(rules)  # A clash is the user's to settle, so report it before any sampling.
    rng = np.random.default_rng(request.seed)
    wanted = request.alternatives
    count = min(_DRAFTS * wanted, max(_PAIRS // max(len(task.page.elements), 1) ** 2, 2 * wanted))
    drafts = sorted(proposer.arrange(task, count, rng), key=lambda draft: -draft.score)

    finished: list[Draft] = []
    for draft in _varied(drafts, task, _FINALISTS * wanted):
        best = _best_distinct(finished, task, wanted)
        if len(best) == wanted and draft.score <= best[-1].score:  # Findings only lower a score.
            break
        # The first try keeps close to what is likeliest, and later ones venture more.
        temperature = min(0.5 + 0.25 * len(finished), 1.0)
        result = _finish(
            Chooser(draft.page.with_elements(map(without_idle_nulls, draft.page.elements)), proposer, temperature, rng),
            task,
            rules,
            fonts,
            assets,
        )
        finished.append(Draft(result, draft.score - _faults(result, task, fonts, assets)))
    return [draft.page for draft in _best_distinct(finished, task, wanted)]


def _finish(chooser: Chooser, task: Task, rules: Rules, fonts: FontBook, assets: Assets) -> Page:
    """Set the type, solve for the rules with its measured size, and colour what is then where it will stay."""
    decide_content(chooser)
    decide_type(chooser, task.page, fonts)
    page = settle(hug_text(chooser.page, task.page, fonts), rules, fonts, keep=task.keep, aspects=task.aspects)
    chooser.elements = list(shrink_to_fit(page, task.page, fonts).elements)
    decide_colors(chooser, fonts, assets)
    return chooser.page


def _faults(page: Page, task: Task, fonts: FontBook, assets: Assets) -> float:
    severity = sum(finding.severity for finding in check_page(page, fonts, assets))
    return _FINDING_COST * (severity + (len(broken(page.replace(relations=task.keep))) if task.keep else 0))


def _varied(drafts: Sequence[Draft], task: Task, count: int) -> list[Draft]:
    """The drafts that are worth finishing, best first."""
    if count <= _FINALISTS or all(element.is_placed for element in task.page.elements):
        return list(drafts[:count])
    chosen = _best_distinct(drafts, task, count)
    return chosen + [draft for draft in drafts if not any(draft is other for other in chosen)][: count - len(chosen)]


def _best_distinct(drafts: Sequence[Draft], task: Task, count: int) -> list[Draft]:
    ranked = sorted(drafts, key=lambda draft: -draft.score)
    chosen = ranked[:1]
    for most in (*_ALIKE, 0.99):
        for draft in ranked:
            if len(chosen) < count and all(_likeness(draft.page, other.page, task) <= most for other in chosen):
                chosen.append(draft)
    return sorted(chosen, key=lambda draft: -draft.score)


def _likeness(a: Page, b: Page, task: Task) -> float:
    """From 0 to 1: the overlap of the decided boxes or, where no box was open, the share of equal choices."""
    if placed := [i for i, element in enumerate(task.page.elements) if not element.is_placed]:
        same_type = np.equal.outer(*([page.elements[i].kind for i in placed] for page in (a, b)))
        return float((iou(a.edges()[placed, None], b.edges()[placed]) * same_type).max(1).mean())
    triples = zip(task.page.elements, a.elements, b.elements, strict=True)
    same = [
        getattr(x, name) == getattr(y, name) for old, x, y in triples for name in _LOOKS if getattr(old, name) is None
    ]
    return sum(same) / len(same) if same else 1.0
