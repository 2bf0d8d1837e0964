"""Speed and memory on RICO, as ratios from one run. Run it on an idle machine."""

import argparse
import compileall
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

import layloom
from layloom.datasets import read_dataset
from layloom.document import UNSET, page_to_dict
from layloom.formats.documents import json_line

COMMAND = str(Path(sys.executable).with_name("layloom"))
POSTER = Path(__file__).parents[1] / "examples" / "poster.json"


def seconds(job):
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def opened(page):
    return page.with_elements(element.replace(box=None, parent=UNSET) for element in page.elements)


def machine(data, folder, options):
    # In a process of its own, without any setting that holds OpenBLAS to an older processor's code.
    script = (
        "import numpy, timeit; a = numpy.ones((2048, 2048), 'f'); print(min(timeit.repeat(lambda: a @ a, number=1)))"
    )
    plain = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS")}
    best = float(subprocess.check_output([sys.executable, "-c", script], env=plain))
    print(f"machine: {os.cpu_count()} cores, float32 matrix multiply at {2 * 2048**3 / best / 1e9:.0f} GFLOP/s")


def warm(data, folder, options):
    screens = read_dataset(data, "test")
    layloom.fill(POSTER)
    cases = {f"{n} elements": [opened(p) for p in screens if len(p.elements) == n][:60] for n in (4, 12, 40)}
    cases["the example poster, with its type"] = [layloom.load(POSTER)] * 30
    busy = opened(max((p for p in screens if len(p.elements) <= 100), key=lambda page: len(page.elements)))
    many = itertools.islice(itertools.cycle(busy.elements), 300)
    cases["300 elements"] = [busy.with_elements(e.replace(id=f"e{i}") for i, e in enumerate(many))] * 2
    for name, pages in cases.items():
        times = [seconds(lambda page=page, seed=seed: layloom.fill(page, seed=seed)) for seed, page in enumerate(pages)]
        print(f"warm fill, {name}: median {1e3 * statistics.median(times):.0f} ms, worst {1e3 * max(times):.0f} ms")
    times = [seconds(lambda page=page: layloom.fill(page, n=4)) for page in cases["12 elements"]]
    print(f"warm fill, 12 elements, 4 alternatives: median {1e3 * statistics.median(times):.0f} ms")


def cold(data, folder, options):
    compileall.compile_dir(Path(layloom.__file__).parent, quiet=1)  # As pip does on installing.
    layloom.save(next(opened(p) for p in read_dataset(data, "test") if len(p.elements) == 12), folder / "screen.json")
    commands = {
        "import numpy, onnxruntime": [sys.executable, "-c", "import numpy, onnxruntime"],
        "fill, 12 elements": [COMMAND, "fill", folder / "screen.json", "-o", folder / "out.json"],
        "fill, the example poster": [COMMAND, "fill", POSTER, "-o", folder / "poster.json"],
        "check": [COMMAND, "check", folder / "out.json"],
        "tidy": [COMMAND, "tidy", folder / "out.json", "-o", folder / "tidy.json"],
        "convert to PNG": [COMMAND, "convert", folder / "poster.json", "-o", folder / "poster.png"],
    }
    times = {name: [] for name in commands}
    for _, (name, command) in itertools.product(range(9), commands.items()):
        started = time.perf_counter()
        if subprocess.run(command, capture_output=True).returncode > 1:
            raise SystemExit(f"{name} failed")
        times[name].append(time.perf_counter() - started)
    floor = statistics.median(times["import numpy, onnxruntime"])
    for name, own in times.items():
        print(
            f"cold {name}: {1e3 * statistics.median(own):.0f} ms, {statistics.median(own) / floor:.1f} times the import"
        )


def memory(data, folder, options):
    screens = [opened(page) for page in read_dataset(data, "train") if 2 <= len(page.elements) <= options.elements]
    with (folder / "in.jsonl").open("wb") as file:
        for number, page in zip(range(options.lines), itertools.cycle(screens)):
            # Every text differs, so that a cache without a bound would show.
            texts = (e.replace(text=f"{e.text} {number}") if e.text else e for e in page.elements)
            file.write(json_line(page_to_dict(page.with_elements(texts))))
    process = psutil.Popen(
        [COMMAND, "fill", folder / "in.jsonl", "-o", folder / "out.jsonl"], stderr=subprocess.DEVNULL
    )
    started, sizes = time.perf_counter(), []
    while process.poll() is None:
        sizes.append(process.memory_info().rss / 1e6)
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit("fill failed")
    rate = options.lines / (time.perf_counter() - started)
    peaks = ", ".join(f"{part.max():.0f}" for part in np.array_split(sizes, 4))
    print(
        f"fill of {options.lines:,} lines of up to {options.elements} elements: {rate:.0f} lines/s; "
        f"peak MB by quarter: {peaks}"
    )


def paper(data, folder, options):
    import plain

    from layloom.evaluation.fields import answers, field_scores
    from layloom.fields.corpus import Corpus
    from layloom.inference.onepass import predict
    from layloom.inference.runtime import load_model
    from layloom.models.networks import load_network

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
    parts = {part.__name__: part for part in (machine, warm, cold, memory, paper)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="RICO's zip, or its folder")
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--lines", type=int, default=2000, help="for the memory part")
    parser.add_argument("--elements", type=int, default=20, help="the most on one of those lines")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.only or parts:
            parts[name](arguments.data, Path(scratch), arguments)
