"""Files past each limit of docs/limits.md, and large ones within them, each read by a command under a memory cap.

python benchmarks/limits.py past [NAME...]    CPU time to the refusal, less that of starting, and peak memory
python benchmarks/limits.py within [NAME...]  the same for `convert`, at one size and at four times that
"""

import argparse
import io
import json
import os
import struct
import subprocess
import sys
import tempfile
import zipfile
import zlib
from functools import cache
from pathlib import Path

from pptx import Presentation

MB, CAP = 2**20, 2**30
CAPPED = f"import resource as r; r.setrlimit(r.RLIMIT_AS, ({CAP}, {CAP})); from layloom.cli import main; main()"
VIEW = '<node class="TextView" text="Go" bounds="[0,0][90,90]">'
LAYER = '{"type":"TEXT","characters":"Go","absoluteBoundingBox":{"x":0,"y":0,"width":9,"height":9}'
FRAME = '{"type":"FRAME","absoluteBoundingBox":{"x":0,"y":0,"width":99,"height":99},"children":['
RICO = '{"bounds":[0,0,99,99],"componentLabel":"Text","children":['
SHAPE = (
    '<p:sp><p:nvSpPr><p:cNvPr id="2" name="Box"/></p:nvSpPr><p:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="99999" '
    'cy="99999"/></a:xfrm><a:solidFill><a:srgbClr val="112233"/></a:solidFill></p:spPr></p:sp>'
)


def many(item, count):
    return ",".join([item] * count)


