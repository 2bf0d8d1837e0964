"""Telling that files have changed, so that what was made from them can be kept until they do."""

import hashlib
import os
import time
from pathlib import Path

_MANY = 1_000  # Files. Looking at more than this would take longer than the job that asks.
_TRUSTED = 5.0  # Seconds for which so large a folder is taken to be as it was.
_recent: dict[Path, tuple[float, bytes]] = {}


def stamp(path: Path) -> bytes:
    """A digest of the names, sizes and times of a file, or of all the files under a folder."""
    path = path.absolute()
    until, digest = _recent.get(path, (0.0, b""))
    if time.monotonic() < until:
        return digest
    names = [root + os.sep + name for root, _, files in os.walk(path) for name in files] or [str(path)]
    digest = hashlib.sha256(repr([(name, *file_stamp(name)) for name in sorted(names)]).encode()).digest()
    if len(names) > _MANY:
        _recent[path] = time.monotonic() + _TRUSTED, digest
    return digest


def file_stamp(name: str | Path) -> tuple[int, int]:
    """When a file last changed, and its size."""
    try:
        status = os.stat(name)  # noqa: PTH116 (making a Path would take longer than the call)
    except OSError:
        return 0, -1
    return status.st_mtime_ns, status.st_size
