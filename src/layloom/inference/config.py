"""A model folder's `config.json`."""

from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from layloom.document import InputError, located
from layloom.fields.schema import Schema
from layloom.formats.documents import parse_json

VERSION = 1
CONFIG, WEIGHTS, NETWORK, BOXES, CARD = "config.json", "weights.safetensors", "network.onnx", "boxes.onnx", "README.md"
SHIPPED = Path(__file__).parent.parent / "weights" / "default"
SHIPPED_CONTENT = SHIPPED.with_name("content")


class NetworkConfig(msgspec.Struct, frozen=True):
    """The defaults are the paper's."""

    width: int = 256
    depth: int = 4
    heads: int = 8
    hidden: int = 512
    dropout: float = 0.1
    box_width: int = 128
    kind: str = "flexdm"  # Or a baseline or an ablation, as `models/networks.py` names them.


class ModelConfig(msgspec.Struct, frozen=True, kw_only=True):
    version: int = VERSION
    network: NetworkConfig
    training: dict[str, Any] = {}  # How it was made; nothing depends on this.
    schema: Schema


def model_folder(name: str | PathLike[str]) -> Path:
    return SHIPPED if name == "default" else Path(name)


def read_config(folder: Path) -> ModelConfig:
    with located(folder):
        if not (folder / CONFIG).is_file():
            raise InputError(f"not a model folder, as it has no {CONFIG}; the shipped model is called 'default'")
        return parse_config(folder, ModelConfig, VERSION)


def parse_config[T](folder: Path, kind: type[T], version: int) -> T:
    data = parse_json((folder / CONFIG).read_bytes())
    if isinstance(data, dict) and data.get("version") != version:
        raise InputError(f"model version {data.get('version')!r} is not one that this Layloom reads ({version})")
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{CONFIG}: {error}") from None
