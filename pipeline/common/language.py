"""The language of killgate's messages. Their translations are gettext catalogues.

From Python the messages are in English. A command chooses its language as it starts.
"""

import gettext
import locale
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import IO, Literal, get_args

Language = Literal["en", "zh-TW", "zh-CN"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
LANGUAGE_NAMES: dict[Language, str] = {"en": "English", "zh-TW": "繁體中文", "zh-CN": "简体中文"}
# A console that can show these characters can show the language.
_SAMPLES = {"en": "", "zh-TW": "過殺漏殺", "zh-CN": "过杀漏杀"}
_TRADITIONAL = ("tw", "hk", "mo", "hant")

_current: Language = "en"


def tr(message: str, /, **values: object) -> str:
    """Translates a message, and then fills in its fields, as in `tr("{name} is empty.", name=name)`.

    The message must be written out in the call, or in `tr_later`, so that `make translations` finds it.
    """
    translated = catalogue(_current).gettext(message)
    return translated.format(**values) if values else translated


def tr_count(one: str, many: str, count: int, /, **values: object) -> str:
    """As `tr`, for a message whose English changes with its field `count`."""
    return catalogue(_current).ngettext(one, many, count).format(count=count, **values)


def tr_later(message: str) -> str:
    """Marks a message that is defined before the language is known. Pass it to `tr` to show it."""
    return message


@cache
def catalogue(language: str) -> gettext.NullTranslations:
    """All the translations into a language. There is a file for each package of the source."""
    found = gettext.NullTranslations()
    if language != "en":
        for entry in (
            files("killgate.templates") / "locale" / language.replace("-", "_")
        ).iterdir():
            if entry.name.endswith(".mo"):
                with entry.open("rb") as file:
                    found.add_fallback(gettext.GNUTranslations(file))
    return found


def current_language() -> Language:
    return _current


def speak(language: Language) -> None:
    """Gives all further messages of this process in a language."""
    global _current
    _current = language


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    before = _current
    speak(language)
    try:
        yield
    finally:
        speak(before)


def for_the_console(wanted: Sequence[str], stream: IO[str]) -> Language:
    """The first wanted language. It is English if that is wanted too, or if the stream can't show it."""
    known = [language for name in wanted for language in LANGUAGES if language == name]
    if not known or "en" in known:
        return "en"
    sample, encoding = _SAMPLES[known[0]], getattr(stream, "encoding", None) or "utf-8"
    return known[0] if sample.encode(encoding, "replace").decode(encoding) == sample else "en"


def system_language() -> Language:
    """The language that the user has chosen for the operating system."""
    names = (os.environ.get(key) for key in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), "")
    if sys.platform == "win32" and not name:
        import ctypes

        name = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    name = name.partition(":")[0].partition(".")[0].lower()
    if not name.startswith("zh"):
        return "en"
    return "zh-TW" if any(mark in name for mark in _TRADITIONAL) else "zh-CN"
