"""ASR's own measures. `layloom evaluate asr` has the layout tasks.

python benchmarks/asr.py DATA/rico [decoder] [similar] [shuffle] [speed] [--limit N] [--split val] [--model PATH]
"""

import argparse
import json
import os
import resource
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import layloom
from layloom.assist.opening import Request, open_fields
from layloom.assist.similar import embedding
from layloom.constraints import extract
from layloom.datasets import read_dataset
from layloom.document import UNSET, Assets, Element, page_to_dict
from layloom.fields.graph import CHANNELS, UNKNOWN, YES, page_matrix
from layloom.fields.graph_nodes import page_nodes
from layloom.inference.asr import MAX_NODES, load_graph_model
from layloom.inference.folders import folder_for

MASKS = {
    "boxes hidden": lambda element: element.replace(box=None),
    "nodes blanked": lambda element: Element(id=element.id, type=None),
    "nodes removed": lambda element: None,
}


def shuffled(page, rng):
    return page.with_elements(page.elements[i].replace(parent=UNSET) for i in rng.permutation(len(page.elements)))


def masked(page, how, share, rng):
    hidden = rng.permutation(len(page.elements))[: max(round(share * len(page.elements)), 1)]
    elements = (MASKS[how](e) if i in hidden else e for i, e in enumerate(page.elements))
    return page.with_elements(e for e in elements if e)


def decoder(args, pages, rng):
    """F1 of the yeses among the hidden entries, beside the most frequent answer for each pair of types."""
    model, counts = load_graph_model(folder_for(args.model)), defaultdict(lambda: np.zeros(len(CHANNELS) + 1))
    training = [page for page in read_dataset(args.data, "train") if page.elements]
    for page in (training[i] for i in rng.permutation(len(training))[: 10 * len(pages)]):
        kinds, members = np.unique([e.kind for e in page.elements], return_inverse=True)
        planes = np.concatenate([page_matrix(page) == YES, ~np.eye(len(members), dtype=bool)[None]])
        member = np.eye(len(kinds))[members]
        sums = member.T @ planes @ member
        for a, b in np.ndindex(sums.shape[1:]):
            counts[kinds[a], kinds[b]] += sums[:, a, b]
    usual = defaultdict(lambda: np.zeros(len(CHANNELS), bool), {k: c[:-1] > c[-1] / 2 for k, c in counts.items()})
    for how, share in (("boxes hidden", 0.25), ("nodes blanked", 0.25), ("boxes hidden", 1)):
        tallies = defaultdict(lambda: np.zeros((2, len(CHANNELS))))
        for page in pages:
            asked = masked(page, how, share, rng)
            seen, truth = page_matrix(asked), page_matrix(page) == YES
            nodes = page_nodes(asked, model.config.types, model.no_pictures(len(page.elements)))
            hidden = (seen == UNKNOWN) & ~np.eye(len(page.elements), dtype=bool)
            frequent = np.array([[usual[a.kind, b.kind] for b in page.elements] for a in page.elements])
            guesses = {
                "decoder": model.run(nodes, seen[None]).relations[0] > 0,
                "frequent": frequent.transpose(2, 0, 1),
            }
            for name, guess in guesses.items():
                tallies[name] += [
                    (2 * (guess & truth) * hidden).sum((1, 2)),
                    ((1 * guess + truth) * hidden).sum((1, 2)),
                ]
        for name, (hits, total) in tallies.items():
            scores = "  ".join(f"{channel} {f1:.3f}" for channel, f1 in zip(CHANNELS, hits / total, strict=True))
            print(f"F1, {share:.0%} {how}, {name}: {scores}")


def similar(args, pages, rng):
    """How often a page with a quarter of its nodes masked finds itself first among the whole split."""
    model = load_graph_model(folder_for(args.model))
    everything = [page for page in read_dataset(args.data, args.split) if page.elements]
    vectors, ids = np.array([embedding(page, model) for page in everything]), [page.id for page in everything]
    for how in MASKS:
        found = [ids[(vectors @ embedding(masked(page, how, 0.25, rng), model)).argmax()] == page.id for page in pages]
        print(f"top 1 among {len(everything):,}, {how}: {np.mean(found):.3f}")


