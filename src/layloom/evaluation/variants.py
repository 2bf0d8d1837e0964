"""The published code's readings of the measures, by name. Only with the same reading do two figures compare."""

from dataclasses import dataclass

import numpy as np

from layloom.document import Page
from layloom.evaluation import metrics


@dataclass(frozen=True)
class Variant:
    grid: int = 0  # Corners are rounded down to this many steps of the canvas.
    padded_to: int = 0  # See `metrics.alignment`.
    scrambled: bool = False  # See `distances.max_iou`.
    overlap_scale: float = 1.0
    overlap_skips: frozenset[str] = frozenset()

    def seen(self, page: Page) -> Page:
        """The page as it is measured."""
        if not self.grid:
            return page
        corners = np.floor(page.edges() * self.grid + 1e-9).clip(0, self.grid)
        boxes = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]]).tolist()
        elements = (element.replace(box=tuple(box)) for element, box in zip(page.elements, boxes, strict=True))
        return page.with_elements(elements).replace(width=self.grid, height=self.grid)

    def overlap(self, page: Page) -> float | None:
        """None for a page with nothing left to count."""
        counted = page.with_elements(e for e in page.elements if e.kind not in self.overlap_skips)
        return self.overlap_scale * metrics.overlap(counted) if counted.elements else None


VARIANTS = {
    "correct": Variant(),
    "correct-127": Variant(grid=127),
    "max-9": Variant(padded_to=9, scrambled=True, overlap_scale=100),
    "max-20": Variant(127, 20, True, overlap_skips=frozenset({"list_item", "card", "background_image", "modal"})),
    "max-25": Variant(padded_to=25, scrambled=True),
}
