"""Files of relations: one `a relation b` to a line with # comments, or a JSON list of triples."""

import json
import re
from pathlib import Path

from layloom.document import InputError, located
from layloom.document.relations import RelationLike
from layloom.formats.documents import MAX_BYTES, parse_json
from layloom.formats.files import reading

_COMMENT = re.compile(r"""('[^']*'|"[^"]*")|(?:^|\s)#.*""")


def read_relations(path: Path) -> list[RelationLike]:
    with located(path), reading(path) as stream:
        data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"it is over the limit of {MAX_BYTES >> 20} MB")
        try:
            text = data.decode(json.detect_encoding(data))
        except UnicodeDecodeError:
            raise InputError("it is not text in UTF-8 or UTF-16") from None
        if not text.lstrip().startswith(("[", "{")):
            lines = (_COMMENT.sub(lambda match: match[1] or "", line).strip() for line in text.splitlines())
            return [line for line in lines if line]
        listed = parse_json(text)
        listed = listed.get("relations") if isinstance(listed, dict) else listed
        if not isinstance(listed, list):
            raise InputError("expected a list of [a, relation, b]")
        return listed
