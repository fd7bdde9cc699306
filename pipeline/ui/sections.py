"""Arranges a form for the page: its questions by topic, each with the refusals that it settles."""

import hashlib
import re
from dataclasses import dataclass, field

from ..api.sample_sizes import sample_size_advice
from ..api.setup import Answer, Form, Question
from ..common.language import tr


@dataclass
class Field:
    """One question. `typed` is the user's own answer, which may be one that can't be used.

    `may_help` says that a refusal names this question, but names another one first.
    """

    question: Question
    typed: Answer | None
    advice: list[str]
    problems: list[str]
    may_help: bool = False

    @property
    def id(self) -> str:
        """A question's name may hold any text from a file, so it can't be an element's id."""
        return "q" + hashlib.sha256(self.question.name.encode()).hexdigest()[:12]

    @property
    def needs_attention(self) -> bool:
        return self.question.is_open or bool(self.problems)

    @property
    def is_folded_away(self) -> bool:
        is_wanted = self.needs_attention or self.may_help or self.typed
        return self.question.importance == "extra" and not is_wanted


@dataclass
class FormSection:
    topic: str
    heading: str
    fields: list[Field] = field(default_factory=list)


def arrange(
    form: Form, answers: dict[str, Answer], refusals: list[str], notices: dict[str, str]
) -> tuple[list[FormSection], list[str]]:
    """Gives the sections, and the problems that no question settles."""
    sections: dict[str, FormSection] = {}
    fields = {}
    for question in form.questions:
        name = question.name
        problems = list(filter(None, [notices.get(name) or question.problem]))
        fields[name] = Field(
            question, answers.get(name), sample_size_advice(form, question), problems
        )
        section = sections.setdefault(question.topic, FormSection(question.topic, question.heading))
        section.fields.append(fields[name])
    unsettled: list[str] = []
    for problem in dict.fromkeys([*form.problems, *refusals]):
        named = [fields[question.name] for question in form.questions_for(problem)]
        if named:
            named[0].problems.append(_without_its_place(problem, named[0].question))
        else:
            unsettled.append(problem)
        for other in named[1:]:
            other.may_help = True
    return list(sections.values()), unsettled


def _without_its_place(problem: str, question: Question) -> str:
    """Beside its question, a refusal needs neither a line of the config nor the question's own key."""
    line = rf"{re.escape(tr('The answers'))}[^:]*: "
    keys = "|".join(map(re.escape, ["gates", *question.keys]))
    return re.sub(rf"^(?:{line})?(?:(?:{keys})[:：] ?)?", "", problem)
