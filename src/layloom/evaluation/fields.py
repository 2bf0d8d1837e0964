"""FlexDM's own tasks: hide fields, have them filled, and score what comes back (its Eq. 5, and Tables 3 and 4)."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from layloom.document.geometry import Floats, area, intersection
from layloom.fields.corpus import Corpus
from layloom.fields.masks import GROUPS, PLACE, STYLE, TASKS, Examples, Filled, hide, task_columns, task_elements
from layloom.fields.order import Ints
from layloom.fields.schema import FIRST, MASK, NULL, Flags, Schema, Tokens, Vector
from layloom.inference.embeddings import unit

Predictor = Callable[[Examples], Filled]
Row = dict[str, float | None]
# Eq. 5; the authors' script, which pools each field over all pages; and that with its sorting for RICO's POS.
FIELD_VARIANTS = ("correct", "pooled", "pooled-sorted")
BOX = ("left", "top", "width", "height")
_ELEMENTS = 512  # In a batch: enough to fill the matrix products, and few enough to stay in the cache.


class Answers(NamedTuple):
    """Questions about pages of one length. The arrays are [questions, elements, ...]."""

    pages: Ints  # [questions]: places in the corpus
    hidden: Flags
    truth: Filled
    guess: Filled
    edges: Floats  # The true boxes, unbinned.


def answers(corpus: Corpus, task: str, predict: Predictor) -> Iterator[Answers]:
    """A task on one element asks about each in turn. The predictor gets nothing of what is hidden."""
    schema = corpus.schema
    columns = np.isin(np.arange(schema.width), task_columns(schema, task))
    for length in np.unique(corpus.lengths).tolist():
        pages, chosen = np.flatnonzero(corpus.lengths == length), None
        if task not in GROUPS:
            rows, chosen = np.nonzero(task_elements(schema, corpus.batch(pages), task))
            pages = pages[rows]
        size = max(_ELEMENTS // length, 1)
        for part in (slice(start, start + size) for start in range(0, len(pages), size)):
            batch = corpus.batch(pages[part])
            elements = batch.present if chosen is None else chosen[part, None] == np.arange(length)
            hidden = elements[..., None] & columns
            shown = {name: vector * ~hidden[..., schema.columns(name)] for name, vector in batch.vectors.items()}
            inputs, tasks = hide(batch, hidden).inputs, np.full(len(hidden), TASKS.index(task))
            guess = predict(Examples(inputs, np.full_like(inputs, NULL), batch.present, None, shown, tasks))
            yield Answers(pages[part], hidden, Filled(batch.tokens, batch.vectors), guess, batch.edges)


def most_frequent(training: Corpus) -> Predictor:
    """Each field's commonest class, and each embedding's mean."""
    commonest = np.array([np.bincount(c, c >= FIRST).argmax() for c in training.tokens.T], np.int16)
    means = {name: vector.mean(0) for name, vector in training.vectors.items()}

    def predict(examples: Examples) -> Filled:
        vectors = {name: np.broadcast_to(mean, examples.vectors[name].shape) for name, mean in means.items()}
        return Filled(np.where(examples.inputs == MASK, commonest, examples.inputs), vectors)

    return predict


def field_scores(corpus: Corpus, tasks: Sequence[str], predict: Predictor) -> dict[str, Row]:
    """A row of scores under each of FIELD_VARIANTS. A task that found nothing to ask has None."""
    schema = corpus.schema
    rows: dict[str, Row] = {variant: {} for variant in FIELD_VARIANTS}
    for task in tasks:
        given = answers(corpus, task, predict)
        scores = dict.fromkeys(rows, _places(schema, given)) if task == PLACE else _matches(schema, task, given)
        for variant, row in rows.items():
            row |= scores[variant]
    return rows


def _places(schema: Schema, given: Iterator[Answers]) -> Row:
    true: list[Floats] = []
    guessed: list[Floats] = []
    pages: list[int] = []
    for own in given:
        hidden = own.hidden.any(-1)
        true.extend(own.edges[hidden])
        guessed.extend(box_edges(schema, own.guess.tokens[hidden]))
        pages.extend(own.pages)
    return placement_scores(np.reshape(true, (-1, 4)), np.reshape(guessed, (-1, 4)), np.array(pages, int))


def _matches(schema: Schema, task: str, given: Iterator[Answers]) -> dict[str, Row]:
    by_page: list[float] = []
    pools: dict[str, Floats] = defaultdict(lambda: np.zeros((2, schema.width)))
    for own in given:
        asked = own.hidden & (own.truth.tokens != NULL)
        plain = _scores(schema, own.truth, own.guess) * asked
        counts = asked.sum((1, 2))
        by_page.extend(plain.sum((1, 2))[counts > 0] / counts[counts > 0])
        ordered = _sorted(schema, own.truth.tokens) == _sorted(schema, own.guess.tokens) if task == "POS" else plain
        for variant, scores in (("pooled", plain), ("pooled-sorted", ordered * asked)):
            pools[variant] += scores.sum((0, 1)), asked.sum((0, 1))
    rows: dict[str, Row] = {}
    for variant in FIELD_VARIANTS:
        pool = pools["pooled" if variant == "correct" else variant]
        sums = {field.name: pool[:, schema.columns(field.name)].sum(1) for field in schema.fields}
        by_field = {name: float(hits / count) for name, (hits, count) in sums.items() if count}
        values = by_page if variant == "correct" and task != STYLE else list(by_field.values())
        rows[variant] = {**(by_field if task == STYLE else {}), task: float(np.mean(values)) if values else None}
    return rows


def _scores(schema: Schema, truth: Filled, guess: Filled) -> Floats:
    """[questions, elements, columns]: 1 for the very class, and a cosine on a scale of 0 to 1."""
    scores = (truth.tokens == guess.tokens).astype(float)
    for field in schema.fields:
        if isinstance(field, Vector):
            cosine = (unit(truth.vectors[field.name]) * unit(guess.vectors[field.name])).sum(-1)
            scores[..., schema.column[field.name]] = (1 + cosine) / 2
    return scores


def _sorted(schema: Schema, tokens: Tokens) -> Tokens:
    order = np.lexsort(np.moveaxis(tokens[..., schema.columns("type", *BOX)[::-1]], -1, 0))
    return np.take_along_axis(tokens, order[..., None], 1)


def box_edges(schema: Schema, tokens: Tokens) -> Floats:
    """[..., columns] -> [..., 4]. A bin stands for its lower edge, as in the authors' code."""
    boxes = schema.scale("left").values[tokens[..., schema.columns(*BOX)] - FIRST]
    return np.concatenate([boxes[..., :2], boxes[..., :2] + boxes[..., 2:]], -1).clip(0, 1)


def placement_scores(true: Floats, guessed: Floats, pages: Ints) -> Row:
    """IoU, and the mean distance between like edges (BDE), for a page's only text and for one of several."""
    shared = intersection(true, guessed)
    iou = shared / np.maximum(area(true) + area(guessed) - shared, 1e-9)
    alone = np.bincount(pages)[pages] == 1
    row: Row = {}
    for name, own in (("single", alone), ("multiple", ~alone)):
        for measure, values in (("iou", iou), ("bde", abs(true - guessed).mean(-1))):
            row[f"{name}_{measure}"] = float(values[own].mean()) if own.any() else None
        row[f"{name}_texts"] = int(own.sum())
    return row
