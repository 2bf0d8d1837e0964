"""A model folder, run by ONNX Runtime."""

import os
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from layloom.document import InputError
from layloom.document.geometry import Floats
from layloom.fields.order import Ints
from layloom.fields.schema import Flags, Tokens
from layloom.inference.config import BOXES, CONFIG, NETWORK, read_config

_SLOWER = ("SkipLayerNormFusion",)  # Its kernel takes five times as long as the two that it replaces.


class Model:
    """All that the sampler needs of a network."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = read_config(folder)
        self.schema = self.config.schema

    def run(self, tokens: Tokens, relations: Flags | None = None, **vectors: Floats) -> list[Floats]:
        """tokens [pages, elements, columns] and the relations that they share -> what `FlexDM.forward` returns."""
        if relations is not None:
            return self.ask(tokens, relations, np.tile(np.arange(tokens.shape[1]), (len(tokens), 1)))
        outputs: list[Floats] = self._network.run(None, {"tokens": tokens, **vectors})
        return outputs

    def ask(self, tokens: Tokens, relations: Flags, who: Ints) -> list[Floats]:
        """As `run`, but only for the elements `who` [pages, m], which is quicker."""
        inputs = {"tokens": tokens, "relations": relations[None]}
        if self._can_be_asked:
            return self._network.run(None, {**inputs, "asked": who})
        return [output[np.arange(len(who))[:, None], who] for output in self._network.run(None, inputs)]

    def draw_boxes(self, context: Floats, luck: Floats, allowed: Floats, temperature: float) -> Ints:
        """See `BoxHead.forward`."""
        sharpness = np.array([1 / temperature], np.float32)
        bins: Ints = self._boxes.run(
            None, {"context": context, "luck": luck, "allowed": allowed, "sharpness": sharpness}
        )[0]
        return bins

    @cached_property
    def _network(self) -> Any:
        return open_session(self.folder, NETWORK)

    @cached_property
    def _can_be_asked(self) -> bool:
        """The graphs of version 0.2 and before answer for every element."""
        return any(given.name == "asked" for given in self._network.get_inputs())

    @cached_property
    def _boxes(self) -> Any:
        return open_session(self.folder, BOXES)


def open_session(folder: Path, name: str) -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # It keeps a plan for every shape that it has met, so memory would grow.
    options.intra_op_num_threads = int(os.environ.get("LAYLOOM_THREADS") or min(4, os.cpu_count() or 1))
    # Idle threads spin while a pass runs, but not after it, when the sampler and the solver need the cores.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        return onnxruntime.InferenceSession(
            folder / name, options, providers=["CPUExecutionProvider"], disabled_optimizers=_SLOWER
        )
    except Exception as error:  # ONNX Runtime's errors have no common base.
        raise InputError(f"{folder}: {name} is missing or damaged") from error


def load_model(folder: Path) -> Model:
    """Kept for the next call, until the folder is trained again."""
    config = folder / CONFIG
    return _load(folder, config.stat().st_mtime_ns if config.is_file() else 0)


@lru_cache(maxsize=4)
def _load(folder: Path, _stamp: int) -> Model:
    return Model(folder)
