"""How alike four answers to one request are: raw drafts, the default results of four seeds, and `-n 4`."""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np

import layloom
from layloom.api.models import proposer_for
from layloom.evaluation.answers import FINAL, RAW, answer
from layloom.evaluation.metrics import matched_iou
from layloom.evaluation.sample import Sample, Selection
from layloom.evaluation.tasks import TASKS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="val")
    parser.add_argument("--limit", type=int, default=50)
    options = parser.parse_args()
    task, proposer = TASKS["layout"], proposer_for("default")
    cases = Sample(Selection(options.data, options.split, options.limit), task.elements).cases(task)

    def seeds(stage):
        return [[answer(case._replace(seed=seed), task, stage, proposer) for seed in range(4)] for case in cases]

    alternatives = [[one.page for one in layloom.fill(layloom.Design((case.question,)), n=4)] for case in cases]
    for name, sets in (("raw drafts", seeds(RAW)), ("four seeds", seeds(FINAL)), ("-n 4", alternatives)):
        pairs = [[matched_iou(a, b) for a, b in combinations(pages, 2)] or [1] for pages in sets]
        near = sum(max(own) > 0.8 or len(own) < 6 for own in pairs)
        print(f"{name}: mean IoU {np.mean(np.concatenate(pairs)):.2f}; a pair over 0.8 in {near} of {len(cases)}")


if __name__ == "__main__":
    main()
