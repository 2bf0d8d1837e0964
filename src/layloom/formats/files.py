"""Opening files with errors that a person can act on, and writing them whole or not at all."""

import io
import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from layloom.document import InputError

STANDARD_STREAM = Path("-")
_BLOCK = 2**20
_SIGNATURES = {b"%PDF": "a PDF", b"\x89PNG": "a PNG picture", b"\xff\xd8": "a JPEG picture", b"<": "XML", b"{": "JSON"}
_SIGNATURES |= {b"PK\x03\x04": "a ZIP archive"}


def file_name(path: Path) -> str:
    return "standard input" if path == STANDARD_STREAM else str(path)


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    if path == STANDARD_STREAM:
        yield sys.stdin.buffer
        return
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    with stream:
        yield stream


def read_at_most(stream: BinaryIO, limit: int) -> bytes:
    # A file is refused by its size, unread. Only a pipe has to be read to find out.
    size, data = os.fstat(stream.fileno()).st_size if stream.seekable() else 0, io.BytesIO()
    while size <= limit and (block := stream.read(_BLOCK)):  # One read would first reserve the whole limit.
        data.write(block)
        size = max(size, data.tell())
    if size > limit:
        raise InputError(f"it is over the limit of {limit >> 20:,} MB")
    return data.getvalue()


def decoded(data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise InputError("it is not text in UTF-8 or UTF-16") from None


def recognised(data: bytes) -> str | None:
    """What a file is by its first bytes, to tell someone whose file has the wrong extension."""
    start = data[:256].lstrip(b"\xef\xbb\xbf \t\r\n")
    return next((what for mark, what in _SIGNATURES.items() if start.startswith(mark)), None)


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes replace `path` only if the block ends well."""
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        if path.exists() and not path.is_file():  # A device or a pipe must be written to, never replaced.
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        if target.exists() and not os.access(target, os.W_OK):  # Renaming over it would not ask.
            raise InputError(f"{path}: cannot be written: it is read-only")
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{os.urandom(6).hex()}.partial")
        try:
            with partial.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, partial)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


def write_bytes(path: Path, data: bytes) -> None:
    with writing(path) as stream:
        stream.write(data)
