"""What is fixed when the server starts. These are the only places on its disk that a request can draw on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from layloom.document.errors import unknown

SHIPPED_MODELS = ("default", "asr")


@dataclass(frozen=True)
class Folders:
    fonts: tuple[Path, ...] = ()
    assets: Path | None = None
    like: tuple[Path, ...] = ()
    models: Mapping[str, Path] = field(default_factory=dict)  # By the name that a request gives.

    @property
    def model_names(self) -> list[str]:
        return [*SHIPPED_MODELS, *self.models]

    def model(self, name: str) -> str | Path:
        if name not in self.model_names:
            raise unknown("model", name, self.model_names)
        return self.models.get(name, name)


@dataclass(frozen=True)
class Limits:
    workers: int
    queue: int  # Requests that may wait for a worker.
    body: int  # Bytes.
    seconds: float  # For one job.
