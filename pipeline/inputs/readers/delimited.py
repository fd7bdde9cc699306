"""Reads delimited text, such as CSV.

The engine reads a regular file directly. Any other file is read in Python, line by line.
"""

import csv
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...engine import DuckDB, sql
from ...engine.duck import file_name, scan_csv
from .. import table
from ..cleaning import is_blank
from ..table import Cells, Request
from .footer import WrongEnding, check_ending
from .header import is_empty
from .last_records import last_records
from .layout import TextLayout, find_layout, records
from .line_by_line import LineByLine
from .text import copy_as_utf8, is_packed

_MOST_FIELDS_CHECKED = 20
# The engine's memory grows with the columns, whether they are wanted or not.
_WIDEST_IN_ENGINE = 2_000
# Stops the scan, so that the file is read again with `careful`.
_READ_AGAIN = "error('needs a closer look')"  # no message
# In ASCII text, only these call for cleaning. A value with a line break goes to `LineByLine`.
_NEED_CLEANING = b" \t\\\0#"


class _ByteSearch(NamedTuple):
    """What a search of the bytes has shown."""

    is_clean: bool
    has_quotes: bool


def read(engine: DuckDB, request: Request) -> Cells:
    first = find_layout(request, request.files[0])
    request = request.settled(dict(first.wanted))
    layouts = {request.files[0]: first}
    layouts |= {path: find_layout(request, path) for path in request.files[1:]}
    header = table.all_headings(layout.header for layout in layouts.values())
    if request.careful or not all(map(_suits_the_engine, layouts.values())):
        return _read_line_by_line(engine, request, header, layouts)

    # Shards may order their columns differently, so only equal layouts share a scan. Each scan
    # maps the files that the engine reads, which may be copies, to the user's files.
    scans: dict[TextLayout, dict[Path, Path]] = defaultdict(dict)
    offers = []
    for path, found in layouts.items():
        readable, layout = _file_for_the_engine(engine, request, path, found)
        scans[layout][readable] = path
        try:
            offers.append(_end_at_last_sample(request, path, readable, layout))
        except (WrongEnding, csv.Error):
            # The slower reader finds the same fault, and can name its line.
            return _read_line_by_line(engine, request, header, layouts)
    contents = {layout: _search_bytes(files, layout.separator) for layout, files in scans.items()}
    is_clean = all(content.is_clean for content in contents.values())
    queries = [
        _scan(layout, files, has_quotes=contents[layout].has_quotes)
        for layout, files in scans.items()
    ]
    columns = table.column_names(request.needed)
    in_order = sql.union(
        f"SELECT *, row_number() OVER () AS seen FROM ({query})" for query in queries
    )
    numbered = f"SELECT *, row_number() OVER (PARTITION BY file ORDER BY seen) AS position FROM ({in_order})"
    places = partial(_find_lines, request, layouts)
    return Cells(
        header,
        columns,
        sql.union(queries),
        numbered,
        places,
        is_clean=is_clean,
        is_quick_to_read=True,
        footer_offer=next(filter(None, offers), ""),
    )


def _read_line_by_line(
    engine: DuckDB, request: Request, header: list[str], layouts: dict[Path, TextLayout]
) -> Cells:
    reader = LineByLine(request)
    cells = table.staged(engine, header, request.needed, reader.rows(layouts), table.lines)
    return replace(
        cells, multiline_records=reader.multiline_records, footer_offer=reader.footer_offer
    )


def _file_for_the_engine(
    engine: DuckDB, request: Request, path: Path, layout: TextLayout
) -> tuple[Path, TextLayout]:
    """Gives the file itself if the engine can read all of it, and otherwise a copy of its rows."""
    source = request.source
    has_only_the_table = layout.lines_above == (1 if source.header else 0) and not source.skip_last
    if has_only_the_table and source.encoding == "utf-8" and not is_packed(path):
        return path, layout
    return _copy_of_rows(engine, request, path, layout), replace(layout, lines_above=0)


