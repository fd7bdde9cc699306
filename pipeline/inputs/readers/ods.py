"""What the workbook library doesn't tell about an OpenDocument sheet, taken from its XML."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, iterparse

from .cell_text import SHEET_ERROR

_OFFICE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text")
)
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_VALUES = {
    f"{_OFFICE}{name}"
    for name in ("value", "string-value", "boolean-value", "date-value", "time-value")
}
# A row and a column, counted from 0.
Place = tuple[int, int]


class RepeatedCell(NamedTuple):
    """The rows and columns of one cell that the file repeats."""

    rows: range
    columns: range

    def places(self) -> Iterator[Place]:
        return product(self.rows, self.columns)


@dataclass
class SheetLayout:
    """`height` and `width` reach to the last filled cell.

    `merged` has the first and last place of each cell that is merged down. `corrections` has the
    right text of each cell that the library would misread.
    """

    height: int = 0
    width: int = 0
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    uncalculated: list[RepeatedCell] = field(default_factory=list)
    corrections: dict[RepeatedCell, str] = field(default_factory=dict)


def surveys(content: IO[bytes]) -> dict[str, SheetLayout]:
    """The survey of each sheet in a content.xml, by the sheet's name."""
    found, survey, top = {}, SheetLayout(), 0
    for _, element in iterparse(content):
        if element.tag == f"{_TABLE}table-row":
            rows, left = range(top, top + _count(element, "rows-repeated")), 0
            for cell in element:
                columns = range(left, left + _count(cell, "columns-repeated"))
                _note(survey, cell, RepeatedCell(rows, columns))
                left = columns.stop
            top = rows.stop
            element.clear()
        elif element.tag == f"{_TABLE}table":
            found[element.get(f"{_TABLE}name", "")] = survey
            survey, top = SheetLayout(), 0
    return found


def _note(survey: SheetLayout, cell: Element, block: RepeatedCell) -> None:
    lines = cell.findall(f"{_TEXT}p")
    # A formula that gives "" has one empty line.
    has_value = bool(lines) or not _VALUES.isdisjoint(cell.keys())
    if not has_value and not cell.get(f"{_TABLE}formula"):
        return
    top, bottom = block.rows.start, block.rows.start + _count(cell, "rows-spanned") - 1
    survey.height = max(survey.height, block.rows.stop, bottom + 1)
    survey.width = max(survey.width, block.columns.stop)
    if bottom > top:
        survey.merged.append(((top, block.columns.start), (bottom, block.columns.start)))
    if not has_value:
        survey.uncalculated.append(block)
    elif cell.tag == f"{_TABLE}covered-table-cell":
        # The library shows what a merge has hidden.
        survey.corrections[block] = ""
    elif cell.get(f"{_CALC}value-type") == "error":
        # If the error is stored with the number 0, the library gives that number.
        survey.corrections[block] = SHEET_ERROR
    elif not cell.get(f"{_OFFICE}value-type"):
        # Scripts often leave out the type of a text, and the library then gives a blank.
        survey.corrections[block] = "\n".join("".join(line.itertext()) for line in lines)


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