def box(k):
    return [k % 40 * 25, k // 40 % 50 * 20, 22, 16]


def page(count=2, body="", **fields):
    elements = [{"id": f"e{k}", "type": "text", "box": box(k), "text": "Go"} | fields for k in range(count)]
    return json.dumps({"width": 1000, "height": 1000, "elements": elements})[:-1] + body + "}"


def family(depth):
    elements = [{"id": f"e{k}", "box": box(0), "parent": f"e{k - 1}" if k else "canvas"} for k in range(depth)]
    return json.dumps({"width": 1000, "height": 1000, "elements": elements})


def svg(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="1000" height="1000">{body}</svg>'


def rects(count, more=""):
    return "".join(
        f'<rect class="c{k}" x="{box(k)[0]}" y="{box(k)[1]}" width="9" height="9"{more}/>' for k in range(count)
    )


def deck(body="", slides=1, **parts):
    made, plain, stream = Presentation(), io.BytesIO(), io.BytesIO()
    for _ in range(slides):
        made.slides.add_slide(made.slide_layouts[6])
    made.save(plain)
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        for name in old.namelist():
            added = body.encode() if name.startswith("ppt/slides/") else b""
            new.writestr(name, old.read(name).replace(b"</p:spTree>", added + b"</p:spTree>"))
        for name, data in parts.items():
            new.writestr(name, data)
    return stream.getvalue()


@cache
def png(side):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    head, rows = struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0), bytes((side + 15) // 8 * side)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def copies(levels):
    uses = "".join(f'<g id="a{n + 1}">' + f'<use href="#a{n}"/>' * 10 + "</g>" for n in range(levels))
    return svg(f'<rect id="a0" width="1" height="1"/>{uses}')


# A number is the size of a file of zeros. A pair is a design and its picture.
PAST = {
    "size.json": lambda: 65 * MB,
    "size.jsonl": lambda: page(body=" " * 65 * MB),
    "size.xml": lambda: 65 * MB,
    "size.txt": lambda: 65 * MB,
    "size.svg": lambda: 1000 * MB,
    "size.pptx": lambda: 1025 * MB,
    "values.json": lambda: page(body=f',"notes":[{many("{}", 20_000_000)}]'),
    "elements.json": lambda: page(2001),
    "elements-many.json": lambda: page(300_000),
    "elements-most.jsonl": lambda: page(800_000),
    "elements-figma.json": lambda: FRAME + many(LAYER + "}", 200_000) + "]}",
    "elements-rico.json": lambda: RICO + many(RICO + "]}", 200_000) + "]}",
    "elements-listing.json": lambda: json.dumps([{"Node_id": k, "Category": "TEXT"} for k in range(300_000)]),
    "elements.xml": lambda: f"<hierarchy>{(VIEW + '</node>') * 100_000}</hierarchy>",
    "nodes.xml": lambda: f"<hierarchy>{'<a/>' * 15_000_000}</hierarchy>",
    "text.json": lambda: page(1, text="Go " * 400_000),
    "text.svg": lambda: svg(f"<text>{'Go ' * 4_000_000}</text>"),
    "line.svg": lambda: svg(f'<text y="20">{"Go " * 16_000}</text>'),
    "letters.json": lambda: page(1, text="Go " * 170_000, box=[0, 0, 1000, 1000], font_size=1),
    "text.pptx": lambda: deck(
        SHAPE[:-7] + f"<p:txBody><a:p><a:r><a:t>{'Go ' * 400_000}</a:t></a:r></a:p></p:txBody></p:sp>"
    ),
    "relations.json": lambda: page(body=f',"relations":[{many('["e0","above","e1"]', 500_001)}]'),
    "relations.txt": lambda: "e0 above e1\n" * 5_000_000,
    "relation.txt": lambda: "e0 above " * 5_000_000,
    "nesting.json": lambda: page(body=',"notes":' + "[" * 5000 + "]" * 5000),
    "nesting-most.json": lambda: "[" * 1_000_000,
    "nesting-figma.json": lambda: FRAME * 3000 + "]}" * 3000,
    "nesting-rico.json": lambda: RICO * 3000 + "]}" * 3000,
    "nesting.xml": lambda: f"<hierarchy>{VIEW * 5000}{'</node>' * 5000}</hierarchy>",
    "nesting.svg": lambda: svg("<g>" * 5000 + "</g>" * 5000),
    "nesting.pptx": lambda: deck("<p:grpSp>" * 5000 + "</p:grpSp>" * 5000),
    "nodes.svg": lambda: svg(rects(200_001)),
    "nodes-most.svg": lambda: svg("<g/>" * 30_000_000),
    "copies.svg": lambda: copies(9),
    "nodes.pptx": lambda: deck("<a/>" * 15_000_000),
    "nodes-deck.pptx": lambda: deck("<a/>" * 400_000, slides=100),
    "part.pptx": lambda: deck(" " * 65 * MB),
    "expanded.pptx": lambda: deck(video=bytes(300 * MB)),
    "parts.pptx": lambda: deck(**dict.fromkeys(map(str, range(300_000)), b"")),
    "pixels.json": lambda: (page(1, type="image", image="large.png"), png(30_000)),
    "pixels-few.json": lambda: (page(1, type="image", image="large.png"), png(9_000)),
    "pixels.svg": lambda: (svg('<image href="large.png" width="99" height="99"/>'), png(30_000)),
    "picture.json": lambda: (page(1, type="image", image="large.png"), 2000 * MB),
}
WITHIN = {
    "elements.json": lambda n: page(500 * n),
    "lines.jsonl": lambda n: (page(12) + "\n") * 2000 * n,
    "text.json": lambda n: page(1, text="Go " * 80_000 * n),
    "word.json": lambda n: page(1, text="Go" * 120_000 * n),
    "parents.json": lambda n: family(500 * n),
    "relations.json": lambda n: page(body=f',"relations":[{many('["e0","above","e1"]', 125_000 * n)}]'),
    "pixels.json": lambda n: (page(1, type="image", image="large.png"), png(round(4400 * n**0.5))),
    "figma.json": lambda n: (
        '{"document":{"type":"CANVAS","children":[' + many(FRAME + many(LAYER + "}", 100) + "]}", 100 * n) + "]}}"
    ),
    "views.xml": lambda n: f"<hierarchy>{(VIEW + '</node>') * 500 * n}</hierarchy>",
    "paths.svg": lambda n: svg(rects(10_000 * n)),
    "texts.svg": lambda n: svg(
        "".join(f'<text x="{k % 50 * 20}" y="{k // 50 * 9}" font-size="4">Go</text>' for k in range(1000 * n))
    ),
    "text.svg": lambda n: svg(f'<text y="20">{"Go " * 830 * n}</text>'),
    "letters.json": lambda n: page(1, text="Go " * 41_000 * n, box=[0, 0, 1000, 1000], font_size=1),
    "curves.svg": lambda n: svg(f'<path d="M9 9{"c1 2 3 4 0 0" * 50_000 * n}"/>'),
    "rules.svg": lambda n: svg(
        f"<style>{''.join(f'.c{k}{{fill:red}}' for k in range(2000 * n))}</style>{rects(2000 * n)}"
    ),
    "shapes.pptx": lambda n: deck(SHAPE * 490 * n),
    "slides.pptx": lambda n: deck(SHAPE * 10, slides=200 * n),
}


def write(path, content):
    if isinstance(content, tuple):
        write(path, content[0])
        write(path.with_name("large.png"), content[1])
        return
    with path.open("wb") as stream:
        if isinstance(content, int):
            stream.truncate(content)
        else:
            stream.write(content.encode() if isinstance(content, str) else content)


def run(name, content, output):
    """The exit status, CPU seconds, peak megabytes and standard error of a command on a file."""
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, name), content)
        write(Path(folder, "page.json"), page())
        words = (
            ["check", "page.json", "--relations", name] if name.endswith(".txt") else ["convert", name, "-o", output]
        )
        # A child starts with its parent's peak, so it reads its own from /proc.
        peak = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read())); "
        before = os.times()
        done = subprocess.run(
            [sys.executable, "-c", peak + CAPPED, *words],
            cwd=folder,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
            check=False,
        )
        seconds = sum(os.times()[2:4]) - sum(before[2:4])
    kilobytes = int((done.stdout.partition("VmHWM:")[2].split() or [0])[0])
    return done.returncode, seconds, kilobytes >> 10, done.stderr.strip()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("side", choices=["past", "within"])
    parser.add_argument("names", nargs="*")
    args = parser.parse_args()
    start = min(run("empty.json", "", "out.png")[1] for _ in range(3))
    print(f"starting takes {start:.2f} s")
    for name in args.names or (PAST if args.side == "past" else WITHIN):
        output = "out.jsonl" if name in ("lines.jsonl", "figma.json", "slides.pptx") else "out.png"
        makers = [PAST[name]] if args.side == "past" else [lambda n=n, name=name: WITHIN[name](n) for n in (1, 4)]
        results = [run(name, make(), output) for make in makers]
        costs = " ".join(f"{seconds - start:6.2f} s {peak:4} MB" for _, seconds, peak, _ in results)
        status, *_, said = results[-1]
        print(f"{name:22} {costs}  exit {status}  {said[-110:]!r}", flush=True)


if __name__ == "__main__":
    main()
