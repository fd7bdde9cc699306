"""A query that selects clean, named columns from a reader's cells, with the checks on each row."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..common.errors import quoted
from ..common.language import tr, tr_later
from ..config import FILE_COLUMN, Column
from ..engine import Engine, sql
from .cleaning import (
    as_id,
    as_number,
    has_line_break,
    is_blank,
    not_a_number,
    tidy,
    without_errors,
)
from .table import Cells

_NOT_A_NUMBER = {
    "score": tr_later("a score that isn't a finite number"),
    "value": tr_later("a value that isn't a finite number"),
    "coordinate": tr_later("a coordinate that isn't a finite number"),
    "probability": tr_later("a probability that isn't a finite number"),
    "test number": tr_later("a test number that isn't a finite number"),
}
# For each kind of key, the words for a blank, a line break and a null byte.
_KEY_FAULTS = {
    "id": (
        tr_later("a blank id"),
        tr_later("a line break in the id"),
        tr_later("a null byte in the id"),
    ),
    "unit": (
        tr_later("a blank unit"),
        tr_later("a line break in the unit"),
        tr_later("a null byte in the unit"),
    ),
    "key": (
        tr_later("a blank cell that needs a value"),
        tr_later("a line break in a cell"),
        tr_later("a null byte in a cell"),
    ),
}
STRAY_QUOTE_FIX = tr_later(
    'A stray quote (") can join several lines into one cell. Find that quote in the file, and remove it.'
)
# The checks are made in this layer, so a check may use the names of every other.
TOP_LAYER = 8
_FIRST_VALUES = 1000


@dataclass(frozen=True)
class RowCheck:
    """A condition that no row may meet. `shown` is the cell to print.

    `what` is a noun phrase such as "a blank id". It and `fix` are already translated.
    """

    what: str
    column: str
    shown: str
    condition: str
    fix: str | Sequence[str]


class Selection:
    """Gathers named SQL expressions in layers. Each layer is one SELECT around the layers below it."""

    def __init__(self, engine: Engine, cells: Cells) -> None:
        self.engine, self.cells = engine, cells
        self.checks: list[RowCheck] = []
        # Of each name that a message may speak of: what the file calls its column.
        self.headings: dict[str, str] = {}
        self._first_values: dict[str, list[str]] = {}
        self._layers: list[dict[str, str]] = [{} for _ in range(TOP_LAYER + 1)]
        self._condition = ""

    def define(self, name: str, value: str, layer: int = 2) -> str:
        """`value` may use the names of lower layers. Layers 0 and 1 hold the text of the cells."""
        self._layers[layer][name] = value
        return name

    def over(self, query: str) -> str:
        """Adds the defined columns to a reader's query, which may be the one with positions."""
        for layer in filter(None, self._layers):
            added = "".join(f", {value} AS {name}" for name, value in layer.items())
            query = f"SELECT *{added} FROM ({query}) AS layer"
        if self._condition:
            return f"SELECT * FROM ({query}) AS layer WHERE {self._condition}"
        return query

    def keep_only(self, condition: str) -> None:
        """The other rows are left out, as if the file didn't have them."""
        self._condition = condition

    def distinct_values(self, cell: str) -> list[str]:
        """Reads the rows, so that a cell's values can be compared in Python as classes are."""
        rows = self.over(self.cells.sql)
        found = self.engine.rows(f"SELECT DISTINCT {cell} FROM ({rows}) AS a")
        return [value or "" for (value,) in found]

    def first_values(self, cell: str, unless: str) -> list[str]:
        """Reads a cell in the first rows that don't meet `unless`, to see what its column holds."""
        if cell not in self._first_values:
            rows = self.over(self.cells.sql)
            query = f"SELECT {cell} FROM ({rows}) AS a WHERE NOT {unless} LIMIT {_FIRST_VALUES}"
            self._first_values[cell] = [value for (value,) in self.engine.rows(query)]
        return self._first_values[cell]

    def written(self, column: Column) -> str:
        return "file" if column.column == FILE_COLUMN else self.cells.column(column.column)

    def _is_clean(self, column: Column) -> bool:
        return self.cells.is_clean and column.column != FILE_COLUMN

    def check(self, what: str, column: Column, condition: str, fix: str | Sequence[str]) -> None:
        check = RowCheck(what, column.column, self.written(column), condition, fix)
        if check not in self.checks:
            self.checks.append(check)

    def refuse_thousands(self, column: Column, is_doubtful: str) -> None:
        """Refuses a number such as 1,200, where its comma may be a decimal mark or may mark thousands."""
        what = tr("a comma that may be a thousands separator")
        self.check(what, column, is_doubtful, fixes_for_a_doubtful_comma())

    def text(self, name: str, column: Column, *, may_be_blank: bool = False) -> str:
        """Gives the expression for a column's text, cut by its pattern."""
        self.headings[name] = column.column
        cell, is_clean = self.written(column), self._is_clean(column)
        if not is_clean and cell not in self.cells.numeric:
            cell = self.define(f"{cell}_clean", without_errors(cell), 0)
        if not column.pattern:
            return cell
        # A pattern that itself looks for a backslash sees the value as written.
        cleaned = tidy if "\\\\" in column.pattern else as_id
        whole = cell if is_clean else cleaned(cell)
        found = f"nullif(regexp_extract({whole}, {sql.text(column.pattern)}, 1), '')"
        part = self.define(f"{name}_part", found, 1)
        excused = f" AND NOT {is_blank(cell)}" if may_be_blank else ""
        what = tr(
            "a value that doesn't match the pattern {pattern}", pattern=quoted(column.pattern)
        )
        fix = tr(
            "Correct the value or the pattern. killgate changes each backslash in the value to / "
            "before it applies the pattern."
        )
        self.check(what, column, f"{part} IS NULL{excused}", fix)
        return part

    def value(self, name: str, column: Column, *, may_be_blank: bool = False) -> str:
        """Defines a column with few values. Python later decides which spellings are the same."""
        cell = self.text(name, column, may_be_blank=may_be_blank)
        return self.define(
            name, cell if column.pattern and not may_be_blank else f"coalesce({cell}, '')"
        )

    def key(self, name: str, column: Column, noun: str) -> str:
        """Defines a column that is compared as an id is."""
        text, is_clean = self.text(name, column), self._is_clean(column)
        blank = f"{text} IS NOT NULL AND {is_blank(text)}" if column.pattern else is_blank(text)
        a_blank, a_line_break, a_null_byte = map(tr, _KEY_FAULTS[noun])
        fix = tr(
            "Fill in the cell. Remove the row only if it is not a sample, such as a total or a note."
        )
        self.check(a_blank, column, blank, fix)
        if is_clean:
            return self.define(name, text)
        self.check(a_line_break, column, has_line_break(text), tr(STRAY_QUOTE_FIX))
        # Normalising cuts a text at a null byte, which could make two ids one.
        has_null_byte = f"contains({self.written(column)}, chr(0))"
        fix = tr("The file is damaged. Export it again.")
        self.check(a_null_byte, column, has_null_byte, fix)
        return self.define(name, as_id(text))

    def number(self, name: str, column: Column, noun: str, *, may_be_blank: bool = False) -> str:
        """Defines a finite number. Gives the expression for its text."""
        cell = self.text(name, column, may_be_blank=may_be_blank)
        is_text = cell not in self.cells.numeric
        self.define(name, as_number(cell) if is_text else cell)
        text = cell if is_text else "''"
        wrong = not_a_number(name, text)
        if may_be_blank:
            blank = is_blank(text) if is_text else f"{cell} IS NULL"
            wrong = f"({wrong}) AND NOT {blank}"
        what = tr(_NOT_A_NUMBER[noun])
        self.check(
            what,
            column,
            wrong,
            tr(
                "Write a number in every such cell, such as 2, 0.93 or 0,93. Use plain digits, "
                "not full-width ones."
            ),
        )
        return text


def fixes_for_a_doubtful_comma() -> list[str]:
    return [
        tr("If the comma marks thousands, remove it, as in 1200."),
        tr("If the comma is a decimal comma, write a point in its place, as in 1.2."),
    ]
