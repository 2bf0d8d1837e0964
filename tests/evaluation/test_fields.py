"""FlexDM's scores, on cases small enough to work out by hand."""

import io

import numpy as np
import pytest
from PIL import Image

from layloom.document import Assets, page_from_dict
from layloom.evaluation.fields import field_scores, most_frequent, placement_scores
from layloom.evaluation.saliency import quietest_box
from layloom.fields.corpus import Corpus
from layloom.fields.masks import Filled
from layloom.fields.schema import MASK, NULL
from layloom.fields.vocabulary import paper_schema, with_content


def page(*tops):
    elements = [{"type": "text", "text": "Hi", "box": [0, top, 10, 10]} for top in tops]
    return page_from_dict({"width": 100, "height": 100, "elements": elements})


def corpus(*pages):
    return Corpus(paper_schema(pages), pages)


def test_the_paper_averages_pages_and_its_code_pools_fields():
    scores = field_scores(corpus(page(0), page(0, 30, 60)), ["POS"], most_frequent(corpus(page(0))))
    assert scores["correct"]["POS"] == pytest.approx((4 / 4 + 10 / 12) / 2)
    assert scores["pooled"]["POS"] == pytest.approx(14 / 16)


def test_only_the_sorted_score_forgives_like_elements_that_change_places():
    swapped = corpus(page(30, 0)).tokens[None]
    scores = field_scores(corpus(page(0, 30)), ["POS"], lambda _: Filled(swapped, {}))
    assert [row["POS"] for row in scores.values()] == [0.75, 0.75, 1]


def test_embeddings_score_by_cosine_and_a_predictor_is_shown_nothing_that_is_hidden():
    pages = [page(0, 30)]
    schema = with_content(paper_schema(pages), "any", 2)
    truth = Corpus(schema, pages, {"picture": np.zeros((2, 2)), "copy": np.array([[1.0, 0], [0, 1]])})

    def predict(examples):
        assert (examples.targets == NULL).all()
        assert not examples.vectors["copy"][examples.inputs[..., schema.column["copy"]] == MASK].any()
        return Filled(examples.inputs, examples.vectors | {"copy": np.array([[[3.0, 0], [3, 0]]])})

    assert field_scores(truth, ["IMG", "TXT"], predict)["correct"] == {"IMG": None, "TXT": 0.75}


def test_placement_parts_a_pages_only_text_from_one_of_several():
    true = np.array([[0, 0, 0.4, 0.4]] * 3)
    scores = placement_scores(true, true + np.array([[0, 0, 0.4, 0], [0] * 4, [0.5] * 4]), np.array([0, 1, 1]))
    assert list(scores.values()) == pytest.approx([0.5, 0.1, 1, 0.5, 0.25, 2])


@pytest.mark.parametrize("busy_top", [0, 48])
def test_the_saliency_baseline_keeps_off_the_busy_half_of_a_photo(busy_top):
    pixels, stream = np.full((96, 96), 120, np.uint8), io.BytesIO()
    pixels[busy_top : busy_top + 48] = np.random.default_rng(0).integers(256, size=(8, 16)).repeat(6, 0).repeat(6, 1)
    Image.fromarray(pixels).save(stream, "PNG")
    elements = [{"type": "image", "image": "a.png", "box": [0, 0, 96, 96]}, {"type": "text", "box": [0, 40, 40, 10]}]
    design = page_from_dict({"width": 96, "height": 96, "elements": elements})
    left, top, right, bottom = quietest_box(design, 1, Assets(embedded={"a.png": stream.getvalue()}), 0.0625)
    assert (right - left, bottom - top) == (0.5, 0.125)
    assert bottom < 0.5 if busy_top else top > 0.5
