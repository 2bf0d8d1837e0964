"""The computer's own fonts. Their names are indexed on disk, as most designs name a font that is not there."""

import contextlib
import os
import sys
from pathlib import Path

import msgspec

from layloom.typography.faces import Face, faces_under


class _Index(msgspec.Struct):
    stamps: dict[str, int]  # When each folder last gained or lost a file.
    faces: list[Face]


def system_faces() -> list[Face]:
    folders = _folders()
    stamps = {root: Path(root).stat().st_mtime_ns for folder in folders for root, _, _ in os.walk(folder)}
    if not stamps:
        return []
    path = cache_folder() / "fonts.json"
    with contextlib.suppress(OSError, msgspec.DecodeError):
        index = msgspec.json.decode(path.read_bytes(), type=_Index)
        if index.stamps == stamps:
            return index.faces
    # macOS hides its private faces behind a leading dot.
    faces = [face for folder in folders for face in faces_under(folder) if not face.family.startswith(".")]
    with contextlib.suppress(OSError, UnicodeError):  # A read-only home only costs the next process a scan.
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        try:
            draft.write_bytes(msgspec.json.encode(_Index(stamps, faces)))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return faces


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or _home() / ".cache", "layloom")


def _folders() -> list[Path]:
    if (chosen := os.environ.get("LAYLOOM_SYSTEM_FONTS")) is not None:
        return [Path(folder) for folder in chosen.split(os.pathsep) if folder]
    home = _home()
    by_platform = {
        "darwin": [Path("/System/Library/Fonts"), Path("/Library/Fonts"), home / "Library/Fonts"],
        "win32": [
            Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts"),
            home / "AppData/Local/Microsoft/Windows/Fonts",
        ],
    }
    unix = [Path("/usr/share/fonts"), Path("/usr/local/share/fonts"), home / ".local/share/fonts", home / ".fonts"]
    return by_platform.get(sys.platform, unix)


def _home() -> Path:
    try:
        return Path.home()
    except RuntimeError:  # A container's user may have none; nothing can be read or written under this path.
        return Path(os.devnull)
