"""The document: pages, elements, relations, colours and errors."""

from msgspec import UNSET

from layloom.document.assets import Assets
from layloom.document.color import Color, parse_color
from layloom.document.design import Brand, Design, Source
from layloom.document.errors import Cause, ConflictError, InputError, LayloomError, SolverTimeoutError, located
from layloom.document.geometry import Rect
from layloom.document.page import Element, Page
from layloom.document.relations import CANVAS, Relation, parse_relations
from layloom.document.validate import json_schema, page_from_dict, page_to_dict

__all__ = [
    "CANVAS",
    "UNSET",
    "Assets",
    "Brand",
    "Cause",
    "Color",
    "ConflictError",
    "Design",
    "Element",
    "InputError",
    "LayloomError",
    "Page",
    "Rect",
    "Relation",
    "SolverTimeoutError",
    "Source",
    "json_schema",
    "located",
    "page_from_dict",
    "page_to_dict",
    "parse_color",
    "parse_relations",
]
