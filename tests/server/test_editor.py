"""The editor's main journeys, in Chromium."""

import io
import json
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

import layloom

HOSTILE = """<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300" onload="window.ran = 1">
  <style>@import url({0}loaded-sheet); rect {{ fill: #eee; filter: url({0}loaded-filter) }}</style>
  <script>window.ran = 1</script>
  <a href="javascript:window.ran = 1"><rect width="400" height="300" onclick="window.ran = 1"/></a>
  <image href="{0}loaded-picture" width="50" height="50" onerror="window.ran = 1"/>
  <use href="{0}loaded-use#a"/>
  <foreignObject width="99" height="99"><img xmlns="http://www.w3.org/1999/xhtml" src="{0}loaded-html"/></foreignObject>
  <text id="&lt;b onclick=x&gt;" x="20" y="150" font-size="14">&lt;img src=loaded-text onerror="ran=1"&gt;</text>
</svg>"""


def press(tab, name, role="button"):
    tab.get_by_role(role, name=name, exact=True).click()


def choose(tab, layer, **options):
    tab.locator("#layers").get_by_role("button", name=layer, exact=True).click(**options)


def drawn(tab, name):
    return tab.locator(f'#paper [id="{name}"]')


def start(tab, server, example, *elements):
    tab.goto(server.url + "#home")
    press(tab, example)
    expect(tab.locator("#paper svg").first).to_be_visible()
    for element in elements:
        choose(tab, element)


def drag(tab, source, dx, dy):
    box = source.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    tab.mouse.move(x, y)
    tab.mouse.down()
    tab.mouse.move(x + dx, y + dy, steps=2)
    tab.mouse.up()


def exported(tab, kind):
    press(tab, "Export")
    with tab.expect_download() as download:
        tab.get_by_role("menuitem", name=kind).first.click()
    return Path(download.value.path()).read_bytes()


def document(tab):
    return layloom.load(json.loads(exported(tab, "JSON"))).page


def drop(tab, name, data):
    script = """([name, bytes]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }"""
    tab.evaluate(script, [name, list(data)])


def test_edits_outlive_a_reload_and_a_restart_and_only_save_writes_the_file(tab, server):
    file = server.folder / "festival.svg"
    original = file.read_bytes()
    tab.goto(server.url)
    expect(drawn(tab, "dates")).to_be_visible()
    with tab.expect_response("**/draft"):
        drag(tab, drawn(tab, "dates"), 0, -25)
    top = float(tab.get_by_label("Y", exact=True).input_value())

    tab.reload()
    press(tab, "Undo")
    expect(tab.get_by_role("button", name="Undo")).to_be_disabled()
    assert document(tab)["dates"].box == layloom.load(file).page["dates"].box
    press(tab, "Redo")

    server.stop()
    choose(tab, "name")
    tab.get_by_label("Text", exact=True).fill("Paper Boats")
    tab.keyboard.press("Tab")
    expect(tab.get_by_text("Kept in this browser only")).to_be_visible()
    tab.goto("about:blank")
    server.start()
    tab.goto(server.url)
    expect(drawn(tab, "name")).to_have_text("Paper Boats")
    assert file.read_bytes() == original

    press(tab, "Save")
    expect(tab.get_by_text("Saved festival.svg.")).to_be_visible()
    saved = layloom.load(file).page
    assert (saved["name"].text, saved["dates"].rect.y) == ("Paper Boats", pytest.approx(top, abs=0.1))
    assert top < 100
    assert exported(tab, "SVG") == file.read_bytes()

    file.write_bytes(original)
    press(tab, "Save")
    expect(tab.get_by_role("alert")).to_contain_text("another program has changed festival.svg")
    assert file.read_bytes() == original


