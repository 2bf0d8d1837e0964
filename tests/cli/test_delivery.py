import json
from pathlib import Path

import pytest
from fontTools.ttLib import TTFont
from PIL import Image
from pptx import Presentation
from typer.testing import CliRunner

import layloom
from layloom.cli import app
from layloom.typography import font_book

FESTIVAL = str(Path(__file__).parents[2] / "examples" / "festival.svg")
DUMP = """<hierarchy rotation="0"><node class="android.widget.FrameLayout" bounds="[0,0][1080,1920]">
<node class="android.widget.Button" text="Go" clickable="true" bounds="[100,100][500,250]"/></node></hierarchy>"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    deck = Presentation()
    for title in ("One", "Two", "Three"):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, "Some words about it"
    deck.save("deck.pptx")

    def invoke(command):
        done = CliRunner().invoke(app, command.split(), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done

    return invoke


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*.*"))


def test_several_sizes_go_to_a_folder_with_a_sheet(run):
    Path("in.svg").write_bytes(Path(FESTIVAL).read_bytes())
    done = run("resize in.svg --to 4:3 --to a4,300x600 -o out --json")
    assert names("out") == ["300x600.svg", "4-3.svg", "a4.svg", "sheet.png"]
    assert [json.loads(line)["to"] for line in done.stdout.splitlines()] == ["4-3", "a4", "300x600"]
    assert layloom.load("out/300x600.svg").page.canvas[2:] == (300, 600)
    run("resize in.svg --to 1:1 --to a4 -n 2 -o more")
    assert names("more") == ["1-1/1.svg", "1-1/2.svg", "a4/1.svg", "a4/2.svg", "sheet.png"]


def test_a_deck_is_one_job_with_one_report_and_each_note_once(run):
    done = run("resize deck.pptx --to 9:16 -o out.pptx --json")
    assert {change["page"] for change in json.loads(done.stdout)["changes"]} == {1, 2, 3}
    assert done.stderr.count("Calibri") == 1
    deck = Presentation("out.pptx")
    assert deck.slide_height / deck.slide_width == pytest.approx(16 / 9, rel=1e-3) and len(deck.slides) == 3
    assert all(s.left + s.width <= deck.slide_width for layout in deck.slide_layouts for s in layout.placeholders)


def test_a_job_on_one_page_keeps_the_others_and_convert_drops_them(run):
    before = layloom.load("deck.pptx").pages
    run("fill deck.pptx --page 2 --mask color --palette #aa0000 -o out.pptx")
    first, second, third = layloom.load("out.pptx").pages
    assert (first, third) == (before[0], before[2]) and "#aa0000" in {e.color for e in second.elements}
    for command in ("convert deck.pptx --page 3 -o one.pptx", "tidy deck.pptx --page 3 -o one.json"):
        run(command)
        assert "Three" in {element.text for element in layloom.load(command.split()[-1]).elements}


def test_json_lines_are_resized_line_for_line_to_each_size(run):
    run("convert deck.pptx -o deck.jsonl")
    run("resize deck.jsonl --to 1:1 --to 400x800 -o out")
    assert [page.canvas[2:] for page in layloom.load("out/400x800.jsonl").pages] == [(400, 800)] * 3
    run("tidy deck.jsonl --page 1 -o again.pptx")
    assert len(Presentation("again.pptx").slides) == 3


def test_an_imported_file_gives_json_and_is_never_replaced(run):
    Path("dump.xml").write_text(DUMP)
    run("resize dump.xml --to 16:9 -n 1 -o out")
    assert names("out") == ["1.json", "sheet.png"]
    with pytest.raises(layloom.InputError):
        run("resize dump.xml --to 16:9 -o dump.xml")
    assert Path("dump.xml").read_text() == DUMP


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--to 1:1 --to 4:3 -o deck.pptx", "OUT is a folder"),
        ("--to 1:1 --to square -o out", "unknown preset"),
        ("--to 1:1 --page 4 -o out.pptx", "no page 4"),
        ("--to 100x100 --margin 60 -o out.pptx", "leaves no room"),
        ("--to 1:1 -o out.svg", "holds one page"),
    ],
)
def test_a_bad_request_writes_nothing(run, options, words):
    with pytest.raises(layloom.InputError, match=words):
        run(f"resize deck.pptx {options}")
    assert names(".") == ["deck.pptx"]


def test_a_finding_late_in_a_long_deck_is_on_the_marked_sheet(run, monkeypatch):
    monkeypatch.setattr("layloom.cli.looking._MARKED_PAGES", 2)
    deck = Presentation("deck.pptx")
    deck.slides[2].shapes.title.text = "Far too long " * 20
    deck.save("deck.pptx")
    assert CliRunner().invoke(app, ["check", "deck.pptx", "-o", "marks.png"]).exit_code == 1
    assert (225, 29, 72) in {color for _, color in Image.open("marks.png").getcolors(10**6)}  # The marks' red.


@pytest.mark.parametrize("command", ["inspect", "relations"])
def test_commands_that_only_read_measure_text_in_the_fonts_given(run, command):
    """The first text reaches past the second only in a font that is wider than its stand-in."""
    font = TTFont(font_book().resolve("Montserrat").font.face.path)
    for record in font["name"].names:
        record.string = record.toUnicode().replace("Montserrat", "Brand")
    Path("fonts").mkdir()
    font.save("fonts/brand.ttf")
    texts = '<text id="a" y="40" font-family="Brand">Wide letters</text><text id="b" x="92" y="90">Next</text>'
    Path("a.svg").write_text(f'<svg width="300" height="200">{texts}</svg>')
    assert run(f"{command} a.svg --fonts fonts").stdout != run(f"{command} a.svg").stdout


def test_filling_a_finished_design_says_how_to_open_it(run):
    assert "nothing is open" in run(f"fill {FESTIVAL} -o same.svg").stderr
    assert "nothing is open" not in run(f"fill {FESTIVAL} -o new.svg --mask color").stderr


@pytest.mark.parametrize("ink", ["white", "black"])
def test_words_on_a_clear_canvas_can_be_read_on_their_slide(run, ink):
    Path("a.svg").write_text(f'<svg width="400" height="200"><text x="20" y="99" fill="{ink}">Night</text></svg>')
    run("convert a.svg -o a.pptx")
    assert run("check a.pptx").stdout == "no findings\n"
