import random

import numpy as np
import pytest
from lxml import etree

import layloom
from layloom.document import Element
from layloom.typography import font_book, measure

WORDS = "Seven quick foxes jump over one lazy dog at dawn"
RED, WHITE = [255, 0, 0], [255, 255, 255]


def nodes(design):
    return [(node.tag, node.items(), node.text, node.tail) for node in etree.fromstring(design.source.data).iter()]


def extent(picture, color):
    rows, columns = np.nonzero((np.abs(picture - color).sum(-1)) < 60)
    return columns.min(), rows.min(), columns.max() + 1 - columns.min(), rows.max() + 1 - rows.min()


def test_no_change_gives_the_same_bytes(each_sample, saved):
    assert saved(each_sample).source.data == each_sample.source.data


def test_a_move_changes_one_node_and_keeps_the_rest_of_the_file(sample, saved):
    design = sample("illustrator")
    x, y, width, height = design.page["depot-road-4"].rect
    result = saved(design, {"depot-road-4": {"box": (x + 30, y - 12, width, height)}})
    changed = [new for old, new in zip(nodes(design), nodes(result), strict=True) if old != new]
    assert [dict(node[1])["transform"] for node in changed] == ["translate(78 468)"]
    assert all(kept in result.source.data for kept in (b"<!ENTITY ns_ai", b"<![CDATA[eJzs", b"<!-- In the manner"))


def test_random_layouts_read_back(each_sample, saved):
    chance, design = random.Random(2), each_sample
    for _ in range(3):  # Each starts from the file that the last one wrote.
        width, height, changes = chance.randint(700, 1500), chance.randint(700, 1500), {}
        for element in design.elements:
            scale = chance.uniform(0.7, 1.3)
            across, down = element.rect.width * scale, element.rect.height * scale
            if element.is_text:
                changes[element.id] = {"font_size": element.font_size * scale}
                if "letter_spacing" in element.extra:
                    changes[element.id]["extra"] = {"letter_spacing": element.extra["letter_spacing"] * scale}
                across *= chance.uniform(1, 1.5) if " " not in element.text else chance.uniform(0.8, 1.5)
                down = measure(element.replace(**changes[element.id]), font_book(), width=across).height
            elif not element.keep_aspect:
                across *= chance.uniform(0.6, 1.4)
            box = (chance.uniform(0, 400), chance.uniform(0, 400), across, down)
            changes.setdefault(element.id, {})["box"] = (0, 0, width, height) if element.type == "background" else box
        result = saved(design, changes, width=width, height=height)
        assert (result.page.width, result.page.height, result.page.ids) == (width, height, design.page.ids)
        for old, new in zip(design.elements, result.elements, strict=True):
            assert (new.type, new.text) == (old.type, old.text), old.id
            assert new.keep_aspect == old.keep_aspect or old.id == "Wave", old.id  # It stretches only as a band.
            assert new.box == pytest.approx(changes[old.id]["box"], abs=1), old.id
        design = result


