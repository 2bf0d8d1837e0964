"""Measure `resize` on real files, and against designers' own resizes.

python benchmarks/resize.py files FOLDER... [--all]     faults, type size and speed, on SVG and PPTX files
python benchmarks/resize.py pairs CRELLO [--split val]  IoU with the designer's resize
python benchmarks/resize.py learn CRELLO                refit the ranking weights on the training pairs
"""

import argparse
import json
import re
import resource
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from itertools import permutations
from pathlib import Path

import numpy as np

import layloom
from layloom.assist.resize import judging, pages
from layloom.assist.resize.brief import Brief, Limits
from layloom.assist.resize.canvases import Canvas
from layloom.assist.resize.change import Change
from layloom.formats.documents import read_pages
from layloom.formats.folders import design_files
from layloom.typography import font_book

SIZES = ("1080x1350", "1080x1920", "4:3")
TASTE = Path(judging.__file__).with_name("taste.json")
SHARPNESS, STRENGTHS = 8, (0.003, 0.01, 0.03, 0.1)


def words_of(page):
    """Letters, since a file may keep a line's end as a space, a break or nothing."""
    return Counter(c for element in page.elements for c in element.text or "" if not c.isspace())


def faults_of(design):
    return {(f.page, *pages.identity(f)) for f in layloom.check(design) if f.kind in pages.FAULTS}


def stretched(old, new):
    after = {element.id: element for element in new.elements}
    for element in old.elements:
        if element.keep_aspect and element.id in after and min(element.rect[2:]) > 1:
            (_, _, width, height), (_, _, new_width, new_height) = element.rect, after[element.id].rect
            if abs(new_width * height / (new_height * width) - 1) > 0.01:
                yield element.id


def type_gains(old, new):
    """Each text's size over what scale-to-fit gives it."""
    fit, after = min(new.width / old.width, new.height / old.height), {e.id: e for e in new.elements}
    texts = [e for e in old.elements if e.text and e.font_size and e.id in after and after[e.id].font_size]
    return [after[e.id].font_size / e.font_size / fit for e in texts]


def measure_files(folders, everything):
    """Each result is written, and judged as it reads back."""
    files = [path for folder in folders for path in design_files(folder) if path.suffix.lower() in (".svg", ".pptx")]
    counts, seconds = Counter(), defaultdict(list)
    gains = {level: defaultdict(list) for level in ("text", "page", "file")}
    with tempfile.TemporaryDirectory() as scratch:
        for path in files if everything else files[::4]:
            kind = path.suffix.lower()
            old_faults = faults_of(layloom.load(path))
            for size in SIZES:
                start = time.process_time()
                design = layloom.load(path)
                layloom.save(layloom.resize(design, size)[0], target := Path(scratch) / f"out{kind}")
                seconds[kind].append((time.process_time() - start, len(design.pages), path.name))
                result = layloom.load(target)
                both = list(zip(design.pages, result.pages, strict=True))
                wrong = {
                    "pages that lost a word": [k for k, (a, b) in enumerate(both, 1) if words_of(a) - words_of(b)],
                    "elements stretched": [name for a, b in both for name in stretched(a, b)],
                    "new findings": [(n, k, *ids) for n, k, ids in faults_of(result) - old_faults],
                }
                counts.update({(kind, "pages resized"): len(both)} | {(kind, k): len(v) for k, v in wrong.items()})
                for name, found in wrong.items():
                    if found:
                        print(f"{path.name} to {size}: {name}: {sorted(found)[:6]}")
                own = [type_gains(a, b) for a, b in both if a.width > a.height and b.width < b.height]
                if own := [gain for gain in own if gain]:
                    gains["text"][kind, size] += [value for gain in own for value in gain]
                    gains["page"][kind, size] += map(statistics.median, own)
                    gains["file"][kind, size].append(statistics.median(value for gain in own for value in gain))
    for (kind, name), count in sorted(counts.items()):
        print(f"{kind:6}{name:24}{count:6}")
    for key in sorted(gains["text"]):
        medians = ", ".join(f"{statistics.median(own[key]):.2f} by {level}" for level, own in gains.items())
        print(f"{key[0]:6}type size at {key[1]} over scale-to-fit: {medians} ({len(gains['file'][key])} files)")
    if svg := seconds[".svg"]:
        print(f"SVG: read, resize and write in a median of {statistics.median(s for s, *_ in svg):.2f} CPU s")
    if decks := [run for run in seconds[".pptx"] if run[1] >= 20]:
        slowest, slides, name = max(decks, key=lambda run: run[0] / run[1])
        typical = statistics.median(50 * s / slides for s, slides, _ in decks)
        print(f"Decks, for 50 slides: a median of {typical:.1f} CPU s; at most {50 * slowest / slides:.1f} ({name})")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def read_pairs(folder, split):
    """Both ways round: designs of one family, with the same words on another canvas."""
    families = defaultdict(list)
    for page in read_pages(folder / f"{split}.jsonl"):
        words = re.findall(r"\w+", " ".join(element.text or "" for element in page.elements).lower())
        families[page.extra["family"], *sorted(words)].append(page)
    return [(a, b) for family in families.values() for a, b in permutations(family, 2) if a.canvas != b.canvas]


