"""ASR's relation error (section 4.2), from the boxes of a result and not from what a model says of them."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from layloom.document import Page
from layloom.evaluation.metrics import same_type
from layloom.fields.graph import YES, true_matrix
from layloom.fields.schema import Flags

_TYPE_COST = 100  # More than any distance between boxes.


def paired_matrices(result: Page, source: Page, question: Page) -> tuple[Flags, Flags]:
    """The result's matrix and the source's, as [channels, ordered pairs of nodes]. A missing node has no relations."""
    count = max(len(result.elements), len(source.elements))
    edges = np.full((2, count, 4), np.nan)
    edges[0, _places(result, source, question, count)] = result.edges()
    edges[1, : len(source.elements)] = source.edges()
    found, true = (true_matrix(edges) == YES)[..., ~np.eye(count, dtype=bool)]
    return found, true


def _places(result: Page, source: Page, question: Page, count: int) -> np.ndarray:
    """The node that each element of the result stands for.

    One that the question relates or gives a part of a box for is itself. The others may be told apart by nothing, so
    they are matched by type and then by nearness.
    """
    named = {name for relation in question.stated for name in (relation.a, relation.b)}
    named |= {element.id for element in question.elements if any(part is not None for part in element.parts)}
    is_named = np.array([name in named for name in source.ids])
    costs = np.zeros((len(result.elements), count))
    own = costs[:, : len(source.elements)]
    own += np.abs(result.edges()[:, None] - source.edges()).sum(-1).clip(max=_TYPE_COST / 2)
    own += _TYPE_COST * ~same_type(result, source)
    own -= count * 2 * _TYPE_COST * (np.equal.outer(result.ids, source.ids) & is_named)
    return linear_sum_assignment(costs)[1]
