"""Proposers that know a house style. What they are sure of overrules the product's own taste."""

from dataclasses import dataclass, replace

import numpy as np

from layloom.document import Brand, Page
from layloom.document.geometry import iou
from layloom.proposers import Draft, Odds, Proposer, Task

_AGREED = 0.6  # The mean IoU of an element's box with its box in the other drafts.
_DRAFTS = 8


@dataclass(frozen=True)
class House:
    """A model that was fine-tuned on someone's designs. It is sure of a box on which its drafts agree."""

    base: Proposer
    brand: Brand  # The colours and fonts of those designs.

    def arrange(self, task: Task, count: int, rng: np.random.Generator) -> list[Draft]:
        drafts = self.base.arrange(unadvised(task), max(count, _DRAFTS), rng)
        edges = np.array([draft.page.edges() for draft in drafts])
        agreed = (iou(edges[:, None], edges).sum(1) - 1) / (len(drafts) - 1) >= _AGREED
        agreed &= np.array([not element.is_placed for element in task.page.elements])
        if not agreed.any():
            return self.base.arrange(task, count, rng)
        ids = np.array(task.page.ids, object)
        marked = [draft._replace(sure=frozenset(ids[own])) for draft, own in zip(drafts, agreed, strict=True)]
        return sorted(marked, key=lambda draft: -draft.score)[:count]

    def odds(self, page: Page) -> Odds:
        return self.base.odds(page)


def unadvised(task: Task) -> Task:
    """The task without what was inferred from the old layout and its pictures. A logo still keeps its shape."""
    rigid = {element.id for element in task.page.elements if element.keep_aspect}
    return replace(task, keep=(), aspects={name: aspect for name, aspect in task.aspects.items() if name in rigid})
