"""What a worker process makes of a request's job: a reply, whatever happens."""

import logging
from collections.abc import Callable
from typing import Any

from layloom.document import LayloomError
from layloom.server.replies import Reply, error_reply, fault


def answer(job: Callable[..., Reply], arguments: tuple[Any, ...]) -> Reply:
    try:
        return job(*arguments)
    except LayloomError as error:
        return error_reply(error)
    except Exception:
        logging.exception("a request failed")
        return fault()
