"""Trying the paper's network, or one of its baselines, on a data set."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from layloom.datasets import assets_of
from layloom.document import UNSET, Element, InputError, Page, Rect
from layloom.evaluation.fields import (
    FIELD_VARIANTS,
    Predictor,
    Row,
    answers,
    box_edges,
    field_scores,
    most_frequent,
    placement_scores,
)
from layloom.evaluation.saliency import has_pixels, painted_in_order, quietest_box, usual_area
from layloom.evaluation.sample import Sample, Selection
from layloom.fields.corpus import Corpus
from layloom.fields.encoding import geometry, type_scale
from layloom.fields.masks import ELEMENTS, GROUPS, MAX_ELEMENTS, PLACE, STYLE, TASKS, explicit_tasks
from layloom.fields.schema import FIRST, OTHER, Schema, Tokens
from layloom.inference import onepass
from layloom.inference.config import NETWORK, read_config
from layloom.inference.runtime import load_model
from layloom.models.content import page_vectors
from layloom.render import Tile, contact_sheet

MODEL, MOST_FREQUENT, WITH_PIXELS, SALIENCY = "model", "most frequent", "model, on pixels", "saliency"
_SHEET_PAGES = 8


class Subject:
    """A model folder, and the tasks that it was trained for."""

    def __init__(self, folder: Path) -> None:
        config = read_config(folder)
        self.schema = config.schema
        trained = config.training.get("recipe", {}).get("tasks") or explicit_tasks(self.schema)
        self.tasks = [task for task in TASKS if task in trained and task != ELEMENTS]
        self.predict: Predictor
        if (folder / NETWORK).exists():
            self.predict = partial(onepass.predict, load_model(folder))
        else:
            from layloom.models.flexdm.paper import PaperNetwork  # PyTorch takes seconds to load.
            from layloom.models.networks import load_network

            network = load_network(folder).eval()
            assert isinstance(network, PaperNetwork)
            self.predict = network.predict


class FieldTrial:
    def __init__(self, selection: Selection) -> None:
        self.sample = Sample(selection, (1, MAX_ELEMENTS))
        self.assets = assets_of(selection.data)
        self.texted = [page for page in self.sample.sources if any(e.kind == "text" for e in page.elements)]
        self._commonest: dict[bytes, Predictor] = {}

    def record(self, encoder: str | None) -> dict[str, Any]:
        """What was scored and, if there are embeddings, what they rest on."""
        if not encoder:
            return self.sample.record()
        elements = [element for page in self.sample.sources for element in page.elements]
        captioned = [element for element in elements if element.alt and not has_pixels(element, self.assets)]
        pictures = {"pixels": sum(has_pixels(e, self.assets) for e in elements), "captions": len(captioned)}
        return self.sample.record() | {"encoder": encoder, "pictures": pictures}

    def rows(self, model: Path) -> dict[str, dict[str, Row]]:
        """Each row's scores under each variant. Text placement has two more rows where some pages have pixels."""
        subject, training = Subject(model), self.sample.training
        corpus = self._corpus(subject.schema, self.sample.sources)
        rows = {}
        if training:
            if (key := msgspec.json.encode(subject.schema)) not in self._commonest:
                self._commonest[key] = most_frequent(self._corpus(subject.schema, training))
            rows[MOST_FREQUENT] = field_scores(corpus, subject.tasks, self._commonest[key])
        rows[MODEL] = field_scores(corpus, subject.tasks, subject.predict)
        if subject.tasks == [PLACE] and self._seen:
            rows[SALIENCY] = dict.fromkeys(FIELD_VARIANTS, self._saliency)
            rows[WITH_PIXELS] = field_scores(self._corpus(subject.schema, self._seen), [PLACE], subject.predict)
        return rows

    def gallery(self, models: Mapping[str, Path]) -> bytes:
        """A PNG: the first pages, and under them each model's answer for one marked element."""
        pages = (self.texted or self.sample.sources)[:_SHEET_PAGES]
        rows: dict[str, list[Tile]] = {}
        wireframe = False
        for title, folder in models.items():
            subject = Subject(folder)
            task = subject.tasks[0]
            wireframe = task not in (STYLE, PLACE)
            tiles = [self._tiles(subject, task, page, title) for page in pages]
            rows.setdefault("real", [real for real, _ in tiles])
            rows[title] = [guess for _, guess in tiles]
        return contact_sheet(list(rows.values()), wireframe=wireframe, tile_side=300)

    def _tiles(self, subject: Subject, task: str, page: Page, title: str) -> tuple[Tile, Tile]:
        asked = next(answers(self._corpus(subject.schema, [page]), task, subject.predict), None)
        if asked is None:
            raise InputError(f"{self.sample.selection.data}: no page has a text, so there is nothing to draw")
        hidden = asked.hidden[0]
        parts = zip(page.elements, asked.guess.tokens[0], hidden, strict=True)
        guess = page.with_elements(_decoded(subject.schema, page, *part) for part in parts)
        marks = [] if task in GROUPS else [([page.ids[hidden.any(1).argmax()]], task)]
        real = Tile(painted_in_order(page), self.assets, "real", marks)
        return real, Tile(painted_in_order(guess), self.assets, title, marks)

    def _corpus(self, schema: Schema, pages: Sequence[Page]) -> Corpus:
        return Corpus(schema, pages, page_vectors(schema, pages, self.assets))

    @cached_property
    def _seen(self) -> list[Page]:
        return [page for page in self.texted if any(has_pixels(element, self.assets) for element in page.elements)]

    @cached_property
    def _saliency(self) -> Row:
        pages, share = self._seen, usual_area(self.sample.training)
        texts = [(n, i) for n, page in enumerate(pages) for i, e in enumerate(page.elements) if e.kind == "text"]
        true = np.reshape([geometry(pages[n])[i, :4].clip(0, 1) for n, i in texts], (-1, 4))
        guessed = np.reshape([quietest_box(pages[n], i, self.assets, share) for n, i in texts], (-1, 4))
        return placement_scores(true, guessed, np.array([n for n, _ in texts], int))


def _decoded(schema: Schema, page: Page, element: Element, tokens: Tokens, hidden: np.ndarray) -> Element:
    """The element with the predictions that a picture can show."""
    own = {name: tokens[schema.columns(name)] for name in schema.by_name if hidden[schema.column[name]]}
    changes: dict[str, Any] = {}
    for name in {"type", "font"} & own.keys():
        if (label := schema.label(name).decode(own[name][0])) != OTHER:
            changes[name] = label
    if "left" in own:
        left, top, right, bottom = (box_edges(schema, tokens) * ([page.width, page.height] * 2)).tolist()
        changes["box"] = Rect(left, top, max(right - left, 1), max(bottom - top, 1))
        changes["rotation"] = UNSET  # What is predicted is its upright bounds.
    if "color" in own and element.color:
        changes["color"] = "#" + "".join(f"{channel - FIRST:x}" * 2 for channel in own["color"])
    if "font_size" in own:
        changes["font_size"] = max(schema.scale("font_size").decode(own["font_size"][0]) * type_scale(page), 1)
    return element.replace(**changes)
