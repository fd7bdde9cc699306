"""What an input is, before any config says: its format, its columns and their values."""

import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from ...common import limits
from ...common.errors import KillgateError
from ...common.names import fold, spelling
from ...config import Labels
from ...config.inputs import Format
from ...engine import DuckDB
from ...inputs import files, formats
from ...inputs.boxes.annotation import PARSERS
from ...inputs.cleaning import ANY_HAZARD, as_id, as_number, tidy
from ...inputs.readers import excel, header
from ...inputs.readers.layout import SEPARATORS, records
from ...inputs.readers.text import bounded_lines, open_text
from ...inputs.table import Request
from .vocabulary import KNOWN, VERDICTS, word

_MOST_COLUMNS = 200
_MOST_IDS = 50_000


@dataclass(frozen=True)
class Profile:
    """`values` are the commonest first, and empty where they are too many to be classes."""

    cell: str
    distinct: int
    span: tuple[float, float] | None
    values: list[str]

    @property
    def has_fractions(self) -> bool:
        return self.span is not None and any("." in value or "," in value for value in self.values)


@dataclass
class Peek:
    """`keys` are the config's keys for reading it. Annotation formats have no `columns`."""

    engine: DuckDB
    keys: dict[str, Any]
    format: Format
    table: str = ""
    rows: int = 0
    columns: dict[str, Profile] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        return Path(self.keys["path"])

    def pairs(self, key: str, column: str) -> list[tuple[str, str]]:
        """Ids with their values, by file name, so that two long inputs give the same samples."""
        name, value = as_id(self.columns[key].cell, ANY_HAZARD), self.columns[column].cell
        found = self.engine.rows(f"""SELECT DISTINCT {name} AS id, coalesce({value}, '') FROM {self.table}
            WHERE id <> '' ORDER BY parse_filename(id, true), id LIMIT {_MOST_IDS}""")
        return [(name, value) for name, value in found]

    def ids(self, column: str) -> list[str]:
        return list(dict(self.pairs(column, column)))


def peek(engine: DuckDB, role: str, path: str, encoding: str | None) -> Peek:
    keys: dict[str, Any] = {"path": path}
    paths = files.matches(role, Labels.model_validate(keys))
    if kind := _annotation_format(paths[0]):
        return Peek(engine, keys | {"format": kind}, kind)
    if paths[0].suffix.lower() == ".manifest":
        keys["format"] = "jsonl"
    kind, found, _ = files.local_listing(role, Labels.model_validate(keys))
    if encoding and kind in {"csv", "json", "jsonl"} and not _is_utf8(paths[0]):
        keys["encoding"] = encoding
    source = Labels.model_validate(keys)
    request = Request(role, source, found, {}, {})
    if kind in {"csv", "excel"}:
        keys |= _find_header(request, kind)
    else:
        keys["columns"] = formats.READERS[kind](engine, request).header
    names = [name.strip() for name in keys.pop("columns")]
    unique = [name for name in names if name and list(map(fold, names)).count(fold(name)) == 1]
    wanted = dict.fromkeys(unique[:_MOST_COLUMNS], role)
    request = Request(role, Labels.model_validate(keys), request.files, wanted, {}, careful=True)
    table = formats.READERS[kind](engine, request)
    name = engine.keep(table.sql)
    [(rows,)] = engine.rows(f"SELECT count(*) FROM {name}")
    if not rows:
        raise header.no_rows(path)
    columns = {column: _profile(engine, name, table.column(column)) for column in wanted}
    return Peek(engine, keys, kind, name, rows, columns)


def _is_utf8(path: Path) -> bool:
    """--encoding is for the input that needs it: the model's own file is seldom in GBK."""
    try:
        with open_text(path) as file:
            return all("\0" not in line for line in file)
    except KillgateError:
        return False


