"""Sorts the rows and the columns at a corner into classes, totals and remarks.

A remark is a rate, a note or a signature. Whatever may hold counts is never taken for one.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ....common.total_words import is_subtotal
from ...counts import parse_count
from .corner import Corner
from .grid import is_a_number
from .headings import (
    Role,
    class_key,
    may_name_a_rate,
    may_name_mistakes,
    names_a_remark,
    names_a_total,
    split_heading,
)


class GridLine(NamedTuple):
    """A row or a column, by its `place` in the grid. It `is_apart` after an empty one, or after a total."""

    place: int
    name: str
    is_apart: bool


@dataclass(frozen=True)
class GridSide:
    """The rows of a matrix, or its columns."""

    lines: Sequence[GridLine]

    @property
    def classes(self) -> list[GridLine]:
        return [line for line in self.lines if not names_a_total(line.name)]

    @property
    def totals(self) -> list[GridLine]:
        return [line for line in self.lines if names_a_total(line.name)]

    @property
    def role_in_the_names(self) -> Role | None:
        """Gives labels if the classes are written like `Actual OK` and `Actual NG`."""
        roles = {split_heading(line.name)[0] for line in self.classes}
        return roles.pop() if len(roles) == 1 else None

    def class_names(self) -> dict[int, str]:
        """Gives each class by its place, without a heading that all the names have."""
        has_heading = self.role_in_the_names is not None
        return {
            line.place: split_heading(line.name)[1] if has_heading else " ".join(line.name.split())
            for line in self.classes
        }


def find_sides(corner: Corner) -> tuple[GridSide, GridSide]:
    """Gives the rows and the columns that hold counts."""
    grid = corner.grid
    rows, columns = list(_rows(corner)), list(_columns(corner))
    # A column that has no name and stands apart belongs to some other table on the sheet.
    columns = [line for line in columns if line.name or not line.is_apart]
    named = [line for line in columns if line.name and not names_a_remark(line.name)]
    rows = _without_remarks(rows, named, grid.cell)
    columns = _without_remarks(columns, rows, lambda column, row: grid.cell(row, column))
    return GridSide(rows), GridSide(columns)


def _rows(corner: Corner) -> Iterator[GridLine]:
    is_apart = False
    for place, row in enumerate(corner.grid.rows[corner.top + 1 :], corner.top + 1):
        name = corner.name_of_row(place)
        is_apart |= row.follows_an_empty_row and place > corner.top + 1
        yield GridLine(place, name, is_apart)
        is_apart |= _ends_the_matrix(name)


def _columns(corner: Corner) -> Iterator[GridLine]:
    grid, is_apart, has_begun = corner.grid, False, False
    for place in range(corner.left + 1, grid.width):
        name = corner.name_of_column(place)
        is_filled = any(grid.cell(row, place) for row in range(corner.top, len(grid.rows)))
        if is_filled:
            yield GridLine(place, name, is_apart)
        is_apart |= _ends_the_matrix(name) if is_filled else has_begun
        has_begun |= is_filled


def _ends_the_matrix(name: str) -> bool:
    return names_a_total(name) and not is_subtotal(name)


def _without_remarks(
    lines: Iterable[GridLine], crossing: Sequence[GridLine], cell_at: Callable[[int, int], str]
) -> list[GridLine]:
    """`crossing` are the lines of the other side. A line whose cells are all blank counts no part."""
    classes = {class_key(line.name) for line in crossing if line.name}
    kept = []
    for line in lines:
        cells = [cell for other in crossing if (cell := cell_at(line.place, other.place))]
        if cells and (class_key(line.name) in classes or not _is_a_remark(line, cells)):
            kept.append(line)
    return kept


def _is_a_remark(line: GridLine, cells: Collection[str]) -> bool:
    numbers = list(filter(is_a_number, cells))
    shares = [cell for cell in numbers if parse_count(cell) is None]
    if names_a_remark(line.name) or (may_name_a_rate(line.name) and shares):
        return True
    if not line.name:
        return not numbers or (line.is_apart and len(shares) == len(numbers))
    return line.is_apart and not numbers


def may_be_a_note(line: GridLine, side: GridSide, other: GridSide) -> bool:
    """Tells whether a line with counts, such as `Missed: 2` under the matrix, may be no class."""
    if not (line.is_apart or may_name_mistakes(line.name)):
        return False
    classes = {class_key(each.name) for each in other.classes}
    names = (each.name for each in side.classes if not each.is_apart)
    inside = [class_key(name) for name in names if not may_name_mistakes(name)]
    is_complete_without_it = len(inside) > 1 and classes >= set(inside)
    is_doubtful = may_name_mistakes(line.name) or is_complete_without_it
    return is_doubtful and class_key(line.name) not in classes
