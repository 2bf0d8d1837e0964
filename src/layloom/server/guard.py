"""Who may ask, and how much they may send."""

import hmac
import ipaddress
import re
from collections.abc import Collection
from urllib.parse import quote, unquote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from layloom.server.replies import Reply, problem

# A second wall behind the cleaning of SVG: the page runs only its own scripts, and loads from nowhere else.
_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
]
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?")


def respond(reply: Reply, headers: dict[str, str] | None = None) -> Response:
    usual = {503: {"retry-after": "1"}, 401: {"www-authenticate": "Bearer"}}.get(reply.status, {})
    return Response(reply.body, reply.status, usual | (headers or {}), reply.media_type)


def address_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = address_of(host)
    return address.is_loopback if address else host == "localhost"


class Guard:
    def __init__(self, app: ASGIApp, *, names: Collection[str], token: str | None, limit: int) -> None:
        """`names` are the host names that the server goes by, besides the loopback's."""
        self._app, self._names, self._token, self._limit = app, {name.lower() for name in names}, token, limit
        self._too_large = f"the request is over the limit of {limit / 2**20:g} MB"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        received = 0

        async def counted() -> Message:  # A chunked body does not state its length.
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self._limit:
                raise HTTPException(413, self._too_large)
            return message

        async def sent(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = list(message["headers"])
                is_cached = any(name == b"cache-control" for name, _ in own)
                message["headers"] = [*own, *_HEADERS, *([] if is_cached else [(b"cache-control", b"no-cache")])]
            await send(message)

        await (self._interception(Request(scope)) or self._app)(scope, counted, sent)

    def _interception(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        if not self._is_own(host):
            return respond(problem(403, "the Host header does not name this server; see --allow-host"))
        if request.headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return respond(problem(403, "a page from another origin may not use this server"))
        if self._token:
            cookie = f"layloom-{request.url.port or 0}"  # Browsers do not keep the cookies of two ports apart.
            if request.url.path == "/" and self._is_token(request.query_params.get("token", "")):
                entrance = RedirectResponse("./", 303)
                entrance.set_cookie(cookie, quote(self._token, safe=""), httponly=True, samesite="lax")
                return entrance
            bearer = request.headers.get("authorization", "").partition(" ")[2]
            if not self._is_token(bearer) and not self._is_token(unquote(request.cookies.get(cookie, ""))):
                return respond(problem(401, "send the header 'Authorization: Bearer TOKEN', or open /?token=TOKEN"))
        if int(request.headers.get("content-length", 0)) > self._limit:
            return respond(problem(413, self._too_large))
        return None

    def _is_own(self, host: str) -> bool:
        """Another site can point its own name at this server, but it cannot take an address for its name."""
        if not (match := _HOST.fullmatch(host)):
            return False
        name = match[1] or match[2]
        return is_loopback(name) or name in self._names or bool(self._token and address_of(name))

    def _is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), (self._token or "").encode())
