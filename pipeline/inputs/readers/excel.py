"""Reads the sheets that the key `sheet` chooses, in one or more workbooks, as one table."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...common.errors import KillgateError, choices, fault, listed, quoted
from ...common.language import tr, tr_count
from ...common.names import fold
from ...common.yaml_text import as_yaml
from ...config import ALL_SHEETS, SHEET_COLUMN
from ...engine import DuckDB, sql
from .. import table
from ..table import Cells, Request, SheetOfFile
from . import sheet_table
from .sheet_table import OpenSheet, is_filled
from .workbook import Workbook, open_workbook

# A row's position is its sheet's index times this, plus its number. No sheet has so many rows.
_ROWS_OF_A_SHEET = 10**8


class ChosenSheet(NamedTuple):
    book: Workbook
    name: str
    opened: OpenSheet


def read(engine: DuckDB, request: Request) -> Cells:
    offers: list[str] = []
    cells = read_sheets(engine, request, partial(_read_sheet, offers))
    return replace(cells, footer_offer=next(filter(None, offers), ""))


def read_sheets(
    engine: DuckDB, request: Request, read_sheet: Callable[[Request, ChosenSheet], table.Shard]
) -> Cells:
    sheets: list[SheetOfFile] = []
    names_in_errors: dict[int, str] = {}

    def chosen_sheets() -> Iterator[ChosenSheet]:
        """Opens one workbook at a time, and notes each of its sheets."""
        for book in map(open_workbook, request.files):
            names, visible, first_index = book.names, book.visible_names, len(sheets)
            sheets.extend(
                SheetOfFile(book.path.as_posix(), name, name in visible, is_read=False)
                for name in names
            )
            for name, opened in _open_sheets(request, book):
                index = first_index + names.index(name)
                sheets[index] = sheets[index]._replace(is_read=True)
                names_in_errors[index] = _name_in_errors(book, name)
                yield ChosenSheet(book, name, opened._replace(offset=index * _ROWS_OF_A_SHEET))

    places = partial(_name_places, names_in_errors)
    own = request.without(SHEET_COLUMN)
    cells = table.staged_shards(engine, own, chosen_sheets(), read_sheet, places)
    return _with_sheet_columns(request, replace(cells, sheets=sheets))


def top_rows(request: Request, path: Path) -> list[list[str]]:
    """Gives the rows of the first chosen sheet in which the header is looked for, from `skip` on."""
    _, opened = next(_open_sheets(request, open_workbook(path)))
    return opened.top


def sheets_with_samples(request: Request, book: Workbook, names: Iterable[str]) -> list[str]:
    """Gives those of the sheets that have the needed columns, and rows under them."""
    found = []
    for name in names:
        # A sheet that is too large to read must not stop a run that doesn't ask for it.
        with suppress(KillgateError):
            top = sheet_table.take_top_rows(request, book.read_sheet(name))
            if sheet_table.has_samples(request.without(SHEET_COLUMN), top):
                found.append(name)
    return found


def chosen_names(request: Request, book: Workbook) -> list[str]:
    """Gives the sheets that the key `sheet` chooses. Each sheet that it names must be there."""
    present = {ALL_SHEETS, *map(fold, book.names)}
    for wanted in request.source.sheet:
        if fold(wanted) not in present:
            raise KillgateError(
                tr(
                    "{role}.sheet: {file} has no sheet {name}. {choices}",
                    role=request.role,
                    file=book.path.as_posix(),
                    name=quoted(wanted),
                    choices=choices(wanted, book.names),
                )
            )
    return book.chosen_names(request.source.sheet)


def _open_sheets(request: Request, book: Workbook) -> Iterator[tuple[str, OpenSheet]]:
    """Gives each chosen sheet with its name. Under "*", an empty sheet is skipped."""
    file, has_any = book.path.as_posix(), False
    for name in chosen_names(request, book):
        sheet = book.read_sheet(name)
        top = sheet_table.take_top_rows(request, sheet)
        may_be_empty = ALL_SHEETS in request.source.sheet
        if may_be_empty and not any(map(is_filled, top)) and not any(map(is_filled, sheet.rows)):
            continue
        has_any = True
        title = ", ".join(filter(None, [file, _name_in_errors(book, name)]))
        yield name, OpenSheet(file, title, top, sheet)
    if not has_any:
        raise KillgateError(
            tr(
                "{file} has no rows on any visible sheet. Check that it is the right workbook.",
                file=file,
            )
        )


def _name_in_errors(book: Workbook, name: str) -> str:
    """A workbook's only visible sheet needs no name."""
    return "" if book.visible_names == [name] else tr("sheet {name}", name=quoted(name))


