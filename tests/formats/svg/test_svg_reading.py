import random

import numpy as np
import pytest

import layloom
from layloom.document import Design, page_from_dict

LETTER = "h6v-12h-6z"


def outlined(x, y, count, fill="#222"):
    """A line of block letters, each its own path, in words of four."""
    return "".join(f'<path fill="{fill}" d="M{x + 8 * n + 4 * (n // 4)} {y}{LETTER}"/>' for n in range(count))


@pytest.mark.parametrize(
    ("size", "canvas", "box"),
    [
        ('width="2in" height="1in" viewBox="0 0 96 48"', (192, 96), (20, 20, 40, 20)),
        ('viewBox="-10 5 100 50"', (100, 50), (20, 5, 20, 10)),
        ('width="100%" height="100%" viewBox="0 0 80 60"', (80, 60), (10, 10, 20, 10)),
        ('width="200" height="100" viewBox="0 0 50 50"', (200, 100), (70, 20, 40, 20)),
        ('width="72pt" height="6pc"', (96, 96), (10, 10, 20, 10)),
    ],
)
def test_the_canvas_is_in_css_pixels(svg, size, canvas, box):
    design = svg('<rect x="10" y="10" width="20" height="10"/>', size)
    assert (design.page.width, design.page.height) == canvas
    assert design.elements[0].box == box


@pytest.mark.parametrize(
    ("content", "box"),
    [
        ('<path d="M10 60a50 50 0 01100 0z"/>', (10, 10, 100, 50)),
        ('<path d="m10,10q50,100,100,0t100,0"/>', (10, -40, 200, 100)),
        ('<path d="M0 100C0 0 100 0 100 100s100 100 100 0"/>', (0, 25, 200, 150)),
        ('<g transform="translate(100) scale(2)"><polygon points="0,0 20,0 10,30"/></g>', (100, 0, 40, 60)),
        ('<line x1="10" x2="110" y1="20" y2="20" stroke="red" stroke-width="4"/>', (8, 18, 104, 4)),
        ('<svg x="50" y="50" width="20" height="20" viewBox="0 0 2 2"><circle r="1"/></svg>', (50, 50, 10, 10)),
        (
            '<symbol id="s" viewBox="0 0 1 1"><path d="M0 0h1v1z"/></symbol>'
            '<use href="#s" x="5" y="6" width="30" height="30"/>',
            (5, 6, 30, 30),
        ),
        (
            '<clipPath id="c"><circle cx="50" cy="50" r="20"/></clipPath><path clip-path="url(#c)" d="M0 0h99v99z"/>',
            (30, 30, 40, 40),
        ),
        (
            '<clipPath id="c"><path d="M-3e9-3e9H3e9V3e9H-3e9z"/></clipPath><path clip-path="url(#c)" d="M1 1h9v9z"/>',
            (1, 1, 9, 9),
        ),
    ],
)
def test_a_box_is_what_shows(svg, content, box):
    (element,) = svg(content).elements
    assert element.box == pytest.approx(box, abs=0.1)


def test_boxes_of_random_paths_agree_with_their_pixels(svg, pixels):
    chance = random.Random(1)
    for _ in range(25):
        steps = []
        for command in chance.choices("lcsqta", k=4):
            values = [chance.randint(-25, 25) for _ in range({"l": 2, "c": 6, "s": 4, "q": 4, "t": 2, "a": 7}[command])]
            if command == "a":
                values[:2], values[3:5] = (chance.randint(15, 25) for _ in "xy"), (chance.randint(0, 1) for _ in "ab")
            steps.append(command + " ".join(map(str, values)))
        stroke = 'stroke="#000" stroke-width="4" stroke-linejoin="round" stroke-linecap="round"'
        design = svg(
            f'<path transform="rotate({chance.randint(0, 90)} 200 150)" d="M200 150{"".join(steps)}" {stroke}/>'
        )
        rows, columns = np.nonzero(pixels(design)[..., 0] < 200)
        seen = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
        assert design.elements[0].rect.edges == pytest.approx(seen, abs=1.2)


def test_css_cascades(svg):
    design = svg(
        "<style>:root{--ink:#123456} .a{fill:red} #b{fill:var(--ink)} g>text{font:italic bold 2em Oswald} "
        ".gone{display:none}"
        '</style><g font-size="10" color="teal"><text id="b" class="a" fill="blue" y="30">One</text>'
        '<text id="c" class="a" style="fill:currentColor" y="200">Two</text></g>'
        '<rect class="gone" width="9" height="9"/>'
    )
    first, second = design.elements
    assert (first.color, first.font, first.font_size, first.font_weight) == ("#123456", "Oswald", 20, 700)
    assert second.color == "#008080"


def test_figma_layers_become_objects(sample):
    page = sample("figma").page
    assert page["Headline"].type == "title"
    assert page["Logo"].keep_aspect
    assert (page["Photo"].type, page["Photo"].parent, page["Lisbon"].parent) == ("image", "Card", "Card")
    assert (page["Get the app"].align, page["Get the app"].parent) == ("center", "Button")
    assert "Maps, tickets and notes live in one place, free for your first year." in [e.text for e in page.elements]


def test_illustrator_fragments_become_paragraphs(sample):
    page = sample("illustrator").page
    assert [element.text for element in page.elements if element.is_text] == [
        "Autumn\nmarket",
        "Forty growers and makers bring the best of the harvest to the old tram shed, "
        "every Saturday until the first frost.",
        "Depot Road 4\n9 am to 2 pm",
        "Free entry",
    ]
    assert page["Market photo"].box == (470, 0, 372, 595)
    assert page["Sticker"].rotation == page["free-entry"].rotation == -12


