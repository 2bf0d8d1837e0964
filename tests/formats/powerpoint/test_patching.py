import io
import random
from dataclasses import replace

import pytest
from lxml import etree
from PIL import Image
from pptx import Presentation

from layloom.document import UNSET, Assets, Design, Element, InputError, page_from_dict
from layloom.formats import pptx
from layloom.formats.pptx.canvases import rescaled
from layloom.typography import measure

PX = 9525


def xml(shape):
    return etree.tostring(shape.element, method="c14n")


def without(design, number, *names):
    pages = list(design.pages)
    pages[number - 1] = pages[number - 1].with_elements(e for e in pages[number - 1].elements if e.id not in names)
    return design.with_pages(pages)


def test_an_unchanged_deck_comes_back_byte_for_byte(kit, design, deck_bytes):
    assert kit.patch(design) == deck_bytes


def test_a_move_rewrites_one_shape_of_one_part(kit, design, deck_bytes):
    data = kit.patch(kit.changed(design, 1, "title", box=(60, 28.83, 864, 120)))
    before, after = kit.parts(deck_bytes), kit.parts(data)
    assert [name for name in before | after if before[name] != after[name]] == ["ppt/slides/slide1.xml"]
    old, new = kit.shapes(deck_bytes, 1), kit.shapes(data, 1)
    assert [name for name in old if xml(old[name]) != xml(new[name])] == ["Title 1"]
    assert (new["Title 1"].left, new["Title 1"].top) == (60 * PX, old["Title 1"].top)


def test_any_box_can_be_written_through_turned_and_mirrored_groups(kit, deck_bytes):
    rng, parts, name = random.Random(0), kit.parts(deck_bytes), "ppt/slides/slide2.xml"
    for _ in range(6):
        turn = f'rot="{rng.randrange(360) * 60000}" flipH="{rng.randrange(2)}" flipV="{rng.randrange(2)}"'
        design = kit.read(kit.zipped(parts | {name: parts[name].replace(b'rot="5400000"', turn.encode())}))
        box, rotation = tuple(rng.randrange(20, 400) for _ in range(4)), rng.randrange(1, 360)
        page = kit.again(kit.changed(design, 2, "label", box=box, rotation=rotation)).pages[1]
        assert (page["label"].box, page["label"].rotation) == (box, rotation)
        assert page["dot"] == design.pages[1]["dot"]


def test_a_group_carries_its_members_and_their_type(kit, design):
    page = kit.again(kit.changed(design, 2, "outer", box=(300, 450, 200, 100))).pages[1]
    assert (page["label"].box, page["label"].font_size) == ((380, 430, 100, 40), 12)


def test_a_connector_follows_its_shapes(kit, design):
    arrow = kit.shapes(kit.patch(kit.changed(design, 2, "end", box=(600, 0, 100, 50))), 2)["arrow"]
    assert (arrow.begin_x, arrow.begin_y, arrow.end_x, arrow.end_y) == (300 * PX, 150 * PX, 600 * PX, 25 * PX)


def test_a_connector_changes_sides_rather_than_cross_its_shapes(kit, design):
    arrow = kit.shapes(kit.patch(kit.changed(design, 2, "end", box=(100, 300, 200, 100))), 2)["arrow"]
    assert (arrow.begin_x, arrow.begin_y, arrow.end_x, arrow.end_y) == (200 * PX, 200 * PX, 200 * PX, 300 * PX)
    assert arrow.element.xpath(".//a:stCxn/@idx | .//a:endCxn/@idx") == ["2", "0"]


def test_a_size_scales_every_run_and_indent(kit, design):
    old = design.pages[0]["body"]
    new = kit.again(kit.changed(design, 1, "body", font_size=20)).pages[0]["body"]
    assert new.font_size == 20
    assert new.text_frame.inset == pytest.approx(old.text_frame.inset, abs=0.002)
    assert new.text_frame.lines == old.text_frame.lines


