"""Writing new words. What is unchanged keeps its runs, and with them its emphasis, links and fields."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from difflib import SequenceMatcher
from itertools import accumulate, groupby
from typing import NamedTuple

from layloom.document import InputError
from layloom.formats.pptx.framing import Row, rows_of
from layloom.formats.pptx.markup import A, Node, add, name_of
from layloom.formats.pptx.text import Body, Run
from layloom.formats.trees import remove
from layloom.render.markup import printable

_MOST_LINES_COMPARED = 500  # Comparing is quadratic at worst.


class _Line(NamedTuple):
    source: Row
    words: str
    is_new: bool = False  # It only borrows its source's style.


def write_words(bodies: Sequence[Body], text: str) -> None:
    """Give a shape's one body, or a table's cells, this text."""
    lines = re.split("\r\n|[\n\r\x0b]", text)
    if len(bodies) == 1:
        _rewrite(bodies[0], lines)
        return
    counts = [len(rows_of(body)) for body in bodies]
    if sum(counts) != len(lines):
        raise InputError(f"a table's text has a line for each line of its cells: {sum(counts)}, not {len(lines)}")
    for body, end, count in zip(bodies, accumulate(counts), counts, strict=True):
        _rewrite(body, lines[end - count : end])


def _rewrite(body: Body, words: Sequence[str]) -> None:
    rows = rows_of(body)
    lines = list(_matched(rows, words))
    numbers = accumulate(int(line.source.opens or place == 0) for place, line in enumerate(lines))
    own_rows = {node: list(own) for node, own in groupby(rows, key=lambda row: row.paragraph.node)}
    paragraphs = []
    for _, numbered in groupby(zip(numbers, lines, strict=True), key=lambda pair: pair[0]):
        own = [line for _, line in numbered]
        node = own[0].source.paragraph.node
        is_same = own == [_Line(row, row.text) for row in own_rows[node]]
        paragraphs.append(node if is_same else _paragraph(own))
    for paragraph in body.paragraphs:
        remove(paragraph.node)
    body.node.extend(paragraphs)


def _matched(rows: Sequence[Row], words: Sequence[str]) -> Iterator[_Line]:
    """Each new line with the old one that it replaces, or else follows."""
    steps: Sequence[tuple[str, int, int, int, int]] = [("replace", 0, len(rows), 0, len(words))]
    if len(rows) != len(words) and max(len(rows), len(words)) <= _MOST_LINES_COMPARED:
        steps = SequenceMatcher(None, [row.text for row in rows], words, autojunk=False).get_opcodes()
    for _, start, end, first, last in steps:
        for place, line in enumerate(words[first:last], start):
            yield _Line(rows[max(min(place, end - 1), 0)], line, is_new=place >= end)


def _paragraph(lines: Sequence[_Line]) -> Node:
    source = lines[0].source.paragraph.node
    node = deepcopy(source)
    for part in [part for part in node if name_of(part) not in ("pPr", "endParaRPr")]:
        remove(part)
    for place, line in enumerate(lines):
        if place:
            _styled(add(node, f"{A}br"), (*lines[place - 1].source.runs, line.source.mark)[0], linked=False)
        for run, words in _pieces(line):
            is_field = name_of(run.node) == "fld" and words == run.text
            piece = add(node, f"{A}fld", **dict(run.node.items())) if is_field else add(node, f"{A}r")
            _styled(piece, run, linked=not line.is_new)
            add(piece, f"{A}t").text = printable(words)
    ending = node.find(f"{A}endParaRPr")
    if ending is not None:
        node.append(ending)
    return node


def _styled(piece: Node, like: Run, *, linked: bool) -> None:
    style = like.node.find(f"{A}endParaRPr" if name_of(like.node) == "p" else f"{A}rPr")
    if style is not None:
        piece.append(style := deepcopy(style))
        style.tag = f"{A}rPr"
        style.attrib.pop("err", "")
        remove(None if linked else style.find(f"{A}hlinkClick"))


def _pieces(line: _Line) -> Iterator[tuple[Run, str]]:
    """The words that it starts and ends with keep their runs. The rest take the main style of what they replace."""
    row, words = line.source, line.words
    old, new = (re.findall(r"\w+|\W", text) for text in ("" if line.is_new else row.text, words))
    same = _common(old, new)
    head, tail = len("".join(old[:same])), len("".join(old[::-1][: _common(old[same:][::-1], new[same:][::-1])]))
    end = len(row.text) - tail
    yield from _between(row.runs, 0, head)
    if middle := words[head : len(words) - tail]:
        replaced = [*_between(row.runs, head, end)] or [*_between(row.runs, max(head - 1, 0), max(head, 1))]
        yield max(replaced, key=lambda piece: len(piece[1]), default=(row.mark, ""))[0], middle
    yield from _between(row.runs, end, len(row.text))


def _common(old: Sequence[str], new: Sequence[str]) -> int:
    return next((place for place, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def _between(runs: Sequence[Run], start: int, end: int) -> Iterator[tuple[Run, str]]:
    for offset, run in zip(accumulate((len(run.text) for run in runs), initial=0), runs, strict=False):
        if words := run.text[max(start - offset, 0) : max(end - offset, 0)]:
            yield run, words
