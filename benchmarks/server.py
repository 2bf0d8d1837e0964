"""The editor in Chromium, and the HTTP API, against a `layloom serve` of its own. Run it on an idle machine."""

import argparse
import http.client
import itertools
import os
import shutil
import statistics
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright
from serving import post, serving

import layloom
from layloom.document import UNSET, page_to_dict

SLIDE = Path(layloom.__file__).parent / "server" / "examples" / "slide.json"  # It has 12 elements.

# Both are timed in the page, from the click to the frame after the result is in the DOM.
PAINTED = """async (control, isDone) => {
  const started = performance.now();
  control.click();
  do await new Promise(requestAnimationFrame);
  while (!isDone());
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - started;
}"""
RELATE = f"""(cell) => {{
  const picture = () => document.querySelector("#paper").shadowRoot.querySelector("svg");
  const old = picture();
  return ({PAINTED})(cell, () => picture() !== old);
}}"""
ASK = f"""async (chip) => {{
  const drawn = () => [...document.querySelectorAll("#strip li:not(.current) .picture")];
  const isDone = () => drawn().length && drawn().every((tile) => tile.shadowRoot.querySelector("svg"));
  return [await ({PAINTED})(chip, isDone), drawn().length];
}}"""
PLACES = "(cells) => cells.map((cell) => [cell.parentNode.sectionRowIndex, cell.cellIndex - 1])"
# The button is really down. A move is sent in each frame, as a hand on a mouse sends them.
DRAG = """async ([x, y, frames]) => {
  const times = [];
  for (let frame = 0; frame < frames; frame++) {
    const at = { clientX: x + 60 * Math.sin(frame / 10), clientY: y + 30 * Math.sin(frame / 7), buttons: 1 };
    dispatchEvent(new PointerEvent("pointermove", at));
    times.push(await new Promise(requestAnimationFrame));
  }
  return times;
}"""


@contextmanager
def editing(file):
    with serving(file) as (_, port), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        tab = browser.new_page(viewport={"width": 1440, "height": 900})
        tab.set_default_timeout(120_000)
        with tab.expect_response("**/check"):
            tab.goto(f"http://127.0.0.1:{port}/")
        yield tab
        browser.close()


def spread(times):
    return f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms, of {len(times)}"


def relation(options):
    """Each edit turns round an order that the layout has, so something must move."""
    times = []
    with editing(options.design) as tab:
        tab.get_by_role("tab", name="Relations").click()
        tab.locator(".matrix .suggested").first.wait_for()
        orders = tab.locator(".matrix td:has(.suggested)").evaluate_all(PLACES)
        for row, column in orders[:: -(-len(orders) // options.repeats)]:
            tab.wait_for_timeout(500)
            opposite = tab.locator(".matrix tbody tr").nth(column).locator("td").nth(row).locator("button")
            times.append(opposite.evaluate(RELATE))
            tab.wait_for_timeout(500)
            tab.keyboard.press("Control+z")
    print(f"a relation edit, to the new picture: {spread(times)}")


def alternatives(options):
    trials = []
    with editing(options.design) as tab:
        for _ in range(options.repeats):
            trials.append(tab.get_by_role("button", name="Layout", exact=True).evaluate(ASK))
            tab.keyboard.press("Escape")
            tab.wait_for_timeout(300)
    times, counts = zip(*trials, strict=True)
    print(f"{statistics.mean(counts):.1f} layouts, to their pictures: {spread(times)}")


def drag(options):
    """The largest element that is not a backdrop, one of middle size, and all of them."""
    page = layloom.load(options.svg).page
    by_size = sorted((e for e in page.elements if e.rect.area < 0.9 * page.canvas.area), key=lambda e: e.rect.area)
    cases = {"a middling element": by_size[len(by_size) // 2], "the largest": by_size[-1], "everything": by_size[-1]}
    with editing(options.svg) as tab:
        paper = tab.locator("#paper").bounding_box()
        scale = paper["width"] / page.width
        for name, element in cases.items():
            x, y = paper["x"] + scale * element.rect.center_x, paper["y"] + scale * element.rect.center_y
            tab.locator("#layers").get_by_title(element.id, exact=True).click()
            if name == "everything":
                tab.keyboard.press("Control+a")
            tab.mouse.move(x, y)
            tab.mouse.down()
            gaps = np.diff(tab.evaluate(DRAG, [x, y, 180]))
            if not tab.locator("#handles .size").count():
                raise SystemExit(f"{name}: nothing was dragged")
            tab.keyboard.press("Escape")
            tab.mouse.up()
            tab.wait_for_timeout(1000)
            print(f"dragging {name}: {1e3 / gaps.mean():.0f} frames/s, longest frame {gaps.max():.0f} ms")


def question(options):
    page = layloom.load(options.design).pages[0]
    return page_to_dict(page.with_elements(element.replace(box=None, parent=UNSET) for element in page.elements))


def overhead(options):
    """Pairs with the same seed. Each side has one thread, which is what a worker has."""
    os.environ["LAYLOOM_THREADS"] = "1"
    design, pairs = question(options), []
    with serving("--api-only") as (_, port):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        for seed in range(5 * options.repeats + 5):
            started = time.perf_counter()
            layloom.fill(design, seed=seed)
            between = time.perf_counter()
            if post(connection, {"design": design, "seed": seed}) != 200:
                raise SystemExit("fill failed")
            pairs.append((between - started, time.perf_counter() - between))
    python, served = 1e3 * np.array(pairs[5:]).T
    print(
        f"fill: median {np.median(python):.1f} ms in Python and {np.median(served):.1f} ms by HTTP; "
        f"the median difference of {len(python)} pairs is {np.median(served - python):.1f} ms"
    )


def load(options):
    design, seeds = question(options), itertools.count()

    def client(port, until):
        connection, statuses = http.client.HTTPConnection("127.0.0.1", port), []
        while time.perf_counter() < until:
            seed = next(seeds)  # A text differs in each request, so that a cache without a bound would show.
            note = {"id": "note", "type": "text", "text": f"No. {seed}", "font_size": 20}
            statuses.append(
                post(connection, {"design": design | {"elements": [*design["elements"], note]}, "seed": seed})
            )
        return statuses

    with serving("--api-only") as (server, port):
        client(port, time.perf_counter() + 1)
        for clients, seconds in ((1, options.seconds / 4), (16, options.seconds)):
            started, sizes = time.perf_counter(), []
            with ThreadPoolExecutor(clients) as threads:
                running = [threads.submit(client, port, started + seconds) for _ in range(clients)]
                while wait(running, timeout=min(seconds / 8, 1)).not_done:
                    sizes.append(sum(process.memory_info().rss for process in (server, *server.children())) / 1e6)
            statuses = [status for one in running for status in one.result()]
            peaks = ", ".join(f"{part.max():.0f}" for part in np.array_split(sizes, 4))
            print(
                f"{clients} at once for {seconds:g} s: {len(statuses) / (time.perf_counter() - started):.1f} fills/s, "
                f"{len(statuses) - statuses.count(200)} errors; peak MB by quarter: {peaks}"
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (relation, alternatives, drag, overhead, load)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("svg", type=Path, help="a large SVG to drag in")
    parser.add_argument("--design", type=Path, default=SLIDE, help="for the other parts")
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--repeats", type=int, default=20, help="of each edit")
    parser.add_argument("--seconds", type=float, default=120, help="of load")
    arguments = parser.parse_args()
    for name in arguments.only or parts:
        parts[name](arguments)
