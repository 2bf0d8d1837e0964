"""From the name of an encoder to its embeddings. PyTorch is imported only for what is not cached yet."""

from collections.abc import Sequence
from functools import lru_cache

from layloom.document import Assets, Page
from layloom.document.errors import needing
from layloom.document.geometry import Floats
from layloom.fields.schema import Schema
from layloom.inference.embeddings import Embedder, Encoder, content_vectors

SIGLIP = "google/siglip-base-patch16-224"


@lru_cache(maxsize=2)
def embedder_for(name: str) -> Embedder:
    return Embedder(name, _load)


def page_vectors(schema: Schema, pages: Sequence[Page], assets: Assets | Sequence[Assets]) -> dict[str, Floats]:
    """`content_vectors`, from the encoder that the schema names. A schema with no Vector field needs none."""
    return content_vectors(schema, pages, assets, embedder_for(schema.vectors[0].encoder)) if schema.vectors else {}


def _load(name: str) -> Encoder:
    with needing("content"):
        from layloom.models.towers import Towers

        return Towers(name)
