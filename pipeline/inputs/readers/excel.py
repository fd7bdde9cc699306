"""Excel workbooks."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...common.errors import KillgateError, choices, quoted
from ...common.names import fold
from ...engine import DuckDB
from .. import table
from ..table import Cells, Request
from . import header
from .excel_errors import rows_with_errors

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

Grid = list[list[Any]]


def read(engine: DuckDB, request: Request) -> Cells:
    first = sheet_cells(request, request.files[0])
    _, names, found = find_header(request, request.files[0], first)
    request = request.settled(found)
    sheets = chain([first], (sheet_cells(request, path) for path in request.files[1:]))
    rows = (_rows(request, *pair) for pair in zip(request.files, sheets, strict=True))
    return table.staged(engine, names, request.needed, chain.from_iterable(rows), table.rows)


@contextmanager
def _workbook(path: Path) -> Iterator["CalamineWorkbook"]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        # From an open file, so that the content tells .xls from .xlsx, and not the extension.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            yield book
    except CalamineError as error:
        raise KillgateError(
            f"{path.as_posix()} can't be read as a workbook: {error}. Open it in Excel and save "
            "it as .xlsx, with no password."
        ) from None


def sheet_names(path: Path) -> list[str]:
    with _workbook(path) as book:
        return book.sheet_names


def sheet_cells(request: Request, path: Path) -> Grid:
    with _workbook(path) as book:
        name = _sheet_name(request, path, book.sheet_names)
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        cells: Grid = sheet.to_python(skip_empty_area=False)
        merged = sheet.merged_cell_ranges or []
    # A cell merged down several rows is stored in the top one, but people see it in all.
    for (top, column), (bottom, _) in merged:
        for row in cells[top + 1 : bottom + 1]:
            row[column : column + 1] = cells[top][column : column + 1]
    return cells


def _sheet_name(request: Request, path: Path, names: list[str]) -> str:
    wanted = request.source.sheet
    for name in names:
        if wanted is None or fold(name) == fold(wanted):
            return name
    raise KillgateError(
        f"{request.role}.sheet: {path.as_posix()} has no sheet {quoted(wanted or '')}. "
        + choices(wanted or "", names)
    )


def find_header(request: Request, path: Path, cells: Grid) -> tuple[int, list[str], dict[str, int]]:
    """The count of rows above the first sample, the header, and the wanted columns."""
    file, skip = path.as_posix(), request.source.skip
    head = [list(map(as_text, row)) for row in cells[skip : skip + 2 * header.SEARCHED_ROWS]]
    if all(map(header.is_empty, head)):
        raise KillgateError(
            f"{file} has no rows on this sheet. Set {request.role}.sheet to another."
        )
    if not request.source.header:
        names = header.numbers(len(head[0]))
        return skip, names, request.find(names, file)
    searched = head[: header.SEARCHED_ROWS]
    holding = [row for row in searched if request.holds_needed(row) and not header.is_empty(row)]
    names = holding[0] if holding else max(searched, key=lambda row: header.likeness(request, row))
    found = request.find(names, file, f" If they are on another sheet, set {request.role}.sheet.")
    start = head.index(names)
    header.refuse_rows_above(request, file, head, start)
    # A header merged down two rows now stands in both.
    while head[start + 1 :] and all(head[start + 1][i] == names[i] for i in found.values()):
        start += 1
    return skip + start + 1, names, found


def _rows(request: Request, path: Path, cells: Grid) -> Iterator[list[object]]:
    above, _, found = find_header(request, path, cells)
    file, indexes = path.as_posix(), list(found.values())
    errors = cache(lambda: rows_with_errors(path, _sheet_name(request, path, sheet_names(path))))
    for number, row in enumerate(cells[above:], above + 1):
        wanted = [as_text(row[index]) for index in indexes]
        if (
            not (header.is_empty(wanted) and header.is_empty(list(map(as_text, row))))
            or number in errors()
        ):
            yield [file, number, *wanted]


def as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
