"""Reads a workbook's sheets, with python-calamine."""

import io
import re
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ...common.errors import KillgateError, fault
from ...common.language import tr
from ...common.names import fold
from ...config import ALL_SHEETS
from . import ods, xlsx
from .cell_text import SHEET_ERROR, as_text
from .text import open_bytes

# The library holds 32 bytes for each cell up to the last one, empty or not.
_MOST_CELLS = 20_000_000
# The record BrtWsDim of an .xlsb sheet: the first and last row, then the first and last column.
_XLSB_DIMENSIONS = re.compile(rb"(?s)\x94\x01\x10(.{16})")


@dataclass(frozen=True)
class Sheet:
    """A sheet's cells, as people see them.

    The `rows` start at A1, and all have the same width. Their cells may be numbers or dates, which
    `text_of` turns into text. `uncalculated` has the row and the column, counted from 0, of each
    formula that was never calculated. `merged` has the first and the last place of each merged cell.
    """

    rows: Iterator[list[Any]]
    uncalculated: set[ods.Place] = field(default_factory=set)
    merged: Sequence[tuple[ods.Place, ods.Place]] = ()


def text_of(cell: object) -> str:
    """Gives the text of a cell in `Sheet.rows`."""
    return SHEET_ERROR if type(cell) is CellError else as_text(cell)


@dataclass(frozen=True)
class Workbook:
    """An open workbook. Its kind is known from its content, because extensions are often wrong.

    `archive` is the file as a zip, which all kinds but .xls are. Only an .ods file has `ods_sheets`.
    """

    path: Path
    book: CalamineWorkbook
    archive: ZipFile | None
    ods_sheets: dict[str, ods.OdsSheet]

    @property
    def names(self) -> list[str]:
        """All the sheets, in the order of their tabs."""
        return list(_visibility_by_sheet(self.book))

    @property
    def visible_names(self) -> list[str]:
        """The visible sheets, or all the sheets if none is visible."""
        return list(filter(_visibility_by_sheet(self.book).get, self.names)) or self.names

    def chosen_names(self, wanted: Sequence[str]) -> list[str]:
        """Gives the sheets that the key `sheet` stands for, in the order of their tabs."""
        if not wanted:
            return self.visible_names[:1]
        folded = set(map(fold, [*wanted, *(self.visible_names if ALL_SHEETS in wanted else ())]))
        return [name for name in self.names if fold(name) in folded]

    def read_sheet(self, name: str) -> Sheet:
        path, book, archive = self.path, self.book, self.archive
        with _explained_damage(path):
            if self.ods_sheets:
                return _read_ods_sheet(book, name, self.ods_sheets[name])
            if archive and xlsx.WORKBOOK_PART in archive.namelist():
                found = xlsx.inspect_sheet(archive, name)
                _refuse_too_many_cells(path, found.height, found.width)
                # To find merged cells, the library parses the whole sheet a second time.
                sheet = _excel_sheet(book, name, may_be_merged=found.has_merged_cells)
                return replace(sheet, uncalculated=found.uncalculated)
            if archive:
                _refuse_large_xlsb_sheets(path, archive)
            return _excel_sheet(book, name, may_be_merged=True)


