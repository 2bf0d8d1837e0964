"""Where a model of either kind is. This is apart from ASR's code so that the default model starts without it."""

from os import PathLike
from pathlib import Path

from layloom.inference.config import SHIPPED, model_folder

GRAPH, ADAPTER = "graph.onnx", "adapter.safetensors"


def folder_for(name: str | PathLike[str]) -> Path:
    return SHIPPED.with_name("asr") if name == "asr" else model_folder(name)


def is_asr(folder: Path) -> bool:
    return (folder / GRAPH).is_file()
