"""The routes that the editor's page calls. They are not part of the API, and may change with the page."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse

from layloom.server.editor import assisting, filing, messages
from layloom.server.editor.desk import Desk
from layloom.server.editor.workspace import Workspace
from layloom.server.guard import respond
from layloom.server.messages import Message
from layloom.server.pool import Pool
from layloom.server.replies import Reply
from layloom.server.settings import Folders
from layloom.typography import DEFAULT_SANS, font_book

_JOBS: dict[Callable[..., Reply], type[Message]] = {
    assisting.draw: messages.OnPage,
    assisting.check: messages.OnPage,
    assisting.similar: messages.OnPage,
    assisting.graph: messages.Subset,
    assisting.solve: messages.Subset,
    assisting.ask: messages.Ask,
    assisting.fix: messages.Fix,
    assisting.resize: messages.Resize,
    filing.export: messages.Export,
    filing.save: messages.Edits,
}
_KEPT = {"cache-control": "private, max-age=3600"}


def editor_routes(pool: Pool, folders: Folders, workspace: Workspace) -> APIRouter:
    router, desk = APIRouter(prefix="/editor"), Desk(workspace, folders)

    async def kept(job: Callable[..., Reply], *arguments: object) -> Response:
        reply = await pool.run(job, *arguments)
        return respond(reply, _KEPT if reply.status == 200 else None)

    def on_design(job: Callable[..., Reply], kind: Any) -> None:
        @router.post(f"/designs/{{key}}/{job.__name__}")
        async def route(key: str, request: kind) -> Response:
            return respond(await pool.run(job, desk, workspace.copy(key), request))

    for job, kind in _JOBS.items():
        on_design(job, kind)

    @router.get("/home")
    async def home() -> Response:
        return respond(await pool.run(filing.home, desk))

    @router.get("/examples/{name}")
    async def cover(name: str) -> Response:
        return await kept(filing.cover, name)

    @router.post("/examples/{name}")
    async def start_example(name: str) -> Response:
        return respond(await pool.run(filing.start_example, desk, name))

    @router.post("/uploads/{shelf}")
    async def add_upload(shelf: Literal["fonts", "assets", "like"], name: str, request: Request) -> Response:
        return respond(await pool.run(filing.add_upload, desk, shelf, name, await request.body()))

    @router.delete("/uploads/{shelf}")
    async def remove_upload(shelf: Literal["assets", "like"], name: str) -> Response:
        return respond(await pool.run(filing.remove_upload, desk, shelf, name))

    @router.post("/designs")
    async def add_design(name: str, request: Request) -> Response:
        return respond(await pool.run(filing.add_design, desk, name, await request.body()))

    @router.get("/designs/{key}")
    async def describe(key: str) -> Response:
        return respond(await pool.run(filing.describe, desk, workspace.copy(key)))

    # These two run in threads of this process, so that no queue stands between an edit and the disk.
    @router.delete("/designs/{key}")
    def remove(key: str) -> dict[str, Any]:
        workspace.remove(workspace.copy(key))
        return {"recent": workspace.recent()}

    @router.put("/designs/{key}/draft")
    def keep(key: str, draft: messages.Draft) -> dict[str, int]:
        return {"revision": workspace.copy(key).keep(draft)}

    @router.post("/designs/{key}/picture")
    async def add_picture(key: str, name: str, request: Request) -> Response:
        return respond(await pool.run(filing.add_picture, workspace.copy(key), name, await request.body()))

    @router.get("/designs/{key}/picture")
    async def picture(key: str, name: str) -> Response:
        return await kept(filing.picture, workspace.copy(key), name)

    @router.get("/font")
    async def font(family: str, weight: Annotated[int, Query(ge=1, le=1000)], italic: bool, letters: str) -> Response:
        return await kept(filing.font, desk, family, weight, italic, letters)

    @router.get("/interface-font")
    def interface_font() -> Response:
        return FileResponse(font_book().resolve(DEFAULT_SANS).font.face.path, headers=_KEPT)

    return router
