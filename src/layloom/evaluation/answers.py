"""Answers to a task's questions: from a model, through the code that users call, or from another system's file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from layloom.assist.fill import fill_page
from layloom.assist.opening import Request, open_fields
from layloom.assist.tidy import tidy_page
from layloom.document import (
    Assets,
    ConflictError,
    InputError,
    Page,
    SolverTimeoutError,
    located,
    page_from_dict,
    page_to_dict,
)
from layloom.evaluation.sample import Case
from layloom.evaluation.tasks import LayoutTask
from layloom.formats.documents import json_line, parse_json, read_lines
from layloom.formats.files import write_bytes
from layloom.proposers import Proposer
from layloom.typography import font_book

RAW, FINAL = "raw", "final"


def answer(case: Case, task: LayoutTask, stage: str, proposer: Proposer) -> Page | None:
    """The model's first draft, or the result that a person would get. None if the solver finds no layout."""
    request = Request(seed=case.seed)
    try:
        if task.is_refinement:
            return tidy_page(case.question, font_book())
        if stage == FINAL:
            return fill_page(case.question, request, proposer, font_book(), Assets())[0]
        opened = open_fields(case.question, request, Assets())
        return proposer.arrange(opened, 1, np.random.default_rng(case.seed))[0].page
    except ConflictError, SolverTimeoutError:
        return None


def write_pages(path: Path, pages: Sequence[Page | None]) -> None:
    lines = (page_to_dict(page) if page else {"error": "no layout was found"} for page in pages)
    write_bytes(path, b"".join(map(json_line, lines)))


def read_answers(path: Path, cases: Sequence[Case]) -> Iterator[Page | None]:
    """A line for each question, in order. A line with an `error` and no elements is a question that was given up."""
    lines = list(read_lines(path))
    if len(lines) != len(cases):
        raise InputError(
            f"{path}: it has {len(lines):,} answers to {len(cases):,} questions; "
            "give evaluate the options that `layloom questions` was given"
        )
    for (number, line), case in zip(lines, cases, strict=True):
        with located(f"{path}: line {number}"):
            data = parse_json(line)
            failed = isinstance(data, dict) and "error" in data and "elements" not in data
            page = None if failed else _checked(page_from_dict(data), case.question)
        yield page


def _checked(page: Page, question: Page) -> Page:
    if page.id and question.id and str(page.id) != str(question.id):
        raise InputError(f"it answers page {page.id!r}, but the question on this line is page {question.id!r}")
    if not page.elements or not all(element.is_placed and element.type is not None for element in page.elements):
        raise InputError("an answer needs elements, each with a type and a whole box")
    related = {name for relation in question.stated for name in (relation.a, relation.b)}
    if missing := sorted(related - set(page.ids)):
        raise InputError(f"it lacks the element {missing[0]!r}, which the question's relations name")
    return page
