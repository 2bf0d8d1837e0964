"""The editor's jobs on a page, done in a worker: drawing it, checking it, and suggesting changes."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from layloom import api
from layloom.api.arguments import fonts_in, numbered
from layloom.assist.opening import Request, open_fields
from layloom.document import CANVAS, ConflictError, Design, InputError, Page, Relation, page_to_dict
from layloom.formats.files import write_bytes
from layloom.inference.asr import MAX_NODES
from layloom.render import to_png
from layloom.render.pictures import picture_uri
from layloom.server.editor import messages
from layloom.server.editor.desk import THUMBNAIL, Desk, alone, edited, shown
from layloom.server.editor.obeying import obey
from layloom.server.editor.workspace import EXAMPLES, Copy
from layloom.server.replies import Reply, json_reply
from layloom.server.uploads import checked_name, chosen_pictures, shortened, unplaced

ALTERNATIVES = 4
_SHUFFLES = 3


def draw(desk: Desk, copy: Copy, request: messages.OnPage) -> Reply:
    return json_reply(shown(alone(copy, request).page, copy, desk))


def check(desk: Desk, copy: Copy, request: messages.OnPage) -> Reply:
    return json_reply([finding.to_dict() for finding in api.check(alone(copy, request), fonts=desk.fonts)])


def graph(desk: Desk, copy: Copy, request: messages.Subset) -> Reply:
    """What holds among some elements: all of it for the matrix, and the essentials for the arrows."""
    page = alone(copy, request).page
    chosen = [e for e in page.elements if e.id in request.ids and e.is_placed]
    names = {element.id for element in chosen}
    part = page.replace(relations=()).with_elements(e if e.parent in names else e.replace(parent=None) for e in chosen)
    return json_reply({"all": api.relations(part, full=True), "essential": api.relations(part)})


def solve(desk: Desk, copy: Copy, request: messages.Subset) -> Reply:
    return json_reply(shown(obey(alone(copy, request).page, request.ids), copy, desk))


def ask(desk: Desk, copy: Copy, request: messages.Ask) -> Reply:
    design, assets = alone(copy, request), desk.assets(request.uploads)
    options: dict[str, Any] = {"fonts": desk.fonts, "only": request.only, "seed": request.seed}
    if request.job == "tidy":
        results = api.tidy(design, **options)
    else:
        options |= {"model": desk.named.model(request.model), "like": desk.like if request.follow else ()}
        if request.job == "shuffle":
            results = _shuffled(design, options)
        else:
            wants_content = (
                request.add
                or {"text", "image"} & {*request.mask}
                or any(element.text is None or element.image is None for element in design.elements)
            )
            options |= {"mask": request.mask, "add": request.add, "assets": assets if wants_content else None}
            with unplaced(assets):
                results = api.fill(design, n=ALTERNATIVES, **options)
    offers = [(result, api.check(result, fonts=desk.fonts)) for result in results]
    if offers[1:]:  # Text that spills is no alternative, unless the page and every other result have as much.
        allowed = max(_spills(api.check(design, fonts=desk.fonts)), min(_spills(found) for _, found in offers))
        offers = [(result, found) for result, found in offers if _spills(found) <= allowed]
    for result, _ in offers:
        for name, data in chosen_pictures(result, design).items():
            write_bytes(copy.files / checked_name(name, nested=True), data)
    notes = [shortened(note, assets) for note in results[0].notes if note not in design.notes]
    replies = [shown(one.page, copy, desk) | {"findings": [f.to_dict() for f in found]} for one, found in offers]
    return json_reply({"results": replies, "notes": notes})


def _spills(findings: list[api.Finding]) -> int:
    return sum(finding.kind == "overflow" for finding in findings)


def _shuffled(design: Design, options: dict[str, Any]) -> list[Design]:
    """A layout for a graph that ASR's decoder samples round the stated relations. The sample is not itself stated.

    The decoder knows nothing of how much room text needs. So a layout with more faults than the page had is tried
    again, and at last with the graph left to the layout model.
    """
    opened = open_fields(design.page, Request(["layout"]), design.assets).page

    def faults(one: Design) -> float:
        return sum(f.severity for f in api.check(one, fonts=options["fonts"]) if f.kind != "misaligned")

    before, tried = faults(design), []
    seeds = range(_SHUFFLES * options["seed"], _SHUFFLES * (options["seed"] + 1))
    for seed in [*(seeds if len(opened.elements) <= MAX_NODES else ()), None]:
        sample = [] if seed is None else api.relations(opened, suggest=True, seed=seed)
        result = api.fill(design, mask="layout", relations=sample, **options)[0]
        result = result.with_pages([result.page.replace(relations=design.page.relations)])
        tried.append((faults(result), result))
        if tried[-1][0] <= before:
            break
    return [min(tried, key=lambda pair: pair[0])[1]]


def fix(desk: Desk, copy: Copy, request: messages.Fix) -> Reply:
    """The gentlest change that ends a finding, and that adds the fewest others."""
    design = alone(copy, request)
    before = api.check(design, fonts=desk.fonts)

    def is_it(finding: api.Finding) -> bool:
        return finding.kind == request.kind and {*finding.elements} == {*request.ids}

    finding, mended = next(filter(is_it, before), None), []
    for page in _remedies(design, finding, desk, request.seed) if finding else ():
        after = api.check(design.with_pages([page]), fonts=desk.fonts)
        if sum(map(is_it, after)) < sum(map(is_it, before)):
            mended.append((len(after), page))
            if len(after) < len(before):
                break
    if finding and not mended:
        is_locked = any(design.page[name].locked for name in finding.elements)
        raise InputError("no fix was found" + ", as an element is locked" * is_locked + "; change it by hand")
    return json_reply(shown(min(mended, key=lambda pair: pair[0])[1] if mended else design.page, copy, desk))


def _remedies(design: Design, finding: api.Finding, desk: Desk, seed: int) -> Iterator[Page]:
    first, last = finding.elements[0], finding.elements[-1]
    options: dict[str, Any] = {"fonts": desk.fonts, "only": [first]}
    if finding.kind == "relation":
        yield obey(design.page)
        return
    if finding.kind != "contrast":
        with suppress(ConflictError, InputError):
            yield api.tidy(design, **options)[0].page
        usual = {"overlap": Relation(first, "apart", last), "off_canvas": Relation(first, "inside", CANVAS)}
        if mend := finding.mend or usual.get(finding.kind):
            with suppress(ConflictError):
                yield obey(design.page, more=[mend])
    masks = {"contrast": ["color"], "overflow": ["font", "layout"]}.get(finding.kind, ["position", "layout"])
    for mask in masks:
        with suppress(ConflictError):
            yield from (result.page for result in api.fill(design, mask=mask, n=2, seed=seed, **options))


def resize(desk: Desk, copy: Copy, request: messages.Resize) -> Reply:
    design = edited(copy, request.edits)
    [(_, page)] = numbered(design, request.index + 1)
    is_whole = request.whole and bool(design.templates)
    result = api.resize(design if is_whole else design.with_pages([page]), [request.to], fonts=desk.fonts)[0]
    pages = dict(enumerate(result.pages)) if is_whole else {request.index: result.page}
    edits = {"pages": request.edits.pages | {index: page_to_dict(each) for index, each in pages.items()}}
    templates = [page_to_dict(each) for each in result.templates] if is_whole else request.edits.templates
    # A deck has one slide size, so a preview of one slide is not yet an edit.
    done = edits | {"templates": templates} if is_whole or not design.templates else None
    return json_reply(shown(pages[request.index], copy, desk) | {"edits": done})


def similar(desk: Desk, copy: Copy, request: messages.OnPage) -> Reply:
    design = alone(copy, request)
    folders = [folder for folder in desk.like if folder.is_dir()]
    matches = [m for folder in folders or [EXAMPLES] for m in api.similar(design, folder, n=6, fonts=desk.fonts)]
    if not folders:  # The examples' SVG is a picture in them, and no design.
        matches = [match for match in matches if match.path.suffix == ".json"]
    found = []
    for match in sorted(matches, key=lambda match: -match.score)[:6]:
        other = api.load(match.path, fonts=desk.fonts)
        png = to_png(other.pages[match.page - 1], other.assets, fonts_in(desk.fonts), longest_side=THUMBNAIL)
        name = match.path.name + f", page {match.page}" * (match.pages > 1)
        found.append({"name": name, "score": match.score, "picture": picture_uri(png)})
    return json_reply(found)
