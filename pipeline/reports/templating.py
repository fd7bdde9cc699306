"""The templates, and how text stays text in each format."""

import json
import re
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup, escape

from ..wording.words import Said, tidy

# GitHub finds mentions, references, links and emoji after it has undone every escape. Only a
# code span hides them.
_LINKED = r"(?:[\w.+-]*@[\w./-]+|#\d+|\bGH-\d+|\w+://[\w./-]*|\bwww\.[\w./-]*|:[a-z+-][\w+-]*:)+"
_MARKUP = r"[`|&]|<(?! )|>|[\\*\[\]~$#]|(?<![^\W_])_|_(?![^\W_])"
_SPECIAL = re.compile(f"({_LINKED})|{_MARKUP}", re.IGNORECASE)
_ENTITIES = {"`": "&#96;", "|": "&#124;", "&": "&amp;", "<": "&lt;", ">": "&gt;"}


def resource(name: str) -> str:
    return (files("killgate.templates") / name).read_text("utf-8")


@cache
def html_templates() -> Environment:
    return _environment(_as_html, autoescape=True)


@cache
def markdown_templates() -> Environment:
    return _environment(_as_markdown, autoescape=False)


def as_data(value: object) -> Markup:
    """JSON for a script element, which no text in it can end."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return Markup(text.replace("<", "\\u003c"))


def _environment(finalize: Callable[[object], object], *, autoescape: bool) -> Environment:
    return Environment(
        loader=FunctionLoader(resource),
        autoescape=autoescape,
        finalize=finalize,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        # There is nothing to fold, and trying takes a third of the time to compile.
        optimized=False,
    )


def _as_html(value: object) -> object:
    if isinstance(value, Said):
        (_, first), *others = value.distinct().items()
        alt = (f' <span class="alt" lang="{name}">{escape(text)}</span>' for name, text in others)
        return Markup(str(escape(first)) + "".join(alt))
    return tidy(value) if type(value) is str else value


def _as_markdown(value: object) -> object:
    if isinstance(value, Markup):
        return value
    return _escaped(tidy(value) if isinstance(value, str) else str(value))


@lru_cache(maxsize=4096)
def _escaped(text: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        return f"`{found[1]}`" if found[1] else _ENTITIES.get(found[0], f"\\{found[0]}")

    return _SPECIAL.sub(escaped, text)
