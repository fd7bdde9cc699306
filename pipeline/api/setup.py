"""Sets up a check by asking questions. `killgate init` and `killgate ui` are front ends to this.

    answers = {}
    with Setup("run.xlsx") as setup:        # or Setup("labels.csv", "predictions.csv")
        form = setup.form(answers)
        form.questions                      # all the questions so far, in order
        form.open_questions                 # those with no answer and no default
        form.previews                       # the first rows, with each column's role
        answers["classes.good"] = ["OK"]    # by the question's name
        form = setup.form(answers)

    if form.is_ready:
        Path("report.yaml").write_text(form.config_text, "utf-8")
        try:
            understood = understand(form)   # a real run
            understood.sentences            # ["The test has 160 defective and 909 good parts.", …]
            understood.results.write()      # the reports
        except KillgateError as error:
            for problem in error.problems:
                form.question_for(problem)  # the question that settles it, or None

A form depends only on the files and the answers. The answers are texts and lists of texts, so they
can be saved as JSON, changed in any order, and used again with next month's file. Keep only the
answers that the user gave: the defaults then follow the files. An answer that no longer fits
leaves its question open, with a `problem`. An answer to a question that isn't asked is ignored.

Each answer may change the questions after it, so get a new form after each one. Bad files and bad
answers raise nothing: they are in `form.problems` and `question.problem`.

Paths are relative to the current folder, as in a run. All text is in the current language; see
`speaking`. `Question` and `Form` explain their fields.
"""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..common.errors import KillgateError
from ..common.language import speaking
from ..config import Document
from ..inputs.local import start_duckdb
from ..questions.form import Form, fill_form
from ..questions.previews import Preview
from ..questions.question import Answer, Choice, Question
from ..questions.reading import Reader
from ..questions.understanding import what_was_understood
from ..run import run
from .results import Results

__all__ = [
    "Answer",
    "Choice",
    "Form",
    "Preview",
    "Question",
    "Setup",
    "Understood",
    "speaking",
    "understand",
]


class Setup:
    """The user's files. Use it in a `with` block, in which each table is read only once.

    `labels` and `predictions` are each a file, a folder or a glob. With no `predictions`, one file
    has both roles. `overrides` give config keys ahead, as `KEY=VALUE`, and no question is asked
    about those. `encoding` is for whichever file isn't UTF-8.
    """

    def __init__(
        self,
        labels: str,
        predictions: str | None = None,
        *,
        overrides: Sequence[str] = (),
        encoding: str | None = None,
    ) -> None:
        paths = {"labels": labels, "predictions": predictions or labels}
        given = Document("", {role: {"path": _portable(path)} for role, path in paths.items()})
        for assignment in overrides:
            given.override(assignment)
        self._given = given.content
        self._open = ExitStack()
        self._reader = Reader(self._open.enter_context(start_duckdb()), encoding)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._open.close()

    def form(self, answers: Mapping[str, Answer]) -> Form:
        return fill_form(self._reader, self._given, answers)


@dataclass(frozen=True)
class Understood:
    """What a run counted, in `sentences` for the user to confirm, and that run's `results`."""

    sentences: list[str]
    results: Results


def understand(form: Form) -> Understood:
    """Runs a form's config, and writes nothing. A refusal raises `KillgateError`."""
    if form.problems:
        raise KillgateError(*form.problems)
    results = Results(**vars(run(form.checked_config(), {})))
    return Understood(list(what_was_understood(results.run, results.config)), results)


def _portable(path: str) -> str:
    """A path inside the current folder is made relative, so that the config works on other machines."""
    path = path.replace("\\", "/")
    if Path(path).is_relative_to(Path.cwd()):
        return Path(path).relative_to(Path.cwd()).as_posix()
    return path
