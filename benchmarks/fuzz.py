"""Damage files in ways that keep their structure, and put each through reading, checking, converting and saving.

python benchmarks/fuzz.py FILE... [--seconds 60] [--cases N] [--seed 0] [--jobs] [--keep DIR]

A refusal is fine. A traceback, a warning, a hang or a result that cannot be read back is a fault, and makes the exit
status 1. A `.txt` file holds relations between `a`, `b` and `c`. A name that starts with `coco` or `magazine`, a
`.zip` and a `.parquet` are data sets.
"""

import argparse
import copy
import io
import itertools
import json
import logging
import random
import re
import shutil
import signal
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from lxml import etree

import layloom
from layloom.datasets import read_whole
from layloom.formats.relations import read_relations

HANG = 30  # CPU seconds.
NUMBERS = [0, -1, 1, 0.5, 1e-9, 1e-320, -1e9, 1e9, 99999, 2**31, 10**12, 10**400, 1e308, float("nan"), float("inf")]
WORDS = [
    "",
    " ",
    "\n",
    "none",
    "canvas",
    "#",
    "a b",
    "'",
    "\\",
    "²",
    "日本 🙂",
    "\u202e\u05e9\u05dc",
    "x" * 300,
    "50%",
    "1e999",
]
VALUES = [None, True, [], {}, [[]], [None], {"": 1}, "\0", "\ud800", *NUMBERS, *WORDS]
NUMBER = re.compile(r"-?\d*\.?\d+")
ABC = {"width": 99, "height": 99, "elements": [{"id": name, "box": [9, 9, 9, 9]} for name in "abc"]}


def mutated_text(text, rng):
    if (numbers := list(NUMBER.finditer(text))) and rng.random() < 0.6:
        start, end = rng.choice(numbers).span()
        return text[:start] + str(rng.choice(NUMBERS)) + text[end:]
    cut = rng.randint(0, len(text))
    return rng.choice([text[:cut], text + text, text[:cut] + rng.choice(WORDS) + text[cut:], rng.choice(WORDS)])


def mutated_data(data, rng):
    slots, waiting = [], [holder := [data]]
    while waiting:
        node = waiting.pop()
        for key in node if isinstance(node, dict) else range(len(node)):
            slots.append((node, key))
            waiting += [node[key]] if isinstance(node[key], dict | list) else []
    for node, key in rng.sample(slots, min(rng.randint(1, 3), len(slots))):
        with suppress(LookupError):  # An earlier change removed it.
            old, chance = node[key], rng.random()
            if chance < 0.15 and node is not holder:
                del node[key]
            elif chance < 0.3:  # What the same key holds elsewhere: a repeated id, or a circle of parents.
                node[key] = copy.deepcopy(rng.choice([other[name] for other, name in slots if name == key]))
            elif chance < 0.75 and isinstance(old, str | int | float):
                node[key] = mutated_text(old, rng) if isinstance(old, str) else rng.choice(NUMBERS)
            else:
                node[key] = copy.deepcopy(rng.choice(VALUES))
    return holder[0]


def mutated_xml(data, rng):
    root = etree.fromstring(data, etree.XMLParser(huge_tree=True))
    nodes = list(root.iter(etree.Element))
    by_tag = {tag: [node for node in nodes if node.tag == tag] for tag in dict.fromkeys(node.tag for node in nodes)}
    for _ in range(rng.choice([1, 2, 4, 12])):
        node, other = (rng.choice(rng.choice(list(by_tag.values()))) for _ in range(2))  # Rare tags count as much.
        chance, parent, key = rng.random(), node.getparent(), rng.choice(node.keys() or ["id"])
        if chance < 0.45:
            node.set(key, mutated_text(node.get(key, ""), rng))
        elif chance < 0.55:
            node.attrib.pop(key, None)
        elif chance < 0.65:
            node.attrib.update(other.items())
        elif chance < 0.72:
            node.text = mutated_text(node.text or "", rng)
        elif chance < 0.77:
            node.tag = other.tag
        elif chance < 0.82:
            link = f"#{other.get('id')}"
            node.set(*rng.choice([("href", link), *((k, f"url({link})") for k in ("fill", "mask", "clip-path"))]))
        elif chance < 0.9 and parent is not None:
            parent.remove(node)
        else:
            rng.choice([node, node if parent is None else parent]).append(copy.deepcopy(other))
    return etree.tostring(root)


def mutated_archive(data, rng):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}
    odds = [30 if re.match(r"ppt/(slides/s|presentation)", name) else 3 if "Master" in name else 1 for name in parts]
    for name in dict.fromkeys(rng.choices(list(parts), odds, k=3)):
        parts[name] = None if rng.random() < 0.04 else mutated(parts[name], Path(name).suffix, rng)
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            if part is not None:
                archive.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED, 1)
    return stream.getvalue()


