"""Asks where an input's classes are: in a column, in a file's name, in several columns, or in a measurement.

The true results and the decisions are found in the same ways, so both use these questions.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

from ..common.language import tr
from ..common.names import fold
from ..engine import sql
from ..inputs.class_columns import measured_class
from ..inputs.cleaning import as_number
from . import obvious
from .interview import Interview, needed, only
from .question import Choice
from .tables import InputTable, TableColumn, column_choices

_SEVERAL, _MEASURED = "$several", "$measured"
_TYPED, _NO_LIMIT = "$typed", "$none"
_WORD, _GAP = r"[^/_\-. ]+", r"[_\-. ]+"


@dataclass(frozen=True)
class WrittenClasses:
    """The classes as an input writes them, and the `columns` that they are read from.

    `column` has each row's answer, or one of them if the row has several. It is None where each
    class has a column of its own. `one_is_reject` says that the column's name explains its 0 and 1,
    as `is_anomaly` does.
    """

    counts: dict[str, int]
    column: TableColumn | None = None
    columns: tuple[TableColumn, ...] = ()
    one_is_reject: bool = False

    @classmethod
    def of(cls, column: TableColumn) -> Self:
        return cls(column.counts, column, (column,))

    @property
    def is_one_column(self) -> bool:
        return self.columns == (self.column,)


@dataclass(frozen=True)
class ClassColumnQuestions:
    """`free` are the columns of the input's `table` that have no other role."""

    interview: Interview
    role: str
    table: InputTable
    free: list[TableColumn]

    @property
    def _key(self) -> str:
        return f"{self.role}.class"

    @property
    def _words(self) -> list[TableColumn]:
        return [column for column in self.free if column.may_hold_classes]

    @property
    def _numbers(self) -> list[TableColumn]:
        return [c for c in self.free if c.number_range and not obvious.is_id(c.name)]

    def columns(self) -> dict[Choice, TableColumn]:
        """Gives each column, or part of a file's name, that could hold classes."""
        taken = self.interview.get("labels.class")
        parts = {choice: c for choice, c in _parts_of_names(self.table) if c.key != taken}
        return {column.choice: column for column in self._words} | parts

    def other_ways(self) -> Iterator[Choice]:
        if len(self._words) > 1 and not self.interview.has("study"):
            label = tr("Several columns, such as one for each camera or defect. The worst counts.")
            yield Choice(_SEVERAL, label)
        if measurements := [column.name for column in self._numbers if not column.is_flag]:
            label = tr("A measurement or a number of defects, which must be within its limits")
            yield Choice(_MEASURED, label, tuple(measurements[:4]))

    def choose(self, answer: str) -> WrittenClasses:
        """Takes the value of one of the choices above, asks what follows from it, and sets the key."""
        keys: list[Any]
        if answer == _SEVERAL:
            text = tr("Which columns have those results?")
            hint = tr("A part is good only if each of these cells is good or blank.")
            keys = [column.key for column in self._ask_columns("columns", text, hint, self._words)]
        elif answer == _MEASURED:
            text = tr("Which columns have the measurements?")
            hint = tr(
                "A part is OK if each measurement is within its limits, or on a limit. Otherwise it is NG."
            )
            chosen = self._ask_columns("measurements", text, hint, self._numbers)
            asked = [self._ask_limits(column, chosen) for column in chosen]
            keys = list(map(needed, asked))
        else:
            keys = [next(c for choice, c in self.columns().items() if choice.value == answer).key]
        self.interview.put(self._key, keys if keys[1:] else keys[0])
        return self.given()

    def given(self) -> WrittenClasses:
        """Gives the classes that the config's key names."""
        keys = self.interview.get(self._key)
        each = [self._of_key(key) for key in (keys if isinstance(keys, list) else [keys])]
        if len(each) == 1:
            return each[0]
        columns = [own.column for own in each if own.column]
        first = self.table.derived("", f"coalesce({', '.join(c.cell for c in columns)})")
        # A filter for "this row has a class" needs a column that is filled on all those rows.
        name = next((column.name for column in columns if column.filled == first.filled), "")
        counts = merged_counts(columns)
        read = tuple(column for own in each for column in own.columns)
        return WrittenClasses(counts, replace(first, name=name, counts=counts), read)

    def _of_key(self, key: Any) -> WrittenClasses:
        column = self.table.column(key)
        given = [key.get(side) for side in ("min", "max")] if isinstance(key, dict) else []
        if all(limit is None for limit in given):
            return WrittenClasses.of(column)
        read, limits = [column], []
        for limit in given:
            if limit is None or (isinstance(limit, str) and obvious.is_number(limit)):
                limits.append("NULL" if limit is None else sql.number(float(limit)))
            else:
                read.append(self.table.column(limit))
                limits.append(as_number(read[-1].cell))
        verdict = self.table.derived(column.name, measured_class(as_number(column.cell), *limits))
        return WrittenClasses(verdict.counts, verdict, tuple(read))

    def _ask_columns(
        self, name: str, text: str, hint: str, offered: list[TableColumn]
    ) -> list[TableColumn]:
        names = self.interview.ask(
            f"{self.role}.{name}",
            "many",
            text,
            column_choices(offered),
            keys=[self._key],
            default=[offered[0].name] if len(offered) == 1 else None,
            hint=hint,
        )
        return [self.table.column(name) for name in needed(names)]

    def _ask_limits(self, column: TableColumn, chosen: list[TableColumn]) -> dict[str, Any] | None:
        """Gives the key of one measurement, or None while a question is open."""
        others = [c for c in self.table.without(chosen) if c.number_range]
        sides = {
            "min": (
                tr("What is the lower limit of {column}?", column=column.name),
                obvious.is_lower_limit,
            ),
            "max": (
                tr("What is the upper limit of {column}?", column=column.name),
                obvious.is_upper_limit,
            ),
        }
        limits: dict[str, Any] = {}
        for side, (text, is_named) in sides.items():
            choices = [
                Choice(_TYPED, tr("A number that I will type")),
                *(
                    Choice(c.name, tr("The column {column}", column=c.name), c.examples)
                    for c in others
                ),
            ]
            # With neither limit, every part would be good.
            if side == "min" or limits["min"] != _NO_LIMIT:
                choices.insert(1, Choice(_NO_LIMIT, tr("There is no such limit.")))
            named = only(c.name for c in others if is_named(c.name) and len(chosen) == 1)
            name = f"{self.role}.{side}.{column.name}"
            answer = self.interview.ask(
                name, "one", text, choices, keys=[self._key], default=named, importance="confirm"
            )
            if answer == _TYPED:
                text = tr("Type that limit.")
                hint = tr(
                    "The values of {column} run from {low} to {high}.",
                    column=column.name,
                    **column.ends,
                )
                answer = self.interview.ask(
                    f"{name}.number", "number", text, keys=[self._key], hint=hint
                )
            elif answer and answer != _NO_LIMIT:
                own = self.table.column(answer)
                answer = own.long_key if obvious.is_number(own.name) else own.key
            limits[side] = answer
        if None in limits.values():
            return None
        return column.long_key | {side: own for side, own in limits.items() if own != _NO_LIMIT}


