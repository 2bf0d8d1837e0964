"""How many planted faults `check` finds, how much it says about untouched designs, and how long it takes.

python benchmarks/checks.py STORIES CRELLO RICO [--split val] [--sheet findings.png]
"""

import argparse
import io
import itertools
import random
import statistics
import time
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

from layloom.checks import KINDS, check_page
from layloom.datasets import read_dataset
from layloom.document import Assets, Color, Element, Rect, Relation
from layloom.render import Tile, contact_sheet, flow, to_png
from layloom.typography import font_book, ink, measure, text_size

FONTS = font_book()

# Each planter takes a page, one of its elements, its assets and a random source. It returns the spoilt page, or None
# if that element cannot have the fault. Planters use only geometry, text measurement and pixels, never the checks.


def is_copy(element):
    """Upright, solid words."""
    upright = not element.rotation and (element.opacity or 1) >= 0.9
    return element.kind == "text" and upright and len((element.text or "").strip()) > 2


def letters(page, element):
    return ink(element.replace(font_size=text_size(element, FONTS, page)), FONTS)


def swapped(page, element):
    return page.with_elements(element if other.id == element.id else other for other in page.elements)


def moved(page, element, across, down):
    x, y, width, height = element.rect
    return swapped(page, element.replace(box=(x + across, y + down, width, height)))


def meets(a, b):
    return a.x < b.right and b.x < a.right and a.y < b.bottom and b.y < a.bottom


def holds(a, b):
    return a.x <= b.x and a.y <= b.y and a.right >= b.right and a.bottom >= b.bottom


def earlier(page, element):
    return page.elements[: page.ids.index(element.id)]


def behind_dialog(page):
    return any(element.kind in ("modal", "drawer") for element in page.elements)


def overfilled(page, element, grow):
    """Grown until it needs half as much height again as its box has, and at least one line more."""
    if not is_copy(element) or not element.font_size:
        return None
    while True:
        element = grow(element)
        block = measure(element, FONTS)
        if block.height >= max(1.5 * element.rect.height, element.rect.height + block.height / len(block.lines)):
            return swapped(page, element)


def longer_copy(page, element, assets, rng):
    words = itertools.cycle((element.text or "").split())
    return overfilled(page, element, lambda e: e.replace(text=f"{e.text} {next(words)}"))


def larger_type(page, element, assets, rng):
    return overfilled(page, element, lambda e: e.replace(font_size=e.font_size * 1.25))


def text_on_text(page, element, assets, rng):
    """Its first line is put on another text's first line."""
    others = [other for other in page.elements if is_copy(other) and other is not element]
    if not is_copy(element) or not others or behind_dialog(page):
        return None
    other = rng.choice(others)
    ours, theirs = (
        letters(page, e.replace(text=measure(e, FONTS, size=text_size(e, FONTS, page)).lines[0]))
        for e in (element, other)
    )
    across = theirs.center_x - ours.center_x + rng.uniform(-0.2, 0.2) * min(ours.width, theirs.width)
    return moved(page, element, across, theirs.center_y - ours.center_y)


def text_hidden(page, element, assets, rng):
    """An opaque shape is painted over 50% to 100% of its width."""
    if not is_copy(element) or behind_dialog(page):
        return None
    x, y, width, height = letters(page, element)
    box = (x, y - height / 4, width * rng.uniform(0.5, 1), height * 1.5)
    return page.with_elements([*page.elements, Element(id="planted", type="shape", box=box, color="#3366cc")])


def text_astride(page, element, assets, rng):
    """It is moved across a side of a picture, with 35% to 65% of its width on it."""
    if not is_copy(element) or behind_dialog(page):
        return None
    words, before = letters(page, element), earlier(page, element)
    for place, picture in enumerate(before):
        box = picture.rect
        if picture.kind != "image" or picture.rotation or (picture.opacity or 1) < 0.9:
            continue
        x = rng.choice([box.x, box.right]) - words.width * rng.uniform(0.35, 0.65)
        target = Rect(x, box.center_y - words.height / 2, words.width, words.height)
        clear = not any(meets(e.rect.rotated(e.rotation or 0), target) for e in before[place + 1 :] if e.kind != "text")
        if clear and holds(page.canvas, target) and box.height >= words.height and box.width >= words.width:
            return moved(page, element, target.x - words.x, target.y - words.y)
    return None


