import io
import zipfile
from pathlib import Path

import pytest
from lxml import etree
from PIL import Image
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.util import Pt

from layloom.document import Source
from layloom.formats import pptx
from layloom.typography import FontBook

PX = 9525
ANIMATION = """<p:timing xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main"><p:tnLst><p:par>
<p:cTn id="1" nodeType="tmRoot"><p:childTnLst>{}</p:childTnLst></p:cTn></p:par></p:tnLst></p:timing>"""
EFFECT = """<p:par><p:cTn id="{0}0" presetClass="entr"><p:childTnLst><p:set><p:cBhvr><p:cTn id="{0}1"/>
<p:tgtEl><p:spTgt spid="{0}"/></p:tgtEl></p:cBhvr></p:set></p:childTnLst></p:cTn></p:par>"""


def px(*values):
    return [round(value * PX) for value in values]


def named(shape, name):
    shape.name = name
    return shape


def photo(color):
    stream = io.BytesIO()
    picture = Image.new("RGB", (40, 20), color)
    picture.paste("blue", (20, 0, 40, 20))
    picture.save(stream, "PNG")
    return stream


def words_slide(deck):
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Quarterly plan"
    body = slide.placeholders[1].text_frame
    body.text = "Ship the reader and see "
    link = body.paragraphs[0].add_run()
    link.text, link.font.bold, link.hyperlink.address = "the docs", True, "https://example.com/docs"
    detail = body.add_paragraph()
    detail.text, detail.level = "A detail", 1
    slide.notes_slide.notes_text_frame.text = "Speak slowly"
    return slide


def diagram_slide(deck, first):
    slide = deck.slides.add_slide(deck.slide_layouts[1])  # Its two placeholders stay empty.
    start = named(slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *px(100, 100, 200, 100)), "start")
    end = named(slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *px(500, 150, 200, 100)), "end")
    start.text = "Secret start"
    start.click_action.target_slide = first
    end.fill.solid()
    end.fill.fore_color.theme_color, end.fill.fore_color.brightness = MSO_THEME_COLOR.ACCENT_2, -0.25
    arrow = named(slide.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, 0, 0, 1, 1), "arrow")
    arrow.begin_connect(start, 3)
    arrow.end_connect(end, 1)
    outer = named(slide.shapes.add_group_shape(), "outer")
    inner = named(outer.shapes.add_group_shape(), "inner")
    label = named(inner.shapes.add_textbox(*px(0, 0, 100, 40)), "label")
    label.text = "In a group"
    named(inner.shapes.add_shape(MSO_SHAPE.OVAL, *px(100, 60, 100, 40)), "dot")
    outer.left, outer.top, outer.width, outer.height = px(200, 400, 400, 200)
    outer.rotation = 90
    slide.element.append(
        etree.fromstring(ANIMATION.format(EFFECT.format(start.shape_id) + EFFECT.format(end.shape_id)))
    )
    first.shapes.title.click_action.target_slide = slide
    return slide


def content_slide(deck):
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    picture = named(slide.shapes.add_picture(photo("red"), *px(40, 40, 200, 200)), "photo")
    picture.crop_left = 0.5
    table = named(slide.shapes.add_table(3, 2, *px(300, 40, 600, 180)), "table").table
    for number, cell in enumerate(table.iter_cells()):
        cell.text = f"Cell number {number}"
    figures = CategoryChartData()
    figures.categories = ["a", "b"]
    figures.add_series("sales", (1, 2))
    chart = slide.shapes.add_chart(XL_CHART_TYPE.PIE, *px(300, 300, 400, 300), figures)
    named(chart, "chart").chart.font.size = Pt(20)
    side = named(slide.shapes.add_textbox(*px(40, 300, 60, 300)), "side")
    side.text = "Upright"
    side.text_frame._txBody.bodyPr.set("vert", "vert")


@pytest.fixture(scope="session")
def deck_bytes():
    """Three slides of 960 by 720 pixels, with a bar on their master."""
    deck = Presentation()
    slide = diagram_slide(deck, words_slide(deck))
    content_slide(deck)
    bar = named(slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *px(0, 700, 960, 20)), "bar")
    deck.slide_master.shapes._spTree.append(bar.element)
    for layout in [layout for layout in deck.slide_layouts if not layout.used_by_slides]:
        deck.slide_layouts.remove(layout)
    stream = io.BytesIO()
    deck.save(stream)
    return stream.getvalue()


class Kit:
    def __init__(self):
        self.fonts = FontBook()

    def read(self, data):
        return pptx.read(Source(Path("deck.pptx"), data), self.fonts)

    def patch(self, design):
        return pptx.patch(design, self.fonts)

    def again(self, design):
        return self.read(self.patch(design))

    @staticmethod
    def parts(data):
        archive = zipfile.ZipFile(io.BytesIO(data))
        return {name: archive.read(name) for name in archive.namelist()}

    @staticmethod
    def zipped(parts):
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in parts.items():
                archive.writestr(name, data)
        return stream.getvalue()

    @staticmethod
    def changed(design, number, name, **changes):
        pages = list(design.pages)
        page = pages[number - 1]
        pages[number - 1] = page.with_elements(e.replace(**changes) if e.id == name else e for e in page.elements)
        return design.with_pages(pages)

    @staticmethod
    def shapes(data, number):
        """A slide's shapes by name, as another library reads them."""
        return {shape.name: shape for shape in Presentation(io.BytesIO(data)).slides[number - 1].shapes}


@pytest.fixture(scope="session")
def kit(no_system_fonts):
    return Kit()


@pytest.fixture(scope="session")
def design(kit, deck_bytes):
    return kit.read(deck_bytes)
