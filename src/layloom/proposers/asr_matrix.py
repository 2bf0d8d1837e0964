"""The editable relation matrix (section 3.3): what the person said, then what the decoder makes of the rest."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from layloom.constraints import Rules, require_feasible
from layloom.document import CANVAS, ConflictError, InputError, Relation
from layloom.document.geometry import Floats
from layloom.fields import graph
from layloom.fields.encoding import geometry
from layloom.fields.graph import AFFIRMED, CONTAIN, DENIED, NO, PARALLEL, UNKNOWN, YES, Matrix
from layloom.fields.graph_nodes import Nodes, page_nodes
from layloom.inference.asr import MAX_NODES, GraphModel
from layloom.proposers import Task
from layloom.proposers.asr_room import Room


@dataclass(frozen=True)
class Decoding:
    """The decoder looks again after each round, as it answers every pair without knowing its other answers."""

    draws: float = 1.0  # The doubtful yeses that are taken in each round but the last, for each open node.
    rounds: int = 4
    temperature: float = 0.7
    sure: float = 0.9  # Any other yes needs this probability, and else stays unknown.
    surely_not: float = 0.95  # A no needs this one, and waits for the last round: noes alone force boxes to overlap.


class Graph:
    """A page's nodes, its matrix as far as it is answered, and the room which that leaves."""

    def __init__(self, task: Task, model: GraphModel, pictures: Floats) -> None:
        page = task.page
        parents = [Relation(element.parent, "contains", element.id) for element in page.elements if element.parent]
        self.room, self.nodes = Room(geometry(page)), page_nodes(page, model.config.types, pictures)
        self.room.state([*page.ids, CANVAS], [*page.stated, *parents])
        kept = [r for r in map(Relation.forward, task.keep) if self._admits(page.ids, r)]
        self.matrix = graph.known_matrix(page, [*page.stated, *parents, *kept])
        self.wished = np.argsort(task.order)
        places = graph.reading_order(self.matrix[None], self.wished[None], self.nodes.by_columns)
        self.nodes = self.nodes.numbered(places, np.ones((1, 1), bool))

    def copy(self) -> Self:
        return copy.deepcopy(self)

    def _admits(self, ids: Sequence[str], relation: Relation) -> bool:
        a, b = (self.room.canvas if name == CANVAS else ids.index(name) for name in (relation.a, relation.b))
        return self.room.admit(a, relation.kind, b)


def require_short(count: int, longest: int = MAX_NODES) -> None:
    if count > longest:
        raise InputError(
            f"this page has {count} elements, and the ASR model's context holds {longest}; "
            "use the default model, or split the page"
        )


def decode(model: GraphModel, graphs: Sequence[Graph], decoding: Decoding, rng: np.random.Generator | None) -> Floats:
    """Answer the unknown entries of some graphs of one page. Without `rng`, nothing is left to chance.

    Returns the logit of a yes that each entry had when it was answered [graphs, channels, nodes, nodes].
    """
    nodes = stacked_nodes(graphs)
    sureness = np.zeros((len(graphs), *graphs[0].matrix.shape))
    for turn in range(decoding.rounds):
        matrices = np.stack([own.matrix for own in graphs])
        if matrices.all():
            break
        for own, logits, record in zip(graphs, model.run(nodes, matrices).relations, sureness, strict=True):
            unknown = own.matrix == UNKNOWN
            answers = np.where(unknown & (logits >= _logit(decoding.sure)), YES, UNKNOWN).astype(np.int8)
            if turn == decoding.rounds - 1:
                answers[unknown & (-logits >= _logit(decoding.surely_not))] = NO
            else:
                luck = decoding.temperature * rng.logistic(size=logits.shape) if rng else 0
                doubtful = np.flatnonzero((unknown & (answers == UNKNOWN) & (logits + luck > 0))[:PARALLEL])
                drawn = rng.permutation(doubtful) if rng else doubtful[np.argsort(-logits.flat[doubtful])]
                answers.flat[drawn[: int(np.ceil(decoding.draws * (~own.nodes.placed).sum()))]] = YES
            _answer(own, answers, np.where(answers == NO, -logits, logits))
            record[unknown] = logits[unknown]
    return sureness


def _logit(probability: float) -> float:
    return np.log(probability / (1 - probability))


def _answer(own: Graph, answers: Matrix, odds: Floats) -> None:
    """Enter the answers from the surest down, so that of any that clash it is the least sure that is dropped."""
    entries = np.argwhere(answers[:PARALLEL])
    for channel, a, b in entries[np.argsort(-odds[*entries.T], kind="stable")].tolist():
        answer = answers[channel, a, b]
        if own.room.admit(a, (AFFIRMED if answer == YES else DENIED)[channel], b):
            own.matrix[channel, a, b] = answer
    own.matrix = graph.with_implied(own.matrix)
    # Who is whose sibling follows from who holds whom, so an answer that says otherwise is a clash.
    agrees = (answers[PARALLEL] == YES) == graph.siblings(own.matrix[CONTAIN] == YES)
    own.matrix[PARALLEL] += answers[PARALLEL] * (agrees & (own.matrix[PARALLEL] == UNKNOWN))


def stacked_nodes(graphs: Sequence[Graph]) -> Nodes:
    return Nodes.stack([own.nodes for own in graphs])


def suggestions(task: Task, model: GraphModel, rng: np.random.Generator | None, full: bool = False) -> list[Relation]:
    """The stated relations, then the decoder's yeses about the open boxes. All of them can hold together."""
    page = task.page
    require_short(len(page.elements))
    require_feasible(Rules(page))
    if all(element.is_placed for element in page.elements):
        return list(page.stated)
    own = Graph(task, model, model.no_pictures(len(page.elements)))
    known = own.matrix != UNKNOWN
    sureness = decode(model, [own], Decoding(rounds=8, draws=0.5), rng)[0]
    shown = (own.matrix == YES) & ~known
    if not full:
        shown &= graph.essential(own.matrix)
    found = graph.matrix_relations(page.ids, shown.astype(np.int8))
    index = {name: i for i, name in enumerate(page.ids)}
    odds = {str(r): sureness[AFFIRMED.index(r.kind), index[r.a], index[r.b]] for r in found}
    while True:  # Centres, sizes, `apart` and parents can clash in ways that only the solver sees.
        try:
            require_feasible(Rules(page.replace(relations=(*page.stated, *found))))
        except ConflictError as conflict:
            weakest = min((cause.text for cause in conflict.causes if cause.text in odds), key=odds.__getitem__)
            found = [relation for relation in found if str(relation) != weakest]
        else:
            return [*page.stated, *found]