def test_building_a_design_by_hand(tab, server):
    start(tab, server, "Blank square post")
    press(tab, "Rectangle")
    drag(tab, drawn(tab, "rectangle"), 4, -150)  # Near enough to the middle to snap back to it.
    drag(tab, tab.locator('[data-side="0,1"]'), 0, -40)
    press(tab, "Text")
    expect(tab.get_by_label("Text of Your text")).to_be_focused()
    tab.keyboard.insert_text("<b>Hi</b>")
    tab.keyboard.press("Escape")
    expect(drawn(tab, "text")).to_have_text("<b>Hi</b>")
    for keys in (
        "Control+a",
        "Control+g",
        "Shift+ArrowRight",
        "l",
        "ArrowRight",
        "o",
        "Delete",
        "Control+z",
        "Control+y",
    ):
        tab.keyboard.press(keys)
    Image.new("RGB", (20, 10), "red").save(picture := io.BytesIO(), "PNG")
    drop(tab, "red.png", picture.getvalue())
    expect(drawn(tab, "picture")).to_be_visible()

    page = document(tab)
    assert page.ids == ["background", "group", "rectangle", "text", "picture"]
    assert (page["group"].locked, page["text"].parent, page["rectangle"].rect.center_x) == (True, "group", 550)
    assert page["rectangle"].rect.y < 200 > page["rectangle"].rect.height
    assert Image.open(io.BytesIO(exported(tab, "PNG"))).convert("RGB").getpixel((540, 540)) == (255, 0, 0)


def test_asking_previewing_and_accepting(tab, server):
    start(tab, server, "Poster", "title")
    before = document(tab)
    press(tab, "Suggest font")
    offer = tab.locator("#strip").get_by_role("button", name="Use ").first
    family = offer.get_attribute("aria-label").removeprefix("Use ")
    offer.hover()
    expect(drawn(tab, "title").locator("text")).to_have_attribute("font-family", f"'{family}', sans-serif")
    expect(tab.get_by_role("button", name="Undo")).to_be_disabled()
    offer.click()
    assert document(tab) == before.with_elements(
        e.replace(font=family) if e.id == "title" else e for e in before.elements
    )

    press(tab, "Resize")
    for name in ("Instagram post", "A4 794"):
        tab.get_by_role("checkbox", name=name).uncheck()
    press(tab, "Show side by side")
    expect(tab.get_by_role("button", name="Use Instagram story")).to_be_visible()
    press(tab, "Use Facebook post")
    assert document(tab).canvas[2:] == (1200, 630)
    press(tab, "Similar", "tab")
    expect(tab.locator(".match")).to_have_count(3)


def test_an_uploaded_example_is_followed_and_found_until_it_is_removed(tab, server, tmp_path):
    start(tab, server, "App screen")
    page = document(tab)
    example = page.with_elements(e.replace(box=(24, 580, 312, 48)) if e.id == "submit" else e for e in page.elements)
    example = example.with_elements(
        e.replace(box=(24, 512, 312, 20)) if e.id == "terms" else e for e in example.elements
    )
    layloom.save(example, path := tmp_path / "house.json")
    with tab.expect_file_chooser() as chooser:
        press(tab, "Add to your examples")
    chooser.value.set_files(path)
    expect(tab.get_by_label("Follow my examples")).to_be_checked()
    choose(tab, "submit")
    choose(tab, "terms", modifiers=["Shift"])
    press(tab, "Layout")
    tab.locator("#strip").get_by_role("button", name="Use ").first.click()
    assert document(tab)["submit"].rect.y == pytest.approx(580, abs=3)

    press(tab, "Similar", "tab")
    expect(tab.locator(".match")).to_contain_text(["house.json"])
    press(tab, "Design", "tab")
    tab.keyboard.press("Escape")
    press(tab, "Remove house.json")
    expect(tab.get_by_label("Follow my examples")).to_have_count(0)


def test_relations_in_the_matrix_and_on_the_canvas(tab, server):
    start(tab, server, "Poster")
    press(tab, "Relations", "tab")
    expect(tab.get_by_role("checkbox", name="photo above date")).to_contain_class("suggested")
    expect(tab.locator(".arrow.suggested").first).to_be_visible()
    with tab.expect_response("**/solve"):
        press(tab, "title above photo", "checkbox")
    expect(tab.locator(".arrow.stated")).to_have_count(3)
    page = document(tab)
    assert page["title"].rect.bottom <= page["photo"].rect.y

    press(tab, "pitch above title", "checkbox")
    for lit in (".culprit", ".arrow.clash", ".cell.clash"):
        expect(tab.locator(lit)).to_have_count(2)
    with tab.expect_response("**/solve"):
        press(tab, "Drop: title above pitch")
    expect(tab.get_by_role("alert")).to_have_count(0)
    with tab.expect_response("**/ask"):
        press(tab, "Shuffle")
    shuffled = document(tab)
    assert shuffled["pitch"].rect.bottom <= shuffled["title"].rect.y + 1.35
    assert (len(shuffled.stated), shuffled["photo"].box != page["photo"].box) == (3, True)


