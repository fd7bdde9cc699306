"""Finds the records in a JSON file, and the columns that they have."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from ...common.errors import KillgateError, choices, fault, listed, quoted
from ...common.language import tr
from ...common.names import fold
from ..table import Request
from . import header, json_columns

SAMPLED_RECORDS = 200
# As `records`, this says that the document is itself the one record, or the object of lists.
WHOLE_DOCUMENT = "."
_DEEPEST_COLUMN = 32
_NOT_SPACE = re.compile(r"\S")
# The way to a value inside a record, as in ("result", "0", "label").
Keys = tuple[str, ...]


def shape_of(request: Request, path: Path) -> str:
    """Tells how a file holds its records, in the engine's words for the first two ways.

    `array` is one list. `newline_delimited` is an object on each line. `document` is anything else.
    """
    with request.open_text(path) as file:
        head = file.read(2**16).strip()
    if not head:
        raise header.no_rows(path.as_posix())
    if head.startswith("["):
        return "array"
    first, _, others = head.partition("\n")
    is_whole_object = first.rstrip().endswith("}") and first.count("{") <= first.count("}")
    return "newline_delimited" if is_whole_object and others else "document"


def records(request: Request, path: Path) -> Iterator[Any]:
    """Gives a file's records: its lines, the items of its list, or those of a table inside it."""
    key = request.source.records
    if shape_of(request, path) == "newline_delimited":
        values: Iterable[Any] = _parse_each_line(request, path)
    elif len(values := _parse_whole_file(request, path)) == 1 and not key:
        key = _likeliest_table(request, path, values[0])
    for value in values:
        is_inside = key and key != WHOLE_DOCUMENT
        found = _named_table(request, path, value, key) if key and is_inside else value
        if isinstance(found, list):
            yield from found
        elif is_inside or (key and _is_a_table_of_lists(request, found)):
            yield from json_columns.records(request, path, json_columns.lists_of(found))
        else:
            yield found


def record_lists(request: Request, path: Path) -> dict[str, list[str]]:
    """Gives the dotted key of each table in a document, with the names of its columns."""
    values = _parse_whole_file(request, path) if shape_of(request, path) == "document" else []
    if len(values) != 1:
        return {}
    # Among several files, each document may be the record of one part.
    whole = {WHOLE_DOCUMENT: list(columns_of([_with_short_lists(values[0])]))}
    return (whole if request.files[1:] else {}) | _columns_by_table(request, values[0])


def columns_in_every_file(request: Request) -> list[str]:
    """A run can read only these. A file for one part has other columns if it lists no defect."""
    first, *others = (
        columns_of(islice(records(request, path), SAMPLED_RECORDS)) for path in request.files
    )
    return [name for name in first if all(name in columns for columns in others)]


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


def _tables_inside(value: Any, wanted: str = "", keys: Keys = ()) -> Iterator[tuple[str, Any]]:
    """Gives each list and each object of lists inside a value, with its dotted key.

    It looks inside a list only if that is on the way to the key `wanted`, as `runs` is for
    `runs.0.items`.
    """
    is_on_way = isinstance(value, list) and wanted.startswith(fold(".".join((*keys, ""))))
    if json_columns.lists_of(value):
        yield ".".join(keys) or WHOLE_DOCUMENT, value
    if (isinstance(value, dict) or (is_on_way and wanted)) and len(keys) < _DEEPEST_COLUMN:
        for key, item in _items(value):
            yield from _tables_inside(item, wanted, (*keys, str(key)))
    elif isinstance(value, list) and keys:
        yield ".".join(keys), value


def _columns_of_lists(value: Any) -> list[str]:
    return list(columns_of([json_columns.first_record(json_columns.lists_of(value))]))


def _is_a_table_of_lists(request: Request, value: Any) -> bool:
    """True for an object whose lists give any needed column. Otherwise it may be one record."""
    if not request.needed:
        return json_columns.looks_like_a_table(value)
    names = set(map(fold, _columns_of_lists(value))) if json_columns.lists_of(value) else set()
    return not names.isdisjoint(map(fold, request.needed))


