import io

import pytest
from lxml import etree
from PIL import Image
from pptx import Presentation
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE

from layloom.document import Design, page_from_dict
from layloom.formats import pptx
from layloom.formats.pptx.markup import PIXEL, A
from layloom.render import to_png


def drawn(kit, add):
    """Whether a point is inked, in the picture of a slide and in that of a new deck made from its JSON."""
    deck = Presentation()
    add(deck.slides.add_slide(deck.slide_layouts[6]).shapes)
    deck.save(stream := io.BytesIO())
    design = kit.read(stream.getvalue())
    copy = kit.read(pptx.create(Design((page_from_dict(design.to_dict()),)), kit.fonts))
    pictures = [Image.open(io.BytesIO(to_png(each.page))).convert("L") for each in (design, copy)]
    return lambda *point: {picture.getpixel(point) < 240 for picture in pictures}


@pytest.mark.parametrize(
    ("preset", "inside", "outside"),
    [
        (MSO_SHAPE.RIGHT_ARROW, (310, 20), (20, 20)),
        (MSO_SHAPE.LEFT_ARROW, (90, 20), (380, 20)),
        (MSO_SHAPE.UP_ARROW, (40, 95), (40, 180)),
        (MSO_SHAPE.CHEVRON, (380, 100), (20, 100)),
        (MSO_SHAPE.DONUT, (20, 100), (200, 100)),
        (MSO_SHAPE.CAN, (200, 30), (4, 2)),
    ],
)
def test_a_preset_is_drawn_in_its_outline(kit, preset, inside, outside):
    is_inked = drawn(kit, lambda shapes: shapes.add_shape(preset, 0, 0, 400 * PIXEL, 200 * PIXEL))
    assert (is_inked(*inside), is_inked(*outside)) == ({True}, {False})


def test_a_mirrored_free_form_is_drawn_in_its_outline(kit):
    def add(shapes):
        wedge = shapes.build_freeform(0, 0, PIXEL).add_line_segments([(400, 200), (0, 200)]).convert_to_shape()
        wedge.element.flipH = True

    is_inked = drawn(kit, add)
    assert (is_inked(380, 50), is_inked(20, 50)) == ({True}, {False})


def test_a_bent_connector_takes_its_way_and_points_at_its_end(kit):
    def add(shapes):
        line = shapes.add_connector(MSO_CONNECTOR.ELBOW, *(PIXEL * value for value in (500, 100, 100, 300))).line
        etree.SubElement(line._get_or_add_ln(), f"{A}tailEnd", type="triangle")

    is_inked = drawn(kit, add)
    assert is_inked(400, 100) == is_inked(200, 300) == is_inked(106, 302) == {True}
    assert is_inked(200, 100) == is_inked(494, 102) == {False}
