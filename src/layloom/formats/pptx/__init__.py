"""PowerPoint decks: read one as a design, patch it with what changed, or make a new one."""

from layloom.formats.pptx.creating import create
from layloom.formats.pptx.patching import patch
from layloom.formats.pptx.reading import read

__all__ = ["create", "patch", "read"]
