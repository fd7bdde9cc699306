"""Finds the columns of times, and asks in which order a time gives the day and the month."""

import re
from itertools import product

from ..common.language import tr
from ..engine import sql
from .interview import Interview, needed, only
from .question import Choice
from .tables import InputTable, TableColumn

_YEAR_FIRST = re.compile(r"(19|20)\d\d([-/.年]\d\d?[-/.月]\d|[01]\d[0-3]\d(\D|$|\d{4}))")
_YEAR_LAST = re.compile(r"\d\d?([-/.])\d\d?\1\d{4}")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def holds_times(column: TableColumn) -> bool:
    starts = (_YEAR_FIRST.match(value) or _YEAR_LAST.match(value) for value in column.examples)
    return bool(column.examples) and all(starts)


def time_key(
    interview: Interview, key: str, table: InputTable, column: TableColumn
) -> dict[str, str]:
    """Gives the keys that name a column of times. `key` is where they will stand in the config."""
    if not (found := _YEAR_LAST.match(column.examples[0])):
        return {"column": column.name}
    orders = {
        found[1].join(["%d", "%m", "%Y"]): tr("The day, then the month, then the year"),
        found[1].join(["%m", "%d", "%Y"]): tr("The month, then the day, then the year"),
    }
    choices = [
        Choice(date + clock, orders[date], column.examples)
        for date, clock in product(orders, _CLOCKS)
        if table.count(f"try_strptime({column.cell}, {sql.text(date + clock)}) IS NOT NULL")
        == column.filled
    ]
    if not choices:
        return {"column": column.name}
    time_format = interview.ask(
        f"time_format.{column.name}",
        "one",
        tr("In which order are the dates in {column} written?", column=column.name),
        choices,
        keys=[key],
        default=only(choice.value for choice in choices),
    )
    return {"column": column.name, "time_format": needed(time_format)}
