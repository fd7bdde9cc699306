"""OpenDocument spreadsheets, whose errors and merged cells the workbook library doesn't show."""

from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, iterparse

from .cell_text import SHEET_ERROR

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"


class CellRange(NamedTuple):
    """Equal cells in a block of rows and columns, counted from 0."""

    rows: range
    columns: range
    value: object


class Sheets(NamedTuple):
    """By each sheet's name, in the file's order."""

    is_visible: dict[str, bool]
    ranges: dict[str, list[CellRange]]


def sheets(content: IO[bytes]) -> Sheets:
    """The filled cells of each sheet in a content.xml."""
    found, hidden_styles, ranges, top = Sheets({}, {}), set(), list[CellRange](), 0
    for _, element in iterparse(content):
        if element.tag == f"{_STYLE}style":
            if any(part.get(f"{_TABLE}display") == "false" for part in element):
                hidden_styles.add(element.get(f"{_STYLE}name"))
        elif element.tag == f"{_TABLE}table-row":
            height, left = _count(element, "rows-repeated"), 0
            for cell in element:
                width = _count(cell, "columns-repeated")
                if cell.tag == f"{_TABLE}table-cell" and (value := _value(cell)) != "":
                    bottom = top + max(height, _count(cell, "rows-spanned"))
                    ranges.append(CellRange(range(top, bottom), range(left, left + width), value))
                left += width
            top += height
            element.clear()
        elif element.tag == f"{_TABLE}table":
            name = element.get(f"{_TABLE}name", "")
            found.is_visible[name] = element.get(f"{_TABLE}style-name") not in hidden_styles
            found.ranges[name], ranges, top = ranges, [], 0
    return found


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _value(cell: Element) -> object:
    kind = cell.get(f"{_OFFICE}value-type")
    lines = [_text(line) for line in cell.iterfind(f"{_TEXT}p")]
    uncalculated = cell.get(f"{_TABLE}formula") and not (kind or lines)
    if uncalculated or cell.get(f"{_CALC}value-type") == "error":
        return SHEET_ERROR
    if kind in {"float", "percentage", "currency"}:
        return float(cell.get(f"{_OFFICE}value", ""))
    if kind == "date":
        return cell.get(f"{_OFFICE}date-value", "").replace("T", " ").removesuffix(" 00:00:00")
    stated = cell.get(f"{_OFFICE}boolean-value") or cell.get(f"{_OFFICE}string-value")
    return stated or "\n".join(lines)


def _text(element: Element) -> str:
    if element.tag == f"{_TEXT}s":
        return " " * int(element.get(f"{_TEXT}c", 1))
    return (element.text or "") + "".join(_text(part) + (part.tail or "") for part in element)
