"""Delimited text. A clean UTF-8 file goes straight to the engine."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from ...engine import DuckDB, sql
from ...engine.duck import file_name, scan_csv
from .. import table
from ..cleaning import Hazards, hazards_in, tidy
from ..table import Cells, Request
from .header import is_empty
from .layout import Layout, find_layout, records
from .repair import Repair
from .text import copy_as_utf8, is_gzip, open_text

_NARROW = 20
# Stops the scan, so that the file is read again by `Repair`.
_NEEDS_REPAIR = "error('needs a closer look')"


def read(engine: DuckDB, request: Request) -> Cells:
    first = find_layout(request, request.files[0])
    request = request.settled(dict(first.wanted))
    layouts = {request.files[0]: first}
    layouts |= {path: find_layout(request, path) for path in request.files[1:]}
    if request.careful or not all(map(_suits_the_engine, layouts.values())):
        repair = Repair(request)
        mended = table.staged(
            engine, first.header, request.needed, repair.rows(layouts), table.lines
        )
        return replace(mended, multiline_records=repair.multiline_records)

    # Shards may order their columns differently, so only equal layouts share a scan.
    scans: dict[Layout, dict[Path, Path]] = defaultdict(dict)
    for path, layout in layouts.items():
        direct = request.source.encoding == "utf-8" and layout.lines_above == request.source.header
        if direct and not is_gzip(path):
            scans[layout][path] = path
        else:
            scans[replace(layout, lines_above=0)][_body(engine, request, path, layout)] = path
    hazards = frozenset[str]().union(
        *(hazards_in(path) for files in scans.values() for path in files)
    )
    queries = [_scan(layout, files, hazards) for layout, files in scans.items()]
    columns = table.column_names(request.needed)
    in_order = sql.union(
        f"SELECT *, row_number() OVER () AS seen FROM ({query})" for query in queries
    )
    numbered = f"SELECT *, row_number() OVER (PARTITION BY file ORDER BY seen) AS position FROM ({in_order})"
    places = partial(find_lines, request, layouts)
    return Cells(first.header, columns, sql.union(queries), numbered, places, hazards=hazards)


def _suits_the_engine(layout: Layout) -> bool:
    # In a file of one column, the engine can't tell an empty line from a blank value.
    return layout.separator.isascii() and len(layout.separator) == 1 and len(layout.header) > 1


def _body(engine: DuckDB, request: Request, path: Path, layout: Layout) -> Path:
    """A UTF-8 copy of the rows alone. The engine's own `skip` counts records, not lines."""
    with open_text(path, request.source.codec, request.role) as file:
        for _ in range(layout.lines_above):
            file.readline()
        return copy_as_utf8(file, engine.new_file())


def _scan(layout: Layout, files: dict[Path, Path], hazards: Hazards) -> str:
    fields = [f"f{index}" for index in range(len(layout.header))]
    wanted = [fields[index] for _, index in layout.wanted]
    # Reading all of a wide file's columns, just to know an empty row, would slow every run.
    empty_row = _blank(fields, hazards) if len(fields) <= _NARROW else _NEEDS_REPAIR
    kept = f"CASE WHEN {_blank(wanted or fields, hazards)} THEN NOT {empty_row} ELSE TRUE END"
    if '"' in hazards:
        spanning = (f"contains({field}, chr({end}))" for field in fields for end in (10, 13))
        kept = f"CASE WHEN {sql.any_of(spanning)} THEN {_NEEDS_REPAIR} ELSE {kept} END"
    options = f"header = {bool(layout.lines_above)}, compression = 'none'"
    cells = "".join(f", {field} AS c{index}" for index, field in enumerate(wanted))
    return f"""
        SELECT {file_name(files.values())} AS file{cells}
        FROM {scan_csv(files, dict.fromkeys(fields, "VARCHAR"), layout.separator, options)}
        WHERE {kept}"""


def _blank(fields: list[str], hazards: Hazards) -> str:
    """One plain comparison settles it for most rows."""
    maybe = f"coalesce({fields[0]}, '') NOT BETWEEN '!' AND '~~'"
    surely = " AND ".join(f"coalesce({tidy(field, hazards)}, '') = ''" for field in fields)
    return f"(CASE WHEN {maybe} THEN {surely} ELSE FALSE END)"


def find_lines(
    request: Request, layouts: dict[Path, Layout], file: str, positions: list[int]
) -> dict[int, str]:
    """The engine numbers records and passes over empty ones; people count lines."""
    layout = layouts[Path(file)]
    with open_text(Path(file), request.source.codec, request.role) as text:
        body = records(islice(text, layout.lines_above, None), layout.separator)
        filled = (layout.lines_above + read for read, fields in body if not is_empty(fields))
        return table.on_lines(table.rows(file, positions), filled)
