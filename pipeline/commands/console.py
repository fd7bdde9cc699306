"""What every command shows: errors with their exit status, progress, and the paths it wrote."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Timer
from typing import TYPE_CHECKING

import typer

from ..api.faults import describe_fault
from ..common import steps
from ..common.errors import KillgateError, explained_os_errors
from ..common.language import tr
from ..common.names import printable

if TYPE_CHECKING:
    from rich.console import Console

BLOCKED = 1
COULD_NOT_EVALUATE = 2
TRACEBACK_VARIABLE = "KILLGATE_TRACEBACK"


def terminal(*, stderr: bool = False) -> "Console":
    """Gives a console that prints users' text as it is, with no markup."""
    from rich.console import Console

    console = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        # A log has no right edge.
        console.width = max(console.width, 160)
    return console


def show_path(console: "Console", label: str, path: Path) -> None:
    """Prints a path on one line, however long, so that it can be copied."""
    console.print(printable(f"{label}: {path.as_posix()}"), soft_wrap=True)


@contextmanager
def errors_exit(old_results: list[Path] | None = None) -> Iterator[None]:
    """Prints any error in the block, and exits with 2. An error must never look like a verdict.

    The block may add the paths of results.json files to `old_results`. After an error, the user is
    told that those are from an earlier run.
    """
    try:
        with explained_os_errors():
            yield
        return
    except KillgateError as error:
        problems = error.problems
    except KeyboardInterrupt:
        problems = [tr("The command was stopped before it had finished.")]
    except MemoryError:
        problems = [
            tr(
                "Out of memory. Set memory_limit, such as 4GB, so that killgate uses the disk for the rest."
            )
        ]
    except (typer.Exit, typer.Abort):
        raise
    except Exception as error:
        problems = [_describe_internal_error(error)]
    heading = typer.style(tr("Error:"), fg="red", bold=True)
    for problem in problems:
        typer.echo(f"{heading} {printable(problem)}\n", err=True)
    for path in filter(Path.is_file, old_results or []):
        typer.echo(
            tr(
                "The reports in {folder} are old: they are from an earlier run.",
                folder=path.parent.as_posix(),
            ),
            err=True,
        )
    raise typer.Exit(COULD_NOT_EVALUATE)


def _describe_internal_error(error: Exception) -> str:
    summary = describe_fault(error)
    if os.environ.get(TRACEBACK_VARIABLE) == "1":
        return f"{summary}\n{''.join(traceback.format_exception(error)).rstrip()}"
    advice = tr(
        "To see where it happened, set the environment variable {name}=1 and run the command again.",
        name=TRACEBACK_VARIABLE,
    )
    return f"{summary}\n{advice}"


@contextmanager
def progress() -> Iterator[None]:
    """Shows the current step on a terminal, once the block has taken a second."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (
        SpinnerColumn("line"),
        TextColumn("{task.description}", markup=False),
        TimeElapsedColumn(),
    )
    display = Progress(*columns, console=terminal(stderr=True), transient=True)
    task = display.add_task(tr("Starting"))
    timer = Timer(1, display.start)
    timer.start()
    try:
        with steps.reported_to(lambda step: display.update(task, description=step)):
            yield
    finally:
        timer.cancel()
        timer.join()
        if display.live.is_started:
            display.stop()
