"""Pages of hundreds of open boxes, in the shapes that people write them."""

import math
import random
from itertools import pairwise

import numpy as np

from layloom.constraints import broken
from layloom.constraints.solver import separation

_TYPES = {
    "ui": (("card", "list_item"), ("text", "icon", "image", "text_button")),
    "graphic": (("shape", "group"), ("text", "image", "text")),
}
_CANVASES = {"ui": (1440, 2560), "graphic": (1920, 1080)}


def large_page(shape: str, count: int, domain: str = "ui", by: str = "parent", seed: int = 0) -> dict:
    """`by` is how nesting is said: `parent` or `contains`."""
    holders, leaves = _TYPES[domain]
    rng, elements, relations = random.Random(seed), [], []

    def add(kind, parent):
        element = {"id": f"e{len(elements)}", "type": kind, "box": None}
        if parent and by == "parent":
            element["parent"] = parent
        elif parent:
            relations.append([parent, "contains", element["id"]])
        elements.append(element)
        return element["id"]

    def chain(names, relation):
        relations.extend([a, relation, b] for a, b in pairwise(names))

    def tree(parent, size, depth, fan):
        """Columns of rows of columns, and so on down."""
        branches = min(fan(), size)
        shares = [size // branches + (k < size % branches) for k in range(branches)]
        names = []
        for share in shares:
            names.append(add(holders[depth % 2] if share > 1 else rng.choice(leaves), parent))
            if share > 1:
                tree(names[-1], share - 1, depth + 1, fan)
        if shape != "bare tree":
            chain(names, ("above", "left_of")[depth % 2])

    if shape == "flat":
        for _ in range(count):
            add(rng.choice(leaves), None)
    elif shape == "cards":
        cards = [add(holders[0], None) for _ in range(count // 5)]
        across = math.isqrt(len(cards))
        for card in cards:
            chain([add(rng.choice(leaves), card) for _ in range(4)], "above")
        for first in range(0, len(cards), across):
            chain(cards[first : first + across], "left_of")
        for first in range(across):
            chain(cards[first::across], "above")
    elif shape == "list":
        rows = [add(holders[1], None) for _ in range(count // 10)]
        chain(rows, "above")
        for row in rows:
            chain([add(rng.choice(leaves), row) for _ in range(9)], "left_of")
    else:
        tree(None, count, 0, (lambda: rng.randint(2, 6)) if shape == "ragged tree" else lambda: 4)
    width, height = _CANVASES[domain]
    return {"domain": domain, "width": width, "height": height, "elements": elements, "relations": relations}


def faults(page, gap=0) -> dict:
    edges = np.array([element.rect.edges for element in page.elements], float)
    holders = {b: a for a, kind, b in page.stated if kind == "contains"}
    parents = np.array([element.parent or holders.get(element.id, "") for element in page.elements])
    siblings = np.triu(parents[:, None] == parents, 1)
    return {
        "boxes under 16": int(((edges[:, 2:] - edges[:, :2]).min(1) < 16).sum()),
        "edges off the canvas": int((edges[:, :2] < 0).sum() + (edges[:, 2:] > (page.width, page.height)).sum()),
        "siblings that overlap": int((separation(edges).max(-1)[siblings] < gap - 1e-6).sum()),
        "broken relations": len(broken(page)),
    }
