"""Pictures and copy, through the jobs themselves. A small encoder of hues and letters stands in for SigLIP."""

import base64
import io
import json
import zlib

import numpy as np
import pytest
from PIL import Image

import layloom
from layloom.server import jobs
from layloom.server.editor import assisting, filing, messages
from layloom.server.editor.desk import Desk
from layloom.server.editor.workspace import Workspace
from layloom.server.messages import FillRequest
from layloom.server.settings import Folders

PAGE = {
    "width": 400,
    "height": 300,
    "elements": [
        {"id": "title", "type": "text", "box": [20, 20, 360, 40], "text": "Hello", "font_size": 24},
        {"id": "photo", "type": "image", "box": [20, 80, 200, 150]},
    ],
}


class Encoder:
    def texts(self, texts):
        return np.array([np.random.default_rng(zlib.crc32(text.encode())).normal(size=768) for text in texts])

    def pictures(self, pictures):
        return self.texts([str(picture.getpixel((0, 0))) for picture in pictures])


@pytest.fixture(autouse=True)
def encoder(use_encoder):
    use_encoder(Encoder)


def png(color):
    Image.new("RGB", (8, 6), color).save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()


def upload(name, data):
    return {"name": name, "data": base64.b64encode(data).decode()}


@pytest.fixture
def folders(tmp_path):
    (tmp_path / "stock").mkdir()
    (tmp_path / "stock" / "blue.png").write_bytes(png("blue"))
    return Folders(assets=tmp_path / "stock")


def test_the_api_chooses_from_uploads_or_else_the_named_folder_and_returns_the_picture(folders, tmp_path):
    def fill(**options):
        request = FillRequest(design=PAGE, mask=["image", "text"], **options)
        return json.loads(jobs.fill(request, folders).body)["results"][0]

    result = fill(assets=[upload("red.png", png("red")), upload("copy.txt", b"Good morning")])
    assert [e.get("text") or e["image"] for e in result["design"]["elements"]] == ["Good morning", "assets/red.png"]
    assert result["pictures"] == [upload("assets/red.png", png("red"))]

    result = fill()
    assert result["pictures"] == [upload("stock/blue.png", png("blue"))]
    assert result["notes"] and str(tmp_path) not in str(result["notes"])
    with pytest.raises(layloom.InputError, match="--assets"):
        fill(assets=[])
    with pytest.raises(layloom.InputError, match=r"^bad\.png: it is neither"):
        fill(assets=[upload("red.png", png("red")), upload("bad.png", b"no")])


def test_a_picture_chosen_in_the_editor_stays_with_the_design(folders, tmp_path):
    desk = Desk(Workspace(tmp_path / "workspace"), folders)
    copy = desk.workspace.copy(json.loads(filing.add_design(desk, "card.json", json.dumps(PAGE).encode()).body)["key"])
    filing.add_upload(desk, "assets", "red.png", png("red"))

    def choose(uploads):
        request = messages.Ask(page=PAGE, job="fill", mask=["image"], uploads=uploads)
        return json.loads(assisting.ask(desk, copy, request).body)["results"][0]["page"]

    assert choose(uploads=False)["elements"][1]["image"] == "stock/blue.png"
    edits = messages.Edits(pages={0: choose(uploads=True)})
    assert json.loads(filing.remove_upload(desk, "assets", "red.png").body)["uploads"]["assets"] == []
    exported = filing.export(desk, copy, messages.Export(edits=edits, format="png")).body
    picture = Image.open(io.BytesIO(exported)).convert("RGB")
    assert picture.getpixel((picture.width // 4, picture.height // 2)) == (255, 0, 0)
