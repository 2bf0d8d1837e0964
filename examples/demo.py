"""Resize the example SVG to three formats, lay out the example poster and app screen, and draw what came of it."""

import sys
from pathlib import Path

import layloom
from layloom.render import Tile, contact_sheet

SIZES = ("instagram-post", "pinterest-pin", "instagram-story")

output = Path(sys.argv[1] if len(sys.argv) > 1 else "demo")
design = layloom.load(Path(__file__).with_name("festival.svg"))
tiles = [Tile(design.page, design.assets, "festival.svg")]
for size, result in zip(SIZES, layloom.resize(design, SIZES), strict=True):
    layloom.save(result, saved := output / f"festival-{size}.svg")
    written = layloom.load(saved)
    tiles.append(Tile(written.page, written.assets, size))
(output / "resize.png").write_bytes(contact_sheet([tiles], tile_side=480))

rows = []
for name in ("poster", "screen"):
    results = layloom.fill(Path(__file__).with_name(f"{name}.json"), n=4)
    for rank, result in enumerate(results, 1):
        layloom.save(result, output / f"{name}-{rank}.json")
    rows.append([Tile(result.page, result.assets) for result in results])
(output / "demo.png").write_bytes(contact_sheet(rows))
print(f"The results are in {output}; see {output / 'resize.png'} and {output / 'demo.png'}")
