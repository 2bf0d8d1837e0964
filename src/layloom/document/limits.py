"""What the readers share in refusing too large an input. docs/limits.md lists every limit."""

from collections.abc import Iterable

from layloom.document.errors import InputError

MAX_DEPTH = 200


def require_at_most(count: int, limit: int, what: str) -> None:
    """For a count that stops as soon as it is over, so the message leaves it out."""
    if count > limit:
        raise InputError(f"it has more than the limit of {limit:,} {what}")


def too_deep() -> InputError:
    return InputError(f"it is nested more than {MAX_DEPTH} deep")


def require_shallow(value: object, levels: int = MAX_DEPTH) -> None:
    """Refuse JSON data whose lists and objects would exhaust the stack of whatever walks it."""
    level: list[Iterable[object]] = [[value]]
    for _ in range(levels + 1):
        members = (node.values() if isinstance(node, dict) else node for node in level)
        if not (level := [item for items in members for item in items if isinstance(item, (dict, list, tuple))]):
            return
    raise too_deep()
