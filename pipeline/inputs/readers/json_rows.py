"""Reads JSON and JSON Lines.

The engine reads a plain list of records, and a file with a record on each line. Python reads the
rest.
"""

import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ...common.errors import KillgateError, quoted
from ...common.language import tr
from ...common.names import fold
from ...engine import DuckDB, UnreadableRows, sql
from ...engine.duck import paths
from .. import table
from ..table import Cells, Request
from . import header, json_records
from .cell_text import SHEET_ERROR, as_text
from .json_records import SAMPLED_RECORDS, Keys, columns_of, parse_json, shape_of
from .text import copy_as_utf8, is_packed, open_bytes, open_text

_MOST_KEY_LISTS = 10_000


def read(engine: DuckDB, request: Request) -> Cells:
    shapes = {path: shape_of(request, path) for path in request.files}
    if not request.source.records and "document" not in shapes.values():
        # If the engine stops, Python reads the file, or says where the fault is.
        with suppress(UnreadableRows):
            return _read_in_engine(engine, request, shapes)
    places = partial(_name_places, request)
    return table.staged_shards(engine, request, request.files, _read_in_python, places)


def _find_columns(
    request: Request, path: Path, sample: list[Any]
) -> tuple[list[str], dict[str, Keys]]:
    """Gives the names of the columns in the first records, and the keys that lead to each wanted one."""
    if not sample:
        raise header.no_rows(path.as_posix())
    columns = columns_of(sample)
    names = list(columns)
    hints = [
        tr(
            "If each line of the file has lists with one item for each sample, set {settings}.",
            settings=request.in_each_role("records: '.'"),
        ),
        tr("If the file is a COCO file, set format: coco."),
        tr("If the file has another shape, save it with one object for each sample."),
    ]
    found = request.find(names, path.as_posix(), hints)
    return names, {name: columns[names[index]] for name, index in found.items()}


def _read_in_python(request: Request, path: Path) -> table.Shard:
    file, records = path.as_posix(), json_records.records(request, path)
    sample = list(islice(records, SAMPLED_RECORDS))
    names, wanted = _find_columns(request, path, sample)

    def cell(number: int, value: Any, keys: Keys) -> str:
        for key in keys:
            if isinstance(value, list):
                value = {str(index): item for index, item in enumerate(value)}
            if not isinstance(value, dict):
                return ""
            if _is_ambiguous(key, tuple(value)):
                raise KillgateError(
                    tr(
                        "{file}, {place}: The key {name} is written in several ways that differ "
                        "only in letter case (capital or small letters). killgate can't tell "
                        "which value to read. Write the key in the same way everywhere.",
                        file=file,
                        place=_name_places(request, file, [number])[number],
                        name=quoted(key),
                    )
                )
            value = value.get(key)
        if isinstance(value, list | dict):
            return SHEET_ERROR if value else ""
        is_nan = value != value
        return "" if value is None or is_nan else as_text(value)

    rows = (
        [file, number, *(cell(number, record, keys) for keys in wanted.values())]
        for number, record in enumerate(chain(sample, records), 1)
    )
    return table.Shard(names, wanted, rows)


@lru_cache(1024)
def _is_ambiguous(key: str, keys: Keys) -> bool:
    """Tells whether an object's `keys` hold this key twice, or in another letter case."""
    return [other for other in keys if fold(other) == fold(key)] not in ([], [key])


def _read_in_engine(engine: DuckDB, request: Request, shapes: dict[Path, str]) -> Cells:
    """Raises `UnreadableRows` if the file needs the closer look that Python gives it."""
    # `wanted_paths` has the keys that lead to each wanted value, and to each object around it.
    parsed, headers, wanted_paths = [], [], dict[Keys, None]()
    for path, shape in shapes.items():
        scan = _scan(engine, request, path, shape)
        sample = engine.rows(f"SELECT json FROM {scan} LIMIT {SAMPLED_RECORDS}")
        try:
            records = [parse_json(text or "null", path) for (text,) in sample]
        except KillgateError as error:
            raise UnreadableRows(str(error)) from None
        names, wanted = _find_columns(request, path, records)
        headers.append(names)
        request = request.settled(wanted)
        wanted_paths |= {keys[: n + 1]: None for keys in wanted.values() for n in range(len(keys))}
        parsed.append((path, f"json_extract(json, {_json_pointers(wanted.values())})", scan))
    parents = list(dict.fromkeys([(), *(keys[:-1] for keys in wanted_paths)]))
    columns = table.column_names(request.needed)
    cells = "".join(
        f", {_text_sql(f'cells[{n}]')} AS {c}" for n, c in enumerate(columns.values(), 1)
    )

    def query(extra: str) -> str:
        return sql.union(
            f"""SELECT {sql.text(path.as_posix())} AS file, {extra}{cells}
                FROM (SELECT json, {extracted} AS cells FROM {scan})"""
            for path, extracted, scan in parsed
        )

    # Parsing is most of the cost, so it is done once.
    kept = engine.keep(query(f"to_json(json_keys(json, {_json_pointers(parents)})) AS keys"))
    _require_unambiguous_keys(engine, kept, parents, wanted_paths)
    unordered = f"SELECT * EXCLUDE (keys) FROM {kept}"
    numbered = query("row_number() OVER () AS position")
    return Cells(
        table.all_headings(headers), columns, unordered, numbered, partial(_name_places, request)
    )


