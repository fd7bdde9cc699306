"""Puts the commands together. Each imports what it needs when it runs, so `--help` answers at once."""

import gc
from collections.abc import Callable
from typing import Annotated

import typer

from ..common.language import tr_later
from ..common.version import VERSION
from .compare import compare
from .gate import gate
from .init.command import init
from .options import MessageLanguage
from .plan import plan
from .process import prepare_process
from .run import run
from .speaking import TranslatedCommand, TranslatedGroup
from .tune import tune
from .ui import ui
from .verify import verify

app = typer.Typer(
    cls=TranslatedGroup,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
# The help is here and not in docstrings, so that it can be translated.
_COMMANDS: dict[Callable[..., None], str] = {
    init: tr_later("Ask about your files, and write a config."),
    ui: tr_later("Set up and run checks on a page in the browser."),
    plan: tr_later("Say how many samples a test needs."),
    tune: tr_later("Find the threshold with the least overkill under a miss-kill limit."),
    run: tr_later("Evaluate a run, check the gates and write the reports."),
    gate: tr_later(
        "Give the stored verdict, and write approved.json only if it is pass or waived."
    ),
    verify: tr_later("Check that these files are the approved model, and print its thresholds."),
    compare: tr_later("Set stored results side by side, and write compare.html."),
}
for command, summary in _COMMANDS.items():
    app.command(cls=TranslatedCommand, help=summary)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"killgate {VERSION}")
        raise typer.Exit


@app.callback(
    help=tr_later(
        "The release gate for industrial inspection models.\n\n"
        "The exit status is 0 for pass or ungated, 1 for fail or inconclusive, and 2 if killgate "
        "could not evaluate the run."
    )
)
def killgate(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help=tr_later("Show the version.")
        ),
    ] = False,
    language: MessageLanguage = None,
) -> None:
    """Takes the options that come before a command."""


def main() -> None:
    # A run is short and leaves little garbage. Collecting it would add a tenth to the time.
    gc.disable()
    prepare_process()
    try:
        # On Windows, Typer would turn the quoted "labels/*.csv" into an argument for each file.
        app(prog_name="killgate", windows_expand_args=False)
    finally:
        # At exit, Python would otherwise search all that pandas imported for garbage.
        gc.freeze()
