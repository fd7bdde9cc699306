"""Finds the matrix among the titles and notes of a grid, by finding its top left corner."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from ....common.names import fold
from ..header import HEAD_ROWS, SEARCHED_ROWS
from .grid import UNCALCULATED, Grid, looks_like_a_number
from .headings import role_of_heading, split_heading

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

    def shared_names(self) -> set[str]:
        """Gives the classes that stand both along the top and down the side, as they are compared."""
        across = map(self.name_of_column, self._judged_columns())
        down = map(self.name_of_row, self._judged_rows())
        return set(map(class_key, across)).intersection(map(class_key, down)) - {""}

    def fit(self) -> int:
        """Gives a number that is highest for the true corner.

        Numbers under a name speak for a corner, and words among them speak against it. Classes may
        be numbers too, so a name that both sides have counts as well.
        """
        named = [column for column in self._judged_columns() if self.name_of_column(column)]
        if not any(self.grid.cell(self.top, column) for column in named):
            return 0
        numbers, words, seen = 0, 0, {""}
        for row in self._judged_rows():
            name, cells = self.name_of_row(row), self.grid.rows[row].cells
            is_a_new_class = name not in seen and not _is_a_heading(name)
            seen.add(name)
            if is_a_new_class:
                numbers += sum(_is_a_number(self.grid.cell(row, column)) for column in named)
            words += sum(map(_is_a_word, cells[self.left + 1 : named[-1] + 1]))
        # A number weighs more than a word, so that a few notes can't outweigh a small matrix.
        return max(2 * (numbers + 2 * len(self.shared_names())) - words, 1) if numbers else 0

    def _judged_rows(self) -> range:
        return range(self.top + 1, min(len(self.grid.rows), HEAD_ROWS))

    def _judged_columns(self) -> range:
        return range(self.left + 1, self.left + 1 + _JUDGED_COLUMNS)


def find_corner(grids: Iterable[Grid]) -> Corner | None:
    """Gives the corner that fits best in any of the grids. Among equal ones, it is the first."""
    fits = [(corner.fit(), corner) for grid in grids for corner in _possible_corners(grid)]
    fit, best = max(fits, key=lambda pair: pair[0], default=(0, None))
    return best if fit else None


@lru_cache(maxsize=4096)
def class_key(name: str) -> str:
    """Gives the same text for `Actual OK` down the side and `Predicted ok` along the top."""
    return fold(split_heading(name)[1])


def _possible_corners(grid: Grid) -> Iterator[Corner]:
    rows = grid.rows[:HEAD_ROWS]
    filled = sorted({column for row in rows for column, cell in enumerate(row.cells) if cell})
    for top in range(min(len(rows), SEARCHED_ROWS)):
        for left in filled[:_SEARCHED_COLUMNS]:
            yield Corner(grid, top, left)


def _name_in_a_merged_cell(cell: str) -> str:
    """A name such as Total may be merged with the heading beside it. Only the first cell then has it."""
    return "" if _is_a_number(cell) or _is_a_heading(cell) else cell


@lru_cache(maxsize=4096)
def _is_a_heading(cell: str) -> bool:
    return role_of_heading(cell) is not None


@lru_cache(maxsize=4096)
def _is_a_number(cell: str) -> bool:
    return cell == UNCALCULATED or looks_like_a_number(cell)


@lru_cache(maxsize=4096)
def _is_a_word(cell: str) -> bool:
    return any(map(str.isalnum, cell)) and not _is_a_number(cell)
