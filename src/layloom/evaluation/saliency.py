"""Table 4's baseline, in the manner of SmartText (Li et al. 2021): put a text where the picture is least salient.

SmartText's networks are replaced by the spectral residual (Hou and Zhang 2007), which needs no training.
"""

import io
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from scipy import ndimage

from layloom.document import Assets, Element, Page
from layloom.document.geometry import Floats, area
from layloom.fields.encoding import geometry
from layloom.render import to_png
from layloom.render.pictures import load_picture

_SIDE = 64
_MARGIN = 3  # Cells.


def has_pixels(element: Element, assets: Assets) -> bool:
    return bool(element.image and load_picture(assets, element.image, _SIDE))


def saliency(grey: Floats) -> Floats:
    spectrum = np.fft.fft2(grey)
    amplitude = np.log1p(abs(spectrum))
    residual = amplitude - ndimage.uniform_filter(amplitude, 3, mode="wrap")
    unusual = np.fft.ifft2(np.exp(residual + 1j * np.angle(spectrum)) * (abs(spectrum) > 1e-6))
    return ndimage.gaussian_filter(abs(unusual) ** 2, 2.5)


def usual_area(pages: Sequence[Page]) -> float:
    """Of a text, as a share of the canvas."""
    areas = [own for page in pages for own in area(geometry(page)[:, :4])[[e.kind == "text" for e in page.elements]]]
    return float(np.median(areas)) if areas else 0.05


def quietest_box(page: Page, text: int, assets: Assets, share: float) -> Floats:
    """Edges for that element, from a picture of the others. Like SmartText, it is told the true aspect ratio."""
    rest = page.with_elements(element for i, element in enumerate(page.elements) if i != text)
    picture = Image.open(io.BytesIO(to_png(painted_in_order(rest), assets, longest_side=4 * _SIDE)))
    cost = saliency(np.asarray(picture.convert("L").resize((_SIDE, _SIDE)), float))[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
    size = np.maximum(geometry(page)[text, 4:], 1e-6)
    width, height = (size * (share / size.prod()) ** 0.5 * _SIDE).round().clip(1, len(cost)).astype(int)
    sums = sliding_window_view(cost, (height, width)).sum((2, 3))
    top, left = np.unravel_index(sums.argmin(), sums.shape)
    return (np.array([left, top, left + width, top + height]) + _MARGIN) / _SIDE


def painted_in_order(page: Page) -> Page:
    """A shuffled page has lost its paint order. Large things first and text last is close to it."""
    sizes = dict(zip(page.ids, area(page.edges()), strict=True))
    return page.with_elements(sorted(page.elements, key=lambda e: (e.is_text, -sizes[e.id])))
