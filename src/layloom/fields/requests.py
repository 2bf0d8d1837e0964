"""The product's masks: the requests that people make, caught at any step of being answered.

They are the paper's element, attribute and random masks, mixed within one page, with reading order and
relations given as a person would give them.
"""

import numpy as np

from layloom.document.geometry import area
from layloom.fields import pairs
from layloom.fields.corpus import Batch
from layloom.fields.encoding import with_sizes, write_geometry
from layloom.fields.masks import Examples
from layloom.fields.order import Ints, likeness, reading_places, write_ranks
from layloom.fields.schema import EDGES, FIRST, GEOMETRY, MASK, NULL, Flags, Schema, Tokens

CONTENT = ("length", "wording", "lines", "icon", "button_role", "clickable")
STYLE = ("font", "font_size", "font_weight", "line_height", "align", "color", "opacity")


class _Dice:
    def __init__(self, batch: Batch, rng: np.random.Generator) -> None:
        self.rng = rng
        self.shape = batch.present.shape

    def pages(self, chance: float) -> Flags:
        """[pages, 1]"""
        return self.rng.random((self.shape[0], 1)) < chance

    def elements(self, chance: float) -> Flags:
        """[pages, elements]"""
        return self.rng.random(self.shape) < chance

    def some(self) -> Flags:
        """[pages, elements], with a share from none to all that differs by page."""
        return self.rng.random(self.shape) < self.rng.random((self.shape[0], 1))


def mask_requests(schema: Schema, batch: Batch, rng: np.random.Generator) -> Examples:
    dice = _Dice(batch, rng)
    write_geometry(schema, batch.tokens, with_sizes(batch.edges))
    inputs = batch.tokens.copy()
    # Style is decided once the boxes are, so pages that have any style are more often shown laid out.
    has_style = inputs[..., schema.columns(*STYLE)].max((1, 2))[:, None] >= FIRST
    unplaced = _unplaced(batch, np.where(has_style, dice.pages(0.2), dice.pages(0.02)), dice)
    inputs[..., schema.columns(*GEOMETRY)] = np.where(
        _open_geometry(unplaced, dice), MASK, inputs[..., schema.columns(*GEOMETRY)]
    )
    # A new element is typed first and then given the rest. An unfamiliar type is hidden with all else known.
    new = unplaced & dice.pages(0.15) & (dice.some() | dice.pages(0.5))
    untyped = (new & (dice.some() | dice.pages(0.2))) | (dice.pages(0.1) & dice.elements(0.15))
    inputs[untyped, schema.column["type"]] = MASK
    _hide_attributes(schema, inputs, new, dice)

    asked = (inputs == MASK) & (batch.tokens >= FIRST) & batch.present[..., None]
    asked[..., schema.columns(*EDGES)] = unplaced[..., None]  # The head must repeat any given edge to go on from it.
    relations, parents = _relations(batch, batch.present & ~(new & untyped), dice)
    # Placed elements are numbered where their order is known; those that the sampler placed always are.
    ranked = batch.present & ~(new & untyped) & (unplaced | dice.pages(0.7) | dice.some())
    like = likeness(schema, inputs, parents) & batch.present[:, None, :]
    by_columns = batch.tokens[:, :1, None, schema.column["domain"]] == _document_token(schema)
    write_ranks(schema, inputs, like, reading_places(batch.edges, like, by_columns), ranked)
    return Examples(inputs, np.where(asked, batch.tokens, np.int16(NULL)), batch.present, relations, batch.vectors)


def _document_token(schema: Schema) -> int:
    return schema.label("domain").token("document") if "document" in schema.domains else -1


def _unplaced(batch: Batch, settled: Flags, dice: _Dice) -> Flags:
    """All boxes, none, or the last ones of a random order or of the sampler's: large before small."""
    by_size = np.log(area(batch.edges) + 1e-4) * dice.pages(0.6) + dice.rng.normal(0, 0.7, dice.shape)
    turn = np.where(batch.present, by_size, np.inf).argsort(1).argsort(1)
    share = np.where(dice.pages(0.25), 1, dice.rng.random((dice.shape[0], 1))) * ~settled
    return turn < np.ceil(share * batch.present.sum(1, keepdims=True))


