"""A `layloom serve` for a benchmark to talk to."""

import json
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from urllib.parse import urlsplit

import psutil


@contextmanager
def serving(*arguments):
    with tempfile.TemporaryDirectory() as workspace:
        command = [sys.executable, "-m", "layloom", "serve", "--port", "0", "--workspace", workspace, *arguments]
        with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield process, urlsplit(process.stdout.readline().split()[3]).port
            finally:
                process.terminate()


def post(connection, body, route="fill"):
    connection.request("POST", f"/api/{route}", json.dumps(body), {"content-type": "application/json"})
    reply = connection.getresponse()
    reply.read()
    return reply.status
