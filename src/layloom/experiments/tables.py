"""The four tables of FlexDM's paper, and the budget that all rows of one share."""

from dataclasses import dataclass

from layloom.document import InputError
from layloom.document.errors import unknown
from layloom.evaluation.fields import FIELD_VARIANTS
from layloom.models.content import SIGLIP

EXPERT = "expert"  # A network for each task. Every other row is named for its one recipe.


@dataclass(frozen=True)
class Table:
    rows: tuple[str, ...]
    seeds: int = 1
    encoder: str | None = None


_BASELINES = ("bert", "bart", "cvae", "canvasvae")
TABLES = {
    "1": Table((*_BASELINES, "imp", "exp", "exp-ft", EXPERT, "exp-ft-positions", "exp-ft-pairs")),
    "2": Table(("exp", "task-id", "no-attention", "adversarial")),
    "3": Table(("style-mlp", "style"), seeds=3, encoder=SIGLIP),
    "4": Table(("place", "place-no-image", "place-no-text"), encoder=SIGLIP),
}


@dataclass(frozen=True)
class Order:
    """What the person asked for. `layloom.table` describes it."""

    number: str
    rows: tuple[str, ...]
    steps: int
    batch_size: int
    seeds: int | None
    encoder: str | None
    variant: str

    def __post_init__(self) -> None:
        if self.number not in TABLES:
            raise InputError(f"there is no table {self.number[:100]!r}; the tables are {', '.join(TABLES)}")
        for row in self.rows:
            if row not in self.table.rows:
                raise unknown(f"row of table {self.number}", row, self.table.rows)
        if self.variant not in FIELD_VARIANTS:
            raise unknown("variant", self.variant, FIELD_VARIANTS)
        if any(count is not None and count < 1 for count in (self.steps, self.batch_size, self.seeds)):
            raise InputError("the steps, the batch size and the seeds must be 1 or more")

    @property
    def table(self) -> Table:
        usual = TABLES[self.number]
        return Table(usual.rows, self.seeds or usual.seeds, self.encoder or usual.encoder)
