"""A design's pictures, decoded with care. One that cannot be read counts as missing."""

import base64
import io
import logging
import re
import threading
import warnings
from collections import OrderedDict
from typing import TYPE_CHECKING, NamedTuple

from layloom.document import Assets, Color, LayloomError, Rect
from layloom.render.raster import rasterise
from layloom.typography import font_book

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PICTURE_PIXELS = 80_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")  # Pillow hands some others, such as EPS, to outside programs.
_SELF_CONTAINED = re.compile(r"#|data:image/(png|jpe?g|gif|webp);base64,\s*(iVBOR|/9j/|R0lGOD|UklGR)")
_UNREADABLE = (OSError, ValueError, SyntaxError, TypeError, LookupError, LayloomError)
_PORTABLE = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg"}
_MAX_SVG_DEPTH = 100
SWATCH_SIDE = 64
_MAX_SWATCHES = 256
_log = logging.getLogger(__name__)


class Swatch(NamedTuple):
    """A thumbnail to take colours from."""

    width: int
    height: int
    rgba: bytes

    def at(self, box: Rect, x: float, y: float) -> Color:
        """The colour at a point of a box that the picture covers."""
        scale = max(box.width / self.width, box.height / self.height) or 1
        column = min(max(int((x - box.center_x) / scale + self.width / 2), 0), self.width - 1)
        row = min(max(int((y - box.center_y) / scale + self.height / 2), 0), self.height - 1)
        start = 4 * (row * self.width + column)
        red, green, blue, alpha = self.rgba[start : start + 4]
        return Color(red / 255, green / 255, blue / 255, alpha / 255)


_swatches: OrderedDict[object, Swatch | None] = OrderedDict()
_lock = threading.Lock()


def swatch(assets: Assets, name: str) -> Swatch | None:
    """Cached, as every draft of a fill asks for the same few."""
    key: object
    if assets.artwork is not None and name in assets.embedded:
        assets = Assets(embedded={name: assets.artwork.thumbnail(name)})
    if name in assets.embedded:
        key = hash(assets.embedded[name]), len(assets.embedded[name])
    elif path := assets.path(name):
        key = path, (status := path.stat()).st_mtime_ns, status.st_size
    else:
        return None
    with _lock:
        if key not in _swatches:
            _swatches[key] = _thumbnail(assets, name)
            if len(_swatches) > _MAX_SWATCHES:
                _swatches.popitem(last=False)
        return _swatches[key]


def _thumbnail(assets: Assets, name: str) -> Swatch | None:
    picture = load_picture(assets, name, SWATCH_SIDE)
    if picture is None:
        return None
    picture.thumbnail((SWATCH_SIDE, SWATCH_SIDE))
    return Swatch(*picture.size, picture.convert("RGBA").tobytes())


def covering(assets: Assets, name: str, width: float, height: float) -> str | None:
    """A data URI of the picture's middle, cropped to this shape, with at most about this many pixels."""
    picture = load_picture(assets, name, max(round(max(width, height)), 1))
    if picture is None:
        return None
    from PIL import ImageOps

    scale = min(1, picture.width / width, picture.height / height)
    picture = ImageOps.fit(picture, (max(round(width * scale), 1), max(round(height * scale), 1)))
    return _encoded(picture)


def picture_uri(data: bytes | None) -> str | None:
    """A data URI that any renderer can show and that leads nowhere else, or none if the picture cannot be read."""
    if not data:
        return None
    size = picture_size(data)
    kind = next((kind for start, kind in _PORTABLE.items() if data.startswith(start)), None)
    # Browsers turn a photo by its EXIF data, and resvg does not.
    if kind and size and size[0] * size[1] <= MAX_PICTURE_PIXELS and b"Exif" not in data[:4096]:
        return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    picture = load_picture(Assets(embedded={"picture": data}), "picture", 4096)
    return None if picture is None else _encoded(picture)


def _encoded(picture: Image) -> str:
    # JPEG would blur a logo's edges, and has no transparency.
    photo = picture.mode == "RGB" and picture.getcolors(4096) is None
    stream = io.BytesIO()
    picture.save(stream, "JPEG" if photo else "PNG", quality=90, compress_level=3)
    return f"data:image/{'jpeg' if photo else 'png'};base64,{base64.b64encode(stream.getvalue()).decode()}"


def picture_size(data: bytes | None) -> tuple[int, int] | None:
    """The pixels across and down, from the header alone."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            return Image.open(io.BytesIO(data or b""), formats=_FORMATS).size
    except (*_UNREADABLE, Image.DecompressionBombError):
        return None


def load_picture(assets: Assets, name: str, side: int) -> Image | None:
    """The picture upright, in RGB or RGBA. `side` is the size that is needed, which saves work on large ones."""
    try:
        data = assets.read(name)
    except OSError:
        return None
    if not data:
        return None
    from PIL import Image, ImageOps

    try:
        if data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            data = _flatten_svg(data, min(2 * side, 2048))
        with warnings.catch_warnings(action="ignore"):  # About sizes and damaged metadata, which are handled here.
            picture: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
            picture.draft(None, (side, side))
            if picture.width * picture.height > MAX_PICTURE_PIXELS:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(picture, in_place=True)
            if picture.mode.startswith("I;16"):  # Pillow would clip these, not scale them.
                picture = picture.convert("I").point(lambda level: level / 257)
            mode = "RGBA" if picture.has_transparency_data else "RGB"
            picture.load()
            return picture if picture.mode == mode else picture.convert(mode)
    except Image.DecompressionBombError:
        _log.warning("a picture is over the limit of %d megapixels, so it is not drawn", MAX_PICTURE_PIXELS // 10**6)
        return None
    except _UNREADABLE:
        return None


def _flatten_svg(data: bytes, side: int) -> bytes:
    """An SVG picture as a PNG. resvg would load any file that it names, so those references are removed first."""
    from xml.etree import ElementTree

    root = ElementTree.fromstring(data)
    level = [root]
    for _ in range(_MAX_SVG_DEPTH):
        for node in level:
            for key, value in list(node.attrib.items()):
                if key.endswith("href") and not _allowed(node.tag, value):
                    del node.attrib[key]
        level = [child for node in level for child in node]
    if level:
        raise ValueError("nested too deeply")
    sans = font_book().resolve(None).font
    return rasterise(ElementTree.tostring(root, encoding="unicode"), [sans], side, side)


def _allowed(tag: str, reference: str) -> bool:
    # An `<image>` takes even `#name` for a file's name.
    return bool(_SELF_CONTAINED.match(reference)) and not (tag.lower().endswith("image") and reference[0] == "#")
