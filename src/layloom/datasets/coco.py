"""COCO annotation files, such as PubLayNet's (Zhong et al. 2019)."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from layloom.document import InputError, Page, located, page_from_dict
from layloom.document.kinds import snake_case


def coco_pages(coco: dict[str, Any]) -> Iterator[Page]:
    """A `document` page for each image, in id order. Boxes with no area are left out."""
    try:
        labels = {category["id"]: snake_case(category["name"]) for category in coco["categories"]}
        elements = defaultdict(list)
        for note in coco["annotations"]:
            if min(note["bbox"][2:]) > 0:
                elements[note["image_id"]].append({"type": labels[note["category_id"]], "box": note["bbox"]})
        for image in sorted(coco["images"], key=lambda image: image["id"]):
            canvas = {"id": str(image["id"]), "width": image["width"], "height": image["height"]}
            with located(f"image {image['id']}"):
                yield page_from_dict(canvas | {"domain": "document", "elements": elements[image["id"]]})
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"it is not a COCO annotation file ({type(error).__name__}: {error})") from None
