"""What `init` knows about a table's columns, and how two columns go together. The engine counts."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from ...common import limits
from ...common.errors import KillgateError, abridged, choices
from ...common.names import fold
from ...engine import Engine, sql
from ...inputs.cleaning import as_number
from ...inputs.preview import count_values
from . import vocabulary as usual

FLAGS = {"0": False, "false": False, "1": True, "true": True}


@dataclass(frozen=True, eq=False)
class SampledColumn:
    """One column, with a summary of its values.

    `name` is the heading that people see, and `key` is how a config names the column. `cell` is its
    SQL, which is NULL for a blank. `filled` counts the cells that aren't blank. `number_range` is
    None unless all values are numbers. `counts` has the rows for each value, with the commonest
    first. It is empty if the values can't be classes.
    """

    name: str
    key: Any
    cell: str
    filled: int
    distinct: int
    number_range: tuple[float, float] | None
    has_fractions: bool
    has_file_names: bool
    counts: dict[str, int]

    @cached_property
    def values(self) -> set[str]:
        """Gives the values, folded."""
        return set(map(fold, self.counts))

    @cached_property
    def truth_hint(self) -> usual.TruthHint:
        return usual.truth_hint(self.name)

    @property
    def is_flag(self) -> bool:
        """Tells whether it holds only 0 and 1, or true and false."""
        return bool(self.values) and self.values <= FLAGS.keys()

    @property
    def is_coded(self) -> bool:
        """Tells whether it holds numbers or flags, and not words."""
        return self.is_flag or self.number_range is not None

    @property
    def is_setting(self) -> bool:
        """Tells whether its name is that of a circumstance, such as a lot or a machine, and not of a verdict."""
        tests = (
            usual.mentions_setting,
            usual.mentions_appraiser,
            usual.mentions_trial,
            usual.mentions_split,
        )
        judged = (
            usual.mentions_class,
            usual.mentions_result,
            usual.mentions_prediction,
            usual.mentions_score,
            usual.mentions_defect,
        )
        named = any(test(self.name) for test in tests)
        return (
            named
            and self.truth_hint < usual.TruthHint.PERSON
            and not any(t(self.name) for t in judged)
        )

    @property
    def may_hold_classes(self) -> bool:
        is_other = usual.mentions_outcome(self.name) or (self.is_coded and self.is_setting)
        return bool(self.counts) and not is_other and not self.has_file_names


@dataclass(frozen=True)
class SampledTable:
    """A table in the engine. `relation` has the rows that `where` keeps, and `whole` has all the rows."""

    engine: Engine
    relation: str
    whole: str
    columns: tuple[SampledColumn, ...] = ()

    @cached_property
    def rows(self) -> int:
        return self.count("TRUE")

    def count(self, condition: str) -> int:
        return int(self.select("count(*)", f"WHERE {condition}")[0][0])

    def select(self, what: str, rest: str = "") -> list[tuple[Any, ...]]:
        return self.engine.rows(f"SELECT {what} FROM {self.relation} {rest}")

    def with_counted_columns(self, cells: Iterable[tuple[str, Any, str]]) -> Self:
        """Gives the table with these columns, and counts their values. Each is a name, a key and a cell."""
        return replace(self, columns=tuple(self._count_column(*cell) for cell in cells))

    def with_columns(self, columns: Iterable[SampledColumn]) -> Self:
        return replace(self, columns=tuple(columns))

    def where(self, condition: str) -> Self:
        """Gives the rows that meet an SQL condition, with the columns counted again."""
        kept = replace(self, relation=f"(SELECT * FROM {self.relation} WHERE {condition})")
        return kept.with_counted_columns((c.name, c.key, c.cell) for c in self.columns)

    def column(self, key: Any) -> SampledColumn:
        """Finds the column that a config names, plainly or with a pattern."""
        name, pattern = (
            (key.get("column"), key.get("pattern")) if isinstance(key, dict) else (key, None)
        )
        for column in self.columns:
            if fold(column.key) == fold(str(name)):
                cut = f"nullif(regexp_extract({column.cell}, {sql.text(pattern or '')}, 1), '')"
                return self._count_column(column.name, key, cut) if pattern else column
        keys = [column.key for column in self.columns]
        raise KillgateError(f"There is no column {name}. {choices(str(name), keys)}")

    def pairs(self, first: SampledColumn, second: SampledColumn) -> Counter[tuple[str, str]]:
        """Counts the rows for each pair of folded values. A row with a blank is left out."""
        found: Counter[tuple[str, str]] = Counter()
        both = f"{first.cell}, {second.cell}"
        for one, other, count in self.select(f"{both}, count(*)", "GROUP BY 1, 2"):
            if one is not None and other is not None:
                found[fold(one), fold(other)] += count
        return found

    def determines(self, first: SampledColumn, second: SampledColumn) -> bool:
        """Tells whether each value of the first column always comes with the same value of the second."""
        pairs = self.pairs(first, second)
        return len({value for value, _ in pairs}) == len(pairs) > 0

    def repeats(self, first: SampledColumn, second: SampledColumn) -> bool:
        """Tells whether the second column only says again what the first says.

        A column with one value follows from any other, so it counts only beside another such
        column.
        """
        if len(first.counts) == len(second.counts) == 1:
            return first.values == second.values or first.is_coded != second.is_coded
        return len(second.counts) > 1 and self.determines(first, second)

    def clashes(self, first: SampledColumn, second: SampledColumn) -> bool:
        """Tells whether the second column repeats the first with two values swapped, such as 0 and 1."""
        shared = first.values & second.values
        is_swapped = any(a != b and {a, b} <= shared for a, b in self.pairs(first, second))
        return is_swapped and self.repeats(first, second)

    def is_one_of(self, column: SampledColumn, values: Iterable[str]) -> str:
        """Gives SQL for whether a cell is one of these values, compared as a run compares them."""
        wanted = set(map(fold, values))
        written = self.select(f"DISTINCT {column.cell}", f"WHERE {column.cell} IS NOT NULL")
        matching = [value for (value,) in written if fold(value) in wanted]
        # No cell is an empty text, and SQL doesn't take an empty list.
        return f"{column.cell} IN ({sql.texts(matching or [''])})"

    def is_set(self, flag: SampledColumn) -> str:
        """Gives SQL for whether a cell is 1 or true."""
        return self.is_one_of(flag, [value for value, meaning in FLAGS.items() if meaning])

    def group_sizes(self, *columns: SampledColumn) -> set[int]:
        """Groups the rows by these columns, and gives the different sizes that the groups have."""
        cells = ", ".join(column.cell for column in columns)
        return {size for (size,) in self.select("DISTINCT count(*)", f"GROUP BY {cells}")}

    def _count_column(self, name: str, key: Any, cell: str) -> SampledColumn:
        [(filled, distinct, numbers, low, high, fractions, files)] = self.engine.rows(rf"""
            SELECT count(cell), count(DISTINCT cell), count(number), min(number), max(number),
                bool_or(number <> floor(number)), bool_and(regexp_matches(cell, '.\.[a-zA-Z]\w\w\w?$'))
            FROM (SELECT {cell} AS cell, {as_number(cell)} AS number FROM {self.relation})""")
        number_range = (low, high) if numbers == filled > 0 else None
        has_fractions = bool(number_range and fractions)
        counts = {}
        if distinct <= limits.CLASSES and not has_fractions:
            counts = count_values(self.engine, self.relation, cell, limits.CLASSES)
        return SampledColumn(
            name, key, cell, filled, distinct, number_range, has_fractions, bool(files), counts
        )


def keys_of(columns: Iterable[SampledColumn]) -> str:
    """Lists the columns' keys, for a question."""
    keys = [column.key for column in columns if isinstance(column.key, str)]
    return abridged(dict.fromkeys(keys)) or "none"
