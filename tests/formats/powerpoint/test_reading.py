import contextlib
import io
import random
import re
import zipfile

import pytest
from PIL import Image

from layloom.document import InputError, page_from_dict, page_to_dict
from layloom.formats.pptx import package
from layloom.formats.pptx.canvases import rescaled


def test_placeholders_inherit_their_place_and_type(design):
    page = design.pages[0]
    title, body = page["title"], page["body"]
    assert (page.domain, page.width, page.height) == ("slide", 960, 720)
    assert (title.type, title.box, title.align, title.font) == ("title", (48, 28.83, 864, 120), "center", "Calibri")
    assert title.font_size == pytest.approx(44 * 4 / 3, abs=0.01)
    assert (body.type, body.text) == ("list", "Ship the reader and see the docs\nA detail")
    first, second = body.text_frame.lines
    assert [run.font_weight for run in first.runs] == [None, 700]
    assert second.runs[0].size == 28 / 32 and second.indent > first.indent


def test_master_art_is_locked_and_empty_placeholders_are_left_out(design):
    assert design.pages[1].ids[:3] == ["background", "master.bar", "start"]
    assert design.pages[1]["master.bar"] == design.templates[0]["master.bar"]
    assert design.pages[1]["master.bar"].locked


def test_theme_colours_are_resolved_and_offered_as_the_brand(design):
    assert design.pages[1]["end"].color == "#953735"  # PowerPoint's "Accent 2, Darker 25%".
    assert design.pages[1]["start"].color == "#ffffff"
    assert "#c0504d" in design.brand.colors and design.brand.fonts == ("Calibri", "Calibri")
    assert any("Calibri as Roboto" in note for note in design.notes)


@pytest.mark.parametrize(("name", "color"), [("dkBlue", "#00008b"), ("ltBlue", "#add8e6"), ("medPurple", "#9370db")])
def test_shortened_names_of_colours_are_read(kit, deck_bytes, name, color):
    parts, slide = kit.parts(deck_bytes), "ppt/slides/slide2.xml"
    named = f'<a:prstClr val="{name}"/>'.encode()
    parts[slide] = re.sub(rb'<a:schemeClr val="accent2">.*?</a:schemeClr>', named, parts[slide])
    assert kit.read(kit.zipped(parts)).pages[1]["end"].color == color


def test_groups_scale_and_turn_their_members(design):
    label = design.pages[1]["label"]
    # The group doubles it, and a quarter turn about (400, 500) takes its centre from (300, 440) to (460, 400).
    assert (label.box, label.rotation, label.parent) == ((360, 360, 200, 80), 90, "inner")
    assert design.pages[1]["outer"].keep_aspect
    assert design.pages[1]["arrow"].drawn.connects == ("start", "end")


def test_a_picture_is_given_as_it_is_cropped(design):
    picture = Image.open(io.BytesIO(design.assets.read(design.pages[2]["photo"].image)))
    assert picture.getcolors() == [(400, (0, 0, 255))]


def test_tables_charts_and_upright_text(design):
    page = design.pages[2]
    assert page["table"].text.splitlines()[3] == "Cell number 3"
    assert (page["chart"].type, page["chart"].keep_aspect) == ("figure", True)
    assert (page["side"].rotation, page["side"].box) == (90, (-80, 420, 300, 60))


def test_pages_survive_json(design):
    assert all(page_from_dict(page_to_dict(page)) == page for page in (*design.pages, *design.templates))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.7", "but a PDF"),
        (bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600), r"old binary format \(\.ppt\)"),
        (bytes.fromhex("d0cf11e0a1b11ae1") + "EncryptedPackage".encode("utf-16-le"), "it is encrypted"),
    ],
)
def test_other_files_are_refused_with_the_cause(kit, data, cause):
    with pytest.raises(InputError, match=cause):
        kit.read(data)


def test_damaged_archives_are_refused(kit, deck_bytes):
    parts, slide = kit.parts(deck_bytes), "ppt/slides/slide1.xml"
    entity = re.sub(rb"\?>", b'?><!DOCTYPE a [<!ENTITY e SYSTEM "secret.txt">]>', parts[slide], count=1)
    cases = {
        "truncated": deck_bytes[: len(deck_bytes) // 2],
        "no presentation": kit.zipped({"notes.txt": b"hello"}),
        "a Word document": kit.zipped(parts | {"ppt/presentation.xml": b"<document/>"}),
        "slide 1 is missing": kit.zipped({name: data for name, data in parts.items() if name != slide}),
        "cannot be parsed": kit.zipped(parts | {slide: parts[slide][:300]}),
        "DOCTYPE": kit.zipped(parts | {slide: entity}),
    }
    for cause, data in cases.items():
        with pytest.raises(InputError, match=cause):
            kit.read(data)


def test_an_archive_that_expands_too_far_is_refused_unread(kit, deck_bytes):
    stream = io.BytesIO(deck_bytes)
    with zipfile.ZipFile(stream, "a") as archive:
        archive.writestr("ppt/media/large.bin", b"0")
        archive.getinfo("ppt/media/large.bin").file_size = package.ALWAYS_ALLOWED
    with pytest.raises(InputError, match="past the limit of 256 MB"):
        kit.read(stream.getvalue())


def test_a_linked_picture_is_not_fetched(kit, deck_bytes):
    parts, name = kit.parts(deck_bytes), "ppt/slides/_rels/slide3.xml.rels"
    parts[name] = re.sub(rb'Target="../media/[^"]*"', b'Target="file:///photo.png" TargetMode="External"', parts[name])
    assert not kit.read(kit.zipped(parts)).pages[2]["photo"].image


def test_odd_values_are_read_or_refused_but_never_crash(kit, deck_bytes):
    rng, parts = random.Random(0), kit.parts(deck_bytes)
    names = [name for name in parts if re.search(r"(slide|Master|Layout2|presentation)\d?\.xml$", name)]
    values = (b"0", b"-5", b"", b"nan", b"1e99", b"999999999999", b"50%", b"x")
    for _ in range(15):
        spoil = lambda match: b'="%s"' % rng.choice(values) if rng.random() < 0.1 else match[0]  # noqa: E731
        spoilt = parts | {name: re.sub(rb'(?<!version)="-?\d+"', spoil, parts[name]) for name in names}
        with contextlib.suppress(InputError):
            odd = kit.read(kit.zipped(spoilt))
            kit.patch(odd.with_pages(rescaled(page, 540, 960, stretch=True) for page in odd.pages))
            assert len(odd.pages) == 3
