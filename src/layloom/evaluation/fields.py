"""The paper's own score (FlexDM, Eq. 5): the share of hidden fields that come back exactly."""

from collections.abc import Sequence

import numpy as np

from layloom.document import Page
from layloom.fields.encoding import encode
from layloom.fields.masks import ELEMENT, explicit_tasks
from layloom.fields.schema import FIRST, MASK, NULL, Schema, Tokens
from layloom.inference.onepass import predict
from layloom.inference.runtime import Model


def field_scores(model: Model, pages: Sequence[Page], training: Sequence[Page]) -> dict[str, dict[str, float]]:
    """A row for the model and, given training pages, one for answering each field's most frequent value."""
    schema = model.schema
    rows: dict[str, dict[str, float]] = {"most frequent": {}, "model": {}}
    truths = [encode(schema, [page]) for page in pages]
    commonest = [np.bincount(c, c >= FIRST).argmax() for c in encode(schema, training).T] if training else None
    for task in explicit_tasks(schema):
        questions, answers = hidden_fields(schema, truths, task)
        rows["model"][task] = _score(questions, predict(model, questions), answers)
        if commonest:
            rows["most frequent"][task] = _score(questions, [np.array(commonest)] * len(questions), answers)
    return {name: row for name, row in rows.items() if row}


def hidden_fields(schema: Schema, truths: Sequence[Tokens], task: str) -> tuple[list[Tokens], list[Tokens]]:
    """The masked pages, and the truth of each. Element filling hides every element in turn."""
    columns = schema.columns(*(field.name for field in schema.fields if field.group == task))
    questions, answers = [], []
    for truth in truths:
        for hidden in range(len(truth)) if task == ELEMENT else [np.s_[:, columns]]:
            questions.append(question := truth.copy())
            question[hidden] = MASK
            answers.append(truth)
    return questions, answers


def _score(questions: Sequence[Tokens], guesses: Sequence[Tokens], answers: Sequence[Tokens]) -> float:
    scores = [
        (guess == answer)[asked].mean()
        for question, guess, answer in zip(questions, guesses, answers, strict=True)
        if (asked := (question == MASK) & (answer != NULL)).any()
    ]
    return float(np.mean(scores)) if scores else 0.0
