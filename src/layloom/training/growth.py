"""The fields of a new network, and room in a trained one for the types, fonts and domains of new data."""

from collections.abc import Sequence

import numpy as np
import torch
from msgspec import structs

from layloom.document import Assets, Page
from layloom.document.geometry import Floats
from layloom.fields.encoding import COPY, PICTURE
from layloom.fields.masks import STYLE
from layloom.fields.schema import DomainProfile, Field, Label, Palette, Schema, Vector
from layloom.fields.vocabulary import choosing_schema, house_brand, paper_schema, product_schema, with_content
from layloom.inference.embeddings import Embedder
from layloom.models.content import embedder_for
from layloom.models.flexdm import FlexDM
from layloom.training.recipes import Recipe


def fitted_schema(pages: Sequence[Page], recipe: Recipe, assets: Sequence[Assets] = ()) -> Schema:
    """The fields of a new network. `assets` are each page's, for one that chooses content."""
    if recipe.encoder and recipe.masking(0) == "content":
        schema = with_content(choosing_schema(pages), recipe.encoder, embedder_for(recipe.encoder).size)
        return _with_centres(schema, pages, assets, embedder_for(recipe.encoder))
    if recipe.generative:
        return product_schema(pages)
    schema = paper_schema(pages, font_size=STYLE in recipe.tasks)
    if recipe.encoder:
        schema = with_content(schema, recipe.encoder, embedder_for(recipe.encoder).size)
    return Schema(tuple(field for field in schema.fields if field.group not in recipe.without))


def _with_centres(schema: Schema, pages: Sequence[Page], assets: Sequence[Assets], embedder: Embedder) -> Schema:
    elements = [(own, element) for own, page in zip(assets, pages, strict=True) for element in page.elements]
    pictures = {(id(own), e.image): (own, e.image) for own, e in elements if e.image}
    pixels = [vector for vector in embedder.pictures(list(pictures.values())) if vector is not None]
    words = {COPY: {e.text for _, e in elements if e.text}, PICTURE: {e.alt for _, e in elements if e.alt}}

    def mean(vectors: Sequence[Floats], size: int) -> tuple[float, ...]:
        # It is shrunk a little, or the only picture of a data set would be its own centre and come to nothing.
        return tuple(round(float(value), 4) for value in sum(vectors, np.zeros(size)) / (len(vectors) + 1))

    def centred(field: Vector) -> Vector:
        said = mean(embedder.texts(sorted(words[field.name])), field.size)
        return structs.replace(field, centres=(said, mean(pixels, field.size)) if field.name == PICTURE else (said,))

    return structs.replace(schema, fields=tuple(centred(f) if isinstance(f, Vector) else f for f in schema.fields))


def grown(network: FlexDM, pages: Sequence[Page], house: bool = False) -> FlexDM:
    """The same network, with new labels after those it knows. Until it is trained, they act like its average one."""
    if not network.schema.generative:  # The paper's vocabularies are part of its protocol.
        return network
    old, new = network.schema, product_schema(pages)
    fields = tuple(_joined(field, new.by_name.get(field.name)) for field in old.fields)
    brand = house_brand(pages) if house else None
    if brand:  # A house colour must come back exactly, and not as the nearest of other people's.
        fields = tuple(
            structs.replace(f, colors=tuple(dict.fromkeys(f.colors + brand.colors))) if isinstance(f, Palette) else f
            for f in fields
        )
    domains = {name: _widened(old.domains.get(name, profile), profile) for name, profile in new.domains.items()}
    larger = FlexDM(Schema(fields, old.domains | domains, brand), network.config)
    weights = larger.state_dict()
    for name, known in network.state_dict().items():
        added = len(weights[name]) - len(known)
        weights[name] = torch.cat([known, known.mean(0, keepdim=True).expand(added, *known.shape[1:])])
    larger.load_state_dict(weights)
    return larger


def _joined(old: Field, new: Field | None) -> Field:
    if not (isinstance(old, Label) and isinstance(new, Label)):
        return old
    added = {label.casefold(): label for label in new.labels if label.casefold() not in old.index}
    return structs.replace(old, labels=(*old.labels, *added.values()))


def _widened(old: DomainProfile, new: DomainProfile) -> DomainProfile:
    aspects = (*old.aspects, *new.aspects)
    types, fields = tuple(dict.fromkeys(old.types + new.types)), tuple(dict.fromkeys(old.fields + new.fields))
    return DomainProfile(types, fields, (min(aspects), max(aspects)))
