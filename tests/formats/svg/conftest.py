import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import layloom
from layloom.render import to_png

NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'


@pytest.fixture
def svg(tmp_path):
    """Load a drawing from its content."""

    def load(content, size='width="400" height="300"', before=""):
        path = tmp_path / "design" / "in.svg"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"{before}<svg {NAMESPACES} {size}>{content}</svg>", encoding="utf-8")
        return layloom.load(path)

    return load


@pytest.fixture
def sample():
    return lambda tool: layloom.load(Path(__file__).parent / "files" / f"{tool}.svg")


@pytest.fixture(params=["figma", "illustrator", "inkscape", "sketch"])
def each_sample(request, sample):
    return sample(request.param)


@pytest.fixture
def saved(tmp_path):
    """Save a design with some changes to its elements or its page, and load the result."""

    def save(design, changes=None, **page_changes):
        elements = tuple(element.replace(**(changes or {}).get(element.id, {})) for element in design.elements)
        layloom.save(design.with_pages([design.page.replace(**{"elements": elements} | page_changes)]), path)
        return layloom.load(path)

    path = tmp_path / "out" / "out.svg"
    return save


@pytest.fixture
def pixels():
    """[height, width, 3], at a pixel to the unit."""

    def draw(design):
        side = round(max(design.page.width, design.page.height))
        png = to_png(design.page, design.assets, longest_side=side)
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)

    return draw
