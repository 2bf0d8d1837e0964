"""Writing a model folder, and reading its weights back."""

import copy
import logging
import shutil
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from safetensors.torch import save

from layloom.document import InputError
from layloom.fields.encoding import COPY, PICTURE
from layloom.fields.pairs import PLANES
from layloom.inference.config import BOXES, CARD, CONFIG, NETWORK, WEIGHTS, ModelConfig
from layloom.inference.folders import ADAPTER, GRAPH, is_asr
from layloom.models.flexdm import FlexDM
from layloom.models.flexdm.tables import Table
from layloom.training.graphs import BoxGraph, NetworkGraph

_FILES = (CONFIG, WEIGHTS, NETWORK, BOXES, CARD, GRAPH, ADAPTER)


def require_writable(folder: Path) -> None:
    """Refuse, before any training, a path that holds something other than a model."""
    is_model = (folder / NETWORK).exists() or all((folder / f).exists() for f in (WEIGHTS, CONFIG)) or is_asr(folder)
    if folder.exists() and not (folder.is_dir() and (is_model or not any(folder.iterdir()))):
        raise InputError(f"{folder}: this exists and is not a model folder; choose another name")


def write_model(folder: Path, network: FlexDM, training: dict[str, Any], card: str, graphs: bool = True) -> None:
    """Only FlexDM and the chooser of content get ONNX graphs. PyTorch runs the others, which cannot fill."""
    network = copy.deepcopy(network).cpu().eval()
    config = ModelConfig(network=network.config, training=training, schema=network.schema)
    with replacing(folder) as new:
        (new / CONFIG).write_bytes(msgspec.json.encode(config))
        (new / CARD).write_text(card, encoding="utf-8")
        write_weights(new / WEIGHTS, network.state_dict())
        if graphs and network.config.kind in ("flexdm", "retriever") and len(network.schema.vectors) != 1:
            _export_graphs(network, new)


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """A folder aside to build a model in, which is swapped in if the block ends well."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}-") as aside:
        new, old = Path(aside, "new"), Path(aside, "old")
        if folder.exists():  # Whatever else the person keeps there stays.
            shutil.copytree(folder, new, ignore=lambda at, _: _FILES if Path(at) == folder else ())
        new.mkdir(exist_ok=True)
        yield new
        try:
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
        finally:
            if old.exists() and not folder.exists():  # Stopped between the two, and `aside` is about to go.
                old.rename(folder)


def write_weights(path: Path, weights: Mapping[str, torch.Tensor]) -> None:
    path.write_bytes(save({name: tensor.cpu().half() for name, tensor in weights.items()}))


def _export_graphs(network: FlexDM, folder: Path) -> None:
    for module in network.modules():
        if isinstance(module, Table):
            module.freeze()
    tokens = torch.zeros(2, 5, network.schema.width, dtype=torch.int16)
    inputs = {"tokens": (tokens, {0: "pages", 1: "elements"})}
    if not network.schema.generative:
        vectors = {f.name: (torch.zeros(2, 5, f.size), {0: "pages", 1: "elements"}) for f in network.schema.vectors}
        graph = _WithVectors(network) if vectors else NetworkGraph(network)
        export_graph(graph, inputs | vectors, ["fields"], folder / NETWORK)
        return
    inputs["relations"] = (torch.zeros(1, len(PLANES), 5, 5, dtype=torch.bool), {2: "elements", 3: "elements"})
    inputs["asked"] = (torch.zeros(2, 3, dtype=torch.int64), {0: "pages", 1: "asked"})
    export_graph(NetworkGraph(network), inputs, ["fields", "context"], folder / NETWORK)
    inputs = {
        "context": (torch.zeros(3, 4 * network.config.box_width), {0: "boxes"}),
        "luck": (torch.zeros(3, 7, 4), {0: "boxes", 1: "draws"}),
        "allowed": (torch.zeros(3, 4, network.schema.scale("left").bins), {0: "boxes"}),
        "sharpness": (torch.ones(1), {}),
    }
    export_graph(BoxGraph(network.boxes), inputs, ["bins"], folder / BOXES)


class _WithVectors(torch.nn.Module):
    """The network with its embeddings as inputs of their own."""

    def __init__(self, network: FlexDM) -> None:
        super().__init__()
        self.network = network

    def forward(self, tokens: torch.Tensor, picture: torch.Tensor, copy: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return self.network(tokens, None, {PICTURE: picture, COPY: copy})


def export_graph(
    module: torch.nn.Module, inputs: dict[str, tuple[torch.Tensor, dict[int, str]]], outputs: Sequence[str], path: Path
) -> None:
    """An ONNX graph with 8-bit weights. `inputs` gives an example of each, and the axes that vary."""
    examples, axes = zip(*inputs.values(), strict=True)
    logging.disable(logging.WARNING)  # The exporter and the quantiser advise at length on what does not apply here.
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                module, examples, input_names=list(inputs), output_names=outputs, dynamic_shapes=axes, verbose=False
            )
        assert program is not None
        graph = program.model_proto
        del graph.graph.value_info[:]
        for item in (graph.graph, *graph.graph.node):  # These hold stack traces, with this machine's paths.
            del item.metadata_props[:]
        # Seven bits a weight, because 8-bit products saturate on processors without VNNI.
        quantize_dynamic(graph, path, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)
    finally:
        logging.disable(logging.NOTSET)
    onnx.checker.check_model(path)
