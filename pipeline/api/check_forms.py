"""The questions of a saved check. No answer, and no default, may lead out of the project folder."""

import json
from contextlib import ExitStack
from dataclasses import replace

from ..common.errors import KillgateError
from ..common.yaml_text import as_yaml
from ..config.values import as_list
from ..questions import count_sheet
from .checks import Check, as_cell
from .project_folder import confined_input
from .setup import Answer, Form, Setup
from .workbooks import answers_for_template

# No file has this name, so a question that is given it stays open.
_NO_PATH = "\0"
_ABOUT_THE_DATA = ("files", "columns", "classes")


class CheckForms:
    """Keeps the last check's files open, so that they aren't read again after each answer."""

    def __init__(self) -> None:
        self._open = ExitStack()
        self._setups: dict[tuple[str, ...], Setup] = {}

    def close(self) -> None:
        self._setups.clear()
        self._open.close()

    def form(self, check: Check) -> Form | None:
        """Gives None while the check has no file."""
        choices = check.choices()
        paths = {slot: confined_input(path) for slot, path in choices.paths.items()}
        if not (labels := paths.get("labels") or paths.get("predictions")):
            return None
        keys = {"output": check.output.as_posix()}
        answers: dict[str, Answer] = {"title": check.name}
        if "images" in paths:
            keys["image_folder"] = answers["inspected"] = paths["images"]
        overrides = [f"{key}={as_yaml(value)}" for key, value in keys.items()]
        setup = self._setup(labels, paths.get("predictions", labels), *overrides)
        form = _confined_form(setup, answers | choices.answers)
        if form.table_of_counts:
            return _form_of_counts(check, form, answers | choices.answers)
        if implied := answers_for_template(form):
            return _confined_form(setup, answers | implied | choices.answers)
        return form

    def _setup(self, *arguments: str) -> Setup:
        if arguments not in self._setups:
            self.close()
            labels, predictions, *overrides = arguments
            setup = Setup(labels, predictions, overrides=overrides)
            self._setups[arguments] = self._open.enter_context(setup)
        return self._setups[arguments]


def _form_of_counts(check: Check, sheet: Form, answers: dict[str, Answer]) -> Form:
    """Saves a sheet of daily counts as a table of counts, and gives the form that runs that table.

    The questions about the data are those of the sheet. Their answers must not reach the table,
    where `skip_last` would drop a count.
    """
    path = check.add_table_of_counts(sheet.config["labels"]["path"], sheet.table_of_counts)
    where = sheet.config["labels"].get("where", {})
    keys = {
        "output": check.output.as_posix(),
        "labels.class": count_sheet.LABEL,
        "labels.count": count_sheet.COUNT,
        "labels.where": {as_cell(k): list(map(as_cell, as_list(v))) for k, v in where.items()},
        "predictions.class": count_sheet.PREDICTION,
        "classes.good": [count_sheet.GOOD],
    }
    overrides = [
        f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in keys.items() if value
    ]
    with Setup(path, overrides=overrides) as setup:
        settled = {q.name for q in setup.form({}).questions if q.topic in _ABOUT_THE_DATA}
        form = _confined_form(setup, {k: v for k, v in answers.items() if k not in settled})
    questions = [question for question in sheet.questions if question.topic in _ABOUT_THE_DATA]
    questions += [question for question in form.questions if question.name not in settled]
    return replace(form, questions=questions, previews=sheet.previews + form.previews)


def _confined_form(setup: Setup, answers: dict[str, Answer]) -> Form:
    """Leaves a question open if its path leads outside, as a default may do through a link."""
    refused: dict[str, str] = {}
    while True:
        form = setup.form(answers | dict.fromkeys(refused, _NO_PATH))
        if not (more := _refused_paths(form)):
            break
        refused |= more
    questions = [
        replace(question, problem=refused.get(question.name, question.problem))
        for question in form.questions
    ]
    return replace(form, questions=questions)


def _refused_paths(form: Form) -> dict[str, str]:
    refused = {}
    for question in form.questions:
        if question.kind == "path" and question.answer:
            try:
                confined_input(str(question.answer))
            except KillgateError as error:
                refused[question.name] = str(error)
    return refused
