"""SVG bytes to a tree and back, with limits on what a file may unfold into."""

import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import unquote

from lxml import etree

from layloom.document import InputError
from layloom.document.limits import MAX_DEPTH, too_deep
from layloom.formats.files import recognised
from layloom.formats.trees import parse_tree, require_few_nodes

type Node = etree._Element

SVG = "http://www.w3.org/2000/svg"
XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
INKSCAPE = "{http://www.inkscape.org/namespaces/inkscape}"

MAX_NODES = 200_000

_LOCAL_URL = re.compile(r"""url\(\s*['"]?#([^'")]+)['"]?\s*\)""")
_DRAWN_AGAIN = frozenset({"clipPath", "mask", "pattern", "marker", "filter"})


def parse(data: bytes) -> Node:
    if not (data := data.lstrip()):
        raise InputError("it is empty")
    if data.startswith(b"\x1f\x8b"):
        raise InputError("it is compressed (.svgz); save it as plain SVG")
    if (what := recognised(data)) not in (None, "XML"):
        raise InputError(f"it is {what}, not SVG")
    require_few_nodes([data], MAX_NODES, 10 * MAX_NODES)
    # Illustrator spells its namespaces as internal entities, and an embedded photo is one huge attribute.
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, huge_tree=True, strip_cdata=False)
    try:
        root = parse_tree(data, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(_cause(error)) from None
    if tag_of(root) != "svg":
        raise InputError(f"it is not SVG: its root is <{str(root.tag).rpartition('}')[2][:40]}>")
    require_bounded(root, {})
    return root


def serialise(root: Node) -> bytes:
    tree = root.getroottree()
    declared = tree.docinfo.standalone is not None
    return etree.tostring(tree, encoding="UTF-8", xml_declaration=declared) + b"\n"


def tag_of(node: Node) -> str:
    """The tag of an SVG element. Comments and other programs' elements have none."""
    if not isinstance(node.tag, str):
        return ""
    namespace, _, name = node.tag.rpartition("}")
    return name if namespace[1:] in (SVG, "") else ""


def new_node(beside: Node, tag: str, attributes: dict[str, str] | None = None) -> Node:
    """A loose element in the same namespace as another."""
    return beside.makeelement(etree.QName(etree.QName(beside).namespace, tag).text, attributes)


def wrap(node: Node, tag: str = "g", attributes: dict[str, str] | None = None) -> Node:
    """Put a new element in the node's place, with the node inside it."""
    wrapper = new_node(node, tag, attributes)
    wrapper.tail, node.tail = node.tail, None
    node.addprevious(wrapper)
    wrapper.append(node)
    return wrapper


def href_of(node: Node) -> str:
    return (node.get("href") or node.get(XLINK_HREF) or "").strip()


def local_id(value: str | None) -> str | None:
    """`url(#paint)` -> `paint`."""
    return next(iter(local_ids(value or "")), None)


def local_ids(value: str) -> list[str]:
    return [unquote(name) for name in _LOCAL_URL.findall(value)]


def nodes_by_id(root: Node) -> dict[str, Node]:
    """Where an id is repeated the first one counts, as in a browser."""
    return {name: node for node in reversed(list(root.iter(etree.Element))) if (name := node.get("id"))}


def references(node: Node) -> Iterator[str]:
    """The ids that the node's own attributes point at."""
    for key, value in node.items():
        if key.endswith("href"):
            if value.startswith("#") and tag_of(node) != "a":
                yield unquote(value[1:])
        elif key != "d" and "url(" in value:
            yield from local_ids(value)


def require_count(nodes: int) -> None:
    if nodes > MAX_NODES:
        raise InputError(f"with its copies, it has more than the limit of {MAX_NODES:,} nodes")


def require_bounded(root: Node, ruled: Mapping[Node, Sequence[str]]) -> None:
    """Refuse a tree that is too large or too deep once every copy that it asks for is counted.

    `ruled` has the ids that style sheets point each node at.
    """
    targets = nodes_by_id(root)
    known: dict[Node, tuple[int, int]] = {}

    def extent(node: Node, depth: int) -> tuple[int, int]:
        if node not in known and depth <= MAX_DEPTH:
            known[node] = 0, 0  # A reference that leads back here draws nothing.
            copies = tag_of(node) in ("use", "feImage")
            linked = (targets[name] for name in (*references(node), *ruled.get(node, ())) if name in targets)
            count, height = 1, 1
            for other in (*node.iterchildren(etree.Element), *linked):
                if copies or other.getparent() is node or tag_of(other) in _DRAWN_AGAIN:
                    size, levels = extent(other, depth + 1)
                    count, height = count + size, max(height, levels + 1)
                    require_count(count)
            known[node] = count, height
        if node not in known or depth + known[node][1] - 1 > MAX_DEPTH:
            raise too_deep()
        return known[node]

    extent(root, 1)


def _cause(error: etree.XMLSyntaxError) -> str:
    message = error.msg.partition(", line ")[0].strip()[:200]
    if "amplification" in message or "entity reference loop" in message or "entity nesting" in message:
        return "its entities expand without bound"
    hint = " (external entities are never read)" if message.startswith("Entity") else ""
    return f"it is cut short or malformed at line {error.lineno}: {message}{hint}"
