"""Users' values enter a query only through these, so that text stays text."""

from collections.abc import Iterable


def text(value: str) -> str:
    parts = ["'" + part.replace("'", "''") + "'" for part in value.split("\0")]
    return parts[0] if len(parts) == 1 else f"({' || chr(0) || '.join(parts)})"


def texts(values: Iterable[str]) -> str:
    return ", ".join(map(text, values))


def number(value: float) -> str:
    # A bare literal would pass through DECIMAL, which can move the last bit.
    return f"CAST('{value!r}' AS DOUBLE)".replace("inf", "Infinity")


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def any_of(conditions: Iterable[str]) -> str:
    return "(" + (" OR ".join(conditions) or "FALSE") + ")"


def union(queries: Iterable[str]) -> str:
    return " UNION ALL ".join(f"({query})" for query in queries)
