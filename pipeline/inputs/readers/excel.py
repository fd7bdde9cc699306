"""The table on a workbook's sheet."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from ...common.errors import KillgateError, choices, fault, quoted
from ...common.names import fold
from ...engine import DuckDB
from .. import table
from ..table import Cells, Request
from . import header, workbook
from .cell_text import SHEET_ERROR
from .header import Header
from .workbook import Sheet


def read(engine: DuckDB, request: Request) -> Cells:
    return table.staged_shards(engine, request, _shard, table.rows)


def sheet_rows(request: Request, path: Path) -> Iterator[list[str]]:
    return _sheet(request, path).rows


def _sheet(request: Request, path: Path) -> Sheet:
    def choose(names: list[str]) -> str:
        wanted = request.source.sheet
        for name in names:
            if wanted is None or fold(name) == fold(wanted):
                return name
        raise KillgateError(
            f"{request.role}.sheet: {path.as_posix()} has no sheet {quoted(wanted or '')}. "
            + choices(wanted or "", names)
        )

    return workbook.sheet(path, choose)


def _shard(request: Request, path: Path) -> table.Shard:
    file, skip, sheet = path.as_posix(), request.source.skip, _sheet(request, path)
    head = list(islice(sheet.rows, skip, skip + header.HEAD_ROWS))
    found, wanted = _find_header(request, file, head)
    above, columns = skip + found.end, list(wanted.values())
    for row, column in sorted(sheet.uncalculated):
        if row >= above and column in columns:
            place = f"{file}, row {row + 1}, column {found.names[column]}"
            summary = f"{place}: a formula that has never been calculated."
            fix = "open the workbook in Excel or LibreOffice, recalculate it, and save it."
            raise KillgateError(fault(summary, [], fix))
    rows = (
        [file, number, *("" if row[column] == SHEET_ERROR else row[column] for column in columns)]
        for number, row in enumerate(chain(head[found.end :], sheet.rows), above + 1)
        if not header.is_empty(row)
    )
    return table.Shard(found.names, wanted, rows)


def _find_header(
    request: Request, file: str, head: list[list[str]]
) -> tuple[Header, dict[str, int]]:
    """The header among the first rows, and where the wanted columns stand in it."""
    role = request.role
    if all(map(header.is_empty, head)):
        raise KillgateError(f"{file} has no rows on this sheet. Set {role}.sheet to another.")
    if not request.source.header:
        names = header.numbered_names(len(head[0]))
        return Header(0, 0, names), request.find(names, file)
    single = [Header(n, n + 1, row) for n, row in enumerate(head[: header.SEARCHED_ROWS])]
    holding = (h for h in single if request.holds_needed(h.names) and not header.is_empty(h.names))
    found = next(holding, None) or max(
        single + header.of_two_rows(request, head), key=lambda h: header.likeness(request, h)
    )
    hint = f" If they are on another sheet, set {role}.sheet."
    hint += header.far_down_hint(role, len(head))
    wanted = request.find(found.names, file, hint)
    header.refuse_rows_above(request, file, head, found)
    # A header that is merged down stands in each of those rows.
    for row in head[found.end :]:
        if not wanted or any(row[i] != found.names[i] for i in wanted.values()):
            break
        found = found._replace(end=found.end + 1)
    return found, wanted
