"""A workbook's sheets, as rows of text."""

import io
import re
import struct
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from ...common.errors import KillgateError, fault
from . import ods
from .cell_text import SHEET_ERROR, as_text
from .text import open_bytes

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

# The library holds 32 bytes for each cell up to the last one, empty or not.
_MOST_CELLS = 20_000_000
_FILLED = rb' r="%s"[^>]*(?<!/)>(?!</)'
_FILLED_COLUMN = re.compile(_FILLED % rb"([A-Z]+)\d+")
_LAST_FILLED_ROW = re.compile(b"(?s).*" + _FILLED % rb"[A-Z]+(\d+)")
# A formula that gives "" has t="str", and an empty value. .NET libraries write <x:f> for <f>.
_UNCALCULATED = re.compile(
    rb' r="([A-Z]+)(\d+)"(?![^>]* t="str")[^>/]*><((?:\w+:)?)f[^<]*(?:</\3f>)?'
    rb"(?:<\3v ?/>|<\3v></|</\3c>)"
)
# XlsxWriter gives each formula the value 0, and asks Excel to calculate them all when it opens the
# workbook. Excel removes that request when it saves.
_ASKS_TO_CALCULATE = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
_FORMULA_OF_ZERO = re.compile(rb' r="([A-Z]+)(\d+)"[^>/]*><((?:\w+:)?)f[^<]*(?:</\3f>)?<\3v>0</')
# The record BrtWsDim: the first and last row, then the first and last column.
_XLSB_SPAN = re.compile(rb"(?s)\x94\x01\x10(.{16})")


@dataclass(frozen=True)
class Sheet:
    """`rows` start at A1 and have one width. Any error, such as #REF!, is `SHEET_ERROR` in them.

    `uncalculated` are the row and column, from 0, of each formula that has no value.
    """

    rows: Iterator[list[str]]
    uncalculated: set[tuple[int, int]] = field(default_factory=set)


def sheet_names(path: Path) -> list[str]:
    """The visible sheets, of which the first is the default one."""
    with _opened(path) as (content, parts):
        _check_ods(path, parts)
        is_visible = _is_visible(_book(content))
    return list(filter(is_visible.get, is_visible)) or list(is_visible)


def sheet(path: Path, choose: Callable[[list[str]], str]) -> Sheet:
    """The sheet that `choose` picks from all their names, the visible ones first."""
    with _opened(path) as (content, parts):
        surveys = _check_ods(path, parts)
        book, uncalculated = _book(content), set()
        is_visible = _is_visible(book)
        name = choose(sorted(is_visible, key=lambda name: not is_visible[name]))
        if surveys:
            return _ods_sheet(book.get_sheet_by_name(name, load_merged_cells=False), surveys[name])
        if parts and "xl/workbook.xml" in parts.namelist():
            uncalculated = _check_xlsx(path, parts, name)
        elif parts:
            _check_xlsb(path, parts)
        found = book.get_sheet_by_name(name, load_merged_cells=True)
    rows, merged = _rows(found, as_text), found.merged_cell_ranges
    return Sheet(_merged_down(rows, merged) if merged else rows, uncalculated)


def _rows(found: "CalamineSheet", text_of: Callable[[object], str]) -> Iterator[list[str]]:
    from python_calamine import CellError

    margin = [""] * (found.start or (0, 0))[1]
    for row in found.iter_rows(preserve_errors=True) if found.start else []:
        yield margin + [SHEET_ERROR if type(cell) is CellError else text_of(cell) for cell in row]


@contextmanager
def _opened(path: Path) -> Iterator[tuple[bytes, ZipFile | None]]:
    """The file's bytes, and its parts if it is a zip. The content tells the kind, not the name."""
    from python_calamine import CalamineError

    with open_bytes(path) as file:
        content = file.read()
    damage = (BadZipFile, zlib.error, ElementTree.ParseError, KeyError, ValueError)
    try:
        yield content, ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
    except (CalamineError, *damage) as error:
        raise KillgateError(
            f"{path.as_posix()} can't be read as a workbook: {error}. Open it in Excel and save "
            "it as .xlsx, with no password."
        ) from None


def _book(content: bytes) -> "CalamineWorkbook":
    from python_calamine import CalamineWorkbook

    return CalamineWorkbook.from_filelike(io.BytesIO(content))


