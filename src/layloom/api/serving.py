"""The editor and the HTTP API."""

import os
import socket
import tempfile
from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from urllib.parse import quote

from layloom.api.arguments import DesignLike, Names, PathName, Paths, as_names, as_paths, fonts_in
from layloom.api.files import load, save
from layloom.document import InputError

__all__ = ["serve"]

PORT = 8750


def serve(
    design: DesignLike | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = PORT,
    token: str | None = None,
    allow_hosts: Names = (),
    fonts: Paths = (),
    assets: PathName | None = None,
    like: Paths = (),
    models: Paths = (),
    workspace: PathName | None = None,
    api_only: bool = False,
    workers: int | None = None,
    queue: int = 64,
    max_body: float = 64,
    time_limit: float = 300,
    ready: Callable[[str], object] = print,
) -> None:
    """Serve the editor at `/` and the API that `/openapi.json` describes, until interrupted.

    `ready` hears the address once requests are answered; port 0 takes any that is free. `max_body` is in MB, and
    `time_limit` in seconds for one job. Any address but the loopback needs a `token`, or `LAYLOOM_TOKEN`.
    """
    from platformdirs import user_state_path

    from layloom.server import app
    from layloom.server.editor.desk import Desk
    from layloom.server.editor.workspace import Workspace
    from layloom.server.guard import is_loopback
    from layloom.server.settings import Folders, Limits

    token, names = token or os.environ.get("LAYLOOM_TOKEN"), as_names(allow_hosts)
    if not token and (names or not is_loopback(host)):
        raise InputError(
            f"others could reach {(*names, host)[0]}, so it needs a token: give --token, or set LAYLOOM_TOKEN"
        )
    limits = Limits(
        min(os.cpu_count() or 1, 4) if workers is None else workers, queue, int(max_body * 2**20), time_limit
    )
    if min(limits.workers, limits.body, limits.seconds) <= 0 or queue < 0:
        raise InputError("the workers, the body limit and the time limit must be above 0, and the queue 0 or more")
    if api_only and design is not None:
        raise InputError("a design opens in the editor, which --api-only turns off")
    library = _existing(assets)[0] if assets else None
    folders = Folders(_existing(fonts), library, _existing(like), {path.name: path for path in _existing(models)})
    fonts_in(folders.fonts)

    with app.listen(host, port) as listener:
        own = Workspace(Path(workspace or user_state_path("layloom") / "editor").resolve())
        book = Desk(own, folders).fonts
        if isinstance(design, str | PathLike):
            own = replace(own, origin=Path(design).resolve(), first=own.resume(Path(design), book).key)
        elif design is not None:
            loaded = load(design)
            is_patched = loaded.source and loaded.source.path.suffix.lower() in (".svg", ".pptx")
            with tempfile.TemporaryDirectory() as scratch:
                path = Path(scratch, loaded.source.path.name if loaded.source and is_patched else "design.jsonl")
                save(loaded, path, fonts=book)
                own = replace(own, first=own.resume(path, book).key)
        shown = socket.gethostname() if host in ("0.0.0.0", "::", "") else f"[{host}]" if ":" in host else host
        page = "openapi.json" if api_only else f"?token={quote(token, safe='')}" if token else ""
        address = f"http://{shown}:{listener.getsockname()[1]}/{page}"
        editor = None if api_only else own
        app.run(
            app.create_app(folders, limits, editor, names=[*names, shown], token=token, ready=lambda: ready(address)),
            listener,
        )


def _existing(names: Paths) -> tuple[Path, ...]:
    for path in (paths := as_paths(names)):
        if not path.exists():
            raise InputError(f"{path}: there is no such folder")
    return tuple(path.resolve() for path in paths)
