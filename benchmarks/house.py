"""A house style, two ways: 40 designs of one template, then the IoU on 20 new ones."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import layloom
from layloom.document import Page, page_from_dict
from layloom.evaluation.metrics import matched_iou

WORDS = "fresh local bread coffee market weekend garden studio summer offer open late music free tasting".split()  # noqa: SIM905
STYLE = ("font", "font_size", "color")


def design(rng: np.random.Generator) -> Page:
    """A lopsided poster that the shipped model would not make. Words vary, and so does every box, by up to 1%."""

    def box(*parts: int) -> list[int]:
        return [int(part + rng.integers(-10, 11)) for part in parts]

    def text(name: str, kind: str, place: list[int], count: int, font: str, size: int, color: str) -> dict:
        words = " ".join(rng.choice(WORDS, rng.integers(count, 2 * count + 1))).capitalize()
        return {"id": name, "type": kind, "box": place, "text": words, "font": font, "font_size": size, "color": color}

    elements = [
        {"id": "paper", "type": "background", "box": [0, 0, 1080, 1350], "color": "#f6efe0"},
        {"id": "photo", "type": "image", "box": box(420, 40, 620, 640)},
        {"id": "seal", "type": "price_seal", "box": box(300, 520, 220, 220), "color": "#c8431f"},
        text("title", "title", box(60, 800, 760, 220), 2, "Harbour Display", 72, "#17403a"),
        text("body", "text", box(420, 1060, 600, 150), 5, "Raleway", 32, "#17403a"),
        text("address", "text", box(60, 1240, 300, 70), 1, "Raleway", 26, "#c8431f"),
    ]
    return page_from_dict({"domain": "graphic", "width": 1080, "height": 1350, "elements": elements})


def score(pages: list[Page], rng: np.random.Generator, **how: Path) -> str:
    """Elements are shuffled and renamed. Boxes are open; then, for the style, fonts, sizes and colours too."""
    ious, right = [], []
    for page in pages:
        order = [0, *1 + rng.permutation(len(page.elements) - 1)]
        true = page.with_elements(page.elements[i].replace(id=f"e{k}") for k, i in enumerate(order))
        asked = true.with_elements(element.replace(box=None) for element in true.elements)
        ious.append(matched_iou(layloom.fill(asked, **how)[0].page, true))
        styled = layloom.fill(asked, mask="font,color", **how)[0].page
        pairs = [(styled[e.id], e) for e in true.elements]
        right += [
            getattr(new, name) == getattr(old, name) for new, old in pairs for name in STYLE if getattr(old, name)
        ]
    return f"IoU {np.mean(ious):.3f} (worst {min(ious):.3f}); {np.mean(right):.0%} of fonts, sizes and colours exact"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("way", choices=("default", "like", "train"))
    parser.add_argument("--steps", type=int, help="in place of --minutes 0.4")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    with tempfile.TemporaryDirectory() as name:
        designs, model = Path(name, "designs"), Path(name, "brand")
        for number in range(40):
            layloom.save(design(rng), designs / f"{number}.json")
        if options.way == "train":
            started = time.monotonic()
            record = layloom.train(designs, model, steps=options.steps, minutes=None if options.steps else 0.4)
            print(f"{record.step} steps; {time.monotonic() - started:.0f} s in all")
            print("validation losses:", *(round(validation["loss"], 2) for validation in record.validations))
        how = {"default": {}, "like": {"like": designs}, "train": {"model": model}}[options.way]
        print(score([design(rng) for _ in range(20)], rng, **how))


if __name__ == "__main__":
    main()