def paragraph_on_art(page, element, assets, rng):
    """A picture in the colour of its letters is slid under the last 15% to 28% of a paragraph's height."""
    if not is_copy(element) or len(element.text) < 100 or not element.color or behind_dialog(page):
        return None
    x, y, width, height = words = letters(page, element)
    if not holds(page.canvas, words) or len(measure(element, FONTS).lines) < 4:
        return None
    box = (x, y + height * (1 - rng.uniform(0.15, 0.28)), width, height)
    elements, picture = list(page.elements), Element(id="planted", type="image", box=box, color=element.color)
    elements.insert(page.ids.index(element.id), picture)
    return page.with_elements(elements)


def siblings_collide(page, element, assets, rng):
    """It is moved 30% to 70% over a sibling of its type and about its size."""
    box = element.rect
    if element.kind in ("text", "shape", "background", "background_image") or element.rotation:
        return None
    for other in page.elements:
        alike = other.kind == element.kind and other.parent == element.parent and not other.rotation
        if alike and not meets(box, other.rect) and all(0.7 < box[n] / max(other.rect[n], 1) < 1.4 for n in (2, 3)):
            return moved(
                page, element, other.rect.x - box.x, other.rect.y - box.y + rng.uniform(0.3, 0.7) * other.rect.height
            )
    return None


def pushed_off(page, element, assets, rng):
    """30% to 70% of its words, or of a control, is pushed past an edge."""
    if not is_copy(element) and element.kind not in ("icon", "text_button", "input", "checkbox"):
        return None
    box, share = letters(page, element) if is_copy(element) else element.rect, rng.uniform(0.3, 0.7)
    left, top = -box.x - share * box.width, -box.y - share * box.height
    right, bottom = page.width - box.right + share * box.width, page.height - box.bottom + share * box.height
    return moved(page, element, *rng.choice([(left, 0), (right, 0), (0, top), (0, bottom)]))


def faded_text(page, element, assets, rng):
    """Its colour is set to within a ratio of 1.1 to 2 of the plain ground that is drawn under it."""
    if not is_copy(element) or not element.color or not holds(page.canvas, box := letters(page, element)):
        return None
    before = [other for other in earlier(page, element) if other.kind != "text"]
    for other in reversed(before):
        if meets(other.rect.rotated(other.rotation or 0), box):
            if not other.image and (other.kind == "image" or other.alt or not other.color):
                return None  # Only a placeholder is drawn there, so the fault might not be real.
            if holds(other.rect, box) and not other.rotation and other.opacity == 1:
                break
    picture = Image.open(io.BytesIO(to_png(page.with_elements(before), assets, longest_side=400))).convert("RGB")
    ground = np.asarray(picture.crop([round(edge * picture.width / page.width) for edge in box.edges])) / 255
    if not ground.size or ground.std(axis=(0, 1)).max() > 0.03:
        return None
    under, ratio = Color(*ground.mean(axis=(0, 1)).tolist()), rng.uniform(1.1, 2)
    toward = Color(1, 1, 1) if under.luminance < 0.2 else Color(0, 0, 0)
    color = next(c for step in range(100) if (c := toward.over(under, step / 100)).contrast(under) >= ratio)
    return swapped(page, element.replace(color=color.hex))


def nudged(page, element, assets, rng):
    """It is moved 1% to 2% of the canvas's shorter side out of a left-aligned column."""
    side = min(page.width, page.height)

    def in_column(e):
        flush = e.kind != "background" and (e.align or "left") == "left"
        return flush and not e.rotation and abs(e.rect.x - element.rect.x) < side / 1000 and e.rect.width > side / 20

    column = [other for other in page.elements if in_column(other) and not meets(other.rect, element.rect)]
    if element.rect.x <= 0 or not in_column(element) or not column:
        return None
    return moved(page, element, rng.choice([-1, 1]) * rng.uniform(0.01, 0.02) * side, 0)


def slipped(page, element, rng, least, most):
    """One of three or more of a type and size, in a column or a row, is moved out of it."""
    side, box = min(page.width, page.height), element.rect
    if element.kind == "background" or element.rotation or min(box[2:]) < side / 25 or not holds(page.canvas, box):
        return None
    like = [e.rect for e in page.elements if e.kind == element.kind and not e.rotation and not meets(e.rect, box)]
    like = [other for other in like if max(abs(other[n] - box[n]) for n in (2, 3)) < side / 1000]
    axes = [n for n in (0, 1) if sum(abs(other[n] - box[n]) < side / 1000 for other in like) >= 2]
    if not axes:
        return None
    step = rng.choice([-1, 1]) * rng.uniform(least, most) * side
    return moved(page, element, *((0, step) if rng.choice(axes) else (step, 0)))


def small_slip(page, element, assets, rng):
    """By 0.3% to 1% of the canvas's shorter side."""
    return slipped(page, element, rng, 0.003, 0.01)


