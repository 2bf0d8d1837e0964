"""Relations as people write them. `layloom.constraints` gives them their geometry."""

import re
import shlex
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple, cast, get_args

from layloom.document.errors import InputError, located, unknown
from layloom.document.kinds import snake_case
from layloom.document.limits import require_at_most

CANVAS = "canvas"
_LONGEST = 10_000  # Characters.

RelationKind = Literal[
    "above",
    "below",
    "left_of",
    "right_of",
    "contains",
    "inside",
    "parallel",
    "apart",
    "align_left",
    "align_right",
    "align_top",
    "align_bottom",
    "align_center_x",
    "align_center_y",
    "same_width",
    "same_height",
    "not_above",
    "not_left_of",
    "not_contains",
    "not_parallel",
]
RELATION_KINDS: tuple[RelationKind, ...] = get_args(RelationKind)
_CONVERSE: dict[RelationKind, RelationKind] = {"below": "above", "right_of": "left_of", "inside": "contains"}


class Relation(NamedTuple):
    a: str
    kind: RelationKind
    b: str

    def __str__(self) -> str:
        """The form that `parse_relations` reads."""
        return f"{shlex.quote(self.a)} {self.kind} {shlex.quote(self.b)}"

    def forward(self) -> Relation:
        """The same fact without `below`, `right_of` or `inside`."""
        return Relation(self.b, _CONVERSE[self.kind], self.a) if self.kind in _CONVERSE else self


RelationLike = str | Sequence[str]


def resolve_id(given: str, ids: Collection[str]) -> str:
    """The id that the person means. Letter case matters only where it tells two ids apart."""
    if given in ids:
        return given
    wanted = _as_seen(given)
    matches = [name for name in ids if _as_seen(name) == wanted]
    if len(matches) > 1:
        raise InputError(f"{given!r} could be {' or '.join(map(repr, sorted(matches)))}")
    if not matches:
        raise unknown("id", given, ids)
    return matches[0]


def _as_seen(name: str) -> str:
    """macOS stores an accent as a character of its own, and a web page's space may be a no-break one."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def parse_relations(stated: Iterable[RelationLike], ids: Iterable[str]) -> tuple[Relation, ...]:
    """Read triples, or lines such as `title left of photo`, about the given elements. Repeats are dropped."""
    names = dict.fromkeys([*ids, CANVAS])
    return tuple(dict.fromkeys(_parse(item, names) for item in stated))


def _parse(item: RelationLike, names: Collection[str]) -> Relation:
    match item:
        case [str(a), str(kind), str(b)] if a in names and b in names and a != b and kind in RELATION_KINDS:
            return Relation(a, kind, b)
    with located(f"relation {item!r:.120}"):
        match _split(item) if isinstance(item, str) else item:
            case [str(a), str(kind), str(b)]:
                if snake_case(kind) not in RELATION_KINDS:
                    raise unknown("relation", snake_case(kind), RELATION_KINDS)
                relation = Relation(resolve_id(a, names), cast(RelationKind, snake_case(kind)), resolve_id(b, names))
            case _:
                raise InputError("expected an id, a relation and an id, such as 'title above photo'")
        if relation.a == relation.b:
            raise InputError("it needs two different elements")
        return relation


def _split(line: str) -> list[str]:
    require_at_most(len(line), _LONGEST, "characters")
    cells = re.split("[,;]", line)  # A row that a spreadsheet saved.
    if len(cells) == 3 and snake_case(cells[1]) in RELATION_KINDS:
        return [cell.strip().strip('"') for cell in cells]
    try:
        words = shlex.split(line) if re.search(r"""['"\\]""", line) else line.split()
    except ValueError:
        raise InputError("a quotation mark is not closed") from None
    # Both ids and relations may hold spaces: look for the longest run of words that is a relation.
    for length in (3, 2, 1):
        for start in range(1, len(words) - length):
            kind = snake_case(" ".join(words[start : start + length]))
            if kind in RELATION_KINDS:
                return [" ".join(words[:start]), kind, " ".join(words[start + length :])]
    return [words[0], " ".join(words[1:-1]), words[-1]] if len(words) > 2 else words
