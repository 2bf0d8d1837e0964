"""A real `layloom serve` on a free loopback port, and real Chromium."""

import http.client
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

FESTIVAL = Path(__file__).parents[2] / "examples" / "festival.svg"
PATIENCE = 60_000  # Milliseconds. Nothing here is timed; this only ends a test that hangs.


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    def __init__(self, folder, *arguments):
        self.folder, self.arguments, self.port = folder, arguments, 0
        self.start()

    def start(self):
        own = ("--port", self.port, "--workers", 1, "--workspace", self.folder / "workspace", *self.arguments)
        command = [sys.executable, "-m", "layloom", "serve", *map(str, own)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.port = urlsplit(self.process.stdout.readline().split()[3]).port
        self.url = f"http://127.0.0.1:{self.port}/"

    def stop(self):
        self.process.terminate()
        self.process.communicate()

    def send(self, method, path, body=None, headers=None):
        """Returns a function that waits for the answer."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE / 1000)
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        connection.request(method, path, data, {"content-type": "application/json"} | (headers or {}))

        def answer():
            reply = connection.getresponse()
            result = Answer(reply.status, reply.headers, reply.read())
            connection.close()
            return result

        return answer

    def get(self, path, headers=None):
        return self.send("GET", path, None, headers)()

    def post(self, path, body, headers=None):
        return self.send("POST", path, body, headers)()


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """Started on a copy of the example SVG."""
    folder = tmp_path_factory.mktemp("served")
    server = Server(folder, shutil.copy(FESTIVAL, folder), "--max-body", 2)
    yield server
    server.stop()


@pytest.fixture(scope="package")
def guarded(tmp_path_factory):
    """With a token and no queue."""
    server = Server(tmp_path_factory.mktemp("guarded"), "--api-only", "--token", "open sesame", "--queue", 0)
    yield server
    server.stop()


@pytest.fixture(scope="package")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("LAYLOOM_REQUIRE_BROWSER") else pytest.skip)("Chromium is not on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser.new_context(viewport={"width": 1100, "height": 700}, reduced_motion="reduce")
        browser.close()


@pytest.fixture
def tab(browser, server):
    """A page that must neither raise an error nor ask any other server for anything."""
    tab, faults = browser.new_page(), []
    tab.set_default_timeout(PATIENCE)
    tab.on("pageerror", lambda error: faults.append(error.message))
    tab.on("request", lambda r: r.url.startswith((server.url, "data:", "blob:")) or faults.append(r.url))
    yield tab
    tab.close()
    assert not faults
