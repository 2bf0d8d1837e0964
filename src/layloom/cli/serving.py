"""The command that starts the editor and the HTTP API."""

import sys
import threading
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, launch

from layloom import api
from layloom.api.serving import PORT
from layloom.cli import options
from layloom.cli.terminal import say


def serve(
    source: Annotated[Path | None, Argument(metavar="[IN]", help="A design to open. Only Save changes it.")] = None,
    port: Annotated[int, Option(help="0 takes any that is free.")] = PORT,
    host: Annotated[str, Option(metavar="ADDRESS", help="Any but the loopback needs --token.")] = "127.0.0.1",
    token: Annotated[str | None, Option(help="What clients must present. Also read from LAYLOOM_TOKEN.")] = None,
    allow_host: Annotated[list[str] | None, Option(metavar="NAME", help="A name that clients use. Repeats.")] = None,
    fonts: options.Fonts = None,
    assets: options.Assets = None,
    like: options.Like = None,
    model: Annotated[list[Path] | None, Option(metavar="DIR", help="A model to offer, by its name. Repeats.")] = None,
    workspace: Annotated[Path | None, Option(metavar="DIR", help="Where the editor keeps its drafts.")] = None,
    api_only: Annotated[bool, Option("--api-only", help="Leave the editor out, so that nothing is stored.")] = False,
    workers: Annotated[int | None, Option(metavar="N", help="Jobs at once. By default the cores, up to 4.")] = None,
    queue: Annotated[int, Option(metavar="N", help="Requests that may wait. The next gets 503.")] = 64,
    max_body: Annotated[float, Option(metavar="MB", help="A larger request gets 413.")] = 64,
    time_limit: Annotated[float, Option(metavar="SECONDS", help="A longer job is stopped, and gets 504.")] = 300,
    browser: Annotated[bool, Option(help="Open the editor in a browser, when run from a terminal.")] = True,
) -> None:
    """Open the editor in a browser, and serve the HTTP API."""

    def ready(address: str) -> None:
        say(f"Layloom is at {address} (Ctrl+C stops it)")
        sys.stdout.flush()
        if browser and not api_only and sys.stdout.isatty():
            threading.Thread(target=launch, args=[address], daemon=True).start()

    api.serve(
        source,
        host=host,
        port=port,
        token=token,
        allow_hosts=options.listed(allow_host),
        fonts=fonts or (),
        assets=assets,
        like=like or (),
        models=model or (),
        workspace=workspace,
        api_only=api_only,
        workers=workers,
        queue=queue,
        max_body=max_body,
        time_limit=time_limit,
        ready=ready,
    )
