"""`killgate init`."""

from typing import Annotated

import typer

from ...common.errors import KillgateError, listed
from ...common.names import printable
from ..console import errors_exit
from ..options import DEFAULT_CONFIG


def init(
    labels: Annotated[str, typer.Argument(help="The file or folder of true classes.")],
    predictions: Annotated[str, typer.Argument(help="The file or folder of the model's answers.")],
    good: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A good class. May be repeated.")
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For a file that isn't UTF-8: gbk, big5 or utf-16."),
    ] = None,
) -> None:
    """Look at two inputs, write configs/report.yaml and print the DVC stages."""
    with errors_exit():
        from .init import write_config
        from .stages import ignore_outputs, stages_text

        proposal = write_config(
            DEFAULT_CONFIG, labels, predictions, encoding, lambda seen: good or _ask_good(seen)
        )
        stages = stages_text(proposal.content, DEFAULT_CONFIG)
        typer.echo(printable(f"To run it with DVC, put this in dvc.yaml:\n\n{stages}"))
        typer.echo(ignore_outputs(proposal.content))
        typer.echo(
            f"Wrote {DEFAULT_CONFIG.as_posix()}. Read it, set your own limits, then: killgate run"
        )
        for question in proposal.questions:
            typer.echo(printable(f"To settle: {question}"))


def _ask_good(seen: list[str]) -> list[str]:
    typer.echo(printable(f"The labels' classes are: {listed(seen)}."))
    try:
        return [typer.prompt("What is a good part called?").strip()]
    except typer.Abort:
        raise KillgateError("killgate never guesses the good class. Name it with --good.") from None
