"""XML as a tree. A tree takes up to fifty times the memory of its text, so the text is measured first."""

from collections.abc import Iterable

from lxml import etree

from layloom.document.limits import MAX_DEPTH, require_at_most, too_deep

_DEEPEST_NODE = etree.XPath(f"boolean({'/*' * (MAX_DEPTH + 1)})")


def require_few_nodes(texts: Iterable[bytes], limit: int, attributes: int) -> None:
    """The limits are for all the texts together."""
    nodes = signs = 0
    for text in texts:
        nodes, signs = nodes + text.count(b"<") - text.count(b"</"), signs + text.count(b"=")
        require_at_most(nodes, limit, "nodes")
        require_at_most(signs, attributes, "attributes")


def parse_tree(data: bytes, parser: etree.XMLParser) -> etree._Element:
    """Raises `XMLSyntaxError` only if the text is at fault."""
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from None
        if "Excessive depth" in error.msg:
            raise too_deep() from None
        raise
    if _DEEPEST_NODE(root):
        raise too_deep()
    return root


def remove(node: etree._Element | None) -> None:
    if node is not None and (parent := node.getparent()) is not None:
        parent.remove(node)
