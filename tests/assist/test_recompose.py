"""`--mask layout` on a finished poster or slide."""

import itertools
from pathlib import Path

import numpy as np
import pytest

import layloom
from layloom.evaluation.metrics import matched_iou

FESTIVAL = Path(__file__).parents[2] / "examples" / "festival.svg"
LINE = "Bring a friend and learn how the old harbour was built, stone by stone, in a single summer. "


def text(name, box, words, size, **more):
    return {"id": name, "type": "text", "box": box, "text": words, "font_size": size, "color": "#000", **more}


POSTCARD = {
    "domain": "graphic",
    "width": 1200,
    "height": 800,
    "elements": [
        {"id": "paper", "type": "background", "box": [0, 0, 1200, 800], "color": "#fff"},
        {"id": "drawing", "type": "shape", "box": [760, 200, 380, 380], "color": "#2a9d8f", "keep_aspect": True},
        text("story", [60, 70, 640, 520], 9 * LINE, 24),
        {"id": "icon", "type": "shape", "box": [60, 700, 30, 30], "color": "#e76f51", "keep_aspect": True},
        text("handle", [100, 700, 220, 30], "@oldharbour", 25),
    ],
}
SLIDE = {
    "domain": "slide",
    "width": 1280,
    "height": 720,
    "elements": [
        {"id": "logo", "type": "shape", "box": [1100, 640, 140, 50], "color": "#264653", "locked": True},
        text("title", [60, 40, 1160, 60], "How it was built", 48, type="title"),
        text("body", [60, 140, 1160, 70], 2 * LINE, 26),
        {"id": "chart", "type": "image", "box": [60, 250, 640, 360], "keep_aspect": True},
    ],
}


@pytest.mark.parametrize("design", [POSTCARD, SLIDE, FESTIVAL])
def test_alternatives_are_clean_and_unlike_each_other_and_the_old_layout(design):
    old, results = layloom.load(design), layloom.fill(design, mask="layout", n=4)
    assert len(results) == 4 and not [finding for result in results for finding in layloom.check(result)]
    assert all(matched_iou(a.page, b.page) <= 0.8 for a, b in itertools.combinations(results, 2))
    assert abs(results[0].page.edges() - old.page.edges()).max() > 0.05
    assert {change.field for result in results for change in layloom.changes(old, result)} == {"box"}


@pytest.mark.parametrize("seed", range(3))
def test_long_text_keeps_its_measure_and_an_icon_its_label(seed):
    for result in layloom.fill(POSTCARD, mask="layout", n=3, seed=seed):
        story, icon, handle, drawing = (result.page[name].rect for name in ("story", "icon", "handle", "drawing"))
        assert story.width > 440 and story.bottom <= handle.y
        assert (handle.x - icon.right, handle.y - icon.y) == pytest.approx((10, 0), abs=1)
        assert drawing.width == pytest.approx(drawing.height, abs=0.1)


def test_the_figure_changes_sides_and_a_slide_keeps_its_title():
    assert any(r.page["drawing"].rect.center_x < 600 for r in layloom.fill(POSTCARD, mask="layout", n=3))
    assert layloom.fill(SLIDE, mask="layout")[0].page["title"].box[:2] == (60, 40)


def test_the_position_mask_keeps_every_size():
    old = layloom.load(POSTCARD).page
    for result in layloom.fill(POSTCARD, mask="position", n=2):
        assert [e.box[2:] for e in result.elements] == [e.box[2:] for e in old.elements]
        assert not np.allclose(result.page.edges(), old.edges())


def test_relations_margin_and_gap_hold():
    options = {"relations": "drawing left_of story", "margin": 80, "gap": 20}
    for result in layloom.fill(POSTCARD, mask="layout", n=2, **options):
        assert result.page["drawing"].rect.right + 20 <= result.page["story"].rect.x + 1
        rects = [element.rect for element in result.elements[1:]]
        assert min(min(r.x, r.y, 1200 - r.right, 800 - r.bottom) for r in rects) >= 80 - 1e-6
