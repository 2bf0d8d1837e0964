"""How near Layloom's measure of slide text is to PowerPoint's own.

PowerPoint fits a box that is set to "resize shape to fit text" and stores the result. Such a box records the height
of its text and, if it does not wrap, the width too, in the real font.
"""

import argparse
import io
import zipfile
from collections import defaultdict
from pathlib import Path
from statistics import median

import layloom
from layloom.typography import font_book, measure

_FEWEST = 4


def saved_by_powerpoint(path: Path) -> bool:
    archive = zipfile.ZipFile(io.BytesIO(path.read_bytes()))
    return "docProps/app.xml" in archive.namelist() and b"PowerPoint" in archive.read("docProps/app.xml")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="folders of .pptx files")
    fonts, seen = font_book(), set()
    heights, widths = [], defaultdict(list)
    for path in filter(saved_by_powerpoint, (p for f in parser.parse_args().folders for p in sorted(f.glob("*.pptx")))):
        for element in (element for page in layloom.load(path).pages for element in page.elements):
            frame, key = element.text_frame, (element.text, element.font, element.font_size)
            if not frame or frame.autofit != "grow" or element.parent or element.kind == "title" or key in seen:
                continue
            seen.add(key)
            block = measure(element, fonts)
            if element.text == element.text.rstrip() and frame.wrap:
                heights.append(abs(block.height - element.rect.height) / element.font_size)
            elif not frame.wrap and len(element.text) >= 10 and element.text.isascii() and not frame.lines:
                insets = (frame.inset[0] + frame.inset[2]) * element.font_size
                widths[element.font].append((element.rect.width - insets) / (block.width - insets))
    near = sum(miss < 0.5 for miss in heights) / len(heights)
    print(f"wrapped boxes: {len(heights)}; height within half an em: {near:.1%}; median miss {median(heights):.3f} em")
    print("unwrapped boxes, PowerPoint's width over ours:")
    for font, ratios in sorted(widths.items(), key=lambda entry: -len(entry[1])):
        if len(ratios) >= _FEWEST:
            print(f"  {font:24} as {fonts.resolve(font).family:18} {len(ratios):4} boxes  median {median(ratios):.3f}")


if __name__ == "__main__":
    main()
