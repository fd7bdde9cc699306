"""Finds what python-calamine doesn't tell about the sheets of an .ods file, in the file's XML.

The library reads the values. It doesn't give merged cells or formulas, and it misreads three kinds
of cell, which `_record_cell` names. It also loads every sheet at once, so the sizes must be known
before it starts.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from .cell_text import SHEET_ERROR

_OFFICE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text")
)
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_VALUES = {
    f"{_OFFICE}{name}"
    for name in ("value", "string-value", "boolean-value", "date-value", "time-value")
}
CONTENT_PART = "content.xml"
# A row and a column, counted from 0.
Place = tuple[int, int]


class RepeatedCell(NamedTuple):
    """The rows and columns that one cell of the XML fills. The file writes equal cells only once."""

    rows: range
    columns: range

    def places(self) -> Iterator[Place]:
        return product(self.rows, self.columns)


@dataclass
class OdsSheet:
    """What a sheet's XML shows, before the library loads the sheet.

    `height` and `width` reach from A1 to the last filled row and column. `merged` has the first
    and the last place of each cell that is merged over several rows. `uncalculated` has the
    formulas that were never calculated. `corrections` has the right text of each misread cell.
    """

    height: int = 0
    width: int = 0
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    uncalculated: list[RepeatedCell] = field(default_factory=list)
    corrections: dict[RepeatedCell, str] = field(default_factory=dict)


def inspect_sheets(archive: ZipFile) -> dict[str, OdsSheet]:
    """Goes through the XML of every sheet. Gives the findings by the sheet's name."""
    sheets, sheet, top = {}, OdsSheet(), 0
    for _, element in iterparse(archive.open(CONTENT_PART)):
        if element.tag == f"{_TABLE}table-row":
            rows, left = range(top, top + _number_of(element, "rows-repeated")), 0
            for cell in element:
                columns = range(left, left + _number_of(cell, "columns-repeated"))
                _record_cell(sheet, cell, RepeatedCell(rows, columns))
                left = columns.stop
            top = rows.stop
            element.clear()
        elif element.tag == f"{_TABLE}table":
            sheets[element.get(f"{_TABLE}name", "")] = sheet
            sheet, top = OdsSheet(), 0
    return sheets


def _record_cell(sheet: OdsSheet, cell: Element, where: RepeatedCell) -> None:
    """Adds to `sheet` what the library won't tell about this cell."""
    lines = cell.findall(f"{_TEXT}p")
    # A formula that gives "" has one empty line.
    has_value = bool(lines) or not _VALUES.isdisjoint(cell.keys())
    if not has_value and not cell.get(f"{_TABLE}formula"):
        return
    top, bottom = where.rows.start, where.rows.start + _number_of(cell, "rows-spanned") - 1
    sheet.height = max(sheet.height, where.rows.stop, bottom + 1)
    sheet.width = max(sheet.width, where.columns.stop)
    if bottom > top:
        sheet.merged.append(((top, where.columns.start), (bottom, where.columns.start)))
    if not has_value:
        sheet.uncalculated.append(where)
    elif cell.tag == f"{_TABLE}covered-table-cell":
        # A merge hides this cell from people, but the library gives its old value.
        sheet.corrections[where] = ""
    elif cell.get(f"{_CALC}value-type") == "error":
        # If the error is stored with the number 0, the library gives that number.
        sheet.corrections[where] = SHEET_ERROR
    elif not cell.get(f"{_OFFICE}value-type"):
        # Scripts often leave out the type of a text, and the library then gives a blank.
        sheet.corrections[where] = "\n".join("".join(line.itertext()) for line in lines)


def _number_of(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
