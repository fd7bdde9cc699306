"""A config in the making: what the user gave, what the files show, and what is still to be chosen."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ...common.errors import KillgateError, quoted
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
        return self._value(key) is not None

    def get(self, key: str) -> Any:
        """The key's value, or None if it is absent or still to be chosen."""
        return None if self.is_open(key) else self._value(key)

    def is_open(self, key: str) -> bool:
        return bool(self._value(key) == UNDECIDED)

    def names(self, key: str) -> list[str]:
        return [name for name in as_list(self.get(key) or []) if name and name != UNDECIDED]

    def put(self, key: str, value: Any, comment: str = "") -> None:
        """What the user gave stays."""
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
        """The user's value for a key, given ahead or now. Without one, `???` is put, and None given."""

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
        """Asks again for as long as `read` refuses the reply."""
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
    names = list(valid)

    def check(reply: Any) -> str:
        if reply not in names:
            raise KillgateError(f"Answer one of {', '.join(map(quoted, names))}.")
        return str(reply)

    return check


def with_counts(counts: dict[str, int], most: int = 30) -> str:
    """As in `OK (1,200), dent (7)`."""
    shown = [f"{name} ({count:,})" if count else name for name, count in counts.items()]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest
