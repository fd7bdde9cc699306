"""`killgate run`."""

from pathlib import Path
from typing import Annotated

import typer

from ..common import steps
from ..common.language import tr, tr_later
from ..release import storage
from ..results.verdict import UNMET
from .console import BLOCKED, errors_exit, progress, show_path, terminal
from .options import DEFAULT_CONFIG, ConfigPath, MessageLanguage, OutputFolder, Overrides


def run(
    config: ConfigPath = DEFAULT_CONFIG,
    output: OutputFolder = None,
    overrides: Overrides = None,
    exit_zero: Annotated[
        bool,
        typer.Option(
            "--exit-zero",
            help=tr_later("Exit with 0 on a blocked release too, as a DVC stage must."),
        ),
    ] = False,
    language: MessageLanguage = None,
) -> None:
    old_results: list[Path] = []
    with errors_exit(old_results):
        with progress():
            from .starting import withdraw_and_read

            checked, folder = withdraw_and_read(config, output, overrides, old_results)
            from ..run import run as evaluate

            results = evaluate(checked, {})
            steps.begin(tr("Writing the reports"))
            from ..reports.outputs import write_outputs

            write_outputs(results, folder)
        old_results.clear()
        from ..reports.terminal import plain, show_summary

        console = terminal()
        show_summary(console, results)
        if checked.pictures and not checked.pictures.is_dir():
            note = tr(
                "The report has no pictures: there is no image_folder {folder}.",
                folder=checked.image_folder,
            )
            console.print(plain(note))
        show_path(console, tr("Report"), folder / storage.REPORT)
    if results.run.verdict in UNMET and not exit_zero:
        raise typer.Exit(BLOCKED)