@dataclass
class Meddler:
    """A writer whose graph tokens are another screen's. The matrix, the types and the decoding stay as they were."""

    writer: object
    other: object = None

    def __getattr__(self, name):
        return getattr(self.writer, name)

    def begin(self, nodes, matrix, encoding):
        self.last = encoding
        return self.writer.begin(nodes, matrix, self.other or encoding)


def shuffle(args, pages, rng):
    """The raw IoU with all relations given, as the language model's inputs are changed."""
    from layloom.api.models import proposer_for
    from layloom.evaluation.metrics import matched_iou

    proposer = proposer_for(args.model)
    meddler, network = Meddler(proposer.writer), proposer.writer.network
    proposer, language, sizes = replace(proposer, writer=meddler), network.language, defaultdict(list)
    for page in [page for page in pages if len(page.elements) <= 12][: args.layouts]:
        sizes[len(page.elements)].append(page)
    groups = [group for group in sizes.values() if len(group) > 1]

    def iou(page):
        asked = page.with_elements(e.replace(box=None) for e in page.elements).replace(relations=tuple(extract(page)))
        drafts = proposer.arrange(open_fields(asked, Request(), Assets()), 1, np.random.default_rng(0))
        return matched_iou(drafts[0].page, page)

    def recording(tokens, cache, remember):
        read.append(tokens)
        return language(tokens, cache, remember)

    scores, forward = defaultdict(list), {}
    slots = vars(network)  # Through this, a plain function can stand in for the module.
    for page in (page for group in groups for page in group):
        slots["language"], read = recording, []
        scores["as trained"].append(iou(page))
        forward[page.id] = meddler.last, read
    for page, other in (pair for group in groups for pair in zip(group, group[1:] + group[:1], strict=True)):
        encoding, tokens = forward[other.id]
        slots["language"], meddler.other = language, encoding
        scores["another screen's graph features"].append(iou(page))
        meddler.other, theirs = None, iter(tokens)
        slots["language"] = lambda _, cache, remember, theirs=theirs: language(next(theirs), cache, remember)
        scores["another screen's tokens, to the language model alone"].append(iou(page))
        slots["language"] = None
        scores["without the language model"].append(iou(page))
    del slots["language"]
    for name, values in scores.items():
        change = np.array(values) - scores["as trained"]
        error = change.std() / np.sqrt(len(change))
        print(f"IoU on {len(values)} pages, {name}: {np.mean(values):.3f} ({change.mean():+.3f} ± {error:.3f})")


def speed(args, pages, rng):
    """One warm layout of 12 elements, and a warm search of a folder with a file for each screen."""

    def median_seconds(job, times):
        job()
        laps = []
        for _ in range(times):
            started = time.perf_counter(), time.process_time()
            job()
            laps.append((time.perf_counter() - started[0], time.process_time() - started[1]))
        return "{:.3f} s ({:.3f} s of CPU)".format(*np.median(laps, 0))

    page = min(pages, key=lambda page: abs(len(page.elements) - 12))
    print("layout:", median_seconds(lambda: layloom.fill(page, mask="layout", model=args.model), 3))
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = str(Path(folder, ".cache"))
        Path(folder, "screens").mkdir()
        for number in range(args.screens):
            Path(folder, "screens", f"{number}.json").write_text(json.dumps(page_to_dict(pages[number % len(pages)])))
        search = median_seconds(lambda: layloom.similar(page, Path(folder, "screens"), model=args.model), 9)
        print(f"similar over {args.screens:,} files:", search)


def main():
    parts = {part.__name__: part for part in (decoder, similar, shuffle, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["speed"], metavar="|".join(parts))
    parser.add_argument("--model", default="asr")
    parser.add_argument("--split", default="test")
    parser.add_argument("--limit", type=int, help="Pages to sample; by default all.")
    parser.add_argument("--layouts", type=int, default=100, help="Pages for the shuffle test.")
    parser.add_argument("--screens", type=int, default=15_000, help="Files for the timed search.")
    args = parser.parse_args()
    rng = np.random.default_rng(0)
    pages = [page for page in read_dataset(args.data, args.split) if 2 <= len(page.elements) <= MAX_NODES]
    pages = [shuffled(pages[i], rng) for i in rng.permutation(len(pages))[: args.limit]]
    print(f"{len(pages):,} pages")
    for name in args.parts:
        parts[name](args, pages, np.random.default_rng(1))


if __name__ == "__main__":
    main()
