"""Long runs of pages, which move to other processes."""

import json
import os
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest
from typer.testing import CliRunner

import layloom
from layloom.api import sharing
from layloom.cli import app
from layloom.document import page_from_dict


@pytest.fixture
def eager(monkeypatch):
    """Share even a short run, between two workers."""
    monkeypatch.setattr(sharing, "TRIAL", 0)
    monkeypatch.setattr(sharing, "WORTHWHILE", 0)
    monkeypatch.setenv("LAYLOOM_THREADS", "2")
    monkeypatch.delitem(sys.modules, "transformers", raising=False)


def screen(number):
    kinds = ["toolbar", "text", "image", "text_button"][: 2 + number % 3]
    elements = [{"id": kind, "type": kind} for kind in kinds]
    return {"id": number, "domain": "ui", "width": 360, "height": 640 + number, "elements": elements}


def children():
    return {child.pid for child in psutil.Process().children()}


def test_shared_lines_come_out_as_they_do_alone(eager, tmp_path, monkeypatch):
    lines = [json.dumps(screen(number)) for number in range(24)]
    lines[9] = "{not JSON"
    lines[15] = json.dumps(screen(15) | {"relations": [["text", "above", "toolbar"], ["toolbar", "above", "text"]]})
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(app, ["fill", "in.jsonl", "-o", "out.jsonl"], catch_exceptions=False)
    results = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert done.exit_code == 2 and len(results) == 24
    assert results[9]["error"].startswith("in.jsonl: line 10: malformed JSON")
    assert len(results[15]["conflict"]) == 2
    for number in set(range(24)) - {9, 15}:
        assert results[number] == layloom.fill(screen(number))[0].to_dict()


def test_the_pages_of_a_design_are_shared_in_python_too(eager):
    design, before, seen = layloom.Design(tuple(page_from_dict(screen(n)) for n in range(8))), children(), set()
    result = layloom.fill(design, progress=lambda *_: seen.update(children() - before))[0]
    assert len(seen) == 2 and children() == before
    assert list(result.pages) == [layloom.fill(page)[0].page for page in design.pages]


def test_the_work_of_a_worker_that_is_killed_is_done_here(eager):
    before, results = children(), []
    with sharing.shared(partial(pow, 2), range(80), lambda _: 1, 80) as outcomes:
        for number, outcome in outcomes:
            results.append(outcome())
            if number == 10:
                os.kill(min(children() - before), signal.SIGKILL)
    assert results == [2**number for number in range(80)]


def test_only_a_few_lines_are_read_ahead(eager):
    numbers = iter(range(10_000))
    with sharing.shared(abs, numbers, lambda _: 1, 10_000) as outcomes:
        assert [next(outcomes)[1]() for _ in range(20)] == list(range(20))
    assert next(numbers) < 50


def test_a_short_run_starts_no_process(monkeypatch):
    monkeypatch.setenv("LAYLOOM_THREADS", "2")
    before = children()
    with sharing.shared(abs, range(100), lambda _: 1, 100) as outcomes:
        assert all(outcome() == number and children() == before for number, outcome in outcomes)


def test_an_interrupt_leaves_the_old_file_and_no_process(tmp_path):
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(screen(number)) + "\n" for number in range(5000)))
    (tmp_path / "out.jsonl").write_text("old")
    command = [sys.executable, "-m", "layloom", "fill", "in.jsonl", "-o", "out.jsonl"]
    hear = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A job in the background inherits deafness to it.
    environment = os.environ | {"LAYLOOM_THREADS": "2"}
    with psutil.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, preexec_fn=hear) as process:
        while len(workers := process.children()) < 2:
            assert process.poll() is None
            time.sleep(0.05)
        while min(worker.cpu_times().user for worker in workers) < 0.5:
            time.sleep(0.05)  # Until both are at work.
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode and not any(worker.is_running() for worker in workers)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.jsonl"]
    assert (tmp_path / "out.jsonl").read_text() == "old"