def _read_sheet(offers: list[str], request: Request, chosen: ChosenSheet) -> table.Shard:
    hints = []
    if not sheet_table.has_needed_columns(request, chosen.opened.top):
        _refuse_cover_sheet(request, chosen)
        if others := [name for name in chosen.book.names if name != chosen.name]:
            hints.append(
                tr(
                    "If this sheet has no samples, set {keys} to another sheet. The other sheets are {names}.",
                    keys=request.in_each_role("sheet"),
                    names=listed(others, 8),
                )
            )
    return sheet_table.read(request, chosen.opened, hints, offers)


def _refuse_cover_sheet(request: Request, chosen: ChosenSheet) -> None:
    """Refuses a sheet that has none of the needed columns, if other sheets have them all.

    A sheet with some of them may be a day with a misspelt heading, which must not be left out.
    """
    book, sheet = chosen.book, chosen.opened
    if not {fold(cell) for row in sheet.top for cell in row}.isdisjoint(map(fold, request.needed)):
        return
    others = [name for name in book.visible_names if name != chosen.name]
    if not (suitable := sheets_with_samples(request, book, others)):
        return
    summary = tr_count(
        "{sheet} has none of the columns {columns}, so it may be a cover sheet. The columns are "
        "on {count:,} other sheet.",
        "{sheet} has none of the columns {columns}, so it may be a cover sheet. The columns are "
        "on {count:,} other sheets.",
        len(suitable),
        sheet=sheet.title,
        columns=listed(request.needed),
    )
    keys = request.in_each_role("sheet")
    names = ", ".join(map(as_yaml, suitable))
    fixes = [tr("If this sheet has no samples, set {keys} to {name}.", keys=keys, name=names)]
    if suitable[1:]:
        fixes = [
            tr('If this sheet has no samples, hide it and set {keys} to "*".', keys=keys),
            tr("If you don't want to change the workbook, set sheet to this list:")
            + f"\n    [{names}]",
        ]
    raise KillgateError(fault(summary, [], fixes))


def _name_places(names: dict[int, str], _file: str, positions: list[int]) -> dict[int, str]:
    """`names` has the words for each sheet, by its index."""
    places = {}
    for position in positions:
        index, number = divmod(position, _ROWS_OF_A_SHEET)
        places[position] = ", ".join(filter(None, [names[index], table.place("row", number)]))
    return places


def _with_sheet_columns(request: Request, cells: Cells) -> Cells:
    """Adds the column `$sheet` if it is wanted, and names each row's origin if there are several."""

    def of_own_sheet(values: Iterable[str]) -> str:
        return f"[{sql.texts(values)}][position // {_ROWS_OF_A_SHEET} + 1]"

    added = {}
    if SHEET_COLUMN in map(fold, request.wanted):
        added["sheet_name"] = of_own_sheet(sheet.name for sheet in cells.sheets)
        cells = replace(cells, columns=cells.columns | {SHEET_COLUMN: "sheet_name"})
    if request.source.has_several_sheets:
        added["file_and_sheet"] = of_own_sheet(sheet.full_name for sheet in cells.sheets)
        cells = replace(cells, origin="file_and_sheet")
    query = f"SELECT *, {sql.named(added)} FROM ({cells.sql})" if added else cells.sql
    return replace(cells, sql=query, numbered=query)
