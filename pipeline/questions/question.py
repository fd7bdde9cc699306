"""One question, as a front end shows it, and how an answer to it is checked."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..common.errors import abridged, quoted
from ..common.language import tr, tr_later
from ..common.names import fold
from ..config.values import NUMBER

Answer = str | list[str]
Kind = Literal["one", "many", "order", "number", "count", "percent", "text", "path"]
Importance = Literal["confirm", "normal", "extra"]
Topic = Literal["files", "columns", "classes", "report", "limits", "reasons"]

TOPICS: dict[Topic, str] = {
    "files": tr_later("Your files"),
    "columns": tr_later("Rows and columns"),
    "classes": tr_later("Good parts and defects"),
    "report": tr_later("The report"),
    "limits": tr_later("Your limits"),
    "reasons": tr_later("Reasons for the person who signs"),
}
# What a typed answer must look like, and what to say if it doesn't.
_TYPED = {
    "number": (NUMBER, tr_later("Write a number, such as 0.5.")),
    "count": (r"\d{1,12}", tr_later("Write a whole number, such as 0 or 3.")),
    "percent": (
        r"0|(100|\d?\d(\.\d+)?) ?%",
        tr_later("Write a percentage with its sign, such as 2% or 0.5%."),
    ),
}


@dataclass(frozen=True)
class Choice:
    """One possible answer. Show its `label` and its `examples`, and send back its `value`."""

    value: str
    label: str
    examples: tuple[str, ...] = ()


@dataclass(frozen=True)
class Question:
    """One question. Its `name` is the key of its answer, and is the same in every language.

    `kind` says what an answer is. For `one` it is the value of one choice. For `many` it is a list
    of values, and for `order` a list of all the values. The other kinds are typed text. If the
    question `is_optional`, an empty text or list is an answer too, and means "none".

    `default` is the obvious answer, or None if there is none. `answer` is the answer in force: the
    user's, else the default. `problem` says why the user's answer can't be used.

    `importance` is `confirm` if the default is only a start, so that the user should always be
    asked. It is `extra` if few users need the question. `keys` are the config keys that it sets.
    """

    name: str
    topic: Topic
    kind: Kind
    text: str
    keys: tuple[str, ...]
    choices: tuple[Choice, ...] = ()
    default: Answer | None = None
    hint: str = ""
    importance: Importance = "normal"
    is_optional: bool = False
    answer: Answer | None = None
    problem: str = ""

    @property
    def is_open(self) -> bool:
        return self.answer is None

    @property
    def takes_a_list(self) -> bool:
        return self.kind in {"many", "order"}

    @property
    def heading(self) -> str:
        """The name of the question's topic, for people."""
        return tr(TOPICS[self.topic])

    @property
    def answer_in_words(self) -> str:
        labels = {choice.value: choice.label for choice in self.choices}
        values = [self.answer] if isinstance(self.answer, str) else self.answer or []
        return ", ".join(labels.get(value, value) for value in values) or tr("(none)")

    @property
    def as_comment(self) -> str:
        """What a config says above the key: the question if it is open, or if its default is only a start."""
        if not self.is_open:
            is_a_start = self.importance == "confirm" and self.answer == self.default
            return f"{self.text} {self.hint}" if is_a_start and self.kind != "one" else ""
        if self.name != self.keys[0] and len(self.keys) > 1:
            where = tr("The answer goes in one of these keys: {keys}.", keys=", ".join(self.keys))
            return f"{self.text} {where}"
        offered = (
            choice.value if choice.label == choice.value else f"{choice.value} ({choice.label})"
            for choice in self.choices
            if not choice.value.startswith("$")
        )
        return f"{self.text} {abridged(offered) or self.hint}".strip()


def checked(question: Question, given: Answer) -> Answer:
    """Gives an answer in its clean form. Raises `ValueError` with a sentence for the user."""
    values = [value.strip() for value in ([given] if isinstance(given, str) else given)]
    values = list(dict.fromkeys(filter(None, values)))
    if question.kind == "order":
        return _in_order(question, values)
    if not values and not question.is_optional:
        raise ValueError(tr("This question needs an answer."))
    if question.kind == "many":
        return [_chosen(question, value) for value in values]
    if len(values) > 1:
        raise ValueError(tr("Give only one answer to this question."))
    if not values:
        return ""
    return _chosen(question, values[0]) if question.kind == "one" else _typed(question, values[0])


def _chosen(question: Question, value: str) -> str:
    for choice in question.choices:
        if fold(choice.value) == fold(value):
            return choice.value
    raise ValueError(
        tr("{answer} is not one of the choices for these files.", answer=quoted(value))
    )


def _in_order(question: Question, values: list[str]) -> list[str]:
    """The choices that the answer lacks come last, so that an order still fits next month's file."""
    places = {fold(value): place for place, value in enumerate(values)}
    offered = [choice.value for choice in question.choices]
    return sorted(offered, key=lambda value: places.get(fold(value), len(values)))


def _typed(question: Question, text: str) -> str:
    if question.kind == "path":
        if not Path(text := text.replace("\\", "/")).exists():
            raise ValueError(tr("There is no file or folder at {path}.", path=text))
    elif question.kind in _TYPED:
        pattern, advice = _TYPED[question.kind]
        text = unicodedata.normalize("NFKC", text)
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(tr(advice))
        return text.replace(" ", "")
    return text