def mutated_table(data, rng):
    import pyarrow.parquet

    table = pyarrow.parquet.read_table(io.BytesIO(data))
    about = json.loads(table.schema.metadata[b"huggingface"])
    while True:
        with suppress(pyarrow.ArrowException, OverflowError, TypeError, AttributeError, UnicodeError):  # Unstorable.
            metadata = {"huggingface": json.dumps(mutated_data(about, rng) if rng.random() < 0.1 else about)}
            changed = pyarrow.Table.from_pylist(mutated_data(table.to_pylist(), rng), metadata=metadata)
            pyarrow.parquet.write_table(changed, stream := io.BytesIO())
            return stream.getvalue()


def mutated(data, suffix, rng):
    if rng.random() > 0.08:
        match suffix:
            case ".json":
                return json.dumps(mutated_data(json.loads(data), rng)).encode()
            case ".jsonl":
                return b"\n".join(mutated(line, ".json", rng) for line in data.splitlines()[:2])
            case ".svg" | ".xml" | ".rels":
                return mutated_xml(data, rng)
            case ".pptx" | ".zip":
                return mutated_archive(data, rng)
            case ".parquet":
                return mutated_table(data, rng)
            case ".txt":
                return mutated_text(data.decode(), rng).encode()
    start = rng.randint(0, len(data))
    return rng.choice([data[:start], data[:start] + rng.randbytes(3) + data[start + 3 :]])


def read(path):
    if path.suffix == ".txt":
        layloom.check(ABC, relations=read_relations(path))
        return layloom.load(ABC)
    if path.suffix in (".zip", ".parquet") or path.name.startswith(("coco", "magazine")):
        return layloom.Design(tuple(read_whole(path.parent if path.suffix == ".xml" else path)))
    return layloom.load(path)


def save(design, path):
    try:
        layloom.save(design, path)
    except layloom.LayloomError:
        return
    if path.suffix not in (".png", ".pdf"):
        try:
            layloom.load(path)
        except layloom.LayloomError as error:
            raise AssertionError(f"the {path.suffix} file that was written is refused: {error}") from None


def exercise(path, rng, jobs):
    design = read(path)
    layloom.inspect(design)
    if not design.pages:
        return
    design = design.with_pages([rng.choice(design.pages)])
    layloom.check(design)
    own = path.suffix if path.suffix in (".svg", ".pptx") else ".json"
    save(design, path.with_name("out") / f"a{rng.choice(['.json', '.svg', '.pptx', '.png', '.pdf'])}")
    if jobs:
        job, options = rng.choice(
            [(layloom.tidy, {}), (layloom.resize, {"to": "4:5"}), (layloom.fill, {"mask": "layout"})]
        )
        design = job(design, **options)[0]
    else:
        edits = [{"box": (5, 9, 120, 40)}, {"color": "#123456"}, {"font_size": 21, "text": "Other words"}, {}]
        design = design.with_pages([design.page.with_elements(e.replace(**rng.choice(edits)) for e in design.elements)])
    save(design, path.with_name("out") / f"b{own}")


def hang(*_):
    raise AssertionError(f"it took over {HANG} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time")
    parser.add_argument("--cases", type=int, help="stop after this many")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", action="store_true", help="run fill, tidy or resize in place of random edits")
    parser.add_argument("--keep", type=Path, help="a folder for the first file that shows each fault")
    args = parser.parse_args()
    logging.disable()
    warnings.simplefilter("error", RuntimeWarning)
    signal.signal(signal.SIGPROF, hang)
    counts, places, spent = Counter(), set(), dict.fromkeys(args.files, 0.0)
    for case in itertools.islice(itertools.count(), args.cases):
        if (start := time.process_time()) > args.seconds:
            break
        # A counted run must repeat exactly. A timed one shares its time evenly, so that small files get more cases.
        source = args.files[case % len(args.files)] if args.cases else min(spent, key=spent.get)
        rng = random.Random(f"{args.seed} {case}")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "annotations", source.name)  # Where Magazine's files are looked for.
            path.parent.mkdir()
            path.write_bytes(mutated(source.read_bytes(), source.suffix, rng))
            signal.setitimer(signal.ITIMER_PROF, HANG)
            try:
                exercise(path, rng, args.jobs)
                counts["done"] += 1
            except layloom.LayloomError:
                counts["refused"] += 1
            except Exception as error:
                counts["faults"] += 1
                frames = [f for f in traceback.extract_tb(error.__traceback__) if "layloom" in Path(f.filename).parts]
                place = " < ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames[:-4:-1])
                if (key := place or str(error)[-40:]) not in places:
                    places.add(key)
                    print(f"case {case}, {source.name}: {place}: {error!r:.300}", flush=True)
                    if args.keep:
                        args.keep.mkdir(parents=True, exist_ok=True)
                        shutil.copy(path, args.keep / f"{source.stem}-{args.seed}-{case}{source.suffix}")
            signal.setitimer(signal.ITIMER_PROF, 0)
        spent[source] += time.process_time() - start
    print(json.dumps({name: counts[name] for name in ("done", "refused", "faults")}))
    sys.exit(bool(counts["faults"]))


if __name__ == "__main__":
    main()
