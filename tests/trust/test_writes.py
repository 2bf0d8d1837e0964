"""A full disk, Ctrl-C or a kill leaves the old file whole."""

import json
import os
import resource
import select
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from typer.testing import CliRunner

import layloom
from layloom.cli import app
from layloom.server.editor import filing, messages
from layloom.server.editor.desk import Desk
from layloom.server.editor.workspace import Workspace
from layloom.server.settings import Folders
from layloom.typography import font_book, system

ROWS = [{"id": f"r{k}", "type": "text", "box": [40, 100 + 80 * k, 200, 50], "text": "Go " * 9} for k in range(3)]
PAGE = json.dumps({"width": 360, "height": 640, "elements": ROWS})


@contextmanager
def full_disk():
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("in.json", "in.jsonl"):
        Path(name).write_text(PAGE + "\n")
    return tmp_path


@pytest.mark.parametrize(
    ("command", "old"),
    [
        *((f"convert in.json -o out.{kind}", f"out.{kind}") for kind in ("json", "jsonl", "svg", "pptx", "png", "pdf")),
        ("tidy in.json -o in.json", "other"),
        ("tidy in.jsonl -o in.jsonl", "other"),
        ("check in.json -o out.png", "out.png"),
        ("fill in.json --mask layout -n 2 -o out", "out/1.json"),
        ("fill in.jsonl --mask layout -n 2 -o out", "out/2.jsonl"),
    ],
)
def test_a_full_disk_is_named_and_changes_nothing(folder, command, old):
    Path("out").mkdir()
    Path(old).write_text("old")
    before = contents(folder)
    with full_disk():
        error = CliRunner().invoke(app, command.split()).exception
    assert isinstance(error, layloom.InputError) and "cannot be written: File too large" in str(error)
    assert contents(folder) == before


def test_a_full_disk_costs_the_editor_neither_the_file_nor_the_draft(folder):
    workspace = Workspace(folder / "workspace", folder / "in.json")
    copy, desk = workspace.resume(workspace.origin, ()), Desk(workspace, Folders((), None, (), {}))
    edits = messages.Edits(pages={0: json.loads(PAGE) | {"width": 500}})
    copy.keep(messages.Draft(edits=edits))
    before = contents(folder)
    for write in (lambda: filing.save(desk, copy, edits), lambda: copy.keep(copy.draft)):
        with pytest.raises(layloom.InputError, match="cannot be written"), full_disk():
            write()
    assert contents(folder) == before
    filing.save(desk, copy, edits)
    assert layloom.load("in.json").page.width == 500


def test_the_font_index_is_only_a_cache(tmp_path, monkeypatch):
    (fonts := tmp_path / "fonts").mkdir()
    shutil.copy(font_book().resolve("Bebas Neue").font.face.path, fonts)
    monkeypatch.setenv("LAYLOOM_SYSTEM_FONTS", str(fonts))
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache := tmp_path / "cache"))
    with full_disk():
        faces = system.system_faces()
    assert [face.family for face in faces] == ["Bebas Neue"] and not contents(cache)
    (cache / "layloom" / "fonts.json").write_text('{"stamps": {')
    assert system.system_faces() == faces


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_in_the_middle_of_json_lines_leaves_the_old_file(folder, number):
    os.mkfifo("endless.jsonl")
    Path("out.jsonl").write_text("old")
    pipe = os.open("endless.jsonl", os.O_RDWR)  # Held open, so that the command waits for more lines.
    os.write(pipe, f"{PAGE}\n".encode() * 150)
    start = "import signal as s; s.signal(s.SIGINT, s.default_int_handler); from layloom.cli import main; main()"
    command = [sys.executable, "-c", start, "convert", "endless.jsonl", "-o", "out.jsonl"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not any(folder.glob(".*.partial")):
            time.sleep(0.02)
        while process.poll() is None and select.select([pipe], [], [], 0)[0]:  # Until it is reading the lines.
            time.sleep(0.02)
        process.send_signal(number)
        os.close(pipe)  # Python acts on a signal that comes just before a read only once that read returns.
        said = process.communicate()[1]
    assert process.returncode in (128 + number, -signal.SIGKILL) and "Traceback" not in said
    assert Path("out.jsonl").read_text() == "old"
    assert number == signal.SIGKILL or not any(folder.glob(".*.partial"))


def test_a_full_disk_under_standard_output_is_named(folder):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "layloom", "inspect", "in.json"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr) == (2, "layloom: No space left on device\n")