def merged_counts(columns: Iterable[TableColumn]) -> dict[str, int]:
    """Counts the values of several columns together. Each value keeps its first spelling."""
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for column in columns:
        for value, count in column.counts.items():
            counts[spellings.setdefault(fold(value), value)] += count
    return dict(counts)


def _parts_of_names(table: InputTable) -> Iterator[tuple[Choice, TableColumn]]:
    """Gives each part of a file's name that could be a class, such as the folder in `dent/01.png`."""
    parts = {
        "folder": (r"([^/]+)/[^/]+$", tr("The folder in {column}")),
        "upper_folder": (r"([^/]+)/[^/]+/[^/]+$", tr("The folder above that folder in {column}")),
        "before_number": (
            r"(?:^|/)([^/]+?)[_\-. ]*\d+(?:\.\w+)?$",
            tr("The name in {column}, without its number"),
        ),
        "first_word": (
            rf"(?:^|/)({_WORD}){_GAP}[^/]*$",
            tr("The first word of the name in {column}"),
        ),
        "second_word": (
            rf"(?:^|/){_WORD}{_GAP}({_WORD}){_GAP}[^/]*$",
            tr("The second word of the name in {column}"),
        ),
        "last_word": (
            rf"{_GAP}({_WORD}?)(?:\.[a-zA-Z]\w+)$",
            tr("The last word of the name in {column}"),
        ),
    }
    for column in table.columns:
        is_name = column.has_file_names or (obvious.is_id(column.name) and not column.is_coded)
        seen: list[dict[str, int]] = []
        for name, (pattern, label) in parts.items() if is_name else ():
            part = table.column({"column": column.name, "pattern": pattern})
            is_class = part.filled == column.filled and 1 < len(part.counts) < column.distinct
            if is_class and part.counts not in seen:
                seen.append(part.counts)
                value = f"${name}:{column.name}"
                yield Choice(value, label.format(column=column.name), part.examples), part
