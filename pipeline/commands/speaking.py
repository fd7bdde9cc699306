"""How a command chooses its language."""

import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from typer.core import TyperCommand, TyperGroup

from ..common.language import for_the_console, speak, speaking, system_language, tr, tr_later

_OPTION = "--language"
# Typer writes these words itself, and has no way to translate them.
_TYPERS_WORDS = (
    tr_later("Usage:"),
    tr_later("Arguments:"),
    tr_later("Options:"),
    tr_later("Commands:"),
    tr_later("Show this message and exit."),
    tr_later("[required]"),
    tr_later("[default:"),
)


def _with_our_words(help_text: str) -> str:
    for words in _TYPERS_WORDS:
        help_text = help_text.replace(words, tr(words))
    return help_text


class TranslatedCommand(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        return _with_our_words(super().get_help(ctx))


class TranslatedGroup(TyperGroup):
    """Chooses the language before the arguments are parsed, so that `--help` is translated too."""

    def get_help(self, ctx: Any) -> str:
        return _with_our_words(super().get_help(ctx))

    def main(self, args: Sequence[str] | None = None, *others: Any, **options: Any) -> Any:
        words = [
            part for word in (sys.argv[1:] if args is None else args) for part in word.split("=", 1)
        ]
        wanted = [value for word, value in pairwise(words) if word == _OPTION]
        with speaking(for_the_console(wanted or [system_language()], sys.stderr)):
            for command in (self, *self.commands.values()):
                for item in (command, *command.params):
                    if text := getattr(item, "help", None):
                        item.help = tr(text)  # type: ignore[attr-defined]
            return super().main(args, *others, **options)


def speak_as_the_config_does(content: dict[str, Any]) -> None:
    """`content` is a config that is not checked yet, so that its errors are translated too."""
    wanted = content.get("language") or "en"
    speak(for_the_console(wanted if isinstance(wanted, list) else [wanted], sys.stderr))
