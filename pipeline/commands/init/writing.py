"""The proposal as commented YAML."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...common.names import printable
from .draft import Proposal

_TAIL = """
# Starter limits: set the line's own. With confidence: 95% beside a max, the samples must prove it.
gates:
  miss_kill_rate: {max: 2%}  # defective parts that are passed
  overkill_rate: {max: 5%}   # good parts that are rejected

# language: zh-TW  # or zh-CN, or two side by side: [zh-TW, en]
output: reports
"""


def config_text(proposal: Proposal) -> str:
    head = "# Paths are relative to the folder that killgate is run from.\n"
    return head + "".join(_lines(proposal, proposal.content, ())) + _TAIL


def _lines(proposal: Proposal, content: dict[str, Any], path: tuple[str, ...]) -> Iterator[str]:
    indent = "  " * len(path)
    for key, value in content.items():
        if comment := proposal.comments.get((*path, key)):
            yield f"{indent}# {printable(' '.join(comment.split()))}\n"
        if isinstance(value, dict) and not path:
            yield f"{key}:\n"
            yield from _lines(proposal, value, (key,))
        else:
            yield f"{indent}{key}: {_flow(value)}\n"


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if not isinstance(value, str):
        return str(value).lower()
    # Quoted wherever another YAML reader, such as DVC's, could see something else than a name.
    plain = re.fullmatch(r"[^\W\d][\w./-]*", value)
    if plain and value.lower() not in {"true", "false", "yes", "no", "on", "off", "null", "y", "n"}:
        return value
    return (
        "'" + value.replace("'", "''") + "'"
        if value.isprintable()
        else json.dumps(value, ensure_ascii=False)
    )
