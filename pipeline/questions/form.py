"""All the questions for some files and answers, with the config that the answers give."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..common.errors import Problems, explained_os_errors
from ..common.language import tr
from ..config import UNDECIDED, Config, validate
from ..config.document import leaves, parse
from ..config.values import as_list
from . import limits
from .conversion import Conversion, MustBeConverted
from .interview import Interview, NeedsAnswer
from .previews import Preview, previews
from .question import Answer, Question
from .reading import OpenInput, Reader, open_inputs
from .steps import ask_about_data
from .writing import config_text


@dataclass(frozen=True)
class Form:
    """The state of a set-up.

    `questions` are in the order in which to ask them. `config` is plain data, with `???` for each
    open question. `problems` are refusals that are known without a run, such as a file that can't
    be read. `has_more` says that more questions will follow once the open ones are answered.
    `conversion` is a table that a run must read in place of the user's own.
    """

    questions: list[Question]
    config: dict[str, Any]
    previews: list[Preview]
    problems: list[str]
    has_more: bool
    conversion: Conversion | None

    @property
    def open_questions(self) -> list[Question]:
        return [question for question in self.questions if question.is_open]

    @property
    def is_ready(self) -> bool:
        """Tells whether the config is complete and valid. A run may still refuse the data."""
        return not self.open_questions and not self.problems

    @property
    def config_text(self) -> str:
        """The config as YAML. Each open question is a comment above its `???`."""
        comments: dict[str, str] = {}
        for question in self.questions:
            if comment := question.as_comment:
                key = question.keys[0]
                comments[key] = f"{comments.get(key, '')} {comment}".strip()
        return config_text(self.config, comments)

    def checked_config(self) -> Config:
        return validate(parse(self.config_text, tr("The answers")))

    def question_for(self, problem: str) -> Question | None:
        """Finds the question that settles a refusal, by the config key that the refusal names first.

        Keys are the same in every language. A refusal names its likely fix first, and `assume` last.
        """
        return next(iter(self.questions_for(problem)), None)

    def questions_for(self, problem: str) -> list[Question]:
        """Gives every question whose key a refusal names, in the order in which it names them."""
        places = {
            question.name: min(found)
            for question in self.questions
            if (found := [at for key in question.keys for at in _mentions(key, problem)])
        }
        named = [question for question in self.questions if question.name in places]
        return sorted(named, key=lambda question: places[question.name]) or [
            question for question in self.questions if _chose_a_column_in(question, problem)
        ]


def _chose_a_column_in(question: Question, problem: str) -> bool:
    """A refusal of some rows may name no key, but it names their input and their column."""
    is_of_the_input = problem.startswith(question.keys[0].partition(".")[0])
    chosen = [choice for choice in question.choices if choice.value in as_list(question.answer)]
    return is_of_the_input and any(
        re.search(rf" {re.escape(choice.value)}[:,]", problem) for choice in chosen
    )


def _mentions(key: str, problem: str) -> list[int]:
    """Finds where a refusal names a key: dotted, or as in `repeated: worst` beside the input's name."""
    key = key.removeprefix("gates.").removesuffix(".max").removesuffix(".min")
    section, _, name = key.rpartition(".")
    patterns = [re.escape(key) + ("" if section or "_" in key else "(?=:)")]
    if section and (
        section == "assume" or re.search(rf"\b{re.escape(section)}\b", problem, re.ASCII)
    ):
        patterns.append(rf"{re.escape(name)}(?=: )")
    search = rf"(?<![\w.])(?:gates\.)?(?:{'|'.join(patterns)})(?!\w)"
    return [found.start() for found in re.finditer(search, problem, re.ASCII)]


def fill_form(reader: Reader, given: Mapping[str, Any], answers: Mapping[str, Answer]) -> Form:
    """Goes through all the questions once. `given` has the paths, and any keys that are set ahead."""
    interview, problems = Interview(answers, given), Problems()
    inputs: list[OpenInput] = []
    has_more, conversion = True, None
    with problems.gathering(), explained_os_errors(), suppress(NeedsAnswer):
        try:
            inputs += open_inputs(interview, reader)
            ask_about_data(interview, *inputs)
        except MustBeConverted as refusal:
            conversion = refusal.conversion
            raise
        has_more = False
    with problems.gathering():
        interview.topic = "report"
        limits.ask_title_and_language(interview)
        interview.topic = "limits"
        limits.ask_limits(interview)
        interview.topic = "reasons"
        limits.ask_reasons(interview)
    shown = list(previews(interview, inputs))
    with problems.gathering():
        _mark_open_keys(interview)
    form = Form(interview.questions, interview.config, shown, problems, has_more, conversion)
    if form.is_ready:
        with problems.gathering():
            form.checked_config()
    return form


def _mark_open_keys(interview: Interview) -> None:
    """Every open question leaves a `???`, so that no run can start without its answer."""
    for question in interview.questions:
        values = (value for key in question.keys for _, value in leaves(interview.get(key)))
        if question.is_open and UNDECIDED not in values:
            interview.replace(question.keys[0], UNDECIDED)
