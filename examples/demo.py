"""Lay out the example poster and app screen, and draw the alternatives in one picture."""

import sys
from pathlib import Path

import layloom
from layloom.render import Tile, contact_sheet

output = Path(sys.argv[1] if len(sys.argv) > 1 else "demo")
rows = []
for name in ("poster", "screen"):
    results = layloom.fill(Path(__file__).with_name(f"{name}.json"), n=4)
    for rank, result in enumerate(results, 1):
        layloom.save(result, output / f"{name}-{rank}.json")
    rows.append([Tile(result.page, result.assets) for result in results])
(output / "demo.png").write_bytes(contact_sheet(rows))
print(f"The alternatives are in {output}; see {output / 'demo.png'}")
