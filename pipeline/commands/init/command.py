"""`killgate init`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...common.errors import KillgateError
from ...common.language import Language, tr, tr_later
from ..console import errors_exit
from ..options import DEFAULT_CONFIG

if TYPE_CHECKING:
    from ...api.setup import Form


def init(
    labels: Annotated[
        str,
        typer.Argument(
            help=tr_later(
                "The file or folder of true results. One file may have the decisions too."
            )
        ),
    ],
    predictions: Annotated[
        str | None, typer.Argument(help=tr_later("The file or folder of the model's decisions."))
    ] = None,
    good: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=tr_later("A good class. May be repeated.")),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help=tr_later("For a file that isn't UTF-8: gbk, big5 or utf-16.")
        ),
    ] = None,
    keys: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help=tr_later("Give a key ahead, as in predictions.threshold=0.5. May be repeated."),
        ),
    ] = None,
    language: Annotated[
        Language | None,
        typer.Option(help=tr_later("The language of the questions and of the report.")),
    ] = None,
) -> None:
    with errors_exit():
        from ...api.setup import Setup
        from ...common.yaml_text import as_yaml
        from .dialogue import Dialogue, say, show_understood

        name = DEFAULT_CONFIG.as_posix()
        if DEFAULT_CONFIG.exists():
            raise KillgateError(
                tr("{name} exists, and init never overwrites it. Move it away first.", name=name)
            )
        overrides = [f"classes.good=[{', '.join(map(as_yaml, good))}]"] if good else []
        overrides += [f"language={language}"] if language else []
        with Setup(
            labels, predictions, overrides=overrides + (keys or []), encoding=encoding
        ) as setup:
            form = Dialogue(setup).hold() if _is_terminal() else setup.form({})
        if form.problems:
            raise KillgateError(*form.problems)
        DEFAULT_CONFIG.parent.mkdir(exist_ok=True)
        DEFAULT_CONFIG.write_text(form.config_text, "utf-8", newline="\n")
        if form.is_ready and not _is_terminal():
            show_understood(form)
        _show_open_questions(form)
        if _is_in_a_repository():
            _show_stages(form)
        if form.is_ready:
            say(
                tr(
                    "Wrote {name}. Check its limits, and then start the test with: killgate run",
                    name=name,
                )
            )
        elif form.has_more:
            say(
                tr(
                    "Wrote {name}, but it is not complete. Your answers to the open questions "
                    "will lead to more questions. Delete the file and run init again, in a "
                    "terminal or with --set KEY=VALUE.",
                    name=name,
                )
            )
        else:
            say(
                tr(
                    "Wrote {name}. Replace each ??? in it, and then start the test with: killgate run",
                    name=name,
                )
            )


def _is_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _is_in_a_repository() -> bool:
    folders = [Path.cwd(), *Path.cwd().parents]
    return any((folder / name).exists() for folder in folders for name in (".git", ".dvc"))


def _show_open_questions(form: "Form") -> None:
    from .dialogue import say

    for question in form.open_questions:
        say(f"{question.keys[0]}: ???\n  {question.as_comment}\n")


def _show_stages(form: "Form") -> None:
    from .dialogue import say
    from .stages import ignore_outputs, stages_text

    say(tr("To run it with DVC, put this in dvc.yaml:") + "\n")
    say(stages_text(form.config, DEFAULT_CONFIG))
    ignore_outputs(form.config)
    say(
        tr("The outputs are now in .gitignore, so that Git never brings back an old approval.")
        + "\n"
    )
