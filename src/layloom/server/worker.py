"""A process that runs jobs one at a time, until its standard input ends.

Both ends of the pipe are the server's own, and what a client sent crosses it only as validated plain data.
"""

import logging
import os
import pickle
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from layloom.document import LayloomError
from layloom.server.replies import Reply, error_reply, problem

LENGTH = struct.Struct("!Q")


def framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return LENGTH.pack(len(data)) + data


def _answer(job: Callable[..., Reply], arguments: tuple[Any, ...]) -> Reply:
    try:
        return job(*arguments)
    except LayloomError as error:
        return error_reply(error)
    except Exception:
        logging.exception("a request failed")
        return problem(500, "the request failed on a fault in Layloom; the server's log has the details")


def main() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must stay out of the pipe.
    with suppress(BrokenPipeError):
        while header := requests.read(LENGTH.size):
            replies.write(framed(_answer(*pickle.loads(requests.read(*LENGTH.unpack(header))))))
            replies.flush()


if __name__ == "__main__":
    main()
