"""Every check, on one page."""

from collections.abc import Iterator
from dataclasses import replace

from layloom.checks.alignment import misaligned
from layloom.checks.contrast import low_contrast
from layloom.checks.finding import Finding, found
from layloom.checks.fit import off_canvas, overflow
from layloom.checks.overlap import overlaps
from layloom.constraints import broken
from layloom.document import CANVAS, Assets, Page
from layloom.render.scene import NO_ASSETS, Scene
from layloom.typography import FontBook


def check_page(page: Page, fonts: FontBook, assets: Assets = NO_ASSETS, *, number: int = 1) -> list[Finding]:
    """The page's findings, worst first. Elements whose box is open, and invisible ones, are passed over."""
    scene = Scene(page, fonts, assets)
    checks = (_broken_relations, overflow, off_canvas, overlaps, low_contrast, misaligned)
    findings = sorted((finding for check in checks for finding in check(scene)), key=lambda f: -f.severity)
    return findings if number == 1 else [replace(finding, page=number) for finding in findings]


def _broken_relations(scene: Scene) -> Iterator[Finding]:
    for relation in broken(scene.page):
        ids = tuple(name for name in (relation.a, relation.b) if name != CANVAS)
        yield found("relation", ids, f"the relation '{relation}' does not hold", 1, mend=relation)
