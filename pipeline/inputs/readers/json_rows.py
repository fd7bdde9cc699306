"""JSON (a list of objects) and JSON Lines."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ...common.errors import KillgateError
from ...engine import DuckDB, UnreadableRows, sql
from ...engine.duck import paths
from .. import table
from ..table import Cells, Request
from . import header
from .text import copy_as_utf8, is_gzip, open_bytes, open_text

_SAMPLED_RECORDS = 200


def read(engine: DuckDB, request: Request) -> Cells:
    queries = []
    for path in request.files:
        if request.careful:
            _check_syntax(request, path)
        scan = _scan(engine, request, path)
        pointers = _pointers(engine, scan, path)
        hint = " A COCO file needs format: coco." if "annotations" in pointers else ""
        found = request.find(
            list(pointers), path.as_posix(), hint or " Give one object for each sample."
        )
        request = request.settled(found)
        wanted = [list(pointers.values())[index] for index in found.values()]
        queries.append(f"""
            SELECT {sql.text(path.as_posix())} AS file, json_extract(json, [{sql.texts(wanted)}]) AS cells,
                {_respelt(wanted)} AS respelt
            FROM {scan}""")
    columns = table.column_names(request.needed)
    cells = "".join(
        f", {_as_text(f'cells[{n}]')} AS {c}" for n, c in enumerate(columns.values(), 1)
    )
    # Parsing is most of the cost, so it is done once.
    name = engine.keep(f"SELECT file, respelt{cells} FROM ({sql.union(queries)})")
    for file, key in engine.rows(
        f"SELECT file, respelt FROM {name} WHERE respelt <> '' ORDER BY ALL LIMIT 1"
    ):
        raise KillgateError(f"{file} writes the key {key} in more than one letter case. Use one.")
    numbered = sql.union(
        f"SELECT file, row_number() OVER () AS position{cells} FROM ({q})" for q in queries
    )
    return Cells(
        list(pointers), columns, f"SELECT * FROM {name}", numbered, partial(_places, request)
    )


def _respelt(pointers: list[str]) -> str:
    """A key that a record has only in another letter case, and would otherwise seem to lack."""
    branches = " ".join(
        f"""WHEN CASE WHEN cells[{number}] IS NULL
            THEN TRY(json_exists(lower(json), lower({sql.text(pointer)}))) END THEN {sql.text(pointer[1:])}"""
        for number, pointer in enumerate(pointers, 1)
    )
    return f"CASE WHEN FALSE THEN NULL {branches} END"


def _as_text(value: str) -> str:
    """Numbers keep their digits: as doubles, two long ids could become one.

    A list, an object or the NaN that Python writes for a missing value is blank.
    """
    raw = f"CAST({value} AS VARCHAR)"
    return f"""CASE WHEN starts_with({raw}, '"') OR {raw} = 'null' THEN json_extract_string({value}, '$')
        WHEN starts_with({raw}, '[') OR starts_with({raw}, '{{') OR {raw} = 'NaN' THEN NULL
        ELSE {as_digits(raw)} END"""


def as_digits(number: str) -> str:
    """SQL for a JSON number's text, with 7.0 as 7."""
    return f"CASE WHEN ends_with({number}, '.0') THEN left({number}, -2) ELSE {number} END"


def _scan(engine: DuckDB, request: Request, path: Path) -> str:
    with open_bytes(path) as file:
        plain = request.source.encoding == "utf-8" and file.read(1) in b"[{" and not is_gzip(path)
    shape = _shape(request, path)
    if request.careful or not plain:
        with open_text(path, request.source.codec, request.role) as text:
            path = copy_as_utf8(text, engine.new_file())
    if shape == "array":
        check_list_is_closed(path)
    return f"""read_json_objects({paths([path])}, format = '{shape}', hive_partitioning = false,
        compression = 'uncompressed')"""


def check_list_is_closed(path: Path) -> None:
    """The engine takes a list that was cut off after a comma for a whole one."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 2**16, 0))
        if not file.read().rstrip().endswith(b"]"):
            raise UnreadableRows("its list is never closed")


def _shape(request: Request, path: Path) -> str:
    with open_text(path, request.source.codec, request.role) as file:
        head = file.read(2**16).strip()
    if not head:
        raise header.no_rows(path.as_posix())
    if head.startswith("["):
        return "array"
    return "newline_delimited" if head.partition("\n")[0].rstrip().endswith("}") else "unstructured"


def _pointers(engine: DuckDB, scan: str, path: Path) -> dict[str, str]:
    """The dotted names in the first records, each with its JSON pointer."""
    sample = engine.rows(f"SELECT json FROM {scan} LIMIT {_SAMPLED_RECORDS}")
    if not sample:
        raise header.no_rows(path.as_posix())
    try:
        records = [
            json.loads(text or "null", object_pairs_hook=partial(_object, path))
            for (text,) in sample
        ]
    except ValueError as error:
        raise UnreadableRows(f"{path.as_posix()}: {error}") from None
    return {
        ".".join(keys): "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)
        for record in records
        for keys in _leaves(record, ())
    }


def _object(path: Path, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    if len(set(keys)) < len(keys):
        twice = max(keys, key=keys.count)
        raise KillgateError(
            f"{path.as_posix()}: an object has the key {twice!r} twice. Remove one."
        )
    return dict(pairs)


def _leaves(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if isinstance(value, list) and not any(isinstance(item, dict) for item in value):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        yield keys
        return
    for key, item in value.items():
        yield from _leaves(item, (*keys, str(key)))


def _check_syntax(request: Request, path: Path) -> None:
    by_line = _shape(request, path) == "newline_delimited"
    with open_text(path, request.source.codec, request.role) as file:
        for above, text in enumerate(file if by_line else [file.read()]):
            if text.strip():
                parse_json(text.rstrip(), path, above)


def parse_json(text: str, path: Path, lines_above: int = 0) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise KillgateError(
            f"{path.as_posix()}, line {lines_above + error.lineno}, column {error.colno} is not "
            f"valid JSON: {error.msg}. If the file was cut off, write it again."
        ) from None


def _places(request: Request, file: str, positions: list[int]) -> dict[int, str]:
    places = table.counted_as("record")(file, positions)
    if _shape(request, Path(file)) != "newline_delimited":
        return places
    with open_text(Path(file), request.source.codec, request.role) as text:
        return table.on_lines(places, (n for n, line in enumerate(text, 1) if line.strip()))
