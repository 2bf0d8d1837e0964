"""What is wrong with a design. `check` reports these findings, and `fill` ranks its drafts by them."""

from layloom.checks.contrast import backdrops, required_contrast
from layloom.checks.finding import KINDS, Finding
from layloom.checks.page import check_page

__all__ = ["KINDS", "Finding", "backdrops", "check_page", "required_contrast"]
