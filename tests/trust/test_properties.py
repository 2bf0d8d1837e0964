"""What every command promises, on random pages in every format. `LAYLOOM_TEST_SEEDS=20` tries more of them."""

import json
import os
import random

import pytest
from typer.testing import CliRunner

import layloom
from layloom.cli import app

pytestmark = pytest.mark.parametrize("seed", range(int(os.environ.get("LAYLOOM_TEST_SEEDS", "1"))))
WORDS = ["Summer", "sale", "opens", "Friday", "café", "50%", "off", "everything"]
STYLE = {"font", "font_size", "font_weight", "line_height", "align", "color", "opacity"}
# Each command, and the fields that it may change.
COMMANDS = {
    "fill": set(),
    "fill --mask layout": {"box"},
    "fill --mask style": STYLE,
    "tidy": {"box", "font_size"},
    "resize --to 700x1100": {"box", "font_size", "line_height", "align"},
}
HOLDS = {
    "above": lambda a, b, slack: a.bottom <= b.y + slack,
    "left_of": lambda a, b, slack: a.right <= b.x + slack,
    "align_left": lambda a, b, slack: abs(a.x - b.x) <= slack,
    "align_center_y": lambda a, b, slack: abs(a.center_y - b.center_y) <= slack,
    "same_width": lambda a, b, slack: abs(a.width - b.width) <= slack,
}


def document(rng):
    """Things that lie apart, each in a cell of a rough grid."""
    elements = []
    for number, cell in enumerate(rng.sample(range(9), rng.randint(4, 6))):
        x, y = 30 + cell % 3 * 310 + rng.uniform(0, 20), 30 + cell // 3 * 230 + rng.uniform(0, 20)
        element = {"id": f"part{number}", "type": "shape", "color": f"#{rng.randrange(2**23):06x}"}
        element["box"] = [round(value, 2) for value in (x, y, rng.uniform(200, 270), rng.uniform(120, 190))]
        if number % 2:
            element |= {"type": "text", "text": " ".join(rng.sample(WORDS, 3)), "font": "Roboto", "font_size": 24}
        elements.append(element)
    return {"width": 960, "height": 720, "domain": "graphic", "elements": elements}


def opened(page, rng):
    """With some of its values left to decide, and a key of the person's own."""
    for element in page["elements"]:
        element["box"] = [None if rng.random() < 0.3 else part for part in element["box"]]
        element |= {key: None for key in sorted(STYLE & element.keys()) if rng.random() < 0.4}
        element["mine"] = {"rank": rng.random()}
    return page


def run(command, source, target, *options):
    name, *own = command.split()
    done = CliRunner().invoke(app, [name, str(source), "-o", str(target), *own, *options], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return target.read_bytes()


@pytest.mark.parametrize("suffix", [".json", ".jsonl", ".svg", ".pptx"])
@pytest.mark.parametrize("command", COMMANDS)
def test_given_values_and_locks_survive_relations_hold_and_a_seed_repeats(tmp_path, seed, command, suffix):
    rng = random.Random(f"{seed} {command} {suffix}")
    layloom.save(document(rng), source := tmp_path / f"in{suffix}")
    given, before = source.read_bytes(), layloom.load(source).page
    a, b = rng.sample(["part1", "part2", "part3"], 2)
    kind = rng.choice(list(HOLDS)) if "box" in COMMANDS[command] else None
    options = ["--seed", str(seed), "--lock", "part0", *(["--relation", f"{a} {kind} {b}"] if kind else [])]
    result = run(command, source, target := tmp_path / f"out{suffix}", *options)
    after = layloom.load(target).page
    assert source.read_bytes() == given
    assert after.ids == before.ids
    for old, new in zip(before.elements, after.elements, strict=True):
        may_change = COMMANDS[command] if old.id != "part0" or "resize" in command else set()
        for field in {"type", "text", "rotation", *STYLE} - may_change:
            assert getattr(new, field) == getattr(old, field), (old.id, field)
        assert "box" in may_change or new.box == pytest.approx(old.box, abs=0 if "json" in suffix else 0.02), old.id
    assert not kind or HOLDS[kind](after[a].rect, after[b].rect, 0.001 * min(after.width, after.height))
    assert run(command, source, tmp_path / f"again{suffix}", *options) == result


@pytest.mark.parametrize("suffix", [".json", ".svg", ".pptx"])
def test_a_locked_shape_keeps_its_aspect_in_resize(tmp_path, seed, suffix):
    layloom.save(document(random.Random(seed)), source := tmp_path / f"in{suffix}")
    run("resize --to 700x1100 --lock part0", source, target := tmp_path / f"out{suffix}")
    old, new = (layloom.load(path).page["part0"].rect for path in (source, target))
    assert new.width / new.height == pytest.approx(old.width / old.height, rel=0.002)


def test_fill_decides_every_null_and_nothing_else(seed):
    rng = random.Random(seed)
    given = opened(document(rng), rng)
    for result in layloom.fill(given, n=3, seed=seed):
        for old, new in zip(given["elements"], result.to_dict()["elements"], strict=True):
            pairs = [*zip(old["box"], new["box"], strict=True), *((old[k], new[k]) for k in old.keys() - {"box"})]
            assert all(now is not None and was in (None, now) for was, now in pairs), (old, new)


@pytest.mark.parametrize("command", ["fill", "fill --mask layout", "tidy", "resize --to 4:5"])
def test_a_line_does_not_depend_on_its_neighbours(tmp_path, seed, command):
    rng = random.Random(f"{seed} {command}")
    lines = [json.dumps(opened(document(rng), rng) if command == "fill" else document(rng)) for _ in range(3)]

    def results(*order):
        (tmp_path / "in.jsonl").write_text("".join(lines[k] + "\n" for k in order))
        return run(command, tmp_path / "in.jsonl", tmp_path / "out.jsonl", "--seed", str(seed)).splitlines()

    first, second, third = results(0, 1, 2)
    assert results(2, 0, 2) == [third, first, third]
    assert results(1) == [second]
