"""Boxes that `fill` places keep clear of their siblings, and are not squeezed for it."""

from itertools import combinations

import numpy as np
import pytest

import layloom
from layloom.assist.opening import Request, open_fields
from layloom.assist.parting import parted
from layloom.assist.settle import settle
from layloom.constraints import Rules
from layloom.document import Assets, Relation, page_from_dict
from layloom.document.geometry import intersection
from layloom.typography import font_book


def screen(*elements, **fields):
    return page_from_dict({"domain": "ui", "width": 360, "height": 640, "elements": list(elements)} | fields)


def opened(page):
    return open_fields(page.with_elements(e.replace(box=None) for e in page.elements), Request(), Assets())


def shared(page, a, b):
    return intersection(np.array(page[a].rect.edges), np.array(page[b].rect.edges))


def test_a_field_between_two_controls_pushes_them_away_and_keeps_its_height():
    kinds = {"email": ("input", 200), "password": ("input", 225), "go": ("text_button", 240)}
    page = screen(*({"id": name, "type": kind, "box": [20, y, 320, 36]} for name, (kind, y) in kinds.items()))
    keep = [Relation("email", "above", "password"), Relation("password", "above", "go")]
    result = settle(page, Rules(opened(page).page), font_book(), keep=keep)
    assert [element.rect.height for element in result.elements] == [36] * 3
    assert not any(shared(result, a, b) for a, b in combinations(kinds, 2))


def test_containers_that_collide_are_parted_with_what_they_hold():
    cards = [{"id": f"c{k}", "type": "card", "box": [20 + 9 * k, 100 + 60 * k, 200, 120]} for k in range(3)]
    icons = [{"id": f"i{k}", "type": "icon", "parent": f"c{k}", "box": [90, 140 + 60 * k, 30, 30]} for k in range(3)]
    page = screen(*cards, *icons)
    task = opened(page)
    result = parted(page, task, Rules(task.page))
    assert not any(shared(result, f"c{a}", f"c{b}") for a, b in combinations(range(3), 2))
    assert all(shared(result, f"c{k}", f"i{k}") == 900 for k in range(3)) and result.relations == page.relations
    assert parted(page, task, Rules(task.page), meant=page.ids) == page


@pytest.mark.parametrize(("count", "seed"), [(8, 0), (8, 1), (8, 2), (8, 4), (20, 0)])
def test_a_posters_cards_are_not_layered_like_its_other_shapes(count, seed):
    cards = [{"id": f"c{k}", "type": "shape"} for k in range(count)]
    words = [{"type": kind, "parent": card["id"]} for card in cards for kind in ("image", "text")]
    page = layloom.fill(screen(*cards, *words, domain="graphic", width=1920, height=1080), seed=seed)[0].page
    pairs = combinations(page.elements[:count], 2)
    assert all(shared(page, a.id, b.id) <= 0.02 * min(a.rect.area, b.rect.area) for a, b in pairs)


def test_containers_that_each_hold_something_above_the_other_are_tiled_side_by_side():
    cards = [{"id": f"c{k}", "type": "list_item"} for k in range(2)]
    icons = [{"id": f"i{k}", "type": "icon", "parent": f"c{k % 2}"} for k in range(70)]
    relations = [["i0", "above", "i69"], ["i1", "above", "i68"]]
    page = layloom.fill(screen(*cards, *icons, relations=relations, width=1440, height=2560))[0].page
    assert page["c0"].rect.right <= page["c1"].rect.x
