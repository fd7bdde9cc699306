"""Writes a config as YAML with comments, which killgate and DVC read alike."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

from ..common.language import tr
from ..common.names import printable
from ..common.yaml_text import as_yaml
from ..config import UNDECIDED, Config

_WIDTH = 100


def config_text(content: dict[str, Any], comments: dict[str, str]) -> str:
    """`comments` has the text to put above some dotted keys."""
    ordered = dict.fromkeys(Config.model_fields) | content
    sections = {key: value for key, value in ordered.items() if key in content}
    head = tr("Paths are relative to the folder that killgate is run from.")
    return "".join(f"{line}\n" for line in [f"# {head}", *_lines(sections, comments, "")])


def _lines(content: dict[str, Any], comments: dict[str, str], above: str) -> Iterator[str]:
    """Gives the lines for a map of keys. `above` is the dotted key of that map, such as `labels.`."""
    indent = "  " * above.count(".")
    for name, value in content.items():
        key = above + name
        for line in textwrap.wrap(printable(comments.get(key, "")), _WIDTH, break_on_hyphens=False):
            yield f"{indent}# {line}"
        has_comments = any(other.startswith(f"{key}.") for other in comments)
        if isinstance(value, dict) and value and (has_comments or not above):
            yield f"{indent}{as_yaml(name)}:"
            yield from _lines(value, comments, f"{key}.")
        else:
            yield f"{indent}{as_yaml(name)}: {value if value == UNDECIDED else _on_one_line(value)}"


def _on_one_line(value: Any) -> str:
    """Gives a value as YAML on one line. A number needs no quotes if DVC would show it unchanged."""
    if isinstance(value, dict):
        return (
            "{"
            + ", ".join(f"{as_yaml(key)}: {_on_one_line(item)}" for key, item in value.items())
            + "}"
        )
    if isinstance(value, list):
        return "[" + ", ".join(map(_on_one_line, value)) + "]"
    if not isinstance(value, str):
        return "" if value is None else str(value).lower()
    return value if re.fullmatch(r"(0|[1-9][0-9]*)(\.[0-9]*[1-9])?%?", value) else as_yaml(value)
