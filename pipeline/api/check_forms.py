"""The questions of a saved check. No answer, and no default, may lead out of the project folder."""

import json
import re
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ..common.errors import KillgateError
from ..common.formulas import guarded
from ..common.yaml_text import as_yaml
from ..config.values import as_list
from ..inputs import files
from ..questions.conversion import Conversion
from .checks import Check
from .project_folder import confined_input
from .setup import Answer, Form, Setup
from .workbooks import answers_for_template

# No file has this name, so a question that is given it stays open.
_NO_PATH = "\0"
_OF_A_PLAIN_TABLE = {
    "layout": "parts",
    "labels.format": "table",
    "labels.where": "",
    "separate_rows": "",
}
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
        if form.conversion:
            return _converted_form(check, form, form.conversion, keys, answers | choices.answers)
        if images := _images_beside_masks(form):
            listed = check.add_list_of_images(form.config["inspected"], images)
            given = {"inspected": listed, "image_folder": form.config["inspected"]}
            return replace(form, config=form.config | given)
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


def _images_beside_masks(form: Form) -> list[str]:
    """If the folder of images has the masks too, it gives the names of the images alone."""
    folder = Path(form.config.get("inspected", ""))
    if not (form.is_ready and "inspected" in form.config and folder.is_dir()):
        return []
    sources = form.checked_config().inputs.values()
    endings = [pattern for own in sources if own.is_mask and (pattern := own.id_columns[0].pattern)]
    if not endings:
        return []
    names = files.members(folder, "folder")
    images = [
        name
        for name in names
        if not any(re.fullmatch(ending, name.rpartition(".")[0]) for ending in endings)
    ]
    return images if len(images) < len(names) else []


def _converted_form(
    check: Check,
    own: Form,
    conversion: Conversion,
    given: dict[str, str],
    answers: dict[str, Answer],
) -> Form:
    """Saves the converted table, and gives the form that runs it. `own` is the form of the user's table.

    The answers about her table must not reach the new one, where `skip_last` would drop a part.
    """
    path = check.add_converted_table(own.config["labels"]["path"], conversion.rows)
    where = {
        guarded(name.removeprefix("$")): list(map(guarded, as_list(values)))
        for name, values in own.config["labels"].get("where", {}).items()
    }
    keys = {
        "labels.where": where,
        "labels.skip": "0",
        "labels.skip_last": "0",
    }
    overrides = [
        f"{key}={json.dumps(value, ensure_ascii=False)}"
        for key, value in (given | conversion.keys | keys).items()
        if value
    ]
    asked = [question for question in own.questions if question.topic in _ABOUT_THE_DATA]
    settled = {question.name for question in asked}
    others = {name: answer for name, answer in answers.items() if name not in settled}
    plain = {name: answer for name, answer in _OF_A_PLAIN_TABLE.items() if name in settled}
    with Setup(path, overrides=overrides) as setup:
        form = _confined_form(setup, others | plain)
    asked += [question for question in form.questions if question.name not in settled]
    converted = [replace(preview, is_converted=True) for preview in form.previews]
    return replace(form, questions=asked, previews=own.previews + converted)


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
