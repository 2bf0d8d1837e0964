"""A process that runs jobs one at a time, until its standard input ends. The server and long jobs both use it.

The standard pools do not serve: they re-run the caller's script, which few guard with `if __name__ == "__main__"`.
Both ends of the pipe are Layloom's own, and what a person sent crosses it only as data.
"""

import os
import pickle
import struct
import sys
from contextlib import suppress
from typing import IO, Any

COMMAND = (sys.executable, "-P", "-c", "from layloom.api.workers import main; main()")
ONE_THREAD = {"LAYLOOM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
LENGTH = struct.Struct("!Q")


def framed(message: object) -> bytes:
    """A request is a function and its arguments, and the reply is what that returned."""
    data = pickle.dumps(message)
    return LENGTH.pack(len(data)) + data


def unframed(stream: IO[bytes]) -> Any:
    """The next message. Raises EOFError if the other end has gone."""
    if len(header := stream.read(LENGTH.size)) == LENGTH.size:
        (size,) = LENGTH.unpack(header)
        if len(data := stream.read(size)) == size:
            return pickle.loads(data)
    raise EOFError


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must stay out of the pipe.
    with suppress(EOFError, BrokenPipeError), replies:
        while True:
            job, arguments = unframed(sys.stdin.buffer)
            replies.write(framed(job(*arguments)))
            replies.flush()
