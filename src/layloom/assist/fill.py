"""Decide a page's open fields."""

from bisect import insort
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from msgspec.structs import astuple

from layloom.assist.calm import calm_drafts, clutter
from layloom.assist.choosing import Chooser
from layloom.assist.coloring import decide_colors
from layloom.assist.following import follow_colors, follow_type, meant_overlaps, spared
from layloom.assist.legibility import Sight
from layloom.assist.mending import Mender, obeying
from layloom.assist.opening import Request, open_fields, with_implied_sizes, without_idle_nulls
from layloom.assist.ranking import are_distinct, best_distinct, faults, in_turn, spills, unlike
from layloom.assist.recompose.drafts import recomposer
from layloom.assist.riders import rejoined
from layloom.assist.settle import settle
from layloom.assist.spacing import off_the_rim
from layloom.assist.textboxes import hug_text, shrink_to_fit, text_columns, with_least_sizes, with_sizes_of
from layloom.assist.typesetting import decide_content, decide_type
from layloom.constraints import Rules, require_feasible
from layloom.document import Assets, Brand, ConflictError, LayloomError, Page, Relation, SolverTimeoutError
from layloom.inference.sampler import Sampling
from layloom.proposers import Draft, Proposer, Task
from layloom.proposers.flexdm import FlexDMProposer
from layloom.proposers.house import House
from layloom.proposers.layering import untangling
from layloom.typography import FontBook

_DRAFTS, _FINALISTS = Sampling.steady, 3  # For the first result,
_MORE_DRAFTS, _MORE_FINALISTS = 6, 2  # and for each further one.
_SETTLINGS = 2
_FLAWED = 0.15  # What a poster or slide loses for having any finding: one is enough to send it back.
_STRICTER = 8  # The scores of drafts made of the old groups lie this much further apart than the model's.
_PAIRS = 100_000  # Drafts times elements squared: very large pages get fewer drafts.


