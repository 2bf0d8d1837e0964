"""PowerPoint files against their targets.

python benchmarks/decks.py edits FOLDER...                  a save with no change, and a move of one element
python benchmarks/decks.py findings FOLDER... [--sheet PNG]  what `check` says of untouched slides

Moves are judged by LibreOffice and poppler, which must be on the PATH.
"""

import argparse
import io
import random
import subprocess
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

from lxml import etree

import layloom
from layloom.formats.folders import design_files
from layloom.formats.pptx import patch
from layloom.render import Tile, contact_sheet, flow
from layloom.typography import font_book

STEP, POINTS = (23, 17), 0.75  # Pixels across and down; and the points in a pixel.
SAMPLE = 36


def moved(design, rng, *, text):
    """A page, and the same with one element a step nearer the middle; and that step."""
    choices = [
        (page, element)
        for page in design.pages
        for element in page.elements
        if not element.locked and element.kind not in ("background", "group") and not element.parent
        if not text or (element.is_text and (element.text or "").strip())
    ]
    if not choices:
        return None
    page, element = rng.choice(choices)
    box = element.rect
    dx, dy = STEP[0] * (1 if box.center_x < page.width / 2 else -1), STEP[1] * (1 if box.y < page.height / 2 else -1)
    new = element.replace(box=(box.x + dx, box.y + dy, box.width, box.height))
    return page, page.with_elements(new if e is element else e for e in page.elements), (dx, dy)


def changes_one_shape(before, after):
    """Whether one part differs, and in it one shape, but for connectors that follow it."""
    old, new = (zipfile.ZipFile(io.BytesIO(data)) for data in (before, after))
    files = [name for name in old.namelist() if not name.endswith("/")]
    parts = [name for name in files if name not in new.namelist() or old.read(name) != new.read(name)]
    if len(parts) != 1 or len(files) != len(new.namelist()):
        return False
    roots = [etree.fromstring(archive.read(parts[0])) for archive in (old, new)]
    trees = [root.find("{*}cSld/{*}spTree") for root in roots]
    pairs = zip(*trees, strict=True)
    shapes = [b for a, b in pairs if etree.tostring(a, method="c14n") != etree.tostring(b, method="c14n")]
    for tree in trees:
        tree.clear()
    is_rest_same = len({etree.tostring(root, method="c14n") for root in roots}) == 1
    return is_rest_same and (len(shapes) == 1 or sum(not shape.tag.endswith("cxnSp") for shape in shapes) == 1)


def words_in(pdf):
    listing = subprocess.run(["pdftotext", "-raw", "-bbox", pdf, "-"], capture_output=True, check=True).stdout
    words = etree.fromstring(listing, etree.XMLParser(recover=True)).iter("{*}word")
    return [(word.text, complex(float(word.get("xMin")), float(word.get("yMin"))) / POINTS) for word in words]


def drawn_error(before, after, step):
    """In pixels: every word must be where it was or a step from there, and some must have taken the step."""
    old, new = words_in(before), words_in(after)
    slips = [
        [min((abs(now - at - shift) for text, now in new if text == word), default=1e9) for shift in (0, step)]
        for word, at in old
    ]
    return max([*map(min, slips), min((slip for _, slip in slips), default=1e9)])


def measure_edits(files):
    same, confined, steps, rng = 0, [], {}, random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for path in files:
            design = layloom.load(path)
            same += patch(design, font_book()) == design.source.data
            if move := moved(design, rng, text=False):
                edited = design.with_pages(move[1] if page is move[0] else page for page in design.pages)
                confined.append(changes_one_shape(design.source.data, patch(edited, font_book())))
                print(f"{path.name}: more than one shape changed\n" * (not confined[-1]), end="")
            if move := moved(design, rng, text=True):
                steps[path.stem] = complex(*move[2])
                for name, page in zip(("before", "after"), move, strict=False):
                    layloom.save(design.with_pages([page]), folder / f"{path.stem}-{name}.pptx")
        to = 'pdf:impress_pdf_Export:{"ExportHiddenSlides":{"type":"boolean","value":"true"}}'
        flags = [f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--convert-to", to, "--outdir", folder]
        subprocess.run(["soffice", "--headless", *flags, *folder.glob("*.pptx")], capture_output=True, check=True)
        errors = {n: drawn_error(folder / f"{n}-before.pdf", folder / f"{n}-after.pdf", s) for n, s in steps.items()}
    print(f"Opened {len(files)}; saved byte for byte {same}")
    print(f"Moves that change only that shape: {sum(confined)} of {len(confined)}")
    wrong = {name: round(error, 1) for name, error in errors.items() if error > 1}
    print(f"Moves that LibreOffice draws within 1 px: {len(errors) - len(wrong)} of {len(errors)}", wrong or "")


def measure_findings(files, sheet):
    slides, found = 0, []
    for path in files:
        slides += len((design := layloom.load(path)).pages)
        found += [(path, finding) for finding in layloom.check(design)]
    kinds = dict(Counter(finding.kind for _, finding in found).most_common())
    print(f"Opened {len(files)} decks of {slides} slides: {len(found) / slides:.2f} findings a slide {kinds}")
    if sheet:
        tiles = []
        for number, (path, finding) in enumerate(random.Random(0).sample(found, min(SAMPLE, len(found))), 1):
            design, marks = layloom.load(path), [(finding.elements, finding.kind)]
            tiles.append(Tile(design.pages[finding.page - 1], design.assets, str(number), marks))
            print(f"{number}: {path.name}, slide {finding.page}: {finding.kind}: {finding.message}")
        sheet.write_bytes(contact_sheet(flow(tiles, 4), tile_side=480))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=("edits", "findings"))
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--sheet", type=Path, help=f"draw {SAMPLE} of the findings, chosen at random, to this PNG")
    arguments = parser.parse_args()
    decks = [path for folder in arguments.folders for path in design_files(folder) if path.suffix.lower() == ".pptx"]
    if arguments.job == "edits":
        measure_edits(decks)
    else:
        measure_findings(decks, arguments.sheet)