def open_workbook(path: Path) -> Workbook:
    with open_bytes(path) as file:
        content = file.read()
    with _explained_damage(path):
        archive = ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        ods_sheets = _inspect_ods(path, archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    if not _visibility_by_sheet(book):
        raise KillgateError(
            tr(
                "{file} has no sheet with cells. Check that it is the right workbook.",
                file=path.as_posix(),
            )
        )
    return Workbook(path, book, archive, ods_sheets)


@contextmanager
def _explained_damage(path: Path) -> Iterator[None]:
    damage = (BadZipFile, zlib.error, ElementTree.ParseError, KeyError, ValueError)
    try:
        yield
    except (CalamineError, *damage) as error:
        raise KillgateError(
            tr(
                "{file} can't be read as a workbook: {reason}. It may be damaged, or have a "
                "password. If another program exported it, it may really be a web page or a text "
                "file. Open it in Excel, and save it as .xlsx with no password.",
                file=path.as_posix(),
                reason=error,
            )
        ) from None


def _visibility_by_sheet(book: CalamineWorkbook) -> dict[str, bool]:
    sheets = (sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
    return {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}


def _excel_sheet(book: CalamineWorkbook, name: str, *, may_be_merged: bool) -> Sheet:
    sheet = book.get_sheet_by_name(name, load_merged_cells=may_be_merged)
    rows = _rows_from_a1(sheet)
    merged = sheet.merged_cell_ranges if may_be_merged else None
    return Sheet(_fill_merged_cells(rows, merged), merged=merged) if merged else Sheet(rows)


def _rows_from_a1(sheet: CalamineSheet) -> Iterator[list[Any]]:
    """Gives the rows with the empty columns on the left, which the library leaves out."""
    if not sheet.start:
        return iter([])
    margin: list[Any] = [""] * sheet.start[1]
    return (margin + row for row in sheet.iter_rows(preserve_errors=True))


def _fill_merged_cells(
    rows: Iterable[list[Any]], merged: Iterable[tuple[ods.Place, ods.Place]]
) -> Iterator[list[Any]]:
    """Repeats a cell that is merged over several rows in each of them. The file has it only once."""
    starting_at_row = defaultdict(list)
    for (top, column), (bottom, _) in merged:
        starting_at_row[top].append((column, bottom))
    open_cells: list[tuple[int, int, Any]] = []
    for number, row in enumerate(rows):
        open_cells = [
            (column, bottom, value) for column, bottom, value in open_cells if number <= bottom
        ]
        for column, _, value in open_cells:
            row[column] = value
        for column, bottom in starting_at_row.get(number, ()):
            if column < len(row):
                open_cells.append((column, bottom, row[column]))
        yield row


def _inspect_ods(path: Path, archive: ZipFile | None) -> dict[str, ods.OdsSheet]:
    """Gives what the XML shows of each sheet, or nothing if the workbook is no .ods file.

    It refuses the file if any sheet is too large, because the library loads them all at once.
    """
    if not archive or ods.CONTENT_PART not in archive.namelist():
        return {}
    sheets = ods.inspect_sheets(archive)
    for sheet in sheets.values():
        _refuse_too_many_cells(path, sheet.height, sheet.width)
    return sheets


def _read_ods_sheet(book: CalamineWorkbook, name: str, found: ods.OdsSheet) -> Sheet:
    """Reads the library's values, and corrects them with what was `found` in the XML."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = [[""] * found.width for _ in range(found.height)]
    for row, cells in zip(rows, _rows_from_a1(sheet), strict=False):
        row[: len(cells)] = map(_ods_text, cells[: found.width])
    for cell, text in found.corrections.items():
        for number, column in cell.places():
            rows[number][column] = text
    uncalculated = {place for cell in found.uncalculated for place in cell.places()}
    return Sheet(_fill_merged_cells(rows, found.merged), uncalculated, found.merged)


def _ods_text(cell: object) -> str:
    """Shows a time of midnight as only its date, as the library does for Excel's formats."""
    return str(cell).removesuffix(" 00:00:00") if type(cell) is datetime else text_of(cell)


def _refuse_large_xlsb_sheets(path: Path, archive: ZipFile) -> None:
    for name in archive.namelist():
        if name.startswith("xl/worksheets/sheet") and (
            dimensions := _XLSB_DIMENSIONS.search(archive.open(name).read(1024))
        ):
            _, last_row, _, last_column = struct.unpack("<4I", dimensions[1])
            _refuse_too_many_cells(path, last_row + 1, last_column + 1)


def _refuse_too_many_cells(path: Path, height: int, width: int) -> None:
    if height * width > _MOST_CELLS:
        summary = tr(
            "{file}: A sheet reaches to row {row:,} and column {column:,}. That is over the limit of {limit:,} cells.",
            file=path.as_posix(),
            row=height,
            column=width,
            limit=_MOST_CELLS,
        )
        fixes = [
            tr(
                "If a cell far from the table was filled in by mistake, delete its row and its "
                "column. In Excel, Ctrl+End goes to that cell."
            ),
            tr("If the table really is that large, save it as CSV."),
        ]
        raise KillgateError(fault(summary, [], fixes))
