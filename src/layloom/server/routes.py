"""The stateless routes. Everything that a reply depends on is in its request, or was named when the server started."""

from typing import Any

from fastapi import APIRouter, Response

from layloom.server import jobs, messages
from layloom.server.guard import respond
from layloom.server.pool import Pool
from layloom.server.settings import Folders
from layloom.server.uploads import MEDIA_TYPES

_PROBLEMS = {
    400: "A design, a file or a value cannot be used.",
    401: "The server has a token, and the request does not.",
    403: "A foreign Host or Origin.",
    409: "Relations, locks and given values clash.",
    413: "The body is over the limit.",
    422: "The request does not fit its schema.",
    501: "The job needs an extra that is not installed.",
    503: "The queue is full.",
    504: "The job ran out of time.",
}


def api_routes(pool: Pool, folders: Folders) -> APIRouter:
    problems: dict[int | str, dict[str, Any]] = {
        status: {"model": messages.Problem, "description": meaning} for status, meaning in _PROBLEMS.items()
    }
    router = APIRouter(prefix="/api", responses=problems, generate_unique_id_function=lambda route: route.name)

    @router.post("/fill", response_model=messages.Results)
    async def fill(request: messages.FillRequest) -> Response:
        """Decide every `null`, after opening the fields that `mask` names."""
        return respond(await pool.run(jobs.fill, request, folders))

    @router.post("/tidy", response_model=messages.Results)
    async def tidy(request: messages.TidyRequest) -> Response:
        """Keep the arrangement; mend alignment, spacing, collisions and text fit."""
        return respond(await pool.run(jobs.tidy, request, folders))

    @router.post("/resize", response_model=messages.Results)
    async def resize(request: messages.ResizeRequest) -> Response:
        """Adapt a design to other canvases."""
        return respond(await pool.run(jobs.resize, request, folders))

    @router.post("/check", response_model=messages.Findings)
    async def check(request: messages.CheckRequest) -> Response:
        """What is wrong, worst first on each page."""
        return respond(await pool.run(jobs.check, request, folders))

    @router.post("/relations", response_model=messages.Relations)
    async def relations(request: messages.RelationsRequest) -> Response:
        """One page's relation graph, which `fill` takes as it is."""
        return respond(await pool.run(jobs.relations, request, folders))

    files = {"description": "The file itself.", "content": {kind: {} for kind in MEDIA_TYPES.values()}}

    @router.post("/convert", response_class=Response, responses={200: files})
    async def convert(request: messages.ConvertRequest) -> Response:
        """The design in another format, with no model."""
        reply = await pool.run(jobs.convert, request, folders)
        saved_as = {"content-disposition": f'attachment; filename="design.{request.format}"'}
        return respond(reply, saved_as if reply.status == 200 else None)

    return router
