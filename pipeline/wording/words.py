"""The reports' sentences, in one language or two, from the English in `templates/words`."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from ..common.language import catalogue, current_language
from ..common.names import printable

_LONGEST_TEXT = 200
_JOINT = " · "


@dataclass(frozen=True)
class Said:
    """One thing, as plain text in each of the report's languages."""

    versions: dict[str, str]

    def __str__(self) -> str:
        return " / ".join(self.distinct().values())

    def distinct(self) -> dict[str, str]:
        """The first version, and another if it differs, without a name that both start with."""
        (language, first), *others = self.versions.items()
        shared = first[: first.rindex(_JOINT) + len(_JOINT)] if _JOINT in first else ""
        return {language: first} | {k: t.removeprefix(shared) for k, t in others if t != first}


Text = str | Said


def tidy(text: str, longest: int = _LONGEST_TEXT) -> str:
    """A user's text, fit to show. Both ends stay, since ids often differ only at the end."""
    if len(text) > longest:
        text = f"{text[: longest // 2]}…{text[-longest // 2 :]}"
    return text if text.isprintable() else " ".join(printable(text).split())


@cache
def sentences(language: str) -> dict[str, str]:
    """Every sentence by its key. In the gettext catalogues, that key is the sentence's context."""
    if language == "en":
        folder = files("killgate.templates") / "words"
        topics = [entry for entry in folder.iterdir() if entry.name.endswith(".json")]
        return {
            key: text for topic in topics for key, text in json.loads(topic.read_bytes()).items()
        }
    translations = catalogue(language)
    return {key: translations.pgettext(key, text) for key, text in sentences("en").items()}


class Words:
    """`say("gates.more", count=3)` fills in the sentence with that key.

    A wording is a set of sentences that take the place of the usual ones. With the wordings
    `["masks"]`, `say("boxes.title")` gives the sentence `masks.boxes.title`, if there is one.
    """

    def __init__(self, languages: Sequence[str], wordings: Sequence[str] = ()) -> None:
        self.languages, self._wordings = list(dict.fromkeys(languages)), wordings

    def __call__(self, key: str, /, **values: Text | int) -> Said:
        replacements = (f"{wording}.{key}" for wording in self._wordings)
        key = next((each for each in replacements if each in sentences("en")), key)

        def version(language: str) -> str:
            filled = {name: _in(language, value) for name, value in values.items()}
            return sentences(language)[key].format_map(filled)

        return Said({language: version(language) for language in self.languages})

    def pattern(self, key: str, **values: Text) -> str:
        """A sentence with its count and its total left open, for the page's script to fill."""
        return str(self(key, count="{count}", total="{total}", **values))

    def metric(self, key: str) -> Text:
        """The name of a key of the results."""
        return self(f"metric.{key}") if f"metric.{key}" in sentences("en") else key

    def slice_name(self, name: str) -> Text:
        """A slice's name is the user's text, unless a wording has it, such as `every_day.slice.day`."""
        has_a_word = any(f"{each}.slice.{name}" in sentences("en") for each in self._wordings)
        return self(f"slice.{name}") if has_a_word else name

    def join(self, parts: Iterable[Text], joint: str = _JOINT) -> Said:
        kept = [part for part in parts if part]
        return Said({name: joint.join(_in(name, part) for part in kept) for name in self.languages})

    def some(
        self, parts: Sequence[Text], most: int, total: int | None = None, joint: str = ", "
    ) -> Said:
        """The first few, and how many more. It has no words, so two languages show it once."""
        more = (total or len(parts)) - len(parts[:most])
        return self.join([*parts[:most], f"… (+{more:,})" if more else ""], joint)


def verdict_word(verdict: str) -> str:
    """A verdict, such as PASS, in the language of the messages."""
    return sentences(current_language())[f"verdict.{verdict}"]


def _in(language: str, value: Text | int) -> str:
    if isinstance(value, Said):
        return value.versions[language]
    return f"{value:,}" if isinstance(value, int) else tidy(value)
