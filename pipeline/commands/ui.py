"""`killgate ui`."""

import gc
import os
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from ..common.language import speaking, system_language, tr, tr_later
from .console import errors_exit
from .options import MessageLanguage


def ui(
    context: typer.Context,
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="[FOLDER]", help=tr_later("The project folder, where the checks are saved.")
        ),
    ] = Path(),
    port: Annotated[
        int,
        typer.Option(
            min=0, max=65535, metavar="N", help=tr_later("The port. With 0, any free one is used.")
        ),
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help=tr_later("Only print the page's address."))
    ] = False,
    language: MessageLanguage = None,
) -> None:
    # Unlike a run, the server lives long enough to need its garbage collected.
    gc.enable()
    with errors_exit(), suppress(KeyboardInterrupt):
        from ..ui.server import Server

        folder.mkdir(parents=True, exist_ok=True)
        os.chdir(folder)
        with Server(port) as server:
            typer.echo(tr("The page is at {address}", address=server.address))
            typer.echo(tr("Keep this window open while you work. Press Ctrl-C to stop."))
            if not no_browser:
                threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
            # A browser can show Chinese even where the console can't.
            with speaking(language or context.find_root().params["language"] or system_language()):
                server.run()
