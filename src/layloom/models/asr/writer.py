"""Running the language model a node at a time, for many drafts at once, with a key-value cache."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from layloom.document import Assets, InputError, Page
from layloom.document.geometry import Floats
from layloom.fields.graph import Matrix
from layloom.fields.graph_nodes import Nodes, pair_features
from layloom.fields.order import Ints
from layloom.inference.asr import Encoding, GraphModel
from layloom.models.asr.head import to_lines
from layloom.models.asr.network import ASR
from layloom.models.asr.vision import load_vision, page_pictures
from layloom.models.hardware import fastest_dtype


class LanguageWriter:
    def __init__(self, folder: Path) -> None:
        self.network = ASR.load(folder)
        name = self.network.config.language_model
        if name is None:
            raise InputError(
                f"{folder}: it has had only the graph phase; finish it with: layloom train DATA --recipe asr --from ..."
            )
        language = self.network.add_language_model(name, fastest_dtype(torch.device("cpu")), folder)
        language.merge()
        self.longest: int = language.longest
        self.network.requires_grad_(False).eval()

    def pictures(self, page: Page, assets: Assets) -> Floats:
        config = self.network.config
        features = np.zeros((len(page.elements), config.picture_width), np.float32)
        if config.vision_model and (found := page_pictures(page, assets)):
            features[list(found)] = load_vision(config.vision_model).features(list(found.values()))
        return features

    def begin(self, nodes: Nodes, matrix: Matrix, encoding: Encoding) -> Drafting:
        return Drafting(self.network, nodes, matrix, encoding)


class Drafting:
    """See `inference.asr.Writing`."""

    def __init__(self, network: ASR, nodes: Nodes, matrix: Matrix, encoding: Encoding) -> None:
        self.network = network
        arrays = (encoding.features, encoding.embedding, nodes.shapes, pair_features(nodes, matrix))
        self.prompt = network.connector.prompt(*map(torch.as_tensor, arrays))
        self._read = 0
        self._cache: Any = None

    def advance(self, node: int, types: Ints, edges: Floats) -> Floats:
        lines, rows = to_lines(torch.as_tensor(np.nan_to_num(edges))), torch.arange(self._read, node + 1)
        tokens, around = self.network.connector(self.prompt, torch.as_tensor(types), lines, rows)
        self._state = tokens[:, -1:]
        if self.network.language is not None:
            read = tokens if self._read else torch.cat([self.prompt.graph[:, None], tokens], 1)
            states, self._cache = self.network.language(read, self._cache, remember=True)
            self._state = self._state + states[:, -1:]
        self._around = around._replace(window=around.window[:, -1:], pairs=around.pairs[:, -1:], age=around.age[-1:])
        self._read = node + 1
        return self.network.head.type_logits(self._state)[:, 0].numpy()

    def edge_logits(self, types: Ints, earlier: Ints) -> Floats:
        head, own = self.network.head, list(torch.as_tensor(earlier).unbind(-1))
        context = head.contexts(self._state, torch.as_tensor(types)[:, None])[len(own)]
        return head.edges[len(own)](context, own, self._around).numpy()


@lru_cache(maxsize=1)
def load_writer(model: GraphModel) -> LanguageWriter:
    return LanguageWriter(model.folder)