def _is_visible(book: "CalamineWorkbook") -> dict[str, bool]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = (s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet)
    return {s.name: s.visible == SheetVisibleEnum.Visible for s in sheets}


def _merged_down(
    rows: Iterable[list[str]], merged: Iterable[tuple[tuple[int, int], tuple[int, int]]]
) -> Iterator[list[str]]:
    """The rows as people see them: a cell that is merged down is in each, not just the top one."""
    starting = defaultdict(list)
    for (top, column), (bottom, _) in merged:
        starting[top].append((column, bottom))
    carried: list[tuple[int, int, str]] = []
    for number, row in enumerate(rows):
        carried = [cell for cell in carried if number <= cell[1]]
        for column, _, value in carried:
            row[column] = value
        carried += [(c, bottom, row[c]) for c, bottom in starting.get(number, ()) if c < len(row)]
        yield row


def _check_ods(path: Path, parts: ZipFile | None) -> dict[str, ods.SheetLayout]:
    """Refuses any sheet that spans too much, since the library loads them all at once.

    Gives each sheet's survey. Another kind of workbook has none.
    """
    if not parts or "content.xml" not in parts.namelist():
        return {}
    surveys = ods.surveys(parts.open("content.xml"))
    for survey in surveys.values():
        _limit_span(path, survey.height, survey.width)
    return surveys


def _ods_sheet(found: "CalamineSheet", survey: ods.SheetLayout) -> Sheet:
    rows = [[""] * survey.width for _ in range(survey.height)]
    for row, cells in zip(rows, _rows(found, _ods_text), strict=False):
        row[: len(cells)] = cells[: survey.width]
    for block, text in survey.corrections.items():
        for number, column in block.places():
            rows[number][column] = text
    uncalculated = {place for block in survey.uncalculated for place in block.places()}
    return Sheet(_merged_down(rows, survey.merged), uncalculated)


def _ods_text(cell: object) -> str:
    """A time of midnight is only its date, as the library gives it for Excel's formats."""
    return str(cell).removesuffix(" 00:00:00") if type(cell) is datetime else as_text(cell)


def _check_xlsx(path: Path, parts: ZipFile, name: str) -> set[tuple[int, int]]:
    """Refuses a sheet that spans too much. Gives the places of its formulas with no value."""
    book = parts.read("xl/workbook.xml")
    sheets = ElementTree.fromstring(book).iterfind(".//{*}sheet")
    keys = {entry.get("name"): entry.attrib for entry in sheets}[name]
    [link] = [value for key, value in keys.items() if key.endswith("}id")]
    links = ElementTree.fromstring(parts.read("xl/_rels/workbook.xml.rels"))
    target = {entry.get("Id"): entry.get("Target", "") for entry in links}[link]
    height, columns, uncalculated, piece = 0, set(), set(), b""
    with parts.open(target[1:] if target.startswith("/") else f"xl/{target}") as part:
        while more := part.read(2**22):
            # The pieces overlap by more than the longest formula.
            piece = piece[-(2**16) :] + more
            columns.update(_FILLED_COLUMN.findall(piece))
            if last := _LAST_FILLED_ROW.match(piece):
                height = max(height, int(last[1]))
            if b"<f" in piece or b":f" in piece:
                uncalculated.update(_UNCALCULATED.findall(piece))
                if _ASKS_TO_CALCULATE.search(book):
                    uncalculated.update(_FORMULA_OF_ZERO.findall(piece))
    _limit_span(path, height, max(map(_column_number, columns), default=0))
    return {(int(row) - 1, _column_number(letters) - 1) for letters, row, _ in uncalculated}


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0)


def _check_xlsb(path: Path, parts: ZipFile) -> None:
    for name in parts.namelist():
        if name.startswith("xl/worksheets/sheet") and (
            span := _XLSB_SPAN.search(parts.open(name).read(1024))
        ):
            _, row, _, column = struct.unpack("<4I", span[1])
            _limit_span(path, row + 1, column + 1)


def _limit_span(path: Path, height: int, width: int) -> None:
    if height * width > _MOST_CELLS:
        summary = (
            f"{path.as_posix()}: a sheet reaches to row {height:,} and column {width:,}, which is "
            f"over the limit of {_MOST_CELLS:,} cells."
        )
        fix = (
            "if a stray cell lies far from the table (Ctrl+End goes there), delete its row and "
            "column. If the table is that large, save it as CSV."
        )
        raise KillgateError(fault(summary, [], fix))
