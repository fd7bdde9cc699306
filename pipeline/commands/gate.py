"""`killgate gate`."""

import typer

from ..common import steps
from ..release import storage
from .console import BLOCKED, errors_exit, progress, terminal
from .options import DEFAULT_CONFIG, ConfigPath, OutputFolder, Overrides


def gate(
    config: ConfigPath = DEFAULT_CONFIG, output: OutputFolder = None, overrides: Overrides = None
) -> None:
    """Give the stored verdict, and write approved.json only if it is pass or waived."""
    with errors_exit():
        from ..release.approval import APPROVED, approve
        from ..reports.terminal import plain, show_verdict
        from .opening import open_config

        checked, folder = open_config(config, output, overrides, [])
        with progress():
            steps.begin("Checking that the results are fresh")
            stored = approve(checked, folder)
        console, passed = terminal(), stored["verdict"] in APPROVED
        show_verdict(console, stored, checked.language)
        what, name = ("Approved", storage.APPROVAL) if passed else ("Report", "report.html")
        console.print(plain(f"{what}: {(folder / name).as_posix()}"), soft_wrap=True)
    if not passed:
        raise typer.Exit(BLOCKED)
