"""Reads the table on a workbook's sheet."""

from collections.abc import Iterable, Iterator
from itertools import chain, compress, count, islice, repeat
from pathlib import Path
from typing import Any

from ...common.errors import KillgateError, choices, fault, quoted
from ...common.names import fold
from ...engine import DuckDB
from .. import table
from ..table import Cells, Request
from . import header, workbook
from .header import Header
from .workbook import Sheet, text_of

_BATCH_ROWS = 1024


def read(engine: DuckDB, request: Request) -> Cells:
    return table.staged_shards(engine, request, _read_workbook, table.rows)


def top_rows(request: Request, path: Path) -> list[list[str]]:
    """Gives the rows in which the header is looked for, from `skip` on."""
    return _take_top_rows(request, _chosen_sheet(request, path))


def _chosen_sheet(request: Request, path: Path) -> Sheet:
    """Reads the sheet that the key `sheet` names, or else the first visible one."""

    def choose(names: list[str]) -> str:
        wanted = request.source.sheet
        for name in names:
            if wanted is None or fold(name) == fold(wanted):
                return name
        raise KillgateError(
            f"{request.role}.sheet: {path.as_posix()} has no sheet {quoted(wanted or '')}. "
            + choices(wanted or "", names)
        )

    return workbook.read_sheet(path, choose)


def _take_top_rows(request: Request, sheet: Sheet) -> list[list[str]]:
    """Takes the first rows out of `sheet.rows`, which goes on with the row below them."""
    skip = request.source.skip
    return [_as_texts(row) for row in islice(sheet.rows, skip, skip + header.HEAD_ROWS)]


def _read_workbook(request: Request, path: Path) -> table.Shard:
    file, sheet = path.as_posix(), _chosen_sheet(request, path)
    top = _take_top_rows(request, sheet)
    found, wanted = _find_header(request, file, top)
    rows_above, columns = request.source.skip + found.end, list(wanted.values())
    for row, column in sorted(sheet.uncalculated):
        if row >= rows_above and column in columns:
            place = f"{file}, row {row + 1}, column {found.names[column]}"
            summary = f"{place}: a formula that has never been calculated."
            fix = "open the workbook in Excel or LibreOffice, recalculate it, and save it."
            raise KillgateError(fault(summary, [], fix))
    rows = _wanted_cells(file, chain(top[found.end :], sheet.rows), rows_above + 1, columns)
    return table.Shard(found.names, wanted, chain.from_iterable(rows))


def _wanted_cells(
    file: str, rows: Iterator[list[Any]], first_number: int, columns: list[int]
) -> Iterator[Iterable[tuple[object, ...]]]:
    """Gives batches of rows, each row with its file, its number and its wanted cells as text.

    Empty rows are left out. A batch is handled column by column, which is several times quicker
    than a loop over its rows.
    """
    while batch := list(islice(rows, _BATCH_ROWS)):
        texts = [_as_texts([row[column] for row in batch]) for column in columns]
        cells = zip(repeat(file, len(batch)), count(first_number), *texts, strict=False)
        first_number += len(batch)
        if texts and all(map(str.strip, texts[0])):
            yield cells
        else:
            yield compress(cells, [not header.is_empty(_as_texts(row)) for row in batch])


def _as_texts(cells: list[Any]) -> list[str]:
    return [cell if type(cell) is str else text_of(cell) for cell in cells]


def _find_header(
    request: Request, file: str, top: list[list[str]]
) -> tuple[Header, dict[str, int]]:
    """Gives the header among the first rows, and the index of each wanted column in it."""
    role = request.role
    if all(map(header.is_empty, top)):
        raise KillgateError(f"{file} has no rows on this sheet. Set {role}.sheet to another.")
    if not request.source.header:
        names = header.numbered_names(len(top[0]))
        return Header(0, 0, names), request.find(names, file)
    found = _likeliest_header(request, top)
    hint = f" If they are on another sheet, set {role}.sheet."
    hint += header.hint_to_look_lower(role, len(top))
    wanted = request.find(found.names, file, hint)
    header.refuse_samples_above(request, file, top, found)
    # A heading that is merged over several rows stands in each of them.
    for row in top[found.end :]:
        if not wanted or any(row[index] != found.names[index] for index in wanted.values()):
            break
        found = found._replace(end=found.end + 1)
    return found, wanted


def _likeliest_header(request: Request, top: list[list[str]]) -> Header:
    """Gives the first row that has the needed columns, or else the row or two that fit best."""
    of_one_row = [Header(n, n + 1, row) for n, row in enumerate(top[: header.SEARCHED_ROWS])]
    for candidate in of_one_row:
        if request.holds_needed(candidate.names) and not header.is_empty(candidate.names):
            return candidate
    candidates = of_one_row + header.two_row_candidates(request, top)
    return max(candidates, key=lambda candidate: header.suitability(request, candidate))
