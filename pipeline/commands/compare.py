"""`killgate compare`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..common.errors import KillgateError
from ..common.language import current_language, for_the_console, speak, tr, tr_later
from ..release import storage
from .console import errors_exit, show_path, terminal
from .options import DEFAULT_CONFIG, AsJson


def compare(
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="RUN RUN...", help=tr_later("Output folders or Git revisions, oldest first.")
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help=tr_later(
                "The folder for compare.html, in which revisions have their results too. By "
                "default it is the output of configs/report.yaml."
            ),
        ),
    ] = None,
    language: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help=tr_later("en, zh-TW or zh-CN, for the page. May be given twice.")
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    with errors_exit():
        from ..config import output_folder
        from ..release import comparison
        from ..release.history import open_run
        from ..reports.comparison import render_comparison, show_comparison
        from ..reports.metrics import metrics

        if len(names) < 2:
            raise KillgateError(
                tr("compare needs two runs or more. Each is an output folder or a Git revision.")
            )
        folder, languages = output or output_folder(DEFAULT_CONFIG, []), _languages(language)
        speak(for_the_console(languages, sys.stderr))
        runs = [open_run(name, folder) for name in names]
        steps, missed = comparison.steps(runs), comparison.always_missed(runs)
        page = render_comparison(steps, missed, languages)
        storage.store(folder, {storage.COMPARISON: storage.Output(storage.PAGE_MARK, [page])})
        if as_json:
            entries = [
                {
                    "name": s.run.name,
                    "same_labels": s.same_labels,
                    "same_limits": s.same_limits,
                    "same_counting": s.same_counting,
                }
                | metrics(s.run.results)
                for s in steps
            ]
            ids = None if missed is None else list(missed)
            typer.echo(json.dumps({"runs": entries, "always_missed": ids}))
        else:
            console = terminal()
            show_comparison(console, steps, missed, languages)
            show_path(console, tr("Comparison"), folder / storage.COMPARISON)


def _languages(given: list[str] | None) -> list[str]:
    """Those given, else the default config's."""
    from pydantic import TypeAdapter, ValidationError

    from ..config import read_document
    from ..config.model import Languages

    if not given and DEFAULT_CONFIG.is_file():
        given = read_document(DEFAULT_CONFIG).content.get("language")
    try:
        return list(TypeAdapter(Languages).validate_python(given or current_language()))
    except ValidationError:
        raise KillgateError(tr("language: Give one or two of en, zh-TW and zh-CN.")) from None
