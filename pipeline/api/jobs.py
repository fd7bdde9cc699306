"""Runs a form's config in a child process, so that the run can show progress and be cancelled."""

import multiprocessing
import secrets
import signal
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread

from ..common import steps
from ..common.errors import KillgateError, explained_os_errors
from ..common.language import Language, current_language, speak, tr
from .faults import describe_fault
from .region_previews import RegionPreview, region_previews
from .setup import Form, understand

__all__ = ["Job", "Outcome", "describe_fault"]

_REPORTS = "reports"


@dataclass
class Outcome:
    """A run that was refused has `problems`. Any other has `sentences` on what it counted."""

    sentences: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    previews: list[RegionPreview] = field(default_factory=list)


class Job:
    """One run. Its `outcome` is None until it ends. Its `reports` are there until it is closed."""

    def __init__(self, form: Form) -> None:
        self.id = secrets.token_hex(8)
        self.form = form
        self.step = tr("Starting")
        self.outcome: Outcome | None = None
        self._started = time.monotonic()
        self._scratch = tempfile.TemporaryDirectory(prefix="killgate-", ignore_cleanup_errors=True)
        self.reports = Path(self._scratch.name, _REPORTS)
        # Windows can't fork, and a fork of a process with threads isn't safe anywhere.
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe(duplex=False)
        arguments = (form, current_language(), self._scratch.name, theirs)
        self._process = context.Process(target=_work, args=arguments, daemon=True)
        self._process.start()
        theirs.close()
        self._listener = Thread(target=self._listen, args=(ours,), daemon=True)
        self._listener.start()

    @property
    def seconds(self) -> int:
        return int(time.monotonic() - self._started)

    def close(self) -> None:
        """Stops the run if it is still going, and removes all that it wrote."""
        self._process.kill()
        self._process.join()
        self._listener.join()
        self._scratch.cleanup()

    def _listen(self, pipe: Connection) -> None:
        with pipe, suppress(EOFError, OSError):
            while isinstance(message := pipe.recv(), str):
                self.step = message
            self.outcome = message
            return
        stopped = tr("The run stopped before its end. The computer may be out of memory.")
        self.outcome = Outcome(problems=[stopped])


def _work(form: Form, language: Language, scratch: str, pipe: Connection) -> None:
    # Ctrl-C reaches the child too, but the parent decides when it ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A cancelled run can't clean up, so its temporary files go where the parent removes them.
    tempfile.tempdir = scratch
    speak(language)
    outcome = Outcome()
    try:
        with steps.reported_to(pipe.send), explained_os_errors():
            outcome.previews = region_previews(form)
            understood = understand(form)
            steps.begin(tr("Writing the reports"))
            understood.results.write(Path(scratch, _REPORTS))
            outcome.sentences = understood.sentences
    except KillgateError as error:
        outcome.problems = error.problems
    except Exception as error:
        outcome.problems = [describe_fault(error)]
    pipe.send(outcome)