def fill_page(page: Page, request: Request, proposer: Proposer, fonts: FontBook, assets: Assets) -> list[Page]:
    """The alternatives, best first. There are fewer than were asked for only if the request leaves no more."""
    task = open_fields(page, request, assets)
    rules = _rules(task.page, request.held(page), request)
    require_feasible(rules)  # A clash is the user's to settle, so report it before any sampling.
    rng, wanted, brand = np.random.default_rng(request.seed), request.alternatives, request.brand
    if isinstance(proposer, House):
        brand = Brand(brand.colors or proposer.brand.colors, brand.fonts or proposer.brand.fonts)
    studio = _Studio(task, proposer, brand, fonts, rng, wanted)

    resizes, from_model = "layout" in request.masks, isinstance(proposer, FlexDMProposer)
    old = recomposer(page, task, fonts, resizes=resizes) if from_model and not request.add else None
    own = studio.recomposed(old.drafts(wanted, rng), _resizable(rules) if resizes else rules) if old else []
    best = unlike(own, task, wanted)
    if len(best) < wanted:
        short = min(wanted - len(best) + 1, wanted)  # One more, as some will be like those that there are.
        count = _DRAFTS + _MORE_DRAFTS * (short - 1)
        count = min(count, max(_PAIRS // max(len(task.page.elements), 1) ** 2, wanted))
        asked = task if isinstance(proposer, House) else with_implied_sizes(task)
        try:
            more = studio.modelled(calm_drafts(asked, proposer, count, rng), rules, short)
        except ConflictError, SolverTimeoutError:
            if not own:
                raise
            more = []
        # A near copy of a good result is a better alternative than a layout that has broken the design.
        sound = [draft for draft in more if not (old and own and old.is_spoilt(draft.page))]
        rest = [
            *(unlike([*best, *sound], task, wanted) if best else ()),
            *sound,
            *best_distinct(own, task, wanted),
            *more,
        ]
        best = list({id(draft): draft for draft in (*best, *rest)}.values())[:wanted]
    results = [rejoined(draft.page, page) for draft in best]
    if any(None in astuple(page[name]) for name in set(page.ids) - set(task.page.ids)):  # A rider has nulls of its own.
        return [fill_page(own, Request(seed=request.seed, brand=brand), proposer, fonts, assets)[0] for own in results]
    return results


@dataclass(frozen=True)
class _Studio:
    """Finishes drafts, best first, until the rest cannot beat what it has."""

    task: Task
    proposer: Proposer
    brand: Brand
    fonts: FontBook
    rng: np.random.Generator
    wanted: int

    def recomposed(self, drafts: Sequence[Draft], rules: Rules) -> list[Draft]:
        """Best first. Near copies are finished only if there are too few others."""
        task, finished = replace(self.task, keep=()), list[Draft]()
        for draft in drafts:
            if len(best := unlike(finished, task, self.wanted)) == self.wanted:
                if draft.score <= best[-1].score or len(finished) >= _most_finalists(self.wanted):
                    break
            elif len(finished) >= self.wanted and len(unlike([*best, draft], task, self.wanted)) == len(best):
                continue
            with suppress(ConflictError, SolverTimeoutError):  # The model's drafts will say why.
                chooser = self._chooser(obeying(draft.page, rules), len(finished))
                decide_content(chooser)
                decide_type(chooser, chooser.page, self.fonts)
                decide_colors(chooser, task.tones, self.fonts, task.assets)
                result, findings = Mender(task, rules, self.fonts, draft.sure, is_own=True).mended(chooser.page)
                cost = _FLAWED * bool(findings) + _STRICTER * faults(result, findings, task)
                insort(finished, Draft(result, draft.score - cost), key=lambda own: -own.score)
        return finished

    def modelled(self, drafts: Sequence[Draft], rules: Rules, wanted: int) -> list[Draft]:
        """Up to `wanted`, best first."""
        task = self.task
        finished: list[Draft] = []
        spilled: list[Draft] = []  # A near copy is a better alternative than one whose words overflow.
        failure: LayloomError | None = None
        sight = Sight(task)
        busy = {id(draft.page): clutter(draft.page, task) for draft in drafts}
        costs = [busy[id(draft.page)] + (0 if draft.sure else sight.cost(draft.page)) for draft in drafts]
        drafts = [draft._replace(score=draft.score - cost) for draft, cost in zip(drafts, costs, strict=True)]
        most = _most_finalists(wanted)
        for number, draft in enumerate(_finalists(drafts, task, most)[: most + 4 * (wanted - 1)]):
            best = best_distinct(finished, task, wanted)
            # Findings only lower a score. Finishing can make two drafts alike, and then a few more are needed.
            if len(best) == wanted and (draft.score <= best[-1].score or number >= most) and are_distinct(best, task):
                break
            chooser, own = self._chooser(draft.page, len(finished + spilled)), spared(task, draft)
            # Where no box is open, alternatives can differ only by venturing from the house's usual type and colours.
            usual = isinstance(self.proposer, House) and (wanted == 1 or not finished or bool(draft.sure))
            try:
                result = _finish(chooser, own, rules, self.fonts, draft.sure, usual)
            except (ConflictError, SolverTimeoutError) as error:  # Which boxes a gap must part depends on the draft.
                failure = error
                continue
            result, findings = Mender(own, rules, self.fonts, draft.sure).mended(result)
            strayed = max(clutter(result, task) - busy[id(draft.page)], 0)
            flawed = _FLAWED * (bool(findings) and result.effective_domain in ("graphic", "slide"))
            scored = Draft(result, draft.score - strayed - flawed - faults(result, findings, own))
            (spilled if spills(findings, task) else finished).append(scored)
        best = best_distinct(finished, task, wanted) + best_distinct(spilled, task, wanted)
        if failure and not best:
            raise failure
        return best[:wanted]

    def _chooser(self, draft: Page, tries: int) -> Chooser:
        """The first try keeps close to what is likeliest, and later ones venture more."""
        typed = draft.with_elements(map(without_idle_nulls, draft.elements))
        return Chooser(typed, self.proposer, self.brand, min(0.5 + 0.25 * tries, 1.0), self.rng)


def _most_finalists(wanted: int) -> int:
    return _FINALISTS + _MORE_FINALISTS * (wanted - 1)


def _resizable(rules: Rules) -> Rules:
    """The model knows the sizes of neither logos nor turned things, so they are given to it. They are not hard."""
    opened = (element if element.is_placed else element.replace(box=None) for element in rules.page.elements)
    return replace(rules, page=rules.page.with_elements(opened))


def _rules(page: Page, held: set[str], request: Request) -> Rules:
    """What the request holds still is marked as locked, so that a conflict calls it that."""
    locked = page.with_elements(e.replace(locked=True) if e.id in held else e for e in page.elements)
    return Rules(locked, request.margin, request.gap)


def _finalists(drafts: Sequence[Draft], task: Task, count: int) -> list[Draft]:
    """In the order to finish them: the best, with up to `count` that differ from them first if several are wanted."""
    ranked = sorted(drafts, key=lambda draft: -draft.score)
    varied = in_turn(ranked, task, count) if count > _FINALISTS else []
    return varied + [draft for draft in ranked if not any(draft is other for other in varied)]


def _finish(chooser: Chooser, task: Task, rules: Rules, fonts: FontBook, sure: frozenset[str], usual: bool) -> Page:
    """Set the type, solve for the rules with its measured size, and colour what is then where it will stay."""
    decide_content(chooser)
    if usual:
        follow_type(chooser)
    pairs = zip(task.page.elements, chooser.elements, strict=True)
    asked = task.page.with_elements(old.replace(box=new.box) if old.id in sure else old for old, new in pairs)
    decide_type(chooser, asked, fonts)
    draft = hug_text(off_the_rim(chooser.page, asked), asked, fonts)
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
