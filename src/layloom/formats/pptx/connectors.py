"""Keeping connectors attached to shapes that move."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from layloom.formats.pptx.deck import Sheet, identity
from layloom.formats.pptx.markup import A, Node, P, name_of, put
from layloom.formats.pptx.placement import Spot, around, is_near, place, space_of, spot_of, turned
from layloom.formats.trees import remove

Point = tuple[float, float]
_REACH = 0.75  # From a shape's middle, in shares of its size. A join further off than this is stale.
_SIDES = ((0.0, -0.5), (-0.5, 0.0), (0.0, 0.5), (0.5, 0.0))  # In the order of a box's connection sites.
_SITES_PER_SIDE = {"rect": 1, "roundRect": 1, "diamond": 1, "flowChartProcess": 1, "flowChartDecision": 1, "ellipse": 2}


class Joint(NamedTuple):
    node: Node  # The connector's record of it.
    shape: Node
    spot: Spot  # Where that shape was.
    site: Point  # In shares of the shape, from its middle.


class Connector(NamedTuple):
    node: Node
    spot: Spot
    joints: tuple[Joint | None, Joint | None]


def spot_on(sheet: Sheet, shape: Node) -> Spot | None:
    """Where a shape now lies on the slide."""
    own = spot_of(sheet.ancestry(shape))
    return own and space_of(shape).outward(own)


def connectors_on(sheet: Sheet) -> Iterator[Connector]:
    shapes = sheet.tree.iter(f"{P}sp", f"{P}pic", f"{P}graphicFrame", f"{P}grpSp")
    by_id = {names.get("id", ""): shape for shape in shapes if (names := identity(shape)) is not None}
    for node in sheet.tree.iter(f"{P}cxnSp"):
        if spot := spot_on(sheet, node):
            records = (node.find(f"{P}nvCxnSpPr/{P}cNvCxnSpPr/{A}{name}") for name in ("stCxn", "endCxn"))
            start, end = (_joint(sheet, by_id, *pair) for pair in zip(records, _ends(spot), strict=True))
            if start or end:
                yield Connector(node, spot, (start, end))


def reattach(sheet: Sheet, connector: Connector) -> None:
    """Follow the shapes that moved. One that was itself moved off shapes that stayed comes loose, as in PowerPoint."""
    if (now := spot_on(sheet, connector.node)) is None or not _is_on(sheet, connector.node):
        return
    joints = [joint if joint and _is_on(sheet, joint.shape) else None for joint in connector.joints]
    spots = [joint and spot_on(sheet, joint.shape) for joint in joints]
    sites = [spot.point(*joint.site) if joint and spot else None for joint, spot in zip(joints, spots, strict=True)]
    ends = _ends(now)
    if all(not site or math.dist(site, end) < 0.1 for site, end in zip(sites, ends, strict=True)):
        return
    if all(is_near(joint.spot, spot) for joint, spot in zip(joints, spots, strict=True) if joint and spot):
        for joint, site, end in zip(joints, sites, ends, strict=True):
            remove(joint.node if joint and site and math.dist(site, end) > 1 else None)
        return
    if sites[0] and sites[1] and _preset(connector.node) in ("line", "straightConnector1"):
        sites = [*_facing([joint for joint in joints if joint], [spot for spot in spots if spot])]
    held = next(site for site in sites if site)
    start, end = (site or max(ends, key=lambda point: math.dist(point, held)) for site in sites)
    dx, dy = turned(end[0] - start[0], end[1] - start[1], -now.angle)
    box = around((start[0] + end[0]) / 2, (start[1] + end[1]) / 2, abs(dx), abs(dy))
    place(connector.node, Spot(box, now.angle, dx < -1e-6, dy < -1e-6))


def _joint(sheet: Sheet, shapes: Mapping[str, Node], record: Node | None, end: Point) -> Joint | None:
    shape = None if record is None else shapes.get(record.get("id", ""))
    if record is None or shape is None or (spot := spot_on(sheet, shape)) is None:
        return None
    site = spot.shares(*end)
    return Joint(record, shape, spot, site) if max(map(abs, site)) <= _REACH else None


def _facing(joints: Sequence[Joint], spots: Sequence[Spot]) -> Iterator[Point]:
    """A straight line's ends. One that would run back through its own shape moves to the side facing the other."""
    for joint, spot, other in zip(joints, spots, spots[::-1], strict=True):
        site, step = joint.site, _SITES_PER_SIDE.get(_preset(joint.shape))
        toward = spot.shares(other.box.center_x, other.box.center_y)
        if step and site[0] * (toward[0] - site[0]) + site[1] * (toward[1] - site[1]) < 0:
            site = max(_SIDES, key=lambda side: side[0] * toward[0] + side[1] * toward[1])
            put(joint.node, "idx", step * _SIDES.index(site))
        yield spot.point(*site)


def _ends(spot: Spot) -> tuple[Point, Point]:
    return spot.point(-0.5, -0.5), spot.point(0.5, 0.5)


def _preset(shape: Node) -> str:
    outline = shape.find(f"{P}spPr/{A}prstGeom")
    return outline.get("prst", "") if outline is not None else "rect" if name_of(shape) == "pic" else ""


def _is_on(sheet: Sheet, shape: Node) -> bool:
    return sheet.tree in shape.iterancestors()