def test_each_finding_has_a_fix(tab, server):
    start(tab, server, "Slide, in need of a tidy")
    tab.locator(".pin").first.click()
    for kind in ("Low contrast", "Nearly aligned: lead"):
        (fix := tab.get_by_role("button", name=f"Fix {kind}")).first.click()
        expect(fix).to_have_count(0)
    assert not [finding for finding in layloom.check(document(tab)) if "lead" in finding.elements]


def test_a_deck_opens_with_its_pages_and_exports_as_a_deck(tab, server, tmp_path):
    text = {"id": "words", "type": "text", "box": [80, 80, 600, 80], "font_size": 48}
    pages = [layloom.load({"width": 960, "height": 540, "elements": [text | {"text": t}]}).page for t in ("One", "Two")]
    layloom.save(layloom.Design(tuple(pages)), path := tmp_path / "deck.pptx")
    tab.goto(server.url + "#home")
    with tab.expect_file_chooser() as chooser:
        press(tab, "Open a design…")
    chooser.value.set_files(path)
    press(tab, "Page 2")
    expect(drawn(tab, "words")).to_have_text("Two")
    box = drawn(tab, "words").bounding_box()
    tab.mouse.dblclick(box["x"] + 10, box["y"] + 10)
    tab.keyboard.insert_text("Zwei")
    path.write_bytes(exported(tab, "PowerPoint"))
    assert [page["words"].text for page in layloom.load(path).pages] == ["One", "Zwei"]


def test_a_heavy_svg_is_dragged_on_a_layer_and_its_layers_are_named_by_their_words(tab, server):
    dots = "".join(f'<circle cx="{20 + k % 20 * 4}" cy="{200 + k // 20 * 4}" r="3"/>' for k in range(400))
    words = '<text id="text3513" transform="scale(2)" x="80" y="40" font-size="12">Hello</text>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300"><g id="dots">{dots}</g>{words}</svg>'
    tab.goto(server.url + "#home")
    expect(tab.get_by_role("button", name="Open a design…")).to_be_visible()
    drop(tab, "heavy.svg", svg.encode())
    choose(tab, "Hello")
    before = drawn(tab, "text3513").bounding_box()
    tab.keyboard.down("Alt")
    tab.mouse.move(before["x"] + 20, before["y"] + 10)
    tab.mouse.down()
    tab.mouse.move(before["x"] + 20, before["y"] + 70)
    assert tab.locator("#paper .lifted text").bounding_box()["y"] == pytest.approx(before["y"] + 60, abs=2)
    tab.mouse.up()
    top = "paper => paper.shadowRoot.querySelector('text').getBoundingClientRect().y"  # A redraw may come any time.
    assert tab.locator("#paper").evaluate(top) == pytest.approx(before["y"] + 60, abs=2)


def test_a_hostile_svg_is_inert_and_a_bad_file_leaves_it_open(tab, server):
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(server.url + "#home")
    expect(tab.get_by_role("button", name="Open a design…")).to_be_visible()
    drop(tab, "<i>.svg", HOSTILE.format(server.url).encode())
    expect(tab.locator("#paper text")).to_have_text('<img src=loaded-text onerror="ran=1">')
    choose(tab, "<b onclick=x>")
    expect(tab.locator("#panel h2").first).to_have_text("<b onclick=x>")
    expect(tab.locator("#paper").locator("script, foreignObject, a, image, [onclick], [onload]")).to_have_count(0)

    drop(tab, "broken.json", b'{"width": 10,')
    expect(tab.get_by_role("alert")).to_contain_text("broken.json: malformed JSON")
    expect(tab.get_by_role("heading", level=1)).to_have_text("<i>.svg")
    expect(tab.locator("#paper text")).to_be_visible()
    assert tab.evaluate("window.ran") is None
    assert not [url for url in requests if "loaded-" in url]
