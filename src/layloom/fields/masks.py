"""The paper's masks (section 3.4), for whole batches at a time. A task is a choice of fields to hide."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from layloom.document.geometry import Floats
from layloom.fields.corpus import Batch
from layloom.fields.order import Ints
from layloom.fields.schema import FIRST, MASK, NULL, Flags, Schema, Tokens, Vector

MAX_ELEMENTS = 50  # On a page, in the paper.
# One element whole; several, for training only; one text's style; and one text's box (sections 4.2 and 4.8).
ELEMENT, ELEMENTS, STYLE, PLACE = "ELEM", "ELEMS", "STYLE", "PLACE"
GROUPS = ("POS", "ATTR", "IMG", "TXT")  # Each is hidden in all elements at once.
TASKS = (ELEMENT, *GROUPS, ELEMENTS, STYLE, PLACE)
STYLE_FIELDS = ("color", "font_size", "font")
_MOST_HIDDEN = 0.3


@dataclass
class Examples:
    """What the network sees, and what it should answer."""

    inputs: Tokens  # [pages, elements, columns]
    targets: Tokens  # [pages, elements, columns]; NULL wherever nothing is asked
    present: Flags  # [pages, elements]
    relations: Flags | None = None  # [pages, planes, elements, elements]
    vectors: dict[str, Floats] = field(default_factory=dict)  # Read only where the field's token is FIRST.
    tasks: Ints | None = None  # [pages]: each page's place in TASKS.


class Filled(NamedTuple):
    """A network's answer to some examples."""

    tokens: Tokens
    vectors: dict[str, Floats]


def explicit_tasks(schema: Schema) -> list[str]:
    """Element filling, and each group of attributes that the schema has but for the type."""
    return [ELEMENT, *(group for group in GROUPS if task_columns(schema, group))]


def task_columns(schema: Schema, task: str) -> list[int]:
    if task in (ELEMENT, ELEMENTS):
        return list(range(schema.width))
    if task == STYLE:
        return schema.columns(*STYLE_FIELDS)
    return schema.columns(*(f.name for f in schema.fields if f.group == ("POS" if task == PLACE else task)))


def task_elements(schema: Schema, batch: Batch, task: str) -> Flags:
    """[pages, elements]: those that a task may ask about."""
    if task not in (STYLE, PLACE):
        return batch.present
    return batch.tokens[..., schema.column["type"]] == schema.label("type").token("text")


def shuffled(batch: Batch, rng: np.random.Generator) -> Batch:
    """Elements in random order, and without their parents, since a file's order gives positions away."""
    order = np.arange(len(batch.present))[:, None], (rng.random(batch.present.shape) + ~batch.present).argsort(1)
    vectors = {name: vector[order] for name, vector in batch.vectors.items()}
    return Batch(batch.tokens[order], batch.edges[order], np.full_like(batch.parents, -1), batch.present, vectors)


def hide(batch: Batch, hidden: Flags) -> Examples:
    """MASK replaces NULL too, or which fields an element lacks would give its type away. Only values are asked for."""
    hidden = hidden & batch.present[..., None]
    inputs = np.where(hidden, np.int16(MASK), batch.tokens)
    return Examples(inputs, np.where(hidden, batch.tokens, np.int16(NULL)), batch.present, vectors=batch.vectors)


def task_mask(schema: Schema, batch: Batch, task: str, rng: np.random.Generator) -> Flags:
    """[pages, elements, columns]: one element's fields, or one group's fields in all elements."""
    chosen = task_elements(schema, batch, task)
    if task not in GROUPS:
        luck = rng.random(chosen.shape) + ~chosen
        share = rng.uniform(0, _MOST_HIDDEN, (len(luck), 1)) if task == ELEMENTS else 0
        chosen = chosen & (luck <= np.maximum(luck.min(1, keepdims=True), share))
    hidden = np.zeros(batch.tokens.shape, bool)
    hidden[..., task_columns(schema, task)] = chosen[..., None]
    return hidden


def mask_tasks(schema: Schema, batch: Batch, tasks: Sequence[str], rng: np.random.Generator) -> Examples:
    """Explicit multi-task learning: each page gets one of the tasks."""
    masks = np.stack([task_mask(schema, batch, task, rng) for task in tasks])
    drawn = rng.integers(len(tasks), size=len(batch.tokens))
    examples = hide(batch, masks[drawn, np.arange(len(drawn))])
    examples.tasks = np.array([TASKS.index(task) for task in tasks])[drawn]
    return examples


def mask_randomly(schema: Schema, batch: Batch, rng: np.random.Generator) -> Examples:
    """Pre-training, as in BERT: 15% of fields are asked for. A tenth of them show noise, a tenth their own value."""
    spans = [field.columns for field in schema.fields]
    luck = np.repeat(rng.random((*batch.present.shape, len(spans))), spans, axis=-1) / 0.15
    examples = hide(batch, luck < 1)
    classes = np.repeat([max(field.classes, 1) for field in schema.fields], spans)
    shown = (examples.targets != NULL) & (luck >= 0.8)
    # An embedding that is asked for stays hidden, since the same numbers are both its input and its target.
    shown[..., schema.columns(*(field.name for field in schema.fields if isinstance(field, Vector)))] = False
    noise = rng.integers(classes, size=luck.shape) + FIRST
    np.copyto(examples.inputs, np.where(luck < 0.9, noise, batch.tokens), where=shown)
    return examples
