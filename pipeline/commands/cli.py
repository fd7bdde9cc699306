"""The commands. Each imports what it needs, so that `--help` and `gate` answer at once."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..common import steps
from ..common.errors import KillgateError, listed
from ..common.names import printable
from ..common.version import VERSION
from ..release import storage
from .console import errors_exit, prepare_process, progress, terminal

if TYPE_CHECKING:
    from ..config import Config

DEFAULT_CONFIG = Path("configs/report.yaml")
BLOCKED = 1

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

ConfigPath = Annotated[Path, typer.Argument(metavar="CONFIG", help="The YAML config.")]
OutputFolder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The reports' folder, in place of the config's.")
]
Overrides = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Override a key, as in gates.missed.max=0. May be repeated.",
    ),
]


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
) -> None:
    """The release gate for industrial inspection models.

    Exit status: 0 pass or ungated, 1 fail or inconclusive, 2 could not evaluate.
    """


def _open(
    path: Path, output: Path | None, overrides: list[str] | None, earlier: list[Path]
) -> tuple["Config", Path]:
    """The approval goes first, so that a broken config can't leave one standing."""
    from ..config import output_folder, read_document, validate

    folder = output or output_folder(path, overrides or [])
    if output or path.exists():
        storage.withdraw_approval(folder)
    earlier.append(folder / storage.RESULTS)
    return validate(read_document(path, overrides or [])), folder


@app.command()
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
            checked, folder = _open(config, output, overrides, earlier)
            from ..run import run as evaluate

            results = evaluate(checked, {})
            steps.begin("Writing the reports")
            from ..reports.outputs import write_outputs

            write_outputs(results, folder)
        earlier.clear()
        from ..reports.terminal import plain, show_summary

        console = terminal()
        show_summary(console, results.document)
        if checked.pictures and not checked.pictures.is_dir():
            console.print(
                plain(
                    f"The report has no pictures: there is no image_folder {checked.image_folder}."
                )
            )
        console.print(plain(f"Report: {(folder / 'report.html').as_posix()}"), soft_wrap=True)
    if results.verdict in {"fail", "inconclusive"} and not exit_zero:
        raise typer.Exit(BLOCKED)


@app.command()
def gate(
    config: ConfigPath = DEFAULT_CONFIG, output: OutputFolder = None, overrides: Overrides = None
) -> None:
    """Give the stored verdict, and write approved.json only if it is pass."""
    with errors_exit():
        from ..release.approval import approve
        from ..reports.terminal import plain, show_verdict

        checked, folder = _open(config, output, overrides, [])
        with progress():
            steps.begin("Checking that the results are fresh")
            stored = approve(checked, folder)
        console, passed = terminal(), stored["verdict"] == "pass"
        show_verdict(console, stored)
        what, name = ("Approved", storage.APPROVAL) if passed else ("Report", "report.html")
        console.print(plain(f"{what}: {(folder / name).as_posix()}"), soft_wrap=True)
    if not passed:
        raise typer.Exit(BLOCKED)


@app.command()
def tune(
    max_miss_kill: Annotated[
        str, typer.Option(metavar="RATE", help="The limit, as 1%, 0.01 or 200ppm.")
    ],
    config: ConfigPath = DEFAULT_CONFIG,
    confidence: Annotated[
        str | None,
        typer.Option(
            metavar="C", help="The exact upper bound at this confidence must meet the limit."
        ),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the threshold and its figures as JSON.")
    ] = False,
) -> None:
    """Find the threshold with the least overkill under a miss-kill limit."""
    with errors_exit():
        import json

        from ..api import tune as tuning
        from ..config import read_document, values
        from ..reports import plots
        from .tuning import CAUTION, show_tuning

        try:
            limit, level = (
                values.rate(max_miss_kill),
                values.confidence(confidence) if confidence else None,
            )
        except ValueError as error:
            raise KillgateError(f"--max-miss-kill or --confidence: {error}") from None
        if level and not limit:
            raise KillgateError(
                "No number of samples can prove a limit of 0. Allow a little, or leave out --confidence."
            )
        try:
            with progress():
                tuned = tuning.tune(tuning.tuning_config(read_document(config)), limit, level)
        except tuning.NoThreshold as reason:
            typer.echo(reason, err=True)
            raise typer.Exit(BLOCKED) from None
        curve = storage.Output(plots.TRADEOFF_MARK, plots.tradeoff(tuned.scores, tuned.block))
        storage.store(Path(tuned.config.output), {"plots/tune.json": curve})
        if as_json:
            typer.echo(
                json.dumps(
                    {"threshold": tuned.threshold, "key": tuned.key, **tuned.block.document()}
                )
            )
            typer.echo(CAUTION, err=True)
        else:
            show_tuning(terminal(), tuned)


@app.command()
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
        from .init.init import write_config
        from .init.writing import stages_text

        proposal = write_config(
            DEFAULT_CONFIG, labels, predictions, encoding, lambda seen: good or _ask_good(seen)
        )
        stages = stages_text(proposal, DEFAULT_CONFIG)
        typer.echo(printable(f"To run it with DVC, put this in dvc.yaml:\n\n{stages}"))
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


def main() -> None:
    # A run is short and makes few cycles; collecting during the imports takes a tenth of it.
    gc.disable()
    prepare_process()
    try:
        app(prog_name="killgate")
    finally:
        # Spares the interpreter a last collection of all that pandas imported.
        gc.freeze()
