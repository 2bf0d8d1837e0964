"""The pictures that a file embeds or links to. A link is followed only within the design's own folder."""

import base64
import binascii
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from layloom.document import Assets


def linked_name(href: str, assets: Assets) -> str | None:
    """The picture's path from the design's folder, if that is where it lies."""
    if not href or href.startswith(("data:", "#")) or assets.folder is None:
        return None
    try:
        url = urlsplit(href)
    except ValueError:
        return None
    if url.scheme not in ("", "file") or url.netloc:
        return None
    for name in (unquote(url.path), href):
        if path := assets.path(name):
            return path.relative_to(assets.folder.resolve()).as_posix() if Path(name).is_absolute() else name
    return None


def picture_bytes(href: str, assets: Assets) -> bytes | None:
    try:
        if href.startswith("data:"):
            kind, _, body = href.partition(",")
            return base64.b64decode(unquote(body) + "==") if kind.endswith("base64") else unquote_to_bytes(body)
        name = linked_name(href, assets)
        return assets.read(name) if name else None
    except binascii.Error, ValueError, OSError:
        return None
