"""The zip archive of a deck. Parts are read when wanted, and those that did not change are copied byte for byte."""

import hashlib
import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from layloom.document import InputError, located
from layloom.document.limits import require_at_most
from layloom.document.validate import fresh_id
from layloom.formats.files import recognised
from layloom.formats.pptx.markup import Node, R
from layloom.formats.trees import parse_tree, remove, require_few_nodes

MAX_EXPANDED = 2 * 2**30
ALWAYS_ALLOWED = 256 * 2**20
MAX_RATIO = 20  # Pictures and video hardly compress, so only an archive that is made to harm comes near this.
MAX_XML = 64 * 2**20
MAX_PARTS = 50_000
MAX_NODES = 5_000_000

_TYPES_PART = "[Content_Types].xml"
_TYPES = "{http://schemas.openxmlformats.org/package/2006/content-types}"
_RELATIONSHIPS = "http://schemas.openxmlformats.org/package/2006/relationships"
_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")
_DIRECTORY_ENTRY, _ZIP64_END = b"PK\x01\x02", b"PK\x06\x06"  # An archive of over 65,535 parts has the second.
_PACKED = (".png", ".jpg", ".jpeg", ".gif", ".mp4", ".m4v", ".mov", ".mp3", ".m4a", ".xlsx")
_EPOCH = (1980, 1, 1, 0, 0, 0)


class Link(NamedTuple):
    """A relationship. `target` is a part's name, or empty for something outside the file, which is never fetched."""

    kind: str
    target: str
    node: Node


class Package:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._zip = _opened(data)
        self._entries = {entry.filename.lower(): entry for entry in self._zip.infolist() if not entry.is_dir()}
        self._trees: dict[str, Node] = {}
        self._digests: dict[str, bytes] = {}  # Of each tree as it was read.
        self._added: dict[str, bytes] = {}
        sizes = {name: entry.file_size for name, entry in self._entries.items() if name.endswith((".xml", ".rels"))}
        if sum(sizes.values()) > len("<a/>") * MAX_NODES:  # Less could not hold too many.
            texts = (self.read(name) for name, size in sizes.items() if size <= MAX_XML)
            require_few_nodes(texts, MAX_NODES, 2 * MAX_NODES)

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._entries or name in self._added

    def read(self, name: str) -> bytes:
        if name in self._added:
            return self._added[name]
        if name not in self:
            raise InputError(f"it is damaged: the part {name} is missing")
        entry = self._entries[name.lower()]
        with _undamaged(f"the part {name} cannot be unpacked"), self._zip.open(entry) as stream:
            return stream.read(entry.file_size + 1)  # With no size, zlib would expand all before the check.

    def checksum(self, name: str) -> int:
        return zlib.crc32(self._added[name]) if name in self._added else self._entries[name.lower()].CRC

    def xml(self, name: str) -> Node:
        """The part's tree. Changes to it are saved."""
        if name not in self._trees:
            if name.lower() in self._entries and self._entries[name.lower()].file_size > MAX_XML:
                raise InputError(f"the part {name} expands past the limit of {MAX_XML >> 20} MB")
            self._trees[name] = _parsed(name, self.read(name))
            self._digests[name] = hashlib.sha256(_text(self._trees[name])).digest()
        return self._trees[name]

    def links(self, name: str) -> dict[str, Link]:
        """A part's relationships by id. The package's own are under the empty name."""
        if _links_part(name) not in self:
            return {}
        links = {}
        for node in self.xml(_links_part(name)).iterchildren("{*}Relationship"):
            target = "" if node.get("TargetMode") == "External" else self._resolve(name, node.get("Target", ""))
            links[node.get("Id", "")] = Link(node.get("Type", "").rpartition("/")[2], target, node)
        return links

    def linked(self, name: str, kind: str) -> list[str]:
        return [link.target for link in self.links(name).values() if link.kind == kind and link.target]

    def link(self, name: str, kind: str, target: str) -> str:
        """The id of a relationship from one part to another, made if there is none."""
        links = self.links(name)
        for key, link in links.items():
            if (link.kind, link.target) == (kind, target):
                return key
        if _links_part(name) not in self:
            self._added[_links_part(name)] = f'<Relationships xmlns="{_RELATIONSHIPS}"/>'.encode()
        key, path = fresh_id("rId", set(links)), posixpath.relpath(f"/{target}", f"/{posixpath.dirname(name)}")
        attributes = {"Id": key, "Type": f"{R[1:-1]}/{kind}", "Target": path}
        etree.SubElement(self.xml(_links_part(name)), f"{{{_RELATIONSHIPS}}}Relationship", attributes)
        return key

    def add(self, stem: str, suffix: str, data: bytes, content_type: str) -> str:
        """A new part, named by the stem, a free number and the suffix."""
        count = 1
        while (name := f"{stem}{count}{suffix}") in self:
            count += 1
        self._added[name] = data
        etree.SubElement(self.xml(_TYPES_PART), f"{_TYPES}Override", PartName=f"/{name}", ContentType=content_type)
        return name

    def add_picture(self, data: bytes, kind: str) -> str:
        """A picture's part, which all the slides that add the same one share."""
        known = (name for name, added in self._added.items() if added == data)
        return next(known, None) or self.add("ppt/media/image", f".{kind}", data, f"image/{kind}")

    def reachable(self) -> set[str]:
        found, waiting = {""}, [""]
        while waiting:
            targets = {link.target for link in self.links(waiting.pop()).values()} - found
            found |= targets
            waiting += targets
        return found - {""}

    def drop_unreachable(self) -> None:
        """Remove each part that nothing leads to any more. A file that has not changed keeps even its strays."""
        if not any(name.endswith(".rels") for name in self._changed()):
            return
        kept = {part.lower() for name in (*self.reachable(), "") for part in (name, _links_part(name))}
        kept.add(_TYPES_PART.lower())
        self._entries = {key: entry for key, entry in self._entries.items() if key in kept}
        self._added = {name: data for name, data in self._added.items() if name.lower() in kept}
        for node in list(self.xml(_TYPES_PART).iterchildren(f"{_TYPES}Override")):
            name = node.get("PartName", "").lstrip("/").lower()
            if name not in kept and unquote(name) not in kept:
                remove(node)

    def save(self) -> bytes:
        written = self._added | {name: _text(self._trees[name]) for name in self._changed()}
        if not written:
            return self._data
        written = {self._spelling(name): data for name, data in written.items()}
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            for name in dict.fromkeys([*(entry.filename for entry in self._entries.values()), *written]):
                method = zipfile.ZIP_STORED if name.lower().endswith(_PACKED) else zipfile.ZIP_DEFLATED
                archive.writestr(zipfile.ZipInfo(name, _EPOCH), written.get(name) or self.read(name), method)
        return stream.getvalue()

    def _changed(self) -> Iterator[str]:
        for name, root in self._trees.items():
            if name in self._added or (name in self and hashlib.sha256(_text(root)).digest() != self._digests[name]):
                yield name

    def _resolve(self, source: str, target: str) -> str:
        path = posixpath.normpath(posixpath.join("/", posixpath.dirname(source), target)).lstrip("/")
        return next((self._spelling(name) for name in (path, unquote(path)) if name in self), "")

    def _spelling(self, name: str) -> str:
        """Names match in any letter case."""
        return self._entries[name.lower()].filename if name.lower() in self._entries else name


