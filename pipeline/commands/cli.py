"""Puts the commands together. Each imports what it needs when it runs, so `--help` answers at once."""

import gc
from typing import Annotated

import typer

from ..common.version import VERSION
from .compare import compare
from .gate import gate
from .init.command import init
from .options import MessageLanguage
from .plan import plan
from .process import prepare_process
from .run import run
from .speaking import TranslatedGroup
from .tune import tune
from .verify import verify

app = typer.Typer(
    cls=TranslatedGroup,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (init, plan, tune, run, gate, verify, compare):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"killgate {VERSION}")
        raise typer.Exit


@app.callback()
def killgate(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
    language: MessageLanguage = None,
) -> None:
    """The release gate for industrial inspection models.

    Exit status: 0 pass or ungated, 1 fail or inconclusive, 2 could not evaluate.
    """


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
