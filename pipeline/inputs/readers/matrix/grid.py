"""The cells of a text file or a sheet, before anything is known about the matrix in them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ....common import limits
from ....common.errors import KillgateError, fault
from ....common.language import tr
from ....common.names import trimmed
from ... import table
from ...table import Request
from .. import header, layout
from ..ods import Place
from ..text import bounded_lines, not_text
from ..workbook import Sheet, text_of

# Besides its classes, a matrix may have titles, totals and notes.
_MOST_LINES = limits.CLASSES + header.HEAD_ROWS
# Stands for a formula that was saved without its value.
UNCALCULATED = "=?"
_NUMBER = re.compile(r"[-+−(]?[\d.,' ]*\d[\d.,' ]*(?:[eE][-+]?\d+)?[%％)]?")


class GridRow(NamedTuple):
    """A row that isn't empty. `number` counts from 1, as the user's editor does."""

    number: int
    cells: list[str]
    follows_an_empty_row: bool


@dataclass(frozen=True)
class Grid:
    """`file` names the file in messages, with the sheet if there are several.

    `noun` is what the user's program calls a row: a line or a row. `merged` is as in `Sheet`.
    """

    file: str
    noun: str
    rows: Sequence[GridRow]
    merged: Sequence[tuple[Place, Place]] = ()

    @property
    def width(self) -> int:
        return max((len(row.cells) for row in self.rows), default=0)

    def cell(self, row: int, column: int) -> str:
        """Gives a blank for a place outside the grid."""
        cells = self.rows[row].cells if 0 <= row < len(self.rows) else []
        return cells[column] if 0 <= column < len(cells) else ""

    def place(self, row: int) -> str:
        return f"{self.file}, {self.row_name(row)}"

    def row_name(self, row: int) -> str:
        return table.place(self.noun, self.rows[row].number)


def is_a_number(cell: str) -> bool:
    """True of a count, and also of a share, a negative number or a formula."""
    return cell == UNCALCULATED or bool(_NUMBER.fullmatch(cell[:100]))


def is_a_word(cell: str) -> bool:
    return any(map(str.isalnum, cell)) and not is_a_number(cell)


def sheet_grid(title: str, top: list[list[str]], rest: Sheet, skip: int) -> Grid:
    """`top` are the rows that were already taken from the sheet, from `skip` on."""
    return Grid(title, "row", _filled_rows(title, _sheet_rows(top, rest, skip)), rest.merged)


def text_grids(request: Request, path: Path) -> list[Grid]:
    """Gives a grid for each separator that the file may have."""
    file, source = path.as_posix(), request.source
    with request.open_text(path) as text:
        filled_or_not = islice(bounded_lines(text, path), source.skip, None)
        lines = list(_at_most_a_matrix(file, filled_or_not))
    if "\0" in "".join(lines[:1]):
        raise not_text(path, source.codec, *request.roles)
    separators = [source.separator] if source.separator else layout.SEPARATORS
    return [
        Grid(file, "line", _filled_rows(file, _text_rows(file, lines, separator, source.skip)))
        for separator in separators
    ]


def _at_most_a_matrix(file: str, lines: Iterable[str]) -> Iterator[str]:
    filled = 0
    for line in lines:
        filled += any(map(str.isalnum, line))
        if filled > _MOST_LINES:
            raise _too_large(file)
        yield line


def _text_rows(
    file: str, lines: list[str], separator: str, skip: int
) -> Iterator[tuple[int, list[str]]]:
    takes_in_counts = re.compile(rf"\n[^\n]*{re.escape(separator)}\s*\d")
    start = skip + 1
    try:
        for lines_read, fields in layout.records(lines, separator):
            if any(map(takes_in_counts.search, fields)):
                raise _stray_quote(file, start)
            yield start, fields
            start = skip + lines_read + 1
    except csv.Error:
        raise _stray_quote(file, start) from None


def _sheet_rows(top: list[list[str]], sheet: Sheet, skip: int) -> Iterator[tuple[int, list[str]]]:
    for index, row in enumerate(chain(top, sheet.rows), skip):
        cells = [
            UNCALCULATED if (index, column) in sheet.uncalculated else text_of(cell)
            for column, cell in enumerate(row)
        ]
        yield index + 1, cells


def _filled_rows(file: str, numbered: Iterable[tuple[int, list[str]]]) -> list[GridRow]:
    rows: list[GridRow] = []
    was_empty = False
    for number, cells in numbered:
        is_empty = header.is_empty(cells)
        if not is_empty:
            if len(rows) == _MOST_LINES or not header.is_empty(cells[_MOST_LINES:]):
                raise _too_large(file)
            rows.append(GridRow(number, list(map(trimmed, cells[:_MOST_LINES])), was_empty))
        was_empty = is_empty
    return rows


def _stray_quote(file: str, line: int) -> KillgateError:
    return KillgateError(
        tr(
            "{file}, line {line}: a stray quote makes the rows below it part of one cell. Remove the quote.",
            file=file,
            line=line,
        )
    )


def _too_large(file: str) -> KillgateError:
    summary = tr(
        "{file} is too large for a matrix, which has at most {most:,} classes.",
        file=file,
        most=limits.CLASSES,
    )
    return KillgateError(
        fault(summary, [], tr("If the file has a row for each sample, remove format: matrix."))
    )
