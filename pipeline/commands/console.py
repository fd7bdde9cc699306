"""The process's side of the CLI: streams, progress, signals and the exit status."""

import errno
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Timer
from typing import TYPE_CHECKING, Any, TextIO

import typer

from ..common import steps
from ..common.errors import KillgateError, explained_os_errors
from ..common.names import printable

if TYPE_CHECKING:
    from rich.console import Console

BLOCKED = 1
COULD_NOT_EVALUATE = 2


class _Pipe(io.FileIO):
    """Goes on when its reader has gone, as `head` does, so that the exit status stays the verdict."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            # Windows calls a closed pipe EINVAL.
            if error.errno not in {errno.EPIPE, errno.EINVAL}:
                raise
            return len(data)


def _forgiving(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if not stream.isatty():
        pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
        stream = io.TextIOWrapper(pipe, stream.encoding, line_buffering=True)
    # A cp936 or ASCII console can't show every class name.
    stream.reconfigure(errors="backslashreplace")
    return stream


def prepare_process() -> None:
    sys.stdout, sys.stderr = _forgiving(sys.stdout), _forgiving(sys.stderr)
    # No matrix here is worth BLAS's threads, and they spin while the engine needs the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # While one thread imports, the other must not wait long to give the engine its next query.
    sys.setswitchinterval(0.0002)
    # A cancelled CI job cleans up like Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def terminal(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    console = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        # A log has no right edge.
        console.width = max(console.width, 160)
    return console


@contextmanager
def errors_exit(earlier: list[Path] | None = None) -> Iterator[None]:
    """Whatever goes wrong exits with 2, never with a verdict's status.

    `earlier` are files which, if they exist, could be taken for this run's.
    """
    try:
        with explained_os_errors():
            yield
        return
    except KillgateError as error:
        problems = error.problems
    except KeyboardInterrupt:
        problems = ["Stopped before the end."]
    except MemoryError:
        problems = ["Out of memory. Set memory_limit, so that the rest spills to disk."]
    except (typer.Exit, typer.Abort):
        raise
    except Exception as error:
        problems = [f"This is a fault in killgate, not in your files: {error!r}"]
    for problem in problems:
        typer.echo(f"{typer.style('Error:', fg='red', bold=True)} {printable(problem)}\n", err=True)
    for path in filter(Path.is_file, earlier or []):
        typer.echo(
            f"The reports in {path.parent.as_posix()} are old: they are from an earlier run.",
            err=True,
        )
    raise typer.Exit(COULD_NOT_EVALUATE)


@contextmanager
def progress() -> Iterator[None]:
    """On a terminal, and only once a run has taken a second."""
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
    task = display.add_task("Starting")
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
