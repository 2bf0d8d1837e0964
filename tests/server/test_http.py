import base64
import io
import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import pytest
from PIL import Image

import layloom
from layloom.typography import font_book

EXAMPLES = Path(__file__).parents[2] / "examples"
JOBS = ("fill", "tidy", "resize", "check", "relations", "convert")
TOKEN = {"authorization": "Bearer open sesame"}
CARD = {
    "width": 400,
    "height": 300,
    "elements": [
        {"id": "title", "type": "text", "box": [20, 20, 300, 40], "text": "Hello", "font_size": 24, "ref": 2**60 + 1},
        {"id": "photo", "type": "image", "box": [20, 80, 200, 150], "image": "art/red.png"},
    ],
}


def upload(name, data):
    return {"name": name, "data": base64.b64encode(data).decode()}


def red_png():
    Image.new("RGB", (8, 8), "red").save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()


def middle_of_photo(answer):
    picture = Image.open(io.BytesIO(answer.body)).convert("RGB")
    return picture.getpixel((picture.width * 120 // 400, picture.height * 155 // 300))


def test_each_route_answers_as_its_python_function_does_and_as_described(server):
    description = server.get("/openapi.json").json
    assert set(description["paths"]) == {f"/api/{job}" for job in JOBS}

    def post(job, **body):
        answer, operation = server.post(f"/api/{job}", body), description["paths"][f"/api/{job}"]["post"]
        for value, part in ((body, operation["requestBody"]), (answer.json, operation["responses"]["200"])):
            schema = part["content"]["application/json"]["schema"]
            jsonschema.validate(
                value, schema | {"components": description["components"]}, cls=jsonschema.Draft202012Validator
            )
        return answer.json

    for job, options in (
        ("fill", {"mask": "layout", "n": 2, "seed": 3}),
        ("tidy", {"margin": 30}),
        ("resize", {"to": "1:1"}),
    ):
        results = post(job, design=CARD, **options)["results"]
        assert [r["design"] for r in results] == [r.to_dict() for r in getattr(layloom, job)(CARD, **options)]
        assert results[0]["changes"]
    findings = post("check", design=CARD, relations=["photo above title"])["findings"]
    assert [finding["kind"] for finding in findings] == ["relation"]
    assert post("relations", design=CARD)["relations"] == [list(r) for r in layloom.relations(CARD)]


def test_an_uploaded_svg_comes_back_patched(server, tmp_path):
    file = upload("festival.svg", (EXAMPLES / "festival.svg").read_bytes())
    [result] = server.post("/api/tidy", {"file": file, "relations": [["name", "above", "dates"]]}).json["results"]
    (path := tmp_path / result["file"]["name"]).write_bytes(base64.b64decode(result["file"]["data"]))
    assert 'id="porthole"' in path.read_text()
    assert "relation" not in {finding.kind for finding in layloom.check(path, relations="name above dates")}


def test_pictures_and_fonts_are_uploaded_and_serve_that_request_alone(server):
    request = {"design": CARD, "format": "png"}
    font = upload("own.ttf", Path(font_book().resolve("Bebas Neue").font.face.path).read_bytes())
    answer = server.post("/api/convert", request | {"pictures": [upload("art/red.png", red_png())], "fonts": [font]})
    assert (answer.headers["content-type"], middle_of_photo(answer)) == ("image/png", (255, 0, 0))
    assert middle_of_photo(server.post("/api/convert", request)) != (255, 0, 0)


def test_uploaded_examples_are_followed(server):
    boxes = [[60, 230, 300, 40], [150, 30, 200, 150]]
    example = CARD | {"elements": [e | {"box": box} for e, box in zip(CARD["elements"], boxes, strict=True)]}
    design = CARD | {"elements": [element | {"box": None} for element in CARD["elements"]]}
    answer = server.post("/api/fill", {"design": design, "like": [upload("a.json", json.dumps(example).encode())]})
    found = [element["box"] for element in answer.json["results"][0]["design"]["elements"]]
    assert found == [pytest.approx(box, abs=3) for box in boxes]


def test_a_conflict_names_its_relations(server):
    clash = [["title", "above", "photo"], ["photo", "above", "title"]]
    answer = server.post("/api/fill", {"design": CARD, "mask": "layout", "relations": clash})
    assert (answer.status, answer.json["code"]) == (409, "conflict")
    assert [cause["relation"] for cause in answer.json["conflict"]] == clash


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({}, 400, "send a document"),
        (b"{", 422, "must be JSON"),
        pytest.param(b"[" * 200_000, 400, "body", id="nested"),
        ({"design": CARD, "n": 0}, 422, "n: "),
        ({"design": CARD | {"width": float("nan")}}, 400, "NaN"),
        ({"design": CARD, "relations": ["title abvoe photo"]}, 400, "did you mean 'above'"),
        ({"file": upload("bad.svg", b"<svg")}, 400, "bad.svg: "),
        ({"file": {"name": "a.svg", "data": "%"}}, 400, "not base64"),
        ({"design": CARD, "fonts": [upload("bad.ttf", b"no")]}, 400, "bad.ttf: it is not"),
        ({"design": CARD, "like": [upload("bad.json", b"no")]}, 400, "bad.json: malformed JSON"),
    ],
)
def test_bad_input_gets_its_cause_as_json(server, body, status, words):
    answer = server.post("/api/fill", body)
    assert answer.status == status
    assert words in answer.json["error"]
    assert "layloom-" not in answer.json["error"]  # The server's own folders stay out of it.


