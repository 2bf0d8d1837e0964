"""Models from the Hugging Face hub, or from a folder. Only safetensors are read, and no remote code is run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError, RepositoryNotFoundError
from safetensors import SafetensorError
from transformers import AutoModel
from transformers.utils import logging

from layloom.document import InputError

_FILES = ["config.json", "model*.safetensors", "model.safetensors.index.json"]


def pretrained(name: str, dtype: torch.dtype) -> Any:
    """The model without its output layer, frozen."""
    folder = model_files(name)
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # It would list the output layer as unused,
    hook = logging.set_tqdm_hook(
        lambda bar, args, options: bar(*args, **options | {"disable": True})
    )  # and draw a bar.
    try:
        model = AutoModel.from_pretrained(folder, dtype=dtype, use_safetensors=True, trust_remote_code=False)
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(
            f"{name}: transformers cannot load it ({str(error).splitlines()[0]:.150}); name a model in transformers' "
            "own format with safetensors weights, such as the '-hf' release of InternVL"
        ) from None
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)
    return model.requires_grad_(False).eval()


def model_files(name: str, more: Sequence[str] = ()) -> Path:
    """The hub is asked only until the weights, and `more` files, are here. Its client draws the progress bar."""
    if Path(name).is_dir():
        return Path(name)
    try:
        try:
            folder = Path(snapshot_download(name, allow_patterns=_FILES, local_files_only=True))
            if all((folder / file).is_file() for file in ("config.json", *more)) and _has_weights(folder):
                return folder
        except LocalEntryNotFoundError:
            pass
        return Path(snapshot_download(name, allow_patterns=[*_FILES, *more]))
    except HFValidationError, RepositoryNotFoundError:
        raise InputError(
            f"{name}: this is neither a folder nor a model on the Hugging Face hub; check the name"
        ) from None
    except Exception as error:  # The errors of the hub's client and of its transport have no common base.
        raise InputError(
            f"{name}: it could not be downloaded ({type(error).__name__}); connect to the network once, "
            f"or run 'hf download {name}' elsewhere and point HF_HOME at a copy of that cache"
        ) from error


def _has_weights(folder: Path) -> bool:
    """Whether every shard, named as in `model-00001-of-00003.safetensors`, has arrived."""
    shards = list(folder.glob("model*.safetensors"))
    return bool(shards) and ("-of-" not in shards[0].stem or len(shards) == int(shards[0].stem.rpartition("-")[2]))
