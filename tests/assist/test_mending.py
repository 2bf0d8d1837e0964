"""Words that `fill` places can be read, whatever the draft was."""

import json

import numpy as np
import pytest
from PIL import Image

import layloom
from layloom.assist.legibility import Sight, unreadable_pairs
from layloom.assist.mending import Mender
from layloom.assist.opening import Request, open_fields, with_implied_sizes
from layloom.assist.spacing import off_the_rim
from layloom.assist.textboxes import hug_text
from layloom.constraints import Rules
from layloom.document import Assets, page_from_dict, parse_color
from layloom.typography import font_book, measure

PANEL = {"id": "panel", "type": "shape", "box": [600, 0, 400, 800], "color": "#123"}


def poster(*elements, domain="graphic"):
    return page_from_dict({"domain": domain, "width": 1000, "height": 800, "elements": list(elements)})


def words(name, box, color="#000", text="Open all night", size=40):
    return {"id": name, "type": "text", "box": box, "text": text, "font_size": size, "color": color}


def opened(page, *names):
    asked = page.with_elements(e.replace(box=None) if e.id in names else e for e in page.elements)
    return open_fields(asked, Request(), Assets())


@pytest.mark.parametrize(
    ("kind", "elements"),
    [
        ("contrast", [PANEL, words("moving", [100, 300, 300, 48], "#fff")]),
        ("overlap", [words("moving", [620, 300, 300, 48]), PANEL]),
        ("overlap", [words("still", [100, 300, 300, 48], text="Jazz"), words("moving", [100, 310, 300, 48])]),
        ("overflow", [PANEL, words("moving", [100, 300, 90, 48])]),
        ("misaligned", [words("still", [100, 200, 300, 48]), words("moving", [112, 300, 300, 48])]),
    ],
)
def test_a_finding_on_a_decided_box_is_mended_and_given_boxes_stay(kind, elements):
    page = poster(*elements)
    assert kind in {finding.kind for finding in layloom.check(page)}
    task = opened(page, "moving")
    result, left = Mender(task, Rules(task.page), font_book()).mended(page)
    assert not left and not layloom.check(result)
    assert all(result[e.id] == e for e in page.elements if e.id != "moving")


PAPER = {"id": "paper", "type": "background", "box": [0, 0, 1000, 800]}


@pytest.mark.parametrize(
    ("paper", "shape"),
    [
        ("#123", {"box": [0, 0, 1000, 800], "color": "#fcc"}),  # It is cut back.
        ("#fff", {"box": [900, 700, 60, 60], "color": "#123"}),  # It becomes their label.
    ],
)
def test_a_decided_shape_gives_words_a_ground_and_a_given_one_stays(paper, shape):
    page = poster(PAPER | {"color": paper}, PANEL | shape, words("label", [100, 100, 300, 48], "#fff"))
    task = opened(page, "panel")
    result, left = Mender(task, Rules(task.page), font_book()).mended(page)
    assert not left and not layloom.check(result) and result["label"] == page["label"]
    assert Mender(opened(page), Rules(page), font_book()).mended(page)[0] == page


@pytest.mark.parametrize(("width", "is_cut"), [(500, True), (200, False)])
def test_a_designers_picture_is_cut_back_from_words_only_a_little(width, is_cut):
    photo = {"id": "photo", "type": "image", "box": [500 - width, 0, width, 800]}
    page = poster(photo, words("label", [435, 300, 300, 48], size=24))
    assert [finding.kind for finding in layloom.check(page)] == ["overlap"]
    task = opened(page, "photo")
    result, left = Mender(task, Rules(task.page), font_book(), frozenset({"photo"}), is_own=True).mended(page)
    assert (not left, result != page) == (is_cut, is_cut)


def test_a_long_text_takes_the_width_beside_it_before_it_grows_down():
    page = poster(PANEL, words("story", [50, 100, 150, 300], text="Stone by stone in one summer. " * 12, size=24))
    story = hug_text(page, opened(page, "story").page, font_book())["story"]
    assert story.rect.right <= 600 and measure(story, font_book()).height <= story.rect.height <= 300


