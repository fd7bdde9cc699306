"""`killgate init`."""

import re
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ...common.errors import KillgateError
from ...common.names import printable
from ..console import errors_exit
from ..options import DEFAULT_CONFIG

if TYPE_CHECKING:
    from .draft import Draft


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
    answers: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="Give a key ahead, as in predictions.threshold=0.5. May be repeated.",
        ),
    ] = None,
) -> None:
    """Look at two inputs, write configs/report.yaml and print the DVC stages."""
    with errors_exit():
        from ...config import UNDECIDED, Document, validate
        from ...config.document import parse
        from .draft import Draft
        from .stages import ignore_outputs, stages_text
        from .writing import config_text

        name = DEFAULT_CONFIG.as_posix()
        if DEFAULT_CONFIG.exists():
            raise KillgateError(f"{name} exists, and init never overwrites. Move it away first.")
        paths = {"labels": labels, "predictions": predictions}
        given = Document(name, {role: {"path": p.replace("\\", "/")} for role, p in paths.items()})
        given.content["classes"] = {"good": good} if good else {}
        for assignment in answers or []:
            given.override(assignment)
        draft = Draft(given.content, _prompt if _is_terminal() else lambda _question: "")
        _fill_draft(draft, encoding)
        if not draft.open_keys:
            validate(parse(config_text(draft), name))
        DEFAULT_CONFIG.parent.mkdir(exist_ok=True)
        DEFAULT_CONFIG.write_text(config_text(draft), "utf-8", newline="\n")

        stages = stages_text(draft.content, DEFAULT_CONFIG)
        typer.echo(printable(f"To run it with DVC, put this in dvc.yaml:\n\n{stages}"))
        typer.echo(ignore_outputs(draft.content))
        for key in draft.open_keys:
            typer.echo(printable(f"\n{key}: {UNDECIDED}\n  {draft.comments.get(key, '')}"))
        step = f"Replace each {UNDECIDED}" if draft.open_keys else "Read it"
        typer.echo(f"\nWrote {name}. {step}, set your own limits, then: killgate run")


def _fill_draft(draft: "Draft", encoding: str | None) -> None:
    from ...inputs.local import start_duckdb
    from .proposal import propose

    with start_duckdb() as engine:
        try:
            propose(engine, draft, encoding)
        except KillgateError as error:
            # There is no config yet in which to set a key.
            problems = (re.sub(r"set \w+\.encoding", "set --encoding", p) for p in error.problems)
            raise KillgateError(*problems) from None


def _is_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _prompt(question: str) -> str:
    typer.echo(printable(f"\n{question}"))
    try:
        return str(
            typer.prompt("Answer, or Enter to leave it open", "", show_default=False)
        ).strip()
    except typer.Abort:
        raise KeyboardInterrupt from None
