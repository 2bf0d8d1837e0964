"""The application, and running it."""

import json
import socket
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from layloom.document import InputError, LayloomError, json_schema
from layloom.server import jobs
from layloom.server.editor.routes import editor_routes
from layloom.server.editor.workspace import Workspace
from layloom.server.guard import Guard, respond
from layloom.server.messages import PAGE_SCHEMA
from layloom.server.pool import Pool
from layloom.server.replies import error_reply, fault, problem
from layloom.server.routes import api_routes
from layloom.server.settings import Folders, Limits

_STATIC = Path(__file__).with_name("static")


def create_app(
    folders: Folders,
    limits: Limits,
    workspace: Workspace | None,
    *,
    names: Collection[str],
    token: str | None,
    ready: Callable[[], object],
) -> FastAPI:
    """Without a workspace there is no editor."""
    pool = Pool(limits, jobs.warm_up)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with pool.running():
            ready()
            yield

    # FastAPI's own pages of documentation load their scripts from the network.
    app = FastAPI(title="Layloom", version=version("layloom"), lifespan=lifespan, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, names=names, token=token, limit=limits.body)
    app.include_router(api_routes(pool, folders))
    for kind in (LayloomError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _failure)
    describe = app.openapi
    app.openapi = cache(lambda: _with_documents(describe()))  # type: ignore[method-assign]
    if workspace:
        app.include_router(editor_routes(pool, folders, workspace), include_in_schema=False)
        app.mount("/static", StaticFiles(directory=_STATIC))
        app.add_route("/", lambda _: FileResponse(_STATIC / "index.html"), include_in_schema=False)
    return app


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise InputError(
            f"cannot listen on {host}, port {port}: {reason}; choose another with --port or --host"
        ) from None
    # asyncio leaves this unset on a socket that it did not make, and each small reply would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: FastAPI, listener: socket.socket) -> None:
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2, timeout_keep_alive=75)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


async def _failure(_: Request, error: Exception) -> Response:
    match error:
        case LayloomError():
            return respond(error_reply(error))
        case HTTPException():
            return respond(problem(error.status_code, error.detail), dict(error.headers or {}))
        case RequestValidationError():
            first = error.errors()[0]
            place = ".".join(str(step)[:60] for step in first["loc"][1:2]) or "the body"
            if first["type"] == "json_invalid" or isinstance(first.get("input"), bytes):
                return respond(problem(422, "the body must be JSON, sent with 'Content-Type: application/json'"))
            return respond(problem(422, f"{place}: {first['msg'].lower()}"))
    return respond(fault())


def _with_documents(description: dict[str, Any]) -> dict[str, Any]:
    """Put the document's own schema where the messages point at it, and say how a token is sent."""
    components = description["components"] | {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
    components["schemas"] = components["schemas"] | json_schema()["$defs"]
    text = json.dumps(description | {"components": components, "security": [{}, {"token": []}]})
    return json.loads(text.replace(PAGE_SCHEMA, "#/$defs/Page").replace("#/$defs/", "#/components/schemas/"))
