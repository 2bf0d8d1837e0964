"""COCO annotation files, such as PubLayNet's (Zhong et al. 2019).

They are decoded by type, so that the polygons which make up most of the release's 1.7 GB are never built.
"""

import json
from collections import defaultdict
from collections.abc import Iterator

import msgspec

from layloom.document import InputError, Page, located, page_from_dict
from layloom.document.kinds import snake_case

_Number = int | float


class _Outline(msgspec.Struct):
    annotations: msgspec.Raw


class _Image(msgspec.Struct):
    id: int | str
    width: _Number
    height: _Number


class _Note(msgspec.Struct):
    image_id: int | str
    category_id: int | str
    bbox: tuple[_Number, _Number, _Number, _Number]


class _Category(msgspec.Struct):
    id: int | str
    name: str


class _Coco(msgspec.Struct):
    images: list[_Image]
    annotations: list[_Note]
    categories: list[_Category]


def read_coco(data: bytes) -> list[Page] | None:
    """A `document` page for each image, in id order, less boxes with no area. None for JSON of another kind."""
    if (encoding := json.detect_encoding(data)) != "utf-8":
        data = data.decode(encoding, "replace").encode()
    try:
        msgspec.json.decode(data, type=_Outline)
    except msgspec.DecodeError, UnicodeError, RecursionError:
        return None
    try:
        return list(_pages(msgspec.json.decode(data, type=_Coco)))
    except (msgspec.DecodeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"it is not a COCO annotation file ({type(error).__name__}: {error})") from None


def _pages(coco: _Coco) -> Iterator[Page]:
    labels = {category.id: snake_case(category.name) for category in coco.categories}
    notes = defaultdict(list)
    for note in coco.annotations:
        if min(note.bbox[2:]) > 0:
            notes[note.image_id].append(note)
    for image in sorted(coco.images, key=lambda image: image.id):
        elements = [{"type": labels[note.category_id], "box": note.bbox} for note in notes[image.id]]
        canvas = {"id": str(image.id), "domain": "document", "width": image.width, "height": image.height}
        with located(f"image {image.id}"):
            yield page_from_dict(canvas | {"elements": elements})