def test_inkscape_labels_flows_and_clones(sample):
    page = sample("inkscape").page
    assert page["Title"].text == "Repair café"
    assert page["flowRoot500"].text.startswith("Tools, tea and advice are free. Spare")
    assert page["Seal"].alt == "every first Sunday 10-4"
    assert page["use612"].rect.x > page["use610"].rect.x > page["g600"].rect.x
    assert "text1" not in page.ids


def test_untouched_text_fits_its_box(each_sample):
    assert not [finding for finding in layloom.check(each_sample) if finding.kind in ("overflow", "off_canvas")]
    assert page_from_dict(each_sample.to_dict()) == each_sample.page


def test_text_placed_letter_by_letter_keeps_its_words(svg):
    design = svg('<text font-size="20" y="50"><tspan x="10 24 29 60 67 78">Hi you</tspan></text>')
    assert design.elements[0].text == "Hi you"


def test_phrases_in_a_missing_font_stay_apart(svg):
    first, second = '<text y="50">Share and learn.</text>', '<text x="135" y="50" font-style="italic">have fun</text>'
    design = svg(f'<g font-family="No Such Sans" font-size="20">{first}{second}</g>')
    assert [element.text for element in design.elements] == ["Share and learn. have fun"]


def test_an_outline_copy_is_the_same_text(svg, saved):
    text = '<text x="20" y="50" font-size="30" {}>Big sale today</text>'
    design = svg(text.format('stroke="red" stroke-width="4"') + text.format('fill="white"'))
    (element,) = design.elements
    result = saved(design, {element.id: {"box": (20, 100, 120, 80)}})
    assert result.source.data.count(b">today<") == 2
    assert [element.text for element in result.elements] == ["Big sale today"]


def test_outlined_letters_make_a_paragraph_and_a_note(svg):
    art = '<circle cx="320" cy="60" r="30" fill="red"/><path d="M300 50l60 40l-20 10z" fill="blue"/>'
    design = svg(outlined(20, 40, 16) + outlined(20, 58, 12) + art + outlined(20, 250, 8))
    assert [(e.rect.x, e.rect.y, bool(e.extra.get("lettering"))) for e in design.elements] == [
        (20, 28, True),
        (290, 30, False),
        (20, 238, True),
    ]
    assert all(element.keep_aspect for element in design.elements)
    assert "outlines" in design.notes[0]


def test_names_correct_the_grouping(svg):
    pair = '<circle cx="50" cy="50" r="20"/><circle cx="70" cy="50" r="20" fill="red"/>'
    badge = pair + '<text x="40" y="55">New</text>'
    assert len(svg(f"<g>{pair}</g>").elements) == 1
    assert len(svg(f'<g id="Dots [split]">{pair}</g>').elements) == 2
    assert len(svg(f"<g>{badge}</g>").elements) > 1
    assert svg(f'<g id="Badge_x20__x5B_keep_x5D_">{badge}</g>').page.ids == ["Badge"]
    assert all(element.locked for element in svg(f'<g id="Badge [lock]">{badge}</g>').elements)


def test_ids_are_distinct_and_usable(svg):
    names = ["canvas", "Box", "box", "a,b"]
    design = svg("".join(f'<rect id="{name}" x="{100 * n}" width="50" height="50"/>' for n, name in enumerate(names)))
    assert design.page.ids == ["canvas-2", "Box", "box-2", "a b"]


@pytest.mark.parametrize("count", [400, 3000])
def test_a_crowded_page_has_at_most_150_objects(svg, count):
    chance = random.Random(0)
    places = ((chance.randrange(4000), chance.randrange(3000)) for _ in range(count))
    content = "".join(f'<text x="{x}" y="{y}">{x}</text><circle cx="{y}" cy="{x}" r="4"/>' for x, y in places)
    design = svg(content, 'viewBox="0 0 4000 4000"')
    assert 10 < len(design.elements) <= 150
    assert any("150" in note for note in design.notes)


def test_an_export_reads_back(tmp_path):
    elements = [
        {"id": "paper", "type": "background", "box": [0, 0, 600, 400], "color": "#fdf3e7"},
        {"id": "card", "type": "shape", "box": [30, 30, 400, 300], "color": "#ffffff", "radius": 12},
        {
            "id": "t",
            "type": "title",
            "box": [50, 50, 300, 120],
            "text": "Summer Sale Starts Now\nToday",
            "font_size": 32,
        },
        {"id": "e1", "type": "text", "box": [50, 250, 300, 40], "text": "Shoes", "font_size": 20, "rotation": 10},
    ]
    elements[3] |= {"align": "right", "color": "#aa0000"}
    page = page_from_dict({"width": 600, "height": 400, "elements": elements})
    layloom.save(Design((page,)), tmp_path / "out.svg")
    back = layloom.load(tmp_path / "out.svg").page
    assert back.ids == page.ids
    for old, new in zip(page.elements, back.elements, strict=True):
        assert (new.type, new.text, new.rotation, new.font_size) == (old.type, old.text, old.rotation, old.font_size)
        assert new.box == pytest.approx(old.box, abs=0.05)
    assert (back["e1"].align, back["e1"].color, back["card"].extra) == ("right", "#aa0000", {"radius": 12})
