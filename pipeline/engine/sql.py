"""Users' values enter a query only through these functions, so that text stays text."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_QUICKER_WITHOUT_A_JOIN = 12


def text(value: str) -> str:
    parts = ["'" + part.replace("'", "''") + "'" for part in value.split("\0")]
    return parts[0] if len(parts) == 1 else f"({' || chr(0) || '.join(parts)})"


def texts(values: Iterable[str]) -> str:
    return ", ".join(map(text, values))


def number(value: float) -> str:
    # A bare literal would pass through DECIMAL, which can move the last bit.
    return f"CAST('{value!r}' AS DOUBLE)".replace("inf", "Infinity")


def named(columns: Mapping[str, str]) -> str:
    """What follows SELECT, from each column's name and its SQL."""
    return ", ".join(f"{value} AS {name}" for name, value in columns.items())


def any_of(conditions: Iterable[str]) -> str:
    return "(" + (" OR ".join(conditions) or "FALSE") + ")"


def is_among(subject: str, values: Iterable[str]) -> str:
    """Unlike IN, this takes an empty list."""
    listed = texts(sorted(values))
    return f"({subject} IN ({listed}))" if listed else "FALSE"


def union(queries: Iterable[str]) -> str:
    return " UNION ALL ".join(f"({query})" for query in queries)


def case(subject: str, values: Mapping[Any, object]) -> str:
    """NULL where the subject is none of the keys. Keys and values are SQL."""
    branches = " ".join(f"WHEN {subject} = {key} THEN {value}" for key, value in values.items())
    return f"CASE {branches} END" if values else "NULL"


def first(values: Sequence[str]) -> str:
    """The first that isn't NULL."""
    return f"coalesce({', '.join(values)})" if values[1:] else values[0]


def total(terms: Sequence[str]) -> str:
    """Added in halves, since an engine limits how deeply an expression is nested."""
    half = len(terms) // 2
    return f"({total(terms[:half])} + {total(terms[half:])})" if half else terms[0]


def lookup(name: str, subject: str, values: Mapping[Any, object]) -> tuple[str, str]:
    """Like `case`, for any number of keys: an expression, and the join that it needs, called `name`."""
    if len(values) <= _QUICKER_WITHOUT_A_JOIN:
        return case(subject, values), ""
    pairs = ", ".join(f"({key}, {value})" for key, value in values.items())
    table = f"(VALUES {pairs}) AS {name} ({name}_key, {name}_value)"
    return f"{name}_value", f" LEFT JOIN {table} ON {subject} = {name}_key"