def test_restyling_keeps_theme_references_and_emphasis(kit, design):
    styled = kit.changed(design, 1, "body", color="#c0504d", font="Oswald", align="right", line_height=1.5)
    data = kit.patch(kit.changed(styled, 2, "end", color="#b9cde5"))
    body = kit.read(data).pages[0]["body"]
    assert (body.color, body.font, body.align, body.line_height) == ("#c0504d", "Oswald", "right", 1.5)
    plain, link = kit.shapes(data, 1)["Content Placeholder 2"].text_frame.paragraphs[0].runs
    assert plain._r.xpath(".//a:schemeClr/@val") == ["accent2"] and link.font.bold
    assert kit.shapes(data, 2)["end"].element.xpath("p:spPr//a:schemeClr//@val") == ["accent1", "40000", "60000"]
    back = kit.patch(kit.changed(kit.read(data), 1, "body", font="Calibri"))
    assert kit.shapes(back, 1)["Content Placeholder 2"].text_frame.paragraphs[0].runs[0].font.name == "+mn-lt"


def test_new_words_keep_links_and_levels(kit, design):
    text = "Ship <it> & read the docs\nA detail\nAnd another"
    frame = kit.shapes(kit.patch(kit.changed(design, 1, "body", text=text)), 1)["Content Placeholder 2"].text_frame
    assert frame.text == text
    assert [paragraph.level for paragraph in frame.paragraphs] == [0, 1, 1]
    assert [run.text for run in frame.paragraphs[0].runs if run.hyperlink.address] == ["the docs"]


def test_any_words_come_back(kit, design):
    rng, words = random.Random(0), ["Ship", "the", "docs", "A detail", "\n", "\n", " ", "日本", "\t"]
    for _ in range(8):
        text = "".join(rng.choices(words, k=rng.randrange(12))) + "."
        design = kit.again(kit.changed(design, 1, "body", text=text))
        assert design.pages[0]["body"].text == text


def test_a_plain_shape_can_be_given_words(kit, design):
    assert kit.again(kit.changed(design, 2, "end", text="Done")).pages[1]["end"].text == "Done"


def test_a_picture_is_cropped_or_fitted_but_never_stretched(kit, design):
    box = (0, 0, 100, 200)
    cut = kit.shapes(kit.patch(kit.changed(design, 3, "photo", box=box, keep_aspect=UNSET)), 3)["photo"]
    assert (cut.crop_left, cut.crop_right, cut.height) == (0.625, 0.125, 200 * PX)
    whole = kit.shapes(kit.patch(kit.changed(design, 3, "photo", box=box)), 3)["photo"]
    assert (whole.crop_left, whole.top, whole.height) == (0.5, 50 * PX, 100 * PX)


def test_a_table_fits_its_grid_and_type_to_its_box(kit, design):
    data = kit.patch(kit.changed(design, 3, "table", box=(0, 0, 200, 90)))
    grid, table = kit.shapes(data, 3)["table"].table, kit.read(data).pages[2]["table"]
    assert sum(column.width for column in grid.columns) == 200 * PX
    assert sum(row.height for row in grid.rows) == pytest.approx(90 * PX, abs=3)
    assert table.font_size < 24 and measure(table, kit.fonts).height < 90.5


def test_a_chart_scales_its_type(kit, design):
    data = kit.patch(kit.changed(design, 3, "chart", box=(0, 0, 200, 150)))
    assert kit.shapes(data, 3)["chart"].chart.font.size.pt == 10


@pytest.mark.parametrize("with_templates", [True, False])
def test_a_new_size_reaches_the_templates_and_slides_still_inherit(kit, design, with_templates):
    resized = design.with_pages(rescaled(page, 480, 960, stretch=True) for page in design.pages)
    if with_templates:
        resized = replace(resized, templates=tuple(rescaled(t, 480, 960, stretch=True) for t in design.templates))
    data = kit.patch(resized)
    result = kit.read(data)
    for wanted, got in zip(resized.pages[0].elements, result.pages[0].elements, strict=True):
        assert got.box == pytest.approx(wanted.box, abs=0.05)
        assert (got.font_size or 0) == pytest.approx(wanted.font_size or 0, abs=0.05)
    assert not kit.shapes(data, 1)["Content Placeholder 2"].element.xpath(".//a:xfrm | .//@sz")
    assert Presentation(io.BytesIO(data)).element.xpath("p:sldSz/@*") == [str(480 * PX), str(960 * PX)]


def test_a_slide_that_differs_from_its_resized_layout_says_so(kit, design):
    templates = tuple(rescaled(page, 480, 960) for page in design.templates)
    pages = tuple(page.replace(width=480, height=960) for page in design.pages)
    assert kit.again(replace(design, pages=pages, templates=templates)).pages[0]["body"] == design.pages[0]["body"]


