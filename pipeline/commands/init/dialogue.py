"""Puts the questions at a terminal, one after the other."""

import re
import unicodedata
from itertools import count, islice, product
from string import ascii_lowercase

import typer

from ...api.setup import Answer, Form, Question, Setup, understand
from ...common.errors import KillgateError
from ...common.language import tr
from ...common.names import fold, printable

_CHANGE, _NONE = "?", "-"
_YES = {"", "y", "yes", "是", "對", "对"}


def say(text: str) -> None:
    typer.echo(printable(text))


def show_understood(form: Form) -> list[str]:
    """Runs the config and prints what it counted. If the run is refused, it prints and gives the problems."""
    try:
        say("\n".join([*understand(form).sentences, ""]))
    except KillgateError as error:
        say(tr("With these answers, killgate refuses the test:") + f"\n{error}\n")
        return error.problems
    return []


class Dialogue:
    """`answers` are the user's own. `seen` names the questions that have been asked or shown."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.answers: dict[str, Answer] = {}
        self.seen: set[str] = set()

    def hold(self) -> Form:
        """Asks until the user is content, and gives the last form."""
        say(
            tr(
                "Press Enter to take a suggestion, or to leave a question open. Type ? to change an earlier answer."
            )
        )
        while True:
            form = self.setup.form(self.answers)
            if question := self._next_question(form):
                self._ask(question, form)
            elif not self._review(form):
                return form

    def _next_question(self, form: Form) -> Question | None:
        """Gives the next question to ask. On the way, it shows the answers that were obvious."""
        for question in form.questions:
            if question.problem:
                return question
            if form.has_more and question.topic in {"report", "limits"}:
                break
            if question.name in self.seen or (
                question.importance == "extra" and not question.is_open
            ):
                continue
            if question.is_open or question.importance == "confirm":
                return question
            self.seen.add(question.name)
            say(f"  {question.text} -> {question.answer_in_words}")
        return None

    def _review(self, form: Form) -> bool:
        """Shows the outcome, and tells whether the user then went back to a question."""
        say("")
        if form.problems:
            say("\n\n".join([*form.problems, ""]))
        elif not form.is_ready:
            return False
        if problems := form.problems or show_understood(form):
            settling = {q.name: q for problem in problems for q in form.questions_for(problem)}
            if settling:
                say(tr("Your answers to these questions may fix the problem:"))
            return self._change(form, list(settling.values()) or form.questions)
        if fold(_reply(tr("Is this the test that you meant? (y/n)"), "y")) in _YES:
            return False
        self._change(form, form.questions)
        return True

    def _change(self, form: Form, questions: list[Question]) -> bool:
        """Lets the user pick a question and answer it again. Tells whether one was picked."""
        numbered = {str(number): question for number, question in enumerate(questions, 1)}
        for number, question in numbered.items():
            say(
                f"{number:>4}. {question.text} -> {'???' if question.is_open else question.answer_in_words}"
            )
        text = tr("Type the number of a question to change, ? to list all, or Enter for none")
        while (reply := fold(_reply(text))) and reply not in numbered:
            if reply == _CHANGE:
                return self._change(form, form.questions)
        if reply:
            self._ask(numbered[reply], form)
        return bool(reply)

    def _ask(self, question: Question, form: Form) -> None:
        if question.problem:
            say(question.problem)
            del self.answers[question.name]
        say(f"\n{question.text}")
        if question.hint:
            say(f"  {question.hint}")
        marks = _marks(question)
        for mark, choice in zip(marks, question.choices, strict=True):
            examples = f"  ({', '.join(choice.examples)})" if choice.examples else ""
            say(f"{mark:>4}. {choice.label}{examples}")
        if question.takes_a_list:
            say("  " + tr("You may give several, with commas between them."))
        if question.is_optional:
            say("  " + tr("Type - for none."))
        reply = _reply(tr("Answer"), "" if question.is_open else question.answer_in_words)
        if fold(reply) == _CHANGE:
            self._change(form, form.questions)
            return
        self.seen.add(question.name)
        if reply:
            self.answers[question.name] = _as_answer(question, marks, reply)


def _marks(question: Question) -> list[str]:
    """Numbers the choices. If a choice is itself a number, such as the class 1, they get letters."""
    marks = map(str, count(1))
    if any(choice.label.isdigit() for choice in question.choices):
        marks = map(
            "".join, (word for size in count(1) for word in product(ascii_lowercase, repeat=size))
        )
    labels = {fold(choice.label) for choice in question.choices}
    return list(islice((mark for mark in marks if mark not in labels), len(question.choices)))


def _as_answer(question: Question, marks: list[str], reply: str) -> Answer:
    """A choice may be given by its mark or by its label."""
    values = {fold(choice.label): choice.value for choice in question.choices}
    values |= {mark: choice.value for mark, choice in zip(marks, question.choices, strict=True)}
    if fold(reply) in values:
        return values[fold(reply)]
    if fold(reply) == _NONE and question.is_optional:
        return ""
    if not question.takes_a_list:
        return reply
    plain = unicodedata.normalize("NFKC", reply)
    words = re.split("[,、]" if re.search("[,、]", plain) else " ", plain)
    return [values.get(fold(word), word) for word in words]


def _reply(text: str, suggestion: str = "") -> str:
    """Gives an empty text for Enter."""
    shown = printable(f"{text} [{suggestion}]" if suggestion else text)
    try:
        return str(typer.prompt(shown, "", show_default=False)).strip()
    except typer.Abort:
        raise KeyboardInterrupt from None
