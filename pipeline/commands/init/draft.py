"""A config in the making: what the user gave, what the files show, and what is still to be chosen."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ...common.errors import KillgateError, abridged, quoted
from ...config import UNDECIDED
from ...config.document import leaves, parse
from ...config.values import as_list

ROLES = ("labels", "predictions")
Meaning = TypeVar("Meaning")


@dataclass
class Draft:
    """Keys are dotted. `prompt` puts a question to the user, and gives "" if it is left open."""

    content: dict[str, Any]
    prompt: Callable[[str], str]
    comments: dict[str, str] = field(default_factory=dict)

    def has(self, key: str) -> bool:
        """Whether the key is there, if only as `???`."""
        return self._value(key) is not None

    def get(self, key: str) -> Any:
        """The key's value, or None if it is absent or still to be chosen."""
        return None if self.is_open(key) else self._value(key)

    def is_open(self, key: str) -> bool:
        return bool(self._value(key) == UNDECIDED)

    def names(self, key: str) -> list[str]:
        return [name for name in as_list(self.get(key) or []) if name and name != UNDECIDED]

    def put(self, key: str, value: Any, comment: str = "") -> None:
        """Sets a key, unless it is there already: what the user gave stays."""
        if not self.has(key):
            self.replace(key, value, comment)

    def replace(self, key: str, value: Any, comment: str = "") -> None:
        *above, name = key.split(".")
        section = self.content
        for head in above:
            section = section.setdefault(head, {})
            if not isinstance(section, dict):
                raise KillgateError(f"--set {head}: this takes a map of keys.")
        section[name] = value
        if comment:
            self.comments[key] = comment

    def ask(self, key: str, question: str, check: Callable[[Any], object] = id) -> Any:
        """The key's value, asked for if it has none. With no answer, puts `???` and gives None."""

        def read(reply: str) -> Any:
            check(value := parse(reply, key).content)
            return value

        if not self.has(key):
            answer = self.reply(f"{key}: {question}", read)
            if answer is None:
                self.replace(key, UNDECIDED, question)
            else:
                self.replace(key, answer)
        return self.get(key)

    def reply(self, question: str, read: Callable[[str], Meaning]) -> Meaning | None:
        """What `read` makes of the user's reply, or None for no reply. Asks again if it raises."""
        while text := self.prompt(question):
            try:
                return read(text)
            except KillgateError as error:
                question = str(error)
        return None

    @property
    def open_keys(self) -> list[str]:
        return [".".join(path) for path, value in leaves(self.content) if value == UNDECIDED]

    def _value(self, key: str) -> Any:
        value: Any = self.content
        for name in key.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        return value


def one_of(valid: Iterable[str]) -> Callable[[Any], str]:
    """A check for `ask` or `reply` that takes only these answers."""
    names = list(valid)

    def check(reply: Any) -> str:
        if reply not in names:
            raise KillgateError(f"Answer one of {', '.join(map(quoted, names))}.")
        return str(reply)

    return check


def with_counts(counts: dict[str, int]) -> str:
    """As in `OK (1,200), dent (7)`."""
    return abridged(f"{name} ({count:,})" if count else name for name, count in counts.items())
