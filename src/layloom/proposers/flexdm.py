"""Drafts from FlexDM."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from layloom.document import UNSET, Element, InputError, Page, Rect
from layloom.document.geometry import Floats
from layloom.document.kinds import BACKGROUND_KINDS, PICTURE_KINDS, TEXT_KINDS
from layloom.fields.encoding import encode, known_domain, type_scale
from layloom.fields.schema import FIRST, OTHER, Flags, Label, Palette, Scale, Tokens
from layloom.inference.chance import choose
from layloom.inference.runtime import Model
from layloom.inference.sampler import Sampling, place_boxes
from layloom.proposers import Draft, Odds, Task
from layloom.proposers.plans import side_plans
from layloom.proposers.scene import Staging

_TYPE_PASSES = 8
_STAPLES = ("background", "title", "image", "toolbar", "text_button")
_DRAFTS_PER_PLAN = 3


@dataclass(frozen=True)
class FlexDMProposer:
    model: Model
    sampling: Sampling = field(default_factory=Sampling)

    def __post_init__(self) -> None:
        if not self.model.schema.generative:
            raise InputError(
                f"{self.model.folder}: this is the paper's network, which can be evaluated but not sampled from; "
                "train with the default recipe to fill designs"
            )

    def arrange(self, task: Task, count: int, rng: np.random.Generator) -> list[Draft]:
        plans = side_plans(task, max(count // _DRAFTS_PER_PLAN, 1), rng)
        return [draft for plan in plans for draft in self._arrange(task.keeping(plan), count // len(plans), rng)]

    def _arrange(self, task: Task, count: int, rng: np.random.Generator) -> list[Draft]:
        staging = Staging(task, self.model.schema)
        pages = [task.page]
        if any(element.type is None for element in task.page.elements):
            pages = self._choose_types(staging, count, rng)
        if all(element.is_placed for element in task.page.elements):
            return [Draft(pages[i % len(pages)], 0.0) for i in range(count)]
        tokens = np.repeat(self.tokens(pages), count // len(pages), axis=0)
        layouts, scores = place_boxes(self.model, tokens, staging.scene(tokens, pages), self.sampling, rng)
        drafts = (laid_out(pages[i % len(pages)], layout) for i, layout in enumerate(layouts))
        return [Draft(stacked(page, task), float(score)) for page, score in zip(drafts, scores, strict=True)]

    def odds(self, page: Page) -> Odds:
        schema = self.model.schema
        outputs: dict[str, Floats] = {}

        def of(index: int, name: str) -> tuple[Sequence[Any], Floats]:
            # App screens come with no fonts or colours to learn from, so those are chosen as for a poster.
            domains = (known_domain(schema, page), *schema.domains)
            domain = next((domain for domain in domains if name in schema.domains[domain].fields), None)
            if domain is None:
                return (), np.zeros(0)
            if domain not in outputs:
                viewed = page.replace(domain=domain)
                tokens = self.tokens([viewed])
                staging = Staging(Task(viewed, range(len(page.elements))), schema)
                staging.number(tokens)
                outputs[domain] = self.model.run(tokens, staging.relations)[0][0]
            logits = outputs[domain][index, schema.outputs[name]]
            match schema.by_name[name]:
                case Label(labels=labels):
                    skipped = int(labels[0] == OTHER)
                    return labels[skipped:], logits[skipped:]
                case Palette(colors=colors):
                    return colors, logits
                case Scale() as scale:
                    return (scale.values * (type_scale(page) if name == "font_size" else 1)).tolist(), logits
            raise AssertionError(name)

        return of

    def tokens(self, pages: Sequence[Page]) -> Tokens:
        """[pages, elements, columns]. Text with no `align` is drawn from the left, so the network is told that."""
        seen = [
            page.with_elements(
                e.replace(align="left") if e.align is UNSET and e.font_size is not UNSET else e for e in page.elements
            )
            for page in pages
        ]
        return encode(self.model.schema, seen).reshape(len(pages), -1, self.model.schema.width)

    def _choose_types(self, staging: Staging, count: int, rng: np.random.Generator) -> list[Page]:
        """A few at a time, so that the new elements make sense together."""
        page, schema = staging.task.page, self.model.schema
        labels, column = schema.label("type").labels, schema.column["type"]
        untyped = [i for i, element in enumerate(page.elements) if element.type is None]
        tokens = np.repeat(self.tokens([page]), count, axis=0)
        is_text = np.isin(labels, list(TEXT_KINDS))
        blank = (len(untyped) / len(page.elements)) ** 2  # A page that is nearly whole shows what it lacks.
        for group in np.array_split(untyped, min(len(untyped), _TYPE_PASSES)):
            staging.number(tokens)
            logits = self.model.run(tokens, staging.relations)[0][..., schema.outputs["type"]]
            for i in group:
                fitting = np.tile(self.fitting_types(page, i), (count, 1))
                types = tokens[..., column] - FIRST
                if "title" in labels and page.effective_domain != "document":
                    fitting[(types == labels.index("title")).any(1), labels.index("title")] = False
                if len(untyped) == len(page.elements) > 1 and i == untyped[-1] and (fitting & is_text).any(1).all():
                    fitting[~np.isin(types, np.flatnonzero(is_text)).any(1)] &= (
                        is_text  # A whole design says something.
                    )
                # Left to itself the model repeats its commonest type, which makes a dull start for a design.
                used = (types[..., None] == np.arange(len(labels))).sum(1)
                wished = logits[:, i] + blank * (1.5 * (np.isin(labels, _STAPLES) & (used == 0)) - 0.6 * np.log1p(used))
                tokens[:, i, column] = choose(np.where(fitting, wished, -1e9), 0.5 + 0.3 * blank, rng) + FIRST
        return [
            page.with_elements(
                e if e.type is not None else self.typed(e, labels[token - FIRST], page)
                for e, token in zip(page.elements, draft[:, column], strict=True)
            )
            for draft in tokens
        ]

    def fitting_types(self, page: Page, index: int) -> Flags:
        """[types]: those of the page's domain that suit what is given of the element."""
        schema, element = self.model.schema, page.elements[index]
        kinds = set(schema.domains[known_domain(schema, page)].types)
        wishes = (
            (index > 0, kinds - BACKGROUND_KINDS),  # It would be painted over the rest.
            (element.text or element.font or element.font_size, TEXT_KINDS),
            (element.image, PICTURE_KINDS),
            (element.icon, {"icon"}),
            (element.button_role, {"text_button"}),
        )
        for applies, suitable in wishes:
            if applies:
                kinds = kinds & suitable or kinds
        return np.isin(schema.label("type").labels, list(kinds))

    def typed(self, element: Element, kind: str, page: Page) -> Element:
        """Give a type, and open those of its fields that the domain's designs, or this one's elements, have."""
        typed, schema = element.replace(type=kind), self.model.schema
        if typed.is_text:
            own: tuple[str, ...] = ("text", "font", "font_size", "font_weight", "align", "color", "button_role")
        else:
            own = {"icon": ("icon",), "shape": ("color",), "background": ("color",)}.get(kind, ())
        usual = {"text" if name == "length" else name for name in schema.domains[known_domain(schema, page)].fields}
        usual |= {name for name in own for other in page.elements if other.is_text and getattr(other, name)}
        return typed.replace(**{name: None for name in own if name in usual and getattr(typed, name) is UNSET})


