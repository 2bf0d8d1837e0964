"""Each kind of network that predicts fields, by the name in its `config.json`."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file

from layloom.document import InputError
from layloom.document.errors import unknown
from layloom.fields.schema import Schema
from layloom.inference.config import WEIGHTS, NetworkConfig, read_config
from layloom.models.baselines.ablations import Adversarial, WithoutAttention, WithPositions, WithTask
from layloom.models.baselines.bart import Bart
from layloom.models.baselines.bert import Bert
from layloom.models.baselines.canvasvae import CanvasVae
from layloom.models.baselines.cvae import Cvae
from layloom.models.baselines.mlp import Mlp
from layloom.models.flexdm import FlexDM
from layloom.models.flexdm.pairs import PairNetwork
from layloom.models.flexdm.paper import PaperNetwork
from layloom.models.retriever import Retriever

KINDS: dict[str, type[PaperNetwork]] = {
    "flexdm": PaperNetwork,
    "pairs": PairNetwork,
    "positions": WithPositions,
    "task-id": WithTask,
    "no-attention": WithoutAttention,
    "adversarial": Adversarial,
    "bert": Bert,
    "bart": Bart,
    "cvae": Cvae,
    "canvasvae": CanvasVae,
    "mlp": Mlp,
    "retriever": Retriever,
}


def build_network(schema: Schema, config: NetworkConfig) -> FlexDM:
    if config.kind not in KINDS:
        raise unknown("kind of network", config.kind, KINDS)
    return FlexDM(schema, config) if schema.generative else KINDS[config.kind](schema, config)


def load_network(folder: Path) -> FlexDM:
    config = read_config(folder)
    network = build_network(config.schema, config.network)
    try:
        network.load_state_dict(load_file(folder / WEIGHTS))
    except OSError, RuntimeError, SafetensorError:
        raise InputError(f"{folder}: {WEIGHTS} is missing, damaged or of another model") from None
    return network