def _annotation_format(path: Path) -> Format | None:
    if not path.is_dir():
        if path.suffix.lower() != ".json":
            return None
        content = path.read_bytes()
        is_coco = b'"bbox"' in content and b'"image_id"' in content
        return (
            "coco" if is_coco or (b'"annotations"' in content and b'"images"' in content) else None
        )
    kinds: tuple[Format, ...] = ("voc", "labelme", "yolo")
    for kind in kinds:
        names = [name for name in files.members(path, kind) if not name.endswith("classes.txt")]
        try:
            for name in names[:3]:
                PARSERS[kind]((path / name).read_text("utf-8-sig", "replace"), path, True)
        except KillgateError:
            continue
        if names:
            return kind
    return None


def _find_header(request: Request, kind: Format) -> dict[str, Any]:
    path = request.files[0]
    if kind == "excel":
        sheets = excel.sheet_names(path)
        options = {}
        for sheet in sheets:
            source = request.source.model_copy(update={"sheet": sheet})
            cells = excel.sheet_cells(Request(request.role, source, [path], {}, {}), path)
            options[sheet] = [
                list(map(excel.as_text, row)) for row in cells[: header.SEARCHED_ROWS]
            ]
    else:
        with open_text(path, request.source.codec, request.role) as file:
            head = list(islice(bounded_lines(file, path), header.SEARCHED_ROWS))
        options = {s: [row for _, row in records(head, s)] for s in (*SEPARATORS, "whitespace")}
    options = {
        key: [row for row in rows if not header.is_empty(row)] for key, rows in options.items()
    }
    if not any(options.values()):
        raise header.no_rows(path.as_posix())

    def fit(key: str) -> tuple[bool, bool, int]:
        rows = options[key] or [[]]
        return len(rows[-1]) > 1, key != "whitespace", max(map(_known_names, rows))

    best = max(options, key=fit)
    rows = options[best]
    keys: dict[str, Any] = {"separator": best} if best == "whitespace" and kind == "csv" else {}
    if kind == "excel" and len(options) > 1:
        keys["sheet"] = best
    # pandas leaves the name of its index column blank.
    filled = min(sum(map(bool, rows[-1])), max(2, sum(map(bool, rows[-1])) - 1))
    widest = [row for row in rows if sum(map(bool, row)) >= filled]
    names = max(rows, key=_known_names) if max(map(_known_names, rows)) > 1 else widest[0]
    if _looks_like_a_sample(names, rows):
        return keys | {"header": False, "columns": header.numbers(len(names))}
    return keys | {"columns": names}


def _known_names(row: list[str]) -> int:
    return len({word(cell) for cell in row} & KNOWN)


def _looks_like_a_sample(names: list[str], rows: list[list[str]]) -> bool:
    others = [row for row in rows if row is not names and len(row) == len(names)]
    recurs = any(cell and cell == row[index] for row in others for index, cell in enumerate(names))
    files_or_numbers = any(
        re.fullmatch(r".*\.(png|jpe?g|bmp|tiff?|wav)|-?[\d.]+", c, re.I) for c in names
    )
    verdicts = any(word(cell) in VERDICTS for cell in names)
    return _known_names(names) < 2 and (
        recurs or files_or_numbers or (verdicts and not _known_names(names))
    )


def _profile(engine: DuckDB, table: str, cell: str) -> Profile:
    [(distinct, numeric, low, high)] = engine.rows(f"""
        SELECT count(DISTINCT {cell}), count(number) = count(*), min(number), max(number)
        FROM (SELECT {cell}, {as_number(cell)} AS number FROM {table})""")
    values: dict[str, str] = {}
    if distinct <= limits.CLASSES:
        for (value,) in engine.rows(f"""SELECT {tidy(cell, ANY_HAZARD)} AS value FROM {table}
                WHERE value <> '' GROUP BY 1 ORDER BY count(*) DESC, 1"""):
            values.setdefault(fold(value), spelling(value))
    return Profile(cell, distinct, (low, high) if numeric else None, list(values.values()))
