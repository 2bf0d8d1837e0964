"""A function for each command. The command line calls these and nothing else decides anything."""

from layloom.api import changing, evaluating, files, looking, serving, training
from layloom.api.changing import *  # noqa: F403
from layloom.api.evaluating import *  # noqa: F403
from layloom.api.files import *  # noqa: F403
from layloom.api.looking import *  # noqa: F403
from layloom.api.serving import *  # noqa: F403
from layloom.api.training import *  # noqa: F403
from layloom.assist.changes import Change
from layloom.checks import Finding
from layloom.document import (
    UNSET,
    ConflictError,
    Design,
    Element,
    InputError,
    LayloomError,
    Page,
    Relation,
    SolverTimeoutError,
    json_schema,
)

__all__ = [
    "UNSET",
    "Change",
    "ConflictError",
    "Design",
    "Element",
    "Finding",
    "InputError",
    "LayloomError",
    "Page",
    "Relation",
    "SolverTimeoutError",
    "json_schema",
]
__all__ += changing.__all__ + evaluating.__all__ + files.__all__ + looking.__all__ + serving.__all__ + training.__all__
