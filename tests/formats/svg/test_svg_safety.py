import base64
import gzip
import random
import re
from pathlib import Path

import pytest
from PIL import Image

import layloom
from layloom.document import InputError, page_from_dict
from layloom.render import to_svg

PLAIN = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90"><text y="20">Café</text></svg>'
PICTURE = '<image width="400" height="300" preserveAspectRatio="none" xlink:href="{}"/>'


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (PLAIN.encode()[:70], "cut short"),
        (b"<html><body/></html>", "not SVG"),
        (b"\x89PNG\r\n", "PNG"),
        (gzip.compress(PLAIN.encode(), mtime=0), "compressed"),
        (b"<svg>" + b"<g>" * 300 + b"</g>" * 300 + b"</svg>", "nested"),
        (b"<svg>" + b"<g>" * 30_000 + b"</g>" * 30_000 + b"</svg>", "nested"),
        (b'<svg width="1e300" height="1"/>', "canvas"),
        (b'<svg><rect style="fill:' + b"(" * 5000 + b'" width="1" height="1"/></svg>', "nested"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, data, cause):
    (tmp_path / "bad.svg").write_bytes(data)
    with pytest.raises(InputError, match=f"bad.svg: .*{cause}"):
        layloom.load(tmp_path / "bad.svg")


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        f'\r\n<?xml version="1.0" encoding="ISO-8859-1"?>\r\n{PLAIN}'.encode("latin-1"),
        PLAIN.replace(' xmlns="http://www.w3.org/2000/svg"', "").encode(),
    ],
    ids=range(4),
)
def test_files_as_people_save_them(tmp_path, saved, data):
    (tmp_path / "in.SVG").write_bytes(data)
    design = layloom.load(tmp_path / "in.SVG")
    assert saved(design, {"café": {"font_size": 9}}).page["café"].text == "Café"


def test_copies_of_copies_are_refused(svg):
    levels = "".join(f'<g id="a{n + 1}">' + f'<use href="#a{n}"/>' * 10 + "</g>" for n in range(9))
    with pytest.raises(InputError, match="limit of 200,000 nodes"):
        svg(f'<rect id="a0" width="1" height="1"/>{levels}')


def test_clips_of_clips_set_by_a_style_sheet_are_refused(svg):
    rules = "".join(f".c{n}{{mask:url(#m{n})}}" for n in range(9))
    masks = "".join(
        f'<mask id="m{n + 1}">' + f'<rect class="c{n}" width="9" height="9"/>' * 10 + "</mask>" for n in range(8)
    )
    with pytest.raises(InputError, match="limit of 200,000 nodes"):
        svg(f'<style>{rules}</style>{masks}<rect class="c8" width="9" height="9"/>')


def test_a_circle_of_references_draws_once(svg):
    assert len(svg('<g id="a"><rect width="9" height="9"/><use href="#a"/></g>').elements) == 1


def test_entities_that_multiply_are_refused(svg):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    with pytest.raises(InputError, match="entities expand"):
        svg("<text>&e10;</text>", before=f'<!DOCTYPE svg [<!ENTITY e0 "laugh">{entities}]>')


def test_an_external_entity_is_not_read(svg, tmp_path):
    (tmp_path / "secret.txt").write_text("hunter2")
    with pytest.raises(InputError, match="external entities") as caught:
        svg("<text>&e;</text>", before=f'<!DOCTYPE svg [<!ENTITY e SYSTEM "{(tmp_path / "secret.txt").as_uri()}">]>')
    assert "hunter2" not in str(caught.value)


def test_no_picture_is_read_from_outside_the_folder(svg, pixels, tmp_path):
    secret = tmp_path / "secret.png"
    Image.new("RGB", (8, 8), "red").save(secret)
    (tmp_path / "design").mkdir()
    (tmp_path / "design" / "link.png").symlink_to(secret)
    image = f'<image width="8" height="8" href="{secret}"/>'
    nested = f'<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8">{image}</svg>'
    hrefs = [secret, secret.as_uri(), "../secret.png", "%2e%2e/secret.png", "link.png"]
    hrefs.append(f"data:image/svg+xml;base64,{base64.b64encode(nested.encode()).decode()}")
    flood = f'<filter id="f"><feImage href="{secret}"/></filter><rect width="400" height="300" filter="url(#f)"/>'
    design = svg("".join(map(PICTURE.format, hrefs)) + flood)
    assert (pixels(design) == 255).all()
    assert "not in the design's folder" in design.notes[-1]


def test_a_linked_picture_goes_with_the_result(svg, saved, pixels, tmp_path):
    (tmp_path / "design" / "my photos").mkdir(parents=True)
    photo = tmp_path / "design" / "my photos" / "a.png"
    Image.new("RGB", (8, 8), "red").save(photo)
    assert pixels(saved(svg(PICTURE.format("my%20photos/a.png")), width=500))[100, 100].tolist() == [255, 0, 0]
    absolute = svg(PICTURE.format(photo.as_uri()))
    assert pixels(absolute)[100, 100].tolist() == [255, 0, 0]
    assert photo.as_uri().encode() in saved(absolute, width=500).source.data


def test_the_drawing_runs_nothing_and_fetches_nothing(svg):
    design = svg(
        "<style>@import url(x.css); rect{fill:url(x.svg#a); cursor:u\\72l(x.png)}</style><script>alert(1)</script>"
        '<a href="javascript:alert(1)"><rect onclick="alert(1)" width="9" height="9" filter="URL(x.svg#f)"/></a>'
        '<use href="x.svg#a"/><foreignObject><p>x.</p></foreignObject><set attributeName="href" to="x.svg"/>',
        'width="90" height="90" onload="alert(1)"',
    )
    markup = to_svg(design.page, design.assets)
    assert '<rect width="9"' in markup
    assert not re.search(r"alert|x\.(css|svg|png|<)", markup)


def test_damaged_values_never_crash(each_sample, saved, tmp_path):
    chance, text = random.Random(3), each_sample.source.data.decode()
    values = [match.span(1) for match in re.finditer(r'(?<!xmlns)(?<!xlink)="([^"]*)"', text[text.index("<svg") :])]
    junk = [
        "",
        "0",
        "-5",
        "1e999",
        "1e-30",
        "NaN",
        "50%",
        "url(#path-1)",
        "#g600",
        "scale(0)",
        "rotate(90)",
        "none",
        "M",
    ]
    opened = 0
    for _ in range(15):
        damaged, offset = text, text.index("<svg")
        for start, end in sorted(chance.sample(values[8:], 12), reverse=True):
            damaged = damaged[: offset + start] + chance.choice(junk) + damaged[offset + end :]
        Path(tmp_path, "in.svg").write_text(damaged, encoding="utf-8")
        try:
            design = layloom.load(tmp_path / "in.svg")
        except InputError:
            continue
        opened += 1
        assert page_from_dict(design.to_dict()) == design.page
        changes = {e.id: {"box": (5, 5, e.rect.width * 0.7, e.rect.height * 1.1)} for e in design.elements}
        assert saved(design, changes, width=500).page.width == 500
    assert opened > 5
