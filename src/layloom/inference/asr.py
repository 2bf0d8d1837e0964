"""An ASR model folder, and its graph network run by ONNX Runtime. Nothing here needs PyTorch."""

import hashlib
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import msgspec
import numpy as np

from layloom.document import Assets, InputError, Page, located
from layloom.document.geometry import Floats
from layloom.fields.graph import Matrix
from layloom.fields.graph_nodes import Nodes, Types, network_inputs
from layloom.fields.order import Ints
from layloom.inference.config import CONFIG, parse_config
from layloom.inference.folders import GRAPH, is_asr

VERSION = 1
LANGUAGE_MODEL, VISION_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct", "facebook/dinov2-small"
BINS = 128  # An edge lies on one of 129 lines.
MAX_NODES = 128


class AsrConfig(msgspec.Struct, frozen=True, kw_only=True):
    version: int = VERSION
    types: Types
    node_width: int = 128  # Eq. 1
    depth: int = 5
    graph_width: int = 1024  # Eq. 2
    token_width: int = 256
    vision_model: str | None = None  # None if it was trained on no picture.
    picture_width: int = 1
    language_model: str | None = None  # None after the graph phase alone.
    rank: int = 8
    use_matrix: bool = True
    training: list[dict[str, Any]] = []  # Each phase that made it; nothing depends on this.


class Encoding(NamedTuple):
    """What the graph network makes of a batch."""

    features: Floats  # [pages, nodes, graph width]
    embedding: Floats  # [pages, graph width], of length 1
    relations: Floats  # [pages, channels, nodes, nodes]: the logit of a yes
    types: Floats  # [pages, nodes, types]: logits


class Writing(Protocol):
    """A batch of drafts that the language model is writing, node by node."""

    def advance(self, node: int, types: Ints, edges: Floats) -> Floats:
        """Read the types [drafts, nodes] and edges [drafts, nodes, 4] before `node` -> its type logits."""

    def edge_logits(self, types: Ints, earlier: Ints) -> Floats:
        """The node's type [drafts] and earlier lines [drafts, draws, 0 to 3] -> the next [drafts, draws, lines]."""


class Writer(Protocol):
    """The parts of ASR that need PyTorch."""

    @property
    def longest(self) -> int:
        """The most nodes that fit in the context."""

    def pictures(self, page: Page, assets: Assets) -> Floats:
        """[elements, picture width]"""

    def begin(self, nodes: Nodes, matrix: Matrix, encoding: Encoding) -> Writing: ...


def read_config(folder: Path) -> AsrConfig:
    with located(folder):
        if not (is_asr(folder) and (folder / CONFIG).is_file()):
            raise InputError("not an ASR model folder; the shipped one is called 'asr'")
        return parse_config(folder, AsrConfig, VERSION)


class GraphModel:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = read_config(folder)

    def run(self, nodes: Nodes, matrix: Matrix) -> Encoding:
        return Encoding(*self._session.run(None, network_inputs(nodes, matrix)))

    def no_pictures(self, count: int) -> Floats:
        return np.zeros((count, self.config.picture_width), np.float32)

    @cached_property
    def digest(self) -> bytes:
        """What tells its embeddings from another model's."""
        return hashlib.sha256((self.folder / GRAPH).read_bytes()).digest()

    @cached_property
    def _session(self) -> Any:
        from layloom.inference.runtime import open_session  # ONNX Runtime is the slowest import.

        return open_session(self.folder, GRAPH)


def load_graph_model(folder: Path) -> GraphModel:
    """Kept for the next call, until the folder is trained again."""
    return _load(folder, (folder / GRAPH).stat().st_mtime_ns if is_asr(folder) else 0)


@lru_cache(maxsize=4)
def _load(folder: Path, _stamp: int) -> GraphModel:
    return GraphModel(folder)
