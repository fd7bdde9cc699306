"""Finds what python-calamine doesn't tell about a sheet of an .xlsx file, in the sheet's XML.

The XML is searched with regular expressions, because a parser in Python would take several times
as long as the library takes to read the whole sheet.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from string import ascii_uppercase
from xml.etree import ElementTree
from zipfile import ZipFile

WORKBOOK_PART = "xl/workbook.xml"
_PIECE_BYTES = 2**20
# More than the longest formula, so that each cell is whole in at least one piece.
_OVERLAP_BYTES = 2**16

# A cell that has content, as in <c r="B7"><v>1</v></c>. A cell with only a format has none.
_FILLED_CELL = rb' r="%s"[^>]*(?<!/)>(?!</)'
_LAST_FILLED_ROW = re.compile(b"(?s).*" + _FILLED_CELL % rb"[A-Z]+(\d+)")
# .NET libraries write <x:f> for <f>.
_FORMULA_START = re.compile(rb"f(?<=[<:]f)")
# A formula that gives "" also has an empty value, but it has t="str".
_FORMULA_WITH_NO_VALUE = re.compile(
    rb' r="([A-Z]+)(\d+)"(?![^>]* t="str")[^>/]*><((?:\w+:)?)f[^<]*(?:</\3f>)?'
    rb"(?:<\3v ?/>|<\3v></|</\3c>)"
)
# XlsxWriter gives each formula the value 0, and asks Excel to calculate them all when it opens the
# workbook. Excel removes that request when it saves.
_ASKS_TO_CALCULATE = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
_FORMULA_WITH_ZERO = re.compile(rb' r="([A-Z]+)(\d+)"[^>/]*><((?:\w+:)?)f[^<]*(?:</\3f>)?<\3v>0</')


@dataclass(frozen=True)
class XlsxSheet:
    """What a sheet's XML shows, before the library loads the sheet.

    `height` and `width` reach from A1 to the last filled row and column. `uncalculated` has the
    row and the column, counted from 0, of each formula that was never calculated.
    """

    height: int
    width: int
    has_merged_cells: bool
    uncalculated: set[tuple[int, int]]


def inspect_sheet(archive: ZipFile, name: str) -> XlsxSheet:
    """Searches the XML of the sheet with this name."""
    asks_to_calculate = _ASKS_TO_CALCULATE.search(archive.read(WORKBOOK_PART))
    height, width, formulas, has_merged_cells = 0, 1, set(), False
    for piece in _overlapping_pieces(archive, _part_of_sheet(archive, name)):
        width = _last_filled_column(piece, at_least=width)
        if last_row := _LAST_FILLED_ROW.match(piece):
            height = max(height, int(last_row[1]))
        has_merged_cells |= b"mergeCell" in piece
        if _FORMULA_START.search(piece):
            formulas.update(_FORMULA_WITH_NO_VALUE.findall(piece))
            if asks_to_calculate:
                formulas.update(_FORMULA_WITH_ZERO.findall(piece))
    uncalculated = {(int(row) - 1, _column_number(letters) - 1) for letters, row, _ in formulas}
    return XlsxSheet(height, width, has_merged_cells, uncalculated)


def _part_of_sheet(archive: ZipFile, name: str) -> str:
    """Gives the path of a sheet's XML inside the zip, such as xl/worksheets/sheet1.xml."""
    sheets = ElementTree.fromstring(archive.read(WORKBOOK_PART)).iterfind(".//{*}sheet")
    attributes = {sheet.get("name"): sheet.attrib for sheet in sheets}[name]
    [link_id] = [value for key, value in attributes.items() if key.endswith("}id")]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {link.get("Id"): link.get("Target", "") for link in links}[link_id]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _overlapping_pieces(archive: ZipFile, part: str) -> Iterator[bytes]:
    piece = b""
    with archive.open(part) as file:
        while more := file.read(_PIECE_BYTES):
            piece = piece[-_OVERLAP_BYTES:] + more
            yield piece


def _last_filled_column(piece: bytes, at_least: int) -> int:
    # The search is much quicker if it skips the columns from A to the last one that is known.
    known = f"[A-{ascii_uppercase[:at_least][-1]}]".encode()
    columns = re.findall(_FILLED_CELL % (rb"(?!%s\d)([A-Z]+)\d+" % known), piece)
    return max([at_least, *map(_column_number, set(columns))])


def _column_number(letters: bytes) -> int:
    """Gives 1 for the column A, and 27 for AA."""
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
