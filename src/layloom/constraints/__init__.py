"""Relations as geometry: read them from a layout, check them, solve for them, and name a conflict."""

from layloom.constraints.extraction import extract
from layloom.constraints.meaning import broken

__all__ = ["broken", "extract"]
