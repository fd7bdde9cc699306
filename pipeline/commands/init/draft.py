"""The config while `init` builds it: what the user gave, what the files show, and what is open."""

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
    """A config that isn't finished. Its methods take dotted keys, such as `labels.class`.

    `prompt` asks the user a question. It gives an empty text if the user leaves the question open.
    """

    content: dict[str, Any]
    prompt: Callable[[str], str]
    comments: dict[str, str] = field(default_factory=dict)

    def has(self, key: str) -> bool:
        """Tells whether the key is there, even if its value is still `???`."""
        return self._value(key) is not None

    def get(self, key: str) -> Any:
        """Gives the key's value, or None if the key is absent or still open."""
        return None if self.is_open(key) else self._value(key)

    def is_open(self, key: str) -> bool:
        return bool(self._value(key) == UNDECIDED)

    def names(self, key: str) -> list[str]:
        """Gives the names in a key that holds one name or a list, without any `???`."""
        return [name for name in as_list(self.get(key) or []) if name and name != UNDECIDED]

    def put(self, key: str, value: Any, comment: str = "") -> None:
        """Sets a key unless it is there already, so that what the user gave stays."""
        if not self.has(key):
            self.replace(key, value, comment)

    def replace(self, key: str, value: Any, comment: str = "") -> None:
        """Sets a key even if it is there already."""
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
        """Gives the key's value, and first asks the user if the key is absent.

        If the user gives no answer, it sets the key to `???` and gives None. `check` refuses a
        wrong answer by raising an error.
        """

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
        """Asks a question until `read` accepts the reply, and gives its result. No reply gives None."""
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
    """Makes a check for `ask` or `reply` that accepts only these answers."""
    names = list(valid)

    def check(reply: Any) -> str:
        if reply not in names:
            raise KillgateError(f"Answer one of {', '.join(map(quoted, names))}.")
        return str(reply)

    return check


def with_counts(counts: dict[str, int]) -> str:
    """Lists values with their counts, as in `OK (1,200), dent (7)`."""
    return abridged(f"{name} ({count:,})" if count else name for name, count in counts.items())
