"""From the name of a model to what makes its drafts."""

from layloom.api.arguments import PathName
from layloom.inference.config import model_folder
from layloom.proposers import Proposer


def proposer_for(model: PathName) -> Proposer:
    # Only `fill` needs ONNX Runtime, which is the slowest import.
    from layloom.inference.runtime import load_model
    from layloom.proposers.flexdm import FlexDMProposer

    return FlexDMProposer(load_model(model_folder(model)))