def _columns_by_table(request: Request, document: Any) -> dict[str, list[str]]:
    found = {}
    for key, value in _tables_inside(document):
        if isinstance(value, list) and any(isinstance(item, dict) for item in value):
            found[key] = list(columns_of(value[:SAMPLED_RECORDS]))
        elif _is_a_table_of_lists(request, value):
            found[key] = _columns_of_lists(value)
    return found


def _likeliest_table(request: Request, path: Path, document: Any) -> str:
    """Gives the key of the table that has the needed columns, or else the most of them.

    If several tables have them all, the user must choose.
    """
    if not (found := _columns_by_table(request, document)):
        return WHOLE_DOCUMENT
    if request.needed:
        found.setdefault(WHOLE_DOCUMENT, list(columns_of([_with_short_lists(document)])))
    suitable = [key for key, names in found.items() if request.holds_needed(names)]
    if len(suitable) > 1:
        summary = tr(
            "{file} has the needed columns in several places: {places}. killgate can't tell which place to read.",
            file=path.as_posix(),
            places=listed(suitable),
        )
        fix = tr(
            "Set {keys} to the place that has the samples to test.",
            keys=request.in_each_role("records"),
        )
        if WHOLE_DOCUMENT in suitable:
            fix += " " + tr("The place '.' means the top level of the file.")
        raise KillgateError(fault(summary, [], fix))
    needed = set(map(fold, request.needed))
    return max(found, key=lambda key: len(needed & set(map(fold, found[key]))))


def _with_short_lists(value: Any, depth: int = 0) -> Any:
    """Gives the value with only the first items of each list."""
    if isinstance(value, dict) and depth < _DEEPEST_COLUMN:
        return {key: _with_short_lists(item, depth + 1) for key, item in value.items()}
    return value[:SAMPLED_RECORDS] if isinstance(value, list) else value


def _named_table(request: Request, path: Path, document: Any, key: str) -> Any:
    """Gives the list, or the object of lists, that the key `records` names."""
    tables = dict(_tables_inside(document, fold(key)))
    named = [name for name in tables if fold(name) == fold(key)]
    if len(named) != 1:
        raise KillgateError(
            tr(
                "{role}.records: {file} has no list {name}. {choices}",
                role=request.role,
                file=path.as_posix(),
                name=quoted(key),
                choices=choices(key, tables),
            )
        )
    return tables[named[0]]


def _parse_each_line(request: Request, path: Path) -> Iterator[Any]:
    with request.open_text(path) as file:
        for above, line in enumerate(file):
            if line.strip():
                yield parse_json(line.rstrip(), path, above)


def _parse_whole_file(request: Request, path: Path) -> list[Any]:
    """Gives the file's value, or its several values if they follow each other, as jq writes them."""
    with request.open_text(path) as file:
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
        summary = tr(
            "{file}, line {line}, column {column} is not valid JSON. The JSON reader says: "
            "{reason}.",
            file=path.as_posix(),
            line=(lines_above or 0) + error.lineno,
            column=error.colno,
            reason=error.msg.removesuffix(" at").removesuffix(" starting"),
        )
        fixes = [
            tr("If the file was cut off, write it again."),
            tr("If a quote or a bracket is missing there, add it."),
            tr(
                "If it has a comment, or a comma before a closing bracket, remove that. JSON doesn't allow them."
            ),
        ]
        raise KillgateError(fault(summary, [], fixes)) from None
    except (RecursionError, ValueError) as error:
        place, cause = path.as_posix(), str(error)
        if lines_above is not None:
            place = tr("{file}, line {line}", file=place, line=lines_above + 1)
        if isinstance(error, RecursionError):
            cause = tr("The JSON is nested too deeply to be read. Write it with fewer levels.")
        raise KillgateError(f"{place}: {cause}") from None


def _dict_with_no_key_twice(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        [(twice, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(
            tr(
                "An object has the key {name} twice, so killgate can't tell which value is right. Remove one of them.",
                name=quoted(twice),
            )
        )
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_dict_with_no_key_twice)
