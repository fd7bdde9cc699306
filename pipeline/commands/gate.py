"""`killgate gate`."""

import typer

from ..common import steps
from ..common.language import tr
from ..release import storage
from .console import BLOCKED, errors_exit, progress, show_path, terminal
from .options import DEFAULT_CONFIG, ConfigPath, MessageLanguage, OutputFolder, Overrides


def gate(
    config: ConfigPath = DEFAULT_CONFIG,
    output: OutputFolder = None,
    overrides: Overrides = None,
    language: MessageLanguage = None,
) -> None:
    with errors_exit():
        from ..release.approval import APPROVED, approve
        from ..reports.terminal import show_verdict
        from .starting import withdraw_and_read

        checked, folder = withdraw_and_read(config, output, overrides, [])
        with progress():
            steps.begin(tr("Checking that the results are fresh"))
            results = approve(checked, folder)
        console, passed = terminal(), results.verdict in APPROVED
        show_verdict(console, results, checked.language)
        what, name = (
            (tr("Approved"), storage.APPROVAL) if passed else (tr("Report"), storage.REPORT)
        )
        show_path(console, what, folder / name)
    if not passed:
        raise typer.Exit(BLOCKED)
