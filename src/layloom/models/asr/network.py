"""The whole of ASR, and the losses of its two phases."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from layloom.document import InputError
from layloom.fields.graph import UNKNOWN, YES, true_matrix
from layloom.fields.graph_masks import Asked, Masked
from layloom.fields.graph_nodes import CATEGORY, Nodes, network_inputs, pair_features
from layloom.fields.schema import Flags
from layloom.inference.asr import AsrConfig, read_config
from layloom.inference.config import WEIGHTS
from layloom.inference.folders import ADAPTER
from layloom.models.asr.connector import Connector
from layloom.models.asr.graph import GraphNetwork, contrastive_loss
from layloom.models.asr.head import NodeHead, to_lines

if TYPE_CHECKING:
    from layloom.models.asr.language import LanguageModel

_RELATION_WEIGHT, _CONTRAST_WEIGHT = 4.0, 2.0


@dataclass(frozen=True)
class Lesson:
    asked: Asked
    contrast: tuple[Nodes, Masked] | None  # Whole graphs, and the same ones masked.

    @property
    def present(self) -> Flags:
        return np.ones_like(self.asked.nodes.placed)


class ASR(nn.Module):
    """In the graph phase there is no language model, and the connector's tokens go straight to the head."""

    def __init__(self, config: AsrConfig) -> None:
        super().__init__()
        self.config = config
        self.graph = GraphNetwork(config)
        self.connector = Connector(config)
        self.head = NodeHead(config.token_width, len(config.types.labels) + 1)
        self.language: LanguageModel | None = None

    @classmethod
    def load(cls, folder: Path) -> ASR:
        """Without the language model."""
        network = cls(read_config(folder))
        _load_weights(network, folder / WEIGHTS)
        return network

    def add_language_model(self, name: str, dtype: torch.dtype, folder: Path | None = None) -> LanguageModel:
        """With the adapter in `folder`, or a new one. From here on, the graph network is frozen."""
        from layloom.models.asr.language import LanguageModel  # Importing transformers takes seconds.

        self.graph.requires_grad_(False)
        self.language = LanguageModel(name, self.config, dtype)
        if folder:
            _load_weights(self.language, folder / ADAPTER)
        return self.language

    def losses(self, lesson: Lesson) -> dict[str, Tensor]:
        """Each is summed over the nodes."""
        asked, inputs = lesson.asked, self._inputs(lesson.asked.nodes, lesson.asked.seen)
        features, embedding = self.graph.encode(**inputs)
        types, untyped = self._tensor(asked.types), self._tensor(asked.nodes.labels[..., CATEGORY] == 0)
        losses = self._writing_losses(asked, features, embedding, types, untyped)
        if self.language is not None:
            return losses
        losses["relations"] = self._relation_loss(asked, features, inputs["pairs"])
        guesses = self.graph.types(features)[untyped].float()
        losses["missing"] = functional.cross_entropy(guesses, types[untyped], reduction="sum")
        if lesson.contrast:
            nodes, masked = lesson.contrast
            _, whole = self.graph.encode(**self._inputs(nodes, true_matrix(nodes.shapes[..., :4])))
            inputs = self._inputs(masked.nodes, masked.seen)
            features, embedding = self.graph.encode(**inputs)
            losses["contrast"] = _CONTRAST_WEIGHT * types.shape[1] * contrastive_loss(whole, embedding)
            losses["relations"] = losses["relations"] + self._relation_loss(masked, features, inputs["pairs"])
        return losses

    def _writing_losses(
        self, asked: Asked, features: Tensor, embedding: Tensor, types: Tensor, untyped: Tensor
    ) -> dict[str, Tensor]:
        shapes, lines = self._tensor(asked.nodes.shapes), to_lines(self._tensor(asked.edges))
        pairs = self._tensor(pair_features(asked.nodes, asked.steering))
        prompt = self.connector.prompt(features, embedding, shapes, pairs)
        states, around = self.connector(prompt, types, lines, torch.arange(types.shape[1], device=types.device))
        if self.language is not None:
            states = states + self.language(torch.cat([prompt.graph[:, None], states], 1))[0][:, 1:]
        own, contexts = list(lines.unbind(-1)), self.head.contexts(states, types)
        logits = torch.stack([head(contexts[i], own[:i], around) for i, head in enumerate(self.head.edges)], 2)
        errors = functional.cross_entropy(logits.flatten(0, 2), lines.flatten(), reduction="none")
        is_open = shapes[..., [0, 1, 4, 5]].isnan()  # A given size decides its far edge.
        guesses = self.head.type_logits(states)[untyped]
        return {
            "boxes": (errors * is_open.flatten()).sum(),
            "types": functional.cross_entropy(guesses, types[untyped], reduction="sum"),
        }

    def _relation_loss(self, masked: Masked, features: Tensor, pairs: Tensor) -> Tensor:
        logits = self.graph.relations(features, pairs).float()
        hidden = (masked.seen == UNKNOWN) & ~np.eye(logits.shape[-1], dtype=bool)
        wanted, weights = self._tensor(masked.truth == YES).float(), self._tensor(hidden).float()
        total = functional.binary_cross_entropy_with_logits(logits, wanted, weights, reduction="sum")
        return _RELATION_WEIGHT * total / logits.shape[-1]

    def _inputs(self, nodes: Nodes, matrix: np.ndarray) -> dict[str, Tensor]:
        return {name: self._tensor(array) for name, array in network_inputs(nodes, matrix).items()}

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.head.types.weight.device)


def _load_weights(module: nn.Module, path: Path) -> None:
    """The file must hold all that the module learns, and nothing else."""
    try:
        weights = load_file(path)
        module.load_state_dict(weights, strict=False)
    except OSError, RuntimeError, SafetensorError:
        weights = {}
    if weights.keys() != {name for name, parameter in module.named_parameters() if parameter.requires_grad}:
        raise InputError(f"{path.parent}: {path.name} is missing, damaged or of another model")