def test_sizes_that_a_deck_cannot_have(kit, design):
    with pytest.raises(InputError, match="one size"):
        kit.patch(design.with_pages([design.pages[0], rescaled(design.pages[1], 500, 500)]))
    banner = kit.again(design.with_pages([rescaled(design.pages[0], 480, 48)])).page
    assert (banner.width, banner.height) == (960, 96)


def test_a_removed_shape_takes_its_animation_glue_and_media(kit, design):
    data = kit.patch(without(without(design, 2, "end"), 3, "photo", "chart"))
    slide = Presentation(io.BytesIO(data)).slides[1].element
    assert slide.xpath(".//p:spTgt/@spid") == slide.xpath(".//a:stCxn/@id") and not slide.xpath(".//a:endCxn")
    assert not [name for name in kit.parts(data) if "media" in name or "chart" in name or "embeddings" in name]
    assert b"timing" not in kit.parts(kit.patch(without(design, 2, "start", "end")))["ppt/slides/slide2.xml"]


def test_a_new_element_goes_in_at_its_place_in_the_paint_order(kit, design):
    page = design.pages[0]
    panel = Element(id="panel", type="shape", box=(10, 10, 300, 200), color="#4f81bd")
    result = kit.again(design.with_pages([page.with_elements([*page.elements[:2], panel, *page.elements[2:]])])).page
    assert result.ids == ["background", "master.bar", "panel", "title", "body"] and result["panel"] == panel


def test_moving_master_art_or_painting_a_background(kit, design):
    result = kit.again(
        kit.changed(kit.changed(design, 1, "master.bar", box=(0, 0, 960, 20)), 1, "background", color="#102030")
    )
    assert result.pages[2]["master.bar"].box == (0, 0, 960, 20)
    assert [page["background"].color for page in result.pages] == ["#102030", "#ffffff", "#ffffff"]


@pytest.mark.parametrize(
    ("number", "traces"), [(1, [b"Secret", b"Cell number", b"sales"]), (2, [b"Quarterly", b"Speak"])]
)
def test_one_page_leaves_no_trace_of_the_others(kit, design, number, traces):
    data = kit.patch(design.with_pages([design.pages[number - 1]]))
    everything = b"".join(kit.parts(data).values())
    assert not any(trace in everything for trace in [*traces, b"hlinksldjump", b"thumbnail"])
    assert len(Presentation(io.BytesIO(data)).slides) == 1
    assert kit.read(data).page == design.pages[number - 1]


def test_slides_can_be_reordered_and_notes_stay_with_them(kit, design):
    slides = Presentation(io.BytesIO(kit.patch(design.with_pages(design.pages[::-1])))).slides
    assert slides[2].notes_slide.notes_text_frame.text == "Speak slowly"


def test_a_document_becomes_a_deck_with_live_text(kit):
    stream = io.BytesIO()
    Image.new("RGB", (40, 20), "red").save(stream, "WEBP")
    style = {"font": "Oswald", "font_size": 60, "font_weight": 700, "color": "#aa2200", "align": "center"}
    elements = [
        {"id": "paper", "type": "background", "box": [0, 0, 600, 800], "color": "#fdf3e7"},
        {"id": "photo", "type": "image", "box": [50, 50, 200, 200], "image": "a.webp", "alt": "shoes"},
        {"id": "headline", "type": "title", "box": [50, 300, 500, 200], "text": "Sale <now>\n50% off", **style},
        {"id": "tag", "type": "shape", "box": [400, 50, 100, 50], "color": "#00ff00", "rotation": 15, "opacity": 0.5},
    ]
    page = page_from_dict({"width": 600, "height": 800, "elements": elements})
    data = pptx.create(Design((page, page), Assets(None, {"a.webp": stream.getvalue()})), kit.fonts)
    result = kit.read(data).pages[1]
    assert (result.width, result.height, result["background"].color) == (600, 800, "#fdf3e7")
    assert result["headline"].replace(text_frame=UNSET, line_height=UNSET) == page["headline"]
    assert result["tag"] == page["tag"] and result["photo"].alt == "shoes"
    assert kit.shapes(data, 1)["photo"].crop_left == 0.25
    assert sum("media" in name for name in kit.parts(data)) == 1


def test_a_slide_keeps_its_table_and_bullets_through_a_new_deck(kit, design):
    result = kit.read(pptx.create(replace(design, source=None), kit.fonts))
    assert result.pages[0]["body"].text_frame.lines == design.pages[0]["body"].text_frame.lines
    assert result.pages[2]["table"].text == design.pages[2]["table"].text
