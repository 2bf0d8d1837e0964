"""Choosing a design's own line or picture from 20, and the time to search 20,000 cached assets.

The first run of `choice` embeds the pages, at about 0.15 s of CPU for each text and 0.5 s for each picture.
"""

import argparse
import os
import statistics
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
from PIL import Image

import layloom
from layloom.api.models import library_for, proposer_for
from layloom.assist.opening import Request
from layloom.assist.picking import Picker
from layloom.assist.supply import Supply
from layloom.datasets import assets_of, read_dataset, read_whole
from layloom.document import UNSET, Assets, Element, Page
from layloom.fields.encoding import COPY, PICTURE
from layloom.inference.embeddings import Embedder, content_vectors
from layloom.inference.library import Library, Shelf, best_first
from layloom.typography import font_book

CANDIDATES = 20


def content(element: Element, kind: str) -> str:
    if kind == "line":
        return " ".join((element.text or "").split())
    if element.kind not in ("image", "background"):
        return ""
    return (element.image if kind == "picture" else not element.image and element.alt) or ""


def trials(pages: list[Page], pool: list[Page], kind: str, rng: np.random.Generator):
    """Each element's own content among other pages'. What a page repeats is never offered, so it is left out."""
    everything = sorted({content(element, kind) for page in pool for element in page.elements} - {""})
    for page in pages:
        here = [content(element, kind).casefold() for element in page.elements]
        others = [item for item in everything if item.casefold() not in here]
        for element in page.elements:
            if (own := content(element, kind)) and here.count(own.casefold()) == 1 and len(others) >= CANDIDATES:
                yield page, element, own, rng.permutation([own, *rng.choice(others, CANDIDATES - 1, False)]).tolist()


def choice(options: argparse.Namespace) -> None:
    """One field is opened, and a picture's `alt` is removed. Where it has no pixels, captions are the candidates."""
    pages, assets = read_dataset(options.data, options.split)[: options.pages], assets_of(options.data)
    folder = tempfile.TemporaryDirectory()
    Path(folder.name, "copy.txt").write_text("a")
    library = library_for(folder.name, options.model)
    Image.new("RGB", (8, 8), "grey").save(blank := Path(folder.name, "blank.png"))  # What every caption looks like.
    picker, embedder = Picker(library, proposer_for("default"), font_book()), library.embedder
    library.folder = assets.folder
    for kind in ("line", "caption", "picture"):
        pool, hits, plain = read_whole(options.data) if kind == "picture" else pages, [], []
        for page, element, own, offered in trials(pages, pool, kind, np.random.default_rng(0)):
            if kind == "line":
                library.lines = Shelf.of(offered, embedder.texts(offered), library.fields[COPY])
            elif kind == "caption":
                library.pictures = Shelf.of([str(blank)] * CANDIDATES, embedder.texts(offered), library.fields[PICTURE])
            else:
                vectors = embedder.pictures([(assets, name) for name in offered])
                library.pictures = Shelf.of(offered, vectors, library.fields[PICTURE], pixels=True)
            opened = element.replace(text=None) if kind == "line" else element.replace(image=None, alt=UNSET)
            asked = page.with_elements(opened if each is element else each for each in page.elements)
            slot = (page.elements.index(element), COPY if kind == "line" else PICTURE)
            hits.append(offered[picker.pick(asked, assets, {slot: {}})[slot]] == own)
            rest = sum(
                rows.sum(0) for rows in content_vectors(library.model.schema, [asked], assets, embedder).values()
            )
            plain.append(offered[(library.shelf(slot[1]).vectors @ rest).argmax()] == own)
        if hits:
            error = np.std(hits) / len(hits) ** 0.5
            print(
                f"{kind}: top 1 {np.mean(hits):.3f} ± {error:.3f} in {len(hits)} trials; "
                f"nearest to the page's mean embedding {np.mean(plain):.3f}; chance {1 / CANDIDATES}"
            )


class RandomEncoder:
    """A search costs the same whatever the vectors hold, and SigLIP would take hours to make them."""

    rng = np.random.default_rng(0)

    def texts(self, items):
        return self.rng.normal(size=(len(items), 768))

    pictures = texts


def search(options: argparse.Namespace) -> None:
    """The whole choice for one field, with the networks, from a folder of 20,000 lines and one of 20,000 pictures."""
    poster = layloom.fill(Path(__file__).parent.parent / "examples/poster.json")[0].page
    with tempfile.TemporaryDirectory() as name:
        folder, os.environ["XDG_CACHE_HOME"] = Path(name, "assets"), name
        folder.mkdir()
        (folder / "copy.txt").write_text("".join(f"Line {'of copy ' * (k % 7)}{k}\n" for k in range(20_000)))
        model = library_for(folder, options.model).model
        for k in range(20_000):
            Image.new("RGB", (4, 4), (k % 256, k // 256, 0)).save(folder / f"{k}.bmp")
        embedder = Embedder("random", lambda _: RandomEncoder())
        assert len(Library(folder, model, embedder).pictures.items) == 20_000
        started = time.perf_counter()
        library = Library(folder, model, embedder)
        assert library.pictures.items
        print(f"opening 20,000 cached pictures, once in a process: {time.perf_counter() - started:.1f} s")
        picker = Picker(library, proposer_for("default"), font_book())
        vectors, supply = library.pictures.vectors, Supply(picker, Assets())
        jobs = {
            "the search alone": lambda: best_first(vectors @ vectors[0], 24),
            "choosing one text": lambda: supply.supplied(poster, Request(["text"], ["title"])),
            "choosing one image": lambda: supply.supplied(poster, Request(["image"], ["photo"])),
        }
        for title, job in jobs.items():
            print(
                f"{title}, of 20,000: median {1000 * statistics.median(timeit.repeat(job, number=1, repeat=31)):.1f} ms"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    commands = parser.add_subparsers(required=True)
    commands.add_parser("search").set_defaults(run=search)
    choosing = commands.add_parser("choice")
    choosing.add_argument("data", type=Path)
    choosing.add_argument("--split", default="test")
    choosing.add_argument("--pages", type=int, help="only the first so many")
    choosing.set_defaults(run=choice)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
