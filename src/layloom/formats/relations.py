"""Files of relations: one `a relation b` to a line with # comments, or a JSON list of triples."""

import re
from pathlib import Path

from layloom.document import InputError, located
from layloom.document.limits import require_at_most
from layloom.document.page import MAX_RELATIONS
from layloom.document.relations import RelationLike
from layloom.formats.documents import MAX_BYTES, parse_json
from layloom.formats.files import decoded, read_at_most, reading

_COMMENT = re.compile(r"""('[^']*'|"[^"]*")|(?:^|\s)#.*""")


def read_relations(path: Path) -> list[RelationLike]:
    with located(path), reading(path) as stream:
        text = decoded(read_at_most(stream, MAX_BYTES))
        if not text.lstrip().startswith(("[", "{", "```json", "//")):
            require_at_most(max(map(text.count, "\r\n")), MAX_RELATIONS, "lines")
            lines = (_COMMENT.sub(r"\1", line) if "#" in line else line for line in text.splitlines())
            return list(filter(None, map(str.strip, lines)))
        listed = parse_json(text)
        listed = listed.get("relations") if isinstance(listed, dict) else listed
        if not isinstance(listed, list):
            raise InputError("expected a list of [a, relation, b]")
        require_at_most(len(listed), MAX_RELATIONS, "relations")
        return listed
