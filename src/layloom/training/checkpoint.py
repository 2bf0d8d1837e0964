"""A run's whole state in one safetensors file, so that nothing is ever unpickled."""

import json
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from layloom.document import InputError
from layloom.formats.files import write_bytes
from layloom.training.loop import Record, Trainer


def checkpoint_path(model: Path) -> Path:
    """Beside the model and not in it, so that a model already there stays whole until the run ends."""
    return model.with_name(f"{model.name}.checkpoint")


def save_checkpoint(path: Path, trainer: Trainer, run: str) -> None:
    parts = {"network": trainer.weights(), "best": trainer.best}
    for number, optimizer in enumerate(trainer.optimizers):
        parts |= {f"{number}.{index}": state for index, state in optimizer.state_dict()["state"].items()}
    tensors = {f"{part}/{name}": tensor.cpu() for part, own in parts.items() for name, tensor in own.items()}
    write_bytes(path, save(tensors, {"run": run, "record": json.dumps(asdict(trainer.record))}))


def resume(path: Path, trainer: Trainer, run: str) -> None:
    """Take up the checkpoint, if there is one. `run` identifies the data and the settings."""
    if not path.exists():
        return
    parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if metadata.get("run") != run:
                raise InputError(
                    f"{path}: this is an unfinished run with other data or settings; "
                    "repeat that run to finish it, or delete this file"
                )
            for key in file.keys():  # noqa: SIM118 (not a dict)
                part, name = key.split("/")
                parts[part][name] = file.get_tensor(key)
    except SafetensorError:
        raise InputError(f"{path}: the checkpoint is damaged; delete it to start again") from None
    trainer.network.load_state_dict(parts.pop("network"), strict=False)
    trainer.best = parts.pop("best", {})
    for number, optimizer in enumerate(trainer.optimizers):
        moments = {int(key.split(".")[1]): state for key, state in parts.items() if key.startswith(f"{number}.")}
        optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
    trainer.record = Record(**json.loads(metadata["record"]))