def large_slip(page, element, assets, rng):
    """By 1% to 3%."""
    return slipped(page, element, rng, 0.01, 0.03)


def relation_broken(page, element, assets, rng):
    """A true `above` is stated, and the element is then moved 1% to 10% of the canvas too far down."""
    lower = [other for other in page.elements if other.rect.y >= element.rect.bottom and other is not element]
    if not lower:
        return None
    other = rng.choice(lower)
    stated = page.replace(relations=(Relation(element.id, "above", other.id),))
    return moved(stated, element, 0, other.rect.y - element.rect.bottom + rng.uniform(0.01, 0.1) * page.height)


PLANTERS = {
    "overflow": (longer_copy, larger_type),
    "overlap": (text_on_text, text_hidden, text_astride, paragraph_on_art, siblings_collide),
    "off_canvas": (pushed_off,),
    "contrast": (faded_text,),
    "misaligned": (nudged, small_slip, large_slip),
    "relation": (relation_broken,),
}


def named(findings, kind):
    return {name for finding in findings if finding.kind == kind for name in finding.elements}


def trials(pages, assets, kind, planter):
    """One fault per page, on an element that had no finding of that kind. Yields the page, its id, and if found."""
    rng = random.Random(planter.__name__)
    for page in pages:
        already = named(check_page(page, FONTS, assets), kind)
        for element in rng.sample(page.elements, len(page.elements)):
            if element.id not in already and (spoilt := planter(page, element, assets, rng)):
                yield spoilt, element.id, element.id in named(check_page(spoilt, FONTS, assets), kind)
                break


def report_planted(sets):
    print("| Kind | Fault |", " | ".join(sets), "| Found |\n" + "|---" * (len(sets) + 3) + "|")
    for kind, planters in PLANTERS.items():
        for planter in planters:
            results = [[hit for _, _, hit in trials(*data, kind, planter)] for data in sets.values()]
            cells = " | ".join(f"{sum(hits)}/{len(hits)}" if hits else "-" for hits in results)
            rate = sum(map(sum, results)) / max(sum(map(len, results)), 1)
            print(f"| `{kind}` | {planter.__name__.replace('_', ' ')} | {cells} | {rate:.1%} |")


def report_untouched(sets):
    print("\n| Untouched | Pages |", " | ".join(KINDS), "| Findings per page |\n" + "|---" * (len(KINDS) + 3) + "|")
    for name, (pages, assets) in sets.items():
        counts = Counter(finding.kind for page in pages for finding in check_page(page, FONTS, assets))
        cells = " | ".join(str(counts[kind]) for kind in KINDS)
        print(f"| {name} | {len(pages)} | {cells} | {counts.total() / len(pages):.2f} |")


def milliseconds(page, assets):
    check_page(page, FONTS, assets)  # Drafts of one request share their shaped text.
    start = time.perf_counter()
    check_page(page, FONTS, assets)
    return 1000 * (time.perf_counter() - start)


def report_speed(sets):
    times = [milliseconds(p, assets) for pages, assets in sets.values() for p in pages if 10 <= len(p.elements) <= 14]
    print(f"\n10 to 14 elements: median {statistics.median(times):.2f} ms over {len(times)} pages")
    pages, assets = sets["Crello"]
    elements = itertools.islice(itertools.cycle(e for page in pages for e in page.elements), 2000)
    pile = pages[0].with_elements(element.replace(id=f"e{n}") for n, element in enumerate(elements))
    print(f"2,000 elements piled on one canvas: {milliseconds(pile, assets):.0f} ms")


def findings_sheet(pages, assets):
    checked = ((page, check_page(page, FONTS, assets)) for page in pages)
    tiles = [
        Tile(page, assets, str(page.id), [(f.elements, f.kind) for f in found]) for page, found in checked if found
    ]
    return contact_sheet(flow(tiles[:40]))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("stories", "crello", "rico"):
        parser.add_argument(name, type=Path, help="the data set's folder")
    parser.add_argument("--split", default="val")
    parser.add_argument("--pages", type=int, default=600, help="the most pages to take from each set")
    parser.add_argument("--sheet", type=Path, help="draw the findings on untouched Stories pages to this PNG")
    args = parser.parse_args()
    sets = {}
    for name, folder in ("Stories", args.stories), ("Crello", args.crello), ("RICO", args.rico):
        pages = read_dataset(folder, args.split)
        sets[name] = random.Random(0).sample(pages, min(args.pages, len(pages))), Assets(folder)
    report_planted(sets)
    report_untouched(sets)
    report_speed(sets)
    if args.sheet:
        args.sheet.write_bytes(findings_sheet(*sets["Stories"]))


if __name__ == "__main__":
    main()
