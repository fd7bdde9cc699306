"""Reads the table on one sheet of a workbook."""

import math
from collections.abc import Iterator
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from ...common.errors import KillgateError, fault
from ...common.language import tr
from .. import table
from ..table import Request, Shard
from . import footer, header
from .header import Header
from .workbook import Sheet, text_of

_BATCH_ROWS = 1024
# A row's number, as the sheet shows it, and its cells.
_NumberedRow = tuple[int, list[Any]]


class OpenSheet(NamedTuple):
    """A sheet, with its `top` rows as text. `rest` goes on with the row below them.

    `title` names it in messages. `offset` is added to the number of a row, to give its position.
    """

    file: str
    title: str
    top: list[list[str]]
    rest: Sheet
    offset: int = 0


def take_top_rows(request: Request, sheet: Sheet) -> list[list[str]]:
    """Takes the rows in which the header is looked for out of `sheet.rows`, from `skip` on."""
    skip = request.source.skip
    return [_as_texts(row) for row in islice(sheet.rows, skip, skip + header.HEAD_ROWS)]


def is_filled(row: list[Any]) -> bool:
    return any(type(cell) is not str or cell.strip() for cell in row)


def has_needed_columns(request: Request, top: list[list[str]]) -> bool:
    return any(map(is_filled, top)) and request.holds_needed(_likeliest_header(request, top).names)


def has_samples(request: Request, top: list[list[str]]) -> bool:
    """Tells whether a sheet has the needed columns, and a row below their header."""
    return has_needed_columns(request, top) and any(
        map(is_filled, top[_likeliest_header(request, top).end :])
    )


def read(request: Request, sheet: OpenSheet, hints: list[str], offers: list[str]) -> Shard:
    """`hints` are added to the fixes for a missing column.

    Once the rows have been taken, what `footer.check_ending` gave is added to `offers`.
    """
    found, wanted = _find_header(request, sheet, hints)
    batches = _batches(request, sheet, found, wanted, offers)
    return Shard(found.names, wanted, chain.from_iterable(batches))


def _batches(
    request: Request,
    sheet: OpenSheet,
    found: Header,
    wanted: dict[str, int],
    offers: list[str],
) -> Iterator[Iterator[tuple[object, ...]]]:
    """Gives batches of rows, each row with its file, its position and its wanted cells as text.

    A batch is handled column by column, which is several times quicker than a loop over its rows.
    """
    first_number, columns = request.source.skip + found.end + 1, list(wanted.values())
    numbered = enumerate(chain(sheet.top[found.end :], sheet.rest.rows), first_number)
    last = footer.new_last_rows(request)
    rows = footer.without_skipped(request, _filled_rows(numbered, min(columns, default=0)), last)
    while batch := list(islice(rows, _BATCH_ROWS)):
        texts = [_as_texts([row[column] for _, row in batch]) for column in columns]
        positions = [sheet.offset + number for number, _ in batch]
        yield zip(repeat(sheet.file), positions, *texts, strict=False)
    last_rows = [footer.LastRow(table.place("row", number), _as_texts(row)) for number, row in last]
    offer = footer.check_ending(request, sheet.title, wanted.items(), last_rows)
    offers.append(offer)
    skipped = [number for number, _ in islice(reversed(last), request.source.skip_last)]
    first_skipped = min(skipped, default=math.inf)
    for row, column in sorted(sheet.rest.uncalculated):
        if first_number <= row + 1 < first_skipped and column in columns:
            place = _place(sheet, row, found.names[column])
            raise KillgateError(never_calculated(place) + offer)
    counts = [index for name, index in wanted.items() if request.needed.get(name) == "labels.count"]
    for (row, column), (last_row, _) in sheet.rest.merged:
        if column in counts and last_row > row and first_number <= row + 1 < first_skipped:
            place = _place(sheet, row, found.names[column])
            raise KillgateError(merged_count(place))


def _place(sheet: OpenSheet, row_index: int, column: str) -> str:
    return tr(
        "{sheet}, row {row}, column {column}", sheet=sheet.title, row=row_index + 1, column=column
    )


def never_calculated(place: str) -> str:
    """Words the error for a formula that was saved without its value."""
    summary = tr(
        "{place}: This cell has a formula that has never been calculated, so it has no value.",
        place=place,
    )
    fix = tr("Open the workbook in Excel or LibreOffice, recalculate it, and save it.")
    return fault(summary, [], fix)


def merged_count(place: str) -> str:
    """Words the error for a count in a merged cell, which would be read once for each row."""
    summary = tr(
        "{place}: This count is in a merged cell, so it isn't clear which parts it counts.",
        place=place,
    )
    return fault(summary, [], tr("Unmerge the cells, and give each cell its own count."))


def _filled_rows(rows: Iterator[_NumberedRow], column: int) -> Iterator[_NumberedRow]:
    """Leaves out the empty rows. One `column` that is seldom blank settles it for most rows."""
    for numbered in rows:
        cell = numbered[1][column]
        if type(cell) is not str or cell.strip() or is_filled(numbered[1]):
            yield numbered


def _as_texts(cells: list[Any]) -> list[str]:
    return [cell if type(cell) is str else text_of(cell) for cell in cells]


def _find_header(
    request: Request, sheet: OpenSheet, hints: list[str]
) -> tuple[Header, dict[str, int]]:
    """Gives the header among the first rows, and the index of each wanted column in it."""
    top, lower = sheet.top, header.hints_to_look_lower(request, len(sheet.top))
    if not any(map(is_filled, top)):
        raise KillgateError(
            " ".join([tr("{sheet} has no rows.", sheet=sheet.title), *hints, *lower])
        )
    found = _likeliest_header(request, top)
    if not request.source.header:
        return found, request.find(found.names, sheet.title, hints)
    wanted = request.find(found.names, sheet.title, hints + lower)
    header.refuse_samples_above(request, sheet.title, top, found)
    # A heading that is merged over several rows stands in each of them.
    for row in top[found.end :]:
        if not wanted or any(row[index] != found.names[index] for index in wanted.values()):
            break
        found = found._replace(end=found.end + 1)
    return found, wanted


def _likeliest_header(request: Request, top: list[list[str]]) -> Header:
    """Gives the first row that has the needed columns, or else the row or two that fit best."""
    if not request.source.header:
        return Header(0, 0, header.numbered_names(len(top[0])))
    of_one_row = [Header(n, n + 1, row) for n, row in enumerate(top[: header.SEARCHED_ROWS])]
    for candidate in of_one_row:
        if request.holds_needed(candidate.names) and not header.is_empty(candidate.names):
            return candidate
    candidates = of_one_row + header.two_row_candidates(request, top)
    return max(candidates, key=lambda candidate: header.suitability(request, candidate))