def _require_unambiguous_keys(
    engine: DuckDB, kept: str, parents: list[Keys], wanted_paths: Collection[Keys]
) -> None:
    """Stops if a record has a wanted key twice, or in another letter case.

    The column `keys` of the table `kept` lists, for each record, the keys of each of the `parents`.
    """
    key_lists = engine.rows(f"SELECT DISTINCT keys FROM {kept} LIMIT {_MOST_KEY_LISTS}")
    if len(key_lists) == _MOST_KEY_LISTS:
        # no message
        raise UnreadableRows("the records differ too much for their keys to be checked")
    for (text,) in key_lists:
        keys_by_parent = dict(zip(parents, json.loads(text or "[]"), strict=False))
        for path in wanted_paths:
            if _is_ambiguous(path[-1], tuple(keys_by_parent.get(path[:-1]) or ())):
                raise UnreadableRows("a key may be written twice")  # no message


def _json_pointers(places: Iterable[Keys]) -> str:
    """Gives SQL for a list of JSON pointers, such as /result/0/label."""
    escaped = ([key.replace("~", "~0").replace("/", "~1") for key in keys] for keys in places)
    return f"[{sql.texts('/'.join(['', *keys]) for keys in escaped)}]"


def _text_sql(value: str) -> str:
    """Gives SQL for a JSON value's text. Python's NaN, `[]` and `{}` are blank.

    Any other list or object is like a spreadsheet's error, so that `blank: good` can't make it good.
    Numbers keep their digits. As doubles, two long ids could become one.
    """
    raw = f"CAST({value} AS VARCHAR)"
    return f"""CASE WHEN starts_with({raw}, '"') OR {raw} = 'null' THEN json_extract_string({value}, '$')
        WHEN {raw} IN ('NaN', '[]', '{{}}') THEN NULL
        WHEN starts_with({raw}, '[') OR starts_with({raw}, '{{') THEN {sql.text(SHEET_ERROR)}
        ELSE {as_digits(raw)} END"""


def as_digits(number: str) -> str:
    """Gives SQL for a JSON number's text, with 7.0 as 7."""
    return f"CASE WHEN ends_with({number}, '.0') THEN left({number}, -2) ELSE {number} END"


def _scan(engine: DuckDB, request: Request, path: Path, shape: str) -> str:
    path = plain_json(engine, path, request.source.codec, *request.roles)
    if shape == "array":
        check_list_is_closed(path)
    return f"""read_json_objects({paths([path])}, format = '{shape}', hive_partitioning = false,
        compression = 'uncompressed')"""


def plain_json(engine: DuckDB, path: Path, codec: str, *roles: str) -> Path:
    """Gives the file if the engine can read it as it is. Otherwise gives an unpacked copy in UTF-8."""
    with open_bytes(path) as file:
        if codec == "utf-8-sig" and file.read(1) in b"[{" and not is_packed(path):
            return path
    with open_text(path, codec, *roles) as text:
        return copy_as_utf8(text, engine.new_file())


def check_list_is_closed(path: Path) -> None:
    """Refuses a list with no `]`. The engine wouldn't notice that it was cut off after a comma."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 2**16, 0))
        if not file.read().rstrip().endswith(b"]"):
            raise UnreadableRows(tr("Its list has no closing ], so the file may be cut off."))


def _name_places(request: Request, file: str, positions: list[int]) -> dict[int, str]:
    """Names each position for a message: as a line in JSON Lines, and otherwise as a record."""
    places = table.counted_as("record")(file, positions)
    if request.source.records or shape_of(request, Path(file)) != "newline_delimited":
        return places
    with request.open_text(Path(file)) as text:
        return table.on_lines(places, (n for n, line in enumerate(text, 1) if line.strip()))
