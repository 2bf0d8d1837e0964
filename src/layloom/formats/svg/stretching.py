"""Giving a rectangle another shape while its corners stay round and its border even."""

import copy

import numpy as np

from layloom.document import Rect
from layloom.document.validate import fresh_id
from layloom.formats.svg.draft import Draft, rect_attributes, set_transform
from layloom.formats.svg.matrix import Matrix, figure, parse_transform
from layloom.formats.svg.outlines import Outline
from layloom.formats.svg.parsing import Node, href_of, new_node, tag_of, wrap
from layloom.formats.svg.parts import Part
from layloom.render.markup import inset

_GEOMETRY = ("x", "y", "width", "height", "rx", "ry", "x1", "y1", "x2", "y2", "points")


def undistort(draft: Draft, leaf: Part, change: Matrix, detail: float) -> None:
    """The leaf has been carried by `change`. Put the stretch in its geometry, and scale the rest by `detail`."""
    outline = leaf.outline
    if outline is None or draft.is_shared(leaf) or "transform" in leaf.style:
        return
    if leaf.kind == "shape" and outline.corner is None and not outline.is_line:
        return
    # What is left of the change in the leaf's own units, once its turn and `detail` are taken out.
    rigid = Matrix(detail, 0, 0, detail) @ leaf.matrix
    stretch = rigid.inverse @ change @ leaf.matrix
    if abs(stretch.b) + abs(stretch.c) > 1e-3 * stretch.scale or min(stretch.a, stretch.d) <= 0:
        rigid = change @ leaf.matrix
        own = abs(complex(rigid.a, rigid.b)) / abs(complex(leaf.matrix.a, leaf.matrix.b)) / detail
        other = abs(complex(rigid.c, rigid.d)) / abs(complex(leaf.matrix.c, leaf.matrix.d)) / detail
        stretch = Matrix(own, 0, 0, other)
    stretch = stretch._replace(b=0, c=0)
    half = leaf.stroke / leaf.matrix.scale / 2
    box = inset(stretch.bounds(inset(outline.box, -half, -half)), half, half)
    if outline.is_line:
        is_level = outline.box.width > outline.box.height
        box = inset(box, 0, box.height / 2) if is_level else inset(box, box.width / 2, 0)
    if min(box.width, box.height) < 0 or (not outline.is_line and not box.area):
        return
    node = draft.node(leaf)
    _lift_effects(draft, leaf, node)
    set_transform(node, parse_transform(node.get("transform")) @ stretch.inverse)
    _reshape(node, outline, box)
    for name in ("fill", "stroke"):
        _stretch_gradient(draft, leaf, name, stretch)


def _reshape(node: Node, outline: Outline, box: Rect) -> None:
    if tag_of(node) in ("rect", "image"):
        node.attrib.update(rect_attributes(box))
        if tag_of(node) == "image":
            rule = node.get("preserveAspectRatio", "")
            node.set("preserveAspectRatio", rule if "slice" in rule else "xMidYMid slice")
        elif outline.corner and outline.corner > min(box.width, box.height) / 2:
            node.attrib.update(dict.fromkeys(("rx", "ry"), figure(min(box.width, box.height) / 2)))
        return
    old = outline.box

    def slid(values: np.ndarray, start: float, size: float, new_start: float, new_size: float) -> np.ndarray:
        """Each point keeps its distance from the nearer side."""
        near = new_start + np.minimum(values - start, new_size / 2)
        far = new_start + new_size - np.minimum(start + size - values, new_size / 2)
        return np.where(values < start + size / 2, near, far)

    xs = slid(outline.curves.real, old.x, old.width, box.x, box.width)
    curves = xs + 1j * slid(outline.curves.imag, old.y, old.height, box.y, box.height)
    if tag_of(node) == "line":
        start, end = curves[0, 0], curves[0, 3]
        ends = zip(("x1", "y1", "x2", "y2"), (start.real, start.imag, end.real, end.imag), strict=True)
        node.attrib.update({key: figure(value) for key, value in ends})
        return
    for key in _GEOMETRY:
        node.attrib.pop(key, None)
    node.tag = new_node(node, "path").tag
    node.set("d", outline.path_data(curves))


def _lift_effects(draft: Draft, leaf: Part, node: Node) -> None:
    """Its clip, mask or filter is laid out in the old units, so it goes on a group that keeps them."""
    effects = [window.effect for window in leaf.windows]
    region = draft.reading.styles.linked(leaf.style.get("filter"))
    if region is not None and region.get("filterUnits") == "userSpaceOnUse":
        effects.append("filter")
    if not effects:
        return
    attributes = {effect: leaf.style[effect] for effect in effects}
    if transform := node.attrib.pop("transform", None):
        attributes["transform"] = transform
    if draft.holder(leaf) is node:
        draft.enclose(leaf, attributes)
    else:
        wrap(node, "g", attributes)
    for effect in effects:
        draft.switch_off(leaf, effect)


def _stretch_gradient(draft: Draft, leaf: Part, name: str, stretch: Matrix) -> None:
    styles = draft.reading.styles
    lineage = [server := styles.linked(leaf.style[name])]
    if server is None or not tag_of(server).endswith("Gradient"):
        return
    while len(lineage) < 8 and (last := lineage[-1]) is not None:
        lineage.append(styles.ids.get(href_of(last)[1:]))

    def inherited(key: str) -> str | None:
        return next((node.get(key) for node in lineage if node is not None and key in node.attrib), None)

    if inherited("gradientUnits") == "userSpaceOnUse":  # Otherwise it follows the shape's box by itself.
        own = copy.deepcopy(draft.twins[server])
        for stop in own.iter("{*}stop"):
            stop.attrib.pop("id", None)
        own.set("id", fresh := fresh_id("gradient", draft.ids))
        own.set("gradientTransform", (stretch @ parse_transform(inherited("gradientTransform"))).text or "scale(1)")
        draft.twins[server].addnext(own)
        draft.restyle(leaf, {name: f"url(#{fresh})"})
