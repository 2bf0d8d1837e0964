"""Decide a page's open fields."""

from collections.abc import Sequence

import numpy as np

from layloom.assist.calm import calm_drafts, clutter
from layloom.assist.choosing import Chooser
from layloom.assist.coloring import decide_colors
from layloom.assist.following import follow_colors, follow_type, meant_overlaps, spared
from layloom.assist.opening import Request, open_fields, without_idle_nulls
from layloom.assist.ranking import best_distinct, faults, spills
from layloom.assist.riders import rejoined
from layloom.assist.settle import settle
from layloom.assist.textboxes import hug_text, shrink_to_fit, text_columns, with_least_sizes, with_sizes_of
from layloom.assist.typesetting import decide_content, decide_type
from layloom.checks import check_page
from layloom.constraints import Rules, require_feasible
from layloom.document import Assets, Brand, ConflictError, LayloomError, Page, Relation, SolverTimeoutError
from layloom.proposers import Draft, Proposer, Task
from layloom.proposers.house import House
from layloom.proposers.layering import untangling
from layloom.typography import FontBook

_DRAFTS, _FINALISTS = 8, 3  # For the first result,
_MORE_DRAFTS, _MORE_FINALISTS = 6, 2  # and for each further one.
_SETTLINGS = 2
_PAIRS = 100_000  # Drafts times elements squared: very large pages get fewer drafts.


def fill_page(page: Page, request: Request, proposer: Proposer, fonts: FontBook, assets: Assets) -> list[Page]:
    """The alternatives, best first. There are fewer than were asked for only if the request leaves no more."""
    task = open_fields(page, request, assets)
    rules = _rules(task.page, request.held(page), request)
    require_feasible(rules)  # A clash is the user's to settle, so report it before any sampling.
    rng, wanted = np.random.default_rng(request.seed), request.alternatives
    count = _DRAFTS + _MORE_DRAFTS * (wanted - 1)
    count = min(count, max(_PAIRS // max(len(task.page.elements), 1) ** 2, wanted))

    brand, in_house = request.brand, isinstance(proposer, House)
    if isinstance(proposer, House):
        brand = Brand(brand.colors or proposer.brand.colors, brand.fonts or proposer.brand.fonts)

    finished: list[Draft] = []
    spilled: list[Draft] = []  # A near copy is a better alternative than one whose words overflow.
    failure: LayloomError | None = None
    drafts = [d._replace(score=d.score - clutter(d.page, task)) for d in calm_drafts(task, proposer, count, rng)]
    for draft in _finalists(drafts, task, _FINALISTS + _MORE_FINALISTS * (wanted - 1)):
        best = best_distinct(finished, task, wanted)
        if len(best) == wanted and draft.score <= best[-1].score:  # Findings only lower a score.
            break
        # The first try keeps close to what is likeliest, and later ones venture more.
        temperature = min(0.5 + 0.25 * len(finished + spilled), 1.0)
        typed = draft.page.with_elements(map(without_idle_nulls, draft.page.elements))
        chooser, own = Chooser(typed, proposer, brand, temperature, rng), spared(task, draft)
        # Where no box is open, alternatives can differ only by venturing from the house's usual type and colours.
        usual = in_house and (wanted == 1 or not finished or bool(draft.sure))
        try:
            result = _finish(chooser, own, rules, fonts, draft.sure, usual)
        except (ConflictError, SolverTimeoutError) as error:  # Which boxes a gap must part depends on the draft.
            failure = error
            continue
        strayed = max(clutter(result, task) - clutter(draft.page, task), 0)
        findings = check_page(result, fonts, assets)
        scored = Draft(result, draft.score - strayed - faults(result, findings, own))
        (spilled if spills(findings, task) else finished).append(scored)
    best = best_distinct(finished, task, wanted) + best_distinct(spilled, task, wanted)
    if failure and not best:
        raise failure
    return [rejoined(draft.page, page) for draft in best[:wanted]]


def _rules(page: Page, held: set[str], request: Request) -> Rules:
    """What the request holds still is marked as locked, so that a conflict calls it that."""
    locked = page.with_elements(e.replace(locked=True) if e.id in held else e for e in page.elements)
    return Rules(locked, request.margin, request.gap)


def _finalists(drafts: Sequence[Draft], task: Task, count: int) -> list[Draft]:
    """The drafts that are worth finishing: the best, with those that differ from them first if several are wanted."""
    ranked = sorted(drafts, key=lambda draft: -draft.score)
    varied = best_distinct(ranked, task, count) if count > _FINALISTS else []
    return (varied + [draft for draft in ranked if not any(draft is other for other in varied)])[:count]


def _finish(chooser: Chooser, task: Task, rules: Rules, fonts: FontBook, sure: frozenset[str], usual: bool) -> Page:
    """Set the type, solve for the rules with its measured size, and colour what is then where it will stay."""
    decide_content(chooser)
    if usual:
        follow_type(chooser)
    pairs = zip(task.page.elements, chooser.elements, strict=True)
    asked = task.page.with_elements(old.replace(box=new.box) if old.id in sure else old for old, new in pairs)
    decide_type(chooser, asked, fonts)
    draft = hug_text(chooser.page, asked, fonts)
    page, keep = with_least_sizes(draft), (*task.keep, *text_columns(draft, asked))
    meant = meant_overlaps(draft, task, sure)

    def collisions(page: Page) -> tuple[Relation, ...]:
        return tuple(r for r in untangling(page, task) if frozenset((r.a, r.b)) not in meant)

    tangles = collisions(page)
    for _ in range(_SETTLINGS):  # Parting two boxes can push one into a third.
        page = settle(page, rules, fonts, keep=keep + tangles, aspects=task.aspects, sure=sure)
        if not (tangles := collisions(page)):
            break
    chooser.elements = list(shrink_to_fit(with_sizes_of(draft, page), task.page, fonts).elements)
    if usual:
        follow_colors(chooser, fonts, task.assets)
    decide_colors(chooser, task.tones, fonts, task.assets)
    return chooser.page
