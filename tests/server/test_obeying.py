import numpy as np
import pytest

import layloom
from layloom.constraints import broken
from layloom.document import Relation
from layloom.server.editor.obeying import obey
from layloom.server.editor.workspace import EXAMPLES

POSTER, SLIDE = (layloom.load(EXAMPLES / f"{name}.json").page for name in ("poster", "slide"))


def stating(page, *words):
    return page.replace(relations=(*page.stated, Relation(*words)))


def moved(before, after):
    return {old.id for old, new in zip(before.elements, after.elements, strict=True) if old != new}


def test_only_the_subject_moves_when_that_is_enough():
    assert obey(page := stating(POSTER, "photo", "above", "title")) is page
    assert moved(POSTER, obey(stating(POSTER, "date", "align_right", "photo"))) == {"date"}
    assert moved(POSTER, obey(stating(POSTER, "date", "align_right", "photo"), held=["date"])) == {"photo"}


def test_others_make_way_and_a_card_takes_its_words_along():
    result = obey(stating(SLIDE, "card-3", "left_of", "card-1"))
    assert not broken(result)
    assert "overlap" not in {finding.kind for finding in layloom.check(result)}
    assert result["litter"].rect.x - result["card-3"].rect.x == 36
    assert [e.rect[2:] for e in result.elements] == [e.rect[2:] for e in SLIDE.elements]


def test_a_conflict_blames_locks_and_never_the_sizes_that_could_give():
    assert not broken(obey(stating(POSTER, "photo", "left_of", "title")))
    locked = POSTER.with_elements(e.replace(locked=e.id in ("photo", "date")) for e in POSTER.elements)
    with pytest.raises(layloom.ConflictError) as caught:
        obey(stating(locked, "date", "above", "photo"))
    assert {cause.kind for cause in caught.value.causes} == {"relation", "lock"}


def test_any_one_relation_comes_to_hold():
    rng, ids = np.random.default_rng(0), ["title", "lead", "card-1", "card-2", "litter"]
    for kind in ("above", "right_of", "contains", "apart", "align_bottom", "same_width", "not_above", "not_left_of"):
        a, b = rng.choice(ids, 2, replace=False).tolist()
        assert not broken(obey(stating(SLIDE, a, kind, b)))
