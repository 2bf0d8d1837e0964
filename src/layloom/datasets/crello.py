"""Crello (Yamaguchi 2021), as the Parquet files of `cyberagent/crello`, revision 5.0.0."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from layloom.document import InputError, Page, located, page_from_dict, parse_color
from layloom.document.errors import needing
from layloom.formats.documents import parse_json
from layloom.formats.files import reading

Keep = Callable[[bytes], str]  # Stores a picture, and gives its name.

_TYPES = {
    "SvgElement": "shape",
    "TextElement": "text",
    "ImageElement": "image",
    "ColoredBackground": "background",
    "SvgMaskElement": "image",
}
_DESIGN = ("id", "canvas_width", "canvas_height", "title")
_ELEMENT = (
    *("type", "left", "top", "width", "height", "angle", "opacity", "color", "text", "font", "font_size"),
    *("text_align", "capitalize", "line_height", "letter_spacing", "font_bold", "font_italic", "text_color"),
)
_CLASSES = ("type", "font", "text_align")
_DESIGNS_AT_ONCE = 64


def crello_files(path: Path, split: str) -> list[Path]:
    """A split's shards, in the release's folder or its `data`. The release calls `val` "validation"."""
    return sorted(file for folder in (path, path / "data") for file in folder.glob(f"{split}*.parquet"))


def read_crello(files: Sequence[Path], keep: Keep | None = None) -> Iterator[Page]:
    """The pictures, which are nearly all of the release's bytes, are read only if there is somewhere to keep them."""
    with needing("train"):
        import pyarrow
        import pyarrow.parquet

    for file in files:
        with located(file), reading(file) as stream:
            try:
                shard = pyarrow.parquet.ParquetFile(stream)
                names = _class_names(shard.schema_arrow.metadata or {})
                columns = [*_DESIGN, *_ELEMENT, *(["image"] if keep else [])]
                for batch in shard.iter_batches(_DESIGNS_AT_ONCE, columns=columns):
                    for design in batch.to_pylist():
                        with located(f"design {design['id']}"):
                            yield _page(design, names, keep)
            except pyarrow.ArrowException, OSError:
                raise InputError("it is not a whole Parquet file") from None
            except (LookupError, TypeError, ValueError, AttributeError) as error:
                raise InputError(f"it does not hold Crello v5's designs ({type(error).__name__}: {error})") from None


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    features = parse_json(metadata[b"huggingface"])["info"]["features"]
    if "names" in features["canvas_width"]:
        raise InputError("this is Crello v4 or earlier, whose units differ; download revision 5.0.0")
    return {column: features[column]["feature"]["names"] for column in _CLASSES}


def _page(design: dict[str, Any], names: dict[str, list[str]], keep: Keep | None) -> Page:
    for column, own in names.items():  # A missing class is None or -1.
        design[column] = [own[index] if index is not None and index >= 0 else "" for index in design[column]]
    columns = {name: values for name, values in design.items() if name not in _DESIGN}
    rows = (dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True))
    canvas = {"id": design["id"], "width": design["canvas_width"], "height": design["canvas_height"]}
    elements = [_element(row, keep) for row in rows]
    return page_from_dict(canvas | {"domain": "graphic", "title": design["title"], "elements": elements})


def _element(row: dict[str, Any], keep: Keep | None) -> dict[str, Any]:
    kind = _TYPES[row["type"]]
    box = [round(value, 3) for value in (row["left"], row["top"], max(row["width"], 0), max(row["height"], 0))]
    own = {"rotation": round(row["angle"], 3)}
    if kind == "text":
        own |= _lettering(row)
    elif kind != "image" and row["color"]:
        own["color"] = parse_color(row["color"][0]).hex
    if keep and kind in ("shape", "image") and row["image"] and row["image"]["bytes"]:
        own["image"] = keep(row["image"]["bytes"])
    opacity = round(min(max(row["opacity"], 0), 1), 3)
    return {"type": kind, "box": box, "opacity": opacity} | {name: value for name, value in own.items() if value}


def _lettering(row: dict[str, Any]) -> dict[str, Any]:
    """The release styles each character. A text takes the style that most of its characters have."""
    color, bold, italic = (
        max(counts := Counter(row[name]), key=counts.__getitem__, default=None)
        for name in ("text_color", "font_bold", "font_italic")
    )
    return {
        "text": row["text"].upper() if row["capitalize"] else row["text"],
        "font": row["font"],
        "font_size": round(max(row["font_size"], 0), 3),
        "font_weight": 700 if bold else 400,
        "line_height": round(max(row["line_height"], 0), 3),
        "align": row["text_align"],
        "color": color and parse_color(color).hex,
        "letter_spacing": round(row["letter_spacing"], 3),
        "italic": italic,
    }
