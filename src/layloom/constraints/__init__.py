"""Relations as geometry: read them from a layout, check them, solve for them, and name a conflict."""

from layloom.constraints.conflict import require_feasible
from layloom.constraints.extraction import extract
from layloom.constraints.graph import graph
from layloom.constraints.meaning import broken
from layloom.constraints.rounding import place
from layloom.constraints.rules import Rules
from layloom.constraints.solver import solve, wishes_for

__all__ = ["Rules", "broken", "extract", "graph", "place", "require_feasible", "solve", "wishes_for"]
