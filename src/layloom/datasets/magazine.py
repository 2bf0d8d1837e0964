"""The Magazine layouts (Zheng et al. 2019): an XML file for each page."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from layloom.document import InputError, Page, located, page_from_dict
from layloom.document.kinds import snake_case
from layloom.formats.documents import MAX_BYTES
from layloom.formats.files import read_at_most, reading
from layloom.formats.folders import readable


def annotation_folder(path: Path) -> Path | None:
    """The release's `layoutdata/annotations`, if `path` is that folder or one of the two above it."""
    folders = (path / "layoutdata" / "annotations", path / "annotations", path)
    return next((f for f in folders if f.resolve().name == "annotations" and any(f.glob("*.[xX][mM][lL]"))), None)


def read_magazine(folder: Path) -> list[Page]:
    """The pages in the order of their files' names."""
    pages = [page for _, page in readable(sorted(folder.glob("[!.]*.[xX][mM][lL]")), _page)]
    if not pages:
        raise InputError(f"{folder}: found no Magazine annotation that can be read")
    return pages


def _page(path: Path) -> Page:
    with located(path), reading(path) as stream:
        try:
            root = ElementTree.fromstring(read_at_most(stream, MAX_BYTES))
            width, height = (float(root.findtext(f"size/{side}", "")) for side in ("width", "height"))
            elements = [
                {"type": snake_case(node.attrib["label"]), "box": _bounds(node)}
                for node in root.findall("layout/element")
            ]
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            raise InputError(f"it is not a Magazine annotation ({type(error).__name__}: {error})") from None
        name = root.findtext("filename") or path.stem
        return page_from_dict(
            {"id": name, "domain": "document", "width": width, "height": height, "elements": elements}
        )


def _bounds(node: ElementTree.Element) -> list[float]:
    corners = np.array([node.attrib[axis].split() for axis in ("polygon_x", "polygon_y")], dtype=float)
    return [*corners.min(1).tolist(), *np.ptp(corners, axis=1).tolist()]
