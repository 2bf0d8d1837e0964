"""Speed and memory, as ratios from one run. Run it on an idle machine."""

import argparse
import compileall
import itertools
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import numpy as np
import psutil
from commands import COMMAND, run, seconds, time_commands
from large import faults, large_page

import layloom
from layloom.datasets import read_dataset
from layloom.document import UNSET, page_to_dict
from layloom.formats.documents import json_line

POSTER = Path(__file__).parents[1] / "examples" / "poster.json"


@cache
def screens(data):
    return read_dataset(data / "rico", "test")


def opened(page):
    return page.with_elements(element.replace(box=None, parent=UNSET) for element in page.elements)


@cache
def operations_per_second():
    # In a process of its own, without any setting that holds OpenBLAS to an older processor's code.
    script = (
        "import numpy, timeit; a = numpy.ones((2048, 2048), 'f'); print(min(timeit.repeat(lambda: a @ a, number=1)))"
    )
    plain = {name: value for name, value in os.environ.items() if not name.startswith(("OPENBLAS", "OMP"))}
    return 2 * 2048**3 / float(subprocess.check_output([sys.executable, "-c", script], env=plain))


def machine(options, folder):
    print(f"machine: {os.cpu_count()} cores, float32 matrix multiply at {operations_per_second() / 1e9:.0f} GFLOP/s")


def warm(options, folder):
    layloom.fill(POSTER)
    cases = {
        f"{size} elements": [opened(page) for page in screens(options.data) if len(page.elements) == size][
            : 600 // size
        ]
        for size in (4, 12, 40)
    }
    cases["the example poster, with its type"] = [layloom.load(POSTER)] * 20
    for name, pages in cases.items():
        times = [seconds(partial(layloom.fill, page, seed=seed)) for seed, page in enumerate(pages)]
        print(f"warm fill, {name}: median {1e3 * statistics.median(times):.0f} ms, worst {1e3 * max(times):.0f} ms")
    times = [seconds(partial(layloom.fill, page, n=4)) for page in cases["12 elements"][:20]]
    print(f"warm fill, 12 elements, 4 alternatives: median {1e3 * statistics.median(times):.0f} ms")


def commands(options, folder):
    time_commands(options.data, screens(options.data), folder)


def crowded(options, folder):
    layloom.fill(large_page("tree", 10))
    counts = (75, 150, 300, 600)
    shapes = (("tree", "ui", "parent"), ("ragged tree", "graphic", "contains"), ("cards", "graphic", "contains"))
    for shape, domain, by in (*shapes, ("bare tree", "ui", "parent"), ("flat", "ui", "parent")):
        times, wrong = [], {}
        for count in counts:
            page, started = large_page(shape, count, domain, by, seed=1), time.perf_counter()
            result = layloom.fill(page)[0].page
            times.append(time.perf_counter() - started)
            wrong |= {f"{name} of {count}": number for name, number in faults(result).items() if number}
        power = math.log(times[-1] / times[-2], 2)
        each = ", ".join(f"{count} in {own:.2f} s" for count, own in zip(counts, times, strict=True))
        print(f"fill, {shape}, {domain}: {each}; from 300 to 600 as the power {power:.1f}; faults: {wrong or 'none'}")


def bulk(options, folder):
    usual = [opened(page) for page in screens(options.data) if 2 <= len(page.elements) <= options.elements]
    with (folder / "in.jsonl").open("wb") as file:
        for number, page in zip(range(options.lines), itertools.cycle(usual)):
            # Every text differs, so that a cache without a bound would show.
            texts = (e.replace(text=f"{e.text} {number}") if e.text else e for e in page.elements)
            file.write(json_line(page_to_dict(page.with_elements(texts))))
    arguments = [COMMAND, "fill", folder / "in.jsonl", "-o", folder / "out.jsonl"]
    started, sizes = time.perf_counter(), []
    process = psutil.Popen(arguments, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            sizes.append(sum(each.memory_info().rss for each in (process, *process.children())) / 1e6)
        time.sleep(0.2)
    if process.returncode:
        raise SystemExit("fill failed")
    rate = options.lines / (time.perf_counter() - started)
    peaks = ", ".join(f"{part.max():.0f}" for part in np.array_split(sizes, 4))
    print(f"fill of {options.lines:,} lines of up to {options.elements} elements: {rate:.1f} lines/s")
    print(f"  peak MB by quarter, in all processes: {peaks}")

    # The same lines, thinned evenly by size.
    pages = sorted(usual[: options.lines], key=lambda page: len(page.elements))
    sample = pages[:: max(len(pages) // 100, 1)]
    layloom.fill(POSTER)
    loop = len(sample) / seconds(lambda: [layloom.fill(page) for page in sample])
    print(f"  {rate / loop:.1f} times a loop of Python calls, at {loop:.1f} a second")
    layloom.save(pages[len(pages) // 2], folder / "one.json")
    alone = 1 / statistics.median(seconds(partial(run, "fill", folder / "one.json", "-o", "-")) for _ in range(3))
    print(f"  {rate / alone:.0f} times a command for each, at {alone:.1f} a second")
    layloom.save(layloom.Design(tuple(sample[2::5])), folder / "some.jsonl")
    counter = [sys.executable, Path(__file__).with_name("arithmetic.py"), folder / "some.jsonl"]
    limit = operations_per_second() / (operations := float(subprocess.check_output(counter)))
    print(f"  {rate / limit:.0%} of the float32 limit: {limit:.0f} lines/s, at {operations / 1e9:.2f} GFLOP a line")


def paper(options, folder):
    import plain

    from layloom.evaluation.fields import answers, field_scores
    from layloom.fields.corpus import Corpus
    from layloom.inference.onepass import predict
    from layloom.inference.runtime import load_model
    from layloom.models.networks import load_network

    data = options.data / "rico"
    record = layloom.train(data, folder / "paper", recipe="exp-ft", minutes=1)
    model = load_model(folder / "paper")
    train, test = (read_dataset(data, split) for split in ("train", "test"))
    train, test = (
        [page.with_elements(page.elements[:50]) for page in pages if page.elements] for pages in (train, test)
    )
    baseline, ours = plain.pages_per_second(Corpus(model.schema, train), steps=10), record.pages / record.seconds
    print(f"training the paper's network: {ours:.0f} pages/s, plain {baseline:.0f}: {ours / baseline:.1f} times")

    def int8(examples):
        return predict(model, examples)

    def one_pass():
        list(answers(Corpus(model.schema, test), "POS", int8))

    print(f"one pass, from pages to tokens: {len(test) / min(seconds(one_pass) for _ in range(3)):.0f} pages/s")
    for name, predictor in (("int8", int8), ("float32", load_network(folder / "paper").eval().predict)):
        scores = field_scores(Corpus(model.schema, test[::4]), ("ELEM", "POS", "ATTR"), predictor)["correct"]
        print(f"  {name} scores: " + ", ".join(f"{task} {score:.3f}" for task, score in scores.items()))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (machine, warm, commands, crowded, bulk, paper)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with rico/, and if it has them, files/svg/ and decks/")
    parser.add_argument("--only", choices=parts, action="append", help="`paper` trains, and runs only if it is named")
    parser.add_argument("--lines", type=int, default=600, help="for the bulk part")
    parser.add_argument("--elements", type=int, default=20, help="the most on one of those lines")
    arguments = parser.parse_args()
    compileall.compile_dir(Path(layloom.__file__).parent, quiet=1)  # As pip does on installing.
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.only or [name for name in parts if name != "paper"]:
            parts[name](arguments, Path(scratch))
