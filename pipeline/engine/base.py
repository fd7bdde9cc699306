"""What the row work needs from an engine."""

from pathlib import Path
from typing import Any, Protocol

from ..common.errors import KillgateError

# What a query can select from: the name of a kept table, or a query in brackets.
Relation = str


class UnreadableRows(KillgateError):
    """The engine stopped on a file's content."""


class Engine(Protocol):
    """Runs SQL in DuckDB's dialect, which has one function added: `is_ascii(text)`."""

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        """The result of a query. Callers keep it small."""

    def keep(self, sql: str) -> str:
        """Runs a query and keeps its result in the engine. Gives a name to select from."""

    def view(self, name: str, sql: str) -> None:
        """Names a query, to be run on each use."""

    def table(self, name: str, sql: str) -> None:
        """Runs a query and keeps its result in the engine."""

    def export(self, sql: str, path: Path) -> None:
        """Writes an ordered query as UTF-8 CSV, with no header."""