def _open_geometry(unplaced: Flags, dice: _Dice) -> Flags:
    """[pages, elements, 6]. Most unplaced boxes are wholly open; some have their size, or any other parts."""
    sized = dice.pages(0.15) & (dice.some() | dice.pages(0.5))
    mixed = dice.pages(0.06)
    x, y, width, height = (unplaced & ~(mixed & dice.elements(0.35)) for _ in range(4))
    width, height = width & ~sized, height & ~sized
    return np.stack([x, y, x | width, y | height, width, height], axis=-1)


def _hide_attributes(schema: Schema, inputs: Tokens, new: Flags, dice: _Dice) -> None:
    """People leave attributes out (NULL) or open (MASK), by page, by field and by element."""
    for names, left_out, opened in ((CONTENT, 0.25, 0.08), (STYLE, 0.15, 0.7)):
        columns = schema.columns(*names)
        tokens = inputs[..., columns]
        by_field = dice.rng.random((dice.shape[0], 1, len(columns)))
        by_token = dice.rng.random(tokens.shape)
        absent = dice.pages(left_out)[..., None] | (dice.pages(0.3)[..., None] & (by_field < 0.3)) | (by_token > 0.96)
        tokens[absent] = NULL
        progress = dice.rng.random((dice.shape[0], 1, 1))
        partly = (by_field[..., ::-1] < progress) | (by_token < progress / 2)
        hidden = dice.pages(opened)[..., None] & (dice.pages(0.4)[..., None] | partly)
        tokens[hidden & (tokens >= FIRST)] = MASK
        inputs[..., columns] = tokens
    inputs[dice.pages(0.4)[:, 0], :, schema.column["lines"]] = NULL  # Typed copy seldom has its line breaks yet.
    # Until a new element has a type, it shows nothing: the fields that it has would give the type away.
    tokens = inputs[..., schema.columns(*CONTENT, *STYLE)]
    tokens[new[..., None] & (tokens >= FIRST)] = MASK
    tokens[new & (inputs[..., schema.column["type"]] == MASK)] = NULL
    inputs[..., schema.columns(*CONTENT, *STYLE)] = tokens


def _relations(batch: Batch, relatable: Flags, dice: _Dice) -> tuple[Flags, Ints]:
    """From none to all of the true relations, and the parents that were given with them."""
    pages, count = dice.shape
    # None, a tree, all, some, some of any kind.
    style: Ints = dice.rng.choice(5, size=(pages,), p=[0.44, 0.09, 0.28, 0.1, 0.09])
    tree = ((style == 1)[:, None] | ((style > 1)[:, None] & dice.pages(0.15))) & (dice.pages(0.6) | dice.some())
    parents = np.where(tree & relatable, batch.parents, -1)
    relations = np.zeros((pages, len(pairs.PLANES), count, count), bool)
    if not (related := np.flatnonzero(style)).size:
        return relations, parents
    style = style[related, None, None, None]
    share = np.exp(dice.rng.uniform(np.log(0.02), 0, (len(related), 1, 1, 1)))
    directed = (np.arange(len(pairs.PLANES)) < len(pairs.DIRECTED))[:, None, None]
    share = np.select([style == 1, style == 2, style == 3], [0, directed, share * directed], share)
    planes = pairs.true_planes(batch.edges[related])
    # Some people relate only a few elements, but those fully: as when the order of the texts is kept.
    members = (relatable & (dice.pages(0.85) | dice.some()))[related]
    planes &= (members[:, :, None] & members[:, None, :])[:, None]
    planes &= dice.rng.random(planes.shape, np.float32) < share
    planes[:, len(pairs.DIRECTED) :] |= planes[:, len(pairs.DIRECTED) :].swapaxes(-1, -2)
    planes[:, pairs.CONTAINS] |= parents[related, None, :] == np.arange(count)[:, None]
    planes &= (relatable[related, :, None] & relatable[related, None, :])[:, None]
    pairs.add_implied(planes)
    relations[related] = planes
    return relations, parents
