"""Check the measures on real data: `python benchmarks/metrics.py values DATA`, or `fid DATA`.

`values` prints the real designs' scores under each variant, to set beside published ones. `fid` shows whether a FID
network ranks layouts as a person would: real ones first, then noisy ones, then those whose boxes have been dealt out
at random.
"""

import argparse
from pathlib import Path

import numpy as np

from layloom.datasets import read_dataset
from layloom.datasets.identity import identify
from layloom.datasets.selection import whole_pages
from layloom.document import Page
from layloom.evaluation import metrics
from layloom.evaluation.distances import frechet, max_iou
from layloom.evaluation.run import SHIPPED_FID
from layloom.evaluation.tasks import noisy
from layloom.evaluation.variants import VARIANTS
from layloom.fields.graph import CHANNELS, YES, page_matrix


def values(test: list[Page], val: list[Page]) -> None:
    print(f"{len(test):,} test pages, {len(val):,} validation pages")
    for name, variant in VARIANTS.items():
        ours, others = ([variant.seen(page) for page in pages] for pages in (test, val))
        alignment = np.mean([metrics.alignment(page, variant.padded_to) for page in ours])
        overlap = np.mean([score for page in ours if (score := variant.overlap(page)) is not None])
        pairs = [score for _, score in max_iou(ours, others, variant.scrambled)]
        print(
            f"{name:12} alignment {alignment:.3f}, overlap {overlap:.3f}, Max-IoU {np.mean(pairs):.3f} ({len(pairs)})"
        )
    yeses = [(page_matrix(p) == YES).sum((1, 2)) / (n * (n - 1)) for p in test if (n := len(p.elements)) > 1]
    shares = np.mean(yeses, 0)
    print("ordered pairs:", ", ".join(f"{name} {share:.1%}" for name, share in zip(CHANNELS, shares, strict=True)))


def dealt(pages: list[Page], rng: np.random.Generator, by_type: bool) -> list[Page]:
    """Every box is a real one from another page: of the same type, or of any."""
    piles: dict[str, list] = {}
    for element in (element for page in pages for element in page.elements):
        piles.setdefault(element.kind * by_type, []).append(element.box)
    decks = {kind: iter([boxes[i] for i in rng.permutation(len(boxes))]) for kind, boxes in piles.items()}
    return [page.with_elements(e.replace(box=next(decks[e.kind * by_type])) for e in page.elements) for page in pages]


def fid(test: list[Page], val: list[Page], file: Path | None) -> None:
    from layloom.models.fid import read_fid

    network, rng = read_fid(file or SHIPPED_FID / f"{identify(test)}.safetensors"), np.random.default_rng(0)
    print(f"network {network.sha256[:12]}: {len(val):,} validation pages against {len(test):,} test pages")
    sets = {"real": val}
    sets |= {f"noise of {spread}": [noisy(page, rng, spread) for page in val] for spread in (0.005, 0.01, 0.02, 0.05)}
    sets |= {"shuffled within types": dealt(val, rng, True), "shuffled": dealt(val, rng, False)}
    real = network.features(test)
    for name, pages in sets.items():
        print(f"{name:22}{frechet(network.features(pages), real):8.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=("values", "fid"))
    parser.add_argument("data", type=Path)
    parser.add_argument("--fid", type=Path, help="a network from train-fid; by default the shipped one")
    options = parser.parse_args()
    test, val = (whole_pages(read_dataset(options.data, split), (1, 50)) for split in ("test", "val"))
    if options.check == "values":
        values(test, val)
    else:
        fid(test, val, options.fid)


if __name__ == "__main__":
    main()