def test_what_stays_on_a_crowded_page_keeps_its_grouping(svg, saved):
    pair = '<g transform="translate({} {})"><text y="16">a</text><circle cx="40" cy="10" r="8"/></g>'
    design = svg("".join(pair.format(n % 10 * 400, n // 10 * 400) for n in range(100)), 'viewBox="0 0 4000 4000"')
    result = saved(design, {e.id: {"box": (e.rect.x + 9, *e.rect[1:])} for e in design.elements[:80]})
    assert len(design.elements) == 100 and result.page.ids == design.page.ids


def test_the_canvas_and_its_clip_grow(sample, saved, pixels):
    result = saved(sample("figma"), {"background": {"box": (0, 0, 600, 900)}}, width=600, height=900)
    root = etree.fromstring(result.source.data)
    assert (root.get("width"), root.get("height"), root.get("viewBox")) == ("600", "900", "0 0 600 900")
    assert root.find(".//*[@id='clip0_1_2']/*").get("height") == "900"
    assert pixels(result)[-1, -1] == pytest.approx([0x3A, 0x5B, 0xD9], abs=4)  # The gradient ends in the corner still.


def test_what_lay_beside_the_page_stays_off_it(svg, saved, pixels):
    result = saved(svg('<circle cx="450" cy="50" r="20" fill="red"/>'), width=800)
    assert (pixels(result) == 255).all()


@pytest.mark.parametrize(
    "shape",
    [
        '<rect x="22" y="22" width="96" height="96" rx="20" {}/>',
        '<path transform="matrix(2 0 0 -2 0 140)" d="M21 11h28a10 10 0 0 1 10 10v28a10 10 0 0 1-10 10h-28'
        'a10 10 0 0 1-10-10v-28a10 10 0 0 1 10-10z" style="stroke-width:2" {}/>',
        '<defs><rect id="r" width="96" height="96" rx="20"/></defs><use href="#r" x="22" y="22" {}/>',
    ],
)
def test_a_stretched_card_keeps_its_corners_and_border(svg, saved, pixels, shape):
    design = svg(shape.format('fill="red" stroke="blue" stroke-width="4"'))
    before, after = pixels(design), pixels(saved(design, {design.page.ids[0]: {"box": (20, 20, 300, 100)}}))
    assert np.abs(after[:, :60] - before[:, :60]).mean() < 0.2
    assert np.abs(after[:, 280:340] - before[:, 80:140]).mean() < 0.2


def test_artwork_is_never_stretched(svg, saved, pixels):
    design = svg('<circle id="dot" cx="50" cy="50" r="40" fill="red"/>')
    assert extent(pixels(saved(design, {"dot": {"box": (0, 0, 300, 100)}})), RED) == (100, 0, 100, 100)


@pytest.mark.parametrize(
    ("tool", "name"), [("illustrator", "Market photo"), ("inkscape", "image800"), ("figma", "Photo")]
)
def test_a_photo_is_cropped_to_its_box(sample, saved, pixels, tool, name):
    design = sample(tool)
    result = saved(design, elements=(design.page[name].replace(box=(50, 50, 300, 380)),))
    picture = pixels(result)
    _, _, width, height = extent(picture, [0xFF, 0xB7, 0x03])
    assert width == pytest.approx(height, abs=6)  # The sun is still round.
    rows, columns = np.nonzero((picture < 250).any(-1))
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == pytest.approx((50, 50, 349, 429), abs=1)


def test_text_wraps_again_in_its_own_styles(sample, saved):
    design = sample("inkscape")
    result = saved(design, {"text400": {"box": (70, 200, 260, 180)}})
    node = etree.fromstring(result.source.data).find(".//*[@id='text400']")
    assert len(node) == 5
    assert "".join(node.itertext()) == design.page["text400"].text
    (link,) = node.iter("{*}a")
    assert (link.text, link.get("style"), "shape-inside" in node.get("style")) == ("mend it", "fill:#c1121f", False)


@pytest.mark.parametrize(("align", "share"), [("left", 0), ("center", 0.5), ("right", 1)])
def test_new_lines_are_aligned_in_their_box(svg, saved, pixels, align, share):
    design = svg(f'<g transform="scale(2)"><text id="t" y="20" font-size="10" fill="red">{WORDS}</text></g>')
    picture = pixels(saved(design, {"t": {"box": (100, 100, 200, 100), "align": align}}))
    for top in (100, 124, 148):
        x, _, width, _ = extent(picture[top + 4 : top + 20], RED)
        assert x + share * width == pytest.approx(100 + share * 200, abs=3)


def test_styles_and_words_are_written(svg, saved):
    design = svg('<style>.a{fill:blue;font-family:Oswald}</style><text id="t" class="a" y="30" opacity=".5">Old</text>')
    changes = {"text": "R&D <b>\n\nnew", "font": "Montserrat", "font_size": 24, "font_weight": 700, "color": "#00aa00"}
    changes |= {"opacity": 0.8, "line_height": 1.5, "box": (10, 10, 300, 120)}
    element = saved(design, {"t": changes}).page["t"]
    assert (element.text.split(), element.font_size, element.font_weight) == (["R&D", "<b>", "new"], 24, 700)
    assert (element.font.split(",")[0], element.color, element.opacity) == ("Montserrat", "#00aa00", 0.8)


def test_an_accent_is_kept_while_it_can_be_read(sample, saved):
    design = sample("inkscape")
    changes = {"text400": {"color": "#000000"}}
    assert b"fill:#c1121f" in saved(design, changes).source.data
    assert b"fill:#c1121f" not in saved(design, changes | {"rect111": {"color": "#d01020"}}).source.data


def test_moving_an_original_leaves_its_clones(sample, saved):
    design = sample("inkscape")
    result = saved(design, {"g600": {"box": (600, 600, 90.71, 90.71)}})
    assert result.page["g600"].rect[:2] == (600, 600)
    assert result.page["use610"].box == design.page["use610"].box
    without = saved(design, elements=tuple(e for e in design.elements if e.id != "g600"))
    assert without.page.ids == [name for name in design.page.ids if name != "g600"]


def test_a_thing_that_leaves_a_clip_shows_and_the_rest_stay_cut(svg, saved, pixels):
    design = svg(
        '<clipPath id="c"><rect width="100" height="100"/></clipPath><g clip-path="url(#c)">'
        '<g transform="translate(50)"><circle cx="50" cy="30" r="20" fill="blue"/>'
        '<text id="t" y="90" fill="red">Hi</text></g></g>'
    )
    _, _, width, height = design.page["t"].rect
    picture = pixels(saved(design, {"t": {"box": (300, 200, width, height)}}))
    assert extent(picture, RED)[0] == pytest.approx(301, abs=2)
    assert extent(picture, [0, 0, 255]) == (80, 10, 20, 40)


def test_a_drawing_made_wholly_of_copies_can_be_edited(svg, saved):
    content = '<rect width="400" height="300" fill="#eee"/><text id="Hello" x="20" y="50">Hello there</text>'
    design = svg(f'<defs><g id="all">{content}<circle id="Sun" cx="300" cy="200" r="30"/></g></defs><use href="#all"/>')
    result = saved(design, {"Sun": {"box": (10, 200, 60, 60)}, "Hello": {"text": "Bye"}})
    assert (result.page["Sun"].box, result.page["Hello"].text) == ((10, 200, 60, 60), "Bye")


def test_elements_are_added_removed_and_restacked(sample, saved):
    design = sample("sketch")
    first, title, card, *rest = design.elements
    new = Element(id="note", type="text", box=(20, 360, 200, 30), text="From May", font_size=20, color="#aa0000")
    bar = Element(id="bar", type="shape", box=(0, 30, 900, 70), color="#ffcc00")
    elements = (first, bar, *rest[1:], card, new, title)
    result = saved(design, elements=elements)
    assert result.page.ids == [element.id for element in elements]
    for old, element in zip(elements, result.elements, strict=True):
        assert (element.box, element.color, element.text) == (pytest.approx(old.box, abs=0.05), old.color, old.text)


def test_what_a_removed_shape_hid_stays_hidden_and_in_the_file(svg, saved):
    design = svg('<circle id="old" cx="50" cy="50" r="9"/><rect id="cover" width="200" height="200" fill="red"/>')
    result = saved(design, elements=())
    assert design.page.ids == ["cover"] and not result.elements and b'id="old"' in result.source.data


def test_an_open_field_stays_as_it_was(sample, saved):
    design = sample("sketch")
    assert saved(design, {"Solo": {"box": None, "font": None}}).source.data == design.source.data


def test_conversion_to_json_keeps_the_artwork(each_sample, pixels, tmp_path):
    layloom.save(each_sample, tmp_path / "copy.json")  # It has no shadows, nor weights of borders.
    assert (np.abs(pixels(layloom.load(tmp_path / "copy.json")) - pixels(each_sample)).max(-1) > 80).mean() < 0.02


def test_a_picture_shows_the_page_as_it_is_now(svg, pixels):
    design = svg('<path id="flag" d="M0 0h40l-10 20l10 20h-40z" fill="red"/>')
    moved = design.with_pages([design.page.with_elements([design.page["flag"].replace(box=(100, 100, 80, 80))])])
    picture = pixels(moved)
    assert [picture[140, x].tolist() for x in (20, 110, 175)] == [WHITE, RED, WHITE]
