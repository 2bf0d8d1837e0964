"""What a job sends back, and every error as JSON."""

from typing import Any, NamedTuple

from layloom.document import Cause, ConflictError, LayloomError, SolverTimeoutError, parse_relations
from layloom.document.errors import MissingExtraError
from layloom.formats.documents import json_line

CODES = {
    400: "bad_input",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "wrong_method",
    409: "conflict",
    413: "too_large",
    422: "invalid_request",
    500: "internal",
    501: "missing_extra",
    503: "busy",
    504: "timeout",
}
_STATUSES = {ConflictError: 409, MissingExtraError: 501, SolverTimeoutError: 504}


class Reply(NamedTuple):
    body: bytes
    media_type: str = "application/json"
    status: int = 200


class RefusalError(LayloomError):
    """A request that the server itself turns down."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def json_reply(data: object) -> Reply:
    return Reply(json_line(data))


def problem(status: int, message: str, **details: Any) -> Reply:
    return Reply(json_line({"error": message, "code": CODES.get(status, "error"), **details}), status=status)


def fault() -> Reply:
    return problem(500, "the request failed on a fault in Layloom; the server's log has the details")


def error_reply(error: LayloomError) -> Reply:
    status = error.status if isinstance(error, RefusalError) else _STATUSES.get(type(error), 400)
    if not isinstance(error, ConflictError):
        return problem(status, str(error))
    causes = zip(error.to_dict()["conflict"], map(_triple, error.causes), strict=True)
    return problem(status, str(error), conflict=[cause | triple for cause, triple in causes])


def _triple(cause: Cause) -> dict[str, Any]:
    return {"relation": parse_relations([cause.text], cause.elements)[0]} if cause.kind == "relation" else {}