def _end_at_last_sample(request: Request, path: Path, readable: Path, layout: TextLayout) -> str:
    """Checks the last rows, and cuts those of `skip_last` off the copy. See `check_ending`."""

    def read_from(offset: int) -> bytes:
        with readable.open("rb") as file:
            file.seek(offset)
            return file.read()

    last = last_records(request, layout, readable.stat().st_size, read_from)
    if readable != path:
        os.truncate(readable, last.kept_bytes)
    return check_ending(request, path.as_posix(), layout.wanted, last.rows)


def _search_bytes(files: Iterable[Path], separator: str) -> _ByteSearch:
    """Searches the files' bytes, which is several times quicker than asking of each cell."""
    unseen, is_ascii = {*_NEED_CLEANING, ord('"')}, True
    for path in files:
        # Small enough to stay in the processor's cache through all the searches.
        piece = bytearray(2**18)
        with path.open("rb", buffering=0) as file:
            while size := file.readinto(piece):
                del piece[size:]
                unseen = {byte for byte in unseen if byte not in piece}
                is_ascii = is_ascii and piece.isascii()
    has_quotes = ord('"') not in unseen
    if not has_quotes:
        # Only a quoted cell can hold the separator, which may be a tab or a space.
        unseen.add(ord(separator))
    return _ByteSearch(is_ascii and unseen.issuperset(_NEED_CLEANING), has_quotes)


def _suits_the_engine(layout: TextLayout) -> bool:
    # In a file of one column, the engine can't tell an empty line from a blank value.
    fits = 1 < len(layout.header) <= _WIDEST_IN_ENGINE
    return fits and layout.separator.isascii() and len(layout.separator) == 1


def _copy_of_rows(engine: DuckDB, request: Request, path: Path, layout: TextLayout) -> Path:
    """Copies the lines below the header to a file in UTF-8.

    The engine's own `skip` won't do, because it counts records and not lines.
    """
    with request.open_text(path) as file:
        for _ in range(layout.lines_above):
            file.readline()
        return copy_as_utf8(file, engine.new_file())


def _scan(layout: TextLayout, files: dict[Path, Path], *, has_quotes: bool) -> str:
    """Gives SQL that reads the wanted columns of these files, and leaves out the empty rows."""
    fields = [f"f{index}" for index in range(len(layout.header))]
    wanted = [fields[index] for _, index in layout.wanted]
    # To look at all the columns of a wide file, only to recognise an empty row, would slow every run.
    empty_row = _all_blank(fields) if len(fields) <= _MOST_FIELDS_CHECKED else _READ_AGAIN
    kept = f"CASE WHEN {_all_blank(wanted or fields)} THEN NOT {empty_row} ELSE TRUE END"
    if has_quotes:
        has_line_break = (f"contains({name}, chr({end}))" for name in fields for end in (10, 13))
        kept = f"CASE WHEN {sql.any_of(has_line_break)} THEN {_READ_AGAIN} ELSE {kept} END"
    options = f"header = {bool(layout.lines_above)}, compression = 'none'"
    cells = "".join(f", {name} AS c{index}" for index, name in enumerate(wanted))
    return f"""
        SELECT {file_name(files.values())} AS file{cells}
        FROM {scan_csv(files, dict.fromkeys(fields, "VARCHAR"), layout.separator, options)}
        WHERE {kept}"""


def _all_blank(fields: list[str]) -> str:
    """Gives SQL for whether all these fields are blank. The first field settles it for most rows."""
    first, *others = map(is_blank, fields)
    return f"(CASE WHEN {first} THEN {' AND '.join(others) or 'TRUE'} ELSE FALSE END)"


def _find_lines(
    request: Request, layouts: dict[Path, TextLayout], file: str, positions: list[int]
) -> dict[int, str]:
    """Names the line of each position. A position counts only the records that aren't empty."""
    layout = layouts[Path(file)]
    with request.open_text(Path(file)) as text:
        body = records(islice(text, layout.lines_above, None), layout.separator)
        filled = (layout.lines_above + count for count, fields in body if not is_empty(fields))
        return table.on_lines(table.rows(file, positions), filled)
