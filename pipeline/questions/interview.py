"""Keeps the questions that have been put so far, and the config that their answers give."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

from ..common.errors import KillgateError
from ..common.language import tr
from ..config.values import as_list
from .question import Answer, Choice, Importance, Kind, Question, Topic, checked

ROLES = ("labels", "predictions")


class NeedsAnswer(Exception):
    """The next questions depend on one that is still open."""


class Interview:
    """One pass through the questions. Its methods take dotted keys, such as `labels.class`.

    `config` starts with the keys that were given ahead, as with `--set`. Those are never changed.
    """

    def __init__(self, answers: Mapping[str, Answer], given: Mapping[str, Any]) -> None:
        self.answers = answers
        self.config: dict[str, Any] = deepcopy(dict(given))
        self.questions: list[Question] = []
        self.topic: Topic = "files"

    def get(self, key: str) -> Any:
        value: Any = self.config
        for name in key.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def has(self, *keys: str) -> bool:
        """Tells whether the config has any of these keys."""
        return any(self.get(key) is not None for key in keys)

    @property
    def is_one_file(self) -> bool:
        """Tells whether the labels and the predictions have the same path."""
        return bool(self.get("labels.path") == self.get("predictions.path"))

    def names(self, key: str) -> list[str]:
        """Gives the names in a key that holds one name or a list."""
        return [name for name in as_list(self.get(key) or []) if isinstance(name, str)]

    def put(self, key: str, value: Any) -> None:
        """Sets a key, unless it is there already."""
        if not self.has(key):
            self.replace(key, value)

    def copy(self, source: str, target: str, *keys: str) -> None:
        """Gives one input those keys of another input that it doesn't have yet."""
        for key in keys:
            if self.has(f"{source}.{key}"):
                self.put(f"{target}.{key}", self.get(f"{source}.{key}"))

    def replace(self, key: str, value: Any) -> None:
        *above, name = key.split(".")
        section = self.config
        for head in above:
            section = section.setdefault(head, {})
            if not isinstance(section, dict):
                raise KillgateError(
                    tr(
                        "{key} can't be a single value or a list. Set a key under it, as in --set "
                        "{example}=VALUE.",
                        key=head,
                        example=key,
                    )
                )
        section[name] = value

    def ask(
        self,
        name: str,
        kind: Kind,
        text: str,
        choices: Iterable[Choice] = (),
        *,
        keys: Iterable[str] = (),
        default: Answer | None = None,
        hint: str = "",
        importance: Importance = "normal",
        is_optional: bool = False,
    ) -> Any:
        """Adds a question, and gives its answer, or None while it is open. It sets no key.

        `keys` are by default the name alone. The first of them shows `???` while it is open.
        """
        if earlier := next((asked for asked in self.questions if asked.name == name), None):
            return earlier.answer
        question = Question(
            name,
            self.topic,
            kind,
            text,
            tuple(keys) or (name,),
            tuple(choices),
            default,
            hint,
            importance,
            is_optional,
            answer=default,
        )
        if name in self.answers:
            try:
                question = replace(question, answer=checked(question, self.answers[name]))
            except ValueError as error:
                question = replace(question, answer=None, problem=str(error))
        self.questions.append(question)
        return question.answer

    def fill(
        self,
        key: str,
        kind: Kind,
        text: str,
        choices: Iterable[Choice] = (),
        *,
        usual: Answer = "",
        **options: Any,
    ) -> Any:
        """Asks for a key's value, unless the key was given, and sets it. Gives the value.

        `usual` is what a run takes if the key is absent, so that answer isn't written.
        """
        if self.has(key):
            return self.get(key)
        answer = self.ask(key, kind, text, choices, **options)
        if answer and answer != usual:
            self.put(key, answer)
        return answer

    def offer(
        self, key: str, kind: Kind, text: str, choices: Iterable[Choice] = (), **options: Any
    ) -> Any:
        """As `fill`, for a key that few configs need. With no choice to offer, it asks nothing."""
        offered = list(choices)
        if kind in {"one", "many"} and not offered:
            return self.get(key)
        options = {"default": [] if kind == "many" else "", "importance": "extra"} | options
        return self.fill(key, kind, text, offered, is_optional=True, **options)


def needed(answer: Any) -> Any:
    """Gives an answer that the next questions depend on. If it is open, the interview ends here."""
    if answer is None:
        raise NeedsAnswer
    return answer


def only(values: Iterable[str]) -> str | None:
    """Gives the value if there is exactly one, since that makes it the obvious answer."""
    found = list(values)
    return found[0] if len(found) == 1 else None


def named_columns(value: Any) -> dict[str, Any]:
    """Gives the value of a key as a map, if that key may also be a list of columns."""
    return value if isinstance(value, dict) else {str(name): name for name in as_list(value)}
