"""Sides for pictures that words must keep clear of.

Left alone, the model spreads a poster's picture over the canvas first, and the words then have nowhere to go.
Told that the picture is above these words and below those, it leaves room.
"""

from collections import defaultdict

import numpy as np

from layloom.document import CANVAS, Element, Relation
from layloom.fields import pairs
from layloom.proposers import Task

_TRIES = 24


def side_plans(task: Task, count: int, rng: np.random.Generator) -> list[tuple[Relation, ...]]:
    """Up to `count` different sets of relations, each of which keeps the pictures apart from their words."""
    page = task.page
    apart = [r for r in (*page.stated, *task.keep) if r.kind == "apart" and CANVAS not in (r.a, r.b)]
    elements = {element.id: element for element in page.elements} if apart else {}
    avoiders: dict[str, set[str]] = defaultdict(set)
    for a, _, b in apart:
        for picture, words in ((elements[a], elements[b]), (elements[b], elements[a])):
            if _is_open_picture(picture) and words.is_text:
                avoiders[picture.id].add(words.id)
    if not avoiders or page.effective_domain in ("ui", "document"):
        return [()]

    reading = [page.elements[i].id for i in task.order]
    beside = float(np.clip(1.1 * page.width / page.height - 0.95, 0.03, 0.95))  # The wider the canvas, the likelier.
    plans: dict[tuple[Relation, ...], None] = {}
    for _ in range(_TRIES):
        plan: list[Relation] = []
        for picture_id, names in avoiders.items():
            texts = [name for name in reading if name in names]
            across = rng.random() < beside
            split = rng.choice([0, len(texts)] if across else [0, 1, len(texts) - 1, len(texts)])
            for place, name in enumerate(texts):
                first, second = (name, picture_id) if place < split else (picture_id, name)
                plan.append(Relation(first, "left_of" if across else "above", second))
        planes = task.keeping(plan).planes[[pairs.ABOVE, pairs.LEFT_OF]]
        if not (planes & planes.swapaxes(1, 2)).any():  # It goes against nothing that was said.
            plans[tuple(plan)] = None
        if len(plans) == count:
            break
    return list(plans) or [()]


def _is_open_picture(element: Element) -> bool:
    return not element.is_text and element.parts[:2] == (None, None)
