import json
import math
from pathlib import Path

import jsonschema
import pytest

from layloom.document import (
    UNSET,
    Assets,
    InputError,
    Relation,
    json_schema,
    page_from_dict,
    page_to_dict,
    parse_relations,
)

ROOT = Path(__file__).parents[2]


def document(*elements, **keys):
    return {"width": 100, "height": 80, "elements": list(elements), **keys}


def test_given_values_and_unknown_keys_come_back_as_they_were():
    data = document(
        {"id": "a", "type": "Sticker", "box": [-5, 0.1, 40, 200.0], "color": "RebeccaPurple", "extra": {"k": [1]}},
        {"id": "b", "type": None, "box": [None, None, 3, 4], "font": None, "z": None},
        version=1,
        author="me",
    )
    assert json.dumps(page_to_dict(page_from_dict(data)), sort_keys=True) == json.dumps(data, sort_keys=True)


def test_null_is_open_and_absent_is_none_except_for_a_box():
    (element,) = page_from_dict(document({"id": "a", "type": "text", "font": None})).elements
    assert (element.font, element.color, element.is_placed) == (None, UNSET, False)


def test_keywords_may_have_any_case_and_the_version_a_decimal_point():
    page = page_from_dict(document({"align": "Center"}, version=1.0, domain="UI"))
    assert (page.version, page.domain, page.elements[0].align) == (1, "ui", "center")


def test_elements_without_ids_get_unused_ones():
    assert page_from_dict(document({"type": "text"}, {"id": "e0"}, {"type": "text"})).ids == ["e1", "e0", "e2"]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (document({"id": "a"}, {"id": "a"}), ["'a'", "repeated"]),
        (document({"id": "canvas"}), ["'canvas'", "reserved"]),
        (document({"id": "a", "parent": "ghost"}), ["'a'", "'ghost'", "missing"]),
        (document({"id": "a", "parent": "b"}, {"id": "b", "parent": "a"}), ["circular", "a -> b -> a"]),
        (document({"id": "a", "parent": "a"}), ["circular"]),
        (document({"id": "a", "box": [0, math.nan, 1, 1]}), ["'a'", "box", "NaN"]),
        (document({"id": "a", "font_size": math.inf}), ["'a'", "font_size", "infinity"]),
        (document({"id": "a", "note": [math.nan]}), ["'a'", "note", "NaN"]),
        (document({"id": "a", "box": [0, 0, -1, 1]}), ["'a'", "box"]),
        (document({"id": "a", "box": [0, 0, 1]}), ["'a'", "box"]),
        (document({"id": "a", "color": "blurple"}), ["'a'", "blurple"]),
        (document(width=0), ["width"]),
        (document(version=2), ["version 2", "newer"]),
        (document(domain="tv"), ["domain", "tv"]),
        (document(*[{}] * 2001), ["2,001", "limit"]),
        ({"width": 3}, ["height"]),
        ([], ["JSON object"]),
    ],
)
def test_bad_documents_name_the_place_and_the_cause(data, words):
    with pytest.raises(InputError) as error:
        page_from_dict(data)
    assert all(word in str(error.value) for word in words), error.value


@pytest.mark.parametrize(
    ("kinds", "domain"),
    [(["toolbar", "text"], "ui"), (["title", "figure"], "document"), (["background", "text_button"], "graphic")],
)
def test_the_domain_is_inferred_from_the_types(kinds, domain):
    assert page_from_dict(document(*({"type": kind} for kind in kinds))).effective_domain == domain


@pytest.mark.parametrize(
    "stated", ["a left_of big b", "A Left Of Big B", " a  left-of 'big b' ", ["a", "LEFT OF", "big b"]]
)
def test_every_spelling_of_a_relation_reads_the_same(stated):
    assert parse_relations([stated], ["a", "big b"]) == (Relation("a", "left_of", "big b"),)


@pytest.mark.parametrize(
    ("stated", "hint"),
    [
        ("titel above photo", "'title'"),
        ("title abov photo", "'above'"),
        ("title", "expected"),
        ("photo above photo", "two"),
    ],
)
def test_a_wrong_relation_gets_the_nearest_spelling(stated, hint):
    with pytest.raises(InputError, match=hint):
        parse_relations([stated], ["title", "photo"])


def test_the_published_schema_is_current_and_agrees_with_the_validator():
    schema = json.loads((ROOT / "docs" / "document.schema.json").read_text())
    assert schema == json.loads(json.dumps(json_schema()))
    for example in (ROOT / "examples").glob("*.json"):
        jsonschema.validate(json.loads(example.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document({"id": "a", "box": [0, 0, -1, 1]}), schema)


def test_a_design_reads_pictures_only_from_its_own_folder(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "a.png").write_bytes(b"mine")
    (tmp_path / "other.png").write_bytes(b"not mine")
    assets = Assets(tmp_path / "own")
    assert assets.read("a.png") == b"mine"
    assert [assets.read(name) for name in ("../other.png", str(tmp_path / "other.png"), "a\0", ".")] == [None] * 4