def test_a_draft_loses_for_a_hidden_picture_and_for_words_like_their_ground():
    def draft(photo, label):
        return poster({"id": "photo", "type": "image", "box": photo}, PANEL, words("label", label, "#fff"))

    clear, hidden, faint = (
        draft([0, 0, 500, 300], [620, 300, 300, 48]),
        draft([650, 0, 300, 200], [620, 300, 300, 48]),
        draft([0, 0, 500, 300], [100, 600, 300, 48]),
    )
    sight = Sight(opened(clear, "photo", "label"))
    assert sight.cost(clear) == 0 < min(sight.cost(hidden), sight.cost(faint))


@pytest.mark.parametrize(("paper", "keeps_off"), [("#000", True), ("#fff", False)])
def test_words_keep_off_a_pale_shape_unless_the_backdrop_is_worse(paper, keeps_off):
    ground = {"id": "paper", "type": "background", "box": [0, 0, 1000, 800], "color": paper}
    page = poster(ground, PANEL | {"color": "#f99"}, words("label", None, "#fff"))
    assert bool(unreadable_pairs(page, (), Assets())) == keeps_off


def test_a_logo_is_slid_off_the_edge_and_a_band_is_not():
    logo = {"id": "logo", "type": "shape", "box": [0, 700, 100, 100], "keep_aspect": True}
    page = poster(logo, PANEL | {"keep_aspect": True})
    result = off_the_rim(page, opened(page, "logo", "panel").page)
    assert result["logo"].box == (36, 664, 100, 100) and result["panel"] == page["panel"]


def test_a_picture_with_only_a_width_is_drafted_at_its_whole_size(tmp_path):
    Image.new("RGB", (40, 30)).save(tmp_path / "a.png")
    page = poster({"id": "photo", "type": "image", "box": [None, None, 400, None], "image": "a.png"}, domain="ui")
    task = with_implied_sizes(open_fields(page, Request(), Assets(tmp_path)))
    assert task.page["photo"].box == pytest.approx((None, None, 400, 300))


def test_examples_of_another_master_put_no_white_words_on_white(tmp_path):
    layloom.save(poster(words("title", [100, 300, 300, 48]), domain="slide"), tmp_path / "plain.json")
    slide = poster(PANEL | {"locked": True}, words("title", [650, 100, 300, 48], "#fff"), domain="slide")
    (result,) = layloom.fill(slide, mask="layout", like=tmp_path)
    assert not layloom.check(result) and result.page["title"].rect.x >= 600


@pytest.mark.parametrize("seed", range(3))
def test_words_on_a_photo_of_every_tone_take_a_colour_that_reads_on_most_of_it(tmp_path, seed):
    tones = 255 * np.random.default_rng(seed).random((16, 20)) ** 2
    Image.fromarray(tones.astype(np.uint8)).resize((200, 160), Image.Resampling.NEAREST).save(tmp_path / "a.png")
    photo = {"id": "photo", "type": "image", "box": [0, 0, 1000, 800], "image": "a.png"}
    page = poster(photo, words("title", [50, 100, 900, 500], None, "Open all night long, in every season", 130))
    (tmp_path / "a.json").write_text(json.dumps(layloom.load(page).to_dict()))
    (result,) = layloom.fill(tmp_path / "a.json", seed=seed)
    assert parse_color(result.page["title"].color).luminance > 0.7


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "surfaces",
    [
        [{"color": None}, {"color": "#fff", "opacity": 0.3}],
        [{"color": "#fff"}, {"color": None, "opacity": 0.6}],
        [{"color": "#fff"}, {"color": "#000", "opacity": None}],
        [{"color": "#000"}, {"color": "#fff", "opacity": None}],
    ],
)
def test_a_decided_fill_or_opacity_keeps_given_words_readable_through_a_veil(surfaces, seed):
    layers = [{"type": "shape", "box": [0, 0, 1000, 800]} | surface for surface in surfaces]
    (result,) = layloom.fill(poster(*layers, words("label", [100, 300, 300, 48], "#fff")), seed=seed)
    assert not layloom.check(result)