def _links_part(name: str) -> str:
    folder, file = posixpath.split(name)
    return posixpath.join(folder, "_rels", f"{file}.rels")


def _text(root: Node) -> bytes:
    return etree.tostring(root.getroottree(), xml_declaration=True, encoding="UTF-8", standalone=True)


def _parsed(name: str, data: bytes) -> Node:
    try:
        with located(f"the part {name}"):
            root = parse_tree(data, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise InputError(f"it is damaged: the part {name} cannot be parsed: {error.msg}") from None
    if root.getroottree().docinfo.doctype:
        raise InputError(f"the part {name} declares a DOCTYPE, which PowerPoint files may not")
    return root


def _opened(data: bytes) -> zipfile.ZipFile:
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise InputError("it is encrypted; remove its password in PowerPoint, and save it again")
        raise InputError("it is in the old binary format (.ppt) or encrypted; save it as a plain .pptx first")
    if not data.startswith(b"PK"):
        cause = f", but {what}" if (what := recognised(data)) else ": it is no zip archive"
        raise InputError(f"it is not a PowerPoint file{cause}" if data else "it is empty")
    if _ZIP64_END in data[-(2**17) :]:  # Listing a great many parts would take seconds.
        require_at_most(data.count(_DIRECTORY_ENTRY), MAX_PARTS, "parts")
    with _undamaged("its zip archive is truncated or corrupt"):
        archive = zipfile.ZipFile(io.BytesIO(data))
    entries = archive.infolist()
    require_at_most(len(entries), MAX_PARTS, "parts")
    if any(entry.flag_bits & 1 for entry in entries):
        raise InputError("its zip archive is encrypted")
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise InputError("its zip archive is compressed by a method that PowerPoint files may not use")
    expanded, limit = sum(entry.file_size for entry in entries), max(ALWAYS_ALLOWED, MAX_RATIO * len(data))
    if expanded > (limit := min(limit, MAX_EXPANDED)):
        raise InputError(f"it expands to {expanded >> 20:,} MB, past the limit of {limit >> 20:,} MB")
    return archive


@contextmanager
def _undamaged(cause: str) -> Iterator[None]:
    try:
        yield
    except zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, OverflowError, ValueError:
        raise InputError(f"it is damaged: {cause}") from None
