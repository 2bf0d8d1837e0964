"""The one test that downloads SigLIP (800 MB): the real encoder, with the shipped network that chooses content."""

from PIL import Image, ImageDraw

import layloom


def test_siglip_and_the_shipped_network_choose_by_meaning(tmp_path, monkeypatch):
    monkeypatch.setattr("layloom.inference.embeddings.cache_folder", lambda: tmp_path / "cache")
    (stock := tmp_path / "stock").mkdir()
    night = Image.new("RGB", (300, 200), "#0b1030")
    ImageDraw.Draw(night).circle((150, 100), 60, "#f4f1d0")
    ImageDraw.Draw(night).circle((178, 88), 54, "#0b1030")
    night.save(stock / "2.png")
    flag = Image.new("RGB", (300, 200), "white")
    flag.paste("#002395", (0, 0, 100, 200))
    flag.paste("#ed2939", (200, 0, 300, 200))
    flag.save(stock / "1.png")
    (stock / "copy.txt").write_text("Watch the stars after dark\nLearn French in Paris\nFresh bread every morning")

    for title, picture, line in (("The crescent moon", "2", "Watch"), ("A trip to France", "1", "Learn")):
        elements = [
            {"id": "title", "type": "title", "box": [40, 40, 520, 90], "text": title, "font_size": 48},
            {"id": "photo", "type": "image", "box": [0, 160, 600, 400], "image": None},
            {"id": "line", "type": "text", "box": [40, 600, 520, 40], "text": None, "font_size": 28},
        ]
        page = layloom.fill({"width": 600, "height": 700, "elements": elements}, assets=stock)[0].page
        assert page["photo"].image == f"stock/{picture}.png" and page["line"].text.startswith(line)
