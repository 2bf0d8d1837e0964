import json

import pytest

import layloom

PAPER = """{"Node_id": "1", "Category": "SLIDING BAR", "Coordinate":[1, 33, 172, 208], "Top": [2], "Left":[],
 "Parallel":[2], "Contain":[]}
{"Node_id": "2", "Category": "text", "Name": "} {"}"""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_nodes_are_read_as_the_paper_prints_them(tmp_path, encoding):
    (tmp_path / "nodes.json").write_text(PAPER, encoding=encoding)
    page = layloom.load(tmp_path / "nodes.json").page
    assert [(e.id, e.type, e.box) for e in page.elements] == [("1", "slider", (1, 33, 172, 208)), ("} {", "text", None)]
    assert set(page.stated) == {("1", "above", "} {"), ("1", "parallel", "} {")}


def test_a_listing_reads_back_as_the_page_it_came_from(menus, tmp_path):
    nodes = layloom.listing(menus[0])
    assert nodes[1]["Category"] == "TEXT" and 1 in nodes[1]["Top"] and 2 in nodes[0]["Parallel"]
    (tmp_path / "nodes.json").write_text(json.dumps(nodes))
    page = layloom.load(tmp_path / "nodes.json").page
    assert [(e.id, e.type, e.box) for e in page.elements] == [(e.id, e.type, e.box) for e in menus[0].elements]
    assert page.canvas == menus[0].canvas and layloom.listing(page) == nodes


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("SLIDING BAR", "SLIDER", "did you mean 'SLIDING BAR'"),
        ("[2]", "[7]", "no node's id"),
        ('"2"', '"1"', "its own"),
    ],
)
def test_a_faulty_listing_names_its_cause(tmp_path, old, new, cause):
    (tmp_path / "nodes.json").write_text(PAPER.replace(old, new))
    with pytest.raises(layloom.InputError, match=cause):
        layloom.load(tmp_path / "nodes.json")
