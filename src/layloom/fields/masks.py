"""The paper's masks (section 3.4), for whole batches at a time. A task is a choice of fields to hide."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from layloom.document.geometry import Floats
from layloom.fields.corpus import Batch
from layloom.fields.schema import FIRST, MASK, NULL, Flags, Schema, Tokens, Vector

RANDOM, ELEMENT = "random", "ELEM"


@dataclass
class Examples:
    """What the network sees, and what it should answer."""

    inputs: Tokens  # [pages, elements, columns]
    targets: Tokens  # [pages, elements, columns]; NULL wherever nothing is asked
    present: Flags  # [pages, elements]
    relations: Flags | None = None  # [pages, planes, elements, elements]
    vectors: dict[str, Floats] = field(default_factory=dict)  # Read only where the field's token is FIRST.


def explicit_tasks(schema: Schema) -> list[str]:
    """Element filling, and each group of attributes that the schema has but for the type."""
    return [ELEMENT, *(group for group in ("POS", "ATTR", "IMG", "TXT") if schema.group(group))]


def hide(batch: Batch, hidden: Flags) -> Examples:
    """MASK replaces NULL too, or which fields an element lacks would give its type away. Only values are asked for."""
    hidden = hidden & batch.present[..., None]
    inputs = np.where(hidden, np.int16(MASK), batch.tokens)
    return Examples(inputs, np.where(hidden, batch.tokens, np.int16(NULL)), batch.present, vectors=batch.vectors)


def task_mask(schema: Schema, batch: Batch, task: str, rng: np.random.Generator) -> Flags:
    """[pages, elements, columns]: one element's fields, or one group's fields in all elements."""
    hidden = np.zeros(batch.tokens.shape, bool)
    if task == ELEMENT:
        hidden[np.arange(len(hidden)), (rng.random(batch.present.shape) + batch.present).argmax(1)] = True
    else:
        hidden[..., schema.columns(*(field.name for field in schema.fields if field.group == task))] = True
    return hidden


def mask_tasks(schema: Schema, batch: Batch, tasks: Sequence[str], rng: np.random.Generator) -> Examples:
    """Explicit multi-task learning: each page gets one of the tasks."""
    masks = np.stack([task_mask(schema, batch, task, rng) for task in tasks])
    pages = np.arange(len(batch.tokens))
    return hide(batch, masks[rng.integers(len(tasks), size=len(pages)), pages])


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
