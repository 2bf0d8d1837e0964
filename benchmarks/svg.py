"""SVG files against their targets: opening, a save with no change, a move of one element, object counts and time.

    python benchmarks/svg.py FOLDER [--moves N] [--resize]

Moves are judged by Chromium, which must be on the PATH.
"""

import argparse
import html
import json
import random
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from lxml import etree

import layloom
from layloom.formats.svg import patch
from layloom.formats.svg.labels import ID
from layloom.typography import font_book

SIDE = 1000  # Pixels on the longer side of a render.

# For each case: how far each drawn node went, and how far the pixels of the element drawn alone went.
JUDGE = """
function boxes(svg, width, height) {
  const host = document.body.appendChild(document.createElement("div")), shadow = host.attachShadow({mode: "open"});
  const root = document.importNode(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement, true);
  if (!root.hasAttribute("viewBox")) {
    root.setAttribute("viewBox", `0 0 ${root.width.baseVal.value} ${root.height.baseVal.value}`);
  }
  root.style.cssText += `;position:absolute;left:0;top:0;width:${width}px;height:${height}px`;
  shadow.append(root);
  const drawn = [...root.querySelectorAll("path,rect,circle,ellipse,line,polygon,polyline,text,image,use")];
  const found = drawn.filter(node => !node.closest("defs,clipPath,mask,symbol,pattern,marker")).map(node =>
    [node.getBoundingClientRect(), node.closest("[data-layloom-id]")?.getAttribute("data-layloom-id")]);
  host.remove();
  return found;
}
async function ink(svg, width, height) {
  const image = new Image();
  await new Promise(done => { image.onload = done; image.src = "data:image/svg+xml," + encodeURIComponent(svg); });
  const paper = new OffscreenCanvas(width, height).getContext("2d");
  paper.drawImage(image, 0, 0, width, height);
  const pixels = paper.getImageData(0, 0, width, height).data, edges = [1e9, 1e9, -1e9, -1e9];
  for (let at = 0; at < width * height; at++) {
    if (pixels[4 * at + 3] > 8) {
      const x = at % width, y = (at - x) / width;
      edges[0] = Math.min(edges[0], x), edges[1] = Math.min(edges[1], y);
      edges[2] = Math.max(edges[2], x), edges[3] = Math.max(edges[3], y);
    }
  }
  return edges[0] < 1e9 ? edges : null;
}
(async () => {
  const errors = [];
  for (const {before, after, alone, moved, id, width, height, dx, dy} of CASES) {
    const old = boxes(before, width, height), now = boxes(after, width, height);
    let error = old.length == now.length ? 0 : 1e9;
    for (const [index, [box, owner]] of error ? [] : now.entries()) {
      const own = owner == id ? 1 : 0, was = old[index][0];
      if (box.width || box.height) {
        const slips = [box.left - was.left - own * dx, box.right - was.right - own * dx,
                       box.top - was.top - own * dy, box.bottom - was.bottom - own * dy];
        error = Math.max(error, ...slips.map(Math.abs));
      }
    }
    const first = await ink(alone, width, height), second = await ink(moved, width, height);
    for (let edge = 0; first && edge < 4; edge++) {
      const seen = [first[edge], second?.[edge]], step = edge % 2 ? dy : dx, last = (edge % 2 ? height : width) - 1;
      if (!second) error = 1e9;
      else if (seen.every(at => at > 0 && at < last)) error = Math.max(error, Math.abs(seen[1] - seen[0] - step));
    }
    errors.push(error);
  }
  document.body.textContent = "RESULT" + JSON.stringify(errors) + "END";
})();
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--moves", type=int, default=2, help="elements to move in each file, one at a time")
    parser.add_argument("--resize", action="store_true", help="also time read, resize to 1080x1920 and write")
    options = parser.parse_args()
    files = sorted(path for path in options.folder.rglob("*") if path.suffix.lower() == ".svg")
    counts, seconds, same, confined, errors = [], [], 0, [], []
    for path in files:
        start = time.process_time()
        design = layloom.load(path)
        if options.resize:
            patch(layloom.resize(design, to="1080x1920")[0], font_book())
        seconds.append(time.process_time() - start)
        counts.append(len(design.elements))
        same += patch(design, font_book()) == path.read_bytes()
        cases = moves(design, options.moves)
        confined += [changes_only(case["before"], case["after"], case["id"]) for case in cases]
        errors += judged(cases)
        worst = max(errors[len(errors) - len(cases) :], default=0)
        own = sum(confined[len(confined) - len(cases) :])
        print(
            f"{path.name:40} {counts[-1]:4} objects {seconds[-1]:5.2f} s  {own}/{len(cases)} confined  {worst:.2f} px"
        )
    print(f"\nOpened {len(files)}; saved byte for byte {same}")
    print(f"Objects: median {statistics.median(counts):g}, most {max(counts)}")
    print(f"Moves that change only the element's nodes: {sum(confined)} of {len(confined)}")
    print(f"Moves that Chromium draws within 1 px: {sum(error <= 1 for error in errors)} of {len(errors)}")
    print(f"Median CPU time to read{', resize and write' * options.resize}: {statistics.median(seconds):.2f} s")


def moves(design: layloom.Design, count: int) -> list[dict]:
    """Elements chosen at random, each moved by whole pixels towards the middle of the canvas."""
    page, scale = design.page, SIDE / max(design.page.width, design.page.height)
    movable = [element for element in page.elements if element.kind != "background"]

    def written(elements: list[layloom.Element]) -> str:
        data = patch(design.with_pages([page.with_elements(elements)]), font_book())
        return etree.tostring(parsed(data), encoding="unicode")

    cases = []
    for element in random.Random(0).sample(movable, min(count, len(movable))):
        x, y, width, height = box = element.rect
        dx, dy = 23 if box.center_x < page.width / 2 else -23, 17 if box.center_y < page.height / 2 else -17
        moved = element.replace(box=(x + dx / scale, y + dy / scale, width, height))
        files = {"before": page.elements, "after": [moved if e is element else e for e in page.elements]}
        files |= {"alone": [element], "moved": [moved]}
        size = {"width": round(page.width * scale), "height": round(page.height * scale)}
        cases.append({key: written(elements) for key, elements in files.items()} | size)
        cases[-1] |= {"id": element.id, "dx": dx, "dy": dy}
    return cases


def parsed(data: bytes) -> etree._Element:
    return etree.fromstring(data, etree.XMLParser(huge_tree=True))


def changes_only(before: str, after: str, name: str) -> bool:
    """Whether the trees differ in nothing but attributes of the element's own top nodes."""
    old, new = (list(parsed(text.encode()).iter(etree.Element)) for text in (before, after))
    return len(old) == len(new) and all(
        (a.tag, a.text, a.tail) == (b.tag, b.text, b.tail) and (a.items() == b.items() or b.get(ID) == name)
        for a, b in zip(old, new, strict=True)
    )


def judged(cases: list[dict]) -> list[float]:
    """Each case's worst error in pixels."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "judge.js").write_text(f"const CASES = {json.dumps(cases)};{JUDGE}")
        page = Path(folder, "judge.html")
        page.write_text('<!doctype html><body><script src="judge.js"></script>')
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--virtual-time-budget=60000", "--dump-dom"]
        flags += [f"--user-data-dir={folder}/profile", "--host-resolver-rules=MAP * ~NOTFOUND"]
        dom = subprocess.run(["chromium", *flags, page.as_uri()], capture_output=True, text=True, check=True).stdout
    return json.loads(html.unescape(re.findall("RESULT(.*)END", dom)[0]))


if __name__ == "__main__":
    main()
