"""From the name of a model to what makes its drafts."""

from pathlib import Path
from typing import TYPE_CHECKING

from layloom.api.arguments import PathName
from layloom.document.errors import InputError, needing
from layloom.inference.config import SHIPPED, SHIPPED_CONTENT
from layloom.inference.folders import folder_for, is_asr
from layloom.proposers import Proposer
from layloom.proposers.house import House

if TYPE_CHECKING:
    from layloom.inference.library import Library
    from layloom.proposers.flexdm import FlexDMProposer

__all__ = ["folder_for", "library_for", "proposer_for"]


def proposer_for(model: PathName) -> Proposer:
    folder = folder_for(model)
    if model != "asr" and not is_asr(folder):
        flexdm = _flexdm(folder)
        return House(flexdm, house) if (house := flexdm.model.schema.house) else flexdm
    from layloom.inference.asr import load_graph_model
    from layloom.proposers.asr import ASRProposer

    graph = load_graph_model(folder)
    with needing("asr"):
        from layloom.models.asr.writer import load_writer

        return ASRProposer(graph, load_writer(graph), _flexdm(SHIPPED))


def library_for(folder: PathName, model: PathName) -> Library:
    """A folder of pictures and copy, as the model that chooses them sees it."""
    from layloom.inference.library import open_library
    from layloom.inference.runtime import load_model
    from layloom.models.content import embedder_for

    chooser = load_model(SHIPPED_CONTENT if model == "default" else Path(model))
    if chooser.config.network.kind != "retriever":
        raise InputError(f"{model}: this model does not choose pictures and copy; train one with the recipe content")
    return open_library(Path(folder), chooser, embedder_for(chooser.schema.vectors[0].encoder))


def _flexdm(folder: Path) -> FlexDMProposer:
    # Only `fill` needs ONNX Runtime, which is the slowest import.
    from layloom.inference.runtime import load_model
    from layloom.proposers.flexdm import FlexDMProposer

    return FlexDMProposer(load_model(folder))
