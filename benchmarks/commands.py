"""Every command through the command line, Python and HTTP, on usual inputs and on ten times as much."""

import base64
import http.client
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from pptx import Presentation
from serving import post, serving

import layloom

COMMAND = str(Path(sys.executable).with_name("layloom"))
_ENOUGH = 0.4  # Seconds, after which a timing is not repeated.


def seconds(job):
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def typical(job):
    times = [seconds(job)]
    while sum(times) < _ENOUGH and len(times) < 7:
        times.append(seconds(job))
    return statistics.median(times)


def run(*arguments):
    done = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode > 1 or "Traceback" in done.stderr:
        raise SystemExit(f"{arguments} failed: {done.stderr}")


def side_by_side(pages):
    """Ten pages on one canvas."""
    width, height, elements = pages[0].width, pages[0].height, []
    for number, page in enumerate(pages):
        down, across = divmod(number, 5)
        for element in page.elements:
            box = (element.rect.x + across * width, element.rect.y + down * height, *element.rect[2:])
            parent = element.parent and f"{number}.{element.parent}"
            elements.append(element.replace(id=f"{number}.{element.id}", box=box, parent=parent))
    return pages[0].replace(width=5 * width, height=2 * height, elements=tuple(elements))


def inputs(data, screens, folder):
    """Pairs of a usual file and one of about ten times the size. They are chosen by size alone."""
    twelve = [page for page in screens if len(page.elements) == 12][-10:]
    layloom.save(twelve[0], folder / "screen.json")
    layloom.save(side_by_side(twelve), folder / "screens.json")
    pairs = [{"a screen of 12 elements": folder / "screen.json", "ten on one canvas": folder / "screens.json"}]
    if drawings := sorted(data.glob("files/svg/*.svg"), key=lambda path: path.stat().st_size):
        usual = drawings[len(drawings) // 2]
        large = min(drawings, key=lambda path: abs(path.stat().st_size - 10 * usual.stat().st_size))
        pairs.append({f"an SVG of {path.stat().st_size // 1000} kB": path for path in (usual, large)})
    if decks := {path: len(Presentation(path).slides) for path in sorted(data.glob("decks/*.pptx"))}:
        large = min(decks, key=lambda path: abs(decks[path] - 50))
        deck = Presentation(large)
        for entry in list(slides := deck.slides._sldIdLst)[round(decks[large] / 10) :]:
            deck.part.drop_rel(entry.rId)
            slides.remove(entry)
        deck.save(folder / "short.pptx")
        pairs.append({f"{len(deck.slides)} slides": folder / "short.pptx", f"{decks[large]} slides": large})
    return pairs


def ways(source, folder, library):
    """For each command: its arguments, the same in Python from file to file, and its request if it has a route."""
    out, picture = folder / f"out{source.suffix}", folder / ("out.pdf" if source.suffix == ".pptx" else "out.png")

    def saved(function, **options):
        return lambda: layloom.save(function(source, **options)[0], out)

    return {
        "fill": (["--mask", "layout", "-o", out], saved(layloom.fill, mask="layout"), {"mask": "layout"}),
        "tidy": (["-o", out], saved(layloom.tidy), {}),
        "resize": (["--to", "1:1", "-o", out], saved(layloom.resize, to="1:1"), {"to": "1:1"}),
        "check": ([], partial(layloom.check, source), {}),
        "inspect": ([], partial(layloom.inspect, source), None),
        "relations": (["--page", 1], partial(layloom.relations, source, page=1), {"page": 1}),
        "convert": (["-o", picture], partial(layloom.convert, source, picture), {"format": picture.suffix[1:]}),
        "similar": (["--in", library, "--page", 1], partial(layloom.similar, source, library, page=1), None),
    }


def ask(port, route, source, options):
    file = {"name": source.name, "data": base64.b64encode(source.read_bytes()).decode()}
    if (status := post(http.client.HTTPConnection("127.0.0.1", port), {"file": file, **options}, route)) != 200:
        raise SystemExit(f"{route} of {source} by HTTP failed with {status}")


def time_commands(data, screens, folder):
    library = folder / "library"
    for number, page in enumerate(screens[:200]):
        layloom.save(page, library / f"{number}.json")
    pairs = inputs(data, screens, folder)
    importing = partial(subprocess.run, [sys.executable, "-c", "import numpy, onnxruntime"])
    floor = statistics.median(seconds(importing) for _ in range(5))
    print(f"importing NumPy and ONNX Runtime: {1e3 * floor:.0f} ms. What a command adds to Python is in such imports.")
    print(f"{'':36}{'Python':>10}{'growth':>8}{'HTTP':>10}{'ratio':>7}{'command':>10}{'adds':>6}")
    with serving("--api-only") as (_, port):
        for pair in pairs:
            for command, (_, python, request) in ways(usual := next(iter(pair.values())), folder, library).items():
                python()  # Both load what they need before they are timed.
                if request is not None:
                    ask(port, command, usual, request)
                first = None
                for name, source in pair.items():
                    arguments, python, request = ways(source, folder, library)[command]
                    warm, cold = typical(python), typical(partial(run, command, source, *arguments))
                    growth, first = f"{warm / first:.1f}x" if first else "", warm
                    served = "no route"
                    if request is not None:
                        wait = typical(partial(ask, port, command, source, request))
                        served = f"{1e3 * wait:7.0f} ms{wait / warm:6.1f}x"
                    print(
                        f"{command + ', ' + name:36}{1e3 * warm:7.0f} ms{growth:>8}{served:>17}"
                        f"{1e3 * cold:7.0f} ms{(cold - warm) / floor:6.1f}",
                        flush=True,
                    )
