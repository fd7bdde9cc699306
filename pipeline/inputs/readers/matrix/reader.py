"""Reads a confusion matrix as a table of counts, with the columns label, prediction and count."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ....common.errors import KillgateError, fault, listed
from ....common.formats import FORMATS
from ....common.language import tr
from ....common.verdict_words import reads_like_good
from ....config import ALL_SHEETS, Labels
from ....engine import DuckDB
from ... import table
from ...counts import no_parts
from ...files import stored_as
from ...table import Cells, Request
from .. import excel, sheet_table
from ..workbook import Workbook, open_workbook
from .corner import Corner, find_corner
from .counts import TypedMatrix
from .direction import refuse_wrong_direction
from .grid import sheet_grid, text_grids
from .headings import Role
from .last_rows import without_last_rows
from .sides import find_sides

_HEADER = ("label", "prediction", "count")
# A matrix of the most classes is smaller than this.
_LARGEST_BYTES = 2**23


def read(engine: DuckDB, request: Request) -> Cells:
    assert isinstance(request.source, Labels) and request.source.rows
    stated = request.source.rows
    places: dict[tuple[str, int], str] = {}

    def as_shard(request: Request, corner: Corner, file: str, first_position: int) -> table.Shard:
        wanted, rows = request.find(_HEADER, file), []
        corner = without_last_rows(request, corner)
        for position, (place, cells) in enumerate(counted_cells(corner, stated), first_position):
            places[file, position] = place.removeprefix(f"{file}, ")
            rows.append((file, position, *(cells[index] for index in wanted.values())))
        return table.Shard(_HEADER, wanted, rows)

    def read_text(request: Request, path: Path) -> table.Shard:
        if not (corner := find_corner(text_grids(request, path))):
            hint = tr(
                "If spaces separate its columns, set separator: whitespace in labels and in predictions."
            )
            raise _no_matrix(path.as_posix(), hint)
        return as_shard(request, corner, path.as_posix(), 0)

    def read_sheet(request: Request, chosen: excel.ChosenSheet) -> table.Shard:
        sheet = chosen.opened
        grid = sheet_grid(sheet.title, sheet.top, sheet.rest, request.source.skip)
        if not (corner := find_corner([grid])):
            others = sheets_with_a_matrix(request, chosen.book, chosen.book.visible_names)
            hint = (
                tr(
                    "killgate found a matrix on {sheets}. To read that, set the key sheet in "
                    "labels and in predictions.",
                    sheets=listed(others),
                )
                if others
                else ""
            )
            raise _no_matrix(sheet.title, hint)
        return as_shard(request, corner, sheet.file, sheet.offset)

    def find_places(file: str, positions: list[int]) -> dict[int, str]:
        return {position: places[file, position] for position in positions}

    if _is_a_workbook(request.files[0]):
        found = excel.read_sheets(engine, request, read_sheet)
    else:
        found = table.staged_shards(engine, request, request.files, read_text, find_places)
    return replace(found, places=find_places, rows_are_cells=True)


def sheets_with_a_matrix(request: Request, book: Workbook, names: Iterable[str]) -> list[str]:
    found = []
    for name in names:
        # A sheet that is too large for a matrix has none.
        with suppress(KillgateError):
            sheet = book.read_sheet(name)
            grid = sheet_grid(
                name, sheet_table.take_top_rows(request, sheet), sheet, request.source.skip
            )
            if _seems_a_matrix(find_corner([grid])):
                found.append(name)
    return found


def advice_if_a_matrix(request: Request) -> list[str]:
    """For a text file or a workbook that could not be read as a plain table."""
    path = request.files[0]
    with suppress(KillgateError, OSError):
        if path.stat().st_size < _LARGEST_BYTES and _has_a_matrix(request, path):
            summary = tr(
                "{path} looks like a confusion matrix, but was read as a plain table.",
                path=path.as_posix(),
            )
            fixes = [
                tr(
                    "If each row is a true class, set format: matrix in both labels and "
                    "predictions, and set labels.rows: labels. Remove any key that names a "
                    "column, such as `id` or `class`."
                ),
                tr(
                    "If each row is an answer of the model, do the same, but set labels.rows: "
                    "predictions."
                ),
            ]
            return [fault(summary, [], fixes)]
    return []


def _is_a_workbook(path: Path) -> bool:
    return stored_as(FORMATS["matrix"], path.as_posix()) == "excel"


def _has_a_matrix(request: Request, path: Path) -> bool:
    if not _is_a_workbook(path):
        return _seems_a_matrix(find_corner(text_grids(request, path)))
    book = open_workbook(path)
    # A cover sheet may come before the matrix. But a summary may also come before the samples.
    has_samples = excel.sheets_with_samples(request, book, book.visible_names)
    names = book.chosen_names(request.source.sheet or [ALL_SHEETS])
    return not has_samples and bool(sheets_with_a_matrix(request, book, names))


def counted_cells(corner: Corner, stated: Role) -> Iterator[tuple[str, tuple[str, str, str]]]:
    """Gives each filled cell's place, and its label, prediction and count. `stated` is `labels.rows`."""
    rows, columns = find_sides(corner)
    if not (rows.classes and columns.classes):
        raise no_parts(corner.grid.file)
    matrix = TypedMatrix(corner, rows, columns)
    matrix.check()
    refuse_wrong_direction(corner, rows, columns, stated)
    down, across = rows.class_names(), columns.class_names()
    for row, column, count in matrix.filled_cells():
        first, second = down[row.place], across[column.place]
        label, prediction = (first, second) if stated == "labels" else (second, first)
        yield matrix.place(row, column), (label, prediction, count)


def _no_matrix(title: str, hint: str) -> KillgateError:
    fix = [
        tr(
            "If this should be the matrix, write the classes in its top row and its first column. "
            "Write the numbers of parts in the other cells."
        )
    ]
    if hint:
        fix.insert(0, hint)
    return KillgateError(
        fault(tr("{title} has no confusion matrix with counts in it.", title=title), [], fix)
    )


def _seems_a_matrix(corner: Corner | None) -> bool:
    """Both sides name the same classes, or each has a word for good, such as 良品 and PASS."""
    if not corner:
        return False
    sides = [side.class_names().values() for side in find_sides(corner)]
    have_good = all(any(map(reads_like_good, names)) for names in sides)
    # A table with no header has numbers in its first row, and some of them may be ids too.
    shared = [name for name in corner.shared_names if not name.isdigit()]
    is_square = len(corner.shared_names) == len(sides[0]) == len(sides[1]) > 1
    return have_good or is_square or len(shared) > 1
