"""Finds the records in a JSON file, and the columns that they have."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...common.errors import KillgateError, choices, fault, listed, quoted
from ...common.names import fold
from ..table import Request
from . import header
from .text import open_text

SAMPLED_RECORDS = 200
# As `records`, this says that the document is itself the one record.
WHOLE_DOCUMENT = "."
_DEEPEST_COLUMN = 32
_NOT_SPACE = re.compile(r"\S")
# The way to a value inside a record, as in ("result", "0", "label").
Keys = tuple[str, ...]


def shape_of(request: Request, path: Path) -> str:
    """Tells how a file holds its records, in the engine's words for the first two ways.

    `array` is one list. `newline_delimited` is an object on each line. `document` is anything else.
    """
    with open_text(path, request.source.codec, request.role) as file:
        head = file.read(2**16).strip()
    if not head:
        raise header.no_rows(path.as_posix())
    if head.startswith("["):
        return "array"
    first, _, others = head.partition("\n")
    is_whole_object = first.rstrip().endswith("}") and first.count("{") <= first.count("}")
    return "newline_delimited" if is_whole_object and others else "document"


def records(request: Request, path: Path) -> Iterator[Any]:
    """Gives a file's records: its lines, the items of its list, or the items of a list inside it."""
    key = request.source.records
    if shape_of(request, path) == "newline_delimited":
        values: Iterable[Any] = _parse_each_line(request, path)
    elif len(values := _parse_whole_file(request, path)) == 1 and not key:
        key = _likeliest_list(request, path, values[0])
    for value in values:
        if key and key != WHOLE_DOCUMENT:
            yield from _named_list(request, path, value, key)
        else:
            yield from value if isinstance(value, list) else [value]


def record_lists(request: Request, path: Path) -> dict[str, list[str]]:
    """Gives the dotted key of each list of objects in a document, with the names of its columns."""
    values = _parse_whole_file(request, path) if shape_of(request, path) == "document" else []
    return _columns_by_list(values[0]) if len(values) == 1 else {}


def columns_of(sample: Iterable[Any]) -> dict[str, Keys]:
    """Gives the dotted name of each plain value in some records, with the keys that lead to it."""
    return {".".join(keys): keys for record in sample for keys in _keys_to_plain_values(record, ())}


def _keys_to_plain_values(value: Any, keys: Keys) -> Iterator[Keys]:
    if isinstance(value, list | dict) and len(keys) < _DEEPEST_COLUMN:
        for key, item in _items(value):
            yield from _keys_to_plain_values(item, (*keys, str(key)))
    else:
        yield keys


def _items(value: list[Any] | dict[str, Any]) -> Iterable[tuple[object, Any]]:
    return enumerate(value) if isinstance(value, list) else value.items()


def _lists_inside(value: Any, wanted: str = "", keys: Keys = ()) -> Iterator[tuple[str, list[Any]]]:
    """Gives each list inside a value, with its dotted key.

    It looks inside a list only if that is on the way to the key `wanted`, as `runs` is for
    `runs.0.items`.
    """
    is_on_way = isinstance(value, list) and wanted.startswith(fold(".".join((*keys, ""))))
    if (isinstance(value, dict) or (is_on_way and wanted)) and len(keys) < _DEEPEST_COLUMN:
        for key, item in _items(value):
            yield from _lists_inside(item, wanted, (*keys, str(key)))
    elif isinstance(value, list) and keys:
        yield ".".join(keys), value


def _columns_by_list(document: Any) -> dict[str, list[str]]:
    return {
        key: list(columns_of(items[:SAMPLED_RECORDS]))
        for key, items in _lists_inside(document)
        if any(isinstance(item, dict) for item in items)
    }


def _likeliest_list(request: Request, path: Path, document: Any) -> str:
    """Gives the key of the list that has the needed columns, or else the most of them.

    If several lists have them all, the user must choose.
    """
    if not (found := _columns_by_list(document)):
        return WHOLE_DOCUMENT
    if request.needed:
        found[WHOLE_DOCUMENT] = list(columns_of([_with_short_lists(document)]))
    suitable = [key for key, names in found.items() if request.holds_needed(names)]
    if len(suitable) > 1:
        summary = (
            f"{path.as_posix()} holds the needed columns in several places: {listed(suitable)}."
        )
        fix = f"set {request.role}.records to the one with the test's samples"
        if WHOLE_DOCUMENT in suitable:
            fix += f" ({WHOLE_DOCUMENT} is the document as one record)"
        raise KillgateError(fault(summary, [], f"{fix}."))
    needed = set(map(fold, request.needed))
    return max(found, key=lambda key: len(needed & set(map(fold, found[key]))))


def _with_short_lists(value: Any, depth: int = 0) -> Any:
    """Gives the value with only the first items of each list."""
    if isinstance(value, dict) and depth < _DEEPEST_COLUMN:
        return {key: _with_short_lists(item, depth + 1) for key, item in value.items()}
    return value[:SAMPLED_RECORDS] if isinstance(value, list) else value


def _named_list(request: Request, path: Path, document: Any, key: str) -> list[Any]:
    """Gives the list that the key `records` names."""
    lists = dict(_lists_inside(document, fold(key)))
    named = [name for name in lists if fold(name) == fold(key)]
    if len(named) != 1:
        raise KillgateError(
            f"{request.role}.records: {path.as_posix()} has no list {quoted(key)}. "
            + choices(key, lists)
        )
    return lists[named[0]]


def _parse_each_line(request: Request, path: Path) -> Iterator[Any]:
    with open_text(path, request.source.codec, request.role) as file:
        for above, line in enumerate(file):
            if line.strip():
                yield parse_json(line.rstrip(), path, above)


def _parse_whole_file(request: Request, path: Path) -> list[Any]:
    """Gives the file's value, or its several values if they follow each other, as jq writes them."""
    with open_text(path, request.source.codec, request.role) as file:
        text = file.read()
    values, end = [], 0
    with _explained_json_errors(path, None):
        while start := _NOT_SPACE.search(text, end):
            value, end = _DECODER.raw_decode(text, start.start())
            values.append(value)
    return values


def parse_json(text: str, path: Path, lines_above: int | None = None) -> Any:
    """Parses JSON, and explains any error. If the text is one line of its file, give `lines_above`."""
    with _explained_json_errors(path, lines_above):
        return _DECODER.decode(text)


@contextmanager
def _explained_json_errors(path: Path, lines_above: int | None) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        raise KillgateError(
            f"{path.as_posix()}, line {(lines_above or 0) + error.lineno}, column {error.colno} is "
            f"not valid JSON: {error.msg}. JSON allows no comments, and no comma before ] or }}. "
            "If the file was cut off, write it again."
        ) from None
    except (RecursionError, ValueError) as error:
        line = "" if lines_above is None else f", line {lines_above + 1}"
        cause = "its JSON is nested too deeply." if isinstance(error, RecursionError) else error
        raise KillgateError(f"{path.as_posix()}{line}: {cause}") from None


def _dict_with_no_key_twice(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        [(twice, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"an object has the key {quoted(twice)} twice. Remove one.")
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_dict_with_no_key_twice)