def laid_out(page: Page, edges: Floats) -> Page:
    boxes = (np.hstack([edges[:, :2], edges[:, 2:] - edges[:, :2]]) * np.array([page.width, page.height] * 2)).tolist()
    return page.with_elements(map(_placed, page.elements, map(Rect._make, boxes), strict=True))


def _placed(element: Element, seen: Rect) -> Element:
    """A turned element of given size was placed by its upright bounds, which share its centre."""
    if element.is_placed:
        return element
    x, y, width, height = element.parts
    width, height = seen.width if width is None else width, seen.height if height is None else height
    x, y = seen.center_x - width / 2 if x is None else x, seen.center_y - height / 2 if y is None else y
    return element.replace(box=(x, y, width, height))


def stacked(page: Page, task: Task) -> Page:
    """New elements of which nothing was said trade places in the list: artwork from large to small, then the words."""
    if all(element.type is not None for element in task.page.elements):
        return page
    named = {name for relation in task.page.stated for name in (relation.a, relation.b)}
    named |= {element.parent for element in task.page.elements if element.parent}
    slots = [i for i, e in enumerate(task.page.elements) if e == Element(id=e.id, type=None) and e.id not in named]
    if len(slots) < 2:
        return page
    elements = list(page.elements)
    layers = sorted((elements[i] for i in slots), key=lambda e: (e.is_text, e.rect.y if e.is_text else -e.rect.area))
    for slot, element in zip(slots, layers, strict=True):
        elements[slot] = element.replace(id=elements[slot].id)
    return page.with_elements(elements)
