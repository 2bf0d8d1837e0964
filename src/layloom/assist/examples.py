"""Reading the designs that `--like` names."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from layloom.assist.riders import riders
from layloom.document import Brand, InputError, Page
from layloom.fields.vocabulary import house_brand
from layloom.formats.designs import load
from layloom.formats.folders import read_folder
from layloom.formats.watching import stamp
from layloom.proposers import Proposer
from layloom.proposers.examples import ExamplesProposer
from layloom.proposers.matching import Examples
from layloom.typography import FontBook


def following(paths: Sequence[Path], base: Proposer, fonts: FontBook) -> ExamplesProposer:
    """The designs are read once, and again when they change."""
    examples, brand = _read(tuple(paths), tuple(map(stamp, paths)), fonts)
    return ExamplesProposer(base, brand, examples)


@lru_cache(maxsize=2)
def _read(paths: tuple[Path, ...], _stamps: tuple[bytes, ...], fonts: FontBook) -> tuple[Examples, Brand]:
    pages = []
    for path in paths:
        designs = [load(path, fonts)] if path.is_file() else (design for _, design in read_folder(path, fonts))
        own = [_finished(page) for design in designs for page in design.pages]
        if not any(page.elements for page in own):
            raise InputError(f"{path}: no page here has an element with a whole box, so there is nothing to follow")
        pages += [page for page in own if page.elements]
    return Examples(pages), house_brand(pages)


def _finished(page: Page) -> Page:
    aside = riders(page)
    return page.with_elements(e for e in page.elements if e.is_placed and e.type is not None and e.id not in aside)
