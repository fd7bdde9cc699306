"""What the questions know about a table: its columns and their values. The engine counts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from ..common import limits
from ..common.errors import KillgateError, choices
from ..common.language import tr
from ..common.names import fold
from ..common.verdict_words import MARKS
from ..config import FILE_COLUMN, SHEET_COLUMN
from ..engine import Engine, sql
from ..inputs.cleaning import always_tidy, as_number
from ..inputs.preview import TablePreview, count_values
from . import obvious
from .question import Choice

FLAGS = {"0": False, "false": False, "1": True, "true": True}
FEW_VALUES = 50
_EXAMPLES = 4
# A number that is written with its unit, such as 87.5% or 0.74 mm.
_WITH_UNIT = re.compile(r"[-+]?\d+(?:[.,]\d+)? ?(%|mm²?|[uµμ]m|px)")
_SHOWN_ROWS = 8


@dataclass(frozen=True, eq=False)
class TableColumn:
    """One column, or the part of it that a `pattern` cuts out.

    `cell` is its SQL, which is NULL for a blank. `filled` counts the cells that aren't blank.
    `number_range` is None unless all values are numbers. `counts` has the rows for each value, with
    the commonest first. It is empty if the values can't be classes.
    """

    name: str
    pattern: str
    cell: str
    filled: int
    distinct: int
    number_range: tuple[float, float] | None
    has_fractions: bool
    has_file_names: bool
    counts: dict[str, int]
    examples: tuple[str, ...]

    @property
    def key(self) -> str | dict[str, str]:
        """How a config names the column."""
        return self.long_key if self.pattern else self.name

    @property
    def long_key(self) -> dict[str, str]:
        return {"column": self.name} | ({"pattern": self.pattern} if self.pattern else {})

    @property
    def ends(self) -> dict[str, str]:
        """Gives the lowest and the highest number as `low` and `high`, for a message."""
        low, high = self.number_range or (0, 0)
        return {"low": f"{low:g}", "high": f"{high:g}"}

    @property
    def choice(self) -> Choice:
        labels = {
            SHEET_COLUMN: tr("The name of the sheet"),
            FILE_COLUMN: tr("The name of the file"),
        }
        return Choice(self.name, labels.get(self.name, self.name), self.examples)

    @cached_property
    def values(self) -> set[str]:
        """Gives the values, folded."""
        return set(map(fold, self.counts))

    @property
    def is_flag(self) -> bool:
        """Tells whether it holds only 0 and 1, or true and false."""
        return bool(self.values) and self.values <= FLAGS.keys()

    @property
    def has_marks(self) -> bool:
        """Tells whether it could be the column of one defect, with 1 and 0, Y and N, or ticks."""
        return bool(self.values) and self.values <= MARKS.keys()

    @property
    def is_coded(self) -> bool:
        """Tells whether it holds numbers or flags, and not words."""
        return self.is_flag or self.number_range is not None

    @property
    def may_hold_classes(self) -> bool:
        return bool(self.counts) and not self.has_file_names

    @property
    def has_few_values(self) -> bool:
        return self.may_hold_classes and 1 < self.distinct <= FEW_VALUES


@dataclass(frozen=True)
class InputTable:
    """A table in the engine. `relation` has the rows that `where` keeps, and `whole` has all rows."""

    engine: Engine
    relation: str
    whole: str
    headings: list[str]
    first_rows: list[list[str]]
    last_rows: list[list[str]]
    columns: tuple[TableColumn, ...] = ()
    # Counting is the slow part, so each answer that changes doesn't count everything again.
    _counted: dict[tuple[str, str], TableColumn] = field(default_factory=dict)

    @classmethod
    def of(cls, preview: TablePreview) -> Self:
        # This is plainer than a run's cleaning, which takes gigabytes to plan for a thousand columns.
        clean = f"nullif(replace({always_tidy('COLUMNS(*)')}, chr(92), '/'), '')"
        relation = preview.engine.keep(f"SELECT {clean} FROM {preview.relation}")
        ends = preview.first_rows(_SHOWN_ROWS), preview.last_rows(_SHOWN_ROWS)
        table = cls(preview.engine, relation, relation, preview.headings, *ends)
        columns = (table._column(name, "", cell) for name, cell in preview.columns.items())
        return replace(table, columns=tuple(map(table._without_unit, columns)))

    def _without_unit(self, column: TableColumn) -> TableColumn:
        """Gives a column of fractions that all have one unit as a column of numbers."""
        if not (found := _WITH_UNIT.fullmatch(column.examples[0] if column.examples else "")):
            return column
        numbers = self._cut(column, f"^(.*?) ?{found[1]}$")
        return numbers if numbers.has_fractions and numbers.filled == column.filled else column

    @cached_property
    def rows(self) -> int:
        return self.count("TRUE")

    def count(self, condition: str) -> int:
        return int(self.select("count(*)", f"WHERE {condition}")[0][0])

    def select(self, what: str, rest: str = "") -> list[tuple[Any, ...]]:
        return self.engine.rows(f"SELECT {what} FROM {self.relation} {rest}")

    def where(self, condition: str) -> Self:
        """Gives the rows that meet an SQL condition, with the columns counted again."""
        kept = replace(self, relation=f"(SELECT * FROM {self.relation} WHERE {condition})")
        return replace(
            kept, columns=tuple(kept._column(c.name, c.pattern, c.cell) for c in self.columns)
        )

    def column(self, key: Any) -> TableColumn:
        """Finds the column that a config names, plainly or with a pattern."""
        name, pattern = (
            (key.get("column"), key.get("pattern")) if isinstance(key, dict) else (key, None)
        )
        for column in self.columns:
            if fold(column.name) == fold(str(name)):
                return self._cut(column, pattern) if pattern and not column.pattern else column
        summary = tr("There is no column {name}.", name=name)
        raise KillgateError(f"{summary} {choices(str(name), [c.name for c in self.columns])}")

    def _cut(self, column: TableColumn, pattern: str) -> TableColumn:
        cut = f"nullif(regexp_extract({column.cell}, {sql.text(pattern)}, 1), '')"
        return self._column(column.name, pattern, cut)

    def derived(self, name: str, cell: str) -> TableColumn:
        """Gives a column that is computed from others."""
        return self._column(name, "", cell)

    def without(self, taken: Iterable[TableColumn | None]) -> list[TableColumn]:
        """Gives the other columns. A column is still free if only a part of it is taken."""
        cells = {column.cell for column in taken if column}
        return [column for column in self.columns if column.cell not in cells]

    def is_one_of(self, column: TableColumn, values: Iterable[str]) -> str:
        """Gives SQL for whether a cell is one of these values, compared as a run compares them."""
        wanted = set(map(fold, values))
        written = self.select(f"DISTINCT {column.cell}", f"WHERE {column.cell} IS NOT NULL")
        matching = [value for (value,) in written if fold(value) in wanted]
        # No cell is an empty text, and SQL doesn't take an empty list.
        return f"{column.cell} IN ({sql.texts(matching or [''])})"

    def combinations(self, *columns: TableColumn) -> int:
        """Counts the different combinations of values that the columns have."""
        cells = ", ".join(column.cell for column in columns)
        return int(self.select(f"count(DISTINCT row({cells}))")[0][0])

    def are_alike(self, first: TableColumn, second: TableColumn) -> bool:
        """Tells whether two columns say the same, perhaps in other words or codes."""
        return self.combinations(first, second) == first.distinct == second.distinct

    def _column(self, name: str, pattern: str, cell: str) -> TableColumn:
        if (self.relation, cell) not in self._counted:
            self._counted[self.relation, cell] = self._count_column(name, pattern, cell)
        return self._counted[self.relation, cell]

    def _count_column(self, name: str, pattern: str, cell: str) -> TableColumn:
        [(filled, distinct, numbers, low, high, fractions, files, first)] = self.engine.rows(rf"""
            SELECT count(cell), count(DISTINCT cell), count(number), min(number), max(number),
                bool_or(number <> floor(number)),
                bool_and(regexp_matches(cell, '.\.[a-zA-Z]\w\w\w?$')), min(cell, {_EXAMPLES})
            FROM (SELECT {cell} AS cell, {as_number(cell)} AS number FROM {self.relation})""")
        number_range = (low, high) if numbers == filled > 0 else None
        has_fractions = bool(number_range and fractions)
        counts = {}
        if distinct <= limits.CLASSES and not has_fractions:
            counts = count_values(self.engine, self.relation, cell, limits.CLASSES)
        examples = tuple(counts or dict.fromkeys(first or ()))[:_EXAMPLES]
        if has_fractions:
            examples = (f"{low:g} … {high:g}",)
        return TableColumn(
            name,
            pattern,
            cell,
            filled,
            distinct,
            number_range,
            has_fractions,
            bool(files),
            counts,
            examples,
        )


def column_choices(columns: Iterable[TableColumn]) -> list[Choice]:
    return [column.choice for column in columns]


def value_choices(counts: dict[str, int]) -> list[Choice]:
    """Gives a choice for each value, with the number of times that it was seen."""
    return [
        Choice(value, value, (f"({count:,})",) if count else ()) for value, count in counts.items()
    ]


def likely_ids(table: InputTable) -> list[TableColumn]:
    """Gives the columns that obviously could name the part, with the likeliest first."""
    found = [
        column
        for column in table.columns
        if (obvious.is_id(column.name) or column.has_file_names)
        and column.name != FILE_COLUMN
        and 2 * column.filled > table.rows
        and not column.has_fractions
        and (column.distinct > 1 or table.rows == 1)
    ]
    return sorted(found, key=lambda c: (is_counter(c), -c.distinct, not c.has_file_names))


def is_counter(column: TableColumn) -> bool:
    """Tells whether a column counts up from 0 or 1, and so may only number the rows."""
    low, high = column.number_range or (-1, -1)
    return low in {0, 1} and high - low + 1 == column.distinct == column.filled
