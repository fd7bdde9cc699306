"""Writes a name or a path as YAML, for a config or for a message that a user pastes into one."""

import math
import re

import yaml

_PLAIN_WORD = re.compile(r"[A-Za-z_][\w./-]*", re.ASCII)


def as_yaml(text: str) -> str:
    """Gives the text so that any YAML reader takes it as that text, as a key or as a value.

    `dent` and `data/labels.csv` need no quotes. `no` and `001` get quotes, because DVC would read
    them as false and 1. Chinese text gets double quotes, because a console that lacks a character
    prints an escape such as \\u6807, and YAML reads an escape only inside double quotes.
    """
    as_list = yaml.safe_dump(
        [text],
        default_flow_style=True,
        default_style=None if _PLAIN_WORD.fullmatch(text) else '"',
        allow_unicode=text.isprintable(),
        width=math.inf,
    )
    return as_list.removeprefix("[").removesuffix("]\n")
