"""Finds the matrix among the titles and notes of a grid, by finding its top left corner.

Each cell that may be a corner has a block of cells under its header. The matrix is the block with
the most numbers. A block ends at the next header, so a title gets none of the matrix's numbers.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, takewhile

from ..header import HEAD_ROWS, SEARCHED_ROWS
from .grid import Grid, is_a_number, is_a_word
from .headings import class_key, is_a_heading, names_a_remark, names_a_total, numbers_the_rows

# The classes' names are in one of the first few columns that aren't empty.
_SEARCHED_COLUMNS = 6
_JUDGED_COLUMNS = 30


@dataclass(frozen=True)
class Corner:
    """The row `top` names the columns of the matrix, and the column `left` names its rows."""

    grid: Grid
    top: int
    left: int

    def name_of_column(self, column: int) -> str:
        grid = self.grid
        above = "" if grid.rows[self.top].follows_an_empty_row else grid.cell(self.top - 1, column)
        return grid.cell(self.top, column) or _name_in_a_merged_cell(above)

    def name_of_row(self, row: int) -> str:
        grid = self.grid
        return grid.cell(row, self.left) or _name_in_a_merged_cell(grid.cell(row, self.left - 1))

    @cached_property
    def shared_names(self) -> set[str]:
        """The classes that stand both along the top and down the side, as they are compared."""
        down = map(self.name_of_row, self._rows_below)
        return set(map(class_key, self._header)).intersection(map(class_key, down)) - {""}

    @cached_property
    def numbered_classes(self) -> list[str]:
        """The names along the top that are numbers. After a gap, another table may begin."""
        return list(filter(is_a_number, self._first_names))

    def is_possible(self) -> bool:
        """Classes may be numbers, such as 0 and 1. But a row of counts must not pass for a header."""
        lead = self.grid.rows[self.top].cells[: self.left + 1]
        if not self._first_names or any(map(is_a_number, lead)) or numbers_the_rows(lead[-1]):
            return False
        first = self._first_names[0]
        if is_a_heading(first) and class_key(first) not in self.shared_names:
            return False
        if not (numbers := self.numbered_classes):
            return True
        starts_with_no_class = not any(map(self._may_be_a_class, lead))
        are_all_shared = self.shared_names >= set(map(class_key, numbers))
        if starts_with_no_class:
            return (are_all_shared or numbers == self._first_names) and self._has_a_class()
        is_under_one_word = is_a_word(lead[-1]) and not any(lead[:-1])
        return are_all_shared and is_under_one_word and self._has_a_class()

    def size(self, other_headers: Collection[int]) -> int:
        """Gives the numbers in the block, less its words. `other_headers` are rows of numbers that end it."""
        columns = [self.left + 1 + n for n, name in enumerate(self._header) if name]
        numbers = words = 0
        for row in takewhile(lambda row: row not in other_headers, self._rows_below):
            cells = self.grid.rows[row].cells[self.left + 1 : columns[-1] + 1]
            numbers_here = sum(is_a_number(self.grid.cell(row, column)) for column in columns)
            words_here = sum(map(is_a_word, cells))
            if words_here >= min(2, len(columns)) and not numbers_here:
                break
            if self.name_of_row(row):
                numbers += numbers_here
            words += words_here
        # Even a matrix that is full of faults must be found, so that they can be reported.
        return max(numbers - words, 1) if numbers else 0

    @property
    def _header(self) -> list[str]:
        return self.grid.rows[self.top].cells[self.left + 1 :][:_JUDGED_COLUMNS]

    @cached_property
    def _first_names(self) -> list[str]:
        cells = [cell if any(map(str.isalnum, cell)) else "" for cell in self._header]
        names = takewhile(bool, dropwhile(lambda cell: not cell, cells))
        return [name for name in names if not (names_a_total(name) or names_a_remark(name))]

    @property
    def _rows_below(self) -> range:
        return range(self.top + 1, min(len(self.grid.rows), HEAD_ROWS))

    def _may_be_a_class(self, cell: str) -> bool:
        """A word such as Label is a heading, unless a header above has it as a class."""
        if not (is_a_heading(cell) or numbers_the_rows(cell)):
            return bool(cell)
        return any(cell in row.cells[self.left + 1 :] for row in self.grid.rows[: self.top])

    def _has_a_class(self) -> bool:
        """Tells whether a row with the name of a class, and with a number, comes next."""
        for row in self._rows_below:
            name, cells = self.grid.cell(row, self.left), self.grid.rows[row].cells[self.left + 1 :]
            if any(map(is_a_number, cells)) and not names_a_total(name):
                return bool(name) and not (is_a_heading(name) or names_a_remark(name))
        return False


def find_corner(grids: Iterable[Grid]) -> Corner | None:
    """Gives the corner of the largest block in any of the grids. Among equal ones, it is the first."""
    sizes = []
    for grid in grids:
        corners = list(_possible_corners(grid))
        headers_of_numbers = {corner.top for corner in corners if corner.numbered_classes}
        sizes += [(corner.size(headers_of_numbers), corner) for corner in corners]
    size, best = max(sizes, key=lambda pair: pair[0], default=(0, None))
    return best if size else None


def _possible_corners(grid: Grid) -> Iterator[Corner]:
    rows = grid.rows[:HEAD_ROWS]
    filled = sorted({column for row in rows for column, cell in enumerate(row.cells) if cell})
    for top in range(min(len(rows), SEARCHED_ROWS)):
        corners = (Corner(grid, top, left) for left in filled[:_SEARCHED_COLUMNS])
        yield from filter(Corner.is_possible, corners)


def _name_in_a_merged_cell(cell: str) -> str:
    """A name such as Total may be merged with the heading beside it. Only the first cell then has it."""
    return "" if is_a_number(cell) or is_a_heading(cell) else cell
