import json

import pytest

import layloom


def node(kind, name, box, *children, **more):
    bounds = dict(zip(("x", "y", "width", "height"), box, strict=True))
    return {"id": "1:1", "type": kind, "name": name, "absoluteBoundingBox": bounds, "children": list(children), **more}


def solid(r, g, b, **more):
    return [{"type": "SOLID", "color": {"r": r, "g": g, "b": b, "a": 1}, **more}]


STYLE = {"fontFamily": "Roboto", "fontSize": 20, "fontWeight": 700, "lineHeightPx": 30, "textCase": "UPPER"}
LABEL = node("TEXT", "Label", (1040, 510, 120, 30), characters="Log in", style=STYLE, fills=solid(1, 1, 1))
SCREEN = node(
    "FRAME",
    "Home",
    (1000, 200, 400, 800),
    node(
        "FRAME",
        "Row",
        (1000, 490, 400, 70),
        node("INSTANCE", "Button", (1020, 500, 200, 50), LABEL, fills=solid(1, 0, 0)),
    ),
    node("GROUP", "Menu", (1010, 210, 24, 24), *[node("VECTOR", "Bar", (1010, 210, 24, 4), fills=solid(0, 0, 1))] * 3),
    node("RECTANGLE", "Photo", (1300, 300, 200, 100), fills=[{"type": "IMAGE"}]),
    node("RECTANGLE", "Photo", (1000, 300, 100, 100), fills=[{"type": "IMAGE"}]),
    node("RECTANGLE", "Hidden", (1000, 300, 100, 100), fills=solid(0, 0, 0), visible=False),
    node("RECTANGLE", "Unpainted", (1000, 300, 100, 100), fills=solid(0, 0, 0, visible=False)),
    node("RECTANGLE", "Scrolled away", (1000, 1100, 100, 100), fills=solid(0, 0, 0)),
    fills=solid(1, 1, 1),
    clipsContent=True,
)
FILE = {"document": {"type": "DOCUMENT", "children": [{"type": "CANVAS", "name": "Page 1", "children": [SCREEN]}]}}
DUMP = """<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<hierarchy rotation="0"><node class="android.widget.FrameLayout" bounds="[0,0][1080,2400]">
  <node class="android.widget.TextView" resource-id="app:id/heading" text="Café &amp; co" bounds="[40,80][640,160]"/>
  <node class="android.widget.ImageView" content-desc="Back" clickable="true" bounds="[960,80][1060,180]"/>
  <node class="androidx.recyclerview.widget.RecyclerView" bounds="[0,200][1080,2400]">
    <node class="android.widget.LinearLayout" bounds="[0,200][1080,400]">
      <node class="android.view.View" content-desc="Buy" clickable="true" bounds="[700,240][1200,360]"/>
    </node>
    <node class="android.widget.TextView" text="Scrolled away" bounds="[0,0][0,0]"/>
  </node>
</node></hierarchy>"""


@pytest.fixture
def read(tmp_path):
    def load(content, name="in.json", encoding="utf-8"):
        (tmp_path / name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode(encoding))
        return layloom.load(tmp_path / name)

    return load


@pytest.mark.parametrize("data", [FILE, {"nodes": {"1:1": {"document": SCREEN}, "9:9": None}}, SCREEN])
def test_a_figma_frame_becomes_the_things_that_are_seen_on_it(read, data):
    page = read(data).page
    assert (page.width, page.height, page.domain) == (400, 800, "ui")
    assert [(e.id, e.type, e.box) for e in page.elements] == [
        ("home", "background", (0, 0, 400, 800)),
        ("button", "shape", (20, 300, 200, 50)),
        ("label", "text", (40, 310, 120, 30)),
        ("menu", "icon", (10, 10, 24, 24)),
        ("photo", "image", (300, 100, 100, 100)),
        ("photo-2", "image", (0, 100, 100, 100)),
    ]
    label = page["label"]
    assert (label.text, label.parent, label.line_height, label.color) == ("LOG IN", "button", 1.5, "#ffffff")


def test_each_frame_is_a_page_and_loose_layers_make_one_more(read):
    turned = {"size": {"x": 40, "y": 10}, "relativeTransform": [[0, -1, 0], [1, 0, 0]], "fills": solid(0, 0, 0)}
    layers = [SCREEN, {"type": "SECTION", "children": [SCREEN]}, node("RECTANGLE", "Bar", (5, 5, 10, 40), **turned)]
    *frames, loose = read({"document": {"type": "CANVAS", "name": "Page", "children": layers}}).pages
    assert len(frames) == 2
    assert (loose["bar"].box, loose["bar"].rotation) == ((-15, 15, 40, 10), 90)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (DUMP, "utf-8"),
        (DUMP.replace("\n", "\r\n"), "utf-8-sig"),
        (DUMP.replace("UTF-8", "UTF-16"), "utf-16"),
        (DUMP, "utf-16"),  # As PowerShell's `>` saves it.
        (f"\n{DUMP}UI hierchary dumped to: /dev/tty\n", "utf-8"),
    ],
)
def test_a_uiautomator_dump_keeps_what_a_person_sees(read, text, encoding):
    page = read(text, "dump.XML", encoding).page
    assert [(e.id, e.type, e.box) for e in page.elements] == [
        ("heading", "text", (40, 80, 600, 80)),
        ("back", "icon", (960, 80, 100, 100)),
        ("list_item", "list_item", (0, 200, 1080, 200)),
        ("buy", "text_button", (700, 240, 380, 120)),
    ]
    assert (page["heading"].text, page["buy"].parent) == ("Café & co", "list_item")


def test_a_rico_screen_reads_from_its_annotation_or_its_hierarchy(read):
    label = {"class": "android.widget.TextView", "bounds": [10, 20, 110, 70], "text": "Hi", "content-desc": [None]}
    root = {"bounds": [0, 0, 1440, 2392], "children": [label | {"componentLabel": "Text"}]}
    for data in (root, {"activity": {"root": root | {"children": [label, None, label | {"visible-to-user": False}]}}}):
        assert [(e.type, e.text, e.box) for e in read(data).elements] == [("text", "Hi", (10, 20, 100, 50))]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ({"document": {"type": "DOCUMENT", "children": []}}, "in.json", "nothing visible"),
        ({"document": {"name": "x"}}, "in.json", "'type' is missing"),
        ({"nodes": [1]}, "in.json", "not a Figma file"),
        ({"bounds": "all"}, "in.json", "not a RICO screen"),
        (DUMP[:200], "in.xml", "malformed XML"),
        ("<svg/>", "in.xml", "uiautomator dump"),
        ("<hierarchy><node bounds='[0,0]'/></hierarchy>", "in.xml", "not a uiautomator dump"),
        ("<hierarchy>" + "<node bounds='[0,0][9,9]'>" * 5000, "in.xml", "nested more than 200 deep"),
    ],
)
def test_a_bad_import_names_the_file_and_the_cause(read, content, name, cause):
    with pytest.raises(layloom.InputError, match=f"{name}: .*{cause}"):
        read(content, name)


def test_an_imported_file_is_never_written_over(read, tmp_path):
    design = read(FILE)
    with pytest.raises(layloom.InputError, match="imported"):
        layloom.save(design, tmp_path / "in.json")
    assert json.loads((tmp_path / "in.json").read_text()) == FILE
    layloom.save(design, tmp_path / "out.json")
    assert layloom.load(tmp_path / "out.json").page == design.page
