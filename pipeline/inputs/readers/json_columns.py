"""Reads a JSON object of lists as a table, as in `{"score": [0.1, 0.7], "label": ["OK", "NG"]}`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...common.errors import KillgateError, fault, quoted
from ...common.language import tr
from ...common.names import fold
from ..table import Request

Lists = dict[str, list[Any]]


def lists_of(value: Any) -> Lists:
    """Gives an object's lists, if one of them is not a list of records. Otherwise it gives none."""
    if not isinstance(value, dict):
        return {}
    lists = {key: item for key, item in value.items() if isinstance(item, list)}
    has_a_column = any(not items or not isinstance(items[0], dict) for items in lists.values())
    return lists if has_a_column else {}


def looks_like_a_table(value: Any) -> bool:
    """For when no config names the columns. One sample's record may have a few short lists too."""
    if not (lists := lists_of(value)):
        return False
    length = _usual_length(lists)
    columns = [items for items in lists.values() if len(items) == length]
    return len(columns) > 1 and length > len(value) - len(lists)


def first_record(lists: Lists) -> dict[str, Any]:
    return {key: items[0] if items else None for key, items in lists.items()}


def records(request: Request, path: Path, lists: Lists) -> Iterator[dict[str, Any]]:
    """Gives a record for each place in the lists.

    The wanted lists must have one length. A list of another length, such as the classes' names, is
    no column.
    """
    names = [f"{fold(name)}." for name in request.wanted]
    wanted = {
        key: items
        for key, items in lists.items()
        if any(name.startswith(f"{fold(key)}.") for name in names)
    }
    if len(set(map(len, wanted.values()))) > 1:
        summary = tr(
            "{file} has lists of different lengths, so killgate can't tell which values belong to one sample.",
            file=path.as_posix(),
        )
        lengths = [
            tr("{name} has {count:,}", name=quoted(key), count=len(items))
            for key, items in wanted.items()
        ]
        fix = tr(
            "Write one value for each sample in every list. Write null where a value is missing."
        )
        raise KillgateError(fault(summary, [", ".join(lengths)], fix))
    length = _usual_length(wanted or lists)
    columns = {key: items for key, items in lists.items() if len(items) == length}
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _usual_length(lists: Lists) -> int:
    """Gives the length that most lists have. Among equally common lengths, it is the longest."""
    times = Counter(map(len, lists.values()))
    return max(times, key=lambda length: (times[length], length))
