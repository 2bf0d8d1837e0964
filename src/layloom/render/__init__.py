"""Pictures, wireframes and contact sheets. Pillow and resvg load only when pixels are needed."""

from layloom.render.drawing import fonts_drawn, substitutions, to_png, to_svg, undrawable
from layloom.render.overlays import Mark
from layloom.render.sheet import Tile, contact_sheet, flow, preview

__all__ = [
    "Mark",
    "Tile",
    "contact_sheet",
    "flow",
    "fonts_drawn",
    "preview",
    "substitutions",
    "to_png",
    "to_svg",
    "undrawable",
]