def test_a_request_cannot_name_a_path(server, tmp_path):
    (secret := tmp_path / "secret.png").write_bytes(red_png())
    climbing, target = "../" * 12 + str(secret), tmp_path / "planted.png"
    for extra in (
        {"design": str(EXAMPLES / "poster.json")},
        {"model": str(Path(layloom.__file__).parent / "weights" / "default")},
        *({key: value} for key in ("fonts", "assets", "like") for value in (str(tmp_path), [str(tmp_path)])),
        *({"pictures": [upload(name, b"x")]} for name in (str(target), "../" * 12 + str(target))),
    ):
        assert server.post("/api/fill", {"design": CARD} | extra).status in (400, 422), extra
    assert server.post(f"/editor/designs?name={target}", b"x").status == 400
    assert not target.exists()

    key = server.get("/editor/home").json["first"]
    for name in (str(secret), climbing):
        design = CARD | {"elements": [CARD["elements"][1] | {"image": name}]}
        body = {"design": design, "format": "png", "pictures": [upload("other.png", b"")]}
        assert middle_of_photo(server.post("/api/convert", body)) != (255, 0, 0)
        assert server.get(f"/editor/designs/{key}/picture?name={name}").status == 404


def test_foreign_hosts_and_origins_are_refused(server):
    own = f"localhost:{server.port}"
    assert server.get("/", {"host": own, "origin": f"http://{own}"}).status == 200
    for headers in ({"host": "evil.example"}, {"host": "localhost.evil.example"}, {"host": "192.0.2.1"}):
        assert server.get("/", headers).json["code"] == "forbidden"
    for origin in ("https://evil.example", "null", f"http://127.0.0.1:{server.port + 1}"):
        assert server.post("/api/check", {"design": CARD}, {"origin": origin}).status == 403


def test_a_body_over_the_limit_gets_413_whether_or_not_it_states_its_length(server):
    assert server.post("/api/check", None, {"content-length": str(2**30)}).json["code"] == "too_large"
    for path in ("/api/check", "/editor/designs?name=a.svg"):
        assert server.post(path, iter([b" " * 2**20, b" " * 2**20, b"{}"])).status == 413


def test_another_address_needs_a_token_and_a_busy_port_is_named(monkeypatch):
    monkeypatch.delenv("LAYLOOM_TOKEN", raising=False)
    with pytest.raises(layloom.InputError, match="needs a token"):
        layloom.serve(host="0.0.0.0")
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(layloom.InputError, match="cannot listen"):
        layloom.serve(port=taken.getsockname()[1])


def test_the_token_is_a_header_or_a_link_that_sets_a_cookie(guarded):
    for headers in ({}, {"authorization": "Bearer wrong"}):
        assert guarded.post("/api/check", {"design": CARD}, headers).status == 401
    assert guarded.get("/?token=wrong").status == 401
    cookie = guarded.get("/?token=open%20sesame").headers["set-cookie"]
    assert "HttpOnly" in cookie
    for headers in (TOKEN, {"cookie": cookie.partition(";")[0]}):
        assert guarded.post("/api/check", {"design": CARD}, headers).json == {"findings": []}
    assert guarded.get("/editor/home", TOKEN).status == 404


def test_a_full_queue_gets_503_and_the_server_recovers(guarded):
    body = {"design": CARD, "mask": "layout", "n": 4}
    with ThreadPoolExecutor(8) as clients:
        answers = list(clients.map(lambda _: guarded.post("/api/fill", body, TOKEN), range(8)))
    assert {answer.status for answer in answers} == {200, 503}
    assert next(answer for answer in answers if answer.status == 503).headers["retry-after"]
    assert guarded.post("/api/fill", body, TOKEN).status == 200


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it stalls a job on a named pipe")
def test_a_stalled_job_does_not_hold_up_the_next(server):
    key = server.post("/editor/designs?name=stalled.json", json.dumps(CARD).encode()).json["key"]
    (draft := server.folder / "workspace" / "designs" / key / "draft.json").unlink(missing_ok=True)
    os.mkfifo(draft)
    stalled = server.send("GET", f"/editor/designs/{key}")
    with draft.open("w") as pipe:  # It opens once the only worker is reading it.
        assert server.post("/api/check", {"design": CARD}).status == 200
        pipe.write("{}")
    assert stalled().json["name"] == "stalled.json"
    draft.unlink()


def test_a_second_tab_cannot_overwrite_a_draft_unawares(server):
    key = server.post("/editor/designs?name=card.json", json.dumps(CARD).encode()).json["key"]

    def keep(writer, revision):
        draft = {"edits": {"pages": {"0": CARD | {"id": writer}}}, "revision": revision, "writer": writer}
        return server.send("PUT", f"/editor/designs/{key}/draft", draft)().status

    assert [keep("one", 0), keep("two", 0), keep("one", 0), keep("two", 2)] == [200, 409, 200, 200]
