"""`killgate run`."""

from pathlib import Path
from typing import Annotated

import typer

from ..common import steps
from .console import BLOCKED, errors_exit, progress, terminal
from .options import DEFAULT_CONFIG, ConfigPath, OutputFolder, Overrides


def run(
    config: ConfigPath = DEFAULT_CONFIG,
    output: OutputFolder = None,
    overrides: Overrides = None,
    exit_zero: Annotated[
        bool,
        typer.Option(
            "--exit-zero", help="Exit with 0 on a blocked release too, as a DVC stage must."
        ),
    ] = False,
) -> None:
    """Evaluate a run, check the gates and write the reports."""
    earlier: list[Path] = []
    with errors_exit(earlier):
        with progress():
            from .opening import open_config

            checked, folder = open_config(config, output, overrides, earlier)
            from ..run import run as evaluate

            results = evaluate(checked, {})
            steps.begin("Writing the reports")
            from ..reports.outputs import write_outputs

            write_outputs(results, folder)
        earlier.clear()
        from ..reports.terminal import plain, show_summary

        console = terminal()
        show_summary(console, results)
        if checked.pictures and not checked.pictures.is_dir():
            console.print(
                plain(
                    f"The report has no pictures: there is no image_folder {checked.image_folder}."
                )
            )
        console.print(plain(f"Report: {(folder / 'report.html').as_posix()}"), soft_wrap=True)
    if results.verdict in {"fail", "inconclusive"} and not exit_zero:
        raise typer.Exit(BLOCKED)