def baseline(page, target, *, stretches):
    across, down = target.width / page.width, target.height / page.height
    if not stretches:
        across = down = min(across, down)
    left, top = (target.width - across * page.width) / 2, (target.height - down * page.height) / 2
    boxes = (
        (left + x * across, top + y * down, w * across, h * down) for x, y, w, h in (e.rect for e in page.elements)
    )
    elements = (element.replace(box=box) for element, box in zip(page.elements, boxes, strict=True))
    return target.with_elements(elements)


def measure_pairs(folder, split):
    from layloom.evaluation.metrics import matched_iou

    pairs, scores = read_pairs(folder, split), defaultdict(list)
    for page, target in pairs:
        scores["scale-to-fit"].append(matched_iou(baseline(page, target, stretches=False), target))
        scores["stretching"].append(matched_iou(baseline(page, target, stretches=True), target))
        scores["resize"].append(matched_iou(layloom.resize(page, (target.width, target.height))[0].page, target))
    families = np.unique([page.extra["family"] for page, _ in pairs], return_inverse=True)[1]
    print(f"{len(pairs)} ordered pairs of {split}, from {families.max() + 1} families")
    for name, own in scores.items():
        lead = np.subtract(scores["resize"], own)
        error = np.sqrt((np.bincount(families, lead - lead.mean()) ** 2).sum()) / len(lead)
        print(f"{name:14}IoU {np.mean(own):.3f}" + f"   resize leads by {lead.mean():.3f} ± {error:.3f}" * bool(error))


def examples(pairs, names):
    """For each pair, its drafts' traits [drafts, traits] and their IoU with the designer's."""
    from layloom.evaluation.metrics import matched_iou

    for page, target in pairs:
        brief = Brief(page, Change(page.canvas, Canvas(target.width, target.height)), font_book(), Limits())
        drafts = list(pages.drafts(brief, {}))
        traits = np.array([[draft.traits.get(name, 0) for name in names] for draft in drafts])
        yield traits, np.array([matched_iou(pages.finish(draft, brief), target) for draft in drafts])


def learn(folder, each):
    """Move the weights from their prior towards those that pick the draft most like the designer's."""
    from scipy.optimize import minimize
    from scipy.special import softmax

    taste = json.loads(TASTE.read_text())
    names, prior = list(taste["prior"]), np.array(list(taste["prior"].values()))
    free = np.array([name not in taste["kept"] for name in names])
    train, val = (list(examples(read_pairs(folder, split)[::k], names)) for split, k in (("train", each), ("val", 1)))

    def loss(step, strength):
        value, slope = strength * step @ step, 2 * strength * step
        for traits, ious in train:
            odds = softmax(SHARPNESS * traits @ (prior + free * step))
            value -= odds @ ious / len(train)
            slope -= SHARPNESS * free * ((odds * (ious - odds @ ious)) @ traits) / len(train)
        return value, slope

    def picked(weights, some):
        return np.mean([ious[(traits @ weights).argmax()] for traits, ious in some])

    fits = {s: prior + free * minimize(loss, 0 * prior, (s,), jac=True, method="L-BFGS-B").x for s in STRENGTHS}
    print(f"{len(train)} training pairs; the best draft of each has IoU {np.mean([i.max() for _, i in train]):.3f}")
    for strength, weights in {np.inf: prior, **fits}.items():
        print(f"pull to the prior {strength:<6} train {picked(weights, train):.3f}  val {picked(weights, val):.3f}")
    best = max(picked(weights, val) for weights in fits.values())
    chosen = max(strength for strength, weights in fits.items() if picked(weights, val) > best - 0.001)
    taste["weights"] = dict(zip(names, fits[chosen].round(3).tolist(), strict=True))
    TASTE.write_text(json.dumps(taste, indent=2) + "\n")
    print(f"Wrote {TASTE.name}, with the strongest pull that is within .001 of the best on val: {chosen}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=("files", "pairs", "learn"))
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--all", action="store_true", help="every file, and not every fourth")
    parser.add_argument("--split", default="val")
    parser.add_argument("--each", type=int, default=1, help="learn from every so many pairs")
    arguments = parser.parse_args()
    if arguments.job == "files":
        measure_files(arguments.folders, arguments.all)
    elif arguments.job == "pairs":
        measure_pairs(arguments.folders[0], arguments.split)
    else:
        learn(arguments.folders[0], arguments.each)
