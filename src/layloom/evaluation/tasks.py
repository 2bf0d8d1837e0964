"""The tasks: what each one gives of a real design, and what it hides."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

import numpy as np

from layloom.constraints import extract
from layloom.document import UNSET, Element, Page, Relation
from layloom.fields.graph import DENIED, UNKNOWN, stated_matrix, with_implied

Rng = np.random.Generator
_HIDDEN = 0.25  # The most that ASR masks of a graph.
_EDITED = 0.5


@dataclass(frozen=True)
class LayoutTask:
    ask: Callable[[Page, Rng], Page]
    elements: tuple[int, int] = (2, 50)  # The sizes of page that it takes by default.
    # The product's tasks show what a person gets: `fill`'s result, with the one seed for every page. The papers' also
    # score the raw draft, and give each page its own seed, or like questions would all get one answer.
    is_product: bool = False
    is_refinement: bool = False  # Nothing is open, so `tidy` answers it.


def shuffled(page: Page, rng: Rng) -> Page:
    """Without the order, the ids, the parents and the relations, each of which gives positions away."""
    order = rng.permutation(len(page.elements))
    elements = (page.elements[i].replace(id=f"e{place}", parent=UNSET) for place, i in enumerate(order))
    return page.with_elements(elements).replace(relations=UNSET)


def _with_relations(source: Page, rng: Rng, share: float) -> Page:
    asked = _unplaced(source, source.ids)
    if not share:
        return asked
    true = extract(source)
    given = rng.permutation(len(true))[: int(share * len(true))]
    return asked.replace(relations=tuple(true[i] for i in sorted(given)))


def _generation(source: Page, _: Rng) -> Page:
    return source.with_elements(Element(id=e.id, type=e.kind) for e in source.elements)


def _completion(source: Page, rng: Rng) -> Page:
    hidden = _some(source, _HIDDEN, rng)
    asked = source.with_elements(Element(id=e.id, type=None) if e.id in hidden else e for e in source.elements)
    return asked.replace(relations=tuple(extract(asked)))


def _graph_editing(source: Page, rng: Rng) -> Page:
    edited = _some(source, _EDITED, rng)
    relations = tuple(relation for relation in _whole_graph(source) if {relation.a, relation.b} & edited)
    return _unplaced(source, edited).replace(relations=relations)


def _full_matrix(source: Page, _: Rng) -> Page:
    return _unplaced(source, source.ids).replace(relations=tuple(_whole_graph(source)))


def _sizes(source: Page, _: Rng) -> Page:
    return source.with_elements(Element(id=e.id, type=e.kind, box=(None, None, *e.parts[2:])) for e in source.elements)


def _partial(source: Page, rng: Rng) -> Page:
    """The elements are in random order already, so the first few are a random few."""
    given = rng.integers(1, max(1, int(0.3 * (len(source.elements) - 1))), endpoint=True)
    return source.with_elements(
        Element(id=e.id, type=e.kind, box=e.box) if place < given else Element(id=e.id, type=None)
        for place, e in enumerate(source.elements)
    )


def _unconditional(source: Page, _: Rng) -> Page:
    return source.with_elements(Element(id=e.id, type=None) for e in source.elements)


def noisy(source: Page, rng: Rng, spread: float) -> Page:
    """Types and boxes only, with Gaussian noise on each centre and size. `spread` is a share of the canvas."""
    canvas = np.array([source.width, source.height])
    elements = []
    for element in source.elements:
        shift, growth = rng.normal(0, spread, (2, 2)) * canvas
        size = np.maximum(np.array(element.rect[2:]) + growth, 1e-3 * canvas)
        corner = np.array([element.rect.center_x, element.rect.center_y]) + shift - size / 2
        elements.append(Element(id=element.id, type=element.kind, box=(*corner.tolist(), *size.tolist())))
    return source.with_elements(elements)


def _unplaced(source: Page, ids: Collection[str]) -> Page:
    return source.with_elements(e.replace(box=None) if e.id in ids else e for e in source.elements)


def _some(source: Page, share: float, rng: Rng) -> set[str]:
    return {source.ids[i] for i in rng.permutation(len(source.elements))[: max(1, int(share * len(source.elements)))]}


def _whole_graph(source: Page) -> list[Relation]:
    """Every yes of TOP, LEFT and CONTAIN, and every no that those leave open. PARALLEL follows from them."""
    yeses, index = extract(source), {name: i for i, name in enumerate(source.ids)}
    unsaid = with_implied(stated_matrix(source.ids, yeses)) == UNKNOWN
    noes = extract(source, DENIED[:3])
    return yeses + [no for no in noes if unsaid[DENIED.index(no.kind), index[no.a], index[no.b]]]


TASKS = {
    "layout": LayoutTask(partial(_with_relations, share=0.0), (2, 20), is_product=True),
    "some-relations": LayoutTask(partial(_with_relations, share=0.1), (2, 20), is_product=True),
    "all-relations": LayoutTask(partial(_with_relations, share=1.0), (2, 20), is_product=True),
    "generation": LayoutTask(_generation),
    "completion": LayoutTask(_completion),
    "graph-editing": LayoutTask(_graph_editing),
    "full-matrix": LayoutTask(_full_matrix),
    "sizes": LayoutTask(_sizes),
    "partial": LayoutTask(_partial),
    "unconditional": LayoutTask(_unconditional),
    "refinement": LayoutTask(partial(noisy, spread=0.01), is_refinement=True),
    "coarse-refinement": LayoutTask(partial(noisy, spread=0.1), is_refinement=True),
}
